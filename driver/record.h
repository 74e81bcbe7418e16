/* Runs a session's draft to learn what its plans could not prove. */
#ifndef NUMLIFT_DRIVER_RECORD_H
#define NUMLIFT_DRIVER_RECORD_H

#include "driver/session.h"

/* STEP_AGAIN if there are new observations, or new drops, to plan with. */
Step record_watches(Session *session, Error *error);
/* What was seen of a program that computed the wrong thing is no evidence about the right one. */
void forget_observations_if_tainted(Session *session, size_t earlier_drops);

#endif
