/* Finds the source line behind a variable or a printed line, in the new text: "sim.py:12". */
#ifndef NUMLIFT_VERIFY_CHANGES_LOCATOR_H
#define NUMLIFT_VERIFY_CHANGES_LOCATOR_H

#include "verify/changes/survey.h"

/* The last changed statement that writes it, or else the last that does; or NULL. `scope` is a
 * qualified name, or "" for the module. The file need not be a changed one. */
const char *locate_variable(const Survey *survey, const char *path, const char *scope,
                            const char *variable);
/* NULL unless exactly one statement of the changed files seems to print it. */
const char *locate_printed(const Survey *survey, const char *line);

#endif
