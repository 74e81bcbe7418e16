/* Judges a chaotic program call by call. In two more runs, the new code is kept on the original's
 * path (see the probe's guide.py), so that every call has the same inputs on both sides. */
#ifndef NUMLIFT_VERIFY_CHAOS_H
#define NUMLIFT_VERIFY_CHAOS_H

#include "verify/comparison.h"

/* Replaces a ruling that chaos left open, if the calls settle the matter. */
bool chaos_judge_calls(const Comparison *comparison, Ruling *ruling);

#endif
