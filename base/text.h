/* Strings in an arena: C strings, counted bytes, and a buffer to build either. */
#ifndef NUMLIFT_BASE_TEXT_H
#define NUMLIFT_BASE_TEXT_H

#include "base/vec.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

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
/* Line `number`, from 1, without its ending. Empty beyond the last. */
const char *text_line(Arena *arena, const char *text, int number);

/* NULL equals nothing, not even NULL. */
bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* Whether `word` is one of the space-separated `words`. */
bool text_among(const char *word, const char *words);
bool list_contains(StringList list, const char *text);
void list_sort(StringList list);

Bytes bytes_of(const char *text);
bool bytes_equal(Bytes a, Bytes b);
uint64_t bytes_hash(Bytes bytes);

void buffer_add(Buffer *self, const char *data, size_t size);
void buffer_puts(Buffer *self, const char *text);
void buffer_printf(Buffer *self, const char *format, ...) PRINTF_LIKE(2);
const char *buffer_text(const Buffer *self);
Bytes buffer_bytes(const Buffer *self);

#endif
