/* Verifies a draft, and finds the sites to blame when it fails. */
#ifndef NUMLIFT_DRIVER_BISECT_H
#define NUMLIFT_DRIVER_BISECT_H

#include "driver/session.h"

/* Either the draft passes and `out` has a result for each of its applied sites, or at least one
 * of them is dropped from the session. Fails only when the original does, or nothing can run. */
bool bisect_draft(Session *session, const Draft *draft, Verdict *out, Error *error);

#endif
