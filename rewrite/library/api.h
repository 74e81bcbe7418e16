/* The function table: what library functions do to memory, to the world, and to dtypes, shapes and
 * layouts. A function without a row is assumed to do anything at all. The rows are in rows/, and
 * tests/library runs them against the libraries themselves. */
#ifndef NUMLIFT_LIBRARY_API_H
#define NUMLIFT_LIBRARY_API_H

#include "rewrite/library/domain.h"
#include "rewrite/library/dtype.h"
#include "rewrite/library/kinds.h"
#include "rewrite/library/members.h"
#include "rewrite/library/target.h"
#include "rewrite/library/traits.h"

/* A function, its synonyms, and the method that does the same: NP_MAX is also `amax` and `a.max`.
 */
typedef enum {
    NO_FUNCTION,
#define ROW(id, ...) id,
#define VARIANT(...)
#include "rewrite/library/rows/all.inc"
    FUNCTION_COUNT
} FunctionId;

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

/* The kind and shape of the result, when the inputs are plain arrays, numbers or nests of lists. */
typedef enum {
    AS_UNKNOWN,
    AS_KINDS,      /* one of Api.kinds */
    AS_ELEMENTS,   /* the inputs, broadcast */
    AS_FIRST,      /* the shape of the first input */
    AS_ALONG,      /* the same, but flat for `axis=None` */
    AS_SCAN,       /* the same, but flat unless it is given an axis */
    AS_DIFFERENCE, /* the same, but shorter */
    AS_SAME_RANK,  /* as many axes as the first input */
    AS_REDUCTION,
    AS_PRODUCT, /* matmul and dot */
    AS_FILLED,  /* zeros(shape) */
    AS_LIKE,    /* zeros_like(array) */
    AS_CONVERSION,
    AS_LINE,   /* linspace and arange */
    AS_SQUARE, /* eye(n) */
    AS_RESHAPE,
    AS_FLAT,
    AS_JOIN, /* an array with axes, of the pieces in the first input */
    AS_DRAW,
    AS_SCALAR,
    AS_VECTOR,
    AS_MATRIX,
    AS_SOME_AXES,
    AS_SOME_ARRAY,
    AS_LENGTH,
} ResultRule;

/* Unless the call gives `order=`. */
typedef enum {
    LAYOUT_UNKNOWN,
    LAYOUT_C,     /* new and C-contiguous, whatever the inputs */
    LAYOUT_KEEPS, /* new, and follows the inputs: C-contiguous if they are all in row order */
    LAYOUT_VIEW,  /* always a view of an array that it is given, or that array */
    LAYOUT_VIEW_OR_COPY, /* which one depends on the input's layout, dtype or rank */
} LayoutRule;

/* How large the result usually is. This is for guesses, and proves nothing. */
typedef enum {
    EXTENT_BY_RULE, /* no more is known than `result` says */
    EXTENT_NUMBER,  /* one number, unless it is given an axis or a stack */
    EXTENT_FIRST,   /* shaped about like the first argument */
    EXTENT_DERIVED, /* large if that is, but of another shape */
    EXTENT_ANY,     /* an array of any size */
} ExtentRule;

typedef struct {
    FunctionId id;
    const char *owners; /* modules; "array", "list", "rng" and "text" stand for methods */
    const char *names;  /* the usual one first */
    /* In order, with Python's `*`; NULL if not stated. An array's method counts the array. The row
     * does not describe a call that gives by place any after the `|`. */
    const char *parameters;
    int inputs; /* how many leading arguments are data */
    unsigned effects;
    ResultRule result;
    DtypeRule dtype;
    unsigned kinds; /* for AS_KINDS; or what else a reduction to one number may give */
    LayoutRule layout;
    ExtentRule extent;
    Domain domain;
    FunctionId twin; /* of a function of numbers: NumPy's, which does the same to each element */
    int item_rank;   /* it takes a stack of items, each with this many axes; 0 if it takes none */
    Traits traits;
} Api;

/* These give the row of NO_FUNCTION, which may do anything, for a name that has none. */
const Api *api_row(FunctionId id);
/* By dotted name: "numpy.linalg.norm". */
const Api *api_function(const char *dotted);
const Api *api_in(const char *module, const char *name);
/* By name alone; `owner`, unless NULL, gets whose method that would be. */
const Api *api_method(const char *name, const char **owner);
/* NumPy's function of this name, or else the method: for a call whose owner cannot be told. */
const Api *api_namesake(const char *name);
/* Every row in turn, and then NULL. */
const Api *api_at(size_t place);

/* Whether the row says all that a call may do. */
static inline bool api_is_complete(const Api *self)
{
    return !(self->effects & ANYTHING);
}

static inline bool api_is_ufunc(const Api *self)
{
    return self && (self->traits & FN_UFUNC);
}

/* The usual name, without its module. */
const char *api_name(FunctionId id);
/* The function of `math` or the builtin whose twin this is, or NO_FUNCTION. */
FunctionId api_scalar_twin(FunctionId id);

enum { BY_KEYWORD_ONLY = -1, NO_SUCH_PARAMETER = -2 };

/* The place of a parameter, or one of the two above. */
int api_place(const Api *self, const char *parameter);
/* The name of the parameter that takes the argument at this place, or NULL. */
const char *api_parameter(Arena *arena, const Api *self, int place);
/* How many arguments a call that the row describes may give by place; -1 for any number. */
int api_arity(const Api *self);
/* The effects that giving this keyword adds to a call. */
unsigned api_keyword_effects(const Api *self, const char *keyword);

/* Whether a star import is known to bind it. */
bool api_exports(const char *dotted);

#endif
