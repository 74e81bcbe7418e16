/* Searches of the flow graph. They are made on demand, since few variables are ever asked about. */
#include "rewrite/facts/flow.h"
#include "rewrite/facts/project.h"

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

/* Returns whether some path has no binding at all. */
static bool collect_bindings(const Step *step, const Symbol *symbol, NodeList *found)
{
    Arena *scratch = arena_new();
    Search search = search_in(scratch, step);
    bool unbound = false;

    search_add_all(&search, step->previous);
    for (Step *at; (at = search_next(&search));) {
        vec_each(binding, at->bindings)
            if ((*binding)->symbol == symbol)
                vec_push(step->frame->module->arena, found, *binding);
        if (replaces(at, symbol))
            continue;
        unbound |= at == step->frame->flow->entry;
        search_add_all(&search, at->previous);
    }
    arena_free(scratch);
    return unbound;
}

NodeList bindings_before(const Step *step, const Symbol *symbol)
{
    NodeList found = {0};

    collect_bindings(step, symbol, &found);
    return found;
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
        collect_bindings(name->step, symbol, *cached);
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

NodeList reads_of(const Node *binding)
{
    NodeList reads = {0};

    vec_each(mention, binding->symbol->mentions) {
        if (!is_read(*mention))
            continue;
        NodeList reaching = bindings_of(*mention);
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
    NodeList found = {0};

    if (collect_bindings(step, symbol, &found))
        return false;
    vec_each(binding, found) {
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
