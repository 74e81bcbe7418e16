/* Builds a frame's flow graph. Surplus edges only make the analyses more cautious, so exceptions
 * and `finally` are given every edge that they might need. */
#include "rewrite/analysis/flow.h"

#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/interactive.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Scope *frame;
    Flow *flow;
    Step *loop;    /* the first step of the innermost loop */
    Step *handler; /* where an exception goes, if it stays in this frame */
} Builder;

static void link_steps(Builder *self, Step *from, Step *to)
{
    if (!from || !to)
        return;
    vec_push(self->arena, &from->next, to);
    vec_push(self->arena, &to->previous, from);
}

static Step *new_step(Builder *self, Node *owner)
{
    Step *step = arena_one(self->arena, Step);

    *step = (Step){.frame = self->frame, .owner = owner};
    return step;
}

static Step *place(Builder *self, Step *step, Step *from)
{
    step->id = (uint32_t)self->flow->steps.count;
    vec_push(self->arena, &self->flow->steps, step);
    link_steps(self, from, step);
    link_steps(self, step, self->handler);
    return step;
}

static void claim(Builder *self, Step *step, Node *part)
{
    for (uint32_t id = part->id; id <= part->last_id; id++) {
        Node *node = self->frame->module->tree->nodes.items[id];
        if (node->kind == N_BLOCK)
            id = node->last_id;
        if (frame_of(node) != self->frame)
            continue;
        node->step = step;
        if (local_symbol(node) && (node->flags & IS_STORE) && node->parent->kind != N_DECLARE)
            vec_push(self->arena, &step->bindings, node);
    }
}

static Step *add_step(Builder *self, Step *from, Node *owner, Node *part)
{
    Step *step = place(self, new_step(self, owner), from);

    if (part) {
        vec_push(self->arena, &step->parts, part);
        claim(self, step, part);
    }
    if (owner && !owner->step)
        owner->step = step;
    return step;
}

static Step *build(Builder *self, Step *from, Node *statement);

/* These return the step that control leaves by, or NULL if it never falls out of the end. */
static Step *build_block(Builder *self, Step *from, Node *block)
{
    for (uint32_t i = 0; block && i < block->count; i++) {
        if (block->parent->kind == N_MODULE &&
            opens_cell(block->kids[i], i ? block->kids[i - 1] : NULL)) {
            from = add_step(self, from, block, NULL);
            from->opens_cell = true;
        }
        from = build(self, from, block->kids[i]);
    }
    return from;
}

static Step *join(Builder *self, Node *owner, Step *a, Step *b)
{
    if (!a || !b)
        return a ? a : b;
    Step *junction = add_step(self, a, owner, NULL);
    link_steps(self, b, junction);
    return junction;
}

static Step *build_if(Builder *self, Step *from, Node *node)
{
    Step *test = add_step(self, from, node, node->kids[HEAD]);
    Step *taken = build_block(self, test, node->kids[BODY]);

    return join(self, node, taken, build_block(self, test, node->kids[ELSE]));
}

uint32_t for_depth_of(const Node *loop)
{
    uint32_t depth = 0;

    for (const Node *at = loop; at != frame_of(loop)->node; at = at->parent)
        depth += at->kind == N_FOR;
    return depth;
}

static Step *build_loop(Builder *self, Step *from, Node *node)
{
    bool counted = node->kind == N_FOR;
    Step *first = add_step(self, from, node, counted ? node->kids[HEAD] : NULL);
    Step *outer = self->loop;

    first->head = add_step(self, first, node, counted ? NULL : node->kids[HEAD]);
    first->after = new_step(self, node);
    first->for_number = self->flow->for_count;
    self->flow->for_count += counted;
    if (counted && for_depth_of(node) > self->flow->for_depth)
        self->flow->for_depth = for_depth_of(node);
    self->loop = first;
    Step *pass = counted ? add_step(self, first->head, node, node->kids[TARGET]) : first->head;
    link_steps(self, build_block(self, pass, node->kids[BODY]), first->head);
    self->loop = outer;
    Step *exhausted = node->kids[HEAD]->kind == N_TRUE ? NULL : first->head;
    return place(self, first->after, build_block(self, exhausted, node->kids[ELSE]));
}

static Step *build_handlers(Builder *self, Step *from, Node *node)
{
    Step *outer = self->handler, *raised = new_step(self, node);

    self->handler = raised;
    Step *end = build_block(self, add_step(self, from, node, NULL), node->kids[BODY]);
    self->handler = outer;
    end = build_block(self, end, node->kids[ELSE]);
    place(self, raised, NULL);
    each_child(handler, node, ELSE + 1) {
        Step *caught = add_step(self, raised, handler, handler->kids[HEAD]);
        caught = add_step(self, caught, handler, handler->kids[TARGET]);
        end = join(self, node, end, build_block(self, caught, handler->kids[BODY]));
    }
    return end;
}

static Step *build_try(Builder *self, Step *from, Node *node)
{
    if (!node->kids[HEAD])
        return build_handlers(self, from, node);
    Step *outer = self->handler, *cleanup = new_step(self, node);
    self->handler = cleanup;
    Step *end = build_handlers(self, from, node);
    self->handler = outer;
    end = build_block(self, place(self, cleanup, end), node->kids[HEAD]);
    link_steps(self, end, self->flow->exit);
    if (self->loop) {
        link_steps(self, end, self->loop->head);
        link_steps(self, end, self->loop->after);
    }
    return end;
}

static bool passes_exceptions_on(const Node *with)
{
    each_child(item, with->kids[HEAD], 0)
        if (!(row_of(item->kids[0])->traits & FN_PASSES_EXCEPTIONS))
            return false;
    return true;
}

static Step *build_with(Builder *self, Step *from, Node *node)
{
    each_child(item, node->kids[HEAD], 0)
        from = add_step(self, from, node, item);
    if (passes_exceptions_on(node))
        return build_block(self, from, node->kids[BODY]);
    Step *outer = self->handler, *after = new_step(self, node);
    self->handler = after;
    Step *end = build_block(self, add_step(self, from, node, NULL), node->kids[BODY]);
    self->handler = outer;
    return place(self, after, end);
}

static Step *build_match(Builder *self, Step *from, Node *node)
{
    Step *tried = add_step(self, from, node, node->kids[0]), *end = NULL;

    each_child(option, node, 1) {
        Step *bound = add_step(self, tried, option, option->kids[TARGET]);
        tried = add_step(self, bound, option, option->kids[HEAD]);
        end = join(self, node, end, build_block(self, tried, option->kids[BODY]));
    }
    return join(self, node, end, tried);
}

static Step *build(Builder *self, Step *from, Node *statement)
{
    switch (statement->kind) {
    case N_IF:
        return build_if(self, from, statement);
    case N_WHILE:
    case N_FOR:
        return build_loop(self, from, statement);
    case N_TRY:
        return build_try(self, from, statement);
    case N_WITH:
        return build_with(self, from, statement);
    case N_MATCH:
        return build_match(self, from, statement);
    default:
        break;
    }
    Step *step = add_step(self, from, statement, statement);
    if (statement->kind == N_RETURN)
        link_steps(self, step, self->flow->exit);
    else if (statement->kind == N_BREAK && self->loop)
        link_steps(self, step, self->loop->after);
    else if (statement->kind == N_CONTINUE && self->loop)
        link_steps(self, step, self->loop->head);
    else if (statement->kind != N_RAISE)
        return step;
    return NULL;
}

Flow *flow_of(Scope *frame)
{
    if (frame->flow)
        return frame->flow;
    Arena *arena = frame->module->arena;
    Node *node = frame->node;
    Builder self = {.arena = arena, .frame = frame, .flow = arena_one(arena, Flow)};
    Flow *flow = frame->flow = self.flow;

    flow->reaching = arena_array(arena, NodeList *, node->last_id - node->id + 1);
    flow->entry = place(&self, new_step(&self, NULL), NULL);
    flow->exit = new_step(&self, NULL);
    if (node->kind == N_FUNCTION || node->kind == N_LAMBDA)
        claim(&self, flow->entry, node->kids[HEAD]);
    Node *body = node->kids[node->kind == N_MODULE ? 0 : BODY];
    place(&self, flow->exit,
          node->kind == N_LAMBDA ? add_step(&self, flow->entry, body, body)
                                 : build_block(&self, flow->entry, body));
    return flow;
}

Step *step_of(const Node *node)
{
    flow_of(frame_of(node));
    return node->step;
}

Node *jump_in(const Node *root, const Node *loop)
{
    each_node(node, tree_of(root), root) {
        if (frame_of(node) != frame_of(root))
            continue;
        if (node->kind == N_RETURN ||
            ((node->kind == N_BREAK || node->kind == N_CONTINUE) && node_loop(node) == loop))
            return node;
    }
    return NULL;
}

bool runs_on_every_pass(const Node *statement, const Node *loop)
{
    if (statement->parent != loop->kids[BODY])
        return false;
    each_child(earlier, loop->kids[BODY], 0) {
        if (earlier == statement)
            break;
        if (jump_in(earlier, loop))
            return false;
    }
    return true;
}

/* Whether a function of this file, by that name, has such a node. */
static bool has_node(const Node *where, const char *name, NodeKind kind)
{
    const NodeList *named = map_get(&where->scope->module->functions, name);

    for (size_t i = 0; named && i < named->count; i++)
        each_node(node, tree_of(where), named->items[i])
            if (node->kind == kind && node->count && !node_is(node->kids[0], N_FALSE))
                return true;
    return false;
}

static bool swallows_exceptions(const Node *with)
{
    each_node(node, tree_of(with), with->kids[HEAD])
        if (node->name && (strcasestr(node->name, "suppress") || strcasestr(node->name, "raises") ||
                           has_node(with, node->name, N_HANDLER)))
            return true;
    return !passes_exceptions_on(with) && has_node(with, "__exit__", N_RETURN);
}

Node *handler_around(const Node *node)
{
    for (; node->parent && node != frame_of(node)->node; node = node->parent) {
        Node *parent = node->parent;
        if (frame_of(parent) != frame_of(node))
            break;
        if (parent->kind == N_TRY && node != parent->kids[HEAD] &&
            (node == parent->kids[BODY] || parent->kids[HEAD]))
            return parent;
        if (parent->kind == N_WITH && swallows_exceptions(parent))
            return parent;
    }
    return NULL;
}
