#include "rewrite/edit/edits.h"

#include <stdlib.h>
#include <string.h>

static bool overlap(const Edit *a, const Edit *b)
{
    return a->span.start < b->span.end && b->span.start < a->span.end;
}

bool edits_overlap(EditList edits)
{
    for (size_t i = 0; i < edits.count; i++)
        for (size_t j = 0; j < i; j++)
            if (overlap(&edits.items[i], &edits.items[j]))
                return true;
    return false;
}

bool edits_conflict(EditList a, EditList b)
{
    vec_each(mine, a)
        vec_each(theirs, b)
            if (overlap(mine, theirs) ||
                (mine->trails && theirs->trails && mine->span.start == theirs->span.start))
                return true;
    return false;
}

static int compare_sizes(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int by_place(const void *left, const void *right)
{
    const Edit *a = left, *b = right;

    if (a->span.start != b->span.start)
        return compare_sizes(a->span.start, b->span.start);
    if (a->span.end != b->span.end)
        return compare_sizes(a->span.end, b->span.end);
    if (a->trails != b->trails)
        return a->trails ? -1 : 1;
    return a->tier != b->tier ? a->tier - b->tier : compare_sizes(a->order, b->order);
}

Bytes edits_apply(Arena *arena, Bytes text, EditList edits)
{
    Buffer out = {.arena = arena};
    size_t copied = 0;

    for (size_t i = 0; i < edits.count; i++)
        edits.items[i].order = i;
    if (edits.count)
        qsort(edits.items, edits.count, sizeof(Edit), by_place);
    vec_each(edit, edits) {
        if (edit->span.start > copied)
            buffer_add(&out, text.data + copied, edit->span.start - copied);
        edit->new_span.start = (uint32_t)out.size;
        buffer_puts(&out, edit->text);
        edit->new_span.end = (uint32_t)out.size;
        copied = edit->span.end > copied ? edit->span.end : copied;
    }
    buffer_add(&out, text.data + copied, text.size - copied);
    return buffer_bytes(&out);
}

/* The last edit that starts at or before the offset, in the old text or in the new. */
static const Edit *last_from(EditList edits, uint32_t offset, bool in_new_text)
{
    size_t low = 0, high = edits.count;

    while (low < high) {
        size_t middle = (low + high) / 2;
        const Edit *edit = &edits.items[middle];
        if ((in_new_text ? edit->new_span : edit->span).start <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &edits.items[low - 1] : NULL;
}

/* What the one byte at the offset becomes. */
static Span byte_forward(EditList edits, uint32_t offset)
{
    const Edit *edit = last_from(edits, offset, false);

    if (edit && offset < edit->span.end)
        return edit->new_span;
    uint32_t moved = edit ? offset - edit->span.end + edit->new_span.end : offset;
    return (Span){moved, moved + 1};
}

Span edits_forward(EditList edits, Span span)
{
    uint32_t start = byte_forward(edits, span.start).start;

    return (Span){start, span.end > span.start ? byte_forward(edits, span.end - 1).end : start};
}

uint32_t edits_backward(EditList edits, uint32_t offset, uint64_t *salt)
{
    const Edit *edit = last_from(edits, offset, true);

    if (!edit)
        return offset;
    if (offset >= edit->new_span.end)
        return offset - edit->new_span.end + edit->span.end;
    uint64_t parts[] = {*salt, bytes_hash(bytes_of(edit->text)), offset - edit->new_span.start};
    *salt = bytes_hash((Bytes){(const char *)parts, sizeof parts});
    return edit->span.start;
}
