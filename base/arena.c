#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* AddressSanitizer only sees overruns of whole blocks, so give it one block per allocation. */
#ifndef __has_feature
#define __has_feature(name) 0 /* NOLINT(bugprone-reserved-identifier) */
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
enum { BLOCK_SIZE = 0 };
#else
enum { BLOCK_SIZE = 64 * 1024 };
#endif
/* Most arenas answer one small question, so blocks start small and double. */
enum { FIRST_BLOCK_SIZE = 2 * 1024 };

typedef struct Block {
    struct Block *previous;
    alignas(max_align_t) char data[];
} Block;

struct Arena {
    Block *blocks;
    char *next;
    size_t room, block_size;
};

void *zeroed_or_exit(size_t size)
{
    void *memory = calloc(1, size ? size : 1);

    if (!memory) {
        (void)fputs("numlift: out of memory\n", stderr);
        exit(2);
    }
    return memory;
}

static char *add_block(Arena *self, size_t size)
{
    Block *block = zeroed_or_exit(sizeof(Block) + size);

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
        free(self->blocks);
        self->blocks = previous;
    }
    free(self);
}

void *arena_alloc(Arena *self, size_t size)
{
    if (size >= BLOCK_SIZE / 4 + 1 || BLOCK_SIZE == 0)
        return add_block(self, size);
    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (size > self->room || !self->next) {
        do
            self->block_size = self->block_size ? 2 * self->block_size : FIRST_BLOCK_SIZE;
        while (self->block_size < size);
        self->block_size = self->block_size < BLOCK_SIZE ? self->block_size : BLOCK_SIZE;
        self->next = add_block(self, self->block_size);
        self->room = self->block_size;
    }
    char *memory = self->next;
    self->next += size;
    self->room -= size;
    return memory;
}

void *arena_copy(Arena *self, const void *data, size_t size)
{
    void *copy = arena_alloc(self, size);

    if (size)
        memcpy(copy, data, size);
    return copy;
}
