/* Which definition a call certainly runs, and which definitions have no callers but visible ones.
 *
 * A function is *closed* when all its calls can be seen: it is nested, private, or in a script, and
 * its name is only ever called. A class is *final* when the same holds of it, so that it has no
 * subclass, and *closed* when its instances also stay within the file's sight. */
#ifndef NUMLIFT_ANALYSIS_CALL_GRAPH_H
#define NUMLIFT_ANALYSIS_CALL_GRAPH_H

#include "rewrite/analysis/module.h"

typedef struct {
    const Node *function; /* NULL if it cannot be told. It may be in a file that a script imports */
    Node **given;         /* as from match_arguments */
} Invocation;

/* Unlike Callee.function, it allows for subclasses that cannot be seen. `class` is the receiver's,
 * if the caller knows it; else NULL. */
Invocation invocation_of(const Node *call, const Node *class);
/* Whether a name stands for a library's public function, at a time when whoever imported that may
 * have put another in its place. What invocation_of says of a call of it is then only likely. */
bool may_be_patched(const Node *name);
/* The arguments of one of closed_calls. */
Node **arguments_to(const Node *call, const Node *function);

/* Whether its mentions are all its uses. */
bool is_confined(Symbol *symbol);

/* Every call of a closed function, its own included; none for an open one. */
NodeList closed_calls(const Node *function);

/* The final class of which the expression is an instance, by its syntax alone; or NULL. */
const Node *class_of(const Node *expression);
bool is_closed_class(const Node *class);
/* Whether the file stores to any attribute of the same name. */
bool is_ever_stored(const Node *attribute);
/* The function that the class's body defines with this name, or NULL. */
const Node *method_named(const Node *class, const char *name);

/* The module-level variable that a dotted name would be, of a project file beside the importer. */
Symbol *symbol_imported_as(Module *importer, const char *dotted);
/* In a script: the variable of a project file that a name or attribute is imported from, or NULL.
 */
Symbol *imported_symbol(const Node *reference);

#endif
