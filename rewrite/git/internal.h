/* What the files of this folder share. Nothing outside it sees libgit2. */
#ifndef NUMLIFT_GIT_INTERNAL_H
#define NUMLIFT_GIT_INTERNAL_H

#include "rewrite/git/repository.h"

#include <git2.h>
#include <sys/types.h>

struct Repository {
    Arena *arena;
    const char *root, *problem;
    git_repository *git; /* NULL with a problem */
    git_config *config;  /* a snapshot; likewise */
    git_commit *head;    /* NULL before the first commit */
    git_tree *tree;      /* likewise */
    git_index *index;    /* NULL for the split and sparse kinds, which libgit2 cannot read */
    const char *branch;  /* NULL when HEAD is detached */
};

/* Why libgit2's last call on this thread failed. */
const char *libgit2_failure(void);
/* A copy of the buffer, which is released. */
Bytes libgit2_take(Arena *arena, git_buf *buffer);
/* What HEAD has at the path: GIT_FILEMODE_UNREADABLE for nothing. */
git_filemode_t repository_committed_entry(const Repository *self, const char *path, git_oid *id);
/* Whether the file is stored through a program that libgit2 cannot run. */
bool repository_filters(const Repository *self, const char *path);

/* All zero when there is no git to ask. */
typedef struct {
    bool accepts;
    Bytes settings;      /* if it does: as `git config --list --null` prints them */
    const char *refusal; /* or else what it said */
} GitAnswer;

/* About the repository around `folder`, or with NULL the current folder. */
GitAnswer settings_ask_git(Arena *arena, const char *folder);
bool repository_load_settings(Repository *self, const GitAnswer *answer);
/* NULL when it is not set. */
const char *repository_setting(const Repository *self, const char *name);
bool repository_is_on(const Repository *self, const char *name);
/* What gives new files the modes that core.sharedRepository asks for. */
mode_t repository_umask(const Repository *self, mode_t own);
/* The bytes to store for a committed file whose work-tree form is to become `content`. */
bool repository_stored_form(Repository *self, const char *path, Bytes content, Bytes *out);

typedef enum { ROLE_AUTHOR, ROLE_COMMITTER } Role;

/* The user's identity and the time, found as git finds them. The caller frees it. */
bool identity_find(const Repository *repository, Role role, git_signature **out, Error *error);

#endif
