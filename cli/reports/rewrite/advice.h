/* What to type next, built from the command line that the user gave. Each command works as it
 * stands, in the user's folder. */
#ifndef NUMLIFT_CLI_REPORTS_REWRITE_ADVICE_H
#define NUMLIFT_CLI_REPORTS_REWRITE_ADVICE_H

#include "cli/reports/rewrite/report.h"

/* From the most pressing to the least. */
typedef enum {
    AIM_FINISH,
    AIM_VERIFY,
    AIM_TAKE,
    AIM_GAIN_MORE,
    AIM_LOOK_FURTHER,
} Aim;

typedef struct {
    const char *purpose; /* "To review the commits" */
    const char *command;
    Aim aim;
    bool has_run; /* it supplies the RUN that the user did not give */
} Advice;

typedef Vec(Advice) AdviceList;

AdviceList advice_for(const Report *report);
/* The one to give of that list, which may be empty. */
Advice advice_foremost(const Report *report, AdviceList list);
/* Compares the new branch with its start, as this command did; NULL without a branch or a RUN. */
const char *verifying_command(const Report *report);

/* That a `fix` with these options commits to. */
const char *branch_name(const Options *options, const Job *job);
/* Whether a RUN that reaches the site might settle all that stands in its way. */
bool site_awaits_run(const Site *site);
/* Whether --compile would try the hottest loop left. */
bool might_compile(const Report *report);

#endif
