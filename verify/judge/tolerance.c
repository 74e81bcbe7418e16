#include "verify/judge/tolerance.h"

#include "kernels/pair.h"

#include <float.h>
#include <stdlib.h>

bool is_single_precision(const char *dtype)
{
    return text_among(dtype, "float32 complex64 >f4 >c8");
}

double dtype_epsilon(const char *dtype)
{
    if (text_among(dtype, "float16 >f2"))
        return 0x1p-10;
    return is_single_precision(dtype) ? FLT_EPSILON : DBL_EPSILON;
}

/* A quarter of the digits may be lost, and a little more over many elements. Backends differ in
 * every sum and library function, so across them it is half. */
double tolerance_rounding(const Tolerance *self, const char *dtype, size_t count)
{
    double epsilon = dtype_epsilon(dtype);

    if (self->tf32 && is_single_precision(dtype))
        return TF32_RTOL;
    return pow(epsilon, self->across ? 0.5 : 0.75) * (1 + log2(fmax((double)count, 1)) / 4);
}

double tolerance_relative(const Tolerance *self, const char *dtype, size_t count)
{
    bool is_coarse =
        dtype_epsilon(dtype) > FLT_EPSILON || (self->tf32 && is_single_precision(dtype));

    if (self->rtol >= 0)
        return self->rtol;
    return self->across_counts && !is_coarse ? REDUCTION_RTOL
                                             : tolerance_rounding(self, dtype, count);
}

/* With no atol, a small element beside large ones is held to its own size. */
Limits tolerance_limits(const Tolerance *self, const char *dtype, size_t count)
{
    return (Limits){tolerance_relative(self, dtype, count), fmax(self->atol, 0)};
}

static int order_doubles(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;

    return (a > b) - (a < b);
}

void doubles_sort(DoubleList values)
{
    if (values.count)
        qsort(values.items, values.count, sizeof *values.items, order_doubles);
}

Errors errors_largest(Errors a, Errors b)
{
    return (Errors){fmax(a.absolute, b.absolute), fmax(a.relative, b.relative),
                    fmax(a.ulps, b.ulps), fmax(a.normwise, b.normwise)};
}

Mismatch mismatch_of(Arena *arena, const char *before, const char *after)
{
    return (Mismatch){.match = MATCH_DIFFERENT,
                      .detail = text_format(arena, "was %s, is now %s", before, after),
                      .before = before,
                      .after = after};
}

static double share_of_error(const Mismatch *self)
{
    if (self->arrays[0])
        return self->errors.normwise;
    return self->errors.relative > 0 ? self->errors.relative : INFINITY;
}

bool mismatch_is_all_error(const Mismatch *self)
{
    return share_of_error(self) > 1e-2;
}

bool mismatch_is_close_in_norm(const Mismatch *self)
{
    return self->is_numeric && share_of_error(self) <= self->limits.rtol;
}

void mismatch_put_down_to(Mismatch *self, Cause cause)
{
    self->match = MATCH_UNKNOWN;
    self->cause = cause;
}

static bool is_finite(double complex value)
{
    return isfinite(creal(value)) && isfinite(cimag(value));
}

Mismatch compare_floats(double complex old, double complex new, const char *dtype, bool exact,
                        Limits limits)
{
    if (same_bits(creal(old), creal(new)) && same_bits(cimag(old), cimag(new)))
        return (Mismatch){0};
    if (!is_finite(old) || !is_finite(new))
        return (Mismatch){.match = MATCH_DIFFERENT};
    double error = cabs(new - old), size = cabs(old);
    Yardstick stick = {.epsilon = dtype_epsilon(dtype), .least_normal = DBL_MIN};
    bool is_close = !exact && error <= limits.atol + limits.rtol * size;
    Mismatch found = {.match = is_close ? MATCH_CLOSE : MATCH_DIFFERENT,
                      .is_numeric = true,
                      .errors.absolute = error,
                      .limits = limits};
    if (size > 0) {
        found.errors.relative = error / size;
        found.errors.ulps = error / spacing_at(stick, size);
    }
    return found;
}

bool follows_clock(double usual, double wild)
{
    bool is_stretched = wild > 5 * usual + 1e-3 || wild < usual / 5;

    return usual >= 0 && wild >= 0 && (is_stretched || wild - usual > 1e7);
}
