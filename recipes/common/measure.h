/* A number that a loop works out from its arrays, and for which the host must wait on every pass.
 */
#ifndef NUMLIFT_RECIPES_MEASURE_H
#define NUMLIFT_RECIPES_MEASURE_H

#include "rewrite/engine/rewrite.h"

typedef struct {
    const Node *loop;
    const Node *user;  /* the expression that needs the number */
    const Node *array; /* what the first reduction is taken of */
    NodeList feeders;  /* the loop's own statements that compute it for the user, in order */
    bool is_inline;    /* the user has a reduction of its own */
    bool converts;     /* by float(), .item() or the like */
} Measure;

/* Whether `user`, directly or through variables that the loop's body assigns, reduces an array. */
bool match_measure(const Node *loop, const Node *user, Measure *out);
bool has_reduction(const Node *expression);
/* The statement of the loop's own body that alone assigns to the name in the loop; else NULL. */
const Node *sole_assignment(const Node *loop, const Node *name);

/* That nothing but the user reads the feeders' values, and that skipping them changes nothing else.
 */
void require_private_measure(Rewrite *self, const Measure *measure);
/* Puts the feeders under `if condition:`, and with them `statement` if it comes straight after the
 * last. Returns whether it does. `statement` may be NULL. */
bool guard_feeders(Rewrite *self, const Measure *measure, const Node *statement,
                   const char *condition);

/* The variable of `for k in range(...)`, if it counts in ones from a literal; else NULL. */
const Node *pass_number(const Node *loop);
/* For such a loop: true on its first pass and every `period`-th from there, and on its last. */
const char *periodic_test(const Node *loop, int period, bool also_last);
/* Whether its bound can be read again in the loop, to find the last pass. */
bool has_steady_bound(const Node *loop);

/* Whether the loop, on the face of it, assigns or writes to anything that the expression reads. */
bool is_changed_in(const Node *loop, const Node *expression);

#endif
