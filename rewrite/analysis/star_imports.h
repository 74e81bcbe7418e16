/* Variables that have other values than the file's own statements give them: from `import *`, or
 * as one of Python's own names. The analyses then know nothing of them. */
#ifndef NUMLIFT_ANALYSIS_STAR_IMPORTS_H
#define NUMLIFT_ANALYSIS_STAR_IMPORTS_H

#include "rewrite/analysis/module.h"

/* Any name may be bound there, which matters for those that have a value by then. */
void note_unseen_bindings(Module *module, const Node *place);
/* Once every name is resolved, and the magics are noted. */
void note_star_imports(Module *module);

#endif
