/* Operators, comparisons and conditional expressions. */
#include "recipes/loops/records/records.h"

#include <string.h>

Expr *like_source(Lowering *self, ExprKind kind, const Node *node)
{
    Expr *expr = expr_new(self->nest, kind, node);

    expr->op = node->op;
    expr->is_closed = !self->helper_depth;
    return expr;
}

Expr *add_operand(Lowering *self, Expr *parent, const Node *slot, Expr *kid)
{
    vec_push(self->arena, &parent->slots, (Node *)slot);
    return expr_add(self->nest, parent, kid);
}

/* The function that the node calls, or else is part of as a helper, if that prints. */
static const Node *printing_function(const Lowering *self, const Node *node)
{
    const Node *called = node->kind == N_CALL ? callee_of(node)->function : NULL;
    const Node *code = called ? called : node, *function = called ? called : frame_of(node)->node;

    if (function->kind != N_FUNCTION || (!called && !self->helper_depth))
        return NULL;
    each_node(part, tree_of(code), code)
        if (row_of(part)->id == PY_PRINT)
            return function;
    return NULL;
}

Expr *unsupported(Lowering *self, const Node *node)
{
    const Node *printer = printing_function(self, node);

    if (node->kind == N_CALL && (callee_of(node)->effects & DRAWS) && callee_of(node)->api)
        refuse(self->nest, INDEPENDENT, node, "draws random numbers, whose order matters");
    else if (printer)
        refuse(self->nest, HAS_ARRAY_FORM, self->helper_depth ? NULL : node,
               "calls `%s`, which prints", printer->kids[TARGET]->name);
    else if (node->kind == N_CALL)
        refuse(self->nest, HAS_ARRAY_FORM, node, "calls `%s`", brief_text(node->kids[0]));
    else if (node->kind == N_WHILE)
        refuse(self->nest, HAS_ARRAY_FORM, node, "is a `while` loop");
    else
        refuse(self->nest, HAS_ARRAY_FORM, node, "has `%s`", brief_text(node));
    return expr_literal(self->nest, "0");
}

void note_partial(Lowering *self, Expr *operation)
{
    operation->may_warn |= varies(operation) && self->speculation;
}

static Expr *lower_binary(Lowering *self, const Node *node)
{
    Expr *result = like_source(self, E_BINARY, node);
    int64_t number;

    each_child(operand, node, 0)
        add_operand(self, result, operand, lower_expression(self, operand));
    if (result->size > MAX_SIZE)
        refuse(self->nest, HAS_ARRAY_FORM, node, "would become too long to read");
    const Expr *right = result->kids.items[1];
    if (node->op == OP_POWER) {
        self->nest->rounds_differently |= varies(result);
        if (!expr_integer(right, &number) || number < 0)
            note_partial(self, result);
    } else if (node->op >= OP_DIVIDE && node->op <= OP_MODULO && right->kind != E_LITERAL) {
        if (varies(right))
            note_partial(self, result);
        /* On a CPU, an integer division by zero ends cuPyNumeric's process. */
        if (node->op != OP_DIVIDE && self->speculation && varies(right) &&
            self->nest->target == TARGET_CUPYNUMERIC)
            refuse(
                self->nest, "both branches are safe on every element", self->statement,
                "has a `//` or `%%` that the test may keep from a zero, which crashes cuPyNumeric");
    }
    result->is_boolean = node->op >= OP_BIT_AND && node->op <= OP_BIT_XOR && right->is_boolean &&
                         result->kids.items[0]->is_boolean;
    return result;
}

/* The tree keeps only the first operator of a chain. */
Operator operator_after(const Node *comparison, uint32_t place)
{
    Span gap = {comparison->kids[place]->outer.end, comparison->kids[place + 1]->outer.start};
    const char *text = tree_text(tree_of(comparison), gap);

    text += strspn(text, " \t\r\n\\");
    text = text_slice(arena_of(comparison), text, strspn(text, "<>=!"));
    for (Operator op = OP_LESS; op <= OP_NOT_EQUAL; op++)
        if (text_equal(text, operator_text(op)))
            return op;
    return OP_NONE;
}

/* Whether it only compares indices, and integers that the nest already relies on. */
static bool cannot_raise(Lowering *self, const Expr *test)
{
    size_t known = self->nest->variables.count;
    bool is_safe = !reads_elements(test) &&
                   (test->kind == E_COMPARE || test->kind == E_LOGICAL || test->kind == E_NOT);
    Linear form;

    vec_each(kid, test->kids)
        is_safe = is_safe && (test->kind == E_COMPARE ? affine_form(self, *kid, &form)
                                                      : cannot_raise(self, *kid));
    is_safe &= self->nest->variables.count == known;
    self->nest->variables.count = known;
    return is_safe;
}

static Expr *connect(Lowering *self, Operator op, Expr *left, Expr *right)
{
    Truth neutral = truth_of(op == OP_AND);

    if (settled(left) != MAYBE)
        return settled(left) == neutral ? right : left;
    if (settled(right) == neutral && is_truth_value(left))
        return left;
    if (settled(right) != MAYBE && cannot_raise(self, left))
        return right;
    return expr_pair(self->nest, E_LOGICAL, op, left, right);
}

static Expr *lower_chain(Lowering *self, const Node *node)
{
    Expr *left = lower_scalar(self, node->kids[0]), *result = NULL;

    for (uint32_t i = 1; i < node->count; i++) {
        Operator op = operator_after(node, i - 1);
        if (!op)
            return unsupported(self, node);
        if (result)
            enter_side(self, result, true, true);
        Expr *right = lower_scalar(self, node->kids[i]);
        if (result)
            leave_side(self);
        right = i + 1 < node->count ? name_value(self, right, "value") : right;
        Expr *link = settle(self, expr_pair(self->nest, E_COMPARE, op, left, right));
        result = result ? connect(self, OP_AND, result, link) : link;
        if (settled(result) == NO)
            break;
        left = right;
    }
    return result;
}

static Expr *lower_comparison(Lowering *self, const Node *node)
{
    if (node->count > 2)
        return lower_chain(self, node);
    if (node->op >= OP_IN)
        return unsupported(self, node);
    Expr *result = like_source(self, E_COMPARE, node);
    each_child(operand, node, 0)
        add_operand(self, result, operand, lower_expression(self, operand));
    result->is_boolean = true;
    return settle(self, result);
}

static Expr *lower_logical(Lowering *self, const Node *node)
{
    Expr *left = lower_test(self, node->kids[0]);

    if (settled(left) == truth_of(node->op == OP_OR))
        return left;
    /* `&` evaluates both sides, even where the first is the same for all passes. */
    enter_side(self, left, node->op == OP_AND, true);
    Expr *right = lower_test(self, node->kids[1]);
    leave_side(self);
    return connect(self, node->op, left, right);
}

static bool has_boolean_sides(const Expr *value)
{
    if (value->kind != E_LOGICAL)
        return value->is_boolean;
    return has_boolean_sides(value->kids.items[0]) && has_boolean_sides(value->kids.items[1]);
}

static Expr *lower_choice(Lowering *self, const Node *node)
{
    Expr *test = lower_test(self, node->kids[1]);

    if (settled(test) != MAYBE)
        return lower_expression(self, node->kids[settled(test) == YES ? 0 : 2]);
    enter_side(self, test, true, false);
    Expr *value = lower_expression(self, node->kids[0]);
    leave_side(self);
    enter_side(self, test, false, false);
    Expr *alternative = lower_expression(self, node->kids[2]);
    leave_side(self);
    return select_between(self, test, value, alternative);
}

static Expr *lower_unary(Lowering *self, const Node *node)
{
    Expr *operand = lower_expression(self, node->kids[0]);
    bool is_literal = node->op == OP_SUBTRACT && operand->kind == E_LITERAL &&
                      operand->source == node->kids[0] && !operand->is_boolean;

    if (is_literal)
        return like_source(self, E_LITERAL, node);
    return add_operand(self, like_source(self, E_UNARY, node), node->kids[0], operand);
}

static Expr *lower_literal(Lowering *self, const Node *node)
{
    Expr *literal = expr_new(self->nest, E_LITERAL, node);

    if (node->kind == N_NAME || node->kind == N_ATTRIBUTE || node->kind == N_CALL)
        is_in_sight(self, node);
    literal->is_boolean = node->kind == N_TRUE || node->kind == N_FALSE;
    self->nest->survey->has_complex |= node->kind == N_IMAGINARY;
    return literal;
}

/* `z.real`, which an array has too. */
static Expr *lower_attribute(Lowering *self, const Node *node)
{
    if (text_equal(node->name, "T"))
        return lower_transposed(self, node, node->kids[0]);
    if (!(member_traits(node->name) & MEMBER_PART))
        return unsupported(self, node);
    Expr *part = like_source(self, E_CALL, node), *whole = lower_scalar(self, node->kids[0]);
    part->function = F_PART;
    return add_operand(self, part, node->kids[0], whole);
}

/* `float("inf")` */
static bool is_infinity(const Node *node)
{
    const char *text = calls(node, PY_FLOAT) && node->count == 2 && node->kids[1]->kind == N_STRING
                           ? text_of(node->kids[1])
                           : "";

    return text_among(text, "'inf' '-inf' \"inf\" \"-inf\"");
}

Expr *lower_expression(Lowering *self, const Node *node)
{
    if (is_refused(self->nest) || (node->flags & IS_MISREAD))
        return unsupported(self, node);
    if ((node->kind >= N_INT && node->kind <= N_FALSE && node->kind != N_STRING) ||
        (qualified_name(node) && surely(value_of(node), K_FLOAT)))
        return lower_literal(self, node);
    if (is_infinity(node))
        return lower_literal(self, node);
    Expr *of_records = self->nest->records ? lower_about_records(self, node) : NULL;
    if (of_records)
        return of_records;
    if (renamed_object(self, node))
        return lower_field(self, node);
    if (node->kind == N_NAME && is_imported(self->nest, node) && !local_symbol(node))
        return lower_imported_number(self, node);
    if (is_input(self, node))
        return whole_input(self, node, 0);
    switch (node->kind) {
    case N_NAME:
        return lower_name(self, node);
    case N_ATTRIBUTE:
        return lower_attribute(self, node);
    case N_SUBSCRIPT:
        return lower_subscript(self, node);
    case N_CALL:
        return lower_call(self, node);
    case N_BINARY:
        return node->op == OP_MATMUL ? lower_product(self, node, node->kids[0], node->kids[1])
                                     : lower_binary(self, node);
    case N_UNARY:
        return lower_unary(self, node);
    case N_COMPARE:
        return lower_comparison(self, node);
    case N_NOT:
        return lower_test(self, node);
    case N_LOGICAL: {
        /* `x or y` is one of its operands, and not their truth. */
        Expr *result = lower_logical(self, node);
        return has_boolean_sides(result) ? result : unsupported(self, node);
    }
    case N_CHOICE:
        return lower_choice(self, node);
    default:
        return unsupported(self, node);
    }
}

Expr *lower_scalar(Lowering *self, const Node *node)
{
    Expr *value = lower_expression(self, node);

    return inner_rank(value->axes) ? unsupported(self, node) : value;
}

Expr *lower_test(Lowering *self, const Node *node)
{
    if (node->kind == N_LOGICAL)
        return lower_logical(self, node);
    if (node->kind != N_NOT)
        return lower_scalar(self, node);
    Expr *operand = lower_test(self, node->kids[0]);
    if (settled(operand) != MAYBE)
        return truth_literal(self, settled(operand) == NO);
    return expr_not(self->nest, operand);
}
