/* A comparison as a report for people. */
#ifndef NUMLIFT_CLI_REPORTS_VERIFY_DOCUMENT_H
#define NUMLIFT_CLI_REPORTS_VERIFY_DOCUMENT_H

#include "cli/reports/document/fit.h"
#include "cli/reports/verify/review.h"

/* These also serve the report of a `fix`. The passages are the verdict's. */
void document_add_passages(Document *self, Extent extent, Passages passages,
                           const Verdict *verdict);
/* Where the first difference is, and how it grows; nothing if there is none. */
void document_add_difference(Document *self, Extent extent, const Verdict *verdict);
/* `verdict` may be NULL. */
void document_add_patch(Document *self, Extent extent, Bytes patch, const Verdict *verdict);
/* Only a terminal's headings end in a colon. */
void document_add_heading(Document *self, Extent extent, const char *text);
/* As a terminal's last lines. */
void document_add_next(Document *self, const char *purpose, const char *command);

void review_print_text(const Review *self);
const char *review_markdown(const Review *self);
const char *review_html(const Review *self);

#endif
