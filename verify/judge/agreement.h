/* Compares two runs for a reproducibility rule. */
#ifndef NUMLIFT_VERIFY_JUDGE_AGREEMENT_H
#define NUMLIFT_VERIFY_JUDGE_AGREEMENT_H

#include "verify/judge/ruling.h"

typedef enum {
    HELD_TO_BITS,     /* a run, given as both sides, and its repeat */
    HELD_TO_ROUNDING, /* likewise, or a run and its repeat as the two sides, to the usual tolerance
                       */
    HELD_TO_CHANGE,   /* before and after, as in the ordinary comparison */
    HELD_TO_COUNTS,   /* one version at two processor counts */
} Standard;

typedef struct {
    Outcome outcome;
    const char *explanation; /* may be NULL where they agree */
    const char *limit;       /* "rtol 1e-05" */
    double error;            /* the largest, relative */
    bool wants_rounded;      /* the first run with other rounding may explain what differs */
} Agreement;

bool judge_agreement(const JudgeRequest *request, Standard standard, Agreement *out);

#endif
