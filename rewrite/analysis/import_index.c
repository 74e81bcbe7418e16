/* Notes which words each file has in its imports, without parsing it. Finding too many is safe. */
#include "rewrite/analysis/digest.h"
#include "rewrite/analysis/project.h"

#include <string.h>

static const char *const IMPORTING[] = {"import", "run_path", "run_module", "spec_from_file",
                                        "%run"};

static const char *statement_start(const char *text, const char *at)
{
    while (at > text && (at[-1] != '\n' || (at - text > 2 && memchr(at - 3, '\\', 2))))
        at--;
    return at;
}

/* The end of the line, or of the last line that its parentheses or backslashes take in. */
static const char *statement_stop(const char *at)
{
    for (bool open = false, joined = false; *at && (*at != '\n' || open || joined); at++) {
        open = *at == '(' || (open && *at != ')');
        joined = *at == '\\' || (joined && *at == '\r');
    }
    return at;
}

static void note_word(Arena *arena, SourceList *self, const char *start, size_t size)
{
    char word[256];
    size_t file = self->files.count - 1;

    if (size >= sizeof word)
        return;
    memcpy(word, start, size);
    word[size] = '\0';
    FileNumbers *known = map_get(&self->importers, word);
    if (!known) {
        known = arena_one(arena, FileNumbers);
        map_put(arena, &self->importers, text_copy(arena, word), known);
    }
    if (!known->count || known->items[known->count - 1] != file)
        vec_push(arena, known, file);
}

static void note_words(Arena *arena, SourceList *self, const char *at, const char *stop)
{
    while (at < stop) {
        const char *end = at;
        while (end < stop && is_word_byte(*end))
            end++;
        if (end > at)
            note_word(arena, self, at, (size_t)(end - at));
        at = end + 1;
    }
}

void source_list_add(Arena *arena, SourceList *self, SourceText source)
{
    const char *text = source.text.data;

    vec_push(arena, &self->files, source);
    digest_add(arena, self);
    for (size_t i = 0; i < COUNT_OF(IMPORTING); i++) {
        for (const char *at = text; (at = bytes_find(source.text, at, IMPORTING[i]));) {
            const char *stop = statement_stop(at);
            note_words(arena, self, statement_start(text, at), stop);
            at = stop;
        }
    }
}
