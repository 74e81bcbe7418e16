/* What the variables of a function hold, point by point. */
#include "recipes/compile/kernel.h"

static bool is_spelled_in(const Instance *instance, const char *name)
{
    const Tree *tree = instance->frame->module->tree;

    for (uint32_t id = instance->first_id; id <= instance->last_id; id++)
        if (tree->nodes.items[id]->kind == N_NAME && text_equal(tree->nodes.items[id]->name, name))
            return true;
    return false;
}

static bool is_module_name(const Kernel *self, const char *name)
{
    Scope *scope = self->first->scope->module->scope;

    return qualified_name_in(scope, name) && scope_lookup(scope, name);
}

const char *unique_name(Kernel *self, Instance *instance, const char *wish)
{
    const char *name = wish;

    for (int suffix = 2; is_spelled_in(instance, name) || list_contains(instance->names, name) ||
                         is_module_name(self, name);
         suffix++)
        name = text_format(self->arena, "%s_%d", wish, suffix);
    vec_push(self->arena, &instance->names, name);
    return name;
}

static bool is_mentioned_in(const Instance *instance, const Symbol *symbol)
{
    if (symbol && symbol->scope->module == instance->frame->module)
        vec_each(mention, symbol->mentions)
            if ((*mention)->id >= instance->first_id && (*mention)->id <= instance->last_id)
                return true;
    return false;
}

Variable *variable_for(Kernel *self, const Symbol *symbol, Place *place)
{
    Instance *instance = self->current;

    vec_each(known, instance->variables)
        if (place ? (*known)->place == place : !(*known)->place && (*known)->symbol == symbol)
            return *known;
    Variable *variable = arena_one(self->arena, Variable);
    symbol = place ? place->symbol : symbol;
    *variable = (Variable){.symbol = symbol, .place = place};
    variable->name = !place || is_mentioned_in(instance, symbol)
                         ? symbol->name
                         : unique_name(self, instance, place->name);
    vec_push(self->arena, &instance->variables, variable);
    if (place && instance->function) {
        raise_flag(&self->lattice, &place->is_shared);
        vec_push(self->arena, &instance->places, place);
    }
    return variable;
}

static Binding *binding_in(const State *state, const Variable *variable)
{
    vec_each(binding, state->bindings)
        if (binding->variable == variable)
            return binding;
    return NULL;
}

static void suggest_peeling(Kernel *self, const Variable *variable)
{
    if (!self->obstacle.culprit)
        self->obstacle.remedy = variable->retyped;
}

static Type reject_place(Kernel *self, const Node *node, const Place *place)
{
    const char *text = node ? brief_text(node) : place->name;

    if (place->entry.form == T_NOTHING)
        return reject(self, node, "uses `%s`, whose type %s", text,
                      self->observed ? "the RUN did not show" : "only a RUN could show");
    if (place->entry.form == T_MIXED)
        return reject(self, node, "uses `%s`, which Numba cannot take: it is %s", text,
                      text_join(self->arena, place->kinds, " or "));
    return reject(self, node, "uses `%s`, which starts as %s and then has another type", text,
                  type_phrase(self->arena, place->entry));
}

/* `assigned` is what else it may hold there. */
static Type with_entry(Kernel *self, const Node *node, Variable *variable, Type assigned)
{
    Place *place = variable->place;
    bool is_sure = assigned.form == T_NOTHING && !is_cell(place);

    if (is_sure && node)
        place->is_needed = true;
    Type type = place->is_withheld ? (Type){.form = T_MIXED}
                                   : join_types(&self->lattice, place->entry, assigned);
    bool fits = type.form != T_MIXED && place->entry.form != T_NOTHING &&
                !(place->is_assigned && list_contains(place->kinds, "unset"));
    if (fits) {
        place->is_given = true;
        return type;
    }
    if (!place->is_assigned ||
        (place->is_needed && place->entry.form > T_NOTHING && place->entry.form != T_NONE &&
         !list_contains(place->kinds, "unset"))) {
        suggest_peeling(self, variable);
        return reject_place(self, node, place);
    }
    raise_flag(&self->lattice, &place->is_withheld);
    variable->may_be_unset = true;
    if (node)
        note_of(self, node)->is_flagged = true;
    return assigned;
}

Type read_variable(Kernel *self, const Node *node, Variable *variable)
{
    Place *place = variable->place;
    const Binding *binding = binding_in(&self->current->state, variable);
    Type type = place && is_cell(place) ? place->held
                : binding               ? binding->type
                                        : (Type){.form = T_NOTHING};

    if (node)
        note_of(self, node)->variable = variable;
    if (place && (is_cell(place) || !binding || binding->may_be_entry)) {
        type = with_entry(self, node, variable, type);
    } else if (!binding || binding->may_be_entry) {
        variable->may_be_unset = true;
        note_of(self, node)->is_flagged = true;
    }
    /* An integer joins a float as Python's would, but not the other way round. */
    if (variable->may_be_unset && (!variable->start.form || is_number_of(type, DT_WHOLE)))
        variable->start = type;
    if (type.form != T_MIXED)
        return type;
    suggest_peeling(self, variable);
    return reject(self, node, "uses `%s`, which has more than one type",
                  node ? brief_text(node) : variable->name);
}

Type read_place(Kernel *self, const Node *node, Place *place)
{
    if (!place->is_assigned && is_static_type(place->entry) && place->entry.form != T_STREAM) {
        place->is_checked = true;
        return place->entry;
    }
    return read_variable(self, node, variable_for(self, NULL, place));
}

void write_variable(Kernel *self, const Node *node, Variable *variable, Type type)
{
    State *state = &self->current->state;
    Place *place = variable->place;
    Binding *binding = binding_in(state, variable);

    note_of(self, node)->variable = variable;
    if (place) {
        raise_flag(&self->lattice, &place->is_assigned);
        const char *last = strrchr(place->path, '.');
        if ((last && last[1] == '^') || place->entry.form == T_FUNCTION)
            reject(self, node, "assigns to `%s`, which compiled code cannot reach",
                   brief_text(node));
    }
    if (place && is_cell(place)) {
        Type held = widen_type(&self->lattice, place->held, as_foreign(self->arena, type));
        self->lattice.has_grown |= !types_equal(held, place->held);
        place->held = held;
        self->effects++;
        if (is_static_type(type))
            reject(self, node, "assigns %s to `%s`", type_phrase(self->arena, type),
                   brief_text(node));
    } else if (binding) {
        *binding = (Binding){variable, type, false};
    } else {
        vec_push(self->arena, &state->bindings, (Binding){variable, type, false});
    }
}

static bool counts_by_ones(const Node *loop)
{
    return loop->kind == N_FOR && calls(loop->kids[HEAD], PY_RANGE) && loop->kids[HEAD]->count < 4;
}

/* `range(i)` and `range(i + 1, n)` are empty for some `i`, and a peeled loop would stop there. */
static bool is_triangular(const Node *loop)
{
    for (const Node *outer = loop->parent; outer && counts_by_ones(loop); outer = outer->parent) {
        const Symbol *index = counts_by_ones(outer) ? outer->kids[TARGET]->symbol : NULL;
        each_node(node, tree_of(loop), loop->kids[HEAD])
            if (index && node->kind == N_NAME && node->symbol == index)
                return true;
    }
    return false;
}

void note_retyping(Kernel *self, const Node *loop, State head)
{
    vec_each(binding, self->current->state.bindings) {
        Variable *variable = binding->variable;
        const Binding *old = binding_in(&head, variable);
        bool is_retyped = old && !can_join(old->type, binding->type);
        if (variable->place && (!old || old->may_be_entry))
            is_retyped |= !can_join(variable->place->entry, binding->type);
        if (is_retyped && !variable->retyped.loop && !is_triangular(loop))
            variable->retyped = (Peeling){loop, self->current->notes->loop};
    }
}

State copy_state(Kernel *self, State state)
{
    State copy = {.is_dead = state.is_dead};

    vec_each(binding, state.bindings)
        vec_push(self->arena, &copy.bindings, *binding);
    return copy;
}

bool join_states(Kernel *self, State *into, State other, bool widens)
{
    bool has_grown = false;

    if (other.is_dead || into->is_dead) {
        *into = other.is_dead ? *into : copy_state(self, other);
        return !other.is_dead;
    }
    vec_each(mine, into->bindings) {
        const Binding *theirs = binding_in(&other, mine->variable);
        Binding old = *mine;
        mine->may_be_entry |= !theirs || theirs->may_be_entry;
        if (theirs)
            mine->type = (widens ? widen_type : join_types)(&self->lattice, old.type, theirs->type);
        has_grown |= old.may_be_entry != mine->may_be_entry || !types_equal(old.type, mine->type);
    }
    vec_each(theirs, other.bindings)
        if (!binding_in(into, theirs->variable)) {
            vec_push(self->arena, &into->bindings, (Binding){theirs->variable, theirs->type, true});
            has_grown = true;
        }
    return has_grown;
}
