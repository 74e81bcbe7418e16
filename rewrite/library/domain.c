#include "rewrite/library/domain.h"

#include <float.h>
#include <math.h>
#include <stddef.h>

/* The largest whole number whose exponential is a double. */
enum { MAX_EXPONENT = 709 };

static const DomainBounds BOUNDS[DOMAIN_COUNT] = {
    [DOMAIN_ALL] = {-INFINITY, INFINITY, true, true, true},
    [DOMAIN_NOT_INFINITE] = {-INFINITY, INFINITY, false, false, true},
    [DOMAIN_FINITE] = {-INFINITY, INFINITY, false, false, false},
    [DOMAIN_NOT_NEGATIVE] = {0, INFINITY, true, true, true},
    [DOMAIN_POSITIVE] = {0, INFINITY, false, true, true},
    [DOMAIN_ABOVE_MINUS_ONE] = {-1, INFINITY, false, true, true},
    [DOMAIN_FROM_ONE] = {1, INFINITY, true, true, true},
    [DOMAIN_UNIT] = {-1, 1, true, true, true},
    [DOMAIN_OPEN_UNIT] = {-1, 1, false, false, true},
    [DOMAIN_EXPONENT] = {-INFINITY, MAX_EXPONENT, true, true, true},
    [DOMAIN_HYPERBOLIC] = {-MAX_EXPONENT, MAX_EXPONENT, true, true, true},
};

const DomainBounds *domain_bounds(Domain self)
{
    return BOUNDS[self].low < BOUNDS[self].high ? &BOUNDS[self] : NULL;
}

bool domain_contains(Domain self, double number)
{
    const DomainBounds *bounds = domain_bounds(self);

    if (!bounds || isnan(number))
        return bounds && bounds->has_nan;
    return (bounds->has_low ? number >= bounds->low : number > bounds->low) &&
           (bounds->has_high ? number <= bounds->high : number < bounds->high);
}

bool domain_has_every_finite(Domain self)
{
    return domain_contains(self, -DBL_MAX) && domain_contains(self, DBL_MAX);
}
