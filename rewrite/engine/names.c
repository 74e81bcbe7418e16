/* The names that new code may use. */
#include "rewrite/conditions/helpers.h"
#include "rewrite/engine/embedded.h"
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

/* `from module import *` would hand any other new global to a file that may have one of its own. */
static const char *as_global(const Rewrite *self, const char *name)
{
    Module *module = self->context->module;
    bool is_exported = !is_script(module) && !scope_lookup(module->scope, "__all__");

    return is_exported && *name != '_' ? text_format(self->context->arena, "_%s", name) : name;
}

const char *fresh_name(Rewrite *self, const Node *where, const char *wanted)
{
    Arena *arena = self->context->arena;

    wanted = frame_of(where)->parent ? wanted : as_global(self, wanted);
    const char *name = wanted;
    for (int suffix = 2; is_taken(self, where, name); suffix++)
        name = text_format(arena, "%s_%d", wanted, suffix);
    vec_push(arena, &self->fresh_names, name);
    claim(self, frame_of(where));
    return name;
}

static bool is_array_import(const Node *imported)
{
    return text_within(imported->name, "numpy cupy cupynumeric cunumeric");
}

/* Whether no path through it goes on without NumPy, which the runtimes need too. */
static bool needs_numpy(const Node *node)
{
    bool holds = false;

    if (node->kind == N_IF)
        return node->kids[ELSE] && needs_numpy(node->kids[BODY]) && needs_numpy(node->kids[ELSE]);
    if (node->kind == N_TRY) {
        holds = needs_numpy(node->kids[BODY]);
        each_child(handler, node, ELSE + 1)
            holds &= needs_numpy(handler->kids[BODY]);
    } else if (node->kind == N_BLOCK || node->kind == N_IMPORT) {
        each_child(part, node, 0)
            holds |= needs_numpy(part);
    }
    return holds || (node->kind == N_IMPORTED && is_array_import(node));
}

/* The import of a file that takes care to load without NumPy; else NULL. */
static const Node *optional_import(const Module *module)
{
    const Node *found = NULL;

    vec_each(imported, module->imports)
        found = !found && is_array_import(*imported) ? *imported : found;
    return needs_numpy(module->tree->root->kids[0]) ? NULL : found;
}

/* Whether it is the body of a `try` that goes no further if that fails. */
static bool is_insisted_on(const Node *block)
{
    bool holds = block->parent->kind == N_TRY && block == block->parent->kids[BODY];

    if (holds)
        each_child(handler, block->parent, ELSE + 1) {
            const Node *body = handler->kids[BODY], *last = body->kids[body->count - 1];
            holds &= last->kind == N_RAISE ||
                     (last->kind == N_EXPRESSION && last->kids[0]->kind == N_CALL &&
                      text_among(last->kids[0]->kids[0]->name, "exit quit"));
        }
    return holds;
}

/* An import under `if` or `try`, or further down in the same code, may not have run yet. */
static bool is_imported_by_then(const Node *binding, const Node *where)
{
    const Node *block = node_statement((Node *)binding)->parent;

    if (is_insisted_on(block))
        block = block->parent->parent;
    if (frame_of(binding) != frame_of(where))
        return block->parent == frame_of(binding)->node || node_contains(block, where);
    return binding->id < where->id && node_contains(block, where);
}

/* Whether the author relies on the import there too. An annotation may never be evaluated. */
static bool is_relied_on(const Node *mention, const Node *where)
{
    const Node *statement = node_statement((Node *)mention);

    if ((mention->flags & IS_STORE) || frame_of(mention) != frame_of(where) ||
        mention->id >= (node_is_statement(where) ? where->id : where->last_id))
        return false;
    return !module_search(where->scope->module, optional_import) ||
           (statement->kind != N_FUNCTION && node_contains(statement->parent, where));
}

static bool is_usable(const Symbol *symbol, const Node *where)
{
    if (scope_lookup(where->scope, symbol->name) != symbol)
        return false;
    vec_each(binding, symbol->bindings)
        if (is_imported_by_then(*binding, where))
            return true;
    vec_each(mention, symbol->mentions)
        if (is_relied_on(*mention, where))
            return true;
    return false;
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

static bool is_conditional(const Node *node)
{
    while (node && node->kind != N_IF && node->kind != N_TRY)
        node = node->parent;
    return node != NULL;
}

/* NumPy, or the runtime that the file has in its place. An optional one may not be installed. */
static const char *array_package(const Module *module)
{
    vec_each(imported, module->imports)
        if (is_array_import(*imported) && !is_conditional(*imported))
            return text_slice(module->arena, (*imported)->name, strcspn((*imported)->name, "."));
    return "numpy";
}

static bool is_preamble(const Node *statement)
{
    return statement->kind == N_IMPORT ||
           (statement->kind == N_EXPRESSION &&
            (statement->kids[0]->kind == N_STRING || is_magic_call(statement->kids[0])));
}

/* The last of the imports and guards' helpers that open the file; else NULL, and `next` is the
 * statement that they would go above. */
static const Node *end_of_preamble(const Node *where, bool with_helpers, const Node **next)
{
    const Node *body = tree_of(where)->root->kids[0], *last = NULL;

    each_child(statement, body, 0) {
        bool is_helper = with_helpers &&
                         (guard_helper_defined_by(statement) || defines_kernel_helper(statement));
        *next = statement;
        if (!(is_preamble(statement) || is_helper) || node_contains(statement, where))
            break;
        last = statement->kind == N_IMPORT || is_helper ? statement : last;
    }
    return last;
}

/* That these ran says nothing about the rewrite, and no guard encloses them. */
static void move_to_preamble(Rewrite *self, size_t first)
{
    for (size_t i = first; i < self->edits.count; i++) {
        self->edits.items[i].is_code = false;
        self->edits.items[i].is_preamble = true;
    }
    claim(self, self->context->module);
}

bool may_load_without_numpy(Module *module)
{
    return module_search(module, optional_import);
}

void add_import_line(Rewrite *self, const Node *where, const char *line)
{
    const Node *next = NULL, *last = end_of_preamble(where, false, &next);
    size_t first = self->edits.count;

    const Node *optional = module_search(self->context->module, optional_import);
    if (optional)
        doubt_unless_none(self, optional, "is an import that the file may do without",
                          "NumPy can be imported at the top of the file");
    if (last)
        insert_after(self, last, "%s", line);
    else
        insert_above(self, next, "%s", line);
    move_to_preamble(self, first);
}

static const char *add_import(Rewrite *self, const Node *where)
{
    Module *module = self->context->module;
    const char *name = as_global(self, "np"), *package = array_package(module);

    for (int suffix = 1; map_get(spellings_in(module), name); suffix++)
        name = as_global(self, suffix == 1 ? "numpy" : text_format(module->arena, "np%d", suffix));
    add_import_line(
        self, where,
        module->backend
            ? text_format(module->arena, "from %s import np%s%s", module->backend,
                          text_equal(name, "np") ? "" : " as ", text_equal(name, "np") ? "" : name)
        : text_equal(package, name) ? "import numpy"
                                    : text_format(module->arena, "import %s as %s", package, name));
    return name;
}

static const char *through_new_import(Rewrite *self, const Node *where, const char *name)
{
    if (!self->imported)
        self->imported = add_import(self, where);
    return text_format(self->context->arena, "%s.%s", self->imported, name);
}

const char *numpy_name(Rewrite *self, const Node *where, const char *name)
{
    const char *spelling = spelling_of(where, text_format(self->context->arena, "numpy.%s", name));

    return spelling ? spelling : through_new_import(self, where, name);
}

const char *host_name(Rewrite *self, const Node *where, const char *name)
{
    Arena *arena = self->context->arena;
    const char *dotted = text_format(arena, "numpy.%s", name);
    const char *spelling = spelling_of(where, dotted);

    const char *alias = as_global(self, name);
    if (target_support(self->context->options->target, dotted) != SUPPORT_MISSING ||
        text_equal(spelling, name) || is_taken(self, where, alias))
        return numpy_name(self, where, name);
    if (!list_contains(self->host_names, name)) {
        vec_push(arena, &self->host_names, name);
        add_import_line(self, where,
                        alias == name
                            ? text_format(arena, "from numpy import %s", name)
                            : text_format(arena, "from numpy import %s as %s", name, alias));
    }
    return alias;
}

typedef struct {
    Rewrite *rewrite;
    const Node *where;
} SpellingPlace;

static const char *spell_numpy(void *data, const char *name)
{
    const SpellingPlace *place = data;

    return numpy_name(place->rewrite, place->where, name);
}

static const char *spell_through_new_import(void *data, const char *name)
{
    const SpellingPlace *place = data;

    return through_new_import(place->rewrite, place->where, name);
}

static const char *spell_builtin(void *data, const char *name)
{
    const SpellingPlace *place = data;

    return text_starts_with(qualified_name_in(place->where->scope, name), "builtins.") ? name
                                                                                       : NULL;
}

static const char *spell_helper(void *data, GuardHelper helper);

static Spelling spelling_at(Rewrite *self, const Node *where)
{
    SpellingPlace *place = arena_one(self->context->arena, SpellingPlace);

    *place = (SpellingPlace){self, where};
    return (Spelling){self->context->arena, place, spell_helper, spell_numpy, spell_builtin};
}

const Node *top_statement(const Node *node)
{
    while (node->parent->parent->kind != N_MODULE)
        node = node->parent;
    return node;
}

/* The import through which new code reaches NumPy's array type there. NULL if there is none, or if
 * the name may stand for either of two packages. */
static const Node *import_of_arrays(const Node *where)
{
    const char *spelling = spelling_of(where, "numpy.ndarray");
    const Symbol *symbol =
        spelling ? scope_lookup(where->scope,
                                text_slice(arena_of(where), spelling, strcspn(spelling, ".")))
                 : NULL;

    if (!symbol || !symbol->bindings.count)
        return NULL;
    const Node *first = symbol->bindings.items[0]->parent;
    vec_each(binding, symbol->bindings)
        if ((*binding)->parent->kind == N_IMPORTED && first->kind == N_IMPORTED &&
            !text_equal((*binding)->parent->name, first->name))
            return NULL;
    return first;
}

static Target runtime_at(const Node *where)
{
    const Node *imported = import_of_arrays(where);
    const char *package =
        node_is(imported, N_IMPORTED) ? imported->name : array_package(where->scope->module);

    if (text_within(package, "numpy"))
        return TARGET_NUMPY;
    return text_within(package, "cupy") ? TARGET_CUPY : TARGET_CUPYNUMERIC;
}

static void define_helper(Rewrite *self, const Node *where, GuardHelper helper)
{
    const Node *top = top_statement(where);
    Spelling spelling = spelling_at(self, top);

    /* A helper's text suits one package. */
    const char *array_type = spelling_of(top, "numpy.ndarray");
    if (array_type && strchr(array_type, '.') && !import_of_arrays(top))
        spelling.numpy = spell_through_new_import;
    const char *text = guard_helper_text(helper, runtime_at(top), &spelling);

    if (text)
        add_definitions(self, where, text);
    else
        require(self, false, "the builtins that a guard needs are not hidden");
}

void add_definitions(Rewrite *self, const Node *where, const char *text)
{
    const Node *next = NULL, *last = end_of_preamble(where, true, &next);
    size_t first = self->edits.count;

    insert_definition(self, last, next, text);
    move_to_preamble(self, first);
}

void define_above(Rewrite *self, const Node *statement, const char *text)
{
    size_t first = self->edits.count;

    /* What follows a cell's last expression would keep it from being shown. */
    insert_definition(self, self->context->module->has_cells ? NULL : node_sibling(statement, -1),
                      statement, text);
    move_to_preamble(self, first);
    self->edits.items[first].is_code = true;
}

static const char *spell_helper(void *data, GuardHelper helper)
{
    const SpellingPlace *place = data;
    Rewrite *self = place->rewrite;
    Module *module = self->context->module;
    const Node *known = guard_helper_in(module, helper);

    if (known) {
        const char *name = known->kids[TARGET]->name;
        if (known->id > place->where->id ||
            scope_lookup(place->where->scope, name) != known->kids[TARGET]->symbol)
            require(self, false, "`%s` is defined by then", name);
        return name;
    }
    if (!self->helpers[helper]) {
        self->helpers[helper] = unused_name(module, guard_helper_name(helper));
        define_helper(self, place->where, helper);
    }
    return self->helpers[helper];
}

Spelling guard_spelling(Rewrite *self)
{
    return spelling_at(self, self->guard.first);
}

void retarget_guard_helper(Rewrite *self, const Node *definition, Target runtime)
{
    const Node *where = tree_of(definition)->root->kids[0];
    Spelling spelling = spelling_at(self, where->kids[where->count - 1]);
    const char *text = guard_helper_text(guard_helper_defined_by(definition), runtime, &spelling);

    if (text)
        replace_definition(self, definition, text);
}
