/* What the rest of numlift may ask about RR-api and RR-rng. */
#ifndef NUMLIFT_RECIPES_PORT_API_H
#define NUMLIFT_RECIPES_PORT_API_H

#include "rewrite/analysis/gaps.h"

/* "RR-api" or "RR-rng" if that recipe has an equivalent for the gap that gap_at finds at the node,
 * in the form that it has there; else NULL. Its conditions on values may still fail. */
const char *recipe_for_gap(Target target, const Node *node);

#endif
