/* Finds what a user changed, statement by statement, so that comments and layout do not count. */
#ifndef NUMLIFT_VERIFY_CHANGES_HUNKS_H
#define NUMLIFT_VERIFY_CHANGES_HUNKS_H

#include "verify/changes/versions.h"

/* A run of statements in one scope, and those that have taken their place. */
typedef struct {
    StatementList sides[2];
} Hunk;

typedef Vec(Hunk) HunkList;

/* By their lines. */
HunkList find_hunks(Arena *arena, const FilePair *pair);
/* For a statement of a guard's fallback: the same one outside of it, or NULL. A port mends both
 * alike, and a RUN need reach only that one. */
const Statement *fast_twin(const FileVersion *version, const Statement *statement);

#endif
