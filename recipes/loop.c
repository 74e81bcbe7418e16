/* RR-loop: compute on slices, not on one element at a time.
 *
 *     for i in range(1, n - 1):
 *         g[i] = u[i + 1] - u[i - 1]      ->      g[1:-1] = u[2:] - u[:-2]
 *
 * The analysis is in recipes/loops/, and docs/loops.md lists the conditions. */
#include "recipes/loops/vectorise.h"
#include "recipes/recipes.h"

static void visit(Finder *finder, Node *statement)
{
    if (statement->kind == N_FOR && !is_row_loop(statement))
        vectorise(finder, statement);
}

const Recipe RR_LOOP = {
    {.name = "RR-loop", .rules = "R101", .title = "Turn element loops into array expressions"},
    visit,
};
