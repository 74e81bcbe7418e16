/* Text as lines, and a line as words and numbers. */
#ifndef NUMLIFT_VERIFY_JUDGE_TOKENS_H
#define NUMLIFT_VERIFY_JUDGE_TOKENS_H

#include "base/text.h"

typedef struct {
    size_t number; /* from 1 */
    const char *text;
} Line;

typedef Vec(Line) LineList;

/* The kinds of number in a text, as bits. */
typedef enum { HOLDS_FLOATS = 1, HOLDS_NAN = 2, HOLDS_INTEGERS = 4 } Holding;

LineList lines_split(Arena *arena, Bytes data);
void lines_sort(LineList lines);
/* Whether it is Legate's, or from UCX, which joins its ranks. */
bool line_is_legate_log(const char *line);
/* With its numbers as `#` and single spaces: "Took # s". */
const char *line_template(Arena *arena, const char *line);
/* The same in quotes, for the user. */
const char *line_title(Arena *arena, const char *line);
/* Empty if it has none. */
const char *line_first_number(Arena *arena, const char *line);
/* One kind, or none. */
Holding line_holding(const char *line);

/* `np.float64(0.25)` is the one token `0.25`. */
StringList line_tokens(Arena *arena, const char *line);
bool token_is_number(const char *token);
bool token_is_float(const char *token);
double token_value(const char *token);
/* What its last digit is worth. */
double token_last_place(const char *token);

#endif
