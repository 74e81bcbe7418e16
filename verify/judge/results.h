/* Gives each change its result, from one comparison. A reason is NULL where there is none. */
#ifndef NUMLIFT_VERIFY_JUDGE_RESULTS_H
#define NUMLIFT_VERIFY_JUDGE_RESULTS_H

#include "verify/judge/judge.h"

typedef Vec(const SurveyedChange *) SurveyedChangeList;

/* Those that get a result. Under pytest, tests that changed along with the code are the RUN and not
 * its subject. */
SurveyedChangeList counted_changes(const Judge *self);

const char *why_it_never_ran(const Judge *self, const SurveyedChange *change);
/* Of the comparison as a whole. */
const char *why_nothing_follows(const Judge *self);
const char *why_digits_fall_short(const Judge *self);

/* Inconclusive if there is a reason. */
ChangeResult change_result(const Judge *self, const SurveyedChange *change, Outcome outcome,
                           const char *reason);
/* Makes inconclusive the changes to a function, as "path:name", that are not so already. For NULL,
 * or a function with none of its own, it is all changes. */
void doubt_changes(const Judge *self, Verdict *verdict, const char *function, const char *reason);
/* The results when the runs differ. A change of which no part ran cannot be the cause. */
void blame_changes(const Judge *self, Verdict *verdict);

#endif
