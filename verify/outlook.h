/* How many runs are expected, and how long they will take, for the progress line. */
#ifndef NUMLIFT_VERIFY_OUTLOOK_H
#define NUMLIFT_VERIFY_OUTLOOK_H

#include <stdbool.h>

/* A brief run is one that stops as soon as it has shown what it is for. */
typedef struct {
    int whole, brief;
} RunCount;

typedef struct {
    int begun;
    RunCount ahead;
    double brief_seconds; /* of the latest brief run; 0 before the first */
} Outlook;

typedef struct {
    const char *activity;
    double seconds;
    int run, runs;       /* 0 for what is no run */
    double seconds_left; /* until the last of them ends; negative while that is not known */
} RunProgress;

/* A run that was not expected adds to the total. */
void outlook_begin_run(Outlook *self, bool is_brief);
/* One that was expected need not be made. */
void outlook_spare_run(Outlook *self, bool is_brief);
/* `whole_seconds` is what the RUN takes, or 0 if that is not known. */
RunProgress outlook_progress(const Outlook *self, double whole_seconds, bool is_brief,
                             double seconds);

#endif
