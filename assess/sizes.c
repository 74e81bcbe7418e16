#include "assess/sizes.h"

#include "assess/finding.h"
#include "assess/rules/heat.h"
#include "rewrite/analysis/calls.h"

#include <math.h>

/* `a * b + c` holds two results beside its operands. */
enum { TEMPORARIES = 2 };

typedef struct {
    const Scope *frame; /* NULL for what outlives calls: attributes and module-level names */
    bool is_parameter;
    double bytes;
} Holding;

typedef struct {
    Module *module;
    Footprint extent;
    double largest_bytes;
    Map by_name; /* to Holding * */
    Vec(Holding *) holdings;
} Inventory;

/* Those of a float64, when the dtype is not known. */
static int item_bytes_of(Dtypes dtype)
{
    if (dtype & (DT_BOOL | DT_INT8 | DT_UINT8))
        return 1;
    if (dtype & (DT_INT16 | DT_UINT16 | DT_FLOAT16))
        return 2;
    if (dtype & (DT_INT32 | DT_UINT32 | DT_FLOAT32))
        return 4;
    return dtype & DT_COMPLEX128 ? 16 : 8;
}

static bool is_variable(const Node *node)
{
    return (node->kind == N_NAME && node->symbol) || node->kind == N_ATTRIBUTE;
}

static bool is_alias(const Symbol *symbol)
{
    vec_each(binding, symbol->bindings) {
        const Node *parent = (*binding)->parent;
        const Node *value = parent->kind == N_ASSIGN ? parent->kids[0] : NULL;
        if (parent->kind != N_FOR && !(value && (is_variable(value) || value->kind == N_SUBSCRIPT)))
            return false;
    }
    return true;
}

static void hold(Inventory *self, const Node *variable, double bytes)
{
    Arena *arena = self->module->arena;
    const Symbol *symbol = variable->symbol;

    if (symbol ? is_alias(symbol) : member_traits(variable->name) & MEMBER_VIEWS)
        return;
    const char *key = text_format(arena, "%p %s", (const void *)symbol, variable->name);
    Holding *holding = map_get(&self->by_name, key);
    if (!holding) {
        holding = arena_one(arena, Holding);
        if (symbol && symbol->scope->frame->parent) {
            holding->frame = symbol->scope->frame;
            holding->is_parameter = symbol->bindings.items[0]->parent->kind == N_PARAMETER;
        }
        map_put(arena, &self->by_name, key, holding);
        vec_push(arena, &self->holdings, holding);
    }
    holding->bytes = fmax(holding->bytes, bytes);
}

static void note_array(Inventory *self, const Node *node, double elements, int item_bytes)
{
    if (elements > self->extent.elements)
        self->extent = (Footprint){.elements = elements,
                                   .path = self->module->path,
                                   .line = tree_line(self->module->tree, node->span.start)};
    self->largest_bytes = fmax(self->largest_bytes, elements * item_bytes);
    if (is_variable(node))
        hold(self, node, elements * item_bytes);
}

/* A function's parameters are most likely the arrays that outlive it, so only one set counts. */
static Footprint sum_up(const Inventory *self)
{
    Arena *arena = self->module->arena;
    size_t count = self->holdings.count ? self->module->tree->nodes.count : 0;
    double *own = arena_array(arena, double, count), *given = arena_array(arena, double, count);
    double lasting = 0, most = self->largest_bytes;
    Footprint extent = self->extent;

    vec_each(at, self->holdings) {
        if ((*at)->frame)
            ((*at)->is_parameter ? given : own)[(*at)->frame->node->id] += (*at)->bytes;
        else
            lasting += (*at)->bytes;
    }
    for (size_t i = 0; i < count; i++)
        most = fmax(most, own[i] + fmax(given[i], lasting));
    extent.live_bytes = most + TEMPORARIES * self->largest_bytes;
    return extent;
}

static bool is_numpy_result(const Node *node)
{
    return node->kind == N_CALL && node->parent->kind != N_EXPRESSION && callee_of(node)->owner &&
           text_starts_with(callee_of(node)->owner, "numpy");
}

static bool is_operand(const Node *node)
{
    const Node *parent = node->parent;

    if (parent->kind == N_ATTRIBUTE)
        return parent->parent->kind == N_CALL && parent->parent->kids[0] == parent;
    if (parent->kind == N_CALL || parent->kind == N_SUBSCRIPT)
        return (parent->kids[0] == node) == (parent->kind == N_SUBSCRIPT);
    return parent->kind == N_BINARY || parent->kind == N_COMPARE || parent->kind == N_UNARY ||
           parent->kind == N_UPDATE || parent->kind == N_RETURN;
}

static bool may_be_sized(const Node *node)
{
    if (is_variable(node) && (node->flags & IS_STORE))
        return assignment_target(node->parent) == node && may_be_sized(node->parent->kids[0]);
    if (node->kind == N_BINARY)
        return holds_array(node->kids[0]) || holds_array(node->kids[1]);
    if (node->kind == N_SUBSCRIPT)
        return text_equal(node->kids[0]->name, "mgrid");
    return is_numpy_result(node) ||
           ((node->kind == N_CALL || is_variable(node)) && holds_array(node));
}

/* Something that is computed with, and that nothing shows to be an array or not to be one. */
static bool may_hide_array(const Node *node)
{
    const Node *parent = node->parent;

    if (!is_variable(node) || !is_operand(node))
        return false;
    bool is_computed_with =
        parent->kind == N_BINARY || parent->kind == N_SUBSCRIPT || is_numpy_result(parent);
    return is_computed_with && guess_of(node).form == FORM_UNKNOWN && !qualified_name(node);
}

static void add_written(Module *module, Sizes *out)
{
    Inventory inventory = {.module = module};

    vec_each(at, module->tree->nodes) {
        if (!may_be_sized(*at) && (out->is_open || !may_hide_array(*at)))
            continue;
        Guess guess = guess_of(*at);
        Magnitude size = guess.form == FORM_ARRAY ? guess_magnitude(guess) : (Magnitude){0};
        if (guess.form == FORM_ARRAY || guess.form == FORM_UNKNOWN || guess.form == FORM_FOREIGN)
            out->is_open |= !size.is_known || size.is_example;
        if (size.is_known)
            note_array(&inventory, *at, floor(size.about), item_bytes_of(guess.dtype));
    }
    out->written = sum_up(&inventory);
}

static bool is_plain_variable(const Node *node)
{
    while (node->kind == N_ATTRIBUTE)
        node = node->kids[0];
    return is_variable(node) && node->scope == frame_of(node);
}

/* A variable is watched once for each outermost statement that uses it. */
static const char *watch_key(const Node *node)
{
    const Node *outermost = node_statement((Node *)node);

    while (node_loop(outermost))
        outermost = node_loop(outermost);
    return text_format(arena_of(node), "size:%s:%u:%s", node->scope->module->path,
                       is_variable(node) ? outermost->id : node->id,
                       is_variable(node) ? text_of(node) : "");
}

static bool is_worth_watching(const Node *node)
{
    if (is_variable(node))
        return is_operand(node) && is_plain_variable(node) && !qualified_name(node) &&
               (guess_of(node).form <= FORM_UNKNOWN || holds_array(node));
    /* What no variable ever holds. */
    return (node->kind == N_CALL || node->kind == N_BINARY) && node->parent->kind != N_BINARY &&
           node->scope == frame_of(node) && holds_array(node) && !piecemeal_loop_around(node);
}

/* Each has a watch of its own, which stops at the first value that is no array. */
static Watch watch_of(const Node *node, const char *key)
{
    /* To look on every pass of a loop over elements would take far longer than the loop. */
    const Node *loop = piecemeal_loop_around(node);
    const Node *anchor = node_is_loop(loop) ? loop : node_statement((Node *)node);
    Watch watch = {key, node->scope->module->path, span_position(tree_of(node), anchor->span),
                   .operands = {0}};

    vec_push(arena_of(node), &watch.operands,
             (WatchOperand){.key = key,
                            .entry = is_variable(node) ? text_of(node) : NULL,
                            .position = span_position(tree_of(node), node->span),
                            .must_be_array = true});
    return watch;
}

static const Seen *largest_seen(const Observed *observed, double *elements)
{
    const Seen *largest = NULL;

    for (size_t i = 0; observed && i < observed->visits.count; i++) {
        const Seen *seen = observed->visits.items[i].operands;
        double product = 1;
        vec_each(length, seen->shape)
            product *= (double)*length;
        if (seen->type == SEEN_ARRAY && seen->shape.count && (!largest || product > *elements)) {
            largest = seen;
            *elements = product;
        }
    }
    return largest;
}

bool was_seen_as_array(const Node *node, const Observations *observations)
{
    double elements;

    return observations && is_variable(node) &&
           largest_seen(map_get(&observations->by_watch, watch_key(node)), &elements);
}

static Footprint measure(Module *module, const Observations *observations, WatchList *watches)
{
    Inventory inventory = {.module = module};
    Map watched = {0};

    vec_each(at, module->tree->nodes) {
        const Node *node = *at, *statement = node_statement(*at);
        bool is_simple = statement->kind >= N_EXPRESSION && statement->kind <= N_RETURN;
        if (!is_simple || (statement->flags & IS_MISREAD) ||
            frame_of(node)->node->kind == N_CLASS || !is_worth_watching(node) || is_compiled(node))
            continue;
        const char *key = watch_key(node);
        if (map_get(&watched, key))
            continue;
        map_put(module->arena, &watched, key, module);
        vec_push(module->arena, watches, watch_of(node, key));
        double elements = 0;
        const Seen *seen = largest_seen(map_get(&observations->by_watch, key), &elements);
        if (seen)
            note_array(&inventory, node, elements, item_bytes_of(dtype_named(seen->dtype)));
    }
    return sum_up(&inventory);
}

Sizes sizes_of(Module *module, const Observations *observations, WatchList *watches)
{
    Sizes sizes = {0};

    add_written(module, &sizes);
    if (observations)
        sizes.measured = measure(module, observations, watches);
    return sizes;
}

static Footprint larger_extent(Footprint a, Footprint b)
{
    Footprint larger = b.elements > a.elements ? b : a;

    larger.live_bytes = fmax(a.live_bytes, b.live_bytes);
    return larger;
}

Sizes sizes_merged(Sizes a, Sizes b)
{
    return (Sizes){larger_extent(a.written, b.written), larger_extent(a.measured, b.measured),
                   a.is_open || b.is_open};
}
