/* The folder that takes a run's writes. It stands for `/`: the private form of /a/b is TOP/a/b. It
 * holds the upper layers of the overlays, or else the copy of the project. */
#ifndef NUMLIFT_RUN_VIEW_H
#define NUMLIFT_RUN_VIEW_H

#include "base/map.h"
#include "verify/version.h"

typedef struct {
    Arena *arena;
    const char *top;
    bool lasting; /* whether what is put there from now on stays for the next run */
    Map stamps;   /* of what was put there, by its real path */
} View;

/* Where a real, absolute path is in the view. */
const char *view_path(const View *self, Arena *arena, const char *real);
/* The reverse. A path outside the view stays as it is. */
const char *view_real_path(const View *self, const char *path);
/* Whether anything is there, even a link to nothing. */
bool view_has(const View *self, const char *real);

/* Each of these makes the folders above its path. None writes through a link: one that is in the
 * way becomes a folder of links. */
bool view_add_folder(View *self, const char *real, Error *error);
bool view_add_copy(View *self, const char *real, const char *source, Error *error);
bool view_add_link(View *self, const char *real, const char *target, Error *error);
bool view_add_file(View *self, const char *real, Bytes content, bool executable, Error *error);
/* Takes away what is there. With `whiteout`, an overlay will also hide what lies below. */
bool view_remove(View *self, const char *real, bool whiteout, Error *error);

typedef struct {
    const char *into;    /* each file goes to its real path under this folder */
    const char *root;    /* the project */
    const char *home;    /* where the project's files are in the view; usually the same */
    StringList left_out; /* folders whose files are no results */
} Harvest;

/* Moves the files that the run wrote out of the view, and removes all else that does not last. */
bool view_sweep(View *self, const Harvest *harvest, Error *error);

#endif
