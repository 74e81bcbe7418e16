/* The calls that a trial's runs made again in copies of their processes, as the probe's replay.py
 * reports them. A case counts only if the original handled it, and if the two sides agree on its
 * control: the same call without what the case adds. */
#ifndef NUMLIFT_VERIFY_JUDGE_REPLAYS_H
#define NUMLIFT_VERIFY_JUDGE_REPLAYS_H

#include "verify/judge/judge.h"

typedef struct Replays Replays;

/* They live as long as the judge. */
const Replays *replays_pair(Judge *judge);

/* The labels of the variables that got noise in the calls of threads and pool workers. */
StringList replays_noisy_variables(const Replays *self);
/* Adds what those calls show to the judge's findings. */
void replays_compare_noisy(const Replays *self);

/* Makes the changes to a function inconclusive if its versions disagree on other inputs. */
void replays_amend(const Replays *self, Verdict *verdict);

#endif
