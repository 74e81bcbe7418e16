/* `# numlift: ignore[R201]` comments, which silence rules and hold recipes back. */
#ifndef NUMLIFT_REWRITE_SUPPRESS_H
#define NUMLIFT_REWRITE_SUPPRESS_H

#include "rewrite/syntax/tree.h"

typedef struct {
    Span covers;
    StringList names; /* rule codes and recipe names; none for all of them */
} Suppression;

typedef struct {
    Vec(Suppression) all;
    Vec(uint32_t) misspelt; /* the offsets of comments that address numlift and make no sense */
} Suppressions;

Suppressions *suppressions_of(Arena *arena, const Tree *tree);
/* Adds "a.py:3: this comment has no effect: ..." for each that is misspelt. */
void note_misspelt(Arena *arena, const Suppressions *self, const Tree *tree, const char *path,
                   StringList *notes);

/* `code` is a rule's, or a recipe's name. */
bool is_suppressed(const Suppressions *self, const Node *node, const char *code);
/* Whether any of the text is. */
bool is_span_suppressed(const Suppressions *self, Span span, const char *code);

#endif
