/* Stores a settled draft: as commits on a new branch, or in the user's files. */
#ifndef NUMLIFT_DRIVER_COMMIT_H
#define NUMLIFT_DRIVER_COMMIT_H

#include "driver/draft.h"
#include "rewrite/git/branch.h"

/* One commit for each recipe, across files. */
typedef struct {
    CommitList commits;
    Vec(size_t) recipes; /* one for each commit */
} CommitSeries;

/* Stores nothing, and leaves the messages to the caller. */
CommitSeries commit_series_of(Arena *arena, const Draft *draft);
/* What the user should know of the new branch goes to the job's notes. */
bool commit_to_branch(Job *job, const CommitSeries *series, const char *branch, Error *error);
bool commit_in_place(const Job *job, const Draft *draft, Error *error);

#endif
