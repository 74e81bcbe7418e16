/* Compares files of bare numbers, as `tofile` writes them, which do not say what they hold. */
#ifndef NUMLIFT_VERIFY_JUDGE_RAW_FILES_H
#define NUMLIFT_VERIFY_JUDGE_RAW_FILES_H

#include "verify/judge/judge.h"

/* Adds to the findings and returns true, if the two can be read as floats that rounding may have
 * set apart. `twins` has NULL for a run that lacks the file. */
bool raw_files_compare(Judge *self, const char *name, const char *old, const char *new,
                       const char *const twins[TWINS]);

#endif
