/* The names that new code may use. */
#include "rewrite/engine/proposal.h"
#include "rewrite/library/target.h"
#include "rewrite/syntax/cells.h"

#include <string.h>

static bool is_taken(const Rewrite *self, const Node *where, const char *name)
{
    const Node *frame = frame_of(where)->node;

    if (list_contains(self->fresh_names, name) || scope_lookup(where->scope, name))
        return true;
    if (map_get(spellings_in(self->context->module), name))
        each_node(node, tree_of(frame), frame)
            if (node->kind == N_NAME && text_equal(node->name, name))
                return true;
    return false;
}

const char *fresh_name(Rewrite *self, const Node *where, const char *wanted)
{
    Arena *arena = self->context->arena;
    const char *name = wanted;

    for (int suffix = 2; is_taken(self, where, name); suffix++)
        name = text_format(arena, "%s_%d", wanted, suffix);
    vec_push(arena, &self->fresh_names, name);
    claim(self, frame_of(where));
    return name;
}

/* An import under `if` or `try`, or further down in the same code, may not have run yet. */
static bool is_imported_by_then(const Node *binding, const Node *where)
{
    const Node *block = node_statement((Node *)binding)->parent;

    if (frame_of(binding) != frame_of(where))
        return block->parent == frame_of(binding)->node || node_contains(block, where);
    return binding->id < where->id && node_contains(block, where);
}

static bool is_usable(const Symbol *symbol, const Node *where)
{
    size_t read = 0;

    if (scope_lookup(where->scope, symbol->name) != symbol)
        return false;
    vec_each(binding, symbol->bindings)
        if (is_imported_by_then(*binding, where))
            return true;
    /* The author relies on it there too. */
    vec_each(mention, symbol->mentions)
        read += !((*mention)->flags & IS_STORE) && frame_of(*mention) == frame_of(where) &&
                (*mention)->id < (node_is_statement(where) ? where->id : where->last_id);
    return read > 0;
}

/* The shortest way to write `dotted` with the names in sight, or NULL. */
static const char *spelling_of(const Node *where, const char *dotted)
{
    const char *best = NULL;

    for (Scope *scope = where->scope; scope; scope = scope->parent) {
        SymbolList imported = imported_symbols(scope);
        vec_each(symbol, imported) {
            const char *source = qualified_name_in(where->scope, (*symbol)->name);
            if (!source || !text_starts_with(dotted, source) ||
                !strchr(".", dotted[strlen(source)]) || !is_usable(*symbol, where))
                continue;
            const char *text =
                text_format(arena_of(where), "%s%s", (*symbol)->name, dotted + strlen(source));
            if (!best || strlen(text) < strlen(best))
                best = text;
        }
    }
    const char *last = strrchr(dotted, '.') + 1;
    return !best && text_equal(qualified_name_in(where->scope, last), dotted) &&
                   !scope_lookup(where->scope, last)
               ? last
               : best;
}

/* NumPy, or the runtime that the file has in its place. */
static const char *array_package(const Module *module)
{
    vec_each(node, module->tree->nodes) {
        if ((*node)->kind != N_IMPORTED)
            continue;
        const char *package = text_slice(module->arena, (*node)->name, strcspn((*node)->name, "."));
        if (text_among(package, "numpy cupy cupynumeric cunumeric"))
            return package;
    }
    return "numpy";
}

static bool is_preamble(const Node *statement)
{
    return statement->kind == N_IMPORT ||
           (statement->kind == N_EXPRESSION &&
            (statement->kids[0]->kind == N_STRING || is_magic_call(statement->kids[0])));
}

static void add_import_line(Rewrite *self, const Node *where, const char *line)
{
    Module *module = self->context->module;
    const Node *body = module->tree->root->kids[0], *last_import = NULL;
    uint32_t next = 0;

    for (; is_preamble(body->kids[next]) && !node_contains(body->kids[next], where); next++)
        last_import = body->kids[next]->kind == N_IMPORT ? body->kids[next] : last_import;
    if (last_import)
        insert_after(self, last_import, "%s", line);
    else
        insert_above(self, body->kids[next], "%s", line);
    /* That the import ran says nothing about the rewrite. */
    if (self->edits.count)
        self->edits.items[self->edits.count - 1].is_code = false;
    claim(self, module);
}

static const char *add_import(Rewrite *self, const Node *where)
{
    Module *module = self->context->module;
    const char *name = "np", *package = array_package(module);

    for (int suffix = 1; map_get(spellings_in(module), name); suffix++)
        name = suffix == 1 ? "numpy" : text_format(module->arena, "np%d", suffix);
    add_import_line(self, where,
                    text_equal(package, name)
                        ? "import numpy"
                        : text_format(module->arena, "import %s as %s", package, name));
    return name;
}

const char *numpy_name(Rewrite *self, const Node *where, const char *name)
{
    Arena *arena = self->context->arena;
    const char *spelling = spelling_of(where, text_format(arena, "numpy.%s", name));

    if (spelling)
        return spelling;
    if (!self->imported)
        self->imported = add_import(self, where);
    return text_format(arena, "%s.%s", self->imported, name);
}

const char *host_name(Rewrite *self, const Node *where, const char *name)
{
    Arena *arena = self->context->arena;
    const char *dotted = text_format(arena, "numpy.%s", name);
    const char *spelling = spelling_of(where, dotted);

    if (target_support(self->context->options->target, dotted) != SUPPORT_MISSING ||
        text_equal(spelling, name) || is_taken(self, where, name))
        return numpy_name(self, where, name);
    if (!list_contains(self->host_names, name)) {
        vec_push(arena, &self->host_names, name);
        add_import_line(self, where, text_format(arena, "from numpy import %s", name));
    }
    return name;
}
