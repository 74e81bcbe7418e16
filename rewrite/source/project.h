/* The project's Python files, read once: those to rewrite, and those that may use them.
 * The project is the repository around the current folder, or else that folder. */
#ifndef NUMLIFT_SOURCE_PROJECT_H
#define NUMLIFT_SOURCE_PROJECT_H

#include "rewrite/git/repository.h"
#include "rewrite/source/encoding.h"

typedef struct {
    const char *absolute;
    const char *path;  /* from the root; starts with "../" for a file outside the project */
    const char *shown; /* from the current folder */
    Bytes raw;
    Bytes text; /* decoded, or as raw where that is impossible */
    Encoding encoding;
    const char *problem; /* why it cannot be read or decoded, starting with its name; or NULL */
    bool requested;      /* it is to be rewritten */
    bool named;          /* and was given as a PATH itself */
    bool foreign;        /* outside the project, or in an environment or an ignored folder */
} SourceFile;

typedef struct {
    Arena *arena;
    const char *root, *cwd;  /* real and absolute */
    Repository *repository;  /* or NULL */
    Vec(SourceFile *) files; /* by path */
    StringList notes;        /* what the PATHs hold that is passed over */
} Project;

/* Call project_close afterwards, even if this fails. No paths means the current folder. */
bool project_open(Arena *arena, StringList paths, Project *out, Error *error);
void project_close(Project *self);

/* A file of the project with other bytes than the disk has, such as those in HEAD. */
SourceFile *project_other_version(const Project *self, const char *path, Bytes raw);

bool source_is_outside(const SourceFile *self);

/* The way from one real, absolute path to another. */
const char *path_relative(Arena *arena, const char *from, const char *to);

#endif
