#include "rewrite/analysis/call_graph.h"

#include "base/files.h"
#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/digest.h"
#include "rewrite/analysis/shape.h"

typedef struct Closure {
    Truth is_final, is_closed; /* of a class; MAYBE until worked out */
    bool has_calls;
    NodeList calls;
} Closure;

static Closure *closure_of(const Node *definition)
{
    Scope *scope = scope_inside(definition);

    if (!scope->closure) {
        scope->closure = arena_one(arena_of(definition), Closure);
        scope->closure->is_final = scope->closure->is_closed = MAYBE;
    }
    return scope->closure;
}

static bool is_special(const char *name)
{
    return text_starts_with(name, "__") && text_ends_with(name, "__");
}

static bool is_callee(const Node *node)
{
    return node->parent->kind == N_CALL && node->parent->kids[0] == node;
}

static bool is_decorated_with(const Node *function, const char *dotted)
{
    const Node *decorators = function->kids[DECORATORS];

    return decorators && decorators->count == 1 &&
           text_equal(qualified_name(decorators->kids[0]), dotted);
}

static bool is_static(const Node *function)
{
    return is_decorated_with(function, "builtins.staticmethod");
}

static bool is_plain(const Node *function)
{
    return node_is(function, N_FUNCTION) && !scope_inside(function)->suspends &&
           (!function->kids[DECORATORS] || is_static(function));
}

static bool runs_strings(const Module *module)
{
    vec_each(import, module->imports)
        if (text_within((*import)->name,
                        "timeit cProfile profile pdb doctest patsy formulaic statsmodels bambi"))
            return true;
    return bytes_find(module->tree->text, module->tree->text.data, ">>>");
}

static bool is_called_in_string(const Module *module, const char *name)
{
    if (!module_test(module, runs_strings))
        return false;
    const NodeList *calls = map_get(&module->calls, name);
    /* One more is its definition. */
    return count_calls_spelled(module->tree->text, name) > (calls ? calls->count : 0) + 1;
}

static bool looks_itself_up(const Module *module)
{
    static const char *const WAYS[] = {"modules[",
                                       "modules.get(",
                                       "import __main__",
                                       "import_module(__name__",
                                       "__import__(__name__",
                                       "getmodule(",
                                       "Fire()",
                                       "Fire(name",
                                       "embed()"};
    Bytes text = module->tree->text;

    for (size_t i = 0; i < COUNT_OF(WAYS); i++)
        if (bytes_find(text, text.data, WAYS[i]))
            return true;
    return false;
}

/* A module without a project is only part of a file. */
bool is_confined(Symbol *symbol)
{
    Module *module = symbol->scope->module;

    if (!module->project || symbol->scope->node->kind == N_CLASS || symbol->rebound_elsewhere ||
        symbol->scope->frame->dynamic)
        return false;
    return symbol->scope->parent || (!is_read_by_others(symbol) && !is_set_meanwhile(symbol) &&
                                     !module_test(module, looks_itself_up));
}

static Symbol *confined_name_of(const Node *definition)
{
    Symbol *symbol = definition->kids[TARGET]->symbol;

    return symbol && symbol->bindings.count == 1 && is_confined(symbol) &&
                   !text_starts_with(symbol->name, "test") &&
                   !text_starts_with(symbol->name, "Test") && !is_special(symbol->name) &&
                   !is_called_in_string(definition->scope->module, symbol->name)
               ? symbol
               : NULL;
}

const Node *method_named(const Node *class, const char *name)
{
    const Symbol *symbol = map_get(&scope_inside(class)->symbols, name);
    const Node *owner =
        symbol && symbol->bindings.count == 1 ? symbol->bindings.items[0]->parent : NULL;

    return node_is(owner, N_FUNCTION) ? owner : NULL;
}

/* Ways to an instance, a field or the class that do not go by their names. */
static bool has_back_doors(const Module *module)
{
    Bytes text = module->tree->text;

    return bytes_find(text, text.data, ".__self__") || bytes_find(text, text.data, "__class__(") ||
           bytes_find(text, text.data, ").__setattr__");
}

/* Whether attributes and methods are looked up in the ordinary way, and only in its own body. */
static bool is_ordinary_class(const Node *class)
{
    Bytes text = tree_of(class)->text;
    const char *mangled = text_format(arena_of(class), "._%s__", class->kids[TARGET]->name);

    if (class->kids[DECORATORS] || scope_inside(class)->dynamic ||
        bytes_find(text, text.data, mangled) || module_test(class->scope->module, has_back_doors))
        return false;
    if (class->kids[HEAD])
        each_child(base, class->kids[HEAD], 0)
            if (!text_equal(qualified_name(base), "builtins.object"))
                return false;
    vec_each(member, scope_inside(class)->variables) {
        const Node *method = method_named(class, (*member)->name);
        if (text_among((*member)->name, "__new__ __getattr__ __getattribute__ __setattr__") ||
            (method &&
             ((*member)->mentions.count > 1 || (method->kids[DECORATORS] && !is_static(method) &&
                                                !is_decorated_with(method, "builtins.property")))))
            return false;
        vec_each(binding, (*member)->bindings) {
            const Node *owner = (*binding)->parent;
            /* A function or a descriptor by another route would be handed the instance. */
            if (!method && owner->kind != N_ASSIGN)
                return false;
            if (!method)
                each_node(node, tree_of(class), owner->kids[0])
                    if (node->kind == N_CALL || node->kind == N_LAMBDA ||
                        (node->kind == N_NAME && node == owner->kids[0]))
                        return false;
        }
    }
    return true;
}

static bool is_harmless_mention(const Node *mention, const Node *class)
{
    const Node *user = mention->parent;

    if (user->kind == N_ATTRIBUTE)
        return !(user->flags & IS_STORE) && !is_special(user->name) &&
               !method_named(class, user->name);
    return user == class || is_callee(mention) ||
           (user->kind == N_PARAMETER && user->kids[2] == mention) || calls(user, PY_ISINSTANCE);
}

static bool is_final_class(const Node *class)
{
    Closure *self = closure_of(class);

    if (self->is_final == MAYBE) {
        const Symbol *symbol = confined_name_of(class);
        bool is_final = symbol && is_ordinary_class(class);
        for (size_t i = 0; is_final && i < symbol->mentions.count; i++)
            is_final = is_harmless_mention(symbol->mentions.items[i], class);
        self->is_final = truth_of(is_final);
    }
    return self->is_final == YES;
}

static const Node *class_called_by(const Node *call)
{
    const Symbol *symbol = node_is(call, N_CALL) ? call->kids[0]->symbol : NULL;
    const Node *class =
        symbol && symbol->bindings.count == 1 ? symbol->bindings.items[0]->parent : NULL;

    return node_is(class, N_CLASS) && is_final_class(class) ? class : NULL;
}

static const Node *class_bound_by(const Node *binding)
{
    const Node *owner = binding->parent;

    if (owner->kind != N_PARAMETER)
        return assignment_target(owner) ? class_called_by(owner->kids[0]) : NULL;
    const Node *function = owner->parent->parent, *class = function->scope->node;
    bool is_self = function->kind == N_FUNCTION && class->kind == N_CLASS && !node_index(owner) &&
                   !(owner->flags & IS_VARIADIC) && !is_static(function);
    return is_self && is_final_class(class) ? class : NULL;
}

const Node *class_of(const Node *expression)
{
    Symbol *symbol = expression->symbol;

    if (!symbol)
        return class_called_by(expression);
    const Node *class = symbol->bindings.count ? class_bound_by(symbol->bindings.items[0]) : NULL;
    for (size_t i = 1; class && i < symbol->bindings.count; i++)
        if (class_bound_by(symbol->bindings.items[i]) != class)
            return NULL;
    return class && is_confined(symbol) ? class : NULL;
}

bool is_ever_stored(const Node *attribute)
{
    NodeList same = attributes_named(attribute->scope->module, attribute->name);

    vec_each(other, same)
        if ((*other)->flags & IS_STORE)
            return true;
    return false;
}

/* Python looks beside the script first. */
static Module *imported_module(Module *importer, const char *dotted)
{
    Arena *arena = importer->arena;
    Module *root = importer->root ? importer->root : importer;
    char *relative = text_copy(arena, dotted);
    Error ignored;

    for (char *at = relative; (at = strchr(at, '.'));)
        *at = '/';
    const char *stem = text_format(arena, "%.*s%s", (int)(path_name(root->path) - root->path),
                                   root->path, relative);
    const char *path = text_format(arena, "%s.py", stem);
    Digest *digest = digest_find(root->project, path);
    /* A package comes before a file of the same name. */
    if (digest && digest_find(root->project, text_format(arena, "%s/__init__.py", stem)))
        return NULL;
    Module *module = digest ? map_get(&root->imported, path) : NULL;
    if (digest && !module) {
        module =
            module_parse(arena, (SourceText){path, digest_text(digest)}, root->project, &ignored);
        if (module)
            module->root = root;
        if (module && root->alters_arrays)
            module->alters_arrays = root->alters_arrays;
        map_put(arena, &root->imported, path, module ? module : root);
    }
    return module == root ? NULL : module;
}

Symbol *symbol_imported_as(Module *importer, const char *dotted)
{
    dotted += *dotted == '.' && dotted[1] != '.';
    const char *dot = strrchr(dotted, '.');

    if (!dot || *dotted == '.' || text_within(dotted, "numpy builtins math") || !importer->project)
        return NULL;
    Module *module =
        imported_module(importer, text_slice(importer->arena, dotted, (size_t)(dot - dotted)));
    return module ? scope_lookup(module->scope, dot + 1) : NULL;
}

Symbol *imported_symbol(const Node *reference)
{
    Module *importer = reference->scope->module;
    const char *dotted = qualified_name(reference);
    Module *root = importer->root ? importer->root : importer;
    Symbol *symbol =
        dotted && *dotted != '.' && is_script(root) && !module_test(root, may_import_from_elsewhere)
            ? symbol_imported_as(importer, dotted)
            : NULL;
    const Module *module = symbol ? symbol->scope->module : NULL;

    return symbol && !symbol->rebound_elsewhere && !module->scope->dynamic &&
                   !module->scope->star_imports.count && !is_set_by_others(symbol)
               ? symbol
               : NULL;
}

Node **arguments_to(const Node *call, const Node *function)
{
    Node *callee = call->kids[0], *receiver = NULL;

    if (function->scope->node->kind == N_CLASS && !is_static(function))
        receiver = callee->kind == N_ATTRIBUTE ? callee->kids[0] : (Node *)call;
    return match_arguments(call, receiver, function);
}

static const Node *function_called_by(const Node *call, const Node *class)
{
    const Node *callee = call->kids[0];

    if (callee->kind == N_NAME && callee_of(call)->function)
        return callee->symbol->scope->frame->dynamic ? NULL : callee_of(call)->function;
    if (callee->kind == N_ATTRIBUTE && (class || (class = class_of(callee->kids[0]))))
        return is_ever_stored(callee) ? NULL : method_named(class, callee->name);
    const Symbol *symbol = callee_of(call)->api ? NULL : imported_symbol(callee);
    return symbol && symbol->bindings.count == 1 ? symbol->bindings.items[0]->parent : NULL;
}

bool may_be_patched(const Node *name)
{
    const Symbol *symbol = name->symbol;
    Module *module = name->scope->module;

    return symbol && !symbol->scope->parent && frame_of(name)->parent && *symbol->name != '_' &&
           symbol->bindings.count && symbol->bindings.items[0]->parent->kind == N_FUNCTION &&
           !is_script(module->root ? module->root : module);
}

Invocation invocation_of(const Node *call, const Node *class)
{
    const Node *function = function_called_by(call, class);
    Node **given = is_plain(function) ? arguments_to(call, function) : NULL;

    return given ? (Invocation){function, given} : (Invocation){0};
}

/* False if the function is used in some other way. A method's hold only if its class is closed. */
static bool find_calls(const Node *function, NodeList *calls)
{
    const Node *class = function->scope->node;
    const char *name = function->kids[TARGET]->name;
    bool is_member = class->kind == N_CLASS, constructs = is_member && text_equal(name, "__init__");
    const Symbol *symbol =
        is_member && !constructs ? NULL : confined_name_of(is_member ? class : function);

    if (!is_plain(function) || (is_member && !constructs ? is_special(name) : !symbol) ||
        (is_member && is_called_in_string(function->scope->module, name)))
        return false;
    NodeList mentions = symbol ? symbol->mentions : attributes_named(class->scope->module, name);
    vec_each(at, mentions) {
        const Node *mention = *at, *other = symbol ? NULL : class_of(mention->kids[0]);
        if (mention->parent == function || (constructs && !is_callee(mention)) ||
            (other && other != class) || (!symbol && text_within(qualified_name(mention), "numpy")))
            continue;
        if (!is_callee(mention) || !arguments_to(mention->parent, function))
            return false;
        vec_push(arena_of(function), calls, mention->parent);
    }
    return true;
}

/* Follows instances to wherever they may go. `seen` is by node. */
static bool stays_in_sight(bool *seen, const Node *expression);
static bool instances_stay_in_sight(bool *seen, const Node *class);

static bool all_stay_in_sight(bool *seen, NodeList expressions)
{
    vec_each(node, expressions)
        if (!((*node)->flags & IS_STORE) && !stays_in_sight(seen, *node))
            return false;
    return true;
}

static bool target_stays_in_sight(bool *seen, const Node *target)
{
    if (seen[target->id])
        return true;
    seen[target->id] = true;
    if (target->kind == N_NAME)
        return target->symbol && is_confined(target->symbol) &&
               all_stay_in_sight(seen, target->symbol->mentions);
    const Node *holder = target->kind == N_ATTRIBUTE ? class_of(target->kids[0]) : NULL;
    return holder && instances_stay_in_sight(seen, holder) &&
           all_stay_in_sight(seen, attributes_named(target->scope->module, target->name));
}

static bool argument_stays_in_sight(bool *seen, const Node *call, const Node *argument)
{
    const Node *class = class_called_by(call);
    const Node *function =
        class ? method_named(class, "__init__") : invocation_of(call, NULL).function;

    if (calls(call, PY_PRINT) || calls(call, PY_ISINSTANCE))
        return argument->parent == call;
    Node **given = is_plain(function) && !may_be_patched(call->kids[0]) &&
                           function->scope->module == call->scope->module
                       ? arguments_to(call, function)
                       : NULL;
    for (uint32_t i = 0; given && i < function->kids[HEAD]->count; i++)
        if (given[i] == argument)
            return target_stays_in_sight(seen, function->kids[HEAD]->kids[i]->kids[0]);
    return false;
}

static bool result_stays_in_sight(bool *seen, const Node *function)
{
    const Node *class = function->scope->node;
    NodeList calls = {0};

    if (class->kind == N_CLASS && !(is_final_class(class) && instances_stay_in_sight(seen, class)))
        return false;
    return find_calls(function, &calls) && all_stay_in_sight(seen, calls);
}

static bool stays_in_sight(bool *seen, const Node *expression)
{
    const Node *user = expression->parent;

    if (seen[expression->id])
        return true;
    seen[expression->id] = true;
    switch (user->kind) {
    case N_EXPRESSION:
        return true;
    case N_ATTRIBUTE:
        return !is_special(user->name);
    case N_COMPARE:
        return user->op >= OP_IS && user->count == 2;
    case N_ASSIGN:
        each_child(target, user, 1)
            if (!target_stays_in_sight(seen, target))
                return false;
        return true;
    case N_KEYWORD:
        return user->parent->kind == N_CALL &&
               argument_stays_in_sight(seen, user->parent, expression);
    case N_CALL:
        return is_callee(expression) || argument_stays_in_sight(seen, user, expression);
    case N_RETURN:
        return frame_of(user)->node->kind == N_FUNCTION &&
               result_stays_in_sight(seen, frame_of(user)->node);
    default:
        return false;
    }
}

static bool instances_stay_in_sight(bool *seen, const Node *class)
{
    if (seen[class->id])
        return true;
    seen[class->id] = true;
    vec_each(mention, class->kids[TARGET]->symbol->mentions)
        if (is_callee(*mention) && !stays_in_sight(seen, (*mention)->parent))
            return false;
    vec_each(member, scope_inside(class)->variables) {
        const Node *method = method_named(class, (*member)->name);
        if (!method || is_static(method) || !method->kids[HEAD]->count)
            continue;
        const Node *first = method->kids[HEAD]->kids[0];
        if ((first->flags & IS_VARIADIC) || !target_stays_in_sight(seen, first->kids[0]))
            return false;
    }
    return true;
}

bool is_closed_class(const Node *class)
{
    Closure *self = closure_of(class);

    if (self->is_closed == MAYBE)
        self->is_closed =
            truth_of(is_final_class(class) &&
                     instances_stay_in_sight(
                         arena_array(arena_of(class), bool, tree_of(class)->nodes.count), class));
    return self->is_closed == YES;
}

NodeList closed_calls(const Node *function)
{
    if (function->kind != N_FUNCTION)
        return (NodeList){0};
    Closure *self = closure_of(function);
    const Node *class = function->scope->node;
    if (!self->has_calls && ((class->kind == N_CLASS && !is_closed_class(class)) ||
                             !find_calls(function, &self->calls)))
        self->calls.count = 0;
    self->has_calls = true;
    return self->calls;
}
