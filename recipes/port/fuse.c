#include "recipes/recipes.h"

static void visit(Finder *finder, Node *statement)
{
    (void)finder;
    (void)statement;
}

const Recipe RR_FUSE = {
    {.name = "RR-fuse", .rules = "N103", .title = "Fuse elementwise chains into one kernel"},
    visit,
};
