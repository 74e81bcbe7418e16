#include "recipes/common/convergence.h"

#include "recipes/common/conditions.h"

enum { MAX_DEPTH = 3 };

static bool is_measured(const Node *loop, const Node *expression)
{
    Measure measure;

    return match_measure(loop, expression, &measure);
}

/* `small < bound`, where the bound is a tolerance, or one relative to another measure. */
static bool compares_with_tolerance(const Node *loop, const Node *test, bool when)
{
    bool less = test->op == OP_LESS || test->op == OP_LESS_EQUAL;

    if (test->count != 2 || test->op < OP_LESS || test->op > OP_GREATER_EQUAL)
        return false;
    const Node *small = test->kids[less != when], *bound = test->kids[less == when];
    return first_to_change(steps_of_loop(loop), small) &&
           (!is_changed_in(loop, bound) || is_measured(loop, bound)) &&
           (is_changed_in(loop, small) || is_measured(loop, small));
}

/* Whether the test has the truth value `when` once things have settled down. */
static bool means_small(const Node *loop, const Node *test, bool when, int depth)
{
    const Node *feeder = depth ? sole_assignment(loop, test) : NULL;

    if (feeder)
        return means_small(loop, feeder->kids[0], when, depth - 1);
    if (test->kind == N_NOT)
        return means_small(loop, test->kids[0], !when, depth);
    if (test->kind == N_LOGICAL)
        return means_small(loop, test->kids[0], when, depth) &&
               means_small(loop, test->kids[1], when, depth);
    if (test->kind == N_COMPARE)
        return compares_with_tolerance(loop, test, when);
    if (calls_any_that(test, FN_COMPARES))
        return when;
    bool passes_on = calls(test, when ? NP_ALL : NP_ANY) || calls(test, when ? PY_ALL : PY_ANY) ||
                     calls(test, PY_BOOL) || calls(test, ARRAY_ITEM);
    if (!passes_on || callee_of(test)->arguments.count != 1)
        return false;
    return means_small(loop, callee_of(test)->arguments.items[0], when, depth);
}

static bool match_test(const Node *loop, const Node *test, bool when, Convergence *out)
{
    return match_measure(loop, test, &out->measure) && means_small(loop, test, when, MAX_DEPTH);
}

/* One of several reasons to stop: `small or capped`, or `while large and not capped`. */
static bool match_reason(const Node *loop, const Node *test, bool when, Convergence *out)
{
    if (test->kind == N_LOGICAL && test->op == (when ? OP_OR : OP_AND))
        return match_reason(loop, test->kids[0], when, out) ||
               match_reason(loop, test->kids[1], when, out);
    return match_test(loop, test, when, out);
}

static bool is_counted(const Node *loop)
{
    return calls(loop->kids[HEAD], PY_RANGE) || calls(loop->kids[HEAD], TQDM_RANGE);
}

bool match_convergence(const Node *statement, Convergence *out)
{
    const Node *loop = node_loop(statement);

    *out = (Convergence){0};
    if (statement->kind == N_WHILE)
        return match_reason(statement, statement->kids[HEAD], false, out);
    if (statement->kind != N_IF || !loop || statement->parent != loop->kids[BODY] ||
        statement->kids[ELSE])
        return false;
    const Node *body = statement->kids[BODY], *last = body->kids[body->count - 1];
    bool repeats =
        loop->kind == N_WHILE || is_counted(loop) || calls(loop->kids[HEAD], ITERTOOLS_COUNT);
    out->exit = statement;
    return repeats && (last->kind == N_BREAK || last->kind == N_RETURN) &&
           match_reason(loop, statement->kids[HEAD], true, out);
}

/* Whether the program can tell converging from running out of passes. */
static bool outcome_shows(const Convergence *found)
{
    const Node *body = found->exit ? found->exit->kids[BODY] : NULL;

    return found->measure.loop->kids[ELSE] ||
           (body && (body->count > 1 || body->kids[0]->kind != N_BREAK));
}

static bool has_cap(const Convergence *found)
{
    const Node *loop = found->measure.loop, *head = loop->kids[HEAD];

    each_child(statement, loop->kids[BODY], 0)
        if (is_cap(statement, loop))
            return true;
    if (found->exit && found->exit->kids[HEAD] != found->measure.user)
        return true;
    return loop->kind == N_WHILE && head->kind != N_TRUE && head->kind != N_INT &&
           head != found->measure.user;
}

/* A counter of the author's that starts at zero, and stands where one of ours would. */
static const char *existing_counter(const Convergence *found, NodeList counters)
{
    const Node *loop = found->measure.loop;
    int64_t step;

    vec_each(at, counters) {
        const Node *update = *at, *name = update->kids[1];
        if (update->kind != N_UPDATE || update->op != OP_ADD ||
            update->parent != loop->kids[BODY] || !local_symbol(name) ||
            !node_integer(tree_of(loop), update->kids[0], &step) || step != 1)
            continue;
        Dim start = inferred_before(general_values(frame_of(loop)), name, step_of(loop)).number;
        bool in_phase = found->exit ? update->id > found->exit->id
                                    : !(found->measure.is_inline && found->measure.feeders.count);
        if (dim_is_constant(start) && start.offset == 0 && in_phase)
            return name->name;
    }
    return NULL;
}

/* It is zero when the test is first reached, so input that has already converged stops at once. */
static const char *count_passes(Rewrite *rw, const Convergence *found, NodeList counters)
{
    const Node *loop = found->measure.loop;
    const char *name = existing_counter(found, counters);

    if (name)
        return name;
    name = fresh_name(rw, loop, "passes");
    insert_above(rw, loop, "%s = 0", name);
    if (found->exit)
        insert_after(rw, found->exit, "%s += 1", name);
    else
        insert_above(rw, loop->kids[BODY]->kids[0], "%s += 1", name);
    return name;
}

/* The test's own text stays, so a NaN does what it did. */
static void guard_test(Rewrite *rw, const Convergence *found, const char *due, const char *counter,
                       int period)
{
    const Measure *measure = &found->measure;
    const Node *test = measure->user;

    if (guard_feeders(rw, measure,
                      found->exit && test == found->exit->kids[HEAD] ? found->exit : NULL, due))
        return;
    if (found->exit)
        replace_span(rw, found->exit, test->outer, counter ? "%s and %s" : "(%s) and %s", due,
                     text_as(test, BINDS_AND));
    else if (measure->is_inline)
        replace_span(rw, measure->loop, test->outer,
                     test == measure->loop->kids[HEAD] ? "%s %% %d != 0 or %s"
                                                       : "(%s %% %d != 0 or %s)",
                     counter, period, text_as(test, BINDS_OR));
}

void test_less_often(RecipeContext *context, const Convergence *found)
{
    const Measure *measure = &found->measure;
    const Node *loop = measure->loop, *site = found->exit ? found->exit : loop;
    int period = context->options->check_every ? context->options->check_every : 2;

    if (period == 1)
        return;
    Rewrite *rw =
        propose(context, found->exit && measure->feeders.count ? measure->feeders.items[0] : site,
                "test `%s` less often", brief_text(measure->user));
    mark(rw, ADDS_PASSES | NEEDS_CHECK_EVERY);
    claim(rw, frame_of(loop));
    require_private_measure(rw, measure);
    require(rw, !effects_of(measure->user), "the test has no side effects");
    require_tolerance(rw, found);
    NodeList counters = require_harmless_passes(rw, found);
    bool ends = is_counted(loop), test_last = ends && outcome_shows(found);
    require(rw,
            !outcome_shows(found) ||
                (!has_cap(found) && (!ends || (pass_number(loop) && has_steady_bound(loop)))),
            "converging just before the last pass is still told from not converging");
    if (is_refuted(rw))
        return;
    if (pass_number(loop) && (test_last || !text_equal(pass_number(loop)->name, "_"))) {
        guard_test(rw, found, periodic_test(loop, period, test_last),
                   test_last ? NULL : pass_number(loop)->name, period);
        return;
    }
    const char *counter = count_passes(rw, found, counters);
    guard_test(rw, found, text_format(context->arena, "%s %% %d == 0", counter, period), counter,
               period);
}
