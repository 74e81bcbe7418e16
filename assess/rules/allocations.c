/* Arrays that a loop makes anew, when it could keep them. */
#include "assess/rules/rules.h"
#include "recipes/common/conditions.h"
#include "recipes/common/operation.h"
#include "rewrite/analysis/flow.h"

/* Put in a list or a dict, or yielded: each pass then needs an array of its own. */
static bool is_collected(const Node *use)
{
    const Node *user = use->parent;

    while (user->kind == N_TUPLE || user->kind == N_LIST || user->kind == N_MAPPING) {
        use = user;
        user = user->parent;
    }
    if (user->kind == N_ASSIGN && user->kids[0] == use)
        return user->kids[1]->kind == N_SUBSCRIPT && !holds_array(user->kids[1]->kids[0]);
    return user->kind == N_YIELD || (user->kind == N_COMPREHENSION && user->kids[0] == use) ||
           (calls_any_that(user, FN_ADDS_ITEM) && user->kids[0] != use);
}

static bool is_kept(const Node *call)
{
    const Node *target = call->parent->kids[0] == call ? assignment_target(call->parent) : NULL;
    const Node *function = frame_of(call)->node;

    if (is_collected(call))
        return true;
    /* Each object has arrays of its own. */
    if (function->kind == N_FUNCTION && text_equal(function->kids[TARGET]->name, "__init__") &&
        (node_is(target, N_ATTRIBUTE) || heat_of(call).call))
        return true;
    NodeList reads = local_symbol(target) ? reads_of(target) : (NodeList){0};
    vec_each(read, reads)
        if (is_collected(*read) && loop_around(*read) == loop_around(call))
            return true;
    return false;
}

static const Node *copied_array(const Node *call)
{
    FunctionId id = numpy_row_of(call)->id;
    const Node *source = id == NP_COPY || id == NP_ARRAY ? api_argument(call, 0, NULL) : NULL;

    const Node *user = call->parent, *target = assignment_target(node_statement((Node *)call));

    if (!holds_data(source) || is_computed(source) || call_argument(call, -1, "copy"))
        return NULL;
    /* One that is handed on protects the original, and `a = a[:k].copy()` frees it. */
    bool handed_on = user->kind == N_KEYWORD || user->kind == N_MAPPING || user->kind == N_CALL;
    return handed_on || (target && is_reference(target) && mentions_reference(source, target))
               ? NULL
               : source;
}

/* The argument that decides the size of a new array; the call itself if they all do. */
static const Node *sizing_of(const Node *call, const char **verb)
{
    const Node *source = copied_array(call);

    *verb = source ? "makes a copy" : "allocates an array";
    if (source)
        return source;
    if (row_of(call)->result == AS_LIKE || row_of(call)->id == NP_FULL)
        return api_argument(call, 0, "shape");
    if (row_of(call)->traits & FN_CREATES)
        return call->parent->kind == N_FOR || call->parent->kind == N_CLAUSE ? NULL : call;
    *verb = "draws into a new array";
    return is_draw(call) && !call_argument(call, -1, "out") ? call : NULL;
}

static void check_allocation(Assessor *self, const Node *call)
{
    const char *verb;
    const Node *sizing = sizing_of(call, &verb);

    if (sizing && holds_data(call) && is_repeated(call) && !is_kept(call) && is_steady(sizing) &&
        is_first_in_piecemeal_loop(self, call))
        report(self, call, "`%s` %s of the same shape %s", brief_text(call), verb, how_often(call));
}

const Rule RULE_ALLOCATION = {
    {"R201", "hot-allocation", RULE_REFACTOR, FOR_ALL, "Allocation in a loop",
     .why = "Each new array costs an allocation and a pass over memory, and old ones are freed "
            "late, so the peak is a multiple of what the program needs.",
     .advice = "Make the array once, and refill it, swap it or pass it as out=.",
     .fine =
         "Arrays whose size changes from pass to pass, snapshots that are kept, and small vectors.",
     .recipes = "RR-alloc",
     .before = "import numpy as np\n"
               "x = np.linspace(0.0, 1.0, 1000)\n"
               "for step in range(100):\n"
               "    force = np.zeros(1000)\n"
               "    force[1:] -= x[:-1]\n"
               "    x += 0.001 * force\n"
               "print(x.sum())\n",
     .after = "import numpy as np\n"
              "x = np.linspace(0.0, 1.0, 1000)\n"
              "force = np.zeros(1000)\n"
              "for step in range(100):\n"
              "    force.fill(0)\n"
              "    force[1:] -= x[:-1]\n"
              "    x += 0.001 * force\n"
              "print(x.sum())\n"},
    ON(N_CALL),
    check_allocation,
    false};

/* The mention of the target that a chain of elementwise operations starts from, or NULL. */
static const Node *start_of_update(const Node *node, const Node *target)
{
    Operation step;

    if (node->kind == N_BINARY && node->op == OP_POWER)
        step = (Operation){node, NP_POWER, {node->kids[0]}, 1, true};
    else if (node->kind == N_COMPARE || !match_operation(node, &step) || !step.elementwise)
        return NULL;
    for (size_t i = 0; i < step.count; i++) {
        const Node *start = node_equal(tree_of(node), step.operands[i], target)
                                ? step.operands[i]
                                : start_of_update(step.operands[i], target);
        if (start)
            return start;
    }
    return NULL;
}

/* `x = x - mean` on a parameter is how a function spares its caller's array. */
static bool spares_argument(const Node *start)
{
    NodeList bindings = local_symbol(start) ? bindings_of(start) : (NodeList){0};

    if (bindings.count != 1 || bindings.items[0]->parent->kind != N_PARAMETER)
        return false;
    vec_each(mention, start->symbol->mentions) {
        const Node *user = (*mention)->parent;
        if ((user->kind == N_TUPLE ? user->parent : user)->kind == N_RETURN)
            return false;
    }
    return true;
}

/* Made on this pass of a loop over particles or cases, and as likely a 3-vector as not. */
static bool is_item_of_loop(const Node *start)
{
    NodeList bindings = local_symbol(start) ? bindings_of(start) : (NodeList){0};
    const Node *loop = loop_around(start);

    if (!loop)
        return cause_of(start) != start;
    vec_each(binding, bindings)
        if (!node_contains(loop, *binding) || (*binding)->id > start->id)
            return false;
    return bindings.count && (passes_of(loop)->over != OVER_STEPS ||
                              (loop_around(loop) && loop_around(loop_around(loop))));
}

/* What starts as a small array stays small, or else grows by broadcasting and needs the new one. */
static bool starts_small(const Node *start)
{
    NodeList bindings = local_symbol(start) ? bindings_of(start) : (NodeList){0};
    bool small = false;

    vec_each(binding, bindings) {
        if (node_contains((*binding)->parent, start))
            continue;
        if (!holds_array(*binding) || holds_data(*binding))
            return false;
        small = true;
    }
    return small;
}

static bool reads_own_transpose(const Node *statement)
{
    each_node(node, tree_of(statement), statement->kids[0])
        if (node->kind == N_ATTRIBUTE && text_equal(node->name, "T") &&
            node_equal(tree_of(node), node->kids[0], statement->kids[1]))
            return true;
    return false;
}

static void check_rebinding(Assessor *self, const Node *statement)
{
    const Node *target = assignment_target(statement);
    const Node *start =
        target && is_reference(target) ? start_of_update(statement->kids[0], target) : NULL;

    if (!start || !holds_data(start) || !holds_data(statement->kids[0]) ||
        !is_repeated(statement) || spares_argument(start) || reads_own_transpose(statement) ||
        is_item_of_loop(start) || starts_small(start))
        return;
    Guess old = guess_of(start), new = guess_of(statement->kids[0]);
    if ((old.rank && new.rank &&old.rank != new.rank) ||
        !is_first_in_piecemeal_loop(self, statement))
        return;
    report(self, statement, "`%s` is replaced by a new array %s", brief_text(target),
           how_often(statement))
        ->observed = old.observed;
}

const Rule RULE_REBINDING = {
    {"R202", "hot-rebinding", RULE_REFACTOR, FOR_ALL, "`x = x + y` in a loop",
     .why = "The result goes to a new array, although the old one is about to be dropped. That "
            "doubles the memory that the variable needs, and allocates on every pass.",
     .advice = "Update it in place, with += or out=, if nothing else holds the array.",
     .fine = "Counters and other numbers, lists, and updates outside of loops.",
     .recipes = "RR-inplace",
     .before = "import numpy as np\n"
               "x, v = np.zeros(1000), np.ones(1000)\n"
               "for step in range(100):\n"
               "    x = x + 0.01 * v\n"
               "print(x.sum())\n",
     .after = "import numpy as np\n"
              "x, v = np.zeros(1000), np.ones(1000)\n"
              "for step in range(100):\n"
              "    x += 0.01 * v\n"
              "print(x.sum())\n"},
    ON(N_ASSIGN),
    check_rebinding,
    false};

static void check_join(Assessor *self, const Node *call)
{
    if (!(row_of(call)->traits & FN_JOINS) || call->count < 2 || !is_repeated(call))
        return;
    const Node *target = assignment_target(node_statement((Node *)call));
    bool grows =
        target && is_reference(target) && mentions_reference(call, target) && !heat_of(call).call;
    if ((grows || holds_data(call)) && is_first_in_statement(self, call))
        report(self, call, "`%s` copies %s %s", brief_text(call->kids[0]),
               grows ? text_format(self->arena, "all of `%s`", brief_text(target)) : "its pieces",
               how_often(call));
}

const Rule RULE_JOIN = {
    {"R203", "hot-join", RULE_REFACTOR, FOR_ALL, "Stacking or appending in a loop",
     .why = "A join copies all of its pieces. For an array that grows, the cost rises with the "
            "square of the number of passes.",
     .advice = "Write into slices of an array that is made once, or join once after the loop.",
     .fine = "A list's `append`, joins of a few numbers, and one join after the loop.",
     .recipes = "RR-stack",
     .before = "import numpy as np\n"
               "table = np.zeros((1, 100))\n"
               "for step in range(50):\n"
               "    table = np.vstack([table, np.full(100, step)])\n"
               "print(table.sum())\n",
     .after = "import numpy as np\n"
              "rows = [np.zeros((1, 100))]\n"
              "for step in range(50):\n"
              "    rows.append(np.full(100, step))\n"
              "print(np.vstack(rows).sum())\n"},
    ON(N_CALL),
    check_join,
    false};

/* Library code ravels what it is given, just in case. */
static bool may_be_flat(const Node *call, const Node *source)
{
    int rank = guess_of(source).rank;

    return rank == 1 || (!rank && (heat_of(call).call || !is_reference(source)));
}

static NodeList lengths_given(const Node *call, size_t first)
{
    NodeList given = callee_of(call)->arguments, lengths = {0};
    const Node *only = given.count == first + 1 ? given.items[first] : NULL;

    only = only && sole_value(only) ? sole_value(only) : only;
    if (node_is(only, N_TUPLE) || node_is(only, N_LIST))
        return (NodeList){.items = only->kids, .count = only->count};
    for (size_t i = first; i < given.count; i++)
        vec_push(arena_of(call), &lengths, given.items[i]);
    return lengths;
}

/* It was made with these lengths, or it is a part of something larger with as many axes. */
static bool has_shape_already(const Node *source, NodeList lengths)
{
    const Node *made = sole_value(source);

    if (row_of(made)->result == AS_FILLED && made->count > 1 && made->kids[1]->kind == N_TUPLE) {
        bool same = made->kids[1]->count == lengths.count;
        for (size_t i = 0; same && i < lengths.count; i++)
            same = node_equal(tree_of(source), made->kids[1]->kids[i], lengths.items[i]);
        return same;
    }
    vec_each(length, lengths)
        if (!is_reference(*length))
            return false;
    return source->kind == N_SUBSCRIPT && guess_of(source).rank == (int)lengths.count;
}

/* cuPyNumeric gives a view where only axes of length one come or go. */
static bool may_be_view(const Node *call, const Node *source)
{
    int rank = guess_of(source).rank, ones = 0;
    bool merges = false;
    int64_t number;

    if (numpy_row_of(call)->id != NP_RESHAPE)
        return rank == 1 || (numpy_row_of(call)->id == NP_RAVEL && may_be_flat(call, source));
    NodeList lengths = lengths_given(call, 1);
    vec_each(at, lengths) {
        ones += node_integer(tree_of(call), *at, &number) && number == 1;
        merges |= (*at)->op == OP_MULTIPLY;
        if (text_equal((*at)->name, "shape") && (*at)->count &&
            node_equal(tree_of(call), (*at)->kids[0], source))
            return true;
    }
    if (ones)
        return rank ? rank <= (int)lengths.count - ones : !merges;
    if (lengths.count == 1 && guess_of(lengths.items[0]).form == FORM_NUMBER)
        return !merges && may_be_flat(call, source);
    return has_shape_already(source, lengths);
}

static void check_reshape(Assessor *self, const Node *call)
{
    ResultRule rule = numpy_row_of(call)->result;
    const Node *source = rule == AS_RESHAPE || rule == AS_FLAT ? api_argument(call, 0, NULL) : NULL;

    if (!source || !holds_device_data(source) || !is_repeated(call) || may_be_view(call, source))
        return;
    if (is_first_in_statement(self, call) && is_first_in_piecemeal_loop(self, call))
        report(self, call, "`%s` is reshaped %s", brief_text(source), how_often(call));
}

const Rule RULE_RESHAPE = {
    {"R206", "hot-reshape", RULE_REFACTOR, FOR_CUPYNUMERIC, "Reshape in a loop",
     .why = "On cuPyNumeric, reshape and ravel copy the array, and may move it between GPUs. In "
            "NumPy they are free.",
     .advice = "Reshape before the loop, or add axes with `[:, None]`.",
     .fine = "Reshapes outside of loops, and those that keep the shape or only add or drop axes of "
             "length one.",
     .recipes = "RR-reshape",
     .before = "import numpy as np\n"
               "light, field = np.linspace(0.0, 1.0, 5000), np.zeros((100, 50))\n"
               "for step in range(100):\n"
               "    field += light.reshape(100, 50)\n"
               "print(field.sum())\n",
     .after = "import numpy as np\n"
              "light, field = np.linspace(0.0, 1.0, 5000), np.zeros((100, 50))\n"
              "lit = light.reshape(100, 50)\n"
              "for step in range(100):\n"
              "    field += lit\n"
              "print(field.sum())\n"},
    ON(N_CALL),
    check_reshape,
    false};
