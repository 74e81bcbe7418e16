#include "rewrite/syntax/respell.h"

#include "rewrite/syntax/outline.h"

#include <string.h>

/* A word, a string, or one other byte. */
typedef struct {
    char *start, *end;
} Lexeme;

static bool is_quote(char byte)
{
    return byte == '"' || byte == '\'';
}

/* The first at or after `at`, past blanks and comments. At the end of the text it is empty. */
static Lexeme lexeme_from(char *at)
{
    while (*(at += strspn(at, " \t\r\f")) == '#')
        at = strchrnul(at, '\n');
    const char *end = is_quote(*at) ? string_end(at) : NULL;
    size_t size = end ? (size_t)(end - at) : *at != '\0';
    while (is_word_byte(*at) && is_word_byte(at[size]))
        size++;
    return (Lexeme){at, at + size};
}

static size_t size_of(Lexeme lexeme)
{
    return (size_t)(lexeme.end - lexeme.start);
}

static bool is_among(Arena *arena, Lexeme lexeme, const char *words)
{
    return is_word_byte(*lexeme.start) &&
           text_among(text_slice(arena, lexeme.start, size_of(lexeme)), words);
}

/* Given the bracket that opens type parameters. */
static void blank_defaults(Lexeme at)
{
    bool is_default = false;

    for (int depth = 1; *(at = lexeme_from(at.end)).start;) {
        depth += bracket_step(*at.start);
        if (!depth)
            return;
        if (depth == 1 && (*at.start == '=' || *at.start == ','))
            is_default = *at.start == '=';
        if (is_default && *at.start != '\n')
            memset(at.start, ' ', size_of(at));
    }
}

/* Outside brackets, the := of a field starts its format. */
static void respell_fields(Lexeme string)
{
    int depth = 0;

    for (char *at = string.start; at < string.end; at++) {
        depth = *at == '{' ? 0 : depth + bracket_step(*at);
        if (depth <= 0 && at[0] == ':' && at[1] == '=')
            at[1] = ' ';
    }
}

/* Whether a `for` ends the item that starts here. */
static bool is_comprehended(Arena *arena, Lexeme at)
{
    for (int depth = 0; *at.start && depth >= 0; at = lexeme_from(at.end)) {
        if (!depth && (*at.start == ',' || is_among(arena, at, "for")))
            return *at.start != ',';
        depth += bracket_step(*at.start);
    }
    return false;
}

static void drop_last_comma(Lexeme at)
{
    for (int depth = 0; *at.start && (depth || *at.start != ':'); at = lexeme_from(at.end)) {
        depth += bracket_step(*at.start);
        if (!depth && *at.start == ',' && *lexeme_from(at.end).start == ':')
            *at.start = ' ';
    }
}

/* In an annotation, the grammar takes `name[...]` only with no slice inside and nothing applied to
 * it. Given the bracket. */
static bool is_more_than_types(Lexeme at)
{
    for (int depth = 1; depth && *at.start; depth += bracket_step(*at.start)) {
        at = lexeme_from(at.end);
        if (*at.start == ':')
            return true;
    }
    return !strchr(",:;=|.)]}\n", *lexeme_from(at.end).start);
}

static void respell_at(Arena *arena, Lexeme at)
{
    Lexeme next = lexeme_from(at.end), third = lexeme_from(next.end);

    if (is_quote(*at.start)) {
        respell_fields(at);
    } else if (is_among(arena, at, "def class type") && is_word_byte(*next.start)) {
        if (*third.start == '[' && !is_among(arena, next, "and else for if in is not or"))
            blank_defaults(third);
    } else if (is_among(arena, at, "lazy") && is_among(arena, next, "import from")) {
        memmove(at.start, next.start, size_of(next));
        memset(at.start + size_of(next), ' ', (size_t)(next.start - at.start));
    } else if (is_among(arena, at, "except")) {
        drop_last_comma(next);
    } else if (*at.start == '{') {
        while (*next.start == '\n')
            next = lexeme_from(next.end);
        if (text_starts_with(next.start, "**") && is_comprehended(arena, next))
            *next.start = ' ';
    } else if (strchr(":>|", *at.start) && is_word_byte(*next.start) && *next.end == '[' &&
               !is_among(arena, next, "assert await del not raise return yield") &&
               is_more_than_types(third)) {
        memset(next.start, '1', size_of(next));
    }
}

Bytes respell(Arena *arena, Bytes text)
{
    char *copy = text_slice(arena, text.data, text.size);

    for (Lexeme at = lexeme_from(copy); *at.start; at = lexeme_from(at.end))
        respell_at(arena, at);
    return (Bytes){copy, text.size};
}
