/* Where the value of each kind of expression lives. */
#include "rewrite/analysis/location/parts.h"

#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/sharing.h"

#include <string.h>

/* `bound` is what its bindings in this tree have been given. */
static Location global_value(LocationAnalysis *self, Node *name, Location bound)
{
    /* Another file may have set it by the time that a function runs. */
    bool is_later = is_in_function(self) || frame_of(name)->parent || !name->symbol;
    Location value = location_join(
        self->arena, bound,
        cell_get(self, is_later ? CELL_GLOBAL : CELL_ALTERED, self->stem, name->name));

    if (is_in_function(self) && location_has(value, H_FOREIGN | H_HOST | H_DEVICE))
        vec_push(self->arena, &self->globals_read, name);
    return value;
}

static Location name_value(LocationAnalysis *self, Node *name)
{
    if (!name->symbol)
        return self->is_partial && map_get(&self->file->globals, name->name)
                   ? global_value(self, name, (Location){0})
                   : unbound_value(self, name);
    const char *helper = helper_named_by(name);
    if (text_equal(helper, "helper._random"))
        return location_kind(H_GENERATOR);
    if (helper)
        return location_named(self->arena, NAMES_HELPER, helper + strlen("helper._"));
    Location value = variable_value(self, name);
    return name->symbol->scope->parent ? value : global_value(self, name, value);
}

static Location lengths_of(Arena *arena, Shape shape)
{
    Location *lengths = arena_array(arena, Location, (size_t)shape.rank);

    for (int i = 0; i < shape.rank; i++)
        lengths[i] = location_kind(H_NUMBER);
    return shape.rank ? location_tuple(arena, lengths, (size_t)shape.rank)
                      : location_container(arena, H_TUPLE, location_kind(H_NUMBER));
}

static Location array_attribute(const LocationAnalysis *self, const Node *node, Location owner)
{
    unsigned traits = member_traits(node->name);
    Location view = location_kind(owner.kinds & (H_DEVICE | H_HOST | H_NUMBER | H_UNKNOWN));

    if (traits & MEMBER_DESCRIBES) {
        Value value = interpreted_attribute(self, node);
        return value.kinds == K_TUPLE ? lengths_of(self->arena, value.items)
                                      : location_kind(value.kinds == K_INT ? H_NUMBER : H_INERT);
    }
    view.shape = owner.shape && text_equal(node->name, "flat") ? shape_of_rank(1) : owner.shape;
    return view;
}

static Location attribute_value(LocationAnalysis *self, Node *node)
{
    Arena *arena = self->arena;
    Location owner = follow_expression(self, node->kids[0]),
             value = location_kind(owner.kinds & H_INERT);
    bool of_array = is_array_member(node->name);

    vec_each(name, owner.names)
        value = location_join(arena, value, member_of(self, *name, node->name));
    if (of_array && owner.kinds & (H_DEVICE | H_HOST | H_NUMBER | H_UNKNOWN))
        value = location_join(arena, value, array_attribute(self, node, owner));
    else if (owner.kinds & H_UNKNOWN || (owner.kinds & (H_DEVICE | H_TUPLE) && !owner.library))
        value.kinds |= H_UNKNOWN;
    if (owner.kinds & (H_INSTANCE | H_UNKNOWN))
        value = location_join(arena, value, cell_get(self, CELL_ATTRIBUTE, NULL, node->name));
    if (owner.kinds & H_FOREIGN && !(of_array && owner.kinds & H_DEVICE))
        value = location_join(
            arena, value,
            location_foreign(foreign_attribute(owner.kinds, node->name), owner.library));
    return value;
}

static Location container_part(const LocationAnalysis *self, const Node *subscript, Location owner)
{
    const Node *index = subscript->kids[1];
    int64_t place;

    if (index->kind == N_SLICE)
        return (Location){.kinds = owner.kinds & H_CONTAINER, .item = owner.item};
    if (node_integer(self->module->tree, index, &place) && place >= 0 &&
        (size_t)place < owner.part_count)
        return owner.parts[place];
    return owner.item ? *owner.item : (Location){0};
}

static bool picks_one(const Node *subscript)
{
    each_child(index, subscript, 1)
        if (index->kind == N_SLICE || index->kind == N_ELLIPSIS || index->kind == N_NONE)
            return false;
    return true;
}

static Location foreign_part(LocationAnalysis *self, const Node *subscript, Location owner)
{
    Location key = location_at(self, subscript->kids[1]);
    unsigned kinds = owner.kinds & (H_FOREIGN | H_HOST);
    bool by_name = subscript->count == 2 && key.kinds & (H_TEXT | H_UNKNOWN | H_INERT) &&
                   subscript->kids[1]->kind != N_SLICE && subscript->kids[1]->kind != N_ELLIPSIS;

    if (owner.kinds & H_DEVICE && !(key.kinds & H_TEXT))
        return (Location){0};
    self->nodes[subscript->id].library = owner.library ? owner.library : "NumPy";
    if (owner.kinds & H_CELLS && !(owner.kinds & H_FOREIGN) && picks_one(subscript))
        return location_kind(node_is(subscript->parent, N_SUBSCRIPT) &&
                                     subscript->parent->kids[0] == subscript
                                 ? H_HOST | H_CELLS
                                 : H_NUMBER);
    if (kinds & H_STORE && !by_name)
        kinds = H_RESULT;
    return location_foreign(kinds, owner.library);
}

static Location joined_indices(const LocationAnalysis *self, const Node *subscript)
{
    Location all = {0};

    each_child(index, subscript, 1)
        all = location_join(self->arena, all, location_at(self, index));
    return all;
}

static Location subscript_value(LocationAnalysis *self, Node *node)
{
    Arena *arena = self->arena;

    each_child(child, node, 0)
        follow_expression(self, child);
    Location owner = location_at(self, node->kids[0]);
    Location value = location_kind(owner.kinds & (H_TEXT | H_INERT | H_UNKNOWN));
    const char *dotted = location_name(owner, NAMES_TARGET);
    const char *on_host = location_name(owner, NAMES_NUMPY);

    if (node->count < 2)
        return value;
    if (dotted && is_numpys_at(self, node->kids[0], dotted))
        on_host = dotted;
    if (on_host && numpy_role(on_host) == ROLE_ARRAY_WORK)
        return foreign_part(self, node, location_foreign(H_RESULT, "NumPy"));
    if (node->count > 2 && text_equal(dotted ? dotted : on_host, "numpy.s_"))
        return location_container(arena, H_TUPLE, joined_indices(self, node));
    if (owner.kinds & H_NAMED)
        return dotted && !on_host ? location_device(&SOME_AXES) : location_kind(H_INERT);
    if (owner.kinds & H_INSTANCE)
        value.kinds |= H_UNKNOWN;
    if (owner.kinds & H_DEVICE && !location_only(location_at(self, node->kids[1]), H_TEXT))
        value = location_join(arena, value, location_device(subscript_shape(self, node)));
    if (owner.kinds & H_CONTAINER)
        value = location_join(arena, value, container_part(self, node, owner));
    if (owner.kinds & (H_FOREIGN | H_HOST))
        value = location_join(arena, value, foreign_part(self, node, owner));
    return value;
}

static bool has_own_arithmetic(Location value)
{
    return value.kinds & (H_TABLE | H_SPARSE | H_SINK) && !(value.kinds & H_DEVICE);
}

static Location foreign_arithmetic(LocationAnalysis *self, const Node *operation, Location own,
                                   Location other)
{
    unsigned kinds = own.kinds & (H_TABLE | H_SPARSE | H_SINK);

    self->nodes[operation->id].library = own.library;
    if (other.kinds & (H_DEVICE | H_UNKNOWN | H_HOST | H_RESULT) && !location_has_rank(other, 0)) {
        if (kinds & H_SPARSE)
            kinds = operation->kind != N_CALL && operation->op == OP_DIVIDE ? H_SPARSE : H_RESULT;
        else if (kinds & H_TABLE)
            kinds |= H_RESULT;
    }
    return location_foreign(kinds, own.library);
}

static bool may_be_sequence(Location value)
{
    return value.kinds & (H_LIST | H_TUPLE | H_TEXT);
}

Location follow_arithmetic(LocationAnalysis *self, Node *operation, Location left, Location right)
{
    unsigned both = left.kinds | right.kinds, plain = H_NUMBER | H_NAMED | H_INERT;
    Location value = {0};

    self->nodes[operation->id].library = NULL;
    if (has_own_arithmetic(left))
        return foreign_arithmetic(self, operation, left, right);
    if (has_own_arithmetic(right))
        return foreign_arithmetic(self, operation, right, left);
    if (!left.kinds || !right.kinds)
        return value;
    if (location_only(left, H_TEXT) || location_only(right, H_TEXT))
        return location_kind(operation->kind == N_COMPARE ? H_NUMBER : H_TEXT);
    Operator op = operation->kind == N_CALL ? OP_MATMUL : operation->op;
    if (both & H_DEVICE)
        value = location_device(operation_shape(self->arena, op, left, right));
    if (left.kinds == H_DEVICE || right.kinds == H_DEVICE)
        return value;
    if (left.kinds & plain && right.kinds & plain)
        value.kinds |= both & H_INERT ? H_INERT : H_NUMBER;
    value.kinds |= both & (H_INSTANCE | H_UNKNOWN) ? H_UNKNOWN : 0;
    value.kinds |= both & (H_HOST | H_RESULT) && !(both & H_DEVICE) ? H_HOST : 0;
    if (may_be_sequence(left) || may_be_sequence(right)) {
        Location items = location_join(self->arena, left, right);
        value = location_join(
            self->arena, value,
            (Location){.kinds = both & (H_LIST | H_TUPLE | H_TEXT), .item = items.item});
    }
    return value;
}

static Location operation_value(LocationAnalysis *self, Node *node)
{
    Location value = follow_expression(self, node->kids[0]);

    each_child(operand, node, 1)
        value = follow_arithmetic(self, node, value, follow_expression(self, operand));
    if (node->kind == N_COMPARE && node->op >= OP_IN) {
        self->nodes[node->id].library = NULL;
        return location_kind(H_NUMBER);
    }
    return value;
}

static bool is_pair(const Node *node)
{
    return node->kind == N_MAPPING && node->count == 2 && *text_of(node) != '{';
}

/* What one entry of a display adds to its items. */
static Location entry_value(LocationAnalysis *self, Node *entry)
{
    if (is_pair(entry)) {
        follow_expression(self, entry->kids[0]);
        return follow_expression(self, entry->kids[1]);
    }
    Location value = follow_expression(self, entry);
    if (entry->kind == N_KEYWORD)
        return value.item ? *value.item : location_kind(value.kinds & H_UNKNOWN);
    return entry->kind == N_STARRED ? location_item(self->arena, value) : value;
}

static Location display_value(LocationAnalysis *self, const Node *node)
{
    Location *parts = arena_array(self->arena, Location, node->kind == N_TUPLE ? node->count : 0);
    Location item = {0};
    unsigned kind = node->kind == N_LIST ? H_LIST : node->kind == N_TUPLE ? H_TUPLE : H_DICT;
    bool by_place = node->kind == N_TUPLE;

    for (uint32_t i = 0; i < node->count; i++) {
        Node *entry = node->kids[i];
        Location value = entry_value(self, entry);
        item = location_join(self->arena, item, value);
        by_place &= entry->kind != N_STARRED;
        if (by_place)
            parts[i] = value;
        if (kind == H_DICT && !is_pair(entry) && entry->kind != N_KEYWORD)
            kind = H_ITERABLE;
    }
    return by_place ? location_tuple(self->arena, parts, node->count)
                    : location_container(self->arena, kind, item);
}

static Location comprehension_value(LocationAnalysis *self, const Node *node)
{
    unsigned kind = is_pair(node->kids[0]) ? H_DICT : *text_of(node) == '[' ? H_LIST : H_ITERABLE;

    each_child(part, node, 1) {
        if (part->kind == N_CLAUSE)
            bind_target(self, part->kids[1],
                        location_item(self->arena, follow_expression(self, part->kids[0])));
        else
            follow_expression(self, part);
    }
    return location_container(self->arena, kind, entry_value(self, node->kids[0]));
}

static Location children_value(LocationAnalysis *self, const Node *node)
{
    Location value = {0};

    each_child(child, node, 0) {
        if (child->flags & IS_STORE && child->kind == N_NAME) {
            bind_target(self, child, node->kind == N_WALRUS ? value : location_kind(H_UNKNOWN));
            continue;
        }
        Location own = follow_expression(self, child);
        if (node->kind != N_CHOICE || child != node->kids[1])
            value = location_join(self->arena, value, own);
    }
    return value;
}

static Location yield_value(LocationAnalysis *self, const Node *node)
{
    const Scope *frame = frame_of(node);
    Location item = children_value(self, node);

    if (text_starts_with(text_of(node), "yield from"))
        item = location_item(self->arena, item);
    if (frame->parent && *text_of(node) == 'y')
        cell_add(self, CELL_RESULT, definition_id(self, frame->node), NULL,
                 location_container(self->arena, H_ITERABLE, item));
    return location_kind(H_UNKNOWN);
}

static unsigned fixed_kind(NodeKind kind)
{
    if (kind == N_STRING)
        return H_TEXT;
    if (kind == N_NONE)
        return H_NONE;
    if (kind == N_SLICE || kind == N_ELLIPSIS)
        return H_INERT;
    return kind == N_NOT || (kind >= N_INT && kind <= N_FALSE) ? H_NUMBER : H_UNKNOWN;
}

static Location own_value(LocationAnalysis *self, Node *node)
{
    switch (node->kind) {
    case N_NAME:
        return name_value(self, node);
    case N_ATTRIBUTE:
        return attribute_value(self, node);
    case N_SUBSCRIPT:
        return subscript_value(self, node);
    case N_CALL:
        return follow_call(self, node);
    case N_BINARY:
    case N_UNARY:
    case N_COMPARE:
        return operation_value(self, node);
    case N_TUPLE:
    case N_LIST:
    case N_MAPPING:
        return display_value(self, node);
    case N_COMPREHENSION:
        return comprehension_value(self, node);
    case N_LAMBDA:
        return follow_function(self, node);
    case N_YIELD:
        return yield_value(self, node);
    case N_KEYWORD:
    case N_STARRED:
    case N_LOGICAL:
    case N_CHOICE:
    case N_WALRUS:
        return children_value(self, node);
    default:
        children_value(self, node);
        return location_kind(fixed_kind(node->kind));
    }
}

/* It stays a result too, since a conversion hands back whatever is not an array. */
Location once_converted(Arena *arena, Location value)
{
    if (value.kinds & H_CONTAINER && value.item) {
        Location whole = location_container(arena, value.kinds, once_converted(arena, *value.item));
        /* What may as well be a container is not taken for a scalar. */
        whole.shape = value.shape ? &SOME_AXES : NULL;
        return whole;
    }
    if (!(value.kinds & (H_RESULT | H_HOST)))
        return value;
    value.kinds &= ~(unsigned)H_HOST;
    return location_join(arena, value, location_device(&ANY_SHAPE));
}

/* Whether a host library's result starts here, and is not just passed along. */
static bool is_source(const LocationAnalysis *self, const Node *node, Location value)
{
    if (!(value.kinds & H_RESULT) || node->flags & IS_STORE ||
        is_converter_call(node->parent, TO_DEVICE))
        return false;
    if (node->kind == N_ATTRIBUTE)
        return location_at(self, node->kids[0]).kinds & H_FOREIGN;
    return self->nodes[node->id].library != NULL;
}

/* No later pass will find it among the project's attributes. */
static bool is_method_of_data(const LocationAnalysis *self, const Node *node)
{
    return node->kind == N_ATTRIBUTE && node->parent->kind == N_CALL &&
           node->parent->kids[0] == node &&
           location_only(location_at(self, node->kids[0]),
                         ~(unsigned)(H_NAMED | H_INSTANCE | H_UNKNOWN | H_NONE));
}

bool turns_axes(const Node *view)
{
    const Api *row = api_namesake(view->kind == N_CALL ? view->kids[0]->name : NULL);

    if (view->kind == N_SUBSCRIPT)
        each_child(index, view, 1)
            if (index->kind == N_NONE || text_equal(index->name, "newaxis"))
                return true;
    return (view->kind == N_ATTRIBUTE && member_traits(view->name) & MEMBER_TRANSPOSES) ||
           row->traits & FN_TRANSPOSES || row->id == NP_RESHAPE || row->id == NP_EXPAND_DIMS ||
           (row->id == NP_EINSUM && view->count == 3);
}

/* Only cuPyNumeric minds. A view of a new array is the one way to that. */
static bool is_turned_view(const LocationAnalysis *self, const Node *node, Location value)
{
    if (self->target != TARGET_CUPYNUMERIC || !(value.kinds & (H_DEVICE | H_UNKNOWN)) ||
        (node->kind != N_SUBSCRIPT && node->kind != N_ATTRIBUTE && node->kind != N_CALL))
        return false;
    const Node *source = node->kids[0];
    if (node->kind == N_CALL) {
        const Api *row = api_namesake(source->name);
        bool is_method =
            source->kind == N_ATTRIBUTE && !(location_at(self, source->kids[0]).kinds & H_NAMED);
        if (!(row->effects & SHARES))
            return false;
        source = is_method ? source->kids[0] : call_argument(node, row->id == NP_EINSUM, NULL);
    }
    return location_at(self, source).is_turned ||
           (source && source->kind != N_BINARY && source->kind != N_CALL && turns_axes(node));
}

Location follow_expression(LocationAnalysis *self, Node *node)
{
    Residency *known = &self->nodes[node->id];

    known->library = known->cupyx = NULL;
    known->moves_to_host = known->calls_back = known->fills = known->from_pylab = false;
    Location value = own_value(self, node);
    bool starts_here = is_source(self, node, value);
    if (starts_here)
        vec_push(self->arena, &self->sources, node);
    known->arrives = starts_here && awaits_array_work(self, node);
    if (known->arrives)
        value = once_converted(self->arena, value);
    if (!value.kinds && (is_method_of_data(self, node) || may_guess(self, GUESS_THE_REST)))
        value.kinds = H_UNKNOWN;
    value.is_turned |= is_turned_view(self, node, value);

    known->had_library = known->library != NULL;
    known->value = value;
    return value;
}
