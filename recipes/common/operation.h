/* An operator or NumPy call that can be told where to put its result. */
#ifndef NUMLIFT_RECIPES_OPERATION_H
#define NUMLIFT_RECIPES_OPERATION_H

#include "rewrite/engine/rewrite.h"

typedef struct {
    const Node *node;
    FunctionId function;
    const Node *operands[2];
    size_t count;
    bool elementwise;
} Operation;

bool match_operation(const Node *node, Operation *out);

/* That NumPy itself carries it out, and that the target runtime takes `out=` for it. */
void require_numpy_operation(Rewrite *self, RecipeContext *context, const Node *statement,
                             Operation operation);
/* That writing to `target` cannot disturb an operand that has yet to be read. If
 * `is_owned`, the target's array is known to be reached by no other name. */
void require_no_overlap(Rewrite *self, const Node *statement, Operation operation,
                        const Node *target, bool is_owned);

/* The call, to be written at `column`. */
const char *operation_into(Rewrite *self, Operation operation, const char *out, int column);

#endif
