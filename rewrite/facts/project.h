/* What the project's other files may do with this one's names. They are searched as text, which
 * can only find too much. */
#ifndef NUMLIFT_FACTS_PROJECT_H
#define NUMLIFT_FACTS_PROJECT_H

#include "rewrite/facts/module.h"

/* Places in SourceList.files. */
typedef Vec(size_t) FileNumbers;

/* Whether a module-level name may be read, or assigned, from another file. */
bool is_read_by_others(Symbol *symbol);
bool is_set_by_others(Symbol *symbol);
/* Whether a file that this one imports may read it, and so do that while this one is running. */
bool is_read_meanwhile(Symbol *symbol);
/* Whether another file may replace a method or attribute of this name, in a subclass or not. */
bool is_redefined_by_others(Module *module, const char *name);
/* Whether any file of the project has a property of this name. */
bool is_property_elsewhere(Module *module, const char *name);
/* The other files that import this one, or a package that passes the name on, and call it. Their
 * trees hold only the functions that bear on those calls. */
typedef Vec(Module *) ModuleList;
ModuleList importers_calling(Module *module, const char *name, bool in_tests);
bool is_test_file(const char *path);

#endif
