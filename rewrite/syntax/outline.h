/* What can be told from strings, brackets and indentation alone: where a file's functions lie, so
 * that each can be parsed by itself or not at all, and which bytes the grammar need not see. */
#ifndef NUMLIFT_SYNTAX_OUTLINE_H
#define NUMLIFT_SYNTAX_OUTLINE_H

#include "rewrite/syntax/grammar.h"

/* A function or method that is inside no other. */
typedef struct {
    Span span; /* from its first decorator to its last token */
    Span name; /* by which it is called: for __init__, its class's */
} Unit;

typedef struct {
    Vec(Unit) units;
    CommentList comments;
    OffsetList line_starts;
    bool is_sure; /* or else only `line_starts` holds, and the grammar gets the text as it is */
    Fault fault;  /* what CPython would refuse too, and the grammar might not */
} Outline;

Outline outline_of(Arena *arena, Bytes text);

static inline int bracket_step(char byte)
{
    return (byte == '(' || byte == '[' || byte == '{') -
           (byte == ')' || byte == ']' || byte == '}');
}

/* Given a string's opening quote. NULL if it never ends. */
const char *string_end(const char *at);

/* For a sure outline: a unit, or with NULL the rest of the file, in which each unit is a `pass`.
 * Comments, blank lines and the insides of plain strings are left out. */
Excerpt outline_excerpt(Arena *arena, const Outline *self, Bytes text, const Unit *unit);

/* `text`, with a `pass` for each unit that `earlier` has too, byte for byte and as far indented. */
Bytes outline_changes(Arena *arena, Bytes earlier, Bytes text);

#endif
