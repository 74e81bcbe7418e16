#ifndef NUMLIFT_BASE_CLOCK_H
#define NUMLIFT_BASE_CLOCK_H

#include <time.h>

/* Since some fixed moment. It never goes back. */
static inline double clock_seconds(void)
{
    struct timespec time;

    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

#endif
