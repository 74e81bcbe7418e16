#include "rewrite/facts/words.h"

#include "rewrite/syntax/tree.h"

#include <string.h>

enum { USES = 0x7f };

uint64_t word_take(const char **at)
{
    uint64_t hash = 0;

    for (; is_word_byte(**at); ++*at)
        hash = (hash + (unsigned char)**at) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

/* The low half of the hash is kept in the slot, and also gives its place, so that it can move. */
static uint32_t *slot_for(const Words *self, uint32_t tag)
{
    uint32_t at = tag >> 7;

    while (self->slots[at &= self->capacity - 1] && (self->slots[at] ^ tag) & ~(uint32_t)USES)
        at++;
    return (uint32_t *)&self->slots[at];
}

size_t words_size(const Words *self)
{
    return sizeof(Words) + self->capacity * sizeof(uint32_t);
}

static Words *with_capacity(Arena *arena, const Words *old, uint32_t capacity)
{
    Words *self = arena_alloc(arena, sizeof(Words) + capacity * sizeof(uint32_t));

    self->capacity = capacity;
    for (uint32_t i = 0; old && i < old->capacity; i++)
        if (old->slots[i])
            *slot_for(self, old->slots[i]) = old->slots[i];
    return self;
}

static const char *skip_space(const char *at)
{
    while (*at == ' ' || (*at >= '\t' && *at <= '\r'))
        at++;
    return at;
}

static bool is_word(const char *at, const char *word)
{
    return text_starts_with(at, word) && !is_word_byte(at[strlen(word)]);
}

/* What the words so far mean for those that follow. */
typedef struct {
    const char *defined, *property, *after_property, *laid_open, *setattr_end;
} Context;

static unsigned uses_by_what_follows(const char *end, bool is_attribute)
{
    const char *next = skip_space(end);

    if (*next == '(')
        return WORD_CALLED;
    if (*next == 'a' && is_word(next, "as"))
        return WORD_RENAMED;
    if ((*end == '.' && end[1] == '_' && text_starts_with(end, ".__dict__")) ||
        (*next == 'i' && is_word(next, "import") && *skip_space(next + strlen("import")) == '*'))
        return WORD_LAID_OPEN;
    next += *next == '+' || *next == '-' || *next == '*' || *next == '/';
    if (*next == '=' && next[1] != '=')
        return WORD_DEFINED | (is_attribute ? WORD_SET : 0);
    return 0;
}

static bool ends_in(const char *start, const char *end, const char *suffix)
{
    size_t size = strlen(suffix);

    return (size_t)(end - start) >= size && memcmp(end - size, suffix, size) == 0;
}

static void note_context(Context *self, const char *start, const char *end)
{
    if (end - start == 3 && ends_in(start, end, "def")) {
        self->defined = skip_space(end);
        self->property = start == self->after_property ? self->defined : NULL;
    } else if (ends_in(start, end, "property")) {
        self->after_property = skip_space(end);
    } else if (*end == '(' && (ends_in(start, end, "getattr") || ends_in(start, end, "vars"))) {
        self->laid_open = skip_space(end + 1);
    } else if (*end == '(' && ends_in(start, end, "setattr") && end > self->setattr_end) {
        self->setattr_end = strchrnul(end, ')');
    }
}

Words *words_of(Arena *arena, Bytes text)
{
    Words *self = with_capacity(arena, NULL, 64);
    Context context = {.setattr_end = text.data};
    uint32_t count = 0;

    for (const char *at = text.data; at < text.data + text.size;) {
        if (!is_word_byte(*at)) {
            at++;
            continue;
        }
        const char *start = at;
        uint32_t tag = (uint32_t)word_take(&at) & ~(uint32_t)USES;
        if (*start >= '0' && *start <= '9')
            continue;
        uint32_t *slot = slot_for(self, tag);
        count += !*slot;
        *slot |= tag | WORD_PRESENT |
                 uses_by_what_follows(at, start > text.data && start[-1] == '.') |
                 (start == context.defined ? WORD_DEFINED : 0) |
                 (start == context.property ? WORD_PROPERTY : 0) |
                 (start == context.laid_open ? WORD_LAID_OPEN : 0) |
                 (start < context.setattr_end ? WORD_SET | WORD_DEFINED : 0);
        note_context(&context, start, at);
        if (3 * count > 2 * self->capacity)
            self = with_capacity(arena, self, 2 * self->capacity);
    }
    return self;
}

Word word_of(const char *text)
{
    return (Word){(uint32_t)word_take(&text)};
}

unsigned words_uses(const Words *self, Word word)
{
    return *slot_for(self, word.hash) & USES;
}
