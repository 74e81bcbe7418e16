/* Whether whole arrays compute in the same dtypes as the elements did.
 *
 * They need not. The index and the results of `math` were Python numbers, which adopt the precision
 * of what they meet and never overflow; as arrays they are 64 bits wide. Two branches had a dtype
 * each, and now share one. So each value is followed as pairs: what it was, and what it is now. */
#include "recipes/loops/ir/types.h"

#include <math.h>

typedef struct {
    const Nest *nest;
    const OperandValues *inputs;
    Type *temps;
    Truth truth;
} Checker;

static Type type_of(Checker *self, const Expr *value);

static void demand(Checker *self, bool holds, Type about)
{
    if (!holds)
        self->truth = truth_and(self->truth, about.is_vague ? MAYBE : NO);
}

static Type checked(Checker *self, Type type)
{
    demand(self, !type.is_wrong, type);
    if (type.is_unknown)
        self->truth = truth_and(self->truth, MAYBE);
    type.is_wrong = false;
    return type;
}

/* Lengths, and the indices of other loops, are as large as the nest's own may be. */
static bool is_count(const Nest *nest, const Node *node)
{
    vec_each(variable, nest->variables)
        if (node_equal(tree_of(node), variable->node, node))
            return true;
    if (node->kind == N_NAME && node->symbol && node->symbol->bindings.count) {
        const Node *binder = node->symbol->bindings.items[0]->parent;
        return node->symbol->bindings.count == 1 && binder->kind == N_FOR &&
               is_call_to(binder->kids[HEAD], "builtins", "range");
    }
    return node->kind == N_CALL;
}

static Type input_type(Checker *self, const Input *input)
{
    Value value = self->inputs->values[input->place];
    Type type = {.is_vague = !dtype_is_single(value.dtypes), .size = NAN};

    if (!input->is_used || !surely(value, K_NUMERIC) || (value.dtypes & DT_OTHER))
        return (Type){.is_unknown = true};
    for (Dtypes rest = value.dtypes; rest; rest &= rest - 1) {
        Dtypes dtype = rest & -rest;
        type_add(&type, dtype == DT_BOOL && (value.kinds & K_BOOL) ? DT_WEAK_INT : dtype, dtype);
    }
    if (dim_is_constant(value.number))
        type.size = fabs((double)value.number.offset);
    if (is_count(self->nest, input->node))
        type.size = fmax(type.size, LARGE_COUNT);
    if (value.kinds == K_BOOL)
        type.size = 1;
    /* A count that the nest adds to. */
    if (input->is_written)
        type.size = fmax(type.size, 0);
    return type;
}

static double largest_index(const Loop *loop)
{
    if (!linear_is_constant(loop->start) || !linear_is_constant(loop->stop))
        return LARGE_COUNT;
    return fmax(fabs((double)loop->start.constant), fabs((double)loop->stop.constant));
}

static Type index_type(const Loop *loop)
{
    Type type = type_single(loop->is_numpy_range ? DT_INT64 : DT_WEAK_INT,
                            loop->is_numpy_range || loop->is_vector ? DT_INT64 : DT_WEAK_INT);

    type.size = largest_index(loop);
    return type;
}

static Type literal_type(const Expr *literal)
{
    const Node *node = literal->source;
    int64_t number = 1;

    while (node_is(node, N_UNARY))
        node = node->kids[0];
    if (literal->is_boolean)
        return (Type){1, {{DT_WEAK_INT, DT_BOOL}}, .size = 1};
    if (node && node->kind != N_INT) {
        Dtypes dtype = node->kind == N_IMAGINARY ? DT_WEAK_COMPLEX : DT_WEAK_FLOAT;
        return type_single(dtype, dtype);
    }
    Type type = type_single(DT_WEAK_INT, DT_WEAK_INT);
    type.size = !node || expr_integer(literal, &number) ? fabs((double)number) : INFINITY;
    type.is_small = number >= 0 && type.size <= INT8_MAX;
    return type;
}

static bool is_natural(const Expr *exponent)
{
    int64_t number;

    if (exponent->kind == E_INDEX)
        return linear_is_constant(exponent->loop->start) && exponent->loop->start.constant >= 0;
    return expr_integer(exponent, &number) && number >= 0;
}

static Type binary_type(Checker *self, const Expr *value)
{
    Type left = type_of(self, value->kids.items[0]), right = type_of(self, value->kids.items[1]);
    Type result = type_of_operation(value->op, left, right);

    /* Python gives a float for a negative power of an integer, and NumPy an error. */
    if (value->op == OP_POWER && !is_natural(value->kids.items[1]) &&
        type_may_be(result, DT_INTEGER | DT_WEAK_INT)) {
        demand(self, !varies(value) && !value->uses_ufunc, result);
        type_add(&result, DT_WEAK_FLOAT, DT_WEAK_FLOAT);
    }
    for (int i = 0; value->uses_ufunc && i < result.count; i++)
        result.items[i].now = dtype_strong(result.items[i].now);
    /* The order of the operations changes, which only double precision makes light of. */
    if (value->is_fold)
        demand(self, type_is_within(result, WIDE), result);
    /* In `total + a - b`, integers would now meet each other first, and may wrap. */
    if (value->is_fold && !value->kids.items[1]->is_fold)
        demand(self, !type_may_be(result, DT_INTEGER), result);
    if (value->starts_afresh)
        demand(self, type_is_exactly(result, right), result);
    return result;
}

static double passes_of(const Nest *nest, Axes over)
{
    double passes = 1;

    vec_each(loop, nest->loops)
        passes *= axis_of(*loop) & over ? largest_index(*loop) : 1;
    return passes;
}

static Type reduction_type(Checker *self, const Expr *value)
{
    Type term = type_of(self, value->kids.items[0]);

    if (value->kind == E_DOT || value->kind == E_MATVEC)
        term = checked(self,
                       type_of_operation(OP_MULTIPLY, term, type_of(self, value->kids.items[1])));
    Reduction reduction = {value->name,
                           .is_fold = value->is_fold,
                           .to_python = value->to_python,
                           .keeps_dtype = value->keeps_dtype || value->kind == E_DOT,
                           .is_shared = !varies(value) && !(value->over & LOOP_AXES),
                           .passes = passes_of(self->nest, value->over)};
    return type_of_reduction(reduction, term);
}

static Type select_type(Checker *self, const Expr *value)
{
    type_of(self, value->kids.items[0]);
    if (value->is_neutral) {
        /* The 0 beside a bool makes it an integer, which the total's own dtype then shows. */
        Type term = type_of(self, value->definition);
        return type_of_selection(term, (Type){.is_small = true}, DT_WEAK_INT);
    }
    Type first = type_of(self, value->kids.items[1]), second = type_of(self, value->kids.items[2]);
    if (value->name)
        return type_of_function(F_PROMOTED, (Type[]){first, second}, 2, true);
    return value->kids.items[0]->axes ? type_of_selection(first, second, 0)
                                      : type_union(first, second);
}

static Type extreme_type(Checker *self, const Expr *value)
{
    Type first = type_of(self, value->kids.items[0]), second = type_of(self, value->kids.items[1]);

    checked(self, type_of_operation(value->op, first, second));
    return value->axes ? type_of_selection(first, second, 0) : type_union(first, second);
}

static Type call_type(Checker *self, const Expr *value)
{
    Type arguments[3] = {0};

    for (size_t i = 0; i < value->kids.count; i++)
        arguments[i] = type_of(self, value->kids.items[i]);
    return type_of_function(value->function, arguments, value->kids.count,
                            varies(value) || value->uses_ufunc);
}

static Type stack_type(Checker *self, const Expr *value)
{
    Type result = type_single(DT_BOOL, DT_BOOL);

    vec_each(item, value->kids) {
        Type type = type_of(self, *item);
        Type strong = checked(self, type_of_function(F_PROMOTED, &type, 1, true));
        result = checked(self, type_of_function(F_PROMOTED, (Type[]){result, strong}, 2, true));
    }
    return result;
}

static void check_subscript(Checker *self, const Expr *index)
{
    Type type = type_of(self, index);

    demand(self, type_is_within(type, DT_INTEGER | DT_WEAK_INT), type);
}

static Type access_type(Checker *self, const Expr *value)
{
    vec_each(subscript, value->subscripts)
        if (subscript->index && !subscript->is_affine && subscript->kind != SUB_SWEEP)
            check_subscript(self, subscript->index);
    return input_type(self, value->input);
}

static Type unchecked_type(Checker *self, const Expr *value)
{
    switch (value->kind) {
    case E_LITERAL:
        return literal_type(value);
    case E_ACCESS:
        return access_type(self, value);
    case E_INDEX:
        return index_type(value->loop);
    case E_POSITION:
        return (Type){1, {{DT_WEAK_INT, DT_WEAK_INT}}, .size = LARGE_COUNT};
    case E_TEMP:
        return self->temps[value->temp->place];
    case E_PART:
        for (size_t i = 1; i < value->kids.count; i++)
            check_subscript(self, value->kids.items[i]);
        return type_of(self, value->kids.items[0]);
    case E_BINARY:
    case E_COMPARE:
        return binary_type(self, value);
    case E_UNARY:
        return type_of_sign(type_of(self, value->kids.items[0]));
    case E_SELECT:
        return select_type(self, value);
    case E_EXTREME:
        return extreme_type(self, value);
    case E_CALL:
        return call_type(self, value);
    case E_REDUCE:
    case E_DOT:
    case E_MATVEC:
    case E_SCAN:
        return reduction_type(self, value);
    case E_FILLED:
        return type_single(DT_FLOAT64, DT_FLOAT64);
    case E_STACK:
        return stack_type(self, value);
    case E_HELPER:
        return type_of(self, value->definition);
    case E_NOT:
        type_of(self, value->kids.items[0]);
        return (Type){1, {{DT_WEAK_INT, DT_BOOL}}, .size = 1};
    case E_LOGICAL:
        return type_of_truth(type_of(self, value->kids.items[0]),
                             type_of(self, value->kids.items[1]));
    default:
        return type_single(DT_BOOL, DT_BOOL);
    }
}

static Type type_of(Checker *self, const Expr *value)
{
    return checked(self, unchecked_type(self, value));
}

static bool may_add_nothing(const Nest *nest, const Statement *statement)
{
    return statement->is_masked || !(statement->loop->must_run || nest->scheme.is_guarded);
}

static void check_store(Checker *self, const Statement *statement)
{
    Type value = type_of(self, statement->value), target = type_of(self, statement->target);
    bool totals =
        statement->folds || (statement->value->kind == E_BINARY && statement->value->is_fold);

    value.is_vague |= target.is_vague;
    if (statement->rebinds && !statement->target->input->rank) {
        demand(self, type_keeps_its_kind(value), value);
        /* With nothing added, it would have stayed as it was. A 0 may as well be 0.0. */
        if (statement->value->kind == E_BINARY && may_add_nothing(self->nest, statement) &&
            !type_is_within(target, DT_WEAK_INT))
            demand(self, type_is_exactly(value, target), value);
    } else if (totals) {
        demand(self, type_is_exactly(value, target), value);
    } else {
        demand(self, type_can_be_stored(value, target, statement->is_update), value);
    }
}

static Type *copy_temps(const Checker *self)
{
    return arena_copy(self->inputs->arena, self->temps, sizeof(Type) * self->nest->temps.count);
}

static void join_temps(Checker *self, const Type *others)
{
    for (size_t i = 0; i < self->nest->temps.count; i++)
        self->temps[i] = type_union(self->temps[i], others[i]);
}

static void check_block(Checker *self, StatementList list);

/* A chain of promotions is short. An integer that goes on growing has no bound. */
static void check_kept_loop(Checker *self, const Statement *statement)
{
    enum { PASSES = 4 };

    for (int pass = 0; pass < PASSES; pass++) {
        const Type *before = copy_temps(self);
        check_block(self, statement->body);
        join_temps(self, before);
        for (size_t i = 0; pass == PASSES - 2 && i < self->nest->temps.count; i++) {
            double growth = self->temps[i].size - before[i].size;
            if (growth > 0)
                self->temps[i].size =
                    growth <= before[i].size / 2 + 1
                        ? self->temps[i].size + growth * largest_index(statement->loop)
                        : INFINITY;
        }
    }
}

static void check_statement(Checker *self, const Statement *statement)
{
    if (statement->kind == S_STORE) {
        check_store(self, statement);
    } else if (statement->kind == S_SET && statement->target->temp->is_read) {
        Type *temp = &self->temps[statement->target->temp->place],
             value = type_of(self, statement->value);
        if (statement->is_in_place && !type_may_be(*temp, DT_WEAK_INT | DT_WEAK_FLOAT))
            demand(self, type_is_exactly(value, *temp), value);
        *temp = value;
    } else if (statement->kind == S_IF) {
        type_of(self, statement->value);
        Type *other = copy_temps(self);
        check_block(self, statement->body);
        Type *taken = self->temps;
        self->temps = other;
        check_block(self, statement->otherwise);
        join_temps(self, taken);
    } else if (statement->kind == S_LOOP && statement->loop->is_vector) {
        const Type *before = copy_temps(self);
        check_block(self, statement->body);
        if (self->nest->scheme.is_guarded)
            join_temps(self, before);
    } else if (statement->kind == S_LOOP) {
        check_kept_loop(self, statement);
    }
}

static void check_block(Checker *self, StatementList list)
{
    vec_each(statement, list)
        if (self->truth != NO)
            check_statement(self, *statement);
}

static Truth test_dtypes(const OperandValues *inputs)
{
    const Nest *nest = inputs->data;
    Arena *scratch = arena_new();
    OperandValues own = *inputs;

    own.arena = scratch;
    Checker checker = {nest, &own, arena_array(scratch, Type, nest->temps.count), YES};
    check_block(&checker, nest->statements);
    arena_free(scratch);
    return checker.truth;
}

static bool may_be_python_integer(const Expr *value)
{
    if (value->kind == E_TEMP || value->kind == E_HELPER)
        return !value->definition || may_be_python_integer(value->definition);
    if (value->kind == E_LITERAL)
        return !value->source || literal_type(value).items[0].was == DT_WEAK_INT;
    if (value->kind == E_BINARY)
        return value->op != OP_DIVIDE && may_be_python_integer(value->kids.items[0]) &&
               may_be_python_integer(value->kids.items[1]);
    if (value->kind == E_CALL)
        return (value->function >= F_WHOLE && value->function <= F_SUBSCRIPT) ||
               value->function == F_ABS;
    return value->kind != E_PART && (value->kind != E_ACCESS || !value->input->rank);
}

static void find_integers(const Nest *nest, const Expr *value, bool matters)
{
    if (value->kind == E_BINARY || value->kind == E_SELECT || value->kind == E_EXTREME)
        matters = (matters || varies(value) || value->is_fold) && may_be_python_integer(value);
    if (value->kind == E_ACCESS && !value->input->rank && matters && !value->input->is_written &&
        !is_count(nest, value->input->node))
        value->input->wants_number = true;
    if ((value->kind == E_HELPER || (value->kind == E_TEMP && matters && !varies(value))) &&
        value->definition)
        find_integers(nest, value->definition, matters);
    vec_each(kid, value->kids)
        find_integers(nest, *kid, matters);
    vec_each(subscript, value->subscripts)
        if (subscript->kind == SUB_GATHER)
            find_integers(nest, subscript->index, false);
}

static void find_integers_in(Statement *statement, void *nest)
{
    if (statement->kind <= S_STORE)
        find_integers(nest, statement->value, false);
}

void require_same_dtypes(Nest *self, Rewrite *rewrite)
{
    Vec(Operand) operands = {0};

    each_statement(self->statements, find_integers_in, self);
    /* Arrays first, to be the ones described; a helper's globals last, being of another frame. */
    for (int turn = 0; turn < 3; turn++)
        vec_each(input, self->inputs) {
            bool is_foreign = frame_of((*input)->node) != frame_of(self->root);
            if (!(*input)->is_used || turn != (is_foreign ? 2 : !(*input)->rank))
                continue;
            (*input)->place = operands.count;
            vec_push(self->arena, &operands, input_operand(*input));
        }
    require_fact(rewrite,
                 (Predicate){self->root, operands.items, operands.count, test_dtypes, .data = self},
                 "no dtype changes");
}
