#include "rewrite/library/dtype.h"

#include "base/text.h"

/* From narrowest to widest: promotion picks the first that holds both operands. */
static const struct {
    Dtypes dtype;
    const char *name, *synonyms;
    Dtypes holds;
} DTYPES[] = {
    {DT_BOOL, "bool", "bool_ ?", 0},
    {DT_INT8, "int8", "byte i1", DT_BOOL},
    {DT_UINT8, "uint8", "ubyte u1", DT_BOOL},
    {DT_INT16, "int16", "short i2", DT_BOOL | DT_INT8 | DT_UINT8},
    {DT_UINT16, "uint16", "ushort u2", DT_BOOL | DT_UINT8},
    {DT_INT32, "int32", "intc i4", DT_BOOL | DT_INT8 | DT_UINT8 | DT_INT16 | DT_UINT16},
    {DT_UINT32, "uint32", "uintc u4", DT_BOOL | DT_UINT8 | DT_UINT16},
    {DT_INT64, "int64", "int int_ intp i8", DT_BOOL | (DT_INTEGER & ~DT_UINT64)},
    {DT_UINT64, "uint64", "uint uintp u8", DT_BOOL | DT_UNSIGNED},
    {DT_FLOAT16, "float16", "half f2", DT_BOOL | DT_INT8 | DT_UINT8},
    {DT_FLOAT32, "float32", "single f4 f",
     DT_BOOL | DT_INT8 | DT_UINT8 | DT_INT16 | DT_UINT16 | DT_FLOAT16},
    {DT_FLOAT64, "float64", "float double f8 d", DT_BOOL | DT_INTEGER | DT_FLOAT},
    {DT_COMPLEX64, "complex64", "csingle c8",
     DT_BOOL | DT_INT8 | DT_UINT8 | DT_INT16 | DT_UINT16 | DT_FLOAT16 | DT_FLOAT32},
    {DT_COMPLEX128, "complex128", "complex cdouble c16", DT_NUMERIC},
};

enum { WEAK = DT_WEAK_INT | DT_WEAK_FLOAT | DT_WEAK_COMPLEX };

Dtypes dtype_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(DTYPES); i++)
        if (text_equal(name, DTYPES[i].name) || text_among(name, DTYPES[i].synonyms))
            return DTYPES[i].dtype;
    return text_among(name, "longdouble clongdouble float128") || dtype_holds_no_numbers(name)
               ? DT_OTHER
               : 0;
}

bool dtype_holds_no_numbers(const char *name)
{
    return text_among(name, "object object_ O str str_ bytes bytes_ datetime64 timedelta64");
}

bool dtype_is_single(Dtypes set)
{
    return set && !(set & (set - 1));
}

const char *dtype_name(Dtypes set)
{
    for (size_t i = 0; i < COUNT_OF(DTYPES); i++)
        if (DTYPES[i].dtype == set)
            return DTYPES[i].name;
    return NULL;
}

static Dtypes narrowest_holding(Dtypes operands)
{
    for (size_t i = 0; i < COUNT_OF(DTYPES); i++)
        if (!(operands & ~(DTYPES[i].dtype | DTYPES[i].holds)))
            return DTYPES[i].dtype;
    return DT_OTHER;
}

static Dtypes promote_weak(Dtypes weak, Dtypes strong)
{
    if (weak == DT_WEAK_INT)
        return strong == DT_BOOL ? DT_INT64 : strong;
    if (strong & (DT_BOOL | DT_INTEGER))
        return dtype_strong(weak);
    return weak == DT_WEAK_FLOAT ? strong : narrowest_holding(strong | DT_COMPLEX64);
}

static Dtypes promote_one(Dtypes a, Dtypes b)
{
    if ((a & WEAK) && (b & WEAK))
        return a > b ? a : b;
    if ((a | b) & WEAK)
        return promote_weak((a | b) & WEAK, (a | b) & ~WEAK);
    return narrowest_holding(a | b);
}

Dtypes dtype_promote(Dtypes a, Dtypes b)
{
    Dtypes result = 0;

    /* A date minus a date over a duration is a float, and so on. */
    if (a && b && ((a | b) & DT_OTHER))
        return DT_ANY | dtype_promote(a & WEAK, b & WEAK);
    for (Dtypes as = a; as; as &= as - 1)
        for (Dtypes bs = b; bs; bs &= bs - 1)
            result |= promote_one(as & -as, bs & -bs);
    return result;
}

static Dtypes swap(Dtypes set, Dtypes from, Dtypes to)
{
    return set & from ? (set & ~from) | to : set;
}

Dtypes dtype_strong(Dtypes set)
{
    set = swap(set, DT_WEAK_INT, DT_INT64);
    set = swap(set, DT_WEAK_FLOAT, DT_FLOAT64);
    return swap(set, DT_WEAK_COMPLEX, DT_COMPLEX128);
}

Dtypes dtype_inexact(Dtypes set)
{
    return dtype_promote(dtype_strong(set), DT_FLOAT16);
}

Dtypes dtype_quotient(Dtypes set)
{
    return swap(swap(set, DT_BOOL | DT_INTEGER, DT_FLOAT64), DT_WEAK_INT, DT_WEAK_FLOAT);
}

Dtypes dtype_real(Dtypes set)
{
    set = swap(set, DT_WEAK_COMPLEX, DT_WEAK_FLOAT);
    return swap(swap(set, DT_COMPLEX64, DT_FLOAT32), DT_COMPLEX128, DT_FLOAT64);
}

Dtypes dtype_total(Dtypes set)
{
    return swap(swap(dtype_strong(set), DT_BOOL | DT_SIGNED, DT_INT64), DT_UNSIGNED, DT_UINT64);
}

Dtypes dtype_by_rule(DtypeRule rule, Dtypes promoted)
{
    switch (rule) {
    case TO_PROMOTED:
        return promoted;
    case TO_DOUBLE:
        return dtype_strong(promoted) == DT_FLOAT64 ? DT_FLOAT64 : DT_ANY;
    case TO_INEXACT:
        return dtype_inexact(promoted);
    case TO_QUOTIENT:
        return dtype_quotient(promoted);
    case TO_REAL:
        return dtype_real(promoted);
    case TO_NORM:
        return dtype_real(dtype_quotient(promoted));
    case TO_TOTAL:
        return dtype_total(promoted);
    case TO_COMPLEX:
        return dtype_promote(dtype_quotient(dtype_strong(promoted)), DT_COMPLEX64);
    case TO_BOOL:
        return promoted & DT_OTHER ? DT_ANY : DT_BOOL;
    case TO_INDEX:
        return DT_INT64;
    case TO_FLOAT64:
        return DT_FLOAT64;
    default:
        return DT_ANY;
    }
}
