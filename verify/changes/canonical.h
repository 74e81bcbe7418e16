/* Code in a form that is equal for two pieces that differ only in layout: blanks, comments,
 * parentheses, trailing commas, and the spelling of literals. */
#ifndef NUMLIFT_VERIFY_CHANGES_CANONICAL_H
#define NUMLIFT_VERIFY_CHANGES_CANONICAL_H

#include "rewrite/analysis/module.h"

/* Without the statements and clauses that are nested in it. */
const char *canonical_form(const Node *node);

/* A string literal's text as a format would have it: with its own braces doubled, and its fields
 * in single ones. Escapes by number or name are not resolved. */
const char *canonical_string(const Node *string);
/* Of an N_INT or N_FLOAT. */
double number_value(const Node *number);

#endif
