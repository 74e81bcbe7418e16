/* How a file stands to the others of its project. */
#ifndef NUMLIFT_RECIPES_PORT_API_IMPORTS_H
#define NUMLIFT_RECIPES_PORT_API_IMPORTS_H

#include "rewrite/analysis/module.h"

/* Whether it imports one of them, or one imports it. */
bool has_company(const Module *module);
/* The plain function of another file that the call is to, or NULL. */
const Node *imported_function(const Node *call);
/* Whether the name is imported from neither the project nor NumPy. */
bool is_librarys(const Node *name);

typedef Vec(const SourceText *) SourceTexts;

/* The other files that may mention this attribute or module-level variable. */
SourceTexts files_reaching(const Node *holder);
/* One of the project's files, parsed for this module's use; or NULL. `file` may be NULL. */
Module *project_module(const Module *module, const SourceText *file);

#endif
