/* Reduces a run to named numbers, for the test in verify/reproducibility/statistics.h. */
#ifndef NUMLIFT_VERIFY_JUDGE_SAMPLES_H
#define NUMLIFT_VERIFY_JUDGE_SAMPLES_H

#include "verify/judge/ruling.h"
#include "verify/judge/summaries.h"

typedef struct {
    SampledNumberList numbers; /* with distinct names */
    double rtol;               /* within this, a difference is rounding */
    const char *unread;        /* why some of its results are not among them, or NULL */
} RunSample;

/* Of the request, it needs no run but the partner. */
bool judge_sample(Arena *arena, const JudgeRequest *request, const Run *run, RunSample *out);

#endif
