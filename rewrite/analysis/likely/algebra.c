/* How guesses combine. */
#include "rewrite/analysis/likely/policy.h"

Guess guess_array(int rank, unsigned short_axes, Dtypes dtype)
{
    unsigned every = rank > 0 && rank <= MAX_AXES ? (1U << rank) - 1 : ALL_AXES;

    return (Guess){.form = FORM_ARRAY,
                   .rank = rank <= MAX_AXES ? rank : 0,
                   .short_axes = (short_axes & every) == every ? ALL_AXES : short_axes & every,
                   .dtype = dtype};
}

static bool is_numeric(Guess guess)
{
    return guess.form >= FORM_NUMBER && guess.form <= FORM_ARRAY;
}

/* Where several sizes may arrive, the largest counts. */
static Guess with_larger_size(Guess a, Guess b)
{
    Magnitude x = guess_magnitude(a), y = guess_magnitude(b);

    a.is_example = magnitude_join(x, y).is_example;
    if (y.is_known && (!x.is_known || y.about > x.about))
        a.detail = b.detail;
    return a;
}

Guess guess_join(Guess a, Guess b)
{
    if (a.form < b.form)
        return guess_join(b, a);
    if (b.form == FORM_NOTHING)
        return a;
    /* A default of 0 or "auto" says little about what else is passed. */
    a.is_example |= b.form == FORM_UNKNOWN;
    if (b.form == FORM_UNKNOWN)
        return a.form == FORM_NUMBER && !a.origin ? b : a;
    if (a.form != b.form)
        return is_numeric(a) || a.form == FORM_FOREIGN || b.form != FORM_ARRAY
                   ? (a.form == FORM_PYTHON && b.form == FORM_ARRAYS ? b : a)
                   : guess_form(FORM_UNKNOWN);
    a.short_axes &= b.short_axes;
    a.rank = !a.rank || !b.rank || a.rank == b.rank ? a.rank | b.rank : 0;
    a.dtype = a.dtype == b.dtype ? a.dtype : 0;
    a.home = a.home == b.home ? a.home : HOME_TARGET;
    a.few &= b.few;
    a.observed &= b.observed;
    a.origin = a.origin ? a.origin : b.origin;
    return with_larger_size(a, b);
}

/* The one that the result is most like, for when the interpreter lacks a rank. */
static Guess dominant(Guess a, Guess b)
{
    if (!is_data(a) && is_data(b))
        return dominant(b, a);
    Guess result = a.rank >= b.rank || !is_data(b) ? a : b;

    result.dtype = 0;
    result.home = a.home > b.home ? a.home : b.home;
    result.observed = a.observed && b.observed;
    result.is_example = a.is_example || b.is_example || !a.rank || !b.rank;
    return result;
}

Guess guess_combine(Guess a, Guess b)
{
    if (a.form < b.form)
        return guess_combine(b, a);
    if (a.form == FORM_FOREIGN || b.form == FORM_NOTHING)
        return a;
    if (a.form > FORM_ARRAY)
        return b.form == FORM_ARRAY ? b : guess_form(b.form == FORM_UNKNOWN ? b.form : a.form);
    if (b.form == FORM_ARRAY)
        return dominant(a, b);
    if (a.form == FORM_ARRAY) {
        /* The other operand is most likely a number, but it could be a far larger array. */
        a.is_example |= b.form == FORM_UNKNOWN;
        a.dtype = a.dtype & (DT_FLOAT | DT_COMPLEX) ? a.dtype : 0;
        return b.form == FORM_UNKNOWN && !is_data(a) ? b : a;
    }
    if (b.form == FORM_UNKNOWN && !a.origin)
        return b;
    return (Guess){.form = a.form,
                   .home = a.home,
                   .few = a.few && b.few,
                   .presumed = a.presumed || b.presumed || b.form == FORM_UNKNOWN,
                   .observed = a.observed,
                   .origin = a.origin ? a.origin : b.origin};
}

Guess guess_scalar(Guess array, const Node *origin)
{
    if (array.short_axes == ALL_AXES || array.home == HOME_HOST)
        return guess_form(FORM_NUMBER);
    return (Guess){
        .form = FORM_SCALAR, .home = array.home, .observed = array.observed, .origin = origin};
}

Guess guess_reshaped(Guess array, int rank, unsigned short_axes)
{
    Guess shape = guess_array(rank, short_axes, array.dtype);

    array.rank = shape.rank;
    array.short_axes = shape.short_axes;
    return array;
}

Guess guess_any_shape(Guess array)
{
    return guess_reshaped(array, 0, is_data(array) ? 0 : ALL_AXES);
}

Guess guess_product(const Node *a, const Node *b, const Node *origin)
{
    if (!a || !b)
        return guess_form(FORM_UNKNOWN);
    Guess left = guess_of(a), right = guess_of(b), result = guess_combine(left, right);
    if (left.form > FORM_ARRAY || right.form > FORM_ARRAY ||
        (left.form != FORM_ARRAY && right.form != FORM_ARRAY))
        return guess_form(FORM_UNKNOWN);
    if (result.form != FORM_ARRAY)
        return result;
    if (left.rank > 1 || right.rank > 1)
        return guess_refined(guess_any_shape(result),
                             left.rank && right.rank
                                 ? infer_product(arena_of(a), likely_value(a), likely_value(b))
                                 : value_unknown(),
                             origin);
    /* `r @ r` is a number; for two others, nothing tells a matrix from a vector. */
    return (left.rank && right.rank) || node_equal(tree_of(a), a, b) ? guess_scalar(result, origin)
                                                                     : guess_form(FORM_UNKNOWN);
}

bool is_data(Guess guess)
{
    return guess.form == FORM_ARRAY && guess.short_axes != ALL_AXES;
}
