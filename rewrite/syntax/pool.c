#include "rewrite/syntax/pool.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <tree_sitter/api.h>

/* Each block follows its size, which is a multiple of this. Nothing in tree-sitter needs to be
 * aligned more strictly than a pointer. */
enum { STEP = 16 };

static _Thread_local Pool *current;

static size_t size_of(const void *block)
{
    return ((const size_t *)block)[-1];
}

static void *take(size_t wanted)
{
    size_t class = (wanted + sizeof(size_t)) / STEP, size = (class + 1) * STEP;
    void **block = class < POOL_CLASSES ? current->freed[class] : NULL;

    if (block) {
        current->freed[class] = *block;
        return block;
    }
    size_t *header = arena_alloc(current->arena, size);
    current->taken += size;
    *header = size - sizeof(size_t);
    return header + 1;
}

static void give_back(void *block)
{
    size_t class = block ? size_of(block) / STEP : POOL_CLASSES;

    if (class < POOL_CLASSES) {
        *(void **)block = current->freed[class];
        current->freed[class] = block;
    }
}

static void *resize(void *block, size_t wanted)
{
    if (block && wanted <= size_of(block))
        return block;
    void *grown = take(block && wanted < 2 * size_of(block) ? 2 * size_of(block) : wanted);
    if (block)
        memcpy(grown, block, size_of(block));
    give_back(block);
    return grown;
}

/* Other grammars are used with no pool open. */

static void *pool_malloc(size_t size)
{
    return current ? take(size) : zeroed_or_exit(size);
}

static void *pool_calloc(size_t count, size_t size)
{
    return current ? memset(take(count * size), 0, count * size) : zeroed_or_exit(count * size);
}

static void *pool_realloc(void *block, size_t size)
{
    return current ? resize(block, size) : realloc(block, size);
}

static void pool_free(void *block)
{
    if (current)
        give_back(block);
    else
        free(block);
}

static void install(void)
{
    ts_set_allocator(pool_malloc, pool_calloc, pool_realloc, pool_free);
}

void pool_open(Pool *self)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    (void)pthread_once(&once, install);
    *self = (Pool){.arena = arena_new()};
    current = self;
}

void pool_close(Pool *self)
{
    arena_free(self->arena);
    current = NULL;
}
