/* What numbers the values of a nest may be. That bounds Python's integers, and shows that most
 * divisors are not zero and most roots are of no negative number. */
#include "recipes/common/guards.h"
#include "recipes/loops/passes/follow_types.h"
#include "rewrite/analysis/bounds.h"
#include "rewrite/analysis/refinement.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static const Interval CAPPED = {-LARGE_COUNT, LARGE_COUNT, false};

static Interval range_of_dtypes(Dtypes dtypes)
{
    Interval all = interval_of_dtype(dtypes & -dtypes);

    for (Dtypes rest = dtypes; rest; rest &= rest - 1)
        all = interval_join(all, interval_of_dtype(rest & -rest));
    return all;
}

static Value value_of_input(const Ranges *self, const Input *input)
{
    return input->is_mentioned ? self->inputs->values[input->place] : value_unknown();
}

/* Memory bounds a length, unless the array is empty or repeats its elements, as a broadcast view
 * does. One that can be written does not. */
static Interval any_length(const Ranges *self, Value array)
{
    bool fills_memory = surely(array, K_LIST | K_TUPLE) ||
                        (surely(array, K_ARRAY) && array.writable == YES &&
                         (shape_has_rank(array.shape, 1) ||
                          has_elements(self->nest->root->scope->module, array) == YES));

    return interval_between(0, fills_memory ? MOST_ELEMENTS : nextafter(0x1p63, 0));
}

static Interval size_range(const Ranges *self, const Node *size)
{
    const Node *measured = measured_by(size);

    vec_each(input, self->nest->inputs)
        if (node_equal(tree_of(size), (*input)->node, measured) && (*input)->is_mentioned)
            return any_length(self, value_of_input(self, *input));
    return any_length(self, value_of(measured));
}

static Interval uncapped_range(const Ranges *self, const Input *input)
{
    Value value = self->inputs->values[input->place];
    Interval range = range_of_dtypes(value.dtypes);

    if (input->rank || input->is_written)
        return range;
    if (value_is_integer(value) == YES && dim_is_constant(value.number))
        return interval_between((double)value.number.offset, (double)value.number.offset);
    if (self->inputs->is_tested && self->inputs->is_tested[input->place]) {
        double largest = value.dtypes & TESTED_FLOAT ? LARGEST_TESTED_FLOAT : LARGEST_TESTED_INT;
        range = interval_meet(range, interval_between(-largest, largest));
    }
    range = is_size(input->node) ? interval_meet(range, size_range(self, input->node)) : range;
    return interval_meet(range, interval_before(input->node, self->nest->root));
}

static bool needs_cap(const Ranges *self, const Input *input)
{
    Value value = self->inputs->values[input->place];

    return input->size_matters && input->is_used && (value.dtypes & DT_WEAK_INT) &&
           !dim_is_constant(value.number) &&
           !interval_is_within(uncapped_range(self, input), CAPPED);
}

Interval input_range(const Ranges *self, const Input *input)
{
    Interval range = uncapped_range(self, input);

    return self->is_capped && needs_cap(self, input) ? interval_meet(CAPPED, range) : range;
}

static Interval variable_range(const Ranges *self, Variable variable)
{
    const Node *root = self->nest->root;

    if (variable.loop)
        return index_range(self, variable.loop);
    if (variable.kind == V_END) {
        LinearList ends = variable.narrowed->ends[variable.axis];
        double (*pick)(double, double) = variable.axis ? fmin : fmax;
        Interval range = linear_range(self, ends.items[0]);
        vec_each(end, ends) {
            Interval other = linear_range(self, *end);
            range = interval_between(pick(range.low, other.low), pick(range.high, other.high));
        }
        return range;
    }
    if (variable.kind == V_LENGTH) {
        Value array = value_of_input(self, variable.array);
        if (array.kinds != K_ARRAY || !shape_has_rank(array.shape, variable.array->rank))
            return any_length(self, array);
        Bounds bounds = length_bounds(root->scope->module, array.shape.dims[variable.axis]);
        return interval_meet(any_length(self, array),
                             interval_between((double)bounds.least, (double)bounds.most));
    }
    vec_each(input, self->nest->inputs)
        if ((*input)->is_mentioned && node_equal(tree_of(root), (*input)->node, variable.node))
            return uncapped_range(self, *input);
    return interval_before(variable.node, root);
}

Interval linear_range(const Ranges *self, Linear form)
{
    Interval sum = interval_between((double)form.constant, (double)form.constant);

    for (int i = 0; i < form.count; i++) {
        double factor = (double)form.terms[i].factor;
        Interval term = variable_range(self, self->nest->variables.items[form.terms[i].variable]);
        sum = interval_of_operation(
            OP_ADD, sum,
            interval_of_operation(OP_MULTIPLY, interval_between(factor, factor), term));
    }
    sum.has_nan = false;
    return form.broken ? ANY_NUMBER : sum;
}

/* It is then within the array, give or take a literal. */
static Interval swept_range(const Ranges *self, const Loop *loop)
{
    double longest = INFINITY;

    vec_each(touch, self->nest->touches)
        vec_each(subscript, touch->access->subscripts) {
            if (subscript->kind != SUB_SWEEP || subscript->loop != loop ||
                subscript->form.count != 1 || !touch->access->input->is_used ||
                touch->statement->kind == S_KEPT || llabs(subscript->form.constant) >= LARGE_COUNT)
                continue;
            Value array = value_of_input(self, touch->access->input);
            /* No pass gets to an element of an empty one. */
            bool has_element = array.writable == YES && !inner_rank(touch->access->axes);
            longest = fmin(longest, has_element ? MOST_ELEMENTS : any_length(self, array).high);
        }
    return interval_between(-longest - LARGE_COUNT, longest + LARGE_COUNT);
}

static Interval uncapped_index(const Ranges *self, const Loop *loop)
{
    Interval range = interval_between(linear_range(self, loop->start).low,
                                      linear_range(self, loop->stop).high - 1);
    Interval swept = swept_range(self, loop);

    range.high = fmax(range.low, range.high);
    /* An array of the indices has to fit in memory too. */
    if (isfinite(swept.high) && loop->index_is_value && !loop->named_step)
        range.high = fmin(range.high, linear_range(self, loop->start).high +
                                          MOST_ELEMENTS * (double)loop->step);
    return interval_meet(swept, range);
}

Interval index_range(const Ranges *self, const Loop *loop)
{
    Interval range = uncapped_index(self, loop);

    return self->is_capped && loop->index_is_value ? interval_meet(CAPPED, range) : range;
}

static Truth cap_bound(const Ranges *self, Linear bound, const char *test)
{
    Nest *nest = self->nest;
    Expr *position = expr_new(nest, E_POSITION, NULL);

    position->form = bound;
    if (!self->inputs->terms || !value_on_entry(nest, position, nest->top))
        return MAYBE;
    const char *text = print_on_entry(nest, NULL, position, BINDS_SUM);
    return text ? given_term(
                      self->inputs,
                      (Term){TERM_DOMAIN, .subject = text_format(nest->arena, "%s %s", text, test)})
                : MAYBE;
}

Truth cap_counts(const Ranges *self)
{
    Nest *nest = self->nest;
    Truth truth = YES;

    vec_each(input, nest->inputs)
        if ((*input)->is_mentioned && needs_cap(self, *input))
            truth = truth_and(
                truth, given_term(self->inputs,
                                  (Term){TERM_DOMAIN, .subject = text_format(
                                                          nest->arena, "-(2**30) <= %s <= 2**30",
                                                          text_of((*input)->node))}));
    vec_each(loop, nest->loops) {
        Interval range = (*loop)->index_is_value ? uncapped_index(self, *loop) : CAPPED;
        if (range.low < CAPPED.low)
            truth = truth_and(truth, cap_bound(self, (*loop)->start, ">= -(2**30)"));
        if (range.high > CAPPED.high)
            truth = truth_and(truth, cap_bound(self, (*loop)->stop, "<= 2**30"));
    }
    return truth;
}

static bool is_same_value(const Expr *a, const Expr *b)
{
    if (a->kind != b->kind)
        return false;
    if (a->kind == E_ACCESS)
        return !a->input->is_written && is_same_element(a, b);
    return (a->kind == E_TEMP && a->definition && a->setter == b->setter) ||
           (a->kind == E_INDEX && a->loop == b->loop);
}

/* Only the sign is taken from a limit, which a narrow float may have rounded. */
static Interval range_beyond(Operator op, Interval limit)
{
    bool is_strict = op == OP_GREATER || op == OP_LESS;

    if ((op == OP_GREATER || op == OP_GREATER_EQUAL) && limit.low >= 0)
        return (Interval){is_strict ? DBL_TRUE_MIN : 0, INFINITY, true};
    if ((op == OP_LESS || op == OP_LESS_EQUAL) && limit.high <= 0)
        return (Interval){-INFINITY, is_strict ? -DBL_TRUE_MIN : 0, true};
    return ANY_NUMBER;
}

static Interval range_given(const Expr *operand, Interval range, const Expr *test, bool holds)
{
    static const Operator opposite[OP_COUNT] = {[OP_LESS] = OP_GREATER_EQUAL,
                                                [OP_LESS_EQUAL] = OP_GREATER,
                                                [OP_GREATER] = OP_LESS_EQUAL,
                                                [OP_GREATER_EQUAL] = OP_LESS};
    Expr *const *kids = test->kids.items;

    if (test->kind == E_TEMP && test->definition)
        return range_given(operand, range, test->definition, holds);
    if (test->kind == E_NOT)
        return range_given(operand, range, kids[0], !holds);
    if (test->kind == E_LOGICAL && holds == (test->op == OP_AND))
        return range_given(operand, range_given(operand, range, kids[0], holds), kids[1], holds);
    if (test->kind != E_COMPARE || !is_same_value(kids[0], operand) || kids[1]->kind != E_LITERAL ||
        !kids[1]->source)
        return range;
    return interval_meet(range, range_beyond(holds ? test->op : opposite[test->op],
                                             interval_before(kids[1]->source, NULL)));
}

Interval range_on_path(const Expr *operand, Interval range, const Path *path)
{
    for (; path; path = path->outer)
        range = range_given(operand, range, path->test, path->is_taken);
    return range;
}

static bool is_square(const Expr *product)
{
    const Expr *left = product->kids.items[0], *right = product->kids.items[1];

    return product->op == OP_MULTIPLY &&
           (left == right || (left->source && right->source && product->source &&
                              left->source->parent == right->source->parent &&
                              node_equal(tree_of(left->source), left->source, right->source)));
}

static Interval exact_range(const Expr *value, const Type *operands)
{
    Interval first = operands[0].range;

    switch (value->kind) {
    case E_BINARY:
        return is_square(value) ? interval_squared(first)
                                : interval_of_operation(value->op, first, operands[1].range);
    case E_UNARY:
        return interval_of_operation(value->op, interval_between(0, 0), first);
    case E_EXTREME: {
        Interval both = interval_join(first, operands[1].range);
        /* A NaN in second place loses to the first. */
        if (value->op == OP_GREATER)
            both.low =
                operands[1].range.has_nan ? first.low : fmax(first.low, operands[1].range.low);
        else
            both.high =
                operands[1].range.has_nan ? first.high : fmin(first.high, operands[1].range.high);
        return both;
    }
    case E_CALL:
        if (!value->row || value->kids.count > 1)
            return ANY_NUMBER;
        if (value->function >= F_WHOLE && value->function <= F_FLOAT)
            return value->function == F_FLOAT ? first : interval_of_function(NP_TRUNC, first);
        return interval_of_function(value->row->twin ? value->row->twin : value->row->id, first);
    default:
        if (value->row->id == LINALG_NORM || (value->row->dtype == TO_TOTAL && first.low >= 0))
            return (Interval){0, INFINITY, true};
        return ANY_NUMBER;
    }
}

Interval range_of_operation(const Expr *value, const Type *operands, Type result)
{
    Interval range = exact_range(value, operands);

    /* NumPy's integers wrap, and its narrow floats overflow and underflow early. */
    vec_each(pair, result) {
        Interval all = interval_of_dtype(pair->was);
        bool is_whole = pair->was & (DT_INTEGER | DT_BOOL);
        if (is_whole && (range.low < all.low || range.high > all.high))
            return result.count == 1 ? all : ANY_NUMBER;
        if (pair->was & (DT_COMPLEX | DT_WEAK_COMPLEX))
            return ANY_NUMBER;
        if (pair->was & (DT_FLOAT16 | DT_FLOAT32))
            range = (Interval){range.low >= 0 ? 0 : -INFINITY, INFINITY, true};
    }
    range.has_nan &= type_was(result, ~(DT_INTEGER | DT_BOOL | DT_WEAK_INT));
    return range;
}
