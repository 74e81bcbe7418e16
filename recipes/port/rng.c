/* RR-rng: seeding that the target honours, and draws that it has.
 *
 *     np.random.seed(7)                  rng = np.random.default_rng(7)
 *     z = np.random.randn(n)       ->    z = rng.normal(size=n)
 *
 * Only arrays that loops draw are worth the device. A stream with none stays NumPy's, as all do
 * under --host-rng, and so does the starting state of one that moves. When the moving draws are all
 * in sight and simple, they are written on the target's own generator. Otherwise NumPy's stream is
 * wrapped where it is made, in a class that settles each draw at run time: its uses may be in
 * any file, and look like any other method call.
 */
#include "recipes/common/conditions.h"
#include "recipes/port/rng_draws.h"
#include "recipes/port/rng_heat.h"
#include "recipes/port/rng_host.h"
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

/* cuPyNumeric takes a seed of 0 from the clock. */
static bool is_honoured(const Node *seed, Target target)
{
    Value value = value_of(seed);

    if (calls(seed, HELPER_SEED) ||
        text_equal(text_of(seed->kind == N_LOGICAL ? seed->kids[1] : seed), "2**32"))
        return true;
    return value_is_integer(value) == YES &&
           (target == TARGET_CUPY || (dim_is_constant(value.number) && value.number.offset &&
                                      (seed->kind == N_INT || seed->kind == N_NAME)));
}

/* None of NumPy's legacy seeds is as large as 2**32. NULL if the seed may stay as it is. */
static const char *honoured_seed(Library *library, const Node *seed, Target target)
{
    Arena *arena = arena_of(seed);

    if (is_honoured(seed, target))
        return NULL;
    if (value_is_integer(value_of(seed)) != YES)
        return text_format(arena, "%s(%s)", library_helper(library, "_seed"), argument_text(seed));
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

static bool any_is_worth_device(const Stream *stream)
{
    vec_each(use, stream->uses)
        if (is_worth_device(*use))
            return true;
    return false;
}

/* Where a stream is started again, a draw outside a loop may be meant to repeat one within. */
static bool starts_once(const Stream *stream)
{
    size_t starts = stream->origin != NULL;

    vec_each(use, stream->uses)
        if (touches_state(*use))
            starts += is_seeding(*use) && !is_hot(*use) ? 1 : 2;
    return starts <= 1;
}

static bool may_stay_behind(const Stream *stream, const Node *use)
{
    if (!stream->origin)
        return !touches_state(use) && !is_worth_device(use);
    return seed_of(stream->origin) && frame_of(use) == frame_of(stream->origin) &&
           is_starting_draw(use);
}

/* Takes out of a stream that moves the draws that keep NumPy's numbers all the same. */
static NodeList take_host_draws(Arena *arena, Stream *stream)
{
    NodeList moving = {0}, staying = {0};

    if (!starts_once(stream))
        return staying;
    vec_each(use, stream->uses) {
        NodeList *side = may_stay_behind(stream, *use) ? &staying : &moving;
        vec_push(arena, side, *use);
    }
    stream->uses = moving;
    return staying;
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

/* NumPy's generator is made beside the target's, with the same seed. */
static void keep_start(Library *library, const Node *origin, NodeList start)
{
    Rewrite *rw = library->rw;
    const Node *target = assignment_target(origin->parent);

    if (!require(rw, node_is(target, N_NAME) && !effects_of(seed_of(origin)),
                 "the generator can be made a second time, on the host"))
        return;
    const char *name =
        fresh_name(rw, origin, text_format(arena_of(origin), "host_%s", target->name));
    insert_after(rw, origin->parent, "%s = %s(%s)", name, host_spelling(library, origin->kids[0]),
                 argument_text(seed_of(origin)));
    vec_each(use, start) {
        draw_on_host(library, *use, false);
        replace(rw, (*use)->kids[0], "%s", name);
    }
}

static void use_own_generator(RecipeContext *context, const Stream *stream, NodeList start)
{
    const Node *origin = stream->origin, *seed = seed_of(origin);
    Target target = context->options->target;
    Rewrite *rw = propose(context, origin, "seed and draw from `%s` as %s can, %s",
                          brief_text(origin), runtime_name(target), CHANGES);
    Library library = {.rw = rw, .where = earliest_use(stream, origin)};

    mark(rw, ROUNDS_DIFFERENTLY);
    if (start.count)
        keep_start(&library, origin, start);
    bool changed = write_draws(stream, &library, target, NULL);
    if (stream->is_legacy ||
        (seed && (needs_order(stream, target) || honoured_seed(&library, seed, target))))
        replace(rw, origin, "%s", new_generator(&library, stream, origin, target));
    else if (!changed && !start.count)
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

static void seed_host_too(Library *library, const Node *call)
{
    const Node *seed = seed_of(call);

    if (!seed)
        return;
    require(library->rw, !effects_of(seed), "working out the seed has no effect");
    insert_after(library->rw, call->parent, "%s(%s)", library_host_name(library, "random.seed"),
                 argument_text(seed));
}

/* Beside CuPy's global stream, whose uses stay as they are written. */
static void divide_global(RecipeContext *context, const Node *first, const Stream *stream,
                          NodeList staying)
{
    Rewrite *rw =
        propose(context, first, "leave to CuPy only the arrays that loops draw, %s", CHANGES);
    Library library = {.rw = rw, .where = first};

    mark(rw, ROUNDS_DIFFERENTLY);
    vec_each(use, stream->uses)
        if (is_seeding(*use))
            seed_host_too(&library, use_call(*use));
    vec_each(use, staying)
        draw_on_host(&library, *use, true);
    library_close(&library);
}

static void replace_global(RecipeContext *context, const Node *first, const Stream *stream,
                           NodeList staying)
{
    Target target = context->options->target;
    Rewrite *rw = propose(context, first, "draw from a generator of %s's own, %s",
                          runtime_name(target), CHANGES);
    Library library = {.rw = rw, .where = first};
    const char *name = unused_name(context->module, "rng");
    bool seeded = false;

    mark(rw, ROUNDS_DIFFERENTLY);
    vec_each(use, staying)
        draw_on_host(&library, *use, true);
    vec_each(use, stream->uses) {
        if (!is_seeding(*use))
            continue;
        const Node *call = use_call(*use);
        /* SciPy and the like go on drawing from NumPy's stream. */
        if (staying.count || libraries_may_draw(context->module))
            seed_host_too(&library, call);
        replace(rw, call, "%s = %s", name, new_generator(&library, stream, call, target));
        seeded = true;
    }
    if (staying.count)
        keep_unseeded(&library, stream);
    if (!seeded)
        library_add_variable(
            &library, name,
            text_format(context->arena, "%s()",
                        library_array_name(&library, library.where, "random.default_rng")));
    write_draws(stream, &library, target, name);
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

static void wrap_stream(RecipeContext *context, const Node *first, const Stream *stream,
                        NodeList staying)
{
    const PlanOptions *options = context->options;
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
        for (size_t i = 0; on_device && i < staying.count; i++)
            draw_through_helper(&library, staying.items[i]);
        replace(rw, first->kids[0], "%s", host_spelling(&library, first->kids[0]));
    } else {
        const char *name = unused_name(context->module, "_random");
        keep_unseeded(&library, stream);
        library_add_variable(&library, name,
                             text_format(context->arena, "%s(%s, shared=True)", class,
                                         library_host_name(&library, "random")));
        vec_each(use, staying)
            draw_on_host(&library, *use, true);
        vec_each(use, stream->uses)
            replace(rw, *use, "%s%s%s", name, *use_name(*use) ? "." : "", use_name(*use));
    }
    library_close(&library);
}

/* A seed must reach the device's generator, whichever file draws from that. */
static bool global_stays_on_host(RecipeContext *context, const Stream *stream)
{
    bool seeds = false;

    vec_each(use, stream->uses)
        seeds |= touches_state(*use);
    if (context->options->host_rng)
        return true;
    if (stream->escapes && !project_repeats_global_draw(context->module))
        return true;
    return !any_is_worth_device(stream) && !(stream->escapes && seeds);
}

static void visit_global(RecipeContext *context, const Node *use)
{
    const PlanOptions *options = context->options;

    for (uint32_t id = use->id; id-- > 0;)
        if (is_global_draw(options->target, context->module->tree->nodes.items[id]))
            return;
    Stream stream = global_stream(context);
    if (global_stays_on_host(context, &stream)) {
        keep_on_host(context, &stream);
        return;
    }
    NodeList staying = take_host_draws(context->arena, &stream);
    /* A module's callers may seed NumPy. */
    bool is_simple =
        all_suit_device(&stream, options->target) && !may_run_on_numpy(context->module);
    /* CuPy honours an integer `seed`, and has all of the legacy draws. */
    if (is_simple && options->target == TARGET_CUPY && !libraries_may_draw(context->module) &&
        !is_seeded_with_sequence(&stream)) {
        if (!staying.count)
            return;
        divide_global(context, use, &stream, staying);
    } else if (is_simple && seeding_comes_first(&stream)) {
        replace_global(context, use, &stream, staying);
    }
    wrap_stream(context, use, &stream, staying);
}

/* Whether the target's own generator would give other numbers with NumPy for the target. */
static bool changes_numpys_numbers(const Stream *stream, NodeList start, Target target)
{
    const Node *seed = seed_of(stream->origin);
    bool changes = stream->is_legacy || start.count || (seed && !is_honoured(seed, target));

    vec_each(use, stream->uses)
        changes |= target == TARGET_CUPYNUMERIC && draw_of(*use).dtype;
    return changes;
}

static bool suits_own_generator(RecipeContext *context, const Stream *stream, NodeList start)
{
    const Node *origin = stream->origin;
    Target target = context->options->target;

    /* An object that held the target's generator could not be copied or pickled. */
    if (context->options->host_rng || stream->is_in_attribute ||
        text_equal(use_name(origin->kids[0]), "Generator") || call_has_splat(origin) ||
        !step_of(origin) || !all_suit_device(stream, target))
        return false;
    return !may_run_on_numpy(context->module) || !changes_numpys_numbers(stream, start, target);
}

static void visit_generator(RecipeContext *context, const Node *origin)
{
    Stream whole = stream_made_by(context, origin), stream = whole;
    size_t proposed = context->rewrites.count;

    if (origin->parent->kind == N_CALL &&
        text_equal(helper_named_by(origin->parent->kids[0]), "helper._InOrder"))
        return;
    NodeList start = take_host_draws(context->arena, &stream);
    bool suits = suits_own_generator(context, &stream, start);
    if (!whole.escapes &&
        (context->options->host_rng || whole.library_call || !any_is_worth_device(&whole) ||
         (!suits && module_test(context->module, project_tests_generators)))) {
        keep_on_host(context, &whole);
        return;
    }
    if (suits) {
        use_own_generator(context, &stream, start);
        if (context->rewrites.count == proposed)
            return;
    }
    wrap_stream(context, origin, &stream, start);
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
        visit_generator(context, use_call(node));
    else if (isupper((unsigned char)*name) && !text_equal(name, "Generator"))
        keep_source_on_host(context, node);
}

static void visit(RecipeContext *context, Node *statement)
{
    NodeList nodes = nodes_evaluated_by(statement);

    if (statement->kind == N_IMPORT)
        unseed_python(context, statement);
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
            "stream from which no loop draws an array.",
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
