/* What one run sees: a mirror of the whole file system, made of links, in which the project is a
 * copy. Relative paths that lead out of the project therefore still work. */
#ifndef NUMLIFT_VERIFY_VIEW_H
#define NUMLIFT_VERIFY_VIEW_H

#include "base/map.h"
#include "verify/version.h"

typedef struct {
    Arena *arena;
    const char *scratch;
    const char *top;      /* mirrors / */
    const char *root;     /* the project's own path */
    StringList must_copy; /* files to copy whatever their size, by their own paths */

    Map stamps; /* of the files that were put there, by path */
    Vec(struct Linked) linked;
} View;

bool view_build(View *self, const Version *version, const char *cwd, Error *error);
/* Where a real, absolute path is in the view. */
const char *view_path(const View *self, const char *real);

/* Moves each file that the run wrote to the same path under `folder`. */
bool view_collect(const View *self, const char *folder, Error *error);
/* The user's files that changed behind their links, as when a C library writes to one. */
StringList view_breaches(const View *self);

#endif
