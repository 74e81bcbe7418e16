/* The result of a library call, by the rules that its row in the API table names. */
#include "rewrite/analysis/infer_call.h"
#include "rewrite/analysis/bounds.h"
#include "rewrite/analysis/calls.h"

enum { MAX_INPUTS = 3, MAX_RANK = 16 };

typedef struct {
    const Inference *inference;
    Arena *arena;
    const Node *node;
    const Callee *callee;
    const Api *api;
    Value inputs[MAX_INPUTS];
    int count;
    bool plain; /* NumPy itself handles every input, so the result is a plain array or scalar */
} Call;

static bool is(const Call *self, FunctionId id)
{
    return self->api->id == id;
}

/* NULL also for None. */
static Node *argument(const Call *self, const char *parameter)
{
    Node *node = named_argument(self->node, parameter);

    return node_is(node, N_NONE) ? NULL : node;
}

static Value argument_value(const Call *self, int place, const char *keyword)
{
    Node *node = api_argument(self->node, place, keyword);
    Value value = node && node->kind != N_NONE ? infer(self->inference, node) : value_unknown();

    return value.kinds ? value : value_unknown();
}

/* The `dtype` argument, which overrides what the inputs would give. */
static Dtypes chosen_dtype(const Call *self, Dtypes otherwise)
{
    Node *node = argument(self, "dtype");

    return node ? infer_dtype(self->inference, node) : otherwise;
}

/* Python's numbers stay weak only where they go straight to a ufunc. */
static Dtypes input_dtypes(const Call *self, int place)
{
    bool is_weak = self->api->result == AS_ELEMENTS && (place || !is(self, NP_CLIP));

    return is_weak ? self->inputs[place].dtypes : dtype_strong(self->inputs[place].dtypes);
}

static Dtypes rule_dtypes(const Call *self, int first)
{
    Dtypes all = self->count > first ? input_dtypes(self, first) : DT_ANY;

    for (int i = first + 1; i < self->count; i++)
        all = dtype_promote(all, input_dtypes(self, i));
    return dtype_by_rule(self->api->dtype, all);
}

static Value laid_out_like_inputs(const Call *self, Value result)
{
    for (int i = 0; i < self->count; i++)
        if (!surely(self->inputs[i], K_SCALAR) && self->inputs[i].row_order != YES)
            result.row_order = result.contiguous = MAYBE;
    if (argument(self, "order"))
        result.row_order = result.contiguous = MAYBE;
    if (shape_has_rank(result.shape, 1) && !(self->callee->effects & SHARES))
        result.row_order = result.contiguous = YES;
    return result;
}

/* What the row's layout rule and effects leave of a new array's. */
static Value laid_out(const Call *self, Value result)
{
    const Api *api = self->api;

    if (api->layout == LAYOUT_KEEPS || (api->id == LINALG_SOLVE && result.shape.rank == 1))
        result = laid_out_like_inputs(self, result);
    else if (api->layout != LAYOUT_C || argument(self, "order"))
        result.row_order = result.contiguous = MAYBE;
    if (self->callee->effects & SHARES) {
        result.writable = api->traits & FN_READ_ONLY ? NO : MAYBE;
        result.row_order = result.contiguous = MAYBE;
    }
    return result;
}

/* One array of positions for each axis. */
static Value positions(const Call *self)
{
    Value parts[MAX_RANK];
    int rank = self->inputs[0].shape.rank;

    if (self->inputs[0].kinds != K_ARRAY || !rank || rank > MAX_RANK)
        return value_of_kind(K_TUPLE);
    for (int i = 0; i < rank; i++) {
        parts[i] = value_array(DT_INT64, shape_make(self->arena, 1, NULL));
        parts[i].row_order = parts[i].contiguous = MAYBE;
    }
    return value_holding(self->arena, K_TUPLE, parts, (uint32_t)rank);
}

static Value elementwise(const Call *self)
{
    Shape shape = self->inputs[0].shape;

    if (is(self, NP_WHERE) && self->count == 1)
        return positions(self);
    if (self->count != self->api->inputs)
        return value_unknown();
    if (is(self, PY_ABS) && !surely(self->inputs[0], K_ARRAY | K_NUMPY_SCALAR))
        return surely(self->inputs[0], K_NUMBER) ? value_of_kind(K_INT | K_FLOAT) : value_unknown();
    for (int i = 1; i < self->count; i++)
        shape = shape_broadcast(self->arena, shape, self->inputs[i].shape);
    Value result = value_computed(chosen_dtype(self, rule_dtypes(self, is(self, NP_WHERE))), shape);
    result.kinds = is(self, NP_WHERE) ? K_ARRAY : result.kinds;
    result.number.size = magnitude_apply(self->api, self->inputs[0].number.size);
    /* A function of objects gives whatever they make of it. */
    if ((result.kinds & K_NUMPY_SCALAR) && (result.dtypes & DT_OTHER) &&
        (self->inputs[0].dtypes & DT_OTHER))
        return value_unknown();
    return laid_out_like_inputs(self, result);
}

static Shape reduced_shape(const Call *self, const Node *axis)
{
    const Node *keeps = argument(self, "keepdims");
    Shape whole = self->inputs[0].shape;
    int64_t number = 0;

    if (axis && !node_integer(tree_of(axis), axis, &number))
        return (Shape){0};
    if (!keeps)
        return axis ? shape_without_axis(self->arena, whole, number) : (Shape){.ranked = true};
    if (keeps->kind != N_TRUE || !whole.rank || whole.rank > MAX_RANK)
        return (Shape){0};
    Dim dims[MAX_RANK];
    for (int i = 0; i < whole.rank; i++)
        dims[i] = !axis || i == number || i - whole.rank == number ? dim_one() : whole.dims[i];
    return shape_make(self->arena, whole.rank, dims);
}

static Value reduction(const Call *self)
{
    const Node *axis = argument(self, "axis");
    Shape shape = reduced_shape(self, axis);

    if (self->inputs[0].dtypes & DT_OTHER)
        return value_unknown();
    Value result = value_computed(chosen_dtype(self, rule_dtypes(self, 0)), shape);
    if (self->api->kinds && !shape.has_axes)
        result = value_join(self->arena, result, value_of_kind(self->api->kinds));
    return laid_out(self, result);
}

/* The shape that an argument such as `n`, `(n, m)` or `u.shape` asks for. */
static Shape requested_shape(const Call *self, const Node *node)
{
    Value value = node ? infer(self->inference, node) : value_unknown();

    if (value_is_integer(value) == YES)
        return shape_make(self->arena, 1, &value.number);
    if (value.kinds == K_TUPLE && value.items.ranked)
        return value.items;
    if (node_is(node, N_TUPLE) || node_is(node, N_LIST)) {
        Dim *dims = arena_array(self->arena, Dim, node->count);
        for (uint32_t i = 0; i < node->count; i++) {
            if (node->kids[i]->kind == N_STARRED)
                return (Shape){0};
            dims[i] = infer(self->inference, node->kids[i]).number;
        }
        return shape_make(self->arena, (int)node->count, dims);
    }
    /* It may be `()`. */
    return (Shape){.has_axes = value.kinds == K_TUPLE && value.items.has_axes,
                   .atom = value.kinds & K_LIST ? 0 : value.items.atom};
}

static Value filled(const Call *self)
{
    Dtypes dtypes = is(self, NP_FULL) ? argument_value(self, 1, "fill_value").dtypes : DT_FLOAT64;
    Value result =
        value_array(chosen_dtype(self, dtypes), requested_shape(self, argument(self, "shape")));

    return argument(self, "like") ? value_unknown() : laid_out(self, result);
}

static Value like(const Call *self)
{
    Shape shape = argument(self, "shape") ? (Shape){0} : self->inputs[0].shape;
    Dtypes dtypes = chosen_dtype(self, self->inputs[0].dtypes);

    return laid_out_like_inputs(self, value_array(dtypes, shape));
}

static Value conversion(const Call *self)
{
    Value source = self->inputs[0];

    if (self->callee->receiver && source.kinds != K_ARRAY)
        return is(self, NP_COPY) && !(source.kinds & (K_ARRAY | K_OTHER))
                   ? value_of_kind(source.kinds)
                   : value_unknown();
    if (argument(self, "subok") || argument(self, "like"))
        return value_unknown();
    bool described = surely(source, K_NUMERIC | K_LIST | K_TUPLE);
    Dtypes dtypes = chosen_dtype(self, described ? source.dtypes : DT_ANY);
    bool reshapes =
        argument(self, "ndmin") || (is(self, NP_ASCONTIGUOUSARRAY) && !source.shape.has_axes);
    Value result = value_array(dtypes, described && !reshapes && !(dtypes & DT_OTHER) ? source.shape
                                                                                      : (Shape){0});
    if (source.kinds == K_ARRAY && !reshapes)
        result.shape = source.shape;
    bool row_major = surely(source, K_LIST | K_TUPLE) || self->api->layout == LAYOUT_C;
    if (!row_major || self->node->count > (self->callee->receiver ? 1U : 2U))
        result = laid_out_like_inputs(self, result);
    if (is(self, NP_COPY) && self->callee->arguments.count > 1)
        result.row_order = result.contiguous = MAYBE;
    if ((self->callee->effects & SHARES) && (source.kinds & ~(K_LIST | K_TUPLE))) {
        result.writable = source.writable == YES ? YES : MAYBE;
        result.contiguous = truth_join(result.contiguous, source.contiguous);
    }
    return result;
}

static Value line(const Call *self)
{
    bool counted = is(self, NP_LINSPACE);
    Dtypes dtypes = counted ? DT_WEAK_FLOAT : DT_INT64;
    bool scalars = true;
    Dim length = {0};

    for (int i = 0; i < (counted ? 2 : 3) && (size_t)i < self->callee->arguments.count; i++) {
        Value end = argument_value(self, i, NULL);
        scalars &= surely(end, K_SCALAR);
        dtypes = dtype_promote(dtypes, end.dtypes);
    }
    if (!call_keywords_among(self->node, counted ? "num endpoint dtype" : "dtype"))
        return value_unknown();
    if (counted && !scalars)
        return value_unknown();
    if (counted)
        length = argument(self, "num") ? argument_value(self, 2, "num").number : dim_constant(50);
    else
        length = infer_count(self->inference, self->node);
    return value_array(chosen_dtype(self, dtypes), shape_make(self->arena, 1, &length));
}

/* A length of -1 is left for NumPy to work out. */
static bool is_length(const Call *self, Dim dim)
{
    Shape source = self->inputs[0].shape;

    for (int i = 0; i < source.rank; i++)
        if (dim_equal(source.dims[i], dim) == YES)
            return true;
    return dim_bounds(self->node->scope->module, dim).least >= 0;
}

static Shape with_lengths_worked_out(const Call *self, Shape shape)
{
    Dim *dims = arena_copy(self->arena, shape.dims, sizeof(Dim) * (size_t)shape.rank);
    Dim rest = shape_size(self->inputs[0].shape), *open = NULL;

    for (int i = 0; i < shape.rank; i++) {
        if (magnitude_about(dims[i].size) < 0 && dim_is_constant(dims[i])) {
            open = &dims[i];
            continue;
        }
        if (!is_length(self, dims[i]))
            dims[i] = (Dim){.size = dims[i].size};
        rest = dim_arithmetic(OP_FLOOR_DIVIDE, rest, dims[i]);
    }
    if (open)
        *open = rest;
    shape.dims = dims;
    return shape;
}

static Value reshaped(const Call *self)
{
    NodeList arguments = self->callee->arguments;
    Shape shape = {0};

    if (self->api->result == AS_FLAT) {
        Dim size = shape_size(self->inputs[0].shape);
        shape = shape_has_rank(self->inputs[0].shape, 1) ? self->inputs[0].shape
                                                         : shape_make(self->arena, 1, &size);
    } else if (arguments.count > 2 && self->callee->receiver && !call_has_splat(self->node)) {
        Dim *dims = arena_array(self->arena, Dim, arguments.count - 1);
        for (size_t i = 1; i < arguments.count; i++)
            dims[i - 1] = argument_value(self, (int)i, NULL).number;
        shape = shape_make(self->arena, (int)arguments.count - 1, dims);
    } else if (arguments.count >= 2 && !call_has_splat(self->node)) {
        shape = requested_shape(self, arguments.items[1]);
        shape.atom = 0;
    }
    if (shape.rank && self->api->result == AS_RESHAPE)
        shape = with_lengths_worked_out(self, shape);
    Value result = value_array(self->inputs[0].dtypes, shape);
    if (!(self->callee->effects & SHARES))
        return laid_out(self, result);
    result = laid_out_like_inputs(self, result);
    result.writable = self->inputs[0].writable == YES ? YES : MAYBE;
    result.contiguous = self->inputs[0].contiguous == YES ? result.contiguous : MAYBE;
    return result;
}

static Value difference(const Call *self)
{
    Shape shape = self->inputs[0].shape;
    Dim one = dim_constant(1);

    if (self->node->count > 2)
        return laid_out(self, value_array(DT_ANY, (Shape){.has_axes = shape.has_axes}));
    if (!shape.ranked || !shape.rank)
        return laid_out(self, value_array(self->inputs[0].dtypes, (Shape){.has_axes = true}));
    Dim *dims = arena_copy(self->arena, shape.dims, sizeof(Dim) * (size_t)shape.rank);
    Dim *last = &dims[shape.rank - 1];
    Magnitude size = magnitude_slice(last->size, one.size, (Magnitude){0}, one.size);
    *last = dim_slice(*last, &one, NULL);
    last->size = size;
    shape.dims = dims;
    return laid_out_like_inputs(self, value_array(self->inputs[0].dtypes, shape));
}

static Value draw(const Call *self)
{
    const Node *receiver = self->callee->receiver;

    if (call_has_splat(self->node) ||
        (receiver && infer(self->inference, receiver).kinds != K_GENERATOR))
        return value_unknown();
    if (api_place(self->api, "size") == NO_SUCH_PARAMETER) {
        int first = receiver != NULL, rank = (int)self->callee->arguments.count - first;
        Dim *dims = arena_array(self->arena, Dim, (size_t)rank);
        for (int i = 0; i < rank; i++)
            dims[i] = argument_value(self, first + i, NULL).number;
        return rank ? value_array(DT_FLOAT64, shape_make(self->arena, rank, dims))
                    : value_of_kind(K_FLOAT);
    }
    const Node *size = argument(self, "size");
    Dtypes dtypes = chosen_dtype(self, dtype_by_rule(self->api->dtype, DT_ANY));
    Value one = value_of_kind(dtypes == DT_FLOAT64 ? K_FLOAT : K_SCALAR);
    if (dtypes == DT_INT64) {
        one = value_of_kind(K_INT | K_NUMPY_SCALAR);
        one.dtypes = DT_WEAK_INT | DT_INT64;
    }
    Value sizes = size ? infer(self->inference, size) : value_of_kind(K_INERT);
    if (!sizes.kinds)
        return sizes;
    Value many = value_array(dtypes, requested_shape(self, size));
    if (value_is(sizes, K_INERT) == NO)
        return many;
    /* With a size of None, the parameters decide. */
    each_child(given, self->node, 1) {
        const Node *parameter = given->kind == N_KEYWORD ? given->kids[0] : given;
        if (parameter != size && !surely(infer(self->inference, parameter), K_SCALAR))
            return value_unknown();
    }
    return size ? value_join(self->arena, many, one) : one;
}

/* Those whose own parameters say more than their rule does. */
static bool has_own_shape(const Call *self, Shape *out)
{
    Shape first = self->inputs[0].shape, second = self->inputs[1].shape;
    Dim dims[2] = {shape_size(first), shape_size(second)};
    bool is_bare = self->node->count == (uint32_t)self->count + !self->callee->receiver;

    if (self->api->result == AS_SQUARE) {
        dims[0] = argument_value(self, 0, "N").number;
        Value columns = argument_value(self, 1, "M");
        dims[1] = !argument(self, "M")               ? dims[0]
                  : value_is_integer(columns) == YES ? columns.number
                                                     : (Dim){0};
    } else if (is(self, FFT_FFTFREQ) || is(self, FFT_RFFTFREQ)) {
        dims[0] = argument_value(self, 0, "n").number;
        if (is(self, FFT_RFFTFREQ))
            dims[0] = dim_arithmetic(
                OP_ADD, dim_arithmetic(OP_FLOOR_DIVIDE, dims[0], dim_constant(2)), dim_one());
        *out = shape_make(self->arena, 1, dims);
        return true;
    } else if (is(self, NP_DIAG) && is_bare && first.rank == 1) {
        dims[1] = dims[0];
    } else if (is(self, NP_APPEND) && is_bare) {
        dims[0] = dim_arithmetic(OP_ADD, dims[0], dims[1]);
        *out = shape_make(self->arena, 1, dims);
        return true;
    } else if (is(self, LINALG_SOLVE)) {
        *out = second;
        return first.rank == 2 && (second.rank == 1 || second.rank == 2);
    } else if (is(self, NP_TRANSPOSE) && is_bare && first.rank == 2) {
        dims[0] = first.dims[1];
        dims[1] = first.dims[0];
    } else if (!is(self, NP_OUTER)) {
        *out = first;
        return is_bare && first.ranked &&
               (is(self, FFT_FFT) || is(self, FFT_IFFT) || is(self, FFT_FFT2) ||
                is(self, FFT_IFFT2));
    }
    *out = shape_make(self->arena, 2, dims);
    return true;
}

/* The shape by one of the rules that ask nothing of a function's own parameters. */
static Shape ruled_shape(const Call *self)
{
    Shape first = self->inputs[0].shape, flat = shape_make(self->arena, 1, NULL);
    const Node *axis = named_argument(self->node, "axis");
    ResultRule rule = self->api->result;
    Shape own;

    if (has_own_shape(self, &own))
        return own;
    switch (rule) {
    case AS_FIRST:
        return first;
    case AS_ALONG:
    case AS_SCAN:
        if (shape_has_rank(first, 1))
            return first;
        if (axis ? axis->kind == N_NONE : rule == AS_SCAN)
            return flat;
        return first.has_axes && (!axis || value_is_integer(infer(self->inference, axis)) == YES)
                   ? first
                   : (Shape){.has_axes = true};
    case AS_SAME_RANK:
        return first.ranked ? shape_make(self->arena, first.rank, NULL)
                            : (Shape){.has_axes = first.has_axes};
    case AS_SCALAR:
        return (Shape){.ranked = true};
    case AS_VECTOR:
        return flat;
    case AS_MATRIX:
        return shape_make(self->arena, 2, NULL);
    case AS_SOME_ARRAY:
        return (Shape){.has_axes =
                           first.has_axes && !is(self, NP_SQUEEZE) && !is(self, NP_BROADCAST_TO)};
    default:
        return (Shape){.has_axes = true};
    }
}

static Value ruled(const Call *self)
{
    const Api *api = self->api;
    bool is_variadic = api->parameters[0] == '*';

    if (call_has_splat(self->node) || self->count != api->inputs || argument(self, "like") ||
        (is_variadic && self->callee->arguments.count > 1) ||
        (api->layout == LAYOUT_VIEW && self->inputs[0].kinds != K_ARRAY))
        return value_unknown();
    Shape shape = ruled_shape(self);
    bool counts = is(self, NP_BINCOUNT) && !argument(self, "weights");
    Value result =
        value_computed(chosen_dtype(self, counts ? DT_INT64 : rule_dtypes(self, 0)), shape);
    if (!shape.has_axes && api->result != AS_SCALAR && !(api->traits & FN_ELEMENTWISE))
        result.kinds = K_ARRAY | K_NUMPY_SCALAR;
    return laid_out(self, result);
}

static Shape with_new_axis(Arena *arena, Shape shape, int64_t axis)
{
    Dim dims[MAX_RANK + 1];

    axis += axis < 0 ? shape.rank + 1 : 0;
    if (!shape.ranked || shape.rank > MAX_RANK || axis < 0 || axis > shape.rank)
        return (Shape){0};
    for (int i = 0; i <= shape.rank; i++)
        dims[i] = i == axis ? dim_one() : shape.dims[i - (i > axis)];
    return shape_make(arena, shape.rank + 1, dims);
}

/* A piece as the function takes it, and the axis along which it is joined. */
static Shape shape_to_join(const Call *self, Shape piece, int64_t *axis)
{
    const Node *given = named_argument(self->node, "axis");

    *axis = (is(self, NP_HSTACK) && piece.rank > 1) || is(self, NP_COLUMN_STACK);
    if (is(self, NP_DSTACK) || (given && !node_integer(tree_of(given), given, axis)))
        return (Shape){0};
    if (is(self, NP_STACK) ||
        (piece.rank == 1 && (is(self, NP_VSTACK) || is(self, NP_COLUMN_STACK))))
        piece = with_new_axis(self->arena, piece, *axis);
    *axis += *axis < 0 ? piece.rank : 0;
    return *axis >= 0 && *axis < piece.rank ? piece : (Shape){0};
}

/* The pieces are known only where they are written out. */
static Value joined(const Call *self)
{
    const Node *pieces = self->callee->arguments.items[0];
    Dtypes dtypes = DT_BOOL;
    Shape shape = {0};

    if (pieces->kind != N_LIST && pieces->kind != N_TUPLE)
        return value_unknown();
    each_child(piece, pieces, 0) {
        Value value = infer(self->inference, piece);
        int64_t axis;
        if (!value.kinds)
            return value;
        if (!surely(value, K_ARRAY | K_NUMPY_SCALAR) &&
            !(surely(value, K_LIST | K_TUPLE) && value.shape.ranked))
            return value_unknown();
        dtypes = dtype_promote(dtypes, value.dtypes);
        Shape own = shape_to_join(self, value.shape, &axis);
        if (piece == pieces->kids[0] || !own.ranked || own.rank != shape.rank) {
            shape = piece == pieces->kids[0] ? own : (Shape){0};
            continue;
        }
        Dim *dims = arena_copy(self->arena, shape.dims, sizeof(Dim) * (size_t)shape.rank);
        dims[axis] =
            dim_arithmetic(OP_ADD, dim_as_number(dims[axis]), dim_as_number(own.dims[axis]));
        shape.dims = dims;
    }
    shape.has_axes = true;
    Value result = value_array(chosen_dtype(self, dtypes), shape);
    return shape.rank == 1 ? result : laid_out(self, result);
}

static Value cast(const Call *self)
{
    Value given = self->inputs[0];

    if (!surely(given, K_SCALAR) || (given.dtypes & DT_OTHER))
        return value_unknown();
    Value result = value_computed(dtype_named(api_name(self->api->id)), given.shape);
    result.number.size = given.number.size;
    return result;
}

Value infer_grid(const Inference *self, const Node *call, size_t place)
{
    NodeList axes = callee_of(call)->arguments;
    const Node *indexing = call_argument(call, -1, "indexing");
    const char *order = indexing ? text_of(indexing) : "'xy'";
    Dim *dims = arena_array(self->arena, Dim, axes.count);
    Dtypes dtypes = DT_ANY;

    if (!call_keywords_among(call, "indexing") || place >= axes.count || axes.count < 2 ||
        !text_among(order, "'xy' \"xy\" 'ij' \"ij\""))
        return value_unknown();
    for (size_t i = 0; i < axes.count; i++) {
        Value axis = infer(self, axes.items[i]);
        if (!axis.kinds)
            return axis;
        if (axis.kinds != K_RANGE && (axis.kinds != K_ARRAY || !shape_has_rank(axis.shape, 1)))
            return value_unknown();
        if (axis.shape.rank)
            dims[order[1] == 'x' && i < 2 ? 1 - i : i] = axis.shape.dims[0];
        if (i == place)
            dtypes = axis.kinds == K_ARRAY ? axis.dtypes : DT_INT64 | DT_FLOAT64;
    }
    return value_array(dtypes, shape_make(self->arena, (int)axes.count, dims));
}

/* These rules hold only when NumPy itself computes the result. */
static Value plain_result(const Call *self)
{
    switch (self->api->result) {
    case AS_ELEMENTS:
        return elementwise(self);
    case AS_REDUCTION:
        return reduction(self);
    case AS_PRODUCT:
        return self->count == 2 && call_keywords_among(self->node, "")
                   ? infer_product(self->arena, self->inputs[0], self->inputs[1])
                   : value_unknown();
    case AS_LIKE:
        return like(self);
    case AS_RESHAPE:
    case AS_FLAT:
        return reshaped(self);
    case AS_DIFFERENCE:
        return difference(self);
    case AS_UNKNOWN:
        if (is(self, LINALG_DET) && shape_has_rank(self->inputs[0].shape, 2))
            return value_computed(rule_dtypes(self, 0), (Shape){.ranked = true});
        return self->api->traits & FN_CASTS ? cast(self) : value_unknown();
    default:
        return ruled(self);
    }
}

Value infer_api_call(const Inference *self, const Node *node, const Api *api)
{
    const Callee *callee = callee_of(node);
    Call call = {.inference = self,
                 .arena = self->arena,
                 .node = node,
                 .callee = callee,
                 .api = api,
                 .plain = true};
    Value result;

    if (infer_python_call(self, node, api, &result))
        return result;
    if (callee->out) {
        Value out = infer(self, callee->out);
        return !out.kinds || out.kinds == K_ARRAY ? out : value_unknown();
    }
    for (int i = 0; i < api->inputs && i < MAX_INPUTS && (size_t)i < callee->arguments.count; i++) {
        Value input = infer(self, callee->arguments.items[i]);
        call.inputs[i] = input;
        call.count = i + 1;
        if (!input.kinds)
            return input;
        call.plain &= surely(input, K_NUMERIC) ||
                      (surely(input, K_LIST | K_TUPLE) && !callee->receiver && input.shape.ranked);
    }
    if (api->inputs && !call.count && api->result != AS_KINDS)
        return value_unknown();
    if (api->id == NP_NONZERO && call.plain)
        return positions(&call);
    switch (api->result) {
    case AS_KINDS:
        /* Only the name says whose method this is. */
        result = callee->receiver ? infer(self, callee->receiver) : (Value){0};
        return (result.kinds & (K_UNKNOWN | K_OTHER)) ||
                       (api->id == ARRAY_ITEM && (result.dtypes & DT_OTHER))
                   ? value_unknown()
                   : value_of_kind(api->kinds);
    case AS_FILLED:
        return filled(&call);
    case AS_CONVERSION:
        return conversion(&call);
    case AS_LINE:
        return line(&call);
    case AS_DRAW:
        return draw(&call);
    case AS_JOIN:
        return joined(&call);
    case AS_LENGTH:
        return value_of_kind(K_INT);
    default:
        return call.plain ? plain_result(&call) : value_unknown();
    }
}
