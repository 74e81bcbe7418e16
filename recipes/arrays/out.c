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
#include "recipes/common/failure.h"
#include "recipes/common/guards.h"
#include "recipes/common/invariants.h"
#include "recipes/common/operation.h"
#include "recipes/recipes.h"
#include "rewrite/analysis/refinement.h"

#include <string.h>

enum { MAX_PATTERNS = 3 };

static const char SAME_EACH_PASS[] = "`%s` has the same shape and dtype on every pass";

static void require_safe_operation(Rewrite *rw, RecipeContext *context, const Node *statement,
                                   Operation operation)
{
    require_array(rw, statement, IN_PLACE(operation.node), FACT_GATE);
    require_numpy_operation(rw, context, statement, operation);
}

/* For a variable that is to keep its array. */
static void require_safe_temporary(Rewrite *rw, RecipeContext *context, const Node *statement,
                                   Operation operation)
{
    require_safe_operation(rw, context, statement, operation);
    require_row_order(rw, statement, IN_PLACE(operation.node));
    if (is_named_after_error(statement, statement->kids[1]))
        require_lenient(rw, statement);
}

/* If the first pass fails, the variable has lost what it had, and may have nothing better. */
static void require_first_result(Rewrite *rw, Hoist hoist)
{
    const Node *name = hoist.statement->kids[1];

    if (is_named_after_error(hoist.statement, name) &&
        is_live_before(step_of(hoist.loop), name->symbol))
        require_infallible(rw, hoist.statement, IN_PLACE(hoist.statement->kids[0]),
                           text_format(arena_of(name),
                                       "no exception can leave `%s` without a result", name->name));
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

static Truth test_same_shapes(const OperandValues *self)
{
    Value left = self->values[0], right = self->values[1];
    Truth truth = truth_or(truth_or(value_is(left, K_SCALAR), value_is(right, K_SCALAR)),
                           shape_equal(left.shape, right.shape));

    return truth_and(truth, value_has_dtype(self->values[2], DT_FLOAT)) == YES ? YES : MAYBE;
}

/* The target is now taken before the operation is done, so only one of them may be able to fail. */
static void require_same_failure(Rewrite *rw, const Node *statement, Operation operation)
{
    const char *sentence = "the operation cannot fail where the target's index does";

    if (require(rw, operation.elementwise, "%s", sentence))
        require_fact(rw,
                     (Predicate){statement,
                                 OPERANDS(IN_PLACE(operation.operands[0]),
                                          IN_PLACE(operation.operands[operation.count - 1]),
                                          IN_PLACE(operation.node)),
                                 .test = test_same_shapes},
                     "%s", sentence);
}

static bool has_integer_index(const Node *subscript)
{
    each_child(index, subscript, 1)
        if (index->kind != N_SLICE && index->kind != N_ELLIPSIS && index->kind != N_NONE)
            return true;
    return subscript->kids[0]->kind == N_SUBSCRIPT;
}

static void store_directly(RecipeContext *context, const Node *statement, Operation operation)
{
    const Node *target = statement->kids[1], *base = target->kids[0];

    if (!may_be_view(target))
        return;
    Rewrite *rw = propose(context, statement, "compute straight into `%s`", brief_text(target));
    allow_loop_guard(rw, node_loop(statement));
    require_safe_operation(rw, context, statement, operation);
    require_array(rw, statement, ON_ENTRY(base), FACT_GATE);
    require_array(rw, statement, ON_ENTRY(target), FACT_GATE);
    require_basic_index(rw, statement, target);
    require_fits(rw, statement, ON_ENTRY(target), IN_PLACE(operation.node));
    /* np.dot refuses any other `out`. */
    if (operation.function == NP_DOT)
        require_row_order(rw, statement, ON_ENTRY(target));
    require_no_overlap(rw, statement, operation, target, false);
    if (has_integer_index(target))
        require_same_failure(rw, statement, operation);
    if (has_integer_index(target) || is_seen_after_error(statement, base, false))
        require_lenient(rw, statement);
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

/* What np.empty_like makes of it is C-contiguous. */
static Truth test_gives_rows(const OperandValues *self)
{
    return shape_has_rank(self->values[0].shape, 1) ? YES : self->values[0].row_order;
}

static void make_like(RecipeContext *context, Hoist hoist, Operation operation, const Node *pattern)
{
    const Node *statement = hoist.statement, *name = statement->kids[1];
    Rewrite *rw = propose(context, statement, "make `%s` once, like `%s`, %s", name->name,
                          brief_text(pattern), hoist_phrase(hoist));

    require_safe_temporary(rw, context, statement, operation);
    keep_buffer(rw, hoist);
    require_first_result(rw, hoist);
    mark(rw, IS_LONG_SHOT);
    require_evaluable(rw, hoist.loop, pattern);
    require_alike(rw, hoist.loop, ON_ENTRY(pattern), IN_PLACE(operation.node));
    require_array(rw, hoist.loop, ON_ENTRY(pattern), FACT_GATE);
    require_fact(rw, (Predicate){hoist.loop, OPERANDS(ON_ENTRY(pattern)), .test = test_gives_rows},
                 "the arrays are laid out in memory row by row");
    insert_above(rw, hoist.loop, "%s = %s(%s)", name->name,
                 numpy_name(rw, hoist.loop, "empty_like"), text_of(pattern));
    write_into_target(rw, statement, operation);
}

/* A length that may change from pass to pass has no atom, and so is not even equal to itself. */
static Truth test_repeats(const OperandValues *self)
{
    return values_are_alike(self->values[0], self->values[0]);
}

/* With no operand to take the shape from, the first pass makes the array that the others use. */
static void keep_first_result(RecipeContext *context, Hoist hoist, Operation operation)
{
    const Node *statement = hoist.statement, *name = statement->kids[1];
    Rewrite *rw = propose(context, statement, "keep the first `%s` for all the passes", name->name);
    int column = column_of(tree_of(statement), operation.node->outer.start);
    const Refinement *guard = guard_around(statement);

    require_safe_temporary(rw, context, statement, operation);
    keep_buffer(rw, hoist);
    require_first_result(rw, hoist);
    /* A guard's atoms stand for what it finds each time that it is reached. */
    require(rw, !guard || !node_contains(hoist.loop->kids[BODY], guard->first), SAME_EACH_PASS,
            name->name);
    require_fact(rw,
                 (Predicate){statement, OPERANDS(IN_PLACE(operation.node)), .test = test_repeats},
                 SAME_EACH_PASS, name->name);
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
        require_safe_temporary(rw, context, statement, operation);
        reuse_buffer(rw, statement);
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
              "If the target outlives an exception, floating-point errors are not trapped.\n"
              "A temporary needs RR-alloc's conditions.\n"},
    visit};
