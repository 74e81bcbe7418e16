#include "verify/judge/spread.h"

#include <float.h>
#include <math.h>

/* One run's spread is a single draw, and may be small by chance. */
enum { BAD_LUCK = 32, WORST_LUCK = 1000, LEAST_CROWD = 8 };
/* Multiples of the spread. */
enum { MARGINAL = 8, SIGNAL = 16 };

double distance_between(double complex a, double complex b)
{
    double distance = cimag(a) == cimag(b) ? fabs(creal(a) - creal(b)) : cabs(a - b);

    if (isfinite(distance))
        return distance;
    return a == b || (isnan(cabs(a)) && isnan(cabs(b))) ? 0 : INFINITY;
}

/* How many times its spread an element may be off. With the probe's nudges, that comes to about a
 * thousand last places of a double's terms, and thirty of a single's. */
static double margin_for(const Movement *element)
{
    double epsilon = element->epsilon > 0 ? element->epsilon : 1;

    return epsilon <= DBL_EPSILON ? 128 : epsilon <= FLT_EPSILON ? 16 : 4;
}

static double small_error(const Spread *self, const Movement *element)
{
    return element->epsilon > 0 ? scale_small_error(self->scale, element->size, element->epsilon)
                                : 0;
}

/* The later runs with other rounding may upset the program, say by dividing by what was a zero. So
 * they count only where they stay small, or near what the first one showed. */
static double spread_of(const Spread *self, const Movement *element)
{
    double gentle = fmax(element->spreads[TWIN_REPEAT], element->spreads[TWIN_ROUNDED]);
    double most = fmax(small_error(self, element), WORST_LUCK * gentle), spread = gentle;

    for (size_t i = TWIN_ROUNDED + 1; i < TWINS; i++)
        spread = element->spreads[i] <= most ? fmax(spread, element->spreads[i]) : spread;
    return spread;
}

/* Whether it moves by far more than its own last places. */
static bool cancels(const Movement *element, double spread)
{
    return element->epsilon > 0 && spread > WORST_LUCK * element->epsilon * element->size;
}

/* Where an offset cancels, as in time stamps or pressures, the full margin would hide a mistake in
 * what is left. A residual is no signal, and keeps it. */
static bool is_marginal(const Movement *element, double spread)
{
    bool is_signal = element->size > SIGNAL * spread;

    return is_signal && element->error > sqrt(element->epsilon) * element->size &&
           element->error > (element->error > element->size / 100 ? 1 : MARGINAL) * spread;
}

static void count_unexplained(Spread *self, const Movement *element, double room)
{
    if (!self->unexplained++)
        self->first_unexplained = self->elements;
    self->largest_unexplained = fmax(self->largest_unexplained, element->error);
    self->far += element->error > fmax(small_error(self, element), WORST_LUCK * room);
}

static void add_element(Spread *self, const Movement *element, double spread)
{
    double room = margin_for(element) * spread, small = small_error(self, element);
    bool is_early = !self->sensitive && room > 0 && room <= small;

    self->largest_room = fmax(self->largest_room, room);
    self->epsilon = fmax(self->epsilon, element->epsilon);
    self->early += is_early;
    if (element->error > room) {
        count_unexplained(self, element, room);
        self->early_unexplained += is_early;
    } else if (element->error > small) {
        ++*(element->epsilon > 0 ? &self->sensitive : &self->flipped);
    } else {
        self->rounded += element->error > 0;
        self->marginal += is_marginal(element, spread);
    }
    self->elements++;
}

/* An element borrows from its neighbours only in proportion to its own spread, so that a small one
 * that is exact gets no room. In a crowd of residuals, each gets the crowd's. */
void spread_add(Spread *self, const Movement *block, size_t count)
{
    double spreads[SPREAD_BLOCK], largest = 0, crowds = 0;
    size_t crowd = 0;

    for (size_t i = 0; i < count; i++) {
        spreads[i] = spread_of(self, &block[i]);
        largest = fmax(largest, spreads[i]);
        if (cancels(&block[i], spreads[i]) && spreads[i] <= small_error(self, &block[i])) {
            crowds = fmax(crowds, spreads[i]);
            crowd++;
        }
    }
    if (crowd < LEAST_CROWD || 2 * crowd < count)
        crowds = 0;
    for (size_t i = 0; i < count; i++)
        add_element(self, &block[i], fmax(crowds, fmin(largest, BAD_LUCK * spreads[i])));
}

/* A path that is wrong from its first steps is wrong, however chaotic it becomes. */
static bool goes_wrong_early(const Spread *self)
{
    return self->sensitive && self->early >= LEAST_CROWD &&
           2 * self->early_unexplained > self->early;
}

static Cause cause_of(const Spread *self)
{
    bool is_within_room = self->largest_unexplained <= self->largest_room;

    if (goes_wrong_early(self))
        return CAUSE_MISTAKE;
    /* In chaos, an element may come back to where it was by chance. */
    if (self->sensitive && is_within_room)
        return CAUSE_CHAOS;
    if (self->flipped && is_within_room)
        return CAUSE_FLIP;
    if (!self->unexplained)
        return CAUSE_ROUNDING;
    if (self->far)
        return CAUSE_UNKNOWN;
    return is_within_room && 100 * self->unexplained <= self->rounded ? CAUSE_BAD_LUCK
                                                                      : CAUSE_NEARLY;
}

/* The new code's own sums, or its FFT, may err where the original's did not. So may a constant. */
static bool is_buried(const Spread *self, const Mismatch *mismatch)
{
    return self->scale && self->scale->rounded && mismatch->arrays[0] && self->unexplained > 2 &&
           mismatch->errors.normwise <= 4 * self->epsilon;
}

void spread_apply(const Spread *self, const Tolerance *tolerance, Mismatch *mismatch)
{
    mismatch->cause = cause_of(self);
    if (mismatch->cause == CAUSE_ROUNDING && self->marginal &&
        !(mismatch->arrays[0] && mismatch->errors.normwise <= sqrt(self->epsilon)))
        mismatch->cause = CAUSE_MARGINAL;
    if (mismatch->cause == CAUSE_NEARLY && is_buried(self, mismatch))
        mismatch->cause = CAUSE_BURIED;
    /* Across counts, a result that has lost its digits fails, whatever the reason. */
    if (mismatch->cause == CAUSE_ROUNDING && tolerance->across_counts &&
        !mismatch_is_all_error(mismatch) && !mismatch_is_close_in_norm(mismatch))
        mismatch->cause = CAUSE_UNKNOWN;
    if (mismatch->cause == CAUSE_ROUNDING)
        mismatch->match = MATCH_CLOSE;
    else if (mismatch->cause >= CAUSE_BAD_LUCK)
        mismatch->match = MATCH_UNKNOWN;
}
