#include "base/map.h"

#include "base/text.h"

typedef struct MapSlot {
    const char *key;
    void *value;
} MapSlot;

static MapSlot *find_slot(const Map *self, const char *key)
{
    size_t at = bytes_hash(bytes_of(key)) & (self->capacity - 1);

    while (self->slots[at].key && !text_equal(self->slots[at].key, key))
        at = (at + 1) & (self->capacity - 1);
    return &self->slots[at];
}

static void grow(Arena *arena, Map *self)
{
    Map old = *self;

    self->capacity = old.capacity ? 2 * old.capacity : 16;
    self->slots = arena_array(arena, MapSlot, self->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *find_slot(self, old.slots[i].key) = old.slots[i];
}

void *map_get(const Map *self, const char *key)
{
    return self->count ? find_slot(self, key)->value : NULL;
}

void map_put(Arena *arena, Map *self, const char *key, void *value)
{
    if (2 * self->count >= self->capacity)
        grow(arena, self);
    MapSlot *slot = find_slot(self, key);
    self->count += !slot->key;
    *slot = (MapSlot){key, value};
}
