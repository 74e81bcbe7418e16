/* Compares the calls that were not saved, by their tallies. Those cannot tell a mistake from an
 * unlucky rounding, and so blame nothing: they pick the calls to save in another pair of runs. */
#ifndef NUMLIFT_VERIFY_JUDGE_TALLIES_H
#define NUMLIFT_VERIFY_JUDGE_TALLIES_H

#include "verify/judge/judge.h"

/* After the saved records. Counts the calls that agree, and notes any that were left out. Gives the
 * probe's "wanted" list, in the verifier's pool, or NULL if no call is in doubt. */
json_t *tallies_compare(Judge *judge);

#endif
