/* Builds the scopes and resolves every name, by Python's rules. */
#include "rewrite/facts/module.h"

#include "rewrite/facts/digest.h"
#include "rewrite/facts/interactive.h"
#include "rewrite/syntax/cells.h"

#include <string.h>

static Scope *add_scope(Module *module, Node *node, Scope *parent)
{
    Scope *scope = arena_one(module->arena, Scope);

    *scope = (Scope){.module = module, .node = node, .parent = parent, .frame = scope};
    if (node->kind == N_COMPREHENSION && parent)
        scope->frame = parent->frame;
    else
        vec_push(module->arena, &module->frames, scope);
    scope->suspends = node->kind == N_FUNCTION && (node->flags & IS_LAZY);
    return scope;
}

static void assign_scopes(Node *node, Scope *scope);

static void assign_definition(Node *node, Scope *outer)
{
    Scope *inner = add_scope(outer->module, node, outer);

    each_child(child, node, 0)
        assign_scopes(child, child == node->kids[BODY] ? inner : outer);
    if (node->kind != N_CLASS)
        each_child(parameter, node->kids[HEAD], 0)
            assign_scopes(parameter->kids[0], inner);
}

static void assign_comprehension(Node *node, Scope *outer)
{
    Scope *inner = add_scope(outer->module, node, outer);

    /* The first iterable is evaluated outside. */
    each_child(child, node, 0) {
        if (child != node->kids[1]) {
            assign_scopes(child, inner);
            continue;
        }
        child->scope = inner;
        assign_scopes(child->kids[0], outer);
        assign_scopes(child->kids[1], inner);
    }
}

static void assign_scopes(Node *node, Scope *scope)
{
    node->scope = scope;
    if (node->kind == N_FUNCTION || node->kind == N_LAMBDA || node->kind == N_CLASS)
        assign_definition(node, scope);
    else if (node->kind == N_COMPREHENSION)
        assign_comprehension(node, scope);
    else
        each_child(child, node, 0)
            assign_scopes(child, scope);
    if (node->kind == N_WALRUS)
        node->kids[1]->scope = scope->frame;
}

/* Python normalises names (NFKC). These are the letters of mathematics that it changes. */
static const char *normal_name(Arena *arena, const char *name)
{
    static const char *const same[][2] = {
        {"\u00b5", "\u03bc"}, {"\u03d0", "\u03b2"}, {"\u03d1", "\u03b8"}, {"\u03d5", "\u03c6"},
        {"\u03d6", "\u03c0"}, {"\u03f0", "\u03ba"}, {"\u03f1", "\u03c1"}, {"\u03f5", "\u03b5"},
        {"\u2126", "\u03a9"}, {"\u212b", "\u00c5"}, {"\u210f", "\u0127"}, {"\u2113", "l"},
    };

    const char *beyond_ascii = name;

    while (*beyond_ascii && !(*beyond_ascii & 0x80))
        beyond_ascii++;
    if (!*beyond_ascii)
        return name;
    for (size_t i = 0; i < COUNT_OF(same); i++)
        for (const char *at; (at = strstr(name, same[i][0]));)
            name = text_format(arena, "%.*s%s%s", (int)(at - name), name, same[i][1],
                               at + strlen(same[i][0]));
    return name;
}

static Symbol *declare(Scope *scope, const char *name)
{
    Arena *arena = scope->module->arena;
    const char *key = normal_name(arena, name);
    Symbol *symbol = map_get(&scope->symbols, key);

    if (symbol)
        return symbol;
    symbol = arena_one(arena, Symbol);
    *symbol = (Symbol){.name = name, .scope = scope};
    symbol->slot = (uint32_t)scope->frame->variables.count;
    vec_push(arena, &scope->frame->variables, symbol);
    map_put(arena, &scope->symbols, key, symbol);
    return symbol;
}

Symbol *scope_lookup(Scope *scope, const char *name)
{
    name = normal_name(scope->module->arena, name);
    for (Scope *at = scope; at; at = at->parent) {
        Symbol *symbol = map_get(&at->symbols, name);
        if (symbol && (at == scope || at->node->kind != N_CLASS))
            return symbol;
    }
    return NULL;
}

static bool is_declaration(const Node *name)
{
    return name->parent->kind == N_GLOBAL || name->parent->kind == N_NONLOCAL;
}

/* Outer scopes come first, so that `nonlocal` finds what it refers to. */
static void declare_names(Module *self, Scope *frame)
{
    for (uint32_t id = frame->node->id; id <= frame->node->last_id; id++) {
        const Node *node = self->tree->nodes.items[id];
        if (node->kind == N_BLOCK && node->scope->frame != frame)
            id = node->last_id;
        if (node->kind != N_NAME || node->scope->frame != frame)
            continue;
        if (is_declaration(node)) {
            Symbol *outer = node->parent->kind == N_GLOBAL
                                ? declare(self->scope, node->name)
                                : scope_lookup(frame->parent, node->name);
            map_put(self->arena, &frame->symbols, normal_name(self->arena, node->name), outer);
        } else if (node->flags & IS_STORE) {
            declare(node->scope, node->name);
        }
    }
}

/* A generator expression runs whenever it is iterated, unless a builtin drains it on the spot. */
static bool runs_later(const Scope *scope)
{
    const Node *node = scope->node, *call = node->parent;

    if (node->kind != N_COMPREHENSION)
        return true;
    if (!(node->flags & IS_LAZY))
        return false;
    return call->kind != N_CALL || call->kids[0]->kind != N_NAME ||
           !text_among(call->kids[0]->name, "sum min max any all list tuple set sorted dict");
}

static void resolve(Module *self, Node *name)
{
    Symbol *symbol = scope_lookup(name->scope, name->name);

    map_put(self->arena, &self->spelled, name->name, name);
    if (!symbol || is_declaration(name))
        return;
    name->symbol = symbol;
    vec_push(self->arena, &symbol->mentions, name);
    for (Scope *at = name->scope; at && at != symbol->scope; at = at->parent)
        symbol->captured |= runs_later(at);
    if ((name->flags & IS_STORE) && name->parent->kind != N_DECLARE) {
        vec_push(self->arena, &symbol->bindings, name);
        symbol->rebound_elsewhere |= name->scope->frame != symbol->scope->frame;
    }
    /* A class body reads the outer variable until it has bound its own. */
    if (symbol->scope->node->kind == N_CLASS) {
        Symbol *outer = scope_lookup(symbol->scope->parent, name->name);
        if (outer)
            outer->captured = outer->rebound_elsewhere = true;
    }
}

static void file_under(Module *self, Map *map, const char *name, Node *node)
{
    NodeList *known = map_get(map, name);

    if (!known) {
        known = arena_one(self->arena, NodeList);
        map_put(self->arena, map, name, known);
    }
    vec_push(self->arena, known, node);
}

static bool passes_string(const Node *call, const char *word)
{
    each_node(node, tree_of(call), call)
        if (node->kind == N_STRING && strstr(text_of(node), word))
            return true;
    return false;
}

/* After `from m import solve as s`, a call of `s` is one of `solve`. */
static const char *imported_name(const Node *call)
{
    const Node *function = call->kids[0];
    const Symbol *symbol =
        function->kind == N_NAME ? scope_lookup(call->scope, function->name) : NULL;
    const Node *source =
        symbol && symbol->bindings.count ? symbol->bindings.items[0]->parent : NULL;
    const char *dot = source && source->kind == N_IMPORTED ? strrchr(source->name, '.') : NULL;

    return dot ? dot + 1 : function->name;
}

static void note_call(Module *self, Node *call)
{
    const Node *function = call->kids[0];
    const char *name = function->name;

    if (!name)
        return;
    file_under(self, &self->calls, imported_name(call), call);
    /* The first letters of the names below: most calls end here. */
    if (!strchr("efglqrsv", *name))
        return;
    if (function->kind == N_NAME && !scope_lookup(call->scope, name)) {
        bool evaluates = text_among(name, "eval exec");
        if (evaluates || (text_among(name, "locals vars") && call->count == 1))
            call->scope->frame->dynamic = true;
        self->scope->dynamic |= evaluates || text_equal(name, "globals");
    }
    /* numexpr and pandas read the caller's variables by name. */
    if (function->kind == N_ATTRIBUTE && text_among(name, "evaluate eval query") &&
        node_is(call_argument(call, 0, NULL), N_STRING))
        call->scope->frame->dynamic = self->scope->dynamic = true;
    if (function->kind == N_ATTRIBUTE && text_among(name, "resize setflags") &&
        call->parent->kind == N_EXPRESSION)
        self->alters_arrays = call;
    if (text_among(name, "errstate seterr"))
        self->traps_floats |= passes_string(call, "raise") || passes_string(call, "call");
    if (text_among(name, "simplefilter filterwarnings"))
        self->traps_floats |= passes_string(call, "error");
}

static void note(Module *self, Node *node)
{
    if (node->kind == N_NAME) {
        resolve(self, node);
    } else if (node->kind == N_FUNCTION) {
        file_under(self, &self->functions, node->kids[TARGET]->name, node);
    } else if (node->kind == N_CALL) {
        note_call(self, node);
    } else if (node->kind == N_YIELD) {
        node->scope->frame->suspends = true;
    } else if (node->kind == N_IMPORTED && !node->count) {
        vec_push(self->arena, &self->scope->star_imports, node->name);
    } else if (node->kind == N_ATTRIBUTE && (node->flags & IS_STORE)) {
        vec_push(self->arena, &self->attribute_stores, node);
        if (text_among(node->name, "shape dtype strides writeable") &&
            !text_equal(node->kids[0]->name, "self"))
            self->alters_arrays = node;
    }
}

Module *module_parse(Arena *arena, SourceText source, const SourceList *project, Error *error)
{
    Tree *tree = source_tree(arena, project, source, error);

    return tree ? module_of_tree(tree, source.path, project) : NULL;
}

Module *module_of_tree(Tree *tree, const char *path, const SourceList *project)
{
    Module *self = arena_one(tree->arena, Module);

    *self = (Module){.arena = tree->arena, .path = path, .tree = tree, .project = project};
    self->is_notebook = path_is_notebook(path);
    self->scope = add_scope(self, self->tree->root, NULL);
    assign_scopes(self->tree->root, self->scope);
    vec_each(frame, self->frames)
        declare_names(self, *frame);
    vec_each(node, self->tree->nodes)
        note(self, *node);
    note_interactive_uses(self);
    return self;
}

Scope *frame_of(const Node *node)
{
    return node->scope->frame;
}

Scope *scope_inside(const Node *definition)
{
    return definition->kids[BODY]->scope;
}

Arena *arena_of(const Node *node)
{
    return node->scope->module->arena;
}

Tree *tree_of(const Node *node)
{
    return node->scope->module->tree;
}

const char *text_of(const Node *node)
{
    return tree_text(tree_of(node), node->span);
}

Symbol *local_symbol(const Node *node)
{
    bool local = node && node->symbol && node->symbol->scope->frame == frame_of(node);

    return local ? node->symbol : NULL;
}

bool mentions_symbol(const Node *root, const Symbol *symbol)
{
    each_node(node, tree_of(root), root)
        if (node->symbol == symbol)
            return true;
    return false;
}

bool binds_symbol(const Node *root, const Symbol *symbol)
{
    NodeList bindings = symbol->bindings;
    size_t low = 0;

    /* They are in the order of the text. */
    for (size_t high = root ? bindings.count : 0; low < high;) {
        size_t middle = (low + high) / 2;
        if (bindings.items[middle]->id < root->id)
            low = middle + 1;
        else
            high = middle;
    }
    return low < bindings.count && node_contains(root, bindings.items[low]);
}
