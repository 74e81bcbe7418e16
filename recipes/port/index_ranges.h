/* What bounds an index, by the way in which it was made. */
#ifndef NUMLIFT_RECIPES_PORT_INDEX_RANGES_H
#define NUMLIFT_RECIPES_PORT_INDEX_RANGES_H

#include "rewrite/analysis/module.h"
#include "rewrite/analysis/shape.h"

/* The length of an axis that is long enough for the index. A zeroed one says nothing. */
typedef struct {
    Dim length;
    /* The same as code that may stand beside the index, or NULL: a number, or in a tuple an axis
     * and the arrays whose common shape has it. */
    const char *text;
    bool is_found; /* in an array, so that it is no number of Python's own */
} IndexRange;

IndexRange range_of_index(const Node *index);
/* Unknown unless the source shows it. A negative axis counts from the end. */
Dim axis_length(const Node *array, int64_t axis);
/* That of the axis along which this index of a subscript picks. */
Dim indexed_length(const Node *index);
/* Whether CuPy's way with indices that are out of range may show, along an axis of that length. */
bool may_wrap_around(const Node *index, Dim length);

#endif
