/* Which sites matter most to someone who will read only a few. */
#ifndef NUMLIFT_CLI_REPORTS_REWRITE_RANKING_H
#define NUMLIFT_CLI_REPORTS_REWRITE_RANKING_H

#include "cli/reports/rewrite/report.h"

typedef struct {
    EntryList entries; /* with their seconds, where those can be told from chance */
    size_t notable;    /* the first so many deserve a place in a short list */
    size_t distinct;   /* and so many of those have an obstacle that no earlier one has */
} Ranking;

/* Each list is of one kind: rewritten, dropped or declined. */
Ranking ranking_of(const Report *report, EntryList entries);

#endif
