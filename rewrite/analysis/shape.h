/* Symbolic integers and shapes. An atom stands for one unknown that is fixed for the whole of a
 * call, so two lengths with the same atom and offset are equal. */
#ifndef NUMLIFT_ANALYSIS_SHAPE_H
#define NUMLIFT_ANALYSIS_SHAPE_H

#include "rewrite/analysis/magnitude.h"

typedef enum { NO, MAYBE, YES } Truth;

Truth truth_of(bool certain);
Truth truth_and(Truth a, Truth b);
Truth truth_or(Truth a, Truth b);
/* What holds when either of two cases may be the actual one. */
Truth truth_join(Truth a, Truth b);

typedef uint64_t Atom;

typedef Atom (*AtomMap)(void *data, Atom atom);

Atom atom_of(uint64_t a, uint64_t b);

/* atom + offset, or with no atom the offset alone. A zeroed one is unknown. */
typedef struct {
    bool known;
    bool clipped; /* a slice's length: zero if the sum is negative */
    Atom atom;
    int64_t offset;
    Magnitude size;
} Dim;

Dim dim_constant(int64_t value);
/* The length of a new axis. */
Dim dim_one(void);
Dim dim_atom(Atom atom);
bool dim_is_constant(Dim self);
/* The length as a number that arithmetic may be done on. */
Dim dim_as_number(Dim self);
Dim dim_add(Dim a, Dim b);
Dim dim_subtract(Dim a, Dim b);
/* An operation that is only known to give the same result for the same operands. */
Dim dim_combine(unsigned operation, Dim a, Dim b);
/* Any operator on integers. */
Dim dim_arithmetic(Operator op, Dim a, Dim b);
Dim dim_join(Dim a, Dim b);
bool dim_identical(Dim a, Dim b);
Dim dim_with_atom(Dim self, AtomMap map, void *data);
Truth dim_equal(Dim a, Dim b);
/* The length of x[start:stop]; NULL for a bound that is left out. */
Dim dim_slice(Dim length, const Dim *start, const Dim *stop);

/* A zeroed one is unknown. */
typedef struct {
    bool ranked;
    bool has_axes; /* the rank is at least one */
    int rank;
    const Dim *dims;
    Atom atom; /* stands for the whole of a shape whose rank is unknown */
} Shape;

/* Copies the dims; NULL leaves them unknown. */
Shape shape_make(Arena *arena, int rank, const Dim *dims);
/* The number of elements. */
Dim shape_size(Shape self);
bool shape_has_rank(Shape self, int rank);
Truth shape_rank_is(Shape self, int rank);
Truth shape_equal(Shape a, Shape b);
/* Whether `part` is the run of `whole`'s axes that starts at `axis`. */
Truth shape_covers(Shape whole, int axis, Shape part);
bool shape_identical(Shape a, Shape b);
Shape shape_join(Arena *arena, Shape a, Shape b);
/* The shape of an elementwise result, given that the operation succeeds. */
Shape shape_broadcast(Arena *arena, Shape a, Shape b);
Shape shape_without_axis(Arena *arena, Shape self, int64_t axis);
Shape shape_with_atoms(Arena *arena, Shape self, AtomMap map, void *data);
/* Gives each unknown an atom derived from `seed`. */
Shape shape_rename(Arena *arena, Shape self, Atom seed);

#endif
