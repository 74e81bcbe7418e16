/* What a call calls: a listed library function, a function of this file, or something unknown. */
#ifndef NUMLIFT_ANALYSIS_CALLS_H
#define NUMLIFT_ANALYSIS_CALLS_H

#include "rewrite/analysis/project.h"
#include "rewrite/library/api.h"

typedef struct Callee {
    const Api *row;    /* by the name alone, whatever the arguments; that of NO_FUNCTION if none */
    const Api *api;    /* the same if it says all that this call does, or else NULL */
    const char *owner; /* its module, or whose method it is by its name */
    const char *name;
    Node *function;     /* a definition in this file, or NULL */
    Node *receiver;     /* of a method */
    NodeList arguments; /* those given by place, after the receiver if there is one */
    Node *out;          /* the `out=` argument of a library function */
    unsigned effects;   /* of a library function; all that matter for an unknown one */
} Callee;

const Callee *callee_of(const Node *call);
/* A definition in this file, whether or not the arguments of a call can be matched to it. */
Node *function_named_by(const Node *called);

/* The row that a node calls, or that of NO_FUNCTION. The node may be anything, or NULL. */
static inline const Api *row_of(const Node *node)
{
    return node_is(node, N_CALL) ? callee_of(node)->row : api_row(NO_FUNCTION);
}

/* The same, but not for a method. */
static inline const Api *function_row_of(const Node *node)
{
    return node_is(node, N_CALL) && !callee_of(node)->receiver ? callee_of(node)->row
                                                               : api_row(NO_FUNCTION);
}

/* As row_of, but only if the row says all that this call does. */
static inline const Api *api_of(const Node *node)
{
    const Api *api = node_is(node, N_CALL) ? callee_of(node)->api : NULL;

    return api ? api : api_row(NO_FUNCTION);
}

/* Whether it is such a call of that function or method, or of one with any of those traits. */
static inline bool calls(const Node *node, FunctionId id)
{
    return api_of(node)->id == id;
}

static inline bool calls_any_that(const Node *node, Traits traits)
{
    return api_of(node)->traits & traits;
}

/* A library call's argument, counting the receiver as the first. NULL when absent. */
Node *api_argument(const Node *call, int place, const char *keyword);
/* The same by the name that the row has for the parameter. */
Node *named_argument(const Node *call, const char *parameter);

/* What a call gives for each of a function's parameters, NULL where it gives nothing. NULL
 * altogether when that cannot be told. */
Node **match_arguments(const Node *call, Node *receiver, const Node *function);

/* Whether this may be a call of the function, for all that can be seen. A call of a class is one
 * of its __init__. `receiver` gets what its first parameter would be bound to, if it is a method.
 */
bool may_call(const Node *call, const Node *function, Node **receiver);

/* Those calls, in this file and the ones that import it, apart from its own. */
NodeList calls_of(const Node *function);

typedef struct {
    const Node *function;
    Among among;
    bool has_begun;
    size_t place;
} CallSearch;

/* The same a file at a time, so that the rest need not be parsed: adds the next file's calls to the
 * list, or returns false. */
bool next_calls(CallSearch *self, NodeList *found);

/* In a loop, or in a function that a loop calls. */
bool is_hot(const Node *node);

#endif
