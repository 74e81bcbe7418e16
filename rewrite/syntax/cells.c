#include "rewrite/syntax/cells.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool path_is_notebook(const char *path)
{
    return text_ends_with(path, ".ipynb");
}

Place script_place(Bytes script, int line)
{
    Place place = {0, 0};
    const char *at = script.data;

    for (int i = 0; i < line && *at; i++) {
        const char *end = strchrnul(at, '\n');
        const char *mark = memmem(at, (size_t)(end - at), CELL_MARK, strlen(CELL_MARK));
        place.line++;
        if (mark)
            place = (Place){(int)strtol(mark + strlen(CELL_MARK), NULL, 10), 0};
        at = end + (*end != '\0');
    }
    return (Place){place.cell, place.line ? place.line : 1};
}

const char *script_relabel(Arena *arena, Bytes script, const char *lead, const char *text)
{
    Buffer out = {.arena = arena};
    const char *copied = text;

    for (const char *at = text; at && (at = strstr(at, lead)); at++) {
        char *end = NULL;
        if (!isdigit((unsigned char)at[strlen(lead)]) || (at > text && is_word_byte(at[-1])))
            continue;
        Place place = script_place(script, (int)strtol(at + strlen(lead), &end, 10));
        if (!place.cell)
            continue;
        buffer_add(&out, copied, (size_t)(at - copied));
        if (text_ends_with(lead, ":"))
            buffer_printf(&out, "%scell %d:%d", lead, place.cell, place.line);
        else
            buffer_printf(&out, "cell %d, %s%d", place.cell, lead, place.line);
        copied = end;
    }
    if (copied == text)
        return text;
    buffer_puts(&out, copied);
    return buffer_text(&out);
}

bool cell_starts_within(const Tree *tree, Span span)
{
    return span.end > span.start && memmem(tree->text.data + span.start, span.end - span.start,
                                           CELL_MARK, strlen(CELL_MARK));
}

bool touches_marked_line(const Tree *tree, Span span)
{
    const char *text = tree->text.data;

    for (uint32_t start = tree_line_start(tree, span.start); start < span.end;) {
        uint32_t end = (uint32_t)(strchrnul(text + start, '\n') - text);
        if (start + strspn(text + start, " \t") < span.end &&
            memmem(text + start, end - start, MARK, strlen(MARK)))
            return true;
        start = end + 1;
    }
    return false;
}

static bool is_outside_cells(const Tree *tree, uint32_t start)
{
    const char *text = tree->text.data;
    uint32_t previous = start ? tree_line_start(tree, start - 1) : 0;

    return !previous || text_starts_with(text + start, KEPT_MARK) ||
           (text_starts_with(text + previous, MAGIC_FUNCTION) &&
            cell_starts_within(tree, (Span){previous, start}));
}

uint32_t offset_within_cell(const Tree *tree, uint32_t offset)
{
    const char *text = tree->text.data;

    while (text[offset] && offset == tree_line_start(tree, offset) &&
           is_outside_cells(tree, offset))
        offset += (uint32_t)strcspn(text + offset, "\n") + 1;
    return offset;
}

bool is_magic_call(const Node *node)
{
    const Node *function = node_is(node, N_CALL) ? node->kids[0] : NULL;

    if (node_is(function, N_NAME))
        return text_equal(function->name, MAGIC_FUNCTION);
    /* As `jupyter nbconvert` writes them. */
    return node_is(function, N_ATTRIBUTE) && node_is(function->kids[0], N_CALL) &&
           text_equal(function->kids[0]->kids[0]->name, "get_ipython");
}
