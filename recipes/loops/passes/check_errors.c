/* Whether the array form raises exactly when the loop did, and leaves what the loop left.
 *
 * Python's numbers and `math` raise where NumPy gives a NaN, so an operation that is now done on an
 * array must stay within its domain. One that still raises may do so at another time: it must not
 * be one that a test kept from running, nor come after a store that others can see. Where ranges do
 * not prove that an operand is harmless, the guard tests it. */
#include "recipes/loops/idioms/idiom.h"
#include "recipes/loops/passes/follow_types.h"
#include "rewrite/analysis/project.h"

#include <float.h>
#include <math.h>

enum { WHOLE = DT_BOOL | DT_INTEGER | DT_WEAK_INT };

typedef struct {
    Nest *nest;
    Rewrite *rewrite;
} Subject;

typedef struct {
    Nest *nest;
    Rewrite *rewrite;
    const OperandValues *inputs;
    const TypedOperation *at;
    Truth truth;
    bool may_fail_late; /* on some pass after the first, which would now come first */
} ErrorCheck;

static void note(ErrorCheck *self, Truth truth)
{
    self->truth = truth_and(self->truth, truth);
}

static const Path *path_of(const TypedOperation *at)
{
    return at->value ? at->value->path : at->statement->path;
}

static Linear passes_after_first(const Loop *loop)
{
    return linear_shift(trip_span(loop), -1);
}

static bool may_make_no_pass(const ErrorCheck *self, const Loop *loop)
{
    return loop->is_vector && !loop->must_run && !self->nest->scheme.is_guarded &&
           linear_range(self->at->ranges, passes_after_first(loop)).low < 0;
}

/* The new code would otherwise raise where the loop never started. */
static Truth makes_a_pass(ErrorCheck *self)
{
    Nest *nest = self->nest;
    Truth truth = YES;

    for (const Loop *loop = self->at->statement->loop; loop; loop = loop->parent) {
        if (!may_make_no_pass(self, loop))
            continue;
        Expr *span = expr_new(nest, E_POSITION, NULL);
        span->form = passes_after_first(loop);
        bool can_test =
            self->inputs->terms && span->form.count && value_on_entry(nest, span, nest->top);
        truth = truth_and(
            truth,
            can_test ? given_term(self->inputs, comparison_term(nest, span->form, false)) : MAYBE);
    }
    return truth;
}

/* Whether an operation that raises as it did may be left to do so. */
static bool may_raise(ErrorCheck *self, bool is_on_any_pass)
{
    const Nest *nest = self->nest;
    const Statement *statement = self->at->statement;

    for (const Loop *loop = statement->loop; loop; loop = loop->parent)
        is_on_any_pass |= !loop->is_vector && nest->is_exposed;
    /* Which of two kinds of error came first would depend on the passes. */
    if (nest->may_be_singular && !(self->at->value && self->at->value->idiom == &INVERSION))
        return false;
    bool is_masked = self->at->subscript && self->at->subscript->is_masked;
    if ((is_speculative(path_of(self->at)) && !is_masked) || !may_raise_in(nest, statement) ||
        (is_on_any_pass ? nest->is_exposed : self->may_fail_late))
        return false;
    self->may_fail_late |= is_on_any_pass;
    note(self, makes_a_pass(self));
    return true;
}

static Expr *numpy_call(Nest *nest, const char *name, Expr *operand)
{
    Expr *call = expr_add(nest, expr_new(nest, E_CALL, NULL), operand);

    call->name = name;
    call->function = F_REAL;
    return call;
}

static Expr *numpy_test(Nest *nest, const char *name, Expr *operand)
{
    Expr *test = numpy_call(nest, name, operand);

    test->is_boolean = true;
    return test;
}

static Expr *nowhere(Nest *nest, Expr *test)
{
    bool is_negated = test->kind == E_NOT;
    Expr *total =
        expr_add(nest, expr_new(nest, E_REDUCE, NULL), is_negated ? test->kids.items[0] : test);

    total->row = api_row(is_negated ? NP_ALL : NP_ANY);
    total->over = test->axes;
    total->axes = total->firm = 0;
    return is_negated ? total : expr_not(nest, total);
}

/* The term that `failure` is true on no pass that reaches the operation. With `success`, a test
 * that all passes share is written that way round. */
static Truth test_on_entry(ErrorCheck *self, Expr *failure, Expr *success)
{
    Nest *nest = self->nest;
    bool has_axes = failure->axes;

    if (!self->inputs->terms)
        return MAYBE;
    for (const Path *side = path_of(self->at); side && varies(failure); side = side->outer)
        if (varies(side->test))
            failure = expr_pair(nest, E_LOGICAL, OP_AND,
                                side->is_taken ? side->test : expr_not(nest, side->test), failure);
    Expr *test = has_axes ? nowhere(nest, failure) : success;
    for (const Path *side = path_of(self->at); side; side = side->outer)
        if (!side->is_speculative)
            test = expr_pair(nest, E_LOGICAL, OP_OR,
                             side->is_taken ? expr_not(nest, side->test) : side->test, test);
    test = value_on_entry(nest, test, self->at->statement);
    const char *text = test ? print_on_entry(nest, self->rewrite, test, BINDS_NOT) : NULL;
    return text ? given_term(self->inputs, (Term){TERM_DOMAIN, .subject = text}) : MAYBE;
}

static Expr *number(Nest *nest, double value)
{
    int exponent;
    bool is_power = fabs(frexp(value, &exponent)) == 0.5 && exponent > 20;

    if (is_power)
        return expr_literal(
            nest, text_format(nest->arena, value < 0 ? "-(2**%d)" : "2**%d", exponent - 1));
    return expr_literal(nest,
                        text_format(nest->arena, fabs(value) < 1e20 ? "%.0f" : "%.0e", value));
}

/* `operand` beyond one end of an interval, or with `is_inside` not. An end just inside a whole
 * number is that number, left out. */
static Expr *beyond(Nest *nest, Expr *operand, double end, bool is_high, bool is_inside)
{
    bool is_open = end != floor(end);
    bool is_less = is_high == is_inside, is_strict = is_open == is_inside;
    Operator op = is_less ? (is_strict ? OP_LESS : OP_LESS_EQUAL)
                          : (is_strict ? OP_GREATER : OP_GREATER_EQUAL);

    return expr_pair(nest, E_COMPARE, op, operand, number(nest, round(end) + 0.0));
}

static Expr *either(Nest *nest, Operator op, Expr *first, Expr *second)
{
    return first ? expr_pair(nest, E_LOGICAL, op, first, second) : second;
}

static Truth test_within(ErrorCheck *self, Expr *operand, Interval has, Interval allowed)
{
    Nest *nest = self->nest;
    Expr *failure = NULL, *success = NULL;

    if (allowed.high == DBL_MAX)
        return test_on_entry(self, numpy_test(nest, "isinf", operand),
                             numpy_test(nest, "isfinite", operand));
    bool lets_nan_in = has.has_nan && !allowed.has_nan;
    if (allowed.low == -allowed.high && has.low < allowed.low && has.high > allowed.high &&
        has.has_nan) {
        operand = numpy_call(nest, "abs", operand);
        has.low = 0;
    }
    for (int is_high = 0; is_high < 2; is_high++) {
        double end = is_high ? allowed.high : allowed.low;
        if (is_high ? has.high <= end && (success || !lets_nan_in) : has.low >= end)
            continue;
        failure = either(nest, OP_OR, failure, beyond(nest, operand, end, is_high, false));
        success = either(nest, OP_AND, success, beyond(nest, operand, end, is_high, true));
    }
    if (!success)
        return MAYBE;
    return test_on_entry(self, lets_nan_in ? expr_not(nest, success) : failure, success);
}

/* Whether the operation is now done for all passes at once, where it raises no more. */
static bool is_silenced(const ErrorCheck *self)
{
    return varies(self->at->value ? self->at->value : self->at->statement->value);
}

static Expr *operand_of(const ErrorCheck *self, size_t place)
{
    return self->at->value ? self->at->value->kids.items[place] : self->at->statement->value;
}

static void need_within(ErrorCheck *self, size_t place, Interval allowed, bool is_silent)
{
    Interval has = self->at->operands[place].range;

    if (!interval_is_within(has, allowed) && (is_silent || !may_raise(self, false)))
        note(self, allowed.low <= allowed.high
                       ? test_within(self, operand_of(self, place), has, allowed)
                       : MAYBE);
}

static void need_divisor(ErrorCheck *self)
{
    Nest *nest = self->nest;
    Expr *divisor = operand_of(self, 1), *zero = expr_literal(nest, "0");

    if (interval_has_zero(self->at->operands[1].range) &&
        (is_silenced(self) || !may_raise(self, false)))
        note(self, test_on_entry(self, expr_pair(nest, E_COMPARE, OP_EQUAL, divisor, zero),
                                 expr_pair(nest, E_COMPARE, OP_NOT_EQUAL, divisor, zero)));
}

/* Python's power raises if it overflows or divides by zero, and is complex below zero. */
static void need_power(ErrorCheck *self)
{
    Nest *nest = self->nest;
    const TypedOperation *at = self->at;
    Interval base = at->operands[0].range, exponent = at->operands[1].range;
    bool is_natural = !type_was(at->operands[1], ~WHOLE) && exponent.low >= 0;

    if ((is_natural && !type_was(at->operands[0], ~WHOLE)) ||
        isfinite(interval_magnitude(interval_of_operation(OP_POWER, base, exponent))) ||
        (!is_silenced(self) && may_raise(self, false)))
        return;
    if (is_natural && exponent.low == exponent.high) {
        double largest = pow(10, floor(300 / exponent.high));
        note(self,
             test_within(self, operand_of(self, 0), base, (Interval){-largest, largest, true}));
        return;
    }
    Expr *power =
        expr_add(nest, numpy_call(nest, "float_power", operand_of(self, 0)), operand_of(self, 1));
    Expr *success = numpy_test(nest, "isfinite", power);
    note(self, test_on_entry(self, expr_not(nest, success), success));
}

/* NumPy raises for one of Python's integers that the other operand's dtype cannot hold. */
static void need_fit(ErrorCheck *self, size_t place, Type other, bool is_silent)
{
    Type own = self->at->operands[place];

    if (!type_was(own, DT_WEAK_INT) || own.is_small)
        return;
    vec_each(pair, other) {
        Interval allowed = interval_of_dtype(pair->was);
        allowed.high = fmin(allowed.high, 0x1p62);
        allowed.has_nan = true;
        if ((pair->was & DT_INTEGER) &&
            !interval_is_within(interval_between(-own.size, own.size), allowed))
            need_within(self, place, allowed, is_silent);
    }
}

static void see_store(ErrorCheck *self)
{
    const TypedOperation *at = self->at;

    need_fit(self, 0, at->operands[1], is_silenced(self));
    vec_each(place, at->operands[1])
        if ((place->now & DT_INTEGER) && type_may_be(at->operands[0], DT_FLOAT64) &&
            type_was(at->operands[0], DT_FLOAT | DT_WEAK_FLOAT)) {
            Interval allowed =
                interval_meet(interval_of_dtype(place->now), interval_between(-0x1p53, 0x1p53));
            need_within(self, 0, allowed, true);
        }
}

static void see_binary(ErrorCheck *self)
{
    const TypedOperation *at = self->at;
    Type left = at->operands[0], right = at->operands[1];
    Operator op = at->value->op;

    /* An array of floats converts one of Python's integers even if it is empty. */
    for (size_t side = 0; side < 2; side++) {
        Interval range = at->operands[side].range;
        if (type_was(at->operands[side], DT_WEAK_INT) && varies(at->value) &&
            (range.low >= DBL_MAX || range.high <= -DBL_MAX))
            note(self, may_raise(self, false) ? YES : MAYBE);
    }
    if (op >= OP_LESS) {
        if (op < OP_EQUAL && type_was(type_union(left, right), DT_WEAK_COMPLEX))
            note(self, MAYBE);
        return;
    }
    if (!at->value->is_fold)
        for (size_t side = 0; side < 2 && op != OP_DIVIDE; side++)
            need_fit(self, side, at->operands[!side], varies(at->value->kids.items[side]));
    bool is_bitwise = op >= OP_BIT_AND;
    if ((is_bitwise && type_was(type_union(left, right), ~WHOLE)) ||
        (op == OP_POWER && type_was(at->result, DT_INTEGER) && right.range.low < 0))
        note(self, may_raise(self, false) ? YES : MAYBE);
    if (!type_was(left, WEAK) ||
        !type_was(right, WEAK | (type_was(left, DT_WEAK_COMPLEX) ? DT_FLOAT64 : 0)))
        return;
    if (op >= OP_DIVIDE && op <= OP_MODULO)
        need_divisor(self);
    else if (op == OP_POWER && type_was(type_union(left, right), DT_WEAK_COMPLEX))
        note(self, !is_silenced(self) && may_raise(self, false) ? YES : MAYBE);
    else if (op == OP_POWER)
        need_power(self);
    else if (op == OP_LEFT_SHIFT || op == OP_RIGHT_SHIFT)
        need_within(self, 1, interval_between(0, INFINITY), is_silenced(self));
}

static void see_call(ErrorCheck *self)
{
    const TypedOperation *at = self->at;
    FunctionKind kind = at->value->function;
    bool is_silent = is_silenced(self);

    if (kind >= F_PART || kind == F_TEST)
        return;
    if (type_was(at->operands[0], DT_COMPLEX | DT_WEAK_COMPLEX)) {
        note(self, may_raise(self, false) ? YES : MAYBE);
    } else if (kind >= F_WHOLE && kind <= F_SUBSCRIPT) {
        /* One that all passes share may go on to meet an array, so it needs the same bound. */
        double largest = kind == F_INTEGER ? 0x1p53 : LARGE_COUNT;
        if (type_was(at->operands[0], ~WHOLE))
            need_within(self, 0, interval_between(-largest, largest), true);
    } else if (at->value->row->domain == DOMAIN_POWER) {
        need_power(self);
    } else if (at->value->row->domain == DOMAIN_DIVISION) {
        need_within(self, 0, interval_of_domain(DOMAIN_NOT_INFINITE), is_silent);
        need_divisor(self);
    } else if (kind != F_FLOAT) {
        need_within(self, 0, interval_of_domain(at->value->row->domain), is_silent);
    }
}

static void see_subscript(ErrorCheck *self)
{
    Nest *nest = self->nest;
    const TypedOperation *at = self->at;
    Expr *index = at->subscript->index, *length = expr_new(nest, E_POSITION, NULL);
    Interval has = at->operands[0].range;

    length->form = length_of(nest, at->value->input, at->subscript->axis);
    double least = linear_range(at->ranges, length->form).low;
    if ((has.low >= -least && has.high < least) || may_raise(self, varies(index)))
        return;
    Expr *failure = expr_pair(nest, E_COMPARE, OP_GREATER_EQUAL, index, length);
    Expr *success = expr_pair(nest, E_COMPARE, OP_LESS, index, length);
    if (has.low < -least) {
        Expr *start = expr_new(nest, E_POSITION, NULL);
        start->form = linear_add(linear_constant(0), length->form, -1);
        failure = either(nest, OP_OR, expr_pair(nest, E_COMPARE, OP_LESS, index, start), failure);
        success = either(nest, OP_AND, expr_pair(nest, E_COMPARE, OP_GREATER_EQUAL, index, start),
                         success);
    }
    note(self, test_on_entry(self, failure, success));
}

static void see_inversion(ErrorCheck *self)
{
    Nest *nest = self->nest;
    Expr *determinant = determinant_of(nest, operand_of(self, 0)), *zero = expr_literal(nest, "0");

    if (!may_raise(self, true))
        note(self, test_on_entry(self, expr_pair(nest, E_COMPARE, OP_EQUAL, determinant, zero),
                                 expr_pair(nest, E_COMPARE, OP_NOT_EQUAL, determinant, zero)));
}

/* Truth, identity and equality raise for no number or text, and order for no real number. */
static bool is_harmless_test(const Node *test, bool *compares_order)
{
    if (test->kind == N_COMPARE && (test->count > 2 || test->op < OP_EQUAL))
        *compares_order = true;
    if (test->kind == N_COMPARE && (test->op == OP_IN || test->op == OP_NOT_IN))
        return test->kids[1]->kind == N_TUPLE && is_harmless_test(test->kids[0], compares_order);
    if (test->kind != N_COMPARE && test->kind != N_LOGICAL && test->kind != N_NOT)
        return test->kind == N_ATTRIBUTE ||
               (test->kind >= N_NAME && test->kind <= N_NONE && !test->count);
    each_child(part, test, 0)
        if (!is_harmless_test(part, compares_order))
            return false;
    return true;
}

/* A test that all passes share, on operands of any type. */
static void see_shared_test(ErrorCheck *self)
{
    const Expr *test = self->at->value;
    bool compares_order = false, is_harmless = is_harmless_test(test->source, &compares_order);
    ExprList unsure = {0};

    vec_each(read, test->kids) {
        if ((*read)->kind != E_ACCESS || ((*read)->source && (*read)->source->parent->op >= OP_IS &&
                                          (*read)->source->parent->op <= OP_IS_NOT))
            continue;
        Value value = self->inputs->values[(*read)->input->place];
        if (!surely(value, compares_order ? K_SCALAR & ~K_COMPLEX : K_SCALAR | K_INERT))
            vec_push(self->nest->arena, &unsure, *read);
    }
    if ((is_harmless && !unsure.count) || may_raise(self, false))
        return;
    note(self, is_harmless && !compares_order ? YES : MAYBE);
    vec_each(read, unsure) {
        Expr *is_scalar = numpy_test(self->nest, "isscalar", *read);
        note(self, (*read)->axes ? MAYBE : test_on_entry(self, is_scalar, is_scalar));
    }
}

static bool is_narrow(Type type)
{
    return type_was(type, ~(WIDE | DT_BOOL));
}

/* The two forms meet the same floating-point errors only if they do the same operations in NumPy,
 * and only then does it not matter how far each had come. */
static bool differs_when_trapped(const ErrorCheck *self)
{
    const TypedOperation *at = self->at;
    const Expr *value = at->value;

    if (!value || at->subscript || value->kind == E_OPAQUE || value->kind == E_COMPARE ||
        value->kind == E_EXTREME || !type_may_be(at->result, ~WEAK))
        return false;
    /* What all passes share is now worked out even if there are none. */
    for (const Loop *loop = at->statement->loop; loop; loop = loop->parent)
        if (!(value->firm & axis_of(loop)) && may_make_no_pass(self, loop))
            return true;
    return self->nest->is_exposed || self->nest->kept.count || is_speculative(value->path) ||
           value->is_fold || type_was(at->result, WEAK | DT_INTEGER);
}

static void see(void *data, const TypedOperation *at)
{
    ErrorCheck *self = data;
    Module *module = self->nest->root->scope->module;
    const Expr *value = at->value;

    self->at = at;
    if (!value && !at->statement->rebinds && !at->statement->value->is_fold)
        see_store(self);
    if (!value)
        return;
    if (at->subscript)
        see_subscript(self);
    else if (value->idiom == &INVERSION)
        see_inversion(self);
    else if (value->idiom == &WITHIN)
        need_within(self, 0, value->domain, true);
    else if (value->kind == E_OPAQUE)
        see_shared_test(self);
    else if (value->kind == E_CALL)
        see_call(self);
    else if (value->kind == E_BINARY || value->kind == E_COMPARE)
        see_binary(self);
    if (differs_when_trapped(self) && (module->traps_floats || !is_script(module)))
        note(self, given_term(self->inputs, (Term){TERM_LENIENT, .subject = NULL}));
    /* NumPy 1 widened an element that met a scalar, but not an array. */
    for (size_t side = 0; side < 2 && value->kids.count >= 2 && varies(value); side++)
        if (is_narrow(at->operands[side]) && !value->kids.items[!side]->axes)
            note(self, given_term(self->inputs, (Term){TERM_NUMPY_2, .subject = NULL}));
}

static Truth test_errors(const OperandValues *inputs)
{
    const Subject *subject = inputs->data;
    ErrorCheck check = {subject->nest, subject->rewrite, inputs, .truth = YES};

    if (follow_types(check.nest, inputs, &(Observer){see, &check}) != YES)
        return MAYBE;
    return check.truth;
}

void require_same_errors(Nest *self, Rewrite *rewrite)
{
    Subject *subject = arena_one(self->arena, Subject);

    *subject = (Subject){self, rewrite};
    require_fact(rewrite, about_types(self, test_errors, subject),
                 "it raises what the loop raised");
}
