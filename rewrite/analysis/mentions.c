#include "rewrite/analysis/mentions.h"

#include "base/shared.h"
#include "rewrite/analysis/words.h"

#include <stdlib.h>
#include <string.h>

typedef Vec(uint32_t) Numbers;

/* In a word's hash. */
enum {
    OF_ANOTHER = 1, /* an attribute, and not of `self`, so no analysis follows it to a body */
    IS_CALLED = 2,  /* and not as one of NumPy's */
    MARKS = OF_ANOTHER | IS_CALLED,
};

/* A rough slice goes so many calls deep, and does not follow a method that many classes have. */
enum { ROUGH_DEPTH = 1, ROUGH_NAMESAKES = 8 };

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

/* A bit for each of some words, which rules most others out at once. */
typedef struct {
    uint64_t bits[8];
} Sieve;

typedef struct {
    uint32_t name; /* hashed, like the words */
    Sieve sieve;   /* of the words */
    Sieve looped;  /* of those in a loop, or on a line that has one */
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
    Sieve names;
};

static uint32_t hash_of(const char *word)
{
    return word_of(word).hash & ~(uint32_t)MARKS;
}

static void sieve_add(Sieve *self, uint32_t word)
{
    self->bits[word >> 29] |= (uint64_t)1 << (word >> 23 & 63);
}

static bool sieve_passes(const Sieve *self, uint32_t word)
{
    return self->bits[word >> 29] >> (word >> 23 & 63) & 1;
}

static int compare_hashes(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

    return (a > b) - (a < b);
}

/* With the marks that `word` has, but for those in `either`. */
static bool has_word(const Mentioner *self, uint32_t word, uint32_t either)
{
    if (sieve_passes(&self->sieve, word))
        vec_each(own, self->words)
            if ((*own | either) == (word | either))
                return true;
    return false;
}

typedef struct {
    Arena *arena;
    Mentioner *out;
    const char *limit;
    uint32_t recent[256]; /* so that most repeats are left out */
    uint32_t loop_words[3], self_word, numpy_word;
} Reading;

/* Returns whether the line has a loop. `line` gets its words. */
static bool read_line(Reading *self, const char **cursor, Sieve *line)
{
    const char *start = *cursor, *at = start, *after_self = NULL, *after_numpy = NULL;
    bool loops = false;

    while (*at && (*at != '\n' || (at > start && at[-1] == '\\'))) {
        if (!is_word_byte(*at)) {
            at++;
            continue;
        }
        bool is_number = *at >= '0' && *at <= '9';
        bool of_another = at > start && at[-1] == '.' && at != after_self;
        const char *first = at;
        uint32_t word = (uint32_t)word_take(&at, self->limit) & ~(uint32_t)MARKS;
        if (is_number)
            continue;
        uint32_t marks = of_another | (first != after_numpy && word_is_called(at) ? IS_CALLED : 0);
        after_self = *at == '.' && word == self->self_word ? at + 1 : NULL;
        after_numpy = *at == '.' && word == self->numpy_word ? at + 1 : NULL;
        for (size_t i = 0; i < COUNT_OF(self->loop_words); i++)
            loops |= word == self->loop_words[i];
        sieve_add(line, word);
        uint32_t *slot = &self->recent[(word | marks) % COUNT_OF(self->recent)];
        if (*slot != (word | marks))
            vec_push(self->arena, &self->out->words, *slot = word | marks);
    }
    *cursor = at + (*at != '\0');
    return loops;
}

static void read_words(Arena *arena, Bytes text, bool np_is_numpy, Mentioner *out)
{
    const char *at = text.data;
    Reading self = {.arena = arena,
                    .out = out,
                    .limit = text.data + text.size,
                    .loop_words = {hash_of("for"), hash_of("while"), hash_of("FuncAnimation")},
                    .self_word = hash_of("self"),
                    .numpy_word = np_is_numpy ? hash_of("np") : (uint32_t)MARKS};

    size_t definitions = 0;

    for (size_t loop_indent = SIZE_MAX; *at;) {
        const char *start = at;
        Sieve line = {{0}};
        while (*at == ' ' || *at == '\t')
            at++;
        size_t indent = (size_t)(at - start);
        definitions += text_starts_with(at, "def ");
        bool loops = read_line(&self, &at, &line);
        if (indent <= loop_indent)
            loop_indent = loops ? indent : SIZE_MAX;
        for (size_t i = 0; i < COUNT_OF(line.bits); i++) {
            out->sieve.bits[i] |= line.bits[i];
            out->looped.bits[i] |= loop_indent == SIZE_MAX ? 0 : line.bits[i];
        }
    }
    /* A loop may call an inner function. */
    if (definitions > 1 && memcmp(&out->looped, &(Sieve){{0}}, sizeof(Sieve)) != 0)
        out->looped = out->sieve;
}

static unsigned traits_of(const Mentioner *self)
{
    unsigned traits = 0;

    for (size_t i = 0; i < COUNT_OF(TELLING); i++) {
        for (const char *at = TELLING[i].words; *at; at += *at == ' ') {
            uint32_t word = (uint32_t)word_take(&at, NULL) & ~(uint32_t)MARKS;
            if (has_word(self, word, TELLING[i].as_attribute ? MARKS : IS_CALLED))
                traits |= TELLING[i].traits;
        }
    }
    return traits;
}

static Mentioner mentioner_of(Arena *arena, const Outline *outline, Bytes text, const Unit *unit,
                              bool np_is_numpy)
{
    Arena *scratch = arena_new();
    Mentioner self = {.name = unit ? hash_of(text.data + unit->name.start) : 0};

    read_words(scratch, outline_excerpt(scratch, outline, text, unit).text, np_is_numpy, &self);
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
    bool np_is_numpy = bytes_find(text, text.data, "import numpy as np");
    Mentioner *units = arena_array(scratch, Mentioner, count + 1);
    Definition *definitions = arena_array(scratch, Definition, count);

    for (size_t i = 0; i < count; i++) {
        units[i] = mentioner_of(arena, outline, text, &outline->units.items[i], np_is_numpy);
        definitions[i] = (Definition){units[i].name, (uint32_t)i};
    }
    units[count] = mentioner_of(arena, outline, text, NULL, np_is_numpy);
    qsort(definitions, count, sizeof(Definition), compare_hashes);
    Mentions self = {count,
                     shared_copy(arena, units, (count + 1) * sizeof(Mentioner)),
                     shared_copy(arena, definitions, count * sizeof(Definition)),
                     {{0}}};
    for (size_t i = 0; i < count; i++)
        sieve_add(&self.names, units[i].name);
    arena_free(scratch);
    return shared_copy(arena, &self, sizeof self);
}

typedef struct {
    Arena *arena;
    const Mentions *mentions;
    bool *flags;
    Numbers units;         /* those flagged, in turn */
    size_t most_namesakes; /* of a function whose name is still followed */
    bool may_loop;
} Selection;

static void select_unit(Selection *self, size_t unit)
{
    if (!self->flags[unit])
        vec_push(self->arena, &self->units, (uint32_t)unit);
    self->flags[unit] = true;
}

static void select_mentioning(Selection *self, uint32_t word, uint32_t either)
{
    for (size_t i = 0; i <= self->mentions->count; i++) {
        const Mentioner *unit = &self->mentions->units[i];
        if (!has_word(unit, word, either))
            continue;
        self->may_loop |= sieve_passes(&unit->looped, word);
        select_unit(self, i);
    }
}

typedef struct {
    const Definition *items;
    size_t count;
} Namesakes;

static Namesakes definitions_of(const Mentions *self, uint32_t word)
{
    const Definition *first = self->definitions, *end = first + self->count;
    const Definition *at = bsearch(&word, first, self->count, sizeof *at, compare_hashes);
    size_t count = 0;

    while (at && at > first && at[-1].name == word)
        at--;
    while (at && at + count < end && at[count].name == word)
        count++;
    return (Namesakes){at, count};
}

static void select_named(Selection *self, uint32_t word)
{
    Namesakes named = definitions_of(self->mentions, word);

    for (size_t i = 0; i < named.count && named.count <= self->most_namesakes; i++)
        select_unit(self, named.items[i].unit);
}

static Selection selection_in(Arena *arena, const Mentions *self)
{
    return (Selection){arena, self,     arena_array(arena, bool, self->count + 1),
                       {0},   SIZE_MAX, false};
}

static void select_callers(Selection *self)
{
    const Mentions *all = self->mentions;
    bool *is_followed = arena_array(self->arena, bool, all->count);

    for (size_t i = 0; i < self->units.count; i++) {
        if (self->units.items[i] == all->count)
            continue;
        Namesakes named = definitions_of(all, all->units[self->units.items[i]].name);
        if (!named.items || is_followed[named.items->unit])
            continue;
        if (named.count <= self->most_namesakes)
            select_mentioning(self, named.items->name, MARKS);
        is_followed[named.items->unit] = true;
    }
}

static Slice complete(Selection *self, unsigned always, size_t depth)
{
    const Mentions *all = self->mentions;

    for (size_t i = 0; i <= all->count; i++)
        if (i == all->count || (all->units[i].traits & always))
            select_unit(self, i);
    for (size_t i = 0; depth && i < self->units.count; depth--)
        for (size_t end = self->units.count; i < end; i++)
            vec_each(word, all->units[self->units.items[i]].words)
                if (!(*word & OF_ANOTHER) && sieve_passes(&all->names, *word))
                    select_named(self, *word & ~(uint32_t)MARKS);
    return (Slice){self->flags, all->count};
}

bool mentions_around(Arena *arena, const Mentions *self, const char *name, Among among, Slice *out)
{
    Selection selection = selection_in(arena, self);

    selection.most_namesakes = among.is_rough ? ROUGH_NAMESAKES : SIZE_MAX;
    select_mentioning(&selection, hash_of(name) | IS_CALLED, OF_ANOTHER);
    select_callers(&selection);
    if (!selection.units.count || (among.needs_loop && !selection.may_loop))
        return false;
    *out = complete(&selection, BINDS_GLOBALS, among.is_rough ? ROUGH_DEPTH : SIZE_MAX);
    return true;
}

Slice mentions_of_sites(Arena *arena, const Mentions *self)
{
    Selection selection = selection_in(arena, self);

    for (size_t i = 0; i < self->count; i++)
        if (!(self->units[i].traits & IS_TEST) || (self->units[i].traits & (LOOPS | CUES_RECIPE)))
            select_unit(&selection, i);
    select_callers(&selection);
    return complete(&selection, BINDS_GLOBALS | ALTERS_MODULE, SIZE_MAX);
}
