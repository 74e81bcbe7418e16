/* The lines that turn records into columns, and back. */
#include "recipes/loops/records/records.h"

static const char *list_text(const Nest *nest)
{
    return unbroken(nest->arena, text_of(nest->records->list.node));
}

const char *print_gather(Printer *printer, const Input *field)
{
    const Node *own = printer->nest->records->item;
    const char *item = own ? own->name : "item";

    return print_numpy(printer, "array",
                       text_format(printer->arena, "[%s.%s for %s in %s]", item, field->field, item,
                                   list_text(printer->nest)))
        .text;
}

static const char *column_name(const Nest *nest, Rewrite *rewrite, const char *field)
{
    const char *list = nest->records->list.node->name;

    return fresh_name(rewrite, nest->root,
                      text_format(nest->arena, "%s_%s", list ? list + strspn(list, "_") : "all",
                                  field + strspn(field, "_")));
}

StringList print_columns(Printer *printer)
{
    Nest *nest = printer->nest;
    StringList lines = {0};

    if (!nest->records)
        return lines;
    print_builtin(printer, "len");
    print_builtin(printer, "float");
    vec_each(own, nest->inputs) {
        Input *column = *own;
        if (!column->field)
            continue;
        column->name = column_name(nest, printer->rewrite, column->field);
        if (nest->scheme.making)
            nest->records->list.name = column->name;
        else
            vec_push(printer->arena, &lines,
                     text_format(printer->arena, "%s = %s", column->name,
                                 print_gather(printer, column)));
    }
    return lines;
}

StringList print_write_back(Printer *printer, const char *step)
{
    Nest *nest = printer->nest;
    Arena *arena = printer->arena;
    StringList names = {0}, columns = {0}, lines = {0};
    const char *item = NULL;

    if (!nest->records || nest->scheme.making)
        return lines;
    vec_each(own, nest->inputs) {
        const Input *column = *own;
        if (!column->field || !column->is_written)
            continue;
        if (!item) {
            item = nest->records->item ? nest->records->item->name
                                       : fresh_name(printer->rewrite, nest->root, "item");
            vec_push(arena, &lines, "");
        }
        const char *name =
            fresh_name(printer->rewrite, nest->root, text_format(arena, "new_%s", column->field));
        vec_push(arena, &names, name);
        vec_push(arena, &columns,
                 text_format(arena, "%s%s", column->name, column->was_python ? ".tolist()" : ""));
        vec_push(arena, &lines,
                 text_format(arena, "%s%s.%s%s = %s", step, item, column->field,
                             column->rank > 1 ? "[:]" : "", name));
    }
    if (!item)
        return lines;
    const char *head = text_format(arena, "for %s, %s in ", item, text_join(arena, names, ", "));
    const char *both = text_format(arena, "%s(%s, %s)", print_builtin(printer, "zip"),
                                   list_text(nest), text_join(arena, columns, ", "));
    lines.items[0] = text_format(
        arena, "%s:",
        wrap_statement(arena, indent_of(nest->root), step, newline_near(nest->root), head, both));
    return lines;
}

/* The column's name, or NULL if nothing reads the field. */
static const char *name_for(const Nest *self, Rewrite *rewrite, const char *field)
{
    vec_each(column, self->inputs)
        if (text_equal((*column)->field, field))
            return (*column)->name;
    vec_each(reader, self->scheme.making->readers)
        if (text_equal(field_read_by(*reader), field))
            return column_name(self, rewrite, field);
    return NULL;
}

void replace_making(Nest *self, Rewrite *rewrite)
{
    const Making *making = self->scheme.making;
    const Node *definition = making->definition;
    Arena *arena = self->arena;
    StringList lines = {0};

    vec_each(source, making->sources) {
        const char *name = name_for(self, rewrite, source->field);
        if (!name)
            continue;
        const char *part = source->columns ? text_format(arena, "[:, %d]", source->column) : "";
        vec_push(arena, &lines,
                 text_format(arena, "%s = %s%s.copy()", name, text_of(source->array), part));
        vec_each(reader, making->readers)
            if (text_equal(field_read_by(*reader), source->field))
                replace(rewrite, *reader, "%s.copy()", name);
    }
    const char *gap = text_format(arena, "%s%s", newline_near(definition), indent_of(definition));
    replace(rewrite, definition, "%s", text_join(arena, lines, gap));
}
