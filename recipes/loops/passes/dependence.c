/* Whether the statements may run for all passes of the vector loops at once.
 *
 * The new code is ordered by the loops that stay and then by the text, and each statement reads all
 * that it needs before it writes. That is wrong only if two touches of one element, one of them a
 * write, change places. For each way in which they could, the subscripts and bounds make an affine
 * system, which must have no solution whatever the sizes are. */
#include "recipes/loops/ir/nest.h"
#include "rewrite/analysis/bounds.h"

/* Added to the numbers of the later touch's indices. */
enum { LATER = 1 << 16 };

typedef struct {
    Nest *nest;
    const Touch *first, *second; /* in the original order */
    const Loop *common[MAX_LOOPS];
    int depth;
    System system;
} Pair;

static Linear element_at(Nest *nest, const Expr *access, const Subscript *subscript)
{
    Linear form = subscript->form;

    /* Of any other subscript of a written array, a condition says that it is not negative. */
    if (linear_is_constant(form) && form.constant < 0)
        return linear_add(form, length_of(nest, access->input, subscript->axis), 1);
    return form;
}

static void equate_elements(Pair *self)
{
    const Expr *a = self->first->access, *b = self->second->access;

    vec_each(mine, a->subscripts)
        vec_each(theirs, b->subscripts)
            if (mine->axis == theirs->axis && mine->is_affine && theirs->is_affine)
                system_equate(&self->system, element_at(self->nest, a, mine),
                              rename_indices(self->nest, element_at(self->nest, b, theirs), LATER));
}

/* `a[0, 0]` is not `a[i, k]` where the source keeps `k` above zero. */
static void bound_numbers(Pair *self)
{
    const Nest *nest = self->nest;

    for (size_t i = 0; i < nest->variables.count; i++) {
        Bounds bounds = number_bounds(nest, nest->variables.items[i].node);
        if (bounds.least > INT64_MIN)
            system_at_most(&self->system, linear_constant(bounds.least), linear_variable((int)i));
    }
}

static void set_up(Pair *self)
{
    const Loop *mine = self->first->statement->loop, *theirs = self->second->statement->loop;

    self->system.count = self->depth = 0;
    equate_elements(self);
    bound_numbers(self);
    vec_each(loop, self->nest->loops) {
        if (is_around(*loop, mine))
            constrain_to_loop(self->nest, &self->system, *loop, 0);
        if (is_around(*loop, theirs))
            constrain_to_loop(self->nest, &self->system, *loop, LATER);
        if (is_around(*loop, mine) && is_around(*loop, theirs))
            self->common[self->depth++] = *loop;
    }
}

/* Adds that the first touch is on an earlier (-1), the same (0) or a later (1) pass. */
static void order_passes(Pair *self, const Loop *loop, int order)
{
    Linear first = linear_variable(loop->variable),
           second = linear_variable(loop->variable + LATER);

    if (!order)
        system_equate(&self->system, first, second);
    else if ((order < 0) != loop->descends)
        system_below(&self->system, first, second);
    else
        system_below(&self->system, second, first);
}

static bool allows_order(Pair *self, const Loop *loop, int order)
{
    int count = self->system.count;

    order_passes(self, loop, order);
    bool allowed = system_may_hold(&self->system);
    self->system.count = count;
    return allowed;
}

static bool is_own_total(const Touch *touch, Axes axis)
{
    const Statement *statement = touch->statement;

    if (!(statement->folds & axis) || statement->kind != S_STORE)
        return false;
    return touch->writes || touch->access == statement->total;
}

/* Whether the order of the two does not matter between passes of this loop. */
static bool commute(const Pair *self, Axes axis)
{
    const Statement *first = self->first->statement, *second = self->second->statement;

    if (is_own_total(self->first, axis) && is_own_total(self->second, axis))
        return first == second ||
               (first->value->kind == E_BINARY && second->value->kind == E_BINARY &&
                (first->value->op == OP_MULTIPLY) == (second->value->op == OP_MULTIPLY));
    /* A store that every pass repeats comes again on the other's pass, and is judged there. */
    return self->first->writes && self->second->writes && !first->folds &&
           !(self->first->access->axes & axis);
}

/* Given that the vector loop at `level` is the first to tell the two apart. */
static bool may_swap_within(Pair *self, int level)
{
    const Statement *first = self->first->statement, *second = self->second->statement;

    for (int inner = level + 1; inner < self->depth; inner++) {
        if (self->common[inner]->is_vector)
            continue;
        if (allows_order(self, self->common[inner], 1))
            return true;
        order_passes(self, self->common[inner], 0);
    }
    return (first->position > second->position || (first == second && self->first->writes)) &&
           system_may_hold(&self->system);
}

/* Whether the first may be in an earlier row, and yet not on an earlier diagonal. */
static bool may_cross_diagonals(Pair *self)
{
    Linear diagonal = linear_add(linear_variable(self->common[0]->variable),
                                 linear_variable(self->common[1]->variable), 1);

    system_at_most(&self->system, rename_indices(self->nest, diagonal, LATER), diagonal);
    return allows_order(self, self->common[0], -1);
}

static bool may_swap(Pair *self)
{
    if (self->nest->scheme.is_wavefront)
        return self->depth == 2 && may_cross_diagonals(self);
    for (int level = 0; level < self->depth; level++) {
        const Loop *loop = self->common[level];
        int count = self->system.count;
        if (loop->is_vector && !commute(self, axis_of(loop))) {
            order_passes(self, loop, -1);
            if (may_swap_within(self, level))
                return true;
        }
        self->system.count = count;
        order_passes(self, loop, 0);
    }
    return false;
}

/* The first is in the part of a split loop that will run last. */
static bool may_cross_split(Pair *self)
{
    const Loop *root = self->nest->top->loop;

    return allows_order(self, root, -1) ||
           (self->first->statement->source->id < self->second->statement->source->id &&
            allows_order(self, root, 0));
}

static const char *describe(const Touch *touch)
{
    return brief_text(touch->access->source ? touch->access->source : touch->access->input->node);
}

static void report(const Pair *self)
{
    const Node *line = self->second->statement->source;
    const char *later = describe(self->second), *earlier = describe(self->first);

    if (!self->second->writes)
        refuse(self->nest, INDEPENDENT, line,
               "reads `%s`, which an earlier pass may have set as `%s`", later, earlier);
    else
        refuse(self->nest, INDEPENDENT, line,
               "overwrites `%s`, which an earlier pass may have %s as `%s`", later,
               self->first->writes ? "set" : "read", earlier);
}

static bool is_own_scatter(const Touch *touch)
{
    return (touch->statement->is_scatter || touch->statement->is_alone) &&
           (touch->writes || touch->access == touch->statement->total);
}

/* A loop that stays within one that does not comes to run outside it. */
static bool is_interchanged(const Statement *statement)
{
    bool is_kept = false;

    for (const Loop *loop = statement->loop; loop; loop = loop->parent) {
        if (is_kept && loop->is_vector)
            return true;
        is_kept |= !loop->is_vector;
    }
    return false;
}

static bool scatter_in_any_order(const Pair *self)
{
    const Statement *first = self->first->statement, *second = self->second->statement;

    return is_own_scatter(self->first) && is_own_scatter(self->second) &&
           ((first->is_update && second->is_update) ||
            (first == second && (first->value->kind == E_LITERAL || !is_interchanged(first))));
}

static void check_pair(Pair *self)
{
    bool first_stays = self->first->statement->kind == S_KEPT;
    bool second_stays = self->second->statement->kind == S_KEPT;

    if (first_stays ? second_stays || self->nest->scheme.moves_after
                    : second_stays && !self->nest->scheme.moves_after)
        return;
    if (scatter_in_any_order(self))
        return;
    set_up(self);
    if (self->first->statement->is_alone || self->second->statement->is_alone ||
        (first_stays != second_stays ? may_cross_split(self) : may_swap(self)))
        report(self);
}

void check_dependences(Nest *self)
{
    Pair *pair = &(Pair){.nest = self};

    /* A value that flows from pass to pass is the reason most worth telling. */
    for (int flows = 1; flows >= 0; flows--)
        vec_each(first, self->touches)
            vec_each(second, self->touches) {
                if (is_refused(self))
                    return;
                if (first->access->input != second->access->input || !first->access->input->rank ||
                    !(first->writes || second->writes) || flows != !second->writes)
                    continue;
                pair->first = first;
                pair->second = second;
                check_pair(pair);
            }
}
