/* Follows names through imports and plain renamings to the library objects that they stand for. */
#include "rewrite/analysis/guard_text.h"
#include "rewrite/analysis/module.h"
#include "rewrite/library/api.h"
#include "rewrite/library/python_names.h"

#include <string.h>

enum { MAX_RENAMINGS = 8 };

static const char *qualify(const Node *node, int depth);

const char *canonical_import(Arena *arena, const char *dotted)
{
    if (*dotted != 'c')
        return dotted;
    size_t length = strcspn(dotted, ".");
    const char *package = text_slice(arena, dotted, length);

    if (text_among(package, "cupynumeric cunumeric cupy"))
        return text_format(arena, "numpy%s", dotted + length);
    return dotted;
}

static const char *binding_source(const Node *binding, int depth)
{
    const Node *parent = binding->parent;

    if (parent->kind == N_IMPORTED)
        return canonical_import(arena_of(binding), parent->name);
    if (assignment_target(parent) == binding)
        return qualify(parent->kids[0], depth + 1);
    return NULL;
}

/* The last star import that has the name wins, and an unfamiliar module may have any name. */
const char *unbound_source(const Module *module, const char *name)
{
    StringList stars = module->scope->star_imports;

    for (size_t i = stars.count; i-- > 0;) {
        const char *from = canonical_import(module->arena, stars.items[i]);
        /* None of its names is one of NumPy's, math's or Python's own. */
        if (text_equal(from, "matplotlib.pyplot") &&
            (is_builtin_name(name) || api_exports(text_format(module->arena, "numpy.%s", name))))
            continue;
        if (text_among(from, "pylab matplotlib.pylab")) {
            if (text_among(name, "np numpy"))
                return "numpy";
            if (is_shadowed_in_pylab(name))
                return NULL;
            from = "numpy";
        }
        if (!text_among(from, "numpy numpy.linalg numpy.random numpy.fft math"))
            return is_never_starred(name) ? text_format(module->arena, "builtins.%s", name) : NULL;
        if (text_equal(from, "numpy") && is_sometimes_numpys(name))
            return NULL;
        const char *dotted = text_format(module->arena, "%s.%s", from, name);
        if (api_exports(dotted))
            return dotted;
    }
    return text_format(module->arena, "builtins.%s", name);
}

/* `from math import sqrt`, and then `from numpy import *`. */
static bool is_overridden(const Symbol *symbol, const char *source)
{
    const char *dot = source && symbol->may_be_replaced ? strrchr(source, '.') : NULL;

    if (!dot || !text_equal(dot + 1, symbol->name))
        return false;
    const char *starred = unbound_source(symbol->scope->module, symbol->name);
    return !text_starts_with(starred, "builtins.") && !text_equal(starred, source);
}

static const char *symbol_source(const Symbol *symbol, int depth)
{
    const char *source = NULL;

    vec_each(binding, symbol->bindings) {
        const char *other = binding_source(*binding, depth);
        if (!other || (source && !text_equal(source, other)))
            return NULL;
        source = other;
    }
    return is_overridden(symbol, source) ? NULL : source;
}

static const char *qualify(const Node *node, int depth)
{
    if (depth > MAX_RENAMINGS)
        return NULL;
    if (node->kind == N_NAME)
        return node->symbol ? symbol_source(node->symbol, depth)
                            : unbound_source(node->scope->module, node->name);
    if (node->kind != N_ATTRIBUTE)
        return NULL;
    const char *base = qualify(node->kids[0], depth);
    return base ? text_format(arena_of(node), "%s.%s", base, node->name) : NULL;
}

const char *qualified_name(const Node *node)
{
    Module *module = node->scope->module;

    if (node->kind != N_NAME && node->kind != N_ATTRIBUTE)
        return NULL;
    if (!module->qualified)
        module->qualified = arena_array(module->arena, const char *, module->tree->nodes.count);
    const char **known = &module->qualified[node->id];
    if (!*known && !(*known = qualify(node, 0)))
        *known = "";
    return **known ? *known : NULL;
}

const char *qualified_name_in(Scope *scope, const char *name)
{
    const Symbol *symbol = scope_lookup(scope, name);

    return symbol ? symbol_source(symbol, 0) : unbound_source(scope->module, name);
}

SymbolList imported_symbols(Scope *scope)
{
    Arena *arena = scope->module->arena;

    if (!scope->imported) {
        scope->imported = arena_one(arena, SymbolList);
        vec_each(symbol, scope->variables)
            if (symbol_source(*symbol, 0))
                vec_push(arena, scope->imported, *symbol);
    }
    return *scope->imported;
}

static bool compiles(const Node *decorator)
{
    each_node(node, tree_of(decorator), decorator) {
        if (node->kind != N_NAME && node->kind != N_ATTRIBUTE)
            continue;
        const char *source = qualified_name(node);
        const char *package =
            source ? text_slice(arena_of(node), source, strcspn(source, ".")) : "";
        if (text_among(package, "numba jax cython taichi dace autograd") ||
            text_among(node->name, "jit njit guvectorize fuse") || is_kernel_helper(node) ||
            text_equal(source, "helper.fuse"))
            return true;
    }
    return false;
}

static bool has_host_mark(const Module *module)
{
    return bytes_find(module->tree->text, module->tree->text.data, HOST_MARK);
}

bool is_kept_on_host(const Node *function)
{
    const char *line = tree_of(function)->text.data + function->kids[TARGET]->span.start;

    return module_test(function->scope->module, has_host_mark) &&
           memmem(line, strcspn(line, "\n"), HOST_MARK, strlen(HOST_MARK));
}

bool is_compiled(const Node *node)
{
    for (; node; node = node->parent)
        if (node->kind == N_FUNCTION &&
            (node->kids[DECORATORS] ? compiles(node->kids[DECORATORS]) : is_kept_on_host(node)))
            return true;
    return false;
}
