/* What a kernel's decorator tests and passes in, and how its first lines take that up. */
#include "recipes/compile/writer.h"

static const Place *root_of(const Kernel *kernel, const Place *place)
{
    size_t size = strcspn(place->path, ".");

    vec_each(root, kernel->places)
        if ((*root)->at == AT_VARIABLE && strlen((*root)->path) == size &&
            !strncmp((*root)->path, place->path, size))
            return place->at <= AT_PATH ? *root : NULL;
    return NULL;
}

/* A variable that may not exist is looked up through a lambda. */
static const char *quoted_path(Writer *self, Interface *interface, const Place *place)
{
    const Place *root = root_of(self->kernel, place);

    if (!root)
        return text_format(self->arena, "\"%s\"", place->path);
    bool is_late = may_be_undefined(root->mention, self->kernel->first);
    const char *argument =
        text_format(self->arena, "%s=%s%s", root->path, is_late ? "lambda: " : "", root->path);
    if (!list_contains(interface->arguments, argument))
        vec_push(self->arena, &interface->arguments, argument);
    return text_format(self->arena, is_late ? "\"%s.^%s\"" : "\"%.0s%s\"", root->path, place->path);
}

/* What passes for the kinds that were seen: a smaller integer, or an array with no gaps. */
static const char *accepted_kinds(Writer *self, const Place *place)
{
    StringList kinds = {0};

    vec_each(seen, place->kinds) {
        const char *gap = strchr(*seen, '~'), *wide = strstr(*seen, "long");
        const char *also =
            gap ? text_format(self->arena, "%.*s%s", (int)(gap - *seen), *seen, gap + 1)
            : wide && !strchr(*seen, '{')
                ? text_format(self->arena, "%.*sint%s", (int)(wide - *seen), *seen,
                              wide + strlen("long"))
                : *seen;
        const char *both[] = {*seen, also};
        for (size_t i = 0; i < COUNT_OF(both); i++)
            if (!list_contains(kinds, both[i]) && !text_equal(both[i], "unset"))
                vec_push(self->arena, &kinds, both[i]);
    }
    return text_format(self->arena, "\"%s\"", text_join(self->arena, kinds, " "));
}

static void add_input(Writer *self, Interface *interface, const char *helper, const char *arguments)
{
    vec_push(self->arena, &interface->inputs,
             text_format(self->arena, "%s(%s)", helper_spelling(self, helper), arguments));
}

bool is_refilled(const Place *place)
{
    if (!place->is_given || place->entry.form != T_LIST)
        return false;
    const List *list = list_of(place->entry);
    return is_changed_list(list) || (!starts_empty(place) && list->item.form == T_LIST &&
                                     is_changed_list(list_of(list->item)));
}

static const char *options_of(Writer *self, const Place *place)
{
    return text_format(self->arena, "%s%s",
                       self->kernel->written & place->bit ? ", written=True" : "",
                       place->is_assigned || ((place->is_field || place->is_values) &&
                                              is_changed_list(list_of(place->entry)))
                           ? ", assigned=True"
                           : "");
}

/* As `_has_stamp` computes it, of the lines that Python's `inspect` gives. */
static uint64_t stamp_of(const Node *function)
{
    const uint64_t modulus = 999999937;
    const Tree *tree = tree_of(function);
    const Node *first = function->kind == N_FUNCTION && function->kids[DECORATORS]
                            ? function->kids[DECORATORS]->kids[0]
                            : function;
    int last = tree_line(tree, statement_end(node_statement((Node *)function)));
    uint64_t stamp = 0;

    for (int line = tree_line(tree, first->span.start); line <= last; line++) {
        const char *text = tree->text.data + tree->line_starts.items[line - 1];
        size_t size = strcspn(text, "\r\n");
        while (size && strchr(" \t", text[size - 1]))
            size--;
        for (size_t i = 0; size && text[strspn(text, " \t")] != '#' && i <= size; i++)
            stamp = (stamp * 256 + (i < size ? (unsigned char)text[i] : '\n')) % modulus;
    }
    return stamp;
}

static void check_place(Writer *self, Interface *interface, const Place *place)
{
    Type type = place->entry.form == T_LIST ? list_of(place->entry)->item : place->entry;
    const Node *function = place->function ? place->function : type.function;
    const char *arguments = text_format(self->arena, "%s, %s", quoted_path(self, interface, place),
                                        place->function ? "None" : accepted_kinds(self, place));

    if (function)
        add_input(self, interface, "copied",
                  text_format(self->arena, "%s, %llu", arguments,
                              (unsigned long long)stamp_of(function)));
    else
        add_input(self, interface, "checked", arguments);
}

static void take_stream(Writer *self, Interface *interface, const Place *place)
{
    StreamKind kind = stream_kind(place);

    add_input(self, interface,
              kind == STREAM_LEGACY   ? "numpy_draws"
              : kind == STREAM_PYTHON ? "python_draws"
                                      : "generator_draws",
              place->at == AT_STREAM ? "" : quoted_path(self, interface, place));
}

static void take_shadow(Writer *self, Interface *interface, Variable *variable, Type given)
{
    const char *name = variable->name, *shadow = shadow_name(self, variable);
    Type entry = variable->place->entry;

    if (is_ambiguous(given)) {
        if (given.form != T_NUMBER)
            reject(self->kernel, variable->place->mention,
                   "uses `%s`, whose parts are of several kinds", name);
        add_input(self, interface, "given_kind", quoted_path(self, interface, variable->place));
        vec_push(self->arena, &interface->parameters, shadow);
        if (entry.form == T_LIST)
            write_line(self, "%s = %s(%s)", shadow, builtin_name(self, "list"), shadow);
    } else if (entry.form != T_LIST || !is_ambiguous(entry)) {
        write_line(self, "%s = %s", shadow, sample_kind(self, entry));
    } else if (given.form == T_LIST) {
        write_line(self, "%s = [[%s] * %s(row) for row in %s]", shadow, sample_kind(self, given),
                   builtin_name(self, "len"), name);
    } else {
        write_line(self, "%s = [%s] * %s(%s)", shadow, sample_kind(self, given),
                   builtin_name(self, "len"), name);
    }
}

/* Numbers come in as an array, since Numba cannot take an empty list, nor one of lists. */
static void take_list(Writer *self, Interface *interface, Variable *variable)
{
    Place *place = variable->place;
    const List *list = list_of(place->entry);
    const char *path = quoted_path(self, interface, place), *name = variable->name,
               *as_list = builtin_name(self, "list");
    bool is_nested = list->item.form == T_LIST;
    Type item = is_nested ? list_of(list->item)->item : list->item;

    variable->position = interface->parameters.count;
    vec_push(self->arena, &interface->parameters, name);
    if (item.form == T_MEMBER) {
        add_input(self, interface, "given_objects", path);
        write_line(self, "%s = %s(%s(%s))", name, as_list, builtin_name(self, "range"), name);
        return;
    }
    bool is_scattered = place->is_field && is_changed_list(list),
         has_numbers = item.form <= T_NUMBER;
    add_input(self, interface, "given_list",
              text_format(self->arena, "%s, %s%s%s%s%s", path, accepted_kinds(self, place),
                          has_numbers ? ", " : "",
                          has_numbers ? text_format(self->arena, "\"%s\"",
                                                    dtype_name(item.form ? storage_of(item.dtypes)
                                                                         : DT_INT64))
                                      : "",
                          options_of(self, place),
                          !is_refilled(place) || is_scattered ? ""
                          : is_nested                         ? ", changed=\"rows\""
                                                              : ", changed=\"items\""));
    if (is_scattered)
        add_input(self, interface, "assigned", path);
    if (place->is_values && is_changed_list(list))
        add_input(self, interface, "tabled", path);
    if (has_numbers && is_nested)
        write_line(self, "%s = [%s(row) for row in %s]", name, as_list, name);
    else if (has_numbers)
        write_line(self, "%s = %s(%s)", name, as_list, name);
    if (place->is_tracked)
        take_shadow(self, interface, variable, entry_items(self->kernel, place));
}

static void take_empty_list(Writer *self, Interface *interface, Variable *variable)
{
    const Place *place = variable->place;

    if (place->at != AT_LOG)
        add_input(self, interface, is_refilled(place) ? "extended" : "checked",
                  text_format(self->arena, "%s, %s", quoted_path(self, interface, place),
                              place->is_filled || !is_refilled(place) ? "\"[]\"" : "None"));
    write_line(self, "%s = %s", variable->name, sample_of(self, place->entry));
    if (place->is_tracked)
        write_line(self, "%s = %s", shadow_name(self, variable), sample_kind(self, place->entry));
}

static void take_value(Writer *self, Interface *interface, Variable *variable)
{
    Place *place = variable->place;
    Type entry = place->entry,
         held = is_cell(place) ? join_types(&self->kernel->lattice, place->held, entry) : entry;
    const char *name = variable->name;

    add_input(self, interface, "given",
              text_format(self->arena, "%s, %s%s", quoted_path(self, interface, place),
                          accepted_kinds(self, place), options_of(self, place)));
    vec_push(self->arena, &interface->parameters, name);
    if (place->is_tracked)
        take_shadow(self, interface, variable, entry);
    Dtypes storage = storage_of(held.dtypes);
    if (entry.form == T_NUMBER && !is_always_stored_as(entry, held))
        write_line(self, "%s = %s", name,
                   expand_form(self, NULL,
                               text_format(self->arena, "%s({})", cast_name(self->arena, storage)),
                               name));
    else if (entry.form != T_NUMBER && !is_stored_alike(entry, held))
        reject(self->kernel, place->mention, "uses `%s`, whose parts change their type", name);
}

static void open_cell(Writer *self, Variable *variable)
{
    const Place *place = variable->place;
    const char *name = variable->name, *sample = sample_of(self, place->held);

    if (!place->is_given)
        write_line(self, "%s = [%s]", name, sample);
    else if (place->held.is_strided)
        write_line(self, "%s = [%s, %s][1:]", name, sample, name);
    else
        write_line(self, "%s = [%s]", name, name);
    if (place->is_tracked)
        write_line(self, "%s = [%s]", shadow_name(self, variable),
                   place->is_given ? shadow_name(self, variable) : sample_kind(self, place->held));
    if (has_flag(variable))
        write_line(self, "%s = [False]", flag_name(self, variable));
}

static const char *write_alias(Writer *self, const char *wish, const char *name, const char *ending)
{
    const char *alias = unique_name(self->kernel, self->page->instance,
                                    text_format(self->arena, "%s_%s", wish, name));

    write_line(self, "%s = %s%s", alias, name, ending);
    return alias;
}

/* It is filled again from the list that came in, whatever its name holds by then. */
static void keep_first_list(Writer *self, Variable *variable)
{
    const Place *place = variable->place;
    const List *list = list_of(place->entry);

    variable->first = write_alias(self, "first", variable->name, "");
    if (place->is_tracked)
        variable->first_shadow = write_alias(self, "first", shadow_name(self, variable), "");
    if (list->item.form == T_LIST && is_changed_list(list) && !starts_empty(place))
        variable->first_rows = write_alias(self, "rows_of", variable->name, ".copy()");
}

static void take_place(Writer *self, Interface *interface, Place *place)
{
    Variable *variable = variable_of(self, place);
    bool is_held =
        place->is_given && (place->entry.form == T_STREAM || !is_static_type(place->entry));

    if (!is_held && (place->is_checked || place->is_given))
        check_place(self, interface, place);
    if (is_held && place->entry.form == T_STREAM) {
        take_stream(self, interface, place);
        vec_push(self->arena, &interface->parameters, variable->name);
    } else if (is_held && place->entry.form == T_LIST) {
        (starts_empty(place) ? take_empty_list : take_list)(self, interface, variable);
    } else if (is_held) {
        take_value(self, interface, variable);
    }
    if (is_held && place->entry.form == T_LIST && place->is_assigned)
        keep_first_list(self, variable);
    if (place->is_result && place->at == AT_PATH)
        add_input(self, interface, "assigned",
                  text_format(self->arena, "%s%s", quoted_path(self, interface, place),
                              place->is_given ? "" : ", is_given=False"));
    if (variable && is_cell(place))
        open_cell(self, variable);
    else if (variable && has_flag(variable))
        write_unset(self, variable);
}

static const char *printing_text(Writer *self, const Printing *printing)
{
    StringList names = {0}, parameters = {0};

    vec_push(self->arena, &parameters, "print");
    vec_push(self->arena, &parameters, "_0");
    vec_each(operand, printing->operands) {
        const char *name = (*operand)->kind == N_NAME
                               ? (*operand)->name
                               : text_format(self->arena, "_%zu", parameters.count);
        vec_push(self->arena, &names, name);
        vec_push(self->arena, &parameters,
                 list_contains(parameters, name)
                     ? text_format(self->arena, "_%zu", parameters.count)
                     : name);
    }
    const Node *call = printing->statement->kids[0];
    if (call->kids[0]->kind != N_NAME || !text_equal(call->kids[0]->name, "print") ||
        has_multiline_string(call) || strchr(text_of(call), '\t'))
        reject_call(self->kernel, call);
    return text_format(self->arena, "lambda %s: %s", text_join(self->arena, parameters, ", "),
                       spliced(self->arena, call, printing->operands, names));
}

void take_inputs(Writer *self, Interface *interface)
{
    StringList printings = {0};

    vec_each(place, self->kernel->places)
        if ((*place)->at != AT_LOG || (*place)->is_given)
            take_place(self, interface, *place);
    vec_each(variable, self->page->instance->variables)
        if (!(*variable)->place && has_flag(*variable))
            write_unset(self, *variable);
    vec_each(printing, self->kernel->printings)
        vec_push(self->arena, &printings, printing_text(self, printing));
    if (printings.count)
        add_input(self, interface, "printed", text_join(self->arena, printings, ",\n\t\t"));
}
