/* What the formats for people share. */
#include "cli/reports/document/document.h"

#include <string.h>

size_t text_width(const char *text)
{
    size_t width = 0;

    /* By the first byte: Chinese, Japanese, Korean and emoji take two columns, and accents none. */
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if ((*at & 0xC0) != 0x80 && *at != 0xCC)
            width += (*at >= 0xE3 && *at <= 0xED) || (*at == 0xF0 && at[1] == 0x9F) ? 2 : 1;
    return width;
}

const char *excerpt_underline(Arena *arena, Excerpt excerpt)
{
    size_t indent = text_width(excerpt.before), width = text_width(excerpt.marked);
    char *line = arena_alloc(arena, indent + width + 2);

    memset(line, ' ', indent);
    memset(line + indent, '^', width ? width : 1);
    return line;
}

const char *sentence_marked_up(Arena *arena, const char *sentence,
                               const char *(*prose)(Arena *, const char *),
                               const char *(*code)(Arena *, const char *))
{
    Buffer out = {.arena = arena};

    for (const char *open, *close;
         (open = strchr(sentence, '`')) && (close = strchr(open + 1, '`')); sentence = close + 1) {
        buffer_puts(&out, prose(arena, text_slice(arena, sentence, (size_t)(open - sentence))));
        buffer_puts(&out, code(arena, text_slice(arena, open + 1, (size_t)(close - open) - 1)));
    }
    buffer_puts(&out, prose(arena, sentence));
    return buffer_text(&out);
}

bool document_ends_fold(const Document *self, size_t place)
{
    const Block *blocks = self->blocks.items;

    if (place + 1 < self->blocks.count && blocks[place + 1].kind != BLOCK_HEADING)
        return false;
    while (place && blocks[place].kind != BLOCK_HEADING)
        place--;
    return blocks[place].is_folded;
}
