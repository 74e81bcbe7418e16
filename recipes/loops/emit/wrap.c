/* Line breaks for new statements that have outgrown a line. */
#include "recipes/loops/emit/print.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const char *step, *newline;
} Style;

/* Past the string or character that starts here. */
static const char *past(const char *at)
{
    if (*at != '"' && *at != '\'')
        return at + 1;
    const char *end = at + 1;
    while (*end && *end != *at)
        end += end[0] == '\\' && end[1] ? 2 : 1;
    return *end ? end + 1 : end;
}

const char *unbroken(Arena *arena, const char *text)
{
    Buffer out = {.arena = arena};

    if (!strpbrk(text, "\r\n") || strstr(text, "\"\"\"") || strstr(text, "'''"))
        return text;
    while (*text) {
        if (!strchr("#\\\r\n", *text)) {
            const char *end = past(text);
            buffer_add(&out, text, (size_t)(end - text));
            text = end;
            continue;
        }
        while (out.size && strchr(" \t", out.data[out.size - 1]))
            out.size--;
        text += strcspn(text, "\r\n");
        text += strspn(text, " \t\r\n");
        if (!(out.size && strchr("([", out.data[out.size - 1])) && !(*text && strchr(")]", *text)))
            buffer_puts(&out, " ");
    }
    return text_slice(arena, buffer_text(&out), out.size);
}

static int depth_change(char byte)
{
    return (strchr("([{", byte) != NULL) - (strchr(")]}", byte) != NULL);
}

/* The parts between commas, or else between the loosest operators, outside all brackets. */
static StringList split_outside(Arena *arena, const char *text, const char *marks)
{
    StringList parts = {0};
    const char *start = text;
    int depth = 0;

    for (const char *at = text; *at; at = past(at)) {
        depth += depth_change(*at);
        if (depth || at == text || !strchr(marks, *at) || at[1] != ' ' ||
            (*at != ',' && at[-1] != ' '))
            continue;
        vec_push(arena, &parts, text_slice(arena, start, (size_t)(at - start) - (*at != ',')));
        start = *at == ',' ? at + 2 : at;
    }
    vec_push(arena, &parts, start);
    return parts;
}

/* The opening parenthesis, if the text is one call of a dotted name. */
static const char *sole_call(const char *text)
{
    const char *opening = text + strcspn(text, " ([+-*/%~");
    int depth = 0;

    if (*opening != '(' || opening == text)
        return NULL;
    for (const char *at = opening; *at; at = past(at))
        if (!(depth += depth_change(*at)))
            return at[1] ? NULL : opening;
    return NULL;
}

static const char *broken(Style style, const char *indent, size_t taken, const char *text,
                          bool is_enclosed)
{
    Arena *arena = style.arena;
    const char *deeper = text_format(arena, "%s%s", indent, style.step), *opening = sole_call(text);
    Buffer out = {.arena = arena};

    if (strlen(indent) + taken + strlen(text) <= LINE_WIDTH)
        return text;
    if (opening) {
        StringList arguments =
            split_outside(arena, text_slice(arena, opening + 1, strlen(opening) - 2), ",");
        buffer_add(&out, text, (size_t)(opening + 1 - text));
        vec_each(argument, arguments)
            buffer_printf(&out, "%s%s%s,", style.newline, deeper,
                          broken(style, deeper, 1, *argument, true));
        buffer_printf(&out, "%s%s)", style.newline, indent);
        return buffer_text(&out);
    }
    StringList terms = split_outside(arena, text, "+-");
    if (terms.count == 1)
        terms = split_outside(arena, text, "*/&|");
    if (strlen(deeper) + strlen(text) <= LINE_WIDTH && !is_enclosed)
        terms = (StringList){.items = &text, .count = 1};
    const char *gap = text_format(arena, "%s%s", style.newline, is_enclosed ? indent : deeper);
    if (is_enclosed)
        return text_join(arena, terms, gap);
    return text_format(arena, "(%s%s%s%s)", gap, text_join(arena, terms, gap), style.newline,
                       indent);
}

const char *wrap_statement(Arena *arena, const char *indent, const char *step, const char *newline,
                           const char *head, const char *value)
{
    if (!strpbrk(value, "\r\n"))
        value = broken((Style){arena, step, newline}, indent, strlen(head), value, false);
    return text_format(arena, "%s%s", head, value);
}
