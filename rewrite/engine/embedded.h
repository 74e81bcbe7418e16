/* Python that numlift carries, and of which a program is given the definitions that it needs. */
#ifndef NUMLIFT_ENGINE_EMBEDDED_H
#define NUMLIFT_ENGINE_EMBEDDED_H

#include "rewrite/analysis/module.h"

/* Start one as `static Embedded helpers = {.source = TEXT};`. Its index is kept to the end. */
typedef struct {
    const char *source; /* indented by four spaces, with two blank lines after each definition */
    Arena *arena;
    Map definitions;
} Embedded;

/* A function or class, with its decorator if it has one; NULL if there is none of that name. */
const char *embedded_definition(Embedded *self, const char *name);

typedef struct {
    Arena *arena;
    const char *mark;   /* a comment for the line that opens the definition */
    const char *indent; /* for one level */
    /* What to write for a name that is no attribute or keyword. `after` is the text that follows.
     */
    const char *(*spell)(void *data, const char *word, const char *after);
    void *data;
} Respelling;

/* The text of a definition, as one file must have it. */
const char *respelled(const Respelling *self, const char *text);

/* A name like `wanted` that is nowhere in the file. */
const char *unused_name(const Module *module, const char *wanted);

#endif
