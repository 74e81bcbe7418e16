/* Rewrites that claim one function or block are made one at a time, with a fresh analysis of the
 * function after each. That is quadratic, so it has a limit. */
#ifndef NUMLIFT_ENGINE_REWRITE_LIMITS_H
#define NUMLIFT_ENGINE_REWRITE_LIMITS_H

#include "rewrite/engine/proposal.h"

/* Declines the proposals of every crowd that is past it. */
void decline_beyond_limits(const RecipeContext *context);

#endif
