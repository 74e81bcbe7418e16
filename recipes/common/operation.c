#include "recipes/common/operation.h"

#include "recipes/common/conditions.h"

static const char *const UFUNCS[OP_COUNT] = {
    [OP_ADD] = "add",
    [OP_SUBTRACT] = "subtract",
    [OP_MULTIPLY] = "multiply",
    [OP_DIVIDE] = "divide",
    [OP_FLOOR_DIVIDE] = "floor_divide",
    [OP_MODULO] = "remainder",
    [OP_MATMUL] = "matmul",
    [OP_BIT_AND] = "bitwise_and",
    [OP_BIT_OR] = "bitwise_or",
    [OP_BIT_XOR] = "bitwise_xor",
    [OP_LEFT_SHIFT] = "left_shift",
    [OP_RIGHT_SHIFT] = "right_shift",
    [OP_LESS] = "less",
    [OP_LESS_EQUAL] = "less_equal",
    [OP_GREATER] = "greater",
    [OP_GREATER_EQUAL] = "greater_equal",
    [OP_EQUAL] = "equal",
    [OP_NOT_EQUAL] = "not_equal",
};

/* IEEE 754 fixes the result of these, whichever of NumPy's inner loops computes it. */
static const char EXACT[] =
    "add subtract multiply divide true_divide floor_divide remainder mod negative square sqrt abs "
    "absolute maximum minimum invert bitwise_and bitwise_or bitwise_xor left_shift right_shift "
    "less less_equal greater greater_equal equal not_equal max min amax amin any all";

static bool match_call(const Node *call, Operation *out)
{
    const Callee *callee = callee_of(call);
    size_t count = callee->arguments.count;

    if (!callee->api || !text_among(callee->owner, "numpy array") || !count)
        return false;
    *out =
        (Operation){call, callee->name, {callee->arguments.items[0]}, 1, api_is_ufunc(callee->api)};
    if (text_among(callee->name, "sum prod mean std var max min amax amin any all"))
        return api_argument(call, 1, "axis") && call_keywords_among(call, "axis keepdims");
    if (!out->elementwise && !text_among(callee->name, "dot matmul"))
        return false;
    out->count = count;
    out->operands[1] = count == 2 ? callee->arguments.items[1] : NULL;
    return count == (size_t)callee->api->inputs && call_keywords_among(call, "") &&
           !(out->elementwise && callee->receiver);
}

bool match_operation(const Node *node, Operation *out)
{
    int64_t exponent;

    if (node->kind == N_CALL)
        return match_call(node, out);
    if (node->kind == N_UNARY) {
        *out = (Operation){
            node, node->op == OP_INVERT ? "invert" : "negative", {node->kids[0]}, 1, true};
        return node->op != OP_ADD;
    }
    if ((node->kind != N_BINARY && node->kind != N_COMPARE) || node->count != 2 ||
        (node->flags & IS_MISREAD))
        return false;
    /* `**` takes short cuts that np.power does not, and this is the one that is easy to name. */
    if (node->op == OP_POWER) {
        *out = (Operation){node, "square", {node->kids[0]}, 1, true};
        return node_integer(tree_of(node), node->kids[1], &exponent) && exponent == 2;
    }
    *out = (Operation){
        node, UFUNCS[node->op], {node->kids[0], node->kids[1]}, 2, node->op != OP_MATMUL};
    return out->function != NULL;
}

static Truth test_numbers(const OperandValues *self)
{
    return value_has_dtype(self->values[0], ~(Dtypes)DT_OTHER);
}

/* NumPy adds float16 up in float32, but not when it has an `out` to do it in. */
static Truth test_not_half(const OperandValues *self)
{
    return value_has_dtype(self->values[0], ~(Dtypes)DT_FLOAT16);
}

void require_numpy_operation(Rewrite *self, RecipeContext *context, const Node *statement,
                             Operation operation)
{
    Target target = context->options->target;

    for (size_t i = 0; i < operation.count; i++)
        require_fact(
            self,
            (Predicate){statement, OPERANDS(IN_PLACE(operation.operands[i])), .test = test_numbers},
            "the operands are plain arrays or numbers");
    if (!operation.elementwise)
        require_fact(self,
                     (Predicate){statement, OPERANDS(IN_PLACE(operation.node)),
                                 .test = test_not_half, .role = FACT_VETO},
                     "the result is wider than float16");
    require(self, target_takes_out(target, operation.function), "%s has `%s` with `out=`",
            runtime_name(target), operation.function);
    if (!text_among(operation.function, EXACT))
        mark(self, ROUNDS_DIFFERENTLY);
}

void require_no_overlap(Rewrite *self, const Node *statement, Operation operation,
                        const Node *target)
{
    for (size_t i = 0; i < operation.count; i++) {
        const Node *operand = operation.operands[i];
        if (!is_computed(operand) && !surely(value_of(operand), K_SCALAR))
            require_apart(self, statement, ON_ENTRY(target), IN_PLACE(operand),
                          operation.elementwise ? SAME_VIEW_ALLOWED : NO_SHARING,
                          "no operand is a shifted view of `%s`", brief_text(target));
    }
}

static Truth test_same_layout(const OperandValues *self)
{
    Truth a = self->values[0].row_order, b = self->values[1].row_order;

    return a == MAYBE || b == MAYBE ? MAYBE : truth_of(a == b);
}

void veto_other_layout(Rewrite *self, const Node *anchor, Operand a, Operand b)
{
    require_fact(self,
                 (Predicate){anchor, OPERANDS(a, b), .test = test_same_layout, .role = FACT_VETO},
                 "`%s` is laid out in memory as the result is", brief_text(a.node));
}

const char *operation_into(Rewrite *self, Operation operation, const char *out, int column)
{
    const Node *node = operation.node;

    return call_with_out(node,
                         node->kind == N_CALL ? NULL : numpy_name(self, node, operation.function),
                         out, column);
}
