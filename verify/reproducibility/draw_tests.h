/* Rule 2 for a port: whether each call site's draws on the device have NumPy's distribution. */
#ifndef NUMLIFT_VERIFY_REPRODUCIBILITY_DRAW_TESTS_H
#define NUMLIFT_VERIFY_REPRODUCIBILITY_DRAW_TESTS_H

#include "verify/reproducibility/study.h"

/* `first` is a run with numbered draws at the first count, or NULL. The others are made here. */
bool draw_tests_check(Study *study, const Run *first, RuleResult *out);

#endif
