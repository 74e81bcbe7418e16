/* Results, for programs. docs/json.md describes every field. */
#ifndef NUMLIFT_CLI_REPORTS_JSON_H
#define NUMLIFT_CLI_REPORTS_JSON_H

#include "cli/reports/rewrite/report.h"
#include "cli/reports/verify/review.h"

void report_print_json(const Report *report);
void review_print_json(const Review *review);

#endif
