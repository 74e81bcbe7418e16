/* The author's expressions, with the notes applied. */
#include "recipes/compile/writer.h"

#include <stdlib.h>

Note *note_here(const Writer *self, const Node *node)
{
    return note_in(self->page->instance, node);
}

static const char *in_cell(Writer *self, const Variable *variable, const char *name)
{
    return is_cell(variable->place) ? text_format(self->arena, "%s[0]", name) : name;
}

const char *value_text(Writer *self, const Variable *variable)
{
    return in_cell(self, variable, variable->name);
}

bool has_flag(const Variable *variable)
{
    return is_cell(variable->place) ? variable->place->is_withheld : variable->may_be_unset;
}

const char *flag_name(Writer *self, Variable *variable)
{
    if (!variable->flag)
        variable->flag = unique_name(self->kernel, self->page->instance,
                                     text_format(self->arena, "%s_is_set", variable->name));
    return variable->flag;
}

const char *flag_text(Writer *self, Variable *variable)
{
    return in_cell(self, variable, flag_name(self, variable));
}

const char *shadow_text(Writer *self, Variable *variable)
{
    return in_cell(self, variable, shadow_name(self, variable));
}

const char *sample_of(Writer *self, Type type)
{
    Dtypes storage = storage_of(type.dtypes);
    StringList parts = {0};

    switch (type.form) {
    case T_ARRAY:
        for (int axis = 0; axis < type.rank; axis++)
            vec_push(self->arena, &parts, "0");
        return text_format(self->arena, "%s((%s,), %s)%s", array_name(self, "empty"),
                           text_join(self->arena, parts, ", "),
                           array_name(self, storage == DT_BOOL ? "bool_" : dtype_name(storage)),
                           type.is_strided ? "[::2]" : "");
    case T_TUPLE:
        for (size_t i = 0; i < type.count; i++)
            vec_push(self->arena, &parts, sample_of(self, type.parts[i]));
        return text_format(self->arena, "(%s%s)", text_join(self->arena, parts, ", "),
                           type.count == 1 ? "," : "");
    case T_LIST:
        return text_format(self->arena, "[%s][:0]", sample_of(self, list_of(type)->item));
    case T_TEXT:
        return "\"\"";
    case T_NUMBER:
        if (storage & DT_NARROW)
            return text_format(self->arena, "%s(0)", array_name(self, dtype_name(storage)));
        return storage == DT_BOOL      ? "False"
               : storage == DT_INT64   ? "0"
               : storage == DT_FLOAT64 ? "0.0"
                                       : "0j";
    default:
        return "0";
    }
}

const char *spliced(Arena *arena, const Node *node, NodeList parts, StringList texts)
{
    const char *source = tree_of(node)->text.data;
    Buffer out = {.arena = arena};
    uint32_t at = node->span.start;

    for (size_t i = 0; i <= parts.count; i++) {
        uint32_t end = i < parts.count ? parts.items[i]->outer.start : node->span.end;
        for (; at < end; at++)
            if (source[at] != '\r')
                buffer_add(&out, source[at] == '\t' ? " " : source + at, 1);
        if (i < parts.count) {
            buffer_puts(&out, texts.items[i]);
            at = parts.items[i]->outer.end;
        }
    }
    return buffer_text(&out);
}

static int by_start(const void *left, const void *right)
{
    uint32_t a = (*(Node *const *)left)->span.start, b = (*(Node *const *)right)->span.start;

    return (a > b) - (a < b);
}

static const char *write_list_of(Writer *self, Node *const *nodes, size_t count)
{
    StringList texts = {0};

    for (size_t i = 0; i < count; i++)
        if (nodes[i])
            vec_push(self->arena, &texts, write_expression(self, nodes[i]));
    return text_join(self->arena, texts, ", ");
}

static bool is_atom(const Writer *self, const Node *node)
{
    const Note *note = note_here(self, node);

    return note->form || note->wrap || node->kind == N_TUPLE || precedence_of(node) == BINDS_ATOM;
}

/* In the parentheses that the author gave it, unless it has become a call. */
static const char *write_part(Writer *self, const Node *node)
{
    const char *text = write_expression(self, node);

    return node->outer.start == node->span.start || is_atom(self, node)
               ? text
               : text_format(self->arena, "(%s)", text);
}

static const char *write_operand(Writer *self, const Node *node)
{
    const char *text = write_expression(self, node);

    return is_atom(self, node) && *text != '-' ? text : text_format(self->arena, "(%s)", text);
}

static bool has_one_index(const Node *node)
{
    return node->kind == N_SUBSCRIPT && node->count == 2 && !(node->flags & IS_TUPLE_INDEX);
}

/* `a[i][j]`, for which Numba would make a view of the row. */
static bool is_element_of_row(const Writer *self, const Node *node)
{
    if (!has_one_index(node) || !has_one_index(node->kids[0]))
        return false;
    const Node *row = node->kids[0];
    Type array = note_here(self, row->kids[0])->type;
    return array.form == T_ARRAY && array.rank == 2 && note_here(self, row)->type.rank == 1 &&
           note_here(self, row->kids[1])->type.form == T_NUMBER &&
           note_here(self, node->kids[1])->type.form == T_NUMBER &&
           node->kids[1]->kind != N_SLICE &&
           !text_equal(note_here(self, node->kids[1])->form, "None");
}

static const char *write_around_parts(Writer *self, const Node *node)
{
    NodeList parts = {0};
    StringList texts = {0};

    if (is_element_of_row(self, node))
        return text_format(self->arena, "%s[%s, %s]", write_operand(self, node->kids[0]->kids[0]),
                           write_expression(self, node->kids[0]->kids[1]),
                           write_expression(self, node->kids[1]));
    each_child(part, node, 0)
        vec_push(self->arena, &parts, part);
    if (parts.count)
        qsort((void *)parts.items, parts.count, sizeof(Node *), by_start);
    vec_each(part, parts)
        vec_push(self->arena, &texts, write_part(self, *part));
    return spliced(self->arena, node, parts, texts);
}

const char *write_whole(Writer *self, const Node *node)
{
    const char *text = write_expression(self, node);

    return strchr(text, '\n') && !is_atom(self, node) ? text_format(self->arena, "(%s)", text)
                                                      : text;
}

const char *write_clauses(Writer *self, const Node *comprehension)
{
    Buffer out = {.arena = self->arena};

    each_child(part, comprehension, 1) {
        if (part->kind == N_CLAUSE)
            buffer_printf(&out, " for %s in %s", shadowed_target(self, part->kids[1]),
                          shadowed_items(self, part->kids[1], part->kids[0]));
        else
            buffer_printf(&out, " if %s", write_part(self, part));
    }
    return buffer_text(&out);
}

static bool has_strided(Type type)
{
    for (size_t i = 0; i < type.count; i++)
        if (has_strided(type.parts[i]))
            return true;
    return type.is_strided;
}

static const char *write_display(Writer *self, const Node *node)
{
    Type type = note_here(self, node)->type;
    const char *items = write_list_of(self, node->kids, node->count);

    if (node->kind == N_TUPLE)
        return text_format(self->arena, "(%s%s)", items, node->count == 1 ? "," : "");
    if (!node->count)
        return type.form == T_LIST ? sample_of(self, type) : "[0.0][:0]";
    if (type.form == T_LIST && has_strided(list_of(type)->item))
        return text_format(self->arena, "[%s, %s][1:]", sample_of(self, list_of(type)->item),
                           items);
    return text_format(self->arena, "[%s]", items);
}

const char *write_call(Writer *self, const Node *node)
{
    const Note *note = note_here(self, node);
    Instance *callee = note->callee;
    const char *name = write_instance(self, callee);
    StringList arguments = {0};

    for (size_t i = 0; i < note->arguments.count; i++) {
        const Node *given = note->arguments.items[i],
                   *parameter = callee->function->kids[HEAD]->kids[i];
        if (is_static_type(callee->arguments[i]))
            continue;
        /* First, since it may move a call out of the argument. */
        bool is_shadowed = is_tracked(note_in(callee, parameter->kids[0])->variable) &&
                           is_ambiguous(callee->arguments[i]);
        const char *kind = is_shadowed ? kind_of(self, given) : NULL;
        vec_push(self->arena, &arguments,
                 given ? write_expression(self, given) : text_of(parameter->kids[1]));
        if (kind)
            vec_push(self->arena, &arguments, kind);
    }
    vec_each(place, callee->places)
        list_with_companions(self, variable_of(self, *place), &arguments);
    return text_format(self->arena, "%s(%s)", name, text_join(self->arena, arguments, ", "));
}

static const char *write_read(Writer *self, const Node *node, const Note *note)
{
    const char *text = value_text(self, note->variable);

    if (is_static_type(note->type))
        reject_operand(self->kernel, node, node);
    return note->is_flagged ? text_format(self->arena, "%s(%s, %s)", helper_spelling(self, "known"),
                                          text, flag_text(self, note->variable))
                            : text;
}

static const char *write_plainly(Writer *self, const Node *node)
{
    const Note *note = note_here(self, node);

    vec_each(hoisted, self->page->hoisted)
        if (hoisted->call == node)
            return hoisted->value;
    if (note->callee) {
        const char *call = write_call(self, node);
        return note->callee->gives_kind ? text_format(self->arena, "%s[0]", call) : call;
    }
    if (node->kind == N_UPDATE || note->is_operator)
        return text_format(self->arena, "%s %s %s", write_operand(self, note->arguments.items[0]),
                           operator_text(node->kind == N_UPDATE ? node->op : OP_POWER),
                           write_operand(self, note->arguments.items[1]));
    if (note->variable)
        return write_read(self, node, note);
    if (node->kind == N_COMPREHENSION)
        return text_format(self->arena, "[%s%s]", write_expression(self, node->kids[0]),
                           write_clauses(self, node));
    if (node->kind == N_TUPLE || node->kind == N_LIST)
        return write_display(self, node);
    if (is_static_type(note->type) && node->kind != N_NONE)
        reject_operand(self->kernel, node, node);
    return write_around_parts(self, node);
}

static const char *expand_brace(Writer *self, const Node *node, char key, bool is_enclosed)
{
    Note *note = note_here(self, node);

    switch (key) {
    case '*':
        return write_list_of(self, node->kids, node->count);
    case '+':
        return write_list_of(self, note->arguments.items, note->arguments.count);
    case '-':
        return write_list_of(self, note->arguments.items + 1, note->arguments.count - 1);
    case 's':
        return note->variable->name;
    case 'f':
        return flag_text(self, note->variable);
    case 'e':
        return sample_of(self, note->type);
    case 'm':
        return math_name(self);
    case 'b':
        return write_operand(self, node->parent->kids[0]);
    case 'i':
        return self->page->instance->spare
                   ? self->page->instance->spare
                   : (self->page->instance->spare =
                          unique_name(self->kernel, self->page->instance, "_"));
    default:
        return (is_enclosed ? write_operand : write_expression)(self,
                                                                note->arguments.items[key - '0']);
    }
}

const char *expand_form(Writer *self, const Node *node, const char *form, const char *inner)
{
    Buffer out = {.arena = self->arena};

    for (const char *at = form; *at;) {
        /* Parentheses that only guard against a loose argument are left out for a tight one. */
        bool is_enclosed = at[0] == '(' && at[1] == '{' && strchr("0123", at[2]) &&
                           text_starts_with(at + 3, "})") && (at == form || !is_word_byte(at[-1]));
        bool is_bare = at[0] == '{' && at[1] != '}' && strchr(".[", at[3]) && (at[3] || at == form);
        size_t size = 1;
        if (text_starts_with(at, "{}")) {
            buffer_puts(&out, inner ? inner : write_plainly(self, node));
            size = 2;
        } else if (*at == '{' || is_enclosed) {
            buffer_puts(&out,
                        expand_brace(self, node, at[1 + is_enclosed], is_enclosed || is_bare));
            size = is_enclosed ? 5 : 3;
        } else if (strchr("$@&", *at)) {
            while (is_word_byte(at[size]))
                size++;
            const char *word = text_slice(self->arena, at + 1, size - 1);
            buffer_puts(&out, (*at == '$'   ? array_name
                               : *at == '@' ? builtin_name
                                            : helper_spelling)(self, word));
        } else {
            buffer_add(&out, at, 1);
        }
        at += size;
    }
    return buffer_text(&out);
}

const char *write_expression(Writer *self, const Node *node)
{
    const Note *note = note_here(self, node);

    if (note->type.form == T_NOTHING && node->kind != N_NONE) {
        reject(self->kernel, node, "has `%s`, which never gets a value", brief_text(node));
        return "None";
    }
    const char *form = note->form ? note->form : note->is_operator ? "({})" : "{}";
    const char *text = expand_form(self, node, form, NULL);
    return note->wrap ? expand_form(self, node, note->wrap, text) : text;
}

const char *write_target(Writer *self, const Node *target)
{
    const Note *note = note_here(self, target);
    StringList parts = {0};

    if (target->kind == N_TUPLE || target->kind == N_LIST) {
        each_child(part, target, 0)
            vec_push(self->arena, &parts, write_target(self, part));
        return text_format(self->arena,
                           node_is_statement(target->parent) && target->count > 1 ? "%s"
                           : target->count > 1                                    ? "(%s)"
                                                                                  : "(%s,)",
                           text_join(self->arena, parts, ", "));
    }
    if (note->form)
        return expand_form(self, target, note->form, NULL);
    return note->variable ? value_text(self, note->variable) : write_around_parts(self, target);
}
