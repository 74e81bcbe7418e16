/* Results that threads work out on first need and then share. Two may do the same work at once,
 * so it must give the same result; neither waits for the other. */
#ifndef NUMLIFT_BASE_SHARED_H
#define NUMLIFT_BASE_SHARED_H

#include "base/map.h"

#include <stdatomic.h>

/* As arena_copy, into an arena that other threads use only through this. */
void *shared_copy(Arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));

/* As map_get and map_put, for a map that other threads use only through these. The key is copied.
 */
void *shared_get(const Map *map, const char *key);
void shared_put(Arena *arena, Map *map, const char *key, void *value);

/* As arena_alloc, for any thread and until the program ends. */
void *lasting_alloc(size_t size) __attribute__((returns_nonnull));

/* Moves a vector's items there. */
#define shared_keep(arena, vec)                                                                    \
    ((vec)->items = shared_copy((arena), (vec)->items, (vec)->count * sizeof(*(vec)->items)),      \
     (vec)->capacity = (vec)->count)

#endif
