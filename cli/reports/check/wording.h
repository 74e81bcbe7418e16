/* What every format says about a finding, and about what to do next. */
#ifndef NUMLIFT_CLI_REPORTS_CHECK_WORDING_H
#define NUMLIFT_CLI_REPORTS_CHECK_WORDING_H

#include "cli/reports/document/document.h"
#include "driver/inspection.h"

Excerpt excerpt_of(Arena *arena, const Item *item);
/* As editors count: from 1, in characters, and the end just past the span. */
Position item_position(Arena *arena, const Item *item);
/* "a.py:7:5" or "a.ipynb:cell 3:7:5". */
const char *item_label(Arena *arena, const Item *item);
/* "now", "with a RUN" or "no". */
const char *fixable_name(Fixable how);
/* "numlift can fix this now, given `--port`", or that it cannot. */
const char *fix_offer(Arena *arena, const Finding *finding);
/* The same, with how or why not; NULL for what needs no fixing. */
const char *fix_sentence(Arena *arena, const Finding *finding);

const char *first_sentence(Arena *arena, const char *text);

typedef struct {
    const char *purpose;
    const char *command; /* NULL when there is nothing to type */
} NextStep;

typedef Vec(NextStep) NextSteps;

/* The best first. */
NextSteps next_steps(const Inspection *inspection, const Options *options);

#endif
