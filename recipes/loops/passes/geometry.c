#include "recipes/loops/passes/geometry.h"

static void find_extents(Geometry *self, const Expr *value)
{
    Nest *nest = self->nest;

    if (!inner_rank(value->axes))
        return;
    vec_each(subscript, value->subscripts) {
        int64_t stop;
        if (subscript->index)
            find_extents(self, subscript->index);
        if (subscript->kind != SUB_SLICE ||
            (subscript->limits[1] && expr_integer(subscript->limits[1], &stop) && stop >= 0 &&
             stop <= SHORT_ROW))
            continue;
        vec_push(nest->arena, &self->extents,
                 value->input && !subscript->is_window
                     ? length_of(nest, value->input, subscript->axis)
                     : subscript->form);
    }
    if (value->definition)
        find_extents(self, value->definition);
    vec_each(kid, value->kids)
        find_extents(self, *kid);
}

static Linear source_form(Nest *nest, const Node *node)
{
    int64_t number;

    if (node_integer(tree_of(node), node, &number))
        return linear_constant(number);
    if (node->kind == N_BINARY && node->op <= OP_SUBTRACT)
        return linear_add(source_form(nest, node->kids[0]), source_form(nest, node->kids[1]),
                          node->op == OP_ADD ? 1 : -1);
    return linear_variable(nest_variable(nest, (Variable){V_NUMBER, .node = node}));
}

static void find_quotients(Geometry *self)
{
    for (size_t i = 0; i < self->own_variables; i++) {
        const Node *node = self->nest->variables.items[i].node;
        int64_t divisor;
        if (node_is(node, N_BINARY) && node->op == OP_FLOOR_DIVIDE && is_plain_arithmetic(node) &&
            node_integer(tree_of(node), node->kids[1], &divisor) && divisor > 0)
            vec_push(self->nest->arena, &self->quotients,
                     (Quotient){(int)i, source_form(self->nest, node->kids[0]), divisor});
    }
}

static bool is_outer_index(const Geometry *self, size_t variable)
{
    vec_each(outer, self->outer)
        if (outer->variable == (int)variable)
            return true;
    return false;
}

static bool holds_throughout(const Node *node, const Node *loop, bool is_number)
{
    StepList steps = steps_of_loop(loop);

    each_node(part, tree_of(node), node)
        if (is_number && part->kind == N_SUBSCRIPT && !text_equal(part->kids[0]->name, "shape"))
            return false;
    vec_each(step, steps)
        if (may_rebind(*step, node))
            return false;
    return is_plain_arithmetic(node);
}

/* The variable that is the loop's index, if every other one is the same on all its passes. */
static int sole_changing(const Geometry *self, const Node *loop)
{
    const Symbol *index = loop->kids[TARGET]->symbol;
    int found = -1;

    for (size_t i = 0; i < self->nest->variables.count; i++) {
        Variable variable = self->nest->variables.items[i];
        if (variable.loop || variable.narrowed || is_outer_index(self, i))
            continue;
        if (node_is(variable.node, N_NAME) && variable.node->symbol == index)
            found = (int)i;
        else if (!holds_throughout(variable.node ? variable.node : variable.array->node, loop,
                                   variable.node))
            return -1;
    }
    return found;
}

static bool add_outer_loop(Geometry *self)
{
    const Node *loop = self->outermost->parent->parent;
    int64_t step = 1;

    if (loop->kind != N_FOR || self->outermost->parent != loop->kids[BODY] ||
        loop->kids[TARGET]->kind != N_NAME)
        return false;
    Range range = read_header(loop).range;
    if (!range.call || range.is_numpy || range.is_cut || jump_in(loop->kids[BODY], loop) ||
        binds_symbol(loop->kids[BODY], loop->kids[TARGET]->symbol) ||
        mentions_symbol(range.call, loop->kids[TARGET]->symbol) ||
        (range.step && (!node_integer(tree_of(loop), range.step, &step) || step * step != 1)))
        return false;
    each_child(bound, range.call, 1)
        if (!holds_throughout(bound, loop, true))
            return false;
    OuterLoop outer = {sole_changing(self, loop), {0}, {0}};
    if (outer.variable < 0)
        return false;
    Linear first = range.start ? source_form(self->nest, range.start) : linear_constant(0);
    Linear beyond = source_form(self->nest, range.stop);
    outer.start = step > 0 ? first : linear_shift(beyond, 1);
    outer.stop = step > 0 ? beyond : linear_shift(first, 1);
    vec_push(self->nest->arena, &self->outer, outer);
    self->outermost = loop;
    return true;
}

static int place_of(Geometry *self, Operand operand)
{
    vec_each(known, self->operands)
        if (known->node == operand.node)
            return (int)(known - self->operands.items);
    vec_push(self->nest->arena, &self->operands, operand);
    return (int)self->operands.count - 1;
}

static void list_operands(Geometry *self)
{
    for (size_t i = 0; i < self->nest->variables.count; i++) {
        Variable variable = self->nest->variables.items[i];
        int place = -1;
        if (variable.kind == V_LENGTH)
            place = place_of(self, ON_ENTRY(variable.array->node));
        else if (variable.kind == V_NUMBER && !is_outer_index(self, i))
            place =
                place_of(self, (Operand){variable.node, is_plain_arithmetic(variable.node), true});
        vec_push(self->nest->arena, &self->places, place);
    }
}

Geometry *geometry_of(Nest *nest)
{
    Geometry *self = arena_one(nest->arena, Geometry);

    *self = (Geometry){.nest = nest, .outermost = nest->root};
    vec_each(touch, nest->touches)
        vec_each(subscript, touch->access->subscripts)
            if ((subscript->is_affine || is_whole_slice(subscript)) &&
                touch->access->input->is_used)
                length_of(nest, touch->access->input, subscript->axis);
    vec_each(value, nest->oversized)
        find_extents(self, *value);
    self->rows = row_conditions(nest);
    vec_each(loop, nest->loops)
        if ((*loop)->step > 1)
            nest_variable(nest, (Variable){V_LAST, .loop = *loop});
    self->own_variables = nest->variables.count;
    find_quotients(self);
    while (add_outer_loop(self))
        continue;
    list_operands(self);
    return self;
}
