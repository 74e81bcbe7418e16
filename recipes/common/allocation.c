#include "recipes/common/allocation.h"

#include "recipes/common/conditions.h"
#include "recipes/common/failure.h"
#include "recipes/common/invariants.h"
#include "rewrite/analysis/bounds.h"

#include <stdlib.h>

/* Given that its parts are integers. */
static bool is_never_negative(const Node *length)
{
    if (length->kind == N_BINARY && length->op != OP_SUBTRACT)
        return is_never_negative(length->kids[0]) && is_never_negative(length->kids[1]);
    if (integer_bounds(length).least >= 0 || calls(length, PY_LEN))
        return true;
    if (length->kind == N_SUBSCRIPT)
        length = length->kids[0];
    return length->kind == N_ATTRIBUTE && (member_traits(length->name) & MEMBER_LENGTHS) &&
           is_array_attribute(length);
}

/* A test may be there because the array would not fit in memory. */
static bool is_small(Shape shape)
{
    double size = shape.ranked ? 1 : -1;

    for (int i = 0; i < shape.rank && size >= 0; i++)
        size = dim_is_constant(shape.dims[i]) ? size * (double)shape.dims[i].offset : -1;
    return size >= 0 && size <= 1e6;
}

/* `a[1:]` has no elements where np.zeros(len(a) - 1) would fail. */
static bool is_clipped(Shape shape)
{
    for (int i = 0; i < shape.rank; i++)
        if (shape.dims[i].clipped)
            return true;
    return false;
}

/* The binding of an array of that shape which the frame has before the loop, or NULL. */
static const Node *precedent_for(const Node *loop, Shape shape)
{
    Scope *frame = frame_of(loop);

    vec_each(symbol, frame->variables) {
        if (!(*symbol)->bindings.count || (*symbol)->scope != frame)
            continue;
        const Node *binding = (*symbol)->bindings.items[0];
        Value value = inferred_before(general_values(frame), binding, step_of(loop));
        if (value.kinds == K_ARRAY && shape_equal(value.shape, shape) == YES &&
            !is_clipped(value.shape) && is_bound_before(step_of(loop), *symbol))
            return binding;
    }
    return NULL;
}

typedef struct {
    const Rewrite *rewrite;
    const Node *loop, *length;
    bool is_in_range;
} LengthTest;

static Truth is_length(const Module *module, Dim number)
{
    Bounds bounds = dim_bounds(module, number);

    return bounds.least >= 0 ? YES : bounds.most < 0 ? NO : MAYBE;
}

/* Of one length, or of a name for a tuple of them. */
static Truth test_length(const OperandValues *self)
{
    const LengthTest *test = self->data;
    const Module *module = test->loop->scope->module;
    Value size = self->values[0];
    Truth truth = YES;

    if (size.kinds == K_TUPLE && test->length->parent->kind != N_TUPLE &&
        test->length->parent->kind != N_LIST) {
        for (int i = 0; i < size.items.rank; i++)
            truth = truth_and(truth, is_length(module, size.items.dims[i]));
        if (!size.items.ranked)
            return test->length->kind == N_ATTRIBUTE && test->is_in_range ? YES : MAYBE;
        return test->is_in_range ? YES : truth;
    }
    if (value_is_integer(size) != YES)
        return MAYBE;
    truth = test->is_in_range ? YES : is_length(module, size.number);
    if (truth != MAYBE)
        return truth;
    return given_test(test->rewrite, self, test->loop, test->length,
                      text_format(self->arena, "%s >= 0", text_as(test->length, BINDS_BIT_OR)));
}

static void require_lengths(Rewrite *self, const Node *loop, const Node *size, bool has_precedent)
{
    if (size->kind == N_TUPLE || size->kind == N_LIST) {
        each_child(length, size, 0)
            require_lengths(self, loop, length, has_precedent);
        return;
    }
    LengthTest *test = arena_one(arena_of(size), LengthTest);
    *test = (LengthTest){self, loop, size, has_precedent || is_never_negative(size)};
    require_fact(
        self, (Predicate){loop, OPERANDS(NUMBER_ON_ENTRY(size)), .test = test_length, .data = test},
        "`%s` is a valid size before the loop", brief_text(size));
}

static bool is_conditional(const Node *statement, const Node *loop)
{
    for (const Node *at = statement; at != loop; at = node_loop(at))
        if (!runs_on_every_pass(at, node_loop(at)))
            return true;
    return false;
}

static void require_valid_size(Rewrite *self, const Node *loop, const Node *call, const Node *size)
{
    const Node *statement = node_statement((Node *)call);
    const Node *precedent = precedent_for(loop, value_of(call).shape);
    const Node *source = precedent ? source_of_target(precedent) : NULL;

    if (!precedent && !is_small(value_of(call).shape) && is_conditional(statement, loop))
        require_none(self, statement, "does not run on every pass, and that may be why",
                     "`%s` is a valid size before the loop", brief_text(size));
    /* Other functions take a bool for a length. */
    else if (!precedent || api_of(source)->result != AS_FILLED ||
             precedent->symbol->bindings.items[0]->id > loop->id)
        require_lengths(self, loop, size, precedent != NULL);
}

static Truth test_dtype(const OperandValues *self)
{
    return value_has_dtype(self->values[0], DT_NUMERIC) == YES ? YES : MAYBE;
}

/* Whether the array takes its fill without overflow, or a complaint about the kind of number. */
static Truth test_fill(const OperandValues *self)
{
    enum { LARGEST_INT8 = 127 };
    Value array = self->values[0], fill = self->values[1];
    const Node *node = self->data;
    bool is_small = dim_is_constant(fill.number) && fill.number.offset >= 0 &&
                    fill.number.offset <= LARGEST_INT8;
    bool is_modest_literal = node->kind == N_FLOAT && strtod(text_of(node), NULL) <= LARGEST_INT8;
    bool is_double =
        !(array.dtypes & ~(Dtypes)(DT_FLOAT64 | DT_COMPLEX128)) &&
        value_has_dtype(fill, DT_FLOAT | DT_WEAK_FLOAT |
                                  (dim_is_constant(fill.number) ? DT_WEAK_INT : 0)) == YES;

    return surely(fill, K_SCALAR) && (is_small || is_modest_literal || is_double ||
                                      array.dtypes == dtype_strong(fill.dtypes))
               ? YES
               : MAYBE;
}

static bool has_infallible_arguments(const Node *call)
{
    each_child(argument, call, 1)
        if (!may_be_infallible(argument->kind == N_KEYWORD ? argument->kids[0] : argument))
            return false;
    return !named_argument(call, "order");
}

void require_safe_allocation(Rewrite *self, const Node *loop, const Node *call, const Node *size)
{
    const Node *statement = node_statement((Node *)call), *dtype = named_argument(call, "dtype");
    const Node *fill = named_argument(call, "fill_value");
    bool is_certain = is_evaluated_first(call, loop);

    for (const Node *at = statement; at != loop; at = node_loop(at))
        is_certain &= is_always_entered(node_loop(at));
    if (!callee_of(call)->receiver)
        require_bound(self, loop, call->kids[0]);
    each_child(argument, call, 1)
        require_plain_attributes(self, loop, argument);
    if (is_certain || !has_infallible_arguments(call)) {
        require_first_act(self, loop, call);
        return;
    }
    each_child(argument, call, 1)
        require_harmless_early(
            self, loop, ON_ENTRY(argument->kind == N_KEYWORD ? argument->kids[0] : argument));
    if (size)
        require_valid_size(self, loop, call, size);
    if (dtype && (dtype->kind != N_ATTRIBUTE || !is_array_attribute(dtype)))
        require_fact(self, (Predicate){statement, OPERANDS(IN_PLACE(call)), .test = test_dtype},
                     "`%s` is a dtype of numbers", brief_text(dtype));
    if (fill)
        require_fact(self,
                     (Predicate){statement, OPERANDS(IN_PLACE(call), IN_PLACE(fill)),
                                 .test = test_fill, .data = fill},
                     "`%s` is a number that the array can hold", brief_text(fill));
}
