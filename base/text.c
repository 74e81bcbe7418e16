#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *text_copy(Arena *arena, const char *text)
{
    return text_slice(arena, text, strlen(text));
}

char *text_slice(Arena *arena, const char *start, size_t size)
{
    char *copy = arena_alloc(arena, size + 1);

    if (size)
        memcpy(copy, start, size);
    return copy;
}

char *text_vformat(Arena *arena, const char *format, va_list arguments)
{
    va_list measuring;
    char usual[256];

    va_copy(measuring, arguments);
    int length = vsnprintf(usual, sizeof usual, format, measuring);
    va_end(measuring);
    size_t size = length > 0 ? (size_t)length + 1 : 1;
    if (size <= sizeof usual)
        return text_slice(arena, usual, size - 1);
    char *text = arena_alloc(arena, size);
    (void)vsnprintf(text, size, format, arguments);
    return text;
}

char *text_format(Arena *arena, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = text_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

const char *text_join(Arena *arena, StringList parts, const char *separator)
{
    Buffer out = {.arena = arena};

    for (size_t i = 0; i < parts.count; i++) {
        buffer_puts(&out, i ? separator : "");
        buffer_puts(&out, parts.items[i]);
    }
    return buffer_text(&out);
}

const char *text_line(Arena *arena, const char *text, int number)
{
    for (; number > 1 && *(text = strchrnul(text, '\n')); number--)
        text++;
    return text_slice(arena, text, strcspn(text, "\r\n"));
}

bool text_equal(const char *a, const char *b)
{
    return a && b && *a == *b && strcmp(a, b) == 0;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t size = strlen(suffix);

    return text && strlen(text) >= size && strcmp(text + strlen(text) - size, suffix) == 0;
}

bool text_among(const char *word, const char *words)
{
    if (!word || !*word)
        return false;
    size_t size = strlen(word);
    for (const char *at = strstr(words, word); at; at = strstr(at + 1, word))
        if ((at == words || at[-1] == ' ') && (at[size] == ' ' || at[size] == '\0'))
            return true;
    return false;
}

bool list_contains(StringList list, const char *text)
{
    vec_each(item, list)
        if (text_equal(*item, text))
            return true;
    return false;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void list_sort(StringList list)
{
    if (list.count)
        qsort(list.items, list.count, sizeof(char *), compare_texts);
}

Bytes bytes_of(const char *text)
{
    return (Bytes){text, strlen(text)};
}

bool bytes_equal(Bytes a, Bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* FNV-1a. */
uint64_t bytes_hash(Bytes bytes)
{
    uint64_t hash = 0xcbf29ce484222325U;

    for (size_t i = 0; i < bytes.size; i++)
        hash = (hash ^ (unsigned char)bytes.data[i]) * 0x100000001b3U;
    return hash;
}

void buffer_add(Buffer *self, const char *data, size_t size)
{
    if (!self->data || self->size + size >= self->capacity) {
        self->capacity = 2 * self->size + size + 32;
        char *grown = arena_alloc(self->arena, self->capacity);
        if (self->data)
            memcpy(grown, self->data, self->size);
        self->data = grown;
    }
    if (size)
        memcpy(self->data + self->size, data, size);
    self->size += size;
    self->data[self->size] = '\0';
}

void buffer_puts(Buffer *self, const char *text)
{
    buffer_add(self, text, strlen(text));
}

void buffer_printf(Buffer *self, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    buffer_puts(self, text_vformat(self->arena, format, arguments));
    va_end(arguments);
}

const char *buffer_text(const Buffer *self)
{
    return self->data ? self->data : "";
}

Bytes buffer_bytes(const Buffer *self)
{
    return (Bytes){buffer_text(self), self->size};
}
