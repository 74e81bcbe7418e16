/* A line of the new code in a report. Its number alone would be taken for the original's. */
#ifndef NUMLIFT_CLI_REPORTS_VERIFY_QUOTE_H
#define NUMLIFT_CLI_REPORTS_VERIFY_QUOTE_H

#include "verify/messages.h"

/* "sim.py:12" */
const char *quote_place(Arena *arena, Quote quote);
/* "`u = step(u)`", with a long line cut short. */
const char *quote_source(Arena *arena, Quote quote);
json_t *quote_json(Quote quote);

#endif
