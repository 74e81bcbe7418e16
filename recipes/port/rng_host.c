#include "recipes/port/rng_host.h"

#include "recipes/port/rng_draws.h"
#include "rewrite/analysis/gaps.h"
#include "rewrite/analysis/location/analysis.h"
#include "rewrite/engine/proposal.h"

const char *host_spelling(Library *library, const Node *node)
{
    const char *name = use_name(node);

    return library_host_name(library,
                             text_format(arena_of(node), "random%s%s", *name ? "." : "", name));
}

void draw_through_helper(Library *library, const Node *use)
{
    const Node *call = use_call(use);

    insert_at(library->rw, use, call->span.start,
              text_format(arena_of(use), "%s(", library_helper(library, "_host_draw")));
    replace_span(library->rw, node_statement((Node *)use),
                 (Span){use->outer.end, arguments_start(call)}, "%s", call->count > 1 ? ", " : "");
}

void draw_on_host(Library *library, const Node *use, bool is_global)
{
    Draw draw = draw_of(use);
    Rewrite *rw = library->rw;
    const char *name = use_name(use);
    bool is_plain = draw_takes_only(&draw, K_NUMBER) && !draw.out;

    if (is_global && !draw.call) {
        replace(rw, use, "%s(%s)%s%s", library_helper(library, "_Random"),
                library_host_name(library, "random"), *name ? "." : "", name);
        return;
    }
    if (is_plain && draw.size)
        wrap_in_call(rw, draw.call, library_array_name(library, use, "asarray"));
    else if (!is_plain && !touches_state(use))
        draw_through_helper(library, use);
    if (is_global)
        replace(rw, use, "%s", host_spelling(library, use));
}

static void add_unseeding(Library *library, const char *module)
{
    Arena *arena = library->rw->context->arena;
    const char *call = text_format(arena, "%s(\"%s\")  " HELPER_MARK "\n",
                                   library_helper(library, "_unseed"), module);

    vec_push(arena, &library->paragraphs, call);
}

/* A module of a project must not do this, since its importer may have set a seed. */
void keep_unseeded(Library *library, const Stream *stream)
{
    RecipeContext *context = library->rw->context;

    vec_each(use, stream->uses)
        if (text_equal(use_name(*use), "seed"))
            return;
    if (stream->origin || context->options->target != TARGET_CUPYNUMERIC ||
        may_run_on_numpy(context->module))
        return;
    add_unseeding(library, "numpy.random");
}

void unseed_python(RecipeContext *context, const Node *statement)
{
    Module *module = context->module;
    const NodeList *seedings = map_get(&module->calls, "seed");
    const Node *next = node_sibling(statement, 1);
    bool draws = false;

    each_child(imported, statement, 0)
        draws |= text_within(imported->name, "random");
    for (size_t i = 0; seedings && i < seedings->count; i++)
        draws &= !text_equal(qualified_name(seedings->items[i]->kids[0]), "random.seed");
    while (node_is(next, N_IMPORT))
        next = node_sibling(next, 1);
    if (!draws || !next || context->options->target != TARGET_CUPYNUMERIC ||
        may_run_on_numpy(module) || imports_runtime(module, TARGET_CUPYNUMERIC) ||
        !text_imports(module->arena, module->tree->text, "numpy") ||
        strstr(module->tree->text.data, "_unseed(\"random\")"))
        return;
    Rewrite *rw = propose(context, statement, "keep `random` from repeating itself in every run");
    Library library = {.rw = rw, .where = module->tree->nodes.items[module->tree->root->last_id]};
    add_unseeding(&library, "random");
    library_close(&library);
}

void keep_on_host(RecipeContext *context, const Stream *stream)
{
    const Node *first = stream->origin ? stream->origin : stream->uses.items[0];
    Rewrite *rw = propose(context, first, "keep NumPy's own stream, and move its draws to %s",
                          runtime_name(context->options->target));
    Library library = {.rw = rw, .where = earliest_use(stream, first)};

    vec_each(use, stream->uses)
        draw_on_host(&library, *use, !stream->origin);
    keep_unseeded(&library, stream);
    if (stream->origin)
        replace(rw, first->kids[0], "%s", host_spelling(&library, first->kids[0]));
    library_close(&library);
}
