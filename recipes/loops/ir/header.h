/* The one reader of loop headers. It goes by the spelling alone, and asks nothing of the values. */
#ifndef NUMLIFT_RECIPES_LOOPS_IR_HEADER_H
#define NUMLIFT_RECIPES_LOOPS_IR_HEADER_H

#include "rewrite/engine/rewrite.h"

/* No more passes than this are axes of a vector or sides of a grid, and not elements. */
enum { HANDFUL = 4 };

typedef struct {
    const Node *call;                /* of range() or np.arange(); NULL if it is no range */
    const Node *start, *stop, *step; /* the first and last may be NULL */
    bool is_numpy;
    bool is_reversed; /* by reversed() or `[::-1]` */
    bool is_cut;      /* as `range(n)[1:-1]` is, by these literals: */
    int64_t first, last, stride;
} Range;

/* One thing that the loop runs over, and what takes its items. */
typedef struct {
    const Node *source, *target;
} Strand;

typedef enum {
    OVER_RANGE,
    OVER_PRODUCT, /* itertools.product(): each strand is a loop around the next */
    OVER_INDICES, /* np.ndindex() */
    OVER_ITEMS,   /* of each strand side by side; zip() has several */
} HeaderKind;

typedef struct {
    HeaderKind kind;
    const Node *source, *target;
    Range range;
    Vec(Strand) strands;
    const Node *index, *first_index; /* of enumerate(); the second may be NULL */
    bool is_strict;                  /* zip() was told whether the lengths must match */
} Header;

/* Of a `for` statement, or of such a clause in a comprehension. */
Header read_header(const Node *loop);
Range read_range(const Node *source);
/* The range that the loop runs over as it stands, neither reversed nor cut. Any other loop or
 * statement gives one with no call. */
Range plain_range(const Node *loop);
/* The same for Python's own range() alone. */
Range python_range(const Node *loop);
/* Whether the bounds are literals that give no more than a handful of passes. */
bool is_handful(const Node *loop);
/* Whether a RUN can evaluate the number on entry, without calling anything. */
bool is_plain_arithmetic(const Node *number);
/* `np.linspace(0, 1, n)` or `np.arange(0, 1, 0.1)`, which a header may compute. */
bool is_line_of_reals(const Node *node);

#endif
