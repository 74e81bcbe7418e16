/* The arithmetic on one pair of elements, which defines the result of a comparison. The CPU
 * (careful.c) and the GPU (cuda/kernels.cu) both run this very code. Long doubles are not here. */
#ifndef NUMLIFT_KERNELS_PAIR_H
#define NUMLIFT_KERNELS_PAIR_H

#include "kernels/elements.h"

#include <math.h>

typedef struct {
    ElementType type;
    double epsilon, least_normal; /* as in ElementInfo */
    double rtol, atol;
} Yardstick;

typedef struct {
    bool same, finite, close;
    double error, size; /* if finite */
} Pair;

enum { TALLY_ELEMENTS, TALLY_UNEQUAL, TALLY_MISMATCHES, TALLY_MISPLACED, TALLIES };
enum { FIRST_UNEQUAL, FIRST_MISMATCH, FIRSTS };
enum { LARGEST_ABSOLUTE, LARGEST_RELATIVE, LARGEST_ULPS, LARGEST_NEEDED, LARGESTS };
/* A double cannot hold every double's square, so the ends of the range are scaled and summed
 * apart, as in J. L. Blue's algorithm for the Euclidean norm. */
enum { SQUARES_SMALL, SQUARES_USUAL, SQUARES_LARGE, SQUARE_RANGES, SQUARES = 2 * SQUARE_RANGES };
#define SQUARE_SCALE 0x1p600

/* ArrayErrors in a form that merges in any order, grouped by how: sum, least, greatest, sum. */
typedef struct {
    uint64_t counts[TALLIES];
    uint64_t firsts[FIRSTS];
    double largest[LARGESTS];
    double squares[SQUARES]; /* of the errors, then of the expected values */
} Totals;

#ifndef __cplusplus
ArrayErrors totals_errors(const Totals *self);
#endif

PER_ELEMENT uint64_t bits_of(double value)
{
    return READ(uint64_t, (const char *)&value, 0);
}

PER_ELEMENT bool same_bits(double a, double b)
{
    return bits_of(a) == bits_of(b) || (isnan(a) && isnan(b));
}

PER_ELEMENT Pair integer_pair(ElementType type, const char *expected, const char *actual)
{
    double a = read_double(type, expected, 0), b = read_double(type, actual, 0);
    double error = fabs(b - a);

    if (type == ELEMENT_INT64 || type == ELEMENT_UINT64) {
        /* Flipping the top bit keeps the order of signed values, and their differences. */
        uint64_t flip = type == ELEMENT_INT64 ? UINT64_C(1) << 63 : 0;
        uint64_t x = READ(uint64_t, expected, 0) ^ flip, y = READ(uint64_t, actual, 0) ^ flip;
        error = (double)(x > y ? x - y : y - x);
    }
    Pair pair = {error == 0, true, error == 0, error, fabs(a)};
    return pair;
}

PER_ELEMENT Pair real_pair(Yardstick stick, const char *expected, const char *actual)
{
    double a = read_double(stick.type, expected, 0), b = read_double(stick.type, actual, 0);
    Pair pair = {same_bits(a, b), isfinite(a) && isfinite(b), false, fabs(b - a), fabs(a)};

    pair.close = pair.same || (pair.finite && pair.error <= stick.atol + stick.rtol * pair.size);
    return pair;
}

PER_ELEMENT Pair complex_pair(Yardstick stick, const char *expected, const char *actual)
{
    double a[] = {read_double(stick.type, expected, 0), read_double(stick.type, expected, 1)};
    double b[] = {read_double(stick.type, actual, 0), read_double(stick.type, actual, 1)};
    Pair pair = {same_bits(a[0], b[0]) && same_bits(a[1], b[1]),
                 isfinite(a[0]) && isfinite(a[1]) && isfinite(b[0]) && isfinite(b[1]), false,
                 hypot(b[0] - a[0], b[1] - a[1]), hypot(a[0], a[1])};
    bool both_nan = (isnan(a[0]) || isnan(a[1])) && (isnan(b[0]) || isnan(b[1]));

    pair.close = both_nan || (a[0] == b[0] && a[1] == b[1]) ||
                 (pair.finite && pair.error <= stick.atol + stick.rtol * pair.size);
    return pair;
}

PER_ELEMENT bool is_integer_type(ElementType type)
{
    return type < ELEMENT_FLOAT16;
}

PER_ELEMENT Pair pair_of(Yardstick stick, const char *expected, const char *actual)
{
    if (stick.type == ELEMENT_COMPLEX64 || stick.type == ELEMENT_COMPLEX128)
        return complex_pair(stick, expected, actual);
    return is_integer_type(stick.type) ? integer_pair(stick.type, expected, actual)
                                       : real_pair(stick, expected, actual);
}

/* The distance between neighbouring numbers of the type, at that size. */
PER_ELEMENT double spacing_at(Yardstick stick, double size)
{
    uint64_t exponent = bits_of(fmax(size, stick.least_normal)) & UINT64_C(0x7ff0000000000000);

    return READ(double, (const char *)&exponent, 0) * stick.epsilon;
}

/* Division is slow on a GPU and a new greatest is rare. The fused product's sign is exact, even
 * when it underflows. */
PER_ELEMENT void raise_to_ratio(double *greatest, double error, double size)
{
    if (signbit(fma(*greatest, size, -error)))
        *greatest = fmax(*greatest, error / size);
}

PER_ELEMENT void add_square(double ranges[SQUARE_RANGES], ElementType type, double size)
{
    bool is_wide = type == ELEMENT_FLOAT64 || type == ELEMENT_COMPLEX128;

    if (is_wide && size > 0x1p465)
        ranges[SQUARES_LARGE] += (size / SQUARE_SCALE) * (size / SQUARE_SCALE);
    else if (is_wide && size < 0x1p-465)
        ranges[SQUARES_SMALL] += (size * SQUARE_SCALE) * (size * SQUARE_SCALE);
    else
        ranges[SQUARES_USUAL] += size * size;
}

PER_ELEMENT Totals totals_empty(void)
{
    Totals self = {{0}, {UINT64_MAX, UINT64_MAX}, {0}, {0}};

    return self;
}

PER_ELEMENT void totals_add_finite(Totals *self, Yardstick stick, Pair pair)
{
    double *largest = self->largest;

    add_square(self->squares + SQUARE_RANGES, stick.type, pair.size);
    if (pair.error == 0)
        return;
    add_square(self->squares, stick.type, pair.error);
    largest[LARGEST_ABSOLUTE] = fmax(largest[LARGEST_ABSOLUTE], pair.error);
    if (is_integer_type(stick.type))
        largest[LARGEST_ULPS] = largest[LARGEST_ABSOLUTE];
    if (pair.size == 0) {
        largest[LARGEST_NEEDED] = pair.close ? largest[LARGEST_NEEDED] : INFINITY;
        return;
    }
    raise_to_ratio(&largest[LARGEST_RELATIVE], pair.error, pair.size);
    if (!pair.close)
        raise_to_ratio(&largest[LARGEST_NEEDED], pair.error, pair.size);
    if (!is_integer_type(stick.type))
        raise_to_ratio(&largest[LARGEST_ULPS], pair.error, spacing_at(stick, pair.size));
}

/* Pairs must come in the order of their places. */
PER_ELEMENT void totals_count(Totals *self, Pair pair, uint64_t place)
{
    self->counts[TALLY_ELEMENTS]++;
    if (!pair.same && self->counts[TALLY_UNEQUAL]++ == 0)
        self->firsts[FIRST_UNEQUAL] = place;
    if (pair.close)
        return;
    if (self->counts[TALLY_MISMATCHES]++ == 0)
        self->firsts[FIRST_MISMATCH] = place;
    self->counts[TALLY_MISPLACED] += !pair.finite;
}

PER_ELEMENT void totals_add(Totals *self, Yardstick stick, const char *expected, const char *actual,
                            uint64_t place)
{
    Pair pair = pair_of(stick, expected, actual);

    totals_count(self, pair, place);
    if (pair.finite)
        totals_add_finite(self, stick, pair);
}

PER_ELEMENT void totals_merge(Totals *self, const Totals *other)
{
    for (int i = 0; i < TALLIES; i++)
        self->counts[i] += other->counts[i];
    for (int i = 0; i < FIRSTS; i++)
        self->firsts[i] = other->firsts[i] < self->firsts[i] ? other->firsts[i] : self->firsts[i];
    for (int i = 0; i < LARGESTS; i++)
        self->largest[i] = fmax(self->largest[i], other->largest[i]);
    for (int i = 0; i < SQUARES; i++)
        self->squares[i] += other->squares[i];
}

#endif
