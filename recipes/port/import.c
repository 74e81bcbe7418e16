#include "recipes/recipes.h"

static void visit(Finder *finder, Node *statement)
{
    (void)finder;
    (void)statement;
}

const Recipe RR_IMPORT = {
    {.name = "RR-import",
     .rules = "N005",
     .title = "Import the target in place of NumPy",
     .needs_port = true},
    visit,
};
