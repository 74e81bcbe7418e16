/* Says where the probe is to disturb the original's rounding. Each run reaches further:
 *
 *     0   the arithmetic of the changed code, gently, so that equal values stay equal
 *     1   also that of the rest of the project, once the changed code has run
 *     2   the same at random, which also moves what cancelled exactly */
#ifndef NUMLIFT_VERIFY_CHANGES_ROUNDING_PLAN_H
#define NUMLIFT_VERIFY_CHANGES_ROUNDING_PLAN_H

#include "verify/changes/survey.h"

/* A new object for the probe's plan. `survey` is NULL where the code is not what differs. With
 * `in_libraries`, every sum and library function is disturbed too, as another backend would. */
json_t *rounding_plan(const Survey *survey, size_t run, bool in_libraries);

#endif
