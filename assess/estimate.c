/* Estimates of operators, subscripts and literals. */
#include "assess/estimator.h"

#include <stdlib.h>

enum { MAX_DEPTH = 400, MOST_ITEMS = 64 };

Estimator *estimator_new(Module *module)
{
    Estimator *self = arena_one(module->arena, Estimator);

    *self = (Estimator){.arena = module->arena, .module = module};
    return self;
}

static Estimate of_literal(const Node *node)
{
    char *digits = text_copy(arena_of(node), text_of(node)), *end = digits;

    for (const char *at = digits; *at; at++)
        if (*at != '_')
            *end++ = *at;
    *end = '\0';
    double number = strtod(digits, &end);
    return estimate_scalar(*end ? NAN : number, false);
}

static double fold(Operator op, double a, double b)
{
    switch (op) {
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_FLOOR_DIVIDE:
        return floor(a / b);
    case OP_POWER:
        return isnan(a) || isnan(b) ? NAN : pow(a, b);
    case OP_LEFT_SHIFT:
        return a * exp2(b);
    case OP_RIGHT_SHIFT:
        return floor(a / exp2(b));
    default:
        return NAN;
    }
}

/* `(n,) * 3` and `(2,) + shape`. */
static Estimate of_sequence_operator(Estimator *self, Operator op, Estimate a, Estimate b)
{
    bool repeats = op == OP_MULTIPLY && b.kind == EST_SCALAR;
    double count = repeats ? a.count * b.number : a.count + b.count;
    Estimate items[MOST_AXES];

    if (!(repeats || (op == OP_ADD && b.kind == EST_SEQUENCE)) || !(count >= 1) ||
        count > MOST_AXES)
        return estimate_kind(EST_UNKNOWN);
    for (int i = 0; i < (int)count; i++)
        items[i] = repeats || i < a.count ? a.items[i % a.count] : b.items[i - a.count];
    return estimate_sequence(self, (int)count, items);
}

static Estimate of_operator(Estimator *self, const Node *node)
{
    Estimate a = estimate_of(self, node->kids[0]), b = estimate_of(self, node->kids[1]);

    if (a.kind == EST_SCALAR && b.kind == EST_SCALAR)
        return estimate_scalar(fold(node->op, a.number, b.number), a.is_example || b.is_example);
    if (node->op == OP_MATMUL)
        return estimate_product(self, a, b);
    if (node->op >= OP_IN)
        return estimate_kind(EST_SCALAR);
    if (a.kind == EST_SEQUENCE && b.kind != EST_ARRAY)
        return of_sequence_operator(self, node->op, a, b);
    Estimate result = estimate_broadcast(self, a, b);
    if (node->kind == N_COMPARE && result.kind == EST_ARRAY)
        result.item_bytes = 1;
    return result;
}

static Estimate of_items(Estimator *self, const Node *node)
{
    Estimate items[MOST_ITEMS];

    if (node->count > MOST_ITEMS)
        return estimate_kind(EST_UNKNOWN);
    for (uint32_t i = 0; i < node->count; i++) {
        if (node->kids[i]->kind == N_STARRED)
            return estimate_kind(EST_UNKNOWN);
        items[i] = estimate_of(self, node->kids[i]);
    }
    return estimate_sequence(self, (int)node->count, items);
}

/* A bound that is not known leaves the slice as long as it could be. */
static double slice_bound(Estimator *self, const Node *bound, double length, double otherwise)
{
    double number = bound ? estimate_of(self, bound).number : NAN;

    if (isnan(number))
        return otherwise;
    return number < 0 ? length + number : number < length ? number : length;
}

static double slice_length(Estimator *self, const Node *slice, double length)
{
    double step = slice->kids[2] ? estimate_of(self, slice->kids[2]).number : 1;
    double start = slice_bound(self, slice->kids[0], length, 0);
    double stop = slice_bound(self, slice->kids[1], length, length);

    return step >= 1 && stop >= start ? ceil((stop - start) / step) : length;
}

static bool adds_axis(const Node *index)
{
    return index->kind == N_NONE || text_equal(index->name, "newaxis");
}

static Estimate of_indexed_array(Estimator *self, const Node *node, Estimate array)
{
    double lengths[2 * MOST_AXES];
    int rank = 0, axis = 0, taken = 0;

    each_child(index, node, 1)
        taken += !adds_axis(index) && index->kind != N_ELLIPSIS;
    if (taken > array.count || node->count > MOST_AXES)
        return estimate_kind(EST_UNKNOWN);
    each_child(index, node, 1) {
        if (adds_axis(index)) {
            lengths[rank++] = 1;
        } else if (index->kind == N_ELLIPSIS) {
            for (; taken < array.count; taken++)
                lengths[rank++] = array.lengths[axis++];
        } else if (index->kind == N_SLICE) {
            lengths[rank++] = slice_length(self, index, array.lengths[axis++]);
        } else if (estimate_of(self, index).kind == EST_SCALAR) {
            axis++;
        } else {
            /* A mask, or positions, seldom select more than there is. */
            return array;
        }
    }
    while (axis < array.count)
        lengths[rank++] = array.lengths[axis++];
    return estimate_array(self, rank, lengths, array);
}

/* `np.mgrid[0:n, 0:1:50j]`. */
static Estimate of_grid(Estimator *self, const Node *node)
{
    double lengths[MOST_AXES + 1] = {node->count - 1};
    Estimate like = estimate_kind(EST_ARRAY);
    int rank = node->count > 2;

    each_child(slice, node, 1) {
        if (slice->kind != N_SLICE || !slice->kids[1] || rank > MOST_AXES)
            return estimate_kind(EST_UNKNOWN);
        const Node *step = slice->kids[2];
        Estimate stop = estimate_of(self, slice->kids[1]);
        double start = slice->kids[0] ? estimate_of(self, slice->kids[0]).number : 0;
        like.is_example |= stop.is_example;
        lengths[rank++] =
            node_is(step, N_IMAGINARY)
                ? strtod(text_of(step), NULL)
                : ceil((stop.number - start) / (step ? estimate_of(self, step).number : 1));
    }
    return estimate_array(self, rank, lengths, like);
}

static Estimate of_subscript(Estimator *self, const Node *node)
{
    if (text_equal(node->kids[0]->name, "mgrid"))
        return of_grid(self, node);
    Estimate base = estimate_of(self, node->kids[0]);
    if (base.kind == EST_ARRAY)
        return of_indexed_array(self, node, base);
    if (base.kind != EST_SEQUENCE || node->count != 2)
        return estimate_kind(EST_UNKNOWN);
    double place = estimate_of(self, node->kids[1]).number;
    place += place < 0 ? base.count : 0;
    return place >= 0 && place < base.count ? base.items[(int)place] : estimate_kind(EST_UNKNOWN);
}

static Estimate of_attribute(Estimator *self, const Node *node)
{
    if (text_among(node->name, "pi e inf nan") && qualified_name(node))
        return estimate_scalar(text_equal(node->name, "pi") ? M_PI : NAN, false);
    if (!text_among(node->name, "T shape size ndim real imag"))
        return estimate_field(self, node);
    Estimate array = estimate_of(self, node->kids[0]), lengths[MOST_AXES];
    if (array.kind != EST_ARRAY)
        return estimate_field(self, node);
    if (text_among(node->name, "size ndim"))
        return estimate_scalar(*node->name == 's' ? estimate_elements(array) : array.count,
                               array.is_example);
    if (!text_equal(node->name, "shape"))
        return *node->name == 'T' ? estimate_transposed(self, array) : array;
    for (int i = 0; i < array.count; i++)
        lengths[i] = estimate_scalar(array.lengths[i], array.is_example);
    return estimate_sequence(self, array.count, lengths);
}

static Estimate evaluate(Estimator *self, const Node *node)
{
    switch (node->kind) {
    case N_INT:
    case N_FLOAT:
        return of_literal(node);
    case N_IMAGINARY:
    case N_TRUE:
    case N_FALSE:
    case N_NOT:
        return estimate_kind(EST_SCALAR);
    case N_NONE:
    case N_STRING:
        return estimate_kind(EST_INERT);
    case N_NAME:
        return estimate_name(self, node);
    case N_ATTRIBUTE:
        return of_attribute(self, node);
    case N_SUBSCRIPT:
        return of_subscript(self, node);
    case N_CALL:
        return estimate_call(self, node);
    case N_FUNCTION:
        return estimate_returned(self, node);
    case N_BINARY:
    case N_COMPARE:
        return of_operator(self, node);
    case N_UNARY: {
        Estimate operand = estimate_of(self, node->kids[0]);
        operand.number = fold(node->op, 0, operand.number);
        return operand;
    }
    case N_CHOICE:
    case N_LOGICAL:
        return estimate_join(self, estimate_of(self, node->kids[0]),
                             estimate_of(self, node->kids[node->count - 1]));
    case N_TUPLE:
    case N_LIST:
        return of_items(self, node);
    default:
        return estimate_kind(EST_UNKNOWN);
    }
}

static Estimate **slot_of(Estimator *self, const Node *node)
{
    const Module *module = node->scope->module;

    vec_each(table, self->tables)
        if (table->module == module)
            return &table->by_node[node->id];
    Estimate **by_node = arena_array(self->arena, Estimate *, module->tree->nodes.count);
    vec_push(self->arena, &self->tables, (EstimateTable){module, by_node});
    return &by_node[node->id];
}

Estimate estimate_of(Estimator *self, const Node *expression)
{
    if (!expression || self->depth > MAX_DEPTH)
        return estimate_kind(EST_UNKNOWN);
    Estimate **slot = slot_of(self, expression);
    if (*slot)
        return **slot;
    /* A value that depends on itself adds nothing to the ones that it starts from. */
    Estimate *result = *slot = arena_one(self->arena, Estimate);
    *result = estimate_kind(EST_INERT);
    self->depth++;
    *result = evaluate(self, expression);
    self->depth--;
    return *result;
}
