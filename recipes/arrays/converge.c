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

static void visit(RecipeContext *context, Node *statement)
{
    Convergence found;

    if (match_convergence(statement, &found) && !found.measure.converts)
        test_less_often(context, &found);
}

const Recipe RR_CONVERGE = {
    {.name = "RR-converge",
     .rules = "R105",
     .title = "Test for convergence less often",
     .why = "A test of convergence makes the host wait for the device. Testing every N passes lets "
            "the work queue up.",
     .before = "import numpy as np\n"
               "r = np.ones(100)\n"
               "while np.abs(r).max() > 1e-12:\n"
               "    r *= 0.5\n"
               "print(r.max() < 1e-12)\n",
     .after = "import numpy as np\n"
              "r = np.ones(100)\n"
              "passes = 0\n"
              "while passes % 10 != 0 or np.abs(r).max() > 1e-12:\n"
              "    passes += 1\n"
              "    r *= 0.5\n"
              "print(r.max() < 1e-12)\n",
     .needs = "Needs --check-every N, here 10, since up to N - 1 more passes move the answer by "
              "about the solver's tolerance.\n"
              "The test compares with a tolerance, and its value only ends the loop.\n"
              "No counter, clock, output or random state shows the extra passes.\n"
              "Nothing in the loop divides by what vanishes at the solution.\n"},
    visit};
