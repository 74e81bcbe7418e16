/* Follows a name back to its assignments, its callers, or the module that it was imported from. */
#include "assess/estimator.h"
#include "assess/rules/guess.h"
#include "base/files.h"

#include <string.h>

/* Of assignments or calls, for each name. */
enum { MOST_SOURCES = 24 };

static Estimate as_example(Estimator *self, Estimate value)
{
    Estimate items[MOST_AXES];

    if (value.kind == EST_SEQUENCE && value.count <= MOST_AXES) {
        for (int i = 0; i < value.count; i++) {
            items[i] = value.items[i];
            items[i].is_example = true;
        }
        value = estimate_sequence(self, value.count, items);
    }
    value.is_example = true;
    return value;
}

static Estimate settled(Estimate value)
{
    return value.kind == EST_INERT ? estimate_kind(EST_UNKNOWN) : value;
}

static bool names_a_variable(const Node *expression)
{
    each_node(node, tree_of(expression), expression)
        if (node->kind == N_NAME && node->symbol && !qualified_name(node))
            return true;
    return false;
}

/* `solve(64)` shows one use of a function. `N = 64` is a statement about the program. */
static Estimate of_argument(Estimator *self, const Node *argument, const Node *parameter)
{
    const Node *given = argument ? argument : parameter->kids[1];
    Estimate value = estimate_of(self, given);
    bool is_firm =
        argument && argument->scope->module == parameter->scope->module && names_a_variable(given);

    return is_firm ? value : as_example(self, value);
}

static Estimate of_parameter(Estimator *self, const Node *parameter)
{
    const Node *function = parameter->parent->parent;

    if (function->kind != N_FUNCTION || (parameter->flags & IS_VARIADIC))
        return estimate_kind(EST_UNKNOWN);
    NodeList calls = far_calls_of(function, MOST_SOURCES + 1);
    Estimate value = calls.count ? estimate_kind(EST_INERT) : of_argument(self, NULL, parameter);
    for (size_t i = 0; i < calls.count && i < MOST_SOURCES; i++) {
        Node *receiver;
        may_call(calls.items[i], function, &receiver);
        Node **given = match_arguments(calls.items[i], receiver, function);
        value = estimate_join(self, value,
                              given ? of_argument(self, given[node_index(parameter)], parameter)
                                    : estimate_kind(EST_UNKNOWN));
    }
    return calls.count && calls.count <= MOST_SOURCES ? value : as_example(self, settled(value));
}

/* Only a module beside this one, or at the root: settings are kept there. */
static Module *imported_module(Estimator *self, const char *dotted)
{
    const SourceList *project = self->module->project;
    const char *dot = strrchr(dotted, '.');
    const char *file = text_format(self->arena, "%s.py", dot ? dot + 1 : dotted);
    const char *beside = path_join(self->arena, path_folder(self->arena, self->module->path), file);
    void *found = map_get(&self->imported, dotted);

    for (size_t i = 0; !found && project && i < project->files.count; i++) {
        SourceText source = project->files.items[i];
        Error ignored;
        if (text_equal(source.path, file) || text_equal(source.path, beside))
            found = module_parse(self->arena, source, NULL, &ignored);
    }
    map_put(self->arena, &self->imported, dotted, found ? found : self);
    return found == self ? NULL : found;
}

static Estimate of_bindings(Estimator *self, const Symbol *symbol, const Node *use);

static Estimate of_imported(Estimator *self, const char *dotted)
{
    const char *dot = strrchr(dotted, '.');

    if (!dot || text_starts_with(dotted, "numpy."))
        return estimate_kind(EST_UNKNOWN);
    Module *module = imported_module(self, text_slice(self->arena, dotted, (size_t)(dot - dotted)));
    const Symbol *symbol = module ? scope_lookup(module->scope, dot + 1) : NULL;
    return symbol ? of_bindings(self, symbol, NULL) : estimate_kind(EST_UNKNOWN);
}

static Estimate of_loop_target(Estimator *self, const Node *iterable);

static Estimate of_paired_items(Estimator *self, const Node *call)
{
    Estimate items[MOST_AXES] = {estimate_kind(EST_SCALAR)};
    int count = text_equal(call->kids[0]->name, "enumerate");

    each_child(iterable, call, 1)
        if (iterable->kind != N_KEYWORD && count < MOST_AXES)
            items[count++] = of_loop_target(self, iterable);
    return estimate_sequence(self, count, items);
}

static Estimate of_loop_target(Estimator *self, const Node *iterable)
{
    if (iterable->kind == N_CALL && text_among(iterable->kids[0]->name, "range trange prange"))
        return estimate_kind(EST_SCALAR);
    if (iterable->kind == N_CALL && text_among(iterable->kids[0]->name, "zip enumerate"))
        return of_paired_items(self, iterable);
    Estimate all = estimate_of(self, iterable), item = estimate_kind(EST_INERT);
    if (all.kind == EST_ARRAY)
        return estimate_array(self, all.count - 1, all.lengths + 1, all);
    for (int i = 0; all.kind == EST_SEQUENCE && i < all.count; i++)
        item = estimate_join(self, item, all.items[i]);
    return settled(item);
}

/* What is stored into a name, an attribute, or a tuple of them. */
static Estimate of_target(Estimator *self, const Node *target)
{
    const Node *parent = target->parent;

    if (parent->kind == N_ASSIGN || parent->kind == N_WALRUS)
        return estimate_of(self, parent->kids[0]);
    if (parent->kind == N_PARAMETER)
        return of_parameter(self, parent);
    if (parent->kind == N_IMPORTED)
        return of_imported(self, parent->name);
    if (parent->kind == N_FOR || parent->kind == N_CLAUSE)
        return of_loop_target(self, parent->kids[HEAD]);
    if (parent->kind != N_TUPLE && parent->kind != N_LIST)
        return estimate_kind(EST_UNKNOWN);
    Estimate whole = of_target(self, parent);
    if (whole.kind == EST_ARRAY)
        return estimate_array(self, whole.count - 1, whole.lengths + 1, whole);
    bool fits = whole.kind == EST_SEQUENCE && whole.count == (int)parent->count;
    return fits ? whole.items[node_index(target)] : estimate_kind(EST_UNKNOWN);
}

static bool precedes(const Node *binding, const Node *use)
{
    const Node *statement = node_statement((Node *)binding);

    if (statement->kind == N_ASSIGN || statement->kind == N_UPDATE)
        return statement->last_id < use->id || binding->scope != frame_of(binding);
    return true;
}

static bool always_precedes(const Node *binding, const Node *use)
{
    const Node *statement = node_statement((Node *)binding);

    return statement->kind == N_FOR
               ? node_contains(statement, use)
               : statement->kind == N_ASSIGN && node_contains(statement->parent, use);
}

/* The first node from which no loop leads back to `use`. */
static uint32_t point_of_no_return(const Node *use)
{
    const Node *outermost = node_statement((Node *)use);

    for (const Node *loop = node_loop(use); loop; loop = node_loop(loop))
        outermost = loop;
    return outermost->last_id + 1;
}

/* `use` is NULL, or in another frame, when any of the bindings may hold. */
static Estimate of_bindings(Estimator *self, const Symbol *symbol, const Node *use)
{
    bool in_order = use && frame_of(use) == symbol->scope->frame && !symbol->rebound_elsewhere;
    Estimate value = estimate_kind(EST_INERT);
    bool changes = false;
    size_t followed = 0;
    size_t count = nodes_before(symbol->bindings, in_order ? point_of_no_return(use) : UINT32_MAX);

    for (size_t i = count; i-- > 0 && followed < MOST_SOURCES;) {
        const Node *binding = symbol->bindings.items[i];
        if (in_order && !precedes(binding, use)) {
            changes |= node_contains(node_loop(binding), use);
        } else if (binding->parent->kind == N_UPDATE) {
            changes = true;
        } else if (!in_order || binding->parent->kind != N_FOR || binding->parent->id < use->id) {
            followed++;
            value = estimate_join(self, value, estimate_of(self, binding));
            if (in_order && always_precedes(binding, use))
                break;
        }
    }
    if (changes)
        value.number = NAN;
    return value;
}

Estimate estimate_name(Estimator *self, const Node *name)
{
    if ((name->flags & IS_STORE) && name->parent->kind != N_UPDATE)
        return of_target(self, name);
    if (name->symbol)
        return of_bindings(self, name->symbol, name);
    vec_each(module, name->scope->module->scope->star_imports) {
        Estimate value = of_imported(self, text_format(self->arena, "%s.%s", *module, name->name));
        if (value.kind != EST_UNKNOWN)
            return value;
    }
    return text_equal(name->name, "pi") ? estimate_scalar(M_PI, false) : estimate_kind(EST_UNKNOWN);
}

static bool spells_option(const Node *string, const char *name)
{
    const char *at = string->kind == N_STRING ? text_of(string) : "";

    for (at += strspn(at, "\"'-"); *name; at++, name++)
        if (*at != *name && !(*at == '-' && *name == '_'))
            return false;
    return *at == '"' || *at == '\'';
}

/* `args.n`, given `parser.add_argument("--n", default=64)`. */
static Estimate of_option(Estimator *self, const Node *attribute)
{
    const NodeList *calls = map_get(&attribute->scope->module->calls, "add_argument");

    for (size_t i = 0; calls && i < calls->count; i++)
        each_child(argument, calls->items[i], 1)
            if (spells_option(argument, attribute->name))
                return estimate_of(self, call_argument(calls->items[i], -1, "default"));
    return estimate_kind(EST_UNKNOWN);
}

/* A constant in a class body, or a dataclass's default. */
static Estimate of_class_field(Estimator *self, const Node *attribute)
{
    vec_each(frame, attribute->scope->module->frames) {
        const Symbol *symbol =
            (*frame)->node->kind == N_CLASS ? map_get(&(*frame)->symbols, attribute->name) : NULL;
        if (symbol)
            return settled(of_bindings(self, symbol, NULL));
    }
    return of_option(self, attribute);
}

/* Objects are not told apart: every attribute of one name in a file is taken for the same. */
Estimate estimate_field(Estimator *self, const Node *attribute)
{
    if ((attribute->flags & IS_STORE) && attribute->parent->kind != N_UPDATE)
        return of_target(self, attribute);
    const char *dotted = qualified_name(attribute);
    if (dotted)
        return of_imported(self, dotted);
    Estimate value = estimate_kind(EST_INERT);
    bool is_stored = false, changes = false;
    vec_each(store, attribute->scope->module->attribute_stores) {
        if (!text_equal((*store)->name, attribute->name))
            continue;
        is_stored = true;
        if ((*store)->parent->kind == N_UPDATE)
            changes = true;
        else
            value = estimate_join(self, value, estimate_of(self, *store));
    }
    if (changes)
        value.number = NAN;
    return is_stored ? value : as_example(self, of_class_field(self, attribute));
}

Estimate estimate_returned(Estimator *self, const Node *function)
{
    Estimate value = estimate_kind(EST_INERT);

    each_node(node, tree_of(function), function)
        if (node->kind == N_RETURN && frame_of(node)->node == function && node->count &&
            node->kids[0])
            value = estimate_join(self, value, estimate_of(self, node->kids[0]));
    return value;
}
