/* What the analysis asks of a RUN (watches) and what the recorder answers (observations).
 *
 * A visit begins each time control reaches the watch's anchor statement. Entry operands are
 * looked at then, without running any user code. In-place operands are noted whenever the program
 * itself evaluates them later in the same call, until the next visit begins. When one is evaluated
 * again within a visit and looks different, the visit is kept both ways. */
#ifndef NUMLIFT_ANALYSIS_OBSERVATION_H
#define NUMLIFT_ANALYSIS_OBSERVATION_H

#include "base/map.h"
#include "base/text.h"

/* As Python's ast gives them: lines from 1, columns in UTF-8 bytes from 0, without parentheses. */
typedef struct {
    int line, column, end_line, end_column;
} Position;

typedef struct {
    const char *key;
    const char *entry; /* an expression to look at on entry; NULL for an in-place operand */
    Position position; /* the expression to note in place */
    bool wants_number; /* also note its value, if it is an integer or a tuple or list of them */
    bool wants_overlap;
    bool must_be_array; /* anything else settles the matter, so the watch may stop there */
} WatchOperand;

typedef struct {
    const char *key;
    const char *path; /* from the project's root */
    Position anchor;  /* only the start is set */
    Vec(WatchOperand) operands;
    /* Instead of operands: the kinds of all that these words lead to, as variables, attributes or
     * keys. `tools` is the Python that names them: see recipes/compile/runtime/kinds.py.in. */
    StringList words;
    const char *tools;
} Watch;

typedef Vec(Watch) WatchList;

typedef enum {
    SEEN_NOTHING, /* not evaluated in this visit, or an unbound name on entry */
    SEEN_OPAQUE,  /* on entry, only user code could have told: a property, say */
    SEEN_ARRAY,   /* exactly numpy.ndarray, of any rank */
    SEEN_NUMPY_SCALAR,
    SEEN_BOOL,
    SEEN_INT,
    SEEN_FLOAT,
    SEEN_COMPLEX,
    SEEN_LIST,
    SEEN_TUPLE,
    SEEN_GENERATOR, /* exactly numpy.random.Generator */
    SEEN_OTHER,     /* subclasses of the above too */
} SeenType;

typedef struct {
    SeenType type;
    const char *dtype;    /* str(dtype), for arrays and NumPy scalars */
    Vec(int64_t) shape;   /* of an array */
    bool writable;        /* of an array */
    bool row_order;       /* of an array: strides positive and not rising, axes of one aside */
    bool contiguous;      /* of an array: C-contiguous */
    bool has_numbers;     /* `numbers` was asked for and could be given */
    Vec(int64_t) numbers; /* one for an integer, the items for a tuple or list */
    /* Among operands that want overlap, as bits by their place in Observed.operand_keys. */
    uint64_t same_view; /* same address, shape, strides and item size */
    uint64_t overlaps;  /* shares memory in any other way, or might */
} Seen;

typedef struct {
    const Seen *operands; /* one for each of Observed.operand_keys */
} Visit;

typedef struct {
    StringList operand_keys; /* at most 64 */
    Vec(Visit) visits;       /* distinct ones; none if the anchor was never reached */
    bool incomplete;         /* the watch stopped early, so there were visits beyond these */
    Map kinds;               /* for `words`: a path to the StringList * of those of all visits */
} Observed;

/* Watch.key to Observed *. Every watch that was part of a recording has an entry. */
typedef struct {
    Map by_watch;
} Observations;

#endif
