/* A hash table from strings to pointers, in an arena. A zeroed one is empty. */
#ifndef NUMLIFT_BASE_MAP_H
#define NUMLIFT_BASE_MAP_H

#include "base/arena.h"

typedef struct {
    struct MapSlot *slots;
    size_t count, capacity;
} Map;

/* NULL when the key is absent. */
void *map_get(const Map *self, const char *key);
/* The key is borrowed, and must live as long as the map. */
void map_put(Arena *arena, Map *self, const char *key, void *value);

#endif
