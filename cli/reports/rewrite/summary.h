/* The closing summary of `diff` and `fix`, for people. */
#ifndef NUMLIFT_CLI_REPORTS_REWRITE_SUMMARY_H
#define NUMLIFT_CLI_REPORTS_REWRITE_SUMMARY_H

#include "cli/reports/rewrite/report.h"

#include <stdio.h>

/* Notes and the files that were left out, on stderr. They are printed in every format. */
void summary_print_messages(const Report *report);
void summary_print(const Report *report, FILE *stream);

#endif
