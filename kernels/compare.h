/* Compares two arrays of one shape and type in one pass, on threads, with no temporary arrays. */
#ifndef NUMLIFT_KERNELS_COMPARE_H
#define NUMLIFT_KERNELS_COMPARE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_AXES = 64 };

typedef enum {
    ELEMENT_BOOL,
    ELEMENT_INT8,
    ELEMENT_INT16,
    ELEMENT_INT32,
    ELEMENT_INT64,
    ELEMENT_UINT8,
    ELEMENT_UINT16,
    ELEMENT_UINT32,
    ELEMENT_UINT64,
    ELEMENT_FLOAT16,
    ELEMENT_FLOAT32,
    ELEMENT_FLOAT64,
    ELEMENT_LONG_DOUBLE,
    ELEMENT_COMPLEX64,
    ELEMENT_COMPLEX128,
    ELEMENT_COUNT,
} ElementType;

/* By NumPy's name, with "longdouble" for that type. ELEMENT_COUNT if there is none. */
ElementType element_named(const char *name);
size_t element_size(ElementType type);

typedef struct {
    const void *data;         /* the first element; it need not be aligned */
    const ptrdiff_t *strides; /* in bytes, of any sign; NULL for C order */
} Strided;

typedef struct {
    ElementType type;
    size_t rank; /* up to MOST_AXES */
    const size_t *shape;
    Strided expected, actual;
    double rtol, atol; /* as in numpy.isclose(actual, expected, equal_nan=True); not for integers */
    size_t threads;    /* 0 for one on each processor */
    bool baseline;     /* use only the instructions that every processor of this family has */
} ArrayPair;

/* Places count in C order, and mean nothing while their count is 0. A zeroed one is empty. */
typedef struct {
    uint64_t elements;
    uint64_t unequal, first_unequal; /* other bits; all NaNs count as one, and -0 is not 0 */
    uint64_t mismatches, first_mismatch;
    uint64_t misplaced; /* the mismatches that involve NaN or infinity */
    /* The largest errors among finite pairs. A float's expected zeros have only the first. */
    double absolute, relative, ulps;
    double rtol_needed; /* accepts every finite mismatch; infinite if one is at an expected zero */
    long double error_squares, expected_squares;
} ArrayErrors;

ArrayErrors compare_arrays(const ArrayPair *pair);

/* Adds the errors of the elements that come next. */
void errors_append(ArrayErrors *self, const ArrayErrors *next);
/* ||actual - expected|| / ||expected|| over the finite pairs. */
double errors_normwise(const ArrayErrors *self);

/* "avx2" or "baseline": what this processor gets. */
const char *compare_instructions(void);

#endif
