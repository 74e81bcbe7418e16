/* A small function of numbers, and the same thing written for whole arrays. */
#ifndef NUMLIFT_RECIPES_FORMULA_H
#define NUMLIFT_RECIPES_FORMULA_H

#include "rewrite/engine/rewrite.h"

typedef struct {
    const Node *function, *parameters;
    const Node *where;      /* where the new text will stand */
    NodeList locals;        /* the assignments with which it starts */
    const Node *first;      /* the statement after those, or a lambda's body */
    NodeList outer;         /* the variables from outside that it reads, each once */
    NodeList branches;      /* what it may return */
    NodeList numbers;       /* every number that it reads or works out, operands first */
    Node *const *arguments; /* to write in place of the parameters, or NULL */
    bool inlines_locals;    /* their values are written in place of their names */
    bool is_converted;      /* the result is made a float */
} Formula;

/* Adds the conditions under which the function can be applied to whole arrays. */
bool formula_read(Rewrite *self, const Node *function, const Node *where, Formula *out);

/* The place of a name among the parameters and then the outer variables; else -1. */
int formula_input(const Formula *self, const Node *name);
/* What one of its first assignments gives to the name, or NULL. */
const Node *formula_local(const Formula *self, const Node *name);

/* That for this call's arguments it gives what np.vectorize gave, and that neither raises. */
void require_same_call(Rewrite *self, const Formula *formula, const Node *call);

const char *formula_part(Rewrite *self, const Formula *formula, const Node *expression);
const char *formula_result(Rewrite *self, const Formula *formula);
/* The result, in parentheses unless it is a call. */
const char *formula_atom(Rewrite *self, const Formula *formula);

#endif
