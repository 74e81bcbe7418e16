#include "recipes/loops/records/find.h"

#include "recipes/common/conditions.h"
#include "rewrite/analysis/likely/guess.h"
#include "rewrite/analysis/project.h"

static const Node *list_subscripted(const Node *item)
{
    return item->kind == N_SUBSCRIPT && item->count == 2 && item->kids[1]->kind == N_NAME &&
                   is_reference(item->kids[0])
               ? item->kids[0]
               : NULL;
}

/* The list of which the loop makes `owner` an item. */
static const Node *list_holding(const Node *loop, const Node *owner)
{
    if (list_subscripted(owner))
        return binds_symbol(loop, owner->kids[1]->symbol) ? owner->kids[0] : NULL;
    if (owner->kind != N_NAME || !owner->symbol || !binds_symbol(loop, owner->symbol))
        return NULL;
    const Node *binding = nodes_within(owner->symbol->bindings, loop).items[0],
               *statement = node_statement((Node *)binding);
    if (assignment_target(statement) == binding)
        return list_subscripted(statement->kids[0]);
    if (statement->kind != N_FOR)
        return NULL;
    Header header = read_header(statement);
    vec_each(strand, header.strands)
        if (strand->target == binding && is_reference(strand->source))
            return strand->source;
    return NULL;
}

const Node *sole_method(const Node *attribute)
{
    const NodeList *named = map_get(&attribute->scope->module->functions, attribute->name);
    const Node *method = named && named->count == 1 ? named->items[0] : NULL,
               *class = method ? method->parent->parent : NULL;

    return node_is(class, N_CLASS) && !class->scope->parent && !method->kids[DECORATORS] &&
                   !scope_inside(method)->suspends && !text_starts_with(attribute->name, "__")
               ? method
               : NULL;
}

static bool is_called(const Node *attribute)
{
    return attribute->parent->kind == N_CALL && attribute->parent->kids[0] == attribute;
}

const Node *records_in(const Node *loop)
{
    const Node *list = NULL;
    bool computes = false;

    each_node(node, tree_of(loop), loop->kids[BODY]) {
        computes |= node->kind == N_BINARY || node->kind == N_UPDATE;
        const Node *holder = node->kind == N_ATTRIBUTE ? list_holding(loop, node->kids[0]) : NULL;
        if (!holder || member_traits(node->name) ||
            (is_called(node) && (callee_of(node->parent)->api || !sole_method(node))))
            continue;
        computes |= is_called(node);
        list = list ? list : holder;
    }
    return computes ? list : NULL;
}

static bool is_given(const Node *attribute, Form form)
{
    vec_each(store, attribute->scope->module->attribute_stores)
        if (text_equal((*store)->name, attribute->name) && source_of_target(*store) &&
            guess_of(source_of_target(*store)).form == form)
            return true;
    return false;
}

bool looks_like_vector(const Node *attribute)
{
    const Node *user = attribute->parent;

    return (user->kind == N_SUBSCRIPT && user->kids[0] == attribute) || holds_array(attribute) ||
           is_given(attribute, FORM_ARRAY);
}

bool looks_like_element(const Node *attribute)
{
    return is_given(attribute, FORM_SCALAR);
}

/* A list comprehension with one `for` and no test. */
static bool is_plain_list(const Node *node)
{
    return node->kind == N_COMPREHENSION && node->count == 2 && *text_of(node) == '[' &&
           !((node->flags | node->kids[1]->flags) & IS_LAZY);
}

static bool is_docstring(const Node *statement)
{
    return statement->kind == N_EXPRESSION && statement->kids[0]->kind == N_STRING &&
           !statement->kids[0]->count;
}

/* The class that only this call mentions, if it is nothing but `__init__` and ordinary methods. */
static const Node *plain_class(const Node *call)
{
    Symbol *symbol = call->kids[0]->kind == N_NAME ? call->kids[0]->symbol : NULL;
    const Node *class =
        symbol && symbol->bindings.count == 1 ? symbol->bindings.items[0]->parent : NULL;

    if (!node_is(class, N_CLASS) || class->kids[HEAD] || class->kids[DECORATORS] ||
        class_of(call) != class || symbol->mentions.count != 2 ||
        may_be_undefined(call->kids[0], call))
        return NULL;
    each_child(member, class->kids[BODY], 0) {
        const char *name = member->kind == N_FUNCTION && !member->kids[DECORATORS]
                               ? member->kids[TARGET]->name
                               : NULL;
        if (name ? text_starts_with(name, "__") && !text_among(name, "__init__ __repr__ __str__")
                 : !is_docstring(member))
            return NULL;
    }
    return class;
}

/* What the header takes the variable's values from. */
static bool find_source(const Header *header, const Node *name, FieldSource *out)
{
    vec_each(strand, header->strands) {
        const Node *target = strand->target;
        out->array = strand->source;
        if (target->kind == N_NAME && target->symbol == name->symbol)
            return true;
        for (uint32_t i = 0; target->kind == N_TUPLE && i < target->count; i++)
            if (target->kids[i]->symbol == name->symbol) {
                out->column = (int)i;
                out->columns = (int)target->count;
                return true;
            }
    }
    return false;
}

/* Names, each set once, for the items of arrays or for the columns of tables. */
static bool only_unpacks(const Header *header)
{
    if (header->kind != OVER_ITEMS || header->index)
        return false;
    vec_each(strand, header->strands) {
        if (strand->source->kind != N_NAME)
            return false;
        each_node(node, tree_of(strand->target), strand->target)
            if (node->kind == N_NAME ? !node->symbol || node->symbol->bindings.count != 1
                                     : node != strand->target || node->kind != N_TUPLE)
                return false;
    }
    return true;
}

/* Whether `__init__` only stores its arguments, each of which is a variable of the header. */
static bool read_constructor(Making *self, const Node *call)
{
    const Node *init = method_named(self->class, "__init__");
    const Node *parameters = init ? init->kids[HEAD] : NULL;

    if (!init || !call_keywords_among(call, "") || parameters->count != call->count ||
        strchr(text_of(parameters), '*'))
        return false;
    each_child(argument, call, 1)
        if (argument->kind != N_NAME || !find_source(&self->header, argument, &(FieldSource){0}))
            return false;
    each_child(statement, init->kids[BODY], 0) {
        if (is_docstring(statement))
            continue;
        const Node *target = assignment_target(statement);
        const Symbol *value = target ? local_symbol(statement->kids[0]) : NULL;
        const Node *parameter = value ? value->bindings.items[0]->parent : NULL;
        if (!node_is(target, N_ATTRIBUTE) || !node_is(parameter, N_PARAMETER) ||
            !node_index(parameter) ||
            target->kids[0]->symbol != parameters->kids[0]->kids[0]->symbol ||
            text_starts_with(target->name, "__") || source_of_field(self, target->name) ||
            method_named(self->class, target->name))
            return false;
        FieldSource source = {target->name, .array = NULL};
        find_source(&self->header, call->kids[node_index(parameter)], &source);
        vec_push(arena_of(call), &self->sources, source);
    }
    return true;
}

const FieldSource *source_of_field(const Making *self, const char *field)
{
    vec_each(source, self->sources)
        if (text_equal(source->field, field))
            return source;
    return NULL;
}

const char *field_read_by(const Node *reader)
{
    return reader->kids[1]->kids[0]->name;
}

/* The `np.array([item.field for item in list])` that this mention of the list is in, or NULL. */
static const Node *reader_around(const Making *self, const Node *list)
{
    const Node *clause = list->parent, *items = clause->parent;

    if (clause->kind != N_CLAUSE || !is_plain_list(items) || clause->kids[1]->kind != N_NAME)
        return NULL;
    const Node *field = items->kids[0], *call = items->parent;
    return field->kind == N_ATTRIBUTE && field->kids[0]->symbol == clause->kids[1]->symbol &&
                   source_of_field(self, field->name) &&
                   (calls(call, NP_ARRAY) || calls(call, NP_ASARRAY)) && call->count == 2 &&
                   call->scope == self->definition->scope
               ? call
               : NULL;
}

const Making *making_of(const Node *loop, const Node *list)
{
    Symbol *symbol = local_symbol(list);

    if (!symbol || symbol->bindings.count != 1 || symbol->captured || frame_of(list)->dynamic ||
        !is_confined(symbol) || list->scope->module->has_cells ||
        frame_of(list)->node->kind == N_CLASS)
        return NULL;
    const Node *binding = symbol->bindings.items[0], *definition = binding->parent,
               *items = definition->kids[0];
    if (assignment_target(definition) != binding || !is_plain_list(items) ||
        items->kids[0]->kind != N_CALL || !starts_line(definition) || !ends_line(definition))
        return NULL;
    Making *self = arena_one(arena_of(loop), Making);
    *self =
        (Making){definition, plain_class(items->kids[0]), .header = read_header(items->kids[1])};
    if (!self->class || !only_unpacks(&self->header) || !read_constructor(self, items->kids[0]))
        return NULL;
    vec_each(mention, symbol->mentions) {
        if (*mention == binding)
            continue;
        if ((*mention)->id < definition->id || !node_contains(definition->parent, *mention))
            return NULL;
        if (node_contains(loop, *mention))
            continue;
        const Node *reader = reader_around(self, *mention);
        if (!reader)
            return NULL;
        vec_push(arena_of(loop), &self->readers, (Node *)reader);
    }
    return self;
}
