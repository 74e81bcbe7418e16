#include "cli/options/selection.h"

#include "assess/finding.h"
#include "cli/options/suggest.h"
#include "driver/compiled.h"
#include "recipes/registry.h"
#include "rewrite/engine/engine.h"

#include <string.h>

void split_list(Arena *arena, const char *text, StringList *words)
{
    text_split(arena, text, ", ", words);
}

static StringList known_names(Arena *arena)
{
    StringList names = {0};

    /* RR-mpi is advice in NVIDIA's guide, and so a name that users know. */
    split_list(arena, "ALL,RR-mpi", &names);
    for (size_t i = 0; i < rule_count(); i++)
        vec_push(arena, &names, rule_info(i)->code);
    for (size_t i = 0; i < recipe_count(); i++)
        vec_push(arena, &names, recipe_info(i)->name);
    return names;
}

static const char *proper_spelling(StringList known, const char *typed)
{
    if (rule_named(typed))
        return rule_named(typed)->code;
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
    /* A new dependency has to be asked for. */
    return selecting && text_equal(name, "ALL") ? recipes & ~compiling_recipe() : recipes;
}

static uint32_t port_recipes(void)
{
    uint32_t recipes = 0;

    for (size_t i = 0; i < recipe_count(); i++)
        recipes |= recipe_info(i)->needs_port ? 1U << i : 0;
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

typedef struct {
    uint32_t recipes;
    StringList names;
} Choice;

static bool resolve(Arena *arena, StringList values, bool selecting, Choice *out, Error *error)
{
    const char *flag = selecting ? "--select" : "--ignore";
    StringList known = values.count ? known_names(arena) : (StringList){0}, words = {0};

    vec_each(value, values)
        split_list(arena, *value, &words);
    if (values.count && !words.count)
        return fail(error, "%s needs recipe names or rule codes, as in %s RR-alloc,R202", flag,
                    flag);
    vec_each(word, words) {
        const char *name = proper_spelling(known, *word);
        if (!name)
            return fail_unknown(arena, flag, *word, known, error);
        out->recipes |= recipes_named(name, selecting);
        vec_push(arena, &out->names, name);
    }
    return true;
}

static void note_idle_names(Arena *arena, StringList names, Options *options)
{
    vec_each(name, names) {
        uint32_t named = recipes_named(*name, true);
        if (!named)
            vec_push(arena, &options->notes,
                     text_format(arena, "no recipe mends %s: `numlift explain %s` has advice",
                                 *name, *name));
        else if (!options->port && !(named & ~port_recipes()))
            vec_push(arena, &options->notes,
                     text_format(arena, "%s has no effect without --port", *name));
    }
    if (!options->recipes && !options->notes.count)
        vec_push(arena, &options->notes, "--ignore leaves no recipe selected");
}

bool selection_resolve(Arena *arena, StringList select, StringList ignore, Options *options,
                       Error *error)
{
    Choice selected = {0}, ignored = {0};

    if (!resolve(arena, select, true, &selected, error) ||
        !resolve(arena, ignore, false, &ignored, error))
        return false;
    for (size_t i = 0; !select.count && i < recipe_count(); i++)
        selected.recipes |= recipe_info(i)->opt_in ? 0 : 1U << i;
    if (options->compile)
        selected.recipes |= compiling_recipe();
    /* A port needs all of its recipes, whichever of the others go with them. */
    selected.recipes =
        options->port ? selected.recipes | port_recipes() : selected.recipes & ~port_recipes();
    options->recipes = selected.recipes & ~ignored.recipes;
    options->selected_rules = selected.names;
    options->ignored_rules = ignored.names;
    if (options->command == COMMAND_DIFF || options->command == COMMAND_FIX)
        note_idle_names(arena, selected.names, options);
    return true;
}

static bool names_rule(StringList names, const char *code)
{
    for (size_t i = 0; i < recipe_count(); i++) {
        const RecipeInfo *recipe = recipe_info(i);
        if (recipe->rules && text_among(code, recipe->rules) && list_contains(names, recipe->name))
            return true;
    }
    return list_contains(names, code) || list_contains(names, "ALL");
}

static bool has_rule(const Options *options, const char *code)
{
    StringList ignored = options->ignored_rules;

    /* To ignore a recipe is to refuse its edit, and not to hide what it would have mended. */
    return (!options->selected_rules.count || names_rule(options->selected_rules, code)) &&
           !list_contains(ignored, code) && !list_contains(ignored, "ALL");
}

StringList selection_rules(Arena *arena, const Options *options)
{
    StringList codes = {0};

    for (size_t i = 0; i < rule_count(); i++)
        if (has_rule(options, rule_info(i)->code))
            vec_push(arena, &codes, rule_info(i)->code);
    return codes;
}
