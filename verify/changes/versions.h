/* The old and the new version of each changed file. */
#ifndef NUMLIFT_VERIFY_CHANGES_VERSIONS_H
#define NUMLIFT_VERIFY_CHANGES_VERSIONS_H

#include "base/string_set.h"
#include "verify/changes/outline.h"
#include "verify/changes/survey.h"

/* One that is lacking, or cannot be read as Python, is empty. */
typedef struct {
    Module *module;
    StatementOutline outline;
    bool exists;
    const char *problem; /* why it cannot be read, starting with its name; or NULL */
} FileVersion;

typedef Vec(const FileVersion *) FileVersionList;

typedef struct FilePair {
    const char *path;
    FileVersion sides[2];
    bool is_python;
} FilePair;

#define each_side(side) for (Side side = SIDE_OLD; (side) <= SIDE_NEW; (side)++)

/* Fills in the survey's files. Fails if CPython rejects one. */
bool versions_read(Survey *survey, Error *error);
/* NULL for a file that has not changed. */
const FilePair *changed_pair(const Survey *survey, const char *path);
/* The whole project. */
const Version *project_version(const Survey *survey, Side side);
/* Any file, changed or not. */
const FileVersion *file_version(const Survey *survey, Side side, const char *path);
/* The new version's Python files that have changed, or that may hold one of the words. */
FileVersionList files_with_words(const Survey *survey, StringList words);
/* "b" for a/b.py. */
const char *module_word(Arena *arena, const char *path);
/* Whether one of its imports has that word. */
bool may_import(Arena *arena, const Module *module, const char *path);

#endif
