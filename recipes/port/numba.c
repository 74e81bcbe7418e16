#include "recipes/port/numba.h"

#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/flow.h"

#include <string.h>

enum { MAX_DEPTH = 6, MAX_SOURCES = 32 };

static const char CUDA[] = "numba.cuda.";

static bool spells(const Module *module, const char *name)
{
    Bytes text = module->tree->text;

    return bytes_find(text, text.data, name) && map_get(spellings_in(module), name);
}

bool uses_numba(Module *module)
{
    if (!module->numba)
        module->numba = spells(module, "cuda") || spells(module, "to_device") ||
                                spells(module, "numba") || map_get(&module->calls, "to_device") ||
                                map_get(&module->calls, "jit")
                            ? NUMBA_USED
                            : NUMBA_UNUSED;
    return module->numba == NUMBA_USED;
}

static bool is_cuda_name(const Node *node, const char *names)
{
    const char *dotted = qualified_name(node);

    return dotted && text_starts_with(dotted, CUDA) && text_among(dotted + strlen(CUDA), names);
}

bool is_cuda_call(const Node *node, const char *names)
{
    return node_is(node, N_CALL) && is_cuda_name(node->kids[0], names);
}

bool is_device_allocation(const Node *node)
{
    return is_cuda_call(node, "device_array device_array_like");
}

const Node *downloaded_array(const Node *node)
{
    const Node *method = node_is(node, N_CALL) ? node->kids[0] : NULL;

    return node_is(method, N_ATTRIBUTE) && text_equal(method->name, "copy_to_host")
               ? method->kids[0]
               : NULL;
}

static bool is_kernel(const Node *function)
{
    if (!function || function->kind != N_FUNCTION || !function->kids[DECORATORS] ||
        function->kids[DECORATORS]->count != 1)
        return false;
    const Node *decorator = function->kids[DECORATORS]->kids[0];
    return is_cuda_name(decorator, "jit") || is_cuda_call(decorator, "jit");
}

const Node *kernel_around(const Node *node)
{
    while (node && !is_kernel(node))
        node = node->parent;
    return node;
}

static const Node *kernel_named(const Node *name)
{
    const Symbol *symbol = name->kind == N_NAME ? name->symbol : NULL;
    const Node *function =
        symbol && symbol->bindings.count == 1 ? symbol->bindings.items[0]->parent : NULL;

    return is_kernel(function) ? function : NULL;
}

static const Node *launched_name(const Node *call)
{
    const Node *configured = node_is(call, N_CALL) ? call->kids[0] : NULL;

    if (node_is(configured, N_SUBSCRIPT) &&
        (configured->count >= 3 || kernel_named(configured->kids[0])))
        return configured->kids[0];
    const Node *method = node_is(configured, N_CALL) ? configured->kids[0] : NULL;
    return node_is(method, N_ATTRIBUTE) && text_equal(method->name, "forall") ? method->kids[0]
                                                                              : NULL;
}

bool is_launch(const Node *node)
{
    const Node *name = launched_name(node);

    return name && (kernel_named(name) || qualified_name(name));
}

/* What `binding` gets from `a = value` or `a, b = first, second`. */
static const Node *value_bound_to(const Node *binding)
{
    const Node *parent = binding->parent, *statement = node_statement((Node *)binding);

    if (assignment_target(parent) == binding)
        return parent->kids[0];
    bool is_paired = statement->kind == N_ASSIGN && parent->parent == statement &&
                     parent->kind == N_TUPLE && statement->kids[0]->kind == N_TUPLE &&
                     statement->kids[0]->count == parent->count;
    return is_paired ? statement->kids[0]->kids[node_index(binding)] : NULL;
}

/* Attributes are told apart by name alone. */
static NodeList sources_of(const Node *reference)
{
    NodeList stores = {0};

    if (local_symbol(reference) && step_of(reference) && !reference->symbol->rebound_elsewhere &&
        !(reference->flags & IS_STORE))
        return bindings_of(reference);
    if (reference->kind == N_NAME && reference->symbol)
        return reference->symbol->bindings;
    if (reference->kind == N_ATTRIBUTE)
        vec_each(store, reference->scope->module->attribute_stores)
            if (text_equal((*store)->name, reference->name))
                vec_push(arena_of(reference), &stores, *store);
    return stores;
}

static bool is_on_device(const Node *value, NodeList *followed)
{
    if (!value || is_device_allocation(value) || is_cuda_call(value, "to_device as_cuda_array"))
        return value;
    NodeList sources = sources_of(value);
    vec_each(source, sources) {
        bool is_new = true;
        /* A cycle, such as a swap, adds no other source. */
        vec_each(known, *followed)
            is_new = is_new && *known != *source;
        if (!is_new)
            continue;
        vec_push(arena_of(value), followed, *source);
        if (followed->count > MAX_SOURCES || !is_on_device(value_bound_to(*source), followed))
            return false;
    }
    return sources.count > 0;
}

bool is_device_array(const Node *node)
{
    return (node->kind == N_NAME || node->kind == N_ATTRIBUTE) &&
           is_on_device(node, &(NodeList){0});
}

static bool is_blank(const Node *node)
{
    return calls_any_that(node, FN_BLANK);
}

const Node *blank_shipped_by(const Node *upload)
{
    const Node *host = is_cuda_call(upload, "to_device") ? call_argument(upload, 0, "obj") : NULL;
    const Symbol *symbol = host ? local_symbol(host) : NULL;

    if (!symbol)
        return is_blank(host) ? host : NULL;
    NodeList bindings = bindings_of(host);
    const Node *binding = bindings.count == 1 ? bindings.items[0] : NULL;
    if (!binding || symbol->captured || assignment_target(binding->parent) != binding ||
        !is_blank(binding->parent->kids[0]))
        return NULL;
    StepList between = steps_between(step_of(binding), step_of(host));
    vec_each(mention, symbol->mentions)
        vec_each(step, between)
            if (*mention != host && step_of(*mention) == *step &&
                device_use_of(*mention) != ASKS_SHAPE)
                return NULL;
    return binding->parent->kids[0];
}

static bool writes_argument(const Node *kernel, const Node *argument, int depth);

/* An element, or a row, which a variable may then keep. */
static bool is_element_written(const Node *array, int depth)
{
    const Node *parent = array->parent;

    if (array->flags & IS_STORE)
        return true;
    if (parent->kind == N_ATTRIBUTE)
        return !(member_traits(parent->name) & MEMBER_DESCRIBES) &&
               is_element_written(parent, depth);
    if (parent->kind == N_SUBSCRIPT)
        return parent->kids[0] == array && is_element_written(parent, depth);
    if (parent->kind == N_CALL) {
        const char *callee = qualified_name(parent->kids[0]);
        const Api *row = api_function(callee);
        if (text_starts_with(callee, "math.") ||
            (text_starts_with(callee, "builtins.") && api_is_complete(row) &&
             !(row->traits & FN_ITERATES)))
            return false;
        return parent->kids[0] == array ||
               writes_argument(kernel_named(parent->kids[0]), array, depth + 1);
    }
    const Node *variable = assignment_target(parent);
    if (node_is(variable, N_NAME) && depth < MAX_DEPTH) {
        vec_each(mention, variable->symbol->mentions)
            if (!((*mention)->flags & IS_STORE) && is_element_written(*mention, depth + 1))
                return true;
        return false;
    }
    if (parent->kind == N_CHOICE)
        return is_element_written(parent, depth);
    return parent->kind != N_BINARY && parent->kind != N_UNARY && parent->kind != N_COMPARE &&
           parent->kind != N_UPDATE && parent->kind != N_IF && parent->kind != N_NOT &&
           !node_is(variable, N_SUBSCRIPT);
}

static bool writes_argument(const Node *kernel, const Node *argument, int depth)
{
    uint32_t place = node_index(argument) - 1;

    if (!kernel || depth > MAX_DEPTH || call_has_splat(argument->parent) ||
        place >= kernel->kids[HEAD]->count)
        return true;
    const Node *parameter = kernel->kids[HEAD]->kids[place];
    vec_each(mention, parameter->kids[0]->symbol->mentions)
        if (*mention != parameter->kids[0] && is_element_written(*mention, depth))
            return true;
    return parameter->flags & IS_VARIADIC;
}

DeviceUse device_use_of(const Node *mention)
{
    const Node *parent = mention->parent;

    if (parent->kind == N_ATTRIBUTE && member_traits(parent->name) & MEMBER_DESCRIBES)
        return parent->flags & IS_STORE ? OTHER_USE : ASKS_SHAPE;
    if (calls(parent, PY_LEN) || is_cuda_call(parent, "device_array_like"))
        return ASKS_SHAPE;
    if (!is_launch(parent) || parent->kids[0] == mention)
        return OTHER_USE;
    return writes_argument(kernel_named(launched_name(parent)), mention, 0) ? KERNEL_WRITES
                                                                            : KERNEL_READS;
}
