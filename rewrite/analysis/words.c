#include "rewrite/analysis/words.h"

#include "base/lanes.h"
#include "rewrite/library/members.h"
#include "rewrite/syntax/tree.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { USES = 0x7f };

enum { CHUNK = sizeof(uint64_t), WINDOW = 64 };

/* `room` is how many bytes may be read. With enough, the last chunk is cut by a mask. */
static inline uint64_t hash_of(const char *word, size_t size, size_t room)
{
    static const unsigned char MASKS[2 * CHUNK] = {255, 255, 255, 255, 255, 255, 255, 255};
    uint64_t hash = 0, chunk = 0, mask;

    for (; size > CHUNK; word += CHUNK, size -= CHUNK, room -= CHUNK) {
        memcpy(&chunk, word, CHUNK);
        hash = (hash ^ hash >> 32 ^ chunk) * 0x9e3779b97f4a7c15U;
    }
    if (room >= CHUNK)
        memcpy(&chunk, word, CHUNK);
    else
        memcpy(&chunk, word, size);
    memcpy(&mask, MASKS + CHUNK - size, CHUNK);
    hash = (hash ^ hash >> 32 ^ (chunk & mask)) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

uint64_t word_take(const char **at, const char *limit)
{
    const char *start = *at, *end = start;

    while (is_word_byte(*end))
        end++;
    *at = end;
    return hash_of(start, (size_t)(end - start), (size_t)((limit ? limit : end) - start));
}

/* A bit for each byte of the window that is part of a word. */
static uint64_t word_bits(const char *at, size_t size)
{
    uint64_t bits = 0;

#ifdef __SSE2__
    if (size >= WINDOW) {
        for (int i = 0; i < WINDOW; i += (int)sizeof(Lanes)) {
            Lanes bytes = lanes_at(at + i);
            Lanes hits = (Lanes)(((bytes | 0x20) - 'a' < 26) | (bytes - '0' < 10) | (bytes == '_'));
            bits |= (uint64_t)(unsigned)_mm_movemask_epi8((__m128i)(hits | bytes)) << i;
        }
        return bits;
    }
#endif
    for (size_t i = 0; i < size && i < WINDOW; i++)
        bits |= (uint64_t)is_word_byte(at[i]) << i;
    return bits;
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
    while (*at == ' ' || (*at >= '\t' && *at <= '\r') || *at == '\\')
        at++;
    return at;
}

/* Brackets may close around the name, as in `(solve)(x)`, and within them a comment may follow. */
bool word_is_called(const char *end)
{
    enum { LONGEST_COMMENT = 200 }; /* or each word of one would cost the rest of it */

    end = skip_space(end);
    if (*end == '#')
        for (int i = 0; i < LONGEST_COMMENT && *end && *end != '\n'; i++)
            end++;
    for (end = skip_space(end); *end == ')';)
        end = skip_space(end + 1);
    return *end == '(';
}

size_t count_calls_spelled(Bytes text, const char *name)
{
    size_t count = 0;

    for (const char *at = text.data; (at = bytes_find(text, at, name)); at++)
        count += (at == text.data || !is_word_byte(at[-1])) && at[strlen(name)] == '(';
    return count;
}

static bool is_word(const char *at, const char *word)
{
    return text_starts_with(at, word) && !is_word_byte(at[strlen(word)]);
}

/* What the words so far mean for those that follow. */
typedef struct {
    const char *defined, *property, *after_property, *laid_open, *setattr_end, *targets_end;
} Context;

static bool is_assignment(const char *at)
{
    if ((*at == '*' || *at == '/' || *at == '<' || *at == '>') && at[1] == *at)
        at += 2;
    else if (*at && strchr("+-*/%@&|^", *at))
        at++;
    return *at == '=' && at[1] != '=';
}

/* `a.w, b = ...` and `a.w: int = ...`, but not `f(a.w, b=...)`. */
static bool is_among_targets(const char *end)
{
    enum { LONGEST_LINE = 400 };
    const char *at = skip_space(end), *equals = NULL;
    int depth = 0;

    if (*at != ',' && *at != ':' && *at != ')' && *at != ']')
        return false;
    for (; *at && *at != '\n' && *at != '#' && at - end < LONGEST_LINE && depth >= 0; at++)
        if (equals)
            depth += (*at == '(') - (*at == ')');
        else if (*at == '=' && at[1] != '=' && !strchr("=!<>", at[-1]))
            equals = at;
    return equals && depth >= 0;
}

static unsigned uses_by_what_follows(const char *end, bool is_attribute)
{
    const char *next = skip_space(end);

    if (*next == '(' || ((*next == ')' || *next == '#') && word_is_called(next)))
        return WORD_CALLED;
    if (*next == 'a' && is_word(next, "as"))
        return WORD_RENAMED;
    if ((*end == '.' && end[1] == '_' && text_starts_with(end, ".__dict__")) ||
        (*next == 'i' && is_word(next, "import") && *skip_space(next + strlen("import")) == '*'))
        return WORD_LAID_OPEN;
    if (is_assignment(next))
        return WORD_DEFINED | (is_attribute ? WORD_SET : 0);
    return 0;
}

static bool ends_in(const char *text, const char *end, const char *suffix)
{
    size_t size = strlen(suffix);

    return (size_t)(end - text) >= size && memcmp(end - size, suffix, size) == 0;
}

static void note_context(Context *self, const char *start, const char *end)
{
    if (end - start == 3 && ends_in(start, end, "def")) {
        self->defined = skip_space(end);
        self->property = start == self->after_property ? self->defined : NULL;
    } else if (end - start == 3 && ends_in(start, end, "for")) {
        enum { LONGEST_TARGETS = 200 };
        self->targets_end = memmem(end, strnlen(end, LONGEST_TARGETS), " in", strlen(" in"));
    } else if (ends_in(start, end, "property")) {
        self->after_property = skip_space(end);
    } else if (*end == '(' && (ends_in(start, end, "getattr") || ends_in(start, end, "vars"))) {
        self->laid_open = skip_space(end + 1);
    } else if (*end == '(' && ends_in(start, end, "setattr") && end > self->setattr_end) {
        self->setattr_end = strchrnul(end, ')');
    }
}

typedef struct {
    Arena *arena;
    Bytes text;
    Words *words;
    uint32_t count;
    Context context;
} Indexer;

static inline void note_word(Indexer *self, const char *start, const char *end)
{
    const char *text = self->text.data;
    Context *context = &self->context;

    if (*start >= '0' && *start <= '9')
        return;
    uint64_t hash = hash_of(start, (size_t)(end - start), (size_t)(text + self->text.size - start));
    uint32_t tag = (uint32_t)hash & ~(uint32_t)USES, *slot = slot_for(self->words, tag);
    self->count += !*slot;
    bool is_attribute = start > text && start[-1] == '.' && !ends_in(text, start, "self.");
    if (is_attribute &&
        ((context->targets_end && start < context->targets_end) || is_among_targets(end)))
        *slot |= WORD_SET | WORD_DEFINED;
    *slot |= tag | WORD_PRESENT | uses_by_what_follows(end, is_attribute) |
             (start == context->defined ? WORD_DEFINED : 0) |
             (start == context->property ? WORD_PROPERTY : 0) |
             (start == context->laid_open ? WORD_LAID_OPEN : 0) |
             (start < context->setattr_end ? WORD_SET | WORD_DEFINED : 0);
    note_context(context, start, end);
    /* It is kept sparse until the end, since each collision is a mispredicted branch. */
    if (8 * self->count > self->words->capacity)
        self->words = with_capacity(self->arena, self->words, 4 * self->words->capacity);
}

Words *words_of(Arena *arena, Bytes text)
{
    Indexer self = {arena, text, with_capacity(arena, NULL, 2048), 0, {.setattr_end = text.data}};
    const char *start = NULL;

    /* Words start and end in turn, wherever a byte is unlike the one before it. */
    for (size_t done = 0; done <= text.size; done += WINDOW) {
        uint64_t bits = word_bits(text.data + done, text.size - done);
        for (uint64_t edges = bits ^ (bits << 1 | (start != NULL)); edges; edges &= edges - 1) {
            const char *edge = text.data + done + __builtin_ctzll(edges);
            if (start)
                note_word(&self, start, edge);
            start = start ? NULL : edge;
        }
    }
    uint32_t capacity = 64;
    while (3 * self.count > 2 * capacity)
        capacity *= 2;
    return with_capacity(arena, self.words, capacity);
}

Word word_of(const char *text)
{
    return (Word){(uint32_t)word_take(&text, NULL)};
}

unsigned words_uses(const Words *self, Word word)
{
    return *slot_for(self, word.hash) & USES;
}

static const struct {
    const char *word, *arguments; /* one of which is needed, in quotes; or NULL */
    unsigned trait;
} TRAITS[] = {
    {"exec", NULL, LOADS_BY_NAME},           {"runpy", NULL, LOADS_BY_NAME},
    {"importlib", NULL, LOADS_BY_NAME},      {"__import__", NULL, LOADS_BY_NAME},
    {"patch", NULL, LOADS_BY_NAME},          {"monkeypatch", NULL, LOADS_BY_NAME},
    {"%load", NULL, LOADS_BY_NAME},          {"runfile", NULL, LOADS_BY_NAME},
    {"seterr", "raise call", TRAPS_FLOATS},  {"errstate", "raise call", TRAPS_FLOATS},
    {"simplefilter", "error", TRAPS_FLOATS}, {"filterwarnings", "error", TRAPS_FLOATS},
};

static bool passes_one_of(const char *at, const char *strings)
{
    if (*at != '(')
        return false;
    for (; *at && *at != ')'; at++) {
        char word[8] = "";
        size_t size = *at == '"' || *at == '\'' ? strcspn(at + 1, "\"'") : sizeof word;
        if (size < sizeof word && text_among(memcpy(word, at + 1, size), strings))
            return true;
    }
    return false;
}

static bool sets_attribute(Bytes text, const char *name)
{
    for (const char *at = text.data; (at = bytes_find(text, at, name)); at++)
        if (ends_in(text.data, at, ".") && !ends_in(text.data, at, "self.") &&
            (uses_by_what_follows(at + strlen(name), true) & WORD_SET))
            return true;
    return false;
}

static bool alters_arrays(Bytes text)
{
    for (size_t i = 0; member_at(i); i++)
        if ((member_traits(member_at(i)) & MEMBER_ALTERS) && sets_attribute(text, member_at(i)))
            return true;
    for (const char *at = text.data; (at = bytes_find(text, at, ".resize(")); at++) {
        const char *start = at;
        while (start > text.data && (is_word_byte(start[-1]) || strchr(". \t", start[-1])))
            start--;
        if ((start == text.data || start[-1] == '\n') && !is_word(skip_space(start), "return"))
            return true;
    }
    return sets_attribute(text, "writeable") || bytes_find(text, text.data, ".setflags(") ||
           bytes_find(text, text.data, "WRITEABLE");
}

/* Whether the arguments that start here are more than plain strings, with or without keywords. */
static bool has_computed_argument(const char *at)
{
    while (*at && *at != ')') {
        const char *end = at;
        while (is_word_byte(*end))
            end++;
        if ((end > at && *end != '=') || *end == '+')
            return true;
        if (*end == '"' || *end == '\'')
            end = strchrnul(end + 1, *end);
        at = end + (*end != '\0');
    }
    return false;
}

static bool loads_any_file(Bytes text)
{
    static const char *const LOADERS[] = {
        "import_module(",           "__import__(",       "run_path(", "run_module(",
        "spec_from_file_location(", "SourceFileLoader(", "exec(open("};

    for (size_t i = 0; i < COUNT_OF(LOADERS); i++)
        for (const char *at = text.data; (at = bytes_find(text, at, LOADERS[i])); at++)
            if (has_computed_argument(at + strlen(LOADERS[i])))
                return true;
    return false;
}

static bool diverts_imports(Bytes text)
{
    for (const char *at = text.data; (at = bytes_find(text, at, "sys.path")); at++) {
        const char *next = skip_space(at + strlen("sys.path"));
        if (*next == '=' || text_starts_with(next, "[:") || text_starts_with(next, "[0:"))
            return true;
    }
    return bytes_find(text, text.data, "path.insert(");
}

/* As in `seterr(all=mode)`. `**old` puts back what was there, unless the file spells a trap. */
static bool passes_unknown_mode(Bytes text, const char *at)
{
    if (text_starts_with(at, "(**"))
        return bytes_find(text, text.data, "raise'") || bytes_find(text, text.data, "raise\"");
    return *at == '(' && has_computed_argument(at + 1);
}

static bool has_arguments(Bytes text, const char *at, const char *strings)
{
    return !strings || passes_one_of(at, strings) ||
           (text_among("raise", strings) && passes_unknown_mode(text, at));
}

unsigned text_traits(Bytes text, unsigned wanted)
{
    unsigned found = ((wanted & ALTERS_ARRAYS) && alters_arrays(text) ? ALTERS_ARRAYS : 0) |
                     ((wanted & LOADS_ANY_FILE) && loads_any_file(text) ? LOADS_ANY_FILE : 0) |
                     ((wanted & DIVERTS_IMPORTS) && diverts_imports(text) ? DIVERTS_IMPORTS : 0);

    for (size_t i = 0; i < COUNT_OF(TRAITS); i++) {
        const char *word = TRAITS[i].word;
        for (const char *at = text.data;
             (wanted & ~found & TRAITS[i].trait) && (at = bytes_find(text, at, word)); at++)
            if ((at == text.data || !is_word_byte(at[-1])) && is_word(at, word) &&
                has_arguments(text, at + strlen(word), TRAITS[i].arguments))
                found |= TRAITS[i].trait;
    }
    return found;
}
