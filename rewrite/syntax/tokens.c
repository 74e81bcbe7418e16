#include "rewrite/syntax/tokens.h"

#include "rewrite/syntax/limits.h"
#include "rewrite/syntax/outline.h"

#include <string.h>

enum { USUAL_TOKEN = 3 }; /* in bytes, with its share of the blanks */

/* By their first letter, each between spaces. */
static const char *const KEYWORDS['z' + 1] = {
    ['F'] = " False ",
    ['N'] = " None ",
    ['T'] = " True ",
    ['_'] = " __future__ ",
    ['a'] = " and as assert async await ",
    ['b'] = " break ",
    ['c'] = " case class continue ",
    ['d'] = " def del ",
    ['e'] = " elif else except exec ",
    ['f'] = " finally for from ",
    ['g'] = " global ",
    ['i'] = " if import in is ",
    ['l'] = " lambda ",
    ['m'] = " match ",
    ['n'] = " nonlocal not ",
    ['o'] = " or ",
    ['p'] = " pass print ",
    ['r'] = " raise return ",
    ['t'] = " try type ",
    ['w'] = " while with ",
    ['y'] = " yield ",
};

static TokenKind kind_of_word(const char *start, const char *end)
{
    for (const char *other = KEYWORDS[(unsigned char)*start]; other && *++other;) {
        const char *at = start;
        for (; at < end && *at == *other; at++)
            other++;
        if (at == end && *other == ' ')
            return *start <= 'Z' ? T_CONSTANT : T_KEYWORD;
        while (*other != ' ')
            other++;
    }
    return T_NAME;
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool starts_number(const char *at)
{
    return is_digit(*at) || (*at == '.' && is_digit(at[1]));
}

/* It may take in too much, which the grammar then refuses as a number. */
static const char *number_end(const char *at)
{
    bool is_hexadecimal = (at[1] | 0x20) == 'x';

    for (at++; is_word_byte(*at) || *at == '.' ||
               ((*at == '+' || *at == '-') && (at[-1] | 0x20) == 'e' && !is_hexadecimal);)
        at++;
    return at;
}

/* The quote of a string that starts here, after its prefix; else NULL. */
static const char *opening_quote(const char *at)
{
    for (int letters = 0; letters <= 2; letters++, at++) {
        if (*at == '"' || *at == '\'')
            return at;
        int lower = *at | 0x20;
        if (lower != 'r' && lower != 'b' && lower != 'u' && lower != 'f' && lower != 't')
            break;
    }
    return NULL;
}

static const char *skip_blanks(const char *at)
{
    for (;; at++) {
        if (*at == '\\')
            at += at[1] == '\r' ? 2 : 1;
        else if (*at != ' ' && *at != '\t' && *at != '\r')
            return at;
    }
}

static const char *strings_end(const char *at)
{
    for (const char *quote; (quote = opening_quote(skip_blanks(at)));)
        at = string_end(quote);
    return at;
}

static bool is_sign(const char *at)
{
    static const bool STANDS_APART[256] = {
        ['('] = true, [')'] = true, ['['] = true, [']'] = true,  ['{'] = true,
        ['}'] = true, [','] = true, ['"'] = true, ['\''] = true, ['\\'] = true,
    };

    return *at > ' ' && !is_word_byte(*at) && !STANDS_APART[(unsigned char)*at] &&
           !starts_number(at);
}

/* Returns its end, which is its start if it is in doubt. */
static const char *take_token(const char *start, TokenKind *kind)
{
    const char *at = start;

    if (starts_number(at)) {
        *kind = T_NUMBER;
        return number_end(at);
    }
    if (opening_quote(at)) {
        *kind = T_CONSTANT;
        return strings_end(at);
    }
    for (; is_word_byte(*at); at++)
        if (*at & 0x80)
            return start;
    if (at > start) {
        *kind = kind_of_word(start, at);
        return at;
    }
    *kind = *at == '(' || *at == '[' || *at == '{'   ? T_OPEN
            : *at == ')' || *at == ']' || *at == '}' ? T_CLOSE
                                                     : T_SIGNS;
    if (*kind != T_SIGNS || *at == ',')
        return at + 1;
    while (is_sign(at))
        at++;
    return at;
}

const Token *tokens_of(Arena *arena, Bytes text)
{
    size_t room = text.size / USUAL_TOKEN + 1;
    Vec(Token) tokens = {arena_array(arena, Token, room), 0, room};
    size_t open[MAX_BRACKETS + 1], depth = 0;

    for (const char *at = text.data; *at; at++) {
        const char *code = skip_blanks(at);
        size_t line = tokens.count;
        if (*code != '\n')
            vec_push(
                arena, &tokens,
                (Token){T_LINE, {(uint32_t)(at - text.data), (uint32_t)(code - text.data)}, 0});
        for (at = code; *at != '\n'; at = skip_blanks(at)) {
            Token token = {.span.start = (uint32_t)(at - text.data)};
            at = take_token(at, &token.kind);
            token.span.end = (uint32_t)(at - text.data);
            if (token.span.end == token.span.start || (token.kind == T_CLOSE && !depth) ||
                depth > MAX_BRACKETS)
                return NULL;
            if (token.kind == T_OPEN) {
                open[depth++] = tokens.count;
            } else if (token.kind == T_CLOSE) {
                size_t partner = open[--depth];
                tokens.items[partner].length = (uint32_t)(tokens.count - partner);
            }
            vec_push(arena, &tokens, token);
        }
        if (depth)
            return NULL;
        if (line < tokens.count)
            tokens.items[line].length = (uint32_t)(tokens.count - line);
    }
    vec_push(arena, &tokens, (Token){.kind = T_LINE});
    return tokens.items;
}
