/* All the recipes, in the order in which they are applied and committed. */
#ifndef NUMLIFT_RECIPES_REGISTRY_H
#define NUMLIFT_RECIPES_REGISTRY_H

#include "rewrite/engine/engine.h"

extern const Registry ALL_RECIPES;

size_t recipe_count(void);
const struct Recipe *recipe_at(size_t index);
const RecipeInfo *recipe_info(size_t index);

#endif
