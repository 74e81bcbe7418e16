#include "verify/judge/tokens.h"

#include "verify/judge/patterns.h"
#include "verify/judge/wording.h"

#include <math.h>
#include <stdlib.h>

#define NUMBER "[-+]?(?:(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][-+]?\\d+)?|(?:nan|inf)\\b)"

static Regex ANY_NUMBER = {.source = NUMBER};
static Regex WHOLE_NUMBER = {.source = "^" NUMBER "$"};
static Regex TOKEN = {.source = NUMBER "|[A-Za-z_]+|\\S[\\x80-\\xbf]*+"};
static Regex NOT_FINITE = {.source = "(?i)\\b(?:nan|inf)\\b"};
static Regex FRACTION = {.source = "\\d\\.|\\de[-+]\\d"};
static Regex LEGATE_LOG = {.source = "^\\[(?:\\d+ - [0-9a-f]+\\] +[\\d.]+ \\{\\d\\}\\{|"
                                     "[\\d.]+\\] \\[\\S+ *\\] +\\S+ +UCX +[A-Z])"};

static struct {
    Regex spelling;
    const char *plain;
} SPELLINGS[] = {
    {{.source = "np\\.(?:float|complex|u?int|str_)\\d*\\(([^()]*)\\)"}, "$1"},
    {{.source = "np\\.(True|False)_"}, "$1"},
    {{.source = "\\barray\\(([-+.\\de]+|True|False|nan|-?inf)(?:, dtype=\\w+)?\\)"}, "$1"},
    {{.source = "\\bat 0x[0-9a-fA-F]+"}, "at an address"},
    /* Rules are padded to a fixed width. */
    {{.source = "([=*_-])\\1{2,}+"}, "$1$1$1"},
};

LineList lines_split(Arena *arena, Bytes data)
{
    char *start = text_slice(arena, data.size ? data.data : "", data.size),
         *end = start + data.size;
    LineList lines = {0};

    for (char *at = start; (at = memchr(at, '\0', (size_t)(end - at)));)
        *at = '\x1a';
    for (char *stop; start < end; start = stop + 1) {
        stop = strchrnul(start, '\n');
        *stop = '\0';
        vec_push(arena, &lines, (Line){lines.count + 1, start});
    }
    return lines;
}

static int order_lines(const void *first, const void *second)
{
    const Line *a = first, *b = second;
    int order = strcmp(a->text, b->text);

    return order ? order : (a->number > b->number) - (a->number < b->number);
}

void lines_sort(LineList lines)
{
    if (lines.count)
        qsort(lines.items, lines.count, sizeof *lines.items, order_lines);
}

bool line_is_legate_log(const char *line)
{
    return regex_occurs(&LEGATE_LOG, line);
}

const char *line_template(Arena *arena, const char *line)
{
    StringList words = {0};

    text_split(arena, regex_replace(arena, &ANY_NUMBER, line, "#"), " \t\r\f\v", &words);
    return text_join(arena, words, " ");
}

const char *line_title(Arena *arena, const char *line)
{
    return say_line(arena, line_template(arena, line));
}

const char *line_first_number(Arena *arena, const char *line)
{
    StringList numbers = regex_find_all(arena, &ANY_NUMBER, line);

    return numbers.count ? numbers.items[0] : "";
}

Holding line_holding(const char *line)
{
    if (regex_occurs(&NOT_FINITE, line))
        return HOLDS_NAN;
    if (regex_occurs(&FRACTION, line))
        return HOLDS_FLOATS;
    return strpbrk(line, "0123456789") ? HOLDS_INTEGERS : 0;
}

StringList line_tokens(Arena *arena, const char *line)
{
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++)
        line = regex_replace(arena, &SPELLINGS[i].spelling, line, SPELLINGS[i].plain);
    return regex_find_all(arena, &TOKEN, line);
}

bool token_is_number(const char *token)
{
    return regex_occurs(&WHOLE_NUMBER, token);
}

bool token_is_float(const char *token)
{
    return token[strspn(token, "+-0123456789")] && token_is_number(token);
}

double token_value(const char *token)
{
    return strtod(token, NULL);
}

double token_last_place(const char *token)
{
    const char *point = strchr(token, '.'), *exponent = strpbrk(token, "eE");
    double decimals = point ? (double)strspn(point + 1, "0123456789") : 0;

    return pow(10, (exponent ? strtod(exponent + 1, NULL) : 0) - decimals);
}
