/* One comparison in the making, and the steps that its parts share. Only verify/ sees this. */
#ifndef NUMLIFT_VERIFY_COMPARISON_H
#define NUMLIFT_VERIFY_COMPARISON_H

#include "verify/judge/ruling.h"

typedef struct {
    Verifier *verifier;
    const Version *changed;
    const Survey *survey;
    json_t *probes[2]; /* by side */
    Placement old_placement, new_placement;
    Run *before, *after;
    const Run *stranded; /* the original's, if it failed on the backend and so runs on NumPy */
    /* The first run of the original. The new code's first did not store what it shares with that.
     */
    const Run *partner;
    StringList reached_uncompiled; /* the marks in kernels: see uncompiled.h */
    const Weighing *weighing;      /* or NULL */
    Error *error;
} Comparison;

/* Whether the two sides run on different backends. */
bool comparison_is_across(const Comparison *self);
/* Whether the new code has been ported, and runs on its backend. */
bool comparison_is_of_port(const Comparison *self);
/* Whether its first two runs are sampled, for the caller to see what each change gains. */
bool comparison_is_sampled(const Comparison *self);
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

JudgeRequest comparison_request(const Comparison *self, const Run *old, const Run *new);
/* Asks the judge, and repeats the original for as long as it wants that. For a noise trial, `plain`
 * is the ruling that asked for it; otherwise it is NULL. */
bool comparison_judge(const Comparison *self, JudgeRequest request, const Ruling *plain,
                      Ruling *out);

#endif
