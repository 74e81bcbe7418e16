/* Whether a mistake would have shown: what is known of each specimen, and what is left to try.
 * The probe's experiment.py carries the plans out. */
#ifndef NUMLIFT_VERIFY_JUDGE_SENSITIVITY_H
#define NUMLIFT_VERIFY_JUDGE_SENSITIVITY_H

#include "verify/changes/specimens.h"
#include "verify/judge/ruling.h"

/* What came of disturbing an expression. A later one outranks an earlier. */
typedef enum {
    RESPONSE_UNSEEN,  /* it was not reached */
    RESPONSE_OPEN,    /* only a whole run can tell */
    RESPONSE_UNFIT,   /* it is no number, and holds none */
    RESPONSE_CRASHED, /* which proves little */
    RESPONSE_BLANK,   /* it was zero, NaN or empty throughout */
    RESPONSE_UNMOVED,
    RESPONSE_SHOWN,
} Response;

typedef struct {
    Response response;
    int way;           /* as in disturbance.py */
    bool is_confirmed; /* by a whole run */
    bool held, failed; /* of a comparison; for a tie, whether its sides were equal */
} Progress;

typedef struct {
    Arena *arena;
    const Survey *survey;
    const Ruling *ruling;
    const Specimens *specimens;
    Progress *progress; /* by specimen */
} Sensitivity;

/* Of the changes that the ruling passes. */
Sensitivity sensitivity_of(const Survey *survey, const Ruling *ruling);

/* Those that have yet to show, in a change that may still pass. For an expression that cannot be
 * disturbed, it is the one around it. */
SpecimenList sensitivity_unshown(const Sensitivity *self, Side side);
Progress *sensitivity_progress(const Sensitivity *self, const Specimen *specimen);

/* A new object for the probe. A `whole` run disturbs all of them at once, to its end. */
json_t *sensitivity_plan(const Sensitivity *self, SpecimenList due, bool whole);
/* Takes in the reports of a run that was not whole. */
void sensitivity_read(const Sensitivity *self, SpecimenList due, const Run *run);
/* Takes in the outcome of a whole run for one of its specimens. */
void sensitivity_note(const Sensitivity *self, const Specimen *specimen, Response response);

/* Makes the changes inconclusive in which a mistake would not have shown. */
void sensitivity_amend(const Sensitivity *self, Verdict *verdict);

#endif
