/* What is special about two runs on different backends, which round differently.
 *
 * A solver's last residual is nothing but rounding, and no tolerance relative to itself would
 * accept it. So when values differ, the original runs once more with its own rounding disturbed,
 * and what that moves about as far is not held against the new code. */
#ifndef NUMLIFT_VERIFY_JUDGE_ACROSS_H
#define NUMLIFT_VERIFY_JUDGE_ACROSS_H

#include "verify/judge/judge.h"

/* From the request's rounded run, if it has one. `unrounded` is the run that it is a variant of. */
bool across_find_leeway(Judge *self, const Run *unrounded);

#endif
