/* What the levels of isolation build on. */
#ifndef NUMLIFT_RUN_WORKSPACE_H
#define NUMLIFT_RUN_WORKSPACE_H

#include "verify/run/mirror_tree.h"
#include "verify/run/shared_paths.h"

/* All paths are real and absolute. */
typedef struct {
    Arena *arena;
    const char *scratch, *root, *cwd;
    SharedPaths sharing;
    MirrorTree mirror;
    StringList wanted; /* what an earlier attempt at a run could not reach or change */
    /* The top of the work tree, its own git folder and the one with the refs; or all NULL. */
    const char *git_top, *git_folder, *git_common;
} Workspace;

#endif
