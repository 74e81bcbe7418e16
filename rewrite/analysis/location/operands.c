/* Where the location analysis meets the interpreter: the operands that it presumes, and what it
 * takes from the result. Dtypes and lengths decide nothing about a port, and are left out. */
#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/infer.h"
#include "rewrite/analysis/location/parts.h"

static Value array_of(const Shape *shape)
{
    return value_array(DT_FLOAT64, *shape);
}

/* Whatever a function or an operator of the target's is given, it makes an array of. */
static Value as_array(Location operand)
{
    return array_of(location_shape(operand));
}

bool adds_no_axes(Location operand)
{
    return !(operand.kinds & ~(unsigned)(H_NONE | H_TEXT)) ||
           shape_has_rank(*location_shape(operand), 0);
}

static Value presumed_index(const Node *node, Location index)
{
    /* A `newaxis` that came by way of another of the project's modules. */
    bool adds_axis = text_equal(node->name, "newaxis");

    if (adds_no_axes(index) && !adds_axis)
        return value_of_kind(K_INT);
    if (index.kinds & H_TUPLE && !adds_axis)
        return value_unknown();
    return value_array(DT_BOOL | DT_INT64, *(adds_axis ? &SOME_AXES : location_shape(index)));
}

const Shape *shape_asked_by(Location lengths)
{
    if (adds_no_axes(lengths))
        return shape_of_rank(1);
    return lengths.kinds == H_TUPLE && lengths.part_count ? shape_of_rank(lengths.part_count)
                                                          : &SOME_AXES;
}

static Value presumed_lengths(Location lengths)
{
    Value value = value_of_kind(adds_no_axes(lengths) ? K_INT : K_TUPLE);

    value.items = *shape_asked_by(lengths);
    return value;
}

static Value presumed_argument(const Node *call, const Node *node, Location given)
{
    const Callee *callee = callee_of(call);
    const Api *row = callee->row;

    if (row->id == NP_MESHGRID)
        return array_of(shape_of_rank(1));
    for (int i = 0; i < row->inputs && (size_t)i < callee->arguments.count; i++)
        if (callee->arguments.items[i] == node)
            return i && adds_no_axes(given) ? array_of(shape_of_rank(0)) : as_array(given);
    if (row->traits & FN_SPACED && !(given.kinds & H_CONTAINER))
        return value_of_kind(K_FLOAT);
    if (row->result == AS_DRAW && (given.kinds & H_NONE || !given.kinds))
        return value_unknown();
    return presumed_lengths(given);
}

static Value presumed_operand(const Node *node)
{
    const Node *user = node->parent->kind == N_KEYWORD ? node->parent->parent : node->parent;
    Location operand = location_at(node->scope->module->locations, node);

    if (user->kind == N_CALL)
        return presumed_argument(user, node, operand);
    if (user->kind == N_SUBSCRIPT && user->kids[0] == node)
        return array_of(operand.shape);
    if (user->kind == N_SUBSCRIPT)
        return presumed_index(node, operand);
    return user->kind == N_SLICE ? value_unknown() : as_array(operand);
}

static Inference location_inference(const LocationAnalysis *self)
{
    static ValueAnalysis policy = {.presume = presumed_operand};

    return (Inference){self->arena, &policy, NULL};
}

const Shape *operation_shape(Arena *arena, Operator op, Location left, Location right)
{
    return shape_kept(infer_arithmetic(arena, op, as_array(left), as_array(right)).shape);
}

const Shape *element_shape(Arena *arena, const Shape *whole)
{
    return shape_kept(infer_element(arena, array_of(whole)).shape);
}

const Shape *subscript_shape(const LocationAnalysis *self, const Node *subscript)
{
    Inference inference = location_inference(self);

    return shape_kept(infer_expression(&inference, subscript).shape);
}

Value interpreted_attribute(const LocationAnalysis *self, const Node *attribute)
{
    Inference inference = location_inference(self);

    return infer_attribute(&inference, attribute);
}

static Value grids(const Inference *inference, const Node *call)
{
    Value grid = infer_grid(inference, call, 0);

    grid.shape.has_axes = true;
    return value_holding(inference->arena, K_TUPLE, &grid, 0);
}

/* The interpreter finds the arguments by callee_of, which knows only this file's imports. So it is
 * lent the callee that was followed here, perhaps through other files and variables. */
Value interpreted_call(const LocationAnalysis *self, const Node *call, const Api *row,
                       Node *receiver)
{
    Module *module = self->module;
    Inference inference = location_inference(self);
    Callee callee = {.row = row, .api = row, .receiver = receiver};

    if (call_has_splat(call) && row->id != NP_MESHGRID)
        return value_unknown();
    if (receiver)
        vec_push(self->arena, &callee.arguments, receiver);
    each_child(argument, call, 1)
        if (argument->kind != N_KEYWORD)
            vec_push(self->arena, &callee.arguments, argument);
    if (!module->callees)
        module->callees = arena_array(module->arena, Callee *, module->tree->nodes.count);
    Callee *own = module->callees[call->id];
    module->callees[call->id] = &callee;
    Value result =
        row->id == NP_MESHGRID ? grids(&inference, call) : infer_api_call(&inference, call, row);
    module->callees[call->id] = own;
    return result;
}
