/* What the source suggests of an operand, for the mends that are made only where a difference can
 * arise. */
#ifndef NUMLIFT_RECIPES_PORT_OPERANDS_H
#define NUMLIFT_RECIPES_PORT_OPERANDS_H

#include "rewrite/analysis/location/location.h"
#include "rewrite/analysis/module.h"
#include "rewrite/library/dtype.h"

/* Proved. `node` may be NULL. */
bool has_dtype(const Node *node, Dtypes dtypes);
bool likely_has_dtype(const Node *node, Dtypes dtypes);
bool likely_has_axes(const Node *node);
/* Only in a file that looks for NaNs, since heeding them costs more passes over the data. */
bool may_have_nan(const Node *node);
bool file_has(const Node *node, const char *text);

/* The sole_value of a name if that stands above it, so that following these comes to an end. */
const Node *earlier_value(const Node *name);
/* Whether the object itself lives on under another name, or in a container. */
bool is_kept(const Node *node);

/* An array of no axes on the target, where NumPy has a scalar. */
bool may_be_scalar(Location value);
bool is_scalar(Location value);

#endif
