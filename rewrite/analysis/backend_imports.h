/* A port of several files takes its arrays and helpers from one module of the project. Imports from
 * that are read as imports of the target, so the analysis sees such a file as any other port. */
#ifndef NUMLIFT_ANALYSIS_BACKEND_IMPORTS_H
#define NUMLIFT_ANALYSIS_BACKEND_IMPORTS_H

#include "rewrite/analysis/module.h"
#include "rewrite/library/target.h"

/* In the module, before the target's package in quotes. */
#define BACKEND_MARK "_TARGET = "
/* The variable of a file that hands device arrays to the port's public functions. */
#define DEVICE_FLAG "_ON_DEVICE"
/* The decorator of those. */
#define ADAPTER "accepts_numpy"
/* What the name of an import of one of its helpers starts with. */
#define HELPER_PACKAGE "helper"

/* "array_backend", unless the project has a file of its own by that name. `project` may be NULL. */
const char *backend_name(const SourceList *project);
/* The target of a file that is such a module; else TARGET_NUMPY. */
Target backend_target(SourceText source);

/* Renames the module's imports from it, and sets Module.backend. With no project, the module's
 * name is taken for proof. */
void resolve_backend_imports(Module *module);
/* "_std" or "to_host", if every binding of the symbol imports that helper; else NULL. */
const char *imported_helper(const Symbol *symbol);

#endif
