/* A RUN to suggest to a user who gave none. */
#ifndef NUMLIFT_CLI_REPORTS_REWRITE_LIKELY_RUN_H
#define NUMLIFT_CLI_REPORTS_REWRITE_LIKELY_RUN_H

#include "cli/reports/rewrite/report.h"

typedef Vec(const SourceFile *) SourceFileList;

/* A notebook, or a script that takes no arguments, that is among these few files or imports one.
 * NULL if there is none. */
const SourceFile *program_for(const Job *job, SourceFileList files);
/* The same, for the files that have sites. */
const SourceFile *likely_program(const Report *report);
/* The interpreter for it, quoted. */
const char *likely_python(Arena *arena, const Options *options);

#endif
