/* One comparison in the making, and the steps that its parts share. Only verify/ sees this. */
#ifndef NUMLIFT_VERIFY_COMPARISON_H
#define NUMLIFT_VERIFY_COMPARISON_H

#include "verify/changes/survey.h"
#include "verify/runner.h"

typedef struct {
    Verifier *verifier;
    const Version *changed;
    json_t *request; /* for the judge; it grows with each step */
    const Survey *survey;
    const json_t *probes[2]; /* by side */
    Placement old_placement, new_placement;
    Run *before, *after;
    const Run *stranded; /* the original's, if it failed on the backend and so runs on NumPy */
    Error *error;
} Comparison;

/* Adds to the judge's request, and takes `value` over. */
void comparison_set(const Comparison *self, const char *key, json_t *value);
/* Likewise for a run, as "old" or "new". */
void comparison_show(const Comparison *self, const char *name, const Run *run);

/* Whether the two sides run on different backends. */
bool comparison_is_across(const Comparison *self);
/* From now on, the original runs on NumPy. */
void comparison_move_original_to_numpy(Comparison *self);
/* The time after which the new code counts as hanging. */
double comparison_patience(const Comparison *self);

/* Bisection compares many versions with one original, which need not run again for each: the
 * verifier keeps the run in `slot`. The request's version and placement are filled in. */
Run *comparison_run_original(const Comparison *self, size_t slot, RunRequest request);
/* The caller discards it. */
Run *comparison_run_new(const Comparison *self, const char *activity, const json_t *probes,
                        const Run *partner);

/* Asks the judge, and repeats the original for as long as it wants that. */
json_t *comparison_judge(const Comparison *self, const char *task, const json_t *probes,
                         const Run *original);

#endif
