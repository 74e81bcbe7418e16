#include "rewrite/library/target.h"

#include "base/map.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAME = 96 };

typedef struct {
    const char *name; /* without "numpy." */
    Support support;
    const char *keywords; /* those that it lacks */
    const char *places;   /* the same, as "2:order" */
} Row;

typedef struct {
    const char *name, *version, *lacks_stacks;
    bool lacks_steps;
    size_t count;
    const Row *rows;
} Table;

static const Table TABLES[] = {
    [TARGET_CUPYNUMERIC] =
        {
            .name = "cuPyNumeric",
#include "rewrite/library/tables/cupynumeric.inc"
        },
    [TARGET_CUPY] =
        {
            .name = "CuPy",
#include "rewrite/library/tables/cupy.inc"
        },
    [TARGET_NUMPY] = {.name = "NumPy", .lacks_stacks = ""},
};

/* For each table, its rows by name. Made once, and kept to the end. */
static struct {
    Arena *arena;
    Map rows[COUNT_OF(TABLES)];
} lookup;

static void index_rows(void)
{
    lookup.arena = arena_new();
    for (size_t i = 0; i < COUNT_OF(TABLES); i++)
        for (size_t row = 0; row < TABLES[i].count; row++)
            map_put(lookup.arena, &lookup.rows[i], TABLES[i].rows[row].name,
                    (void *)&TABLES[i].rows[row]);
}

static const Row *listed(const Table *table, const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    (void)pthread_once(&once, index_rows);
    return map_get(&lookup.rows[table - TABLES], name);
}

/* A name without a row of its own takes that of a missing owner, or of all ufuncs' method. */
static const Row *row_for(const Table *table, const char *name)
{
    const Row *row = listed(table, name);
    const char *dot = row ? NULL : strrchr(name, '.');
    char other[MAX_NAME];

    if (!dot || strlen(name) + strlen("ufunc") >= sizeof other)
        return row;
    *(char *)mempcpy(other, name, (size_t)(dot - name)) = '\0';
    row = row_for(table, other);
    if (!row || row->support == SUPPORT_MISSING)
        return row;
    memcpy(stpcpy(other, "ufunc"), dot, strlen(dot) + 1);
    return listed(table, other);
}

static const Row *find(Target target, const char *name)
{
    if (!name || !text_starts_with(name, "numpy."))
        return NULL;
    return row_for(&TABLES[target], name + strlen("numpy."));
}

Support target_support(Target target, const char *name)
{
    const Row *row = find(target, name);

    return row ? row->support : SUPPORT_UNLISTED;
}

static bool lacks_within(Target target, const char *owner, const char *name)
{
    char dotted[MAX_NAME];

    if (strlen(owner) + strlen(name) >= sizeof dotted)
        return true;
    memcpy(stpcpy(dotted, owner), name, strlen(name) + 1);
    return target_support(target, dotted) == SUPPORT_MISSING;
}

bool target_lacks_member(Target target, const char *name)
{
    return lacks_within(target, "numpy.ndarray.", name) ||
           lacks_within(target, "numpy.random.Generator.", name);
}

bool target_lacks_keyword(Target target, const char *name, const char *keyword)
{
    const Row *row = find(target, name);

    return row && text_among(keyword, row->keywords);
}

const char *target_lacks_place(Arena *arena, Target target, const char *name, int place)
{
    const Row *row = find(target, name);

    for (const char *entry = row ? row->places : ""; *entry; entry += strcspn(entry, " ")) {
        char *colon;
        long found = strtol(entry, &colon, 10);
        entry = colon + 1;
        if (found == place)
            return text_slice(arena, entry, strcspn(entry, " "));
    }
    return NULL;
}

bool target_takes_steps(Target target)
{
    return !TABLES[target].lacks_steps;
}

bool target_takes_out(Target target, const char *name)
{
    char dotted[MAX_NAME];

    (void)snprintf(dotted, sizeof dotted, "numpy.%s%s",
                   text_starts_with(name, "Generator.") ? "random." : "", name);
    return target_support(target, dotted) != SUPPORT_MISSING &&
           !target_lacks_keyword(target, dotted, "out");
}

bool target_takes_stack(Target target, const char *name)
{
    return !text_among(name, TABLES[target].lacks_stacks);
}

const char *runtime_name(Target target)
{
    return TABLES[target].name;
}

const char *runtime_version(Target target)
{
    return TABLES[target].version;
}
