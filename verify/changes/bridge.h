/* The survey as the probe's judge takes it. */
#ifndef NUMLIFT_VERIFY_CHANGES_BRIDGE_H
#define NUMLIFT_VERIFY_CHANGES_BRIDGE_H

#include "verify/changes/survey.h"

json_t *json_of_survey(const Survey *survey);
/* Turns the judge's wish for a noise trial into each side's probes, or withdraws it. */
void plan_trial(const Survey *survey, json_t *answer);

#endif
