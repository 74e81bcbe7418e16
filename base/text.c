#include "base/text.h"

#include "base/lanes.h"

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

enum { USUAL_SIZE = 256 };

static const char *digits_of(char *end, unsigned long long number, bool is_negative)
{
    *end = '\0';
    do
        *--end = (char)('0' + number % 10);
    while (number /= 10);
    end[-1] = '-';
    return end - is_negative;
}

/* Most formats only join short strings and numbers, at which printf is slow. Returns the size, or
 * USUAL_SIZE for any other. */
static size_t join_strings(char *out, const char *format, va_list arguments)
{
    char digits[24], *end = digits + sizeof digits - 1;
    size_t size = 0;

    for (; *format && size < USUAL_SIZE; format++) {
        const char *text = NULL;
        if (*format != '%') {
            out[size++] = *format;
            continue;
        }
        if (*++format == 's') {
            text = va_arg(arguments, const char *);
        } else if (*format == 'u') {
            text = digits_of(end, va_arg(arguments, unsigned), false);
        } else if (*format == 'd') {
            long long number = va_arg(arguments, int);
            text = digits_of(end, (unsigned long long)llabs(number), number < 0);
        }
        if (!text)
            return USUAL_SIZE;
        while (*text && size < USUAL_SIZE)
            out[size++] = *text++;
    }
    return size;
}

char *text_vformat(Arena *arena, const char *format, va_list arguments)
{
    va_list measuring;
    char usual[USUAL_SIZE];

    va_copy(measuring, arguments);
    size_t joined = join_strings(usual, format, measuring);
    va_end(measuring);
    if (joined < USUAL_SIZE)
        return text_slice(arena, usual, joined);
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

void text_split(Arena *arena, const char *text, const char *separators, StringList *pieces)
{
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        size_t size = strcspn(text, separators);
        vec_push(arena, pieces, text_slice(arena, text, size));
        text += size;
    }
}

const char *text_line(Arena *arena, const char *text, int number)
{
    for (; number > 1 && *(text = strchrnul(text, '\n')); number--)
        text++;
    return text_slice(arena, text, strcspn(text, "\r\n"));
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t size = strlen(suffix);

    return text && strlen(text) >= size && strcmp(text + strlen(text) - size, suffix) == 0;
}

/* Whether the word at `at` is the name, or all of it up to `cut`. */
static bool is_listed_at(const char *name, char cut, const char *at)
{
    for (; *name && *name == *at; name++)
        at++;
    return (!*name || *name == cut) && (*at == ' ' || !*at);
}

/* Whether a space and then the two letters may start in the lanes from `at`. The second is compared
 * without the bit in which a space differs from the NUL that ends the last word. */
static bool may_start_word(const char *at, unsigned char first, unsigned char second)
{
    return lanes_any((Lanes)((lanes_at(at) == ' ') & (lanes_at(at + 1) == first) &
                             ((lanes_at(at + 2) | ' ') == second)));
}

static bool is_listed_after_space(const char *name, char cut, const char *at, const char *end)
{
    for (; at < end; at++)
        if (at[1] == *name && *at == ' ' && is_listed_at(name, cut, at + 1))
            return true;
    return false;
}

bool text_listed(const char *name, char cut, Bytes words)
{
    if (!name || !*name)
        return false;
    if (*words.data == *name && is_listed_at(name, cut, words.data))
        return true;
    if (words.size <= sizeof(Lanes))
        return is_listed_after_space(name, cut, words.data, words.data + words.size);
    unsigned char second = name[1] == cut ? ' ' : (unsigned char)name[1] | ' ';
    const char *last = words.data + words.size - 1 - sizeof(Lanes);
    for (const char *at = words.data;; at += sizeof(Lanes)) {
        /* The last look overlaps the one before it. */
        at = at < last ? at : last;
        if (may_start_word(at, (unsigned char)*name, second) &&
            is_listed_after_space(name, cut, at, at + sizeof(Lanes)))
            return true;
        if (at == last)
            return false;
    }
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

bool bytes_are_ascii(Bytes bytes)
{
    Lanes seen = {0};
    size_t done = 0;

    for (; done + sizeof seen <= bytes.size; done += sizeof seen)
        seen |= lanes_at(bytes.data + done);
    for (; done < bytes.size; done++)
        seen[0] |= (unsigned char)bytes.data[done];
    return !lanes_any(seen & 0x80);
}

/* Where the word's first, middle and last bytes all match. */
static inline Lanes likely_starts(const char *at, const unsigned char *word, size_t size)
{
    return (Lanes)((lanes_at(at) == word[0]) & (lanes_at(at + size / 2) == word[size / 2]) &
                   (lanes_at(at + size - 1) == word[size - 1]));
}

const char *bytes_find(Bytes text, const char *from, const char *word)
{
    enum { WIDTH = sizeof(Lanes), STRIDE = 4 * WIDTH };
    size_t size = strlen(word), left = (size_t)(text.data + text.size - from);
    const unsigned char *wanted = (const unsigned char *)word;

    for (; left >= size + STRIDE; from += STRIDE, left -= STRIDE) {
        if (!lanes_any(likely_starts(from, wanted, size) |
                       likely_starts(from + WIDTH, wanted, size) |
                       likely_starts(from + 2L * WIDTH, wanted, size) |
                       likely_starts(from + 3L * WIDTH, wanted, size)))
            continue;
        for (const char *at = from; (at = memchr(at, *word, (size_t)(from + STRIDE - at))); at++)
            if (memcmp(at, word, size) == 0)
                return at;
    }
    return memmem(from, left, word, size);
}

/* FNV-1a. */
uint64_t bytes_hash(Bytes bytes)
{
    uint64_t hash = 0xcbf29ce484222325U;

    for (size_t i = 0; i < bytes.size; i++)
        hash = (hash ^ (unsigned char)bytes.data[i]) * 0x100000001b3U;
    return hash;
}

uint64_t bytes_hash_quickly(Bytes bytes)
{
    const unsigned char *at = (const unsigned char *)bytes.data;
    uint64_t hash = bytes.size * 0x9e3779b97f4a7c15U, word = 0;
    uint32_t halves[2];

    for (size_t done = 0; done + sizeof word < bytes.size; done += sizeof word) {
        memcpy(&word, at + done, sizeof word);
        hash = (hash ^ hash >> 32 ^ word) * 0x9e3779b97f4a7c15U;
    }
    /* The last reads overlap, which saves a loop of unforeseeable length. */
    if (bytes.size >= sizeof word) {
        memcpy(&word, at + bytes.size - sizeof word, sizeof word);
    } else if (bytes.size >= sizeof *halves) {
        memcpy(&halves[0], at, sizeof *halves);
        memcpy(&halves[1], at + bytes.size - sizeof *halves, sizeof *halves);
        word = (uint64_t)halves[0] << 32 | halves[1];
    } else if (bytes.size) {
        word = (uint64_t)at[0] << 16 | (uint64_t)at[bytes.size / 2] << 8 | at[bytes.size - 1];
    }
    hash = (hash ^ hash >> 32 ^ word) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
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
