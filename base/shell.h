/* Commands for the user to type. */
#ifndef NUMLIFT_BASE_SHELL_H
#define NUMLIFT_BASE_SHELL_H

#include "base/text.h"

/* As one word of a POSIX shell, in quotes only if it needs them. */
const char *shell_quote(Arena *arena, const char *word);

#endif
