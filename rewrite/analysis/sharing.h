/* Aliases, views and escapes: who else can see an array, and what a step may change.
 *
 * Unknown functions are assumed to do their worst. An operator, or a method that is named like one
 * of ndarray's, is taken to treat memory as ndarray's does only on a premise about its operands. */
#ifndef NUMLIFT_ANALYSIS_SHARING_H
#define NUMLIFT_ANALYSIS_SHARING_H

#include "rewrite/analysis/flow.h"

/* A type that an answer took for granted, since the source does not settle it: `log[k] = u` keeps
 * `u` if `log` is a list, and copies it if `log` is an array. */
typedef struct {
    const Node *node;
    unsigned kinds; /* that it must be among, with a numeric dtype: see value.h */
} Premise;

typedef Vec(Premise) PremiseList;

/* What else may see a variable's array. All NULL when nothing does. */
typedef struct {
    const Node *outside; /* the parameter, call or store that puts it within others' reach */
    const Symbol *alias; /* a variable that is still needed */
    const Node *loop;    /* a loop that is iterating over it */
} Holder;

/* Just before `step`. With `renewed_at`, as if the variable got a new array just before that loop,
 * which contains the step. `ignored`, which may be NULL, gets one there too, and is no alias. */
Holder holder_of(const Step *step, const Symbol *symbol, const Node *renewed_at,
                 const Symbol *ignored);
PremiseList premises_about(const Symbol *symbol);

/* Whether two expressions, evaluated just before `step`, may have memory in common. */
bool may_share_memory(const Step *step, const Node *a, const Node *b);
/* Whether the step may change the contents of what the expression would be just before it. */
bool may_write(const Step *step, const Node *expression);
/* That answer takes operators, subscripts and attributes to change nothing. These are the step's
 * values of unknown type, through which one of them could run code that does change it. */
NodeList unknown_operands(const Step *step, const Node *expression);
/* Whether it may make a name or attribute in the expression refer to something else. */
bool may_rebind(const Step *step, const Node *expression);
/* Whether code that is not given the expression may still do that. */
bool is_rebindable(const Node *expression);
/* `.shape`, `.T` and so on, of what may well be an array. */
bool is_array_attribute(const Node *attribute);
/* The first of the steps that may do either, or NULL. */
const Step *first_to_change(StepList steps, const Node *expression);

/* WRITES, DRAWS, EMITS, REBINDS and ANYTHING, as in api.h. */
unsigned effects_of(const Node *expression);
unsigned effects_of_step(const Step *step);

/* Whether taking its items may run unknown code, as a generator's does. */
bool may_run_code(const Node *iterable);

typedef enum { USE_READS, USE_WRITES, USE_KEEPS } Use;

/* What becomes of an expression's array where it stands, from the syntax around it alone. */
Use use_of(const Node *expression);
/* Whether a store to this subscript certainly copies the value's elements, and keeps nothing. */
bool store_copies(const Node *target);

/* A frame so large that the groups for every step would not fit in reason. */
bool is_too_large(Scope *frame);

#endif
