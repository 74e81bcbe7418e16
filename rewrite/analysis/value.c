#include "rewrite/analysis/value.h"

static const struct {
    unsigned kind;
    SeenType seen;
    Dtypes dtype;
    const char *phrase;
} KINDS[] = {
    {K_ARRAY, SEEN_ARRAY, DT_ANY, "an array"},
    {K_NUMPY_SCALAR, SEEN_NUMPY_SCALAR, DT_ANY, "a NumPy scalar"},
    {K_BOOL, SEEN_BOOL, DT_BOOL, "a bool"},
    {K_INT, SEEN_INT, DT_WEAK_INT, "an int"},
    {K_FLOAT, SEEN_FLOAT, DT_WEAK_FLOAT, "a float"},
    {K_COMPLEX, SEEN_COMPLEX, DT_WEAK_COMPLEX, "a complex number"},
    {K_LIST, SEEN_LIST, DT_ANY, "a list"},
    {K_TUPLE, SEEN_TUPLE, DT_ANY, "a tuple"},
    {K_GENERATOR, SEEN_GENERATOR, DT_ANY, "a Generator"},
    {K_OTHER, SEEN_OTHER, DT_ANY, "not a plain array or number"},
    {K_INERT, SEEN_NOTHING, DT_ANY, "not a plain array or number"},
    {K_UNKNOWN, SEEN_OPAQUE, DT_ANY, NULL},
};

Value value_of_kind(unsigned kinds)
{
    Value value = {.kinds = kinds, .writable = MAYBE, .row_order = MAYBE, .contiguous = MAYBE};

    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        value.dtypes |= kinds & KINDS[i].kind ? KINDS[i].dtype : 0;
    value.dtypes |= kinds & (K_CONTAINER | K_RANGE) ? DT_ANY : 0;
    value.shape.ranked = !(kinds & ~K_SCALAR);
    return value;
}

Value value_unknown(void)
{
    return value_of_kind(K_UNKNOWN);
}

Value value_integer(Dim number)
{
    Value value = value_of_kind(K_INT);

    value.number = number;
    return value;
}

Value value_array(Dtypes dtypes, Shape shape)
{
    return (Value){.kinds = K_ARRAY,
                   .dtypes = dtype_strong(dtypes),
                   .shape = shape,
                   .writable = YES,
                   .row_order = YES,
                   .contiguous = YES};
}

Value value_computed(Dtypes dtypes, Shape shape)
{
    Value value = value_array(dtypes, shape);

    if (!shape.has_axes)
        value.kinds = shape.ranked ? K_NUMPY_SCALAR : K_ARRAY | K_NUMPY_SCALAR;
    return value;
}

static Shape constant_shape(Arena *arena, const int64_t *numbers, size_t count)
{
    Dim *dims = arena_array(arena, Dim, count);

    for (size_t i = 0; i < count; i++)
        dims[i] = dim_constant(numbers[i]);
    return (Shape){.ranked = true, .has_axes = count > 0, .rank = (int)count, .dims = dims};
}

Value value_seen(Arena *arena, const Seen *seen)
{
    Value value = value_unknown();

    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (KINDS[i].seen == seen->type)
            value = value_of_kind(KINDS[i].kind);
    if (value.kinds & (K_ARRAY | K_NUMPY_SCALAR)) {
        Dtypes dtype = dtype_named(seen->dtype);
        value.dtypes = dtype ? dtype : DT_OTHER;
        value.shape = constant_shape(arena, seen->shape.items, seen->shape.count);
        value.writable = truth_of(seen->writable);
        value.row_order = truth_of(seen->row_order);
        value.contiguous = truth_of(seen->contiguous);
    }
    if (seen->has_numbers && (value.kinds & K_HOLDER))
        value.items = constant_shape(arena, seen->numbers.items, seen->numbers.count);
    else if (seen->has_numbers && seen->numbers.count)
        value.number = dim_constant(seen->numbers.items[0]);
    return value;
}

Value value_join(Arena *arena, Value a, Value b)
{
    if (!a.kinds || !b.kinds)
        return a.kinds ? a : b;
    return (Value){
        .kinds = a.kinds | b.kinds,
        .dtypes = a.dtypes | b.dtypes,
        .shape = shape_join(arena, a.shape, b.shape),
        .number = dim_join(a.number, b.number),
        .items = shape_join(arena, a.items, b.items),
        .writable = truth_join(a.writable, b.writable),
        .row_order = truth_join(a.row_order, b.row_order),
        .contiguous = truth_join(a.contiguous, b.contiguous),
        .memory = a.memory == b.memory ? a.memory : 0,
    };
}

bool value_identical(Value a, Value b)
{
    return a.kinds == b.kinds && a.dtypes == b.dtypes && shape_identical(a.shape, b.shape) &&
           a.number.known == b.number.known && dim_equal(a.number, b.number) != NO &&
           shape_identical(a.items, b.items) && a.writable == b.writable &&
           a.row_order == b.row_order && a.contiguous == b.contiguous && a.memory == b.memory;
}

Value value_rename(Arena *arena, Value self, Atom seed)
{
    self.shape = shape_rename(arena, self.shape, seed);
    self.items = shape_rename(arena, self.items, seed ? atom_of(seed, UINT32_MAX) : 0);
    if (seed && !self.number.known)
        self.number = dim_atom(seed);
    if (!seed && self.number.atom)
        self.number = (Dim){0};
    self.memory = seed && self.memory ? self.memory : seed;
    return self;
}

Truth value_is(Value self, unsigned kinds)
{
    if (!self.kinds || (self.kinds & K_UNKNOWN))
        return MAYBE;
    if (!(self.kinds & kinds))
        return NO;
    return self.kinds & ~kinds ? MAYBE : YES;
}

bool surely(Value self, unsigned kinds)
{
    return value_is(self, kinds) == YES;
}

Truth value_has_dtype(Value self, Dtypes dtypes)
{
    Truth numeric = value_is(self, K_NUMERIC);

    if (numeric != YES)
        return numeric;
    if (!(self.dtypes & dtypes))
        return NO;
    return self.dtypes & ~dtypes ? MAYBE : YES;
}

Truth value_is_integer(Value self)
{
    return truth_and(value_is(self, K_SCALAR), value_has_dtype(self, DT_INTEGER | DT_WEAK_INT));
}

Truth value_is_array(Value self)
{
    Truth has_axes = self.shape.has_axes ? YES : MAYBE;

    return truth_and(value_is(self, K_ARRAY), shape_has_rank(self.shape, 0) ? NO : has_axes);
}

Truth values_are_alike(Value a, Value b)
{
    Truth arrays = truth_and(value_is_array(a), value_is_array(b));

    if (arrays == NO || !surely(a, K_NUMERIC) || !surely(b, K_NUMERIC))
        return truth_and(arrays, MAYBE);
    Truth dtype = value_has_dtype(a, b.dtypes & DT_NUMERIC);
    dtype = truth_and(dtype, dtype_is_single(b.dtypes) ? YES : MAYBE);
    return truth_and(truth_and(arrays, dtype), shape_equal(a.shape, b.shape));
}

static void describe_shape(Buffer *out, Shape shape)
{
    bool constant = true;

    for (int i = 0; i < shape.rank; i++)
        constant &= dim_is_constant(shape.dims[i]);
    if (!constant) {
        buffer_printf(out, " with %d %s", shape.rank, shape.rank == 1 ? "axis" : "axes");
        return;
    }
    buffer_puts(out, " of shape (");
    for (int i = 0; i < shape.rank; i++)
        buffer_printf(out, "%s%lld", i ? ", " : "", (long long)shape.dims[i].offset);
    buffer_puts(out, shape.rank == 1 ? ",)" : ")");
}

const char *value_describe(Arena *arena, Value self)
{
    const char *dtype = dtype_name(self.dtypes);
    Buffer out = {.arena = arena};

    if (self.kinds == K_ARRAY) {
        buffer_printf(
            &out, "a%s %s%s%sarray", self.writable != NO && (!dtype || *dtype == 'i') ? "n" : "",
            self.writable == NO ? "read-only " : "", dtype ? dtype : "", dtype ? " " : "");
        if (self.shape.ranked)
            describe_shape(&out, self.shape);
        return buffer_text(&out);
    }
    if (self.kinds == K_INT && dim_is_constant(self.number))
        return text_format(arena, "%lld", (long long)self.number.offset);
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (self.kinds == KINDS[i].kind)
            return KINDS[i].phrase;
    return NULL;
}
