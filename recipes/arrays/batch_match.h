/* Recognises a loop or comprehension that makes one call for each item of some stacks. */
#ifndef NUMLIFT_RECIPES_ARRAYS_BATCH_MATCH_H
#define NUMLIFT_RECIPES_ARRAYS_BATCH_MATCH_H

#include "recipes/loops/ir/header.h"

enum { MAX_STACKS = 5 };

typedef struct {
    const Node *statement, *call;
    const Node *value; /* the call, or elementwise work on its result */
    Header header;
    const Node *index;              /* the variable that counts, or NULL */
    const Node *count;              /* `n` of range(n), or NULL */
    const Node *stacks[MAX_STACKS]; /* the inputs, then the arrays that take the results */
    uint32_t indices[MAX_STACKS];   /* how many the original gives each */
    size_t inputs, total;
    /* What one alternative takes for granted. */
    bool whole;   /* the loop covers every stack to its end */
    bool vectors; /* the right-hand sides of solve have one axis */
} Batch;

/* These fill in a Batch that has its statement, value and header. */
bool match_batch(Batch *self, bool gives_several);
/* The same where the value is stored in the current items of other stacks. */
bool match_stored_batch(Batch *self, const Node *target);

#endif
