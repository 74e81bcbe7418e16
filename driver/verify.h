/* Compares a draft with the original. */
#ifndef NUMLIFT_DRIVER_VERIFY_H
#define NUMLIFT_DRIVER_VERIFY_H

#include "driver/session.h"

/* `out` has a result for each of the draft's applied sites. No comparison is run twice.
 * `weighing` is as for verifier_compare. */
bool verify_draft(Session *session, const Draft *draft, const Weighing *weighing, Verdict *out,
                  Error *error);

/* One for each applied site, in the draft's arena. */
ChangeList draft_changes(const Draft *draft);
/* How many of the applied sites must keep every bit. */
size_t draft_exact_sites(const Draft *draft);
/* Whether the whole, or any of its changes, has it. */
bool verdict_has_outcome(const Verdict *verdict, Outcome outcome);

#endif
