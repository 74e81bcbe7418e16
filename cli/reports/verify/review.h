/* What `verify` came to, and the wording that all of its formats share. */
#ifndef NUMLIFT_CLI_REPORTS_VERIFY_REVIEW_H
#define NUMLIFT_CLI_REPORTS_VERIFY_REVIEW_H

#include "cli/options/options.h"

typedef struct {
    Arena *arena;
    const Options *options;
    const char *before, *after; /* as typed */
    RunOptions run;
    Verdict verdict;
    Bytes patch;
    const char *command; /* that makes the same comparison again */
    StringList pinned;   /* BEFORE and AFTER, as that has them */
    StringList notes;
} Review;

/* "old.py and new.py give the same bits on NumPy 2.4.6" */
const char *review_claim(const Review *self);
/* A sentence to follow that, with the space before it; or nothing. */
const char *review_warning(const Review *self);
/* "3 of 4 changed lines ran" */
const char *review_coverage(const Review *self);

/* Lines of one kind, which a short report cuts on their own. */
typedef struct {
    StringList lines;
    bool keeps_end; /* as a traceback's matters most */
    bool is_brief;  /* by its nature, and so is never cut */
    bool is_cost;   /* a page has bars in its place */
} Passage;

typedef Vec(Passage) Passages;

void passages_add_line(Arena *arena, Passages *self, const char *line);
void passages_add_failures(Arena *arena, Passages *self, const Verdict *verdict);
void passages_add_traffic(Arena *arena, Passages *self, const Verdict *verdict);
/* What was compared or what differed, the noise trial, and what was left out. */
void passages_add_evidence(Arena *arena, Passages *self, const Verdict *verdict);
/* Time, memory, extra passes, and the backend's work. */
void passages_add_costs(Arena *arena, Passages *self, const Verdict *verdict);
StringList passages_lines(Arena *arena, Passages passages);
/* The last two kinds, a line each. */
StringList verdict_evidence(Arena *arena, const Verdict *verdict);
StringList verdict_costs(Arena *arena, const Verdict *verdict);
/* "0.52 s", or "0.52 s (0.50 to 0.57)" after repeats. */
const char *cost_time(Arena *arena, Cost cost);
const char *cost_memory(Arena *arena, Cost cost);
const char *passes_text(Arena *arena, const Passes *passes);

/* "sim.py:12, in solve()" */
const char *change_place(Arena *arena, const ChangeResult *change);
/* Why it is inconclusive, or else the lines that ran. */
const char *change_detail(Arena *arena, const ChangeResult *change);

const char *review_junit(const Review *self);

#endif
