#ifndef NUMLIFT_VERIFY_EXPERIMENT_H
#define NUMLIFT_VERIFY_EXPERIMENT_H

#include "verify/comparison.h"

/* Finds out whether a mistake would have shown in each change that the ruling passes, and makes
 * the others inconclusive. `noisy` has each side's probes for a noise trial that passed, or is
 * NULL. */
bool experiment_check(const Comparison *comparison, json_t *const *noisy, Ruling *ruling);

#endif
