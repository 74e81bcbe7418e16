#include "base/vec.h"

#include <string.h>

void *vec_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
{
    *capacity = count ? 2 * count : 4;
    void *grown = arena_alloc(arena, *capacity * item_size);
    if (items)
        memcpy(grown, items, count * item_size);
    return grown;
}
