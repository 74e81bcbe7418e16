/* What a settled session did to the RUN's time, and where the rest of that goes. */
#ifndef NUMLIFT_DRIVER_TIME_SPENT_H
#define NUMLIFT_DRIVER_TIME_SPENT_H

#include "driver/session.h"

/* Of the loops that stay, the one whose own lines take longest. */
typedef struct {
    const SourceFile *file; /* NULL if none takes a noticeable time */
    const Node *loop;
    int line;
    double seconds, share; /* of the result's time, with all that it calls */
    const char *library;   /* a package other than NumPy that takes most of that, or NULL */
    bool repays_numba;
} SlowestLoop;

typedef struct {
    Profile before, after;  /* see timing.h */
    double rewritten_share; /* of `before` */
    double saved_share;     /* likewise: what the rewritten code has gained; negative for a loss */
    SlowestLoop left;
} TimeSpent;

/* `verdict` may be NULL. NULL without a RUN, and if that is too short to tell. */
const TimeSpent *time_spent(Session *session, const Verdict *verdict);

#endif
