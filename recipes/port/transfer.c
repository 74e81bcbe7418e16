#include "recipes/recipes.h"

static void visit(Finder *finder, Node *statement)
{
    (void)finder;
    (void)statement;
}

const Recipe RR_TRANSFER = {
    {.name = "RR-transfer", .rules = "N201 N202 N203", .title = "Move transfers out of loops"},
    visit,
};
