/* The loops of a file that could be worth compiling. */
#ifndef NUMLIFT_RECIPES_COMPILE_CANDIDATES_H
#define NUMLIFT_RECIPES_COMPILE_CANDIDATES_H

#include "rewrite/analysis/module.h"

/* Comes before the name of a function, which a kernel then needs to stay as it is. */
#define COPY_MARK "# numlift: a copy of "

bool is_candidate_loop(const Node *statement);
/* Callers come first, since a kernel takes in the functions that it calls. */
NodeList candidate_loops(const Module *module);

#endif
