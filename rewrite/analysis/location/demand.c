/* Whether something that a host library gave is worth bringing to the target: it is if array work
 * follows, and not if it is only plotted, saved, or used as the library's own object. */
#include "rewrite/analysis/location/parts.h"

#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/project.h"
#include "rewrite/analysis/sharing.h"

enum { MAX_RENAMINGS = 4 };

/* The largest wins. */
typedef enum { FOR_NOTHING, FOR_ARRAY_WORK, AS_AN_OBJECT } Purpose;

static Purpose purpose_of(const LocationAnalysis *self, const Node *node, int depth);

static Purpose most_of(Purpose a, Purpose b)
{
    return a > b ? a : b;
}

static bool is_within_function(const Node *node)
{
    while (node && node->kind != N_FUNCTION)
        node = node->parent;
    return node;
}

static Purpose purpose_of_variable(const LocationAnalysis *self, const Node *binding, int depth)
{
    Purpose purpose = FOR_NOTHING;

    if (!binding->symbol || depth == MAX_RENAMINGS || is_too_large(frame_of(binding)) ||
        binding->symbol->scope->node->kind == N_CLASS)
        return FOR_ARRAY_WORK;
    bool is_global = !binding->symbol->scope->parent;
    NodeList reads = reads_of(binding);
    vec_each(read, reads)
        if (!is_global || !is_within_function(*read))
            purpose = most_of(purpose, purpose_of(self, *read, depth + 1));
    unsigned uses = is_global ? cell_get(self, CELL_DEMAND, self->stem, binding->name).kinds : 0;
    purpose = most_of(purpose, uses & H_INSTANCE ? AS_AN_OBJECT
                               : uses            ? FOR_ARRAY_WORK
                                                 : FOR_NOTHING);
    if (!purpose && is_global && is_read_in_project(binding->symbol))
        return FOR_ARRAY_WORK;
    return purpose;
}

static Purpose purpose_of_target(const LocationAnalysis *self, const Node *target, int depth)
{
    Purpose purpose = FOR_NOTHING;

    if (target->kind == N_NAME)
        return purpose_of_variable(self, target, depth);
    if (target->kind == N_ATTRIBUTE || target->kind == N_SUBSCRIPT)
        return self->nodes[target->id].library ? FOR_NOTHING : FOR_ARRAY_WORK;
    each_child(part, target, 0)
        if (purpose_of_target(self, part, depth) == FOR_ARRAY_WORK)
            purpose = FOR_ARRAY_WORK;
    return purpose;
}

static Purpose purpose_in_call(const LocationAnalysis *self, const Node *call, int depth)
{
    Location function = location_at(self, call->kids[0]);
    const char *builtin = location_name(function, NAMES_BUILTIN);
    const char *dotted = location_name(function, NAMES_TARGET);
    const Api *row = api_in("builtins", builtin);

    if ((row->traits & (FN_ITERATES | FN_GATHERS) && !(row->traits & FN_HASHES)) ||
        row->id == PY_ABS)
        return purpose_of(self, call, depth) == FOR_ARRAY_WORK ? FOR_ARRAY_WORK : FOR_NOTHING;
    const char *library = location_name(function, NAMES_LIBRARY);
    if (library && goes_to_cupyx(self, call, library))
        return FOR_ARRAY_WORK;
    /* These bring it over themselves. */
    if (api_function(dotted)->traits & FN_BUILDS)
        return FOR_NOTHING;
    if (builtin || self->nodes[call->id].had_library || is_converter_call(call, TO_HOST) ||
        is_converter_call(call, TO_DEVICE) || location_only(function, H_TEXT | H_INERT) ||
        location_name(function, NAMES_NUMPY) || location_name(function, NAMES_LIBRARY))
        return FOR_NOTHING;
    return function.kinds ? FOR_ARRAY_WORK : FOR_NOTHING;
}

/* A little arithmetic on the way from one host call to the next is not worth two transfers. */
static Purpose purpose_in_operation(const LocationAnalysis *self, const Node *node, int depth)
{
    const Node *operation = node->parent;

    if (self->nodes[operation->id].had_library || operation->op >= OP_IN)
        return FOR_NOTHING;
    each_child(operand, operation, 0) {
        Location value = location_at(self, operand);
        if (operand != node && location_only(value, H_TEXT))
            return FOR_NOTHING;
        if (operand != node && value.kinds & (H_DEVICE | H_UNKNOWN | H_RESULT))
            return FOR_ARRAY_WORK;
    }
    if (operation->parent->kind == N_ASSIGN)
        return FOR_ARRAY_WORK;
    return purpose_of(self, operation, depth) ? FOR_ARRAY_WORK : FOR_NOTHING;
}

static Purpose purpose_as_owner(const LocationAnalysis *self, const Node *attribute, int depth)
{
    const Node *parent = attribute->parent;
    bool is_called = parent->kind == N_CALL && parent->kids[0] == attribute;
    const Api *method = api_method(attribute->name, NULL);

    if (!is_array_member(attribute->name) || (!depth && method->effects & WRITES))
        return AS_AN_OBJECT;
    if (member_traits(attribute->name) & MEMBER_DESCRIBES ||
        method->traits & (FN_TO_PYTHON | FN_EXPORTS))
        return FOR_NOTHING;
    if (is_called && parent->parent->kind == N_ASSIGN)
        return FOR_ARRAY_WORK;
    return purpose_of(self, is_called ? parent : attribute, depth) ? FOR_ARRAY_WORK : FOR_NOTHING;
}

static Purpose purpose_in_subscript(const LocationAnalysis *self, const Node *node, int depth)
{
    const Node *subscript = node->parent;

    if (subscript->kids[0] != node)
        return location_at(self, subscript->kids[0]).kinds & H_DEVICE ? FOR_ARRAY_WORK
                                                                      : FOR_NOTHING;
    if (subscript->count == 2 && (subscript->kids[1]->kind == N_STRING ||
                                  location_only(location_at(self, subscript->kids[1]), H_TEXT)))
        return AS_AN_OBJECT;
    /* `matrix.data[i] = 0` must reach the library's own array. */
    if (subscript->flags & IS_STORE)
        return depth ? FOR_ARRAY_WORK : AS_AN_OBJECT;
    return purpose_of(self, subscript, depth) == FOR_ARRAY_WORK ? FOR_ARRAY_WORK : FOR_NOTHING;
}

static Purpose purpose_of(const LocationAnalysis *self, const Node *node, int depth)
{
    const Node *parent = node->parent;
    Purpose purpose = FOR_NOTHING;

    switch (parent->kind) {
    case N_ASSIGN:
    case N_WALRUS:
        each_child(target, parent, 1)
            purpose = most_of(purpose, purpose_of_target(self, target, depth));
        return purpose;
    case N_FOR:
        return purpose_of_target(self, parent->kids[TARGET], depth) == FOR_ARRAY_WORK;
    case N_CLAUSE:
        return purpose_of_target(self, parent->kids[1], depth) == FOR_ARRAY_WORK;
    case N_CALL:
        return parent->kids[0] == node ? AS_AN_OBJECT : purpose_in_call(self, parent, depth);
    case N_ATTRIBUTE:
        return purpose_as_owner(self, parent, depth);
    case N_SUBSCRIPT:
        return purpose_in_subscript(self, node, depth);
    case N_BINARY:
    case N_UNARY:
    case N_COMPARE:
        return purpose_in_operation(self, node, depth);
    case N_KEYWORD:
    case N_STARRED:
    case N_CHOICE:
    case N_LOGICAL:
        return purpose_of(self, parent, depth);
    case N_TUPLE:
    case N_LIST:
    case N_MAPPING:
    case N_COMPREHENSION:
        return purpose_of(self, parent, depth) ? FOR_ARRAY_WORK : FOR_NOTHING;
    case N_ITEM:
        return AS_AN_OBJECT;
    case N_UPDATE:
        return self->nodes[parent->id].library ? FOR_NOTHING : FOR_ARRAY_WORK;
    case N_RETURN:
    case N_YIELD:
    case N_LAMBDA:
        return FOR_ARRAY_WORK;
    default:
        return FOR_NOTHING;
    }
}

bool awaits_array_work(const LocationAnalysis *self, const Node *node)
{
    return purpose_of(self, node, 0) == FOR_ARRAY_WORK;
}

bool is_demand_met(const LocationAnalysis *self)
{
    vec_each(source, self->sources)
        if (self->nodes[(*source)->id].arrives != awaits_array_work(self, *source))
            return false;
    return true;
}

void publish_demand(LocationAnalysis *self)
{
    vec_each(read, self->globals_read) {
        Purpose purpose = purpose_of(self, *read, 1);
        if (purpose)
            cell_add(self, CELL_DEMAND, self->stem, (*read)->name,
                     location_kind(purpose == AS_AN_OBJECT ? H_INSTANCE : H_DEVICE));
    }
}
