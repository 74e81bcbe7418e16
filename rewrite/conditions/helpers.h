/* The Python functions that guards call. A rewritten file carries those that it needs. */
#ifndef NUMLIFT_CONDITIONS_HELPERS_H
#define NUMLIFT_CONDITIONS_HELPERS_H

#include "rewrite/conditions/term.h"
#include "rewrite/library/target.h"

/* For a file whose arrays are the runtime's. A tab stands for one level of indentation.
 * NULL if the file hides a builtin that it needs. */
const char *guard_helper_text(GuardHelper helper, Target runtime, const Spelling *spelling);

#endif
