/* How large a value is, followed back through a file to where it was made.
 *
 * The likely policy has one guess for a parameter, whoever calls, and none for what a list holds or
 * for a function that is passed around. A trace tells the calls apart, and asks only for a size. */
#ifndef NUMLIFT_ASSESS_TRACING_H
#define NUMLIFT_ASSESS_TRACING_H

#include "rewrite/analysis/likely/guess.h"

/* A small one is a NumPy scalar, or an array of at most this many elements. */
enum { MOST_SMALL = 32 };

/* An open one is an array of unknown size. A list is as large as its items. */
typedef enum { SIZE_NO_ARRAY, SIZE_SMALL, SIZE_UNKNOWN, SIZE_OPEN, SIZE_LARGE } Size;

/* One call of a function, or at the root of them all, any call of any. */
typedef struct Trace Trace;

/* In a package only the guesses and the RUN are asked, since its callers are elsewhere. */
Trace *trace_start(Module *module);
/* What a loop carries depends on itself: ask everything again until this returns false. */
bool trace_again(Trace *self);
/* Whether the file is a script, where what cannot be seen is unlikely to be an array. */
bool trace_is_of_script(const Trace *self);

/* Into the function of this file that the call runs, or NULL. */
Trace *trace_into(Trace *self, const Node *call);
const Node *trace_body(const Trace *self);

/* A function of NumPy's, a draw, or a method of what is traced to an array. */
bool is_numpy_call(Trace *self, const Node *call);
Size traced_size(Trace *self, const Node *node);
/* Of the largest, taking a list for the array that NumPy would make of it. */
Size traced_arguments(Trace *self, const Node *call);
/* The same for one expression, by a trace of its own. */
Size settled_size(const Node *node);

static inline bool is_traced_small(const Node *node)
{
    return settled_size(node) <= SIZE_SMALL;
}

static inline Size larger_size(Size a, Size b)
{
    return a > b ? a : b;
}

#endif
