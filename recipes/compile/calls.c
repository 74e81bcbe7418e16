/* Calls. A function of the project gets an instance for each set of argument types. */
#include "recipes/compile/kernel.h"

enum { MAX_INSTANCES = 400 };

Type reject_call(Kernel *self, const Node *call)
{
    return reject(self, call, "calls `%s` in a way that compiled code cannot",
                  brief_text(call->kids[0]));
}

const Node *argument_at(const Kernel *self, const Node *call, size_t place)
{
    NodeList arguments = note_of(self, call)->arguments;

    return place < arguments.count ? arguments.items[place] : NULL;
}

/* Keywords may come in any order, and are written by place. */
static bool keeps_order(const Node *call, Node *const *given, size_t count)
{
    uint32_t start = 0;
    bool is_moved = false;

    for (size_t i = 0; i < count; i++) {
        is_moved |= given[i] && given[i]->span.start < start;
        start = given[i] ? given[i]->span.start : start;
    }
    each_node(node, tree_of(call), call)
        if (is_moved && node != call && node->kind == N_CALL &&
            (!callee_of(node)->api || callee_of(node)->effects))
            return false;
    return true;
}

bool bind_arguments(Kernel *self, const Node *call, const Node *receiver, const char *parameters)
{
    StringList names = {0};
    uint32_t used = 0;

    text_split(self->arena, parameters, " ", &names);
    note_of(self, call)->arguments.count = 0;
    note_of(self, call)->has_receiver = receiver;
    for (size_t i = 0; i < names.count; i++) {
        const Node *given = receiver && !i
                                ? NULL
                                : call_argument(call, (int)i - (receiver != NULL), names.items[i]);
        add_argument(self, call, receiver && !i ? receiver : given);
        used += given != NULL;
    }
    if (used == call->count - 1 && !call_has_splat(call) &&
        keeps_order(call, note_of(self, call)->arguments.items, names.count))
        return true;
    reject_call(self, call);
    return false;
}

static bool is_plain_definition(const Node *function)
{
    const Node *decorators = function->kind == N_FUNCTION ? function->kids[DECORATORS] : NULL;

    for (uint32_t i = 0; function->kids[HEAD] && i < function->kids[HEAD]->count; i++)
        if (function->kids[HEAD]->kids[i]->flags & IS_VARIADIC)
            return false;
    return function->kids[HEAD] && !scope_inside(function)->suspends &&
           !scope_inside(function)->dynamic &&
           (!decorators ||
            (decorators->count == 1 && text_among(qualified_name(decorators->kids[0]),
                                                  "builtins.staticmethod builtins.property")));
}

/* Its value was fixed when the function was defined, so only a literal is known. */
static Type default_type(Kernel *self, const Node *parameter)
{
    const Node *value = parameter->count > 1 ? parameter->kids[1] : NULL;
    const Node *digits = node_is(value, N_UNARY) ? value->kids[0] : value;
    Type type = {.form = T_MIXED};

    if (digits && digits->kind >= N_INT && digits->kind <= N_NONE) {
        Instance *caller = self->current, scratch = {.first_id = value->id, value->last_id};
        scratch.notes = new_notes(self, &scratch);
        self->current = &scratch;
        type = deduce_expression(self, value);
        self->current = caller;
    }
    return type;
}

static Instance *instance_for(Kernel *self, Type function, Type *arguments)
{
    const Node *definition = function.function;
    uint32_t count = definition->kids[HEAD]->count;

    vec_each(known, self->instances) {
        bool is_same = (*known)->function == definition && (*known)->source == function.place;
        for (uint32_t i = 0; is_same && i < count; i++)
            is_same = types_equal((*known)->arguments[i], arguments[i]);
        if (is_same)
            return *known;
    }
    Instance *instance = new_instance(self, definition, definition, definition);
    instance->arguments = arguments;
    instance->source = function.place;
    return instance;
}

static void deduce_body(Kernel *self, Instance *instance)
{
    const Node *function = instance->function, *body = function->kids[BODY];
    Instance *caller = self->current;
    unsigned effects = self->effects, writes = self->writes;

    clear_notes(instance);
    instance->variables.count = instance->places.count = instance->names.count = 0;
    instance->state = (State){0};
    instance->result = (Type){.form = T_NOTHING};
    instance->round = self->round;
    instance->is_active = true;
    self->current = instance;
    each_child(parameter, function->kids[HEAD], 0)
        deduce_store(self, parameter->kids[0], instance->arguments[node_index(parameter)], NULL);
    if (function->kind == N_LAMBDA) {
        instance->result = deduce_expression(self, body);
    } else {
        deduce_block(self, body);
        /* If it also returns a value, the kernel stops here. */
        if (!instance->state.is_dead && instance->result.form == T_NOTHING &&
            !instance->frame->returns.count)
            instance->result = (Type){.form = T_NONE};
    }
    self->current = caller;
    instance->is_active = false;
    instance->has_effects = effects != self->effects;
    instance->writes_arrays = writes != self->writes;
}

static bool is_being_inferred(const Kernel *self, const Node *function)
{
    vec_each(instance, self->instances)
        if ((*instance)->function == function && (*instance)->is_active)
            return true;
    return function == frame_of(self->first)->node;
}

/* A method that was taken from its object before the loop. */
static bool is_bound(Type function)
{
    for (size_t i = 0;
         function.place && function.function->kind != N_LAMBDA && i < function.place->kinds.count;
         i++)
        if (text_starts_with(function.place->kinds.items[i], "method"))
            return true;
    return false;
}

/* For each parameter, or NULL if they do not match. */
static Node **given_for(Kernel *self, const Node *node, Type function)
{
    const Node *called = node->kind == N_CALL ? node->kids[0] : node;
    Node *receiver = !function.count               ? NULL
                     : called->kind == N_ATTRIBUTE ? called->kids[0]
                                                   : (Node *)called;

    if (!is_plain_definition(function.function) || (!receiver && is_bound(function)) ||
        (function.count && function.parts[0].form == T_MEMBER && called->kind != N_ATTRIBUTE))
        return NULL;
    if (node->kind == N_CALL) {
        Node **given = match_arguments(node, receiver, function.function);
        return given && keeps_order(node, given, function.function->kids[HEAD]->count) ? given
                                                                                       : NULL;
    }
    return function.function->kids[HEAD]->count == 1
               ? (Node **)arena_copy(self->arena, (const void *)&receiver, sizeof(Node *))
               : NULL;
}

static Type *argument_types(Kernel *self, const Node *node, Type function, Node **given)
{
    const Node *parameters = function.function->kids[HEAD];
    Type *types = arena_array(self->arena, Type, parameters->count + 1);

    note_of(self, node)->arguments.count = 0;
    for (uint32_t i = 0; i < parameters->count; i++) {
        Type type = function.count && !i ? function.parts[0]
                    : given[i]           ? deduce_expression(self, given[i])
                                         : default_type(self, parameters->kids[i]);
        add_argument(self, node, given[i]);
        if (type.form == T_TEXT && given[i] && given[i]->kind != N_STRING &&
            can_be_letter(self, given[i]))
            type = as_letter(self, given[i]);
        if (type.form == T_MIXED || type.form == T_ITERATOR ||
            (is_static_type(type) && given[i] && !can_drop(self->current, given[i])))
            reject(self, node, "gives `%s` a value that compiled code cannot",
                   parameters->kids[i]->kids[0]->name);
        if (type.form == T_NOTHING || type.form == T_MIXED)
            return NULL;
        if (given[i] && type.form == T_NUMBER)
            convert_node(self, given[i], type);
        /* So that a growing integer makes few instances. */
        if (type.size > SMALL_SIZE)
            type = widen_type(&self->lattice, number_type(type.dtypes, 0), type);
        types[i] = as_foreign(self->arena, type);
    }
    return types;
}

Type deduce_invocation(Kernel *self, const Node *node, Type function)
{
    Node **given = given_for(self, node, function);
    const char *name = brief_text(node->kind == N_CALL ? node->kids[0] : node);

    if (!given)
        return reject(self, node,
                      "calls `%s`, whose parameters or decorators compiled code cannot take", name);
    if (is_being_inferred(self, function.function) || self->instances.count > MAX_INSTANCES)
        return reject(self, node, "calls `%s`, which calls itself or too much else", name);
    Type *arguments = argument_types(self, node, function, given);
    if (!arguments)
        return (Type){.form = T_NOTHING};
    Instance *instance = instance_for(self, function, arguments);
    if (instance->round != self->round)
        deduce_body(self, instance);
    self->effects += instance->has_effects;
    self->writes += instance->writes_arrays;
    for (size_t i = 0; i < instance->places.count; i++)
        variable_for(self, NULL, instance->places.items[i]);
    note_of(self, node)->callee = instance;
    if (is_static_type(instance->result) && instance->result.form != T_NONE)
        return reject(self, node, "calls `%s`, which returns %s", name,
                      type_phrase(self->arena, instance->result));
    return instance->result;
}

static Type deduce_library_call(Kernel *self, const Node *call, const char *dotted)
{
    const Api *row = compiled_function(dotted);
    const char *module = text_slice(self->arena, dotted, (size_t)(strrchr(dotted, '.') - dotted));

    if (text_equal(module, "numpy.random") || text_equal(module, "random"))
        return deduce_draw(self, call, place_at(self, AT_STREAM, module, "stream", call));
    if (text_equal(module, "builtins"))
        return deduce_builtin(self, call);
    if (text_equal(module, "math"))
        return deduce_math(self, call);
    if (text_among(dotted, "copy.copy copy.deepcopy"))
        return deduce_copy(self, call);
    if (row->id == ITERTOOLS_PRODUCT)
        return deduce_combinations(self, call);
    if (row->id && text_within(dotted, "numpy"))
        return deduce_numpy(self, call, NULL, row);
    return reject(self, call, "calls `%s`, which compiled code cannot", brief_text(call->kids[0]));
}

static Type deduce_method_call(Kernel *self, const Node *call, const Node *receiver, Type owner)
{
    const char *kind = NULL;
    const Api *row = api_method(call->kids[0]->name, &kind);

    if (owner.form == T_STREAM)
        return deduce_draw(self, call, owner.place);
    if (owner.form == T_LIST)
        return deduce_list_method(self, call, receiver);
    if (owner.form == T_ARRAY && row->id && text_equal(kind, "array"))
        return deduce_numpy(self, call, receiver, row);
    return owner.form == T_NOTHING ? owner : reject_call(self, call);
}

Type deduce_call(Kernel *self, const Node *call)
{
    const Node *called = call->kids[0];
    const char *dotted = qualified_name(called);

    if (is_library_name(dotted))
        return deduce_library_call(self, call, dotted);
    Type function;
    if (called->kind == N_ATTRIBUTE) {
        Type owner = deduce_expression(self, called->kids[0]);
        if (is_dict(self, called->kids[0]))
            return deduce_dict_method(self, call);
        if (owner.form != T_OBJECT && owner.form != T_MEMBER)
            return deduce_method_call(self, call, called->kids[0], owner);
        *note_of(self, called) = (Note){.is_reached = true, .is_pure = true};
        function = deduce_part(self, called, owner);
    } else {
        function = deduce_expression(self, called);
    }
    if (function.form == T_FUNCTION)
        return deduce_invocation(self, call, function);
    return function.form == T_NOTHING
               ? function
               : reject(self, call, "calls `%s`, which is no plain function of the project",
                        brief_text(called));
}
