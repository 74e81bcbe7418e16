/* The report of `diff` and `fix`, for people. */
#ifndef NUMLIFT_CLI_REPORTS_REWRITE_SUMMARY_H
#define NUMLIFT_CLI_REPORTS_REWRITE_SUMMARY_H

#include "cli/reports/rewrite/report.h"

#include <stdio.h>

/* Notes and the files that were left out, on stderr: at most so many of each kind. Returns how
 * many it printed. */
size_t summary_print_messages(const Report *report, size_t most);
/* Those, and then the report. */
void summary_print(const Report *report, FILE *stream);
/* Only its end: the branch, the verdict and the next command. */
void summary_print_verdict(const Report *report, bool is_page_seen, FILE *stream);

/* For a pull request's description. */
const char *summary_markdown(const Report *report);
const char *summary_html(const Report *report);

#endif
