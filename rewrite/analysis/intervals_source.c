/* The interval of one of Python's numbers, by following its name back to literals. */
#include "rewrite/analysis/bounds.h"
#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/intervals.h"
#include "rewrite/analysis/value_analysis.h"
#include "rewrite/library/members.h"

#include <math.h>
#include <stdlib.h>

/* How many nodes one question may look at. A cycle of bindings uses them up. */
enum { BUDGET = 200 };

static Interval interval_at(const Node *node, const Step *before, int *budget);

static Interval literal_interval(const Node *literal)
{
    Buffer digits = {.arena = arena_of(literal)};
    char *end;

    for (const char *at = text_of(literal); *at; at++)
        buffer_add(&digits, at, *at != '_');
    double number = strtod(buffer_text(&digits), &end);
    return *end ? ANY_NUMBER : interval_between(number, number);
}

static Interval integer_interval(Bounds bounds)
{
    return interval_between(bounds.least == INT64_MIN ? -INFINITY : (double)bounds.least,
                            bounds.most == INT64_MAX ? INFINITY : (double)bounds.most);
}

static Interval parameter_interval(const Node *parameter, int *budget)
{
    const Node *function = parameter->parent->parent;
    NodeList callers = function->kind == N_FUNCTION ? closed_calls(function) : (NodeList){0};
    Interval all = ANY_NUMBER;

    vec_each(call, callers) {
        Node **given = arguments_to(*call, function);
        const Node *argument = given ? given[node_index(parameter)] : NULL;
        argument = argument || !given ? argument : parameter->kids[1];
        Interval one = argument ? interval_at(argument, NULL, budget) : ANY_NUMBER;
        all = call == callers.items ? one : interval_join(all, one);
    }
    return all;
}

static Interval joined_bindings(NodeList bindings, int *budget)
{
    Interval all = ANY_NUMBER;

    vec_each(binding, bindings) {
        const Node *source = source_of_target(*binding);
        Interval one = source ? interval_at(source, NULL, budget) : ANY_NUMBER;
        if ((*binding)->parent->kind == N_PARAMETER)
            one = parameter_interval((*binding)->parent, budget);
        all = binding == bindings.items ? one : interval_join(all, one);
    }
    return all;
}

static Interval reference_interval(const Node *node, const Step *before, int *budget)
{
    const char *name = qualified_name(node);
    const double *constant = constant_named(name);
    NodeList stores = {0};

    if (name)
        return constant && isfinite(*constant) ? interval_between(*constant, *constant)
                                               : ANY_NUMBER;
    if (node->kind == N_NAME &&
        (!node->symbol || node->symbol->rebound_elsewhere || node->symbol->scope->dynamic ||
         (frame_of(node) == node->symbol->scope ? is_set_meanwhile
                                                : is_set_by_others)(node->symbol)))
        return ANY_NUMBER;
    if (node->kind == N_NAME &&
        node->symbol->scope->frame != (before ? before->frame : frame_of(node)))
        return joined_bindings(node->symbol->bindings, budget);
    if (node->kind == N_NAME)
        return joined_bindings(possible_bindings(node, before), budget);
    vec_each(store, node->scope->module->attribute_stores)
        if (text_equal((*store)->name, node->name))
            vec_push(arena_of(node), &stores, *store);
    return is_plain_field(node) ? joined_bindings(stores, budget) : ANY_NUMBER;
}

static Interval interval_by_form(const Node *node, const Step *before, int *budget)
{
    const Api *api = api_of(node);

    switch (node->kind) {
    case N_INT:
    case N_FLOAT:
        return literal_interval(node);
    case N_NAME:
    case N_ATTRIBUTE:
        return reference_interval(node, before, budget);
    case N_UNARY:
        return interval_of_operation(node->op, interval_between(0, 0),
                                     interval_at(node->kids[0], before, budget));
    case N_BINARY: {
        Interval left = interval_at(node->kids[0], before, budget);
        return interval_of_operation(node->op, left, interval_at(node->kids[1], before, budget));
    }
    case N_CALL:
        if (node->count != 2 || node->kids[1]->kind == N_KEYWORD || callee_of(node)->receiver)
            return ANY_NUMBER;
        if (api->id == PY_FLOAT)
            return interval_at(node->kids[1], before, budget);
        return interval_of_function(api->twin ? api->twin : api->id,
                                    interval_at(node->kids[1], before, budget));
    default:
        return ANY_NUMBER;
    }
}

static Interval interval_at(const Node *node, const Step *before, int *budget)
{
    if (--*budget < 0)
        return ANY_NUMBER;
    Value value =
        before ? inferred_before(general_values(before->frame), node, before) : value_of(node);
    if (!surely(value, K_SCALAR) || (value.dtypes & ~(DT_WEAK_INT | DT_WEAK_FLOAT | DT_FLOAT64)))
        return ANY_NUMBER;
    Interval found = interval_by_form(node, before, budget);
    if (value.kinds != K_INT)
        return found;
    found = interval_meet(integer_interval(dim_bounds(node->scope->module, value.number)), found);
    return before ? found : interval_meet(integer_interval(integer_bounds(node)), found);
}

Interval interval_before(const Node *number, const Node *statement)
{
    int budget = BUDGET;
    bool is_changed = false;

    /* Where it stands, more is known of it. */
    each_node(part, tree_of(number), number)
        is_changed |= statement && part->symbol && binds_symbol(statement, part->symbol);
    general_values(number->scope->module->scope);
    bool stands = !statement || (node_contains(statement, number) && !is_changed);
    return interval_at(number, stands ? NULL : step_of(statement), &budget);
}
