/* The edge of a kernel: what its decorator tests and passes in, how its first lines take that up,
 * what it gives back, and the call that stands in for the loop. */
#include "recipes/compile/writer.h"
#include "rewrite/analysis/guard_text.h"

enum { MAX_PASSES = 40, LINE_WIDTH = 96 };

typedef struct {
    StringList inputs, parameters, arguments;
} Interface;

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

/* Whether a list that came in goes out again, itself or its rows. */
static bool is_refilled(const Place *place)
{
    if (!place->is_given || place->entry.form != T_LIST)
        return false;
    const List *list = list_of(place->entry);
    return is_changed_list(list) || (!starts_empty(place) && list->item.form == T_LIST &&
                                     is_changed_list(list_of(list->item)));
}

static const char *options_of(Writer *self, const Place *place)
{
    return text_format(
        self->arena, "%s%s", self->kernel->written & place->bit ? ", written=True" : "",
        place->is_assigned || (place->is_field && is_changed_list(list_of(place->entry)))
            ? ", assigned=True"
            : "");
}

/* As `_stamp` computes it, of the lines that Python's `inspect` gives. */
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
    /* It is filled again from the list that came in, whatever its name holds by then. */
    if (is_held && place->entry.form == T_LIST && place->is_assigned) {
        variable->first = unique_name(self->kernel, self->page->instance,
                                      text_format(self->arena, "first_%s", variable->name));
        write_line(self, "%s = %s", variable->first, variable->name);
        if (is_refilled(place) && is_ambiguous(place->entry))
            reject(self->kernel, place->mention,
                   "assigns to `%s`, whose items are of several kinds", variable->name);
    }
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

static void take_inputs(Writer *self, Interface *interface)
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

static const char *list_result(Writer *self, const Place *place)
{
    Variable *variable = variable_of(self, place);

    return text_format(self->arena, "(%s, %s)", variable->first ? variable->first : variable->name,
                       kind_of_variable(self, variable, place->entry));
}

/* A list that goes out under this name must not be one that goes out, or came in, under another. */
static const char *kept_distinct(Writer *self, const Place *place, const char *text)
{
    vec_each(at, self->kernel->places) {
        const Place *other = *at;
        Variable *variable = variable_of(self, other);
        const char *rivals[] = {other->is_given && other->entry.form == T_LIST &&
                                        list_of(other->entry) == list_of(place->result)
                                    ? (variable->first ? variable->first : variable->name)
                                    : NULL,
                                other != place && other->is_result &&
                                        other->result.form == T_LIST &&
                                        list_of(other->result) == list_of(place->result)
                                    ? value_text(self, variable)
                                    : NULL};
        for (size_t i = 0; i < COUNT_OF(rivals); i++)
            if (rivals[i])
                text = text_format(self->arena, "%s(%s, %s)", helper_spelling(self, "distinct"),
                                   text, rivals[i]);
    }
    return text;
}

static const char *assigned_result(Writer *self, const Place *place)
{
    Variable *variable = variable_of(self, place);
    const char *text = value_text(self, variable);

    if (has_flag(variable))
        text = text_format(self->arena, "%s(%s, %s)", helper_spelling(self, "known"), text,
                           flag_text(self, variable));
    if (place->result.form == T_LIST)
        text = kept_distinct(self, place, text);
    if (place->result.form == T_NOTHING)
        reject(self->kernel, place->mention, "never gives `%s` a value", place->name);
    return text_format(self->arena, "(%s, %s)", text,
                       kind_of_variable(self, variable, place->result));
}

/* In the order of the inputs that take them up, and then the variables'. */
void write_results(Writer *self, const Node *value)
{
    const Kernel *kernel = self->kernel;
    StringList results = {0};
    const char *returned = NULL;

    if (value) {
        const char *name = unique_name(self->kernel, self->page->instance, "result");
        const char *kind = kind_of(self, value);
        write_line(self, "%s = %s", name, write_whole(self, value));
        returned = text_format(self->arena, "(%s, %s)", name, kind);
    }
    vec_each(place, kernel->places) {
        if ((*place)->at != AT_LOG && is_refilled(*place))
            vec_push(self->arena, &results, list_result(self, *place));
        if ((*place)->is_result && (*place)->at == AT_PATH)
            vec_push(self->arena, &results, assigned_result(self, *place));
    }
    if (kernel->printings.count)
        vec_push(self->arena, &results, list_result(self, kernel->printings.items[0].order));
    vec_each(printing, kernel->printings)
        vec_push(self->arena, &results, list_result(self, printing->values));
    vec_each(place, kernel->places)
        if ((*place)->is_result && (*place)->at == AT_VARIABLE)
            vec_push(self->arena, &results, assigned_result(self, *place));
    if (returned)
        vec_push(self->arena, &results, returned);
    const char *line = text_join(self->arena, results, ", ");
    if (strlen(line) < LINE_WIDTH - strlen("    return ()")) {
        write_line(self, "return (%s%s)", line, results.count == 1 ? "," : "");
        return;
    }
    write_line(self, "return (");
    vec_each(result, results)
        write_line(self, "\t%s,", *result);
    write_line(self, ")");
}

static const char *kernel_name(Writer *self)
{
    const Node *function = frame_of(self->kernel->first)->node;
    const char *own = function->kind == N_FUNCTION ? function->kids[TARGET]->name : "";

    own += strspn(own, "_");
    return global_name(self, text_format(self->arena, "_%s%sloop", own,
                                         *own && !text_ends_with(own, "_") ? "_" : ""));
}

static const char *listed(Writer *self, StringList items, size_t taken, const char *margin,
                          const char *step)
{
    const char *line = text_join(self->arena, items, ", ");

    if (taken + strlen(line) <= LINE_WIDTH && !strchr(line, '\n'))
        return line;
    const char *gap = text_format(self->arena, "%s%s", margin, step);
    return text_format(self->arena, "%s%s,%s", gap,
                       text_join(self->arena, items, text_format(self->arena, ",%s", gap)), margin);
}

static void write_call_site(Writer *self, const char *name, Interface interface, KernelText *out)
{
    Kernel *kernel = self->kernel;
    const Node *loop = kernel->first;
    StringList results = {0};

    vec_each(place, kernel->places) {
        if ((*place)->is_result && (*place)->at == AT_VARIABLE)
            vec_push(self->arena, &results, (*place)->path);
        else if ((*place)->is_assigned && (*place)->at == AT_VARIABLE)
            mark_dead(kernel->rewrite, (*place)->symbol);
    }
    bool has_value = kernel->returns && kernel->top->result.form != T_NONE;
    const char *call =
        text_format(self->arena, "%s(%s)", name, text_join(self->arena, interface.arguments, ", "));
    const char *held =
        results.count || has_value ? fresh_name(kernel->rewrite, loop, "results") : NULL;
    out->test = held ? text_format(self->arena, "(%s := %s)", held, call) : call;
    if (results.count)
        vec_push(self->arena, &out->lines,
                 text_format(self->arena, results.count > 1 ? "%s = %s" : "[%s] = %s",
                             text_join(self->arena, results, ", "), held));
    else if (has_value)
        vec_push(self->arena, &out->lines, text_format(self->arena, "return %s[0]", held));
    else
        vec_push(self->arena, &out->lines, kernel->returns ? "return" : "pass");
}

bool write_kernel(Writer *self, KernelText *out)
{
    Kernel *kernel = self->kernel;
    Interface interface;
    Page page;

    self->page = &page;
    do {
        page = (Page){kernel->top, {.arena = self->arena}, .depth = 1};
        interface = (Interface){0};
        self->pass++;
        self->has_grown = false;
        self->copies.count = self->helpers.count = self->globals.count = 0;
        forget_names(self->arena, kernel->top);
        take_inputs(self, &interface);
        write_statements(self, kernel->first, kernel->last);
        if (!kernel->returns)
            write_results(self, NULL);
    } while (self->has_grown && self->pass < MAX_PASSES && !kernel->obstacle.culprit);
    self->page = NULL;
    if (self->has_grown || kernel->obstacle.culprit)
        return reject(kernel, kernel->first, "starts a loop whose results cannot be followed").form;
    Buffer text = {.arena = self->arena};
    vec_each(copy, self->copies)
        buffer_printf(&text, COPY_MARK "%s().\n@%s\ndef %s%s\n\n", copy->original,
                      helper_spelling(self, "compiled"), copy->name, copy->text);
    const char *name = kernel_name(self), *decorator = helper_spelling(self, "kernel");
    buffer_printf(&text, "@%s(%s)\ndef %s(%s):\n%s", decorator,
                  listed(self, interface.inputs, strlen(decorator), "\n", "\t"), name,
                  listed(self, interface.parameters, strlen(name) + strlen("def"), "\n", "\t"),
                  buffer_text(&page.text));
    out->definitions = buffer_text(&text);
    write_call_site(self, name, interface, out);
    return true;
}
