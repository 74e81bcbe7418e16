/* What the project's other files may do with this one's names. They are searched as text, which
 * can only find too much. */
#ifndef NUMLIFT_ANALYSIS_PROJECT_H
#define NUMLIFT_ANALYSIS_PROJECT_H

#include "rewrite/analysis/mentions.h"
#include "rewrite/analysis/module.h"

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

/* One by one, the other files that import this one, or a package that passes the name on, and call
 * it; then NULL. Start `place` at 0. Their trees hold only what bears on those calls. */
Module *next_importer_calling(Module *module, const char *name, Among among, size_t *place);
bool is_test_file(const char *path);

#endif
