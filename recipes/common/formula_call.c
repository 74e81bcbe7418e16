/* Whether a formula does for one call's arrays what np.vectorize did. That hands over Python's
 * numbers, whose integers are exact, and whose floats raise where NumPy gives a NaN. */
#include "recipes/common/conditions.h"
#include "recipes/common/formula.h"
#include "recipes/common/guards.h"
#include "rewrite/analysis/intervals.h"
#include "rewrite/analysis/refinement.h"

#include <math.h>

typedef struct {
    Rewrite *rewrite;
    Formula formula; /* with the call's arguments */
} FormulaCall;

/* Each array has an entry for each parameter, and then for each outer variable. */
typedef struct {
    Rewrite *rewrite;
    const Formula *formula;
    const OperandValues *inputs;
    Truth *is_float;
    Interval *ranges;
    Interval *if_whole; /* the range, given that it is an integer */
} CallCheck;

static Truth gives_float(const CallCheck *self, const Node *node)
{
    const Node *local = formula_local(self->formula, node);
    int place = formula_input(self->formula, node);

    if (node->kind == N_CHOICE)
        return truth_join(gives_float(self, node->kids[0]), gives_float(self, node->kids[2]));
    if (local || place >= 0)
        return local ? gives_float(self, local) : self->is_float[place];
    if (!node->count || node->kind == N_ATTRIBUTE)
        return truth_of(node->kind != N_INT);
    Truth result =
        truth_of(node->op == OP_DIVIDE || (node->kind == N_CALL && api_of(node)->dtype != TO_REAL));
    each_child(operand, node, node->kind == N_CALL)
        result = truth_or(result, gives_float(self, operand));
    return result;
}

static bool is_result(const Formula *self, const Node *choice)
{
    while (choice->kind == N_CHOICE)
        choice = choice->kids[0];
    vec_each(branch, self->branches)
        if (*branch == choice)
            return true;
    return false;
}

/* np.vectorize takes its dtype from the first element. */
static bool has_one_type(const CallCheck *self)
{
    const Formula *formula = self->formula;
    Truth all = YES, any = NO;

    /* Arithmetic on a choice of Python's integers would be done in 64 bits. */
    vec_each(node, formula->numbers)
        if ((*node)->kind == N_CHOICE && !is_result(formula, *node) &&
            gives_float(self, *node) != YES)
            return false;
    vec_each(branch, formula->branches) {
        all = truth_and(all, gives_float(self, *branch));
        any = truth_or(any, gives_float(self, *branch));
    }
    return formula->is_converted ? any == YES : all == YES || any == NO;
}

static Interval range_of(const CallCheck *self, const Interval *inputs, const Node *node)
{
    const Node *local = formula_local(self->formula, node);
    int place = formula_input(self->formula, node);

    if (local || place >= 0)
        return local ? range_of(self, inputs, local) : inputs[place];
    if (!node->count || node->kind == N_ATTRIBUTE)
        return interval_before(node, NULL);
    Interval last = range_of(self, inputs, node->kids[node->count - 1]);
    if (node->kind == N_CALL)
        return interval_of_function(api_of(node)->twin ? api_of(node)->twin : api_of(node)->id,
                                    last);
    if (node->kind == N_UNARY)
        return interval_of_operation(node->op, interval_between(0, 0), last);
    if (node->op == OP_MULTIPLY && node_equal(tree_of(node), node->kids[0], node->kids[1]))
        return interval_squared(last);
    Interval first = range_of(self, inputs, node->kids[0]);
    return node->kind == N_CHOICE ? interval_join(first, last)
                                  : interval_of_operation(node->op, first, last);
}

static const Node *input_node(const Formula *formula, size_t place)
{
    size_t parameters = formula->parameters->count;

    return place < parameters ? formula->arguments[place]
                              : formula->outer.items[place - parameters];
}

static Truth given_number(const CallCheck *self, size_t place, Dtypes class)
{
    const Node *node = input_node(self->formula, place);

    if (!is_reference(node))
        return MAYBE;
    self->if_whole[place] = interval_between(-LARGEST_TESTED_INT, LARGEST_TESTED_INT);
    return given_term(self->inputs, (Term){TERM_NUMBER, text_of(node), .dtypes = class});
}

/* Of the elements of a grid, or of a variable that still holds one. */
static Interval range_of_elements(const Node *array)
{
    NodeList bindings = local_symbol(array) ? bindings_of(array) : (NodeList){0};
    const Node *grid = array;

    if (bindings.count == 1 && assignment_target(bindings.items[0]->parent) &&
        !array->symbol->captured) {
        StepList steps = steps_between(step_of(bindings.items[0]), step_of(array));
        bool is_changed = first_to_change(steps, array);
        each_node(node, tree_of(array), node_statement((Node *)array))
            is_changed |= node->kind == N_CALL && node->last_id < array->id &&
                          row_of(node)->id != NP_VECTORIZE && effects_of(node);
        grid = is_changed ? NULL : bindings.items[0]->parent->kids[0];
    }
    if (!grid || !calls(grid, NP_LINSPACE) || callee_of(grid)->arguments.count < 2)
        return ANY_NUMBER;
    Interval ends =
        interval_join(interval_before(grid->kids[1], NULL), interval_before(grid->kids[2], NULL));
    return interval_magnitude(ends) <= LARGEST_TESTED_FLOAT ? ends : ANY_NUMBER;
}

/* With no `otypes`, np.vectorize refuses an array without elements. */
static Truth read_array(const CallCheck *self, size_t place)
{
    const Node *node = input_node(self->formula, place);
    Value array = self->inputs->values[place];
    Truth truth = truth_and(value_has_dtype(array, DT_FLOAT64),
                            shape_has_rank(array.shape, 1) ? YES : is_in_c_order(array));
    Truth filled = self->formula->is_converted ? YES : has_elements(node->scope->module, array);

    self->ranges[place] = range_of_elements(node);
    if (filled == MAYBE)
        filled = given_term(
            self->inputs, (Term){TERM_DOMAIN, .subject = text_format(arena_of(node), "%s.size > 0",
                                                                     text_as(node, BINDS_ATOM))});
    return truth_and(truth, filled);
}

/* The guard's search supposes nothing of an outer variable, so its class is chosen here. */
static Truth read_number(const CallCheck *self, size_t place)
{
    Value value = self->inputs->values[place];
    Truth truth = truth_and(value_is(value, K_SCALAR), value_has_dtype(value, TESTED_REAL));

    self->ranges[place] = self->if_whole[place] =
        interval_before(input_node(self->formula, place), NULL);
    if (truth == MAYBE && place >= self->formula->parameters->count) {
        self->is_float[place] = has_one_type(self) ? MAYBE : YES;
        return given_number(self, place, self->is_float[place] == YES ? TESTED_FLOAT : TESTED_REAL);
    }
    if (truth != YES || self->is_float[place] == YES ||
        interval_magnitude(self->ranges[place]) <= LARGEST_TESTED_INT)
        return truth;
    return given_number(self, place, self->is_float[place] == NO ? TESTED_INT : TESTED_REAL);
}

static Truth read_inputs(const CallCheck *self)
{
    const OperandValues *inputs = self->inputs;
    Truth truth = YES, some_array = NO;

    for (size_t i = 0; i < inputs->count; i++) {
        Value value = inputs->values[i];
        self->is_float[i] = surely(value, K_NUMERIC) ? value_has_dtype(value, TESTED_FLOAT) : MAYBE;
        self->ranges[i] = self->if_whole[i] = ANY_NUMBER;
    }
    for (size_t i = 0; i < inputs->count; i++) {
        Truth is_array =
            i < self->formula->parameters->count ? value_is_array(inputs->values[i]) : NO;
        some_array = truth_or(some_array, is_array);
        truth = truth_and(truth, is_array == MAYBE ? MAYBE
                                 : is_array == YES ? read_array(self, i)
                                                   : read_number(self, i));
    }
    return truth_and(truth, some_array);
}

/* The term `np.all(function(operand) rest)`. `function` may be NULL. */
static Truth given_everywhere(const CallCheck *self, const char *function, const Node *operand,
                              const char *rest)
{
    const Node *where = self->formula->where;
    Arena *arena = arena_of(operand);

    if (!self->inputs->terms)
        return MAYBE;
    const char *text = formula_part(self->rewrite, self->formula, operand);
    if (function)
        text = text_format(arena, "%s(%s)", numpy_name(self->rewrite, where, function), text);
    text = text_format(arena, "%s(%s%s)", numpy_name(self->rewrite, where, "all"), text, rest);
    return given_term(self->inputs, (Term){TERM_DOMAIN, .subject = text});
}

/* On every element, whichever branch it takes. */
static Truth never_raises(const CallCheck *self, const Node *node)
{
    const Api *api = api_of(node);
    int64_t exponent;

    if (node->kind != N_CHOICE && gives_float(self, node) != YES &&
        interval_magnitude(range_of(self, self->if_whole, node)) >= 0x1p53)
        return MAYBE;
    if (node->kind == N_BINARY && node->op == OP_DIVIDE &&
        interval_has_zero(range_of(self, self->ranges, node->kids[1])))
        return given_everywhere(self, NULL, node->kids[1], " != 0");
    if (node->kind == N_BINARY && node->op == OP_POWER &&
        node_integer(tree_of(node), node->kids[1], &exponent) && exponent > 1 &&
        !isfinite(interval_magnitude(range_of(self, self->ranges, node))))
        return given_everywhere(self, "abs", node->kids[0],
                                text_format(arena_of(node), " < 1e%d", (int)(300 / exponent)));
    /* Where `math` raises, its twin's result is not finite. */
    if (api->twin && !interval_is_within(range_of(self, self->ranges, node->kids[1]),
                                         interval_of_domain(api->domain)))
        return given_everywhere(self, "isfinite",
                                domain_has_every_finite(api->domain) ? node->kids[1] : node, "");
    return YES;
}

static Truth begin_check(const OperandValues *inputs, CallCheck *out)
{
    const FormulaCall *call = inputs->data;

    *out = (CallCheck){call->rewrite,
                       &call->formula,
                       inputs,
                       arena_array(inputs->arena, Truth, inputs->count),
                       arena_array(inputs->arena, Interval, inputs->count),
                       arena_array(inputs->arena, Interval, inputs->count)};
    return read_inputs(out);
}

static Truth test_inputs(const OperandValues *self)
{
    CallCheck check;
    Truth truth = begin_check(self, &check);
    bool is_settled = true;

    for (size_t i = 0; i < self->count; i++)
        is_settled &= check.is_float[i] != MAYBE;
    if (truth != YES || has_one_type(&check))
        return truth;
    return is_settled ? NO : MAYBE;
}

static Truth test_errors(const OperandValues *self)
{
    CallCheck check;
    Truth truth = begin_check(self, &check) == YES ? YES : MAYBE;

    vec_each(node, check.formula->numbers)
        truth = truth == YES ? never_raises(&check, *node) : truth;
    return truth;
}

void require_same_call(Rewrite *self, const Formula *formula, const Node *call)
{
    const Node *statement = node_statement((Node *)call);
    size_t count = formula->parameters->count;
    Operand *operands = arena_array(arena_of(call), Operand, count + formula->outer.count);
    FormulaCall *data = arena_one(arena_of(call), FormulaCall);
    bool simple = call->count == count + 1 && call_keywords_among(call, "") &&
                  frame_of(call) == frame_of(statement);

    if (!require_none(self, simple ? NULL : call, "is no such call",
                      "each call gives every argument by place"))
        return;
    *data = (FormulaCall){self, *formula};
    data->formula.arguments = call->kids + 1;
    data->formula.inlines_locals = true;
    for (size_t i = 0; i < count; i++) {
        operands[i] = IN_PLACE(call->kids[i + 1]);
        /* A guard may work it out again. */
        if (effects_of(call->kids[i + 1]))
            forbid_guard(self);
    }
    vec_each(name, formula->outer) {
        require(self,
                scope_lookup(call->scope, (*name)->name) == (*name)->symbol &&
                    !may_be_undefined(*name, call),
                "`%s` is in sight where the function is called", (*name)->name);
        operands[count++] = ON_ENTRY(*name);
    }
    require_fact(self, (Predicate){statement, operands, count, test_inputs, .data = data},
                 "the arguments are float64 arrays with elements, or numbers, and every branch "
                 "gives one type");
    require_fact(self, (Predicate){statement, operands, count, test_errors, .data = data},
                 "no element makes Python's arithmetic raise");
    require_lenient(self, statement);
}
