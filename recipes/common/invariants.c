#include "recipes/common/invariants.h"

#include "recipes/common/conditions.h"
#include "recipes/common/failure.h"
#include "rewrite/analysis/alteration.h"

static const Node *assignment_in(const Node *loop, const Node *expression, bool updates_count)
{
    StepList steps = steps_of_loop(loop);

    vec_each(step, steps) {
        const Node *statement = (*step)->owner;
        bool in_place = statement->kind == N_UPDATE &&
                        node_equal(tree_of(loop), statement->kids[1], expression) &&
                        !(effects_of(statement->kids[0]) & REBINDS);
        if (may_rebind(*step, expression) && (updates_count || !in_place))
            return statement;
    }
    return NULL;
}

const Node *rebinding_in(const Node *loop, const Node *array)
{
    return assignment_in(loop, array, false);
}

bool require_bound(Rewrite *self, const Node *loop, const Node *expression)
{
    each_node(node, tree_of(expression), expression)
        if (local_symbol(node) && !is_bound_before(step_of(loop), node->symbol))
            return require(self, false, "`%s` has a value before the loop", node->name);
    return true;
}

void require_first_act(Rewrite *self, const Node *loop, const Node *call)
{
    if (require(self, is_evaluated_first(call, loop),
                "`%s` cannot fail, or is the first thing that the loop does", brief_text(call)))
        require_entered(self, loop, call);
}

void require_harmless_early(Rewrite *self, const Node *anchor, Operand operand)
{
    require_infallible(self, anchor, operand,
                       text_format(arena_of(anchor), "`%s` can be worked out before the loop",
                                   brief_text(operand.node)));
}

void require_plain_attributes(Rewrite *self, const Node *loop, const Node *expression)
{
    if (expression->kind == N_ATTRIBUTE && is_reference(expression))
        require_harmless_early(self, loop, ON_ENTRY(expression));
    else
        each_child(part, expression, expression->kind == N_CALL)
            require_plain_attributes(self, loop, part);
}

/* `a[i + 1]` may be out of range just when the loop has no passes. */
bool require_evaluable(Rewrite *self, const Node *loop, const Node *array)
{
    if (!require_bound(self, loop, array))
        return false;
    if (may_be_infallible(array))
        require_harmless_early(self, loop, ON_ENTRY(array));
    else
        require_first_act(self, loop, array);
    require_plain_attributes(self, loop, array);
    return require(self, !effects_of(array), "`%s` has no side effects", brief_text(array));
}

static Truth test_same_pattern(const OperandValues *self)
{
    return values_are_alike(self->values[0], self->values[1]);
}

static Truth test_plain(const OperandValues *self)
{
    return value_is(self->values[0], K_ARRAY);
}

static Truth test_sized(const OperandValues *self)
{
    return value_is(self->values[0], K_ARRAY | K_LIST | K_TUPLE);
}

static bool stays_the_same_array(const Node *loop, const Node *array)
{
    return is_reference(array) && !rebinding_in(loop, array) &&
           !may_be_altered_since(loop, array, NULL);
}

void require_steady_pattern(Rewrite *self, const Node *loop, const Node *array)
{
    if (!require_evaluable(self, loop, array))
        return;
    if (stays_the_same_array(loop, array)) {
        require_fact(self, (Predicate){loop, OPERANDS(ON_ENTRY(array)), .test = test_plain},
                     "`%s` is a plain array", brief_text(array));
        return;
    }
    require_fact(
        self,
        (Predicate){loop, OPERANDS(ON_ENTRY(array), IN_PLACE(array)), .test = test_same_pattern},
        "`%s` keeps its shape and dtype in the loop", brief_text(array));
}

void require_steady_copy(Rewrite *self, const Node *loop, const Node *call, const Node *array)
{
    require_steady_pattern(self, loop, array);
    if (api_of(call)->layout == LAYOUT_C || stays_the_same_array(loop, array))
        return;
    require_row_order(self, loop, ON_ENTRY(array));
    require_row_order(self, node_statement((Node *)call), IN_PLACE(call));
}

static void require_steady_length(Rewrite *self, const Node *loop, const Node *whole)
{
    if (first_to_change(steps_of_loop(loop), whole))
        require_steady_pattern(self, loop, whole);
    else if (require_bound(self, loop, whole))
        require_fact(self, (Predicate){loop, OPERANDS(ON_ENTRY(whole)), .test = test_sized},
                     "`%s` has a length", brief_text(whole));
}

/* A size may be a list. Unless it is known to be one, only its own name is followed. */
static const Node *direct_write(const Node *loop, const Node *reference)
{
    each_node(node, tree_of(loop), loop)
        if (node_equal(tree_of(loop), node, reference) &&
            (use_of(node) == USE_WRITES ||
             (node->parent->kind == N_ATTRIBUTE && use_of(node) == USE_KEEPS)))
            return node;
    const Step *change =
        value_of(reference).kinds & K_LIST ? first_to_change(steps_of_loop(loop), reference) : NULL;
    return change ? change->owner : NULL;
}

static bool is_scalar_builtin(const Node *call)
{
    return calls_any_that(call, FN_TO_PYTHON | FN_EXTREME) &&
           text_equal(callee_of(call)->owner, "builtins");
}

void require_steady(Rewrite *self, const Node *loop, const Node *argument)
{
    const char *dotted = qualified_name(argument);

    if (is_refuted(self))
        return;
    if (text_starts_with(dotted, "numpy.") || text_starts_with(dotted, "builtins.")) {
        require_bound(self, loop, argument);
    } else if (argument->kind == N_ATTRIBUTE && is_array_attribute(argument)) {
        require_steady_pattern(self, loop, argument->kids[0]);
    } else if (calls(argument, PY_LEN) && argument->count == 2) {
        require_steady_length(self, loop, argument->kids[1]);
    } else if (is_reference(argument)) {
        const Node *change = assignment_in(loop, argument, true);
        if (require_none(self, change ? change : direct_write(loop, argument), "changes it",
                         "`%s` is the same on every pass", brief_text(argument)))
            require_bound(self, loop, argument);
    } else if (argument->kind == N_SUBSCRIPT && !text_equal(argument->kids[0]->name, "shape")) {
        require_unchanged(self, steps_of_loop(loop), argument, "in the loop");
        require_bound(self, loop, argument);
    } else if (argument->kind == N_CALL && !is_scalar_builtin(argument)) {
        require(self, false, "`%s` is the same on every pass", brief_text(argument));
    } else {
        require(self,
                argument->kind < N_LAMBDA || argument->kind == N_TUPLE || argument->kind == N_LIST,
                "the arguments can be evaluated before the loop");
        /* `int(a)` and `max(a)` read what `a` holds. */
        if (argument->kind == N_CALL)
            require_unchanged(self, steps_of_loop(loop), argument, "in the loop");
        each_child(part, argument, argument->kind == N_CALL)
            require_steady(self, loop, part);
    }
}
