/* Turns the BEFORE and AFTER of `verify` into two versions of one project. */
#ifndef NUMLIFT_DRIVER_VERSIONS_H
#define NUMLIFT_DRIVER_VERSIONS_H

#include "verify/verify.h"

typedef struct {
    const char *before, *after; /* files, folders or revisions, as typed */
    const char *module;         /* as typed, or NULL */
    RunKind run;
} VersionRequest;

typedef struct {
    VersionPair pair;
    const char *module;    /* for --run and --call, from the project's root */
    const char *pinned[2]; /* as typed, but a commit's id for a name that can move */
    StringList notes;
} ResolvedVersions;

bool versions_resolve(Arena *arena, VersionRequest request, ResolvedVersions *out, Error *error);

#endif
