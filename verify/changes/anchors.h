/* Decides where the noise goes in, and which variables get it. An anchor is a point in a function
 * or a script where the two versions are still in step: just before a run of outermost statements
 * that differ. */
#ifndef NUMLIFT_VERIFY_CHANGES_ANCHORS_H
#define NUMLIFT_VERIFY_CHANGES_ANCHORS_H

#include "verify/changes/survey.h"

/* Adds "anchors", and as "cuts" the loops that may be cut short, to each side's probes.
 * `called_alike` has those of the survey's functions that both sides called equally often.
 * False if no variable enters the changed code on both sides. */
bool anchors_add(const Survey *survey, StringList called_alike, json_t *const probes[2]);
/* Adds those same loops as "steps", and no noise. False if there are none. */
bool anchors_add_steps(const Survey *survey, json_t *const probes[2]);

#endif
