/* The result of a library call, by the rules that its row in the API table names. */
#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/infer.h"

enum { MAX_INPUTS = 3 };

typedef struct {
    const Inference *inference;
    Arena *arena;
    const Node *node;
    const Callee *callee;
    Value inputs[MAX_INPUTS];
    int count;
    bool plain; /* NumPy itself handles every input, so the result is a plain array or scalar */
} Call;

static bool named(const Call *self, const char *names)
{
    return text_among(self->callee->name, names);
}

static Node *argument(const Call *self, int place, const char *keyword)
{
    Node *node = api_argument(self->node, place, keyword);

    return node_is(node, N_NONE) ? NULL : node;
}

static Value argument_value(const Call *self, int place, const char *keyword)
{
    Node *node = argument(self, place, keyword);
    Value value = node ? infer(self->inference, node) : value_unknown();

    return value.kinds ? value : value_unknown();
}

/* The `dtype` argument, which overrides what the inputs would give. */
static Dtypes chosen_dtype(const Call *self, int place, Dtypes otherwise)
{
    Node *node = argument(self, place, "dtype");

    return node ? infer_dtype(self->inference, node) : otherwise;
}

static Dtypes rule_dtypes(const Call *self, int first)
{
    Dtypes all = self->count > first ? self->inputs[first].dtypes : DT_ANY;

    for (int i = first + 1; i < self->count; i++)
        all = dtype_promote(all, self->inputs[i].dtypes);
    switch (self->callee->api->dtype) {
    case TO_PROMOTED:
        return all;
    case TO_INEXACT:
        return dtype_inexact(all);
    case TO_QUOTIENT:
        return dtype_quotient(all);
    case TO_REAL:
        return dtype_real(all);
    case TO_NORM:
        return dtype_real(dtype_quotient(all));
    case TO_TOTAL:
        return dtype_total(all);
    case TO_BOOL:
        return all & DT_OTHER ? DT_ANY : DT_BOOL;
    case TO_INDEX:
        return DT_INT64;
    case TO_FLOAT64:
        return DT_FLOAT64;
    default:
        /* The exceptions are all among integers and narrow floats. */
        return dtype_strong(all) == DT_FLOAT64 ? DT_FLOAT64 : DT_ANY;
    }
}

static Value laid_out_like_inputs(const Call *self, Value result)
{
    for (int i = 0; i < self->count; i++)
        if (!surely(self->inputs[i], K_SCALAR) && self->inputs[i].row_order != YES)
            result.row_order = result.contiguous = MAYBE;
    if (argument(self, -1, "order"))
        result.row_order = result.contiguous = MAYBE;
    return result;
}

static Value elementwise(const Call *self)
{
    Shape shape = self->inputs[0].shape;

    if (named(self, "where") && self->count == 1)
        return value_of_kind(K_TUPLE);
    if (self->count != self->callee->api->inputs)
        return value_unknown();
    if (text_equal(self->callee->owner, "builtins") &&
        !surely(self->inputs[0], K_ARRAY | K_NUMPY_SCALAR))
        return surely(self->inputs[0], K_NUMBER) ? value_of_kind(K_INT | K_FLOAT) : value_unknown();
    for (int i = 1; i < self->count; i++)
        shape = shape_broadcast(self->arena, shape, self->inputs[i].shape);
    Value result =
        value_computed(chosen_dtype(self, -1, rule_dtypes(self, named(self, "where"))), shape);
    result.kinds = named(self, "where") ? K_ARRAY : result.kinds;
    return laid_out_like_inputs(self, result);
}

static Value reduction(const Call *self)
{
    const Node *axis = argument(self, named(self, "norm") ? -1 : 1, "axis");
    Shape shape = {.ranked = !axis};
    int64_t number;

    if (axis && node_integer(tree_of(axis), axis, &number))
        shape = shape_without_axis(self->arena, self->inputs[0].shape, number);
    if (argument(self, -1, "keepdims"))
        shape = (Shape){0};
    if (self->inputs[0].dtypes & DT_OTHER)
        return value_unknown();
    Value result = value_computed(chosen_dtype(self, -1, rule_dtypes(self, 0)), shape);
    if (named(self, "count_nonzero") && !axis)
        result = value_join(self->arena, result, value_of_kind(K_INT));
    return laid_out_like_inputs(self, result);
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
    /* Only the shape of something else is taken to be possibly empty. */
    if (node_is(node, N_ATTRIBUTE) && text_equal(node->name, "shape"))
        return value.kinds == K_TUPLE ? value.items : (Shape){0};
    return (Shape){.has_axes = value.kinds != K_TUPLE || value.items.has_axes,
                   .atom = value.items.atom};
}

static Value filled(const Call *self)
{
    bool full = named(self, "full");
    Dtypes dtypes = full ? argument_value(self, 1, "fill_value").dtypes : DT_FLOAT64;
    Value result = value_array(chosen_dtype(self, 1 + full, dtypes),
                               requested_shape(self, argument(self, 0, "shape")));

    if (argument(self, 2 + full, "order"))
        result.row_order = result.contiguous = MAYBE;
    return argument(self, -1, "like") ? value_unknown() : result;
}

static Value like(const Call *self)
{
    Shape shape = argument(self, -1, "shape") ? (Shape){0} : self->inputs[0].shape;
    Dtypes dtypes = chosen_dtype(self, 1 + named(self, "full_like"), self->inputs[0].dtypes);

    return laid_out_like_inputs(self, value_array(dtypes, shape));
}

static Value conversion(const Call *self)
{
    Value source = self->inputs[0];

    if (self->callee->receiver && source.kinds != K_ARRAY)
        return named(self, "copy") && !(source.kinds & K_ARRAY) ? value_of_kind(source.kinds)
                                                                : value_unknown();
    if (argument(self, -1, "subok") || argument(self, -1, "like"))
        return value_unknown();
    bool described = surely(source, K_NUMERIC | K_LIST | K_TUPLE);
    Dtypes dtypes =
        chosen_dtype(self, named(self, "copy") ? -1 : 1, described ? source.dtypes : DT_ANY);
    bool reshapes =
        argument(self, -1, "ndmin") || (named(self, "ascontiguousarray") && !source.shape.has_axes);
    Value result = value_array(dtypes, described && !reshapes && !(dtypes & DT_OTHER) ? source.shape
                                                                                      : (Shape){0});
    if (source.kinds == K_ARRAY && !reshapes)
        result.shape = source.shape;
    bool row_major =
        surely(source, K_LIST | K_TUPLE) || (self->callee->receiver && named(self, "copy"));
    if (!row_major || self->node->count > (self->callee->receiver ? 1U : 2U))
        result = laid_out_like_inputs(self, result);
    if (named(self, "copy") && self->callee->arguments.count > 1)
        result.row_order = result.contiguous = MAYBE;
    if ((self->callee->effects & SHARES) && (source.kinds & ~(K_LIST | K_TUPLE))) {
        result.writable = source.writable == YES ? YES : MAYBE;
        result.contiguous = truth_join(result.contiguous, source.contiguous);
    }
    return result;
}

static Value line(const Call *self)
{
    bool counted = named(self, "linspace");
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
        length =
            argument(self, 2, "num") ? argument_value(self, 2, "num").number : dim_constant(50);
    else if (self->callee->arguments.count == 1 &&
             value_is_integer(argument_value(self, 0, NULL)) == YES) {
        length = argument_value(self, 0, NULL).number;
        length.clipped = length.atom != 0;
        length.known &= length.atom || length.offset >= 0;
    }
    return value_array(chosen_dtype(self, counted ? -1 : 3, dtypes),
                       shape_make(self->arena, 1, &length));
}

/* A length of -1 is left for NumPy to work out. */
static Value reshaped(const Call *self)
{
    NodeList arguments = self->callee->arguments;
    Shape shape = {0};

    if (named(self, "ravel flatten")) {
        shape = shape_has_rank(self->inputs[0].shape, 1) ? self->inputs[0].shape
                                                         : shape_make(self->arena, 1, NULL);
    } else if (arguments.count > 2 && self->callee->receiver && !call_has_splat(self->node)) {
        Dim *dims = arena_array(self->arena, Dim, arguments.count - 1);
        for (size_t i = 1; i < arguments.count; i++)
            dims[i - 1] = argument_value(self, (int)i, NULL).number;
        shape = shape_make(self->arena, (int)arguments.count - 1, dims);
    } else if (arguments.count == 2 && !call_has_splat(self->node)) {
        shape = requested_shape(self, arguments.items[1]);
        shape.atom = 0;
    }
    if (shape.ranked && named(self, "reshape")) {
        Dim *dims = arena_array(self->arena, Dim, (size_t)shape.rank);
        for (int i = 0; i < shape.rank; i++)
            if (shape.dims[i].atom || shape.dims[i].offset >= 0)
                dims[i] = shape.dims[i];
        shape.dims = dims;
    }
    Value result = laid_out_like_inputs(self, value_array(self->inputs[0].dtypes, shape));
    if (self->callee->effects & SHARES) {
        result.writable = self->inputs[0].writable == YES ? YES : MAYBE;
        result.contiguous = MAYBE;
    }
    return result;
}

static Value difference(const Call *self)
{
    Shape shape = self->inputs[0].shape;
    Dim one = dim_constant(1);

    if (self->node->count > 2 || !shape.ranked || !shape.rank)
        return value_array(self->node->count > 2 ? DT_ANY : self->inputs[0].dtypes,
                           (Shape){.has_axes = true});
    Dim *dims = arena_copy(self->arena, shape.dims, sizeof(Dim) * (size_t)shape.rank);
    dims[shape.rank - 1] = dim_slice(dims[shape.rank - 1], &one, NULL);
    shape.dims = dims;
    return laid_out_like_inputs(self, value_array(self->inputs[0].dtypes, shape));
}

static Value draw(const Call *self)
{
    const Node *receiver = self->callee->receiver;
    int first = receiver != NULL;

    if (call_has_splat(self->node) ||
        (receiver && infer(self->inference, receiver).kinds != K_GENERATOR))
        return value_unknown();
    if (named(self, "rand randn")) {
        NodeList lengths = self->callee->arguments;
        Dim *dims = arena_array(self->arena, Dim, lengths.count);
        for (size_t i = 0; i < lengths.count; i++)
            dims[i] = argument_value(self, (int)i, NULL).number;
        return lengths.count
                   ? value_array(DT_FLOAT64, shape_make(self->arena, (int)lengths.count, dims))
                   : value_of_kind(K_FLOAT);
    }
    bool has_parameters = named(self, "normal uniform");
    const Node *size = argument(self, first + (has_parameters ? 2 : 0), "size");
    if (!size)
        return has_parameters ? value_unknown() : value_of_kind(K_FLOAT);
    Value result = value_array(chosen_dtype(self, has_parameters ? -1 : first + 1, DT_FLOAT64),
                               requested_shape(self, size));
    /* A size of None gives one number. */
    bool may_be_none = (size->kind == N_NAME || size->kind == N_ATTRIBUTE) &&
                       !text_equal(size->name, "shape") &&
                       value_is(infer(self->inference, size), K_INERT) != NO;
    return may_be_none ? value_join(self->arena, result, value_of_kind(K_FLOAT)) : result;
}

static Value some_array(const Call *self)
{
    Value result = value_array(chosen_dtype(self, -1, rule_dtypes(self, 0)), (Shape){0});

    if (self->callee->effects & SHARES) {
        if (self->inputs[0].kinds != K_ARRAY || call_has_splat(self->node) ||
            (named(self, "atleast_1d atleast_2d") && self->node->count > 2))
            return value_unknown();
        result.writable = named(self, "broadcast_to diagonal") ? NO : MAYBE;
        result.row_order = result.contiguous = MAYBE;
    }
    if (named(self, "argwhere") || !call_keywords_among(self->node, "dtype k"))
        result.row_order = result.contiguous = MAYBE;
    result.shape.has_axes =
        !self->count || (self->inputs[0].shape.has_axes && !named(self, "squeeze"));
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
        if (axis.kinds == K_ARRAY)
            dims[order[1] == 'x' && i < 2 ? 1 - i : i] = axis.shape.dims[0];
        if (i == place)
            dtypes = axis.kinds == K_ARRAY ? axis.dtypes : DT_INT64 | DT_FLOAT64;
    }
    return value_array(dtypes, shape_make(self->arena, (int)axes.count, dims));
}

static Value length(const Call *self)
{
    Value whole = self->inputs[0];
    bool known = whole.kinds == K_ARRAY && whole.shape.ranked && whole.shape.rank;

    return value_integer(known ? dim_as_number(whole.shape.dims[0]) : (Dim){0});
}

/* These rules hold only when NumPy itself computes the result. */
static Value plain_result(const Call *self)
{
    switch (self->callee->api->result) {
    case AS_ELEMENTS:
        return elementwise(self);
    case AS_FIRST:
        if (named(self, "sort") && argument(self, 1, "axis") != api_argument(self->node, 1, "axis"))
            return value_unknown();
        return laid_out_like_inputs(self,
                                    value_computed(rule_dtypes(self, 0), self->inputs[0].shape));
    case AS_REDUCTION:
        return reduction(self);
    case AS_PRODUCT:
        return self->count == 2 ? infer_product(self->arena, self->inputs[0], self->inputs[1])
                                : value_unknown();
    case AS_LIKE:
        return like(self);
    case AS_RESHAPE:
    case AS_FLAT:
        return reshaped(self);
    case AS_DIFFERENCE:
        return difference(self);
    case AS_SOME_ARRAY:
        return some_array(self);
    default:
        return value_unknown();
    }
}

Value infer_api_call(const Inference *self, const Node *node)
{
    const Callee *callee = callee_of(node);
    const Api *api = callee->api;
    Call call = {
        .inference = self, .arena = self->arena, .node = node, .callee = callee, .plain = true};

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
    if (api->inputs && !call.count)
        return value_unknown();
    switch (api->result) {
    case AS_KINDS:
        /* Only the name says whose method this is. */
        return callee->receiver && infer(self, callee->receiver).kinds & (K_UNKNOWN | K_OTHER)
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
    case AS_LENGTH:
        return length(&call);
    default:
        return call.plain ? plain_result(&call) : value_unknown();
    }
}
