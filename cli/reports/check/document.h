/* The assessment as a report for people. */
#ifndef NUMLIFT_CLI_REPORTS_CHECK_DOCUMENT_H
#define NUMLIFT_CLI_REPORTS_CHECK_DOCUMENT_H

#include "cli/reports/check/wording.h"
#include "cli/reports/document/fit.h"

typedef struct {
    const Inspection *inspection;
    const Options *options;
} CheckReport;

/* The places that matter most, counts, and last the verdict and one command. `taken` lines of the
 * screen are in use. */
void check_print_brief(CheckReport report, size_t taken);
/* Every section: the Composer for a CheckReport. */
Document check_document(const void *report, Extent extent);

#endif
