#include "cli/reports/verify/quote.h"

#include <string.h>

enum { LONGEST_SOURCE = 60 };

const char *quote_place(Arena *arena, Quote quote)
{
    if (quote.cell)
        return text_format(arena, "%s:cell %d:%d", quote.path, quote.cell, quote.line);
    return text_format(arena, "%s:%d", quote.path, quote.line);
}

const char *quote_source(Arena *arena, Quote quote)
{
    size_t size = strnlen(quote.source, LONGEST_SOURCE);

    /* Not within a character. */
    while (size && ((unsigned char)quote.source[size] & 0xc0) == 0x80)
        size--;
    return text_format(arena, "`%.*s%s`", (int)size, quote.source, quote.source[size] ? "..." : "");
}

json_t *quote_json(Quote quote)
{
    return json_pack("{s:o, s:i, s:o, s:o}", "path", json_of_text(quote.path), "line", quote.line,
                     "cell", quote.cell ? json_integer(quote.cell) : json_null(), "source",
                     json_of_text(quote.source));
}
