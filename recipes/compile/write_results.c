/* What a kernel gives back: each value with its kind. */
#include "recipes/compile/writer.h"

static const char *list_result(Writer *self, const Place *place)
{
    Variable *variable = variable_of(self, place);
    const char *kind = kind_of_variable(self, variable, place->entry);
    const char *list = variable->first ? variable->first : variable->name;

    if (variable->first_rows)
        list = text_format(self->arena, "%s(%s, %s)", helper_spelling(self, "same_rows"), list,
                           variable->first_rows);
    return text_format(self->arena, "(%s, %s)", list,
                       variable->first_shadow && is_ambiguous(place->entry) ? variable->first_shadow
                                                                            : kind);
}

static bool is_same_list(Type a, Type b)
{
    return a.form == T_LIST && b.form == T_LIST && list_of(a) == list_of(b);
}

static const char *kept_distinct(Writer *self, const char *text, const char *other)
{
    return text_format(self->arena, "%s(%s, %s)", helper_spelling(self, "distinct"), text, other);
}

/* A list may be one that came in, whose place among the arguments then goes with it. It must not be
 * one that goes out under another name. */
static const char *assigned_result(Writer *self, const Place *place)
{
    Variable *variable = variable_of(self, place);
    const char *value = value_text(self, variable), *text = value;
    Buffer argument = {.arena = self->arena};

    if (has_flag(variable))
        text = text_format(self->arena, "%s(%s, %s)", helper_spelling(self, "known"), text,
                           flag_text(self, variable));
    vec_each(at, self->kernel->places) {
        const Place *other = *at;
        const Variable *rival = variable_of(self, other);
        if (other != place && other->is_result && is_same_list(other->result, place->result))
            text = kept_distinct(self, text, value_text(self, rival));
        if (!other->is_given || !is_same_list(other->entry, place->result))
            continue;
        const char *given = rival->first ? rival->first : rival->name;
        if (starts_empty(other))
            text = kept_distinct(self, text, given);
        else
            buffer_printf(&argument, "%zu if %s is %s else ", rival->position, value, given);
    }
    if (place->result.form == T_NOTHING)
        reject(self->kernel, place->mention, "never gives `%s` a value", place->name);
    return text_format(self->arena, argument.size ? "(%s, %s, %s-1)" : "(%s, %s)%s", text,
                       kind_of_variable(self, variable, place->result), buffer_text(&argument));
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
