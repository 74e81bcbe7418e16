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

Mask mask_between(Arena *arena, const char *line, const char *repeated);
bool mask_is_empty(Mask self);
StringList mask_steady_tokens(Arena *arena, Mask self, StringList tokens);

/* Text does not tell its dtype, so `least_rtol` brings in that of the values compared. */
Mismatch line_compare(const Comparer *self, const char *old, const char *new, double least_rtol,
                      Mask mask);

#endif
