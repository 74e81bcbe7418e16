/* The message of one commit of a `fix`, with the evidence for its rewrites. */
#ifndef NUMLIFT_CLI_REPORTS_REWRITE_COMMIT_MESSAGE_H
#define NUMLIFT_CLI_REPORTS_REWRITE_COMMIT_MESSAGE_H

#include "cli/reports/rewrite/report.h"

/* The report must have its series. */
const char *commit_message(const Report *report, size_t recipe);

#endif
