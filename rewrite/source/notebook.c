#include "rewrite/source/notebook.h"

#include "base/map.h"
#include "rewrite/source/compile.h"
#include "rewrite/source/json_spans.h"
#include "rewrite/source/magics.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* A coding line in the first cell must not come early enough to count. */
static const char HEADER[] = "# coding: utf-8\n";

typedef struct {
    int number;
    Bytes stored;    /* the JSON value */
    BytesList items; /* its strings, if it is a list */
    Bytes source;
    const char *python; /* ends with a line break; NULL when the cell is not analysed */
    StringList kept;
    int broken_line; /* or 0 */
} Cell;

struct Notebook {
    Bytes raw;
    Vec(Cell) cells; /* of code */
};

static bool read_source(Arena *arena, Cell *cell)
{
    Buffer source = {.arena = arena};

    if (!cell->stored.size || cell->stored.data[0] != '[') {
        cell->source = json_span_string(arena, cell->stored);
        return cell->source.data != NULL;
    }
    cell->items = json_span_parts(arena, cell->stored);
    vec_each(item, cell->items) {
        Bytes line = json_span_string(arena, *item);
        if (!line.data)
            return false;
        buffer_add(&source, line.data, line.size);
    }
    cell->source = buffer_bytes(&source);
    return true;
}

static bool lacks_line_break(const char *text)
{
    return *text && !text_ends_with(text, "\n");
}

static void set_aside(Cell *cell, int line)
{
    cell->python = NULL;
    cell->broken_line = line;
}

static void translate(Arena *arena, Cell *cell)
{
    Arena *scratch = arena_new();
    const char *python = magics_to_python(arena, cell->source, &cell->kept);
    Error error;

    if (python && lacks_line_break(python))
        python = text_format(arena, "%s%s", python, strstr(python, "\r\n") ? "\r\n" : "\n");
    cell->python = python;
    if (python && !tree_parse(scratch, bytes_of(python), &error))
        set_aside(cell, (int)strtol(error.message, NULL, 10));
    arena_free(scratch);
}

static bool is_in_python(Arena *arena, Bytes top)
{
    Bytes metadata = json_span_member(arena, top, "metadata");
    Bytes name =
        json_span_member(arena, json_span_member(arena, metadata, "kernelspec"), "language");

    if (!name.data)
        name = json_span_member(arena, json_span_member(arena, metadata, "language_info"), "name");
    const char *language = json_span_string(arena, name).data;
    return !language || !*language || strcasestr(language, "python");
}

static bool read_cells(Arena *arena, Notebook *self, BytesList cells, const char *path,
                       Error *error)
{
    for (size_t i = 0; i < cells.count; i++) {
        const char *type =
            json_span_string(arena, json_span_member(arena, cells.items[i], "cell_type")).data;
        if (text_equal(type, "markdown") || text_equal(type, "raw"))
            continue;
        if (!text_equal(type, "code"))
            return fail(
                error,
                "%s:cell %zu: its cell_type is not code, markdown or raw: mend it in an editor",
                path, i + 1);
        Cell cell = {.number = (int)i + 1,
                     .stored = json_span_member(arena, cells.items[i], "source")};
        if (!read_source(arena, &cell))
            return fail(error, "%s:cell %d: its source is not text: mend the notebook in Jupyter",
                        path, cell.number);
        translate(arena, &cell);
        vec_push(arena, &self->cells, cell);
    }
    return true;
}

static bool has_conflict_markers(Bytes raw)
{
    return strstr(raw.data, "\n<<<<<<< ") != NULL;
}

Notebook *notebook_read(Arena *arena, const char *path, Bytes raw, Error *error)
{
    Notebook *self = arena_one(arena, Notebook);
    const char *start = raw.data + (text_starts_with(raw.data, "\xef\xbb\xbf") ? 3 : 0);
    Bytes top = json_span_first(start);
    Bytes cells = json_span_member(arena, top, "cells");

    self->raw = raw;
    if (has_conflict_markers(raw))
        error_set(error, "%s:1: this notebook holds a merge conflict: resolve it first", path);
    else if (json_span_member(arena, top, "worksheets").data)
        error_set(error, "%s:1: this notebook is older than format 4: save it again in Jupyter",
                  path);
    else if (start[strspn(start, " \t\r\n")] != '{')
        error_set(error,
                  "%s:1: this is not a notebook, which starts with `{`: it may be empty, a saved "
                  "web page or a Git LFS pointer",
                  path);
    else if (!cells.size || cells.data[0] != '[')
        error_set(error, "%s:1: this is not a whole Jupyter notebook: it has no list of cells",
                  path);
    else if (!is_in_python(arena, top) ||
             read_cells(arena, self, json_span_parts(arena, cells), path, error))
        return self;
    return NULL;
}

bool notebooks_vet(Arena *arena, const char *python, NotebookList notebooks, Error *error)
{
    CompilationList texts = {0};
    Vec(Cell *) cells = {0};

    vec_each(notebook, notebooks) {
        vec_each(cell, (*notebook)->cells) {
            if (!cell->python)
                continue;
            const char *text = text_format(arena, "%s\n%s", HEADER, cell->python);
            vec_push(arena, &texts, (Compilation){.raw = bytes_of(text)});
            vec_push(arena, &cells, cell);
        }
    }
    if (!compile_all(arena, (Compiler){python, 1}, texts, error))
        return false;
    for (size_t i = 0; i < cells.count; i++)
        if (texts.items[i].problem)
            set_aside(cells.items[i], texts.items[i].line > 2 ? texts.items[i].line - 2 : 1);
    return true;
}

/* The line that starts the cell. */
static const char *opening(Arena *arena, const Cell *cell)
{
    return text_format(arena, "%s%s%s%d\n", cell->python ? "" : magics_call(arena, cell->source),
                       cell->python ? "" : "  ", CELL_MARK, cell->number);
}

Bytes notebook_script(Arena *arena, const Notebook *self)
{
    Buffer out = {.arena = arena};

    buffer_puts(&out, HEADER);
    vec_each(cell, self->cells) {
        buffer_puts(&out, opening(arena, cell));
        buffer_puts(&out, cell->python ? cell->python : "");
    }
    return buffer_bytes(&out);
}

/* Where the expression ends that Jupyter would display, or 0. */
static uint32_t displayed_end(Arena *arena, const char *python)
{
    Error ignored;
    const Tree *tree = tree_parse(arena, bytes_of(python), &ignored);
    const Node *body = tree ? tree->root->kids[0] : NULL;
    const Node *last = body && body->count ? body->kids[body->count - 1] : NULL;

    if (!node_is(last, N_EXPRESSION))
        return 0;
    const char *rest = python + last->span.end;
    return rest[strspn(rest, " \t")] == ';' ? 0 : last->span.end;
}

static const char *source_for(Arena *arena, const Cell *cell, const char *python)
{
    uint32_t end = displayed_end(arena, python);

    /* A cell that showed nothing must not start to show an array. */
    if (end && !displayed_end(arena, cell->python))
        python = text_format(arena, "%.*s;%s", (int)end, python, python + end);
    const char *source = magics_restore(arena, python, cell->kept);
    if (!source || !lacks_line_break(cell->source.data) || !text_ends_with(source, "\n"))
        return source;
    const char *cut =
        text_slice(arena, source, strlen(source) - 1 - text_ends_with(source, "\r\n"));
    return lacks_line_break(cut) ? cut : source;
}

static void add_string(Buffer *out, const Notebook *self, const char *text)
{
    bool is_ascii = true;

    for (const char *at = text; *at; at++)
        is_ascii &= !(*at & 0x80);
    bool escapes = !is_ascii;
    for (size_t i = 0; escapes && i < self->raw.size; i++)
        escapes = !(self->raw.data[i] & 0x80);
    json_t *string = json_string_nocheck(text);
    char *spelled = json_dumps(string, JSON_ENCODE_ANY | (escapes ? JSON_ENSURE_ASCII : 0));
    /* Jupyter writes the digits of an escape in lower case. */
    for (char *at = spelled; at && (at = strchr(at, '\\')); at += 2)
        for (int digit = 2; at[1] == 'u' && digit < 6; digit++)
            at[digit] = (char)tolower((unsigned char)at[digit]);
    buffer_puts(out, spelled ? spelled : "\"\"");
    free(spelled);
    json_decref(string);
}

static const char *end_of(Bytes bytes)
{
    return bytes.data + bytes.size;
}

/* A line that stays keeps its spelling, and the list keeps its layout. */
static void add_lines(Buffer *out, const Notebook *self, const Cell *cell, const char *source)
{
    Arena *arena = out->arena;
    const Bytes *items = cell->items.items, *last = items + cell->items.count - 1;
    Bytes lead = {cell->stored.data + 1, (size_t)(items->data - cell->stored.data) - 1};
    const char *gap =
        last > items ? text_slice(arena, end_of(*items), (size_t)(items[1].data - end_of(*items)))
                     : text_format(arena, ",%.*s", (int)lead.size, lead.data);
    Map spellings = {0};

    vec_each(item, cell->items)
        map_put(arena, &spellings, json_span_string(arena, *item).data, item);
    buffer_add(out, cell->stored.data, lead.size + 1);
    for (const char *at = source; *at;) {
        size_t size = strcspn(at, "\n");
        const char *line = text_slice(arena, at, size + (at[size] != '\0'));
        const Bytes *known = map_get(&spellings, line);
        buffer_puts(out, at > source ? gap : "");
        if (known)
            buffer_add(out, known->data, known->size);
        else
            add_string(out, self, line);
        at += strlen(line);
    }
    buffer_add(out, end_of(*last), (size_t)(end_of(cell->stored) - end_of(*last)));
}

/* Moves `at` past the cell. NULL if the cell does not start there. */
static const char *take_cell(Arena *arena, const Cell *cell, const char **at)
{
    const char *line = opening(arena, cell);

    if (!text_starts_with(*at, line))
        return NULL;
    const char *start = *at + strlen(line), *end = strstr(start, CELL_MARK);
    while (end && end[-1] != '\n')
        end--;
    *at = end ? end : start + strlen(start);
    return text_slice(arena, start, (size_t)(*at - start));
}

bool notebook_write(Arena *arena, const Notebook *self, Bytes script, Bytes *raw)
{
    Buffer out = {.arena = arena};
    const char *copied = self->raw.data, *at = script.data + strlen(HEADER);

    if (!text_starts_with(script.data, HEADER))
        return false;
    vec_each(cell, self->cells) {
        const char *python = take_cell(arena, cell, &at);
        if (text_equal(python, cell->python ? cell->python : ""))
            continue;
        const char *source = python && cell->python ? source_for(arena, cell, python) : NULL;
        if (!source)
            return false;
        buffer_add(&out, copied, (size_t)(cell->stored.data - copied));
        if (cell->items.count)
            add_lines(&out, self, cell, source);
        else
            add_string(&out, self, source);
        copied = end_of(cell->stored);
    }
    buffer_add(&out, copied, (size_t)(end_of(self->raw) - copied));
    *raw = buffer_bytes(&out);
    return !*at;
}

StringList notebook_notes(Arena *arena, const Notebook *self, const char *path)
{
    StringList notes = {0};

    vec_each(cell, self->cells)
        if (cell->broken_line)
            vec_push(arena, &notes,
                     text_format(arena,
                                 "%s:cell %d:%d: this cell is not plain Python, so it was not "
                                 "analysed; the names in it count as used",
                                 path, cell->number, cell->broken_line));
    return notes;
}

static const Cell *cell_at(const Notebook *self, Place place)
{
    vec_each(cell, self->cells)
        if (cell->number == place.cell)
            return cell;
    return NULL;
}

const char *notebook_line(Arena *arena, const Notebook *self, Place place)
{
    const Cell *cell = cell_at(self, place);

    return cell ? text_line(arena, cell->source.data, place.line) : "";
}

int notebook_json_line(const Notebook *self, Place place)
{
    const Cell *cell = cell_at(self, place);
    int line = 1;

    if (!cell)
        return line;
    const char *end = (size_t)place.line <= cell->items.count
                          ? cell->items.items[place.line - 1].data
                          : cell->stored.data;
    for (const char *at = self->raw.data; at < end; at++)
        line += *at == '\n';
    return line;
}
