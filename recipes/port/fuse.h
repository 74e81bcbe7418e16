/* Elementwise chains, which RR-fuse turns into kernels and its rule reports. */
#ifndef NUMLIFT_RECIPES_FUSE_H
#define NUMLIFT_RECIPES_FUSE_H

#include "rewrite/analysis/module.h"

/* With fewer operations on arrays, the call costs about what it saves. */
enum { WORTH_FUSING = 3 };

typedef struct {
    NodeList operations;
    NodeList inputs; /* in the order of the text; literals are none */
} Chain;

/* The chain that ends in this node. It has no operations if the node is none, or is within one. */
Chain chain_at(const Node *node);

#endif
