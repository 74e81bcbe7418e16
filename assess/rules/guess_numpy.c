/* Guesses for NumPy's calls. What library/api.c says of a function comes first; the lists here add
 * the ones whose result is nearly always an array, which is too little for a recipe. */
#include "assess/rules/guessing.h"

#include <string.h>

/* As large as their first argument, or about so. */
static const char LIKE_FIRST[] =
    "copy astype flip fliplr flipud roll sort argsort cumsum cumprod nan_to_num round around diff "
    "zeros_like ones_like empty_like full_like triu tril conj conjugate real imag angle sinc view "
    "unwrap isin interp digitize polyval fix nancumsum isreal iscomplex isposinf isneginf";
static const char CONVERSIONS[] = "array asarray asanyarray ascontiguousarray asfortranarray "
                                  "atleast_1d atleast_2d atleast_3d asarray_chkfinite require";
static const char REARRANGEMENTS[] =
    "transpose swapaxes moveaxis rollaxis squeeze expand_dims diag diagonal rot90 unique delete "
    "insert append pad outer kron cross take_along_axis convolve correlate bincount flatnonzero "
    "argwhere cov corrcoef vander compress extract intersect1d union1d setdiff1d";
static const char JOINS[] = "concatenate stack vstack hstack dstack column_stack row_stack block";
static const char OF_ANY_SIZE[] = "tile repeat broadcast_to loadtxt genfromtxt fromfile frombuffer "
                                  "fromiter fromfunction indices select choose tensordot resize";
static const char SEVERAL[] = "meshgrid nonzero split array_split hsplit vsplit histogram "
                              "histogram2d broadcast_arrays triu_indices tril_indices";
static const char TO_ONE_NUMBER[] = "trace vdot allclose array_equal average percentile quantile "
                                    "trapz trapezoid nanvar nanmedian nanargmax nanargmin";

Guess guess_argument(const Node *call, int place, const char *keyword)
{
    const Node *node = api_argument(call, place, keyword);

    return node ? guess_of(node) : guess_form(FORM_UNKNOWN);
}

static Dtypes dtype_given(const Node *call, int place, Dtypes otherwise)
{
    const Node *node = api_argument(call, place, "dtype");

    if (!node)
        return otherwise;
    if (node->kind == N_STRING && node->span.end - node->span.start > 2)
        return dtype_named(
            tree_text(tree_of(node), (Span){node->span.start + 1, node->span.end - 1}));
    return node->name && qualified_name(node) ? dtype_named(node->name) : 0;
}

static Guess of_shape(Guess shape, Dtypes dtype)
{
    if (shape.form == FORM_NUMBER || shape.form == FORM_SCALAR)
        return guess_array(1, shape.few, dtype);
    return shape.form == FORM_PYTHON ? guess_array(shape.rank, shape.short_axes, dtype)
                                     : guess_array(0, 0, dtype);
}

/* `rand(n, 3)` and `a.reshape(n, 3)`. */
static Guess of_lengths(const Node *call, size_t first, Dtypes dtype)
{
    NodeList lengths = callee_of(call)->arguments;
    unsigned short_axes = 0;

    if (lengths.count == first + 1 && !call_has_splat(call))
        return of_shape(guess_of(lengths.items[first]), dtype);
    if (call_has_splat(call) || lengths.count > MAX_AXES || lengths.count < first)
        return guess_array(0, 0, dtype);
    for (size_t i = first; i < lengths.count; i++)
        short_axes |= (unsigned)guess_of(lengths.items[i]).few << (i - first);
    return guess_array((int)(lengths.count - first), short_axes, dtype);
}

Guess guess_converted(const Node *node)
{
    Guess source = node ? guess_of(node) : guess_form(FORM_UNKNOWN);

    if (source.form == FORM_ARRAY || source.form == FORM_NOTHING)
        return source;
    if (source.form == FORM_NUMBER || (source.form == FORM_SCALAR && !source.presumed))
        return guess_array(0, ALL_AXES, 0);
    if (source.few && (node_is(node, N_LIST) || node_is(node, N_TUPLE))) {
        Guess row = guess_form(FORM_NUMBER);
        each_child(item, node, 0)
            row = guess_join(row, item->kind == N_LIST || item->kind == N_TUPLE
                                      ? guess_converted(item)
                                      : guess_of(item));
        return is_data(row) ? guess_array(row.rank ? row.rank + 1 : 0, row.short_axes << 1 | 1, 0)
                            : guess_array(row.form == FORM_ARRAY ? 0 : 1, ALL_AXES, 0);
    }
    if (source.form == FORM_ARRAYS)
        return guess_array(0, source.few, 0);
    return guess_array(0, source.few ? ALL_AXES : 0, 0);
}

static Guess any_shape(Guess array)
{
    return guess_reshaped(array, 0, is_data(array) ? 0 : ALL_AXES);
}

static Guess joined(const Node *pieces)
{
    bool small = node_is(pieces, N_LIST) || node_is(pieces, N_TUPLE);

    if (!small)
        return any_shape(guess_converted(pieces));
    each_child(piece, pieces, 0)
        small &= !is_data(guess_converted(piece));
    return guess_array(0, small ? ALL_AXES : 0, 0);
}

Guess guess_reduced(const Node *call)
{
    const Callee *callee = callee_of(call);
    const Node *source = api_argument(call, 0, NULL);
    bool placed =
        callee->api && callee->api->result == AS_REDUCTION && !text_equal(callee->name, "norm");
    const Node *axis = api_argument(call, placed ? 1 : -1, "axis");
    Guess array = guess_converted(source);
    int64_t number;

    /* np.prod(size) counts elements. */
    if (array.form != FORM_ARRAY || (text_equal(callee->name, "prod") && !holds_array(source)))
        return guess_form(array.form == FORM_ARRAY ? FORM_NUMBER : array.form);
    if (source && guess_of(source).form == FORM_FOREIGN)
        return guess_form(FORM_UNKNOWN);
    if (call_argument(call, -1, "keepdims"))
        return any_shape(array);
    if (!axis || axis->kind == N_NONE)
        return guess_scalar(array, call);
    if (node_integer(tree_of(call), axis, &number) && number < MAX_AXES && number > -MAX_AXES)
        return guess_without_axis(array, (int)number, call);
    return axis->kind == N_TUPLE ? any_shape(array) : guess_form(FORM_UNKNOWN);
}

Guess guess_elementwise(const Node *call)
{
    const Callee *callee = callee_of(call);
    Guess result = guess_form(FORM_NOTHING);

    vec_each(operand, callee->arguments) {
        Guess guess = guess_of(*operand);
        bool listed = guess.form == FORM_PYTHON || guess.form == FORM_ARRAYS;
        result = guess_combine(result, listed ? guess_converted(*operand) : guess);
    }
    if (callee->api && callee->api->dtype == TO_BOOL)
        result.dtype = DT_BOOL;
    else if (result.dtype == DT_BOOL)
        result.dtype = 0;
    return result;
}

static Guess line(const Node *call, bool counted)
{
    NodeList ends = callee_of(call)->arguments;

    if (counted)
        return guess_array(1, guess_argument(call, 2, "num").few,
                           dtype_given(call, -1, DT_FLOAT64));
    bool few = ends.count && ends.count <= 2 &&
               is_short_span(ends.count == 2 ? ends.items[0] : NULL, ends.items[ends.count - 1]);
    return guess_array(1, few, dtype_given(call, -1, 0));
}

Guess guess_drawn(const Node *call)
{
    const Callee *callee = callee_of(call);
    const char *name = callee->name;
    int first = callee->receiver != NULL, parameters = 2;

    if (text_among(name, "rand randn"))
        return call->count == 1 ? guess_form(FORM_NUMBER)
                                : of_lengths(call, (size_t)first, DT_FLOAT64);
    if (text_equal(name, "permutation"))
        return guess_array(0, guess_argument(call, first, NULL).few ? ALL_AXES : 0, 0);
    if (text_starts_with(name, "standard_") || text_among(name, "random random_sample ranf sample"))
        parameters = text_among(name, "standard_gamma standard_t");
    else if (text_among(name, "exponential poisson choice chisquare geometric rayleigh weibull "
                              "pareto power zipf dirichlet"))
        parameters = 1;
    else if (text_among(name, "triangular hypergeometric"))
        parameters = 3;
    const Node *size = api_argument(call, first + parameters, "size");
    if (size && size->kind != N_NONE)
        return of_shape(guess_of(size), callee->api && callee->api->result == AS_DRAW
                                            ? dtype_given(call, -1, DT_FLOAT64)
                                            : 0);
    Guess first_parameter = guess_argument(call, first, NULL);
    if (is_data(first_parameter) && !text_among(name, "choice shuffle multivariate_normal"))
        return first_parameter;
    return guess_form(call->count == 1 ? FORM_NUMBER : FORM_UNKNOWN);
}

static bool is_short_vector(const Node *call)
{
    const Node *length = api_argument(call, 0, "shape");
    int64_t number;

    return node_is(length, N_INT) && node_integer(tree_of(call), length, &number) &&
           number <=
               (node_is(api_argument(call, 1, "dtype"), N_LIST) ? TABLE_LENGTH : SHORT_LENGTH);
}

static Guess created(const Node *call, const char *name)
{
    if (text_among(name, "zeros ones empty") && is_short_vector(call))
        return guess_array(1, ALL_AXES, dtype_given(call, 1, DT_FLOAT64));
    if (text_among(name, "zeros ones empty ndarray"))
        return of_shape(guess_argument(call, 0, "shape"), dtype_given(call, 1, DT_FLOAT64));
    if (text_equal(name, "full"))
        return of_shape(guess_argument(call, 0, "shape"), dtype_given(call, 2, 0));
    if (text_among(name, "eye identity"))
        return guess_array(2, guess_argument(call, 0, "N").few ? ALL_AXES : 0,
                           dtype_given(call, -1, DT_FLOAT64));
    if (text_among(name, "arange linspace logspace geomspace"))
        return line(call, *name != 'a');
    if (text_among(name, JOINS))
        return joined(api_argument(call, 0, NULL));
    if (text_among(name, OF_ANY_SIZE))
        return guess_array(0, 0, 0);
    if (text_among(name, SEVERAL) || (text_equal(name, "where") && call->count == 2))
        return guess_form(is_data(guess_converted(api_argument(call, 0, NULL))) || *name == 'm'
                              ? FORM_ARRAYS
                              : FORM_PYTHON);
    if (text_among(name, "matrix asmatrix mat vectorize poly1d dtype"))
        return guess_form(FORM_FOREIGN);
    if (text_among(name, "ndim size isscalar iscomplexobj item"))
        return (Guess){.form = FORM_NUMBER,
                       .few = *name == 'n',
                       .origin = text_equal(name, "item") ? call : NULL};
    if (text_among(name, "shape tolist"))
        return (Guess){.form = FORM_PYTHON, .few = *name == 's'};
    return guess_form(FORM_UNKNOWN);
}

static Guess derived(const Node *call, const char *name)
{
    const Node *source = api_argument(call, 0, NULL);
    Guess array = guess_converted(source);

    if (array.form != FORM_ARRAY)
        return array;
    if (text_among(name, CONVERSIONS) || text_among(name, LIKE_FIRST)) {
        bool converts = text_among(name, CONVERSIONS) || text_ends_with(name, "_like");
        /* Most of these give a number for a number. */
        if (!converts && source && guess_of(source).form < FORM_ARRAY &&
            !text_among(name, "copy flip roll sort argsort cumsum cumprod diff triu tril"))
            return guess_of(source);
        array.rank = text_starts_with(name, "atleast") ? 0 : array.rank;
        array.dtype = dtype_given(call, converts || text_equal(name, "astype") ? 1 : -1,
                                  text_among(name, "argsort isin digitize") ? 0 : array.dtype);
        return array;
    }
    if (text_among(name, "ravel flatten"))
        return guess_reshaped(array, 1, !is_data(array));
    if (text_equal(name, "reshape"))
        return guess_reshaped(array, of_lengths(call, 1, 0).rank, is_data(array) ? 0 : ALL_AXES);
    if (text_among(name, "append outer kron") && holds_data(api_argument(call, 1, NULL)))
        return guess_array(0, 0, 0);
    /* What grows in a loop does not stay small. */
    return text_equal(name, "append") && node_loop(call) ? guess_array(0, 0, 0) : any_shape(array);
}

Guess guess_array_function(const Node *call)
{
    const Callee *callee = callee_of(call);
    const char *name = callee->name;
    ResultRule rule = callee->api ? callee->api->result : AS_UNKNOWN;

    if (rule == AS_REDUCTION || text_among(name, TO_ONE_NUMBER))
        return guess_reduced(call);
    if (rule == AS_ELEMENTS && !(text_equal(name, "where") && call->count == 2))
        return guess_elementwise(call);
    if (text_among(name, "dot matmul inner"))
        return guess_product(guess_argument(call, 0, NULL), guess_argument(call, 1, NULL), call);
    if (text_equal(name, "einsum")) {
        const char *formula = call->count > 1 ? text_of(call->kids[1]) : "";
        const char *arrow = strstr(formula, "->");
        return arrow && strlen(arrow) > 3 ? guess_array(0, 0, 0) : guess_form(FORM_UNKNOWN);
    }
    if (text_among(name, "float32 float64 int32 int64 complex128 intp"))
        return guess_argument(call, 0, NULL);
    if (text_equal(name, "gradient") && guess_argument(call, 0, NULL).rank == 1)
        return guess_argument(call, 0, NULL);
    if (text_among(name, CONVERSIONS) || text_among(name, LIKE_FIRST) ||
        text_among(name, REARRANGEMENTS) || text_among(name, "ravel flatten reshape"))
        return derived(call, name);
    return created(call, name);
}

static Guess algebra_function(const Node *call, const char *name)
{
    Guess first = guess_converted(api_argument(call, 0, NULL));

    if (text_equal(name, "norm"))
        return guess_reduced(call);
    if (text_among(name, "det cond matrix_rank") && first.form == FORM_ARRAY)
        return first.rank > 2 ? any_shape(first) : guess_scalar(first, call);
    if (text_among(name, "eig eigh svd qr"))
        return guess_form(is_data(first) ? FORM_ARRAYS : FORM_UNKNOWN);
    if (text_among(name, "inv pinv cholesky matrix_power"))
        return first;
    if (text_equal(name, "solve") && is_data(first))
        return guess_converted(api_argument(call, 1, "b"));
    return text_among(name, "solve eigvals eigvalsh") ? any_shape(first) : guess_form(FORM_UNKNOWN);
}

Guess guess_numpy_function(const Node *call)
{
    const Callee *callee = callee_of(call);
    const char *module = callee->owner + strlen("numpy"), *name = callee->name;

    const Node *dtype = call_argument(call, -1, "dtype");

    if (dtype && text_among(text_of(dtype), "object 'object' \"object\" 'O' \"O\" np.object_"))
        return (Guess){.form = FORM_FOREIGN, .home = home_of_name(call->kids[0])};
    if (!*module)
        return guess_array_function(call);
    if (text_equal(module, ".linalg"))
        return algebra_function(call, name);
    if (text_equal(module, ".fft")) {
        Guess result = text_ends_with(name, "freq") ? guess_array(1, 0, DT_FLOAT64)
                                                    : guess_converted(api_argument(call, 0, NULL));
        result.dtype = 0;
        return result;
    }
    if (is_draw(call))
        return guess_drawn(call);
    if (text_among(name, "default_rng RandomState Generator"))
        return guess_form(FORM_GENERATOR);
    return guess_form(text_equal(module, ".ma") ? FORM_FOREIGN : FORM_UNKNOWN);
}
