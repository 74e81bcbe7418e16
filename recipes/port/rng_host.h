/* Draws that stay NumPy's own, and whose arrays move to the device afterwards. */
#ifndef NUMLIFT_RECIPES_PORT_RNG_HOST_H
#define NUMLIFT_RECIPES_PORT_RNG_HOST_H

#include "recipes/port/api_library.h"
#include "recipes/port/rng_stream.h"

/* `host_np.random.rand` for `np.random.rand`. */
const char *host_spelling(Library *library, const Node *node);
/* Rewrites one use of a generator of NumPy's, or of its global stream. */
void draw_on_host(Library *library, const Node *use, bool is_global);
/* The same for a call on a generator that may be a `_Random`. */
void draw_through_helper(Library *library, const Node *use);
/* For a script that draws from NumPy's global stream, and never seeds it. */
void keep_unseeded(Library *library, const Stream *stream);
/* The same for an import of Python's `random`. */
void unseed_python(RecipeContext *context, const Node *statement);
/* Proposes that for all of a stream. */
void keep_on_host(RecipeContext *context, const Stream *stream);

#endif
