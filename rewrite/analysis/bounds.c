#include "rewrite/analysis/bounds.h"

#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/value_analysis.h"

enum { MAX_DEPTH = 8 };

static const Bounds ANY = {INT64_MIN, INT64_MAX};
/* So that no sum or product of two bounds overflows. */
static const int64_t LARGEST = (int64_t)1 << 31;

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

Bounds bounds_join(Bounds a, Bounds b)
{
    return (Bounds){smaller(a.least, b.least), larger(a.most, b.most)};
}

static Bounds narrowest(Bounds a, Bounds b)
{
    return (Bounds){larger(a.least, b.least), smaller(a.most, b.most)};
}

static bool is_modest(int64_t bound)
{
    return bound > -LARGEST && bound < LARGEST;
}

static Bounds sum(Bounds a, Bounds b)
{
    return (Bounds){is_modest(a.least) && is_modest(b.least) ? a.least + b.least : INT64_MIN,
                    is_modest(a.most) && is_modest(b.most) ? a.most + b.most : INT64_MAX};
}

static Bounds negated(Bounds self)
{
    return (Bounds){is_modest(self.most) ? -self.most : INT64_MIN,
                    is_modest(self.least) ? -self.least : INT64_MAX};
}

static Bounds combined(Operator op, Bounds a, Bounds b)
{
    bool has_most = is_modest(a.most) && is_modest(b.most);

    if (op == OP_ADD || op == OP_SUBTRACT)
        return sum(a, op == OP_ADD ? b : negated(b));
    if (op == OP_MODULO && b.least >= 0)
        return (Bounds){0, is_modest(b.most) ? b.most - 1 : INT64_MAX};
    if (a.least < 0 || b.least < 0 || !is_modest(a.least) || !is_modest(b.least))
        return ANY;
    if (op == OP_MULTIPLY)
        return (Bounds){a.least * b.least, has_most ? a.most * b.most : INT64_MAX};
    if (op == OP_FLOOR_DIVIDE && b.least > 0)
        return (Bounds){a.least / b.most, is_modest(a.most) ? a.most / b.least : INT64_MAX};
    return ANY;
}

static const char *key_of(const Module *module, Atom atom)
{
    return text_format(module->arena, "%llx", (unsigned long long)atom);
}

void bound_atom(Module *module, Atom atom, Bounds bounds)
{
    map_put(module->arena, &module->bounds, key_of(module, atom),
            arena_copy(module->arena, &bounds, sizeof bounds));
}

Bounds dim_bounds(const Module *module, Dim dim)
{
    Bounds offset = {dim.offset, dim.offset};

    if (dim_is_constant(dim))
        return offset;
    const Bounds *known = dim.known && module->bounds.count
                              ? map_get(&module->bounds, key_of(module, dim.atom))
                              : NULL;
    Bounds bounds = known ? sum(*known, offset) : ANY;
    return dim.clipped ? (Bounds){larger(bounds.least, 0), larger(bounds.most, 0)} : bounds;
}

Bounds length_bounds(const Module *module, Dim length)
{
    length.clipped = true;
    return dim_bounds(module, length);
}

static Bounds bounds_within(const Node *node, int depth);

static Bounds counter_bounds(const Node *range, int depth)
{
    NodeList ends = callee_of(range)->arguments;
    Bounds one = {1, 1};

    if (!ends.count || call_has_splat(range))
        return ANY;
    Bounds start = ends.count > 1 ? bounds_within(ends.items[0], depth) : (Bounds){0, 0};
    Bounds stop = bounds_within(ends.items[ends.count > 1], depth);
    Bounds step = ends.count > 2 ? bounds_within(ends.items[2], depth) : one;
    if (step.least > 0)
        return (Bounds){start.least, sum(stop, negated(one)).most};
    return step.most < 0 ? (Bounds){sum(stop, one).least, start.most} : ANY;
}

static Bounds binding_bounds(const Node *binding, int depth)
{
    const Node *owner = binding->parent;

    if (owner->kind == N_ASSIGN)
        return bounds_within(owner->kids[0], depth);
    if (owner->kind == N_FOR && calls(owner->kids[HEAD], PY_RANGE))
        return counter_bounds(owner->kids[HEAD], depth);
    Value value = value_of(binding);
    if (owner->kind == N_FOR && node_is(owner->kids[HEAD], N_TUPLE) && owner->kids[HEAD]->count) {
        Bounds all = {INT64_MAX, INT64_MIN};
        each_child(item, owner->kids[HEAD], 0)
            all = bounds_join(all, bounds_within(item, depth));
        return all;
    }
    return dim_bounds(binding->scope->module, value.number);
}

static Bounds bounds_by_form(const Node *node, int depth)
{
    if (node->kind == N_BINARY)
        return combined(node->op, bounds_within(node->kids[0], depth),
                        bounds_within(node->kids[1], depth));
    if (calls(node, PY_LEN))
        return (Bounds){0, INT64_MAX};
    NodeList bindings =
        local_symbol(node) && !node->symbol->rebound_elsewhere && !node->scope->dynamic
            ? possible_bindings(node, NULL)
            : (NodeList){0};
    if (bindings.count == 1)
        return binding_bounds(bindings.items[0], depth);
    return ANY;
}

static Bounds bounds_within(const Node *node, int depth)
{
    Value value = value_of(node);

    /* NumPy's integers wrap. */
    if (value.kinds != K_INT || !depth)
        return ANY;
    Bounds bounds = dim_bounds(node->scope->module, value.number);
    return bounds.least == bounds.most ? bounds
                                       : narrowest(bounds, bounds_by_form(node, depth - 1));
}

Bounds integer_bounds(const Node *expression)
{
    return bounds_within(expression, MAX_DEPTH);
}
