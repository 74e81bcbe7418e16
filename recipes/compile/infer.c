/* Runs inference until what lists and cells hold is settled, and keeps its notes. */
#include "recipes/compile/kernel.h"
#include "rewrite/engine/proposal.h"

enum { MAX_ROUNDS = 40, MAX_PEELINGS = 6 };

Type reject(Kernel *self, const Node *culprit, const char *format, ...)
{
    if (!self->obstacle.culprit) {
        const char *does;
        FORMAT_ARGUMENTS(self->arena, format, does);
        self->obstacle.culprit = culprit ? culprit : self->first;
        self->obstacle.does = does;
    }
    return (Type){.form = T_NOTHING};
}

/* An operand of no type has been rejected already, or may get one in a later round. */
Type reject_operand(Kernel *self, const Node *user, const Node *operand)
{
    Type type = type_at(self, operand);

    if (type.form == T_NOTHING)
        return type;
    if (user == operand)
        return reject(self, user, "uses `%s`, which is %s", brief_text(user),
                      type_phrase(self->arena, type));
    return reject(self, user, "has `%s`, where `%s` is %s", brief_text(user), brief_text(operand),
                  type_phrase(self->arena, type));
}

Note *note_in(const Instance *instance, const Node *node)
{
    return &instance->notes->nodes[node->id - instance->first_id];
}

Note *note_of(const Kernel *self, const Node *node)
{
    return note_in(self->current, node);
}

Type type_at(const Kernel *self, const Node *node)
{
    return note_of(self, node)->type;
}

void set_form(Kernel *self, const Node *node, const char *format, ...)
{
    const char *form;
    FORMAT_ARGUMENTS(self->arena, format, form);
    note_of(self, node)->form = form;
}

void add_argument(Kernel *self, const Node *node, const Node *argument)
{
    vec_push(self->arena, &note_of(self, node)->arguments, (Node *)argument);
}

void wrap_node(Kernel *self, const Node *node, const char *format, ...)
{
    const char *wrap;
    FORMAT_ARGUMENTS(self->arena, format, wrap);
    Note *note = note_of(self, node);
    const char *hole = strstr(wrap, "{}");

    note->wrap = note->wrap ? text_format(self->arena, "%.*s%s%s", (int)(hole - wrap), wrap,
                                          note->wrap, hole + 2)
                            : wrap;
}

const char *cast_name(Arena *arena, Dtypes storage)
{
    switch (storage) {
    case DT_BOOL:
        return "@bool";
    case DT_INT64:
        return "$int64";
    case DT_FLOAT64:
        return "@float";
    case DT_COMPLEX128:
        return "@complex";
    default:
        return text_format(arena, "$%s", dtype_name(storage));
    }
}

void convert_node(Kernel *self, const Node *node, Type wanted)
{
    Note *note = note_of(self, node);
    Dtypes storage = storage_of(wanted.dtypes);
    int64_t value;

    if (note->type.form == T_NOTHING || wanted.form == T_NOTHING ||
        is_always_stored_as(note->type, wanted))
        return;
    if (note->type.form == T_NUMBER && wanted.form == T_NUMBER) {
        if (storage & (DT_FLOAT | DT_COMPLEX))
            require_exact(self, node);
        if (storage == DT_FLOAT64 && !note->wrap && node_integer(tree_of(node), node, &value))
            set_form(self, node, value < 0 ? "(%lld.0)" : "%lld.0", (long long)value);
        else
            wrap_node(self, node, "%s({})", cast_name(self->arena, storage));
    } else if (node->kind == N_TUPLE && wanted.form == T_TUPLE && wanted.count == node->count) {
        for (uint32_t i = 0; i < node->count; i++)
            convert_node(self, node->kids[i], wanted.parts[i]);
    } else if (!is_stored_alike(note->type, wanted)) {
        reject(self, node, "has `%s`, whose type is not that of the values beside it",
               brief_text(node));
    }
}

List *list_made_at(Kernel *self, const Node *node)
{
    List **slot = &self->current->notes->lists[node->id - self->current->first_id];

    if (!*slot)
        *slot = arena_one(self->arena, List);
    return list_of(list_type(*slot));
}

void note_write(Kernel *self, Type array)
{
    if (array.is_fixed)
        reject(self, NULL, "starts a loop that may store into a diagonal, which is read-only");
    self->written |= array.origins;
    self->effects += array.is_foreign;
    self->writes += array.is_foreign;
}

Notes *new_notes(Kernel *self, const Instance *instance)
{
    size_t count = instance->last_id - instance->first_id + 1;
    Notes notes = {.nodes = arena_array(self->arena, Note, count),
                   arena_array(self->arena, List *, count)};

    return arena_copy(self->arena, &notes, sizeof notes);
}

void clear_notes(const Instance *instance)
{
    memset(instance->notes->nodes, 0, (instance->last_id - instance->first_id + 1) * sizeof(Note));
}

Instance *new_instance(Kernel *self, const Node *function, const Node *first, const Node *last)
{
    Instance *instance = arena_one(self->arena, Instance);

    *instance = (Instance){.function = function,
                           .first_id = first->id,
                           .last_id = last->last_id,
                           .frame = function ? scope_inside(function) : frame_of(first)};
    instance->notes = new_notes(self, instance);
    vec_push(self->arena, &self->instances, instance);
    return instance;
}

static void deduce_round(Kernel *self)
{
    Instance *top = self->current = self->top;

    self->round++;
    self->lattice.has_grown = self->rounds_differently = false;
    self->obstacle.culprit = self->obstacle.remedy.loop = NULL;
    self->written = 0;
    self->printings.count = 0;
    vec_each(place, self->places) {
        (*place)->is_given = (*place)->is_checked = (*place)->is_result = false;
        (*place)->result = (Type){.form = T_NOTHING};
    }
    clear_notes(top);
    top->variables.count = top->names.count = 0;
    top->state = (State){0};
    top->result = (Type){.form = T_NOTHING};
    deduce_statements(self, self->first, self->last);
    if (!top->state.is_dead && self->returns)
        reject(self, self->last, "may end the function with no value, where others return one");
    else if (!top->state.is_dead)
        deduce_results(self, self->first);
    else if (!self->returns)
        reject(self, self->first, "starts a loop that never ends");
    check_results(self);
}

static void deduce_rounds(Kernel *self)
{
    self->lattice.arena = self->arena;
    self->top = new_instance(self, NULL, self->first, self->last);
    do
        deduce_round(self);
    while (self->lattice.has_grown && self->round < MAX_ROUNDS);
    if (self->lattice.has_grown)
        reject(self, self->first, "starts a loop whose types never settle");
}

/* False if it has been tried. The loops within may have needed peeling only for want of this. */
static bool add_peeling(Arena *arena, PeelingList *peelings, Peeling added)
{
    PeelingList kept = {0};

    vec_each(old, *peelings) {
        if (old->loop == added.loop && old->outer == added.outer)
            return false;
        if (old->outer != added.outer || tree_of(old->loop) != tree_of(added.loop) ||
            !node_contains(added.loop, old->loop))
            vec_push(arena, &kept, *old);
    }
    vec_push(arena, &kept, added);
    *peelings = kept;
    return true;
}

bool deduce_kernel(Kernel *self)
{
    Kernel start = *self;

    deduce_rounds(self);
    for (int tries = 0; tries < MAX_PEELINGS && self->obstacle.remedy.loop &&
                        add_peeling(self->arena, &start.peelings, self->obstacle.remedy);
         tries++) {
        *self = start;
        deduce_rounds(self);
    }
    return !self->obstacle.culprit;
}
