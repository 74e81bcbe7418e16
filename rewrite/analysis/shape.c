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
    return (Dim){.known = value < LARGEST && value > -LARGEST, .offset = value};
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
    return self.known && self.clipped ? dim_atom(identity(self)) : self;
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

Truth dim_equal(Dim a, Dim b)
{
    if (!a.known || !b.known || a.atom != b.atom)
        return MAYBE;
    return truth_of(a.offset == b.offset);
}

Dim dim_join(Dim a, Dim b)
{
    a.clipped |= b.clipped;
    return dim_equal(a, b) == YES ? a : (Dim){0};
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
        if ((a.dims[i].known || b.dims[i].known) &&
            (dim_equal(a.dims[i], b.dims[i]) != YES || a.dims[i].clipped != b.dims[i].clipped))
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
    if (dim_is_constant(a))
        return a.offset == 1 ? b : a;
    if (dim_is_constant(b))
        return b.offset == 1 ? a : b;
    /* Of n and n - 1, one might be 1. */
    return dim_join(a, b);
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

Shape shape_rename(Arena *arena, Shape self, Atom seed)
{
    if (!self.ranked) {
        self.atom = seed && self.atom ? self.atom : seed;
        return self;
    }
    Shape result;
    Dim *dims = new_dims(arena, &result, self.rank);
    for (int i = 0; i < self.rank; i++) {
        if (seed ? self.dims[i].known : dim_is_constant(self.dims[i]))
            dims[i] = self.dims[i];
        else if (seed)
            dims[i] = dim_atom(atom_of(seed, (uint64_t)i));
    }
    return result;
}
