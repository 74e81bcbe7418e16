/* Numbers, lists and quotations as the user reads them. */
#ifndef NUMLIFT_VERIFY_JUDGE_WORDING_H
#define NUMLIFT_VERIFY_JUDGE_WORDING_H

#include "base/text.h"

/* "12,345" */
const char *say_integer(Arena *arena, int64_t value);
/* "1 call", "1,200 calls" */
const char *say_count(Arena *arena, int64_t count, const char *noun);
/* "a, b and 3 more", in at most `limit` parts. */
const char *say_list(Arena *arena, StringList items, size_t limit);
/* As Python does, with the fewest digits that tell it apart in a type of that epsilon. */
const char *say_float(Arena *arena, double value, double epsilon);
/* Trimmed, printable, of at most 100 characters, and in double quotes. */
const char *say_line(Arena *arena, const char *line);
/* Its first 70 characters, as a Python literal. */
const char *say_string(Arena *arena, const char *text);

/* How many bytes the first `count` characters take, or all if there are fewer. */
size_t characters_size(const char *text, size_t count);

#endif
