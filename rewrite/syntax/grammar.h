/* tree-sitter, and the lowering of what it makes. */
#ifndef NUMLIFT_SYNTAX_GRAMMAR_H
#define NUMLIFT_SYNTAX_GRAMMAR_H

#include "rewrite/syntax/tree.h"

/* The first reason why a text has no tree. */
typedef struct {
    const char *cause;
    uint32_t offset;
} Fault;

void fault_note(Fault *self, const char *cause, uint32_t offset);

/* Some of a file's code. */
typedef struct {
    Bytes text;
    const uint32_t *origins; /* for each byte and the end, its offset in the file */
} Excerpt;

/* The module, not yet numbered, in the tree's arena and with spans in the tree's text. Without an
 * excerpt, it parses all of that text and also lists the comments. */
Node *grammar_parse(Tree *tree, const Excerpt *excerpt, Fault *fault);

#endif
