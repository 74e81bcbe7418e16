/* Finds the Python files and notebooks under a folder. */
#ifndef NUMLIFT_SOURCE_WALK_H
#define NUMLIFT_SOURCE_WALK_H

#include "rewrite/git/repository.h"

typedef enum { FOUND_FILE, FOUND_LINK, FOUND_UNREADABLE_FOLDER } Found;

typedef struct {
    Repository *ignoring; /* whose ignore rules hold, or NULL. The folder is in its work tree. */
    bool shallow;         /* stay out of subfolders */
    void (*visit)(const char *path, Found found, void *data);
    void *data;
    const bool *enough; /* ends the walk once it is true; may be NULL */
} Walk;

/* Leaves out environments, caches and version control's own folders, but never `folder` itself.
 * Links to folders are not followed. Paths are absolute, as `folder` must be. */
void walk_folder(Arena *arena, const char *folder, const Walk *walk);
/* Ignore rules aside. It stops as soon as it knows. */
bool walk_finds_more_than(Arena *arena, const char *folder, size_t files);
/* Whether the folder is one of those. */
bool walk_passes_over(Arena *arena, const char *folder);
/* Whether it holds installed programs and packages. */
bool folder_is_environment(Arena *arena, const char *folder);

#endif
