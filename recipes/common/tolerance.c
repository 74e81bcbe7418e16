/* Tells a tolerance from a threshold. `y.min() < 0` is a ball hitting the ground, and must be
 * seen at once. A RUN does not record floats, so this goes by literals and by names. */
#include "recipes/common/convergence.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 6 };

static const double LOOSEST = 1e-2;

typedef struct {
    bool likely;
    const Node *loose; /* a literal that is too large for a tolerance, or not positive */
} Signs;

static bool sounds_like_tolerance(const char *name)
{
    static const char *const parts[] = {"tol", "eps",   "prec", "accura", "conv",
                                        "err", "resid", "norm", "crit"};

    for (size_t i = 0; name && i < COUNT_OF(parts); i++)
        if (strcasestr(name, parts[i]))
            return true;
    return false;
}

static void trace(const Node *value, int depth, Signs *signs);

static void trace_parameter(const Node *parameter, int depth, Signs *signs)
{
    const Node *function = parameter->parent->parent;
    NodeList calls = function->kind == N_FUNCTION ? calls_of(function) : (NodeList){0};

    if (parameter->kids[1])
        trace(parameter->kids[1], depth, signs);
    vec_each(call, calls) {
        Node *receiver;
        may_call(*call, function, &receiver);
        Node **given = match_arguments(*call, receiver, function);
        if (given && given[node_index(parameter)])
            trace(given[node_index(parameter)], depth, signs);
    }
}

static void trace_binding(const Node *binding, int depth, Signs *signs)
{
    const Node *parent = binding->parent, *whole = parent->parent;

    if (parent->kind == N_PARAMETER)
        trace_parameter(parent, depth, signs);
    else if (parent->kind == N_ASSIGN)
        trace(parent->kids[0], depth, signs);
    else if (parent->kind == N_TUPLE && whole->kind == N_ASSIGN &&
             whole->kids[0]->kind == N_TUPLE && whole->kids[0]->count == parent->count)
        trace(whole->kids[0]->kids[node_index(binding)], depth, signs);
}

static void trace(const Node *value, int depth, Signs *signs)
{
    if (value->kind == N_INT || value->kind == N_FLOAT) {
        double number = strtod(text_of(value), NULL);
        signs->likely = true;
        signs->loose = number > 0 && number <= LOOSEST ? signs->loose : value;
    } else if (value->kind == N_BINARY && value->op == OP_POWER &&
               value->kids[1]->kind == N_UNARY) {
        signs->likely = true;
    } else if (value->kind == N_BINARY) {
        /* Scaled or relative: any one part may be the tolerance. */
        each_child(part, value, 0) {
            Signs own = {0};
            trace(part, depth, &own);
            signs->likely |=
                own.likely && !own.loose && (value->op != OP_ADD || part->kind != N_BINARY);
        }
    } else {
        signs->likely |= sounds_like_tolerance(value->name);
        for (size_t i = 0; depth && value->symbol && i < value->symbol->bindings.count; i++)
            trace_binding(value->symbol->bindings.items[i], depth - 1, signs);
    }
}

static void require_in(Rewrite *self, const Node *loop, const Node *test)
{
    static const char sentence[] = "the test compares with a small tolerance";

    each_node(node, tree_of(test), test) {
        if (node->kind != N_COMPARE || node->count != 2 || node->op > OP_GREATER_EQUAL)
            continue;
        Signs signs = {0};
        each_child(side, node, 0)
            if (!is_changed_in(loop, side) || side->kind == N_BINARY)
                trace(side, MAX_DEPTH, &signs);
        if (signs.loose)
            require_none(self, node,
                         text_format(arena_of(node), "may compare with %s", text_of(signs.loose)),
                         sentence);
        else
            doubt_unless_none(self, signs.likely ? NULL : node,
                              "has no small literal, and no name such as `tol`", sentence);
    }
}

void require_tolerance(Rewrite *self, const Convergence *found)
{
    require_in(self, found->measure.loop, found->measure.user);
    vec_each(feeder, found->measure.feeders)
        require_in(self, found->measure.loop, *feeder);
}
