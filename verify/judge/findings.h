/* Everything that a comparison turns up, and how it is put to the user. It copies what it keeps. */
#ifndef NUMLIFT_VERIFY_JUDGE_FINDINGS_H
#define NUMLIFT_VERIFY_JUDGE_FINDINGS_H

#include "verify/judge/string_set.h"
#include "verify/judge/tolerance.h"

/* What a mismatch is of. */
typedef struct {
    const char *name;
    const char *context; /* "after call 3 of solve()", or NULL */
    const char *place;   /* "sim.py:12", or NULL */
} Topic;

/* A number that differs in digits that are not printed. */
typedef struct {
    const char *owner; /* the place that prints it */
    const char *sentence;
} HiddenDifference;

/* How far the original's values move when only its rounding changes. */
typedef struct {
    Map moved;      /* a double by name and context; infinite if not by an amount */
    double residue; /* the largest error that is small beside the program's data */
} Leeway;

typedef struct {
    Arena *arena;
    StringList stores;
    StringSet compared; /* counts, by noun */
    StringSet notes;

    size_t differences;
    const char *first_sentence;
    Difference first;
    bool has_other_than_numbers; /* no tolerance would accept some difference */
    double rtol_needed;
    const char *explanation; /* the first difference that decides nothing, or NULL */
    const char *doubt;       /* the first, or NULL */

    StringSet left_out;
    StringSet unsteady; /* variation in the original that no clock accounts for */
    StringSet suspects; /* variation that a clock may or may not account for */
    Vec(HiddenDifference) hidden;
    StringSet unrounded_varying; /* owners */

    bool is_close;
    double rtol_used;
    Errors errors;

    Map moved;
    const Leeway *leeway; /* may be NULL */
    StringSet residues;   /* left out, as being nothing but rounding */
} Findings;

void findings_add(Findings *self, const Mismatch *mismatch, Topic topic);
/* For a mismatch that is no more than a sentence. */
void findings_say(Findings *self, Match match, const char *name, const char *detail);
/* A number that differs before it is rounded for printing. */
void findings_hide(Findings *self, const char *owner, const Mismatch *mismatch, Topic topic);
void findings_leave_out(Findings *self, const char *name, bool is_unsteady, bool is_suspect);
void findings_note(Findings *self, const char *format, ...) PRINTF_LIKE(2);

/* The first hidden difference in a number that the original repeats, or NULL. */
const char *findings_rounded_away(const Findings *self);
const char *findings_errors_text(const Findings *self);
const char *findings_difference_text(const Findings *self, bool exact, int64_t extra_passes);
const char *findings_agreement_text(const Findings *self);

const char *mismatch_sentence(Arena *arena, const Mismatch *self, Topic topic);

#endif
