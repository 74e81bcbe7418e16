/* When a pass works on rows, NumPy raises if their lengths do not agree, and the array form raises
 * in the same way. These are the conditions under which neither does. */
#include "recipes/loops/idioms/idiom.h"

static const Linear UNTOLD = {.broken = true};

struct RowWalk {
    Nest *nest;
    const Statement *statement;
    Extents *temps;
    RowConditionList found;
};

static Extents extents_of(RowWalk *self, const Expr *value);

Linear extent_at(Extents self, int axis)
{
    return self.has[axis] ? self.lengths[axis] : linear_constant(1);
}

static void add_condition(RowWalk *self, Linear a, Linear b, bool is_silent)
{
    int64_t distance;

    if (!linear_distance(a, b, &distance) || distance > 0)
        vec_push(self->nest->arena, &self->found, (RowCondition){a, b, self->statement, is_silent});
}

static void at_most(RowWalk *self, Linear a, Linear b)
{
    add_condition(self, a, b, false);
}

void rows_demand(RowWalk *self, Linear small, Linear large)
{
    add_condition(self, small, large, true);
}

void rows_equate(RowWalk *self, Linear a, Linear b)
{
    at_most(self, a, b);
    at_most(self, b, a);
}

static Extents broadcast(RowWalk *self, Extents a, Extents b)
{
    for (int axis = 0; axis < MAX_INNER; axis++) {
        if (a.has[axis] && b.has[axis])
            rows_equate(self, a.lengths[axis], b.lengths[axis]);
        else if (b.has[axis])
            a.lengths[axis] = b.lengths[axis];
        a.has[axis] |= b.has[axis];
    }
    return a;
}

static Linear form_of(const RowWalk *self, Expr *value)
{
    Lowering lowering = {.nest = self->nest, .arena = self->nest->arena};
    Linear form;

    return affine_form(&lowering, value, &form) ? form : UNTOLD;
}

/* Where a slice starts or stops, given that it is not clipped. */
static Linear limit_of(RowWalk *self, Expr *limit, Linear otherwise, Linear length)
{
    Linear form = limit ? form_of(self, limit) : otherwise;

    if (limit && linear_is_constant(form) && form.constant < 0)
        return linear_add(length, form, 1);
    if (limit) {
        at_most(self, linear_constant(0), form);
        at_most(self, form, length);
    }
    return form;
}

Linear rows_cut(RowWalk *self, Expr *start, Expr *stop, Linear length)
{
    Linear first = limit_of(self, start, linear_constant(0), length);
    Linear beyond = limit_of(self, stop, length, length);

    if (start || stop) {
        at_most(self, linear_constant(0), first);
        at_most(self, first, beyond);
    }
    return linear_add(beyond, first, -1);
}

void rows_index(RowWalk *self, Expr *index, Linear length)
{
    Linear place = form_of(self, index);

    at_most(self, linear_add(linear_constant(0), length, -1), place);
    at_most(self, linear_shift(place, 1), length);
}

static Linear window_width(RowWalk *self, const Subscript *window, Linear length)
{
    rows_demand(self, linear_constant(1), window->form);
    rows_demand(self, linear_constant(0), window->least);
    rows_demand(self, linear_add(window->least, window->form, 1), length);
    return window->form;
}

static Extents access_extents(RowWalk *self, const Expr *access)
{
    Extents extents = {0};
    int axis = inner_rank(access->axes);

    vec_each(subscript, access->subscripts) {
        Extents positions = subscript->index ? extents_of(self, subscript->index) : (Extents){0};
        if (subscript->index && inner_rank(subscript->index->axes)) {
            extents.lengths[--axis] = extent_at(positions, 0);
            extents.has[axis] = true;
        }
        axis -= subscript->kind >= SUB_SLICE;
        if (subscript->kind != SUB_SLICE || axis < 0 || !access->input->is_used)
            continue;
        Linear length = length_of(self->nest, access->input, subscript->axis);
        length = subscript->is_window
                     ? window_width(self, subscript, length)
                     : rows_cut(self, subscript->limits[0], subscript->limits[1], length);
        extents.lengths[axis] = subscript->limits[2] ? UNTOLD : length;
        extents.has[axis] = true;
    }
    return extents;
}

static void check_part(RowWalk *self, const Expr *part)
{
    Extents whole = extents_of(self, part->kids.items[0]);

    for (size_t i = 1; i < part->kids.count; i++)
        rows_index(self, part->kids.items[i], extent_at(whole, (int)(part->kids.count - 1 - i)));
}

static Extents product_extents(RowWalk *self, const Expr *product)
{
    Extents vector = extents_of(self, product->kids.items[0]);
    Extents matrix = extents_of(self, product->kids.items[1]);
    int inner = product->op != OP_MATMUL;

    rows_equate(self, vector.has[0] ? vector.lengths[0] : UNTOLD,
                matrix.has[inner] ? matrix.lengths[inner] : UNTOLD);
    return (Extents){{matrix.lengths[!inner]}, {matrix.has[!inner]}};
}

static Extents filled_extents(RowWalk *self, const Expr *filled)
{
    Extents extents = {0};
    size_t axis = filled->subscripts.count;

    vec_each(subscript, filled->subscripts) {
        at_most(self, linear_constant(0), subscript->form);
        extents.lengths[--axis] = subscript->form;
        extents.has[axis] = true;
    }
    return extents;
}

static Extents extents_of(RowWalk *self, const Expr *value)
{
    Extents extents = {0};

    switch (value->kind) {
    case E_ACCESS:
        return access_extents(self, value);
    case E_TEMP:
        return self->temps[value->temp->place];
    case E_PART:
        check_part(self, value);
        return extents;
    case E_HELPER:
        return extents_of(self, value->definition);
    case E_MATVEC:
        return product_extents(self, value);
    case E_FILLED:
        return filled_extents(self, value);
    case E_IDIOM:
        if (value->idiom->extents) {
            Extents operands[MAX_OPERANDS];
            for (size_t i = 0; i < value->kids.count; i++)
                operands[i] = extents_of(self, value->kids.items[i]);
            return value->idiom->extents(self, value, operands);
        }
        break;
    case E_POSITION:
    case E_OPAQUE:
        return extents;
    default:
        break;
    }
    vec_each(kid, value->kids)
        extents = broadcast(self, extents, extents_of(self, *kid));
    if (value->kind == E_STACK) {
        extents.lengths[inner_rank(value->axes) - 1] = linear_constant((int64_t)value->kids.count);
        extents.has[inner_rank(value->axes) - 1] = true;
    }
    if (value->kind == E_IDIOM || !(value->over & INNER_AXES))
        return extents;
    /* The largest of no elements raises, and the builtin sum() of none is Python's 0. */
    for (int axis = inner_rank(value->axes); axis < MAX_INNER; axis++)
        if (extents.has[axis] &&
            ((value->row->traits & FN_EXTREME) || (value->kind == E_REDUCE && value->keeps_dtype)))
            at_most(self, linear_constant(1), extents.lengths[axis]);
    return (Extents){{extents.lengths[0]}, {extents.has[0] && inner_rank(value->axes)}};
}

static void walk_statement(Statement *statement, void *data)
{
    RowWalk *self = data;

    self->statement = statement;
    if (statement->kind == S_LOOP ||
        (statement->kind == S_SET && !statement->target->temp->is_read))
        return;
    Extents extents = extents_of(self, statement->value);
    if (statement->kind == S_STORE)
        broadcast(self, extents_of(self, statement->target), extents);
    if (statement->kind != S_SET)
        return;
    /* Which of a variable's values a later statement reads is not followed. */
    Extents *temp = &self->temps[statement->target->temp->place];
    *temp = broadcast(self, extents, *temp);
}

RowConditionList row_conditions(Nest *self)
{
    RowWalk walk = {self, .temps = arena_array(self->arena, Extents, self->temps.count)};

    each_statement(self->statements, walk_statement, &walk);
    return walk.found;
}
