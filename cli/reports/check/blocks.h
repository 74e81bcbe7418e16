/* What the brief report and the whole one have in common. */
#ifndef NUMLIFT_CLI_REPORTS_CHECK_BLOCKS_H
#define NUMLIFT_CLI_REPORTS_CHECK_BLOCKS_H

#include "cli/reports/check/wording.h"

/* In the order of a report. */
typedef enum { PART_BLOCKERS, PART_REFACTOR, PART_GAPS, PART_NOTES, PART_SCALES } Part;

Part finding_part(const Finding *finding);
const char *part_name(Part part);
Style class_style(RuleClass class);
StyledText verdict_text(Readiness verdict);

Document document_for(const Inspection *inspection);
/* What was checked and how, and what the verdict leaves out. */
void add_scope(Document *self, const Inspection *inspection);
/* The reason and the advice; after the verdict itself, unless the title has that. */
void add_verdict(Document *self, const Inspection *inspection, bool is_titled);
/* Without its rule's reasons. The caller may add to it. */
Exhibit *add_exhibit(Document *self, const Inspection *inspection, const Item *item);
/* The places of each part, by who can mend them. Nothing if there are none. */
void add_counts(Document *self, const Inspection *inspection);
void add_next_step(Document *self, NextStep step);

#endif
