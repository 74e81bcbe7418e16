/* The assessment as a report for people. */
#ifndef NUMLIFT_CLI_REPORTS_CHECK_DOCUMENT_H
#define NUMLIFT_CLI_REPORTS_CHECK_DOCUMENT_H

#include "cli/reports/check/wording.h"

/* `most` is how many findings a section lists, or modules the table, unless `verbose`. */
Document document_of(const Inspection *inspection, size_t most, bool verbose);

#endif
