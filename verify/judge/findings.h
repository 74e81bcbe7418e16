/* Everything that a comparison turns up, and how it is put to the user. It copies what it keeps. */
#ifndef NUMLIFT_VERIFY_JUDGE_FINDINGS_H
#define NUMLIFT_VERIFY_JUDGE_FINDINGS_H

#include "base/string_set.h"
#include "verify/judge/tolerance.h"

/* What a mismatch is of. */
typedef struct {
    const char *name;
    const char *context; /* "after call 3 of solve()", or NULL */
    const char *place;   /* "sim.py:12", or NULL */
    bool is_call;        /* calls are compared in the order in which they were made */
} Topic;

/* A number that differs in digits that are not printed. */
typedef struct {
    const char *owner; /* the place that prints it */
    const char *sentence;
} HiddenDifference;

typedef struct {
    Arena *arena;
    StringList stores;
    StringSet compared; /* counts, by noun */
    StringSet notes;

    size_t differences;
    size_t residual_differences; /* those of them that may be nothing but cancellation */
    const char *first_sentence;
    Difference first;
    bool has_other_than_numbers; /* no tolerance would accept some difference */
    bool starts_with_number;
    bool has_far_difference;   /* which no further run with other rounding is likely to explain */
    bool has_early_difference; /* from before rounding had time to grow */
    bool is_nearly_explained;  /* some difference or doubt is, by the spread so far */
    bool is_chaotic;
    const char *explanation; /* the first difference that decides nothing, or NULL */
    const char *doubt;       /* the first, or NULL */

    StringSet left_out;
    StringSet unsteady; /* variation in the original that no clock accounts for */
    StringSet suspects; /* variation that a clock may or may not account for */
    Vec(HiddenDifference) hidden;
    StringSet unrounded_varying; /* owners */

    bool is_close;
    Errors errors;
    StringSet residues; /* left out, as being nothing but rounding */
} Findings;

void findings_add(Findings *self, const Mismatch *mismatch, Topic topic);
/* For a mismatch that is no more than a sentence. */
void findings_say(Findings *self, Match match, const char *name, const char *detail);
/* A number that differs before it is rounded for printing. */
void findings_hide(Findings *self, const char *owner, const Mismatch *mismatch, Topic topic);
void findings_leave_out(Findings *self, const char *name, bool is_unsteady, bool is_suspect);
void findings_note(Findings *self, const char *format, ...) PRINTF_LIKE(2);

/* Once all is added: where rounding has grown large, later differences may be its work too. */
void findings_allow_for_chaos(Findings *self);

/* The first hidden difference in a number that the original repeats, or NULL. */
const char *findings_rounded_away(const Findings *self);
const char *findings_errors_text(const Findings *self);
const char *findings_difference_text(const Findings *self, bool exact, int64_t extra_passes);
const char *findings_agreement_text(const Findings *self);

const char *mismatch_sentence(Arena *arena, const Mismatch *self, Topic topic);

#endif
