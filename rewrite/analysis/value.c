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

    value.dtypes = kinds & ~(unsigned)K_NUMBER ? DT_ANY : 0;
    for (size_t i = 0; (kinds & K_NUMBER) && i < COUNT_OF(KINDS); i++)
        value.dtypes |= kinds & KINDS[i].kind ? KINDS[i].dtype : 0;
    value.shape.ranked = !(kinds & ~K_SCALAR);
    return value;
}

Value value_unknown(void)
{
    return value_of_kind(K_UNKNOWN);
}

Value value_none(void)
{
    Value value = value_of_kind(K_INERT);

    value.inert_is_none = true;
    return value;
}

bool value_is_none(Value self)
{
    return self.kinds == K_INERT && self.inert_is_none;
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

static uint32_t parts_in(Value self)
{
    return self.parts ? self.part_count + !self.part_count : 0;
}

static Value *copy_parts(Arena *arena, Value *self)
{
    Value *parts =
        self->parts ? arena_copy(arena, self->parts, parts_in(*self) * sizeof *self) : NULL;

    self->parts = parts;
    return parts;
}

static int depth_of(Value self)
{
    int depth = 0;

    for (uint32_t i = 0; i < parts_in(self); i++) {
        int own = 1 + depth_of(self.parts[i]);
        depth = own > depth ? own : depth;
    }
    return depth;
}

Value value_when_stored(Value self)
{
    return self.kinds & K_LIST ? value_of_kind(self.kinds) : self;
}

Value value_holding(Arena *arena, unsigned kinds, const Value *parts, uint32_t count)
{
    enum { MAX_DEPTH = 3 }; /* so that `chain = (chain, x)` settles */
    Value self = value_of_kind(kinds);

    self.parts = parts;
    self.part_count = count;
    Value *own = copy_parts(arena, &self);
    for (uint32_t i = 0; i < parts_in(self); i++)
        own[i] =
            depth_of(own[i]) < MAX_DEPTH ? value_when_stored(own[i]) : value_of_kind(own[i].kinds);
    return self;
}

Value value_any_part(Arena *arena, Value self)
{
    Value any = {0};

    for (uint32_t i = 0; i < parts_in(self); i++)
        any = value_join(arena, any, self.parts[i]);
    return self.parts ? any : value_unknown();
}

static void join_parts(Arena *arena, Value *result, Value a, Value b)
{
    bool are_matched = a.part_count == b.part_count;
    uint32_t count = are_matched ? parts_in(a) : 1;
    Value *parts = arena_array(arena, Value, count);

    for (uint32_t i = 0; i < count; i++)
        parts[i] = are_matched
                       ? value_join(arena, a.parts[i], b.parts[i])
                       : value_join(arena, value_any_part(arena, a), value_any_part(arena, b));
    result->parts = parts;
    result->part_count = are_matched ? a.part_count : 0;
}

Value value_join(Arena *arena, Value a, Value b)
{
    if (!a.kinds || !b.kinds)
        return a.kinds ? a : b;
    if (value_is_none(a) || value_is_none(b)) {
        Value other = value_is_none(a) ? b : a;
        other.inert_is_none |= !(other.kinds & K_INERT);
        other.kinds |= K_INERT;
        return other;
    }
    Value result = {
        .kinds = a.kinds | b.kinds,
        .inert_is_none = ((a.kinds | b.kinds) & K_INERT) &&
                         (a.inert_is_none || !(a.kinds & K_INERT)) &&
                         (b.inert_is_none || !(b.kinds & K_INERT)),
        .dtypes = a.dtypes | b.dtypes,
        .shape = shape_join(arena, a.shape, b.shape),
        .number = dim_join(a.number, b.number),
        .items = shape_join(arena, a.items, b.items),
        .writable = truth_join(a.writable, b.writable),
        .row_order = truth_join(a.row_order, b.row_order),
        .contiguous = truth_join(a.contiguous, b.contiguous),
        .memory = a.memory == b.memory ? a.memory : 0,
        .class = a.class == b.class ? a.class : NULL,
    };
    if (a.parts && b.parts)
        join_parts(arena, &result, a, b);
    return result;
}

bool value_identical(Value a, Value b)
{
    if (parts_in(a) != parts_in(b) || a.part_count != b.part_count)
        return false;
    for (uint32_t i = 0; i < parts_in(a); i++)
        if (!value_identical(a.parts[i], b.parts[i]))
            return false;
    return a.kinds == b.kinds && a.dtypes == b.dtypes && shape_identical(a.shape, b.shape) &&
           dim_identical(a.number, b.number) && shape_identical(a.items, b.items) &&
           a.writable == b.writable && a.row_order == b.row_order && a.contiguous == b.contiguous &&
           a.memory == b.memory && a.class == b.class && a.inert_is_none == b.inert_is_none;
}

Value value_with_atoms(Arena *arena, Value self, AtomMap map, void *data)
{
    Value *parts = copy_parts(arena, &self);

    for (uint32_t i = 0; i < parts_in(self); i++)
        parts[i] = value_with_atoms(arena, parts[i], map, data);
    self.shape = shape_with_atoms(arena, self.shape, map, data);
    self.items = shape_with_atoms(arena, self.items, map, data);
    self.number = dim_with_atom(self.number, map, data);
    self.memory = self.memory ? map(data, self.memory) : 0;
    return self;
}

static Atom no_atom(void *data, Atom atom)
{
    (void)data;
    (void)atom;
    return 0;
}

Value value_rename(Arena *arena, Value self, Atom seed)
{
    if (!seed || value_is_none(self))
        return value_with_atoms(arena, self, no_atom, NULL);
    self.shape = shape_rename(arena, self.shape, seed);
    self.items = shape_rename(arena, self.items, atom_of(seed, UINT32_MAX));
    if (!self.number.known)
        self.number = dim_atom(seed);
    self.memory = self.memory ? self.memory : seed;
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
