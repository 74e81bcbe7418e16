/* What `verify` came to, and the wording that all of its formats share. */
#ifndef NUMLIFT_CLI_REPORTS_VERIFY_REVIEW_H
#define NUMLIFT_CLI_REPORTS_VERIFY_REVIEW_H

#include "cli/options/options.h"

typedef struct {
    Arena *arena;
    const char *before, *after; /* as typed */
    RunOptions run;
    Verdict verdict;
    Bytes patch;
    const char *command; /* that makes the same comparison again */
    StringList notes;
} Review;

/* "old.py and new.py give the same bits on NumPy 2.4.6" */
const char *review_claim(const Review *self);
/* A sentence to follow that, with the space before it; or nothing. */
const char *review_warning(const Review *self);
/* "3 of 4 changed lines ran" */
const char *review_coverage(const Review *self);

/* What was compared or what differed, the noise trial, and what was left out; a line each. */
StringList verdict_evidence(Arena *arena, const Verdict *verdict);
/* Time, memory and extra passes; a line each. */
StringList verdict_costs(Arena *arena, const Verdict *verdict);
/* "0.52 s", or "0.52 s (0.50 to 0.57)" after repeats. */
const char *cost_time(Arena *arena, Cost cost);
const char *cost_memory(Arena *arena, Cost cost);
const char *passes_text(Arena *arena, const Passes *passes);

/* "sim.py:12, in solve()" */
const char *change_place(Arena *arena, const ChangeResult *change);
/* Why it is inconclusive, or else the lines that ran. */
const char *change_detail(Arena *arena, const ChangeResult *change);

void review_print_text(const Review *self, bool verbose);
const char *review_markdown(const Review *self);
const char *review_junit(const Review *self);
const char *review_html(const Review *self);

#endif
