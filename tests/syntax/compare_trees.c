/* Reads paths from stdin, a line each, and parses each file in numlift's way and with the grammar
 * alone. It prints a line for each: "same UNITS BY_PHRASES PATH", "unparsed PATH" if the file has
 * no tree in either way, "pieces-only PATH" if the grammar alone refuses it, or "different PATH:
 * WHY". */
#include "base/files.h"
#include "rewrite/source/encoding.h"
#include "rewrite/syntax/phrases.h"
#include "rewrite/syntax/pieces.h"
#include "tests/fuzz/trees.h"

#include <stdio.h>
#include <unistd.h>

/* The others go to the grammar in both ways, so they show nothing about phrases. */
static size_t units_read_by_phrases(Arena *arena, const Outline *outline, Bytes text)
{
    size_t count = 0;

    for (size_t i = 0; outline->is_sure && i < outline->units.count; i++) {
        Excerpt excerpt = outline_excerpt(arena, outline, text, &outline->units.items[i]);
        count += phrases_parse(arena, &excerpt) != NULL;
    }
    return count;
}

static const char *compare(Arena *arena, const char *path)
{
    Encoding encoding;
    Bytes raw, text;
    Error error;

    if (!file_read(arena, path, &raw, &error) ||
        !encoding_decode(arena, path, raw, &encoding, &text, &error))
        return text_format(arena, "unparsed %s", path);
    const Tree *pieces = tree_parse(arena, text, &error);
    const Tree *whole = tree_parse_whole(arena, text, &error);
    if (!whole)
        return text_format(arena, "%s %s", pieces ? "pieces-only" : "unparsed", path);
    if (!pieces)
        return text_format(arena, "different %s: line %s", path, error.message);
    int line = line_of_disagreement(pieces, whole);
    if (line)
        return text_format(arena, "different %s: line %d", path, line);
    Outline outline = outline_of(arena, text);
    return text_format(arena, "same %zu %zu %s", outline.units.count,
                       units_read_by_phrases(arena, &outline, text), path);
}

int main(void)
{
    Arena *arena = arena_new();
    StringList paths = {0};
    Bytes input;
    Error error;
    bool read = stream_read(arena, STDIN_FILENO, "standard input", &input, &error);

    if (read)
        text_split(arena, input.data, "\n", &paths);
    else
        (void)fprintf(stderr, "%s\n", error.message);
    vec_each(path, paths) {
        Arena *scratch = arena_new();
        (void)puts(compare(scratch, *path));
        arena_free(scratch);
    }
    arena_free(arena);
    return !read;
}
