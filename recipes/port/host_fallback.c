/* RR-host-fallback: one transfer around a loop of host-library calls, not one on every pass. It
 * tidies the conversions that RR-import has written.
 *
 *                                                    u = to_host(u)
 *     for _ in range(n):                             for _ in range(n):
 *         u = to_device(smooth(to_host(u)))    ->        u = smooth(u)
 *                                                    u = to_device(u)
 *
 * An array that the loop only reads gets a copy on the host, under a name of its own. */
#include "recipes/common/conditions.h"
#include "recipes/port/locations.h"
#include "recipes/recipes.h"

typedef struct {
    RecipeContext *context;
    const Node *loop;
    const LocationAnalysis *locations;
} Loop;

/* A variable's mentions in the loop. */
typedef struct {
    Symbol *symbol;
    NodeList sent;     /* calls of to_host() on it, or on a part of it */
    NodeList received; /* calls of to_device() whose result it is given */
    const Node *other; /* the first that does array work with it */
    const Node *store; /* the first that binds it to anything else */
} Traffic;

static bool is_repeated(const Node *loop, const Node *node)
{
    return node_contains(loop->kids[BODY], node) ||
           (loop->kind == N_WHILE && node_contains(loop->kids[HEAD], node));
}

static bool asks_for_shape(const Node *parent)
{
    return (parent->kind == N_ATTRIBUTE && member_traits(parent->name) & MEMBER_DESCRIBES) ||
           calls(parent, PY_LEN);
}

static void note_mention(const Loop *self, Traffic *traffic, Node *name)
{
    Arena *arena = self->context->arena;
    Node *parent = name->parent, *part = name;

    while (part->parent->kind == N_SUBSCRIPT && part->parent->kids[0] == part)
        part = part->parent;
    if (name->flags & IS_STORE) {
        if (assignment_target(parent) == name && is_converter_call(parent->kids[0], TO_DEVICE))
            vec_push(arena, &traffic->received, parent->kids[0]);
        else
            traffic->store = traffic->store ? traffic->store : name;
    } else if (is_converter_call(part->parent, TO_HOST)) {
        vec_push(arena, &traffic->sent, part->parent);
    } else if (!asks_for_shape(parent) && !traffic->other) {
        traffic->other = name;
    }
}

static Traffic traffic_of(const Loop *self, Symbol *symbol)
{
    Traffic traffic = {.symbol = symbol};

    vec_each(mention, symbol->mentions)
        if (is_repeated(self->loop, *mention) ||
            (self->loop->kind == N_FOR && node_contains(self->loop->kids[TARGET], *mention)))
            note_mention(self, &traffic, *mention);
    return traffic;
}

static void unwrap(Rewrite *rewrite, const Node *call)
{
    const Node *statement = node_statement((Node *)call), *inner = call->kids[1];

    replace_span(rewrite, statement, (Span){call->span.start, inner->outer.start}, "%s", "");
    replace_span(rewrite, statement, (Span){inner->outer.end, call->span.end}, "%s", "");
}

static Node *variable_in(const Node *conversion)
{
    Node *name = conversion->kids[1];

    while (name->kind == N_SUBSCRIPT)
        name = name->kids[0];
    return name->kind == N_NAME ? name : NULL;
}

/* `to_host(a[i])` becomes `name[i]`. */
static void use_directly(Rewrite *rewrite, const Node *conversion, const char *name)
{
    Span rest = {variable_in(conversion)->span.end, conversion->kids[1]->span.end};

    replace(rewrite, conversion, "%s%s", name, tree_text(tree_of(conversion), rest));
}

/* Indices that are on the target would not do for an array on the host. */
static const Node *index_on_target(const Loop *self, const Traffic *traffic)
{
    vec_each(call, traffic->sent)
        for (const Node *part = (*call)->kids[1]; part->kind == N_SUBSCRIPT; part = part->kids[0])
            each_child(index, part, 1)
                if (location_has(location_at(self->locations, index), H_DEVICE))
                    return index;
    return NULL;
}

static Rewrite *propose_transfer(const Loop *self, const Traffic *traffic, const char *when)
{
    const char *name = traffic->symbol->name;
    Rewrite *rewrite = propose(self->context, variable_in(traffic->sent.items[0]),
                               "move `%s` to the host once, %s the loop", name, when);

    mark(rewrite, ROUNDS_DIFFERENTLY);
    claim(rewrite, self->loop);
    require(rewrite,
            is_bound_before(step_of(self->loop), traffic->symbol) ||
                traffic->symbol->scope->frame != frame_of(self->loop),
            "`%s` has a value before the loop", name);
    require_none(rewrite, index_on_target(self, traffic), "indexes it with an array of the target",
                 "the loop picks parts of `%s` by plain numbers", name);
    return rewrite;
}

static const Node *call_of_own_function(const Loop *self)
{
    each_node(node, tree_of(self->loop), self->loop) {
        Location function =
            node->kind == N_CALL || node->parent->kind == N_CALL
                ? location_at(self->locations, node->kind == N_CALL ? node->kids[0] : node)
                : (Location){0};
        if (location_name(function, NAMES_FUNCTION) || location_name(function, NAMES_CLASS))
            return node;
    }
    return NULL;
}

/* With no pass, the variable ends as a copy, where it was the array itself. */
static const Node *later_write(const Loop *self, const Symbol *symbol)
{
    if (!is_always_entered(self->loop))
        vec_each(mention, symbol->mentions)
            if ((*mention)->id > self->loop->last_id && use_of(*mention) == USE_WRITES)
                return *mention;
    return NULL;
}

static void keep_on_host(const Loop *self, const Traffic *traffic)
{
    Module *module = self->context->module;
    const Symbol *symbol = traffic->symbol;
    const char *name = symbol->name;
    Rewrite *rewrite = propose_transfer(self, traffic, "around");

    require_none(rewrite, traffic->other ? traffic->other : traffic->store, "uses it on the target",
                 "the loop does no other array work on `%s`", name);
    require(rewrite, symbol->scope->frame == frame_of(self->loop), "`%s` is a local variable",
            name);
    require_none(rewrite, symbol->captured ? call_of_own_function(self) : NULL,
                 "runs code that may read it", "only the loop sees `%s` meanwhile", name);
    require(rewrite, !self->loop->kids[ELSE], "the loop has no `else`");
    require_none(rewrite, later_write(self, symbol), "writes to it",
                 "a copy of `%s` would do if the loop made no pass", name);
    require_no_handler(rewrite, self->loop);
    insert_before(rewrite, self->loop, "%s = %s(%s)", name, converter_name(module, TO_HOST), name);
    vec_each(call, traffic->sent)
        use_directly(rewrite, *call, name);
    vec_each(call, traffic->received)
        unwrap(rewrite, *call);
    insert_after(rewrite, self->loop, "%s = %s(%s)", name, converter_name(module, TO_DEVICE), name);
}

static bool has_listed_effects(const Loop *self, const Node *call)
{
    const Residency *known = residency_of(self->locations, call);

    return (known->library && !known->fills) || is_converter_call(call, TO_HOST) ||
           is_converter_call(call, TO_DEVICE) || callee_of(call)->api;
}

/* Whether the loop leaves the variable the array that it came in with, or gives it a new one. */
static bool is_steady(const Loop *self, const Node *name)
{
    if (name->symbol)
        vec_each(binding, name->symbol->bindings) {
            const Node *statement = (*binding)->parent;
            if (node_contains(self->loop, statement) && statement->kind != N_UPDATE &&
                !(assignment_target(statement) && is_converter_call(statement->kids[0], TO_DEVICE)))
                return false;
        }
    return name->symbol != NULL;
}

/* A host library gets only copies, so what it may do to its arguments does not count. */
static bool may_change(const Loop *self, const Node *node, const Node *array)
{
    const Node *written = NULL;

    if (node->kind == N_CALL && !has_listed_effects(self, node))
        return may_write(step_of(node), array) || may_rebind(step_of(node), array);
    if (node->kind == N_CALL && callee_of(node)->api)
        written =
            callee_of(node)->effects & WRITES ? api_argument(node, 0, NULL) : callee_of(node)->out;
    else if (node->flags & IS_STORE && node->kind == N_SUBSCRIPT)
        written = node->kids[0];
    else if (node->flags & IS_STORE && node->parent->kind == N_UPDATE)
        written = node;
    if (!written || !(location_at(self->locations, written).kinds & (H_DEVICE | H_UNKNOWN) ||
                      node_equal(tree_of(array), written, array)))
        return false;
    return may_share_memory(step_of(is_steady(self, written) ? self->loop : node), written, array);
}

static const Node *first_change(const Loop *self, const Node *array)
{
    each_node(node, tree_of(array), self->loop)
        if (is_repeated(self->loop, node) && frame_of(node) == frame_of(self->loop) &&
            may_change(self, node, array))
            return node;
    return NULL;
}

static void copy_to_host(const Loop *self, const Traffic *traffic)
{
    const Node *array = variable_in(traffic->sent.items[0]);
    const char *name = array->name;
    Rewrite *rewrite = propose_transfer(self, traffic, "before");
    const char *copy =
        fresh_name(rewrite, self->loop, text_format(self->context->arena, "%s_host", name));

    require_none(rewrite, first_change(self, array), "may change it",
                 "`%s` does not change in the loop", name);
    insert_before(rewrite, self->loop, "%s = %s(%s)", copy,
                  converter_name(self->context->module, TO_HOST), name);
    vec_each(call, traffic->sent)
        use_directly(rewrite, *call, copy);
}

/* Drawing a frame costs far more than its transfer. */
static bool feeds_computation(const Loop *self, const Node *conversion)
{
    const Node *call = conversion->parent;

    while (call->kind == N_KEYWORD || call->kind == N_TUPLE || call->kind == N_LIST)
        call = call->parent;
    const Residency *known = residency_of(self->locations, call);
    return known->library && known->value.kinds & (H_RESULT | H_NUMBER | H_SPARSE);
}

static void hoist(const Loop *self, const Node *conversion)
{
    RecipeContext *context = self->context;
    Traffic traffic = traffic_of(self, variable_in(conversion)->symbol);
    size_t earlier = context->rewrites.count;

    if (!traffic.sent.items)
        return;
    if (traffic.received.count)
        keep_on_host(self, &traffic);
    else if (!traffic.store)
        copy_to_host(self, &traffic);
    /* The loop within has its own turn, and more to the point to say. */
    if (context->rewrites.count > earlier && node_loop(conversion) != self->loop &&
        is_refuted(context->rewrites.items[earlier]))
        context->rewrites.count = earlier;
}

static void visit(RecipeContext *context, Node *statement)
{
    Loop self = {.context = context, .loop = statement};
    Map seen = {0};

    if (!node_is_loop(statement))
        return;
    each_node(node, tree_of(statement), statement->kids[BODY]) {
        Node *name = is_converter_call(node, TO_HOST) ? variable_in(node) : NULL;
        if (!name || !name->symbol || name->scope != statement->scope || map_get(&seen, name->name))
            continue;
        if (!self.locations)
            self.locations = port_locations(context, context->module->tree->root);
        if (feeds_computation(&self, node)) {
            map_put(context->arena, &seen, name->name, name);
            hoist(&self, node);
        }
    }
}

#define EXAMPLE_START                                                                              \
    "import cupynumeric as np\n"                                                                   \
    "import numpy as host_np\n"                                                                    \
    "from scipy.linalg import solve_triangular\n"                                                  \
    "\n"                                                                                           \
    "def to_host(value):  " HELPER_MARK "\n"                                                       \
    "    return host_np.array(value)\n"                                                            \
    "\n"                                                                                           \
    "A = 2 * np.eye(2)\n"

const Recipe RR_HOST_FALLBACK = {
    {.name = "RR-host-fallback",
     .phase = PHASE_TARGET,
     .rules = "R301",
     .title = "Transfer once around loops of host-library calls",
     .needs_port = true,
     .why = "Each call of SciPy in a loop copies its arrays to the host and back. When the loop "
            "does nothing else with them, one copy each way is enough.",
     .needs = "--port is given.\n"
              "The loop does no other array work on a value that the library updates.\n"
              "Nothing in the loop changes a value that the library only reads.\n",
     .before = EXAMPLE_START "for load in range(3):\n"
                             "    print(solve_triangular(to_host(A), [load, 1.0]))\n",
     .after = EXAMPLE_START "A_host = to_host(A)\n"
                            "for load in range(3):\n"
                            "    print(solve_triangular(A_host, [load, 1.0]))\n"},
    visit,
};
