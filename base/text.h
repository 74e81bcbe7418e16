/* Strings in an arena: C strings, counted bytes, and a buffer to build either. */
#ifndef NUMLIFT_BASE_TEXT_H
#define NUMLIFT_BASE_TEXT_H

#include "base/vec.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, (format_at), (format_at) + 1)))

/* Counted bytes, which may include NUL. Whole files and buffers also have a NUL after the end. */
typedef struct {
    const char *data;
    size_t size;
} Bytes;

/* Start one as `Buffer out = {.arena = arena};`. */
typedef struct {
    Arena *arena;
    char *data;
    size_t size, capacity;
} Buffer;

char *text_copy(Arena *arena, const char *text);
char *text_slice(Arena *arena, const char *start, size_t size);
char *text_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
char *text_vformat(Arena *arena, const char *format, va_list arguments);
const char *text_join(Arena *arena, StringList parts, const char *separator);
/* Adds the pieces between any of the `separators`, but none that is empty. */
void text_split(Arena *arena, const char *text, const char *separators, StringList *pieces);
/* Line `number`, from 1, without its ending. Empty beyond the last. */
const char *text_line(Arena *arena, const char *text, int number);

/* NULL equals nothing, not even NULL. */
static inline bool text_equal(const char *a, const char *b)
{
    return a && b && (a == b || (*a == *b && strcmp(a, b) == 0));
}

static inline bool text_starts_with(const char *text, const char *prefix)
{
    return text && (!*prefix || (*text == *prefix && strncmp(text, prefix, strlen(prefix)) == 0));
}

bool text_ends_with(const char *text, const char *suffix);
/* For the two below, which are inline so that a literal's length is a constant. */
bool text_listed(const char *name, char cut, Bytes words);

/* Whether `word` is one of the space-separated `words`. */
static inline bool text_among(const char *word, const char *words)
{
    if (__builtin_constant_p(!strchr(words, ' ')) && !strchr(words, ' '))
        return *words && text_equal(word, words);
    return word && text_listed(word, '\0', (Bytes){words, strlen(words)});
}

/* Whether the dotted name is one of the space-separated `modules`, or lies within one. */
static inline bool text_within(const char *dotted, const char *modules)
{
    return text_listed(dotted, '.', (Bytes){modules, strlen(modules)});
}

bool list_contains(StringList list, const char *text);
void list_sort(StringList list);

Bytes bytes_of(const char *text);
bool bytes_equal(Bytes a, Bytes b);
bool bytes_are_ascii(Bytes bytes);
/* The first place, at or after `from`, of a word that is not empty; or NULL. On a whole file it is
 * several times faster than strstr. */
const char *bytes_find(Bytes text, const char *from, const char *word);
uint64_t bytes_hash(Bytes bytes);
/* For tables in memory only: it differs from machine to machine. */
uint64_t bytes_hash_quickly(Bytes bytes);

void buffer_add(Buffer *self, const char *data, size_t size);
void buffer_puts(Buffer *self, const char *text);
void buffer_printf(Buffer *self, const char *format, ...) PRINTF_LIKE(2);
const char *buffer_text(const Buffer *self);
Bytes buffer_bytes(const Buffer *self);

#endif
