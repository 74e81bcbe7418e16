/* Replaces the user's files. Each is whole at every moment, old or new. */
#ifndef NUMLIFT_SOURCE_STORE_H
#define NUMLIFT_SOURCE_STORE_H

#include "rewrite/source/project.h"

typedef struct {
    const SourceFile *file;
    Bytes content;
} Update;

typedef Vec(Update) UpdateList;

/* Why the file cannot be replaced, or NULL. */
const char *store_obstacle(Arena *arena, const SourceFile *file);

/* Replaces all of the files or none: none if any differs from what was read. Modes are kept, and
 * owners where that is permitted. */
bool store_all(Arena *arena, UpdateList updates, Error *error);

#endif
