/* A tree in about an eighth of the memory, so that a whole project's can be kept. Offsets are
 * relative, so it serves wherever the same text stands. */
#ifndef NUMLIFT_SYNTAX_PACKED_H
#define NUMLIFT_SYNTAX_PACKED_H

#include "rewrite/syntax/grammar.h"

typedef struct {
    uint32_t nodes, size;
    unsigned char bytes[];
} Packed;

/* `origin` is where the node's text starts. */
Packed *pack(Arena *arena, const Node *node, uint32_t origin, Fault *fault);

/* A tree that takes the place of the `pass` at an offset. */
typedef struct {
    uint32_t offset;
    const Packed *packed; /* NULL removes the `pass`, unless its block would be empty */
} Graft;

typedef Vec(Graft) GraftList;

/* Sets the tree's root and nodes. The grafts are in order. */
void unpack(Tree *tree, const Packed *module, GraftList grafts);
/* Any node by itself. `nodes` is emptied, and then lists what was made in preorder. */
Node *unpack_part(Arena *arena, const Packed *packed, NodeList *nodes);

#endif
