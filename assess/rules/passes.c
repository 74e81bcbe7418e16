#include "assess/rules/passes.h"

#include "assess/rules/guessing.h"
#include "recipes/common/conditions.h"
#include "rewrite/facts/host_libraries.h"
#include "rewrite/facts/world.h"

enum { MAX_CALL_DEPTH = 2, PLANE_DIRECTIONS = 9, MOST_DIRECTIONS = 27 };

typedef struct {
    const Node *loop;
    SymbolList varying; /* the counters, and what is worked out from them */
    const Node *load, *store, *row, *window;
    NodeList rows;
    bool has_state;    /* a whole array is carried from pass to pass */
    bool works_whole;  /* a pass computes on an array that is no piece of its own */
    bool calls_others; /* code that may do anything is called */
    bool hands_over;   /* and is given a piece, or is a step of its own */
} Survey;

const Node *loop_around(const Node *node)
{
    for (const Node *at = node; at->parent; at = at->parent) {
        const Node *parent = at->parent;
        if (parent->kind == N_FUNCTION || parent->kind == N_LAMBDA || parent->kind == N_CLASS)
            break;
        if (parent->kind == N_COMPREHENSION && !node_contains(parent->kids[1]->kids[0], node))
            return parent;
        if (node_is_loop(parent) && at != parent->kids[ELSE] &&
            (parent->kind == N_WHILE || at != parent->kids[HEAD]))
            return parent;
    }
    return NULL;
}

static bool varies(const Survey *self, const Node *expression)
{
    each_node(node, tree_of(expression), expression)
        if (node->symbol)
            vec_each(symbol, self->varying)
                if (*symbol == node->symbol)
                    return true;
    return false;
}

static void add_varying(Survey *self, const Node *target)
{
    if (target->kind == N_TUPLE || target->kind == N_LIST)
        each_child(part, target, 0)
            add_varying(self, part);
    else if (target->symbol && !varies(self, target))
        vec_push(arena_of(target), &self->varying, target->symbol);
}

static bool is_whole(const Survey *self, const Node *node)
{
    if (!holds_data(node))
        return false;
    return is_reference(node) || node->kind == N_SUBSCRIPT ? !varies(self, node) : false;
}

/* `total += row` and `total = total + row` gather the pieces, and are no step. */
static bool only_gathers(const Survey *self, const Node *target)
{
    const Node *statement = target->parent, *term = statement->kids[0];

    if (statement->kind == N_ASSIGN && term->op == OP_ADD &&
        node_equal(tree_of(target), term->kids[0], target))
        term = term->kids[1];
    else if (statement->kind != N_UPDATE || statement->op != OP_ADD)
        return false;
    if (!target->symbol || !holds_data(term))
        return false;
    vec_each(mention, target->symbol->mentions)
        if (node_contains(self->loop, *mention) && !node_contains(statement, *mention))
            return false;
    each_node(node, tree_of(term), term)
        if (is_reference(node) && is_whole(self, node) &&
            !(node->parent->kind == N_SUBSCRIPT && varies(self, node->parent)))
            return false;
    return varies(self, term);
}

static bool is_carried(const Survey *self, const Node *binding)
{
    vec_each(read, binding->symbol->mentions) {
        bool reads = !((*read)->flags & IS_STORE) || (*read)->parent->kind == N_UPDATE;
        if (!reads || !node_contains(self->loop, *read) || (*read)->id > binding->id)
            continue;
        NodeList bindings = bindings_of(*read);
        vec_each(other, bindings)
            if (*other == binding)
                return true;
    }
    return false;
}

static bool is_made_inside(const Survey *self, const Node *array)
{
    return array->symbol && binds_symbol(self->loop, array->symbol);
}

/* `u[1:-1] = ...`, or `u[i] = ...` in an inner loop, whichever pass this is. */
static bool is_rewritten_whole(const Survey *self, const Node *target)
{
    if (!holds_data(target->kids[0]) || varies(self, target) ||
        is_made_inside(self, target->kids[0]))
        return false;
    const Node *inner = loop_around(target);
    while (inner != self->loop && passes_of(inner)->over == OVER_FEW)
        inner = loop_around(inner);
    return holds_data(target) || (inner != self->loop && passes_of(inner)->over >= OVER_CELLS);
}

static void note_binding(Survey *self, const Node *target)
{
    const Node *statement = node_statement((Node *)target);

    if (holds_data(target) && (target->kind == N_ATTRIBUTE || is_carried(self, target)) &&
        !only_gathers(self, target))
        self->has_state = true;
    else if (target->kind == N_NAME && statement->kind == N_ASSIGN &&
             varies(self, statement->kids[0]) && !is_carried(self, target))
        add_varying(self, target);
}

static bool is_handed_over(const Node *access)
{
    const Node *statement = node_statement((Node *)access);

    return statement->kind == N_EXPRESSION && statement->kids[0]->kind == N_CALL &&
           !calls_function(statement->kids[0], "builtins", "print") &&
           !is_call_to(statement->kids[0], "list", "append");
}

static void note_subscript(Survey *self, const Node *node)
{
    Guess base = guess_of(node->kids[0]);
    bool picks = false, slides = false, placed = true;
    int axis = 0;

    if ((node->flags & IS_STORE) && is_rewritten_whole(self, node))
        self->has_state = true;
    if (!is_data(base))
        return;
    each_child(index, node, 1) {
        placed &= index->kind != N_ELLIPSIS && index->kind != N_NONE;
        bool is_long = !placed || axis >= MAX_AXES || !(base.short_axes >> axis++ & 1);
        if (is_long && varies(self, index)) {
            picks |= is_single_index(index);
            slides |= index->kind == N_SLICE;
        }
    }
    if ((!picks && !slides) || is_handed_over(node))
        return;
    bool indexed_again = node->parent->kind == N_SUBSCRIPT && node->parent->kids[0] == node;
    const Node *piece = indexed_again ? node->parent : node;
    const Node **slot = piece->flags & IS_STORE ? &self->store : &self->load;
    if (holds_data(piece)) {
        slot = picks ? &self->row : &self->window;
        self->hands_over |= !picks && (piece->flags & IS_STORE);
    }
    if (!*slot)
        *slot = node->kids[0]->kind == N_SUBSCRIPT && holds_data(node->kids[0]->kids[0])
                    ? node->kids[0]->kids[0]
                    : node->kids[0];
    vec_push(arena_of(node), &self->rows, (Node *)node);
}

static bool computes_on_arrays(const Node *function, int depth)
{
    each_node(node, tree_of(function), function->kids[BODY]) {
        if ((node->kind == N_BINARY || node->kind == N_CALL) && holds_data(node))
            return true;
        const Node *inner = node->kind == N_CALL ? callee_of(node)->function : NULL;
        if (inner && depth && computes_on_arrays(inner, depth - 1))
            return true;
    }
    return false;
}

/* A window, or one row for a helper with no loop, is no whole problem for the function to solve. */
static bool is_light_work(const Node *call, const Node *piece)
{
    const Node *function = callee_of(call)->function;

    if (piece->kind == N_SUBSCRIPT && piece->count > 1 && piece->kids[1]->kind == N_SLICE &&
        (piece->kids[1]->kids[0] || piece->kids[1]->kids[1]))
        return true;
    if (!function || guess_of(piece).rank != 1)
        return false;
    each_node(node, tree_of(function), function)
        if (node_is_loop(node))
            return false;
    return true;
}

static void note_call(Survey *self, const Node *call)
{
    const Callee *callee = callee_of(call);
    bool of_numpy = callee->receiver ? holds_array(callee->receiver) || is_draw(call)
                                     : text_starts_with(callee->owner, "numpy");
    bool takes_whole = false, takes_piece = false;

    vec_each(argument, callee->arguments) {
        takes_whole |= is_whole(self, *argument);
        takes_piece |=
            holds_data(*argument) && varies(self, *argument) && !is_light_work(call, *argument);
    }
    self->has_state |= callee->out && is_whole(self, callee->out);
    if (of_numpy || calls_function(call, "builtins", "sum min max")) {
        self->works_whole |=
            (takes_whole || holds_data(call)) && !text_among(callee->name, "shape size item");
        self->hands_over |= (callee->effects & EMITS) && callee->api;
        return;
    }
    if (text_among(callee->owner, "builtins math cmath list text"))
        return;
    bool is_step = call->parent->kind == N_EXPRESSION;
    self->calls_others = true;
    self->hands_over |= takes_piece || is_step;
    self->works_whole |=
        callee->function ? computes_on_arrays(callee->function, MAX_CALL_DEPTH) : takes_whole;
    self->has_state |= is_step && takes_whole && callee->function &&
                       computes_on_arrays(callee->function, MAX_CALL_DEPTH);
}

static void survey(Survey *self, const Node *root)
{
    Node **nodes = tree_of(root)->nodes.items;

    for (uint32_t id = root->id; id <= root->last_id; id++) {
        const Node *node = nodes[id];
        if (node->kind == N_FUNCTION || node->kind == N_LAMBDA || node->kind == N_CLASS ||
            node->kind == N_RAISE)
            id = node->last_id;
        else if (node->kind == N_SUBSCRIPT)
            note_subscript(self, node);
        else if (node->kind == N_CALL)
            note_call(self, node);
        else if (node->kind == N_BINARY || node->kind == N_COMPARE)
            self->works_whole |= node->op < OP_IN &&
                                 (is_whole(self, node->kids[0]) || is_whole(self, node->kids[1]));
        else if ((node->flags & IS_STORE) && (node->symbol || node->kind == N_ATTRIBUTE))
            note_binding(self, node);
    }
}

static const Node *varying_index(const Survey *self, const Node *access)
{
    each_child(index, access, 1)
        if (varies(self, index))
            return index;
    return NULL;
}

/* `u[n + 1, :] = f(u[n, :])`, or the same cell by cell: the index counts time levels. */
static bool steps_through_levels(const Survey *self)
{
    const Tree *tree = tree_of(self->loop);

    vec_each(at, self->rows) {
        const Node *store = *at, *statement = node_statement(*at);
        bool is_row = holds_data(store), earlier = false, same = false;
        if (!((store->flags | (store->parent->kind == N_SUBSCRIPT ? store->parent->flags : 0)) &
              IS_STORE) ||
            (!is_row && loop_around(store) == self->loop))
            continue;
        vec_each(read, self->rows) {
            if (*read == store || !node_equal(tree, (*read)->kids[0], store->kids[0]) ||
                (!is_row && !node_contains(statement, *read)))
                continue;
            bool level = node_equal(tree, varying_index(self, *read), varying_index(self, store));
            same |= level;
            earlier |= !level && !((*read)->flags & IS_STORE);
        }
        if (earlier && (is_row || !same))
            return true;
    }
    return false;
}

bool is_counting(const Node *iterable)
{
    /* `cells = range(n)`, then `for i in cells[1:-1]` */
    if (iterable->kind == N_SUBSCRIPT && iterable->count == 2 && iterable->kids[1]->kind == N_SLICE)
        return is_counting(iterable->kids[0]);
    if (calls_function(sole_value(iterable), "builtins numpy", "range xrange") ||
        calls_function(sole_value(iterable), "builtins", "list"))
        return sole_value(iterable)->last_id < iterable->id && is_counting(sole_value(iterable));
    if (iterable->kind == N_CALL && iterable->count > 1 &&
        calls_function(iterable, "builtins tqdm tqdm.auto", "reversed tqdm list"))
        return is_counting(iterable->kids[1]);
    if (calls_function(iterable, "itertools", "product"))
        return iterable->count > 1 && is_counting(iterable->kids[1]);
    return calls_function(iterable, "builtins numpy numba tqdm tqdm.auto",
                          "range xrange arange ndindex prange trange");
}

/* The array in `for i, x in enumerate(zip(a, b))`, or NULL. */
static const Node *iterated_array(const Node *iterable)
{
    if (calls_function(iterable, "builtins numpy tqdm tqdm.auto",
                       "enumerate zip reversed iter nditer ndenumerate tqdm")) {
        const Node *array = NULL;
        each_child(part, iterable, 1)
            array = array ? array : iterated_array(part);
        return array;
    }
    return holds_data(iterable) && !is_counting(iterable) ? iterable : NULL;
}

static bool is_sweep(const Node *array)
{
    return calls_function(sole_value(array) ? sole_value(array) : array, "numpy",
                          "linspace logspace geomspace arange");
}

static bool is_used_as_object(const Symbol *item)
{
    vec_each(mention, item->mentions)
        if ((*mention)->parent->kind == N_ATTRIBUTE && !is_array_member((*mention)->parent->name))
            return true;
    return false;
}

static Passes over_members(const Survey *self, const Node *array)
{
    bool of_rows = false;

    if (self->varying.count && is_used_as_object(self->varying.items[0]))
        return (Passes){OVER_OTHER, NULL};

    vec_each(symbol, self->varying)
        of_rows |= (*symbol)->bindings.count && holds_data((*symbol)->bindings.items[0]);
    bool takes_long =
        is_sweep(array) ? self->works_whole || self->calls_others : self->works_whole && !of_rows;
    if (of_rows && self->hands_over)
        takes_long = true;
    return (Passes){takes_long ? OVER_OTHER : OVER_MEMBERS, array};
}

/* The directions of a lattice, or the species of a mixture, each with a whole field. */
static bool counts_fields(const Survey *self, const Node *iterable)
{
    if (!self->row || !calls_function(iterable, "builtins", "range") || iterable->count != 2)
        return false;
    Dim count = value_of(iterable->kids[1]).number;
    return dim_is_constant(count) &&
           count.offset <= (guess_of(self->row).rank > 2 ? MOST_DIRECTIONS : PLANE_DIRECTIONS);
}

static bool is_also_whole(const Survey *self, const Node *array)
{
    each_node(node, tree_of(array), self->loop)
        if (node->parent->kind == N_BINARY && node_equal(tree_of(array), node, array))
            return true;
    return false;
}

static Passes over_indices(const Survey *self, const Node *iterable)
{
    const Node *piece = self->row ? self->row : self->store ? self->window : NULL;

    if (piece && (self->hands_over || counts_fields(self, iterable)))
        return (Passes){OVER_OTHER, NULL};
    if (piece)
        return (Passes){calls_function(iterable, "numpy", "ndindex") ? OVER_CELLS : OVER_ROWS,
                        piece};
    /* Each element against all the others. */
    if (self->load && self->store && !self->calls_others && is_also_whole(self, self->load))
        return (Passes){OVER_CELLS, self->load};
    if (self->works_whole || self->window || (!self->load && (!self->store || self->calls_others)))
        return (Passes){OVER_OTHER, NULL};
    return (Passes){OVER_CELLS, self->store ? self->store : self->load};
}

static void add_while_counters(Survey *self)
{
    each_node(node, tree_of(self->loop), self->loop->kids[BODY])
        if (node->kind == N_NAME && node->symbol && (node->flags & IS_STORE) &&
            node_loop(node) == self->loop &&
            mentions_symbol(self->loop->kids[HEAD], node->symbol) &&
            guess_of(node).form <= FORM_NUMBER &&
            (node->parent->kind == N_UPDATE ||
             (node->parent->kind == N_ASSIGN &&
              mentions_symbol(node->parent->kids[0], node->symbol))))
            add_varying(self, node);
}

static bool counts_axes(const Node *target)
{
    target = target->kind == N_TUPLE && target->count ? target->kids[0] : target;
    return target->kind == N_NAME && text_among(target->name, "axis ax dim idim channel ivar");
}

static Passes classify(const Node *loop)
{
    Survey self = {.loop = loop};
    const Node *header = loop->kind == N_COMPREHENSION ? loop->kids[1] : loop;
    const Node *iterable = loop->kind == N_WHILE ? NULL : header->kids[0];

    if (iterable &&
        (has_few_items(iterable) || counts_axes(header->kids[header == loop ? TARGET : 1])) &&
        (loop->kind == N_FOR || loop->count < 3 || loop->kids[2]->kind != N_CLAUSE))
        return (Passes){OVER_FEW, NULL};
    /* `[a[k] for k in range(n)]` with nothing done to them splits an array into its parts. */
    if (loop->kind == N_COMPREHENSION && loop->kids[0]->kind == N_SUBSCRIPT &&
        holds_data(loop->kids[0]))
        return (Passes){OVER_OTHER, NULL};
    if (iterable)
        add_varying(&self, header->kids[header == loop ? TARGET : 1]);
    else
        add_while_counters(&self);
    survey(&self, loop->kind == N_FOR ? loop->kids[BODY] : loop);
    if (self.has_state || steps_through_levels(&self))
        return (Passes){OVER_STEPS, NULL};
    if (iterable && iterated_array(iterable))
        return over_members(&self, iterated_array(iterable));
    return !iterable || is_counting(iterable) ? over_indices(&self, iterable)
                                              : (Passes){OVER_OTHER, NULL};
}

const Passes *passes_of(const Node *loop)
{
    Module *module = loop->scope->module;
    Guesses *guesses = guesses_of(module);

    if (!guesses->loops)
        guesses->loops = arena_array(module->arena, Passes *, module->tree->nodes.count);
    if (!guesses->loops[loop->id]) {
        guesses->loops[loop->id] = arena_one(module->arena, Passes);
        *guesses->loops[loop->id] = classify(loop);
    }
    return guesses->loops[loop->id];
}

const Node *piecemeal_loop_around(const Node *node)
{
    const Node *found = NULL;

    for (const Node *loop = loop_around(node); loop; loop = loop_around(loop))
        if (passes_of(loop)->over >= OVER_CELLS)
            found = loop;
    return found;
}
