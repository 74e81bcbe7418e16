/* The values of variables: one for each binding, iterated to a fixed point over each loop. */
#include "rewrite/analysis/alteration.h"
#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/infer.h"
#include "rewrite/analysis/project.h"
#include "rewrite/analysis/refinement.h"

#include <string.h>

typedef struct Entry {
    Value value;
    unsigned epoch;
} Entry;

enum { MANY_BINDINGS = 100 };

static Entry *entry_of(ValueAnalysis *self, const Node *node)
{
    Entry **entry = &self->entries[node->id - self->frame->node->id];

    if (!*entry)
        *entry = arena_one(self->frame->module->arena, Entry);
    return *entry;
}

static Value join_bindings(ValueAnalysis *self, NodeList bindings)
{
    Value value = {0};

    if (bindings.count > MANY_BINDINGS && self->unions)
        return self->unions[bindings.items[0]->symbol->slot];
    vec_each(binding, bindings)
        value = value_join(arena_of(*binding), value, entry_of(self, *binding)->value);
    return value;
}

static bool is_cut_in_cells(const Scope *frame)
{
    return !frame->parent && frame->module->has_cells;
}

static bool has_cells(const ValueAnalysis *self)
{
    return self->general && is_cut_in_cells(self->frame);
}

/* The id of the step that opens it. */
static uint32_t cell_of(const Step *step)
{
    Step *const *steps = step->frame->flow->steps.items;
    uint32_t start = step->id;

    while (start && !steps[start]->opens_cell)
        start--;
    return start;
}

static Atom atom_after_cell(void *cell, Atom atom)
{
    return atom_of(atom, *(uint32_t *)cell);
}

/* One cell may be run again, and find other lengths, while what others made of the old ones stays.
 * So only the values that one cell leaves are known to agree. */
static Value as_left_by_cell(Value value, NodeList bindings)
{
    const Step *first = bindings.items[0]->step;
    Arena *arena = arena_of(bindings.items[0]);
    uint32_t cell = first ? cell_of(first) : 0;

    vec_each(binding, bindings)
        if (!(*binding)->step || cell_of((*binding)->step) != cell)
            return value_rename(arena, value, 0);
    return value_with_atoms(arena, value, atom_after_cell, &cell);
}

Value infer_outer(Symbol *symbol, bool may_solve)
{
    Scope *home = symbol->scope->frame;
    ValueAnalysis *owner = may_solve || !home->parent ? general_values(home) : home->analysis;

    if (!owner || !symbol->bindings.count)
        return value_unknown();
    /* A function's bindings may yet be widened, if it is recursive. */
    const Step *last = symbol->bindings.items[symbol->bindings.count - 1]->step;
    if (!owner->solved && (home->parent || !last || last->id >= owner->settled))
        return value_unknown();
    Value value = join_bindings(owner, symbol->bindings);
    if (has_cells(owner))
        value = as_left_by_cell(value, symbol->bindings);
    return symbol->bindings.count == 1 ? value : value_rename(home->module->arena, value, 0);
}

/* On the first pass of a loop, what its later statements bind has not arrived yet. */
static NodeList first_pass_bindings(NodeList bindings, const Step *reader)
{
    NodeList earlier = {0};

    vec_each(binding, bindings)
        if ((*binding)->step && (*binding)->step->id < reader->id)
            vec_push(arena_of(*binding), &earlier, *binding);
    return earlier.count ? earlier : bindings;
}

/* A cell that reads what another has bound may be run after any of the variable's bindings. */
static bool crosses_cells(NodeList reaching, const Step *reader)
{
    uint32_t start = cell_of(reader);

    vec_each(binding, reaching)
        if ((*binding)->step && (*binding)->step->id < start)
            return true;
    return false;
}

/* A generator expression reads its variables whenever it is iterated. */
static bool is_read_late(const Node *name)
{
    for (const Scope *at = name->scope; name->symbol->captured && at != at->frame; at = at->parent)
        if (at->node->flags & IS_LAZY)
            return name->symbol->bindings.count > 1;
    return false;
}

static NodeList reaching_bindings(const Node *name, const Step *before)
{
    return before ? bindings_before(before, name->symbol) : bindings_of(name);
}

NodeList possible_bindings(const Node *name, const Step *before)
{
    NodeList reaching = reaching_bindings(name, before), all = name->symbol->bindings;
    const Step *reader = before ? before : name->step;

    return is_read_late(name) ||
                   (reader && is_cut_in_cells(reader->frame) && crosses_cells(reaching, reader))
               ? all
               : reaching;
}

static Value local_value(const Inference *self, const Node *name)
{
    NodeList bindings =
        (self->analysis->general ? possible_bindings : reaching_bindings)(name, self->before);
    const Step *reader = self->before ? self->before : name->step;

    if (!self->analysis->general && bindings.count > 1 && bindings.count <= MANY_BINDINGS)
        bindings = first_pass_bindings(bindings, reader);
    Value value = join_bindings(self->analysis, bindings);
    if (has_cells(self->analysis) && reader && crosses_cells(bindings, reader))
        value = as_left_by_cell(value, bindings);
    const Node *place = self->before ? self->before->owner : name;
    if (!value.inert_is_none || !place || bindings.count > MANY_BINDINGS ||
        name->scope != name->symbol->scope)
        return value;
    vec_each(binding, bindings)
        if ((entry_of(self->analysis, *binding)->value.kinds & K_INERT) &&
            !is_none_ruled_out(*binding, place))
            return value;
    value.kinds &= ~(unsigned)K_INERT;
    value.inert_is_none = false;
    return value.kinds ? value : (Value){0};
}

Value value_when_read(const Node *reference, const Step *before, Value value)
{
    return ((value.kinds & K_ARRAY) || value.parts) &&
                   (reference->scope->module->alters_arrays || may_be_altered(reference, before))
               ? value_of_kind(value.kinds)
               : value;
}

enum { USES_KNOWN = 1, ITEMS_TAKEN = 2, HANDED_ON = 4 };

static unsigned use_of_list(const Node *mention)
{
    const Node *user = mention->parent;

    if (mention->flags & IS_STORE)
        return user->kind == N_UPDATE || (user->kind == N_ASSIGN && user->count > 2) ? HANDED_ON
                                                                                     : 0;
    if (user->kind == N_FOR || user->kind == N_CLAUSE ||
        (user->kind == N_SUBSCRIPT && !(user->flags & IS_STORE)))
        return ITEMS_TAKEN;
    const Callee *callee = user->kind == N_CALL ? callee_of(user) : NULL;
    bool only_reads = callee && callee->api && !callee->receiver && !(callee->effects & ~EMITS);
    return only_reads ? ITEMS_TAKEN * !text_within(callee->owner, "numpy") : HANDED_ON;
}

/* A list's contents can change without a new binding, unless no use of the variable could change
 * them or hand the list on. */
static bool keeps_contents(const Inference *self, const Node *name, Value list)
{
    Symbol *symbol = name->symbol;
    unsigned harmful = shape_has_rank(list.shape, 1) ? HANDED_ON : HANDED_ON | ITEMS_TAKEN;

    if (symbol->scope->frame->dynamic || is_read_by_others(symbol))
        return false;
    if (!symbol->list_uses) {
        symbol->list_uses = USES_KNOWN;
        vec_each(mention, symbol->mentions)
            symbol->list_uses |= use_of_list(*mention);
    }
    if (!(symbol->list_uses & harmful))
        return true;
    /* `x = np.array(x)`, whatever becomes of the array. */
    const Node *statement = node_statement((Node *)name), *target = assignment_target(statement);
    NodeList bindings = self->before ? (NodeList){0} : bindings_of(name);
    return target && target->symbol == symbol && !symbol->captured && bindings.count == 1 &&
           !((use_of_list(name) | use_of_list(bindings.items[0])) & harmful) &&
           reads_of(bindings.items[0]).count == 1;
}

/* The statement or clause that binds it. */
static const Node *binder_of(const Node *target)
{
    while (target->parent->flags & IS_STORE)
        target = target->parent;
    return target->parent;
}

static Value bound_value(const Inference *self, const Node *name)
{
    const ValueAnalysis *analysis = self->analysis;
    Symbol *symbol = name->symbol;
    Scope *home = symbol->scope->frame;

    if (symbol->rebound_elsewhere || (home->dynamic && !home->parent) || is_set_meanwhile(symbol))
        return value_unknown();
    if (symbol->scope->node->kind == N_COMPREHENSION) {
        const Node *binding = symbol->bindings.items[0];
        bool is_bound =
            home == analysis->frame && symbol->bindings.count == 1 && !self->before &&
            !node_contains(binder_of(binding), name) &&
            (name->id > binding->id || node_contains(symbol->scope->node->kids[0], name));
        return is_bound ? infer_target(self, binding) : value_unknown();
    }
    if (home == analysis->frame)
        return is_read_late(name) ? value_unknown() : local_value(self, name);
    if (analysis->general && is_set_by_others(symbol))
        return value_unknown();
    Value value = infer_outer(symbol, !analysis->salt);
    /* Another call of the enclosing function may be under way. */
    return analysis->salt && home->parent ? value_rename(self->arena, value, 0) : value;
}

static Value variable_value(const Inference *self, const Node *name)
{
    Value value = bound_value(self, name);

    if (!self->analysis->general)
        return value;
    if ((value.kinds & K_LIST) && !keeps_contents(self, name, value))
        value = value_when_stored(value);
    return value_when_read(name, self->before, value);
}

Value infer(const Inference *self, const Node *node)
{
    if (self->analysis->presume)
        return self->analysis->presume(node);
    if (node->kind == N_NAME && node->symbol && !qualified_name(node))
        return refined_value(self, self->analysis->assumed, node, variable_value(self, node));
    if ((node->kind == N_ATTRIBUTE && !qualified_name(node)) ||
        (node->kind == N_SUBSCRIPT && self->before))
        return refined_value(self, self->analysis->assumed, node, infer_expression(self, node));
    if (self->before || node->kind == N_NAME)
        return infer_expression(self, node);
    Entry *entry = entry_of(self->analysis, node);
    if (entry->epoch != self->analysis->epoch)
        *entry = (Entry){infer_expression(self, node), self->analysis->epoch};
    return entry->value;
}

static Value parameter_value(const Inference *self, const Node *parameter)
{
    const Node *class = class_of(parameter->kids[0]), *function = self->analysis->frame->node;
    const Value *given = self->analysis->arguments;
    Value value = given ? given[node_index(parameter)] : value_unknown();

    if (parameter->flags & IS_VARIADIC)
        return value_of_kind(K_TUPLE | K_CONTAINER);
    if (class && (value.class != class || function == method_named(class, "__init__")))
        return infer_instance(class, function);
    return value;
}

static Value updated_value(const Inference *self, const Node *update)
{
    Value old = infer(self, update->kids[1]);

    if (old.kinds == K_ARRAY)
        return old;
    Value computed = infer_arithmetic(self->arena, update->op, old, infer(self, update->kids[0]));
    return old.kinds & K_ARRAY ? value_join(self->arena, old, computed) : computed;
}

const Node *source_of_target(const Node *target)
{
    const Node *parent = target->parent;

    if (parent->kind == N_ASSIGN)
        return parent->kids[0];
    if (parent->kind != N_TUPLE && parent->kind != N_LIST)
        return NULL;
    const Node *whole = source_of_target(parent);
    if (!node_is(whole, N_TUPLE) || whole->count != parent->count)
        return NULL;
    for (uint32_t i = 0; i < whole->count; i++)
        if (whole->kids[i]->kind == N_STARRED || parent->kids[i]->kind == N_STARRED)
            return NULL;
    return whole->kids[node_index(target)];
}

static Value unpacked_value(const Inference *self, const Node *target)
{
    Value whole = infer_target(self, target->parent);
    const Node *source = source_of_target(target->parent);

    if (!whole.kinds)
        return whole;
    each_child(sibling, target->parent, 0)
        if (sibling->kind == N_STARRED)
            return infer_element(self->arena, whole);
    if (whole.part_count == target->parent->count)
        return whole.parts[node_index(target)];
    if (whole.kinds == K_TUPLE && shape_has_rank(whole.items, (int)target->parent->count))
        return value_integer(dim_as_number(whole.items.dims[node_index(target)]));
    if (calls(source, NP_MESHGRID) && source->count > 2)
        return infer_grid(self, source, node_index(target));
    return infer_element(self->arena, whole);
}

Value infer_target(const Inference *self, const Node *target)
{
    const Node *parent = target->parent, *source = source_of_target(target);

    if (source)
        return infer(self, source);
    switch (parent->kind) {
    case N_PARAMETER:
        return parameter_value(self, parent);
    case N_UPDATE:
        return updated_value(self, parent);
    case N_FOR:
    case N_CLAUSE:
        return infer_element(self->arena, infer(self, parent->kids[HEAD]));
    case N_TUPLE:
    case N_LIST:
        return unpacked_value(self, target);
    case N_FUNCTION:
    case N_CLASS:
        return value_of_kind(K_OTHER);
    default:
        return value_unknown();
    }
}

static void add_to_union(ValueAnalysis *self, const Symbol *symbol, Value value)
{
    Arena *arena = self->frame->module->arena;

    if (symbol->bindings.count <= MANY_BINDINGS)
        return;
    if (!self->unions)
        self->unions = arena_array(arena, Value, self->frame->variables.count);
    self->unions[symbol->slot] = value_join(arena, self->unions[symbol->slot], value);
}

static bool bind_step(ValueAnalysis *self, const Step *step, bool repeated)
{
    Inference inference = {.arena = self->frame->module->arena, .analysis = self};
    bool changed = false;

    vec_each(binding, step->bindings) {
        Entry *entry = entry_of(self, *binding);
        Value value = infer_target(&inference, *binding);
        /* What is bound only once in a call can stand for itself in later shapes. */
        if (!repeated && value.kinds)
            value = value_rename(inference.arena, value, atom_of((uintptr_t)*binding, self->salt));
        value = value_join(inference.arena, entry->value, value);
        if (!value_identical(value, entry->value)) {
            entry->value = value;
            add_to_union(self, (*binding)->symbol, value);
            self->epoch++;
            changed = true;
        }
    }
    return changed;
}

/* Returns whether any value changed. */
static bool bind_all_steps(ValueAnalysis *self)
{
    StepList steps = flow_of(self->frame)->steps;
    unsigned epoch = self->epoch;

    for (uint32_t id = 0; id < steps.count; id++) {
        const Step *step = steps.items[id];
        self->settled = has_cells(self) ? 0 : id;
        bind_step(self, step, false);
        if (!step->after)
            continue;
        for (bool again = true; again;) {
            again = false;
            for (uint32_t inner = id + 1; inner < step->after->id; inner++)
                again |= bind_step(self, steps.items[inner], true) && self->general;
        }
        id = step->after->id;
    }
    return self->epoch != epoch;
}

void analysis_solve(ValueAnalysis *self)
{
    const Node *node = self->frame->node;

    if (self->settled)
        memset((void *)self->entries, 0, (node->last_id - node->id + 1) * sizeof(Entry *));
    self->unions = NULL;
    while (bind_all_steps(self) && has_cells(self))
        continue;
}

ValueAnalysis *analysis_new(Scope *frame)
{
    ValueAnalysis *self = arena_one(frame->module->arena, ValueAnalysis);

    *self = (ValueAnalysis){.frame = frame, .epoch = 1, .general = true};
    self->entries =
        arena_array(frame->module->arena, Entry *, frame->node->last_id - frame->node->id + 1);
    return self;
}

ValueAnalysis *assumed_values(const Refinement *assumed)
{
    const ValueAnalysis *general = general_values(frame_of(assumed->first));
    ValueAnalysis *self = analysis_new(general->frame);

    self->arguments = general->arguments;
    self->own_calls = general->own_calls;
    self->own_result = general->own_result;
    self->assumed = assumed;
    analysis_solve(self);
    return self;
}

ValueAnalysis *assumed_on_entry(const Refinement *assumed)
{
    const ValueAnalysis *general = general_values(frame_of(assumed->first));
    ValueAnalysis *self = arena_copy(general->frame->module->arena, general, sizeof *general);

    self->assumed = assumed;
    return self;
}

ValueAnalysis *sample_values(Scope *frame, const Value *arguments)
{
    ValueAnalysis *self = analysis_new(frame);

    self->general = false;
    self->arguments = arguments;
    analysis_solve(self);
    return self;
}

Value inferred_value(ValueAnalysis *self, const Node *node)
{
    if (node->kind == N_NAME && (node->flags & IS_STORE) && local_symbol(node))
        return entry_of(self, node)->value;
    return inferred_before(self, node, NULL);
}

Value inferred_before(ValueAnalysis *self, const Node *node, const Step *step)
{
    Value value = infer(&(Inference){self->frame->module->arena, self, step}, node);

    return value.kinds ? value : value_unknown();
}

Value value_of(const Node *node)
{
    return inferred_value(general_values(frame_of(node)), node);
}
