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
    Node *const *arguments; /* to write in place of the parameters, or NULL */
} Formula;

/* Adds the conditions under which the function can be applied to whole arrays. */
bool formula_read(Rewrite *self, const Node *function, const Node *where, Formula *out);

/* Whether all branches give floats, or all give integers. `is_float` has an entry for each
 * parameter, then for each outer variable. If the result is `converted`, one float is enough. */
bool formula_has_one_type(const Formula *self, const bool *is_float, bool converted);

const char *formula_part(Rewrite *self, const Formula *formula, const Node *expression);
const char *formula_result(Rewrite *self, const Formula *formula);
/* The result, in parentheses unless it is a call. */
const char *formula_atom(Rewrite *self, const Formula *formula);

#endif
