/* The project's Python files, read once: those to rewrite, and those that may use them.
 * The project is the repository around the current folder, or else that folder. */
#ifndef NUMLIFT_SOURCE_PROJECT_H
#define NUMLIFT_SOURCE_PROJECT_H

#include "rewrite/git/repository.h"
#include "rewrite/source/encoding.h"
#include "rewrite/source/notebook.h"

typedef struct {
    const char *absolute;
    const char *path;  /* from the root; starts with "../" for a file outside the project */
    const char *shown; /* from the current folder */
    Bytes raw;
    Bytes text; /* decoded, or a notebook's script; as raw where neither is possible */
    Encoding encoding;
    Notebook *notebook;  /* or NULL */
    const char *problem; /* why it cannot be read or decoded, starting with its name; or NULL */
    bool requested;      /* it is to be rewritten */
    bool named;          /* it was given as a PATH itself */
    bool is_new;         /* numlift is to create it */
    bool foreign;        /* outside the project, or in an environment or an ignored folder */
} SourceFile;

typedef struct {
    Arena *arena;
    const char *root, *cwd;  /* real and absolute */
    Repository *repository;  /* or NULL */
    Vec(SourceFile *) files; /* by path */
    size_t excluded;         /* files under the PATHs that a pattern left out */
    StringList notes;        /* what the PATHs hold that is passed over */
} Project;

typedef struct {
    StringList paths; /* as typed; none means the current folder */
    /* Whether a file that was found in a folder is only read, not rewritten. May be NULL. */
    bool (*excludes)(const SourceFile *file, const void *data);
    const void *excludes_data;
    bool excludes_named; /* it is also asked about files that are given as PATHs */
    /* With this name, the PATH "-" stands for a file of that name that holds `input`. */
    const char *input_path;
    Bytes input;
    /* When every PATH is a file, open no repository, and in a large project read only their
     * folders. The analysis then misses callers, so nothing may be rewritten from it. */
    bool nearby_is_enough;
} ProjectRequest;

/* Call project_close afterwards, even if this fails. No paths means the current folder. */
bool project_open(Arena *arena, StringList paths, Project *out, Error *error);
bool project_open_with(Arena *arena, const ProjectRequest *request, Project *out, Error *error);
void project_close(Project *self);

/* A file of the project with other bytes than the disk has, such as those in HEAD. */
SourceFile *project_other_version(const Project *self, const char *path, Bytes raw);

bool source_is_outside(const SourceFile *self);
/* A version of the file's text, as the bytes to store. */
bool source_encode(Arena *arena, const SourceFile *self, Bytes text, Bytes *raw);

/* These take a line of the file's text, which for a notebook is not what its author sees. */

Place source_place(const SourceFile *self, int line);
/* "a.py:7" or "a.ipynb:cell 3:7", under the given name. */
const char *source_label(Arena *arena, const SourceFile *self, const char *name, int line);
/* The line as its author wrote it, without its ending. */
const char *source_line(Arena *arena, const SourceFile *self, int line);
/* The line of the stored file: for a notebook, of its JSON. */
int source_stored_line(const SourceFile *self, int line);
/* The sentence with each "line 9" and "PATH:9" of this file put in terms of cells. */
const char *source_relabel(Arena *arena, const SourceFile *self, const char *sentence);

/* The way from one real, absolute path to another. */
const char *path_relative(Arena *arena, const char *from, const char *to);

#endif
