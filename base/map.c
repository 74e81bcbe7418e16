#include "base/map.h"

#include "base/text.h"

typedef struct MapSlot {
    const char *key;
    void *value;
    uint64_t hash;
} MapSlot;

static uint64_t hash_of(const char *key)
{
    return bytes_hash_quickly((Bytes){key, strlen(key)});
}

static MapSlot *find_slot(const Map *self, const char *key, uint64_t hash)
{
    for (size_t at = hash;; at++) {
        MapSlot *slot = &self->slots[at & (self->capacity - 1)];
        if (slot->key == key || !slot->key || (slot->hash == hash && text_equal(slot->key, key)))
            return slot;
    }
}

static void grow(Arena *arena, Map *self)
{
    Map old = *self;

    self->capacity = old.capacity ? 2 * old.capacity : 8;
    self->slots = arena_array(arena, MapSlot, self->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *find_slot(self, old.slots[i].key, old.slots[i].hash) = old.slots[i];
}

void *map_get(const Map *self, const char *key)
{
    return self->count ? find_slot(self, key, hash_of(key))->value : NULL;
}

MapKey map_key(const char *text)
{
    return (MapKey){text, hash_of(text)};
}

void *map_find(const Map *self, MapKey key)
{
    return self->count ? find_slot(self, key.text, key.hash)->value : NULL;
}

void map_set(Arena *arena, Map *self, MapKey key, void *value)
{
    if (4 * self->count >= 3 * self->capacity)
        grow(arena, self);
    MapSlot *slot = find_slot(self, key.text, key.hash);
    self->count += !slot->key;
    *slot = (MapSlot){key.text, value, key.hash};
}

void map_put(Arena *arena, Map *self, const char *key, void *value)
{
    map_set(arena, self, map_key(key), value);
}
