#include "assess/rules/rules.h"

bool is_first_in_statement(Assessor *self, const Node *node)
{
    return first_of(self, node, "statement %u", node_statement((Node *)node)->id) == node;
}

bool is_first_in_piecemeal_loop(Assessor *self, const Node *node)
{
    const Node *cause = cause_of(node);

    return cause == node || first_of(self, node, "loop %u", cause->id) == node;
}

const Node *mask_in(const Node *subscript)
{
    each_child(index, subscript, 1)
        if (holds_data(index) && guess_of(index).dtype == DT_BOOL)
            return index;
    return NULL;
}

bool may_be_numpy(const Node *name)
{
    const Node *root = name;

    while (root->kind == N_ATTRIBUTE)
        root = root->kids[0];
    if (root->kind == N_NAME && !(root->flags & IS_STORE)) {
        const Symbol *symbol = root->symbol;
        const Node *source =
            symbol && symbol->bindings.count ? symbol->bindings.items[0]->parent : NULL;
        if (symbol ? node_is(source, N_IMPORTED)
                   : root->scope->module->scope->star_imports.count > 0)
            return true;
    }
    Form form = name->kind == N_ATTRIBUTE ? guess_of(name->kids[0]).form : FORM_UNKNOWN;
    return form == FORM_ARRAY || form == FORM_GENERATOR;
}
