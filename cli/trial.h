/* Verifies a draft, and finds the sites to blame when it fails. */
#ifndef NUMLIFT_CLI_TRIAL_H
#define NUMLIFT_CLI_TRIAL_H

#include "cli/session.h"

/* Either the draft passes and `out` has a result for each of its applied sites, or at least one
 * of them is dropped from the session. Fails only when the original does, or nothing can run. */
bool trial_sift(Session *session, const Draft *draft, Verdict *out, Error *error);

#endif
