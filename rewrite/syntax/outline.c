#include "rewrite/syntax/outline.h"

#include "base/map.h"
#include "rewrite/syntax/limits.h"

#include <string.h>

static const bool IS_SPECIAL[256] = {
    ['\0'] = true, ['\n'] = true, ['#'] = true, ['"'] = true, ['\''] = true, ['\\'] = true,
    ['('] = true,  [')'] = true,  ['['] = true, [']'] = true, ['{'] = true,  ['}'] = true,
};

static bool is_triple(const char *quote)
{
    return quote[1] == *quote && quote[2] == *quote;
}

/* Whether the string may hold code. A keyword such as `if` just before it only costs time. */
static bool has_fields(const char *text, const char *quote)
{
    for (const char *at = quote; at > text && quote - at < 2 && is_word_byte(at[-1]); at--)
        if ((at[-1] | 0x20) == 'f' || (at[-1] | 0x20) == 't')
            return true;
    return false;
}

const char *string_end(const char *at)
{
    bool triple = is_triple(at);
    const char quote = *at, stops[] = {quote, '\\', triple ? '\0' : '\n', '\0'};

    for (at += triple ? 3 : 1;; at++) {
        at += strcspn(at, stops);
        if (*at == '\\' && at[1])
            at += at[1] == '\r' && at[2] ? 2 : 1;
        else if (*at != quote)
            return NULL;
        else if (!triple || is_triple(at))
            return at + (triple ? 3 : 1);
    }
}

/* Since Python 3.12 a field may hold the string's own quote, which then seems to end it. */
static bool ends_inside_field(const char *at, const char *end)
{
    int depth = 0;

    for (; at < end; at++) {
        if (!depth && (*at == '{' || *at == '}') && at[1] == *at)
            at++;
        else
            depth += (*at == '{') - (*at == '}');
    }
    return depth != 0;
}

/* One statement's line, with those that brackets and backslashes join to it. */
typedef struct {
    uint32_t indent;
    Span code;
} Line;

typedef struct {
    Arena *arena;
    const char *text;
    Outline *out;
    char blank;            /* what the file indents with */
    Vec(uint32_t) indents; /* of the open blocks */
    Vec(Line) classes;     /* so far, each with its name for `code` */
    bool wants_block;
    enum { OUTSIDE, DECORATING, INSIDE } state;
    Unit unit;
    uint32_t unit_indent;
} Scan;

static uint32_t offset_of(const Scan *self, const char *at)
{
    return (uint32_t)(at - self->text);
}

static const char *skip_comment(Scan *self, const char *at)
{
    const char *end = strchrnul(at, '\n');

    vec_push(self->arena, &self->out->comments, (Span){offset_of(self, at), offset_of(self, end)});
    return end;
}

/* The end of what starts with a special byte, or NULL when in doubt. */
static const char *skip_special(Scan *self, const char *at, int *depth)
{
    if (*at == '#')
        return skip_comment(self, at);
    if (*at == '\\')
        return at[1 + (at[1] == '\r')] == '\n' ? at + 2 + (at[1] == '\r') : NULL;
    if (*at == '"' || *at == '\'') {
        const char *end = string_end(at);
        return end && has_fields(self->text, at) && ends_inside_field(at, end) ? NULL : end;
    }
    *depth += bracket_step(*at);
    if (*depth > MAX_BRACKETS)
        fault_note(&self->out->fault, TOO_DEEP, offset_of(self, at));
    return *at && *depth >= 0 && *depth <= MAX_BRACKETS ? at + 1 : NULL;
}

/* Returns its line break or the end of the text, or NULL when in doubt. */
static const char *scan_line(Scan *self, const char *at, Line *line)
{
    const char *start = at, *end = NULL;

    for (int depth = 0; at; at = skip_special(self, at, &depth)) {
        while (!IS_SPECIAL[(unsigned char)*at])
            at++;
        if (!depth && (*at == '#' || *at == '\n' || !*at))
            break;
    }
    for (end = at; end && end > start && strchr(" \t\r\f;", end[-1]);)
        end--;
    if (!end || end == start || end[-1] == '\n')
        return NULL;
    line->code = (Span){offset_of(self, start), offset_of(self, end)};
    return *at == '#' ? skip_comment(self, at) : at;
}

static void check_indent(Scan *self, Line line)
{
    Fault *fault = &self->out->fault;
    bool is_deeper = line.indent > self->indents.items[self->indents.count - 1];

    if (is_deeper != self->wants_block)
        fault_note(fault, is_deeper ? "unexpected indent" : "expected an indented block",
                   line.code.start);
    if (is_deeper)
        vec_push(self->arena, &self->indents, line.indent);
    while (self->indents.items[self->indents.count - 1] > line.indent)
        self->indents.count--;
    if (self->indents.items[self->indents.count - 1] != line.indent)
        fault_note(fault, "the indentation matches no outer level", line.code.start);
    if (self->indents.count > MAX_INDENTS)
        fault_note(fault, TOO_DEEP, line.code.start);
    self->wants_block = self->text[line.code.end - 1] == ':';
}

/* The name after `keyword`, if the line starts with that; else an empty span. */
static Span name_after(const Scan *self, Line line, const char *keyword)
{
    const char *at = self->text + line.code.start;

    if (*at != *keyword || !text_starts_with(at, keyword))
        return (Span){0};
    at += strlen(keyword);
    at += strspn(at, " ");
    Span name = {offset_of(self, at), offset_of(self, at)};
    while (is_word_byte(self->text[name.end]))
        name.end++;
    return name;
}

static Span called_name(const Scan *self, Line line, Span name)
{
    if (text_starts_with(self->text + name.start, "__init__"))
        for (size_t i = self->classes.count; i-- > 0;)
            if (self->classes.items[i].indent < line.indent)
                return self->classes.items[i].code;
    return name;
}

static void close_unit(Scan *self)
{
    if (self->state == INSIDE)
        vec_push(self->arena, &self->out->units, self->unit);
    self->state = OUTSIDE;
}

static void note_units(Scan *self, Line line)
{
    if (self->state == INSIDE && line.indent > self->unit_indent) {
        self->unit.span.end = line.code.end;
        return;
    }
    uint32_t start = self->state == DECORATING ? self->unit.span.start : line.code.start;
    Span function = name_after(self, line, "def "), class = name_after(self, line, "class ");
    close_unit(self);
    self->unit = (Unit){{start, line.code.end}, called_name(self, line, function)};
    self->unit_indent = line.indent;
    if (function.end)
        self->state = INSIDE;
    else if (self->text[line.code.start] == '@')
        self->state = DECORATING;
    else if (class.end)
        vec_push(self->arena, &self->classes, (Line){line.indent, class});
}

/* What a tab or a form feed among spaces counts for is left to the grammar. */
static bool is_plain_indent(Scan *self, const char *at, const char *code)
{
    if (at < code && !self->blank)
        self->blank = *at == '\t' ? '\t' : ' ';
    while (at < code && *at == self->blank)
        at++;
    return at == code && *code != '\\';
}

static bool scan_lines(Scan *self)
{
    vec_push(self->arena, &self->indents, 0);
    for (const char *at = self->text; *at && !self->out->fault.cause; at += *at == '\n') {
        const char *code = at + strspn(at, " \t\r\f");
        Line line = {.indent = (uint32_t)(code - at)};
        if (*code == '#' || *code == '\n' || !*code) {
            at = *code == '#' ? skip_comment(self, code) : code;
            continue;
        }
        if (!is_plain_indent(self, at, code) || !(at = scan_line(self, code, &line)))
            return false;
        check_indent(self, line);
        note_units(self, line);
    }
    close_unit(self);
    if (self->wants_block)
        fault_note(&self->out->fault, "expected an indented block", (uint32_t)strlen(self->text));
    return true;
}

static void index_lines(Arena *arena, Bytes text, Outline *out)
{
    const char *end = text.data + text.size;

    vec_push(arena, &out->line_starts, 0);
    for (const char *at = text.data; (at = memchr(at, '\n', (size_t)(end - at)));)
        vec_push(arena, &out->line_starts, (uint32_t)(++at - text.data));
    /* CPython starts a new line here and the grammar does not, so they would disagree. */
    for (const char *at = text.data; (at = memchr(at, '\r', (size_t)(end - at))); at++)
        if (at[1] != '\n')
            fault_note(&out->fault,
                       "a line ends with a lone carriage return: save the file with LF or CRLF",
                       (uint32_t)(at - text.data));
}

Outline outline_of(Arena *arena, Bytes text)
{
    Outline self = {0};

    if (text.size > (size_t)MAX_SOURCE_MEGABYTES << 20) {
        vec_push(arena, &self.line_starts, 0);
        fault_note(&self.fault, TOO_LONG, 0);
        return self;
    }
    index_lines(arena, text, &self);
    self.is_sure = strlen(text.data) == text.size &&
                   scan_lines(&(Scan){.arena = arena, .text = text.data, .out = &self});
    if (!self.is_sure)
        self.units.count = self.comments.count = 0;
    return self;
}

/* Excerpts */

typedef struct {
    const char *text;
    char *bytes;
    uint32_t *origins, size;
    int depth;
} Copy;

static void put(Copy *self, char byte, const char *origin)
{
    self->origins[self->size] = (uint32_t)(origin - self->text);
    self->bytes[self->size++] = byte;
}

static const char *put_all(Copy *self, const char *at, const char *end)
{
    for (; at < end; at++)
        put(self, *at, at);
    return end;
}

/* Up to the next special byte. It works on locals, which a stored byte cannot alias. */
static const char *put_plain(Copy *self, const char *at, const char *end)
{
    char *bytes = self->bytes + self->size;
    uint32_t *origins = self->origins + self->size, origin = (uint32_t)(at - self->text), size = 0;

    for (; at < end && !IS_SPECIAL[(unsigned char)*at]; size++) {
        bytes[size] = *at++;
        origins[size] = origin + size;
    }
    self->size += size;
    return at;
}

static const char *put_string(Copy *self, const char *at)
{
    const char *end = string_end(at);

    if (end - at <= 3 || has_fields(self->text, at))
        return put_all(self, at, end);
    put(self, *at, at);
    put(self, 'x', at + 1);
    put(self, *at, end - 1);
    return end;
}

/* Takes in the blank lines and comments that follow, and within brackets the indentation too. */
static const char *put_line_break(Copy *self, const char *at)
{
    put(self, self->depth ? ' ' : '\n', at);
    for (;;) {
        const char *line = at + 1;
        at = line + strspn(line, " \t\r\f");
        at = *at == '#' ? strchrnul(at, '\n') : at;
        if (*at != '\n')
            return self->depth || !*at ? at : line;
    }
}

static void put_code(Copy *self, uint32_t start, uint32_t stop)
{
    for (const char *at = self->text + start, *end = self->text + stop; at < end;) {
        if (!IS_SPECIAL[(unsigned char)*at]) {
            at = put_plain(self, at, end);
        } else if (*at == '#') {
            at = strchrnul(at, '\n');
        } else if (*at == '\n') {
            at = put_line_break(self, at);
        } else if (*at == '"' || *at == '\'') {
            at = put_string(self, at);
        } else {
            self->depth += bracket_step(*at);
            at = put_all(self, at, *at == '\\' ? strchr(at, '\n') + 1 : at + 1);
        }
    }
}

static void put_rest(Copy *self, const Outline *outline, uint32_t size)
{
    uint32_t done = 0;

    vec_each(unit, outline->units) {
        put_code(self, done, unit->span.start);
        for (const char *letter = "pas"; *letter; letter++)
            put(self, *letter, self->text + unit->span.start);
        put(self, 's', self->text + unit->span.end - 1);
        done = unit->span.end;
    }
    put_code(self, done, size);
}

Excerpt outline_excerpt(Arena *arena, const Outline *self, Bytes text, const Unit *unit)
{
    Span span = unit ? unit->span : (Span){0, (uint32_t)text.size};
    size_t room = span.end - span.start + 2;

    if (!unit)
        vec_each(other, self->units)
            room -= other->span.end - other->span.start - strlen("pass");
    Copy copy = {.text = text.data,
                 .bytes = arena_alloc(arena, room),
                 .origins = arena_array(arena, uint32_t, room)};
    if (unit)
        put_code(&copy, span.start, span.end);
    else
        put_rest(&copy, self, span.end);
    put(&copy, '\n', text.data + span.end);
    copy.origins[copy.size] = span.end;
    return (Excerpt){{copy.bytes, copy.size}, copy.origins};
}

static const char *unit_lines(Arena *arena, Bytes text, const Unit *unit)
{
    uint32_t start = unit->span.start;

    while (start && text.data[start - 1] != '\n')
        start--;
    return text_slice(arena, text.data + start, unit->span.end - start);
}

Bytes outline_changes(Arena *arena, Bytes earlier, Bytes text)
{
    Arena *scratch = arena_new();
    Outline before = outline_of(scratch, earlier), after = outline_of(scratch, text);
    Buffer rest = {.arena = arena};
    Map known = {0};
    uint32_t done = 0;

    if (!before.is_sure || !after.is_sure || after.fault.cause)
        after.units.count = 0;
    vec_each(unit, before.units)
        map_put(scratch, &known, unit_lines(scratch, earlier, unit), unit);
    vec_each(unit, after.units) {
        if (!map_get(&known, unit_lines(scratch, text, unit)))
            continue;
        buffer_add(&rest, text.data + done, unit->span.start - done);
        buffer_printf(&rest, "pass");
        done = unit->span.end;
    }
    buffer_add(&rest, text.data + done, text.size - done);
    arena_free(scratch);
    return buffer_bytes(&rest);
}
