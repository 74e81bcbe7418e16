#include "verify/changes/kernels.h"

#include "rewrite/analysis/guard_text.h"

static bool is_kernel(const Node *node)
{
    if (node->kind == N_FUNCTION && node->kids[DECORATORS])
        each_child(decorator, node->kids[DECORATORS], 0)
            if (is_kernel_helper(decorator->kind == N_CALL ? decorator->kids[0] : decorator))
                return true;
    return false;
}

bool is_in_kernel(const Node *node)
{
    for (; node->parent; node = node_above(node))
        if (node->kind == N_BLOCK && is_kernel(node->parent))
            return true;
    return false;
}

bool is_kernel_exit(const Node *statement)
{
    return (statement->kind == N_RAISE && is_in_kernel(statement)) ||
           (statement->kind == N_RETURN && is_kernel(statement->parent->parent));
}

static bool is_first_pass(const Node *loop)
{
    const Node *body = loop->kids[BODY], *rest = loop->kids[ELSE];

    return body->kids[body->count - 1]->kind == N_BREAK && node_is(rest, N_BLOCK) &&
           strstr(text_of(rest), NO_PASSES);
}

bool is_in_first_pass(const Node *node)
{
    for (const Node *at = node; at->parent; at = node_above(at))
        if (at->kind == N_BLOCK && node_is_loop(at->parent) && is_first_pass(at->parent))
            return is_in_kernel(at);
    return false;
}
