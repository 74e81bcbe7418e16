#include "cli/reports/check/wording.h"

#include "cli/reports/markup.h"
#include "cli/reports/rewrite/obstacle.h"

#include <string.h>

/* Bytes, for each part of an excerpt. Generated code has lines of megabytes. */
enum { MOST_AROUND = 80, MOST_MARKED = 120 };

static bool starts_character(char byte)
{
    return (byte & 0xC0) != 0x80;
}

static size_t within(const char *text, int column)
{
    return strnlen(text, (size_t)column);
}

static const char *printable(Arena *arena, const char *start, size_t size)
{
    Buffer out = {.arena = arena};

    for (const char *at = markup_printable(arena, text_slice(arena, start, size)); *at; at++)
        buffer_add(&out, *at == '\t' ? "    " : at, *at == '\t' ? 4 : 1);
    return buffer_text(&out);
}

static const char *head_of(Arena *arena, const char *text, size_t size, size_t most)
{
    if (size <= most)
        return printable(arena, text, size);
    while (most && !starts_character(text[most]))
        most--;
    return text_format(arena, "%s...", printable(arena, text, most));
}

static const char *tail_of(Arena *arena, const char *text, size_t size)
{
    size_t start = size > MOST_AROUND ? size - MOST_AROUND : 0;

    while (start < size && !starts_character(text[start]))
        start++;
    return text_format(arena, "%s%s", start ? "..." : "",
                       printable(arena, text + start, size - start));
}

Excerpt excerpt_of(Arena *arena, const Item *item)
{
    Position at = item->finding->position;
    const char *line = source_line(arena, item->file, at.line);
    size_t start = within(line, at.column), indent = strspn(line, " \t");
    size_t end = at.end_line > at.line ? strlen(line) : within(line, at.end_column);

    indent = indent < start ? indent : start;
    end = end > start ? end : start;
    return (Excerpt){source_place(item->file, at.line).line,
                     tail_of(arena, line + indent, start - indent),
                     head_of(arena, line + start, end - start, MOST_MARKED),
                     head_of(arena, line + end, strlen(line + end), MOST_AROUND)};
}

static int character_column(Arena *arena, const SourceFile *file, int line, int bytes)
{
    const char *text = source_line(arena, file, line);
    int column = 1;

    for (size_t i = within(text, bytes); i-- > 0;)
        column += starts_character(text[i]);
    return column;
}

Position item_position(Arena *arena, const Item *item)
{
    Position at = item->finding->position;

    return (Position){at.line, character_column(arena, item->file, at.line, at.column), at.end_line,
                      character_column(arena, item->file, at.end_line, at.end_column)};
}

const char *item_label(Arena *arena, const Item *item)
{
    Position at = item_position(arena, item);

    return text_format(arena, "%s:%d", source_label(arena, item->file, item->file->shown, at.line),
                       at.column);
}

const char *fixable_name(Fixable how)
{
    return (const char *[]){"now", "with a RUN", "no"}[how];
}

const char *fix_offer(Arena *arena, const Finding *finding)
{
    Fix fix = finding->fix;
    const char *offer = fix.how == FIX_NOW                    ? "can fix this now"
                        : text_starts_with(fix.note, "needs") ? "may fix this with a RUN"
                                                              : "can fix this with a RUN";

    if (fix.how == FIX_NOT)
        return "numlift cannot fix this";
    return fix.flag ? text_format(arena, "numlift %s, given `%s`", offer, fix.flag)
                    : text_format(arena, "numlift %s", offer);
}

const char *fix_sentence(Arena *arena, const Finding *finding)
{
    Fix fix = finding->fix;
    const char *offer = fix_offer(arena, finding);
    const char *detail =
        finding->obstacle.sentence ? obstacle_text(arena, &finding->obstacle) : fix.note;

    if (finding->class >= RULE_INFO && !fix.recipe && !finding->is_gap)
        return NULL;
    if (fix.recipe && detail)
        return text_format(arena, "%s. %s%s %s.", offer, fix.recipe,
                           text_starts_with(detail, "needs") ? "" : ":", detail);
    return fix.recipe || detail
               ? text_format(arena, "%s (%s).", offer, fix.recipe ? fix.recipe : detail)
               : text_format(arena, "%s.", offer);
}

const char *first_sentence(Arena *arena, const char *text)
{
    const char *end = strstr(text, ". ");

    return end ? text_slice(arena, text, (size_t)(end - text) + 1) : text;
}
