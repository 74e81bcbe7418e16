/* A RUN to suggest to a user who gave none. */
#ifndef NUMLIFT_CLI_REPORTS_REWRITE_LIKELY_RUN_H
#define NUMLIFT_CLI_REPORTS_REWRITE_LIKELY_RUN_H

#include "cli/reports/rewrite/report.h"

/* A notebook, or a script that takes no arguments, that has sites or imports a file with some.
 * NULL if there is none. */
const SourceFile *likely_program(const Report *report);
/* The interpreter for it, quoted. */
const char *likely_python(Arena *arena, const Options *options);

#endif
