/* The judge: what finished runs show. It starts no run itself, and asks for any that it lacks.
 * docs/verify.md gives its rules. */
#ifndef NUMLIFT_VERIFY_JUDGE_RULING_H
#define NUMLIFT_VERIFY_JUDGE_RULING_H

#include "verify/changes/survey.h"
#include "verify/runner.h"

typedef struct {
    Verifier *verifier;
    const Survey *survey;
    const Run *old, *new;
    const Run *repeat;                /* of the original, or NULL */
    const Run *rounded[ROUNDED_RUNS]; /* the original with other rounding */
    size_t rounded_count;
    const Run *partner;            /* another run that may hold arrays of these, or NULL */
    StringList reached_uncompiled; /* the marks in the new code's kernels */
    bool repeat_is_wild;
    bool across; /* the two sides ran on different backends */
    bool wants_noise;
    bool may_want_calls;
    Error *error;
} JudgeRequest;

typedef enum { WANTS_NOTHING, WANTS_REPEAT, WANTS_WILD_REPEAT, WANTS_ROUNDED } WantedRun;

/* It lives in the verifier's arena. */
typedef struct {
    WantedRun wanted;        /* if any, nothing else is filled in */
    json_t *wanted_calls;    /* likewise: those that another pair of runs is to save; or NULL */
    Verdict verdict;         /* all but the backend and the cost */
    json_t *trial[2];        /* by side: the probes for a noise trial that is due; or NULL */
    const Verdict *standing; /* that of the trial before it, if it is to keep structure */
    bool is_chaotic;         /* rounding grows too far for a verdict on the whole */
    bool wants_guide;        /* and the calls may settle it: see verify/chaos.h */

    Outcome agreement;        /* of the values, whether or not they put the changes to the test */
    const char *errors;       /* "largest error ...", if they are merely close */
    const char *obstacle;     /* why their agreement shows nothing, or NULL */
    const char *rounded_away; /* a difference in digits that are not printed, or NULL */
    IntegerList counted; /* the survey's number for each of the verdict's changes, if they agree */
    const json_t *witnesses; /* what was compared */
    StringList varying;      /* all that was left out */
    StringList residues;     /* what was nothing but rounding */
    StringList not_finite;   /* what held NaN or infinity in the original */
} Ruling;

bool judge_runs(const JudgeRequest *request, Ruling *out);
/* Amends `plain` with what a pair of runs with noise shows. `new` is NULL if it was not worth
 * running. */
bool judge_trial(const JudgeRequest *request, const Ruling *plain, Ruling *out);
/* Puts a ruling on the new code, against the original on NumPy, as a Reference. */
Reference ruling_as_reference(Arena *arena, const Ruling *self, const Run *original);

#endif
