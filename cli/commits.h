/* The commits of a `fix`: one for each recipe, across files, with the evidence in its message. */
#ifndef NUMLIFT_CLI_COMMITS_H
#define NUMLIFT_CLI_COMMITS_H

#include "cli/report.h"

/* Fills in the report's `commits` and `commit_recipes`. Stores nothing. */
void commits_prepare(Report *report);

#endif
