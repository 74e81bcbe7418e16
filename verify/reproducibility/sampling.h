/* Rule 2: runs the program with more and more seeds, until the test in statistics.h decides. */
#ifndef NUMLIFT_VERIFY_REPRODUCIBILITY_SAMPLING_H
#define NUMLIFT_VERIFY_REPRODUCIBILITY_SAMPLING_H

#include "verify/reproducibility/study.h"

/* The groups are the original on NumPy, if it runs there, and the new code at each count. */
/* It tries at most `usual_seeds`, unless --seeds is given. */
bool sampling_check(Study *study, size_t usual_seeds, RuleResults *rules);

#endif
