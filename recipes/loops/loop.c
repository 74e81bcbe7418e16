/* RR-loop: compute on slices, not on one element at a time.
 *
 *     for i in range(1, n - 1):
 *         g[i] = u[i + 1] - u[i - 1]      ->      g[1:-1] = u[2:] - u[:-2]
 *
 * The analysis is in recipes/loops/, and docs/speed-up.md says what it takes. */
#include "recipes/loops/vectorise.h"
#include "recipes/recipes.h"

static void visit(RecipeContext *context, Node *statement)
{
    if (statement->kind != N_FOR)
        vectorise_comprehension(context, statement);
    else if (!is_row_loop(statement))
        vectorise(context, statement);
}

const Recipe RR_LOOP = {
    {.name = "RR-loop",
     .rules = "R101",
     .title = "Turn element loops into array expressions",
     .why = "An element loop spends its time in Python, and on a GPU in one transfer for each "
            "element. The same arithmetic on slices is a few calls.",
     .before = "import numpy as np\n"
               "u = np.linspace(0.0, 1.0, 100) ** 2\n"
               "g = np.zeros(100)\n"
               "for i in range(1, 99):\n"
               "    g[i] = u[i + 1] - u[i - 1]\n"
               "print(g.sum())\n",
     .after = "import numpy as np\n"
              "u = np.linspace(0.0, 1.0, 100) ** 2\n"
              "g = np.zeros(100)\n"
              "g[1:99] = u[2:] - u[:-2]\n"
              "print(g.sum())\n",
     .needs = "No pass depends on an earlier one, and arrays that are written overlap no others.\n"
              "Indices stay in bounds and do not wrap.\n"
              "The scalar temporaries are not needed after the loop.\n"
              "Nothing leaves the loop early.\n"
              "Start values and dtypes are kept.\n"},
    visit};
