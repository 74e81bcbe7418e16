#include "cli/selection.h"

#include "cli/suggest.h"
#include "rewrite/engine.h"

#include <string.h>

/* The names in NVIDIA's cuPyNumeric migration guide and our additions, built or not, so that a
 * command line written today keeps its meaning. */
static const char CATALOGUE[] =
    "ALL,RR-alloc,RR-inplace,RR-out,RR-mask,RR-converge,RR-sync,RR-loop,RR-broadcast,RR-where,"
    "RR-builtin,RR-stack,RR-reshape,RR-batch,RR-import,RR-api,RR-rng,RR-host-fallback,RR-fuse,"
    "RR-transfer,RR-mpi,"
    "R001,R002,R003,R004,R005,R006,R007,"
    "R101,R102,R103,R104,R105,R106,R107,R108,R109,R110,R111,"
    "R201,R202,R203,R204,R205,R206,R301,R302,R303,R304,R305";

static void split(Arena *arena, const char *text, StringList *words)
{
    for (text += strspn(text, ", "); *text; text += strspn(text, ", ")) {
        size_t size = strcspn(text, ", ");
        vec_push(arena, words, text_slice(arena, text, size));
        text += size;
    }
}

static StringList known_names(Arena *arena)
{
    StringList names = {0};

    split(arena, CATALOGUE, &names);
    for (size_t i = 0; i < recipe_count(); i++) {
        vec_push(arena, &names, recipe_info(i)->name);
        split(arena, recipe_info(i)->rules ? recipe_info(i)->rules : "", &names);
    }
    return names;
}

static const char *proper_spelling(StringList known, const char *typed)
{
    vec_each(name, known)
        if (strcasecmp(*name, typed) == 0)
            return *name;
    return NULL;
}

static uint32_t recipes_named(const char *name, bool selecting)
{
    uint32_t recipes = 0;

    for (size_t i = 0; i < recipe_count(); i++) {
        const RecipeInfo *recipe = recipe_info(i);
        bool by_code = recipe->rules && text_among(name, recipe->rules);
        if (text_equal(name, "ALL") || text_equal(name, recipe->name) ||
            (by_code && !(selecting && recipe->opt_in)))
            recipes |= 1U << i;
    }
    return recipes;
}

static bool fail_unknown(Arena *arena, const char *flag, const char *typed, StringList known,
                         Error *error)
{
    const char *nearest = suggest_nearest(typed, known);
    StringList built = {0};

    for (size_t i = 0; i < recipe_count(); i++)
        vec_push(arena, &built, recipe_info(i)->name);
    return fail(error, "%s: there is no recipe or rule `%s`%s The recipes are %s", flag, typed,
                nearest ? text_format(arena, "; did you mean %s?", nearest) : ".",
                text_join(arena, built, ", "));
}

static bool resolve(Arena *arena, StringList values, bool selecting, uint32_t *recipes,
                    StringList *idle, Error *error)
{
    const char *flag = selecting ? "--select" : "--ignore";
    StringList known = known_names(arena), words = {0};

    vec_each(value, values)
        split(arena, *value, &words);
    if (values.count && !words.count)
        return fail(error, "%s needs recipe names or rule codes, as in %s RR-alloc,R202", flag,
                    flag);
    vec_each(word, words) {
        const char *name = proper_spelling(known, *word);
        if (!name)
            return fail_unknown(arena, flag, *word, known, error);
        uint32_t named = recipes_named(name, selecting);
        if (!named && !list_contains(*idle, name))
            vec_push(arena, idle, name);
        *recipes |= named;
    }
    return true;
}

bool selection_resolve(Arena *arena, StringList select, StringList ignore, uint32_t *recipes,
                       StringList *notes, Error *error)
{
    uint32_t selected = 0, ignored = 0;
    StringList idle = {0};

    if (!resolve(arena, select, true, &selected, &idle, error) ||
        !resolve(arena, ignore, false, &ignored, &idle, error))
        return false;
    for (size_t i = 0; !select.count && i < recipe_count(); i++)
        selected |= recipe_info(i)->opt_in ? 0 : 1U << i;
    *recipes = selected & ~ignored;
    if (idle.count)
        vec_push(arena, notes,
                 text_format(arena, "%s %s nothing yet: this version has no recipe for %s",
                             text_join(arena, idle, ", "), idle.count == 1 ? "does" : "do",
                             idle.count == 1 ? "it" : "them"));
    else if (!*recipes)
        vec_push(arena, notes, "--ignore leaves no recipe selected");
    return true;
}
