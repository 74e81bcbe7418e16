/* Carries values through statements: into variables, attributes, parameters and results. */
#include "rewrite/analysis/location/parts.h"

#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/sharing.h"
#include "rewrite/syntax/names.h"

#include <string.h>

const char *place_name(Arena *arena, int place)
{
    static const char DIGITS[][2] = {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"};

    return place >= 0 && place < (int)COUNT_OF(DIGITS) ? DIGITS[place]
                                                       : name_kept(text_format(arena, "%d", place));
}

static const char *scope_id(const LocationAnalysis *self, const Scope *scope)
{
    return scope->frame->parent ? definition_id(self, scope->frame->node) : self->stem;
}

/* Edits leave it as it is, so the survey's cells still apply to a rewritten file. */
static const char *spell_id(const LocationAnalysis *self, const Node *definition)
{
    const char *outer = scope_id(self, definition->scope);
    int earlier = 0;

    if (definition->kind != N_LAMBDA)
        return text_format(self->arena, "%s:%s", outer, definition->kids[TARGET]->name);
    vec_each(frame, self->module->frames)
        earlier += (*frame)->node->kind == N_LAMBDA && (*frame)->node->id < definition->id &&
                   frame_of((*frame)->node) == frame_of(definition);
    return text_format(self->arena, "%s:%d", outer, earlier);
}

const char *definition_id(const LocationAnalysis *self, const Node *definition)
{
    Scope *scope = scope_inside(definition);

    if (!scope->location_id)
        scope->location_id =
            kept_id(self->arena, definition->kind == N_CLASS ? NAMES_CLASS : NAMES_FUNCTION,
                    spell_id(self, definition));
    return scope->location_id;
}

const char *initialiser_id(Arena *arena, const char *class_id)
{
    return kept_id(arena, NAMES_FUNCTION, text_format(arena, "%s:__init__", class_id));
}

static Location binding_value(LocationAnalysis *self, const Node *binding)
{
    Residency *known = &self->nodes[binding->id];

    known->read_in = (uint16_t)self->pass;
    if (!known->value.kinds || (known->value.kinds & H_CONTAINER && !known->value.item))
        hold_back_guesses(self);
    return known->value;
}

Location variable_value(LocationAnalysis *self, const Node *name)
{
    NodeList bindings = name->symbol->bindings;
    Location value = {0};

    if (bindings.count > 1 && !is_too_large(frame_of(name)))
        bindings = bindings_of(name);
    vec_each(binding, bindings)
        value = location_join(self->arena, value, binding_value(self, *binding));
    return value;
}

static void bind_name(LocationAnalysis *self, Node *name, Location value)
{
    Location *known = &self->nodes[name->id].value;
    Location joined = location_join(self->arena, *known, value);

    if (self->nodes[name->id].read_in == (uint16_t)self->pass && !location_equal(*known, joined))
        self->part->is_stale = true;
    *known = joined;
    if (!name->symbol)
        return;
    if (!name->symbol->scope->parent && is_in_function(self))
        cell_add(self, CELL_ALTERED, self->stem, name->name, value);
    if (!name->symbol->scope->parent)
        cell_add(self, CELL_GLOBAL, self->stem, name->name, value);
    else if (name->symbol->scope->node->kind == N_CLASS)
        cell_add(self, CELL_ATTRIBUTE, NULL, name->name, value);
}

static void store_attribute(LocationAnalysis *self, const Node *target, Location value)
{
    Location owner = location_at(self, target->kids[0]);
    const char *module = location_name(owner, NAMES_MODULE);

    if (module)
        cell_add(self, CELL_GLOBAL, module, target->name, value);
    else if (owner.kinds & ~(unsigned)H_FOREIGN)
        cell_add(self, CELL_ATTRIBUTE, NULL, target->name, value);
}

static bool is_decorated(const Node *function, const char *word)
{
    return function->kind == N_FUNCTION && function->kids[DECORATORS] &&
           strstr(text_of(function->kids[DECORATORS]), word);
}

/* Counted as a caller does, so -1 for `self`. */
static int place_of(const Node *parameter)
{
    const Node *function = parameter->parent->parent;
    bool is_method = function->kind == N_FUNCTION && function->scope->node->kind == N_CLASS &&
                     !is_decorated(function, "staticmethod");

    return (int)node_index(parameter) - is_method;
}

static void fill_callers_container(LocationAnalysis *self, const Node *parameter, Location item)
{
    const char *id = definition_id(self, parameter->parent->parent);

    cell_add(self, CELL_FILLED, id, place_name(self->arena, place_of(parameter)), item);
    cell_add(self, CELL_FILLED, id, parameter->kids[0]->name, item);
}

void add_item(LocationAnalysis *self, Node *container, Location item)
{
    unsigned kinds = location_at(self, container).kinds & H_CONTAINER;

    if (!kinds || !item.kinds)
        return;
    Location grown = location_container(self->arena, kinds, item);
    if (container->kind == N_NAME && container->symbol) {
        vec_each(binding, container->symbol->bindings) {
            if (!(binding_value(self, *binding).kinds & kinds))
                continue;
            bind_name(self, *binding, grown);
            if ((*binding)->parent->kind == N_PARAMETER)
                fill_callers_container(self, (*binding)->parent, item);
        }
    } else if (container->kind == N_ATTRIBUTE) {
        store_attribute(self, container, grown);
    } else if (container->kind == N_SUBSCRIPT) {
        add_item(self, container->kids[0], grown);
    } else if (container->kind == N_CALL && container->kids[0]->kind == N_ATTRIBUTE) {
        add_item(self, container->kids[0]->kids[0], grown); /* by way of setdefault() */
    }
}

static void store_in_object(LocationAnalysis *self, Node *target, Location value)
{
    each_child(child, target, 0)
        follow_expression(self, child);
    Location owner = location_at(self, target->kids[0]);
    bool on_host = owner.kinds & (H_FOREIGN | H_HOST) && !(owner.kinds & (H_DEVICE | H_INSTANCE));

    self->nodes[target->id].library = !on_host ? NULL : owner.library ? owner.library : "NumPy";
    if (target->kind == N_ATTRIBUTE)
        store_attribute(self, target, value);
    else
        add_item(self, target->kids[0], value);
}

static void unpack(LocationAnalysis *self, Node *target, Location value)
{
    Location rest = value;
    bool by_place = value.part_count == target->count;

    each_child(child, target, 0)
        by_place &= child->kind != N_STARRED;
    if (by_place)
        rest.item = NULL;
    Location item = target->parent->kind == N_ITEM && value.kinds & H_CELLS
                        ? value
                        : location_item(self->arena, rest);
    for (uint32_t i = 0; i < target->count; i++)
        bind_target(self, target->kids[i],
                    by_place ? location_join(self->arena, item, value.parts[i]) : item);
}

void bind_target(LocationAnalysis *self, Node *target, Location value)
{
    if (target->kind == N_NAME)
        bind_name(self, target, value);
    else if (target->kind == N_TUPLE || target->kind == N_LIST)
        unpack(self, target, value);
    else if (target->kind == N_STARRED)
        bind_target(self, target->kids[0], location_container(self->arena, H_LIST, value));
    else if (target->kind == N_ATTRIBUTE || target->kind == N_SUBSCRIPT)
        store_in_object(self, target, value);
}

static Location given_for(const LocationAnalysis *self, const char *id, int place, const char *name)
{
    Arena *arena = self->arena;
    Location value = cell_get(self, CELL_ARGUMENT, id, name);

    value = location_join(arena, value, cell_get(self, CELL_ARGUMENT, id, NULL));
    if (place < 0)
        return value;
    return location_join(arena, value, cell_get(self, CELL_ARGUMENT, id, place_name(arena, place)));
}

static Location annotated_value(const Node *annotation)
{
    const char *text = annotation ? text_of(annotation) : "";

    if (api_in("builtins", text)->traits & FN_TO_PYTHON)
        return location_kind(H_NUMBER);
    if (text_among(text, "str Path pathlib.Path"))
        return location_kind(H_TEXT);
    if (strstr(text, "DataFrame") || strstr(text, "Series"))
        return location_foreign(H_TABLE, "pandas");
    return strstr(text, "Axes") ? location_foreign(H_SINK, "matplotlib") : location_kind(H_UNKNOWN);
}

static Location parameter_value(LocationAnalysis *self, Node *parameter, const char *id)
{
    int place = place_of(parameter);
    Location usual =
        parameter->kids[1] ? follow_expression(self, parameter->kids[1]) : (Location){0};

    if (parameter->kids[2])
        follow_expression(self, parameter->kids[2]);
    if (parameter->flags & IS_VARIADIC)
        return location_container(self->arena,
                                  text_starts_with(text_of(parameter), "**") ? H_DICT : H_TUPLE,
                                  location_kind(H_UNKNOWN));
    if (place < 0)
        return location_kind(H_INSTANCE);
    Location value = given_for(self, id, parameter->flags & IS_KEYWORD_ONLY ? -1 : place,
                               parameter->kids[0]->name);
    /* A default that is text shows what sort of thing callers give. */
    if (!location_only(usual, H_TEXT) && !cell_get(self, CELL_CALLED, id, NULL).kinds &&
        may_guess(self, GUESS_PARAMETERS))
        value = location_join(self->arena, value, annotated_value(parameter->kids[2]));
    return location_join(self->arena, value, usual);
}

static bool writes_to_parameter(const Node *function)
{
    each_node(node, tree_of(function), function->kids[BODY]) {
        const Node *base = node;
        if (node->kind != N_SUBSCRIPT && !node_is(node->parent, N_UPDATE))
            continue;
        while (base->kind == N_SUBSCRIPT)
            base = base->kids[0];
        if (node->flags & IS_STORE && base->symbol && base->symbol->bindings.count &&
            base->symbol->bindings.items[0]->parent->kind == N_PARAMETER)
            return true;
    }
    return false;
}

static bool is_property(const Node *function)
{
    return function->scope->node->kind == N_CLASS && is_decorated(function, "property");
}

static Location function_value(const LocationAnalysis *self, const Node *function)
{
    if (function->kind == N_FUNCTION && is_compiled_for_host(function))
        return location_named(self->arena, NAMES_LIBRARY,
                              writes_to_parameter(function) ? "numba.put"
                              : is_kept_on_host(function) || !is_compiled(function)
                                  ? "__host__.function"
                                  : "numba.function");
    if (is_property(function))
        return (Location){0};
    return location_of_id(self->arena, definition_id(self, function));
}

Location follow_function(LocationAnalysis *self, Node *function)
{
    const char *id = definition_id(self, function);

    each_child(parameter, function->kids[HEAD], 0)
        bind_target(self, parameter->kids[0], parameter_value(self, parameter, id));
    if (function->kind == N_LAMBDA)
        cell_add(self, CELL_RESULT, id, NULL, follow_expression(self, function->kids[BODY]));
    else
        follow_statement(self, function->kids[BODY]);
    if (is_property(function))
        cell_add(self, CELL_ATTRIBUTE, NULL, function->kids[TARGET]->name,
                 cell_get(self, CELL_RESULT, id, NULL));
    return function_value(self, function);
}

void follow_apart(LocationAnalysis *self, Node *function)
{
    if (function->kids[DECORATORS])
        follow_expression(self, function->kids[DECORATORS]);
    follow_function(self, function);
}

/* The fields of a dataclass or a named tuple are the parameters of its __init__. */
static void follow_fields(LocationAnalysis *self, const Node *class, const char *id)
{
    const char *initialiser = initialiser_id(self->arena, id);
    int place = 0;

    each_child(statement, class->kids[BODY], 0) {
        const Node *field = statement->kind == N_DECLARE      ? statement->kids[0]
                            : statement->flags & IS_ANNOTATED ? statement->kids[1]
                                                              : NULL;
        if (field && field->kind == N_NAME)
            cell_add(self, CELL_ATTRIBUTE, NULL, field->name,
                     given_for(self, initialiser, place++, field->name));
    }
}

static void follow_class(LocationAnalysis *self, Node *class)
{
    const char *id = definition_id(self, class);

    /* A later tree may leave the method out. */
    if (map_get(&scope_inside(class)->symbols, "__init__"))
        cell_add(self, CELL_INITIALISES, id, NULL, location_kind(H_NONE));
    bool has_initialiser = map_get(&scope_inside(class)->symbols, "__init__") ||
                           (self->is_partial && cell_get(self, CELL_INITIALISES, id, NULL).kinds);
    if (class->kids[HEAD])
        each_child(base, class->kids[HEAD], 0) {
            Location value = follow_expression(self, base);
            if (!has_initialiser)
                cell_add(self, CELL_BASES, id, NULL, value);
        }
    if (!has_initialiser)
        follow_fields(self, class, id);
    follow_statement(self, class->kids[BODY]);
    bind_target(self, class->kids[TARGET], location_of_id(self->arena, id));
}

static void follow_definition(LocationAnalysis *self, Node *definition)
{
    if (definition->kind == N_CLASS) {
        if (definition->kids[DECORATORS])
            follow_expression(self, definition->kids[DECORATORS]);
        follow_class(self, definition);
        return;
    }
    if (is_in_function(self))
        follow_apart(self, definition);
    bind_target(self, definition->kids[TARGET], function_value(self, definition));
}

static void follow_update(LocationAnalysis *self, Node *update)
{
    Node *target = update->kids[1];
    Location operand = follow_expression(self, update->kids[0]), old = {0};

    if (target->kind != N_NAME)
        old = follow_expression(self, target);
    else if (target->symbol)
        old = variable_value(self, target);
    Location value = follow_arithmetic(self, update, old, operand);
    if (old.kinds == H_DEVICE && old.shape->has_axes) {
        value = old;
        self->nodes[update->id].library = NULL;
    }
    /* The statement stands for the value that the target had. */
    self->nodes[update->id].value = old;
    if (old.kinds & H_LIST)
        add_item(self, target, location_item(self->arena, operand));
    bind_target(self, target, value);
}

static void follow_import(LocationAnalysis *self, const Node *statement)
{
    each_child(imported, statement, 0) {
        Location value = imported_value(self, imported);
        self->nodes[imported->id].value = value;
        if (imported->count)
            bind_target(self, imported->kids[0], value);
        else
            cell_add(self, CELL_STARS, self->stem, NULL, value);
    }
}

static void follow_children(LocationAnalysis *self, const Node *statement)
{
    each_child(child, statement, 0) {
        if (child->flags & IS_STORE && statement->kind == N_HANDLER)
            bind_target(self, child, location_kind(H_INERT));
        else if (child->kind <= N_ITEM || child->kind == N_CASE || child->kind == N_GROUP)
            follow_statement(self, child);
        else
            follow_expression(self, child);
    }
}

static Location value_given(LocationAnalysis *self, const Node *statement)
{
    return statement->count && statement->kids[0] ? follow_expression(self, statement->kids[0])
                                                  : location_kind(H_NONE);
}

void follow_statement(LocationAnalysis *self, Node *statement)
{
    if (statement->parent && is_added_definition(statement))
        return;
    switch (statement->kind) {
    case N_ASSIGN:
    case N_ITEM: {
        Location value = value_given(self, statement);
        each_child(target, statement, 1)
            bind_target(self, target, value);
        break;
    }
    case N_UPDATE:
        follow_update(self, statement);
        break;
    case N_RETURN:
        cell_add(self, CELL_RESULT, scope_id(self, statement->scope), NULL,
                 value_given(self, statement));
        break;
    case N_FOR:
        bind_target(self, statement->kids[TARGET],
                    location_item(self->arena, value_given(self, statement)));
        follow_statement(self, statement->kids[BODY]);
        if (statement->kids[ELSE])
            follow_statement(self, statement->kids[ELSE]);
        break;
    case N_IMPORT:
        follow_import(self, statement);
        break;
    case N_FUNCTION:
    case N_CLASS:
        follow_definition(self, statement);
        break;
    case N_GLOBAL:
    case N_NONLOCAL:
    case N_DECLARE:
    case N_DELETE:
        break;
    default:
        follow_children(self, statement);
    }
}
