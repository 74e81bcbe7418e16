#include "rewrite/library/quirks.h"

static const unsigned CUPYNUMERIC[FUNCTION_COUNT] = {
    [NP_RAVEL] = QUIRK_COPIES,
    [NP_RESHAPE] = QUIRK_COPIES,
    [NP_DIAG] = QUIRK_COPIES,
    [NP_DIAGONAL] = QUIRK_COPIES,
    [NP_EINSUM] = QUIRK_COPIES,
    [NP_FLIP] = QUIRK_COPIES,
    [NP_FLIPLR] = QUIRK_COPIES,
    [NP_FLIPUD] = QUIRK_COPIES,
    [NP_REAL] = QUIRK_COPIES,
    [NP_IMAG] = QUIRK_COPIES,
    [NP_MAX] = QUIRK_HIDES_NAN | QUIRK_TAKES_NO_MASK,
    [NP_MIN] = QUIRK_HIDES_NAN | QUIRK_TAKES_NO_MASK,
    [NP_SIGN] = QUIRK_HIDES_NAN,
    [NP_MAXIMUM] = QUIRK_HIDES_SECOND_NAN,
    [NP_MINIMUM] = QUIRK_HIDES_SECOND_NAN,
    [NP_ARGMAX] = QUIRK_BREAKS_TIES,
    [NP_ARGMIN] = QUIRK_BREAKS_TIES,
    [NP_CUMSUM] = QUIRK_STAYS_NARROW,
    [NP_CUMPROD] = QUIRK_STAYS_NARROW,
    [NP_COUNT_NONZERO] = QUIRK_ALWAYS_DIFFERS, /* is unsigned */
    [NP_FMAX] = QUIRK_ALWAYS_DIFFERS,          /* keeps a NaN */
    [NP_FMIN] = QUIRK_ALWAYS_DIFFERS,          /* keeps a NaN */
    [NP_SUM] = QUIRK_TAKES_NO_MASK,
    [NP_MEAN] = QUIRK_TAKES_NO_MASK,
    [NP_ARANGE] = QUIRK_WANTS_NUMBERS | QUIRK_MOVES_POINTS,
    [NP_ISSCALAR] = QUIRK_WANTS_NUMBERS,
    [NP_NANCUMSUM] = QUIRK_STAYS_NARROW,
    [NP_NANCUMPROD] = QUIRK_STAYS_NARROW,
    [NP_BLOCK] = QUIRK_ALWAYS_DIFFERS,       /* gives float64 */
    [NP_CHOOSE] = QUIRK_ALWAYS_DIFFERS,      /* mixes up complex numbers */
    [NP_HSPLIT] = QUIRK_ALWAYS_DIFFERS,      /* refuses a vector */
    [NP_HISTOGRAM2D] = QUIRK_ALWAYS_DIFFERS, /* refuses one count */
    [NP_SORT] = QUIRK_MISPLACES_NAN,
    [NP_ARGSORT] = QUIRK_MISPLACES_NAN,
    [NP_UNIQUE] = QUIRK_MISPLACES_NAN,
    [NP_GEOMSPACE] = QUIRK_WANTS_NUMBERS,
    [NP_SEARCHSORTED] = QUIRK_MISPLACES_NAN,
    [NP_PERCENTILE] = QUIRK_MISPLACES_NAN,
    [NP_QUANTILE] = QUIRK_MISPLACES_NAN,
    [NP_FLOOR_DIVIDE] = QUIRK_ROUNDS_QUOTIENT | QUIRK_TRAPS_ON_ZERO,
    [NP_REMAINDER] = QUIRK_TRAPS_ON_ZERO,
    [NP_FMOD] = QUIRK_TRAPS_ON_ZERO,
    [NP_RECIPROCAL] = QUIRK_ALWAYS_DIFFERS,
    [LINALG_PINV] = QUIRK_ALWAYS_DIFFERS,
    [NP_PUT] = QUIRK_RACES,
    [NP_PUT_ALONG_AXIS] = QUIRK_RACES,
    [NP_POWER] = QUIRK_ROUNDS_INTEGERS,
    [NP_PLACE] = QUIRK_ALWAYS_DIFFERS, /* refuses a number */
    [NP_MEDIAN] = QUIRK_WIDENS,
    [NP_NANMEDIAN] = QUIRK_WIDENS,
    [NP_NANPERCENTILE] = QUIRK_ALWAYS_DIFFERS,
    [NP_NANQUANTILE] = QUIRK_ALWAYS_DIFFERS,
    [NP_ANGLE] = QUIRK_WIDENS,
    [NP_HISTOGRAM] = QUIRK_WIDENS,
    [NP_LINSPACE] = QUIRK_WIDENS_POINTS,
    [NP_COMPRESS] = QUIRK_TAKES_NO_LIST,
    [NP_ARRAY] = QUIRK_SHARES_NUMBERS,
    [NP_ATLEAST_1D] = QUIRK_SHARES_NUMBERS,
    [NP_ATLEAST_2D] = QUIRK_SHARES_NUMBERS,
    [NP_ATLEAST_3D] = QUIRK_SHARES_NUMBERS,
};

static const unsigned CUPY[FUNCTION_COUNT] = {
    [NP_SUM] = QUIRK_TAKES_NO_MASK,
    [NP_MEAN] = QUIRK_TAKES_NO_MASK,
    [NP_MAX] = QUIRK_TAKES_NO_MASK,
    [NP_MIN] = QUIRK_TAKES_NO_MASK,
    [NP_ARANGE] = QUIRK_WANTS_NUMBERS | QUIRK_MOVES_POINTS,
    [NP_ISSCALAR] = QUIRK_WANTS_NUMBERS,
    [NP_LINSPACE] = QUIRK_WANTS_NUMBERS | QUIRK_MOVES_POINTS,
    [NP_LOGSPACE] = QUIRK_WANTS_NUMBERS,
    [NP_GEOMSPACE] = QUIRK_WANTS_NUMBERS,
    [NP_FLOOR_DIVIDE] = QUIRK_ROUNDS_QUOTIENT,
    [NP_REMAINDER] = QUIRK_ROUNDS_QUOTIENT,
    [NP_SELECT] = QUIRK_ALWAYS_DIFFERS, /* takes no numbers or lists */
    [NP_PERCENTILE] = QUIRK_MISPLACES_NAN,
    [NP_QUANTILE] = QUIRK_MISPLACES_NAN,
    [NP_HISTOGRAM] = QUIRK_MISPLACES_NAN,
    [NP_PUT] = QUIRK_RACES,
    [NP_PUT_ALONG_AXIS] = QUIRK_RACES,
    [NP_TAKE] = QUIRK_WRAPS_INDICES,
    [NP_TAKE_ALONG_AXIS] = QUIRK_WRAPS_INDICES,
    [NP_POLY] = QUIRK_LOSES_SMALL_TERMS,
    [NP_POLYADD] = QUIRK_ALWAYS_DIFFERS,
    [NP_POLYSUB] = QUIRK_ALWAYS_DIFFERS,
    [NP_POLYMUL] = QUIRK_ALWAYS_DIFFERS,
    [NP_SINC] = QUIRK_HIDES_NAN,
    [NP_ANGLE] = QUIRK_HIDES_NAN,
    [NP_POLYVAL] = QUIRK_HIDES_SECOND_NAN,
    [NP_CONVOLVE] = QUIRK_SPREADS_NAN | QUIRK_TAKES_NO_NUMBER,
    [NP_CORRELATE] = QUIRK_SPREADS_NAN | QUIRK_TAKES_NO_NUMBER,
    [NP_ISIN] = QUIRK_TAKES_NO_NUMBER,
    [NP_DOT] = QUIRK_TAKES_NO_NUMBER,
    [NP_INNER] = QUIRK_TAKES_NO_NUMBER,
    [NP_OUTER] = QUIRK_TAKES_NO_NUMBER,
    [NP_KRON] = QUIRK_TAKES_NO_NUMBER,
    [NP_ARRAY_EQUAL] = QUIRK_TAKES_NO_NUMBER,
    [NP_MESHGRID] = QUIRK_TAKES_NO_NUMBER,
    [NP_UNION1D] = QUIRK_TAKES_NO_NUMBER,
    [NP_SETDIFF1D] = QUIRK_TAKES_NO_NUMBER,
    [NP_SETXOR1D] = QUIRK_TAKES_NO_NUMBER,
    [NP_INTERSECT1D] = QUIRK_TAKES_NO_NUMBER,
    [NP_BROADCAST_ARRAYS] = QUIRK_TAKES_NO_NUMBER,
    [NP_CHOOSE] = QUIRK_ALWAYS_DIFFERS, /* takes no numbers or lists */
    [NP_PIECEWISE] = QUIRK_ALWAYS_DIFFERS,
    [NP_SORT] = QUIRK_ONLY_STABLE,
    [NP_ARGSORT] = QUIRK_ONLY_STABLE,
    [ARRAY_SORT] = QUIRK_ONLY_STABLE,
    [NP_NDINDEX] = QUIRK_WANTS_NUMBERS,
    [PY_RANGE] = QUIRK_WANTS_NUMBERS,
    [PY_ROUND] = QUIRK_WANTS_NUMBERS,
    [NP_SQRT] = QUIRK_FUSES,
    [NP_EXP] = QUIRK_FUSES,
    [NP_EXPM1] = QUIRK_FUSES,
    [NP_LOG] = QUIRK_FUSES,
    [NP_LOG1P] = QUIRK_FUSES,
    [NP_SIN] = QUIRK_FUSES,
    [NP_COS] = QUIRK_FUSES,
    [NP_TAN] = QUIRK_FUSES,
    [NP_SINH] = QUIRK_FUSES,
    [NP_COSH] = QUIRK_FUSES,
    [NP_TANH] = QUIRK_FUSES,
    [NP_ARCTAN] = QUIRK_FUSES,
    [NP_ARCTAN2] = QUIRK_FUSES,
    [NP_HYPOT] = QUIRK_FUSES,
    [NP_ABS] = QUIRK_FUSES,
    [NP_MAXIMUM] = QUIRK_FUSES,
    [NP_MINIMUM] = QUIRK_FUSES,
};

static const unsigned CUPYNUMERIC_FAILURES[FUNCTION_COUNT] = {
    [NP_CLIP] = FAILS_ON_COMPLEX,
    [NP_PROD] = FAILS_ON_COMPLEX,
    [NP_NANPROD] = FAILS_ON_COMPLEX,
    [NP_MAX] = FAILS_ON_COMPLEX,
    [NP_MIN] = FAILS_ON_COMPLEX,
    [NP_NANMAX] = FAILS_ON_COMPLEX,
    [NP_NANMIN] = FAILS_ON_COMPLEX,
    [NP_PTP] = FAILS_ON_COMPLEX,
    [NP_MEDIAN] = FAILS_ON_COMPLEX | FAILS_ON_EMPTY,
    [NP_NANMEDIAN] = FAILS_ON_COMPLEX | FAILS_ON_INTEGERS | FAILS_ON_MASK | FAILS_ON_NUMBER,
    [NP_ARGMAX] = FAILS_ON_COMPLEX,
    [NP_ARGMIN] = FAILS_ON_COMPLEX,
    [NP_NANARGMAX] = FAILS_ON_COMPLEX,
    [NP_NANARGMIN] = FAILS_ON_COMPLEX,
    [NP_HISTOGRAM] = FAILS_ON_COMPLEX | FAILS_ON_NUMBER | FAILS_ON_EMPTY,
    [NP_HISTOGRAM2D] = FAILS_ON_COMPLEX | FAILS_ON_EMPTY,
    [NP_LOG2] = FAILS_ON_COMPLEX,
    [NP_LOGICAL_NOT] = FAILS_ON_COMPLEX,
    [NP_DOT] = FAILS_ON_INTEGERS | FAILS_ON_MASK,
    [NP_MATMUL] = FAILS_ON_INTEGERS | FAILS_ON_MASK,
    [NP_TENSORDOT] = FAILS_ON_INTEGERS | FAILS_ON_MASK,
    [NP_EINSUM] = FAILS_ON_INTEGERS | FAILS_ON_MASK,
    [LINALG_MATRIX_POWER] = FAILS_ON_INTEGERS | FAILS_ON_MASK,
    [NP_TRACE] = FAILS_ON_MASK,
    [NP_ARGSORT] = FAILS_ON_NUMBER,
    [NP_PAD] = FAILS_ON_NUMBER,
    [NP_TRIM_ZEROS] = FAILS_ON_NUMBER,
    [LINALG_SVD] = FAILS_ON_WIDE,
};

static const unsigned CUPY_FAILURES[FUNCTION_COUNT] = {
    [NP_TRIM_ZEROS] = FAILS_ON_NUMBER,   [UFUNC_AT] = FAILS_ON_COMPLEX | FAILS_ON_MASK,
    [NP_LOGICAL_AND] = FAILS_ON_COMPLEX, [NP_LOGICAL_OR] = FAILS_ON_COMPLEX,
    [NP_LOGICAL_XOR] = FAILS_ON_COMPLEX, [NP_LOGICAL_NOT] = FAILS_ON_COMPLEX,
    [NP_INNER] = FAILS_ON_EMPTY,         [NP_HISTOGRAM] = FAILS_ON_COMPLEX | FAILS_ON_EMPTY,
    [NP_MESHGRID] = FAILS_ON_NUMBER,     [NP_CLIP] = FAILS_ON_COMPLEX,
};

/* Parameters that count or place things, whichever function has them. */
static const char COUNTS[] =
    "shape new_shape dimensions size axis axes axis1 axis2 source destination n N M k kth num reps "
    "shift offset decimals deg minlength pad_width indices_or_sections bins repeats obj";
/* Those that take other plain numbers. */
static const char NUMBERS[] = "start range ord ddof constant_values fill_value default value";
/* Those that take data, beyond the leading ones that a row counts. */
static const char DATA[] =
    "weights values vals src dst arr a b mask indices ind x xp fp y varargs prepend append";

static const struct {
    FunctionId id;
    int place;
    const char *keyword;
} RENAMED[] = {
    {NP_FULL, 1, "fill_value"},
    {NP_FULL_LIKE, 1, "fill_value"},
    {NP_RESHAPE, 1, "shape"},
    {NP_UNRAVEL_INDEX, 1, "shape"},
    {NP_CLIP, 1, "min"},
    {NP_CLIP, 2, "max"},
    {NP_SPLIT, 1, "indices_or_sections"},
    {NP_ARRAY_SPLIT, 1, "indices_or_sections"},
    {NP_HSPLIT, 1, "indices_or_sections"},
    {NP_VSPLIT, 1, "indices_or_sections"},
    {NP_DELETE, 1, "obj"},
};

/* Other names for the same thing. */
static const struct {
    const char *names, *instead;
} SYNONYMS[] = {
    {"around round_", "round"},
    {"asanyarray", "asarray"},
    {"pow", "power"},
    {"atan2", "arctan2"},
    {"fix", "trunc"},
    {"product", "prod"},
    {"cumproduct", "cumprod"},
    {"alltrue", "all"},
    {"sometrue", "any"},
    {"bitwise_invert", "invert"},
    {"bitwise_left_shift", "left_shift"},
    {"bitwise_right_shift", "right_shift"},
    {"int_ intp long", "int64"},
    {"intc", "int32"},
    {"short", "int16"},
    {"byte", "int8"},
    {"uint uintp ulong", "uint64"},
    {"uintc", "uint32"},
    {"ushort", "uint16"},
    {"ubyte", "uint8"},
    {"double float_", "float64"},
    {"single", "float32"},
    {"half", "float16"},
    {"cdouble complex_", "complex128"},
    {"csingle", "complex64"},
    {"bool", "bool_"},
    {"Inf Infinity infty PINF", "inf"},
    {"NaN NAN", "nan"},
};

/* Those with a helper of their own name, apart from an underscore. */
static const char NAMESAKES[] =
    "std nanstd nanvar ptp corrcoef size asarray_chkfinite fromfunction resize interp polyval "
    "trapezoid correlate kron fft.fftfreq fft.rfftfreq sinc heaviside spacing divmod setdiff1d "
    "intersect1d union1d trim_zeros vecdot geomspace block insert linalg.multi_dot ndarray.std "
    "ndarray.ptp apply_along_axis linalg.det linalg.slogdet piecewise linalg.lstsq "
    "linalg.cond linalg.matrix_rank linalg.svdvals vander ediff1d unwrap fromiter ndenumerate";

static const struct {
    const char *name, *helper, *leading;
} HELPERS[] = {
    {"trapz", "_trapezoid", NULL},
    {"linalg.vecdot", "_vecdot", NULL},
    {"add.at", "_add_at", NULL},
    {"subtract.at", "_subtract_at", NULL},
    {"add.reduceat", "_add_reduceat", NULL},
    {"add.accumulate", "_accumulate", "cumsum"},
    {"multiply.accumulate", "_accumulate", "cumprod"},
    {"maximum.accumulate", "_running", "maximum"},
    {"minimum.accumulate", "_running", "minimum"},
    {"maximum.reduce", "_along", "max"},
    {"minimum.reduce", "_along", "min"},
    {"logical_and.reduce", "_along", "all"},
    {"logical_or.reduce", "_along", "any"},
};

unsigned quirks_of(Target target, FunctionId id)
{
    if (target != TARGET_CUPYNUMERIC)
        return target == TARGET_CUPY ? CUPY[id] : 0;
    return CUPYNUMERIC[id] | (api_row(id)->traits & FN_TRANSFORMS ? QUIRK_NEEDS_GPU : 0);
}

unsigned failures_of(Target target, FunctionId id)
{
    return target == TARGET_CUPY ? CUPY_FAILURES[id] : CUPYNUMERIC_FAILURES[id];
}

Want wanted_for(Target target, const Api *row, const char *parameter, int place)
{
    bool is_input = place >= 0 && place < row->inputs;

    if ((!is_input && text_among(parameter, COUNTS)) || row->id == ARRAY_ITEM)
        return WANTS_INTEGERS;
    if (quirks_of(target, row->id) & QUIRK_WANTS_NUMBERS)
        return WANTS_NUMBERS;
    if (is_input)
        return row->traits & (FN_BUILDS | FN_CASTS) ? WANTS_ANYTHING : WANTS_ARRAY;
    /* A tuple of indices is no array of them. */
    if (row->id == UFUNC_AT && place == 1)
        return WANTS_ANYTHING;
    if (row->id == NP_BROADCAST_ARRAYS || text_among(parameter, DATA))
        return WANTS_ARRAY;
    return text_among(parameter, NUMBERS) ? WANTS_NUMBERS : WANTS_ANYTHING;
}

bool wants_integers(const char *dotted)
{
    return text_among(dotted,
                      "math.factorial math.comb math.perm math.gcd math.lcm math.isqrt "
                      "math.trunc math.ldexp operator.index itertools.islice "
                      "itertools.repeat itertools.combinations itertools.permutations "
                      "random.randint random.randrange random.sample random.seed tqdm.trange "
                      "builtins.chr builtins.bin builtins.hex builtins.oct");
}

bool gives_distinct_places(FunctionId id)
{
    return text_among(id ? api_name(id) : "",
                      "arange argsort argpartition where nonzero flatnonzero unique "
                      "setdiff1d intersect1d union1d triu_indices tril_indices permutation");
}

Places places_given_by(FunctionId id)
{
    if (id == NP_ARGSORT || id == NP_ARGPARTITION)
        return PLACES_ALONG_LAST;
    if (id == NP_NONZERO || id == NP_WHERE)
        return PLACES_BY_AXES;
    return text_among(id ? api_name(id) : "", "argmax argmin nanargmax nanargmin flatnonzero")
               ? PLACES_FLAT
               : PLACES_NONE;
}

int field_place(FunctionId id, const char *field)
{
    static const struct {
        FunctionId id;
        const char *fields[3];
    } RESULTS[] = {
        {LINALG_SLOGDET, {"sign", "logabsdet"}},
        {LINALG_EIG, {"eigenvalues", "eigenvectors"}},
        {LINALG_EIGH, {"eigenvalues", "eigenvectors"}},
        {LINALG_QR, {"Q", "R"}},
        {LINALG_SVD, {"U", "S", "Vh"}},
    };

    for (size_t i = 0; i < COUNT_OF(RESULTS); i++)
        for (int place = 0; RESULTS[i].id == id && place < (int)COUNT_OF(RESULTS[i].fields);
             place++)
            if (text_equal(field, RESULTS[i].fields[place]))
                return place;
    return -1;
}

int renamed_place(FunctionId id, const char *keyword)
{
    for (size_t i = 0; i < COUNT_OF(RENAMED); i++)
        if (RENAMED[i].id == id && text_equal(keyword, RENAMED[i].keyword))
            return RENAMED[i].place;
    return -1;
}

const char *plainer_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(SYNONYMS); i++)
        if (text_among(name, SYNONYMS[i].names))
            return SYNONYMS[i].instead;
    return NULL;
}

Substitute substitute_for(Arena *arena, const char *name)
{
    const char *dot = strrchr(name, '.'), *last = dot ? dot + 1 : name;

    if (text_among(name, NAMESAKES))
        return (Substitute){text_format(arena, "_%s", last), NULL};
    if (text_equal(last, "outer") && !text_starts_with(name, "linalg"))
        return (Substitute){"_outer", text_slice(arena, name, strcspn(name, "."))};
    for (size_t i = 0; i < COUNT_OF(HELPERS); i++)
        if (text_equal(name, HELPERS[i].name))
            return (Substitute){HELPERS[i].helper, HELPERS[i].leading};
    return (Substitute){0};
}

bool has_numpys_meaning(const char *helper)
{
    return *helper == '_' && api_in("numpy", helper + 1)->id &&
           !text_among(helper, "_where _outer _sort _floor_divide _remainder _divmod _pow _poly1d");
}

bool needs_regular_matrix(const char *dotted)
{
    return text_within(dotted, "numpy.linalg scipy.linalg") &&
           text_among(strrchr(dotted, '.') + 1, "solve inv cholesky matrix_power tensorsolve "
                                                "tensorinv solve_triangular");
}
