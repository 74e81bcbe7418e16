/* The words for what became of the RUN's time. */
#ifndef NUMLIFT_CLI_REPORTS_REWRITE_TIME_H
#define NUMLIFT_CLI_REPORTS_REWRITE_TIME_H

#include "cli/reports/rewrite/report.h"

/* "62%", "under 1%" */
const char *percent(Arena *arena, double share);

/* The rest need Report.time. */

/* How many times as fast the whole RUN has become; 0 if nothing was compared. */
double time_gain(const Report *report);
/* The share that was rewritten, and the gain. NULL if nothing was compared. */
const char *time_sentence(const Report *report);

/* These two are about the hottest loop left, which there must be. */
const char *hottest_loop_sentence(const Report *report);
/* As a fact for people, or else as the condition that fails. */
const char *hottest_loop_obstacle(const Report *report, bool as_fact);

#endif
