/* The plot of how an error grows, on a logarithmic scale. */
#ifndef NUMLIFT_CLI_REPORTS_VERIFY_GROWTH_H
#define NUMLIFT_CLI_REPORTS_VERIFY_GROWTH_H

#include "cli/reports/document/document.h"

/* It must have points. */
Figure growth_figure(Arena *arena, const Growth *growth);
/* Null if it has none. */
json_t *growth_json(const Growth *growth);

#endif
