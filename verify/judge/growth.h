/* How the error in a value that differs grows, as far as the runs saved it. */
#ifndef NUMLIFT_VERIFY_JUDGE_GROWTH_H
#define NUMLIFT_VERIFY_JUDGE_GROWTH_H

#include "verify/judge/judge.h"

/* Once the findings have a difference. It has no points if nothing was saved over time. */
Growth growth_trace(const Judge *judge);
/* From runs that saved their loops' steps: of `variable` if it can, or else of another. */
Growth growth_over_steps(const JudgeRequest *request, const char *variable);

#endif
