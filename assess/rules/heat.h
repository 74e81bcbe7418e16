/* Whether code runs again and again. This is stricter than is_hot, which may find too much: it
 * leaves out loops over axes, error paths, set-up, and what runs only on every N-th pass. */
#ifndef NUMLIFT_ASSESS_HEAT_H
#define NUMLIFT_ASSESS_HEAT_H

#include "assess/rules/passes.h"

typedef struct Heat {
    const Node *loop; /* the innermost, perhaps in another function or file; NULL if not hot */
    const Node *call; /* by which the node's function is hot; NULL if the loop is its own */
} Heat;

/* Whether `part` of its parent seldom runs, however often the parent does. */
bool is_cold_part(const Node *part);
/* Under a debugging switch, or in the making of an error. */
bool is_diagnostic(const Node *node);
/* Whether it is a branch that ends in `break`. */
bool leaves_loop(const Node *node);
/* The kind of a block's last statement. */
NodeKind last_kind(const Node *block);

/* A collection that nothing is known of holds axes, options or constraints as often as not. That
 * is too little to call whole functions hot. */
bool is_surely_long(const Node *loop);

Heat heat_of(const Node *node);
bool is_repeated(const Node *node);
/* By a loop of its own file, which is much cheaper to tell. */
Heat nearby_heat_of(const Node *node);
bool is_repeated_nearby(const Node *node);
/* Whether the array that a hot expression gives has the same shape on every pass, or a number the
 * same value. */
bool is_steady(const Node *expression);

#endif
