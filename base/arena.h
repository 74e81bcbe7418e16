/* Bump allocation, freed in bulk. Memory comes back zeroed; running out of it ends the program. */
#ifndef NUMLIFT_BASE_ARENA_H
#define NUMLIFT_BASE_ARENA_H

#include <stddef.h>

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *self);

/* Never NULL, even for a size of zero. */
void *arena_alloc(Arena *self, size_t size) __attribute__((returns_nonnull));
void *arena_copy(Arena *self, const void *data, size_t size) __attribute__((returns_nonnull));

/* Not from an arena, but for free(). */
void *zeroed_or_exit(size_t size) __attribute__((returns_nonnull));

#define arena_array(arena, Type, count) ((Type *)arena_alloc((arena), sizeof(Type) * (count)))
#define arena_one(arena, Type) arena_array(arena, Type, 1)

#endif
