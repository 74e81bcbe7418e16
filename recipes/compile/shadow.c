/* Where Python may have any of several kinds of number, such as the 0 that a total starts from or
 * the float64 that it becomes, Numba has one type. If such a value outlives the kernel, a *shadow*
 * follows its kind: a number as in `_number_types`, or a tuple or list of them that mirrors the
 * value. Asking for a variable's shadow has it tracked, so only what leads to a result has one. */
#include "recipes/compile/writer.h"

enum {
    WIDE = DT_TRUTH | DT_WEAK_INT | DT_INT64 | DT_WEAK_FLOAT | DT_FLOAT64 | DT_WEAK_COMPLEX |
           DT_COMPLEX128
};

static int number_of_kind(Dtypes kind)
{
    static const Dtypes KINDS[] = {
        [0] = DT_PYTHON_BOOL,
        [1] = DT_BOOL,
        [2] = DT_WEAK_INT,
        [3] = DT_INT64,
        [6] = DT_WEAK_FLOAT,
        [7] = DT_FLOAT64,
        [14] = DT_WEAK_COMPLEX,
        [15] = DT_COMPLEX128,
        [16] = DT_INT8,
        DT_INT16,
        DT_INT32,
        DT_UINT8,
        DT_UINT16,
        DT_UINT32,
        DT_UINT64,
        DT_FLOAT32,
    };

    for (size_t number = 0; number < COUNT_OF(KINDS); number++)
        if (KINDS[number] == kind)
            return (int)number;
    return 0;
}

static const char *tuple_text(Writer *self, StringList parts)
{
    return text_format(self->arena, "(%s%s)", text_join(self->arena, parts, ", "),
                       parts.count == 1 ? "," : "");
}

const char *sample_kind(Writer *self, Type type)
{
    StringList parts = {0};

    if (type.form == T_LIST)
        return text_format(self->arena, is_ambiguous(type) ? "[%s][:0]" : "%s",
                           sample_kind(self, list_of(type)->item));
    for (size_t i = 0; type.form == T_TUPLE && i < type.count; i++)
        vec_push(self->arena, &parts, sample_kind(self, type.parts[i]));
    if (type.form == T_TUPLE)
        return tuple_text(self, parts);
    if (type.form == T_NUMBER)
        return text_format(self->arena, "%d", number_of_kind(type.dtypes));
    return type.is_matrix ? "-2" : "-1";
}

bool is_tracked(const Variable *variable)
{
    return variable->place ? variable->place->is_tracked : variable->is_tracked;
}

const char *shadow_name(Writer *self, Variable *variable)
{
    if (!variable->shadow)
        variable->shadow = unique_name(self->kernel, self->page->instance,
                                       text_format(self->arena, "%s_kind", variable->name));
    return variable->shadow;
}

static void track(Writer *self, bool *flag)
{
    self->has_grown |= !*flag;
    *flag = true;
}

const char *kind_of_variable(Writer *self, Variable *variable, Type type)
{
    if (!is_ambiguous(type))
        return sample_kind(self, type);
    track(self, variable->place ? &variable->place->is_tracked : &variable->is_tracked);
    for (; type.form == T_LIST; type = list_of(type)->item)
        track(self, &list_of(type)->is_tracked);
    return shadow_text(self, variable);
}

static const char *lose_track(Writer *self, const Node *node)
{
    reject(self->kernel, node, "has `%s`, which may be either of two kinds of number",
           brief_text(node));
    return "0";
}

/* For a part that the shadow evaluates too. */
static const char *write_again(Writer *self, const Node *node)
{
    return note_here(self, node)->is_pure ? write_whole(self, node)
                                          : lose_track(self, node->parent);
}

static const char *kind_of_operation(Writer *self, const Node *node, Operator op)
{
    const Note *note = note_here(self, node);
    int fixed = op == OP_DIVIDE                        ? 6
                : op >= OP_BIT_AND && op <= OP_BIT_XOR ? 0
                : op >= OP_LESS                        ? 0
                                                       : 2;
    Dtypes all = note->type.dtypes;
    StringList parts = {0};

    vec_each(operand, note->arguments) {
        Type type = note_here(self, *operand)->type;
        all |= type.dtypes;
        if (is_ambiguous(type))
            vec_push(self->arena, &parts, kind_of(self, *operand));
        else
            fixed |= number_of_kind(type.dtypes);
    }
    /* An integer to a negative power is a float. */
    if (op == OP_POWER && !(note->type.dtypes & DT_WHOLE))
        fixed |= 6;
    if (all & ~WIDE)
        return lose_track(self, node);
    if (fixed && (fixed != 2 || all & DT_TRUTH))
        vec_push(self->arena, &parts, text_format(self->arena, "%d", fixed));
    const char *text = text_join(self->arena, parts, " | ");
    return text_format(self->arena,
                       op >= OP_LESS     ? "((%s) & 1)"
                       : parts.count > 1 ? "(%s)"
                                         : "%s",
                       text);
}

/* Nothing else that the statement evaluates can tell that the call comes first. */
static bool can_hoist(const Writer *self, const Node *call)
{
    const Node *statement = self->page->statement;

    if (statement->kind >= N_IF && statement->kind < N_NAME)
        return false;
    for (const Node *at = call; at != statement; at = at->parent) {
        if (at->parent->kind == N_CHOICE || at->parent->kind == N_LOGICAL ||
            at->parent->kind == N_COMPREHENSION || at->parent->kind == N_CLAUSE ||
            at->parent->kind == N_LAMBDA)
            return false;
        each_child(other, at->parent, 0) {
            const Note *note = note_here(self, other);
            bool is_plain = other->kind <= N_FLOAT && other->kind >= N_NAME &&
                            !(note->variable && is_cell(note->variable->place));
            bool is_earlier = other->span.start < at->span.start &&
                              !(other->flags & IS_STORE && statement->kind == N_ASSIGN);
            if (is_earlier && note->is_reached && !is_plain &&
                !(note->is_pure && note_here(self, call)->is_pure))
                return false;
        }
    }
    return true;
}

static const char *kind_of_result(Writer *self, const Node *call)
{
    Instance *instance = self->page->instance;

    vec_each(hoisted, self->page->hoisted)
        if (hoisted->call == call)
            return hoisted->kind;
    track(self, &note_here(self, call)->callee->gives_kind);
    if (!can_hoist(self, call))
        return note_here(self, call)->is_pure
                   ? text_format(self->arena, "%s[1]", write_call(self, call))
                   : lose_track(self, call);
    const char *text = write_call(self, call);
    Hoisted hoisted = {call, unique_name(self->kernel, instance, "value"),
                       unique_name(self->kernel, instance, "value_kind")};
    write_line(self, "%s, %s = %s", hoisted.value, hoisted.kind, text);
    vec_push(self->arena, &self->page->hoisted, hoisted);
    return hoisted.kind;
}

static const char *kinds_of_all(Writer *self, Node *const *nodes, size_t count)
{
    StringList parts = {0};

    for (size_t i = 0; i < count; i++)
        vec_push(self->arena, &parts, kind_of(self, nodes[i]));
    return text_join(self->arena, parts, ", ");
}

static const char *kind_of_extreme(Writer *self, const Node *call, FunctionId id)
{
    const char *finder =
        helper_spelling(self, id == PY_MAX ? "place_of_largest" : "place_of_smallest");
    const char *kinds = kinds_of_all(self, call->kids + 1, call->count - 1);
    StringList values = {0};

    each_child(argument, call, 1)
        vec_push(self->arena, &values, write_again(self, argument));
    const char *items = text_join(self->arena, values, ", ");
    return text_format(self->arena, call->count > 2 ? "(%s)[%s((%s))]" : "%s[%s(%s)]", kinds,
                       finder, items);
}

/* For what reads or stores the values of a dict. */
static const char *kind_of_values(Writer *self, const Node *node)
{
    Note *note = note_here(self, node);
    Type values = note->variable->place->entry;
    const char *kinds = kind_of_variable(self, note->variable, values);

    if (!note->form)
        return kinds;
    vec_each(argument, note->arguments)
        if (!note_here(self, *argument)->is_pure)
            return lose_track(self, node);
    if (node->kind == N_SUBSCRIPT)
        return text_format(self->arena, "%s%s", kinds,
                           expand_form(self, node, note->form + strlen("{s}"), NULL));
    if (note->type.form != T_NUMBER)
        return lose_track(self, node);
    const char *position = expand_form(self, node, "&position({0}, {1})", NULL);
    return text_format(
        self->arena, "(%s if %s < 0 else %s)", kind_of(self, note->arguments.items[2]), position,
        is_ambiguous(values) ? text_format(self->arena, "%s[%s]", kinds, position) : kinds);
}

static const char *kind_of_call(Writer *self, const Node *call)
{
    const Note *note = note_here(self, call);
    const Node *first = note->arguments.count ? note->arguments.items[0] : NULL;
    FunctionId id = row_of(call)->id;
    Type given = first ? note_here(self, first)->type : (Type){.form = T_NOTHING};

    if (note->is_operator)
        return kind_of_operation(self, call, OP_POWER);
    if (note->variable && note->variable->place->is_values)
        return kind_of_values(self, call);
    if (id == PY_LIST && !first)
        return sample_kind(self, note->type);
    if (id == PY_MAX || id == PY_MIN)
        return kind_of_extreme(self, call, id);
    if (id == PY_ABS && first && !(given.dtypes & DT_IMAGINARY))
        return kind_of(self, first);
    if ((id == PY_LIST || id == NP_COPY) && first && given.form == T_LIST)
        return text_format(self->arena, "%s.copy()", kind_of(self, first));
    /* A ufunc that keeps integers gives NumPy's kind of the wider operand. */
    if (row_of(call)->traits & (FN_UFUNC | FN_ELEMENTWISE) && row_of(call)->dtype == TO_PROMOTED &&
        !(note->type.dtypes & ~(DT_INT64 | DT_FLOAT64)))
        return text_format(self->arena, "(%s | 3)", kind_of_operation(self, call, OP_ADD));
    return lose_track(self, call);
}

static const char *kind_of_part(Writer *self, const Node *node)
{
    Note *note = note_here(self, node);
    const Node *base = node->kids[0];

    if (note->variable && note->variable->place->is_values)
        return kind_of_values(self, node);
    if (note->variable && note->variable->place->is_field)
        return text_format(self->arena, "%s[%s]",
                           kind_of_variable(self, note->variable, note->variable->place->entry),
                           write_again(self, base));
    if (note->variable)
        return kind_of_variable(self, note->variable, note->type);
    if (node->kind != N_SUBSCRIPT || node->count != 2)
        return lose_track(self, node);
    return text_format(self->arena, "%s[%s]", kind_of(self, base),
                       write_again(self, node->kids[1]));
}

static const char *kind_of_lists(Writer *self, const Node *node)
{
    StringList parts = {0};

    each_child(operand, node, 0)
        vec_push(self->arena, &parts,
                 note_here(self, operand)->type.form == T_LIST
                     ? kind_of(self, operand)
                     : text_format(self->arena, "(%s)", write_again(self, operand)));
    return text_format(self->arena, "(%s)",
                       text_join(self->arena, parts, node->op == OP_ADD ? " + " : " * "));
}

static const char *kind_of_comprehension(Writer *self, const Node *node)
{
    Buffer out = {.arena = self->arena};

    if (!note_here(self, node)->is_pure)
        return lose_track(self, node);
    buffer_printf(&out, "[%s%s]", kind_of(self, node->kids[0]), write_clauses(self, node));
    return buffer_text(&out);
}

const char *kind_of(Writer *self, const Node *node)
{
    Note *note = note_here(self, node);
    StringList parts = {0};

    if (!is_ambiguous(note->type))
        return sample_kind(self, note->type);
    if (note->callee)
        return kind_of_result(self, node);
    switch (node->kind) {
    case N_NAME:
        return kind_of_variable(self, note->variable, note->type);
    case N_ATTRIBUTE:
    case N_SUBSCRIPT:
        return kind_of_part(self, node);
    case N_BINARY:
    case N_UPDATE:
        return note->type.form == T_LIST ? kind_of_lists(self, node)
                                         : kind_of_operation(self, node, node->op);
    case N_UNARY:
        return kind_of(self, node->kids[0]);
    case N_COMPARE:
        return node->count == 2 ? kind_of_operation(self, node, OP_LESS) : lose_track(self, node);
    case N_CHOICE:
        if (note->form)
            return kind_of(self, note->arguments.items[0]);
        return text_format(self->arena, "(%s if %s else %s)", kind_of(self, node->kids[0]),
                           write_again(self, node->kids[1]), kind_of(self, node->kids[2]));
    case N_LOGICAL:
        return text_format(
            self->arena, "(%s if %s else %s)", kind_of(self, node->kids[node->op == OP_AND]),
            write_again(self, node->kids[0]), kind_of(self, node->kids[node->op != OP_AND]));
    case N_TUPLE:
        each_child(item, node, 0)
            vec_push(self->arena, &parts, kind_of(self, item));
        return tuple_text(self, parts);
    case N_LIST:
        return node->count
                   ? text_format(self->arena, "[%s]", kinds_of_all(self, node->kids, node->count))
                   : sample_kind(self, note->type);
    case N_COMPREHENSION:
        return kind_of_comprehension(self, node);
    case N_CALL:
        return kind_of_call(self, node);
    default:
        return lose_track(self, node);
    }
}

/* A list's shadow is needed under each name that the list has. */
static bool is_shadowed_list(Type type)
{
    return type.form == T_LIST && is_ambiguous(type) && list_of(type)->is_tracked;
}

static bool is_item_of_place(const Note *target)
{
    const Place *place = target->variable->place;

    return place && (place->is_field || place->is_values);
}

static bool needs_shadow(const Writer *self, const Node *target)
{
    const Note *note = note_here(self, target);

    if (target->kind == N_TUPLE || target->kind == N_LIST) {
        each_child(part, target, 0)
            if (needs_shadow(self, part))
                return true;
        return false;
    }
    if (note->variable)
        return is_item_of_place(note) ? is_shadowed_list(note->variable->place->entry)
                                      : is_tracked(note->variable);
    return is_shadowed_list(note_here(self, target->kids[0])->type);
}

static const char *shadow_target(Writer *self, const Node *target)
{
    const Note *note = note_here(self, target);
    StringList parts = {0};

    if (!needs_shadow(self, target))
        return expand_form(self, target, "{i}", NULL);
    if (target->kind == N_TUPLE || target->kind == N_LIST) {
        each_child(part, target, 0)
            vec_push(self->arena, &parts, shadow_target(self, part));
        return tuple_text(self, parts);
    }
    if (note->variable && !is_item_of_place(note))
        return shadow_text(self, note->variable);
    return kind_of_part(self, target);
}

void shadow_assignment(Writer *self, const Node *target, const Node *source)
{
    Type value = note_here(self, source)->type;

    if (!needs_shadow(self, target))
        return;
    if ((target->kind == N_TUPLE || target->kind == N_LIST) && value.form != T_TUPLE &&
        !is_ambiguous(value)) {
        shadow_targets(self, target);
        return;
    }
    const char *kind = kind_of(self, source), *shadow = shadow_target(self, target);
    if (text_equal(kind, shadow))
        return;
    /* A call in the statement may read or set the shadow that it had before. */
    if (note_here(self, source)->is_pure && !strstr(write_expression(self, source), "_kind")) {
        write_line(self, "%s = %s", shadow, kind);
        return;
    }
    if (is_ambiguous(value)) {
        const char *name = unique_name(self->kernel, self->page->instance, "kind");
        write_line(self, "%s = %s", name, kind);
        kind = name;
    }
    vec_push(self->arena, &self->page->pending, text_format(self->arena, "%s = %s", shadow, kind));
}

void shadow_mutation(Writer *self, const Node *node)
{
    const Note *note = note_here(self, node);
    const Node *list = note->arguments.count ? note->arguments.items[0] : NULL;
    FunctionId id = node->kind == N_UPDATE ? LIST_EXTEND : row_of(node)->id;

    if (note->callee || note->is_pure || !list || !is_shadowed_list(note_here(self, list)->type))
        return;
    if (id != LIST_APPEND && id != LIST_EXTEND) {
        lose_track(self, node);
        return;
    }
    const char *kind = kind_of(self, note->arguments.items[1]);
    write_line(self, "%s.%s(%s)", kind_of(self, list), api_name(id), kind);
}

static bool has_ambiguous_target(const Writer *self, const Node *target)
{
    if (target->kind != N_TUPLE && target->kind != N_LIST)
        return needs_shadow(self, target) && is_ambiguous(note_here(self, target)->type);
    each_child(part, target, 0)
        if (has_ambiguous_target(self, part))
            return true;
    return false;
}

const char *shadowed_target(Writer *self, const Node *target)
{
    const char *names = write_target(self, target);

    return has_ambiguous_target(self, target)
               ? text_format(self->arena, "(%s), %s", names, shadow_target(self, target))
               : names;
}

const char *shadowed_items(Writer *self, const Node *target, const Node *iterable)
{
    const char *items = write_whole(self, iterable);

    return has_ambiguous_target(self, target)
               ? text_format(self->arena, "%s(%s, %s)", builtin_name(self, "zip"), items,
                             kind_of(self, iterable))
               : items;
}

void shadow_targets(Writer *self, const Node *target)
{
    if (has_ambiguous_target(self, target) || !needs_shadow(self, target))
        return;
    if (target->kind != N_TUPLE && target->kind != N_LIST) {
        write_line(self, "%s = %s", shadow_target(self, target),
                   sample_kind(self, note_here(self, target)->type));
        return;
    }
    each_child(part, target, 0)
        shadow_targets(self, part);
}
