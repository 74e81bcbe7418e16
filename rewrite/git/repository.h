/* A read-only view of the git repository around a folder, as of the moment it was opened. */
#ifndef NUMLIFT_GIT_REPOSITORY_H
#define NUMLIFT_GIT_REPOSITORY_H

#include "base/error.h"

typedef struct Repository Repository;

/* NULL when `folder`, an absolute path, is in no work tree. */
Repository *repository_open(Arena *arena, const char *folder);
/* The nearest folder at or above this one that holds a .git, or NULL. It opens nothing. */
const char *repository_find_top(Arena *arena, const char *folder);
void repository_close(Repository *self);

/* The work tree's real, absolute path. Every other path here starts from it. */
const char *repository_root(const Repository *self);
/* Why git refuses the repository or libgit2 cannot read it, or NULL. Such a one ignores nothing
 * and holds nothing. */
const char *repository_problem(const Repository *self);

/* The real path of the work tree's own git folder, or of the `common` one that has the refs. */
const char *repository_folder(const Repository *self, bool common);
/* Writes to a new file an index like the repository's, under which git takes every file in the
 * work tree to be unchanged. False if it cannot be read or written. */
bool repository_write_trusting_index(const Repository *self, const char *path);

/* As git does, this never ignores what is tracked. */
bool repository_ignores(Repository *self, const char *path, bool is_folder);

typedef enum {
    FILE_COMMITTED, /* the same in HEAD, the index and the work tree */
    FILE_MODIFIED,
    FILE_STAGED, /* differs from HEAD in the index only */
    FILE_UNTRACKED,
    FILE_IN_SUBMODULE,
    FILE_FILTERED, /* stored through a program that libgit2 cannot run, such as LFS */
} FileState;

/* `content` is what the work tree holds. */
FileState repository_file_state(Repository *self, const char *path, Bytes content);
/* The regular files in HEAD whose names end so. */
StringList repository_committed_paths(Repository *self, const char *suffix);
/* The file in HEAD, as a checkout would write it. */
bool repository_committed_content(Repository *self, const char *path, Bytes *out, Error *error);

#endif
