/* Searches of the flow graph. They are made on demand, since few variables are ever asked about. */
#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/project.h"

enum { MAX_REACHING = 100, LONG_FRAME = 1000 };

typedef struct {
    Arena *arena;
    bool *seen;
    StepList pending;
} Search;

static Search search_in(Arena *arena, const Step *step)
{
    return (Search){.arena = arena,
                    .seen = arena_array(arena, bool, step->frame->flow->steps.count)};
}

static void search_add(Search *self, Step *step)
{
    if (!self->seen[step->id]) {
        self->seen[step->id] = true;
        vec_push(self->arena, &self->pending, step);
    }
}

static void search_add_all(Search *self, StepList steps)
{
    vec_each(step, steps)
        search_add(self, *step);
}

static Step *search_next(Search *self)
{
    return self->pending.count ? self->pending.items[--self->pending.count] : NULL;
}

/* A walrus may be skipped, and a pattern may not match. */
static bool always_binds(const Node *binding)
{
    return binding->parent->kind != N_WALRUS && binding->parent->kind != N_OPAQUE;
}

static bool replaces(const Step *step, const Symbol *symbol)
{
    vec_each(binding, step->bindings)
        if ((*binding)->symbol == symbol && always_binds(*binding))
            return true;
    return false;
}

/* The bindings that reach a step. */
typedef struct Reach {
    const Step *step;
    NodeList bindings;
    bool unbound; /* on some path, for all that is known */
    bool crowded; /* there are so many that all of the variable's stand in for them */
} Reach;

static void add_binding(Reach *self, Node *binding)
{
    vec_each(known, self->bindings)
        if (*known == binding)
            return;
    vec_push(arena_of(binding), &self->bindings, binding);
    self->crowded |= self->bindings.count > MAX_REACHING;
}

static void add_reach(Reach *self, const Reach *earlier)
{
    self->unbound |= earlier->unbound;
    self->crowded |= earlier->crowded;
    for (size_t i = 0; i < earlier->bindings.count && !self->crowded; i++)
        add_binding(self, earlier->bindings.items[i]);
}

/* Flow.trail has room for every step twice: those that wait, and those that were visited. */
static void search_bindings(Reach *self, const Symbol *symbol, const Reach *earlier)
{
    Flow *flow = self->step->frame->flow;
    Search search = {.seen = flow->marks, .pending = {flow->trail, 0, flow->steps.count}};
    Step **visited = flow->trail + flow->steps.count;
    size_t count = 0;

    search_add_all(&search, self->step->previous);
    for (Step *at; (at = search_next(&search));) {
        visited[count++] = at;
        vec_each(binding, at->bindings)
            if ((*binding)->symbol == symbol && !self->crowded)
                add_binding(self, *binding);
        if (self->crowded || replaces(at, symbol))
            continue;
        self->unbound |= at == flow->entry;
        if (earlier && at == earlier->step)
            add_reach(self, earlier);
        else
            search_add_all(&search, at->previous);
    }
    while (count)
        flow->marks[visited[--count]->id] = false;
}

/* In a long frame, each search ends where the last one for that variable began. */
static Reach reach_of(const Step *step, const Symbol *symbol)
{
    Scope *frame = step->frame;
    Flow *flow = frame->flow;
    Reach self = {.step = step};

    if (!flow->marks) {
        flow->marks = arena_array(frame->module->arena, bool, flow->steps.count);
        flow->trail = arena_array(frame->module->arena, Step *, 2 * flow->steps.count);
    }
    if (!flow->last_reach && flow->steps.count > LONG_FRAME)
        flow->last_reach = arena_array(frame->module->arena, Reach, frame->variables.count);
    Reach *last =
        flow->last_reach && symbol->scope->frame == frame ? &flow->last_reach[symbol->slot] : NULL;
    if (last && last->step == step)
        return *last;
    search_bindings(&self, symbol, last);
    if (self.crowded)
        self = (Reach){step, symbol->bindings, true, true};
    /* So that adding to the list copies it. */
    self.bindings.capacity = self.bindings.count;
    if (last)
        *last = self;
    return self;
}

NodeList bindings_before(const Step *step, const Symbol *symbol)
{
    return reach_of(step, symbol).bindings;
}

NodeList bindings_of(const Node *name)
{
    Symbol *symbol = name->symbol;

    /* Finding the path would add nothing: without the only binding, the read fails. */
    if (symbol->bindings.count <= 1 || !local_symbol(name) || symbol->rebound_elsewhere ||
        symbol->scope->node->kind == N_COMPREHENSION)
        return symbol->bindings;
    Scope *frame = frame_of(name);
    NodeList **cached = &flow_of(frame)->reaching[name->id - frame->node->id];
    if (!*cached) {
        *cached = arena_one(arena_of(name), NodeList);
        **cached = bindings_before(name->step, symbol);
        vec_each(binding, name->step->bindings)
            if ((*binding)->symbol == symbol && !always_binds(*binding))
                vec_push(arena_of(name), *cached, *binding);
    }
    return **cached;
}

static bool is_read(const Node *name)
{
    return !(name->flags & IS_STORE) || name->parent->kind == N_UPDATE ||
           node_statement((Node *)name)->kind == N_DELETE;
}

static bool is_crowded(NodeList reaching, const Symbol *symbol)
{
    return reaching.items == symbol->bindings.items && reaching.count > MAX_REACHING;
}

/* For each of the variable's bindings in turn. NULL if some read may see them all. */
static NodeList *reads_by_binding(const Symbol *symbol)
{
    Arena *arena = symbol->scope->module->arena;

    vec_each(mention, symbol->mentions)
        if (is_read(*mention) && is_crowded(bindings_of(*mention), symbol))
            return NULL;
    NodeList *reads = arena_array(arena, NodeList, symbol->bindings.count);
    vec_each(mention, symbol->mentions) {
        NodeList reaching = is_read(*mention) ? bindings_of(*mention) : (NodeList){0};
        vec_each(binding, reaching) {
            NodeList *own = &reads[nodes_before(symbol->bindings, (*binding)->id)];
            if (!own->count || own->items[own->count - 1] != *mention)
                vec_push(arena, own, *mention);
        }
    }
    return reads;
}

NodeList reads_of(const Node *binding)
{
    Symbol *symbol = binding->symbol;
    NodeList reads = {0};

    if (symbol->bindings.count > MAX_REACHING && !symbol->reads)
        symbol->reads = reads_by_binding(symbol);
    if (symbol->reads && binds_symbol(binding, symbol)) {
        reads = symbol->reads[nodes_before(symbol->bindings, binding->id)];
        reads.capacity = reads.count;
        return reads;
    }
    vec_each(mention, symbol->mentions) {
        if (!is_read(*mention))
            continue;
        NodeList reaching = bindings_of(*mention);
        if (is_crowded(reaching, symbol)) {
            vec_push(arena_of(binding), &reads, *mention);
            continue;
        }
        vec_each(other, reaching)
            if (*other == binding) {
                vec_push(arena_of(binding), &reads, *mention);
                break;
            }
    }
    return reads;
}

bool is_bound_before(const Step *step, const Symbol *symbol)
{
    Reach reach = reach_of(step, symbol);

    if (reach.unbound)
        return false;
    vec_each(binding, reach.bindings) {
        Node *statement = node_statement(*binding);
        if (statement->kind == N_DELETE || (*binding)->parent->kind == N_HANDLER)
            return false;
    }
    return true;
}

/* What one cell reads before it binds it is needed after every cell, since it may be run again. */
static void search_cell_ends(Search *self, const Flow *flow)
{
    vec_each(step, flow->steps)
        if ((*step)->opens_cell)
            search_add(self, *step);
    search_add(self, flow->exit);
}

static const bool *liveness(Symbol *symbol)
{
    Scope *frame = symbol->scope->frame;
    Flow *flow = flow_of(frame);
    Search search = search_in(frame->module->arena, flow->entry);
    bool between_cells = false;

    vec_each(mention, symbol->mentions)
        if (is_read(*mention))
            search_add(&search, (*mention)->step);
    if (is_read_by_others(symbol))
        search_add(&search, flow->exit);
    for (Step *at; (at = search_next(&search));) {
        if (at->opens_cell && !between_cells)
            search_cell_ends(&search, flow);
        between_cells |= at->opens_cell;
        vec_each(previous, at->previous)
            if (!replaces(*previous, symbol))
                search_add(&search, *previous);
    }
    return search.seen;
}

bool is_live_before(const Step *step, Symbol *symbol)
{
    if (symbol->captured || symbol->scope->frame->dynamic)
        return true;
    if (!symbol->live)
        symbol->live = liveness(symbol);
    return symbol->live[step->id];
}

bool is_live_after(const Step *step, Symbol *symbol)
{
    vec_each(next, step->next)
        if (is_live_before(*next, symbol))
            return true;
    return symbol->captured;
}

StepList steps_between(const Step *from, const Step *to)
{
    Arena *scratch = arena_new();
    Search forward = search_in(scratch, from), backward = search_in(scratch, from);
    StepList found = {0};

    forward.seen[from->id] = backward.seen[from->id] = true;
    search_add_all(&forward, from->next);
    for (Step *at; (at = search_next(&forward));)
        search_add_all(&forward, at->next);
    search_add_all(&backward, to->previous);
    for (Step *at; (at = search_next(&backward));) {
        if (forward.seen[at->id])
            vec_push(from->frame->module->arena, &found, at);
        search_add_all(&backward, at->previous);
    }
    arena_free(scratch);
    return found;
}

bool step_is_in_loop(const Step *step, const Node *loop)
{
    const Step *first = step_of(loop);

    return step->id > first->id && step->id < first->after->id &&
           !node_contains(loop->kids[ELSE], step->owner);
}

StepList steps_of_loop(const Node *loop)
{
    const Step *first = step_of(loop);
    StepList all = first->frame->flow->steps, found = {0};

    for (uint32_t id = first->id; id < first->after->id; id++)
        if (step_is_in_loop(all.items[id], loop))
            vec_push(arena_of(loop), &found, all.items[id]);
    return found;
}
