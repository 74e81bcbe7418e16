/* The conditions on what a nest takes from outside. */
#include "recipes/common/conditions.h"
#include "recipes/loops/ir/nest.h"

enum { MAX_CALL_DEPTH = 3 };

static Truth test_input(const OperandValues *values)
{
    const Input *input = values->data;
    Value value = values->values[values->count - 1];
    Truth truth = value_has_dtype(value, ~(Dtypes)DT_OTHER);

    if (!input->rank)
        return truth_and(truth, value_is(value, K_SCALAR));
    truth = truth_and(truth,
                      truth_and(value_is(value, K_ARRAY), shape_rank_is(value.shape, input->rank)));
    return input->is_written ? truth_and(truth, value.writable) : truth;
}

static const char *describe_inputs(const Nest *self)
{
    StringList ranks = {0};
    bool has_numbers = false;

    vec_each(input, self->inputs) {
        const char *rank = text_format(self->arena, "%d-D", (*input)->rank);
        has_numbers |= (*input)->is_used && !(*input)->rank;
        if ((*input)->is_used && (*input)->rank && !list_contains(ranks, rank))
            vec_push(self->arena, &ranks, rank);
    }
    if (!ranks.count)
        return "operands are numbers";
    list_sort(ranks);
    const char *last = ranks.items[--ranks.count];
    return text_format(self->arena, "operands are %splain %s%s%s arrays",
                       has_numbers ? "numbers and " : "", text_join(self->arena, ranks, ", "),
                       ranks.count ? " and " : "", last);
}

static void require_ranks(Nest *self, Rewrite *rewrite)
{
    const char *sentence = describe_inputs(self);
    const Input *local = NULL;

    vec_each(touch, self->touches)
        if (touch->writes && touch->statement->kind != S_KEPT)
            local = touch->access->input;
    vec_each(input, self->inputs)
        if (!local && (*input)->is_used && frame_of((*input)->node) == frame_of(self->root))
            local = *input;
    if (local && local->rank)
        require_array(rewrite, self->root, ON_ENTRY(local->node), FACT_QUIET_GATE);
    vec_each(input, self->inputs) {
        if (!(*input)->is_used || !local)
            continue;
        /* A fact is inferred in the frame of its first operand. */
        Operand operands[] = {input_operand(local), input_operand(*input)};
        size_t first = frame_of((*input)->node) == frame_of(self->root);
        require_fact(
            rewrite,
            (Predicate){self->root, operands + first, 2 - first, test_input, .data = *input}, "%s",
            sentence);
    }
}

static Truth test_list(const OperandValues *values)
{
    return value_is(values->values[0], K_LIST | K_TUPLE);
}

static bool may_be_array(const Input *input)
{
    return input->is_mentioned && (input->rank || input->may_be_array);
}

/* What stays behind in a split loop keeps its own order, whatever it shares. */
static bool is_moved(const Nest *self, const Input *input)
{
    vec_each(touch, self->touches)
        if (touch->access->input == input && touch->statement->kind != S_KEPT)
            return true;
    return false;
}

static void require_no_overlap(Nest *self, Rewrite *rewrite)
{
    Input **inputs = self->inputs.items;

    for (size_t i = 0; i < self->inputs.count; i++)
        for (size_t j = 0; j < i; j++)
            if (may_be_array(inputs[i]) && may_be_array(inputs[j]) &&
                (inputs[i]->is_written || inputs[j]->is_written) &&
                (is_moved(self, inputs[i]) || is_moved(self, inputs[j])))
                require_apart(rewrite, self->root, ON_ENTRY(inputs[j]->node),
                              ON_ENTRY(inputs[i]->node), NO_SHARING, "the arrays do not overlap");
}

/* A `try` around the node, or around a visible call that leads to it. */
static const Node *distant_handler(const Node *node, int depth)
{
    const Node *function = frame_of(node)->node, *found = handler_around(node);

    if (found || function->kind != N_FUNCTION || !depth)
        return found;
    NodeList calls = calls_of(function);
    for (size_t i = 0; !found && i < calls.count; i++)
        found = distant_handler(calls.items[i], depth - 1);
    return found;
}

static void find_warning(Statement *statement, void *found)
{
    if (statement->kind <= S_STORE && statement->value->may_warn)
        *(const Node **)found = statement->source;
}

void require_values(Nest *self, Rewrite *rewrite)
{
    const Node *warning = NULL;

    require_no_handler(rewrite, self->root);
    if (self->hides_errors)
        require(rewrite, !distant_handler(self->root, MAX_CALL_DEPTH),
                "no `try` around a call waits for an error that would now be a NaN");
    each_statement(self->statements, find_warning, (void *)&warning);
    if (self->root->scope->module->traps_floats)
        require_none(rewrite, warning, "would have its floating-point errors ignored",
                     "both branches are safe on every element");
    require_ranks(self, rewrite);
    vec_each(list, self->lists)
        require_fact(rewrite, (Predicate){self->root, OPERANDS(ON_ENTRY(*list)), .test = test_list},
                     "`%s` is a list or tuple", brief_text(*list));
    require_same_dtypes(self, rewrite);
    require_no_overlap(self, rewrite);
    require_in_bounds(self, rewrite);
}
