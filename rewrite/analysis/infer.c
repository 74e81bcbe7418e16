/* The value of an expression, from the values of its parts. */
#include "rewrite/analysis/infer.h"

#include "rewrite/analysis/calls.h"

#include <string.h>

enum { MAX_RANK = 64, MAX_PARTS = 12 };

static Value python_number(Dtypes dtypes)
{
    return value_of_kind((dtypes & DT_BOOL ? K_BOOL : 0) | (dtypes & DT_WEAK_INT ? K_INT : 0) |
                         (dtypes & DT_WEAK_FLOAT ? K_FLOAT : 0) |
                         (dtypes & DT_WEAK_COMPLEX ? K_COMPLEX : 0));
}

static Dtypes result_dtypes(Operator op, Dtypes left, Dtypes right)
{
    Dtypes both = dtype_promote(left, right);

    if (op == OP_DIVIDE)
        return dtype_quotient(both);
    if (op >= OP_LESS)
        return both & DT_OTHER ? DT_ANY : DT_BOOL;
    /* These have no loop for bool, and `flags ** 2` goes its own way too. */
    if (op != OP_ADD && op != OP_MULTIPLY && (op < OP_MATMUL || op > OP_BIT_XOR) &&
        (left & DT_BOOL))
        both |= DT_INT8;
    return both;
}

static Value python_arithmetic(Operator op, Value left, Value right)
{
    bool bitwise = op >= OP_BIT_AND && op <= OP_BIT_XOR;
    Dtypes dtypes = 0;

    if (op >= OP_LESS || (bitwise && left.kinds == K_BOOL && right.kinds == K_BOOL))
        return value_of_kind(K_BOOL);
    if (bitwise)
        dtypes = left.dtypes & right.dtypes & DT_BOOL;
    Dtypes operands[] = {left.dtypes, right.dtypes};
    for (size_t i = 0; i < 2; i++)
        operands[i] = (operands[i] & ~DT_NUMERIC) | (operands[i] & DT_BOOL ? DT_WEAK_INT : 0);
    dtypes |= result_dtypes(op, operands[0], operands[1]);
    if (op == OP_POWER && !(dim_is_constant(right.number) && right.number.offset >= 0))
        dtypes |= DT_WEAK_FLOAT | (right.kinds & K_FLOAT ? DT_WEAK_COMPLEX : 0);
    return python_number(dtypes);
}

static Value array_arithmetic(Arena *arena, Operator op, Value left, Value right)
{
    Value result = value_computed(result_dtypes(op, left.dtypes, right.dtypes),
                                  shape_broadcast(arena, left.shape, right.shape));
    /* The result is laid out as its operands are. */
    bool is_line = result.shape.ranked && result.shape.rank <= 1;
    Truth in_order = truth_and(surely(left, K_SCALAR) ? YES : left.row_order,
                               surely(right, K_SCALAR) ? YES : right.row_order);

    result.row_order = result.contiguous = in_order == YES || is_line ? YES : MAYBE;
    return result;
}

static Value mixed_arithmetic(Value left, Value right)
{
    unsigned both = left.kinds | right.kinds;

    if ((left.kinds == K_INERT || right.kinds == K_INERT) &&
        !(both & (K_ARRAY | K_NUMPY_SCALAR | K_OTHER | K_UNKNOWN)))
        return value_of_kind(K_INERT);
    /* What a class of the user's makes of an operator is up to it. */
    if ((left.kinds == K_OTHER && !left.class) || (right.kinds == K_OTHER && !right.class))
        return value_of_kind(both & K_UNKNOWN ? K_UNKNOWN : K_OTHER);
    if (!(both & ~(K_HOLDER | K_INT)))
        return value_of_kind(both & (K_HOLDER | (left.kinds & right.kinds & K_INT)));
    return value_of_kind(K_UNKNOWN |
                         (left.kinds == K_ARRAY || right.kinds == K_ARRAY ? 0 : both & K_HOLDER));
}

/* `(n,) * 3` and `(2,) + shape`. */
static bool joins_lengths(Arena *arena, Operator op, Shape left, Value right, Value *out)
{
    bool repeats = op == OP_MULTIPLY && right.kinds == K_INT && dim_is_constant(right.number) &&
                   right.number.offset >= 0 && right.number.offset <= MAX_RANK;
    int rank = repeats ? left.rank * (int)right.number.offset : left.rank + right.items.rank;
    Dim dims[MAX_RANK];

    if (!(repeats || (op == OP_ADD && right.kinds == K_TUPLE && right.items.ranked)) ||
        rank > MAX_RANK)
        return false;
    for (int i = 0; i < rank; i++)
        dims[i] =
            repeats || i < left.rank ? left.dims[i % left.rank] : right.items.dims[i - left.rank];
    *out = value_of_kind(K_TUPLE);
    out->items = shape_make(arena, rank, dims);
    return true;
}

Value infer_arithmetic(Arena *arena, Operator op, Value left, Value right)
{
    Value result = {0};

    if (!left.kinds || !right.kinds)
        return result;
    if (left.kinds == K_TUPLE && left.items.ranked &&
        joins_lengths(arena, op, left.items, right, &result))
        return result;
    if (!surely(left, K_NUMERIC) || !surely(right, K_NUMERIC))
        return mixed_arithmetic(left, right);
    if (op == OP_MATMUL)
        return infer_product(arena, left, right);
    if ((left.kinds & K_NUMBER) && (right.kinds & K_NUMBER))
        result = python_arithmetic(op, left, right);
    if ((left.kinds | right.kinds) & ~K_NUMBER)
        result = value_join(arena, result, array_arithmetic(arena, op, left, right));
    if (value_is_integer(left) == YES && value_is_integer(right) == YES)
        result.number = dim_arithmetic(op, left.number, right.number);
    else
        result.number.size = magnitude_fold(op, left.number.size, right.number.size);
    return result;
}

Value infer_product(Arena *arena, Value left, Value right)
{
    Shape shape = {0};

    if (left.shape.has_axes && right.shape.has_axes && left.shape.ranked && right.shape.ranked &&
        left.shape.rank <= 2 && right.shape.rank <= 2) {
        Dim dims[2];
        int rank = 0;
        if (left.shape.rank == 2)
            dims[rank++] = left.shape.dims[0];
        if (right.shape.rank == 2)
            dims[rank++] = right.shape.dims[1];
        shape = shape_make(arena, rank, dims);
    }
    Dtypes dtypes = dtype_promote(dtype_strong(left.dtypes), dtype_strong(right.dtypes));
    if ((dtypes & DT_OTHER) && !shape.has_axes)
        return value_unknown();
    Value result = value_computed(dtypes, shape);
    /* A stack of products is laid out as its operands are. */
    if (!shape.ranked)
        result.row_order = result.contiguous = MAYBE;
    return result;
}

static Value view_of(Value base, Shape shape)
{
    Value view = value_computed(base.dtypes, shape);

    /* An element of an array of objects can be anything. */
    if (!shape.has_axes && (base.dtypes & DT_OTHER))
        return value_unknown();
    view.writable = base.writable;
    view.row_order = base.row_order == YES ? YES : MAYBE;
    view.contiguous = MAYBE;
    view.memory = base.memory;
    return view;
}

/* A view that leaves out only leading axes, or parts of the first that it keeps. */
static Value item_of(Value base, Shape shape)
{
    Value item = view_of(base, shape);

    if (base.contiguous == YES && item.kinds != K_UNKNOWN)
        item.contiguous = YES;
    return item;
}

Value infer_element(Arena *arena, Value whole)
{
    if (!whole.kinds)
        return whole;
    if (whole.kinds == K_RANGE)
        return value_of_kind(K_INT);
    if (whole.kinds == K_ARRAY)
        return item_of(whole, shape_without_axis(arena, whole.shape, 0));
    return value_any_part(arena, whole);
}

static Dim slice_length(const Inference *self, Dim length, const Node *slice)
{
    Dim parts[3], result = {0};

    for (size_t i = 0; i < 3; i++) {
        Value part = slice->kids[i] ? infer(self, slice->kids[i]) : value_unknown();
        parts[i] = value_is_integer(part) == YES ? part.number : (Dim){0};
    }
    if (!slice->kids[2])
        result =
            dim_slice(length, slice->kids[0] ? &parts[0] : NULL, slice->kids[1] ? &parts[1] : NULL);
    result.size = magnitude_slice(length.size, parts[0].size, parts[1].size, parts[2].size);
    result.size.is_few |= infer(self, slice).number.size.is_few;
    return result;
}

bool is_new_axis(const Node *index)
{
    return index->kind == N_NONE || (text_equal(index->name, "newaxis") &&
                                     text_equal(qualified_name(index), "numpy.newaxis"));
}

static Shape basic_index_shape(const Inference *self, Shape base, const Node *subscript)
{
    Dim dims[2 * MAX_RANK];
    int rank = 0, axis = 0, consumed = 0;
    bool keeps_axis = false, whole = true;

    each_child(index, subscript, 1) {
        consumed += index->kind != N_ELLIPSIS && !is_new_axis(index);
        keeps_axis |= index->kind == N_SLICE || is_new_axis(index);
        whole &=
            index->kind == N_ELLIPSIS || (index->kind == N_SLICE && index->last_id == index->id);
    }
    if (whole)
        return base;
    if (!base.ranked || consumed > base.rank || base.rank > MAX_RANK || subscript->count > MAX_RANK)
        return (Shape){.has_axes = keeps_axis};
    each_child(index, subscript, 1) {
        if (is_new_axis(index))
            dims[rank++] = dim_one();
        else if (index->kind == N_SLICE)
            dims[rank++] = slice_length(self, base.dims[axis++], index);
        else if (index->kind != N_ELLIPSIS)
            axis++;
        for (; index->kind == N_ELLIPSIS && consumed < base.rank; consumed++)
            dims[rank++] = base.dims[axis++];
    }
    while (axis < base.rank)
        dims[rank++] = base.dims[axis++];
    return shape_make(self->arena, rank, dims);
}

/* By a mask, or by positions along the first axes. */
static Shape gathered_shape(const Inference *self, Shape base, const Node *subscript, bool has_axes)
{
    Value index = infer(self, subscript->kids[1]);
    int used = index.kinds == K_TUPLE ? (int)index.part_count : 1, rank = 0;

    index = index.kinds == K_TUPLE ? value_any_part(self->arena, index) : index;
    bool is_mask = index.dtypes == DT_BOOL;
    if (!used || (is_mask && used > 1))
        return (Shape){.has_axes = has_axes};
    used = is_mask ? index.shape.rank : used;
    Dim dims[2 * MAX_RANK] = {{0}};

    if (subscript->count != 2 || index.kinds != K_ARRAY || !index.shape.rank || used > base.rank ||
        (!is_mask && (index.dtypes & ~DT_INTEGER)) || base.rank + index.shape.rank > MAX_RANK)
        return (Shape){.has_axes = has_axes};
    for (; rank < (is_mask ? 1 : index.shape.rank); rank++)
        dims[rank] = is_mask ? (Dim){.size = shape_size(index.shape).size} : index.shape.dims[rank];
    while (used < base.rank)
        dims[rank++] = base.dims[used++];
    return shape_make(self->arena, rank, dims);
}

static Value array_subscript(const Inference *self, Value base, const Node *subscript)
{
    bool basic = true, has_axes = false, stepped = false, ellipsis = false;

    each_child(index, subscript, 1) {
        stepped |= index->kind == N_SLICE && index->kids[2];
        ellipsis |= index->kind == N_ELLIPSIS;
        has_axes |= index->kind == N_SLICE;
        if (index->kind == N_SLICE || index->kind == N_ELLIPSIS || is_new_axis(index))
            continue;
        Value value = infer(self, index);
        if (!value.kinds)
            return value;
        basic &= value_is_integer(value) == YES;
        has_axes |= value_is_array(value) == YES;
    }
    if (!basic && (base.dtypes & DT_OTHER) && !has_axes)
        return value_unknown();
    Value view = view_of(base, basic ? basic_index_shape(self, base.shape, subscript)
                                     : gathered_shape(self, base.shape, subscript, has_axes));
    if (basic && !stepped && !ellipsis && subscript->count == 2)
        view = item_of(base, view.shape);
    if (!basic || stepped)
        view.row_order = MAYBE;
    if (!basic) {
        view.writable = truth_join(view.writable, YES);
        view.memory = 0;
    }
    if (ellipsis && view.kinds == K_NUMPY_SCALAR)
        view.kinds = K_ARRAY;
    return view;
}

static Value subscript_value(const Inference *self, const Node *node)
{
    Value base = infer(self, node->kids[0]);
    int64_t place;

    if (!base.kinds)
        return base;
    if (base.kinds == K_ARRAY)
        return array_subscript(self, base, node);
    if (node->count != 2 || (node->flags & IS_TUPLE_INDEX))
        return value_unknown();
    if (node->kids[1]->kind == N_SLICE)
        return value_of_kind(
            surely(base, K_HOLDER | K_RANGE) ? base.kinds : K_UNKNOWN | (base.kinds & K_HOLDER));
    if (base.kinds == K_TUPLE && base.items.ranked &&
        node_integer(tree_of(node), node->kids[1], &place)) {
        place += place < 0 ? base.items.rank : 0;
        if (place >= 0 && place < base.items.rank)
            return value_integer(dim_as_number(base.items.dims[place]));
    }
    Value index = infer(self, node->kids[1]);
    if (!index.kinds)
        return index;
    if (!surely(base, K_TUPLE | K_LIST) || value_is_integer(index) != YES)
        return value_unknown();
    place = index.number.offset + (index.number.offset < 0 ? base.part_count : 0);
    return dim_is_constant(index.number) && place >= 0 && place < base.part_count
               ? base.parts[place]
               : value_any_part(self->arena, base);
}

static Value transposed(Arena *arena, Value array)
{
    Dim dims[MAX_RANK];
    int rank = array.shape.rank;

    if (array.shape.ranked && rank <= 1)
        return array;
    for (int i = 0; i < rank && rank <= MAX_RANK; i++)
        dims[i] = array.shape.dims[rank - 1 - i];
    /* The order of an axis of one says nothing. */
    int long_axes = 0;
    for (int i = 0; i < rank; i++)
        long_axes += !dim_is_constant(array.shape.dims[i]) || array.shape.dims[i].offset > 1;
    array.row_order = array.contiguous = long_axes > 1 && array.row_order == YES ? NO : MAYBE;
    array.shape = array.shape.ranked && rank <= MAX_RANK
                      ? shape_make(arena, rank, dims)
                      : (Shape){.has_axes = array.shape.has_axes};
    return array;
}

Value infer_attribute(const Inference *self, const Node *node)
{
    Value base = infer(self, node->kids[0]), result = value_unknown();

    if (!base.kinds)
        return base;
    if (base.class)
        return infer_field(self, base, node);
    if (base.kinds != K_ARRAY)
        return base.kinds == K_UNKNOWN ? infer_option(node) : result;
    if (text_equal(node->name, "T"))
        return transposed(self->arena, base);
    if (text_equal(node->name, "size"))
        return value_integer(shape_size(base.shape));
    if (text_equal(node->name, "ndim") && base.shape.ranked)
        return value_integer(dim_constant(base.shape.rank));
    if (member_traits(node->name) & MEMBER_COUNTS)
        return value_of_kind(K_INT);
    if ((member_traits(node->name) & MEMBER_PART) && !(base.dtypes & DT_OTHER)) {
        result = view_of(base, base.shape);
        result.kinds = K_ARRAY;
        result.dtypes = dtype_real(base.dtypes);
        /* A real array's imaginary part is new, and read-only. */
        result.writable = result.row_order = MAYBE;
        result.memory = 0;
    }
    if (text_equal(node->name, "shape")) {
        Value length = value_of_kind(K_INT);
        result = value_holding(self->arena, K_TUPLE, &length, 0);
        result.items = base.shape;
    }
    return result;
}

/* A display of numbers, or of such displays, is also described as the array that it would make. */
static Value display_value(const Inference *self, const Node *node)
{
    unsigned kind = node->kind == N_TUPLE ? K_TUPLE : K_LIST;
    Value item = {0}, parts[MAX_PARTS];
    Dim dims[MAX_RANK + 1];
    Dtypes dtypes = DT_BOOL;
    bool integers = node->count <= MAX_RANK, is_counted = node->count <= MAX_PARTS;

    for (uint32_t i = 0; i < node->count; i++) {
        Value value = infer(self, node->kids[i]);
        if (!value.kinds)
            return value;
        integers &= value_is_integer(value) == YES;
        if (integers)
            dims[i] = value.number;
        dtypes = dtype_promote(dtypes, dtype_strong(value.dtypes));
        item = value_join(self->arena, item, value);
        is_counted &= node->kids[i]->kind != N_STARRED;
        if (is_counted)
            parts[i] = value;
    }
    Value result = node->count ? value_holding(self->arena, kind, is_counted ? parts : &item,
                                               is_counted ? node->count : 0)
                               : value_of_kind(kind);
    if (integers)
        result.items = shape_make(self->arena, (int)node->count, dims);
    result.shape.has_axes = true;
    if (!node->count) {
        result.dtypes = DT_FLOAT64;
        result.shape = shape_make(self->arena, 1, (Dim[]){dim_constant(0)});
    }
    /* A list within a tuple may be changed while the tuple stays. */
    if (!surely(item, K_NUMERIC | kind | K_TUPLE))
        return result;
    result.dtypes = dtypes;
    if (item.shape.ranked && item.shape.rank < MAX_RANK) {
        dims[0] = dim_constant(node->count);
        for (int i = 0; i < item.shape.rank; i++)
            dims[i + 1] = item.shape.dims[i];
        result.shape = shape_make(self->arena, item.shape.rank + 1, dims);
    }
    return result;
}

/* A list of numbers is also described as the array that it would make, which is of floats if it is
 * empty. */
static Value comprehension_value(const Inference *self, const Node *node)
{
    if (tree_of(node)->text.data[node->span.start] != '[' || (node->flags & IS_LAZY))
        return value_of_kind(K_LIST | K_CONTAINER);
    Value item = infer(self, node->kids[0]);
    if (!item.kinds)
        item = value_unknown();
    Value list = value_holding(self->arena, K_LIST, &item, 0);
    if (surely(item, K_SCALAR)) {
        list.dtypes =
            dtype_promote(dtype_strong(item.dtypes), dtype_strong(item.dtypes)) | DT_FLOAT64;
        list.shape = shape_make(self->arena, 1, NULL);
    }
    return list;
}

static Value unary_value(const Inference *self, const Node *node)
{
    Value operand = infer(self, node->kids[0]);
    Dim zero = dim_constant(0);

    zero.size.is_few = true;
    if (node->op == OP_SUBTRACT && surely(operand, K_NUMBER))
        return infer_arithmetic(self->arena, OP_SUBTRACT, value_integer(zero), operand);
    Value result = infer_arithmetic(self->arena, OP_ADD, operand, operand);
    result.number = (Dim){0};
    return result;
}

static Value comparison_value(const Inference *self, const Node *node)
{
    if (node->count > 2)
        return value_unknown();
    if (node->op >= OP_IN)
        return value_of_kind(K_BOOL);
    Value left = infer(self, node->kids[0]), right = infer(self, node->kids[1]);
    Value result = infer_arithmetic(self->arena, node->op, left, right);
    result.number = (Dim){0};
    return !result.kinds || surely(result, K_NUMERIC | K_OTHER) ? result : value_unknown();
}

static Value call_value(const Inference *self, const Node *node)
{
    const Node *called = node->kids[0], *class = class_of(node);

    if (class)
        return infer_instance(class, NULL);
    if (called->kind == N_ATTRIBUTE && map_get(&node->scope->module->functions, called->name)) {
        Value receiver = infer(self, called->kids[0]);
        if (!receiver.kinds)
            return receiver;
        class = receiver.class;
    }
    if (self->analysis->general && may_be_patched(node->kids[0]))
        return value_unknown();
    Invocation invocation = invocation_of(node, class);
    if (invocation.function)
        return infer_invocation(self, node, invocation);
    return callee_of(node)->api ? infer_api_call(self, node, callee_of(node)->api)
                                : value_unknown();
}

Dtypes infer_dtype(const Inference *self, const Node *node)
{
    const char *dotted = qualified_name(node), *name = NULL;

    if (text_starts_with(dotted, "numpy.") || text_starts_with(dotted, "builtins."))
        name = strchr(dotted, '.') + 1;
    else if (node->kind == N_STRING && node->span.end - node->span.start > 2)
        name = tree_text(tree_of(node), (Span){node->span.start + 1, node->span.end - 1});
    else if (node->kind == N_ATTRIBUTE && text_equal(node->name, "dtype")) {
        Value array = infer(self, node->kids[0]);
        return array.kinds == K_ARRAY ? array.dtypes : DT_ANY;
    }
    return dtype_named(name) ? dtype_named(name) : DT_ANY;
}

static Value real_number(Magnitude size)
{
    Value value = value_of_kind(K_FLOAT);

    value.number.size = size;
    return value;
}

static Value integer_literal(const Node *node)
{
    int64_t number;

    if (!node_integer(tree_of(node), node, &number))
        return value_of_kind(K_INT);
    Value value = value_integer(dim_constant(number));
    value.number.size.is_few = number <= A_HANDFUL;
    return value;
}

static Value constant_value(const Node *node)
{
    const double *real = constant_named(qualified_name(node));
    Symbol *symbol = real ? NULL : imported_symbol(node);

    if (symbol) {
        Value value = value_rename(arena_of(node), infer_outer(symbol, true), 0);
        return value_when_read(symbol->bindings.count ? symbol->bindings.items[0] : node, NULL,
                               value_when_stored(value));
    }
    return real ? real_number(magnitude_of(*real)) : value_unknown();
}

Value infer_expression(const Inference *self, const Node *node)
{
    switch (node->kind) {
    case N_INT:
        return integer_literal(node);
    case N_FLOAT:
        return real_number(magnitude_of_literal(text_of(node)));
    case N_IMAGINARY:
        return value_of_kind(K_COMPLEX);
    case N_TRUE:
    case N_FALSE:
    case N_NOT:
        return value_of_kind(K_BOOL);
    case N_STRING:
        return value_of_kind(K_INERT);
    case N_NONE:
        return value_none();
    case N_NAME:
        return constant_value(node);
    case N_ATTRIBUTE:
        return qualified_name(node) ? constant_value(node) : infer_attribute(self, node);
    case N_SUBSCRIPT:
        return subscript_value(self, node);
    case N_CALL:
        return call_value(self, node);
    case N_BINARY:
        if (node->flags & IS_MISREAD)
            return value_unknown();
        return infer_arithmetic(self->arena, node->op, infer(self, node->kids[0]),
                                infer(self, node->kids[1]));
    case N_UNARY:
        return unary_value(self, node);
    case N_COMPARE:
        return comparison_value(self, node);
    case N_LOGICAL:
    case N_CHOICE:
        return value_join(self->arena, infer(self, node->kids[0]),
                          infer(self, node->kids[node->count - 1]));
    case N_TUPLE:
    case N_LIST:
        return display_value(self, node);
    case N_MAPPING:
        return value_of_kind(K_CONTAINER);
    case N_COMPREHENSION:
        return comprehension_value(self, node);
    default:
        return value_unknown();
    }
}
