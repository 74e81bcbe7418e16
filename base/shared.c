#include "base/shared.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void *shared_copy(Arena *arena, const void *data, size_t size)
{
    (void)pthread_mutex_lock(&lock);
    void *copy = arena_copy(arena, data, size);
    (void)pthread_mutex_unlock(&lock);
    return copy;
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
