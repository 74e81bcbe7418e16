#include "base/shared.h"

#include "base/text.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void *shared_copy(Arena *arena, const void *data, size_t size)
{
    (void)pthread_mutex_lock(&lock);
    void *copy = arena_copy(arena, data, size);
    (void)pthread_mutex_unlock(&lock);
    return copy;
}

void *shared_get(const Map *map, const char *key)
{
    MapKey hashed = map_key(key);

    (void)pthread_mutex_lock(&lock);
    void *value = map_find(map, hashed);
    (void)pthread_mutex_unlock(&lock);
    return value;
}

void shared_put(Arena *arena, Map *map, const char *key, void *value)
{
    (void)pthread_mutex_lock(&lock);
    map_put(arena, map, text_copy(arena, key), value);
    (void)pthread_mutex_unlock(&lock);
}

void *lasting_alloc(size_t size)
{
    static Arena *lasting;

    (void)pthread_mutex_lock(&lock);
    lasting = lasting ? lasting : arena_new();
    void *memory = arena_alloc(lasting, size);
    (void)pthread_mutex_unlock(&lock);
    return memory;
}
