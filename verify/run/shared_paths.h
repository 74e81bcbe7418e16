/* What a run has in common with the machine: the few places where its writes are real. */
#ifndef NUMLIFT_VERIFY_RUN_SHARED_PATHS_H
#define NUMLIFT_VERIFY_RUN_SHARED_PATHS_H

#include "base/error.h"

/* All paths are real and absolute. */
typedef struct {
    const char *home, *cache_home;
    StringList paths;     /* devices, compilers' caches, and what the user shares */
    StringList endpoints; /* sockets and named pipes, which hold no data */
    StringList caches;    /* other folders of by-products, which stay private */
    StringList named;     /* what the command and the environment mention */
    StringList settings;  /* for the run's environment */
} SharedPaths;

/* `shared` holds the values of --share, and `root` is the project. */
bool shared_paths_find(Arena *arena, const char *root, const char *scratch, StringList command,
                       StringList shared, SharedPaths *out, Error *error);

/* The first of `folders` that is the path or holds it, or NULL. */
const char *folder_holding(StringList folders, const char *path);

#endif
