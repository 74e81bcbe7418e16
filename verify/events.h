/* Reads what the probe reported of a run. */
#ifndef NUMLIFT_VERIFY_EVENTS_H
#define NUMLIFT_VERIFY_EVENTS_H

#include "verify/runner.h"

/* Before the run's mirror tree is swept. Fails if a --set found nothing to set. */
bool events_read(Verifier *verifier, const char *activity, Run *run, Error *error);

#endif
