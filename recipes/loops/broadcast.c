/* RR-broadcast: compute on all rows or columns at once.
 *
 *     for r in range(rows):
 *         out[r, :] = a[r, :] * gain[r]   ->      out[:] = a * gain[:, None]
 *
 * A nest is RR-loop's even if it has rows in it, because that recipe comes first, and would
 * otherwise settle for the inner loops. */
#include "recipes/loops/vectorise.h"
#include "recipes/recipes.h"
#include "recipes/registry.h"

static bool is_selected(const RecipeContext *context, const char *name)
{
    for (size_t i = 0; i < recipe_count(); i++)
        if (text_equal(recipe_info(i)->name, name))
            return context->options->recipes >> i & 1;
    return false;
}

static void visit(RecipeContext *context, Node *statement)
{
    if (statement->kind == N_FOR &&
        (is_row_loop(statement) || (has_inner_loop(statement) && !is_selected(context, "RR-loop"))))
        vectorise(context, statement);
}

const Recipe RR_BROADCAST = {
    {.name = "RR-broadcast",
     .rules = "R101",
     .title = "Broadcast over rows and columns",
     .why = "A loop over rows or columns makes a small call for each. Broadcasting makes one.",
     .before = "import numpy as np\n"
               "a, gain = np.ones((50, 20)), np.linspace(1.0, 2.0, 50)\n"
               "out = np.empty((50, 20))\n"
               "for r in range(50):\n"
               "    out[r, :] = a[r, :] * gain[r]\n"
               "print(out.sum())\n",
     .after = "import numpy as np\n"
              "a, gain = np.ones((50, 20)), np.linspace(1.0, 2.0, 50)\n"
              "out = np.empty((50, 20))\n"
              "out[:] = a * gain[:, None]\n"
              "print(out.sum())\n",
     .needs = "RR-loop's conditions hold.\n"
              "The rank of every array is known.\n"
              "The temporaries are not much larger than the arrays.\n"},
    visit};
