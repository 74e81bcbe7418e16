#include "rewrite/analysis/intervals.h"

#include <float.h>
#include <math.h>

const Interval ANY_NUMBER = {-INFINITY, INFINITY, true};

Interval interval_between(double low, double high)
{
    return (Interval){low, high, false};
}

Interval interval_join(Interval a, Interval b)
{
    return (Interval){fmin(a.low, b.low), fmax(a.high, b.high), a.has_nan || b.has_nan};
}

Interval interval_meet(Interval a, Interval b)
{
    Interval both = {fmax(a.low, b.low), fmin(a.high, b.high), a.has_nan && b.has_nan};

    return both.low <= both.high ? both : a;
}

bool interval_equal(Interval a, Interval b)
{
    return interval_is_within(a, b) && interval_is_within(b, a);
}

bool interval_is_within(Interval self, Interval outer)
{
    return self.low >= outer.low && self.high <= outer.high && (outer.has_nan || !self.has_nan);
}

bool interval_has_zero(Interval self)
{
    return self.low <= 0 && self.high >= 0;
}

double interval_magnitude(Interval self)
{
    return fmax(fabs(self.low), fabs(self.high));
}

static bool is_finite(Interval self)
{
    return isfinite(interval_magnitude(self)) && !self.has_nan;
}

/* A corner that is a NaN, such as 0 * inf, stands beside corners that bound the rest. */
static Interval hull(const double corners[4], bool has_nan)
{
    Interval self = {INFINITY, -INFINITY, has_nan};

    for (size_t i = 0; i < 4; i++)
        self = (Interval){fmin(self.low, corners[i]), fmax(self.high, corners[i]), has_nan};
    return self.low <= self.high ? self : ANY_NUMBER;
}

static double times(double a, double b)
{
    return a == 0 || b == 0 ? 0 : a * b;
}

static Interval absolute(Interval self)
{
    double least = interval_has_zero(self) ? 0 : fmin(fabs(self.low), fabs(self.high));

    return (Interval){least, interval_magnitude(self), self.has_nan};
}

/* For a library's function, which may be off by some units in the last place. */
static Interval loosened(Interval self)
{
    static const double MARGIN = 1e-12;

    self.low *= self.low > 0 ? 1 - MARGIN : 1 + MARGIN;
    self.high *= self.high > 0 ? 1 + MARGIN : 1 - MARGIN;
    self.low = self.low > 0 && self.low < DBL_MIN ? 0 : self.low;
    return self;
}

Interval interval_squared(Interval self)
{
    Interval size = absolute(self);

    return (Interval){size.low * size.low, size.high * size.high, self.has_nan};
}

static Interval power(Interval a, Interval b)
{
    bool is_natural = b.low == b.high && b.low >= 0 && b.low == floor(b.low);

    if (is_natural && fmod(b.low, 2) == 0)
        a = absolute(a);
    if (a.low < 0 && !is_natural)
        return ANY_NUMBER;
    return loosened(hull(
        (double[]){pow(a.low, b.low), pow(a.low, b.high), pow(a.high, b.low), pow(a.high, b.high)},
        a.has_nan || b.has_nan));
}

static Interval quotient(Interval a, Interval b, bool has_nan)
{
    /* Its zero may have either sign. */
    if (interval_has_zero(b))
        return ANY_NUMBER;
    return hull((double[]){a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high},
                has_nan);
}

Interval interval_of_operation(Operator op, Interval a, Interval b)
{
    bool has_nan = !is_finite(a) || !is_finite(b);

    switch (op) {
    case OP_SUBTRACT:
        b = (Interval){-b.high, -b.low, b.has_nan};
        /* fall through */
    case OP_ADD:
        return (Interval){fmax(a.low + b.low, -INFINITY), fmin(a.high + b.high, INFINITY), has_nan};
    case OP_MULTIPLY:
        return hull((double[]){times(a.low, b.low), times(a.low, b.high), times(a.high, b.low),
                               times(a.high, b.high)},
                    has_nan);
    case OP_DIVIDE:
        return quotient(a, b, has_nan);
    case OP_FLOOR_DIVIDE:
        a = quotient(a, b, has_nan);
        return (Interval){a.low < 0 ? floor(a.low) - 1 : fmax(floor(a.low) - 1, 0), a.high,
                          a.has_nan};
    case OP_MODULO:
        return (Interval){fmin(b.low, 0), fmax(b.high, 0), has_nan || interval_has_zero(b)};
    case OP_POWER:
        return power(a, b);
    default:
        return op >= OP_LESS ? interval_between(0, 1) : ANY_NUMBER;
    }
}

static Interval rising(double (*function)(double), Interval self, double least)
{
    return loosened((Interval){function(fmax(self.low, least)), function(fmax(self.high, least)),
                               self.has_nan || self.low < least});
}

Interval interval_of_function(FunctionId function, Interval argument)
{
    if (api_row(function)->traits & FN_MAGNITUDE)
        return absolute(argument);
    if (api_row(function)->traits & FN_ROUNDS)
        return (Interval){floor(argument.low), ceil(argument.high), argument.has_nan};
    switch (function) {
    case NP_SQRT:
        return rising(sqrt, argument, 0);
    case NP_EXP:
        return rising(exp, argument, -INFINITY);
    case NP_LOG:
        return rising(log, argument, 0);
    case NP_COSH:
        return rising(cosh, absolute(argument), 0);
    case NP_SQUARE:
        return interval_squared(argument);
    case NP_SIN:
    case NP_COS:
    case NP_TANH:
    case NP_SIGN:
        return (Interval){-1, 1, !is_finite(argument)};
    case NP_HYPOT:
        return (Interval){0, INFINITY, true};
    case NP_DEG2RAD:
        return interval_of_operation(OP_MULTIPLY, argument, interval_between(0.017, 0.018));
    default:
        return ANY_NUMBER;
    }
}

Interval interval_of_dtype(Dtypes dtype)
{
    static const struct {
        Dtypes with_sign, without;
        int bits;
    } WIDTHS[] = {{DT_INT8, DT_UINT8, 8},
                  {DT_INT16, DT_UINT16, 16},
                  {DT_INT32, DT_UINT32, 32},
                  {DT_INT64, DT_UINT64, 64}};

    for (size_t i = 0; i < COUNT_OF(WIDTHS); i++) {
        double count = ldexp(1, WIDTHS[i].bits - (dtype == WIDTHS[i].with_sign));
        if (dtype == WIDTHS[i].with_sign || dtype == WIDTHS[i].without)
            return interval_between(dtype & DT_SIGNED ? -count : 0, floor(nextafter(count, 0)));
    }
    if (dtype == DT_BOOL)
        return interval_between(0, 1);
    return dtype == DT_WEAK_INT ? interval_between(-INFINITY, INFINITY) : ANY_NUMBER;
}

Interval interval_of_domain(Domain domain)
{
    const DomainBounds *bounds = domain_bounds(domain);

    if (!bounds)
        return interval_between(1, 0);
    return (Interval){bounds->has_low ? bounds->low : nextafter(bounds->low, INFINITY),
                      bounds->has_high ? bounds->high : nextafter(bounds->high, -INFINITY),
                      bounds->has_nan};
}
