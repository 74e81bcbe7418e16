/* Memory that the program shares with a library's object. A conversion copies, so after a port a
 * store on one side no longer shows on the other. `check` and a port both ask. */
#ifndef NUMLIFT_RECIPES_PORT_BORROWED_H
#define NUMLIFT_RECIPES_PORT_BORROWED_H

#include "rewrite/analysis/module.h"

/* The object whose own array this attribute, item or call may be, if that is a library's; or NULL.
 */
const Node *lender_of(const Node *part);
/* Whether the lender stays in use, and a store may go through it or through `value`, which is the
 * part or a copy of it. */
bool is_written_part(const Node *part, const Node *value);
/* The array that this call of a library may keep, and that is written to while the result is in
 * use; or NULL. */
const Node *kept_and_written(const Node *call);

#endif
