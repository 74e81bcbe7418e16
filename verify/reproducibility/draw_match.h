/* Whether two runs that were to have the same draws did have them. */
#ifndef NUMLIFT_VERIFY_REPRODUCIBILITY_DRAW_MATCH_H
#define NUMLIFT_VERIFY_REPRODUCIBILITY_DRAW_MATCH_H

#include "verify/reproducibility/study.h"

typedef struct {
    const char *obstacle; /* why their results cannot be compared, or NULL */
    const char *fault;    /* a draw that no correct port would make, or NULL */
} DrawMatch;

/* As the probe's numbered_draws.py reports them. */
DrawMatch draws_match_by_number(const Study *study, const Run *old, const Run *new);
/* The values may have been drawn in any grouping. */
DrawMatch draws_match_by_value(const Study *study, const Run *old, const Run *new);

#endif
