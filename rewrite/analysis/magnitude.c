#include "rewrite/analysis/magnitude.h"

#include <math.h>
#include <stdlib.h>

Magnitude magnitude_of(double about)
{
    return (Magnitude){.is_known = isfinite(about), .about = about};
}

double magnitude_about(Magnitude self)
{
    return self.is_known ? self.about : NAN;
}

Magnitude magnitude_of_literal(const char *text)
{
    char digits[40], *end;
    size_t size = 0;

    for (; *text && size < sizeof digits - 1; text++)
        if (*text != '_')
            digits[size++] = *text;
    digits[size] = '\0';
    double number = strtod(digits, &end);
    return magnitude_of(*end && *end != 'j' ? NAN : number);
}

static Magnitude derived(double about, Magnitude a, Magnitude b)
{
    Magnitude result = magnitude_of(about);

    result.is_example = a.is_example || b.is_example;
    result.is_few = a.is_few && b.is_few;
    return result;
}

static double fold(Operator op, double a, double b)
{
    switch (op) {
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_FLOOR_DIVIDE:
        return floor(a / b);
    case OP_POWER:
        return isnan(a) || isnan(b) ? NAN : pow(a, b);
    case OP_LEFT_SHIFT:
        return a * exp2(b);
    case OP_RIGHT_SHIFT:
        return floor(a / exp2(b));
    default:
        return NAN;
    }
}

Magnitude magnitude_fold(Operator op, Magnitude a, Magnitude b)
{
    Magnitude result = derived(fold(op, magnitude_about(a), magnitude_about(b)), a, b);

    /* A handful is still one with another added, but not when it is a power. */
    result.is_few &= op != OP_POWER && op != OP_LEFT_SHIFT && op < OP_LESS;
    return result;
}

Magnitude magnitude_apply(const Api *function, Magnitude self)
{
    FunctionId id = function->twin ? function->twin : function->id;
    double x = magnitude_about(self);

    if (id == NP_CEIL || id == NP_RINT || id == NP_ROUND)
        x = id == NP_CEIL ? ceil(x) : round(x);
    else if (function->traits & FN_ROUNDS)
        x = floor(x);
    else if (id == NP_SQRT)
        x = sqrt(x);
    else if (id != PY_FLOAT && !(function->traits & FN_CASTS))
        x = NAN;
    return derived(x, self, self);
}

Magnitude magnitude_join(Magnitude a, Magnitude b)
{
    Magnitude larger = derived(fmax(magnitude_about(a), magnitude_about(b)), a, b);

    larger.is_example |= !a.is_known || !b.is_known;
    return larger;
}

Magnitude magnitude_least(Magnitude a, Magnitude b)
{
    Magnitude least = derived(a.is_known && b.is_known ? fmin(a.about, b.about) : NAN, a, b);

    least.is_few = a.is_few || b.is_few;
    return least;
}

Magnitude magnitude_broadcast(Magnitude a, Magnitude b)
{
    double x = magnitude_about(a), y = magnitude_about(b);

    return derived(x == 1 ? y : y == 1 ? x : fmax(x, y), a, b);
}

Magnitude magnitude_span(Magnitude start, Magnitude stop, Magnitude step)
{
    Magnitude distance = magnitude_fold(OP_SUBTRACT, stop, start);

    return derived(ceil(magnitude_about(distance) / magnitude_about(step)), distance, step);
}

static double slice_bound(Magnitude bound, double length, double otherwise)
{
    if (!bound.is_known)
        return otherwise;
    return bound.about < 0 ? length + bound.about : bound.about < length ? bound.about : length;
}

Magnitude magnitude_slice(Magnitude length, Magnitude start, Magnitude stop, Magnitude step)
{
    double whole = magnitude_about(length), stride = step.is_known ? step.about : 1;
    double from = slice_bound(start, whole, 0), to = slice_bound(stop, whole, whole);

    return derived(stride >= 1 && to >= from ? ceil((to - from) / stride) : whole, length, length);
}
