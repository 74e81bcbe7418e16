#ifndef NUMLIFT_RECIPES_PORT_SCIPY_SPARSE_H
#define NUMLIFT_RECIPES_PORT_SCIPY_SPARSE_H

#include "rewrite/engine/rewrite.h"

/* For CuPy: proposes to wrap the value, if it is a sparse matrix that loops only multiply by. */
void move_sparse_matrix(RecipeContext *context, const Node *assignment);
/* Whether the source suggests that it is one of SciPy's. */
bool is_sparse_matrix(const Node *value);

#endif
