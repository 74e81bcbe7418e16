#include "rewrite/library/quirks.h"

static const unsigned CUPYNUMERIC[FUNCTION_COUNT] = {
    [NP_RAVEL] = QUIRK_COPIES,
    [NP_RESHAPE] = QUIRK_COPIES,
    [NP_DIAG] = QUIRK_COPIES,
    [NP_DIAGONAL] = QUIRK_COPIES,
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
    [NP_COUNT_NONZERO] = QUIRK_ALWAYS_DIFFERS,
    [NP_FMAX] = QUIRK_ALWAYS_DIFFERS,
    [NP_FMIN] = QUIRK_ALWAYS_DIFFERS,
    [NP_SUM] = QUIRK_TAKES_NO_MASK,
    [NP_MEAN] = QUIRK_TAKES_NO_MASK,
    [NP_ARANGE] = QUIRK_WANTS_NUMBERS,
    [NP_ISSCALAR] = QUIRK_WANTS_NUMBERS,
    [NP_UNRAVEL_INDEX] = QUIRK_WANTS_ARRAYS,
};

static const unsigned CUPY[FUNCTION_COUNT] = {
    [NP_SUM] = QUIRK_TAKES_NO_MASK,
    [NP_MEAN] = QUIRK_TAKES_NO_MASK,
    [NP_MAX] = QUIRK_TAKES_NO_MASK,
    [NP_MIN] = QUIRK_TAKES_NO_MASK,
    [NP_ARANGE] = QUIRK_WANTS_NUMBERS,
    [NP_ISSCALAR] = QUIRK_WANTS_NUMBERS,
    [NP_UNRAVEL_INDEX] = QUIRK_WANTS_ARRAYS,
    [NP_ZEROS] = QUIRK_WANTS_NUMBERS,
    [NP_ONES] = QUIRK_WANTS_NUMBERS,
    [NP_EMPTY] = QUIRK_WANTS_NUMBERS,
    [NP_EYE] = QUIRK_WANTS_NUMBERS,
    [NP_IDENTITY] = QUIRK_WANTS_NUMBERS,
    [NP_LINSPACE] = QUIRK_WANTS_NUMBERS,
    [NP_LOGSPACE] = QUIRK_WANTS_NUMBERS,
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
    "ndarray.ptp apply_along_axis linalg.det linalg.slogdet";

static const struct {
    const char *name, *helper, *leading;
} HELPERS[] = {
    {"trapz", "_trapezoid", NULL},
    {"linalg.vecdot", "_vecdot", NULL},
    {"add.at", "_add_at", NULL},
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
    return target == TARGET_CUPYNUMERIC ? CUPYNUMERIC[id] : target == TARGET_CUPY ? CUPY[id] : 0;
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
