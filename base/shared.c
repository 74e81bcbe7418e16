#include "base/shared.h"

#include <pthread.h>

void *shared_copy(Arena *arena, const void *data, size_t size)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    (void)pthread_mutex_lock(&lock);
    void *copy = arena_copy(arena, data, size);
    (void)pthread_mutex_unlock(&lock);
    return copy;
}
