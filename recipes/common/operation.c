#include "recipes/common/operation.h"

#include "recipes/common/conditions.h"
#include "rewrite/analysis/bounds.h"

static const FunctionId UFUNCS[OP_COUNT] = {
    [OP_ADD] = NP_ADD,
    [OP_SUBTRACT] = NP_SUBTRACT,
    [OP_MULTIPLY] = NP_MULTIPLY,
    [OP_DIVIDE] = NP_DIVIDE,
    [OP_FLOOR_DIVIDE] = NP_FLOOR_DIVIDE,
    [OP_MODULO] = NP_REMAINDER,
    [OP_MATMUL] = NP_MATMUL,
    [OP_BIT_AND] = NP_BITWISE_AND,
    [OP_BIT_OR] = NP_BITWISE_OR,
    [OP_BIT_XOR] = NP_BITWISE_XOR,
    [OP_LEFT_SHIFT] = NP_LEFT_SHIFT,
    [OP_RIGHT_SHIFT] = NP_RIGHT_SHIFT,
    [OP_LESS] = NP_LESS,
    [OP_LESS_EQUAL] = NP_LESS_EQUAL,
    [OP_GREATER] = NP_GREATER,
    [OP_GREATER_EQUAL] = NP_GREATER_EQUAL,
    [OP_EQUAL] = NP_EQUAL,
    [OP_NOT_EQUAL] = NP_NOT_EQUAL,
};

/* Those that are also methods come down to a ufunc's `reduce`, which fills `out` directly. */
static bool reduces_into(const Api *api)
{
    return api->result == AS_REDUCTION && api->dtype != TO_INDEX &&
           text_among("array", api->owners);
}

static bool match_call(const Node *call, Operation *out)
{
    const Callee *callee = callee_of(call);
    const Api *api = callee->api;
    size_t count = callee->arguments.count;

    if (!api || !text_among(callee->owner, "numpy array") || !count)
        return false;
    *out = (Operation){call, api->id, {callee->arguments.items[0]}, 1, api_is_ufunc(api)};
    if (reduces_into(api))
        return named_argument(call, "axis") && call_keywords_among(call, "axis keepdims");
    if (!out->elementwise && api->result != AS_PRODUCT)
        return false;
    out->count = count;
    out->operands[1] = count == 2 ? callee->arguments.items[1] : NULL;
    return count == (size_t)api->inputs && call_keywords_among(call, "") &&
           !(out->elementwise && callee->receiver);
}

bool match_operation(const Node *node, Operation *out)
{
    int64_t exponent;

    if (node->kind == N_CALL)
        return match_call(node, out);
    if (node->kind == N_UNARY) {
        *out = (Operation){
            node, node->op == OP_INVERT ? NP_INVERT : NP_NEGATIVE, {node->kids[0]}, 1, true};
        return node->op != OP_ADD;
    }
    if ((node->kind != N_BINARY && node->kind != N_COMPARE) || node->count != 2 ||
        (node->flags & IS_MISREAD))
        return false;
    /* `**` takes short cuts that np.power does not, and this is the one that is easy to name. */
    if (node->op == OP_POWER) {
        *out = (Operation){node, NP_SQUARE, {node->kids[0]}, 1, true};
        return node_integer(tree_of(node), node->kids[1], &exponent) && exponent == 2;
    }
    *out = (Operation){
        node, UFUNCS[node->op], {node->kids[0], node->kids[1]}, 2, node->op != OP_MATMUL};
    return out->function != NO_FUNCTION;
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

/* In place, a single complex product takes another inner loop, which rounds differently. */
static Truth test_same_product(const OperandValues *self)
{
    const Dtypes real = ~(Dtypes)(DT_COMPLEX | DT_WEAK_COMPLEX);
    Shape shape = self->values[2].shape;

    for (int i = 0; i < shape.rank; i++)
        if (length_bounds(self->data, shape.dims[i]).least > 1)
            return YES;
    return value_has_dtype(self->values[0], real) == YES ||
                   value_has_dtype(self->values[1], real) == YES
               ? YES
               : MAYBE;
}

void require_numpy_operation(Rewrite *self, RecipeContext *context, const Node *statement,
                             Operation operation)
{
    Target target = context->options->target;
    const char *name = api_name(operation.function);

    for (size_t i = 0; i < operation.count; i++)
        require_fact(
            self,
            (Predicate){statement, OPERANDS(IN_PLACE(operation.operands[i])), .test = test_numbers},
            "the operands are plain arrays or numbers");
    if (operation.function == NP_MULTIPLY || operation.function == NP_SQUARE ||
        operation.function == NP_POWER)
        require_fact(
            self,
            (Predicate){statement,
                        OPERANDS(IN_PLACE(operation.operands[0]),
                                 IN_PLACE(operation.operands[operation.function == NP_MULTIPLY]),
                                 IN_PLACE(operation.node)),
                        .test = test_same_product, .data = context->module},
            "a factor is real, or the product has several elements");
    if (!operation.elementwise)
        require_fact(
            self, (Predicate){statement, OPERANDS(IN_PLACE(operation.node)), .test = test_not_half},
            "the result is wider than float16");
    require(self, target_takes_out(target, name), "%s has `%s` with `out=`", runtime_name(target),
            name);
    if (!(api_row(operation.function)->traits & FN_EXACT))
        mark(self, ROUNDS_DIFFERENTLY);
}

static bool spells(const Node *root, const char *name)
{
    each_node(node, tree_of(root), root)
        if (text_equal(node->name, name))
            return true;
    return false;
}

void require_no_overlap(Rewrite *self, const Node *statement, Operation operation,
                        const Node *target, bool is_owned)
{
    for (size_t i = 0; i < operation.count; i++) {
        const Node *operand = operation.operands[i];
        if (!is_computed(operand) && !surely(value_of(operand), K_SCALAR) &&
            (!is_owned || spells(operand, target->name)))
            require_apart(self, statement, ON_ENTRY(target), IN_PLACE(operand),
                          operation.elementwise ? SAME_VIEW_ALLOWED : NO_SHARING,
                          "no operand is a shifted view of `%s`", brief_text(target));
    }
}

const char *operation_into(Rewrite *self, Operation operation, const char *out, int column)
{
    const Node *node = operation.node;

    return call_with_out(
        node, node->kind == N_CALL ? NULL : numpy_name(self, node, api_name(operation.function)),
        out, column);
}
