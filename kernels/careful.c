#include "kernels/block.h"
#include "kernels/elements.h"

#include <math.h>

/* One pair of elements. */
typedef struct {
    bool same, finite, close;
    long double error, size; /* if finite */
} Pair;

static bool same_bits(long double a, long double b)
{
    return (isnan(a) && isnan(b)) || (a == b && !signbit(a) == !signbit(b));
}

static Pair integer_pair(const Block *block, size_t i)
{
    double a = read_double(block->type, block->expected, i);
    double b = read_double(block->type, block->actual, i);
    Pair pair = {.finite = true, .error = fabs(b - a), .size = fabs(a)};

    if (ELEMENTS[block->type].size == sizeof(uint64_t)) {
        /* Flipping the top bit keeps the order of signed values, and their differences. */
        uint64_t flip = block->type == ELEMENT_INT64 ? UINT64_C(1) << 63 : 0;
        uint64_t x = READ(uint64_t, block->expected, i) ^ flip;
        uint64_t y = READ(uint64_t, block->actual, i) ^ flip;
        pair.error = (long double)(x > y ? x - y : y - x);
    }
    pair.same = pair.close = pair.error == 0;
    return pair;
}

static Pair real_pair(const Block *block, size_t i)
{
    bool is_long = block->type == ELEMENT_LONG_DOUBLE;
    long double a = is_long ? READ(long double, block->expected, i)
                            : read_double(block->type, block->expected, i);
    long double b =
        is_long ? READ(long double, block->actual, i) : read_double(block->type, block->actual, i);
    Pair pair = {.same = same_bits(a, b), .finite = isfinite(a) && isfinite(b), .size = fabsl(a)};

    /* In the same precision as the vectors, so that both draw the line in the same place. */
    pair.error = is_long ? fabsl(b - a) : fabs((double)b - (double)a);
    long double allowed = is_long ? block->atol + block->rtol * pair.size
                                  : block->atol + block->rtol * (double)pair.size;
    pair.close = pair.same || (pair.finite && pair.error <= allowed);
    return pair;
}

static Pair complex_pair(const Block *block, size_t i)
{
    double a[2], b[2];

    for (size_t part = 0; part < 2; part++) {
        a[part] = read_double(block->type, block->expected, 2 * i + part);
        b[part] = read_double(block->type, block->actual, 2 * i + part);
    }
    double error = hypot(b[0] - a[0], b[1] - a[1]), size = hypot(a[0], a[1]);
    Pair pair = {.same = same_bits(a[0], b[0]) && same_bits(a[1], b[1]),
                 .finite = isfinite(a[0]) && isfinite(a[1]) && isfinite(b[0]) && isfinite(b[1]),
                 .error = error,
                 .size = size};
    bool both_nan = (isnan(a[0]) || isnan(a[1])) && (isnan(b[0]) || isnan(b[1]));
    pair.close = both_nan || (a[0] == b[0] && a[1] == b[1]) ||
                 (pair.finite && error <= block->atol + block->rtol * size);
    return pair;
}

static double ulps_of(const ElementInfo *info, Pair pair)
{
    if (info->epsilon == 0)
        return (double)pair.error;
    long double power = ldexpl(1, ilogbl(fmaxl(pair.size, info->least_normal)));
    return (double)(pair.error / power / info->epsilon);
}

static void add_finite(ArrayErrors *self, const ElementInfo *info, Pair pair)
{
    self->expected_squares += pair.size * pair.size;
    if (pair.error == 0)
        return;
    self->error_squares += pair.error * pair.error;
    self->absolute = fmax(self->absolute, (double)pair.error);
    double relative = pair.size > 0 ? (double)(pair.error / pair.size) : INFINITY;
    if (!pair.close)
        self->rtol_needed = fmax(self->rtol_needed, relative);
    if (pair.size > 0)
        self->relative = fmax(self->relative, relative);
    if (pair.size > 0 || info->epsilon == 0)
        self->ulps = fmax(self->ulps, ulps_of(info, pair));
}

ArrayErrors block_carefully(const Block *block)
{
    const ElementInfo *info = &ELEMENTS[block->type];
    ArrayErrors errors = {.elements = block->count};

    for (size_t i = 0; i < block->count; i++) {
        Pair pair = info->is_complex    ? complex_pair(block, i)
                    : info->epsilon > 0 ? real_pair(block, i)
                                        : integer_pair(block, i);
        if (!pair.same && errors.unequal++ == 0)
            errors.first_unequal = i;
        if (!pair.close && errors.mismatches++ == 0)
            errors.first_mismatch = i;
        errors.misplaced += !pair.close && !pair.finite;
        if (pair.finite)
            add_finite(&errors, info, pair);
    }
    return errors;
}
