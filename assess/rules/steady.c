/* Whether a shape is the same on every pass, followed back through variables and parameters. */
#include "assess/rules/heat.h"

#include "rewrite/analysis/flow.h"

enum { MAX_STEADY_STEPS = 400 };

typedef struct {
    const Node *loop;
    NodeList seen; /* bindings; one that depends only on itself is steady */
} Steadiness;

static bool steady(Steadiness *self, const Node *node);

static bool steady_parameter(Steadiness *self, const Node *parameter)
{
    const Node *function = parameter->parent->parent;
    const Node *call = function->kind == N_FUNCTION ? heat_of(function->kids[BODY]).call : NULL;

    if (!call || node_contains(function, self->loop))
        return true;
    const Node *given = argument_for(call, function, node_index(parameter));
    /* Another object on each pass has other lengths. */
    if (!given && text_equal(parameter->kids[0]->name, "self") &&
        call->kids[0]->kind == N_ATTRIBUTE)
        given = call->kids[0]->kids[0];
    return given ? steady(self, given) : !call_has_splat(call);
}

static bool steady_binding(Steadiness *self, const Node *binding)
{
    const Node *owner = binding->parent, *frame = frame_of(binding)->node;
    bool same_file = binding->scope->module == self->loop->scope->module;

    vec_each(seen, self->seen)
        if (*seen == binding)
            return true;
    vec_push(arena_of(self->loop), &self->seen, (Node *)binding);
    if (self->seen.count > MAX_STEADY_STEPS)
        return false;
    if (frame->kind == N_MODULE || (same_file && node_contains(frame, self->loop)))
        if (!same_file || !node_contains(self->loop, binding))
            return true;
    if (owner->kind == N_PARAMETER)
        return steady_parameter(self, owner);
    if (owner->kind == N_UPDATE)
        return holds_array(binding);
    while (owner->kind == N_TUPLE || owner->kind == N_LIST)
        owner = owner->parent;
    /* The rows of one array are all alike. */
    if (owner->kind == N_FOR || owner->kind == N_CLAUSE)
        return holds_array(binding) && holds_array(owner->kids[0]);
    if (owner->kind != N_ASSIGN)
        return owner->kind == N_IMPORTED;
    /* `n = 2 * n` */
    if (!holds_array(binding) && loop_around(binding) &&
        mentions_symbol(owner->kids[0], binding->symbol))
        return false;
    return steady(self, owner->kids[0]);
}

static bool steady_subscript(Steadiness *self, const Node *node)
{
    bool of_array = holds_array(node->kids[0]);

    if (of_array && !holds_array(node))
        return false;
    each_child(index, node, 1) {
        if (of_array && is_single_index(index))
            continue;
        if (guess_of(index).dtype == DT_BOOL || !steady(self, index))
            return false;
    }
    return steady(self, node->kids[0]);
}

/* The arrays among the operands decide the shape, if there are any. */
static bool steady_operands(Steadiness *self, const Node *node, uint32_t first)
{
    bool has_arrays = false;

    each_child(operand, node, first)
        has_arrays |= holds_array(operand);
    if (node->kind == N_CALL && callee_of(node)->receiver) {
        has_arrays |= holds_array(callee_of(node)->receiver);
        if (!steady(self, callee_of(node)->receiver))
            return false;
    }
    each_child(operand, node, first)
        if ((!has_arrays || holds_array(operand)) && !steady(self, operand))
            return false;
    return true;
}

static bool steady_call(Steadiness *self, const Node *call)
{
    if (calls_numpy_that(call, FN_RESIZES | FN_SIZED_BY_VALUES) ||
        (numpy_row_of(call)->id == NP_WHERE && call->count == 2))
        return false;
    if (is_draw(call)) {
        const Node *size = call_argument(call, -1, "size");
        return holds_array(call) && (size ? steady(self, size) : steady_operands(self, call, 1));
    }
    if (row_of(call)->id == PY_LEN && call->count == 2 && !holds_array(call->kids[1]))
        return guess_of(call->kids[1]).form != FORM_PYTHON && steady(self, call->kids[1]);
    if (row_of(call)->traits & FN_MEASURES)
        return steady_operands(self, call, 1);
    if (!holds_array(call) && (guess_of(call).origin || !callee_of(call)->api))
        return false;
    return steady_operands(self, call, 1);
}

static bool steady(Steadiness *self, const Node *node)
{
    switch (node->kind) {
    case N_NAME: {
        NodeList bindings = node->symbol ? bindings_of(node) : (NodeList){0};
        vec_each(binding, bindings)
            if (!steady_binding(self, *binding))
                return false;
        return true;
    }
    case N_SUBSCRIPT:
        return steady_subscript(self, node);
    case N_CALL:
        return steady_call(self, node);
    case N_BINARY:
    case N_COMPARE:
        return steady_operands(self, node, 0);
    case N_COMPREHENSION:
        return false;
    default:
        each_child(part, node, 0)
            if (!steady(self, part))
                return false;
        return true;
    }
}

bool is_steady(const Node *expression)
{
    Steadiness self = {heat_of(expression).loop, {0}};

    return self.loop && steady(&self, expression);
}
