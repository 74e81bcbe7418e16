/* Library functions that are no ufuncs of NumPy's, but give a float64 for each element of the real
 * arrays that they are given, and raise for none: SciPy's special functions and distributions. */
#include "recipes/loops/idioms/idiom.h"

static Type special_type(const Expr *self, const Type *operands)
{
    Type type = type_single(DT_FLOAT64, DT_FLOAT64);

    for (size_t i = 0; i < self->kids.count; i++) {
        /* A function may have one formula for integers and another for floats. */
        vec_each(pair, operands[i])
            type.is_wrong |= !(dtype_strong(pair->was) & (DT_INT64 | DT_FLOAT64)) ||
                             dtype_strong(pair->was) != dtype_strong(pair->now);
        type.is_wrong |= operands[i].may_be_complex ||
                         (type_was(operands[i], DT_WEAK_INT) && !(operands[i].size < 0x1p53));
        type.is_vague |= operands[i].is_vague;
        type.is_unknown |= operands[i].is_unknown;
    }
    return type;
}

static PrintedExpression print_special(Printer *printer, const Expr *self, Layout wanted)
{
    return atom(splice_operands(printer, self, self->source->span, wanted));
}

/* The row's parameters are those that the call must give, and then any that it may. */
static bool gives_its_inputs(const Node *call, const Api *row, Arena *arena)
{
    for (int place = 0; place < row->inputs; place++)
        if (!api_argument(call, place, api_parameter(arena, row, place)))
            return false;
    each_child(argument, call, 1)
        if (argument->kind == N_KEYWORD &&
            (!argument->name || api_place(row, argument->name) < call_positional_count(call)))
            return false;
    return !call_has_splat(call) && call->count > 1 &&
           api_parameter(arena, row, (int)call->count - 2);
}

Expr *lower_special(Lowering *self, const Node *call)
{
    static const Idiom SPECIAL = {special_type, .print = print_special};
    const Api *row = api_of(call);

    if (!(row->traits & FN_OF_DOUBLES) || call->count > MAX_OPERANDS || callee_of(call)->out ||
        !call_positional_count(call) || !gives_its_inputs(call, row, self->arena))
        return NULL;
    Expr *result = like_source(self, E_IDIOM, call);
    result->idiom = &SPECIAL;
    each_child(argument, call, 1) {
        const Node *slot = argument->kind == N_KEYWORD ? argument->kids[0] : argument;
        add_operand(self, result, slot, lower_expression(self, slot));
    }
    is_in_sight(self, call->kids[0]);
    note_partial(self, result);
    self->nest->rounds_differently |= varies(result);
    return result;
}
