#include "rewrite/library/api.h"

#include "base/map.h"
#include "rewrite/library/kinds.h"

#include <pthread.h>
#include <string.h>

#define FN "numpy"
#define BOTH "numpy array"

/* Owners, names, inputs, arity, effects, result, dtype, kinds. The first match counts. */
static const Api TABLE[] = {
    /* Ufuncs. */
    {FN, "add subtract multiply maximum minimum fmax fmin bitwise_and bitwise_or bitwise_xor", 2, 2,
     0, AS_ELEMENTS, TO_PROMOTED, 0},
    {FN, "divide true_divide", 2, 2, 0, AS_ELEMENTS, TO_QUOTIENT, 0},
    {FN,
     "power float_power mod fmod remainder floor_divide arctan2 hypot copysign heaviside "
     "logaddexp left_shift right_shift",
     2, 2, 0, AS_ELEMENTS, TO_UNKNOWN, 0},
    {FN, "less less_equal greater greater_equal equal not_equal logical_and logical_or logical_xor",
     2, 2, 0, AS_ELEMENTS, TO_BOOL, 0},
    {FN, "negative positive sign invert", 1, 1, 0, AS_ELEMENTS, TO_PROMOTED, 0},
    {FN, "square reciprocal floor ceil trunc conj conjugate", 1, 1, 0, AS_ELEMENTS, TO_UNKNOWN, 0},
    {FN,
     "sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh "
     "tanh arcsinh arccosh arctanh rint fabs deg2rad rad2deg radians degrees",
     1, 1, 0, AS_ELEMENTS, TO_INEXACT, 0},
    {FN, "abs absolute", 1, 1, 0, AS_ELEMENTS, TO_REAL, 0},
    {FN, "isnan isinf isfinite logical_not signbit", 1, 1, 0, AS_ELEMENTS, TO_BOOL, 0},

    /* Other elementwise work. */
    {BOTH, "clip", 3, 3, 0, AS_ELEMENTS, TO_PROMOTED, 0},
    {FN, "where", 3, 3, 0, AS_ELEMENTS, TO_PROMOTED, 0},
    {FN, "isclose", 2, 5, 0, AS_ELEMENTS, TO_BOOL, 0},
    {FN, "roll sort", 1, 3, 0, AS_FIRST, TO_PROMOTED, 0},
    {FN, "nan_to_num", 1, 1, 0, AS_FIRST, TO_PROMOTED, 0},
    {BOTH, "round around", 1, 2, SHARES, AS_FIRST, TO_UNKNOWN, 0},
    {FN, "flip fliplr flipud", 1, 2, SHARES, AS_SOME_ARRAY, TO_PROMOTED, 0},
    {FN, "diff", 1, 1, 0, AS_DIFFERENCE, TO_PROMOTED, 0},

    /* Reductions and products. */
    {BOTH, "sum prod nansum", 1, 2, 0, AS_REDUCTION, TO_TOTAL, 0},
    {BOTH, "max min amax amin nanmax nanmin ptp", 1, 2, 0, AS_REDUCTION, TO_PROMOTED, 0},
    {BOTH, "mean nanmean median", 1, 2, 0, AS_REDUCTION, TO_QUOTIENT, 0},
    {BOTH, "std var nanstd", 1, 2, 0, AS_REDUCTION, TO_NORM, 0},
    {BOTH, "any all", 1, 2, 0, AS_REDUCTION, TO_BOOL, 0},
    {BOTH, "argmax argmin count_nonzero", 1, 2, 0, AS_REDUCTION, TO_INDEX, 0},
    {"numpy.linalg scipy.linalg", "norm", 1, 2, 0, AS_REDUCTION, TO_NORM, 0},
    {BOTH, "dot matmul", 2, 2, 0, AS_PRODUCT, TO_PROMOTED, 0},
    {FN, "allclose array_equal isscalar iscomplexobj", 2, 5, 0, AS_KINDS, TO_UNKNOWN, K_BOOL},

    /* New arrays. */
    {FN, "zeros ones empty full", 0, 4, 0, AS_FILLED, TO_FLOAT64, 0},
    {FN, "zeros_like ones_like empty_like full_like", 1, 3, 0, AS_LIKE, TO_PROMOTED, 0},
    {BOTH, "array copy astype", 1, 2, 0, AS_CONVERSION, TO_PROMOTED, 0},
    {FN, "asarray ascontiguousarray", 1, 2, SHARES, AS_CONVERSION, TO_PROMOTED, 0},
    {FN, "linspace arange", 0, 4, 0, AS_LINE, TO_PROMOTED, 0},
    {"array", "flatten", 1, 1, 0, AS_FLAT, TO_PROMOTED, 0},
    {FN, "eye identity", 0, 3, 0, AS_SOME_ARRAY, TO_FLOAT64, 0},
    {FN, "flatnonzero argwhere", 1, 1, 0, AS_SOME_ARRAY, TO_INDEX, 0},
    {BOTH, "nonzero", 1, 1, 0, AS_KINDS, TO_UNKNOWN, K_TUPLE},
    {FN, "meshgrid", 0, 0, 0, AS_KINDS, TO_UNKNOWN, K_TUPLE | K_LIST},
    {BOTH,
     "cumsum cumprod argsort concatenate stack vstack hstack dstack column_stack outer tile "
     "triu tril kron",
     1, 2, 0, AS_UNKNOWN, TO_UNKNOWN, 0},
    {BOTH,
     "take repeat append delete trace inner vdot cross tensordot convolve correlate interp "
     "bincount searchsorted digitize select logspace trapz trapezoid polyval percentile "
     "quantile average isin angle sinc cov corrcoef unique pad insert union1d intersect1d "
     "nancumsum nanvar nanmedian block",
     0, 3, 0, AS_UNKNOWN, TO_UNKNOWN, 0},
    {FN, "gradient", 0, 0, 0, AS_UNKNOWN, TO_UNKNOWN, 0},
    {"numpy.linalg", "solve inv det slogdet eig eigh eigvals eigvalsh svd qr cholesky lstsq pinv",
     0, 0, 0, AS_UNKNOWN, TO_UNKNOWN, 0},
    {"numpy.fft",
     "fft ifft rfft irfft fft2 ifft2 rfft2 irfft2 fftn ifftn rfftn irfftn fftshift "
     "ifftshift fftfreq rfftfreq",
     0, 4, 0, AS_UNKNOWN, TO_UNKNOWN, 0},
    {FN, "shape ndim size finfo iinfo result_type errstate", 0, 0, 0, AS_UNKNOWN, TO_UNKNOWN, 0},

    /* Views, or possibly the argument itself. */
    {BOTH, "reshape", 1, 0, SHARES, AS_RESHAPE, TO_PROMOTED, 0},
    {BOTH, "ravel", 1, 1, SHARES, AS_FLAT, TO_PROMOTED, 0},
    {BOTH,
     "transpose swapaxes moveaxis squeeze expand_dims broadcast_to diag diagonal atleast_1d "
     "atleast_2d rot90",
     1, 0, SHARES, AS_SOME_ARRAY, TO_PROMOTED, 0},
    {BOTH,
     "real imag conj conjugate view asanyarray asfortranarray einsum split array_split "
     "histogram broadcast_arrays ndenumerate float32 float64 int32 int64 complex128",
     0, 0, SHARES, AS_UNKNOWN, TO_UNKNOWN, 0},
    {FN, "matrix asmatrix", 0, 0, SHARES, AS_KINDS, TO_UNKNOWN, K_OTHER},
    {"numpy.ma",
     "array masked_array MaskedArray masked_where masked_invalid masked_less "
     "masked_greater masked_equal masked_values masked_inside masked_outside zeros ones",
     0, 0, SHARES, AS_KINDS, TO_UNKNOWN, K_OTHER},

    /* Changes in place. */
    {FN, "copyto putmask place put fill_diagonal", 0, 0, WRITES, AS_KINDS, TO_UNKNOWN, K_INERT},
    {"numpy.add numpy.subtract numpy.maximum numpy.minimum", "at", 0, 0, WRITES, AS_KINDS,
     TO_UNKNOWN, K_INERT},
    {"array", "fill sort", 0, 0, WRITES, AS_KINDS, TO_UNKNOWN, K_INERT},

    /* Leaving the array world. */
    {"array", "item", 0, 0, 0, AS_KINDS, TO_UNKNOWN, K_NUMBER},
    {"array", "tolist tobytes", 0, 0, 0, AS_UNKNOWN, TO_UNKNOWN, 0},
    {BOTH, "save savez savez_compressed savetxt tofile loadtxt genfromtxt fromfile", 0, 0, EMITS,
     AS_UNKNOWN, TO_UNKNOWN, 0},

    /* Random numbers. */
    {"numpy.random", "default_rng", 0, 0, SHARES | DRAWS, AS_KINDS, TO_UNKNOWN, K_GENERATOR},
    {"numpy.random rng",
     "rand randn random random_sample standard_normal standard_exponential "
     "normal uniform",
     0, 3, DRAWS, AS_DRAW, TO_FLOAT64, 0},
    {"numpy.random rng",
     "integers randint exponential poisson binomial lognormal "
     "multivariate_normal permutation seed",
     0, 0, DRAWS, AS_UNKNOWN, TO_UNKNOWN, 0},
    {"numpy.random rng random", "choice shuffle", 0, 0, DRAWS | SHARES | WRITES, AS_UNKNOWN,
     TO_UNKNOWN, 0},
    {"random", "random uniform gauss randint randrange", 0, 0, DRAWS, AS_KINDS, TO_UNKNOWN,
     K_NUMBER},

    /* What a port has added to the file: see recipes/port/api_helpers.py.in. */
    {"helper", "_stepped _asarray_chkfinite _trim_zeros", 0, 0, SHARES, AS_UNKNOWN, TO_UNKNOWN, 0},
    {"helper", "_add_at _sort", 0, 0, WRITES, AS_KINDS, TO_UNKNOWN, K_INERT},
    {"helper", "_size _seed", 0, 0, 0, AS_KINDS, TO_UNKNOWN, K_INT},
    {"helper",
     "_var _std _nanvar _nanstd _ptp _corrcoef _r _c _outer _where _along _accumulate _running "
     "_resize _interp _polyval _trapezoid _convolve _correlate _kron _fftfreq _rfftfreq _sinc "
     "_heaviside _spacing _divmod _setdiff1d _intersect1d _union1d _vecdot _geomspace _block "
     "_ogrid _det _slogdet _insert _multi_dot _sum _mean _extreme _mgrid _either _cumsum _cumprod "
     "_clip _round _count_nonzero _unique _max _min _argmax _argmin _sign _maximum _minimum _fmax "
     "_fmin _method",
     0, 0, 0, AS_UNKNOWN, TO_UNKNOWN, 0},

    /* Python itself. */
    {"builtins", "len", 1, 1, 0, AS_LENGTH, TO_UNKNOWN, 0},
    {"builtins", "abs", 1, 1, 0, AS_ELEMENTS, TO_REAL, 0},
    {"builtins", "range", 0, 0, 0, AS_KINDS, TO_UNKNOWN, K_RANGE},
    {"builtins", "int", 0, 0, 0, AS_KINDS, TO_UNKNOWN, K_INT},
    {"builtins", "float", 0, 0, 0, AS_KINDS, TO_UNKNOWN, K_FLOAT},
    {"builtins", "complex", 0, 0, 0, AS_KINDS, TO_UNKNOWN, K_COMPLEX},
    {"builtins", "bool isinstance hasattr callable any all", 0, 0, 0, AS_KINDS, TO_UNKNOWN, K_BOOL},
    {"builtins", "str repr format", 0, 0, 0, AS_KINDS, TO_UNKNOWN, K_INERT},
    {"builtins", "sum round type", 0, 1, 0, AS_UNKNOWN, TO_UNKNOWN, 0},
    {"builtins", "min max", 0, 0, SHARES, AS_UNKNOWN, TO_UNKNOWN, 0},
    {"builtins", "list sorted", 0, 0, SHARES, AS_KINDS, TO_UNKNOWN, K_LIST},
    {"builtins", "tuple", 0, 0, SHARES, AS_KINDS, TO_UNKNOWN, K_TUPLE},
    {"builtins", "dict set zip enumerate reversed slice", 0, 0, SHARES, AS_KINDS, TO_UNKNOWN,
     K_CONTAINER},
    {"builtins", "print", 0, 0, EMITS, AS_KINDS, TO_UNKNOWN, K_INERT},
    {"builtins", "ValueError RuntimeError TypeError ArithmeticError Exception", 0, 0, SHARES,
     AS_KINDS, TO_UNKNOWN, K_OTHER},
    {"itertools tqdm tqdm.auto", "count product tqdm trange", 0, 0, SHARES, AS_KINDS, TO_UNKNOWN,
     K_CONTAINER},
    {"math",
     "sqrt exp log log2 log10 sin cos tan asin acos atan atan2 sinh cosh tanh fabs hypot "
     "pow erf erfc gamma radians degrees",
     0, 0, 0, AS_KINDS, TO_UNKNOWN, K_FLOAT},
    {"math", "floor ceil factorial", 0, 0, 0, AS_KINDS, TO_UNKNOWN, K_INT},
    {"math", "isnan isinf isfinite isclose", 0, 0, 0, AS_KINDS, TO_UNKNOWN, K_BOOL},
    {"time", "time perf_counter process_time monotonic", 0, 0, EMITS, AS_KINDS, TO_UNKNOWN,
     K_FLOAT},
    {"text", "format", 0, 0, 0, AS_KINDS, TO_UNKNOWN, K_INERT},

    /* Lines, meshes and log records may keep a reference to their data; images take a copy. */
    {"matplotlib.pyplot", "imshow matshow imsave hist title savefig pause show", 0, 0, EMITS,
     AS_UNKNOWN, TO_UNKNOWN, 0},
    {"matplotlib.pyplot",
     "plot scatter semilogx semilogy loglog contour contourf pcolormesh quiver "
     "figure subplot subplots cla clf close xlabel ylabel xlim ylim clim "
     "legend colorbar draw grid axis gca",
     0, 0, EMITS | KEEPS, AS_UNKNOWN, TO_UNKNOWN, 0},
};

/* Tried first, since `x.append(y)` is a list's method although NumPy has the function. */
static const Api LIST_METHODS = {
    "list", "append extend insert appendleft", 0, 0, WRITES | COLLECTS, AS_KINDS, TO_UNKNOWN,
    K_INERT};

/* Rows shared with NumPy's functions also name some that arrays do not have as methods. */
static const char ARRAY_METHODS[] =
    "all any argmax argmin argsort astype clip conj conjugate copy cumprod cumsum diagonal dot "
    "fill flatten item max mean min nonzero prod ravel repeat reshape round sort squeeze std sum "
    "swapaxes take tobytes tofile tolist trace transpose var view";

typedef Vec(const Api *) RowList;

/* A name to the RowList * of the rows that have it. Made once, and kept to the end. */
static struct {
    Arena *arena;
    Map rows;
} names;

static void index_names(void)
{
    names.arena = arena_new();
    for (size_t i = 0; i < COUNT_OF(TABLE); i++)
        for (const char *at = TABLE[i].names; *at; at += strspn(at, " ")) {
            const char *name = text_slice(names.arena, at, strcspn(at, " "));
            RowList *rows = map_get(&names.rows, name);
            if (!rows)
                map_put(names.arena, &names.rows, name, rows = arena_one(names.arena, RowList));
            vec_push(names.arena, rows, &TABLE[i]);
            at += strlen(name);
        }
}

static const Api *find(const char *owner, const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    (void)pthread_once(&once, index_names);
    const RowList *rows = name ? map_get(&names.rows, name) : NULL;
    for (size_t i = 0; rows && i < rows->count; i++)
        if (text_among(owner, rows->items[i]->owners))
            return rows->items[i];
    return NULL;
}

const Api *api_function(const char *dotted)
{
    const char *dot = dotted ? strrchr(dotted, '.') : NULL;
    char owner[64] = "";

    if (!dot || (size_t)(dot - dotted) >= sizeof owner)
        return NULL;
    memcpy(owner, dotted, (size_t)(dot - dotted));
    return text_among(owner, "array rng text") ? NULL : find(owner, dot + 1);
}

const Api *api_method(const char *name, const char **owner)
{
    if (text_among(name, LIST_METHODS.names)) {
        *owner = "list";
        return &LIST_METHODS;
    }
    if (text_among(name, ARRAY_METHODS))
        *owner = "array";
    else
        *owner = text_equal(name, "format") ? "text" : "rng";
    return find(*owner, name);
}

bool api_exports(const char *dotted)
{
    /* A runtime's table lists all of NumPy's names, whether it has them or not. */
    return text_among(dotted, "math.pi math.e") || api_function(dotted) ||
           target_support(TARGET_CUPYNUMERIC, dotted) != SUPPORT_UNLISTED;
}

bool api_is_ufunc(const Api *api)
{
    return api && api->result == AS_ELEMENTS && api->inputs == api->arity && api->inputs < 3;
}
