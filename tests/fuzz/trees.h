/* Compares two trees of one text. */
#ifndef NUMLIFT_TESTS_FUZZ_TREES_H
#define NUMLIFT_TESTS_FUZZ_TREES_H

#include "rewrite/syntax/tree.h"

#include <string.h>

static inline bool nodes_agree(const Node *a, const Node *b)
{
    bool same = a->kind == b->kind && a->op == b->op && a->flags == b->flags &&
                a->count == b->count && a->last_id == b->last_id &&
                !memcmp(&a->span, &b->span, sizeof(Span)) &&
                !memcmp(&a->outer, &b->outer, sizeof(Span)) &&
                (a->name ? text_equal(a->name, b->name) : !b->name);

    for (uint32_t i = 0; same && i < a->count; i++)
        same = !a->kids[i] == !b->kids[i];
    return same;
}

/* The line of the last node or comment in which they differ, which is the innermost; or 0. */
static inline int line_of_disagreement(const Tree *a, const Tree *b)
{
    if (a->nodes.count != b->nodes.count) {
        size_t id = 0;
        while (id + 1 < a->nodes.count && id + 1 < b->nodes.count &&
               a->nodes.items[id]->kind == b->nodes.items[id]->kind)
            id++;
        return tree_line(a, a->nodes.items[id]->span.start);
    }
    for (size_t id = a->nodes.count; id-- > 0;)
        if (!nodes_agree(a->nodes.items[id], b->nodes.items[id]))
            return tree_line(a, a->nodes.items[id]->span.start);
    for (size_t i = 0; i < a->comments.count; i++)
        if (i >= b->comments.count ||
            memcmp(&a->comments.items[i], &b->comments.items[i], sizeof(Span)) != 0)
            return tree_line(a, a->comments.items[i].start);
    return a->comments.count != b->comments.count;
}

#endif
