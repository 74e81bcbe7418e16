/* What code that Numba compiles may call, and still do as the library does. */
#ifndef NUMLIFT_LIBRARY_COMPILED_H
#define NUMLIFT_LIBRARY_COMPILED_H

#include "rewrite/library/api.h"

/* As api_function, with a method that is called through its class. */
const Api *compiled_function(const char *dotted);
/* For a ufunc. */
bool is_compilable(FunctionId id);

typedef enum { NO_STREAM, STREAM_LEGACY = 1, STREAM_GENERATOR = 2, STREAM_PYTHON = 4 } StreamKind;

/* By the name of a generator's class. */
StreamKind stream_named(const char *name);

typedef struct {
    unsigned streams;
    const char *names;
    const char *parameters; /* with `=default` for those that have one */
    /* How one draw is written: see Note in recipes/compile/kernel.h. `{s}` is the stream. */
    const char *form;
    Dtypes gives;
    bool takes_integers;
    bool takes_axes; /* rand(n, m), where the others have `size` */
} CompiledDraw;

/* NULL if there is none. Those that pick from a sequence are not listed. */
const CompiledDraw *compiled_draw(StreamKind stream, const char *name);

#endif
