/* A loop that ends once some measure of its arrays is small, and testing that less often. */
#ifndef NUMLIFT_RECIPES_CONVERGENCE_H
#define NUMLIFT_RECIPES_CONVERGENCE_H

#include "recipes/common/measure.h"

typedef struct {
    Measure measure;  /* its user is the test */
    const Node *exit; /* the `if` that leaves the loop; NULL when the test is the loop's own */
} Convergence;

/* `statement` is the loop, or the `if`. */
bool match_convergence(const Node *statement, Convergence *out);
void test_less_often(RecipeContext *context, const Convergence *found);

/* That a few more passes show in nothing but a better answer. Returns the variables that count
 * them, as the statements that update them. */
NodeList require_harmless_passes(Rewrite *self, const Convergence *found);
/* That what the test compares with is a small tolerance, and no threshold of the model's own. */
void require_tolerance(Rewrite *self, const Convergence *found);
/* `if <only counters>: break` */
bool is_cap(const Node *statement, const Node *loop);

#endif
