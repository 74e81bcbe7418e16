/* Between the walk over tree-sitter's tree (grammar.c) and the making of nodes. Where the grammar
 * is known to build a tree that CPython would not, it is repaired, or marked so that nothing relies
 * on it. */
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

typedef struct {
    const char *types; /* space-separated; NULL ends a table */
    NodeKind kind;
    Node *(*build)(const Production *, NodeKind);
} Lowering;

extern const Lowering EXPRESSION_LOWERINGS[], STATEMENT_LOWERINGS[];

/* How to lower a named production. Never NULL. */
const Lowering *lowering_for(const char *type);
/* Whether it needs Part.field, which is slow to find. */
bool lowering_reads_fields(const Lowering *how);
/* NULL when the production stands for nothing. */
Node *lower(const Lowering *how, const Production *production);

/* For the two tables' own functions. */

Node *make_node(const Production *p, NodeKind kind, size_t count);
Node *make_node_of(const Production *p, NodeKind kind, size_t count, Node *const *kids);
Node *field_of(const Production *p, const char *name);
const Part *part_of(const Production *p, const char *type);
Node *part_node(const Production *p, const char *type);
void append_node(const Production *p, NodeList *list, Node *node);
void append_children(const Production *p, NodeList *list, const Node *node, uint32_t first);
Node *as_stored(Node *target);
Node *end_with_children(Node *node);
Node *lower_to_nothing(const Production *p, NodeKind kind);
Node *lower_all(const Production *p, NodeKind kind);
Node *lower_first(const Production *p, NodeKind kind);
Node *lower_identifier(const Production *p, NodeKind kind);

/* The operator among the parts, which is spelled with `suffix` after it. */
Operator operator_in(const Production *p, const char *suffix);

#define MAKE(p, kind, ...)                                                                         \
    make_node_of(p, kind, COUNT_OF(((Node *[]){__VA_ARGS__})), (Node *[]){__VA_ARGS__})

#endif
