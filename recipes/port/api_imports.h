/* How a file stands to the others of its project. */
#ifndef NUMLIFT_RECIPES_PORT_API_IMPORTS_H
#define NUMLIFT_RECIPES_PORT_API_IMPORTS_H

#include "rewrite/analysis/module.h"

/* Whether it imports one of them, or one imports it. */
bool has_company(const Module *module);
/* The plain function of another file that the call is to, or NULL. */
const Node *imported_function(const Node *call);

#endif
