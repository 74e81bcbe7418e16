/* Unified diffs that `git apply` takes. They need no repository. */
#ifndef NUMLIFT_GIT_PATCH_H
#define NUMLIFT_GIT_PATCH_H

#include "base/error.h"

typedef struct {
    const char *path;    /* from the root of the repository, if there is one */
    Bytes before, after; /* a new file has NULL for the data before */
} PatchFile;

typedef Vec(PatchFile) PatchFileList;

bool patch_make(Arena *arena, PatchFileList files, Bytes *out, Error *error);

#endif
