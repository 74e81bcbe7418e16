/* What a call calls: a listed library function, a function of this file, or something unknown. */
#ifndef NUMLIFT_ANALYSIS_CALLS_H
#define NUMLIFT_ANALYSIS_CALLS_H

#include "rewrite/analysis/project.h"
#include "rewrite/library/api.h"

typedef struct Callee {
    const Api *api;    /* or NULL */
    const char *owner; /* with `api`: its module, or whose method it is by its name */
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

/* Whether the node calls one of the space-separated `names` of one of `owners`. */
static inline bool is_call_to(const Node *node, const char *owners, const char *names)
{
    const Callee *callee = node_is(node, N_CALL) ? callee_of(node) : NULL;

    return callee && callee->api && text_among(callee->name, names) &&
           text_among(callee->owner, owners);
}

/* A library call's argument, counting the receiver as the first. NULL when absent. */
Node *api_argument(const Node *call, int place, const char *keyword);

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
bool next_calls(CallSearch *self, NodeList *calls);

/* In a loop, or in a function that a loop calls. */
bool is_hot(const Node *node);

#endif
