/* `# numlift: ignore[R201]` comments, which silence rules and hold recipes back. */
#ifndef NUMLIFT_ENGINE_SUPPRESS_H
#define NUMLIFT_ENGINE_SUPPRESS_H

#include "rewrite/engine/engine.h"
#include "rewrite/syntax/tree.h"

typedef struct {
    Span covers;
    StringList names; /* rule codes and recipe names; none for all of them */
} Suppression;

/* A comment that addresses numlift, and makes no sense. */
typedef struct {
    uint32_t offset;
    const char *name; /* an unknown one, where the rest of the comment holds; or NULL */
} Misspelling;

typedef struct {
    Vec(Suppression) all;
    Vec(Misspelling) misspelt;
} Suppressions;

Suppressions *suppressions_of(Arena *arena, const Tree *tree, const Registry *recipes);
/* Adds "a.py:3: this comment has no effect: ..." for each that is misspelt. */
void note_misspelt(Arena *arena, const Suppressions *self, const Tree *tree, const char *path,
                   StringList *notes);

/* `code` is a rule's, or a recipe's name. */
bool is_suppressed(const Suppressions *self, const Node *node, const char *code);
/* Whether any of the text is. */
bool is_span_suppressed(const Suppressions *self, Span span, const char *code);

#endif
