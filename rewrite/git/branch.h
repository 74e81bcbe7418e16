/* Commits on a new branch, made without the index, the work tree or HEAD. */
#ifndef NUMLIFT_GIT_BRANCH_H
#define NUMLIFT_GIT_BRANCH_H

#include "rewrite/git/repository.h"

typedef struct {
    const char *path; /* of a committed file */
    Bytes content;    /* as the work tree would hold it */
} CommitFile;

typedef struct {
    const char *message;
    Vec(CommitFile) files;
    const char *id; /* set by branch_create */
} Commit;

typedef Vec(Commit) CommitList;

/* Whether there is a commit to start from. The functions below need one. */
bool branch_check_start(const Repository *repository, Error *error);
/* The current branch, or the start of the commit's name when HEAD is detached. */
const char *branch_start_name(const Repository *repository);

/* Whatever would stop branch_create and can be known beforehand. */
bool branch_check(const Repository *repository, const char *name, Error *error);
/* What the repository asks of commits that these will lack: hooks and signatures. */
StringList branch_caveats(const Repository *repository);

/* The branch appears whole or not at all, and never replaces another. */
bool branch_create(Repository *repository, const char *name, CommitList commits, Error *error);

#endif
