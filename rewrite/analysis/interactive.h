/* What IPython adds to a module: magics, which reach names from within strings; the history of
 * displayed values; and cells, which may be run again. */
#ifndef NUMLIFT_ANALYSIS_INTERACTIVE_H
#define NUMLIFT_ANALYSIS_INTERACTIVE_H

#include "rewrite/analysis/module.h"

/* Once every name is resolved. */
void note_interactive_uses(Module *module);

/* Whether a top-level statement is the first of a cell. */
bool opens_cell(const Node *statement, const Node *previous);

#endif
