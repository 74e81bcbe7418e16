#ifndef NUMLIFT_VERIFY_CHANGES_DEAD_NAMES_H
#define NUMLIFT_VERIFY_CHANGES_DEAD_NAMES_H

#include "verify/changes/hunks.h"

/* The module-level names that outlive the changed code, but are nobody's result. */
StringList find_dead_names(Arena *arena, const FileVersion *old, HunkList hunks);

#endif
