/* Tests that single out a loop's first or last pass: `if i == 0`. Those passes are written out on
 * their own, so that the rest need no selection, and never reach beyond an array's ends. */
#include "recipes/loops/ir/lower.h"

static Truth negation(Truth truth)
{
    return (Truth)(YES - truth);
}

static Truth is_below(System *system, Linear a, Linear b)
{
    if (!system_allows_below(system, a, b))
        return NO;
    return system_allows_below(system, b, linear_shift(a, 1)) ? MAYBE : YES;
}

static Truth compare(System *system, Operator op, Linear a, Linear b)
{
    Truth less = is_below(system, a, b), greater = is_below(system, b, a);

    switch (op) {
    case OP_LESS:
        return less;
    case OP_GREATER:
        return greater;
    case OP_LESS_EQUAL:
        return negation(greater);
    case OP_GREATER_EQUAL:
        return negation(less);
    case OP_EQUAL:
        return negation(truth_or(less, greater));
    default:
        return truth_or(less, greater);
    }
}

/* Its outcome on all the passes that are being lowered. */
static Truth outcome_of(Lowering *self, Operator op, Expr *left, Expr *right)
{
    size_t known = self->nest->variables.count;
    Truth truth = MAYBE;
    System system;
    Linear a, b;

    system.count = 0;
    for (const Loop *loop = self->loop; loop; loop = loop->parent)
        constrain_to_loop(self->nest, &system, loop, 0);
    vec_each(span, self->interiors)
        system_below(&system, linear_constant(0), *span);
    if (affine_form(self, left, &a) && affine_form(self, right, &b))
        truth = compare(&system, op, a, b);
    /* Or a condition would say that they are integers. */
    if (truth == MAYBE)
        self->nest->variables.count = known;
    return truth;
}

Expr *truth_literal(Lowering *self, bool holds)
{
    Expr *literal = expr_literal(self->nest, holds ? "True" : "False");

    literal->is_boolean = true;
    return literal;
}

Truth settled(const Expr *test)
{
    if (test->kind != E_LITERAL || !test->is_boolean || test->source)
        return MAYBE;
    return truth_of(text_equal(test->name, "True"));
}

Expr *settle(Lowering *self, Expr *comparison)
{
    Expr **sides = comparison->kids.items;
    Truth truth = (self->interiors.count || self->nest->is_narrowed ||
                   (self->unrollings && !varies(comparison) && !comparison->is_closed)) &&
                          !self->keeps_text
                      ? outcome_of(self, comparison->op, sides[0], sides[1])
                      : MAYBE;

    return truth == MAYBE ? comparison : truth_literal(self, truth == YES);
}

static bool is_simple(Lowering *self, const Node *node, const Symbol *index)
{
    if (node->kind == N_BINARY && node->op <= OP_SUBTRACT)
        return is_simple(self, node->kids[0], index) && is_simple(self, node->kids[1], index);
    return node->kind == N_INT || node->symbol == index || is_input(self, node);
}

static bool is_settled_without(Lowering *self, Operator op, Expr *const *sides, Ends ends)
{
    Loop *loop = self->loop, whole = *loop;

    loop->start = linear_shift(loop->start, ends & FIRST_PASS ? 1 : 0);
    loop->stop = linear_shift(loop->stop, ends & LAST_PASS ? -1 : 0);
    bool is_settled = outcome_of(self, op, sides[0], sides[1]) != MAYBE;
    *loop = whole;
    return is_settled;
}

static Ends ends_in(Lowering *self, const Node *comparison, uint32_t place)
{
    const Symbol *index = self->loop->node->kids[TARGET]->symbol;
    Node *const *nodes = comparison->kids + place;
    Operator op = operator_after(comparison, place);

    if (!op || !is_simple(self, nodes[0], index) || !is_simple(self, nodes[1], index) ||
        !(mentions_symbol(nodes[0], index) || mentions_symbol(nodes[1], index)))
        return 0;
    Expr *sides[] = {lower_expression(self, nodes[0]), lower_expression(self, nodes[1])};
    for (Ends ends = 0; ends <= LAST_PASS; ends++)
        if (is_settled_without(self, op, sides, ends))
            return ends;
    return 0;
}

/* In `i == 0 or j == 0`, once the pass for `i == 0` stands alone. */
static bool is_moot(Lowering *self, const Node *comparison)
{
    const Node *whole = comparison;
    bool is_plain = true;

    while (whole->parent->kind == N_LOGICAL)
        whole = whole->parent;
    each_node(node, tree_of(whole), whole) {
        const Meaning *meaning = node->kind == N_NAME ? meaning_of(self, node->symbol) : NULL;
        if (node->kind == N_NAME && !is_input(self, node))
            is_plain &= meaning && meaning->value && meaning->value->kind != E_TEMP;
        is_plain &= node->kind != N_CALL && node->kind != N_SUBSCRIPT;
    }
    return whole != comparison && is_plain && settled(lower_test(self, whole)) != MAYBE;
}

Ends ends_to_peel(Lowering *self)
{
    const Loop *loop = self->loop;
    Ends ends = 0;

    if (!self->nest->scheme.peels || self->helper_depth || !loop->is_vector ||
        !plain_range(loop->node).call || loop->descends || loop->step != 1 || loop->is_numpy_range)
        return 0;
    each_node(node, tree_of(loop->node), loop->node->kids[BODY])
        for (uint32_t i = 0; node->kind == N_COMPARE && i + 1 < node->count; i++)
            ends |= is_moot(self, node) ? 0 : ends_in(self, node, i);
    return ends;
}

void lower_one_pass(Lowering *self, const Node *loop, Linear index)
{
    Expr *position = expr_new(self->nest, E_POSITION, NULL);

    position->form = index;
    define(self, (Meaning){loop->kids[TARGET]->symbol, position, .argument = NULL});
    lower_block(self, statements_of(loop->kids[BODY]), true);
}
