/* One text, parsed a function at a time and only when that is first wanted. Threads may share it:
 * each gets a tree of its own. */
#ifndef NUMLIFT_SYNTAX_PIECES_H
#define NUMLIFT_SYNTAX_PIECES_H

#include "rewrite/syntax/outline.h"

typedef struct Pieces Pieces;

/* The text is borrowed. The arena is used through shared_copy, and must outlive the trees. */
Pieces *pieces_new(Arena *arena, Bytes text);
/* For an edited text, of which only the functions that differ will be parsed. It borrows nothing
 * from `earlier`, which may be NULL. The arena is this thread's own. */
Pieces *pieces_edited(Arena *arena, Pieces *earlier, Bytes text);
const Outline *pieces_outline(Pieces *self);

/* `wanted` has a flag for each unit, and the others are left out; NULL wants all. The error is as
 * tree_parse gives it. */
Tree *pieces_tree(Arena *arena, Pieces *self, const bool *wanted, Error *error);
/* From the text as it was written, all at once: what the other ways must agree with. */
Tree *tree_parse_whole(Arena *arena, Bytes text, Error *error);

#endif
