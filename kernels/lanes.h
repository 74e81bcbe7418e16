/* The vector loop, written once in the compiler's generic vectors. Each file that includes it has
 * defined Doubles and Masks, and lanes_max, lanes_sqrt and lanes_swap for its instructions. */
#ifndef NUMLIFT_KERNELS_LANES_H
#define NUMLIFT_KERNELS_LANES_H

#include "kernels/block.h"
#include "kernels/elements.h"

#include <math.h>

#define INLINE static inline __attribute__((always_inline))

enum { LANES = sizeof(Doubles) / sizeof(double) };

typedef struct {
    Masks same, mismatches, odd; /* the first two count down */
    Doubles absolute, relative, ulps, needed, error_squares, expected_squares, largest;
} Tally;

INLINE double larger(double a, double b)
{
    return a > b ? a : b;
}

INLINE Doubles all(double value)
{
    return (Doubles){0} + value;
}

INLINE Doubles where(Masks mask, Doubles value)
{
    return (Doubles)((Masks)value & mask);
}

INLINE Doubles magnitude(Doubles value)
{
    return (Doubles)((Masks)value & INT64_MAX);
}

/* 1 over the power of two at or below each value, by negating the exponent's bits. */
INLINE Doubles inverse_power(Doubles value)
{
    return (Doubles)(INT64_C(0x7fe0000000000000) - ((Masks)value & INT64_C(0x7ff0000000000000)));
}

INLINE void tally_add(Tally *self, const Block *block, Doubles least_normal, Doubles error,
                      Doubles size)
{
    Masks beyond = (Masks)(error > block->atol + block->rtol * size), nonzero = (Masks)(size > 0);
    Doubles relative = error / size;

    self->mismatches += beyond;
    self->absolute = lanes_max(self->absolute, error);
    self->largest = lanes_max(self->largest, size);
    self->needed = lanes_max(self->needed, where(beyond, relative));
    self->relative = lanes_max(self->relative, where(nonzero, relative));
    self->ulps =
        lanes_max(self->ulps, where(nonzero, error * inverse_power(lanes_max(size, least_normal))));
    self->error_squares += error * error;
    self->expected_squares += size * size;
}

/* Both lanes of a complex number get its modulus. Squares that underflow make it odd. */
INLINE Doubles modulus(Tally *self, Doubles parts)
{
    Doubles squares = parts * parts, sum = squares + lanes_swap(squares);

    self->odd |= ~(Masks)(sum < INFINITY) | ((Masks)(sum < 1e-280) & (Masks)(parts != 0));
    return lanes_sqrt(sum);
}

INLINE Tally tally_doubles(const Block *block, const char *expected, const char *actual,
                           bool is_complex)
{
    const Doubles least_normal = all(ELEMENTS[block->type].least_normal);
    const Block limits = *block;
    Tally self = {0};

    for (size_t i = 0; i < (limits.count << is_complex) / LANES; i++) {
        Doubles a = READ(Doubles, expected, i), b = READ(Doubles, actual, i);
        Masks same = (Masks)((Masks)a == (Masks)b);
        if (is_complex) {
            self.same += same & (Masks)lanes_swap((Doubles)same);
            Doubles error = modulus(&self, b - a), size = modulus(&self, a);
            tally_add(&self, &limits, least_normal, error, size);
        } else {
            Doubles error = magnitude(b - a);
            Masks finite = (Masks)(error < INFINITY);
            self.same += same;
            self.odd |= ~(finite | same);
            tally_add(&self, &limits, least_normal, where(finite, error),
                      where(finite, magnitude(a)));
        }
    }
    return self;
}

/* The usual block is finite and well within tolerance, which its largest errors show afterwards.
 * That saves half of the work. Returns false for any other. */
INLINE bool tally_quickly(const Block *block, const char *expected, const char *actual, Tally *out)
{
    const Doubles least_normal = all(ELEMENTS[block->type].least_normal);
    Tally self = {0};

    for (size_t i = 0, count = block->count / LANES; i < count; i++) {
        Doubles a = READ(Doubles, expected, i), b = READ(Doubles, actual, i);
        Doubles error = magnitude(b - a), size = magnitude(a);
        self.same += (Masks)((Masks)a == (Masks)b);
        self.absolute = lanes_max(error, self.absolute);
        /* Where this is 0 / 0, lanes_max gives its second operand. */
        self.relative = lanes_max(error / size, self.relative);
        self.ulps = lanes_max(error * inverse_power(lanes_max(size, least_normal)), self.ulps);
        self.error_squares += error * error;
        self.expected_squares += size * size;
    }
    Masks within = (Masks)(self.relative < block->rtol * (1 - 1e-9)) |
                   ((Masks)(self.absolute <= block->atol) & (Masks)(self.relative < INFINITY));
    Masks usual =
        within & (Masks)(self.error_squares < INFINITY) & (Masks)(self.expected_squares > 0);
    for (size_t lane = 0; lane < LANES; lane++)
        if (!usual[lane])
            return false;
    self.largest = lanes_sqrt(self.expected_squares);
    *out = self;
    return true;
}

INLINE bool squares_safely(double largest)
{
    return largest == 0 || (largest > 1e-140 && largest < 1e140);
}

INLINE bool tally_finish(const Tally *self, const Block *block, ArrayErrors *out)
{
    const ElementInfo *info = &ELEMENTS[block->type];
    ArrayErrors errors = {.elements = block->count};
    int64_t same = 0, mismatches = 0, odd = 0;
    double largest = 0, error_squares = 0, expected_squares = 0;

    /* The second lane of a complex number repeats the first. */
    for (size_t lane = 0; lane < LANES; lane += info->is_complex ? 2 : 1) {
        same -= self->same[lane];
        mismatches -= self->mismatches[lane];
        odd |= self->odd[lane] | self->odd[lane + info->is_complex];
        largest = larger(largest, self->largest[lane]);
        errors.absolute = larger(errors.absolute, self->absolute[lane]);
        errors.relative = larger(errors.relative, self->relative[lane]);
        errors.ulps = larger(errors.ulps, self->ulps[lane]);
        errors.rtol_needed = larger(errors.rtol_needed, self->needed[lane]);
        error_squares += self->error_squares[lane];
        expected_squares += self->expected_squares[lane];
    }
    errors.unequal = block->count - (uint64_t)same;
    errors.mismatches = (uint64_t)mismatches;
    errors.error_squares = error_squares;
    errors.expected_squares = expected_squares;
    errors.ulps = info->epsilon > 0 ? errors.ulps / info->epsilon : errors.absolute;
    *out = errors;
    if (info->epsilon == 0)
        return largest + errors.absolute < 0x1p53;
    return !odd && squares_safely(largest) && squares_safely(errors.absolute);
}

INLINE void widen_as(ElementType type, const char *data, size_t count, double *out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = read_double(type, data, i);
}

#define WIDEN_CASE(type)                                                                           \
    case type:                                                                                     \
        widen_as(type, data, block->count << ((type) == ELEMENT_COMPLEX64), buffer);               \
        return (const char *)buffer

/* The elements as doubles. A constant type in each case gives it a loop of its own. */
static const char *widened(const Block *block, const char *data, double *buffer)
{
    switch (block->type) {
        WIDEN_CASE(ELEMENT_BOOL);
        WIDEN_CASE(ELEMENT_INT8);
        WIDEN_CASE(ELEMENT_INT16);
        WIDEN_CASE(ELEMENT_INT32);
        WIDEN_CASE(ELEMENT_INT64);
        WIDEN_CASE(ELEMENT_UINT8);
        WIDEN_CASE(ELEMENT_UINT16);
        WIDEN_CASE(ELEMENT_UINT32);
        WIDEN_CASE(ELEMENT_UINT64);
        WIDEN_CASE(ELEMENT_FLOAT16);
        WIDEN_CASE(ELEMENT_FLOAT32);
        WIDEN_CASE(ELEMENT_COMPLEX64);
    default:
        return data;
    }
}

INLINE bool block_in_lanes(const Block *block, ArrayErrors *out)
{
    double buffers[2][2 * BLOCK_ELEMENTS];

    if (block->type == ELEMENT_LONG_DOUBLE)
        return false;
    const char *expected = widened(block, block->expected, buffers[0]);
    const char *actual = widened(block, block->actual, buffers[1]);
    Tally tally;
    if (ELEMENTS[block->type].is_complex)
        tally = tally_doubles(block, expected, actual, true);
    else if (!tally_quickly(block, expected, actual, &tally))
        tally = tally_doubles(block, expected, actual, false);
    return tally_finish(&tally, block, out);
}

#endif
