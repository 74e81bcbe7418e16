/* Code that seldom runs, however often what is around it does. */
#include "assess/rules/heat.h"

#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/likely/guess.h"

#include <string.h>

static bool is_period(const Node *node)
{
    int64_t period;

    if (row_of(node)->id == NP_REMAINDER && node->count == 3)
        return guess_of(node->kids[1]).form <= FORM_NUMBER;
    return node->kind == N_BINARY && node->op == OP_MODULO &&
           guess_of(node->kids[0]).form <= FORM_NUMBER &&
           !(node_integer(tree_of(node), node->kids[1], &period) && period <= 2);
}

/* `j < n` is false once in a period, where `j = i % (n + 1)`, and so is `i % n < n - 1`. */
static bool spares_last_of_period(const Node *remainder, const Node *bound)
{
    const Node *period = remainder->kids[remainder->count - 1];
    int64_t length, last;

    if (node_integer(tree_of(bound), period, &length) && node_integer(tree_of(bound), bound, &last))
        return last >= length - 1;
    const Node *sum = period->kind == N_BINARY && period->op == OP_ADD ? period : bound;
    return sum->kind == N_BINARY && sum->op == (sum == period ? OP_ADD : OP_SUBTRACT) &&
           sum->kids[1]->kind == N_INT &&
           node_equal(tree_of(bound), sum->kids[0], sum == period ? bound : period);
}

/* A `for` over a range, or a variable that only starts at a literal and goes up by one. */
static bool counts_passes(const Node *name)
{
    NodeList bindings = name->kind == N_NAME && name->symbol ? bindings_of(name) : (NodeList){0};
    const Node *loop = loop_around(name);
    bool advances = false;

    vec_each(binding, bindings) {
        const Node *owner = (*binding)->parent;
        if (owner->kind == N_FOR)
            return bindings.count == 1 && row_of(owner->kids[HEAD])->id == PY_RANGE &&
                   owner->kids[HEAD]->count < 4 && !piecemeal_loop_around(name);
        bool steps = owner->kind == N_UPDATE && owner->op == OP_ADD && loop &&
                     owner->parent == loop->kids[BODY];
        if ((!steps && (owner->kind != N_ASSIGN || node_contains(loop, owner))) ||
            owner->kids[0]->kind != N_INT)
            return false;
        advances |= steps;
    }
    return advances;
}

/* `abs(t - 0.6)`, which is small at one moment of a run. */
static bool is_time_to_moment(const Node *node)
{
    if (!(row_of(node)->traits & FN_MAGNITUDE) || node->count != 2 ||
        node->kids[1]->kind != N_BINARY || node->kids[1]->op != OP_SUBTRACT)
        return false;
    const Node *time = node->kids[1]->kids[0];
    return text_among((time->kind == N_SUBSCRIPT ? time->kids[0] : time)->name, "t time");
}

static bool is_seldom_comparison(const Node *test, bool outcome)
{
    const Node *left = test->kids[0], *right = test->kids[1];
    const Node *value = sole_value(left) ? sole_value(left) : left;
    bool equal = test->op == (outcome ? OP_EQUAL : OP_NOT_EQUAL);
    bool less = test->op == OP_LESS || test->op == OP_LESS_EQUAL;
    bool more = test->op == OP_GREATER || test->op == OP_GREATER_EQUAL;
    bool below = outcome ? less : more, above = outcome ? more : less;
    int64_t number;
    bool is_literal = node_integer(tree_of(test), right, &number);

    if (is_period(value) && (value == left || !piecemeal_loop_around(test)))
        return equal || (below && is_literal && number <= 1) ||
               (above && spares_last_of_period(value, right));
    if (below && is_time_to_moment(left))
        return true;
    if (!is_literal || !left->symbol)
        return false;
    if (equal && left->symbol->bindings.count &&
        left->symbol->bindings.items[0]->parent->kind == N_FOR)
        return !piecemeal_loop_around(test);
    return (equal || (below && number >= 0 && number <= 2)) && counts_passes(left);
}

/* Whether the test comes out as `outcome` only once in many passes, or only when asked to talk. */
static bool is_seldom(const Node *test, bool outcome, int depth)
{
    if (test->kind == N_NOT)
        return is_seldom(test->kids[0], !outcome, depth);
    if (test->kind == N_LOGICAL) {
        bool left = is_seldom(test->kids[0], outcome, depth);
        bool right = is_seldom(test->kids[1], outcome, depth);
        /* `k % 10 == 0 or k == last` is still seldom true. */
        bool equates = outcome && (test->kids[0]->op == OP_EQUAL || test->kids[1]->op == OP_EQUAL);
        return (test->op == OP_AND) == outcome || equates ? left || right : left && right;
    }
    if (test->kind == N_COMPARE && test->count == 2) {
        if (is_seldom_comparison(test, outcome))
            return true;
        if (is_period(test->kids[0]))
            return false;
        /* `verbose > 1` and `verbose == 2` */
        bool is_level = test->op == OP_GREATER || test->op == OP_GREATER_EQUAL ||
                        (test->op == OP_EQUAL && test->kids[1]->kind == N_INT &&
                         !text_equal(text_of(test->kids[1]), "0"));
        test = is_level ? test->kids[0] : test;
    } else if (is_period(test) || (!outcome && counts_passes(test))) {
        return !outcome;
    }
    /* `options[Options.DEBUG]` */
    test = test->kind == N_SUBSCRIPT && test->count == 2 && test->kids[1]->kind == N_ATTRIBUTE
               ? test->kids[1]
               : test;
    if (test->name && outcome &&
        (strcasestr(test->name, "verbos") || strcasestr(test->name, "debug") ||
         text_among(test->name, "disp iprint")))
        return true;
    return depth && sole_value(test) && is_seldom(sole_value(test), outcome, depth - 1);
}

/* `if cache is None: cache = ...` and `if t >= next_output: next_output += ...` */
static bool disarms_itself(const Node *branch)
{
    const Node *test = branch->kids[HEAD];

    while (test->kind == N_LOGICAL && test->op == OP_AND)
        test = test->kids[1];
    if (test->kind != N_COMPARE || test->count != 2)
        return false;
    each_child(statement, branch->kids[BODY], 0) {
        const Node *target = statement->kind == N_UPDATE ? statement->kids[1] : NULL;
        if (target && (test->op == OP_GREATER || test->op == OP_GREATER_EQUAL) &&
            mentions_reference(test->kids[1], target))
            return true;
        target = assignment_target(statement);
        if (test->op == OP_IS && target && node_equal(tree_of(test), test->kids[0], target))
            return true;
    }
    return false;
}

NodeKind last_kind(const Node *block)
{
    return block->count ? block->kids[block->count - 1]->kind : N_PASS;
}

static bool mostly_leaves_block(const Node *statement)
{
    if (statement->kind != N_IF)
        return false;
    NodeKind last = last_kind(statement->kids[BODY]);
    return (last == N_CONTINUE ||
            (last == N_RETURN && statement->parent->parent->kind == N_FUNCTION)) &&
           is_seldom(statement->kids[HEAD], false, 1);
}

static bool always_raises(const Node *block)
{
    if (last_kind(block) != N_RAISE || block->parent->kind != N_FUNCTION)
        return last_kind(block) == N_RAISE && block->parent->kind == N_IF;
    each_node(node, tree_of(block), block)
        if (node->kind == N_RETURN || node->kind == N_YIELD)
            return false;
    return true;
}

/* The id from which the block's statements seldom run. */
static uint32_t find_cold_tail(const Node *block)
{
    if (always_raises(block))
        return block->id + 1;
    if (node_is_loop(block->parent) || block->parent->kind == N_FUNCTION)
        each_child(statement, block, 0)
            if (mostly_leaves_block(statement))
                return statement->last_id + 1;
    return block->last_id + 1;
}

static uint32_t cold_tail(const Node *block)
{
    Module *module = block->scope->module;

    if (!module->cold_tails)
        module->cold_tails = arena_array(module->arena, uint32_t, module->tree->nodes.count);
    if (!module->cold_tails[block->id])
        module->cold_tails[block->id] = find_cold_tail(block);
    return module->cold_tails[block->id];
}

bool is_cold_part(const Node *part)
{
    const Node *whole = part->parent;

    switch (whole->kind) {
    case N_RAISE:
    case N_HANDLER:
        return true;
    case N_ASSERT:
        return part != whole->kids[0];
    case N_LOGICAL:
        return part == whole->kids[1] && is_seldom(whole->kids[0], whole->op == OP_AND, 1);
    case N_IF:
        if (part == whole->kids[HEAD])
            return false;
        return is_seldom(whole->kids[HEAD], part == whole->kids[BODY], 1) ||
               (part == whole->kids[BODY] && disarms_itself(whole));
    case N_BLOCK:
        return part->id >= cold_tail(whole);
    case N_CHOICE:
        return part != whole->kids[1] && is_seldom(whole->kids[1], part == whole->kids[0], 1);
    default:
        return false;
    }
}

static bool asks_for_debugging(const Node *test)
{
    if (test->kind == N_LOGICAL && test->op == OP_AND)
        return asks_for_debugging(test->kids[0]) || asks_for_debugging(test->kids[1]);
    return test->name && strcasestr(test->name, "debug");
}

bool leaves_loop(const Node *node)
{
    return node->kind == N_BLOCK && node->parent->kind == N_IF && last_kind(node) == N_BREAK;
}

bool is_diagnostic(const Node *node)
{
    for (; node->parent; node = node->parent) {
        const Node *whole = node->parent;
        if (whole->kind == N_RAISE || (whole->kind == N_ASSERT && node != whole->kids[0]) ||
            (whole->kind == N_IF && node == whole->kids[BODY] &&
             asks_for_debugging(whole->kids[HEAD])))
            return true;
    }
    return false;
}
