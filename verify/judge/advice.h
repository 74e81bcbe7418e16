#ifndef NUMLIFT_VERIFY_JUDGE_ADVICE_H
#define NUMLIFT_VERIFY_JUDGE_ADVICE_H

#include "verify/judge/sensitivity.h"

/* Why a mistake in it would not have shown, and so what input would put it to the test. */
const char *advice_on(const Sensitivity *self, const Specimen *specimen);

#endif
