/* Turns --select and --ignore into a set of recipes. */
#ifndef NUMLIFT_CLI_SELECTION_H
#define NUMLIFT_CLI_SELECTION_H

#include "base/error.h"

/* Each list holds the flag's values, themselves comma-separated. `notes` gains a line for the
 * catalogue's names that no recipe answers to yet. */
bool selection_resolve(Arena *arena, StringList select, StringList ignore, uint32_t *recipes,
                       StringList *notes, Error *error);

#endif
