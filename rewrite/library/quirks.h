/* The columns of the function table that say how a runtime's function differs from NumPy's. What a
 * runtime lacks altogether is in target.h. */
#ifndef NUMLIFT_LIBRARY_QUIRKS_H
#define NUMLIFT_LIBRARY_QUIRKS_H

#include "rewrite/library/api.h"

enum {
    QUIRK_COPIES = 1 << 0,           /* where NumPy gives a view */
    QUIRK_HIDES_NAN = 1 << 1,        /* gives a number where NumPy gives a NaN */
    QUIRK_HIDES_SECOND_NAN = 1 << 2, /* the same, for a NaN in its second operand */
    QUIRK_BREAKS_TIES = 1 << 3,      /* need not give the first of equal extremes */
    QUIRK_STAYS_NARROW = 1 << 4,     /* where NumPy widens the dtype */
    QUIRK_ALWAYS_DIFFERS = 1 << 5,   /* in ways that no source rules out */
    QUIRK_TAKES_NO_MASK = 1 << 6,    /* a reduction without `where=`, which a helper can add */
    QUIRK_WANTS_NUMBERS = 1 << 7,    /* refuses an array of no axes where NumPy takes a scalar */
    QUIRK_FUSES = 1 << 8,            /* may be called within `fuse` */
    QUIRK_MISPLACES_NAN = 1 << 9,    /* does not order a NaN last */
    QUIRK_NEEDS_GPU = 1 << 10,
    QUIRK_MOVES_POINTS = 1 << 11,    /* rounds `start + i * step` otherwise, so a point misses 0 */
    QUIRK_ROUNDS_QUOTIENT = 1 << 12, /* of floats: `1 // 0.1` is 10, where NumPy's is 9 */
    QUIRK_ONLY_STABLE = 1 << 13,     /* refuses any other `kind` of sort */
    QUIRK_TAKES_NO_LIST = 1 << 14,   /* as is true of all of CuPy's */
    QUIRK_TAKES_NO_NUMBER = 1 << 15, /* for any input, as only CuPy's ufuncs do for the first */
    QUIRK_SPREADS_NAN = 1 << 16,     /* to every element, by way of a transform */
    QUIRK_RACES = 1 << 17,           /* of several stores to one place, any may count */
    QUIRK_SHARES_NUMBERS = 1 << 18,  /* gives one array to all who ask for the same single number */
    QUIRK_ROUNDS_INTEGERS = 1 << 19, /* works in floats, which are exact only up to 2**53 */
    QUIRK_WRAPS_INDICES = 1 << 20,   /* that are out of range, where NumPy raises */
    QUIRK_LOSES_SMALL_TERMS = 1 << 21, /* a transform leaves each with the error of the largest */
    QUIRK_WIDENS = 1 << 22,            /* gives float64 for float32 */
    QUIRK_WIDENS_POINTS = 1 << 23,     /* the same, for the ends of a range */
    QUIRK_TRAPS_ON_ZERO = 1 << 24,     /* an integer division by it ends the process */
};

unsigned quirks_of(Target target, FunctionId id);

/* The first operands that a function refuses or gets wrong, and that a port has no mend for. */
enum {
    FAILS_ON_COMPLEX = 1 << 0,
    FAILS_ON_INTEGERS = 1 << 1,
    FAILS_ON_MASK = 1 << 2,
    FAILS_ON_NUMBER = 1 << 3,
    FAILS_ON_EMPTY = 1 << 4,
    FAILS_ON_WIDE = 1 << 5, /* a matrix with more columns than rows */
};

unsigned failures_of(Target target, FunctionId id);
/* A function of NumPy's or SciPy's that raises `LinAlgError` for a singular matrix. */
bool needs_regular_matrix(const char *dotted);

/* What the runtimes want for a parameter, where NumPy takes arrays, lists and numbers alike. */
typedef enum { WANTS_ANYTHING, WANTS_ARRAY, WANTS_NUMBERS, WANTS_INTEGERS } Want;

/* `parameter` may be NULL, and `place` negative. */
Want wanted_for(Target target, const Api *row, const char *parameter, int place);

/* Whether this function of Python's library takes only what has `__index__`, as CuPy's arrays do
 * not. */
bool wants_integers(const char *dotted);

/* Whether no index that it gives occurs twice. */
bool gives_distinct_places(FunctionId id);

/* The sort of places in its first operand that a function finds. */
typedef enum {
    PLACES_NONE,
    PLACES_FLAT,       /* in the flattened array, unless it is given an axis */
    PLACES_ALONG_LAST, /* along the last axis, unless it is given another */
    PLACES_BY_AXES,    /* an array of them for each axis */
} Places;

Places places_given_by(FunctionId id);

/* The place of this field in the named tuple that NumPy's function gives, or -1. The targets give
 * plain tuples. */
int field_place(FunctionId id, const char *field);

/* The place at which the targets take this keyword of NumPy's under another name, or -1. */
int renamed_place(FunctionId id, const char *keyword);

/* For a name that a target lacks, without its "numpy.": another for the same thing, or NULL. */
const char *plainer_name(const char *name);

/* One of recipes/port/api_helpers.py.in, and the function of NumPy's that it is given first. */
typedef struct {
    const char *helper, *leading;
} Substitute;

/* For the same sort of name. `helper` is NULL if there is none. */
Substitute substitute_for(Arena *arena, const char *name);
/* Whether NumPy's function of that name, without the underscore, takes all the helper's calls. */
bool has_numpys_meaning(const char *helper);

#endif
