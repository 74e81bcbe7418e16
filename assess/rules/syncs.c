/* Where the host must wait for the device. */
#include "assess/rules/rules.h"
#include "assess/rules/tracing.h"
#include "rewrite/analysis/flow.h"

/* A wait is charged to the loop that takes the array apart, or else to the value waited for, so
 * that a conversion and the test of its result count once. NULL if this rule has told of it. */
static const Node *new_cause(Assessor *self, const Node *node, const Node *origin)
{
    const Node *cause = cause_of(node);

    if (cause == node && origin)
        cause = cause_of(origin);
    return first_of(self, node, "%u", cause->id) == node ? cause : NULL;
}

/* np.any and np.all are also how libraries accept a number where they expect an array. */
static bool is_surely_reduction(const Node *origin, Heat heat)
{
    const Api *row = function_row_of(origin);

    if (row->result != AS_REDUCTION || row->dtype != TO_BOOL ||
        holds_array(api_argument(origin, 0, NULL)))
        return true;
    return !heat.call &&
           (heat.loop->kind == N_WHILE ||
            (heat.loop->kind == N_FOR && row_of(heat.loop->kids[HEAD])->id == PY_RANGE));
}

/* A value from before the loop has long been ready. */
static bool is_fresh(const Node *origin, const Node *user)
{
    const Node *loop = origin ? heat_of(user).loop : NULL;

    if (!loop || !is_repeated(origin) || !is_surely_reduction(origin, heat_of(origin)))
        return false;
    return !node_contains(frame_of(loop)->node, origin) || frame_of(loop) != frame_of(origin) ||
           loop->scope->module != origin->scope->module || node_contains(loop, origin) ||
           loop_around(loop);
}

static bool is_on_device(const Node *value, const Node *user)
{
    Guess guess = guess_of(value);

    return guess.form == FORM_SCALAR ? is_fresh(guess.origin, user)
                                     : holds_device_data(value) && is_repeated(user) &&
                                           settled_size(value) != SIZE_NO_ARRAY;
}

static const Node *printed_value(const Node *node, const Node *call)
{
    bool formats = node->kind == N_STRING || node->kind == N_TUPLE || node->kind == N_KEYWORD ||
                   (node->kind == N_BINARY && guess_of(node).form == FORM_PYTHON) ||
                   row_of(node)->traits & FN_FORMATS ||
                   (node->kind == N_CALL && text_equal(node->kids[0]->name, "round"));

    if (!formats && node != call)
        return is_on_device(node, call) ? node : NULL;
    each_child(part, node, node->kind == N_CALL) {
        const Node *value = printed_value(part, call);
        if (value)
            return value;
    }
    return NULL;
}

static bool prints(const Node *call)
{
    const Callee *callee = callee_of(call);

    if (row_of(call)->id == PY_PRINT)
        return true;
    return call->parent->kind == N_EXPRESSION && !callee->function && call->count > 1 &&
           text_among(callee->name, "info warning write set_description") &&
           (guess_of(call->kids[1]).form == FORM_PYTHON);
}

static const Node *converted_value(const Node *call)
{
    const Callee *callee = callee_of(call);

    if (callee->receiver && callee->row->traits & FN_TO_PYTHON)
        return callee->receiver;
    bool converts = callee->row->traits & FN_TO_PYTHON ||
                    (text_equal(callee->owner, "math") && !callee->receiver);
    return converts ? call_argument(call, 0, NULL) : NULL;
}

static void check_conversion(Assessor *self, const Node *call)
{
    const Node *value = converted_value(call);
    bool printing = !value && prints(call);

    if (printing)
        value = printed_value(call, call);
    if (!value || !is_on_device(value, call) || !is_repeated(call))
        return;
    const Node *cause = new_cause(self, call, guess_of(value).origin);
    if (!cause)
        return;
    Finding *finding = printing ? report(self, call, "printing `%s` waits for the device %s",
                                         brief_text(value), how_often(call))
                                : report(self, call, "`%s` waits for the device %s",
                                         brief_text(call), how_often(call));
    finding->cause = cause->id;
    finding->observed = guess_of(value).observed;
}

const Rule RULE_CONVERSION = {
    {"R104", "hot-conversion", RULE_BLOCKS, FOR_GPUS, "Value brought to the host in a loop",
     .why = ".item(), .tolist(), float(), int(), bool(), math's functions and printing need the "
            "value now. The host waits for all the work that it has queued, and the device then "
            "waits for the host.",
     .advice = "Keep the value as an array, and convert it after the loop or on every N-th pass.",
     .fine = "Conversions of counters and other Python numbers, those outside of loops, and those "
             "under a test such as `step % 100 == 0`.",
     .recipes = "RR-sync",
     .before = "import numpy as np\n"
               "u = np.ones(1000)\n"
               "for step in range(100):\n"
               "    u *= 0.99\n"
               "    left = float(u.sum())\n"
               "print(left)\n",
     .after = "import numpy as np\n"
              "u = np.ones(1000)\n"
              "for step in range(100):\n"
              "    u *= 0.99\n"
              "print(float(u.sum()))\n"},
    ON(N_CALL),
    check_conversion,
    false};

/* `t` in `while t < end: t += dt`, where `dt` is an element or a reduction from before the loop. It
 * never leaves the device, so each pass works it out there anew. */
static const Node *device_clock_in(const Node *test)
{
    const Node *loop = test->parent;

    if (test->kind != N_COMPARE || loop->kind != N_WHILE)
        return NULL;
    each_child(side, test, 0)
        if (side->kind == N_NAME && side->symbol && guess_of(side).form == FORM_SCALAR &&
            guess_of(side).origin && guess_of(side).home != HOME_HOST &&
            binds_symbol(loop, side->symbol) && is_repeated(test))
            return side;
    return NULL;
}

/* The part of a test that needs a value from the device, or NULL. */
static const Node *awaited(const Node *test)
{
    if (test->kind == N_NOT)
        return awaited(test->kids[0]);
    if (test->kind == N_LOGICAL) {
        const Node *left = awaited(test->kids[0]);
        return left ? left : awaited(test->kids[1]);
    }
    Guess guess = guess_of(test);
    return (guess.form == FORM_SCALAR || guess.form == FORM_NUMBER) && is_fresh(guess.origin, test)
               ? test
               : NULL;
}

static void check_branch(Assessor *self, const Node *branch)
{
    const Node *test = branch->count ? awaited(branch->kids[branch->kind == N_CHOICE]) : NULL;
    const Node *origin = test ? guess_of(test).origin : NULL;
    const Node *cause = test ? new_cause(self, test, origin) : NULL;
    const Node *clock =
        !test && branch->kind == N_WHILE ? device_clock_in(branch->kids[HEAD]) : NULL;

    if (clock && cause_of(clock) == clock)
        report(self, branch->kids[HEAD],
               "this test waits for `%s` on every pass, since that comes from `%s` at %s",
               clock->name, brief_text(guess_of(clock).origin),
               place_text(guess_of(clock).origin, clock));
    if (!cause)
        return;
    const char *source = node_contains(test, origin)
                             ? ""
                             : text_format(self->arena, ", from %s,", place_text(origin, test));
    report(self, test, "this test waits for `%s`%s %s", brief_text(origin), source, how_often(test))
        ->cause = cause->id;
}

const Rule RULE_BRANCH = {
    {"R105", "hot-branch", RULE_BLOCKS, FOR_GPUS, "Branch on an array's value in a loop",
     .why = "Python cannot choose a branch until the reduction or element has arrived, so the "
            "device runs dry on every pass.",
     .advice = "Test every N passes, or select with np.where. Take a step size from an array with "
               "float(), once.",
     .fine = "Tests of counters, shapes and other Python values, of what was worked out before the "
             "loop, and those made only on every N-th pass.",
     .recipes = "RR-converge RR-sync",
     .before = "import numpy as np\n"
               "r = np.ones(1000)\n"
               "while np.abs(r).max() > 1e-12:\n"
               "    r *= 0.5\n"
               "print(r.max() < 1e-12)\n",
     .after = "import numpy as np\n"
              "r = np.ones(1000)\n"
              "passes = 0\n"
              "while passes % 10 != 0 or np.abs(r).max() > 1e-12:\n"
              "    passes += 1\n"
              "    r *= 0.5\n"
              "print(r.max() < 1e-12)\n"},
    ON(N_IF) | ON(N_WHILE) | ON(N_CHOICE) | ON(N_ASSERT),
    check_branch,
    false};

static bool is_sized_by_data(const Node *node)
{
    if (node->kind == N_SUBSCRIPT)
        return mask_in(node) && holds_device_data(node->kids[0]);
    return (calls_numpy_that(node, FN_SIZED_BY_VALUES) ||
            (numpy_row_of(node)->id == NP_WHERE && node->count == 2)) &&
           holds_device_data(api_argument(node, 0, NULL));
}

static void check_hidden_wait(Assessor *self, const Node *node)
{
    /* cuPyNumeric stores through a mask without counting it. */
    bool only_stores = self->options->target == TARGET_CUPYNUMERIC && (node->flags & IS_STORE) &&
                       node->parent->kind != N_UPDATE;

    /* Nothing in a test's functions is hot, which is cheaper to tell than what each index is. */
    if (self->options->only_problems && frame_of(node)->node->kind == N_FUNCTION)
        return;
    if (!only_stores && is_sized_by_data(node) && is_repeated(node) &&
        is_first_in_statement(self, node))
        report(self, node, "`%s` waits for the device %s, to learn how many elements it takes",
               brief_text(node), how_often(node));
}

const Rule RULE_HIDDEN_WAIT = {
    {"N101", "hidden-sync", RULE_INFO, FOR_GPUS, "Result of unknown size in a loop",
     .why = "The runtime must know the size of a result before it can allocate it. Indexing with a "
            "mask, "
            "nonzero and unique therefore stop the host until the device has counted.",
     .advice = "Keep the shape: select with np.where, or multiply by the mask.",
     .fine = "Three-argument `where`, masks outside of loops, and on cuPyNumeric a plain store "
             "through one.",
     .before = "import numpy as np\n"
               "u = np.linspace(-1.0, 1.0, 1000)\n"
               "for step in range(10):\n"
               "    u -= 0.01\n"
               "    u[u < 0.0] *= 0.0\n"
               "print(u.sum())\n",
     .after = "import numpy as np\n"
              "u = np.linspace(-1.0, 1.0, 1000)\n"
              "for step in range(10):\n"
              "    u -= 0.01\n"
              "    np.maximum(u, 0.0, out=u)\n"
              "print(u.sum())\n"},
    ON(N_SUBSCRIPT) | ON(N_CALL),
    check_hidden_wait,
    false};
