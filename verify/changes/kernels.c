#include "verify/changes/kernels.h"

#include "verify/changes/nodes.h"

#include <string.h>

static bool names_helper(const Node *name)
{
    static const char *const STEMS[] = {"_kernel", "_compiled"};

    if (name->kind != N_NAME || !name->symbol || name->symbol->bindings.count != 1 ||
        name->symbol->bindings.items[0]->parent->kind != N_FUNCTION)
        return false;
    for (size_t i = 0; i < COUNT_OF(STEMS); i++) {
        if (!text_starts_with(name->name, STEMS[i]))
            continue;
        const char *suffix = name->name + strlen(STEMS[i]);
        if (!suffix[strspn(suffix, "_0123456789")])
            return strstr(tree_of(name)->text.data, "njit") != NULL;
    }
    return false;
}

static bool is_kernel(const Node *node)
{
    if (node->kind == N_FUNCTION && node->kids[DECORATORS])
        each_child(decorator, node->kids[DECORATORS], 0)
            if (names_helper(decorator->kind == N_CALL ? decorator->kids[0] : decorator))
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
