/* Builds the scopes and resolves every name, by Python's rules. */
#include "rewrite/analysis/module.h"

#include "rewrite/analysis/backend_imports.h"
#include "rewrite/analysis/digest.h"
#include "rewrite/analysis/interactive.h"
#include "rewrite/analysis/project.h"
#include "rewrite/analysis/star_imports.h"
#include "rewrite/library/api.h"
#include "rewrite/syntax/cells.h"
#include "rewrite/syntax/names.h"

#include <string.h>

typedef struct {
    uintptr_t question;
    const Node *node;
} Answer;

typedef struct Answers {
    Vec(Answer) known;
} Answers;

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

static bool is_declaration(const Node *name)
{
    return name->parent->kind == N_GLOBAL || name->parent->kind == N_NONLOCAL;
}

static void assign_scopes(Node *node, Scope *scope);

static void assign_definition(Node *node, Scope *outer)
{
    Scope *inner = add_scope(outer->module, node, outer);

    each_child(child, node, 0) {
        if (child != node->kids[HEAD] || node->kind == N_CLASS) {
            assign_scopes(child, child == node->kids[BODY] ? inner : outer);
            continue;
        }
        child->scope = outer;
        each_child(parameter, child, 0) {
            parameter->scope = outer;
            each_child(part, parameter, 0)
                assign_scopes(part, part == parameter->kids[0] ? inner : outer);
        }
    }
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
    if (node->kind == N_NAME) {
        if ((node->flags & IS_STORE) || is_declaration(node))
            vec_push(scope->module->arena, &scope->frame->declarations, node);
    } else if (node->kind == N_FUNCTION || node->kind == N_LAMBDA || node->kind == N_CLASS)
        assign_definition(node, scope);
    else if (node->kind == N_COMPREHENSION)
        assign_comprehension(node, scope);
    else
        each_child(child, node, 0)
            assign_scopes(child, scope);
    if (node->kind == N_WALRUS)
        node->kids[1]->scope = scope->frame;
}

static Symbol *declare(Scope *scope, const char *name)
{
    Arena *arena = scope->module->arena;
    MapKey key = name_record(name)->variable;
    Symbol *symbol = map_find(&scope->symbols, key);

    if (symbol)
        return symbol;
    symbol = arena_one(arena, Symbol);
    *symbol = (Symbol){.name = name, .scope = scope};
    symbol->slot = (uint32_t)scope->frame->variables.count;
    vec_push(arena, &scope->frame->variables, symbol);
    map_set(arena, &scope->symbols, key, symbol);
    return symbol;
}

static Symbol *look_up(Scope *scope, MapKey key)
{
    for (Scope *at = scope; at; at = at->parent) {
        Symbol *symbol =
            at == scope || at->node->kind != N_CLASS ? map_find(&at->symbols, key) : NULL;
        if (symbol)
            return symbol;
    }
    return NULL;
}

Symbol *scope_lookup(Scope *scope, const char *name)
{
    return look_up(scope, variable_key(scope->module->arena, name));
}

static Symbol *symbol_of(const Node *name)
{
    return look_up(name->scope, name_record(name->name)->variable);
}

/* Outer scopes come first, so that `nonlocal` finds what it refers to. */
static void declare_names(Module *self, Scope *frame)
{
    vec_each(at, frame->declarations) {
        const Node *node = *at;
        if (is_declaration(node)) {
            Symbol *outer = node->parent->kind == N_GLOBAL
                                ? declare(self->scope, node->name)
                                : scope_lookup(frame->parent, node->name);
            map_set(self->arena, &frame->symbols, name_record(node->name)->variable, outer);
        } else {
            declare(node->scope, node->name);
        }
    }
}

/* Names are not resolved yet, so it is the row that the name would have there. */
static Traits traits_in(Arena *arena, const char *owner, const char *name)
{
    return api_function(text_format(arena, "%s.%s", owner, name))->traits;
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
           !(traits_in(scope->module->arena, "builtins", call->kids[0]->name) & FN_CONSUMES);
}

/* A class body reads the global variable until it has bound its own. */
static bool precedes_class_binding(const Node *name, const Symbol *symbol)
{
    return symbol && symbol->scope->node->kind == N_CLASS && !(name->flags & IS_STORE) &&
           !symbol->bindings.count && !node_loop(name);
}

static void resolve(Module *self, Node *name)
{
    Symbol *symbol = symbol_of(name);

    if (precedes_class_binding(name, symbol))
        symbol = scope_lookup(self->scope, name->name);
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
    /* Any other read in a class body may be of either. */
    if (symbol->scope->node->kind == N_CLASS &&
        (!(name->flags & IS_STORE) || name->parent->kind == N_UPDATE)) {
        Symbol *outer = scope_lookup(symbol->scope->parent, name->name);
        if (outer)
            outer->captured = outer->rebound_elsewhere = true;
    }
}

static void file_under(Module *self, Map *map, MapKey name, Node *node)
{
    NodeList *known = map_find(map, name);

    if (!known) {
        known = arena_one(self->arena, NodeList);
        map_set(self->arena, map, name, known);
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

/* As in `np.seterr(all=mode)`. `**old` puts back what was there, unless the file spells a trap. */
static bool passes_unknown_mode(const Node *call)
{
    Bytes text = tree_of(call)->text;

    each_child(argument, call, 1) {
        bool is_keyword = argument->kind == N_KEYWORD;
        if (is_keyword && !argument->name
                ? bytes_find(text, text.data, "raise'") || bytes_find(text, text.data, "raise\"")
                : (is_keyword ? argument->kids[0] : argument)->kind != N_STRING)
            return true;
    }
    return false;
}

/* After `from m import solve as s`, a call of `s` is one of `solve`. */
static MapKey imported_name(const Node *call)
{
    const Node *function = call->kids[0];
    const Symbol *symbol = function->kind == N_NAME ? symbol_of(function) : NULL;
    const Node *source =
        symbol && symbol->bindings.count ? symbol->bindings.items[0]->parent : NULL;
    const char *dot = source && source->kind == N_IMPORTED ? strrchr(source->name, '.') : NULL;

    return dot ? map_key(dot + 1) : name_key(function->name);
}

static void note_call(Module *self, Node *call)
{
    const Node *function = call->kids[0];
    const char *name = function->name;

    if (!name)
        return;
    file_under(self, &self->calls, imported_name(call), call);
    /* The first letters of the functions below: most calls end here. */
    if (!strchr("efglqrsv", *name))
        return;
    if (function->kind == N_NAME && !symbol_of(function)) {
        Traits traits = traits_in(self->arena, "builtins", name);
        bool evaluates = traits & FN_EVALUATES, is_global = text_equal(name, "globals");
        if (evaluates || ((traits & FN_SHOWS_NAMES) && !is_global && call->count == 1))
            call->scope->frame->dynamic = true;
        self->scope->dynamic |= evaluates || is_global;
    }
    /* numexpr and pandas read the caller's variables by name. */
    if (function->kind == N_ATTRIBUTE && text_among(name, "evaluate eval query") &&
        node_is(call_argument(call, 0, NULL), N_STRING))
        call->scope->frame->dynamic = self->scope->dynamic = true;
    if (function->kind == N_ATTRIBUTE && call->parent->kind == N_EXPRESSION &&
        (api_method(name, NULL)->traits & FN_ALTERS_ARRAY))
        self->alters_arrays = call;
    if (traits_in(self->arena, "numpy", name) & FN_SETS_TRAPS)
        self->traps_floats |= passes_string(call, "raise") || passes_string(call, "call") ||
                              passes_unknown_mode(call);
    if (text_among(name, "simplefilter filterwarnings"))
        self->traps_floats |= passes_string(call, "error");
}

bool is_altering_target(const Node *target)
{
    if (!(target->flags & IS_STORE) || (target->kind != N_ATTRIBUTE && target->kind != N_SUBSCRIPT))
        return false;
    const Node *owner = target->kids[0];
    if (target->kind == N_SUBSCRIPT)
        return owner->kind == N_ATTRIBUTE && text_equal(owner->name, "flags") &&
               node_is(target->kids[1], N_STRING);
    return ((member_traits(target->name) & MEMBER_ALTERS) ||
            (owner->kind == N_ATTRIBUTE && (member_traits(owner->name) & MEMBER_LAYOUT))) &&
           !text_equal(owner->name, "self");
}

static void note(Module *self, Node *node)
{
    if (node->kind == N_NAME) {
        resolve(self, node);
    } else if (node->kind == N_FUNCTION) {
        file_under(self, &self->functions, name_key(node->kids[TARGET]->name), node);
    } else if (node->kind == N_CALL) {
        note_call(self, node);
    } else if (node->kind == N_RETURN) {
        vec_push(self->arena, &frame_of(node)->returns, node);
    } else if (node->kind == N_FOR || node->kind == N_WHILE) {
        vec_push(self->arena, &frame_of(node)->loops, node);
    } else if (node->kind == N_YIELD) {
        node->scope->frame->suspends = true;
    } else if (node->kind == N_IMPORTED) {
        vec_push(self->arena, &self->imports, node);
        if (!node->count)
            vec_push(self->arena, &self->scope->star_imports, node->name);
    } else if (node->kind == N_ATTRIBUTE && (node->flags & IS_STORE)) {
        vec_push(self->arena, &self->attribute_stores, node);
    }
    if (is_altering_target(node))
        self->alters_arrays = node;
}

Module *module_parse(Arena *arena, SourceText source, const SourceList *project, Error *error)
{
    Tree *tree = source_tree(arena, project, source, error);

    return tree ? module_of_tree(tree, source.path, project) : NULL;
}

Module *module_of_part(Tree *tree, const char *path, const SourceList *project)
{
    Module *self = arena_one(tree->arena, Module);

    *self = (Module){.arena = tree->arena, .path = path, .tree = tree, .project = project};
    self->spellings = arena_one(self->arena, Map);
    self->answers = arena_one(self->arena, Answers);
    self->is_notebook = path_is_notebook(path);
    resolve_backend_imports(self);
    self->scope = add_scope(self, self->tree->root, NULL);
    assign_scopes(self->tree->root, self->scope);
    vec_each(frame, self->frames)
        declare_names(self, *frame);
    vec_each(node, self->tree->nodes)
        note(self, *node);
    note_interactive_uses(self);
    return self;
}

Module *module_of_tree(Tree *tree, const char *path, const SourceList *project)
{
    Module *self = module_of_part(tree, path, project);

    if (!self->alters_arrays)
        self->alters_arrays = import_that_alters_arrays(self);
    self->traps_floats = self->traps_floats || is_trapped_by_others(self);
    note_star_imports(self);
    return self;
}

Scope *scope_inside(const Node *definition)
{
    return definition->kids[BODY]->scope;
}

const char *text_of(const Node *node)
{
    return tree_text(tree_of(node), node->span);
}

Map *spellings_in(const Module *module)
{
    if (!module->spellings->count)
        vec_each(node, module->tree->nodes)
            if ((*node)->kind == N_NAME)
                map_set(module->arena, module->spellings, name_key((*node)->name), *node);
    return module->spellings;
}

NodeList attributes_named(Module *module, const char *name)
{
    if (!module->attributes.count)
        vec_each(node, module->tree->nodes)
            if ((*node)->kind == N_ATTRIBUTE)
                file_under(module, &module->attributes, name_key((*node)->name), *node);
    const NodeList *known = map_get(&module->attributes, name);
    return known ? *known : (NodeList){0};
}

static bool recall(const Module *self, Answer *answer)
{
    vec_each(known, self->answers->known) {
        if (known->question == answer->question) {
            *answer = *known;
            return true;
        }
    }
    return false;
}

const Node *module_search(const Module *self, const Node *(*ask)(const Module *))
{
    Answer answer = {(uintptr_t)ask, NULL};

    if (!recall(self, &answer)) {
        answer.node = ask(self);
        vec_push(self->arena, &self->answers->known, answer);
    }
    return answer.node;
}

bool module_test(const Module *self, bool (*ask)(const Module *))
{
    Answer answer = {(uintptr_t)ask, NULL};

    if (!recall(self, &answer)) {
        answer.node = ask(self) ? self->tree->root : NULL;
        vec_push(self->arena, &self->answers->known, answer);
    }
    return answer.node;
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
    return nodes_within(symbol->bindings, root).count > 0;
}
