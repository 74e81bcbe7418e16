#include "cli/reports/markup.h"

#include "verify/messages.h"

#include <string.h>

const char *markup_printable(Arena *arena, const char *text)
{
    json_t *mended = json_of_text(text);
    char *copy = text_copy(arena, json_string_value(mended));

    json_decref(mended);
    for (char *at = copy; *at; at++) {
        if ((unsigned char)*at < ' ' && *at != '\n' && *at != '\t')
            *at = ' ';
        else if (text_starts_with(at, "\xef\xbf\xbe") || text_starts_with(at, "\xef\xbf\xbf"))
            at[2] = '\xbd';
    }
    return copy;
}

const char *markup_escaped(Arena *arena, const char *text)
{
    static const char SPECIAL[] = "&<>\"";
    static const char *const ENTITIES[] = {"&amp;", "&lt;", "&gt;", "&quot;"};
    Buffer out = {.arena = arena};

    for (const char *at = markup_printable(arena, text); *at; at++) {
        const char *special = strchr(SPECIAL, *at);
        if (special)
            buffer_puts(&out, ENTITIES[special - SPECIAL]);
        else
            buffer_add(&out, at, 1);
    }
    return buffer_text(&out);
}
