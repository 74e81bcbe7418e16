#include "recipes/common/failure.h"

#include "recipes/common/conditions.h"
#include "rewrite/analysis/refinement.h"

static bool is_literal(const Node *node)
{
    if (node->kind == N_UNARY && node->op == OP_SUBTRACT)
        return node->kids[0]->kind == N_INT || node->kids[0]->kind == N_FLOAT;
    return node->kind >= N_INT && node->kind <= N_ELLIPSIS && !node->count;
}

static bool is_library_name(const Node *node)
{
    const char *dotted = qualified_name(node);

    return text_starts_with(dotted, "numpy.") || text_starts_with(dotted, "builtins.");
}

static bool is_divisor(const Node *node)
{
    int64_t number;

    return node_integer(tree_of(node), node, &number) && number > 0;
}

/* `a.shape[1]` */
static bool match_length(const Node *subscript, int64_t *axis)
{
    return subscript->count == 2 && subscript->kids[0]->kind == N_ATTRIBUTE &&
           text_equal(subscript->kids[0]->name, "shape") &&
           node_integer(tree_of(subscript), subscript->kids[1], axis);
}

static bool has_only_slices(const Node *subscript)
{
    each_child(index, subscript, 1)
        if (index->kind != N_SLICE || index->kids[2])
            return false;
    return true;
}

static bool has_infallible_form(const Node *node)
{
    int64_t axis;

    switch (node->kind) {
    case N_TUPLE:
    case N_LIST:
    case N_SLICE:
        return true;
    case N_BINARY:
        return node->op <= OP_DIVIDE || (node->op <= OP_MODULO && is_divisor(node->kids[1]));
    case N_COMPARE:
        return node->count == 2 && node->op < OP_IN;
    case N_SUBSCRIPT:
        return match_length(node, &axis) || has_only_slices(node);
    default:
        return calls(node, PY_LEN) && node->count == 2;
    }
}

bool may_be_infallible(const Node *expression)
{
    if (is_literal(expression) || is_reference(expression))
        return true;
    if (!has_infallible_form(expression) || (expression->flags & IS_MISREAD))
        return false;
    each_child(part, expression, 0)
        if (!may_be_infallible(part))
            return false;
    return true;
}

/* The analysis knows nothing of a property's value, or of an attribute that may be missing. */
static Truth test_stored(const OperandValues *self)
{
    const Node *attribute = self->data;

    if (surely(self->values[0], K_ARRAY) && (member_traits(attribute->name) & MEMBER_DESCRIBES))
        return YES;
    return self->values[1].kinds & K_UNKNOWN ? MAYBE : YES;
}

static Truth test_sized(const OperandValues *self)
{
    return truth_or(value_is_array(self->values[0]), value_is(self->values[0], K_LIST | K_TUPLE));
}

static Truth test_axes(const OperandValues *self)
{
    const Node *subscript = self->data;
    int64_t axis = 0, needed = subscript->count - 1;
    Shape shape = self->values[0].shape;

    if (match_length(subscript, &axis))
        needed = axis < 0 ? -axis : axis + 1;
    return truth_and(value_is_array(self->values[0]), needed == 1 ? YES
                                                      : shape.ranked
                                                          ? truth_of(shape.rank >= needed)
                                                          : MAYBE);
}

static Truth test_bound(const OperandValues *self)
{
    return value_is_integer(self->values[0]);
}

/* A Python int may be too large for a float, unless it is a constant or a guard has bounded it. */
static Truth is_real(Value value)
{
    bool is_bounded = dim_is_constant(value.number) || (value.kinds & K_NUMPY_SCALAR);

    return value_has_dtype(value, DT_FLOAT | DT_WEAK_FLOAT | (is_bounded ? TESTED_INT : 0));
}

static Truth test_arithmetic(const OperandValues *self)
{
    const Node *node = self->data;
    Value left = self->values[0], right = self->values[1];
    Truth scalars = truth_and(value_is(left, K_SCALAR), value_is(right, K_SCALAR));
    Truth integers =
        truth_and(value_has_dtype(left, TESTED_INT), value_has_dtype(right, TESTED_INT));
    Truth broadcast = truth_or(truth_or(value_is(left, K_SCALAR), value_is(right, K_SCALAR)),
                               shape_equal(left.shape, right.shape));
    Truth truth = truth_or(truth_and(scalars, integers),
                           truth_and(broadcast, truth_and(is_real(left), is_real(right))));

    if (node->op == OP_DIVIDE && scalars != NO && !is_divisor(node->kids[1]))
        return MAYBE;
    return truth == YES ? YES : MAYBE;
}

void require_infallible(Rewrite *self, const Node *anchor, Operand expression, const char *sentence)
{
    const Node *node = expression.node;
    Operand operands[] = {expression, expression};
    Predicate fact = {anchor, operands, 1, .data = node};
    int64_t axis;

    if (!require(self, may_be_infallible(node), "%s", sentence) || is_literal(node) ||
        node->kind == N_NAME || is_library_name(node))
        return;
    operands[0].node = node->count ? node->kids[node->kind == N_CALL] : NULL;
    if (node->kind == N_ATTRIBUTE) {
        require_fact(self, (Predicate){anchor, operands, 2, test_stored, .data = node}, "%s",
                     sentence);
        return;
    }
    if (node->kind == N_BINARY || node->kind == N_COMPARE) {
        operands[1].node = node->kids[1];
        fact = (Predicate){anchor, operands, 2, test_arithmetic, .data = node};
    } else if (node->kind == N_CALL) {
        fact.test = test_sized;
    } else if (node->kind == N_SUBSCRIPT) {
        operands[0].node = match_length(node, &axis) ? node->kids[0]->kids[0] : node->kids[0];
        fact.test = test_axes;
    }
    if (fact.test)
        require_fact(self, fact, "%s", sentence);
    each_child(part, node, 0) {
        expression.node = part;
        require_infallible(self, anchor, expression, sentence);
        if (node->kind == N_SLICE)
            require_fact(self, (Predicate){anchor, OPERANDS(expression), .test = test_bound}, "%s",
                         sentence);
    }
}

static bool is_inert(const Node *node)
{
    return node->kind == N_NAME || is_literal(node) || is_library_name(node);
}

bool is_evaluated_first(const Node *node, const Node *loop)
{
    const Node *at = node;

    if (!is_always_evaluated(node))
        return false;
    for (; !node_is_statement(at); at = at->parent) {
        if (at->parent->kind == N_MAPPING ||
            (at->parent->kind == N_UPDATE && !is_inert(at->parent->kids[1])))
            return false;
        each_child(earlier, at->parent, 0)
            if (earlier->id < at->id && !is_inert(earlier))
                return false;
    }
    for (; at != loop; at = node_loop(at))
        if (at != node_loop(at)->kids[BODY]->kids[0])
            return false;
    return true;
}
