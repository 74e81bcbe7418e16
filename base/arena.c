#include "base/arena.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Most arenas answer one small question, so blocks start small and double. */
enum { FIRST_BLOCK_SIZE = 2 * 1024, BLOCK_SIZE = 64 * 1024, MOST_SPARE = 256 };

typedef struct Block {
    struct Block *previous;
    size_t size;
    alignas(max_align_t) char data[];
} Block;

void *zeroed_or_exit(size_t size)
{
    void *memory = calloc(1, size ? size : 1);

    if (!memory) {
        (void)fputs("numlift: out of memory\n", stderr);
        exit(2);
    }
    return memory;
}

/* Freed blocks of the usual size. malloc would hand their pages back to the system, only to ask for
 * them again for the next file. */
static struct {
    pthread_mutex_t lock;
    Block *first;
    size_t count;
} spare = {.lock = PTHREAD_MUTEX_INITIALIZER};

static Block *take_spare(void)
{
    (void)pthread_mutex_lock(&spare.lock);
    Block *block = spare.first;
    spare.first = block ? block->previous : NULL;
    spare.count -= block != NULL;
    (void)pthread_mutex_unlock(&spare.lock);
    return block ? memset(block, 0, sizeof(Block) + BLOCK_SIZE) : NULL;
}

static bool keep_spare(Block *block)
{
    (void)pthread_mutex_lock(&spare.lock);
    bool has_room = spare.count < MOST_SPARE;
    if (has_room) {
        block->previous = spare.first;
        spare.first = block;
        spare.count++;
    }
    (void)pthread_mutex_unlock(&spare.lock);
    return has_room;
}

static char *add_block(Arena *self, size_t size)
{
    Block *block = size == BLOCK_SIZE ? take_spare() : NULL;

    block = block ? block : zeroed_or_exit(sizeof(Block) + size);
    block->size = size;
    block->previous = self->blocks;
    self->blocks = block;
    return block->data;
}

Arena *arena_new(void)
{
    return zeroed_or_exit(sizeof(Arena));
}

void arena_free(Arena *self)
{
    if (!self)
        return;
    while (self->blocks) {
        Block *previous = self->blocks->previous;
        if (ARENA_CHECKS_OVERRUNS || self->blocks->size != BLOCK_SIZE || !keep_spare(self->blocks))
            free(self->blocks);
        self->blocks = previous;
    }
    free(self);
}

void *arena_alloc_anew(Arena *self, size_t size)
{
    if (size > BLOCK_SIZE / 4 || ARENA_CHECKS_OVERRUNS)
        return add_block(self, size);
    do
        self->block_size = self->block_size ? 2 * self->block_size : FIRST_BLOCK_SIZE;
    while (self->block_size <= size);
    self->block_size = self->block_size < BLOCK_SIZE ? self->block_size : BLOCK_SIZE;
    self->next = add_block(self, self->block_size);
    self->room = self->block_size;
    return arena_take(self, size);
}

void *arena_copy(Arena *self, const void *data, size_t size)
{
    void *copy = arena_alloc(self, size);

    if (size)
        memcpy(copy, data, size);
    return copy;
}
