/* Loops that call on NumPy again and again, and seldom for more than a few numbers. */
#include "assess/cost.h"
#include "assess/rules/rules.h"
#include "assess/rules/tracing.h"

enum { MOST_NODES = 4000, FEWEST_PASSES = 20, SMALLS_FOR_ANOTHER = 2, FEWEST_BESIDE_OTHERS = 6 };

/* The operations of one pass. */
typedef struct {
    const Node *small; /* the first on a few numbers, and a call of NumPy if there is one */
    int smalls;        /* outside of loops over elements, which have findings of their own */
    int doubts, larges;
    int element_loops, open_element_loops;
    double small_runs, other_runs; /* counting each pass of an inner loop */
    double most_passes;            /* of the inner loops around a small one */
    bool is_ruled_out;
    int budget;
} Operations;

/* In a script, plain Python that is given something unknown is no sign of an array. */
static Size believed(const Trace *trace, Size size)
{
    return size == SIZE_UNKNOWN && trace_is_of_script(trace) ? SIZE_NO_ARRAY : size;
}

static Size size_of_call(Trace *trace, const Node *call)
{
    const Api *row = row_of(call);

    if (is_draw(call))
        return larger_size(SIZE_SMALL, traced_size(trace, call));
    /* A join only keeps the results, and has a rule of its own. */
    if (is_numpy_call(trace, call))
        return row->traits & (FN_MEASURES | FN_JOINS) || row->effects & EMITS
                   ? SIZE_NO_ARRAY
                   : larger_size(larger_size(SIZE_SMALL, traced_size(trace, call)),
                                 traced_arguments(trace, call));
    Size given = row->id || text_starts_with(callee_of(call)->owner, "matplotlib")
                     ? SIZE_NO_ARRAY
                     : traced_arguments(trace, call);
    return given > SIZE_SMALL ? believed(trace, given) : SIZE_NO_ARRAY;
}

static Size size_of_subscript(Trace *trace, const Node *node)
{
    Form base = guess_of(node->kids[0]).form;

    if (node->parent->kind == N_SUBSCRIPT && node->parent->kids[0] == node)
        return SIZE_NO_ARRAY;
    if (base == FORM_ARRAY)
        return guess_of(node).presumed && !trace_is_of_script(trace) &&
                       traced_size(trace, node->kids[0]) > SIZE_SMALL
                   ? SIZE_UNKNOWN
                   : traced_size(trace, node);
    return base == FORM_UNKNOWN && trace_is_of_script(trace)
               ? believed(trace, traced_size(trace, node))
               : SIZE_NO_ARRAY;
}

static Size size_of_operation(Trace *trace, const Node *node)
{
    if (node->kind == N_CALL)
        return size_of_call(trace, node);
    if (node->kind == N_SUBSCRIPT)
        return size_of_subscript(trace, node);
    if ((node->kind != N_BINARY && node->kind != N_UPDATE && node->kind != N_COMPARE) ||
        (node->kind == N_COMPARE && node->op >= OP_IN) || guess_of(node).form == FORM_PYTHON)
        return SIZE_NO_ARRAY;
    return larger_size(believed(trace, traced_size(trace, node->kids[0])),
                       believed(trace, traced_size(trace, node->kids[1])));
}

static void note_size(Operations *self, const Trace *trace, const Node *node, Size size,
                      double passes)
{
    self->doubts += size == SIZE_UNKNOWN || size == SIZE_OPEN;
    self->larges += size == SIZE_LARGE;
    self->is_ruled_out |= size > SIZE_SMALL && !trace_is_of_script(trace);
    if (size > SIZE_SMALL)
        self->other_runs += passes;
    if (size != SIZE_SMALL)
        return;
    self->small_runs += passes;
    if (self->open_element_loops)
        return;
    self->smalls++;
    if (!self->small || (self->small->kind != N_CALL && node->kind == N_CALL))
        self->small = node;
    self->most_passes = passes > self->most_passes ? passes : self->most_passes;
}

static const Node *repeated_part(const Node *loop)
{
    return loop->kids[loop->kind == N_COMPREHENSION ? 0 : BODY];
}

/* Beside a long loop over elements, the rest of a pass costs little. */
static bool outweighs_the_rest(Trace *trace, const Node *loop)
{
    return !trace_is_of_script(trace) || (likely_passes(loop) > MOST_SMALL &&
                                          traced_size(trace, passes_of(loop)->array) > SIZE_SMALL);
}

static bool runs_seldom(const Node *node)
{
    return node->kind == N_BLOCK && !node_is_loop(node->parent) &&
           (is_cold_part(node) || leaves_loop(node));
}

static void note_operations(Operations *self, Trace *trace, const Node *node, double passes);

/* Each item that it takes from an array is an operation too. */
static void note_pass(Operations *self, Trace *trace, const Node *loop, double passes)
{
    const Node *iterable = iterable_of(loop);

    if (!iterable)
        note_operations(self, trace, loop->kids[HEAD], passes);
    note_operations(self, trace, repeated_part(loop), passes);
    if (trace_is_of_script(trace) && holds_array(iterable) && guess_of(iterable).rank == 1)
        note_size(self, trace, loop, SIZE_SMALL, passes);
}

static void note_operations(Operations *self, Trace *trace, const Node *node, double passes)
{
    if (node->kind == N_FUNCTION || node->kind == N_LAMBDA || node->kind == N_RAISE ||
        runs_seldom(node) || (self->is_ruled_out |= --self->budget < 0))
        return;
    if (node_is_loop(node) || node->kind == N_COMPREHENSION) {
        bool is_piecemeal = passes_of(node)->over >= OVER_CELLS;
        self->is_ruled_out |= is_piecemeal && outweighs_the_rest(trace, node);
        self->element_loops += is_piecemeal;
        self->open_element_loops += is_piecemeal;
        note_pass(self, trace, node, passes * likely_passes(node));
        self->open_element_loops -= is_piecemeal;
        return;
    }
    Trace *inner = node->kind == N_CALL ? trace_into(trace, node) : NULL;
    if (inner)
        note_operations(self, inner, trace_body(inner), passes);
    else
        note_size(self, trace, node, size_of_operation(trace, node), passes);
    each_child(child, node, 0)
        note_operations(self, trace, child, passes);
}

static bool is_all_small(const Operations *self)
{
    return !self->larges && self->smalls >= SMALLS_FOR_ANOTHER * self->doubts;
}

static bool is_worth_telling(const Operations *self)
{
    if (is_all_small(self) && !self->element_loops)
        return true;
    return self->smalls >= FEWEST_BESIDE_OTHERS &&
           self->small_runs >= SMALLS_FOR_ANOTHER * self->other_runs;
}

static bool shows_each_item(const Node *loop)
{
    each_node(node, tree_of(loop), loop)
        if (row_of(node)->id == PY_PRINT ||
            (node->kind == N_CALL && text_equal(host_library(node), "matplotlib")))
            return true;
    return false;
}

/* A script's short loops may make a long nest, and its lists are taken for long unless they are
 * results to show. */
static bool may_be_long(const Node *loop, const Trace *trace)
{
    if (passes_of(loop)->over >= OVER_CELLS)
        return false;
    if (trace_is_of_script(trace))
        return is_surely_long(loop) || !shows_each_item(loop);
    return passes_of(loop)->over != OVER_FEW && is_surely_long(loop) &&
           nearby_heat_of(repeated_part(loop)).loop == loop && likely_passes(loop) >= FEWEST_PASSES;
}

/* `small` is NULL unless the loop is one to report. */
static Operations small_work_in(const Node *loop)
{
    Trace *trace = trace_start(loop->scope->module);
    Operations found;

    if (!may_be_long(loop, trace))
        return (Operations){0};
    do {
        found = (Operations){.budget = MOST_NODES};
        note_pass(&found, trace, loop, 1);
    } while (trace_again(trace));
    /* A loop over a few cases leaves it to the long loop that each of them runs. */
    double passes = likely_passes(loop);
    bool is_long = passes >= FEWEST_PASSES || (found.most_passes < FEWEST_PASSES &&
                                               passes * found.most_passes >= FEWEST_PASSES);
    return is_long && !found.is_ruled_out && is_worth_telling(&found) ? found : (Operations){0};
}

static const char *example_text(const Node *small, const Node *loop)
{
    Arena *arena = arena_of(loop);

    if (node_is_loop(small) || small->kind == N_COMPREHENSION)
        return text_format(arena, "the items of `%s`", brief_text(iterable_of(small)));
    return node_contains(loop, small) ? text_format(arena, "as in `%s`", brief_text(small))
                                      : text_format(arena, "as in `%s`, which it reaches at %s",
                                                    brief_text(small), place_text(small, loop));
}

static void check_small_work(Assessor *self, const Node *loop)
{
    /* A port has chosen already which small work stays on the host. */
    if (is_test(self->module->path) || is_ported(self->module) || piecemeal_loop_around(loop))
        return;
    Operations found = small_work_in(loop);
    for (const Node *outer = loop; found.small && (outer = loop_around(outer));)
        if (small_work_in(outer).small)
            return;
    if (!found.small || is_diagnostic(loop))
        return;
    Finding *finding = report(self, loop, "this loop %s only a few numbers at a time, %s",
                              is_all_small(&found) ? "works on" : "mostly works on",
                              example_text(found.small, loop));
    finding->lines.last = tree_line(
        self->module->tree, loop->kind == N_COMPREHENSION ? loop->span.end : statement_end(loop));
}

const Rule RULE_SMALL_WORK = {
    {"N104", "small-work-loop", RULE_INFO, FOR_GPUS, "Loop of operations on a few numbers",
     .why = "A GPU runtime takes microseconds to start each operation, however small. On single "
            "numbers and short vectors that is all the time there is, so the loop gets slower.",
     .advice = "Leave the loop on NumPy, or run many cases at once, as one more axis.",
     .fine =
         "Loops that work as much on whole arrays, short loops, and loops of plain Python. A loop "
         "over an array's elements is R101 or R103 instead.",
     .before = "import numpy as np\n"
               "x, v = np.array([1.0, 0.0]), np.array([0.0, 1.0])\n"
               "for step in range(1000):\n"
               "    v -= 0.01 * x / np.linalg.norm(x) ** 3\n"
               "    x += 0.01 * v\n"
               "print(x)\n"},
    ON_LOOPS,
    check_small_work,
    false};
