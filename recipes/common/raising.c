#include "recipes/common/raising.h"

#include "recipes/common/conditions.h"
#include "recipes/common/guards.h"
#include "rewrite/analysis/intervals.h"

#include <math.h>

enum { INEXACT = DT_FLOAT | DT_COMPLEX | DT_WEAK_FLOAT, OF_NUMPY = K_ARRAY | K_NUMPY_SCALAR };

static Truth is_number_or_array(Value value)
{
    return truth_and(value_is(value, K_NUMERIC), value_has_dtype(value, ~(Dtypes)DT_OTHER));
}

/* One of Python's integers may be too large for the other operand's dtype. */
static Truth fits(const Node *node, Value value, Value other)
{
    if (value_is(value, K_INT) == NO)
        return YES;
    Interval range = interval_before(node, NULL);
    bool is_small = range.low >= 0 && range.high <= INT8_MAX;
    bool is_real = isfinite(interval_magnitude(range)) && value_has_dtype(other, INEXACT) == YES;
    return is_small || is_real ? YES : MAYBE;
}

static Truth test_arithmetic(const OperandValues *self)
{
    const Node *node = self->data;
    Value left = self->values[0], right = self->values[1];
    Truth truth = truth_and(is_number_or_array(left), is_number_or_array(right));

    if (node->kind == N_CALL || node->op == OP_MATMUL)
        truth = truth_and(truth,
                          truth_and(shape_rank_is(left.shape, 1), shape_rank_is(right.shape, 1)));
    if (!surely(left, K_SCALAR) && !surely(right, K_SCALAR))
        truth = truth_and(truth, shape_equal(left.shape, right.shape));
    if (node->kind == N_CALL)
        return truth;
    if (node->op == OP_DIVIDE || node->op == OP_POWER)
        truth = truth_and(truth, truth_or(value_is(left, OF_NUMPY), value_is(right, OF_NUMPY)));
    if (node->op == OP_SUBTRACT)
        truth = truth_and(truth, truth_or(value_has_dtype(left, ~(Dtypes)DT_BOOL),
                                          value_has_dtype(right, ~(Dtypes)DT_BOOL)));
    return truth_and(truth,
                     truth_and(fits(node->kids[0], left, right), fits(node->kids[1], right, left)));
}

static Truth test_call(const OperandValues *self)
{
    const Node *call = self->data;
    Value operand = self->values[0];
    Truth real = value_has_dtype(operand, ~(Dtypes)(DT_OTHER | DT_COMPLEX | DT_WEAK_COMPLEX));
    Truth truth = truth_and(is_number_or_array(operand), value_is(operand, OF_NUMPY));

    if (calls(call, PY_FLOAT))
        return truth_and(real, value_is(operand, K_NUMPY_SCALAR | K_FLOAT));
    if (calls(call, ARRAY_ITEM))
        return truth_and(truth, value_is(operand, K_NUMPY_SCALAR));
    if (calls_any_that(call, FN_EXTREME))
        return truth_and(truth, has_elements(call->scope->module, operand));
    bool takes_complex = api_of(call)->result == AS_REDUCTION || api_of(call)->dtype == TO_REAL;
    return takes_complex ? truth : truth_and(truth, real);
}

static Truth test_sliced(const OperandValues *self)
{
    const Node *subscript = self->data;
    Shape shape = self->values[0].shape;

    return truth_and(value_is_array(self->values[0]),
                     shape.ranked ? truth_of(subscript->count <= (uint32_t)shape.rank + 1) : MAYBE);
}

static Truth test_readable(const OperandValues *self)
{
    return is_number_or_array(self->values[0]);
}

static bool has_literal_slices(const Node *subscript)
{
    int64_t bound;

    each_child(index, subscript, 1) {
        if (index->kind != N_SLICE)
            return false;
        each_child(part, index, 0)
            if (!node_integer(tree_of(part), part, &bound) || (part == index->kids[2] && !bound))
                return false;
    }
    return true;
}

static bool is_total_function(const Node *call)
{
    const Api *api = api_of(call);

    if (api->result == AS_REDUCTION)
        return api->id == NP_SUM || api->id == NP_MEAN || api->id == NP_STD || api->id == NP_VAR ||
               api->id == LINALG_NORM || api->id == NP_MAX || api->id == NP_MIN;
    return api->id == PY_FLOAT || api->id == ARRAY_ITEM || api->id == PY_ABS ||
           api->id == NP_SQUARE ||
           (api_is_ufunc(api) && (api->dtype == TO_INEXACT || api->dtype == TO_REAL));
}

static bool is_total_operator(const Node *node)
{
    int64_t exponent;

    if (node->op == OP_POWER)
        return node->kids[1]->kind == N_FLOAT ||
               (node_integer(tree_of(node), node->kids[1], &exponent) && exponent >= 0);
    return node->op <= OP_DIVIDE || node->op == OP_MATMUL;
}

/* The test under which the node itself cannot raise, and the operands that it takes. */
static bool match_total(const Node *node, Predicate *out, Operand operands[2])
{
    NodeList arguments = node->kind == N_CALL ? callee_of(node)->arguments : (NodeList){0};

    if (node->kind == N_BINARY || node->kind == N_SUBSCRIPT)
        arguments = (NodeList){.items = node->kids, .count = node->kind == N_BINARY ? 2 : 1};
    if (!arguments.count || arguments.count > 2)
        return false;
    for (out->count = 0; out->count < arguments.count; out->count++)
        operands[out->count] = IN_PLACE(arguments.items[out->count]);
    out->test = node->kind == N_SUBSCRIPT ? test_sliced
                : out->count == 2         ? test_arithmetic
                                          : test_call;
    if (node->kind != N_CALL)
        return node->kind == N_BINARY ? is_total_operator(node) : has_literal_slices(node);
    return call_keywords_among(node, "") &&
           (out->count == 2 ? calls_any_that(node, FN_INNER_PRODUCT) : is_total_function(node));
}

static void require_total(Rewrite *self, const Node *statement, const Node *node)
{
    static const char sentence[] = "working the value out cannot raise";
    Operand operands[2] = {IN_PLACE(node)};
    Predicate fact = {statement, operands, 1, test_readable, .data = node};
    int64_t literal;

    if (node->kind == N_FLOAT || node_integer(tree_of(node), node, &literal) ||
        (node->kind == N_UNARY && node->op == OP_SUBTRACT && node->kids[0]->kind == N_FLOAT))
        return;
    bool is_known = is_reference(node) ? qualified_name(node) || !may_be_undefined(node, statement)
                                       : match_total(node, &fact, operands);
    if (!require_none(self, is_known ? NULL : node,
                      text_format(arena_of(node), "has `%s`", brief_text(node)), sentence))
        return;
    require_fact(self, fact, sentence);
    for (size_t i = 0; i < fact.count && !is_reference(node); i++)
        require_total(self, statement, operands[i].node);
}

void require_never_raises(Rewrite *self, const Node *statement, const Node *expression)
{
    require_total(self, statement, expression);
    require_lenient(self, statement);
}
