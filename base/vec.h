/* A typed growable array in an arena. A zeroed one is empty. Growing moves the items. */
#ifndef NUMLIFT_BASE_VEC_H
#define NUMLIFT_BASE_VEC_H

#include "base/arena.h"

#define Vec(Type)                                                                                  \
    struct {                                                                                       \
        Type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, capacity;                                                                    \
    }

/* Larger storage, with the first `count` items in it. */
void *vec_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));

/* The storage to use once there is room for item number `count`. */
#ifdef __clang_analyzer__
#define vec_make_room vec_grow
#else
static inline void *vec_make_room(Arena *arena, void *items, size_t count, size_t *capacity,
                                  size_t item_size)
{
    return items && count < *capacity ? items : vec_grow(arena, items, count, capacity, item_size);
}
#endif

/* The value is evaluated first, so it may itself push to the same vector. */
#define vec_push(arena, vec, ...)                                                                  \
    do {                                                                                           \
        __typeof__(*(vec)->items) pushed_ = __VA_ARGS__;                                           \
        (vec)->items = vec_make_room((arena), (vec)->items, (vec)->count, &(vec)->capacity,        \
                                     sizeof(__typeof__(pushed_)));                                 \
        (vec)->items[(vec)->count++] = pushed_;                                                    \
    } while (0)

/* `item` points at each element in turn. The vector must not grow meanwhile. */
#define vec_each(item, vec)                                                                        \
    for (__typeof__(*(vec).items) *(item) = (vec).items;                                           \
         (item) && (item) < (vec).items + (vec).count; (item)++)

#define COUNT_OF(array) (sizeof(array) / sizeof(__typeof__((array)[0])))

typedef Vec(const char *) StringList;

#endif
