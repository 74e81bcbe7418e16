/* RR-converge: test for convergence every N passes, so that the host seldom waits for the device.
 *
 *                                         passes = 0
 *     while np.abs(r).max() > tol:   ->   while passes % 10 != 0 or np.abs(r).max() > tol:
 *         ...                                 passes += 1
 *                                             ...
 *
 * A test by way of float(), .item() or allclose is RR-sync's.
 */
#include "recipes/common/convergence.h"
#include "recipes/recipes.h"

static void visit(Finder *finder, Node *statement)
{
    Convergence found;

    if (match_convergence(statement, &found) && !found.measure.converts)
        test_less_often(finder, &found);
}

const Recipe RR_CONVERGE = {
    {.name = "RR-converge", .rules = "R105", .title = "Test for convergence less often"},
    visit,
};
