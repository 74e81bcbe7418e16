/* Finds the rewritten loops that take longer than they did, on the RUN's own sizes. */
#ifndef NUMLIFT_DRIVER_SLOWER_H
#define NUMLIFT_DRIVER_SLOWER_H

#include "driver/session.h"

/* As verify_draft, unless there are such loops: then it drops them, and `out` says nothing. It goes
 * by the compared runs, and times both sides again only for a loss that chance might explain. */
bool verify_unless_slower(Session *session, const Draft *draft, Verdict *out, Error *error);
/* Keeps out a recipe's other forms for a loop on which one form was slower, since they differ in
 * little but their tests. Returns whether the session's draft has any. */
bool exclude_forms_of_slower_sites(Session *session);

#endif
