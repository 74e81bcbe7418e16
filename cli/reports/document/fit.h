/* Shortens a report until it suits where it goes. */
#ifndef NUMLIFT_CLI_REPORTS_DOCUMENT_FIT_H
#define NUMLIFT_CLI_REPORTS_DOCUMENT_FIT_H

#include "cli/reports/document/document.h"

/* How a report is to be written. */
typedef struct {
    Format format; /* text, Markdown or HTML */
    size_t most;   /* that a list shows; SIZE_MAX for everything, in full */
} Extent;

typedef Document (*Composer)(const void *subject, Extent extent);

/* On one screen, of which `taken` lines are in use, unless `verbose`. */
void fit_print(Composer compose, const void *subject, bool verbose, FILE *stream, size_t taken);
/* Within what GitHub takes for a comment, unless `verbose`. */
const char *fit_markdown(Composer compose, const void *subject, bool verbose);
const char *fit_html(Composer compose, const void *subject);

#endif
