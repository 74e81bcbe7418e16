/* Bump allocation, freed in bulk. Memory comes back zeroed; running out of it ends the program. */
#ifndef NUMLIFT_BASE_ARENA_H
#define NUMLIFT_BASE_ARENA_H

#include <stdalign.h>
#include <stddef.h>

/* AddressSanitizer only sees overruns of whole blocks, so give it one block per allocation. */
#ifndef __has_feature
#define __has_feature(name) 0 /* NOLINT(bugprone-reserved-identifier) */
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
enum { ARENA_CHECKS_OVERRUNS = 1 };
#else
enum { ARENA_CHECKS_OVERRUNS = 0 };
#endif

/* Its fields are private. They are here so that arena_alloc can be inline. */
typedef struct Arena {
    struct Block *blocks;
    char *next;
    size_t room, block_size;
} Arena;

Arena *arena_new(void);
void arena_free(Arena *self);

/* The two halves of arena_alloc: for what fits in the present block, and for what does not. */
static inline void *arena_take(Arena *self, size_t size)
{
    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    self->next += size;
    self->room -= size;
    return self->next - size;
}

void *arena_alloc_anew(Arena *self, size_t size) __attribute__((returns_nonnull));

/* Never NULL, even for a size of zero. The static analyser cannot see that it is zeroed. */
#ifdef __clang_analyzer__
void *arena_alloc(Arena *self, size_t size) __attribute__((returns_nonnull));
#else
static inline void *arena_alloc(Arena *self, size_t size)
{
    return size < self->room ? arena_take(self, size) : arena_alloc_anew(self, size);
}
#endif

void *arena_copy(Arena *self, const void *data, size_t size) __attribute__((returns_nonnull));

/* Not from an arena, but for free(). */
void *zeroed_or_exit(size_t size) __attribute__((returns_nonnull));

#define arena_array(arena, Type, count) ((Type *)arena_alloc((arena), sizeof(Type) * (count)))
#define arena_one(arena, Type) arena_array(arena, Type, 1)

#endif
