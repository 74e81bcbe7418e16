#include "kernels/block.h"
#include "kernels/pair.h"

/* The one type that no GPU has, and whose errors a double cannot always hold. */
static ArrayErrors long_doubles(const Block *block)
{
    long double error_squares = 0, expected_squares = 0;
    Totals totals = totals_empty();
    double *largest = totals.largest;

    for (size_t i = 0; i < block->count; i++) {
        long double a = READ(long double, block->expected, i);
        long double b = READ(long double, block->actual, i), error = fabsl(b - a), size = fabsl(a);
        Pair pair = {.same = (isnan(a) && isnan(b)) || (a == b && !signbit(a) == !signbit(b)),
                     .finite = isfinite(a) && isfinite(b)};
        pair.close = pair.same || (pair.finite && error <= block->atol + block->rtol * size);
        totals_count(&totals, pair, i);
        expected_squares += pair.finite ? size * size : 0;
        if (!pair.finite || error == 0)
            continue;
        error_squares += error * error;
        largest[LARGEST_ABSOLUTE] = fmax(largest[LARGEST_ABSOLUTE], (double)error);
        double relative = size > 0 ? (double)(error / size) : INFINITY;
        if (!pair.close)
            largest[LARGEST_NEEDED] = fmax(largest[LARGEST_NEEDED], relative);
        if (size == 0)
            continue;
        long double ulps = error / ldexpl(1, ilogbl(size)) / ELEMENTS[block->type].epsilon;
        largest[LARGEST_RELATIVE] = fmax(largest[LARGEST_RELATIVE], relative);
        largest[LARGEST_ULPS] = fmax(largest[LARGEST_ULPS], (double)ulps);
    }
    ArrayErrors errors = totals_errors(&totals);
    errors.error_squares = error_squares;
    errors.expected_squares = expected_squares;
    return errors;
}

ArrayErrors block_carefully(const Block *block)
{
    const ElementInfo *info = &ELEMENTS[block->type];
    Yardstick stick = {block->type, info->epsilon, info->least_normal, block->rtol, block->atol};
    Totals totals = totals_empty();

    if (block->type == ELEMENT_LONG_DOUBLE)
        return long_doubles(block);
    for (size_t i = 0; i < block->count; i++)
        totals_add(&totals, stick, block->expected + i * info->size, block->actual + i * info->size,
                   i);
    return totals_errors(&totals);
}
