#include "rewrite/analysis/shape.h"

static const int64_t LARGEST = (int64_t)1 << 60;

Truth truth_of(bool certain)
{
    return certain ? YES : NO;
}

Truth truth_and(Truth a, Truth b)
{
    return a < b ? a : b;
}

Truth truth_or(Truth a, Truth b)
{
    return a > b ? a : b;
}

Truth truth_join(Truth a, Truth b)
{
    return a == b ? a : MAYBE;
}

Atom atom_of(uint64_t a, uint64_t b)
{
    uint64_t both[] = {a, b};

    return bytes_hash((Bytes){(const char *)both, sizeof both}) | 1;
}

Dim dim_constant(int64_t value)
{
    return (Dim){.known = value < LARGEST && value > -LARGEST,
                 .offset = value,
                 .size = magnitude_of((double)value)};
}

static Dim with_size(Dim self, Magnitude size)
{
    self.size = size;
    return self;
}

Dim dim_one(void)
{
    Dim one = dim_constant(1);

    one.size.is_few = true;
    return one;
}

Dim dim_atom(Atom atom)
{
    return (Dim){.known = true, .atom = atom};
}

bool dim_is_constant(Dim self)
{
    return self.known && !self.atom;
}

static Atom identity(Dim self)
{
    return atom_of(self.atom, (uint64_t)self.offset);
}

Dim dim_as_number(Dim self)
{
    return self.known && self.clipped ? with_size(dim_atom(identity(self)), self.size) : self;
}

Dim dim_combine(unsigned operation, Dim a, Dim b)
{
    if (!a.known || !b.known)
        return (Dim){0};
    return dim_atom(atom_of(atom_of(identity(a), operation), identity(b)));
}

Dim dim_add(Dim a, Dim b)
{
    if (!a.known || !b.known || (a.atom && b.atom))
        return dim_combine('+', a, b);
    Dim sum = dim_constant(a.offset + b.offset);
    sum.atom = a.atom | b.atom;
    return sum;
}

Dim dim_subtract(Dim a, Dim b)
{
    if (dim_is_constant(b))
        return dim_add(a, dim_constant(-b.offset));
    if (a.known && b.known && a.atom == b.atom)
        return dim_constant(a.offset - b.offset);
    return dim_combine('-', a, b);
}

static Dim integer_arithmetic(Operator op, Dim left, Dim right)
{
    int64_t product;

    if (op == OP_ADD)
        return dim_add(left, right);
    if (op == OP_SUBTRACT)
        return dim_subtract(left, right);
    if (dim_is_constant(left) && dim_is_constant(right)) {
        if (op == OP_MULTIPLY && !__builtin_mul_overflow(left.offset, right.offset, &product))
            return dim_constant(product);
        if (op == OP_FLOOR_DIVIDE && left.offset >= 0 && right.offset > 0)
            return dim_constant(left.offset / right.offset);
    }
    return dim_combine(op, left, right);
}

Dim dim_arithmetic(Operator op, Dim a, Dim b)
{
    return with_size(integer_arithmetic(op, a, b), magnitude_fold(op, a.size, b.size));
}

Truth dim_equal(Dim a, Dim b)
{
    if (!a.known || !b.known || a.atom != b.atom)
        return MAYBE;
    return truth_of(a.offset == b.offset);
}

bool dim_identical(Dim a, Dim b)
{
    return (!a.known && !b.known) || (dim_equal(a, b) == YES && a.clipped == b.clipped);
}

Dim dim_with_atom(Dim self, AtomMap map, void *data)
{
    if (!self.known || !self.atom)
        return self;
    self.atom = map(data, self.atom);
    return self.atom ? self : (Dim){0};
}

Dim dim_join(Dim a, Dim b)
{
    a.clipped |= b.clipped;
    return with_size(dim_equal(a, b) == YES ? a : (Dim){0}, magnitude_join(a.size, b.size));
}

static int64_t clamp_index(int64_t index, int64_t length)
{
    index += index < 0 ? length : 0;
    if (index < 0)
        return 0;
    return index < length ? index : length;
}

Dim dim_slice(Dim length, const Dim *start, const Dim *stop)
{
    Dim from = start ? *start : dim_constant(0);

    if (!length.known || !dim_is_constant(from) || (stop && !dim_is_constant(*stop)))
        return dim_combine(':', length, dim_combine(!stop, from, stop ? *stop : from));
    if (!length.atom) {
        int64_t size = (stop ? clamp_index(stop->offset, length.offset) : length.offset) -
                       clamp_index(from.offset, length.offset);
        return dim_constant(size > 0 ? size : 0);
    }
    if (from.offset < 0 || (stop && stop->offset >= 0))
        return dim_combine(':', length, dim_combine(!stop, from, stop ? *stop : from));
    int64_t cut = from.offset - (stop ? stop->offset : 0);
    Dim result = dim_add(length, dim_constant(-cut));
    result.clipped = length.clipped || cut > 0;
    return result;
}

static Dim *new_dims(Arena *arena, Shape *shape, int rank)
{
    Dim *dims = arena_array(arena, Dim, (size_t)rank);

    *shape = (Shape){.ranked = true, .has_axes = rank > 0, .rank = rank, .dims = dims};
    return dims;
}

Shape shape_make(Arena *arena, int rank, const Dim *dims)
{
    Shape shape;
    Dim *copy = new_dims(arena, &shape, rank);

    for (int i = 0; dims && i < rank; i++)
        copy[i] = dims[i];
    return shape;
}

Dim shape_size(Shape self)
{
    Dim size = self.rank ? dim_as_number(self.dims[0]) : self.ranked ? dim_one() : (Dim){0};

    for (int i = 1; i < self.rank; i++)
        size = dim_arithmetic(OP_MULTIPLY, size, dim_as_number(self.dims[i]));
    return size;
}

bool shape_has_rank(Shape self, int rank)
{
    return self.ranked && self.rank == rank;
}

Truth shape_rank_is(Shape self, int rank)
{
    return self.ranked ? truth_of(self.rank == rank) : MAYBE;
}

Truth shape_covers(Shape whole, int axis, Shape part)
{
    if (!whole.ranked || !part.ranked)
        return axis == 0 && whole.atom && whole.atom == part.atom ? YES : MAYBE;
    Truth result = truth_of(axis + part.rank <= whole.rank);
    for (int i = 0; result != NO && i < part.rank; i++)
        result = truth_and(result, dim_equal(whole.dims[axis + i], part.dims[i]));
    return result;
}

Truth shape_equal(Shape a, Shape b)
{
    return a.ranked && b.ranked && a.rank != b.rank ? NO : shape_covers(a, 0, b);
}

bool shape_identical(Shape a, Shape b)
{
    if (a.ranked != b.ranked || a.has_axes != b.has_axes || a.rank != b.rank || a.atom != b.atom)
        return false;
    for (int i = 0; i < a.rank; i++)
        if (!dim_identical(a.dims[i], b.dims[i]))
            return false;
    return true;
}

Shape shape_join(Arena *arena, Shape a, Shape b)
{
    if (shape_identical(a, b))
        return a;
    if (!a.ranked || !shape_has_rank(b, a.rank))
        return (Shape){.has_axes = a.has_axes && b.has_axes, .atom = a.atom == b.atom ? a.atom : 0};
    Shape joined;
    Dim *dims = new_dims(arena, &joined, a.rank);
    for (int i = 0; i < a.rank; i++)
        dims[i] = dim_join(a.dims[i], b.dims[i]);
    return joined;
}

static Dim dim_broadcast(Dim a, Dim b)
{
    /* Of n and n - 1, one might be 1. */
    Dim result = dim_join(a, b);

    if (dim_is_constant(a))
        result = a.offset == 1 ? b : a;
    else if (dim_is_constant(b))
        result = b.offset == 1 ? a : b;
    return with_size(result, magnitude_broadcast(a.size, b.size));
}

Shape shape_broadcast(Arena *arena, Shape a, Shape b)
{
    if (shape_has_rank(b, 0) || (a.atom && a.atom == b.atom))
        return a;
    if (shape_has_rank(a, 0))
        return b;
    if (!a.ranked || !b.ranked)
        return (Shape){.has_axes = a.has_axes || b.has_axes};
    Shape longer = a.rank >= b.rank ? a : b, shorter = a.rank >= b.rank ? b : a, result;
    Dim *dims = new_dims(arena, &result, longer.rank);
    for (int i = 0, extra = longer.rank - shorter.rank; i < longer.rank; i++)
        dims[i] =
            i < extra ? longer.dims[i] : dim_broadcast(longer.dims[i], shorter.dims[i - extra]);
    return result;
}

Shape shape_without_axis(Arena *arena, Shape self, int64_t axis)
{
    axis += axis < 0 ? self.rank : 0;
    if (!self.ranked || axis < 0 || axis >= self.rank)
        return (Shape){0};
    Shape result;
    Dim *dims = new_dims(arena, &result, self.rank - 1);
    for (int i = 0; i < result.rank; i++)
        dims[i] = self.dims[i + (i >= axis)];
    return result;
}

Shape shape_with_atoms(Arena *arena, Shape self, AtomMap map, void *data)
{
    if (!self.rank) {
        self.atom = self.atom ? map(data, self.atom) : 0;
        return self;
    }
    Shape result;
    Dim *dims = new_dims(arena, &result, self.rank);
    for (int i = 0; i < self.rank; i++)
        dims[i] = dim_with_atom(self.dims[i], map, data);
    return result;
}

Shape shape_rename(Arena *arena, Shape self, Atom seed)
{
    if (!self.ranked) {
        self.atom = self.atom ? self.atom : seed;
        return self;
    }
    Shape result;
    Dim *dims = new_dims(arena, &result, self.rank);
    for (int i = 0; i < self.rank; i++)
        dims[i] = self.dims[i].known ? self.dims[i] : dim_atom(atom_of(seed, (uint64_t)i));
    return result;
}
