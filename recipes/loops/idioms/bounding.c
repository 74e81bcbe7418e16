/* Tests that keep a subscript in bounds. One around the whole body shortens the ranges, so that
 * slices will do. Under any other, the passes that skip the read are given an element that exists.
 *
 *     for i in range(n):                    i_start, i_stop = max(0, -k), min(n, n - k)
 *         if 0 <= i + k < n:          ->    out[i_start + k:i_stop + k] = a[i_start:i_stop]
 *             out[i + k] = a[i]
 */
#include "recipes/loops/idioms/idiom.h"

/* Adds forms that are at least zero where the test comes out so. Returns whether they say all. */
static bool add_limits(Lowering *self, Expr *test, bool holds, LinearList *limits)
{
    Expr **kids = test->kids.items;
    size_t known = self->nest->variables.count;
    Linear left, right;

    if (test->kind == E_TEMP && test->definition)
        return add_limits(self, test->definition, holds, limits);
    if (test->kind == E_NOT)
        return add_limits(self, kids[0], !holds, limits);
    if (test->kind == E_LOGICAL && holds == (test->op == OP_AND)) {
        bool is_whole = add_limits(self, kids[0], holds, limits);
        return add_limits(self, kids[1], holds, limits) && is_whole;
    }
    if (test->kind != E_COMPARE || test->op >= OP_EQUAL || !varies(test))
        return false;
    if (!affine_form(self, kids[0], &left) || !affine_form(self, kids[1], &right)) {
        self->nest->variables.count = known;
        return false;
    }
    bool is_less = (test->op <= OP_LESS_EQUAL) == holds;
    bool is_strict = (test->op == OP_LESS || test->op == OP_GREATER) == holds;
    Linear room = is_less ? linear_add(right, left, -1) : linear_add(left, right, -1);
    vec_push(self->arena, limits, linear_shift(room, -is_strict));
    return !room.broken;
}

bool is_about_positions(const Node *node)
{
    if (is_size(node) || node->kind == N_INT || node->kind == N_NAME || node->kind == N_ATTRIBUTE)
        return true;
    if (node->kind != N_COMPARE && node->kind != N_TUPLE && node->kind != N_UNARY &&
        (node->kind != N_BINARY || node->op > OP_MULTIPLY))
        return false;
    each_child(part, node, 0)
        if (!is_about_positions(part))
            return false;
    return true;
}

/* Whether a pass does nothing before the statement but name positions, and with `is_last` nothing
 * after it. */
static bool fills_the_pass(const Node *statement, const Loop *loop, bool is_last)
{
    if (statement->parent != loop->node->kids[BODY] || (is_last && node_sibling(statement, 1)))
        return false;
    for (const Node *at = node_sibling(statement, -1); at; at = node_sibling(at, -1)) {
        const Node *target = assignment_target(at);
        if (!target || target->kind == N_ATTRIBUTE || !is_about_positions(target) ||
            !is_about_positions(at->kids[0]) ||
            (target->symbol && mentions_symbol(at->kids[0], target->symbol)))
            return false;
    }
    return true;
}

static void tighten(Nest *nest, Loop *loop, Linear end, bool is_stop)
{
    Linear *bound = is_stop ? &loop->stop : &loop->start;
    int64_t distance;

    if (linear_distance(end, *bound, &distance)) {
        *bound = (distance < 0) == is_stop ? end : *bound;
        return;
    }
    if (!loop->ends[is_stop].count) {
        vec_push(nest->arena, &loop->ends[is_stop], *bound);
        *bound = linear_variable(
            nest_variable(nest, (Variable){V_END, .narrowed = loop, .axis = is_stop}));
    }
    vec_push(nest->arena, &loop->ends[is_stop], end);
}

static bool narrow(Lowering *self, Linear limit, Axes free)
{
    Loop *loop = swept_by(self->nest, limit);
    int64_t factor = loop ? linear_factor(limit, loop->variable) : 0;

    if (factor * factor != 1 || !(free & axis_of(loop)) || loop->step != 1)
        return false;
    Linear rest = linear_substitute(limit, loop->variable, linear_constant(0));
    if (has_index(self->nest, rest) || has_index(self->nest, loop->start) ||
        has_index(self->nest, loop->stop))
        return false;
    tighten(self->nest, loop,
            factor > 0 ? linear_add(linear_constant(0), rest, -1) : linear_shift(rest, 1),
            factor < 0);
    self->nest->is_narrowed = true;
    return true;
}

/* Returns whether the test is used up, so that what comes after it in an `and` may follow. */
static bool narrow_by(Lowering *self, const Node *test, bool holds, Axes free)
{
    LinearList limits = {0};

    if (test->kind == N_NOT)
        return narrow_by(self, test->kids[0], !holds, free);
    if (test->kind == N_LOGICAL)
        return holds == (test->op == OP_AND) && narrow_by(self, test->kids[0], holds, free) &&
               narrow_by(self, test->kids[1], holds, free);
    Expr *lowered = is_about_positions(test) ? lower_on_trial(self, test, lower_test) : NULL;
    bool is_whole = lowered && add_limits(self, lowered, holds, &limits);
    for (size_t i = 0; is_whole && i < limits.count; i++)
        is_whole = narrow(self, limits.items[i], free);
    return is_whole;
}

void narrow_loops(Lowering *self, const Node *statement, bool goes_on_if)
{
    const Node *at = statement;
    Axes free = 0;

    if (self->nest->scheme.bounding != BY_NARROWING || self->helper_depth)
        return;
    for (const Loop *loop = self->loop; loop && loop->is_vector; loop = loop->parent) {
        /* `if a: if b:` is `if a and b:`, once `a` is settled. */
        while (goes_on_if && !self->nest->path && at->parent->count == 1 &&
               at->parent->parent->kind == N_IF && !at->parent->parent->kids[ELSE])
            at = at->parent->parent;
        if (at != loop->node && !fills_the_pass(at, loop, goes_on_if || at != statement))
            break;
        free |= axis_of(loop);
        at = loop->node;
    }
    if (free)
        narrow_by(self, statement->kids[HEAD], goes_on_if, free);
}

/* Whether the tests on the way bound an affine subscript, which then keeps its ends. */
static bool find_ends(Lowering *self, Subscript *subscript)
{
    Linear form = subscript->form;
    LinearList limits = {0};
    bool found = false;

    subscript->least = subscript->most = form;
    for (const Path *side = self->nest->path; side; side = side->outer)
        add_limits(self, side->test, side->is_taken, &limits);
    vec_each(limit, limits)
        for (int sign = -1; sign <= 1; sign += 2) {
            Linear end = linear_add(form, *limit, sign);
            if (end.broken || has_index(self->nest, end))
                continue;
            *(sign < 0 ? &subscript->least : &subscript->most) = end;
            found = true;
        }
    return found;
}

static Expr *reached(Lowering *self, const Path *side)
{
    if (!side)
        return NULL;
    Expr *outer = reached(self, side->outer);
    if (!side->is_speculative)
        return outer;
    Expr *test = side->is_taken ? side->test : expr_not(self->nest, side->test);
    return outer ? expr_pair(self->nest, E_LOGICAL, OP_AND, outer, test) : test;
}

void make_harmless(Lowering *self, Expr *access, Subscript *subscript)
{
    Nest *nest = self->nest;

    if (!self->speculation || self->may_overreach || is_target(self, access) ||
        subscript->is_masked || subscript->shift)
        return;
    if (!subscript->is_affine) {
        subscript->index = select_between(self, reached(self, nest->path), subscript->index,
                                          expr_literal(nest, "0"));
        subscript->kind = varies(subscript->index) ? SUB_GATHER : SUB_FIXED;
        subscript->is_masked = true;
        access->may_warn |= subscript->index->may_warn;
        if (subscript->index->size > MAX_SIZE)
            refuse(nest, HAS_ARRAY_FORM, self->statement, "would become too long to read");
    } else if (nest->scheme.bounding == BY_CLIPPING && varies(subscript->index) &&
               (subscript->form.count > 1 || subscript->form.constant) &&
               find_ends(self, subscript)) {
        subscript->kind = SUB_GATHER;
        subscript->is_clipped = nest->is_clipped = true;
    } else {
        return;
    }
    vec_push(self->arena, &nest->inequalities,
             (Equality){linear_constant(1), length_of(nest, access->input, subscript->axis)});
}
