/* RR-out: let the last operation of a hot statement write its result where it is wanted.
 *
 *     a[1:-1] = 0.5 * (b[:-2] + b[2:])    ->    np.multiply(0.5, b[:-2] + b[2:], out=a[1:-1])
 *
 *     for ...:                                  t = np.empty_like(u)
 *         t = u * v                       ->    for ...:
 *                                                   np.multiply(u, v, out=t)
 */
#include "recipes/common/buffers.h"
#include "recipes/common/conditions.h"
#include "recipes/common/operation.h"
#include "recipes/common/selection.h"
#include "recipes/recipes.h"

#include <string.h>

enum { MAX_PATTERNS = 3 };

static Truth test_contiguous(const OperandValues *self)
{
    return self->values[0].contiguous;
}

static void require_safe_operation(Rewrite *rw, RecipeContext *context, const Node *statement,
                                   Operation operation)
{
    require_array(rw, statement, IN_PLACE(operation.node), FACT_QUIET_GATE);
    require_numpy_operation(rw, context, statement, operation);
    require_no_error_handler(rw, statement);
}

/* np.dot refuses any other `out`. */
static void require_contiguous(Rewrite *rw, const Node *anchor, Operation operation, Operand array)
{
    if (text_equal(operation.function, "dot"))
        require_fact(rw, (Predicate){anchor, OPERANDS(array), .test = test_contiguous},
                     "`%s` is contiguous", brief_text(array.node));
}

static void write_into_target(Rewrite *rw, const Node *statement, Operation operation)
{
    int column = column_of(tree_of(statement), statement->span.start);

    replace(rw, statement, "%s",
            operation_into(rw, operation, text_of(statement->kids[1]), column));
}

/* Any other index would make `out` a copy, and the result would be lost. */
static void require_basic_index(Rewrite *rw, const Node *statement, const Node *subscript)
{
    each_child(index, subscript, 1)
        if (index->kind != N_SLICE && index->kind != N_ELLIPSIS && index->kind != N_NONE)
            require_integer(rw, statement, ON_ENTRY(index));
}

static bool may_be_view(const Node *subscript)
{
    each_child(index, subscript, 1)
        if (index->kind != N_SLICE && index->kind != N_ELLIPSIS && index->kind != N_NONE &&
            value_is_integer(value_of(index)) == NO)
            return false;
    return true;
}

static void store_directly(RecipeContext *context, const Node *statement, Operation operation)
{
    const Node *target = statement->kids[1], *base = target->kids[0];

    if (!may_be_view(target))
        return;
    Rewrite *rw = propose(context, statement, "compute straight into `%s`", brief_text(target));
    require_safe_operation(rw, context, statement, operation);
    require_array(rw, statement, ON_ENTRY(base), FACT_QUIET_GATE);
    require_array(rw, statement, ON_ENTRY(target), FACT_QUIET_GATE);
    require_basic_index(rw, statement, target);
    require_fits(rw, statement, ON_ENTRY(target), IN_PLACE(operation.node));
    require_contiguous(rw, statement, operation, ON_ENTRY(target));
    require_no_overlap(rw, statement, operation, target);
    /* The caller may catch it, and the array is often the caller's. */
    require(rw, !context->module->traps_floats,
            "a floating-point error cannot leave `%s` half written", brief_text(target));
    write_into_target(rw, statement, operation);
}

static bool is_slice_of_reference(const Node *node)
{
    if (node->kind != N_SUBSCRIPT || !is_reference(node->kids[0]))
        return false;
    each_child(index, node, 1)
        if (index->kind == N_SLICE)
            return may_be_view(node);
    return false;
}

/* Operands that may have the result's shape, and so serve as its pattern. */
static void add_patterns(const Node *node, NodeList *found)
{
    Operation operation;

    if (match_operation(node, &operation)) {
        for (size_t i = 0; i < operation.count; i++)
            add_patterns(operation.operands[i], found);
        return;
    }
    if ((!is_reference(node) && !is_slice_of_reference(node)) ||
        value_is_array(value_of(node)) == NO)
        return;
    vec_each(known, *found)
        if (node_equal(tree_of(node), *known, node))
            return;
    vec_push(arena_of(node), found, (Node *)node);
}

static void make_like(RecipeContext *context, Hoist hoist, Operation operation, const Node *pattern)
{
    const Node *statement = hoist.statement, *name = statement->kids[1];
    Rewrite *rw = propose(context, statement, "make `%s` once, like `%s`, %s", name->name,
                          brief_text(pattern), hoist_phrase(hoist));

    require_safe_operation(rw, context, statement, operation);
    keep_buffer(rw, hoist);
    mark(rw, IS_LONG_SHOT);
    require_evaluable(rw, hoist.loop, pattern);
    require_alike(rw, hoist.loop, ON_ENTRY(pattern), IN_PLACE(operation.node));
    require_no_selection(rw, hoist.loop, operation.node);
    require_array(rw, hoist.loop, ON_ENTRY(pattern), FACT_QUIET_GATE);
    require_contiguous(rw, hoist.loop, operation, ON_ENTRY(pattern));
    veto_other_layout(rw, hoist.loop, ON_ENTRY(pattern), IN_PLACE(operation.node));
    insert_above(rw, hoist.loop, "%s = %s(%s)", name->name,
                 numpy_name(rw, hoist.loop, "empty_like"), text_of(pattern));
    write_into_target(rw, statement, operation);
}

/* On the first pass the variable has no value yet. */
static Truth test_repeats(const OperandValues *self)
{
    Value previous = self->values[0], result = self->values[1];

    if (!self->seen)
        return values_are_alike(result, result) == YES ? YES : MAYBE;
    return previous.kinds == K_INERT ? YES : values_are_alike(previous, result);
}

/* With no operand to take the shape from, the first pass makes the array that the others use. */
static void keep_first_result(RecipeContext *context, Hoist hoist, Operation operation)
{
    const Node *statement = hoist.statement, *name = statement->kids[1];
    Rewrite *rw = propose(context, statement, "keep the first `%s` for all the passes", name->name);
    int column = column_of(tree_of(statement), operation.node->outer.start);

    require_safe_operation(rw, context, statement, operation);
    keep_buffer(rw, hoist);
    require_fact(rw,
                 (Predicate){statement, OPERANDS(ON_ENTRY(name), IN_PLACE(operation.node)),
                             .test = test_repeats},
                 "`%s` has the same shape and dtype on every pass", name->name);
    require_no_selection(rw, hoist.loop, operation.node);
    insert_above(rw, hoist.loop, "%s = None", name->name);
    replace_span(rw, statement, operation.node->outer, "%s",
                 operation_into(rw, operation, name->name, column));
}

static void keep_temporary(RecipeContext *context, const Node *statement, Operation operation)
{
    HoistList hoists = hoists_of(statement);
    const Node *name = statement->kids[1];
    NodeList patterns = {0};

    if (!hoists.count)
        return;
    if (is_bound_before(step_of(statement), name->symbol)) {
        Rewrite *rw =
            propose(context, statement, "compute into the array that `%s` already has", name->name);
        require_safe_operation(rw, context, statement, operation);
        reuse_buffer(rw, statement);
        require_contiguous(rw, statement, operation, ON_ENTRY(name));
        write_into_target(rw, statement, operation);
    }
    add_patterns(operation.node, &patterns);
    vec_each(hoist, hoists)
        for (size_t i = 0; i < patterns.count && i < MAX_PATTERNS; i++)
            make_like(context, *hoist, operation, patterns.items[i]);
    keep_first_result(context, hoists.items[hoists.count - 1], operation);
}

static void visit(RecipeContext *context, Node *statement)
{
    const Node *target = assignment_target(statement);
    Operation operation;

    if (!target || !match_operation(statement->kids[0], &operation) ||
        value_is_array(value_of(operation.node)) == NO)
        return;
    if (target->kind == N_SUBSCRIPT && !strchr(text_of(target), '\n') && is_hot(statement))
        store_directly(context, statement, operation);
    else if (target->kind == N_NAME)
        keep_temporary(context, statement, operation);
}

const Recipe RR_OUT = {
    {.name = "RR-out",
     .rules = "",
     .title = "Write results where they are wanted",
     .opt_in = true,
     .why = "The last operation of `a[s] = ...` makes a temporary that is then copied. With `out=` "
            "it writes straight to its place.",
     .before = "import numpy as np\n"
               "u, new = np.linspace(0.0, 1.0, 100), np.zeros(100)\n"
               "for step in range(50):\n"
               "    new[1:-1] = 0.5 * (u[:-2] + u[2:])\n"
               "    u += 0.01 * new\n"
               "print(u.sum())\n",
     .after = "import numpy as np\n"
              "u, new = np.linspace(0.0, 1.0, 100), np.zeros(100)\n"
              "for step in range(50):\n"
              "    np.multiply(0.5, u[:-2] + u[2:], out=new[1:-1])\n"
              "    u += 0.01 * new\n"
              "print(u.sum())\n",
     .needs = "Runs only under --select RR-out or ALL, since it costs readability.\n"
              "The target has the result's shape and dtype, and overlaps no shifted operand.\n"
              "A temporary needs RR-alloc's conditions.\n"},
    visit};
