/* Adding up the errors of stretches of an array. */
#include "kernels/pair.h"

void errors_append(ArrayErrors *self, const ArrayErrors *next)
{
    if (!self->unequal)
        self->first_unequal = self->elements + next->first_unequal;
    if (!self->mismatches)
        self->first_mismatch = self->elements + next->first_mismatch;
    self->elements += next->elements;
    self->unequal += next->unequal;
    self->mismatches += next->mismatches;
    self->misplaced += next->misplaced;
    self->absolute = fmax(self->absolute, next->absolute);
    self->relative = fmax(self->relative, next->relative);
    self->ulps = fmax(self->ulps, next->ulps);
    self->rtol_needed = fmax(self->rtol_needed, next->rtol_needed);
    self->error_squares += next->error_squares;
    self->expected_squares += next->expected_squares;
}

double errors_normwise(const ArrayErrors *self)
{
    return self->error_squares > 0 ? (double)sqrtl(self->error_squares / self->expected_squares)
                                   : 0;
}

static long double squares_total(const double ranges[SQUARE_RANGES])
{
    const long double scale = (long double)SQUARE_SCALE * SQUARE_SCALE;

    return ranges[SQUARES_SMALL] / scale + ranges[SQUARES_USUAL] + ranges[SQUARES_LARGE] * scale;
}

ArrayErrors totals_errors(const Totals *self)
{
    return (ArrayErrors){
        .elements = self->counts[TALLY_ELEMENTS],
        .unequal = self->counts[TALLY_UNEQUAL],
        .first_unequal = self->counts[TALLY_UNEQUAL] ? self->firsts[FIRST_UNEQUAL] : 0,
        .mismatches = self->counts[TALLY_MISMATCHES],
        .first_mismatch = self->counts[TALLY_MISMATCHES] ? self->firsts[FIRST_MISMATCH] : 0,
        .misplaced = self->counts[TALLY_MISPLACED],
        .absolute = self->largest[LARGEST_ABSOLUTE],
        .relative = self->largest[LARGEST_RELATIVE],
        .ulps = self->largest[LARGEST_ULPS],
        .rtol_needed = self->largest[LARGEST_NEEDED],
        .error_squares = squares_total(self->squares),
        .expected_squares = squares_total(self->squares + SQUARE_RANGES)};
}
