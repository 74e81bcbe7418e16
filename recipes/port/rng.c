#include "recipes/recipes.h"

static void visit(Finder *finder, Node *statement)
{
    (void)finder;
    (void)statement;
}

const Recipe RR_RNG = {
    {.name = "RR-rng",
     .rules = "R304 N003",
     .title = "Seed and draw as the target can",
     .needs_port = true},
    visit,
};
