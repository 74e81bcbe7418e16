/* Notices when isolation has got in a run's way, and makes room so that it can be run again. */
#ifndef NUMLIFT_VERIFY_RUN_INTERFERENCE_H
#define NUMLIFT_VERIFY_RUN_INTERFERENCE_H

#include "verify/run/isolation.h"

typedef struct {
    bool again;           /* another attempt may go better */
    const char *obstacle; /* if not: why the run cannot be judged, or NULL */
    const char *note;     /* for the user to read, or NULL */
} Interference;

/* For the run that has just ended. `output` is the end of what it printed if it failed, or NULL. */
bool interference_find(Isolation *isolation, const char *output, Interference *out, Error *error);

#endif
