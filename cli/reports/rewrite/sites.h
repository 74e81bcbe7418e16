/* The lists in the report of a `diff` or `fix`. */
#ifndef NUMLIFT_CLI_REPORTS_REWRITE_SITES_H
#define NUMLIFT_CLI_REPORTS_REWRITE_SITES_H

#include "cli/reports/document/fit.h"
#include "cli/reports/rewrite/ranking.h"

/* Worked out once, since a report is composed again until it fits. */
typedef struct {
    const Report *report;
    Ranking rewritten, dropped, declined;
    Ranking needed; /* the declined sites that a port cannot do without */
} SiteLists;

SiteLists site_lists_of(const Report *report);

/* Each adds nothing for an empty list. */
void sites_add_rewritten(Document *document, Extent extent, const SiteLists *lists);
void sites_add_dropped(Document *document, Extent extent, const SiteLists *lists);
void sites_add_declined(Document *document, Extent extent, const SiteLists *lists);
void sites_add_left(Document *document, Extent extent, const SiteLists *lists);

#endif
