/* Code that is not rewritten, of which only the reads and writes matter: a test that all passes
 * share, or a statement that stays behind when a loop is split. */
#include "recipes/loops/idioms/idiom.h"

typedef struct {
    Lowering *lowering;
    Expr *reads;
    ExprList *stores; /* NULL for a test */
} Scan;

static void scan(Scan *self, const Node *node);

static void note(Scan *self, const Node *node, Expr *access)
{
    if (self->stores && (node->flags & IS_STORE))
        vec_push(self->lowering->arena, self->stores, access);
    else
        vec_push(self->lowering->arena, &self->reads->kids, access);
}

/* As precisely as its subscripts allow, and else the whole array. */
static Expr *footprint(Lowering *self, const Node *node, const Node *array)
{
    Expr *access = lower_on_trial(self, node, lower_subscript);

    /* It stays as it is, and so reads what the test was to keep it from. */
    for (size_t i = 0; access && i < access->subscripts.count; i++)
        if (access->subscripts.items[i].is_masked)
            access = NULL;
    return access && access->kind == E_ACCESS ? access : whole_input(self, array, 1);
}

static void scan_subscript(Scan *self, const Node *node)
{
    Lowering *lowering = self->lowering;
    const Node *array = node;

    for (; array->kind == N_SUBSCRIPT && !is_input(lowering, array); array = array->kids[0])
        each_child(index, array, 1)
            scan(self, index);
    if (is_input(lowering, array))
        note(self, node, footprint(lowering, node, array));
    else if (node->flags & IS_STORE)
        unsupported(lowering, node);
    else
        scan(self, array);
}

static void scan_call(Scan *self, const Node *call)
{
    const Callee *callee = callee_of(call);
    bool is_append = callee->api && text_equal(callee->owner, "list");
    unsigned allowed = self->stores ? DRAWS | EMITS : 0;

    if (calls(call, PY_MIN) || calls(call, PY_MAX))
        allowed |= SHARES;
    if (is_append && self->stores)
        allowed |= WRITES | COLLECTS;
    if (!callee->api || callee->out || (callee->effects & ~allowed))
        unsupported(self->lowering, call);
    if (is_append && self->stores && is_input(self->lowering, callee->receiver))
        vec_push(self->lowering->arena, self->stores,
                 whole_input(self->lowering, callee->receiver, 0));
    else if (is_append)
        unsupported(self->lowering, call);
    else if (callee->receiver && !text_equal(callee->owner, "rng"))
        scan(self, callee->receiver);
    each_child(argument, call, 1)
        scan(self, argument);
}

static void scan_reference(Scan *self, const Node *node)
{
    Lowering *lowering = self->lowering;
    NodeKind context = node->parent->kind;

    if (node->flags & IS_STORE && node->kind != N_NAME) {
        unsupported(lowering, node);
        return;
    }
    Expr *access = whole_input(lowering, node, 0);
    /* A test of a bare name, or a comparison with one, would have failed on an array. */
    access->input->may_be_array |=
        self->stores || (context != N_IF && context != N_NOT && context != N_LOGICAL &&
                         (context != N_COMPARE || node->parent->parent->kind == N_CALL));
    note(self, node, access);
}

static void scan_variable(Scan *self, const Node *name)
{
    Lowering *lowering = self->lowering;
    const Node *root = lowering->nest->root;

    if (!self->stores)
        note(self, name, lower_name(lowering, name));
    else if (!local_symbol(name))
        unsupported(lowering, name);
    /* What it holds on entry may be an array, and an update then writes to that. */
    else if (!node_contains(root->kids[TARGET], name) &&
             is_live_before(step_of(root), name->symbol) && !meaning_of(lowering, name->symbol) &&
             (!(name->flags & IS_STORE) || name->parent->kind == N_UPDATE))
        scan_reference(self, name);
}

/* A variable that views an array could read or write it at any later time. */
static void scan_assignment(Scan *self, const Node *node)
{
    size_t first = self->reads->kids.count;
    bool binds = false;

    each_child(child, node, 0) {
        scan(self, child);
        binds |= child != node->kids[0] && child->kind != N_SUBSCRIPT && child->kind != N_BLOCK;
    }
    for (size_t i = first; binds && i < self->reads->kids.count; i++)
        if (inner_rank(self->reads->kids.items[i]->axes))
            unsupported(self->lowering, node);
}

static void scan(Scan *self, const Node *node)
{
    NodeKind kind = node->kind;

    if (qualified_name(node) && text_starts_with(qualified_name(node), "numpy"))
        return;
    if (is_input(self->lowering, node))
        scan_reference(self, node);
    else if (kind == N_NAME)
        scan_variable(self, node);
    else if (kind == N_SUBSCRIPT)
        scan_subscript(self, node);
    else if (kind == N_CALL)
        scan_call(self, node);
    else if (kind == N_ASSIGN)
        scan_assignment(self, node);
    else if ((kind == N_FOR && !plain_range(node).call) ||
             (kind >= N_DECLARE && kind <= N_IMPORT && kind != N_PASS) ||
             (kind >= N_TRY && kind <= N_CLASS) || kind == N_LAMBDA || kind >= N_COMPREHENSION ||
             (kind == N_ATTRIBUTE && (node->flags & IS_STORE)))
        unsupported(self->lowering, node);
    else
        each_child(child, node, 0)
            scan(self, child);
}

Expr *lower_opaque(Lowering *self, const Node *node, ExprList *stores)
{
    Scan whole = {self, expr_new(self->nest, E_OPAQUE, node), stores};

    scan(&whole, node);
    return whole.reads;
}
