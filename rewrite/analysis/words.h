/* How a file uses each word, going by its text alone, comments and strings included. This can only
 * find too much. */
#ifndef NUMLIFT_ANALYSIS_WORDS_H
#define NUMLIFT_ANALYSIS_WORDS_H

#include "base/text.h"

enum {
    WORD_PRESENT = 1 << 0,
    WORD_CALLED = 1 << 1,    /* w( */
    WORD_RENAMED = 1 << 2,   /* w as */
    WORD_SET = 1 << 3,       /* .w as any target, but not self.w; or setattr(..., w */
    WORD_DEFINED = 1 << 4,   /* those, and also w = and def w */
    WORD_PROPERTY = 1 << 5,  /* property def w */
    WORD_LAID_OPEN = 1 << 6, /* w import *, getattr(w, vars(w or w.__dict__ */
};

typedef struct {
    uint32_t capacity; /* a power of two */
    uint32_t slots[];  /* most of a word's hash, over its uses */
} Words;

typedef struct {
    uint32_t hash;
} Word;

/* The first word of the text. */
Word word_of(const char *text);

Words *words_of(Arena *arena, Bytes text);
size_t words_size(const Words *self);
unsigned words_uses(const Words *self, Word word);

enum {
    LOADS_BY_NAME = 1 << 0,   /* it can run or patch a module that a string names */
    TRAPS_FLOATS = 1 << 1,    /* it turns floating-point warnings into exceptions */
    ALTERS_ARRAYS = 1 << 2,   /* it sets the shape, dtype or flags of something other than `self` */
    LOADS_ANY_FILE = 1 << 3,  /* it runs a module whose name it computes */
    DIVERTS_IMPORTS = 1 << 4, /* it puts a folder at the front of `sys.path` */
};

/* Which of the `wanted` traits the text seems to have. */
unsigned text_traits(Bytes text, unsigned wanted);

/* How often the text has `name(`, in a definition, string or comment too. */
size_t count_calls_spelled(Bytes text, const char *name);
/* Whether the word that ends here may be called. */
bool word_is_called(const char *end);
/* Moves `at` past the word that it points to, and gives its hash. It is faster with a `limit`, up
 * to which bytes after the word may be read. */
uint64_t word_take(const char **at, const char *limit);

#endif
