/* An excerpt cut into words, literals, brackets and runs of other signs. It knows no grammar. */
#ifndef NUMLIFT_SYNTAX_TOKENS_H
#define NUMLIFT_SYNTAX_TOKENS_H

#include "rewrite/syntax/tree.h"

typedef enum {
    T_NAME,
    T_NUMBER,
    T_CONSTANT, /* True, False, None, or a run of adjacent strings */
    T_KEYWORD,  /* also a name that is one in some places */
    T_OPEN,
    T_CLOSE,
    T_SIGNS,
    T_LINE, /* a line's indentation */
} TokenKind;

typedef struct {
    TokenKind kind;
    Span span;
    uint32_t length; /* in tokens: from an opening bracket to its partner, or to the next line */
} Token;

/* The first is a T_LINE, and so is the last, which alone has no length. NULL for code that is not
 * ASCII. The text must be from outline_excerpt. */
const Token *tokens_of(Arena *arena, Bytes text);

#endif
