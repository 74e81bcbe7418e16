/* `if x is None:`, which is how an optional argument gets its value. */
#include "rewrite/analysis/infer.h"

/* Whether the branch always leaves the block, or gives the variable another value. */
static bool disposes_of(const Node *branch, const Symbol *symbol)
{
    each_child(statement, branch, 0) {
        const Node *target = assignment_target(statement);
        if ((target && target->symbol == symbol) || statement->kind == N_RETURN ||
            statement->kind == N_RAISE)
            return true;
    }
    return false;
}

static bool guards(const Node *test, const Node *binding, const Node *place)
{
    const Node *branching = test->parent;
    bool is_choice = branching->kind == N_CHOICE;

    if ((!is_choice && branching->kind != N_IF) || branching->kids[is_choice] != test)
        return false;
    const Node *when_true = branching->kids[!is_choice], *when_false = branching->kids[ELSE];
    const Node *with_none = test->op == OP_IS ? when_true : when_false;
    if (node_contains(test->op == OP_IS ? when_false : when_true, place))
        return is_choice ? binding->parent->kind != N_WALRUS : !node_contains(branching, binding);
    return !is_choice && with_none && binding->id < branching->id &&
           place->id > branching->last_id && node_contains(branching->parent, place) &&
           disposes_of(with_none, binding->symbol);
}

bool is_none_ruled_out(const Node *binding, const Node *place)
{
    vec_each(mention, binding->symbol->mentions) {
        const Node *test = (*mention)->parent;
        if (test->kind == N_COMPARE && test->op >= OP_IS && test->count == 2 &&
            test->kids[1]->kind == N_NONE && (*mention)->scope == binding->scope &&
            guards(test, binding, place))
            return true;
    }
    return false;
}
