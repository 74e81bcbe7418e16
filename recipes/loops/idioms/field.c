/* A number that a helper reads, and the loop has no name for: a field of a method's object, or a
 * global of another file. No guard tests it, so the source must show its type. */
#include "recipes/loops/idioms/idiom.h"

static Type field_type(const Expr *self, const Type *operands)
{
    Type type = {.range = interval_before(self->call, NULL)};

    (void)operands;
    for (Dtypes rest = value_of(self->call).dtypes; rest; rest &= rest - 1)
        type_add(&type, rest & -rest, rest & -rest);
    type.size = interval_magnitude(type.range);
    return type;
}

static PrintedExpression print_field(Printer *printer, const Expr *self, Layout wanted)
{
    (void)wanted;
    if (!self->name)
        refuse(printer->nest, HAS_ARRAY_FORM, printer->statement, "needs another file's `%s`",
               self->call->name);
    return atom(self->name ? self->name : "0");
}

static const Idiom FIELD = {field_type, .print = print_field};

static bool is_number(const Node *node)
{
    return surely(value_of(node), K_SCALAR) && !(value_of(node).dtypes & (DT_BOOL | DT_OTHER));
}

Expr *lower_imported_number(Lowering *self, const Node *name)
{
    Expr *number = idiom_new(self, &FIELD);

    number->call = name;
    return is_number(name) ? number : unsupported(self, name);
}

const Node *renamed_object(Lowering *self, const Node *attribute)
{
    const Node *name = attribute->kind == N_ATTRIBUTE ? attribute->kids[0] : NULL;
    const Meaning *meaning = node_is(name, N_NAME) ? meaning_of(self, name->symbol) : NULL;

    return meaning && meaning->argument && !node_equal(tree_of(name), meaning->argument, name)
               ? meaning->argument
               : NULL;
}

Expr *lower_field(Lowering *self, const Node *attribute)
{
    bool is_stored = false;

    vec_each(store, attribute->scope->module->attribute_stores)
        is_stored |= text_equal((*store)->name, attribute->name) &&
                     (node_contains(self->nest->root, *store) ||
                      !text_equal(frame_of(*store)->node->kind == N_FUNCTION
                                      ? frame_of(*store)->node->kids[TARGET]->name
                                      : NULL,
                                  "__init__"));
    if (!is_plain_field(attribute) || !is_number(attribute) || is_stored ||
        text_starts_with(attribute->name, "__"))
        return unsupported(self, attribute);
    Expr *field = idiom_new(self, &FIELD);
    field->call = attribute;
    field->name =
        text_format(self->arena, "%s.%s", text_as(renamed_object(self, attribute), BINDS_ATOM),
                    attribute->name);
    demand_a_pass(self);
    return field;
}
