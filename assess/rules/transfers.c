/* Ported code whose hot loop goes through the host. */
#include "assess/rules/rules.h"
#include "rewrite/analysis/location/analysis.h"

#include <string.h>

/* Whether the node calls the port's helper of this name, which may have gained a number. */
static bool calls_helper(const Node *node, const char *helper)
{
    const Node *name = node_is(node, N_CALL) && node->count > 1 ? node->kids[0] : NULL;

    if (!node_is(name, N_NAME) || !text_starts_with(name->name, helper) || !name->symbol ||
        !name->symbol->bindings.count)
        return false;
    const char *suffix = name->name + strlen(helper);
    const Node *source = node_statement(name->symbol->bindings.items[0]);
    if (suffix[strspn(suffix, "_0123456789")])
        return false;
    if (source->kind != N_IMPORT)
        return is_added_definition(source);
    return strstr(text_of(source), "array_backend") || strstr(text_of(source), "numlift_backend");
}

static bool is_given_to_library(const Node *value)
{
    const Node *user = value->parent->kind == N_KEYWORD ? value->parent->parent : value->parent;

    return user->kind == N_CALL && (host_library(user) || home_of_name(user->kids[0]) == HOME_HOST);
}

static bool has_only_numbers(const Node *call)
{
    each_child(argument, call, 1) {
        const Node *value = argument->kind == N_KEYWORD ? argument->kids[0] : argument;
        Form form = guess_of(calls_helper(value, "to_host") ? value->kids[1] : value).form;
        if (form != FORM_NUMBER && form != FORM_SCALAR)
            return false;
    }
    return call->count > 1;
}

/* A port converts whatever it cannot follow, keys and counts too. So what is not known to be an
 * array counts only where one is to be expected. */
static const Node *downloaded(const Node *call)
{
    bool is_helper = calls_helper(call, "to_host"), is_lent = calls_helper(call, "on_host");

    if (is_helper || is_lent) {
        Guess from = guess_of(call->kids[1]);
        bool is_expected = is_lent || is_given_to_library(call);
        return is_data(from) || (from.form == FORM_UNKNOWN && is_expected) ? call->kids[1] : NULL;
    }
    const Callee *callee = callee_of(call);
    bool leaves =
        callee->row->id == CUPY_ASNUMPY || (text_equal(callee->name, "get") && !callee->function &&
                                            callee->receiver && holds_array(callee->receiver));
    const Node *source =
        leaves || callee->row->traits & FN_BUILDS ? api_argument(call, 0, NULL) : NULL;
    Guess from = source ? guess_of(source) : (Guess){0};
    if (leaves)
        return from.home != HOME_HOST && (is_data(from) || from.form == FORM_UNKNOWN) ? source
                                                                                      : NULL;
    return is_data(from) && from.home == HOME_CUPYNUMERIC && guess_of(call).home == HOME_HOST
               ? source
               : NULL;
}

static const Node *uploaded(const Node *call)
{
    if (calls_helper(call, "to_device")) {
        const Node *source = call->kids[1];
        Guess from = guess_of(source);
        bool is_unknown = from.form == FORM_UNKNOWN || from.form == FORM_FOREIGN;
        return is_data(from) ||
                       (is_unknown && !(node_is(source, N_CALL) && has_only_numbers(source)))
                   ? source
                   : NULL;
    }
    const Node *source = row_of(call)->traits & FN_BUILDS ? api_argument(call, 0, NULL) : NULL;
    Guess from = source ? guess_of(source) : (Guess){0};
    return is_data(from) && from.home == HOME_HOST && guess_of(call).home >= HOME_CUPY ? source
                                                                                       : NULL;
}

/* The solver's loop is out of sight, and the array that it starts from is not. */
static void check_callback(Assessor *self, const Node *callback)
{
    const Node *solver =
        callback->parent->kind == N_KEYWORD ? callback->parent->parent : callback->parent;

    if (solver->kind != N_CALL)
        return;
    each_child(argument, solver, 1) {
        const Node *value = argument->kind == N_KEYWORD ? argument->kids[0] : argument;
        if (calls_helper(value, "to_host") && holds_data(value->kids[1])) {
            report(self, callback, "arrays are copied both ways each time that `%s` calls `%s`",
                   brief_text(solver->kids[0]), brief_text(callback->kids[1]))
                ->hot = true;
            return;
        }
    }
}

static void check_transfer(Assessor *self, const Node *call)
{
    bool is_helper = calls_helper(call, "to_host") || calls_helper(call, "to_device") ||
                     calls_helper(call, "on_host");

    if (calls_helper(call, "host_callback"))
        check_callback(self, call);
    if (!is_helper && !is_ported(self->module))
        return;
    const Node *leaving = downloaded(call), *source = leaving ? leaving : uploaded(call);
    if (source && is_repeated(call) && is_first_in_statement(self, call))
        report(self, call, "`%s` is copied to the %s %s", brief_text(source),
               leaving ? "host" : "device", how_often(call));
}

const Rule RULE_TRANSFER = {
    {"N102", "hot-transfer", RULE_REFACTOR, FOR_GPUS, "Transfer between host and device in a loop",
     .why = "The bus is tens of times slower than the GPU's own memory, and the host waits for "
            "each copy. A port's `to_host`, `to_device`, `on_host` and `host_callback` are such "
            "copies.",
     .advice = "Send the array once before the loop and fetch it once after, or every N-th pass.",
     .fine = "`asarray` of what is on the device already, a dict's `get`, and conversions of "
             "single numbers.",
     .before = "import cupy as cp\n"
               "import numpy as np\n"
               "u, source = cp.zeros(1000), np.ones(1000)\n"
               "for step in range(100):\n"
               "    u += cp.asarray(source)\n"
               "print(u.sum())\n",
     .after = "import cupy as cp\n"
              "import numpy as np\n"
              "u, source = cp.zeros(1000), cp.asarray(np.ones(1000))\n"
              "for step in range(100):\n"
              "    u += source\n"
              "print(u.sum())\n"},
    ON(N_CALL),
    check_transfer,
    false};
