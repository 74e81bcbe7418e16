#include "assess/rules/pass.h"

#include "assess/rules/heat.h"
#include "recipes/common/conditions.h"
#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/likely/guess.h"

enum { MAX_CALL_DEPTH = 2 };

bool pass_varies(const Pass *self, const Node *expression)
{
    each_node(node, tree_of(expression), expression)
        if (node->symbol)
            vec_each(symbol, self->varying)
                if (*symbol == node->symbol)
                    return true;
    return false;
}

void pass_add_varying(Pass *self, const Node *target)
{
    if (target->kind == N_TUPLE || target->kind == N_LIST)
        each_child(part, target, 0)
            pass_add_varying(self, part);
    else if (target->symbol && !pass_varies(self, target))
        vec_push(arena_of(target), &self->varying, target->symbol);
}

static bool is_whole(const Pass *self, const Node *node)
{
    if (!holds_data(node))
        return false;
    return is_reference(node) || node->kind == N_SUBSCRIPT ? !pass_varies(self, node) : false;
}

/* `total += row` and `total = total + row` gather the pieces, and are no step. */
static bool only_gathers(const Pass *self, const Node *target)
{
    const Node *statement = target->parent, *term = statement->kids[0];

    if (statement->kind == N_ASSIGN && term->op == OP_ADD &&
        node_equal(tree_of(target), term->kids[0], target))
        term = term->kids[1];
    else if (statement->kind != N_UPDATE || statement->op != OP_ADD)
        return false;
    if (!target->symbol || !holds_data(term))
        return false;
    NodeList mentions = nodes_within(target->symbol->mentions, self->loop);
    vec_each(mention, mentions)
        if (!node_contains(statement, *mention))
            return false;
    each_node(node, tree_of(term), term)
        if (is_reference(node) && is_whole(self, node) &&
            !(node->parent->kind == N_SUBSCRIPT && pass_varies(self, node->parent)))
            return false;
    return pass_varies(self, term);
}

static bool is_carried(const Pass *self, const Node *binding)
{
    NodeList mentions = nodes_within(binding->symbol->mentions, self->loop);

    vec_each(read, mentions) {
        bool reads = !((*read)->flags & IS_STORE) || (*read)->parent->kind == N_UPDATE;
        if (!reads || (*read)->id > binding->id)
            continue;
        NodeList bindings = bindings_of(*read);
        vec_each(other, bindings)
            if (*other == binding)
                return true;
    }
    return false;
}

static bool is_made_inside(const Pass *self, const Node *array)
{
    return array->symbol && binds_symbol(self->loop, array->symbol);
}

/* `u[1:-1] = ...`, or `u[i] = ...` in an inner loop, whichever pass this is. */
static bool is_rewritten_whole(const Pass *self, const Node *target)
{
    if (!holds_data(target->kids[0]) || pass_varies(self, target) ||
        is_made_inside(self, target->kids[0]))
        return false;
    const Node *inner = loop_around(target);
    while (inner != self->loop && passes_of(inner)->over == OVER_FEW)
        inner = loop_around(inner);
    return holds_data(target) || (inner != self->loop && passes_of(inner)->over >= OVER_CELLS);
}

static void note_binding(Pass *self, const Node *target)
{
    const Node *statement = node_statement((Node *)target);

    if (holds_data(target) && (target->kind == N_ATTRIBUTE || is_carried(self, target)) &&
        !only_gathers(self, target))
        self->has_state = true;
    else if (target->kind == N_NAME && statement->kind == N_ASSIGN &&
             pass_varies(self, statement->kids[0]) && !is_carried(self, target))
        pass_add_varying(self, target);
}

static bool is_handed_over(const Node *access)
{
    const Node *statement = node_statement((Node *)access);

    return statement->kind == N_EXPRESSION && statement->kids[0]->kind == N_CALL &&
           row_of(statement->kids[0])->id != PY_PRINT && !calls(statement->kids[0], LIST_APPEND);
}

static void note_subscript(Pass *self, const Node *node)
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
        if (is_long && pass_varies(self, index)) {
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
    vec_push(arena_of(node), &self->accesses, (Node *)node);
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
static bool is_light_work(const Pass *self, const Node *call, const Node *piece)
{
    const Node *function = callee_of(call)->function;

    if (piece->kind == N_SUBSCRIPT && piece->count > 1 && piece->kids[1]->kind == N_SLICE &&
        pass_varies(self, piece->kids[1]))
        return true;
    if (!function || guess_of(piece).rank != 1)
        return false;
    each_node(node, tree_of(function), function)
        if (node_is_loop(node))
            return false;
    return true;
}

/* `value, x = search(f, x, direction)` */
static bool takes_state_further(const Node *call)
{
    const Node *targets = assignment_target(call->parent);

    if (!node_is(targets, N_TUPLE))
        return false;
    each_child(argument, call, 1)
        if (argument->kind == N_NAME && guess_of(argument).form != FORM_NUMBER &&
            mentions_reference(targets, argument))
            return true;
    return false;
}

/* `planes[k, :, :] = smooth(...)` */
static bool fills_plane(const Node *call)
{
    const Node *target = assignment_target(call->parent);
    Guess piece = node_is(target, N_SUBSCRIPT) ? guess_of(target) : (Guess){0};

    return is_data(piece) && piece.rank - __builtin_popcount(piece.short_axes) >= 2;
}

static bool mentions_row(const Pass *self, const Node *root)
{
    each_node(node, tree_of(root), root)
        if (node->kind == N_SUBSCRIPT && holds_data(node) && pass_varies(self, node))
            return true;
    return false;
}

static void note_call(Pass *self, const Node *call)
{
    const Callee *callee = callee_of(call);
    bool of_numpy = callee->receiver ? holds_array(callee->receiver) || is_draw(call)
                                     : text_starts_with(callee->owner, "numpy");
    bool takes_whole = false, takes_piece = false;

    vec_each(argument, callee->arguments) {
        takes_whole |= is_whole(self, *argument);
        takes_piece |= holds_data(*argument) && pass_varies(self, *argument) &&
                       !is_light_work(self, call, *argument);
    }
    self->has_state |= callee->out && is_whole(self, callee->out);
    if (of_numpy || (callee->row->traits & FN_FOLDS && callee->row->kinds != K_BOOL)) {
        self->works_whole |= (takes_whole || holds_data(call)) &&
                             !(callee->row->traits & FN_MEASURES) && callee->row->id != ARRAY_ITEM;
        self->hands_over |= (callee->effects & EMITS) && callee->api;
        return;
    }
    if (text_among(callee->owner, "builtins math cmath list text"))
        return;
    /* A solver, with what to pass on to the function that it solves. */
    const Node *passed_on = call_argument(call, -1, "args");
    takes_piece |= passed_on && mentions_row(self, passed_on);
    bool is_step = call->parent->kind == N_EXPRESSION;
    self->calls_others = true;
    self->hands_over |= takes_piece || is_step || takes_state_further(call) || fills_plane(call);
    self->works_whole |=
        callee->function ? computes_on_arrays(callee->function, MAX_CALL_DEPTH) : takes_whole;
    self->has_state |= is_step && takes_whole && callee->function &&
                       computes_on_arrays(callee->function, MAX_CALL_DEPTH);
}

void pass_survey(Pass *self, const Node *root)
{
    Node **nodes = tree_of(root)->nodes.items;

    for (uint32_t id = root->id; id <= root->last_id; id++) {
        const Node *node = nodes[id];
        if (node->kind == N_FUNCTION || node->kind == N_LAMBDA || node->kind == N_CLASS ||
            node->kind == N_RAISE || leaves_loop(node))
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
