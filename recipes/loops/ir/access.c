/* Subscripts: their affine forms, and whether each can become a slice. */
#include "recipes/loops/idioms/idiom.h"
#include "rewrite/library/target.h"

static bool may_raise(const Node *number)
{
    int64_t literal;

    each_node(node, tree_of(number), number)
        if (node->kind == N_BINARY && node->op > OP_MULTIPLY &&
            !(node_integer(tree_of(node), node->kids[1], &literal) && literal > 0))
            return true;
    return !is_plain_arithmetic(number);
}

/* A guard or a slice evaluates it whether or not the loop makes a pass, as only the header did. */
static bool as_number(Lowering *self, const Expr *value, Linear *out)
{
    const Node *node =
        value->kind == E_ACCESS && !value->input->rank ? value->input->node : value->source;

    if (!value->is_closed || value->axes || !node ||
        (may_raise(node) && !node_contains(header_of(self->nest), node)))
        return false;
    *out = linear_variable(nest_variable(self->nest, (Variable){V_NUMBER, .node = node}));
    return true;
}

static bool affine_operation(Lowering *self, Expr *value, Linear *out)
{
    bool is_unary = value->kind == E_UNARY;
    Linear left = {0}, right;

    if (value->op != OP_ADD && value->op != OP_SUBTRACT && value->op != OP_MULTIPLY)
        return false;
    if ((!is_unary && !affine_form(self, value->kids.items[0], &left)) ||
        !affine_form(self, value->kids.items[!is_unary], &right))
        return false;
    if (value->op != OP_MULTIPLY)
        *out = linear_add(left, right, value->op == OP_ADD ? 1 : -1);
    else if (linear_is_constant(left))
        *out = linear_add(linear_constant(0), right, left.constant);
    else if (linear_is_constant(right))
        *out = linear_add(linear_constant(0), left, right.constant);
    else
        return false;
    return !out->broken;
}

bool affine_form(Lowering *self, Expr *value, Linear *out)
{
    int64_t number;

    switch (value->kind) {
    case E_LITERAL:
        if (!expr_integer(value, &number))
            return false;
        *out = linear_constant(number);
        return true;
    case E_INDEX:
        *out = linear_variable(value->loop->variable);
        return true;
    case E_POSITION:
        *out = value->form;
        return true;
    case E_TEMP:
        return value->definition && affine_form(self, value->definition, out);
    case E_IDIOM:
        return !value->idiom->print && value->idiom != &WITHIN &&
               affine_form(self, value->kids.items[value->kids.count - 1], out);
    case E_BINARY:
    case E_UNARY:
        return affine_operation(self, value, out) || as_number(self, value, out);
    default:
        return as_number(self, value, out);
    }
}

/* Whether the source shows that it is negative on some pass, and so counts from the end. */
static bool wraps(const Subscript *subscript)
{
    const Loop *loop = subscript->loop;
    Linear first = linear_substitute(subscript->form, loop->variable, loop->start);

    return (linear_is_constant(first) && first.constant < 0) ||
           (subscript->form.count == 1 && subscript->form.terms[0].factor < 0 &&
            subscript->form.constant <= 0);
}

static SubscriptKind kind_of(Lowering *self, Subscript *subscript)
{
    subscript->loop = NULL;
    subscript->shift = 0;
    subscript->is_clipped = false;
    subscript->is_affine = affine_form(self, subscript->index, &subscript->form);
    if (!subscript->index->axes)
        return SUB_FIXED;
    if (self->nest->scheme.is_wavefront)
        return SUB_GATHER;
    for (int i = 0; subscript->is_affine && i < subscript->form.count; i++) {
        Loop *loop = self->nest->variables.items[subscript->form.terms[i].variable].loop;
        if (!loop || !loop->is_vector)
            continue;
        /* A table of positions is far slower than a loop over shifted slices. */
        if (subscript->loop)
            refuse(self->nest, HAS_ARRAY_FORM, self->statement,
                   "adds two indices in one subscript");
        subscript->loop = loop;
    }
    if (!subscript->loop || wraps(subscript))
        return SUB_GATHER;
    int64_t factor = linear_factor(subscript->form, subscript->loop->variable);
    if (factor * subscript->loop->step != 1 && !target_takes_steps(self->nest->target))
        return SUB_GATHER;
    if (subscript->loop->named_step && factor != 1)
        return SUB_GATHER;
    return factor > 0 || (factor == -1 && subscript->loop->step == 1) ? SUB_SWEEP : SUB_GATHER;
}

/* `u[(i + 1) % n]` or `u[i - 1]`, for every i of an axis that is n long. */
static bool find_roll(Lowering *self, Input *array, Subscript *subscript)
{
    Expr *index = subscript->index;
    Linear place = subscript->form, modulus;
    int64_t distance;

    while (index->kind == E_TEMP && index->definition)
        index = index->definition;
    bool has_modulus = index->kind == E_BINARY && index->op == OP_MODULO;
    if (has_modulus ? !affine_form(self, index->kids.items[0], &place)
                    : !subscript->is_affine || place.constant != -1)
        return false;
    if (place.count != 1 || place.terms[0].factor != 1 || !place.constant)
        return false;
    Loop *loop = self->nest->variables.items[place.terms[0].variable].loop;
    if (!loop || !loop->is_vector || loop->step != 1 || self->nest->scheme.bounding ||
        loop->start.count || loop->start.constant || is_in_blocks(self->nest, loop))
        return false;
    if (has_modulus && !(affine_form(self, index->kids.items[1], &modulus) &&
                         linear_distance(modulus, loop->stop, &distance) && !distance))
        return false;
    if (!has_length(self->nest, array, subscript->axis, loop->stop))
        return false;
    *subscript = (Subscript){SUB_SWEEP,
                             subscript->axis,
                             subscript->index,
                             .loop = loop,
                             .form = linear_variable(loop->variable),
                             .shift = place.constant,
                             .counts_from_end = true};
    return true;
}

/* NumPy keeps the axes of array subscripts in their place only if no slice parts them. */
static bool is_one_block(const Expr *access)
{
    int blocks = 0;
    bool inside = false;

    vec_each(subscript, access->subscripts) {
        bool is_advanced = subscript->kind == SUB_GATHER || subscript->kind == SUB_FIXED;
        blocks += is_advanced && !inside;
        inside = is_advanced;
    }
    return blocks == 1;
}

bool is_target(const Lowering *self, const Expr *access)
{
    const Node *at = self->target;

    while (node_is(at, N_SUBSCRIPT) && at != access->source)
        at = at->kids[0];
    return at && at == access->source;
}

static void check_index(Lowering *self, const Expr *access, const Subscript *subscript)
{
    const Expr *index = subscript->index;

    /* An array of positions may only come first, so that its axis does. */
    if ((inner_rank(index->axes) && (inner_rank(index->axes) > 1 || is_target(self, access) ||
                                     subscript != access->subscripts.items)) ||
        (subscript->kind == SUB_GATHER && index->firm != index->axes))
        refuse(self->nest, HAS_ARRAY_FORM, self->statement, "has an array for a subscript");
    if (subscript->is_affine || subscript->kind == SUB_SWEEP)
        return;
    if (self->speculation && !subscript->is_masked && !(is_target(self, access) && varies(index)))
        refuse(self->nest, "both branches are safe on every element", self->statement,
               "has a computed subscript under a test, which may be what keeps it in range");
    if (axes_around(self->loop) & ~index->axes)
        demand_a_pass(self);
}

Expr *classify(Lowering *self, Expr *access)
{
    Axes swept = 0, gathered = 0, repeated = 0;
    int inner = 0;

    vec_each(subscript, access->subscripts) {
        if (!subscript->index) {
            inner++;
            continue;
        }
        subscript->kind = kind_of(self, subscript);
        if (subscript->kind == SUB_GATHER && !is_target(self, access) &&
            !self->nest->scheme.is_wavefront)
            find_roll(self, access->input, subscript);
        make_harmless(self, access, subscript);
        if (subscript->kind == SUB_SWEEP) {
            repeated |= swept & axis_of(subscript->loop);
            swept |= axis_of(subscript->loop);
        } else {
            gathered |= subscript->index->axes;
        }
    }
    bool mixes = !repeated && !(swept & gathered) && (!gathered || is_one_block(access));
    inner += has_array_index(access);
    access->axes = inner_axes(inner);
    vec_each(subscript, access->subscripts) {
        if (subscript->kind == SUB_SWEEP && !mixes)
            subscript->kind = SUB_GATHER;
        if (!subscript->index)
            continue;
        access->axes |= subscript->kind == SUB_SWEEP ? axis_of(subscript->loop)
                                                     : subscript->index->axes & LOOP_AXES;
        check_index(self, access, subscript);
    }
    if (inner > MAX_INNER || (is_gathered(access) && !is_one_block(access)))
        refuse(self->nest, HAS_ARRAY_FORM, self->statement, "mixes slices and computed subscripts");
    access->firm = access->axes;
    return access;
}

static void set_index(Subscript *subscript, Expr *index)
{
    *subscript = (Subscript){SUB_FIXED, .axis = subscript->axis, .index = index};
}

Expr *element_of(Lowering *self, const Expr *access, Expr *index)
{
    Expr *element = expr_copy(self->nest, access);

    element->source = NULL;
    element->is_closed = false;
    vec_each(subscript, element->subscripts)
        if (is_whole_slice(subscript)) {
            set_index(subscript, index);
            break;
        }
    return classify(self, element);
}

static bool is_new_axis(const Node *index)
{
    return index->kind == N_NONE || text_equal(qualified_name(index), "numpy.newaxis");
}

static void set_slice(Lowering *self, Expr *access, Subscript *subscript, const Node *slice)
{
    subscript->is_implicit = false;
    for (uint32_t i = 0; i < slice->count && i < COUNT_OF(subscript->limits); i++) {
        if (!slice->kids[i])
            continue;
        subscript->limits[i] = lower_scalar(self, slice->kids[i]);
        access->is_closed &= subscript->limits[i]->is_closed;
    }
}

/* `a[place]`, where that is a tuple of positions. */
static Expr *index_by_tuple(Lowering *self, const Expr *base, const Node *node)
{
    Expr *places = lower_display(self, node->kids[1]), *access = expr_copy(self->nest, base);
    size_t next = 0;

    access->source = node;
    access->is_closed = false;
    vec_each(subscript, access->subscripts) {
        if (subscript->index || next == places->kids.count)
            continue;
        Expr *place = places->kids.items[next++];
        if (!is_whole_slice(subscript) || place->kind == E_TUPLE || inner_rank(place->axes))
            return unsupported(self, node);
        set_index(subscript, place);
    }
    return places->is_list || next < places->kids.count ? unsupported(self, node)
                                                        : classify(self, access);
}

Expr *take_rows(Lowering *self, const Node *call, const Node *array, const Node *places)
{
    Expr *access = expr_copy(self->nest, lower_factor(self, array));
    Expr *index = lower_expression(self, places);

    if (access->kind != E_ACCESS || !is_whole_slice(access->subscripts.items) || varies(access) ||
        inner_rank(index->axes) != 1)
        return unsupported(self, call);
    access->source = call;
    access->is_closed = false;
    set_index(access->subscripts.items, index);
    return classify(self, access);
}

/* Applies one pair of square brackets to the inner axes. */
static Expr *index_access(Lowering *self, const Expr *base, const Node *node)
{
    Expr *access = like_source(self, E_ACCESS, node);
    size_t next = 0;

    access->input = base->input;
    access->is_closed &= base->is_closed;
    each_child(index, node, 1) {
        while (next < base->subscripts.count && base->subscripts.items[next].index)
            vec_push(self->arena, &access->subscripts, base->subscripts.items[next++]);
        if (index->kind == N_ELLIPSIS && index == node->kids[node->count - 1])
            break;
        if (is_new_axis(index)) {
            vec_push(self->arena, &access->subscripts, (Subscript){SUB_NEW, .axis = -1});
            continue;
        }
        if (next == base->subscripts.count || !is_whole_slice(&base->subscripts.items[next]))
            return unsupported(self, node);
        Subscript subscript = base->subscripts.items[next++];
        if (index->kind == N_SLICE)
            set_slice(self, access, &subscript, index);
        else
            set_index(&subscript, lower_expression(self, index));
        access->is_closed &= !subscript.index || subscript.index->is_closed;
        vec_push(self->arena, &access->subscripts, subscript);
    }
    while (next < base->subscripts.count)
        vec_push(self->arena, &access->subscripts, base->subscripts.items[next++]);
    classify(self, access);
    vec_each(subscript, access->subscripts)
        if (has_moving_limits(subscript))
            return as_windows(self, access);
    return access;
}

static bool has_slice(const Node *node)
{
    each_child(index, node, 1)
        if (index->kind == N_SLICE)
            return true;
    return false;
}

static Expr *index_temp(Lowering *self, Expr *array, const Node *node)
{
    Expr *part = expr_add(self->nest, expr_new(self->nest, E_PART, NULL), array);

    if (array->firm != array->axes || inner_rank(array->axes) != (int)node->count - 1)
        return unsupported(self, node);
    each_child(index, node, 1) {
        Expr *place = lower_scalar(self, index);
        if (varies(place) || self->scalar_guards)
            return unsupported(self, node);
        expr_add(self->nest, part, place);
    }
    part->axes = part->firm = array->axes & LOOP_AXES;
    return part;
}

static Expr *subscript_of(Lowering *self, const Node *node, int later)
{
    const Node *base = node->kids[0];
    int indices = 0;
    Expr *array;

    if (base->kind == N_NAME && display_length(self, base))
        return item_of_display(self, node);
    uint32_t places =
        node->count == 2 && !(node->flags & IS_TUPLE_INDEX) && node->kids[1]->kind == N_NAME
            ? display_length(self, node->kids[1])
            : 0;
    each_child(index, node, 1)
        indices += places ? (int)places : index->kind != N_ELLIPSIS && !is_new_axis(index);
    later = has_slice(node) ? 0 : later;
    if (is_input(self, base))
        array = whole_input(self, base, indices + later);
    else if (base->kind == N_SUBSCRIPT)
        array = subscript_of(self, base, indices + later);
    else
        array = lower_expression(self, base);
    if (array->kind == E_ACCESS && !has_array_index(array))
        return places ? index_by_tuple(self, array, node) : index_access(self, array, node);
    if (array->kind == E_TEMP && !has_slice(node) && inner_rank(array->axes) == indices)
        return index_temp(self, array, node);
    return section_of(self, array, node);
}

Expr *lower_subscript(Lowering *self, const Node *node)
{
    return subscript_of(self, node, 0);
}
