/* Compares code that draws on the device with the original on NumPy, value for value, by giving
 * both the same draws. */
#ifndef NUMLIFT_VERIFY_SAME_DRAWS_H
#define NUMLIFT_VERIFY_SAME_DRAWS_H

#include "verify/reproducibility/draw_match.h"

typedef struct {
    Comparison comparison; /* `after` is NULL if the original could not run so */
    const char *how;       /* the draws were made the same */
    DrawMatch match;
    Ruling ruling;
} SameDraws;

/* Runs both sides, with draws that are numbered or on the host. Close `out` in any case. */
bool same_draws_run(const Study *study, DrawSettings settings, SameDraws *out);
/* For runs that match. Fills in the ruling, and the verdict's `reference`. */
bool same_draws_judge(SameDraws *self, Verdict *verdict);
void same_draws_close(SameDraws *self);

#endif
