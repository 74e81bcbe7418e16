/* Compares two arrays of one shape and dtype. The kernels read them from disk, unless what a GPU
 * measured during the run settles the matter. */
#ifndef NUMLIFT_VERIFY_JUDGE_ARRAYS_H
#define NUMLIFT_VERIFY_JUDGE_ARRAYS_H

#include "verify/judge/leaves.h"

Mismatch arrays_compare(const Comparer *self, const Leaf *old, const Leaf *new);
/* Amends the mismatch of two arrays or scalars by the spread of twins that have their form. */
void arrays_weigh(const Comparer *self, const Leaf *old, const Leaf *new, const Twins *twins,
                  Mismatch *mismatch);
/* Going by what a fast clock did to them. */
bool arrays_hold_durations(const Comparer *self, const Leaf *usual, const Leaf *wild);

#endif
