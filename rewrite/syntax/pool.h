/* tree-sitter's memory. It makes and frees several small blocks for each token, so while a pool is
 * open on a thread they come from an arena, and a tree need not be taken apart. */
#ifndef NUMLIFT_SYNTAX_POOL_H
#define NUMLIFT_SYNTAX_POOL_H

#include "base/arena.h"

enum { POOL_CLASSES = 64 };

typedef struct {
    Arena *arena;
    void *freed[POOL_CLASSES]; /* a list for each size */
    size_t taken;              /* bytes */
} Pool;

/* Everything that tree-sitter made in between is gone after pool_close. */
void pool_open(Pool *self);
void pool_close(Pool *self);

#endif
