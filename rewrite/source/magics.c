#include "rewrite/source/magics.h"

#include "rewrite/syntax/cells.h"

#include <string.h>

static const char BLANKS[] = " \t";

/* What the lines so far have left open. A magic can only start where nothing is. */
typedef struct {
    int brackets;
    char quote;
    bool triple, continued;
} Open;

static const char *scan_in_string(Open *open, const char *at)
{
    if (*at != open->quote || (open->triple && (at[1] != *at || at[2] != *at)))
        return at;
    open->quote = '\0';
    return at + (open->triple ? 2 : 0);
}

static void scan_line(Open *open, const char *at)
{
    open->continued = false;
    for (; *at && (open->quote || *at != '#'); at++) {
        if (*at == '\\') {
            open->continued = !at[1];
            at += !open->continued;
        } else if (open->quote) {
            at = scan_in_string(open, at);
        } else if (*at == '"' || *at == '\'') {
            open->quote = *at;
            open->triple = at[1] == *at && at[2] == *at;
            at += open->triple ? 2 : 0;
        } else {
            open->brackets += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        }
    }
    if (!open->triple && !open->continued)
        open->quote = '\0';
}

const char *magics_call(Arena *arena, Bytes text)
{
    Buffer out = {.arena = arena};

    buffer_puts(&out, MAGIC_FUNCTION "(\"");
    for (const char *at = text.data; at < text.data + text.size; at++) {
        if (*at == '\n')
            buffer_puts(&out, "\", \"");
        else if (*at == '"' || *at == '\\')
            buffer_printf(&out, "\\%c", *at);
        else if (text_starts_with(at, MARK))
            buffer_puts(&out, "\\x23");
        else if (*at && *at != '\r')
            buffer_add(&out, at, 1);
    }
    buffer_puts(&out, "\")");
    return buffer_text(&out);
}

/* The length of `a, b = ` before a magic, or 0. */
static size_t targets_length(const char *code)
{
    size_t size = strcspn(code, "=\"'#");
    const char *value = code + size + (code[size] == '=');

    value += strspn(value, BLANKS);
    return size && code[size] == '=' && *value && strchr("%!", *value) ? (size_t)(value - code) : 0;
}

static bool asks_for_help(const char *code)
{
    size_t size = 0;

    while (is_word_byte(code[size]) || code[size] == '.' || code[size] == '*')
        size++;
    return code[size] == '?';
}

static bool is_magic(const char *code)
{
    return (*code && strchr("%!", *code)) || asks_for_help(code) || targets_length(code) ||
           text_starts_with(code, "from __future__ ");
}

static bool is_statement(Arena *arena, const char *code)
{
    Error ignored;
    const Tree *tree = tree_parse(arena, bytes_of(code), &ignored);

    return tree && !tree->comments.count && tree->root->kids[0]->count;
}

static const char *python_for(Arena *arena, const char *code)
{
    size_t targets = targets_length(code);

    if (text_starts_with(code, "%time ")) {
        const char *timed = code + strlen("%time");
        timed += strspn(timed, BLANKS);
        if (*timed != '-' && is_statement(arena, timed))
            return timed;
    }
    if (text_starts_with(code, "%pylab"))
        return "from pylab import *";
    if (!targets || strchr("%!", *code))
        return magics_call(arena, bytes_of(code));
    return text_format(arena, "%.*s%s", (int)targets, code,
                       magics_call(arena, bytes_of(code + targets)));
}

typedef struct {
    const char *text, *ending;
} Line;

static Line take_line(Arena *arena, const char **at)
{
    const char *start = *at, *end = strchrnul(start, '\n');

    *at = end + (*end != '\0');
    end -= *end && end > start && end[-1] == '\r';
    return (Line){text_slice(arena, start, (size_t)(end - start)),
                  text_slice(arena, end, (size_t)(*at - end))};
}

/* Takes in the lines that backslashes join to it, each of which leaves a marked comment. */
static void add_magic(Buffer *out, Line line, const char **rest, StringList *kept)
{
    Arena *arena = out->arena;
    int indent = (int)strspn(line.text, BLANKS);
    Buffer code = {.arena = arena}, tail = {.arena = arena};
    const char *first = line.text;

    buffer_puts(&code, line.text + indent);
    vec_push(arena, kept, line.text + indent);
    buffer_puts(&tail, line.ending);
    while (text_ends_with(line.text, "\\") && **rest) {
        code.data[code.size - 1] = ' ';
        line = take_line(arena, rest);
        buffer_puts(&code, line.text);
        vec_push(arena, kept, line.text);
        buffer_printf(&tail, "%s%s", KEPT_MARK, line.ending);
    }
    buffer_printf(out, "%.*s%s  %s%s", indent, first, python_for(arena, buffer_text(&code)),
                  KEPT_MARK, buffer_text(&tail));
}

/* Whether a cell magic runs its body once, as it stands, and binds nothing of its own. */
static bool only_wraps(Arena *arena, const char *code)
{
    size_t size = strcspn(code, BLANKS);
    const char *name = text_slice(arena, code, size), *last = strrchr(code, ' ');

    return text_among(name, "%%time %%prun") ||
           (text_equal(name, "%%capture") && (!last || !last[1] || last[1] == '-'));
}

const char *magics_to_python(Arena *arena, Bytes cell, StringList *kept)
{
    Buffer out = {.arena = arena};
    Open open = {0};

    if (strlen(cell.data) != cell.size || strstr(cell.data, MARK) ||
        text_among(cell.data, "ls pwd who whos clear history"))
        return NULL;
    for (const char *rest = cell.data; *rest;) {
        Line line = take_line(arena, &rest);
        const char *code = line.text + strspn(line.text, BLANKS);
        if (open.brackets > 0 || open.quote || open.continued || !is_magic(code)) {
            scan_line(&open, line.text);
            buffer_printf(&out, "%s%s", line.text, line.ending);
        } else if (!text_starts_with(code, "%%")) {
            add_magic(&out, line, &rest, kept);
        } else if (only_wraps(arena, code)) {
            vec_push(arena, kept, line.text);
            buffer_printf(&out, "%s%s", KEPT_MARK, line.ending);
        } else {
            return NULL;
        }
    }
    return buffer_text(&out);
}

const char *magics_restore(Arena *arena, const char *python, StringList kept)
{
    Buffer out = {.arena = arena};
    size_t restored = 0;

    while (*python) {
        Line line = take_line(arena, &python);
        if (!strstr(line.text, MARK)) {
            buffer_puts(&out, line.text);
        } else if (restored < kept.count && text_ends_with(line.text, KEPT_MARK)) {
            buffer_add(&out, line.text, strspn(line.text, BLANKS));
            buffer_puts(&out, kept.items[restored++]);
        } else {
            return NULL;
        }
        buffer_puts(&out, line.ending);
    }
    return restored == kept.count ? buffer_text(&out) : NULL;
}
