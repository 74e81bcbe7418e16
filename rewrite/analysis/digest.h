/* What is worked out about each of a project's files, once, on first need and for all threads. */
#ifndef NUMLIFT_ANALYSIS_DIGEST_H
#define NUMLIFT_ANALYSIS_DIGEST_H

#include "rewrite/analysis/mentions.h"
#include "rewrite/analysis/source_list.h"
#include "rewrite/analysis/words.h"
#include "rewrite/syntax/pieces.h"

typedef struct Digest Digest;

/* For the file that was last added to the list. */
void digest_add(Arena *arena, SourceList *project);
Digest *digest_at(const SourceList *project, size_t file);
/* The first with that path, or NULL. `project` may be NULL. */
Digest *digest_find(const SourceList *project, const char *path);

/* Whether `ask` holds for any of the files. It is worked out once, for all threads. */
bool source_list_any(const SourceList *project, bool (*ask)(Bytes text));

Bytes digest_text(const Digest *self);
const Outline *digest_outline(Digest *self);
/* These two are as in words.h. */
bool digest_has_trait(Digest *self, unsigned trait);
unsigned digest_uses(Digest *self, Word word);

/* The tree of the file's text, or of an edited version. `self` may be NULL. */
Tree *digest_tree(Arena *arena, Digest *self, Bytes text, Error *error);

/* The same for a text that may be one of the project's. `project` may be NULL. */
Tree *source_tree(Arena *arena, const SourceList *project, SourceText source, Error *error);
/* The same project, but source_tree leaves out of its files' own texts the functions in which no
 * recipe could find a site. A plan made with it tells whether a real one would rewrite anything. */
SourceList source_list_skimming(Arena *arena, const SourceList *project);

/* The functions that bear on the calls of `name`: the ones that make one, their callers in turn,
 * and what all of those call. False if there is no such call. */
bool digest_slice_calling(Arena *arena, Digest *self, const char *name, Among among, Slice *out);
bool slice_covers(Slice self, Slice other);
/* NULL if it cannot be parsed. */
Tree *digest_slice_tree(Arena *arena, Digest *self, Slice slice);

#endif
