/* What to type next, built from the command line that the user gave. */
#ifndef NUMLIFT_CLI_REPORTS_REWRITE_ADVICE_H
#define NUMLIFT_CLI_REPORTS_REWRITE_ADVICE_H

#include "cli/reports/rewrite/report.h"

typedef struct {
    const char *purpose; /* "To review the commits" */
    const char *command;
} Advice;

typedef Vec(Advice) AdviceList;

AdviceList advice_for(const Report *report);

/* Whether a RUN that reaches the site might settle all that stands in its way. */
bool site_awaits_run(const Site *site);

#endif
