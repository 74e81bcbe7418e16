/* Turns the BEFORE and AFTER of `verify` into two versions of one project. */
#ifndef NUMLIFT_CLI_SIDES_H
#define NUMLIFT_CLI_SIDES_H

#include "cli/options.h"

typedef struct {
    VersionPair pair;
    const char *module;    /* for --run and --call, from the project's root */
    const char *pinned[2]; /* as typed, but a commit's id for a name that can move */
    StringList notes;
} Sides;

bool sides_resolve(Arena *arena, const Options *options, Sides *out, Error *error);

#endif
