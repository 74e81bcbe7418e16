/* Sets of NumPy dtypes, and NumPy 2's promotion rules over them. */
#ifndef NUMLIFT_LIBRARY_DTYPE_H
#define NUMLIFT_LIBRARY_DTYPE_H

#include <stdbool.h>

/* A bit for each dtype that a value may have. */
typedef unsigned Dtypes;

enum {
    DT_BOOL = 1 << 0,
    DT_INT8 = 1 << 1,
    DT_INT16 = 1 << 2,
    DT_INT32 = 1 << 3,
    DT_INT64 = 1 << 4,
    DT_UINT8 = 1 << 5,
    DT_UINT16 = 1 << 6,
    DT_UINT32 = 1 << 7,
    DT_UINT64 = 1 << 8,
    DT_FLOAT16 = 1 << 9,
    DT_FLOAT32 = 1 << 10,
    DT_FLOAT64 = 1 << 11,
    DT_COMPLEX64 = 1 << 12,
    DT_COMPLEX128 = 1 << 13,
    DT_OTHER = 1 << 14, /* objects, text, dates, records, long doubles, swapped bytes */

    DT_SIGNED = DT_INT8 | DT_INT16 | DT_INT32 | DT_INT64,
    DT_UNSIGNED = DT_UINT8 | DT_UINT16 | DT_UINT32 | DT_UINT64,
    DT_INTEGER = DT_SIGNED | DT_UNSIGNED,
    DT_FLOAT = DT_FLOAT16 | DT_FLOAT32 | DT_FLOAT64,
    DT_COMPLEX = DT_COMPLEX64 | DT_COMPLEX128,
    DT_NUMERIC = DT_BOOL | DT_INTEGER | DT_FLOAT | DT_COMPLEX,
    DT_ANY = DT_NUMERIC | DT_OTHER,

    /* Python's own numbers, which take on the precision of the array that they meet. */
    DT_WEAK_INT = 1 << 15,
    DT_WEAK_FLOAT = 1 << 16,
    DT_WEAK_COMPLEX = 1 << 17,
};

/* "float32", "f4", "double" and so on; 0 when the name is not known. */
Dtypes dtype_named(const char *name);
/* Objects, text or dates. */
bool dtype_holds_no_numbers(const char *name);
bool dtype_is_single(Dtypes set);
/* NULL unless the set is a single numeric dtype. */
const char *dtype_name(Dtypes set);

Dtypes dtype_promote(Dtypes a, Dtypes b);
/* What np.array() makes of a Python number. */
Dtypes dtype_strong(Dtypes set);
/* The results of sqrt, of true division or a mean, of abs, and of a sum. */
Dtypes dtype_inexact(Dtypes set);
Dtypes dtype_quotient(Dtypes set);
Dtypes dtype_real(Dtypes set);
Dtypes dtype_total(Dtypes set);

/* How a function's dtype follows from its inputs', unless the call gives `dtype=`. */
typedef enum {
    TO_UNKNOWN,
    TO_PROMOTED,
    TO_DOUBLE, /* float64 if they promote to that, and otherwise not stated */
    TO_INEXACT,
    TO_QUOTIENT,
    TO_REAL,
    TO_NORM,
    TO_TOTAL,
    TO_COMPLEX,
    TO_BOOL,
    TO_INDEX,
    TO_FLOAT64,
} DtypeRule;

Dtypes dtype_by_rule(DtypeRule rule, Dtypes promoted);

#endif
