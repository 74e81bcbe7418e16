/* What the source suggests of an operand, for the mends that are made only where a difference can
 * arise. */
#ifndef NUMLIFT_RECIPES_PORT_OPERANDS_H
#define NUMLIFT_RECIPES_PORT_OPERANDS_H

#include "rewrite/analysis/location/analysis.h"
#include "rewrite/analysis/module.h"
#include "rewrite/library/dtype.h"

/* Proved. `node` may be NULL. */
bool has_dtype(const Node *node, Dtypes dtypes);
bool likely_has_dtype(const Node *node, Dtypes dtypes);
/* Floats or complex numbers, whatever its operands are. */
bool is_inexact(const Node *node);
bool likely_has_axes(const Node *node);
bool may_have_nan(const Node *node);
bool file_has(const Node *node, const char *text);

bool is_mask(const Node *index);
/* A list or an array with axes, which may be a mask. */
bool may_be_index_array(const LocationAnalysis *locations, const Node *index);

/* A subscript with such an index, whose load is a copy. */
bool picks_by_array(const LocationAnalysis *locations, const Node *node);
/* What a call of that row is given for `out`, by name or by place; or NULL. */
const Node *output_argument(const Node *call, const Api *row);

/* Those that `check` and a port both ask. */
bool catches_index_errors(const Node *node);
bool asks_for_float_errors(const Node *call);
bool imports_numpy_by_name(const Node *call);
/* `getattr(np, name)` or the like, which is then called; or `eval` of text that may name NumPy. */
bool calls_numpy_by_name(const Node *call);

/* The sole_value of a name if that stands above it, so that following these comes to an end. */
const Node *earlier_value(const Node *name);
/* Whether the object itself lives on under another name, or in a container. */
bool is_kept(const Node *node);

/* An array of no axes on the target, where NumPy has a scalar. */
bool may_be_scalar(Location value);
bool is_scalar(Location value);
/* A variable that starts as a number, may stay one, and is kept. `old` is its value. */
bool is_shared_total(const Node *target, Location old);

#endif
