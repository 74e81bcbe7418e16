/* The options for each file of a project whose folders have pyproject.toml files of their own. */
#ifndef NUMLIFT_CLI_SETTINGS_H
#define NUMLIFT_CLI_SETTINGS_H

#include "cli/options.h"

/* Caches by folder, and so is for one thread. */
typedef struct Settings Settings;

Settings *settings_open(Arena *arena, const Options *options);

/* For a real, absolute path. Only the choice of recipes and rules, `check_every` and, outside of a
 * port, the target are meant to be taken from the result. NULL on an error. */
const Options *settings_for(Settings *self, const char *file, Error *error);
bool settings_exclude(Settings *self, const char *file);

#endif
