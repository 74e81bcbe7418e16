/* RR-backend: callers outside the port go on passing NumPy's arrays, and getting them back.
 *
 *     def smooth(u):       ->      @accepts_numpy
 *                                  def smooth(u):
 *
 * A caller is told by its file's `_ON_DEVICE`, not by its arguments alone, since a constructor has
 * no array to go by. Objects cross whole, which is slow and leaves no state astray.
 */
#include "recipes/port/api_library.h"
#include "recipes/port/backend.h"
#include "rewrite/analysis/backend_imports.h"
#include "rewrite/engine/proposal.h"

static bool calls_project(const Gatherer *self, const Node *node)
{
    Location called = location_at(self->locations, node->kind == N_CALL ? node->kids[0] : NULL);

    return location_name(called, NAMES_FUNCTION) || location_name(called, NAMES_CLASS);
}

/* A file may have nothing to do with arrays, and still call its own functions. */
static bool has_arrays(const Gatherer *self)
{
    const char *own = text_format(self->arena, "%s:", own_stem(self->locations));

    vec_each(node, self->module->tree->nodes) {
        Location value = location_at(self->locations, *node);
        const char *called = location_name(value, NAMES_FUNCTION);
        called = called ? called : location_name(value, NAMES_CLASS);
        if (location_has(value, H_DEVICE) || location_name(value, NAMES_TARGET) ||
            (called && (*node)->kind == N_NAME && !text_starts_with(called, own) &&
             survey_has_arrays(self->locations)))
            return true;
    }
    return false;
}

static bool may_meet_device(const Gatherer *self, const Node *definition)
{
    each_node(node, self->module->tree, definition) {
        Location value = location_at(self->locations, node);
        if (location_has(value, H_DEVICE) || calls_project(self, node) ||
            (node->kind == N_CALL &&
             location_name(location_at(self->locations, node->kids[0]), NAMES_TARGET)))
            return true;
    }
    return false;
}

static bool is_public(const Node *definition)
{
    Symbol *symbol = definition->kids[TARGET]->symbol;

    /* An instance of a private class may be handed out, or its methods inherited. */
    return definition->kind == N_CLASS || *symbol->name != '_' || is_read_in_project(symbol);
}

static bool is_adapted(const Node *definition)
{
    if (definition->kids[DECORATORS])
        each_child(decorator, definition->kids[DECORATORS], 0)
            if (text_equal(imported_helper(decorator->symbol), ADAPTER))
                return true;
    return false;
}

/* What a decorator makes of a function may have more to it than a call, as a command line has. */
static bool stays_a_function(const Node *function)
{
    if (function->kids[DECORATORS])
        each_child(decorator, function->kids[DECORATORS], 0) {
            const Node *name = decorator->kind == N_CALL ? decorator->kids[0] : decorator;
            if (!function_named_by(name) && !text_starts_with(qualified_name(name), "."))
                return false;
        }
    return true;
}

static void adapt(Gatherer *self, const Node *definition, const char *adapter)
{
    const Tree *tree = self->module->tree;
    const Node *decorators = definition->kids[DECORATORS];
    bool is_outermost = decorators && (definition->kind == N_CLASS || stays_a_function(definition));
    uint32_t start =
        is_outermost ? decorators->kids[0]->span.start : definition->kids[TARGET]->span.start;

    start = tree_line_start(tree, start);
    edit_quietly(self, (Span){start, start},
                 text_format(self->arena, "%s@%s%s", indent_of(definition), adapter,
                             newline_near(definition)));
}

void adapt_public_definitions(Gatherer *self)
{
    if (is_script(self->module) ||
        (works_when_run(self->module) && !is_in_package(self->module) &&
         !is_loaded_by_others(self->module)) ||
        !has_arrays(self))
        return;
    vec_each(frame, self->module->frames) {
        const Node *definition = (*frame)->node;
        if ((definition->kind != N_FUNCTION && definition->kind != N_CLASS) ||
            (*frame)->parent != self->module->scope || is_added_definition(definition) ||
            is_compiled(definition) || is_compiled_for_host(definition) ||
            (definition->flags & IS_LAZY) || is_adapted(definition) || !is_public(definition) ||
            !may_meet_device(self, definition))
            continue;
        adapt(self, definition, helper_name(self, ADAPTER));
        if (self->rw->context->options->target == TARGET_CUPY)
            accept_lists(self, definition);
    }
}

/* A script that does no array work of its own is right as it is, and only slow if it calls the
 * port over and over. */
bool needs_device_flag(const Gatherer *self)
{
    bool is_edited = self->rw->edits.count || self->helpers.count || self->module->backend;
    bool is_imported = is_in_package(self->module) || is_loaded_by_others(self->module);

    if (scope_lookup(self->module->scope, DEVICE_FLAG) || !has_arrays(self))
        return false;
    vec_each(node, self->module->tree->nodes) {
        bool defines =
            (*node)->kind == N_CLASS || (*node)->kind == N_FUNCTION || (*node)->kind == N_LAMBDA;
        if ((defines && is_edited) ||
            (calls_project(self, *node) && (is_edited || is_imported || is_hot(*node))))
            return true;
    }
    return false;
}
