/* What the project's other files may do with this one's names. They are searched as text, which
 * can only find too much. */
#ifndef NUMLIFT_ANALYSIS_PROJECT_H
#define NUMLIFT_ANALYSIS_PROJECT_H

#include "rewrite/analysis/mentions.h"
#include "rewrite/analysis/module.h"

/* Whether the file does work when it is run, and nothing shows that it is used in any other way.
 * All that uses its names is then within it. */
bool is_script(Module *module);
bool works_when_run(Module *module);
/* Whether it may be handed, or may import, code that is neither the project's nor that of a known
 * library. Only a script may not. */
bool may_run_strange_code(Module *module);
bool is_in_package(const Module *module);
/* Whether another file imports this one, names it and has the means to load it by name, or loads
 * a file whose name it computes. */
bool is_loaded_by_others(Module *module);
/* Whether a file that may run along with this one turns floating-point warnings into exceptions. */
bool is_trapped_by_others(Module *module);
/* Outside a package: the import that leads to a file that sets the shape, dtype or flags of
 * something, as it might those of an array that it is given; or NULL. */
const Node *import_that_alters_arrays(Module *module);
/* Whether an import may find some other file than the one beside this. */
bool may_import_from_elsewhere(const Module *module);

/* Whether a module-level name may be read from outside the file. Any public one of a library may.
 */
bool is_read_by_others(Symbol *symbol);
/* Whether a file of the project may read it, which is what counts in a port of the whole. */
bool is_read_in_project(Symbol *symbol);
/* Whether it may be assigned from outside, once the module's own statements have run. Any variable
 * of a library may; a function, class or import only if some file of the project does so. */
bool is_set_by_others(Symbol *symbol);
/* Whether that may happen while they are still running. */
bool is_set_meanwhile(Symbol *symbol);
/* Whether a file that this one imports may read it, and so do that while this one is running. */
bool is_read_meanwhile(Symbol *symbol);
/* Whether another file may replace a method or attribute of this name, in a subclass or not. */
bool is_redefined_by_others(Module *module, const char *name);
/* Whether any file of the project has a property of this name. */
bool is_property_elsewhere(Module *module, const char *name);

/* One by one, the other files that import this one, or a package that passes the name on, and call
 * it; then NULL. It may stop short, so it can refute but not prove. Start `place` at 0. Their trees
 * hold only what bears on those calls. */
Module *next_importer_calling(Module *module, const char *name, Among among, size_t *place);
bool is_test_file(const char *path);

#endif
