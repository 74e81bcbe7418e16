/* What NumPy has and the target lacks. */
#include "rewrite/analysis/gaps.h"
#include "assess/rules/rules.h"
#include "rewrite/library/host_libraries.h"

#include <string.h>

static const char *runtime_of(const Assessor *self)
{
    return runtime_name(self->options->target);
}

static void check_step(Assessor *self, const Node *subscript)
{
    bool stepped = false;

    each_child(index, subscript, 1)
        stepped |= slice_has_step(index);
    /* `.flat` is NumPy's own iterator there, which takes a step. */
    stepped &=
        subscript->kids[0]->kind != N_ATTRIBUTE || !text_equal(subscript->kids[0]->name, "flat");
    if (!stepped || !holds_array(subscript->kids[0]) ||
        guess_of(subscript->kids[0]).home == HOME_HOST)
        return;
    if (is_first_in_statement(self, subscript))
        report(self, subscript, "`%s` has a step, which %s does not take", brief_text(subscript),
               runtime_of(self));
}

const Rule RULE_STEP = {
    {"R106", "stepped-slice", RULE_BLOCKS, FOR_CUPYNUMERIC, "Slice with a step",
     .why = "cuPyNumeric raises an error for a slice whose step is not 1, `[::-1]` included.",
     .advice = "Use np.flip, a mask or an array of indices.",
     .fine = "Steps on lists, tuples, shapes, text and `.flat`, and in `np.mgrid`.",
     .recipes = "RR-api",
     .before = "import numpy as np\n"
               "x = np.linspace(0.0, 1.0, 1000)\n"
               "print(x[::-1] @ x)\n",
     .after = "import numpy as np\n"
              "x = np.linspace(0.0, 1.0, 1000)\n"
              "print(np.flip(x) @ x)\n"},
    ON(N_SUBSCRIPT),
    check_step,
    false};

static bool names_other_dtype(const Node *type)
{
    if (type->kind == N_LIST)
        return type->count && type->kids[0]->kind == N_TUPLE;
    if (row_of(type)->id == NP_DTYPE && type->count > 1)
        return names_other_dtype(type->kids[1]);
    if (type->kind == N_STRING && !type->count) {
        const char *text = text_of(type);
        text += strspn(text, "'\"<>|=");
        return (*text && strchr("OUSV", *text)) || text_starts_with(text, "obj") ||
               text_starts_with(text, "str") || text_starts_with(text, "datetime") ||
               text_starts_with(text, "timedelta") || text_starts_with(text, "M8") ||
               text_starts_with(text, "m8") || strchr(text, ',');
    }
    if (sole_value(type) && sole_value(type)->last_id < type->id)
        return names_other_dtype(sole_value(type));
    const char *dotted = qualified_name(type);
    return (text_starts_with(dotted, "builtins.") || text_starts_with(dotted, "numpy.")) &&
           dtype_holds_no_numbers(strchr(dotted, '.') + 1);
}

static const Node *other_dtype(const Node *call)
{
    const Api *row = numpy_row_of(call);

    if (api_place(row, "dtype") == NO_SUCH_PARAMETER || api_is_ufunc(row))
        return NULL;
    const Node *type = named_argument(call, "dtype");
    if (type)
        return names_other_dtype(type) ? type : NULL;
    const Node *items = row->traits & FN_BUILDS ? api_argument(call, 0, NULL) : NULL;
    while ((node_is(items, N_LIST) || node_is(items, N_TUPLE)) && items->count)
        if ((items = items->kids[0])->kind == N_STRING || items->kind == N_MAPPING)
            return items;
    return NULL;
}

static void check_dtype(Assessor *self, const Node *call)
{
    if (other_dtype(call) && guess_of(call).home != HOME_HOST && is_first_in_statement(self, call))
        report(self, call, "`%s` makes an array of something other than numbers", brief_text(call));
}

const Rule RULE_OTHER_DTYPE = {
    {"R107", "non-numeric-dtype", RULE_BLOCKS, FOR_GPUS, "Array of objects, text, dates or records",
     .why = "GPU runtimes hold only booleans and numbers. Making such an array raises an error.",
     .advice = "Keep it in a list or a host array, encode labels as integers, or give each field "
               "an array of its own.",
     .fine = "Numeric and boolean dtypes, and the `dtype` of other libraries.",
     .before = "import numpy as np\n"
               "cells = np.zeros(1000, dtype=[(\"mass\", float), (\"speed\", float)])\n"
               "cells[\"mass\"] = 2.0\n"
               "print(cells[\"mass\"].sum())\n",
     .after = "import numpy as np\n"
              "mass, speed = np.zeros(1000), np.zeros(1000)\n"
              "mass[:] = 2.0\n"
              "print(mass.sum())\n"},
    ON(N_CALL),
    check_dtype,
    false};

static const Node *memory_order(const Node *call)
{

    const Callee *callee = callee_of(call);
    const Node *order = call_argument(call, -1, "order");

    if (callee->function || callee->row->traits & (FN_SORTS | FN_ITERATES))
        return NULL;
    if (!order && api_place(numpy_row_of(call), "order") == 1 && numpy_row_of(call)->result)
        order = api_argument(call, 1, NULL);
    if (!callee->receiver)
        return text_equal(callee->owner, "numpy") ? order : NULL;
    return order && callee->row->result && api_place(callee->row, "order") != NO_SUCH_PARAMETER &&
                   guess_of(callee->receiver).form <= FORM_ARRAY &&
                   (holds_array(callee->receiver) || order->kind == N_STRING)
               ? order
               : NULL;
}

static void check_order(Assessor *self, const Node *call)
{
    const Node *order = memory_order(call);

    if (!order || guess_of(call).home == HOME_HOST)
        return;
    bool lacking = gap_at(self->options->target, call).kind == GAP_KEYWORD;
    if (!lacking && text_among(text_of(order), "'C' \"C\" 'K' \"K\" 'A' \"A\" None"))
        return;
    report(self, call, "`%s` asks for the memory order %s, which %s %s", brief_text(call->kids[0]),
           brief_text(order), runtime_of(self),
           lacking ? "refuses" : "does not keep on the device");
}

const Rule RULE_ORDER = {
    {"R109", "memory-order", RULE_BLOCKS, FOR_CUPYNUMERIC, "`order=`",
     .why = "cuPyNumeric chooses the layout itself. `order=` is an error on zeros and asarray, and "
            "reshape, ravel and flatten honour it by way of the host.",
     .advice = "Leave it out where it only sets the layout. In a reshape it changes the values: "
               "transpose instead.",
     .fine = "The `order` of a sort, a spline or a norm.", .recipes = "RR-api",
     .before = "import numpy as np\n"
               "a = np.ones((30, 40), order=\"F\")\n"
               "print(a.sum())\n",
     .after = "import numpy as np\n"
              "a = np.ones((30, 40))\n"
              "print(a.sum())\n"},
    ON(N_CALL),
    check_order,
    false};

/* An annotation is no use of the name, and an import is told of where it is used. */
static bool is_in_annotation(const Node *node)
{
    for (; !node_is_statement(node); node = node->parent)
        if (node->parent->kind == N_PARAMETER)
            return node == node->parent->kids[2];
    return false;
}

static bool has_rule_of_its_own(Target target, const Node *node, Gap gap)
{
    const Node *call = node->parent;

    if (gap.kind == GAP_STEP ||
        (target == TARGET_CUPYNUMERIC && text_equal(gap.keyword, "order") && memory_order(node)))
        return true;
    if (calls_numpy_that(call, FN_ITERATES) &&
        (call->parent->kind == N_FOR || call->parent->kind == N_CLAUSE))
        return holds_data(api_argument(call, 0, NULL));
    while (call->kind == N_KEYWORD)
        call = call->parent;
    return api_function(gap.name)->traits & FN_CALLS_BACK ||
           (call->kind == N_CALL && other_dtype(call) == node);
}

static bool finds_name(const Node *test, bool outcome, const Node *name)
{
    if (test->kind == N_NOT)
        return finds_name(test->kids[0], !outcome, name);
    if (test->kind == N_LOGICAL)
        return (test->op == OP_AND) == outcome && (finds_name(test->kids[0], outcome, name) ||
                                                   finds_name(test->kids[1], outcome, name));
    if (!outcome || row_of(test)->id != PY_HASATTR || test->count != 3 ||
        test->kids[2]->kind != N_STRING)
        return false;
    const char *asked = text_of(test->kids[2]) + 1;
    for (; name->kind == N_ATTRIBUTE; name = name->kids[0])
        if (strlen(asked) == strlen(name->name) + 1 && text_starts_with(asked, name->name) &&
            node_equal(tree_of(test), test->kids[1], name->kids[0]))
            return true;
    return false;
}

/* The program asks whether the name is there before it uses it. */
static bool is_guarded(const Node *name)
{
    for (const Node *part = name; part->parent; part = part->parent) {
        const Node *whole = part->parent;
        if (whole->kind != N_IF && whole->kind != N_CHOICE && whole->kind != N_LOGICAL)
            continue;
        const Node *test = whole->kids[whole->kind == N_CHOICE];
        bool outcome = whole->kind == N_LOGICAL ? whole->op == OP_AND
                                                : part == whole->kids[whole->kind == N_IF];
        if (part != test && finds_name(test, outcome, name))
            return true;
    }
    return false;
}

static bool is_real(const Node *node, Gap gap)
{
    const Node *name = node->kind == N_CALL ? node->kids[0] : node;
    Guess receiver = name->kind == N_ATTRIBUTE ? guess_of(name->kids[0]) : (Guess){0};
    Form wanted = strstr(gap.name, ".Generator.") ? FORM_GENERATOR : FORM_ARRAY;

    return home_of_name(name) != HOME_HOST && receiver.home != HOME_HOST &&
           (!gap.doubt || receiver.form == wanted) && !is_in_annotation(node) &&
           (gap.kind != GAP_NAME || !is_guarded(name));
}

static void check_gap(Assessor *self, const Node *node)
{
    if (!may_be_numpy(node->kind == N_CALL ? node->kids[0] : node))
        return;
    Gap gap = gap_at(self->options->target, node);
    if (gap.kind == GAP_NONE || !is_real(node, gap) ||
        has_rule_of_its_own(self->options->target, node, gap))
        return;
    const char *what = gap_describe(self->arena, gap);
    const Node *first = first_of(self, node, "%s", what);
    NumpyRole role = numpy_role(gap.name);
    /* These are no array work, so one mention is enough. */
    bool stays_on_host = gap.kind == GAP_NAME && role >= ROLE_SETTING && role <= ROLE_WRITER;
    if ((stays_on_host && first != node) || text_starts_with(gap.name, "numpy.testing"))
        return;
    bool is_hollow = gap.kind == GAP_NAME && text_equal(gap.name, "numpy.random.RandomState");
    Finding *finding = report(self, node, "%s %s has %s %s", runtime_of(self),
                              runtime_version(self->options->target),
                              is_hollow ? "none of the methods of" : "no", what);
    finding->api = gap.name;
    finding->is_gap = true;
    finding->cause = first->id;
    if (stays_on_host)
        finding->fix = (Fix){FIX_NOW, "RR-import", "--port", "take it from the host's NumPy"};
}

const Rule RULE_GAP = {
    {"N001", "missing-api", RULE_INFO, FOR_GPUS, "Function or argument that the target lacks",
     .why = "Neither runtime falls back to NumPy: the program stops here with an error. One that a "
            "recipe mends counts as a refactor finding.",
     .advice = "Use an equivalent that the target has, or do this step on the host with NumPy.",
     .fine = "Names that are in no table or under a `hasattr` test, numpy.testing, and methods of "
             "things that are not arrays.",
     .recipes = "RR-api RR-rng RR-import",
     .before = "import numpy as np\n"
               "x = np.linspace(0.0, 1.0, 1000)\n"
               "print(np.std(x))\n",
     .after = "import numpy as np\n"
              "x = np.linspace(0.0, 1.0, 1000)\n"
              "print(np.sqrt(np.var(x)))\n"},
    ON(N_NAME) | ON(N_ATTRIBUTE) | ON(N_CALL),
    check_gap,
    false};
