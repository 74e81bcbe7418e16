/* Which draws are worth making on the device: those of arrays, in loops. A wrong answer costs time
 * or a seed's numbers, and never a distribution, so the likely policy will do. */
#ifndef NUMLIFT_RECIPES_PORT_RNG_HEAT_H
#define NUMLIFT_RECIPES_PORT_RNG_HEAT_H

#include "recipes/port/rng_stream.h"

bool is_worth_device(const Node *use);
/* A draw of an array that no loop repeats. */
bool is_starting_draw(const Node *use);

/* Whether the project has a draw of this name that is worth it, from any stream. These two go by
 * the original texts, so that every file gets the same answer. */
bool project_repeats_draw(Module *module, const char *name);
/* Whether it has any from the global stream. */
bool project_repeats_global_draw(Module *module);

#endif
