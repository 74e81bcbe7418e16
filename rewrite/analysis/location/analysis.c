/* What the analysis can be asked, and the names that a port adds to a file. */
#include "rewrite/analysis/backend_imports.h"
#include "rewrite/analysis/digest.h"
#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/guard_text.h"
#include "rewrite/analysis/location/parts.h"

#include "rewrite/library/api.h"
#include "rewrite/library/target.h"
#include "rewrite/syntax/names.h"

#include <string.h>

const char *target_package(Target target)
{
    return target == TARGET_CUPY ? "cupy" : target == TARGET_NUMPY ? "numpy" : "cupynumeric";
}

bool text_imports(Arena *arena, Bytes text, const char *package)
{
    static const char *const LEADS[] = {"import", "from"};

    for (size_t i = 0; i < COUNT_OF(LEADS); i++) {
        const char *words = text_format(arena, "%s %s", LEADS[i], package);
        for (const char *at = text.data; at && (at = strstr(at, words)); at++)
            if (!is_word_byte(at[strlen(words)]))
                return true;
    }
    return false;
}

const Residency *residency_of(const LocationAnalysis *self, const Node *node)
{
    return &self->nodes[node->id];
}

Location location_at(const LocationAnalysis *self, const Node *node)
{
    return node ? self->nodes[node->id].value : (Location){0};
}

bool is_asked_on_host(const LocationAnalysis *self, const char *dotted)
{
    return is_among_on_host(self->on_host, dotted);
}

static const char *without_numpy(const char *name)
{
    return name + (text_starts_with(name, "np.")      ? strlen("np.")
                   : text_starts_with(name, "numpy.") ? strlen("numpy.")
                                                      : 0);
}

bool is_among_on_host(StringList on_host, const char *dotted)
{
    bool is_scipys = text_within(dotted, "scipy");

    vec_each(name, on_host)
        if (is_scipys ? text_within(*name, "scipy") && text_within(dotted, *name)
                      : text_within(dotted + strlen("numpy."), without_numpy(*name)))
            return true;
    return false;
}

bool is_numpys_name(const LocationAnalysis *self, const char *dotted)
{
    if (!text_starts_with(dotted, "numpy."))
        return false;
    NumpyRole role = numpy_role(dotted);
    Support support = target_support(self->target, dotted);
    if (role == ROLE_SETTING)
        return support == SUPPORT_MISSING || support == SUPPORT_UNLISTED;
    /* `vectorize` is a Python loop over elements, which is best done on a host copy. */
    return role != ROLE_ARRAY_WORK || api_function(dotted)->id == NP_VECTORIZE ||
           is_asked_on_host(self, dotted) ||
           (support == SUPPORT_MISSING && list_contains(self->on_host, "ALL") &&
            !text_starts_with(dotted, "numpy.random."));
}

static bool is_read_only_in_fallbacks(const Node *name)
{
    size_t reads = 0;

    if (!name || !name->symbol)
        return false;
    vec_each(mention, name->symbol->mentions) {
        if (*mention != name && !is_fallback(*mention))
            return false;
        reads += *mention != name;
    }
    return reads;
}

static bool serves_fallback(const Node *node)
{
    if (node->kind == N_IMPORTED)
        return node->count && is_read_only_in_fallbacks(node->kids[0]);
    return is_fallback(node);
}

bool is_numpys_at(const LocationAnalysis *self, const Node *node, const char *dotted)
{
    const Node *call = node->parent;

    if (is_numpys_name(self, dotted))
        return true;
    if (!module_test(self->module, has_guards) || !text_starts_with(dotted, "numpy.") ||
        text_starts_with(dotted, "numpy.random.") || !serves_fallback(node))
        return false;
    return target_support(self->target, dotted) == SUPPORT_MISSING ||
           (call->kind == N_CALL && call->kids[0] == node &&
            gap_at(self->target, call).kind == GAP_KEYWORD);
}

static bool is_vectorised(const Node *node)
{
    for (; node; node = node_above(node))
        if (node->kind == N_FUNCTION && node->kids[DECORATORS] &&
            api_function(qualified_name(node->kids[DECORATORS]->kids[0]))->id == NP_VECTORIZE)
            return true;
    return false;
}

bool is_compiled_for_host(const Node *node)
{
    if (!is_compiled(node))
        return is_vectorised(node);
    for (; node; node = node->parent)
        if (node->kind == N_FUNCTION && node->kids[DECORATORS] &&
            strstr(text_of(node->kids[DECORATORS]), "fuse"))
            return false;
    return true;
}

static const char *const CONVERTERS[] = {"to_host", "to_device", "host_callback"};

bool is_added_definition(const Node *statement)
{
    const char *line = tree_of(statement)->text.data + statement->span.start;

    return node_is_statement(statement) && statement->parent->parent->kind == N_MODULE &&
           (memmem(line, strcspn(line, "\n"), HELPER_MARK, strlen(HELPER_MARK)) ||
            guard_helper_defined_by(statement));
}

static bool is_taken(const Module *module, const char *name)
{
    vec_each(frame, module->frames) {
        const Symbol *symbol = map_get(&(*frame)->symbols, name);
        if (symbol && (*frame)->node->kind != N_CLASS && !imported_helper(symbol) &&
            !(symbol->bindings.count && is_added_definition(symbol->bindings.items[0]->parent)))
            return true;
    }
    return false;
}

const char *converter_name(Module *module, Converter converter)
{
    if (!module->converters)
        module->converters = arena_array(module->arena, const char *, CONVERTER_COUNT);
    const char **name = &module->converters[converter];
    if (*name)
        return *name;
    *name = CONVERTERS[converter];
    for (int suffix = 2; is_taken(module, *name); suffix++)
        *name = text_format(module->arena, "%s_%d", CONVERTERS[converter], suffix);
    return *name;
}

const char *converter_called(Module *module, const char *name)
{
    for (Converter converter = 0; converter < CONVERTER_COUNT; converter++)
        if (text_equal(name, converter_name(module, converter)))
            return CONVERTERS[converter];
    return NULL;
}

bool is_converter_call(const Node *node, Converter converter)
{
    const Node *function = node_is(node, N_CALL) && node->count == 2 ? node->kids[0] : NULL;

    return node_is(function, N_NAME) && text_starts_with(function->name, CONVERTERS[converter]) &&
           text_equal(function->name, converter_name(node->scope->module, converter));
}

bool is_in_helper(const Node *node)
{
    while (node && !(node_is_statement(node) && is_added_definition(node)))
        node = node->parent;
    return node;
}
