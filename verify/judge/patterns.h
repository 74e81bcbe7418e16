/* Regular expressions over bytes, compiled on first use and kept. Not for threads. */
#ifndef NUMLIFT_VERIFY_JUDGE_PATTERNS_H
#define NUMLIFT_VERIFY_JUDGE_PATTERNS_H

#include "base/text.h"

/* Declare one as `static Regex NAME = {.source = "..."};`. */
typedef struct {
    const char *source;
    struct pcre2_real_code_8 *code;
    struct pcre2_real_match_data_8 *match;
} Regex;

bool regex_occurs(Regex *self, const char *text);
StringList regex_find_all(Arena *arena, Regex *self, const char *text);
/* At every match. `$1` stands for the first group. */
const char *regex_replace(Arena *arena, Regex *self, const char *text, const char *replacement);

#endif
