/* Finds the slices that end a fixed distance from the end of their axis, so that they can be
 * written `u[1:-1]`. It follows the author's names, never their values: that `n` is 81 and `u` has
 * 81 elements today does not make them one thing. Its findings are only guesses, and each becomes
 * part of the condition on bounds. */
#include "recipes/loops/idioms/idiom.h"

enum { MAX_DEPTH = 12, MAX_MARGIN = 8, SLOTS = 16, AS_NUMBER = SLOTS - 1 };

typedef struct Trail {
    const Node *binding;
    int depth;
    const struct Trail *earlier;
} Trail;

static const Linear UNKNOWN_SIZE = {.broken = true};

/* The length of an axis of `node`, or with AS_NUMBER the integer that it is. */
static Linear size_of(const Node *node, int axis, const Trail *trail);

static Linear key_for(const Node *node, int axis)
{
    uint64_t hash = node->kind == N_NAME ? node->id : bytes_hash(bytes_of(text_of(node))) >> 40;

    return linear_variable((int)hash * SLOTS + axis);
}

static Linear from_shape(const Node *shape, int axis, const Trail *trail)
{
    if (shape->kind == N_TUPLE || shape->kind == N_LIST)
        return axis < (int)shape->count ? size_of(shape->kids[axis], AS_NUMBER, trail)
                                        : UNKNOWN_SIZE;
    if (shape->kind == N_ATTRIBUTE && text_equal(shape->name, "shape"))
        return size_of(shape->kids[0], axis, trail);
    if (calls(shape, NP_SHAPE) && shape->count == 2)
        return size_of(shape->kids[1], axis, trail);
    return axis ? UNKNOWN_SIZE : size_of(shape, AS_NUMBER, trail);
}

static Linear from_binding(const Node *binding, int axis, const Trail *trail)
{
    const Node *parent = binding->parent, *whole = parent->parent;
    Linear size = UNKNOWN_SIZE;

    if (parent->kind == N_ASSIGN) {
        size = size_of(parent->kids[0], axis, trail);
    } else if (parent->kind == N_UPDATE && axis != AS_NUMBER) {
        size = size_of(binding, axis, trail);
    } else if (parent->kind == N_TUPLE && whole->kind == N_ASSIGN) {
        const Node *value = whole->kids[0];
        if (value->kind == N_TUPLE && value->count == parent->count)
            size = size_of(value->kids[node_index(binding)], axis, trail);
        else if (axis == AS_NUMBER && node_index(binding) < AS_NUMBER &&
                 (text_equal(value->name, "shape") || calls(value, NP_SHAPE)))
            size = from_shape(value, (int)node_index(binding), trail);
    }
    /* A constant that has a name may be changed by that name. */
    bool is_constant = !size.count && (axis == AS_NUMBER || size.constant < 0);
    return size.broken || is_constant ? key_for(binding, axis) : size;
}

static bool is_on(const Trail *trail, const Node *binding)
{
    while (trail && trail->binding != binding)
        trail = trail->earlier;
    return trail != NULL;
}

/* Whether following the binding only leads back to one that is being followed already. */
static bool is_circular(const Node *binding, const Trail *trail, int axis)
{
    return is_on(trail, binding) || (binding->parent->kind == N_UPDATE && axis != AS_NUMBER);
}

static Linear from_variable(const Node *name, int axis, const Trail *trail)
{
    NodeList bindings = name->symbol->bindings;
    Linear size = UNKNOWN_SIZE;
    int64_t distance;

    if (local_symbol(name))
        bindings = bindings_before(step_of(name), name->symbol);
    vec_each(binding, bindings) {
        if (bindings.count > 1 && is_circular(*binding, trail, axis))
            continue;
        Trail longer = {*binding, trail ? trail->depth + (int)bindings.count : 0, trail};
        Linear one =
            longer.depth < MAX_DEPTH ? from_binding(*binding, axis, &longer) : UNKNOWN_SIZE;
        if (!size.broken && (!linear_distance(size, one, &distance) || distance))
            return linear_variable(-(int)name->symbol->bindings.items[0]->id * SLOTS - axis - 1);
        size = one;
    }
    return size;
}

static Linear from_call(const Node *call, int axis, const Trail *trail)
{
    const Callee *callee = callee_of(call);
    const Node *first = api_argument(call, 0, "shape"), *count = api_argument(call, 2, "num");

    if (!callee->api || !first || call_has_splat(call))
        return UNKNOWN_SIZE;
    if (axis == AS_NUMBER)
        return calls(call, PY_LEN) ? size_of(first, 0, trail) : UNKNOWN_SIZE;
    if (callee->api->result == AS_FILLED)
        return from_shape(first, axis, trail);
    if (callee->api->result == AS_RESHAPE && callee->arguments.count == 2)
        return from_shape(callee->arguments.items[1], axis, trail);
    if (callee->api->result == AS_RESHAPE ||
        (callee->api->result == AS_DRAW && api_place(callee->api, "size") == NO_SUCH_PARAMETER)) {
        const Node *extent = api_argument(call, axis + (callee->api->result == AS_RESHAPE), NULL);
        return extent ? size_of(extent, AS_NUMBER, trail) : UNKNOWN_SIZE;
    }
    if (callee->api->result == AS_DRAW) {
        const Node *size = named_argument(call, "size");
        return size ? from_shape(size, axis, trail) : UNKNOWN_SIZE;
    }
    if (calls(call, NP_LINSPACE))
        return count && !axis ? size_of(count, AS_NUMBER, trail) : UNKNOWN_SIZE;
    if (calls(call, NP_ARANGE) && callee->arguments.count == 1 && !axis)
        return size_of(first, AS_NUMBER, trail);
    if (callee->api->result == AS_LIKE || callee->api->result == AS_CONVERSION ||
        (callee->api->result == AS_ELEMENTS && callee->api->inputs == 1))
        return call_argument(call, -1, "shape") ? UNKNOWN_SIZE : size_of(first, axis, trail);
    return UNKNOWN_SIZE;
}

static Linear from_operation(const Node *node, int axis, const Trail *trail)
{
    if (axis == AS_NUMBER) {
        int64_t factor;
        if (node->op == OP_MULTIPLY && node_integer(tree_of(node), node->kids[0], &factor))
            return linear_add(linear_constant(0), size_of(node->kids[1], axis, trail), factor);
        if (node->op != OP_ADD && node->op != OP_SUBTRACT)
            return UNKNOWN_SIZE;
        return linear_add(size_of(node->kids[0], axis, trail), size_of(node->kids[1], axis, trail),
                          node->op == OP_ADD ? 1 : -1);
    }
    for (int side = 0; side < 2; side++)
        if (surely(value_of(node->kids[side]), K_SCALAR))
            return size_of(node->kids[!side], axis, trail);
    return UNKNOWN_SIZE;
}

static Linear from_slice(const Node *node, const Trail *trail)
{
    const Node *slice = node->kids[1];
    int64_t start = 0, stop = 0;

    if (slice->kind != N_SLICE || slice->kids[2] ||
        (slice->kids[0] && (!node_integer(tree_of(node), slice->kids[0], &start) || start < 0)) ||
        (slice->kids[1] && (!node_integer(tree_of(node), slice->kids[1], &stop) || stop >= 0)))
        return key_for(node, 0);
    return linear_shift(size_of(node->kids[0], 0, trail), stop - start);
}

static Linear size_of(const Node *node, int axis, const Trail *trail)
{
    int64_t number;

    if (axis == AS_NUMBER && node_integer(tree_of(node), node, &number))
        return linear_constant(number);
    switch (node->kind) {
    case N_NAME:
        return node->symbol ? from_variable(node, axis, trail) : UNKNOWN_SIZE;
    case N_ATTRIBUTE:
        if (axis == AS_NUMBER && text_equal(node->name, "size"))
            return size_of(node->kids[0], 0, trail);
        return key_for(node, axis);
    case N_SUBSCRIPT:
        if (axis == AS_NUMBER && text_equal(node->kids[0]->name, "shape") &&
            node_integer(tree_of(node), node->kids[1], &number) && number >= 0 &&
            number < AS_NUMBER)
            return from_shape(node->kids[0], (int)number, trail);
        return axis ? key_for(node, axis) : from_slice(node, trail);
    case N_CALL:
        return from_call(node, axis, trail);
    case N_BINARY:
    case N_COMPARE:
        return from_operation(node, axis, trail);
    case N_UNARY:
        return axis == AS_NUMBER ? UNKNOWN_SIZE : size_of(node->kids[0], axis, trail);
    default:
        return UNKNOWN_SIZE;
    }
}

static Linear traced(const Nest *self, Linear form)
{
    Linear result = linear_constant(form.constant);

    for (int i = 0; i < form.count; i++) {
        Variable variable = self->variables.items[form.terms[i].variable];
        Linear size = UNKNOWN_SIZE;
        if (variable.kind == V_NUMBER)
            size = size_of(variable.node, AS_NUMBER, NULL);
        else if (variable.kind == V_LENGTH)
            size = size_of(variable.array->node, variable.axis, NULL);
        result = linear_add(result, size, form.terms[i].factor);
    }
    return result;
}

/* `a.size` is the length of `a` only if that has one axis. */
static bool counts_all_elements(const Nest *self, Linear form)
{
    for (int i = 0; i < form.count; i++) {
        const Node *node = self->variables.items[form.terms[i].variable].node;
        if (!node_is(node, N_ATTRIBUTE) || !text_equal(node->name, "size"))
            continue;
        vec_each(input, self->inputs)
            if ((*input)->rank > 1 && node_equal(tree_of(node), (*input)->node, node->kids[0]))
                return true;
    }
    return false;
}

static bool margin_of(Nest *self, Linear length, Linear end, int64_t *margin)
{
    if (linear_distance(length, end, margin))
        return true;
    vec_each(known, self->equalities)
        if (linear_distance(length, known->a, margin) && linear_distance(known->b, end, margin))
            return true;
    if (counts_all_elements(self, end) ||
        !linear_distance(traced(self, length), traced(self, end), margin) ||
        (!end.count && *margin))
        return false;
    if (*margin >= 0 && *margin <= MAX_MARGIN)
        vec_push(self->arena, &self->equalities, (Equality){length, linear_shift(end, *margin)});
    return true;
}

bool has_length(Nest *self, Input *array, int axis, Linear length)
{
    int64_t margin;

    return margin_of(self, length_of(self, array, axis), length, &margin) && !margin;
}

static bool feeds(const Statement *source, const Statement *user)
{
    return source == user || (source->kind == S_SET && source->position < user->position &&
                              reads_temp(user->value, source->target->temp));
}

/* A sweep that feeds the same statement, and is known to end where it does. If the other array
 * turns out to be longer, NumPy then raises an error. */
static const Subscript *yardstick(const Nest *self, const Touch *touch, const Subscript *subscript)
{
    vec_each(other, self->touches)
        vec_each(known, other->access->subscripts)
            if (feeds(other->statement, touch->statement) && known->kind == SUB_SWEEP &&
                known->loop == subscript->loop && known->counts_from_end && !known->is_guessed)
                return known;
    return NULL;
}

static void guess_ends(Nest *self)
{
    vec_each(touch, self->touches)
        vec_each(subscript, touch->access->subscripts) {
            if (subscript->kind != SUB_SWEEP || subscript->counts_from_end)
                continue;
            const Subscript *known = yardstick(self, touch, subscript);
            Linear stop = sweep_of(subscript).stop;
            int64_t margin;
            if (!known ||
                !linear_distance(linear_shift(sweep_of(known).stop, known->margin), stop,
                                 &margin) ||
                margin < 0 || margin > MAX_MARGIN)
                continue;
            subscript->counts_from_end = subscript->is_guessed = self->has_guessed_lengths = true;
            subscript->margin = margin;
            vec_push(self->arena, &self->equalities,
                     (Equality){length_of(self, touch->access->input, subscript->axis),
                                linear_shift(stop, margin)});
        }
}

void count_from_ends(Nest *self)
{
    vec_each(touch, self->touches) {
        if (touch->statement->kind == S_KEPT)
            continue;
        vec_each(subscript, touch->access->subscripts) {
            if (subscript->kind != SUB_SWEEP || subscript->shift ||
                is_in_blocks(self, subscript->loop))
                continue;
            Linear length = length_of(self, touch->access->input, subscript->axis);
            subscript->counts_from_end =
                margin_of(self, length, sweep_of(subscript).stop, &subscript->margin) &&
                subscript->margin >= 0 && subscript->margin <= MAX_MARGIN;
        }
    }
    if (self->scheme.guesses_lengths)
        guess_ends(self);
}
