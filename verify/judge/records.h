/* Sets the values that the new run saved against the original's. */
#ifndef NUMLIFT_VERIFY_JUDGE_RECORDS_H
#define NUMLIFT_VERIFY_JUDGE_RECORDS_H

#include "verify/judge/judge.h"

/* One value in each run. */
typedef struct {
    const char *name;
    const Record *record; /* the new run's, if it is not a file's */
    const Leaves *old, *new, *repeat;
    const Leaves *rounded[ROUNDED_RUNS]; /* NULL where there is none */
} Subject;

void records_compare(Judge *self, bool only_calls);
Shown subject_compare(Judge *self, const Subject *subject);
/* Whether a change leaves that variable with no meaning, as a loop's index. */
bool record_is_dead(const Survey *survey, const Record *record);

#endif
