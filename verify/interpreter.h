/* Which Python a RUN starts. Only verify/ sees this. */
#ifndef NUMLIFT_VERIFY_INTERPRETER_H
#define NUMLIFT_VERIFY_INTERPRETER_H

#include "verify/verify.h"

/* As a command: a name on PATH, or a path from the current folder. NULL when only running the
 * command can tell, as for `make` or a shell script. */
const char *interpreter_of(Arena *arena, const RunOptions *options);

#endif
