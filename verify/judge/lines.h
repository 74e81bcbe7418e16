/* Compares two lines: words exactly, and numbers as numbers. */
#ifndef NUMLIFT_VERIFY_JUDGE_LINES_H
#define NUMLIFT_VERIFY_JUDGE_LINES_H

#include "verify/judge/leaves.h"
#include "verify/judge/tokens.h"

/* The tokens of a line that vary between two runs of the original. A zeroed one has none. */
typedef struct {
    const bool *varies; /* for each token */
    size_t first;
    bool takes_rest; /* the line varies in length, so all from the first on count */
} Mask;

typedef struct {
    const char *old, *new;
    const char *twins[TWINS]; /* NULL for a run that lacks the line */
    Mask mask;
} LineVersions;

/* A number that varies only by rounding is not masked. */
Mask mask_between(const Comparer *comparer, const char *line, const char *repeated);
bool mask_is_empty(Mask self);
StringList mask_steady_tokens(Arena *arena, Mask self, StringList tokens);

Mismatch line_compare(const Comparer *self, const LineVersions *lines);

#endif
