/* Follows an array outwards from where it is mentioned, to the operation that finally takes it. */
#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/transfer.h"
#include "rewrite/analysis/value_analysis.h"

bool store_copies(const Node *target)
{
    Value base = value_of(target->kids[0]);
    bool sliced = false;

    each_child(index, target, 1)
        sliced |= index->kind == N_SLICE || index->kind == N_ELLIPSIS;
    if (base.kinds == K_ARRAY)
        return sliced || !(base.dtypes & DT_OTHER);
    /* Only an array takes `[i, :]` or `[...]`. */
    return sliced && !(base.kinds & K_CONTAINER) &&
           ((target->flags & IS_TUPLE_INDEX) || target->kids[1]->kind == N_ELLIPSIS);
}

static Use worse(Use a, Use b)
{
    return a > b ? a : b;
}

/* What becomes of a frame's own variables rests on premises, which its recipes check. Nothing
 * checks them for the variable of another. */
static bool is_outer(const Node *array)
{
    while (array->kind == N_SUBSCRIPT || array->kind == N_ATTRIBUTE)
        array = array->kids[0];
    return array->symbol && !local_symbol(array);
}

static Use use_by_function(const Node *call, Invocation invocation, const Node *argument)
{
    const Node *function = invocation.function;
    const Summary *summary = summary_of(scope_inside(function));

    for (uint32_t i = 0; summary->finished && i < function->kids[HEAD]->count; i++) {
        if (invocation.given[i] != argument || summary_keeps(summary, function, i))
            continue;
        /* Nothing here can check what the summary took for granted. */
        uint32_t slot = function->kids[HEAD]->kids[i]->kids[0]->symbol->slot;
        vec_each(reliance, summary->reliances)
            if (groups_may_share(summary->groups, reliance->involved, sources_of_slot(slot)))
                return USE_KEEPS;
        Use use = summary_writes(summary, function, i) ? USE_WRITES : USE_READS;
        return summary_returns(summary, function, i, -1) ? worse(use, use_of(call)) : use;
    }
    return USE_KEEPS;
}

static Use use_by_call(const Node *call, const Node *argument)
{
    const Callee *callee = callee_of(call);
    bool leads = callee->arguments.count && callee->arguments.items[0] == argument;
    Invocation invocation = sure_invocation(call);

    if (invocation.function)
        return use_by_function(call, invocation, argument);
    if (!callee->api || (callee->effects & KEEPS) || ((callee->effects & COLLECTS) && !leads))
        return USE_KEEPS;
    if (callee->receiver && !leads && !surely(value_of(callee->receiver), K_ARRAY | K_INERT))
        return USE_KEEPS;
    if (argument == callee->out)
        return worse(USE_WRITES, use_of(call));
    bool written = (callee->effects & WRITES) &&
                   (leads || !callee->arguments.count || (callee->effects & DRAWS));
    return worse(written ? USE_WRITES : USE_READS,
                 callee->effects & SHARES ? use_of(call) : USE_READS);
}

static Use use_by_operator(const Node *operation, const Node *operand)
{
    const Node *other = operation->kids[operation->kids[0] == operand];
    bool boxed = operand->kind == N_TUPLE || operand->kind == N_LIST;

    if (operation->op == OP_MATMUL
            ? !surely(value_of(other), K_ARRAY)
            : is_outer(operand) && (value_of(other).kinds & (K_UNKNOWN | K_OTHER)))
        return USE_KEEPS;
    return boxed && operation->op != OP_MODULO ? USE_KEEPS : USE_READS;
}

static Use use_by_attribute(const Node *attribute)
{
    const Node *call = attribute->parent;

    if (call->kind == N_CALL && call->kids[0] == attribute)
        return use_by_call(call, attribute->kids[0]);
    if (attribute->flags & IS_STORE)
        return USE_WRITES;
    if (member_traits(attribute->name) & MEMBER_DESCRIBES)
        return USE_READS;
    return member_traits(attribute->name) & MEMBER_VIEWS ? use_of(attribute) : USE_KEEPS;
}

bool may_run_code(const Node *iterable)
{
    if (calls_any_that(iterable, FN_ITERATES)) {
        NodeList arguments = callee_of(iterable)->arguments;
        for (size_t i = 0; i < arguments.count && (!i || !calls(iterable, PY_ENUMERATE)); i++)
            if (may_run_code(arguments.items[i]))
                return true;
        return false;
    }
    /* No iterator can be sliced, and a library call returns none of the user's. */
    if (iterable->kind == N_CALL
            ? callee_of(iterable)->api != NULL
            : iterable->kind == N_SUBSCRIPT && iterable->kids[iterable->count - 1]->kind == N_SLICE)
        return false;
    return iterable->kind != N_MAPPING &&
           !surely(value_of(iterable), K_ARRAY | K_LIST | K_TUPLE | K_RANGE | K_INERT);
}

Use use_of(const Node *expression)
{
    const Node *parent = expression->parent;

    if (expression->flags & IS_STORE)
        return expression->kind != N_NAME || parent->kind == N_UPDATE ? USE_WRITES : USE_KEEPS;
    if (surely(value_of(expression), K_SCALAR | K_INERT))
        return USE_READS;
    switch (parent->kind) {
    case N_BINARY:
        return use_by_operator(parent, expression);
    case N_COMPARE:
        return parent->op >= OP_IS || parent->count > 2 ? USE_KEEPS : USE_READS;
    case N_SUBSCRIPT:
        return expression == parent->kids[0] ? use_of(parent) : USE_READS;
    case N_ATTRIBUTE:
        return use_by_attribute(parent);
    case N_CALL:
        return expression == parent->kids[0] ? USE_KEEPS : use_by_call(parent, expression);
    case N_KEYWORD:
        return parent->parent->kind == N_CALL ? use_by_call(parent->parent, expression) : USE_KEEPS;
    case N_ASSIGN:
        return parent->count == 2 && parent->kids[1]->kind == N_SUBSCRIPT &&
                       store_copies(parent->kids[1])
                   ? USE_READS
                   : USE_KEEPS;
    case N_UPDATE:
        return expression->kind == N_TUPLE || expression->kind == N_LIST ||
                       (value_of(parent->kids[1]).kinds & K_HOLDER)
                   ? USE_KEEPS
                   : USE_READS;
    case N_TUPLE:
    case N_LIST:
    case N_LOGICAL:
    case N_CHOICE:
        return use_of(parent);
    case N_UNARY:
    case N_NOT:
    case N_STRING:
    case N_SLICE:
    case N_EXPRESSION:
    case N_IF:
    case N_WHILE:
        return USE_READS;
    default:
        return USE_KEEPS;
    }
}
