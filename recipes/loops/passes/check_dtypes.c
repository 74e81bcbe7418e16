/* The condition that no dtype changes, and the operands of all that follow types. */
#include "recipes/loops/passes/follow_types.h"

static bool may_be_python_integer(const Expr *value)
{
    if (value->kind == E_TEMP || value->kind == E_HELPER)
        return !value->definition || may_be_python_integer(value->definition);
    if (value->kind == E_LITERAL)
        return !value->source || value->is_boolean ||
               value_is_integer(value_of(value->source)) == YES;
    if (value->kind == E_BINARY)
        return value->op != OP_DIVIDE && may_be_python_integer(value->kids.items[0]) &&
               may_be_python_integer(value->kids.items[1]);
    if (value->kind == E_CALL)
        return (value->function >= F_WHOLE && value->function <= F_SUBSCRIPT) ||
               value->function == F_ABS;
    return value->kind != E_PART && (value->kind != E_ACCESS || !value->input->rank);
}

static bool has_integer_operands(const Expr *value)
{
    return may_be_python_integer(value->kids.items[0]) &&
           may_be_python_integer(value->kids.items[1]);
}

static void find_integers(const Expr *value, bool matters)
{
    if (value->kind == E_BINARY || value->kind == E_COMPARE || value->kind == E_SELECT ||
        value->kind == E_EXTREME)
        matters = (matters || varies(value) || value->is_fold) &&
                  (value->kind != E_BINARY || has_integer_operands(value));
    if (value->kind == E_ACCESS && !value->input->rank && matters && !value->input->is_written)
        value->input->size_matters = true;
    if ((value->kind == E_HELPER || (value->kind == E_TEMP && matters && !varies(value))) &&
        value->definition)
        find_integers(value->definition, matters);
    vec_each(kid, value->kids)
        find_integers(*kid, matters);
    vec_each(subscript, value->subscripts)
        if (subscript->kind == SUB_GATHER)
            find_integers(subscript->index, false);
}

static void find_integers_in(Statement *statement, void *unused)
{
    (void)unused;
    if (statement->value)
        find_integers(statement->value, false);
}

Predicate about_types(Nest *nest, Truth (*test)(const OperandValues *), const void *data)
{
    Vec(Operand) operands = {0};

    each_statement(nest->statements, find_integers_in, NULL);
    /* Arrays first, to be the ones described; a helper's globals last, being of another frame. */
    for (int turn = 0; turn < 3; turn++)
        vec_each(input, nest->inputs) {
            bool is_foreign = frame_of((*input)->node) != frame_of(nest->root);
            if (!(*input)->is_mentioned || turn != (is_foreign ? 2 : !(*input)->rank))
                continue;
            (*input)->place = operands.count;
            vec_push(nest->arena, &operands, ON_ENTRY((*input)->node));
        }
    return (Predicate){nest->root, operands.items, operands.count, test, .data = data};
}

static Truth test_dtypes(const OperandValues *inputs)
{
    return follow_types((Nest *)inputs->data, inputs, NULL);
}

void require_same_dtypes(Nest *self, Rewrite *rewrite)
{
    require_fact(rewrite, about_types(self, test_dtypes, self), "no dtype changes");
}
