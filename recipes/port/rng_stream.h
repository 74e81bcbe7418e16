/* A source of random numbers, and all that draws from it. */
#ifndef NUMLIFT_RECIPES_PORT_RNG_STREAM_H
#define NUMLIFT_RECIPES_PORT_RNG_STREAM_H

#include "rewrite/engine/rewrite.h"

typedef struct {
    const Node *origin; /* the call that makes it; NULL for NumPy's global stream */
    bool is_legacy;     /* that one, or a RandomState */
    NodeList uses;      /* each `rng.normal` or `np.random.seed`, called or not, in source order */
    bool escapes;       /* there may be other uses */
    bool is_in_attribute;
    const Node *library_call; /* one that is given the generator itself, or NULL */
} Stream;

/* "normal" for `np.random.normal`, under any import; "" for the module itself; else NULL. */
const char *random_name(Target target, const Node *node);
/* Whether the node is a use of the global stream. */
bool is_global_draw(Target target, const Node *node);

Stream global_stream(RecipeContext *context);
Stream stream_made_by(RecipeContext *context, const Node *origin);

/* The function or method that a use names, and the call of it or NULL. */
const char *use_name(const Node *use);
const Node *use_call(const Node *use);
/* `seed`, `get_state` and the like. */
bool touches_state(const Node *use);
/* Or `node`, if that comes first. A function that draws may stand above its generator. */
const Node *earliest_use(const Stream *stream, const Node *node);

/* Whether a library that the file imports may draw from NumPy's global stream. */
bool libraries_may_draw(const Module *module);
/* Whether some file of the project may call a function or method of this name. */
bool project_calls(const Module *module, const char *name);
/* Whether the file's port will choose its array package when it starts, as a project's does. */
bool may_run_on_numpy(Module *module);
/* Whether some file tests for NumPy's classes of generator. */
bool project_tests_generators(const Module *module);

#endif
