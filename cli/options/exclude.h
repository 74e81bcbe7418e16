/* Patterns for paths, with the meaning that they have in .gitignore. */
#ifndef NUMLIFT_CLI_OPTIONS_EXCLUDE_H
#define NUMLIFT_CLI_OPTIONS_EXCLUDE_H

#include "base/text.h"

/* A pattern with a slash before its end starts from `folder`. Both paths are absolute. */
bool is_excluded(StringList patterns, const char *folder, const char *file);

#endif
