/* Narrows the search for what depends on a change to a few words, and the files that have them. */
#ifndef NUMLIFT_VERIFY_CHANGES_AFFECTED_NAMES_H
#define NUMLIFT_VERIFY_CHANGES_AFFECTED_NAMES_H

#include "verify/changes/references.h"

typedef struct {
    StringSet names; /* whose meaning may have changed, and those that are imported or derived from
                      them */
    FileVersionList files;
} AffectedNames;

AffectedNames affected_names(const Resolver resolvers[2]);

#endif
