/* A hash table from strings to pointers, in an arena. A zeroed one is empty. */
#ifndef NUMLIFT_BASE_MAP_H
#define NUMLIFT_BASE_MAP_H

#include "base/arena.h"

#include <stdint.h>

typedef struct {
    struct MapSlot *slots;
    size_t count, capacity;
} Map;

/* NULL when the key is absent. */
void *map_get(const Map *self, const char *key);
/* The key is borrowed, and must live as long as the map. */
void map_put(Arena *arena, Map *self, const char *key, void *value);

/* The same for a key whose hash is at hand. */
typedef struct {
    const char *text;
    uint64_t hash;
} MapKey;

MapKey map_key(const char *text);
void *map_find(const Map *self, MapKey key);
void map_set(Arena *arena, Map *self, MapKey key, void *value);

#endif
