/* RR-backend: NumPy's functions take lists, so a public function that hands them its parameter does
 * too. CuPy's take none.
 *
 *     def centre(x):                     def centre(x):
 *                                  ->        x = _array_like(x)
 *         return x - np.mean(x)              return x - np.mean(x)
 */
#include "recipes/port/api_library.h"
#include "recipes/port/backend.h"
#include "rewrite/analysis/backend_imports.h"
#include "rewrite/engine/proposal.h"
#include "rewrite/library/host_libraries.h"
#include "rewrite/library/python_names.h"
#include "rewrite/library/quirks.h"
#include "rewrite/library/scipy_twins.h"

typedef enum {
    EITHER_WILL_DO,
    NEEDS_CONVERTING, /* NumPy would make an array of it here */
    IS_NO_LIST,       /* a list would raise */
    TELLS_THEM_APART,
} ListUse;

static ListUse use_in_call(const Gatherer *self, const Node *argument)
{
    const Node *call = argument->parent;
    const char *dotted = target_name_at(self->locations, call->kids[0]);
    const Api *row = api_function(dotted);
    int place = argument->kind == N_KEYWORD ? api_place(row, argument->name)
                                            : (int)node_index(argument) - 1;
    const char *twin = residency_of(self->locations, call)->cupyx;

    if (twin)
        return cupyx_takes_array(twin, argument) ? NEEDS_CONVERTING : TELLS_THEM_APART;
    if (helper_named_by(call->kids[0]) || calls(call, PY_LEN) || (row->traits & FN_BUILDS))
        return EITHER_WILL_DO;
    if (!dotted || numpy_role(dotted) != ROLE_ARRAY_WORK || row->result == AS_JOIN)
        return TELLS_THEM_APART;
    return wanted_for(TARGET_CUPY, row, api_parameter(self->arena, row, place), place) ==
                   WANTS_ARRAY
               ? NEEDS_CONVERTING
               : TELLS_THEM_APART;
}

static ListUse use_in_arithmetic(const Gatherer *self, const Node *operand)
{
    const Node *operation = operand->parent;
    const Node *other = operation->kids[operation->kids[0] == operand];
    bool joins = operation->op == OP_ADD || operation->op == OP_MULTIPLY;

    if (other->kind == N_FLOAT || (!joins && other->kind == N_INT))
        return IS_NO_LIST;
    return !joins || location_at(self->locations, other).kinds == H_DEVICE ? EITHER_WILL_DO
                                                                           : TELLS_THEM_APART;
}

static ListUse use_of_list(const Gatherer *self, const Node *mention)
{
    const Node *user = mention->parent;

    if (user->kind == N_ATTRIBUTE)
        return is_array_member(user->name) &&
                       !(api_in("list", user->name)->id || container_method(user->name).gives)
                   ? IS_NO_LIST
                   : TELLS_THEM_APART;
    if (user->kind == N_SUBSCRIPT && user->kids[0] == mention && (user->flags & IS_TUPLE_INDEX))
        return IS_NO_LIST;
    if (user->kind == N_SUBSCRIPT && user->kids[0] == mention && !(user->flags & IS_STORE) &&
        user->kids[1]->kind == N_SLICE)
        return use_of_list(self, user);
    const Node *target = assignment_target(user);
    if (node_is(target, N_SUBSCRIPT) &&
        location_at(self->locations, target->kids[0]).kinds == H_DEVICE)
        return NEEDS_CONVERTING;
    if (user->kind == N_UNARY)
        return IS_NO_LIST;
    if (user->kind == N_BINARY)
        return use_in_arithmetic(self, mention);
    if (user->kind == N_KEYWORD && user->parent->kind == N_CALL)
        return use_in_call(self, user);
    if (user->kind == N_CALL && user->kids[0] != mention)
        return use_in_call(self, mention);
    return user->kind == N_COMPARE && user->op >= OP_IS ? EITHER_WILL_DO : TELLS_THEM_APART;
}

static const Node *first_act(const Node *function)
{
    const Node *body = function->kids[BODY], *first = body->kids[0];

    return body->count > 1 && first->kind == N_EXPRESSION && first->kids[0]->kind == N_STRING
               ? body->kids[1]
               : first;
}

static void accept_list(Gatherer *self, const Node *function, const Node *parameter)
{
    const Symbol *symbol = parameter->kids[0]->symbol;
    const Node *first = first_act(function);
    NodeList converted = {0};
    bool is_whole = starts_line(first) && symbol->bindings.count == 1;

    if (!(location_at(self->locations, parameter->kids[0]).kinds & (H_DEVICE | H_UNKNOWN)))
        return;
    vec_each(mention, symbol->mentions) {
        if (((*mention)->flags & IS_STORE) || (*mention)->scope != symbol->scope ||
            bindings_of(*mention).count != 1 ||
            bindings_of(*mention).items[0] != parameter->kids[0]) {
            is_whole &= *mention == parameter->kids[0];
            continue;
        }
        ListUse use = use_of_list(self, *mention);
        if (use == IS_NO_LIST && node_statement(*mention)->parent == function->kids[BODY])
            return;
        is_whole &= use < IS_NO_LIST;
        if (use == NEEDS_CONVERTING)
            vec_push(self->arena, &converted, *mention);
    }
    const char *helper = converted.count ? helper_name(self, "_array_like") : NULL;
    uint32_t start = paragraph_start(first);
    if (converted.count && is_whole)
        edit_quietly(self, (Span){start, start},
                     text_format(self->arena, "%s%s = %s(%s)%s", indent_of(first), symbol->name,
                                 helper, symbol->name, newline_near(first)));
    for (size_t i = 0; !is_whole && i < converted.count; i++)
        edit_quietly(self, converted.items[i]->span,
                     text_format(self->arena, "%s(%s)", helper, symbol->name));
}

void accept_lists(Gatherer *self, const Node *definition)
{
    if (definition->kind == N_CLASS) {
        each_child(member, definition->kids[BODY], 0)
            if (member->kind == N_FUNCTION && (*member->kids[TARGET]->name != '_' ||
                                               text_starts_with(member->kids[TARGET]->name, "__")))
                accept_lists(self, member);
        return;
    }
    if (!is_too_large(scope_inside(definition)) && !is_compiled(definition))
        each_child(parameter, definition->kids[HEAD], 0)
            if (!(parameter->flags & IS_VARIADIC))
                accept_list(self, definition, parameter);
}
