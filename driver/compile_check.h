/* Has CPython compile what a session read and what it would write. */
#ifndef NUMLIFT_DRIVER_COMPILE_CHECK_H
#define NUMLIFT_DRIVER_COMPILE_CHECK_H

#include "driver/session.h"

/* For the first draft. Skips each file that our grammar or CPython rejects, among those that were
 * named or might change, and then does as compile_check_stages does, in the same child process. */
bool compile_check_originals(Session *session, Error *error);

/* Drops the sites of each stage of the current draft that does not compile. */
bool compile_check_stages(Session *session, Error *error);

#endif
