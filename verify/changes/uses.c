#include "verify/changes/uses.h"

#include "verify/changes/variables.h"

typedef struct {
    int reads, spacings, tests, conversions, stores;
} Tally;

/* `x[1] - x[0]`, `np.diff(x)[0]` or `np.diff(x).mean()`. */
static bool gives_spacing(const Node *variable)
{
    const Node *parent = variable->parent;
    bool is_argument = parent->kind == N_CALL;
    const Node *pick = is_argument ? parent->parent : parent;
    int64_t index;

    if (is_argument && pick->kind == N_ATTRIBUTE)
        return text_equal(pick->name, "mean");
    if (pick->kind != N_SUBSCRIPT || pick->kids[0] != (is_argument ? parent : variable))
        return false;
    each_child(child, pick, 1)
        if (!node_integer(tree_of(pick), child, &index))
            return false;
    return is_argument || (pick->parent->kind == N_BINARY && pick->parent->op == OP_SUBTRACT);
}

static const Node *with_subscripts(const Node *variable)
{
    while (variable->parent->kind == N_SUBSCRIPT && variable->parent->kids[0] == variable)
        variable = variable->parent;
    return variable;
}

static bool is_tested(const Node *operand)
{
    const Node *user = operand->parent;

    if (user->kind == N_COMPARE)
        return user->op == OP_EQUAL || user->op == OP_NOT_EQUAL || is_literal(user->kids[1]);
    return user->kind == N_IF || (user->kind == N_CHOICE && user->kids[1] == operand);
}

static bool is_taken_as_whole(const Node *operand)
{
    const Node *user = operand->parent;

    switch (user->kind) {
    case N_BINARY:
        return user->op == OP_MODULO || user->op == OP_FLOOR_DIVIDE ||
               (user->op == OP_POWER && user->kids[1] == operand);
    case N_ATTRIBUTE:
        return text_equal(user->name, "astype");
    case N_CALL:
        return text_among(last_name(user->kids[0]), "int bool round") ||
               call_argument(user, -1, "dtype");
    default:
        return false;
    }
}

static bool is_stored_into(const Node *variable)
{
    const Node *parent = variable->parent;

    if (parent->kind == N_UPDATE)
        return parent->kids[1] == variable;
    return parent->kind == N_SUBSCRIPT && parent->kids[0] == variable && parent->flags & IS_STORE;
}

static Tally tally_uses(StatementList body, const char *word)
{
    Tally tally = {0};

    vec_each(statement, body) {
        each_node(node, tree_of((*statement)->node), (*statement)->node) {
            if (!is_variable(node) || !text_equal(variable_word(node), word))
                continue;
            tally.reads++;
            tally.spacings += gives_spacing(node);
            tally.tests += is_tested(with_subscripts(node));
            tally.conversions += is_taken_as_whole(with_subscripts(node));
            tally.stores += is_stored_into(node);
        }
    }
    return tally;
}

Uses uses_in(const Block *block, const char *word)
{
    Tally old = tally_uses(block_body(block, SIDE_OLD), word);
    Tally new = tally_uses(block_body(block, SIDE_NEW), word);
    bool is_field = old.stores || new.stores;

    return (Uses){
        .is_grid = !is_field && (old.spacings != new.spacings || !old.reads != !new.reads),
        .is_count = !is_field && (old.tests != new.tests || old.conversions != new.conversions),
        .is_field = is_field};
}
