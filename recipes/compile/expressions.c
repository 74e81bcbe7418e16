/* The types of expressions, but for operators, subscripts and calls. */
#include "recipes/compile/kernel.h"
#include "rewrite/library/members.h"

#include <float.h>
#include <math.h>

static Type deduce_constant(Kernel *self, const Node *node, const char *dotted)
{
    const double *value = constant_named(dotted);

    if (text_equal(dotted, "sys.float_info.max") || text_equal(dotted, "sys.float_info.epsilon")) {
        set_form(self, node, "%.17g", text_ends_with(dotted, "max") ? DBL_MAX : DBL_EPSILON);
        return number_type(DT_WEAK_FLOAT, 0);
    }
    if (!value)
        return reject(self, node, "uses `%s`, which compiled code cannot", brief_text(node));
    set_form(self, node, "$%s", strrchr(dotted, '.') + 1);
    if (text_ends_with(dotted, ".tau"))
        set_form(self, node, "(2.0 * $pi)");
    else if (!isfinite(*value))
        set_form(self, node, isnan(*value) ? "$nan" : *value > 0 ? "$inf" : "(-$inf)");
    return number_type(DT_WEAK_FLOAT, 0);
}

bool is_library_name(const char *dotted)
{
    return dotted &&
           text_within(dotted, "numpy math cmath builtins scipy random sys itertools copy");
}

static Type deduce_name(Kernel *self, const Node *name)
{
    const Node *function = sure_function(self, name);
    Place *place = place_named(self, name);

    if (function && place) {
        place->function = function;
        place->is_checked = true;
        return (Type){.form = T_FUNCTION, .function = function};
    }
    if (place)
        return read_place(self, name, place);
    const Scope *frame = name->symbol ? name->symbol->scope->frame : NULL;
    while (frame && is_inlined_scope(frame))
        frame = frame->parent->frame;
    if (frame != self->current->frame)
        return (Type){.form = T_NOTHING};
    return read_variable(self, name, variable_for(self, name->symbol, NULL));
}

static Type deduce_integer(Kernel *self, const Node *node)
{
    int64_t value;

    if (!node_integer(tree_of(node), node, &value) || (double)value > SAFE_SIZE)
        return reject(self, node, "has an integer that is too large");
    return number_type(DT_WEAK_INT, (double)value);
}

static Type deduce_text(Kernel *self, const Node *node)
{
    const char *text = text_of(node);

    if (node->count || strpbrk(text, "\t\r\n") || !strchr("'\"", *text))
        return reject(self, node, "builds text");
    return (Type){.form = T_TEXT};
}

static Type deduce_tuple(Kernel *self, const Node *node)
{
    Type *parts = arena_array(self->arena, Type, node->count);

    for (uint32_t i = 0; i < node->count; i++)
        if (is_static_type(parts[i] = deduce_expression(self, node->kids[i])))
            return reject_operand(self, node, node->kids[i]);
    return tuple_type(self->arena, parts, node->count);
}

static Type deduce_list(Kernel *self, const Node *node)
{
    each_child(item, node, 0)
        put_in_list(self, list_made_at(self, node), deduce_expression(self, item), item);
    List *list = list_made_at(self, node);
    each_child(item, node, 0)
        convert_node(self, item, list->item);
    return list_type(list);
}

static Type deduce_comprehension(Kernel *self, const Node *node)
{
    const Node *element = node->kids[0];
    unsigned effects = self->effects;
    bool is_lazy = node->flags & IS_LAZY;
    char bracket = tree_of(node)->text.data[node->span.start];

    if (is_lazy ? !calls_any_that(node->parent, FN_CONSUMES) : bracket != '[')
        return reject(self, node, is_lazy ? "makes a generator" : "makes a set or a dict");
    each_child(part, node, 1) {
        if (part->kind == N_CLAUSE)
            deduce_store(self, part->kids[1], deduce_items(self, part->kids[0]), NULL);
        else
            deduce_test(self, part);
    }
    put_in_list(self, list_made_at(self, node), deduce_expression(self, element), element);
    List *list = list_made_at(self, node);
    convert_node(self, element, list->item);
    if (list->item.is_strided && !type_at(self, element).is_strided)
        return reject(self, node, "makes a list that holds arrays of several layouts");
    if (is_lazy && effects != self->effects)
        return reject(self, node, "has a generator that changes something");
    return list_type(list);
}

static Type deduce_either(Kernel *self, const Node *node, const Node *a, const Node *b)
{
    Type type = join_types(&self->lattice, type_at(self, a), type_at(self, b));

    if (type.form == T_MIXED || is_static_type(type))
        return reject(self, node, "chooses between %s and %s",
                      type_phrase(self->arena, type_at(self, a)),
                      type_phrase(self->arena, type_at(self, b)));
    return type;
}

static Type deduce_choice(Kernel *self, const Node *node)
{
    Truth truth = deduce_test(self, node->kids[1]);

    if (truth != MAYBE) {
        const Node *side = node->kids[truth == YES ? 0 : 2];
        set_form(self, node, "({0})");
        add_argument(self, node, side);
        return deduce_expression(self, side);
    }
    deduce_expression(self, node->kids[0]);
    deduce_expression(self, node->kids[2]);
    return deduce_either(self, node, node->kids[0], node->kids[2]);
}

static Type deduce_logical(Kernel *self, const Node *node)
{
    each_child(operand, node, 0)
        if (deduce_expression(self, operand).form != T_NUMBER)
            return reject_operand(self, node, operand);
    return deduce_either(self, node, node->kids[0], node->kids[1]);
}

/* Numba computes `a * b + f(x)` for arrays in one go, after the call. */
static Type deduce_binary(Kernel *self, const Node *node)
{
    Type left = deduce_expression(self, node->kids[0]);
    unsigned writes = self->writes;

    deduce_expression(self, node->kids[1]);
    if (left.form == T_ARRAY && writes != self->writes)
        return reject(self, node, "changes an array in the middle of an expression");
    return deduce_operation(self, node, node->op, node->kids[0], node->kids[1]);
}

static Type deduce_by_kind(Kernel *self, const Node *node)
{
    const char *dotted =
        node->kind == N_NAME || node->kind == N_ATTRIBUTE ? qualified_name(node) : NULL;

    if (is_library_name(dotted))
        return deduce_constant(self, node, dotted);
    switch (node->kind) {
    case N_NAME:
        return deduce_name(self, node);
    case N_INT:
        return deduce_integer(self, node);
    case N_FLOAT:
        return number_type(DT_WEAK_FLOAT, 0);
    case N_IMAGINARY:
        return number_type(DT_WEAK_COMPLEX, 0);
    case N_TRUE:
    case N_FALSE:
        return number_type(DT_PYTHON_BOOL, 1);
    case N_NONE:
        return (Type){.form = T_NONE};
    case N_STRING:
        return deduce_text(self, node);
    case N_TUPLE:
        return deduce_tuple(self, node);
    case N_LIST:
        return deduce_list(self, node);
    case N_COMPREHENSION:
        return deduce_comprehension(self, node);
    case N_LAMBDA:
        return (Type){.form = T_FUNCTION, .place = self->current->source, .function = node};
    case N_CHOICE:
        return deduce_choice(self, node);
    case N_LOGICAL:
        return deduce_logical(self, node);
    case N_NOT:
        deduce_test(self, node->kids[0]);
        return number_type(DT_PYTHON_BOOL, 1);
    case N_BINARY:
        return deduce_binary(self, node);
    case N_UNARY:
        return deduce_unary(self, node);
    case N_COMPARE:
        return deduce_comparison(self, node);
    case N_SUBSCRIPT:
        return deduce_subscript(self, node);
    case N_ATTRIBUTE:
        return deduce_attribute(self, node);
    case N_CALL:
        return deduce_call(self, node);
    default:
        return reject(self, node, "has `%s`, which compiled code cannot", brief_text(node));
    }
}

/* An integer that has been held as a float may have been rounded. */
static bool may_be_rounded(Type type)
{
    return may_be_number_of(type, DT_FRACTIONAL | DT_IMAGINARY) &&
           (type.size > EXACT_SIZE || (type.dtypes & DT_INT64));
}

Type deduce_expression(Kernel *self, const Node *node)
{
    unsigned effects = self->effects;

    *note_of(self, node) = (Note){.is_reached = true, .settled = MAYBE};
    Type type = deduce_by_kind(self, node);
    if (type.form == T_MIXED)
        type = reject(self, node, "has `%s`, which is of no one type that Numba has",
                      brief_text(node));
    type = type.is_letter ? spell_letter(self, node) : keep_matrix(self, node, type);
    if (type.is_matrix && !takes_matrix(node))
        type = reject(self, node, "uses `%s` in a way that compiled code cannot use an np.matrix",
                      brief_text(node));
    if (may_be_rounded(type) && node->kind != N_BINARY && node->kind != N_UNARY) {
        wrap_node(self, node, "&exact({})");
        type.size = fmin(type.size, EXACT_SIZE);
    }
    note_of(self, node)->is_pure = effects == self->effects;
    return note_of(self, node)->type = type;
}

bool can_drop(const Instance *instance, const Node *node)
{
    const Note *note = note_in(instance, node);
    bool is_key =
        node->kind == N_SUBSCRIPT && note_in(instance, node->kids[0])->type.form == T_OBJECT;

    if (note->callee || note->is_flagged)
        return false;
    if (node->kind == N_ATTRIBUTE || is_key)
        return can_drop(instance, node->kids[0]);
    return node->kind == N_LAMBDA || (node->kind >= N_NAME && node->kind <= N_NONE);
}

static Truth deduce_connective(Kernel *self, const Node *node)
{
    Truth first = deduce_test(self, node->kids[0]), decisive = node->op == OP_AND ? NO : YES;

    if (node->kind == N_NOT)
        return first == MAYBE ? MAYBE : first == YES ? NO : YES;
    if (first == decisive)
        return first;
    Truth second = deduce_test(self, node->kids[1]);
    return first == MAYBE ? MAYBE : second;
}

Truth deduce_test(Kernel *self, const Node *node)
{
    Note *note = note_of(self, node);
    unsigned effects = self->effects;

    if (node->kind == N_LOGICAL || node->kind == N_NOT) {
        *note = (Note){.type = number_type(DT_PYTHON_BOOL, 1), .is_reached = true};
        note->settled = deduce_connective(self, node);
        note->is_pure = effects == self->effects;
    } else {
        Type type = deduce_expression(self, node);
        if (node->kind == N_TRUE || node->kind == N_FALSE ||
            (type.form == T_NONE && can_drop(self->current, node)))
            note->settled = node->kind == N_TRUE ? YES : NO;
        else if (type.form == T_LIST)
            wrap_node(self, node, "(@len({}) > 0)");
        else if (type.form != T_NUMBER)
            reject_operand(self, node, node);
        if (type.form == T_LIST)
            note_list_read(self, type);
    }
    if (note->settled != MAYBE) {
        note->type = number_type(DT_PYTHON_BOOL, 1);
        set_form(self, node, note->settled == YES ? "True" : "False");
    }
    return note->settled;
}

Type as_uniform_tuple(Kernel *self, const Node *node)
{
    Type type = type_at(self, node), item = {.form = T_NOTHING};

    if (type.form == T_LIST && node->kind == N_LIST && node->count) {
        set_form(self, node, "({*},)");
        return list_of(type)->item;
    }
    for (size_t i = 0; type.form == T_TUPLE && i < type.count; i++)
        item = join_types(&self->lattice, item, type.parts[i]);
    if (item.form == T_NOTHING || item.form == T_MIXED)
        return reject_operand(self, node, node);
    Type *parts = arena_array(self->arena, Type, type.count);
    for (size_t i = 0; i < type.count; i++) {
        parts[i] = item;
        if (type.parts[i].is_strided != item.is_strided)
            return reject_operand(self, node, node);
    }
    convert_node(self, node, tuple_type(self->arena, parts, type.count));
    return item;
}

/* NumPy takes the dtype from the items that there are, so each that there may be must agree. */
static Dtypes dtype_of_items(Kernel *self, const Node *node, Type item)
{
    Dtypes kinds = 0;

    if ((node->kind != N_LIST && node->kind != N_TUPLE) || !node->count) {
        while (item.form == T_LIST || (item.form == T_TUPLE && item.count))
            item = item.form == T_LIST ? list_of(item)->item : item.parts[0];
        return promoted_kinds(item.dtypes, DT_BOOL);
    }
    each_child(part, node, 0) {
        Dtypes own = dtype_of_items(self, part, type_at(self, part));
        kinds = kinds ? dtype_promote(kinds, own) : own;
    }
    return kinds;
}

/* A variable that starts as an integer may be sure to be a float after one pass. */
static Type reject_varying(Kernel *self, const Node *node)
{
    if (!self->obstacle.culprit)
        self->obstacle.remedy = (Peeling){self->first, NULL};
    return reject(self, node, "makes an array of `%s`, whose dtype may vary", brief_text(node));
}

static Type table_of_rows(Kernel *self, const Node *node, Type row)
{
    Type leaf = row.form == T_LIST ? list_of(row)->item : row.parts[0];
    Dtypes dtype = promoted_kinds(leaf.dtypes, DT_BOOL);
    bool is_uniform = leaf.form == T_NUMBER && dtype_is_single(dtype);

    if (row.form == T_LIST)
        note_list_read(self, row);
    if (leaf.form == T_NOTHING)
        return leaf;
    for (size_t i = 0; i < row.count; i++)
        is_uniform &= promoted_kinds(row.parts[i].dtypes, DT_BOOL) == dtype && !row.parts[i].rank;
    if (!is_uniform)
        return reject_varying(self, node);
    wrap_node(self, node, "&table({})");
    return array_type(dtype, 2);
}

static Type array_of_items(Kernel *self, const Node *node, Type item, Dtypes dtype)
{
    bool is_display = node->kind == N_LIST || node->kind == N_TUPLE;
    int rank = 1;
    Type leaf = item;

    if (item.form == T_ARRAY) {
        wrap_node(self, node, "&stacked({})");
        return array_type(item.dtypes, item.rank + 1);
    }
    if (is_display && (item.form == T_LIST || item.form == T_TUPLE)) {
        each_child(row, node, 0) {
            if ((row->kind != N_LIST && row->kind != N_TUPLE) || row->count != node->kids[0]->count)
                return reject_operand(self, node, row);
            as_uniform_tuple(self, row);
        }
        leaf = item.form == T_LIST ? list_of(item)->item : item.parts[0];
        rank++;
    }
    if (!is_display && (item.form == T_LIST || (item.form == T_TUPLE && item.count)))
        return table_of_rows(self, node, item);
    dtype = dtype && !(leaf.dtypes & DT_IMAGINARY) ? dtype : dtype_of_items(self, node, item);
    if (leaf.form == T_NOTHING || !dtype)
        return (Type){.form = T_NOTHING};
    if (leaf.form != T_NUMBER || !dtype_is_single(dtype))
        return reject_varying(self, node);
    wrap_node(self, node, "$array(%s, $%s)",
              is_display            ? "{}"
              : dtype == DT_FLOAT64 ? "&listed({})"
                                    : "&some({})",
              dtype == DT_BOOL ? "bool_" : dtype_name(dtype));
    return array_type(dtype, rank);
}

Type as_array(Kernel *self, const Node *node)
{
    return as_array_of(self, node, 0);
}

Type as_array_of(Kernel *self, const Node *node, Dtypes dtype)
{
    Type type = type_at(self, node);

    if (type.form != T_LIST && type.form != T_TUPLE)
        return type;
    if (type.form == T_LIST)
        note_list_read(self, type);
    bool is_tuple = type.form == T_TUPLE || (node->kind == N_LIST && node->count);
    Type item = is_tuple ? as_uniform_tuple(self, node) : list_of(type)->item;
    return note_of(self, node)->type =
               item.form == T_NOTHING ? item : array_of_items(self, node, item, dtype);
}
