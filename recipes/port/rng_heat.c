#include "recipes/port/rng_heat.h"

#include "recipes/port/api_imports.h"
#include "recipes/port/rng_draws.h"
#include "rewrite/analysis/digest.h"
#include "rewrite/analysis/likely/guess.h"
#include "rewrite/library/host_libraries.h"

#include <string.h>

enum { MAX_SEARCHED = 200 };

static const char QUESTION[] = "repeated draws", GLOBAL[] = "numpy.random";

static bool is_shuffle(const char *name)
{
    for (size_t i = 0; i < SHUFFLE_COUNT; i++)
        if (text_equal(name, SHUFFLES[i]))
            return true;
    return false;
}

static bool may_be_data(const Node *node)
{
    Guess guess = guess_of(node);

    return is_data(guess) || guess.form <= FORM_UNKNOWN;
}

static bool shuffles_data(const Node *call, const char *name)
{
    if (text_equal(name, "choice"))
        return call_argument(call, 1, "size") && may_be_data(call) &&
               !node_is(call_argument(call, 2, "replace"), N_FALSE);
    const Node *shuffled = call_argument(call, 0, "x");
    return shuffled && may_be_data(text_equal(name, "shuffle") ? shuffled : call);
}

static bool draws_data(const Node *use)
{
    const char *name = use_name(use);
    Draw draw = draw_of(use);

    if (is_shuffle(name))
        return shuffles_data(draw.call, name);
    if (!distribution_named(name))
        return false;
    if (!draw.distribution)
        return true;
    if (draw.out)
        return may_be_data(draw.out);
    return draw.size ? may_be_data(draw.call) : holds_data(draw.call);
}

/* A constructor's own loops only set the object up, as with a network's layers. */
static bool is_repeated(const Node *use)
{
    const Node *function = frame_of(use)->node;
    bool constructs =
        function->kind == N_FUNCTION && text_equal(function->kids[TARGET]->name, "__init__");

    return is_hot(constructs ? function->kids[BODY]->kids[0] : use);
}

bool is_worth_device(const Node *use)
{
    /* There is no telling where `draw = np.random.rand` will be called. */
    if (!use_call(use))
        return true;
    return draws_data(use) && is_repeated(use);
}

bool is_starting_draw(const Node *use)
{
    Draw draw = draw_of(use);

    return draw.distribution && (draw.size || draws_data(use)) && !is_repeated(use);
}

/* `np.power(` and `random.choice(` are none. */
static bool may_be_generators_method(const Node *node)
{
    if (node->kind != N_ATTRIBUTE || !use_call(node) ||
        (!distribution_named(node->name) && !is_shuffle(node->name)))
        return false;
    const char *dotted = qualified_name(node);
    const char *package = dotted ? text_slice(arena_of(node), dotted, strcspn(dotted, ".")) : NULL;
    return !package || !(is_known_library(package) || text_among(package, "numpy math random"));
}

static void add_name(Arena *arena, StringList *names, const char *name)
{
    if (!list_contains(*names, name))
        vec_push(arena, names, text_copy(arena, name));
}

static void add_repeated(Arena *arena, const Module *module, StringList *names)
{
    vec_each(node, module->tree->nodes) {
        bool is_global = is_global_draw(TARGET_NUMPY, *node);
        if (!(is_global || may_be_generators_method(*node)) || !is_worth_device(*node))
            continue;
        if (*use_name(*node))
            add_name(arena, names, use_name(*node));
        if (is_global)
            add_name(arena, names, GLOBAL);
    }
}

static bool mentions_draw(Digest *digest)
{
    bool mentions = digest_uses(digest, word_of("random"));

    for (size_t i = 0; i < SHUFFLE_COUNT; i++)
        mentions |= digest_uses(digest, word_of(SHUFFLES[i])) & WORD_CALLED;
    for (size_t i = 0; !mentions && distribution_at(i); i++)
        mentions = digest_uses(digest, word_of(distribution_at(i)->name)) & WORD_CALLED;
    return mentions;
}

static void search_project(Arena *arena, const SourceList *project, StringList *names)
{
    for (size_t i = 0; i < project->files.count; i++) {
        SourceText file = project->files.items[i];
        if (is_test_file(file.path) || !mentions_draw(digest_at(project, i)))
            continue;
        Arena *passing = arena_new();
        Error error;
        const Module *other = module_parse(passing, file, project, &error);
        if (other)
            add_repeated(arena, other, names);
        arena_free(passing);
    }
}

/* A draw that is overlooked is made on the host, so a large project is not worth searching. */
static void presume_everyday(Arena *arena, StringList *names)
{
    add_name(arena, names, GLOBAL);
    for (size_t i = 0; distribution_at(i); i++)
        if (distribution_at(i)->traits & IS_EVERYDAY)
            add_name(arena, names, distribution_at(i)->name);
}

static const char *repeated_draws(Module *module)
{
    const SourceList *project = has_company(module) ? module->project : NULL;
    bool is_searched = project && project->files.count <= MAX_SEARCHED;
    const char *known = is_searched ? source_list_recall(project, QUESTION) : NULL;
    StringList names = {0};

    if (known)
        return known;
    if (is_searched)
        search_project(module->arena, project, &names);
    else
        add_repeated(module->arena, module, &names);
    if (project && !is_searched)
        presume_everyday(module->arena, &names);
    known = text_join(module->arena, names, " ");
    if (is_searched)
        source_list_remember(project, QUESTION, known, strlen(known) + 1);
    return known;
}

bool project_repeats_draw(Module *module, const char *name)
{
    return text_among(name, repeated_draws(module));
}

bool project_repeats_global_draw(Module *module)
{
    return project_repeats_draw(module, GLOBAL);
}
