/* What library functions do: to memory, to the world, and to dtypes and shapes. A function that is
 * not listed is assumed to do anything at all. */
#ifndef NUMLIFT_LIBRARY_API_H
#define NUMLIFT_LIBRARY_API_H

#include "rewrite/library/target.h"

/* With none of these, a call only reads its arguments, and returns something new. */
enum {
    SHARES = 1 << 0,   /* the result may be, view or hold an argument */
    WRITES = 1 << 1,   /* changes its first argument */
    COLLECTS = 1 << 2, /* its first argument holds on to the others */
    KEEPS = 1 << 3,    /* the library holds on to the arguments, and the result is its own */
    DRAWS = 1 << 4,    /* advances a random stream */
    EMITS = 1 << 5,    /* prints, plots, reads or writes files, or reads a clock */
    ANYTHING = 1 << 6, /* may also change whatever it can reach */
    REBINDS = 1 << 7,  /* assigns to an attribute, or to a variable of another frame */
};

typedef enum {
    AS_UNKNOWN,  /* nothing is known of the result */
    AS_KINDS,    /* one of Api.kinds */
    AS_ELEMENTS, /* elementwise over the inputs */
    AS_FIRST,    /* the shape of the first input */
    AS_REDUCTION,
    AS_PRODUCT, /* matmul and dot */
    AS_FILLED,  /* zeros(shape) */
    AS_LIKE,    /* zeros_like(array) */
    AS_CONVERSION,
    AS_LINE, /* linspace and arange */
    AS_RESHAPE,
    AS_FLAT,
    AS_DIFFERENCE,
    AS_DRAW,
    AS_SOME_ARRAY, /* a plain array, if the inputs are plain */
    AS_LENGTH,
} ResultRule;

typedef enum {
    TO_UNKNOWN,
    TO_PROMOTED,
    TO_INEXACT,
    TO_QUOTIENT,
    TO_REAL,
    TO_NORM,
    TO_TOTAL,
    TO_BOOL,
    TO_INDEX,
    TO_FLOAT64,
} DtypeRule;

typedef struct {
    const char *owners; /* modules; "array", "list", "rng" and "text" stand for methods */
    const char *names;
    int inputs; /* how many leading arguments are data */
    int arity;  /* how many may be given by place before one could be `out`; 0 for any number */
    unsigned effects;
    ResultRule result;
    DtypeRule dtype;
    unsigned kinds;
} Api;

/* NumPy's functions and methods whose result is as long as the values of their input make it. So is
 * that of `where` with one argument. */
#define SIZED_BY_VALUES                                                                            \
    "nonzero flatnonzero argwhere extract compress unique bincount trim_zeros intersect1d "        \
    "setdiff1d setxor1d union1d"

/* By dotted name, "numpy.linalg.norm". NULL when it is not listed. */
const Api *api_function(const char *dotted);
/* By name alone; `owner` says whose method that would be. */
const Api *api_method(const char *name, const char **owner);
/* Whether a star import is known to bind it. */
bool api_exports(const char *dotted);
bool api_is_ufunc(const Api *api);

#endif
