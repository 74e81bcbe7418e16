/* NumPy's distributions, and how to draw from each on the target. */
#ifndef NUMLIFT_RECIPES_PORT_RNG_DRAWS_H
#define NUMLIFT_RECIPES_PORT_RNG_DRAWS_H

#include "recipes/port/api_library.h"
#include "recipes/port/rng_stream.h"
#include "rewrite/library/distributions.h"

/* A call that has been matched with its distribution's parameters. */
typedef struct {
    const struct Distribution *distribution; /* NULL if it could not be */
    const Node *call;
    const Node *parameters[MAX_PARAMETERS]; /* NULL where left out */
    const char *size;                       /* as one argument; NULL for a single number */
    const Node *dtype, *out;
} Draw;

Draw draw_of(const Node *use);
/* Whether the source shows that every parameter is one of these kinds. */
bool draw_takes_only(const Draw *self, unsigned kinds);
/* Whether one expression on the target's own generator makes it. */
bool draw_suits_device(const Draw *self, Target target);
/* Writes that expression, and says whether it differs. `generator` is NULL to keep the receiver. */
bool draw_on_device(const Draw *self, Library *library, Target target, const char *generator);

/* The methods that let `_Random` make the project's draws on the device. May be empty. */
const char *device_methods(Module *module, Target target);

#endif
