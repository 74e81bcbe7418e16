/* Spares the grammar from reading the same phrase twice. With its operands and blocks taken out,
 * most code is one of a few thousand phrases:
 *
 *     u[1:] = np.sqrt(f(x) + 2)      v0 = v1      v0 [ v1 : ]      v0 . v1 ( v2 + v3 )      ...
 *
 * The grammar parses each once, and its tree is filled in wherever the phrase recurs. That is right
 * because a name may stand wherever a literal, call, subscript or attribute may, and binds as
 * tightly. Where only a name may stand, that is checked. */
#ifndef NUMLIFT_SYNTAX_PHRASES_H
#define NUMLIFT_SYNTAX_PHRASES_H

#include "rewrite/syntax/grammar.h"

/* The block that grammar_parse would put in its module. NULL when in any doubt, errors included. */
Node *phrases_parse(Arena *arena, const Excerpt *excerpt);

#endif
