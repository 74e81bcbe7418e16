#include "recipes/port/element_uses.h"

#include "recipes/common/conditions.h"

enum { MAX_CALL_DEPTH = 3 };

static unsigned use_of_mention(const Node *mention, int depth);

/* A function that cannot write to the array whose elements it is given. */
static bool is_of_numbers(const Node *function)
{
    const char *name = qualified_name(function);

    return text_starts_with(name, "builtins.") || text_starts_with(name, "math.");
}

bool is_iterated(const Node *expression)
{
    const Node *user = expression->parent;

    if (user->kind == N_FOR || user->kind == N_CLAUSE)
        return user->kids[0] == expression &&
               (user->kind == N_FOR || !(user->parent->flags & IS_LAZY) ||
                is_iterated(user->parent));
    if (user->kind != N_CALL || user->kids[0] == expression)
        return false;
    if (user->kids[0]->kind == N_ATTRIBUTE && user->kids[0]->kids[0]->kind == N_STRING)
        return text_equal(user->kids[0]->name, "join");
    if (!text_equal(callee_of(user)->owner, "builtins"))
        return false;
    const Api *row = row_of(user);
    if (row->id == PY_MAP || row->id == PY_FILTER)
        return user->kids[1] != expression && is_of_numbers(user->kids[1]) && is_iterated(user);
    /* These only go through it as they are gone through themselves. */
    if (row->traits & (FN_PAIRS | FN_ITERATES) && !(row->traits & FN_GATHERS))
        return is_iterated(user);
    return (row->traits & (FN_GATHERS | FN_CONSUMES)) && user->kids[1] == expression &&
           (!(row->traits & FN_EXTREME) || call_positional_count(user) == 1);
}

static bool is_unpacked(const Node *expression)
{
    const Node *target = assignment_target(expression->parent);

    return node_is(target, N_TUPLE) && target != expression;
}

/* `a[i, j]` and `a[i][j]`. With no rank to go by, what is not taken further is an element. */
static unsigned use_in_subscript(const Node *array, int rank)
{
    const Node *part = array;
    int indices = 0;

    while (part->parent->kind == N_SUBSCRIPT && part->parent->kids[0] == part) {
        part = part->parent;
        each_child(index, part, 1) {
            if (!is_single_index(index))
                return TAKES_WHOLE;
            indices++;
        }
    }
    if (rank ? indices < rank - (is_unpacked(part) || is_iterated(part))
             : part->parent->kind == N_ATTRIBUTE || calls(part->parent, PY_LEN))
        return TAKES_WHOLE;
    return part->flags & IS_STORE ? STORES_ELEMENTS : TAKES_ELEMENTS;
}

static unsigned use_as_argument(const Node *mention, const Node *call, int depth)
{
    Invocation invocation = invocation_of(call, NULL);
    const Node *function = invocation.function;
    unsigned uses = 0;

    if (!function || depth == MAX_CALL_DEPTH || tree_of(function) != tree_of(call))
        return TAKES_WHOLE;
    for (uint32_t i = 0; i < function->kids[HEAD]->count; i++) {
        const Symbol *parameter = function->kids[HEAD]->kids[i]->kids[0]->symbol;
        if (invocation.given[i] != mention)
            continue;
        if (parameter->bindings.count > 1 || parameter->captured)
            return TAKES_WHOLE;
        for (size_t j = 1; j < parameter->mentions.count; j++)
            uses |= use_of_mention(parameter->mentions.items[j], depth + 1);
        return uses;
    }
    return TAKES_WHOLE;
}

static unsigned use_of_mention(const Node *mention, int depth)
{
    const Node *user = mention->parent;

    if (mention->flags & IS_STORE)
        return TAKES_WHOLE;
    if (user->kind == N_SUBSCRIPT && user->kids[0] == mention)
        return use_in_subscript(mention, guess_of(mention).rank);
    if (calls(user, PY_LEN) ||
        (user->kind == N_ATTRIBUTE && (member_traits(user->name) & MEMBER_DESCRIBES)))
        return 0;
    if (is_iterated(mention) || is_unpacked(mention))
        return guess_of(mention).rank == 1 ? TAKES_ELEMENTS : TAKES_WHOLE;
    user = user->kind == N_KEYWORD ? user->parent : user;
    return user->kind == N_CALL ? use_as_argument(mention, user, depth) : TAKES_WHOLE;
}

unsigned element_use(const Node *mention)
{
    return use_of_mention(mention, 0);
}

static bool works_on_whole(const Node *code, int depth)
{
    each_node(node, tree_of(code), code) {
        const Node *function = node->kind == N_CALL ? callee_of(node)->function : NULL;
        if (function &&
            (depth == MAX_CALL_DEPTH || works_on_whole(function->kids[BODY], depth + 1)))
            return true;
        if (node->kind < N_NAME || !step_of(node) ||
            (node->kind == N_NAME && (node->flags & IS_STORE) && node->parent->kind != N_UPDATE))
            continue;
        bool is_part = node->kind == N_SUBSCRIPT && node->parent->kind == N_SUBSCRIPT &&
                       node->parent->kids[0] == node;
        if (!is_part && guess_of(node).form == FORM_ARRAY &&
            (!is_reference(node) || (element_use(node) & TAKES_WHOLE)))
            return true;
    }
    return false;
}

bool has_whole_array_work(const Node *code)
{
    return works_on_whole(code, 0);
}
