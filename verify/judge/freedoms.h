/* Results that are right in more than one form, such as eigenvectors with either sign. */
#ifndef NUMLIFT_VERIFY_JUDGE_FREEDOMS_H
#define NUMLIFT_VERIFY_JUDGE_FREEDOMS_H

#include "verify/changes/survey.h"
#include "verify/judge/leaves.h"

/* Whether a changed file calls something that is free to choose signs, phases or an order. */
bool survey_has_freedom(Arena *arena, const Survey *survey);
/* Whether two arrays or numbers have the same magnitudes, in whatever order. */
bool differ_only_freely(const Comparer *self, const Leaf *old, const Leaf *new);

#endif
