/* Any commit, as the files in which it differs from the work tree. */
#ifndef NUMLIFT_GIT_REVISION_H
#define NUMLIFT_GIT_REVISION_H

#include "rewrite/git/repository.h"

typedef struct {
    const char *path;
    Bytes content; /* as a checkout would write it; NULL data if the commit lacks the file */
    bool executable, link;
    bool untracked; /* only the work tree has it, and git does not ignore it */
} RevisionFile;

typedef Vec(RevisionFile) RevisionFileList;

/* The start of the id of the commit that git would take `name` for, or NULL. */
const char *revision_find(const Repository *repository, const char *name);
bool revision_differences(Repository *repository, const char *name, RevisionFileList *out,
                          Error *error);

#endif
