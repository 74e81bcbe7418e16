/* The likely policy: what an expression most likely is, and about how large.
 *
 * A recipe needs proof, and so knows little of an open function's parameter; a rule, a size or the
 * choice of a guard only needs to be right nearly always. The policy believes annotations, visible
 * callers, a RUN, uses that only an array allows, and the largest constant. It decides the form of
 * each value, and has the interpreter (infer.h) work out the shape, dtype and magnitude from the
 * operands that it presumes. Its answer is a Guess, which no proof can take for a Value. */
#ifndef NUMLIFT_ANALYSIS_LIKELY_GUESS_H
#define NUMLIFT_ANALYSIS_LIKELY_GUESS_H

#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/magnitude.h"
#include "rewrite/analysis/observation.h"
#include "rewrite/library/dtype.h"

typedef enum {
    FORM_NOTHING, /* None, or no value yet */
    FORM_UNKNOWN,
    FORM_NUMBER, /* on the host */
    FORM_SCALAR, /* an element or a reduction, which stays on the device */
    FORM_ARRAY,
    FORM_ARRAYS,    /* a list or tuple of them */
    FORM_PYTHON,    /* other lists, and dicts and text */
    FORM_GENERATOR, /* of random numbers */
    FORM_FOREIGN,   /* sparse matrices, data frames, tensors and other objects */
} Form;

typedef enum {
    HOME_TARGET, /* in a file that is not ported yet, and wherever it cannot be told */
    HOME_HOST,   /* made by NumPy itself, in a file that also imports a GPU runtime */
    HOME_CUPY,
    HOME_CUPYNUMERIC,
} Home;

/* The longest vector that is a list of coefficients, when its length is written out. */
enum { SHORT_LENGTH = 9 };

enum { MAX_AXES = 16 };

#define ALL_AXES (~0U)

typedef struct {
    Form form;
    Home home;
    /* Of an array, or of the array that a tuple is the shape of. */
    int rank;            /* 0 if unknown */
    unsigned short_axes; /* a bit for each axis that is a handful long; ALL_AXES if all are */
    Dtypes dtype;        /* 0 if unknown */
    bool few;            /* a number that counts a handful, or a sequence of only that many */
    bool presumed;       /* an item of an array of unknown rank, which may also be a row */
    bool observed;       /* rests on the RUN alone */
    bool is_example;     /* as in Magnitude */
    const struct Value
        *detail;        /* for the policy itself: what the interpreter made of it, or NULL */
    const Node *origin; /* of a number or scalar: the reduction or element that it comes from */
} Guess;

Guess guess_of(const Node *node);
/* Of a number; of an array, how many elements it has. */
Magnitude guess_magnitude(Guess guess);

/* An array, however small. */
bool holds_array(const Node *node);
/* An array that is more than a 3-vector, a shape or a literal table. */
bool holds_data(const Node *node);
bool is_data(Guess guess);
/* The same, unless a ported file keeps it on the host. */
bool holds_device_data(const Node *node);
/* Whether iterating over it gives only a handful of items: axes, ghost cells, a literal table. */
bool has_few_items(const Node *iterable);
/* Whether only a handful of integers lie from `start`, which may be NULL, to `stop`. */
bool is_short_span(const Node *start, const Node *stop);
/* Whether an array is short by custom, in a test or by its name, and nothing shows it to be long.
 */
bool is_likely_short(const Node *array);
/* Whether an index picks one place along its axis. */
bool is_single_index(const Node *index);

/* Names such as `ndim`, `nghost` and `shape` only ever make a rule quieter. */
bool is_named_few(const char *name);
bool is_named_short(const char *name);
bool is_ufunc_call(const Node *node);

/* What a name was assigned, if only one plain assignment reaches it; else NULL. */
const Node *sole_value(const Node *name);
bool mentions_reference(const Node *root, const Node *reference);
/* Whether the file imports CuPy or cuPyNumeric. */
bool is_ported(Module *module);
/* The package that a dotted name comes from, as a home for what it makes. */
Home home_of_name(const Node *name);

/* Whether the node calls one of `names`, imported from one of the modules in `owners`. */
static inline bool calls_function(const Node *node, const char *owners, const char *names)
{
    const Callee *callee = node_is(node, N_CALL) ? callee_of(node) : NULL;

    return callee && !callee->receiver && text_among(callee->owner, owners) &&
           text_among(callee->name, names);
}

/* The row that it calls as one of NumPy's functions, or as a method of an array. */
static inline const Api *numpy_row_of(const Node *node)
{
    const Callee *callee = node_is(node, N_CALL) ? callee_of(node) : NULL;
    bool is_numpys =
        callee && callee->row->id &&
        (callee->receiver ? text_equal(callee->owner, "array") && holds_array(callee->receiver)
                          : text_starts_with(callee->owner, "numpy"));

    return is_numpys ? callee->row : api_row(NO_FUNCTION);
}

static inline bool calls_numpy_that(const Node *node, Traits traits)
{
    return numpy_row_of(node)->traits & traits;
}

/* A call of numpy.random or of a generator, which draws. */
bool is_draw(const Node *node);
/* The package of a call into SciPy, pandas or the like, which work on the host; else NULL. */
const char *host_library(const Node *call);
bool is_test(const char *path);
/* Within a function that is a test, or any function of a file of tests. */
bool is_in_test(const Node *node);
/* The calls of a function in its own file. */
NodeList near_calls_of(const Node *function);
/* Those, and the ones in files that import it, other than tests, until there are enough. */
NodeList far_calls_of(const Node *function, size_t enough);
/* The same in instalments, the last of which is empty. */
CallSearch far_search(const Node *function);
NodeList far_calls_up_to(CallSearch *search, size_t enough);
/* What a call of the function gives for the parameter at `place`, or NULL. */
const Node *argument_for(const Node *call, const Node *function, uint32_t place);

/* The most that the RUN saw in a variable or an attribute: 0 for a number of Python's own, and less
 * if it saw neither that nor an array. */
double elements_seen(const Node *reference);

/* Before the first guess about a file that has a RUN. `wanted` gets what to record. */
void guesses_observe(Module *module, const Observations *observations, WatchList *wanted);

#endif
