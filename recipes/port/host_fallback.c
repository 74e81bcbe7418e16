#include "recipes/recipes.h"

static void visit(Finder *finder, Node *statement)
{
    (void)finder;
    (void)statement;
}

const Recipe RR_HOST_FALLBACK = {
    {.name = "RR-host-fallback",
     .rules = "R301",
     .title = "Transfer once around loops on the host",
     .needs_port = true},
    visit,
};
