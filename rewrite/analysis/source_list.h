/* The texts of a project, as the analysis is given them. */
#ifndef NUMLIFT_ANALYSIS_SOURCE_LIST_H
#define NUMLIFT_ANALYSIS_SOURCE_LIST_H

#include "base/map.h"
#include "base/text.h"
#include "rewrite/library/target.h"

/* Python text as UTF-8, with a NUL after it and no BOM. Line endings are as in the file. */
typedef struct {
    const char *path; /* from the project's root */
    Bytes text;
} SourceText;

/* Places in SourceList.files. */
typedef Vec(size_t) FileNumbers;

/* Every Python file in the project, asked for or not: any may read a name or call a function. */
typedef struct {
    Vec(SourceText) files;
    Map importers; /* a word to the FileNumbers * that have it in an import */
    const struct ProjectLocations
        *survey; /* for a port: where the project's arrays flow; or NULL */
    Target survey_target;
    struct Digests *digests; /* what is worked out once for each file, and shared by threads */
} SourceList;

/* A zeroed list is empty. The text is borrowed. */
void source_list_add(Arena *arena, SourceList *self, SourceText source);

#endif
