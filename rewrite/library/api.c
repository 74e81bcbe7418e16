#include "rewrite/library/api.h"

#include "base/map.h"

#include <pthread.h>
#include <string.h>

enum { MAX_NAME = 64 };

#define COLUMNS(function, whose, called, takes, ...)                                               \
    {.id = (function), .owners = (whose), .names = called, .parameters = takes, __VA_ARGS__},

/* The row of each id, in its place, and then the variants. */
static const Api TABLE[] = {
    {.owners = "", .names = "", .effects = ANYTHING | KEEPS | DRAWS | EMITS},
#define ROW COLUMNS
#define VARIANT(...)
#include "rewrite/library/rows/all.inc"
#define ROW(...)
#define VARIANT COLUMNS
#include "rewrite/library/rows/all.inc"
};

typedef struct {
    const Api *row;
    const char *owner;
} Method;

/* Made once, and kept to the end. */
static struct {
    Arena *arena;
    Map functions; /* by dotted name, to a row */
    Map methods;   /* by name, to a Method */
    const char *names[FUNCTION_COUNT];
} lookup;

static void add_name(const Api *row, const char *owner, const char *name)
{
    Arena *arena = lookup.arena;

    if (text_among(owner, "array list rng text")) {
        Method *method = arena_one(arena, Method);
        *method = (Method){row, owner};
        /* NumPy's synonyms are functions only. */
        if (!text_among("numpy", row->owners) || name == lookup.names[row->id])
            map_put(arena, &lookup.methods, name, method);
    } else {
        char *dotted = arena_array(arena, char, strlen(owner) + strlen(name) + 2);
        memcpy(stpcpy(stpcpy(dotted, owner), "."), name, strlen(name) + 1);
        map_put(arena, &lookup.functions, dotted, (void *)row);
    }
}

static void index_rows(void)
{
    lookup.arena = arena_new();
    for (size_t i = 1; i < COUNT_OF(TABLE); i++) {
        StringList owners = {0}, names = {0};
        text_split(lookup.arena, TABLE[i].owners, " ", &owners);
        text_split(lookup.arena, TABLE[i].names, " ", &names);
        if (i < FUNCTION_COUNT)
            lookup.names[i] = names.items[0];
        vec_each(owner, owners)
            vec_each(name, names)
                add_name(&TABLE[i], *owner, *name);
    }
}

static void make_lookup(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    (void)pthread_once(&once, index_rows);
}

const Api *api_row(FunctionId id)
{
    return &TABLE[id];
}

const Api *api_at(size_t place)
{
    return place + 1 < COUNT_OF(TABLE) ? &TABLE[place + 1] : NULL;
}

const Api *api_function(const char *dotted)
{
    make_lookup();
    const Api *row = dotted ? map_get(&lookup.functions, dotted) : NULL;
    return row ? row : api_row(NO_FUNCTION);
}

const Api *api_in(const char *module, const char *name)
{
    char dotted[MAX_NAME];

    if (!name || strlen(module) + strlen(name) + 1 >= sizeof dotted)
        return api_row(NO_FUNCTION);
    memcpy(stpcpy(stpcpy(dotted, module), "."), name, strlen(name) + 1);
    return api_function(dotted);
}

const Api *api_namesake(const char *name)
{
    const Api *function = api_in("numpy", name);

    return function->id ? function : api_method(name, NULL);
}

const Api *api_method(const char *name, const char **owner)
{
    make_lookup();
    const Method *method = name ? map_get(&lookup.methods, name) : NULL;
    if (owner)
        *owner = method ? method->owner : "rng";
    return method ? method->row : api_row(NO_FUNCTION);
}

const char *api_name(FunctionId id)
{
    make_lookup();
    return lookup.names[id];
}

FunctionId api_scalar_twin(FunctionId id)
{
    for (size_t i = 1; id && i < FUNCTION_COUNT; i++)
        if (TABLE[i].twin == id)
            return TABLE[i].id;
    return NO_FUNCTION;
}

int api_place(const Api *self, const char *parameter)
{
    size_t size = strlen(parameter);
    int place = 0;

    for (const char *at = self->parameters; at && *at; at += *at == ' ') {
        size_t length = strcspn(at, " ");
        if (length == size && !memcmp(at, parameter, size))
            return place;
        if (*at == '*')
            place = BY_KEYWORD_ONLY;
        else if (*at != '|' && place >= 0)
            place++;
        at += length;
    }
    return NO_SUCH_PARAMETER;
}

const char *api_parameter(Arena *arena, const Api *self, int place)
{
    for (const char *at = self->parameters; at && *at; at += *at == ' ') {
        size_t length = strcspn(at, " ");
        if (*at == '*')
            return length > 1 ? text_slice(arena, at + 1, length - 1) : NULL;
        if (*at != '|' && !place--)
            return text_slice(arena, at, length);
        at += length;
    }
    return NULL;
}

int api_arity(const Api *self)
{
    int place = api_place(self, "|");

    return place < 0 ? -1 : place;
}

unsigned api_keyword_effects(const Api *self, const char *keyword)
{
    if (text_among(keyword, "overwrite_input key"))
        return ANYTHING;
    if (text_equal(keyword, "copy"))
        return self->id == NP_NAN_TO_NUM ? SHARES | WRITES : SHARES;
    /* No differences at all, and a sum of nothing, are the argument itself. */
    return (self->id == NP_DIFF && text_equal(keyword, "n")) ||
                   (self->id == PY_SUM && text_equal(keyword, "start"))
               ? SHARES
               : 0;
}

bool api_exports(const char *dotted)
{
    /* A runtime's table lists all of NumPy's names, whether it has them or not. */
    return constant_named(dotted) || api_function(dotted)->id ||
           target_support(TARGET_CUPYNUMERIC, dotted) != SUPPORT_UNLISTED;
}
