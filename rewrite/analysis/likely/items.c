/* Arithmetic may be on numbers, and a sequence may be a list. What is both computed with and taken
 * apart, as in `max(abs(a - b))`, can only be an array. */
#include "rewrite/analysis/likely/policy.h"

#include "rewrite/analysis/flow.h"
#include "rewrite/library/python_names.h"

enum { MAX_NESTING = 8 };

bool is_ufunc_call(const Node *node)
{
    const Callee *callee = node_is(node, N_CALL) ? callee_of(node) : NULL;

    return callee && !callee->receiver && text_equal(callee->owner, "numpy") && callee->api &&
           callee->api->result == AS_ELEMENTS;
}

/* The row of a call that has no other argument. */
static const Api *sole_taker_of(const Node *node)
{
    const Node *call = node->parent;

    return row_of(call->count == 2 && call->kids[1] == node ? call : NULL);
}

bool is_taken_apart(const Node *node)
{
    const Node *user = node->parent;

    if (row_of(user)->traits & FN_PAIRS)
        return user->kids[0] != node && (user->kids[1] == node || row_of(user)->id == PY_ZIP);
    if (user->kind == N_SUBSCRIPT)
        return user->kids[0] == node && user->count > 1 && user->kids[1]->kind != N_STRING &&
               user->kids[1]->kind != N_INT && user->kids[1]->kind != N_TUPLE;
    if (user->kind == N_FOR || user->kind == N_CLAUSE)
        return user->kids[0] == node;
    const Api *taker = sole_taker_of(node);
    return (taker->traits & FN_FOLDS) || taker->id == PY_SORTED || taker->id == PY_LEN;
}

static bool is_numerical_within(const Node *node, int depth)
{
    if (node->kind == N_CALL)
        return is_ufunc_call(node) || row_of(node)->id == PY_ABS;
    if (node->kind == N_UNARY)
        return true;
    if (node->kind != N_BINARY || !depth)
        return node->kind == N_FLOAT;
    if (node->op == OP_POWER)
        return true;
    /* Paths are divided, sets subtracted, lists added and repeated, and text is formatted. */
    if (node->op == OP_MODULO || node->op >= OP_BIT_AND)
        return false;
    each_child(operand, node, 0)
        if ((operand->kind == N_INT && node->op != OP_MULTIPLY) ||
            is_numerical_within(operand, operand->kind == N_BINARY ? depth - 1 : 0))
            return node->op != OP_MULTIPLY || operand->kind != N_UNARY;
    return false;
}

bool is_numerical(const Node *node)
{
    const Guesses *file = guesses_of(node->scope->module);

    if (!file->has_numpy || file->has_tensors || file->has_frames)
        return false;
    if (node->kind == N_COMPARE)
        return node->op < OP_IN;
    return is_numerical_within(node, MAX_NESTING) ||
           (node->kind == N_BINARY && (node->op == OP_MULTIPLY || node->op == OP_SUBTRACT) &&
            sole_taker_of(node)->id == PY_SUM);
}

Guess guess_with_items(Guess known, const Node *node)
{
    return known.form == FORM_UNKNOWN && is_taken_apart(node) && is_numerical(node)
               ? guess_array(0, 0, 0)
               : known;
}

static bool rules_out_array(const Node *test, bool outcome, const Node *name)
{
    if (test->kind == N_NOT)
        return rules_out_array(test->kids[0], !outcome, name);
    if (test->kind == N_LOGICAL)
        return (test->op == OP_AND) == outcome && (rules_out_array(test->kids[0], outcome, name) ||
                                                   rules_out_array(test->kids[1], outcome, name));
    if (test->kind != N_CALL || test->count < 2 || test->kids[1]->symbol != name->symbol)
        return false;
    if (test->count != 3 || row_of(test)->id != PY_ISINSTANCE)
        return outcome && (row_of(test)->id == NP_ISSCALAR || row_of(test)->id == PY_CALLABLE ||
                           text_equal(test->kids[0]->name, "issparse"));
    bool has_array = false, only_plain = true;
    each_node(type, tree_of(test), test->kids[2]) {
        has_array |= text_equal(type->name, "ndarray");
        only_plain &= !type->name || is_builtin_type(type->name);
    }
    return outcome ? only_plain : has_array;
}

static bool is_bound_under(const Node *name, const Node *part)
{
    NodeList bindings = bindings_of(name);

    vec_each(binding, bindings)
        if (node_contains(part, *binding))
            return true;
    return false;
}

Guess guess_with_tests(Guess known, const Node *name)
{
    for (const Node *part = name; known.form == FORM_ARRAY && part->parent;
         part = node_above(part)) {
        const Node *whole = part->parent;
        if (whole->kind != N_IF && whole->kind != N_CHOICE)
            continue;
        const Node *test = whole->kids[whole->kind == N_CHOICE];
        if (part != test && rules_out_array(test, part == whole->kids[whole->kind == N_IF], name) &&
            !is_bound_under(name, part))
            return guess_form(FORM_UNKNOWN);
    }
    return known;
}
