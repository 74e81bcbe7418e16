#include "rewrite/analysis/calls.h"

#include "rewrite/analysis/gaps.h"
#include <string.h>

enum { MAX_CALL_DEPTH = 64 };

static bool is_method(const Node *function)
{
    return function->scope->node->kind == N_CLASS;
}

static bool is_static(const Node *function)
{
    const Node *decorators = function->kind == N_FUNCTION ? function->kids[DECORATORS] : NULL;

    return decorators && decorators->count == 1 &&
           text_equal(qualified_name(decorators->kids[0]), "builtins.staticmethod");
}

static Node *plain_function(Node *function)
{
    bool plain = node_is(function, N_FUNCTION) && !scope_inside(function)->suspends &&
                 (!function->kids[DECORATORS] || is_static(function));

    return plain ? function : NULL;
}

static Node *named_function(const Node *name)
{
    Symbol *symbol = name->symbol;

    if (!symbol || symbol->bindings.count != 1 || symbol->may_be_replaced)
        return NULL;
    Node *function = plain_function(symbol->bindings.items[0]->parent);
    return function && !is_set_by_others(symbol) ? function : NULL;
}

/* `self.name`, where nothing in the project could put another method in its place. */
static Node *own_method(const Node *attribute)
{
    Module *module = attribute->scope->module;
    const Symbol *receiver = attribute->kids[0]->symbol;
    const NodeList *named = map_get(&module->functions, attribute->name);

    if (!receiver || receiver->bindings.count != 1 || !named || named->count != 1)
        return NULL;
    const Node *parameter = receiver->bindings.items[0]->parent, *caller = receiver->scope->node;
    if (parameter->kind != N_PARAMETER || node_index(parameter) != 0 || is_static(caller) ||
        !is_method(caller) || caller->scope != named->items[0]->scope)
        return NULL;
    vec_each(store, module->attribute_stores)
        if (text_equal((*store)->name, attribute->name))
            return NULL;
    return is_redefined_by_others(module, attribute->name) ? NULL : plain_function(named->items[0]);
}

/* Keywords can turn a call that makes something new into one that does not. */
static void apply_keywords(Callee *self, const Node *call)
{
    self->effects = self->api->effects;
    /* Only with one operand can it give a view. */
    if (self->api->id == NP_EINSUM && self->arguments.count > 2 &&
        self->arguments.items[0]->kind == N_STRING)
        self->effects &= ~(unsigned)SHARES;
    each_child(argument, call, 1) {
        if (argument->kind != N_KEYWORD)
            continue;
        if (!argument->name && !(self->effects & EMITS))
            self->effects |= ANYTHING;
        else if (text_equal(argument->name, "out") && argument->kids[0]->kind != N_NONE)
            self->out = argument->kids[0];
        else
            self->effects |= api_keyword_effects(self->api, argument->name);
    }
    if (self->effects & ANYTHING)
        self->api = NULL;
}

static void find_api(Callee *self, const Node *call)
{
    Node *function = call->kids[0];
    const char *helper = helper_named_by(function);
    const char *dotted = helper ? helper : qualified_name(function);

    if (dotted) {
        const char *dot = strrchr(dotted, '.');
        self->row = api_function(dotted);
        self->name = dot ? dot + 1 : dotted;
        self->owner = text_slice(arena_of(call), dotted, dot ? (size_t)(dot - dotted) : 0);
    } else if (function->kind == N_ATTRIBUTE) {
        self->row = api_method(function->name, &self->owner);
        self->receiver = function->kids[0];
    }
}

Node *function_named_by(const Node *called)
{
    if (called->kind == N_NAME)
        return helper_named_by(called) ? NULL : named_function(called);
    return called->kind == N_ATTRIBUTE ? own_method(called) : NULL;
}

/* The rows of numpy.random serve its generators too, and so do not count the receiver. */
static int uncounted(const Callee *self)
{
    return self->receiver && text_equal(self->owner, "rng");
}

static bool is_described(const Callee *self, const Node *call)
{
    int arity = api_arity(self->row);

    return api_is_complete(self->row) &&
           (arity < 0 ||
            (!call_has_splat(call) && (int)self->arguments.count - uncounted(self) <= arity));
}

static void resolve(Callee *self, const Node *call)
{
    Node *function = call->kids[0];

    self->name = function->name;
    self->row = api_row(NO_FUNCTION);
    self->function = function_named_by(function);
    if (!self->function)
        find_api(self, call);
    else if (function->kind == N_ATTRIBUTE && !is_static(self->function))
        self->receiver = function->kids[0];

    if (self->receiver)
        vec_push(arena_of(call), &self->arguments, self->receiver);
    each_child(argument, call, 1)
        if (argument->kind != N_KEYWORD)
            vec_push(arena_of(call), &self->arguments, argument);

    if (is_described(self, call)) {
        self->api = self->row;
        apply_keywords(self, call);
    }
    if (self->function && !match_arguments(call, self->receiver, self->function))
        self->function = NULL;
    if (!self->api && !self->function)
        self->effects = api_row(NO_FUNCTION)->effects;
}

const Callee *callee_of(const Node *call)
{
    Module *module = call->scope->module;

    if (!module->callees)
        module->callees = arena_array(module->arena, Callee *, module->tree->nodes.count);
    if (!module->callees[call->id]) {
        module->callees[call->id] = arena_one(module->arena, Callee);
        resolve(module->callees[call->id], call);
    }
    return module->callees[call->id];
}

Node *api_argument(const Node *call, int place, const char *keyword)
{
    NodeList arguments = callee_of(call)->arguments;

    if (place >= 0 && (size_t)place < arguments.count)
        return arguments.items[place];
    return call_argument(call, -1, keyword);
}

Node *named_argument(const Node *call, const char *parameter)
{
    const Callee *callee = callee_of(call);
    int place = api_place(callee->row, parameter);

    return api_argument(call, place < 0 ? -1 : place + uncounted(callee), parameter);
}

Node **match_arguments(const Node *call, Node *receiver, const Node *function)
{
    const Node *parameters = function->kids[HEAD];
    Node **given = arena_array(arena_of(call), Node *, parameters->count);
    int place = 0, used = receiver ? -1 : 0;

    if (call_has_splat(call))
        return NULL;
    each_child(parameter, parameters, 0) {
        bool by_place = !(parameter->flags & IS_KEYWORD_ONLY),
             by_name = !(parameter->flags & IS_POSITIONAL_ONLY);
        if (parameter->flags & IS_VARIADIC) {
            place++;
            continue;
        }
        if (receiver && place == 0)
            given[place] = receiver;
        else
            given[place] = call_argument(call, by_place ? place - (receiver != NULL) : -1,
                                         by_name ? parameter->kids[0]->name : NULL);
        used += given[place++] != NULL;
    }
    return used == (int)call->count - 1 ? given : NULL;
}

bool may_call(const Node *call, const Node *function, Node **receiver)
{
    Node *callee = call->kids[0];
    const Node *name = function->kids[TARGET];

    *receiver = NULL;
    if (is_method(function) && text_equal(name->name, "__init__")) {
        *receiver = callee;
        name = function->scope->node->kids[TARGET];
    } else if (is_method(function)) {
        if (callee->kind != N_ATTRIBUTE || !text_equal(callee->name, name->name) ||
            text_starts_with(qualified_name(callee), "numpy."))
            return false;
        *receiver = is_static(function) ? NULL : callee->kids[0];
        return true;
    }
    if (call->scope->module == function->scope->module)
        return callee->symbol == name->symbol;
    const char *dotted = qualified_name(callee);
    if (!dotted)
        return callee->kind == N_NAME && !callee->symbol && text_equal(callee->name, name->name);
    return text_ends_with(dotted, text_format(arena_of(call), ".%s", name->name)) &&
           !text_starts_with(dotted, "numpy.");
}

static void add_calls(const Module *module, const Node *function, const char *name, NodeList *found)
{
    const NodeList *named = map_get(&module->calls, name);

    for (size_t i = 0; named && i < named->count; i++) {
        Node *receiver;
        if (may_call(named->items[i], function, &receiver) &&
            frame_of(named->items[i])->node != function)
            vec_push(arena_of(function), found, named->items[i]);
    }
}

static const char *called_name(const Node *function)
{
    bool constructs = is_method(function) && text_equal(function->kids[TARGET]->name, "__init__");

    return (constructs ? function->scope->node : function)->kids[TARGET]->name;
}

bool next_calls(CallSearch *self, NodeList *calls)
{
    Module *module = self->function->scope->module;
    const char *name = called_name(self->function);

    if (self->has_begun)
        module = self->function->scope->node->kind == N_FUNCTION
                     ? NULL
                     : next_importer_calling(module, name, self->among, &self->place);
    self->has_begun = true;
    if (module)
        add_calls(module, self->function, name, calls);
    return module;
}

NodeList calls_of(const Node *function)
{
    CallSearch search = {.function = function};
    NodeList found = {0};

    while (next_calls(&search, &found))
        continue;
    return found;
}

static bool is_hot_within(const Node *node, int depth)
{
    Scope *frame = frame_of(node);

    if (node_loop(node) || node->scope->node->kind == N_COMPREHENSION)
        return true;
    if (frame->called_in_loop == MAYBE_HOT && frame->node->kind == N_FUNCTION && depth) {
        CallSearch search = {.function = frame->node, .among.needs_loop = true};
        NodeList calls = {0};
        frame->called_in_loop = NOT_HOT;
        for (size_t i = 0; frame->called_in_loop == NOT_HOT && next_calls(&search, &calls);)
            for (; i < calls.count && frame->called_in_loop == NOT_HOT; i++)
                if (is_hot_within(calls.items[i], depth - 1))
                    frame->called_in_loop = SURELY_HOT;
    }
    return frame->called_in_loop == SURELY_HOT;
}

bool is_hot(const Node *node)
{
    return is_hot_within(node, MAX_CALL_DEPTH);
}
