/* Asks CPython whether texts compile, which runs none of them. Our grammar accepts much that
 * Python does not, such as bad indentation. */
#ifndef NUMLIFT_SOURCE_COMPILE_H
#define NUMLIFT_SOURCE_COMPILE_H

#include "base/error.h"

typedef struct {
    Bytes raw;           /* as it would be stored */
    const char *problem; /* set to "invalid syntax (Python 3.11)", or NULL when it compiles */
    int line;            /* of the problem */
} Compilation;

typedef Vec(Compilation) CompilationList;

typedef struct {
    const char *python;
    size_t threads; /* as for parallel_for */
} Compiler;

/* Python starts once for them all, and not for an empty list. Fails if an answer is missing. */
bool compile_all(Arena *arena, Compiler compiler, CompilationList texts, Error *error);

#endif
