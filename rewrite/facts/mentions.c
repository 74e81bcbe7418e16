#include "rewrite/facts/mentions.h"

#include "base/shared.h"
#include "rewrite/facts/words.h"

#include <stdlib.h>
#include <string.h>

typedef Vec(uint32_t) Numbers;

/* In a word's hash: it is an attribute, and not of `self`, so no analysis follows it to a body. */
enum { OF_ANOTHER = 1 };

enum { LOOPS = 1, CUES_RECIPE = 2, BINDS_GLOBALS = 4, ALTERS_MODULE = 8, IS_TEST = 16 };

/* Outside a loop, and a function that one calls, only the words with CUES_RECIPE lead to a site.
 * tests/cli/test_large.py holds this table to the recipes' own cases. */
static const struct {
    const char *words;
    unsigned traits;
    bool as_attribute;
} TELLING[] = {
    {"for while", LOOPS, false},
    {"sum min max any all", CUES_RECIPE, false},
    {"nonzero flatnonzero where vectorize", CUES_RECIPE, true},
    {"global globals exec eval", BINDS_GLOBALS, true},
    {"errstate seterr simplefilter filterwarnings setattr resize setflags writeable", ALTERS_MODULE,
     true},
};

typedef struct {
    uint32_t name; /* hashed, like the words */
    Numbers words;
    unsigned traits;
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

static unsigned traits_of(const Mentioner *self)
{
    unsigned traits = 0;

    for (size_t i = 0; i < COUNT_OF(TELLING); i++) {
        for (const char *at = TELLING[i].words; *at; at += *at == ' ') {
            uint32_t word = (uint32_t)word_take(&at) & ~(uint32_t)OF_ANOTHER;
            uint32_t either = TELLING[i].as_attribute ? OF_ANOTHER : 0;
            vec_each(own, self->words)
                traits |= (*own | either) == (word | either) ? TELLING[i].traits : 0;
        }
    }
    return traits;
}

static Mentioner mentioner_of(Arena *arena, const Outline *outline, Bytes text, const Unit *unit)
{
    Arena *scratch = arena_new();
    Mentioner self = {.name = unit ? hash_of(text.data + unit->name.start) : 0};

    self.words = words_in(scratch, outline_excerpt(scratch, outline, text, unit).text.data);
    shared_keep(arena, &self.words);
    self.traits = traits_of(&self);
    if (unit && text_starts_with(text.data + unit->name.start, "test"))
        self.traits |= IS_TEST;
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

static Selection selection_in(Arena *arena, const Mentions *self)
{
    return (Selection){arena, self, arena_array(arena, bool, self->count + 1), {0}};
}

static Slice complete(Selection *self, unsigned always)
{
    const Mentions *all = self->mentions;
    unsigned traits = all->units[all->count].traits;

    for (size_t i = 0; i < self->units.count; i++) {
        traits |= all->units[self->units.items[i]].traits;
        select_mentioning(self, all->units[self->units.items[i]].name);
    }
    for (size_t i = 0; i <= all->count; i++)
        if (i == all->count || (all->units[i].traits & always))
            select_unit(self, i);
    for (size_t i = 0; i < self->units.count; i++)
        vec_each(word, all->units[self->units.items[i]].words)
            select_named(self, *word);
    return (Slice){self->flags, all->count, traits & LOOPS};
}

Slice mentions_around(Arena *arena, const Mentions *self, const char *name)
{
    Selection selection = selection_in(arena, self);

    select_mentioning(&selection, hash_of(name));
    return complete(&selection, BINDS_GLOBALS);
}

Slice mentions_of_sites(Arena *arena, const Mentions *self)
{
    Selection selection = selection_in(arena, self);

    for (size_t i = 0; i < self->count; i++)
        if (!(self->units[i].traits & IS_TEST) || (self->units[i].traits & (LOOPS | CUES_RECIPE)))
            select_unit(&selection, i);
    return complete(&selection, BINDS_GLOBALS | ALTERS_MODULE);
}
