/* Estimates of what library calls return. */
#include "assess/estimator.h"
#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/value.h"

#include <string.h>

typedef struct {
    Estimator *estimator;
    const Node *node;
    const Callee *callee;
    const char *name;
} Call;

/* Counting a method's receiver as the first. */
static Estimate argument(Call call, int place, const char *keyword)
{
    return estimate_of(call.estimator, api_argument(call.node, place, keyword));
}

static Estimate operand(Call call, int place)
{
    return estimate_as_array(call.estimator, argument(call, place, NULL));
}

static Estimate with_dtype(Estimate array, const Node *dtype)
{
    const char *name = dtype ? dtype->name : NULL;

    if (node_is(dtype, N_STRING) && strlen(text_of(dtype)) > 2)
        name = text_slice(arena_of(dtype), text_of(dtype) + 1, strlen(text_of(dtype)) - 2);
    Dtypes named = name ? dtype_named(name) : 0;
    if (named && array.kind == EST_ARRAY)
        array.item_bytes = item_bytes_of(named);
    return array;
}

static Estimate shaped(Call call, Estimate shape)
{
    double lengths[MOST_AXES];
    bool is_sequence = shape.kind == EST_SEQUENCE;
    int rank = is_sequence ? shape.count : 1;

    if ((!is_sequence && shape.kind != EST_SCALAR) || rank > MOST_AXES)
        return estimate_kind(EST_UNKNOWN);
    for (int i = 0; i < rank; i++)
        lengths[i] = is_sequence ? shape.items[i].number : shape.number;
    return estimate_array(call.estimator, rank, lengths, shape);
}

/* `rand(n, m)` and `a.reshape(n, m)`. */
static Estimate shaped_by_arguments(Call call, int first)
{
    Estimate lengths[MOST_AXES];
    int count = (int)call.callee->arguments.count - first;

    if (count < 0 || count > MOST_AXES || call_has_splat(call.node))
        return estimate_kind(EST_UNKNOWN);
    for (int i = 0; i < count; i++)
        lengths[i] = argument(call, first + i, NULL);
    if (count == 1 && lengths[0].kind == EST_SEQUENCE)
        return shaped(call, lengths[0]);
    return shaped(call, estimate_sequence(call.estimator, count, lengths));
}

static Estimate line_of_length(Call call, double length, Estimate like)
{
    return estimate_array(call.estimator, 1, &length, like);
}

static Estimate of_filled(Call call)
{
    return shaped(call, argument(call, 0, "shape"));
}

static Estimate of_first(Call call)
{
    return operand(call, 0);
}

static Estimate of_flat(Call call)
{
    return line_of_length(call, estimate_elements(operand(call, 0)), operand(call, 0));
}

static Estimate of_spaced(Call call)
{
    Estimate count =
        api_argument(call.node, 2, "num") ? argument(call, 2, "num") : estimate_scalar(50, false);

    return line_of_length(call, count.number, count);
}

static Estimate of_range(Call call)
{
    size_t count = call.callee->arguments.count;
    Estimate start = count > 1 ? argument(call, 0, NULL) : estimate_scalar(0, false);
    Estimate stop = argument(call, count > 1, "stop");
    Estimate step =
        api_argument(call.node, 2, "step") ? argument(call, 2, "step") : estimate_scalar(1, false);

    stop.is_example |= start.is_example || step.is_example;
    return line_of_length(call, ceil((stop.number - start.number) / step.number), stop);
}

static Estimate of_frequencies(Call call)
{
    Estimate count = argument(call, 0, "n");

    return line_of_length(call, *call.name == 'r' ? count.number / 2 + 1 : count.number, count);
}

static Estimate of_square(Call call)
{
    Estimate rows = argument(call, 0, NULL);
    Estimate columns = api_argument(call.node, 1, "M") ? argument(call, 1, "M") : rows;

    return estimate_array(call.estimator, 2, (double[]){rows.number, columns.number}, rows);
}

static Estimate of_diagonal(Call call)
{
    Estimate array = operand(call, 0);

    if (array.kind != EST_ARRAY)
        return estimate_kind(EST_UNKNOWN);
    return estimate_array(call.estimator, array.count == 1 ? 2 : 1,
                          (double[]){array.lengths[0], array.lengths[0]}, array);
}

/* An axis for each argument. */
static Estimate of_outer(Call call)
{
    double lengths[MOST_AXES];
    Estimate like = estimate_kind(EST_ARRAY);
    int count = (int)call.callee->arguments.count;

    if (count > MOST_AXES || call_has_splat(call.node))
        return estimate_kind(EST_UNKNOWN);
    for (int i = 0; i < count; i++) {
        lengths[i] = estimate_elements(operand(call, i));
        like.is_example |= operand(call, i).is_example;
    }
    const Node *indexing = call_argument(call.node, -1, "indexing");
    if (*call.name == 'm' && count > 1 && !(indexing && strstr(text_of(indexing), "ij"))) {
        double first = lengths[0];
        lengths[0] = lengths[1];
        lengths[1] = first;
    }
    return estimate_array(call.estimator, count, lengths, like);
}

static Estimate of_mesh(Call call)
{
    Estimate grid = of_outer(call), grids[MOST_AXES];

    for (int i = 0; i < grid.count; i++)
        grids[i] = grid;
    return grid.kind == EST_ARRAY ? estimate_sequence(call.estimator, grid.count, grids) : grid;
}

static Estimate of_reshape(Call call)
{
    Estimate array = operand(call, 0), result = shaped_by_arguments(call, 1);
    double lengths[MOST_AXES], rest = estimate_elements(array);

    if (result.kind != EST_ARRAY)
        return of_flat(call);
    for (int i = 0; i < result.count; i++)
        rest /= isnan(result.lengths[i]) ? 1 : result.lengths[i];
    for (int i = 0; i < result.count; i++) {
        lengths[i] = isnan(result.lengths[i]) ? rest : result.lengths[i];
        rest = isnan(result.lengths[i]) ? 1 : rest;
    }
    return estimate_array(call.estimator, result.count, lengths, array);
}

static Estimate of_transpose(Call call)
{
    Estimate array = operand(call, 0);

    return array.kind == EST_ARRAY ? estimate_transposed(call.estimator, array) : array;
}

static Estimate of_product(Call call)
{
    return estimate_product(call.estimator, operand(call, 0), operand(call, 1));
}

static Estimate of_solution(Call call)
{
    return operand(call, 1);
}

static Estimate of_transform(Call call)
{
    Estimate array = operand(call, 0);

    array.item_bytes = strchr(call.name, 'r') ? DOUBLE_BYTES : 2 * DOUBLE_BYTES;
    return array.kind == EST_ARRAY ? array : estimate_kind(EST_UNKNOWN);
}

static Estimate of_elementwise(Call call)
{
    Estimate result = operand(call, 0);

    for (int i = 1; i < (int)call.callee->arguments.count; i++)
        result = estimate_broadcast(call.estimator, result, operand(call, i));
    result.number = NAN;
    return result;
}

static Estimate of_reduction(Call call)
{
    bool is_norm = text_equal(call.name, "norm");
    const Node *given = api_argument(call.node, is_norm ? 2 : 1, "axis");
    Estimate array = operand(call, 0);
    double axis = estimate_of(call.estimator, given).number, lengths[MOST_AXES];
    int rank = 0;

    if (!given)
        return estimate_kind(EST_SCALAR);
    if (array.kind != EST_ARRAY)
        return estimate_kind(EST_UNKNOWN);
    for (int i = 0; i < array.count; i++) {
        if (i != axis && i - array.count != axis)
            lengths[rank++] = array.lengths[i];
        else if (call_argument(call.node, -1, "keepdims"))
            lengths[rank++] = 1;
    }
    return estimate_array(call.estimator, rank, lengths, array);
}

/* Only of pieces that are written out in the call. */
static Estimate of_joined(Call call)
{
    Estimate pieces = argument(call, 0, NULL), like = estimate_kind(EST_ARRAY);
    const Node *written = api_argument(call.node, 0, NULL);
    double elements = 0;

    /* A loop may be growing it. */
    if (pieces.kind != EST_SEQUENCE || !written || written->kind == N_NAME || node_loop(call.node))
        return estimate_kind(EST_UNKNOWN);
    if (text_among(call.name, "stack vstack"))
        return estimate_as_array(call.estimator, pieces);
    for (int i = 0; i < pieces.count; i++) {
        Estimate piece = estimate_as_array(call.estimator, pieces.items[i]);
        elements += piece.kind == EST_SCALAR ? 1
                    : piece.count == 1       ? estimate_elements(piece)
                                             : NAN;
        like.is_example |= piece.is_example;
    }
    return line_of_length(call, elements, like);
}

static Estimate of_inert(Call call)
{
    (void)call;
    return estimate_kind(EST_INERT);
}

static const struct {
    const char *names;
    Estimate (*rule)(Call call);
} RULES[] = {
    {"zeros ones empty full", of_filled},
    {"zeros_like ones_like empty_like full_like array asarray ascontiguousarray copy astype roll "
     "sort argsort cumsum cumprod flip fliplr flipud diff triu tril inv pinv cholesky real imag "
     "conj conjugate angle round around nan_to_num fftshift ifftshift interp pad squeeze unique "
     "float32 float64 int32 int64 convolve correlate cross digitize eigvals eigvalsh flatnonzero "
     "sinc delete",
     of_first},
    {"ravel flatten", of_flat},
    {"linspace logspace geomspace", of_spaced},
    {"arange", of_range},
    {"fftfreq rfftfreq", of_frequencies},
    {"eye identity", of_square},
    {"diag", of_diagonal},
    {"outer", of_outer},
    {"meshgrid", of_mesh},
    {"reshape", of_reshape},
    {"transpose", of_transpose},
    {"dot matmul", of_product},
    {"solve", of_solution},
    {"concatenate stack hstack vstack", of_joined},
    {"fft ifft fft2 ifft2 fftn ifftn rfft irfft rfft2 irfft2 rfftn irfftn", of_transform},
    {"default_rng RandomState errstate", of_inert},
};

/* Each list's distributions take their size after that many parameters. */
static const char *const DRAWS_BY_PARAMETERS[] = {
    "random random_sample standard_normal standard_exponential standard_cauchy",
    "exponential poisson choice rayleigh chisquare geometric standard_t",
    "normal uniform integers randint lognormal binomial gamma beta laplace",
};

static bool find_draw(Call call, Estimate *out)
{
    int first = call.callee->receiver != NULL;

    if (text_among(call.name, "rand randn")) {
        *out = shaped_by_arguments(call, first);
        return true;
    }
    for (int i = 0; i < (int)COUNT_OF(DRAWS_BY_PARAMETERS); i++) {
        if (!text_among(call.name, DRAWS_BY_PARAMETERS[i]))
            continue;
        const Node *size = api_argument(call.node, first + i, "size");
        *out = size ? shaped(call, estimate_of(call.estimator, size)) : estimate_kind(EST_SCALAR);
        return true;
    }
    return false;
}

static Estimate of_number(Call call)
{
    Estimate value = argument(call, 0, NULL);
    double x = value.number;

    if (text_equal(call.name, "len"))
        x = value.kind == EST_ARRAY ? value.lengths[0] : value.count ? (double)value.count : NAN;
    else if (value.kind == EST_ARRAY && text_equal(call.name, "abs"))
        return value;
    else if (text_among(call.name, "int floor"))
        x = floor(x);
    else if (text_among(call.name, "ceil round"))
        x = *call.name == 'c' ? ceil(x) : round(x);
    else if (text_equal(call.name, "sqrt"))
        x = sqrt(x);
    else if (!text_equal(call.name, "float"))
        x = NAN;
    return estimate_scalar(x, value.is_example);
}

static Estimate of_extreme(Call call)
{
    Estimate result = argument(call, 0, NULL);

    if (call.callee->arguments.count == 1 || *call.name == 's')
        return estimate_kind(result.kind == EST_ARRAY && result.count == 1 ? EST_SCALAR
                                                                           : EST_UNKNOWN);
    for (int i = 1; i < (int)call.callee->arguments.count; i++) {
        Estimate other = argument(call, i, NULL);
        double extreme = (text_equal(call.name, "min") ? fmin : fmax)(result.number, other.number);
        result = estimate_scalar(isnan(result.number + other.number) ? NAN : extreme,
                                 result.is_example || other.is_example);
    }
    return result;
}

static Estimate of_builtin(Call call)
{
    if (text_among(call.name, "len int float round abs"))
        return of_number(call);
    if (text_among(call.name, "min max sum"))
        return of_extreme(call);
    return text_equal(call.name, "range") ? of_range(call) : estimate_kind(EST_UNKNOWN);
}

static Estimate of_numpy(Call call)
{
    const Api *api = call.callee->api;

    if (text_among(call.name, "floor ceil round sqrt") && operand(call, 0).kind == EST_SCALAR)
        return of_number(call);
    for (size_t i = 0; i < COUNT_OF(RULES); i++)
        if (text_among(call.name, RULES[i].names))
            return RULES[i].rule(call);
    if (api && api->result == AS_REDUCTION)
        return of_reduction(call);
    if (api && api->result == AS_ELEMENTS)
        return of_elementwise(call);
    return estimate_kind(api && api->result == AS_KINDS && api->kinds == K_BOOL ? EST_SCALAR
                                                                                : EST_UNKNOWN);
}

Estimate estimate_call(Estimator *self, const Node *call)
{
    const Callee *callee = callee_of(call);
    Call parts = {self, call, callee, callee->name};
    const char *owner = callee->owner ? callee->owner : "";
    Estimate result;

    if (callee->function)
        return estimate_of(self, callee->function);
    if (!callee->name)
        return estimate_kind(EST_UNKNOWN);
    if (text_among(owner, "math random"))
        return of_number(parts);
    if (text_equal(owner, "builtins"))
        return of_builtin(parts);
    if (text_among(owner, "numpy.random rng") && find_draw(parts, &result))
        return result;
    if (!text_starts_with(owner, "numpy") && !text_equal(owner, "array"))
        return estimate_kind(EST_UNKNOWN);
    return with_dtype(of_numpy(parts),
                      api_argument(call, text_equal(callee->name, "astype") ? 1 : -1, "dtype"));
}
