/* Where the values of the file that a recipe visits will live, once it is ported. */
#ifndef NUMLIFT_RECIPES_PORT_LOCATIONS_H
#define NUMLIFT_RECIPES_PORT_LOCATIONS_H

#include "rewrite/analysis/location/analysis.h"
#include "rewrite/engine/rewrite.h"

static inline LocationAnalysis *port_locations(const RecipeContext *context, const Node *within)
{
    const PlanOptions *options = context->options;

    return locations_within(
        context->module,
        &(LocationOptions){options->target, options->on_host, options->project, .threads = 1},
        within->span);
}

#endif
