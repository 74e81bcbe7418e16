/* Results, for programs. docs/commands.md describes every field. */
#ifndef NUMLIFT_CLI_REPORT_JSON_H
#define NUMLIFT_CLI_REPORT_JSON_H

#include "cli/report.h"
#include "cli/review.h"

void report_print_json(const Report *report);
void review_print_json(const Review *review);

#endif
