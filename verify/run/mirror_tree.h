/* The folder that takes a run's writes. It stands for `/`: the private form of /a/b is TOP/a/b. It
 * holds the upper layers of the overlays, or else the copy of the project. */
#ifndef NUMLIFT_VERIFY_RUN_MIRROR_TREE_H
#define NUMLIFT_VERIFY_RUN_MIRROR_TREE_H

#include "base/map.h"
#include "verify/version.h"

typedef struct {
    Arena *arena;
    const char *top;
    bool lasting; /* whether what is put there from now on stays for the next run */
    Map stamps;   /* of what was put there, by its real path */
} MirrorTree;

/* Where a real, absolute path is in the mirror tree. */
const char *mirror_tree_path(const MirrorTree *self, Arena *arena, const char *real);
/* The reverse. A path outside the mirror tree stays as it is. */
const char *mirror_tree_real_path(const MirrorTree *self, const char *path);
/* Whether anything is there, even a link to nothing. */
bool mirror_tree_has(const MirrorTree *self, const char *real);

/* Each of these makes the folders above its path. None writes through a link: one that is in the
 * way becomes a folder of links. */
bool mirror_tree_add_folder(MirrorTree *self, const char *real, Error *error);
bool mirror_tree_add_copy(MirrorTree *self, const char *real, const char *source, Error *error);
bool mirror_tree_add_link(MirrorTree *self, const char *real, const char *target, Error *error);
bool mirror_tree_add_file(MirrorTree *self, const char *real, Bytes content, bool executable,
                          Error *error);
/* Takes away what is there. With `whiteout`, an overlay will also hide what lies below. */
bool mirror_tree_remove(MirrorTree *self, const char *real, bool whiteout, Error *error);

typedef struct {
    const char *into;    /* each file goes to its real path under this folder */
    const char *root;    /* the project */
    const char *home;    /* where the project's files are in the mirror tree; usually the same */
    StringList left_out; /* folders whose files are no results */
} SweepTarget;

/* Moves the files that the run wrote out of the mirror tree, and removes all else that does not
 * last. */
bool mirror_tree_sweep(MirrorTree *self, const SweepTarget *target, Error *error);

#endif
