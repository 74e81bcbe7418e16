#include "recipes/registry.h"

#include "recipes/recipes.h"

/* Recipes that remove work come before those that tune what is left. A port comes last, so
 * that everything before it can be verified on NumPy. RR-batch is first, since a loop of solves is
 * also a loop over rows. */
static const Recipe *const RECIPES[] = {
    &RR_BATCH,   &RR_LOOP,     &RR_BROADCAST,     &RR_WHERE, &RR_BUILTIN,  &RR_STACK,
    &RR_RESHAPE, &RR_CONVERGE, &RR_SYNC,          &RR_MASK,  &RR_INPLACE,  &RR_ALLOC,
    &RR_OUT,     &RR_TRANSFER, &RR_COMPILE,       &RR_SCIPY, &RR_ELEMENTS, &RR_RNG,
    &RR_API,     &RR_IMPORT,   &RR_HOST_FALLBACK, &RR_FUSE,  &RR_BACKEND,
};

const Registry ALL_RECIPES = {RECIPES, COUNT_OF(RECIPES)};

size_t recipe_count(void)
{
    return COUNT_OF(RECIPES);
}

const Recipe *recipe_at(size_t index)
{
    return RECIPES[index];
}

const RecipeInfo *recipe_info(size_t index)
{
    return &RECIPES[index]->info;
}
