/* RR-rng: seeding that the target honours, and draws that it has.
 *
 *     np.random.seed(7)                  rng = np.random.default_rng(7)
 *     z = np.random.randn(n)       ->    z = rng.normal(size=n)
 *
 * A stream is rewritten whole. When all of its uses are in sight and simple, they are written on
 * the target's own generator. Otherwise NumPy's stream is wrapped where it is made, in a class that
 * settles each draw at run time. With --host-rng the draws stay NumPy's, and only the arrays move;
 * likewise for a seeded starting state.
 */
#include "recipes/common/conditions.h"
#include "recipes/port/rng_draws.h"
#include "recipes/recipes.h"
#include "rewrite/analysis/gaps.h"

#include <ctype.h>
#include <string.h>

static const char CHANGES[] = "which changes the random stream";

static bool is_seeding(const Node *use)
{
    return text_equal(use_name(use), "seed");
}

static const Node *seed_of(const Node *call)
{
    const Node *seed = call_argument(call, 0, "seed");

    return node_is(seed, N_NONE) ? NULL : seed;
}

/* cuPyNumeric takes a seed of 0 from the clock. None of NumPy's legacy seeds is as large as 2**32.
 * NULL if the seed may stay as it is. */
static const char *honoured_seed(Library *library, const Node *seed, Target target)
{
    Arena *arena = arena_of(seed);
    Value value = value_of(seed);

    if (calls(seed, HELPER_SEED) ||
        text_equal(text_of(seed->kind == N_LOGICAL ? seed->kids[1] : seed), "2**32"))
        return NULL;
    if (value_is_integer(value) != YES)
        return text_format(arena, "%s(%s)", library_helper(library, "_seed"), argument_text(seed));
    if (target == TARGET_CUPY || (dim_is_constant(value.number) && value.number.offset &&
                                  (seed->kind == N_INT || seed->kind == N_NAME)))
        return NULL;
    return seed->kind == N_INT ? "2**32"
                               : text_format(arena, "%s or 2**32", text_as(seed, BINDS_OR));
}

/* cuPyNumeric runs each draw when its output is ready, so two from one generator may swap. */
static bool needs_order(const Stream *stream, Target target)
{
    const Node *start = stream->origin ? stream->origin : stream->uses.items[0];
    size_t draws = 0;

    vec_each(use, stream->uses)
        if (!is_seeding(*use))
            draws += (*use)->scope == start->scope && node_loop(*use) == node_loop(start) ? 1 : 2;
    return target == TARGET_CUPYNUMERIC && draws > 1;
}

static const char *new_generator(Library *library, const Stream *stream, const Node *call,
                                 Target target)
{
    const Node *seed = seed_of(call);
    const char *honoured = seed ? honoured_seed(library, seed, target) : "";
    const char *text = text_format(arena_of(call), "%s(%s)",
                                   library_array_name(library, call, "random.default_rng"),
                                   honoured ? honoured : argument_text(seed));

    /* A bare generator in place of the global stream would give RR-alloc work on a second run. */
    bool was_generator = call && text_equal(call->kids[0]->name, "default_rng");
    return (seed || !was_generator) && needs_order(stream, target)
               ? text_format(arena_of(call), "%s(%s)", library_helper(library, "_InOrder"), text)
               : text;
}

static bool is_statement(const Node *call)
{
    return call && call->parent->kind == N_EXPRESSION;
}

static bool all_suit_device(const Stream *stream, Target target)
{
    vec_each(use, stream->uses) {
        Draw draw = draw_of(*use);
        bool seeds = !stream->origin && is_seeding(*use) && is_statement(draw.call) &&
                     !call_has_splat(draw.call);
        if (!seeds && !draw_suits_device(&draw, target))
            return false;
    }
    return !stream->escapes && !stream->library_call;
}

static bool draws_no_array(const Stream *stream)
{
    vec_each(use, stream->uses) {
        Draw draw = draw_of(*use);
        if (!is_seeding(*use) && (!draw_takes_only(&draw, K_SCALAR) || draw.size || draw.out))
            return false;
    }
    return !stream->escapes;
}

/* A seeded starting state keeps its numbers: to draw it on the host costs one transfer. */
static bool is_seeded_start(const Stream *stream)
{
    bool seeded = stream->origin && seed_of(stream->origin);

    vec_each(use, stream->uses) {
        if (is_hot(*use))
            return false;
        seeded |= is_seeding(*use) && use_call(*use) && seed_of(use_call(*use));
    }
    return seeded && !stream->escapes;
}

static bool is_seeded_with_sequence(const Stream *stream)
{
    vec_each(use, stream->uses)
        if (is_seeding(*use) && seed_of(use_call(*use)) &&
            surely(value_of(seed_of(use_call(*use))), K_HOLDER | K_ARRAY))
            return true;
    return false;
}

static bool write_draws(const Stream *stream, Library *library, Target target, const char *name)
{
    bool changed = false;

    vec_each(use, stream->uses) {
        Draw draw = draw_of(*use);
        if (draw.distribution)
            changed |= draw_on_device(&draw, library, target, name);
    }
    return changed;
}

/* A function that draws may stand above the line that makes its generator. */
static const Node *earliest(const Stream *stream, const Node *node)
{
    uint32_t id = node->id;

    vec_each(use, stream->uses)
        id = (*use)->id < id ? (*use)->id : id;
    return tree_of(node)->nodes.items[id];
}

static void use_own_generator(RecipeContext *context, const Stream *stream)
{
    const Node *origin = stream->origin, *seed = seed_of(origin);
    Target target = context->options->target;
    Rewrite *rw = propose(context, origin, "seed and draw from `%s` as %s can, %s",
                          brief_text(origin), runtime_name(target), CHANGES);
    Library library = {.rw = rw, .where = earliest(stream, origin)};

    mark(rw, ROUNDS_DIFFERENTLY);
    bool changed = write_draws(stream, &library, target, NULL);
    if (stream->is_legacy ||
        (seed && (needs_order(stream, target) || honoured_seed(&library, seed, target))))
        replace(rw, origin, "%s", new_generator(&library, stream, origin, target));
    else if (!changed)
        context->rewrites.count--;
    library_close(&library);
}

/* Whether a variable that the seeding binds is there for every draw. */
static bool seeding_comes_first(const Stream *stream)
{
    const Node *first = NULL;
    bool one_frame = true;
    size_t seedings = 0;

    vec_each(use, stream->uses) {
        first = !first && is_seeding(*use) ? node_statement(*use) : first;
        seedings += is_seeding(*use);
    }
    if (!first)
        return true;
    vec_each(use, stream->uses)
        one_frame &= frame_of(*use) == frame_of(first) && (*use)->id > first->id &&
                     node_contains(first->parent, *use);
    if (one_frame)
        return frame_of(first)->node->kind != N_CLASS;
    if (seedings > 1 || first->parent->parent->kind != N_MODULE)
        return false;
    each_node(node, tree_of(first), first->parent) {
        bool is_earlier = node->id < first->id && frame_of(node)->node->kind != N_FUNCTION;
        const char *dotted = node->kind == N_CALL ? qualified_name(node->kids[0]) : "";
        if (is_earlier && (!dotted || text_starts_with(dotted, "numpy.random.")))
            return false;
    }
    return true;
}

static void replace_global(RecipeContext *context, const Stream *stream)
{
    Target target = context->options->target;
    Rewrite *rw = propose(context, stream->uses.items[0], "draw from a generator of %s's own, %s",
                          runtime_name(target), CHANGES);
    Library library = {.rw = rw, .where = stream->uses.items[0]};
    const char *name = library_fresh_name(context->module, "rng");
    bool seeded = false;

    mark(rw, ROUNDS_DIFFERENTLY);
    vec_each(use, stream->uses) {
        if (!is_seeding(*use))
            continue;
        const Node *call = use_call(*use), *seed = seed_of(call);
        /* SciPy and the like go on drawing from NumPy's stream. */
        if (seed && libraries_may_draw(context->module)) {
            require(rw, !effects_of(seed), "working out the seed has no effect");
            insert_before(rw, call->parent, "%s(%s)", library_host_name(&library, "random.seed"),
                          argument_text(seed));
        }
        replace(rw, call, "%s = %s", name, new_generator(&library, stream, call, target));
        seeded = true;
    }
    if (!seeded)
        library_add_variable(
            &library, name,
            text_format(context->arena, "%s()",
                        library_array_name(&library, library.where, "random.default_rng")));
    write_draws(stream, &library, target, name);
    library_close(&library);
}

static const char *host_spelling(Library *library, const Node *node)
{
    const char *name = use_name(node);

    return library_host_name(library,
                             text_format(arena_of(node), "random%s%s", *name ? "." : "", name));
}

static void move_to_device(Library *library, const Node *use, bool is_global)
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
    if (is_plain && draw.size) {
        wrap_in_call(rw, draw.call, library_array_name(library, use, "asarray"));
    } else if (!is_plain && !(api_in("numpy.random", name)->traits & FN_STREAM_STATE)) {
        insert_at(rw, use, draw.call->span.start,
                  text_format(arena_of(use), "%s(", library_helper(library, "_host_draw")));
        replace_span(rw, node_statement((Node *)use),
                     (Span){use->outer.end, arguments_start(draw.call)}, "%s",
                     draw.call->count > 1 ? ", " : "");
    }
    if (is_global)
        replace(rw, use, "%s", host_spelling(library, use));
}

static void keep_on_host(RecipeContext *context, const Stream *stream)
{
    const Node *first = stream->origin ? stream->origin : stream->uses.items[0];
    Rewrite *rw = propose(context, first, "keep NumPy's own stream, and move its draws to %s",
                          runtime_name(context->options->target));
    Library library = {.rw = rw, .where = earliest(stream, first)};

    vec_each(use, stream->uses)
        move_to_device(&library, *use, !stream->origin);
    if (stream->origin)
        replace(rw, first->kids[0], "%s", host_spelling(&library, first->kids[0]));
    library_close(&library);
}

/* `random_state=self.rng`, for a generator that is kept under that name. */
static const Node *handed_to_library(const Stream *stream)
{
    const Node *target = assignment_target(stream->origin->parent);

    if (stream->library_call || !target || !target->name)
        return stream->library_call;
    vec_each(node, tree_of(target)->nodes)
        if ((*node)->kind == N_KEYWORD && text_equal((*node)->name, "random_state") &&
            text_equal((*node)->kids[0]->name, target->name) && (*node)->parent->kind == N_CALL &&
            !callee_of((*node)->parent)->function)
            return *node;
    return NULL;
}

static void wrap_stream(RecipeContext *context, const Stream *stream)
{
    const PlanOptions *options = context->options;
    const Node *first = stream->origin ? stream->origin : stream->uses.items[0];
    const char *methods = options->host_rng ? "" : device_methods(context->module, options->target);
    bool on_device = *methods;
    Rewrite *rw = propose(context, first,
                          on_device ? "draw arrays on %s, seeded from NumPy's generator, %s"
                                    : "keep NumPy's own stream, and move its draws to %s%.0s",
                          runtime_name(options->target), CHANGES);
    Library library = {.rw = rw, .where = first};
    const char *class = library_class(&library, "_Random", methods);

    mark(rw, on_device ? ROUNDS_DIFFERENTLY : 0);
    require(rw, !module_test(context->module, project_tests_generators),
            "no `isinstance` in the project asks for NumPy's classes of generator");
    if (stream->origin) {
        require_none(rw, handed_to_library(stream), "gives it to one",
                     "a generator whose other uses are out of sight goes to no library");
        wrap_in_call(rw, first, class);
        replace(rw, first->kids[0], "%s", host_spelling(&library, first->kids[0]));
    } else {
        const char *name = library_fresh_name(context->module, "_random");
        library_add_variable(&library, name,
                             text_format(context->arena, "%s(%s, shared=True)", class,
                                         library_host_name(&library, "random")));
        vec_each(use, stream->uses)
            replace(rw, *use, "%s%s%s", name, *use_name(*use) ? "." : "", use_name(*use));
    }
    library_close(&library);
}

static void visit_global(RecipeContext *context, const Node *use)
{
    const PlanOptions *options = context->options;

    for (uint32_t id = use->id; id-- > 0;)
        if (is_global_draw(options->target, context->module->tree->nodes.items[id]))
            return;
    Stream stream = global_stream(context);
    if (options->host_rng || draws_no_array(&stream) || is_seeded_start(&stream)) {
        keep_on_host(context, &stream);
        return;
    }
    if (all_suit_device(&stream, options->target)) {
        /* CuPy honours an integer `seed`, and has all of the legacy draws. */
        if (options->target == TARGET_CUPY && !libraries_may_draw(context->module) &&
            !is_seeded_with_sequence(&stream))
            return;
        if (seeding_comes_first(&stream))
            replace_global(context, &stream);
    }
    wrap_stream(context, &stream);
}

static void visit_generator(RecipeContext *context, const Node *origin, const char *name)
{
    const PlanOptions *options = context->options;
    Stream stream = stream_made_by(context, origin);
    size_t proposed = context->rewrites.count;

    if (origin->parent->kind == N_CALL &&
        text_equal(helper_named_by(origin->parent->kids[0]), "helper._InOrder"))
        return;
    if (!stream.escapes && (options->host_rng || stream.library_call || draws_no_array(&stream) ||
                            is_seeded_start(&stream))) {
        keep_on_host(context, &stream);
        return;
    }
    if (!options->host_rng && !text_equal(name, "Generator") && !call_has_splat(origin) &&
        step_of(origin) && all_suit_device(&stream, options->target)) {
        use_own_generator(context, &stream);
        if (context->rewrites.count == proposed)
            return;
    }
    wrap_stream(context, &stream);
}

/* Seed sequences and bit generators only ever feed a generator of NumPy's, or `_seed`. */
static void keep_source_on_host(RecipeContext *context, const Node *node)
{
    Rewrite *rw = propose(context, node, "keep `%s` on the host", brief_text(node));
    Library library = {.rw = rw, .where = node};

    replace(rw, node, "%s", host_spelling(&library, node));
}

static void visit_node(RecipeContext *context, const Node *node)
{
    const char *name = random_name(context->options->target, node);

    if (!name)
        return;
    if (is_global_draw(context->options->target, node))
        visit_global(context, node);
    else if (api_in("numpy.random", name)->traits & FN_MAKES_STREAM && use_call(node))
        visit_generator(context, use_call(node), name);
    else if (isupper((unsigned char)*name) && !text_equal(name, "Generator"))
        keep_source_on_host(context, node);
}

static void visit(RecipeContext *context, Node *statement)
{
    NodeList nodes = nodes_evaluated_by(statement);

    for (size_t i = 0; context->options->target != TARGET_NUMPY && i < nodes.count; i++)
        visit_node(context, nodes.items[i]);
}

const Recipe RR_RNG = {
    {.name = "RR-rng",
     .phase = PHASE_MEND,
     .rules = "R304 N003",
     .title = "Seed and draw as the target can",
     .needs_port = true,
     .why = "cuPyNumeric ignores `np.random.seed` and a seed of 0, and each runtime lacks some of "
            "NumPy's draws. The new draws have the same distributions, but are other numbers. "
            "With --host-rng they are NumPy's own, whatever the number of GPUs, as are those of a "
            "seeded stream that no loop draws from.",
     .before = "for trial in range(3):\n"
               "    np.random.seed(trial)\n"
               "    z = np.random.randn(1000)\n",
     .after = "for trial in range(3):\n"
              "    rng = np.random.default_rng(trial or 2**32)\n"
              "    z = rng.normal(size=1000)\n",
     .needs = "--port\n"
              "a generator that is used out of sight goes to no library, and no `isinstance` "
              "tests for it"},
    visit,
};
