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

/* Answers that depend on the files' texts alone, kept for all threads and all versions of a file.
 * NULL when there is none yet. `project` may be NULL. */
const void *source_list_recall(const SourceList *project, const char *question);
void source_list_remember(const SourceList *project, const char *question, const void *answer,
                          size_t size);
/* Whether `ask` holds for any of the files. The answer is kept in that way. */
bool source_list_any(const SourceList *project, const char *question, bool (*ask)(Bytes text));
/* One trait of words.h. `project` may be NULL. */
FileNumbers files_with_trait(const SourceList *project, unsigned trait);

Bytes digest_text(const Digest *self);
const Outline *digest_outline(Digest *self);
/* As in words.h. */
unsigned digest_uses(Digest *self, Word word);

/* NULL for NULL. */
Pieces *digest_pieces(const Digest *self);

/* The tree of a text that may be one of the project's. `project` may be NULL. */
Tree *source_tree(Arena *arena, const SourceList *project, SourceText source, Error *error);
/* The same project, but source_tree leaves out of its files' own texts the functions in which no
 * recipe could find a site. A plan made with it tells whether a real one would rewrite anything. */
SourceList source_list_skimming(Arena *arena, const SourceList *project);

/* The same project with other texts for some files: `texts` maps their paths to Bytes *. What is
 * known of the project as a whole, such as who imports whom, is taken to hold still. */
SourceList *source_list_with(Arena *arena, const SourceList *project, const Map *texts);

/* The functions that bear on the calls of `name`: the ones that make one, their callers in turn,
 * and what all of those call. False if there is no such call. */
bool digest_slice_calling(Arena *arena, Digest *self, const char *name, Among among, Slice *out);
bool slice_covers(Slice self, Slice other);
/* NULL if it cannot be parsed. */
Tree *digest_slice_tree(Arena *arena, Digest *self, Slice slice);

#endif
