/* What a page draws of a comparison. Every text goes through markup_escaped. */
#ifndef NUMLIFT_CLI_REPORTS_VERIFY_FIGURES_H
#define NUMLIFT_CLI_REPORTS_VERIFY_FIGURES_H

#include "cli/reports/document/document.h"

/* Its values, and where in its array it is. */
Figure difference_figure(Arena *arena, const Difference *difference);
/* Bars for all that was timed or counted. */
Figure cost_figure(Arena *arena, const Verdict *verdict);
/* With the lines that ran marked, if there is a verdict. */
Figure patch_figure(Arena *arena, Bytes patch, const Verdict *verdict);

#endif
