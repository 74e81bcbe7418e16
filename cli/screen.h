/* Has CPython compile what a session read and what it would write. */
#ifndef NUMLIFT_CLI_SCREEN_H
#define NUMLIFT_CLI_SCREEN_H

#include "cli/session.h"

/* For the first draft. Skips each file that our grammar or CPython rejects, among those that were
 * named or might change, and then does as screen_stages does, in the same child process. */
bool screen_originals(Session *session, Error *error);

/* Drops the sites of each stage of the current draft that does not compile. */
bool screen_stages(Session *session, Error *error);

#endif
