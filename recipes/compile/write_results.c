/* What a kernel gives back: each value with its kind. */
#include "recipes/compile/writer.h"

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
