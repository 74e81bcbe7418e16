/* How guesses combine. */
#include "assess/rules/guessing.h"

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

Guess guess_join(Guess a, Guess b)
{
    if (a.form < b.form)
        return guess_join(b, a);
    if (b.form == FORM_NOTHING)
        return a;
    /* A default of 0 or "auto" says little about what else is passed. */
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
    return a;
}

static Guess broadcast(Guess a, Guess b)
{
    if (a.short_axes == ALL_AXES && b.short_axes != ALL_AXES)
        return broadcast(b, a);
    Guess result = a.rank >= b.rank || b.short_axes == ALL_AXES ? a : b;

    if (b.short_axes != ALL_AXES && a.rank == b.rank)
        result.short_axes = a.short_axes & b.short_axes;
    if (a.rank < b.rank && b.short_axes == ALL_AXES)
        result.rank = a.rank ? b.rank : 0;
    result.dtype = a.dtype && b.dtype ? dtype_promote(a.dtype, b.dtype) : 0;
    result.home = a.home > b.home ? a.home : b.home;
    result.observed = a.observed && b.observed;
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
        return broadcast(a, b);
    if (a.form == FORM_ARRAY) {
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

Guess guess_without_axis(Guess array, int axis, const Node *origin)
{
    if (array.rank == 1)
        return guess_scalar(array, origin);
    axis += axis < 0 ? array.rank : 0;
    if (axis < 0 || axis >= array.rank)
        return guess_reshaped(array, 0, array.short_axes == ALL_AXES ? ALL_AXES : 0);
    unsigned before = (1U << axis) - 1;
    return guess_reshaped(array, array.rank - 1,
                          (array.short_axes & before) | (array.short_axes >> 1 & ~before));
}

Guess guess_product(Guess left, Guess right, const Node *origin)
{
    if (left.form > FORM_ARRAY || right.form > FORM_ARRAY ||
        (left.form != FORM_ARRAY && right.form != FORM_ARRAY))
        return guess_form(FORM_UNKNOWN);
    Guess result = guess_combine(left, right);
    if (result.form != FORM_ARRAY)
        return result;
    if (left.rank == 1 && right.rank == 1)
        return guess_scalar(result, origin);
    if (left.rank == 2 && right.rank == 2)
        return guess_reshaped(result, 2, (left.short_axes & 1) | (right.short_axes & 2));
    if (left.rank + right.rank == 3 && left.rank && right.rank)
        return guess_reshaped(result, 1, left.rank == 2 ? left.short_axes : right.short_axes >> 1);
    if (left.rank > 1 || right.rank > 1)
        return guess_reshaped(result, 0, is_data(result) ? 0 : ALL_AXES);
    /* `r @ r` is a number; for two others, nothing tells a matrix from a vector. */
    bool same = origin->count >= 2 && node_equal(tree_of(origin), origin->kids[origin->count - 2],
                                                 origin->kids[origin->count - 1]);
    return same ? guess_scalar(result, origin) : guess_form(FORM_UNKNOWN);
}

bool is_data(Guess guess)
{
    return guess.form == FORM_ARRAY && guess.short_axes != ALL_AXES;
}
