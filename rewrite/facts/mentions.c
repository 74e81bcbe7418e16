#include "rewrite/facts/mentions.h"

#include "base/shared.h"
#include "rewrite/facts/words.h"

#include <stdlib.h>
#include <string.h>

typedef Vec(uint32_t) Numbers;

/* In a word's hash: it is an attribute, and not of `self`, so no analysis follows it to a body. */
enum { OF_ANOTHER = 1 };

typedef struct {
    uint32_t name; /* hashed, like the words */
    Numbers words;
    bool alters_module; /* may bind the module's names */
} Mentioner;

typedef struct {
    uint32_t name, unit;
} Definition;

struct Mentions {
    size_t count;
    Mentioner *units;        /* and last, the code outside them */
    Definition *definitions; /* by name */
};

static uint32_t hash_of(const char *word)
{
    return (uint32_t)word_take(&word) & ~(uint32_t)OF_ANOTHER;
}

static int compare_hashes(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

    return (a > b) - (a < b);
}

static bool has_word(const Mentioner *self, uint32_t word)
{
    bool found = false;

    for (size_t i = 0; i < self->words.count; i++)
        found |= (self->words.items[i] | OF_ANOTHER) == (word | OF_ANOTHER);
    return found;
}

/* Most repeats are left out. */
static Numbers words_in(Arena *arena, const char *at)
{
    uint32_t recent[256] = {0};
    Numbers words = {0};
    const char *after_self = NULL, *text = at;

    while (*at) {
        if (!is_word_byte(*at)) {
            at++;
            continue;
        }
        bool is_number = *at >= '0' && *at <= '9';
        bool of_another = at > text && at[-1] == '.' && at != after_self;
        if (*at == 's' && text_starts_with(at, "self."))
            after_self = at + strlen("self.");
        uint32_t word = ((uint32_t)word_take(&at) & ~(uint32_t)OF_ANOTHER) | of_another;
        uint32_t *slot = &recent[word % COUNT_OF(recent)];
        if (!is_number && *slot != word)
            vec_push(arena, &words, *slot = word);
    }
    return words;
}

static Mentioner mentioner_of(Arena *arena, const Outline *outline, Bytes text, const Unit *unit)
{
    Arena *scratch = arena_new();
    Mentioner self = {.name = unit ? hash_of(text.data + unit->name.start) : 0};

    self.words = words_in(scratch, outline_excerpt(scratch, outline, text, unit).text.data);
    shared_keep(arena, &self.words);
    self.alters_module = has_word(&self, hash_of("global")) ||
                         has_word(&self, hash_of("globals")) || has_word(&self, hash_of("exec")) ||
                         has_word(&self, hash_of("eval"));
    arena_free(scratch);
    return self;
}

const Mentions *mentions_of(Arena *arena, const Outline *outline, Bytes text)
{
    Arena *scratch = arena_new();
    size_t count = outline->units.count;
    Mentioner *units = arena_array(scratch, Mentioner, count + 1);
    Definition *definitions = arena_array(scratch, Definition, count);

    for (size_t i = 0; i < count; i++) {
        units[i] = mentioner_of(arena, outline, text, &outline->units.items[i]);
        definitions[i] = (Definition){units[i].name, (uint32_t)i};
    }
    units[count] = mentioner_of(arena, outline, text, NULL);
    qsort(definitions, count, sizeof(Definition), compare_hashes);
    Mentions self = {count, shared_copy(arena, units, (count + 1) * sizeof(Mentioner)),
                     shared_copy(arena, definitions, count * sizeof(Definition))};
    arena_free(scratch);
    return shared_copy(arena, &self, sizeof self);
}

typedef struct {
    Arena *arena;
    const Mentions *mentions;
    bool *flags;
    Numbers units; /* those flagged, in turn */
} Selection;

static void select_unit(Selection *self, size_t unit)
{
    if (!self->flags[unit])
        vec_push(self->arena, &self->units, (uint32_t)unit);
    self->flags[unit] = true;
}

static void select_mentioning(Selection *self, uint32_t word)
{
    for (size_t i = 0; i < self->mentions->count; i++)
        if (!self->flags[i] && has_word(&self->mentions->units[i], word))
            select_unit(self, i);
}

static void select_named(Selection *self, uint32_t word)
{
    const Definition *first = self->mentions->definitions, *end = first + self->mentions->count;
    const Definition *at = bsearch(&word, first, self->mentions->count, sizeof *at, compare_hashes);

    while (at && at > first && at[-1].name == word)
        at--;
    for (; at && at < end && at->name == word; at++)
        select_unit(self, at->unit);
}

const bool *mentions_around(Arena *arena, const Mentions *self, const char *name)
{
    Selection selection = {arena, self, arena_array(arena, bool, self->count + 1), {0}};

    select_mentioning(&selection, hash_of(name));
    for (size_t i = 0; i < selection.units.count; i++)
        select_mentioning(&selection, self->units[selection.units.items[i]].name);
    for (size_t i = 0; i <= self->count; i++)
        if (i == self->count || self->units[i].alters_module)
            select_unit(&selection, i);
    for (size_t i = 0; i < selection.units.count; i++)
        vec_each(word, self->units[selection.units.items[i]].words)
            select_named(&selection, *word);
    return selection.flags;
}
