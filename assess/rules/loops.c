/* Python taking arrays apart: by index, by iteration, or by way of a function. */
#include "assess/rules/rules.h"
#include "assess/rules/tracing.h"

static void report_loop(Assessor *self, const Node *loop, const char *does, const char *how)
{
    const Node *array = passes_of(loop)->array;

    if (is_diagnostic(loop) || is_likely_short(array))
        return;
    report(self, loop, "this loop %s `%s` %s", does, brief_text(array), how)->observed =
        guess_of(array).observed;
}

static void check_element_loop(Assessor *self, const Node *loop)
{
    Over over = passes_of(loop)->over;

    if ((over == OVER_CELLS || over == OVER_ROWS) && !piecemeal_loop_around(loop))
        report_loop(self, loop, "works on",
                    over == OVER_CELLS ? "one element at a time" : "one slice at a time");
}

const Rule RULE_ELEMENT_LOOP = {
    {"R101", "element-loop", RULE_BLOCKS, FOR_ALL, "Loop over an array's elements",
     .why = "Each pass asks the runtime for one element or row, and that costs microseconds to "
            "milliseconds however little it computes. The GPU stays idle.",
     .advice = "Compute on whole slices, with np.where for branches.",
     .fine = "Loops over time steps, over a handful of axes, components or ghost cells, over "
             "Python lists, and in compiled functions.",
     .recipes = "RR-loop RR-broadcast RR-batch",
     .before = "import numpy as np\n"
               "u = np.linspace(0.0, 1.0, 1000) ** 2\n"
               "g = np.zeros(1000)\n"
               "for i in range(1, 999):\n"
               "    g[i] = u[i + 1] - u[i - 1]\n"
               "print(g.sum())\n",
     .after = "import numpy as np\n"
              "u = np.linspace(0.0, 1.0, 1000) ** 2\n"
              "g = np.zeros(1000)\n"
              "g[1:-1] = u[2:] - u[:-2]\n"
              "print(g.sum())\n"},
    ON_LOOPS,
    check_element_loop,
    false};

static bool is_called_repeatedly(const Node *name)
{
    for (size_t i = 0; name && name->symbol && i < name->symbol->mentions.count; i++) {
        const Node *mention = name->symbol->mentions.items[i], *call = mention->parent;
        if (call->kind == N_CALL && call->kids[0] == mention && is_repeated(call))
            return true;
    }
    return false;
}

static void check_vectorize(Assessor *self, const Node *node)
{
    const Node *user = node->parent;
    bool called = user->kind == N_CALL && user->kids[0] == node;
    bool decorates = user->kind == N_GROUP && user->parent->kind == N_FUNCTION;

    const Api *row = called ? row_of(user) : api_function(decorates ? qualified_name(node) : NULL);

    if (!(row->traits & FN_CALLS_BACK) || home_of_name(node) == HOME_CUPY)
        return;
    Finding *finding =
        report(self, called ? user : node, "`%s` calls a Python function for every %s",
               brief_text(node), row->id == NP_APPLY_ALONG_AXIS ? "row" : "element");
    finding->api = qualified_name(node);
    finding->hot |=
        is_called_repeatedly(user->parent->kind == N_FUNCTION ? user->parent->kids[TARGET]
                                                              : assignment_target(user->parent));
}

const Rule RULE_VECTORIZE = {
    {"R102", "vectorize", RULE_BLOCKS, FOR_ALL, "np.vectorize",
     .why = "np.vectorize, frompyfunc and apply_along_axis are Python loops with the look of an "
            "array call. cuPyNumeric does not have them.",
     .advice = "Write the function on arrays, with np.where for its branches.",
     .fine = "Numba's and CuPy's `vectorize`, which compile the function.", .recipes = "RR-where",
     .before = "import numpy as np\n"
               "ramp = np.vectorize(lambda v: 2.0 * v if v > 0 else 0.0)\n"
               "print(ramp(np.linspace(-1.0, 1.0, 1000)).sum())\n",
     .after = "import numpy as np\n"
              "x = np.linspace(-1.0, 1.0, 1000)\n"
              "print(np.where(x > 0, 2.0 * x, 0.0).sum())\n"},
    ON(N_NAME) | ON(N_ATTRIBUTE),
    check_vectorize,
    false};

static void check_iteration(Assessor *self, const Node *loop)
{
    if (passes_of(loop)->over == OVER_MEMBERS && !piecemeal_loop_around(loop))
        report_loop(self, loop, "fetches the items of", "one by one");
}

const Rule RULE_ITERATION = {
    {"R103", "array-iteration", RULE_BLOCKS, FOR_ALL, "Iteration over an array",
     .why = "Every item is a separate view or transfer, and the work on it is too small to fill a "
            "GPU.",
     .advice = "Use an array expression, or a reduction along an axis.",
     .fine = "Loops over times or parameters that do array-sized work on each pass, over small "
             "literal tables, and over lists of arrays.",
     .recipes = "RR-builtin RR-loop RR-broadcast RR-batch",
     .before = "import numpy as np\n"
               "table = np.ones((100, 50))\n"
               "total = 0.0\n"
               "for row in table:\n"
               "    total += np.sum(row**2)\n"
               "print(total)\n",
     .after = "import numpy as np\n"
              "table = np.ones((100, 50))\n"
              "print(np.sum(table**2))\n"},
    ON(N_FOR) | ON(N_COMPREHENSION),
    check_iteration,
    false};

static void check_builtin(Assessor *self, const Node *call)
{
    const Api *row = row_of(call);

    if (!(row->traits & FN_FOLDS) && row->kinds != K_LIST && row->id != LIST_EXTEND)
        return;
    const char *name = callee_of(call)->name;
    const Node *array = call_argument(call, 0, NULL);
    /* What is added to a list is as often a few indices. */
    if (row->id == LIST_EXTEND && (!holds_data(array) || settled_size(array) != SIZE_LARGE))
        return;
    if (holds_data(array) && !has_few_items(array) && !is_diagnostic(call) &&
        !is_likely_short(array) && (call_positional_count(call) == 1 || row->id == PY_SUM) &&
        !is_traced_small(array))
        report(self, call, "Python's `%s` takes `%s` one item at a time", name, brief_text(array))
            ->observed = guess_of(array).observed;
}

const Rule RULE_BUILTIN = {
    {"R110", "builtin-on-array", RULE_BLOCKS, FOR_ALL, "Python builtin on an array",
     .why = "sum, min, max, any, all, sorted, list and extend iterate in Python, so each item is "
            "fetched "
            "from the device by itself.",
     .advice = "Use NumPy's function of the same name, np.sort, or one .tolist().",
     .fine = "`len`, builtins on lists and shapes, and `max(a, b)` of two numbers.",
     .recipes = "RR-builtin",
     .before = "import numpy as np\n"
               "x = np.linspace(0.0, 1.0, 1000)\n"
               "print(sum(x))\n",
     .after = "import numpy as np\n"
              "x = np.linspace(0.0, 1.0, 1000)\n"
              "print(np.sum(x))\n"},
    ON(N_CALL),
    check_builtin,
    false};
