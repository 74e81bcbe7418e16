/* Reading and storing the parts of arrays, lists, tuples and objects. */
#include "recipes/compile/kernel.h"

#include <math.h>

static const Type LENGTH = {.form = T_NUMBER, DT_WEAK_INT, LENGTH_SIZE};

static bool is_index(Type type)
{
    return is_number_of(type, DT_WHOLE & ~DT_UINT64);
}

static bool deduce_slice(Kernel *self, const Node *slice)
{
    unsigned effects = self->effects;
    bool holds = true;

    *note_of(self, slice) = (Note){.type = LENGTH, .is_reached = true};
    each_child(limit, slice, 0)
        if (!is_index(deduce_expression(self, limit)) && limit->kind != N_NONE) {
            reject_operand(self, slice->parent, limit);
            holds = false;
        }
    note_of(self, slice)->is_pure = effects == self->effects;
    return holds;
}

static bool is_new_axis(const Node *index)
{
    return index->kind == N_NONE || text_equal(qualified_name(index), "numpy.newaxis");
}

/* Numba checks neither the items of an array of indices nor the length of a mask. */
static bool check_gather(Kernel *self, const Node *node, const Node *index, int axis)
{
    const Node *base = node->kids[0];
    Type indices = as_array(self, index);

    if (indices.form != T_ARRAY || indices.rank != 1 || !(indices.dtypes & (DT_SIGNED | DT_BOOL)) ||
        !note_of(self, base)->is_pure) {
        reject_operand(self, node, index);
        return false;
    }
    wrap_node(self, index, "&%s({}, {b}.shape[%d])",
              indices.dtypes == DT_BOOL ? "covering" : "within", axis);
    return true;
}

typedef struct {
    Type type;
    bool is_gathered;
} Selection;

static Selection select_from_array(Kernel *self, const Node *node, Type array)
{
    int axis = 0, rank = array.rank, gathers = 0, integers = 0;
    bool is_cut = false, has_slice = false;

    each_child(index, node, 1) {
        Type type = {.form = T_NOTHING};
        if (is_new_axis(index)) {
            *note_of(self, index) =
                (Note){.type = LENGTH, "None", .is_reached = true, .is_pure = true};
            rank++, is_cut = true;
        } else if (index->kind == N_SLICE) {
            if (!deduce_slice(self, index))
                return (Selection){.type = type};
            is_cut |= has_slice || (index->count > 2 && index->kids[2]);
            has_slice = true, axis++;
        } else if (is_index(type = deduce_expression(self, index))) {
            is_cut |= has_slice;
            rank--, axis++, integers++;
        } else if (type.form == T_TUPLE && node->count == 2 && type.count &&
                   is_index(as_uniform_tuple(self, index))) {
            rank -= (int)type.count, axis += (int)type.count;
        } else if (type.form == T_NOTHING || !check_gather(self, node, index, axis++)) {
            return (Selection){.type = {.form = T_NOTHING}};
        } else {
            gathers++;
        }
    }
    /* An integer beside an array of indices moves axes about. */
    if (axis > array.rank || gathers > 1 || (gathers && integers && rank > 1) ||
        (array.is_matrix && (rank || gathers)))
        return (Selection){.type = reject(self, node, "has the subscript `%s`", brief_text(node))};
    if (gathers || !rank) {
        Type copy = array_type(array.dtypes, rank);
        copy.is_strided = copy.is_turned = rank > 1 && (has_slice || array.is_turned);
        return (Selection){.type = copy, gathers};
    }
    array.rank = rank;
    array.is_strided |= is_cut;
    array.is_turned &= rank > 1;
    return (Selection){.type = array};
}

static const char *key_of(const Kernel *self, const Node *subscript)
{
    const Node *key = subscript->kids[1];
    const char *text = subscript->count == 2 && node_is(key, N_STRING) ? text_of(key) : "";
    size_t size = 0;

    while (*text && is_word_byte(text[1 + size]))
        size++;
    return size && strchr("'\"", *text) && strlen(text) == size + 2
               ? text_format(self->arena, "'%.*s'", (int)size, text + 1)
               : NULL;
}

static Place *place_of_part(Kernel *self, const Node *node, Type owner)
{
    const char *step = node->kind == N_ATTRIBUTE ? mangled_name(node) : key_of(self, node);

    if (!step || !(owner.form == T_MEMBER || note_of(self, node->kids[0])->is_pure)) {
        reject_operand(self, node, node->kids[0]);
        return NULL;
    }
    return place_within(self, owner, step, node);
}

/* A field of the objects in a list is a list of its own. */
static Type read_field(Kernel *self, const Node *node, Place *place)
{
    if (place->entry.form != T_LIST)
        return read_place(self, node, place);
    Type item = list_of(place->entry)->item;
    add_argument(self, node, node->kids[0]);
    if (item.form == T_MEMBER || item.form == T_FUNCTION) {
        place->is_checked = true;
        set_form(self, node, "{0}");
        return item;
    }
    read_place(self, node, place);
    set_form(self, node, "{s}[{0}]");
    return item;
}

Type deduce_part(Kernel *self, const Node *node, Type owner)
{
    Place *place = place_of_part(self, node, owner);
    Type type = !place            ? (Type){.form = T_NOTHING}
                : place->is_field ? read_field(self, node, place)
                                  : read_place(self, node, place);

    if (type.form != T_FUNCTION || type.place != place)
        return type;
    const char *kind = place->kinds.items[place->kinds.count - 1] + place->is_field;
    if (!text_starts_with(kind, "def")) {
        type.parts = arena_copy(self->arena, &owner, sizeof owner);
        type.count = 1;
    }
    return text_starts_with(kind, "property") ? deduce_invocation(self, node, type) : type;
}

static Type item_of_tuple(Kernel *self, const Node *node, Type tuple)
{
    int64_t place, count = (int64_t)tuple.count;

    if (node_integer(tree_of(node), node->kids[1], &place) && place >= -count && place < count)
        return tuple.parts[(place + count) % count];
    return as_uniform_tuple(self, node->kids[0]);
}

Type deduce_subscript(Kernel *self, const Node *node)
{
    const Node *index = node->kids[1];
    Type base = deduce_expression(self, node->kids[0]);

    if (base.form == T_ARRAY)
        return select_from_array(self, node, base).type;
    if (is_dict(self, node->kids[0]) && !key_of(self, node)) {
        Type values = deduce_lookup(self, node);
        return values.form == T_LIST ? list_of(values)->item : values;
    }
    if (base.form == T_OBJECT || base.form == T_MEMBER)
        return deduce_part(self, node, base);
    if (node->flags & IS_TUPLE_INDEX ||
        (base.form != T_LIST && base.form != T_TUPLE && base.form != T_TEXT))
        return reject_operand(self, node, node->kids[0]);
    if (base.form == T_LIST)
        note_list_read(self, base);
    if (index->kind == N_SLICE && base.form != T_TUPLE) {
        if (!deduce_slice(self, index))
            return (Type){.form = T_NOTHING};
        return base.form == T_LIST ? copy_of_list(self, node, base) : (Type){.form = T_TEXT};
    }
    if (index->kind == N_SLICE)
        return reject(self, node, "slices a tuple");
    if (!is_index(deduce_expression(self, index)))
        return reject_operand(self, node, index);
    return base.form == T_LIST    ? list_of(base)->item
           : base.form == T_TUPLE ? item_of_tuple(self, node, base)
                                  : (Type){.form = T_TEXT};
}

Type deduce_attribute(Kernel *self, const Node *node)
{
    Type owner = deduce_expression(self, node->kids[0]);
    unsigned traits = member_traits(node->name);

    if (owner.form == T_OBJECT || owner.form == T_MEMBER)
        return deduce_part(self, node, owner);
    if (traits & MEMBER_PART && is_number_of(owner, DT_IMAGINARY))
        return number_type(dtype_real(owner.dtypes), 0);
    if (owner.form != T_ARRAY)
        return reject_operand(self, node, node->kids[0]);
    if (text_equal(node->name, "shape"))
        return shape_type(self->arena, owner);
    if (traits & MEMBER_COUNTS && !(traits & MEMBER_LAYOUT))
        return LENGTH;
    if (owner.is_matrix && owner.dtypes == DT_FLOAT64 && text_equal(node->name, "I")) {
        add_argument(self, node, node->kids[0]);
        set_form(self, node, "$ascontiguousarray($linalg.inv({0}))");
        self->rounds_differently = true;
        return array_type(DT_FLOAT64, 2);
    }
    if (text_equal(node->name, "T")) {
        owner.is_turned = owner.rank > 1;
        owner.is_strided |= owner.is_turned;
        return owner;
    }
    if (!(traits & MEMBER_PART) || owner.dtypes != DT_COMPLEX128)
        return reject(self, node, "uses `%s`, which compiled code cannot", brief_text(node));
    owner.dtypes = DT_FLOAT64;
    owner.is_strided = true;
    return owner;
}

static void range_of(Dtypes dtype, double *low, double *high)
{
    int bits = dtype & (DT_INT8 | DT_UINT8)     ? 8
               : dtype & (DT_INT16 | DT_UINT16) ? 16
               : dtype & (DT_INT32 | DT_UINT32) ? 32
                                                : 62;

    *low = dtype & DT_UNSIGNED ? 0 : -exp2(bits - 1);
    *high = exp2(bits - !(dtype & DT_UNSIGNED)) - (bits < 62);
}

void require_storable(Kernel *self, const Node *where, const Node *source, Type value, Dtypes dtype)
{
    bool is_cut = dtype & DT_INTEGER && value.dtypes & DT_FRACTIONAL;
    bool may_overflow = dtype & DT_INTEGER & DT_NARROW && value.dtypes & ~(dtype | DT_TRUTH);
    double low, high;
    int64_t literal;

    range_of(dtype, &low, &high);
    if (source && node_integer(tree_of(source), source, &literal) && low <= (double)literal &&
        (double)literal <= high)
        return;
    if ((value.dtypes & DT_IMAGINARY && !(dtype & DT_COMPLEX)) ||
        (value.form == T_ARRAY ? is_cut && (!source || source->kind == N_UPDATE)
                               : (is_cut || may_overflow) && !source))
        reject(self, where, "stores %s in an array of %s", type_phrase(self->arena, value),
               dtype_name(dtype));
    if (value.form == T_ARRAY && is_cut && source)
        wrap_node(self, source, "&all_ranged({}, %.0f, %.0f)", fmax(low, -EXACT_SIZE),
                  fmin(high, EXACT_SIZE));
    if (value.form != T_NUMBER || !source)
        return;
    if (is_cut)
        wrap_node(self, source, "&whole({})");
    if (may_overflow)
        wrap_node(self, source, "&ranged({}, %.0f, %.0f)", low, high);
}

/* What makes a list; or `row = []`, and later in the same block the one statement that puts it in
 * another list. */
static bool is_new_list(const Instance *instance, const Node *source)
{
    if (!source || source->id < instance->first_id)
        return false;
    if (source->kind != N_NAME)
        return instance->notes->lists[source->id - instance->first_id];
    NodeList bindings = bindings_of(source);
    const Node *made = bindings.count == 1 ? bindings.items[0]->parent : NULL;
    if (!node_is(made, N_ASSIGN) || made->count != 2 || made->kids[0]->kind == N_NAME ||
        made->parent != node_statement((Node *)source)->parent ||
        !is_new_list(instance, made->kids[0]))
        return false;
    NodeList reads = reads_of(bindings.items[0]);
    vec_each(read, reads) {
        const Node *user = (*read)->parent;
        if (*read != source && user->kind != N_SUBSCRIPT && user->kind != N_ATTRIBUTE &&
            !(user->kind == N_CALL && function_row_of(user)->id))
            return false;
    }
    return source->scope == source->scope->frame;
}

void put_in_list(Kernel *self, List *list, Type value, const Node *source)
{
    add_list_item(&self->lattice, list, value);
    if (value.form == T_LIST && !is_new_list(self->current, source))
        raise_flag(&self->lattice, &list_of(value)->is_shared);
    if (list_of(list_type(list))->item.form == T_MIXED)
        reject(self, source, "puts %s in a list that cannot hold it",
               type_phrase(self->arena, value));
}

Type copy_of_list(Kernel *self, const Node *node, Type source)
{
    note_list_read(self, source);
    if (list_of(source)->item.form != T_NOTHING)
        put_in_list(self, list_made_at(self, node), list_of(source)->item, NULL);
    if (list_made_at(self, node)->item.form != T_NOTHING)
        add_list_item(&self->lattice, list_of(source), list_made_at(self, node)->item);
    return list_type(list_made_at(self, node));
}

Type new_list_of(Kernel *self, const Node *node, Type item)
{
    put_in_list(self, list_made_at(self, node), item, NULL);
    List *list = list_made_at(self, node);
    if (item.form != T_NOTHING &&
        (!is_stored_alike(item, list->item) || item.is_strided != list->item.is_strided))
        return reject(self, node, "makes a list whose items change their type");
    return list_type(list);
}

static void store_in_list(Kernel *self, List *list, Type value, const Node *source)
{
    raise_flag(&self->lattice, &list->is_changed);
    put_in_list(self, list, value, source);
    self->effects++;
}

static void store_in_array(Kernel *self, const Node *target, Type array, Type value,
                           const Node *source)
{
    Selection selection = select_from_array(self, target, array);

    if (source && source->kind != N_UPDATE && (value.form == T_LIST || value.form == T_TUPLE)) {
        double low, high;
        value = as_array(self, source);
        range_of(array.dtypes, &low, &high);
        /* NumPy checks Python's integers, where it would wrap those of an array. */
        if (array.dtypes & DT_NARROW & DT_INTEGER)
            wrap_node(self, source, "&all_ranged({}, %.0f, %.0f)", low, high);
    }
    if (selection.type.form == T_NOTHING || value.form == T_NOTHING)
        return;
    if ((value.form != T_NUMBER && value.form != T_ARRAY) || value.rank > selection.type.rank ||
        (selection.is_gathered && value.form == T_ARRAY && (value.origins || value.is_foreign)))
        reject(self, target, "stores %s in `%s`", type_phrase(self->arena, value),
               brief_text(target));
    require_storable(self, target, source, value, array.dtypes);
    note_write(self, array);
}

static void store_in_object(Kernel *self, const Node *target, Type owner, Type value,
                            const Node *source)
{
    Place *place = place_of_part(self, target, owner);

    /* Python may spell the name otherwise than the source does. */
    if (place && !place->kinds.count && !bytes_are_ascii(bytes_of(place->path)))
        reject(self, target, "assigns to `%s`, which the RUN did not show", brief_text(target));
    if (place && !place->is_field) {
        write_variable(self, target, variable_for(self, NULL, place), value);
    } else if (place && read_field(self, target, place).form > T_NOTHING) {
        if (value.form == T_LIST || value.form >= T_MEMBER)
            reject(self, target, "assigns %s to `%s`", type_phrase(self->arena, value),
                   brief_text(target));
        store_in_list(self, list_of(place->entry), value, source);
    }
}

void deduce_part_store(Kernel *self, const Node *target, Type value, const Node *source)
{
    Type base = deduce_expression(self, target->kids[0]);
    const Node *index = target->kind == N_SUBSCRIPT ? target->kids[1] : NULL;

    if (target->kind == N_SUBSCRIPT && is_dict(self, target->kids[0]) && !key_of(self, target)) {
        Type values = deduce_lookup(self, target);
        note_of(self, target)->type = value;
        if (values.form == T_LIST)
            store_in_list(self, list_of(values), value, source);
    } else if (base.form == T_OBJECT || base.form == T_MEMBER) {
        store_in_object(self, target, base, value, source);
    } else if (index && base.form == T_ARRAY) {
        store_in_array(self, target, base, value, source);
    } else if (!index || base.form != T_LIST || target->count != 2 || index->kind == N_SLICE) {
        reject_operand(self, target, target->kids[0]);
    } else if (!is_index(deduce_expression(self, index))) {
        reject_operand(self, target, index);
    } else {
        note_list_read(self, base);
        store_in_list(self, list_of(base), value, source);
    }
}
