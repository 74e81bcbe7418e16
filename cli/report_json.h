/* The result of `diff` and `fix`, for programs. docs/commands.md describes every field. */
#ifndef NUMLIFT_CLI_REPORT_JSON_H
#define NUMLIFT_CLI_REPORT_JSON_H

#include "cli/report.h"

void report_print_json(const Report *report);

#endif
