#include "rewrite/library/scipy_twins.h"

/* tests/recipes/scipy_twins.py reads the tables, and runs every name against SciPy's. */

typedef struct {
    const char *modules, *names;
    int places; /* the most arguments that may be given by place */
    const char *keywords;
} Signature;

static const struct {
    Signature signature;
    const char *module;
} IN_NUMPY[] = {
    {{"scipy.fft", "fft ifft rfft irfft hfft ihfft", 4, "n axis norm"}, "fft"},
    {{"scipy.fft", "fft2 ifft2 rfft2 irfft2 fftn ifftn rfftn irfftn", 4, "s axes norm"}, "fft"},
    {{"scipy.fft", "rfftfreq", 2, "n d"}, "fft"},
    {{"scipy.fftpack", "fft ifft", 3, "n axis"}, "fft"},
    {{"scipy.fftpack", "fft2 ifft2 fftn ifftn", 1, "axes"}, "fft"},
    {{"scipy.fft scipy.fftpack", "fftshift ifftshift", 2, "axes"}, "fft"},
    {{"scipy.fft scipy.fftpack", "fftfreq", 2, "n d"}, "fft"},
    {{"scipy.linalg", "solve", 2, ""}, "linalg"},
    {{"scipy.linalg", "inv det eigh eigvalsh", 1, ""}, "linalg"},
    {{"scipy.linalg", "norm", 3, "ord axis keepdims"}, "linalg"},
    {{"scipy.linalg", "svd", 3, "full_matrices compute_uv"}, "linalg"},
};

#define FILTER "output mode cval origin"

static const struct {
    Signature signature;
    int arrays; /* how many of the first arguments are; -1 for all, element by element */
} IN_CUPYX[] = {
    {{"scipy.fft", "dct idct dst idst", 5, "type n axis norm"}, 1},
    {{"scipy.fft", "dctn idctn dstn idstn", 5, "type s axes norm"}, 1},
    {{"scipy.fftpack", "rfft irfft", 3, "n axis"}, 1},
    {{"scipy.ndimage", "convolve correlate", 2, "weights " FILTER}, 2},
    {{"scipy.ndimage", "convolve1d correlate1d", 3, "weights axis " FILTER}, 2},
    {{"scipy.ndimage", "gaussian_filter", 3, "sigma order truncate output mode cval"}, 1},
    {{"scipy.ndimage", "gaussian_filter1d", 4, "sigma axis order truncate output mode cval"}, 1},
    {{"scipy.ndimage", "gaussian_laplace gaussian_gradient_magnitude", 2, "sigma output mode cval"},
     1},
    {{"scipy.ndimage", "uniform_filter", 2, "size " FILTER}, 1},
    {{"scipy.ndimage", "median_filter maximum_filter minimum_filter", 2, "size footprint " FILTER},
     1},
    {{"scipy.ndimage", "uniform_filter1d maximum_filter1d minimum_filter1d", 3,
      "size axis " FILTER},
     1},
    {{"scipy.ndimage", "laplace", 1, "output mode cval"}, 1},
    {{"scipy.ndimage", "sobel prewitt", 2, "axis output mode cval"}, 1},
    {{"scipy.ndimage", "binary_erosion binary_dilation binary_opening binary_closing", 2,
      "structure"},
     2},
    {{"scipy.ndimage", "map_coordinates", 2, "coordinates order mode cval prefilter"}, 2},
    {{"scipy.ndimage", "shift zoom", 2, "shift zoom order mode cval prefilter"}, 1},
    {{"scipy.ndimage", "rotate", 2, "angle axes reshape order mode cval prefilter"}, 1},
    {{"scipy.signal", "fftconvolve oaconvolve", 3, "mode"}, 2},
    {{"scipy.signal", "convolve2d correlate2d", 5, "mode boundary fillvalue"}, 2},
    {{"scipy.signal", "hilbert", 1, "axis"}, 1},
    {{"scipy.signal", "medfilt medfilt2d", 2, "kernel_size"}, 1},
    {{"scipy.linalg", "expm circulant", 1, ""}, 1},
    {{"scipy.linalg", "toeplitz hankel", 2, ""}, 2},
    {{"scipy.special", "logsumexp softmax log_softmax", 2, "axis"}, 1},
    {{"scipy.special",
      "erf erfc erfcx erfinv erfcinv ndtr log_ndtr ndtri expit logit log_expit exprel gamma "
      "gammaln rgamma digamma psi j0 j1 y0 y1 i0 i1 i0e i1e k0 k1 k0e k1e exp1 expi ellipk entr "
      "cbrt",
      1, ""},
     -1},
    {{"scipy.special", "gammainc gammaincc beta betaln binom xlogy xlog1py rel_entr kl_div", 2, ""},
     -1},
};

/* CuPy has these too, but with other results for some operands. */
static const struct {
    Signature signature;
    const char *prefix; /* of the helper in recipes/port/scipy_helpers.py.in */
} IN_HELPERS[] = {
    {{"scipy.signal", "convolve correlate", 4, "mode method"}, "_signal_"},
    {{"scipy.linalg", "solve_triangular", 5, "lower trans unit_diagonal check_finite"}, "_"},
    {{"scipy.sparse.linalg", "cg", 3, "x0 rtol atol maxiter"}, "_"},
};

bool refuses_infinities(const char *dotted)
{
    return text_within(dotted, "scipy.linalg");
}

bool is_tuning_keyword(const char *keyword)
{
    return text_among(keyword, "workers overwrite_x overwrite_a overwrite_b check_finite");
}

static bool names(const Signature *self, const char *dotted)
{
    const char *dot = text_starts_with(dotted, "scipy.") ? strrchr(dotted, '.') : NULL;
    char module[32] = "";

    return dot && (size_t)(dot - dotted) < sizeof module && text_among(dot + 1, self->names) &&
           text_among(memcpy(module, dotted, (size_t)(dot - dotted)), self->modules);
}

static bool fits(const Signature *self, const Node *call, bool drops_tuning)
{
    if (call_has_splat(call) || call->count < 2 || call_positional_count(call) > self->places)
        return false;
    each_child(argument, call, 1)
        if (argument->kind == N_KEYWORD && !text_among(argument->name, self->keywords) &&
            !(drops_tuning && is_tuning_keyword(argument->name)))
            return false;
    return true;
}

const char *numpy_twin(Arena *arena, const char *dotted, const Node *call)
{
    for (size_t i = 0; i < COUNT_OF(IN_NUMPY); i++)
        if (names(&IN_NUMPY[i].signature, dotted) && fits(&IN_NUMPY[i].signature, call, true))
            return text_format(arena, "%s%s", IN_NUMPY[i].module, strrchr(dotted, '.'));
    return NULL;
}

const char *helper_twin(Arena *arena, const char *dotted, const Node *call)
{
    for (size_t i = 0; i < COUNT_OF(IN_HELPERS); i++)
        if (names(&IN_HELPERS[i].signature, dotted) && fits(&IN_HELPERS[i].signature, call, false))
            return text_format(arena, "%s%s", IN_HELPERS[i].prefix, strrchr(dotted, '.') + 1);
    return NULL;
}

static int arrays_of(const char *dotted, const Node *call)
{
    dotted += text_starts_with(dotted, "cupyx.") ? strlen("cupyx.") : 0;
    for (size_t i = 0; i < COUNT_OF(IN_CUPYX); i++)
        if (names(&IN_CUPYX[i].signature, dotted) &&
            (!call || fits(&IN_CUPYX[i].signature, call, false)))
            return IN_CUPYX[i].arrays;
    return 0;
}

bool has_cupyx_twin(const char *dotted, const Node *call)
{
    return arrays_of(dotted, call);
}

bool cupyx_takes_array(const char *dotted, const Node *argument)
{
    if (argument->kind == N_KEYWORD)
        return text_among(argument->name, "weights structure footprint coordinates output");
    return cupyx_is_elementwise(dotted) || (int)node_index(argument) <= arrays_of(dotted, NULL);
}

bool cupyx_is_elementwise(const char *dotted)
{
    return arrays_of(dotted, NULL) < 0;
}
