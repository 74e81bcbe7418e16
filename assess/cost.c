#include "assess/cost.h"

#include "assess/rules/heat.h"

#include <math.h>

enum { MAX_CALL_DEPTH = 8 };

/* For what the source does not show. */
static const double USUAL_PASSES = 100, USUAL_ELEMENTS = 1000;
static const double MOST_PASSES = 1e9;

static const char BY_ELEMENT[] = "R102 R110";
static const char WHOLE_LOOPS[] = "R101 R103 N104";
static const char WAITS[] = "R104 R105 R111 R301 N101 N102 N201";
static const char COPIES[] = "R201 R202 R203 R204 R206 N202 N203";

static double about(const Node *node)
{
    return magnitude_about(guess_magnitude(guess_of(node)));
}

double likely_passes(const Node *loop)
{
    const Node *iterable = iterable_of(loop);
    double passes = NAN;

    if (passes_of(loop)->over == OVER_FEW)
        return A_HANDFUL;
    if (row_of(iterable)->id == PY_RANGE && iterable->count > 1 && !call_has_splat(iterable)) {
        double start = iterable->count > 2 ? about(iterable->kids[1]) : 0;
        double stop = about(iterable->kids[iterable->count > 2 ? 2 : 1]);
        double step = iterable->count > 3 ? about(iterable->kids[3]) : 1;
        passes = fabs((stop - start) / step);
    } else if (holds_array(iterable) && guess_of(iterable).rank == 1) {
        passes = about(iterable);
    }
    return passes >= 1 ? fmin(passes, MOST_PASSES) : USUAL_PASSES;
}

/* Loops in other files are not looked for again. */
static double times_run(const Node *node)
{
    double times = 1;

    for (int calls = 0; calls < MAX_CALL_DEPTH;) {
        Heat heat = nearby_heat_of(node);
        if (!heat.loop)
            break;
        if (heat.loop == heat.call)
            return times * USUAL_PASSES;
        times *= heat.call ? 1 : likely_passes(heat.loop);
        calls += heat.call != NULL;
        node = heat.call ? heat.call : heat.loop;
    }
    return times;
}

static double operations_in(const Node *loop)
{
    Node **nodes = tree_of(loop)->nodes.items;
    double operations = 1;

    for (uint32_t id = loop->id + 1; id <= loop->last_id; id++) {
        const Node *node = nodes[id];
        if (node_is_loop(node) || node->kind == N_COMPREHENSION) {
            operations += operations_in(node);
            id = node->last_id;
        }
        operations += node->kind == N_BINARY || node->kind == N_SUBSCRIPT || node->kind == N_CALL;
    }
    return operations * likely_passes(loop);
}

static bool is_about_cost(const char *code)
{
    return text_among(code, BY_ELEMENT) || text_among(code, WHOLE_LOOPS) ||
           text_among(code, WAITS) || text_among(code, COPIES);
}

double blame_of(const Finding *finding)
{
    return finding->class <= RULE_REFACTOR || is_about_cost(finding->rule->code) ? 1 : 0.1;
}

double likely_cost(const Finding *finding)
{
    /* A wait leaves the device with nothing to do, and so does work on single numbers. */
    enum { OPERATIONS_IN_A_WAIT = 5 };
    const char *code = finding->rule->code;
    const Node *node = finding->node;

    if (finding->class == RULE_SCALES)
        return 0;
    if (text_among(code, WHOLE_LOOPS))
        return times_run(node) * operations_in(node) * OPERATIONS_IN_A_WAIT;
    double times = finding->hot ? times_run(node) : 1;
    if (finding->hot && times <= 1)
        times = USUAL_PASSES;
    if (text_among(code, BY_ELEMENT))
        return times * USUAL_ELEMENTS;
    return times *
           (finding->hot && text_among(code, WAITS) ? OPERATIONS_IN_A_WAIT : blame_of(finding));
}

bool is_fault(const Finding *finding)
{
    return finding->fix.how == FIX_NOT &&
           (finding->is_gap ||
            (finding->class <= RULE_REFACTOR && !is_about_cost(finding->rule->code)));
}
