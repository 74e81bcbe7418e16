/* Whether whole arrays compute in the same dtypes as the elements did.
 *
 * They need not. The index and the results of `math` were Python numbers, which adopt the precision
 * of what they meet and never overflow; as arrays they are 64 bits wide. Two branches had a dtype
 * each, and now share one. So each value is followed as pairs: what it was, and what it is now. */
#include "recipes/loops/passes/follow_types.h"

#include "recipes/common/conditions.h"
#include "recipes/loops/records/records.h"
#include "rewrite/analysis/refinement.h"

#include <math.h>

typedef struct {
    const Nest *nest;
    const OperandValues *inputs;
    Ranges ranges;
    const Observer *observer;
    const Statement *statement;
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

static void show(const Checker *self, TypedOperation operation)
{
    operation.ranges = &self->ranges;
    operation.statement = self->statement;
    if (self->observer)
        self->observer->see(self->observer->data, &operation);
}

static Type operand_type(Checker *self, const Expr *value, size_t place)
{
    Type type = type_of(self, value->kids.items[place]);

    type.range = range_on_path(value->kids.items[place], type.range, value->path);
    return type;
}

/* Gives the result its range, and shows the operation. */
static Type finish(const Checker *self, const Expr *value, const Type operands[3], Type result)
{
    result.range = value->kind == E_COMPARE ? interval_between(0, 1)
                                            : range_of_operation(value, operands, result);
    show(self, (TypedOperation){.value = value,
                                .operands = {operands[0], operands[1], operands[2]},
                                .result = result});
    return result;
}

static Type input_type(Checker *self, const Input *input)
{
    Value value = self->inputs->values[input->place];
    Type type = {.is_vague = !dtype_is_single(value.dtypes), .size = 0};

    if (input->field)
        return type_of_field(self->nest, input);
    if (!input->is_used || !surely(value, K_NUMERIC) || (value.dtypes & DT_OTHER))
        return (Type){.is_unknown = true};
    for (Dtypes rest = value.dtypes; rest; rest &= rest - 1) {
        Dtypes dtype = rest & -rest;
        type_add(&type, dtype == DT_BOOL && (value.kinds & K_BOOL) ? DT_WEAK_INT : dtype, dtype);
    }
    type.range = input_range(&self->ranges, input);
    /* A count that the nest adds to stays one of Python's integers. */
    if (!input->is_written)
        type.size = interval_magnitude(type.range);
    /* A guard bounds its integers far below its floats. */
    if (self->inputs->is_tested && self->inputs->is_tested[input->place])
        type.size = fmin(type.size, LARGEST_TESTED_INT);
    return type;
}

static Type integer_type(Dtypes was, Dtypes now, Interval range)
{
    Type type = type_single(was, now);

    type.range = range;
    type.size = interval_magnitude(range);
    return type;
}

static Type index_type(const Checker *self, const Loop *loop)
{
    return integer_type(loop->is_numpy_range ? DT_INT64 : DT_WEAK_INT,
                        loop->is_numpy_range || loop->is_vector ? DT_INT64 : DT_WEAK_INT,
                        index_range(&self->ranges, loop));
}

static double passes_of_loop(const Checker *self, const Loop *loop)
{
    Interval range = index_range(&self->ranges, loop);

    return fmin(range.high - range.low + 1, MOST_ELEMENTS);
}

static Type literal_type(const Expr *literal)
{
    const Node *node = literal->source;
    int64_t number = 1;

    while (node_is(node, N_UNARY))
        node = node->kids[0];
    if (literal->is_boolean)
        return integer_type(DT_WEAK_INT, DT_BOOL, interval_between(0, 1));
    Interval range = node ? interval_before(literal->source, NULL)
                          : interval_between(0, !text_equal(literal->name, "0"));
    if (node && node->kind != N_INT) {
        Dtypes dtype = node->kind == N_IMAGINARY ? DT_WEAK_COMPLEX : DT_WEAK_FLOAT;
        Type real = type_single(dtype, dtype);
        real.range = range;
        return real;
    }
    Type type = type_single(DT_WEAK_INT, DT_WEAK_INT);
    type.size = !node || expr_integer(literal, &number) ? fabs((double)number) : INFINITY;
    type.range = range;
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
    Type left = operand_type(self, value, 0), right = operand_type(self, value, 1);
    Type result = type_of_operation(value->op, left, right);

    /* Python gives a float for a negative power of an integer, and NumPy an error. */
    if (value->op == OP_POWER && !is_natural(value->kids.items[1]) &&
        type_may_be(result, DT_INTEGER | DT_WEAK_INT)) {
        demand(self, !varies(value), result);
        type_add(&result, DT_WEAK_FLOAT, DT_WEAK_FLOAT);
    }
    /* The order of the operations changes, which only double precision makes light of. */
    if (value->is_fold)
        demand(self, type_is_within(result, WIDE), result);
    /* In `total + a - b`, integers would now meet each other first, and may wrap. */
    if (value->is_fold && !value->kids.items[1]->is_fold)
        demand(self, !type_may_be(result, DT_INTEGER), result);
    if (value->is_fold && right.may_wrap)
        demand(self, type_is_within(result, DT_INTEGER), result);
    if (value->starts_afresh)
        demand(self, type_is_exactly(result, right), result);
    /* Factors are rounded one by one, and Python's integers would outgrow any dtype. */
    if (value->is_fold && value->op == OP_MULTIPLY)
        demand(self,
               !type_may_be(right, DT_INTEGER | DT_WEAK_INT | DT_BOOL) &&
                   (!value->kids.items[1]->to_python || type_is_within(left, WEAK)) &&
                   (!type_was(left, DT_WEAK_INT) || left.size <= 0x1p53),
               result);
    /* Its terms are negated, and its start joins them in one array. */
    if (is_running_sum(value) && !value->starts_afresh)
        demand(self,
               !type_may_be(result, DT_UNSIGNED) && !type_may_be(right, DT_UNSIGNED) &&
                   (value->op == OP_ADD ||
                    !type_may_be(type_of(self, value->kids.items[1]->kids.items[0]), DT_BOOL)),
               result);
    /* Where no pass adds to a variable's total, it was still what it started as. */
    if (value->is_fold && self->statement->kind == S_SET && self->statement->is_masked)
        for (int i = 0, count = result.count; i < count; i++)
            vec_each(start, left)
                type_add(&result, start->was, result.items[i].now);
    return finish(self, value, (Type[3]){left, right}, result);
}

static double passes_of(const Checker *self, Axes over)
{
    double passes = 1;

    vec_each(loop, self->nest->loops)
        passes *= axis_of(*loop) & over ? passes_of_loop(self, *loop) : 1;
    return fmin(passes, MOST_ELEMENTS);
}

static Type reduction_type(Checker *self, const Expr *value)
{
    Type term = type_of(self, value->kids.items[0]);

    if (value->kind == E_DOT || value->kind == E_MATVEC) {
        Type other = type_of(self, value->kids.items[1]);
        Expr product = *value;
        product.kind = E_BINARY;
        product.op = OP_MULTIPLY;
        term = checked(self, finish(self, &product, (Type[3]){term, other},
                                    type_of_operation(OP_MULTIPLY, term, other)));
    }
    Reduction reduction = {value->row,
                           .is_fold = value->is_fold,
                           .to_python = value->to_python,
                           .keeps_dtype = value->keeps_dtype || value->kind == E_DOT,
                           .is_shared = !varies(value) && !(value->over & LOOP_AXES),
                           .passes = passes_of(self, value->over)};
    Type result = type_of_reduction(reduction, term);
    demand(self, value->kind != E_DOT || !value->is_fold || !type_may_be(term, DT_COMPLEX), term);
    for (size_t i = 0; value->is_chained && i < value->kids.items[0]->kids.count; i++)
        demand(self, type_is_exactly(type_of(self, value->kids.items[0]->kids.items[i]), result),
               term);
    result.may_wrap = value->is_fold && value->row->id == NP_SUM && !value->is_as_float &&
                      type_was(term, DT_INTEGER) &&
                      interval_magnitude(term.range) * reduction.passes >= 0x1p63;
    if (value->is_as_float) {
        demand(self, !type_was(term, ~(DT_INTEGER | DT_BOOL)), term);
        for (int i = 0; i < result.count; i++)
            result.items[i].now = DT_FLOAT64;
    }
    return finish(self, value, (Type[3]){term}, result);
}

static Type select_type(Checker *self, const Expr *value)
{
    type_of(self, value->kids.items[0]);
    if (value->is_neutral) {
        /* The 0 beside a bool makes it an integer, which the total's own dtype then shows. */
        Type term = type_of(self, value->definition);
        Type both = type_of_selection(term, (Type){.is_small = true}, DT_WEAK_INT);
        both.range = interval_join(term.range, interval_between(0, 1));
        return both;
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
    return finish(self, value, (Type[3]){first, second},
                  value->axes ? type_of_selection(first, second, 0) : type_union(first, second));
}

static Type call_type(Checker *self, const Expr *value)
{
    Type arguments[3] = {0};

    for (size_t i = 0; i < value->kids.count; i++)
        arguments[i] = operand_type(self, value, i);
    return finish(self, value, arguments,
                  type_of_function(value->function, arguments, value->kids.count, varies(value)));
}

static Type stack_type(Checker *self, const Expr *value)
{
    Type result = type_single(DT_BOOL, DT_BOOL);

    vec_each(item, value->kids) {
        Type type = type_of(self, *item);
        Type strong = checked(self, type_of_function(F_PROMOTED, &type, 1, true));
        result = checked(self, type_of_function(F_PROMOTED, (Type[]){result, strong}, 2, true));
    }
    result.range = ANY_NUMBER;
    return result;
}

static Type check_subscript(Checker *self, const Expr *index)
{
    Type type = type_of(self, index);

    demand(self, type_is_within(type, DT_INTEGER | DT_WEAK_INT), type);
    return type;
}

static Type access_type(Checker *self, const Expr *value)
{
    vec_each(subscript, value->subscripts)
        if (subscript->index && !subscript->is_affine && subscript->kind != SUB_SWEEP)
            show(self, (TypedOperation){.value = value,
                                        .subscript = subscript,
                                        .operands = {check_subscript(self, subscript->index)}});
    return input_type(self, value->input);
}

static Type idiom_type(Checker *self, const Expr *value)
{
    Type operands[MAX_OPERANDS] = {0};

    for (size_t i = 0; i < value->kids.count; i++)
        operands[i] = operand_type(self, value, i);
    Type result =
        value->idiom->type ? value->idiom->type(value, operands) : operands[value->kids.count - 1];
    show(self, (TypedOperation){.value = value, .operands = {operands[0]}, .result = result});
    return result;
}

static Type unchecked_type(Checker *self, const Expr *value)
{
    switch (value->kind) {
    case E_LITERAL:
        return literal_type(value);
    case E_ACCESS:
        return access_type(self, value);
    case E_INDEX:
        return index_type(self, value->loop);
    case E_POSITION:
        return integer_type(DT_WEAK_INT, DT_WEAK_INT, linear_range(&self->ranges, value->form));
    case E_TEMP:
        return self->temps[value->temp->place];
    case E_PART:
        for (size_t i = 1; i < value->kids.count; i++)
            check_subscript(self, value->kids.items[i]);
        return type_of(self, value->kids.items[0]);
    case E_BINARY:
    case E_COMPARE:
        return binary_type(self, value);
    case E_UNARY: {
        Type operand = operand_type(self, value, 0);
        return finish(self, value, (Type[3]){operand}, type_of_sign(operand));
    }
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
    case E_IDIOM:
        return idiom_type(self, value);
    case E_HELPER:
        return type_of(self, value->definition);
    case E_NOT:
        type_of(self, value->kids.items[0]);
        return integer_type(DT_WEAK_INT, DT_BOOL, interval_between(0, 1));
    case E_LOGICAL:
        return type_of_truth(type_of(self, value->kids.items[0]),
                             type_of(self, value->kids.items[1]));
    default:
        show(self, (TypedOperation){.value = value});
        return type_single(DT_BOOL, DT_BOOL);
    }
}

static Type type_of(Checker *self, const Expr *value)
{
    return checked(self, unchecked_type(self, value));
}

static bool may_add_nothing(const Nest *nest, const Statement *statement)
{
    return !statement->is_tested &&
           (statement->is_masked || !(statement->loop->must_run || nest->scheme.is_guarded));
}

static void check_store(Checker *self, Statement *statement)
{
    Type value = type_of(self, statement->value), target = type_of(self, statement->target);
    bool totals = statement->folds || statement->value->kind == E_SCAN ||
                  (statement->value->kind == E_BINARY && statement->value->is_fold);

    value.is_vague |= target.is_vague;
    if (statement->mask)
        type_of(self, statement->mask);
    if (statement->rebinds && !statement->target->input->rank) {
        demand(self, type_keeps_its_kind(value), value);
        /* With nothing added, it would have stayed as it was. */
        if (statement->value->kind == E_BINARY && may_add_nothing(self->nest, statement))
            demand(self,
                   type_is_exactly(value, target) &&
                       type_may_be(value, WEAK) == type_may_be(target, WEAK),
                   value);
    } else if (statement->total && !totals && statement->is_update) {
        /* The additions come in another order, and np.add.at() casts in a way of its own. */
        demand(self,
               type_is_exactly(value, target) &&
                   type_is_within(target, DT_FLOAT64 | DT_COMPLEX128 | DT_SIGNED),
               value);
    } else if (totals) {
        demand(self, type_is_exactly(value, target), value);
    } else {
        demand(self, type_can_be_stored(value, target, statement->is_update), value);
    }
    /* An element converts a number to its own type, where a field took the number's. */
    const Input *column = statement->target->input;
    if (column && column->field && column->rank == 1)
        demand(self, !type_was(value, ~target.items[0].was) && !value.may_be_complex, value);
    statement->keeps_value = !type_was(value, ~DT_FLOAT64) && type_is_within(target, DT_FLOAT64);
    show(self, (TypedOperation){.operands = {value, target}});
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

/* Returns whether any was still growing. */
static bool widen_ranges(Checker *self, const Type *before)
{
    bool has_grown = false;

    for (size_t i = 0; i < self->nest->temps.count; i++) {
        Interval *range = &self->temps[i].range, old = before[i].range;
        if (!before[i].count || interval_equal(*range, old))
            continue;
        *range = (Interval){range->low < old.low ? (range->low >= 0 ? 0 : -INFINITY) : old.low,
                            range->high > old.high ? INFINITY : old.high, true};
        has_grown = true;
    }
    return has_grown;
}

/* A chain of promotions is short. An integer that goes on growing has no bound. */
static void check_kept_loop(Checker *self, const Statement *statement)
{
    enum { PASSES = 4 };
    bool has_grown = false;

    for (int pass = 0; pass < PASSES || (has_grown && self->truth != NO); pass++) {
        const Type *before = copy_temps(self);
        check_block(self, statement->body);
        join_temps(self, before);
        has_grown = widen_ranges(self, before);
        for (size_t i = 0; pass == PASSES - 2 && i < self->nest->temps.count; i++) {
            double growth = self->temps[i].size - before[i].size;
            if (growth > 0)
                self->temps[i].size =
                    growth <= before[i].size / 2 + 1
                        ? self->temps[i].size + growth * passes_of_loop(self, statement->loop)
                        : INFINITY;
        }
    }
    /* What only held before the first pass is then gone. */
    if (statement->loop->must_run || is_always_entered(statement->loop->node))
        check_block(self, statement->body);
}

static void check_statement(Checker *self, Statement *statement)
{
    self->statement = statement;
    if (statement->kind == S_STORE) {
        check_store(self, statement);
    } else if (statement->kind == S_COLLECT) {
        Type value = type_of(self, statement->value);
        demand(self, collects_the_same(statement, value), value);
    } else if (statement->kind == S_SET && statement->target->temp->is_read) {
        Type *temp = &self->temps[statement->target->temp->place],
             value = type_of(self, statement->value);
        if (statement->is_in_place && !type_may_be(*temp, DT_WEAK_INT | DT_WEAK_FLOAT))
            demand(self, type_is_exactly(value, *temp), value);
        /* The last of the partial sums takes the place of a total that may have been Python's. */
        vec_each(sums, self->nest->running)
            demand(self, *sums != statement->target->temp || type_keeps_its_kind(value), value);
        *temp = value;
        temp->range = statement->target->temp->is_owned ? ANY_NUMBER : value.range;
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

static Truth follow(Ranges ranges, const Observer *observer)
{
    Arena *scratch = arena_new();
    OperandValues own = *ranges.inputs;

    own.arena = scratch;
    Checker checker = {ranges.nest,
                       &own,
                       ranges,
                       observer,
                       .temps = arena_array(scratch, Type, ranges.nest->temps.count),
                       .truth = YES};
    check_block(&checker, ranges.nest->statements);
    arena_free(scratch);
    return checker.truth;
}

Truth follow_types(Nest *nest, const OperandValues *inputs, const Observer *observer)
{
    Ranges ranges = {nest, inputs, false};
    Truth truth = follow(ranges, NULL);

    if (truth != YES) {
        ranges.is_capped = true;
        truth = follow(ranges, NULL);
        truth = truth == YES ? cap_counts(&ranges) : truth;
    }
    return truth == YES && observer ? follow(ranges, observer) : truth;
}
