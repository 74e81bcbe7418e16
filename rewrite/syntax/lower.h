/* Between the walk over tree-sitter's tree (parse.c) and the making of nodes (lower.c). */
#ifndef NUMLIFT_SYNTAX_LOWER_H
#define NUMLIFT_SYNTAX_LOWER_H

#include "rewrite/syntax/tree.h"

/* A child in the grammar's tree, already lowered. */
typedef struct {
    const char *type;
    const char *field; /* or NULL */
    Node *node;        /* NULL for punctuation and keywords */
} Part;

typedef struct {
    Tree *tree;
    Span span;
    const Part *parts;
    size_t count;
} Production;

typedef struct Lowering Lowering;

/* How to lower a named production. Never NULL. */
const Lowering *lowering_for(const char *type);
/* NULL when the production stands for nothing. */
Node *lower(const Lowering *how, const Production *production);

#endif
