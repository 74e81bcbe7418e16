#include "recipes/recipes.h"

static void visit(Finder *finder, Node *statement)
{
    (void)finder;
    (void)statement;
}

const Recipe RR_API = {
    {.name = "RR-api",
     .rules = "R106 R109 N001",
     .title = "Replace what the target lacks",
     .needs_port = true},
    visit,
};
