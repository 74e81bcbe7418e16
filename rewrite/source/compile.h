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

/* One child process checks them all; none starts for an empty list. Fails if it gives no answer. */
bool compile_all(Arena *arena, const char *python, CompilationList texts, Error *error);

#endif
