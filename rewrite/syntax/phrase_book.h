/* Remembers what the grammar made of short texts, for all threads. */
#ifndef NUMLIFT_SYNTAX_PHRASE_BOOK_H
#define NUMLIFT_SYNTAX_PHRASE_BOOK_H

#include "rewrite/syntax/packed.h"

typedef enum { AS_STATEMENTS, AS_EXPRESSION } Reading;

/* The block of the text's statements, or the one expression that it is; NULL if it is no such
 * thing. The text ends with a line break and a NUL. The result lives as long as the arena. */
const Packed *phrase_book_read(Arena *arena, Bytes text, Reading reading);

#endif
