/* Operators that give another result on the target.
 *
 *     cell = x // width        ->   cell = _floor_divide(x, width)
 *     x %= box                 ->   x = _remainder(x, box, out=x)
 *     moles = n / 10**23       ->   moles = n / float(10**23)
 *     3 in grid                ->   _contains(grid, 3)
 */
#include "recipes/common/conditions.h"
#include "recipes/port/api_forms.h"
#include "recipes/port/locations.h"
#include "recipes/port/operands.h"
#include "recipes/port/unseen.h"
#include "rewrite/library/quirks.h"

#include <math.h>
#include <stdlib.h>

static const Dtypes WHOLE = DT_BOOL | DT_INTEGER | DT_WEAK_INT;

static bool is_short(const Node *node)
{
    return node->last_id - node->id < 8;
}

/* About how large an expression of number literals is; NaN for any other. */
static double constant_of(const Node *node, int depth)
{
    if (node->kind == N_INT || node->kind == N_FLOAT) {
        Buffer digits = {.arena = arena_of(node)};
        for (const char *at = text_of(node); *at; at++)
            buffer_add(&digits, at, *at != '_');
        return strtod(buffer_text(&digits), NULL);
    }
    if (node->kind == N_UNARY)
        return constant_of(node->kids[0], depth);
    if (node->kind == N_BINARY && node->op == OP_MULTIPLY)
        return constant_of(node->kids[1], depth) * constant_of(node->kids[0], depth);
    if (node->kind == N_BINARY && node->op == OP_POWER && node->kids[1]->kind == N_INT)
        return pow(constant_of(node->kids[0], depth), constant_of(node->kids[1], depth));
    const Node *value = earlier_value(node);
    return value && is_short(value) && depth < 4 ? constant_of(value, depth + 1) : NAN;
}

static bool are_likely_whole(const Node *a, const Node *b)
{
    return likely_has_dtype(a, WHOLE) && likely_has_dtype(b, WHOLE);
}

bool may_be_integer_power(const Node *base, const Node *exponent)
{
    return !is_inexact(base) && !is_inexact(exponent) &&
           !(exponent->kind == N_UNARY && *text_of(exponent) == '-' &&
             exponent->kids[0]->kind == N_INT);
}

void mend_pow(RecipeContext *context, const Node *call)
{
    if (call->count == 3 && call_positional_count(call) == 2 && step_of(call) &&
        !context->options->only_weighs && !is_compiled(call) &&
        quirks_of(context->options->target, NP_POWER) & QUIRK_ROUNDS_INTEGERS &&
        may_be_integer_power(call->kids[1], call->kids[2]) &&
        (may_reach_target(context, call->kids[1]) || may_reach_target(context, call->kids[2])))
        write_helper_call(context, call, "pow", "_pow", NULL);
}

bool may_round_quotient(const Node *dividend, const Node *divisor)
{
    int exponent;

    /* To divide by a power of two is exact. */
    return frexp(constant_of(divisor, 0), &exponent) != 0.5 && !are_likely_whole(dividend, divisor);
}

bool may_divide_by_zero(const Node *dividend, const Node *divisor)
{
    return !(constant_of(divisor, 0) > 0) && !is_inexact(dividend) && !is_inexact(divisor) &&
           !likely_has_dtype(dividend, DT_FLOAT) &&
           !likely_has_dtype(divisor, DT_FLOAT | DT_WEAK_FLOAT);
}

static bool quotient_may_differ(const RecipeContext *context, const Node *node, FunctionId id)
{
    bool updates = node->kind == N_UPDATE;
    const Node *left = node->kids[updates], *right = node->kids[!updates];
    const LocationAnalysis *locations = port_locations(context, node);
    unsigned quirks = quirks_of(context->options->target, id);

    return (is_likely_on_target(context, updates ? node : left) ||
            is_likely_on_target(context, right) ||
            (!is_used_singly(node) &&
             (may_be_unseen_values(locations, left) || may_be_unseen_values(locations, right)))) &&
           ((quirks & QUIRK_ROUNDS_QUOTIENT && may_round_quotient(left, right)) ||
            (quirks & QUIRK_TRAPS_ON_ZERO && may_divide_by_zero(left, right)));
}

/* Without the parentheses that only the operator needed. */
static Span as_argument(const Node *operand)
{
    return operand->kind == N_BINARY || operand->kind == N_UNARY ? operand->span : operand->outer;
}

static void work_out_exactly(RecipeContext *context, const Node *node, FunctionId id)
{
    bool updates = node->kind == N_UPDATE;
    const Node *left = node->kids[updates], *right = node->kids[!updates];
    const LocationAnalysis *locations = port_locations(context, node);

    if (location_at(locations, left).kinds & H_TEXT || residency_of(locations, node)->library ||
        !(id == NP_POWER ? (is_likely_on_target(context, updates ? node : left) ||
                            may_reach_target(context, left) || may_reach_target(context, right)) &&
                               may_be_integer_power(left, right)
                         : quotient_may_differ(context, node, id)))
        return;
    Rewrite *rw = propose(context, node, "work out `%s` as NumPy does%s", brief_text(node),
                          id == NP_POWER ? " for integers" : "");
    Library library = {.rw = rw, .where = node};
    const char *helper = library_helper(
        &library, id == NP_POWER ? "_pow" : text_format(context->arena, "_%s", api_name(id)));
    if (updates) {
        require(rw, !calls_unlisted_code(left), "`%s` can be worked out again", brief_text(left));
        replace(rw, node, "%s = %s(%s, %s, out=%s)", text_of(left), helper, text_of(left),
                text_as(right, BINDS_ARGUMENT), text_of(left));
    } else {
        const Node *statement = node_statement((Node *)node);
        Span first = as_argument(left), second = as_argument(right);
        replace_span(rw, statement, (Span){node->span.start, first.start}, "%s(", helper);
        replace_span(rw, statement, (Span){first.end, second.start}, ", ");
        replace_span(rw, statement, (Span){second.end, node->span.end}, ")");
    }
    library_close(&library);
}

/* NumPy takes any of Python's integers beside an array of floats, and refuses these beside others.
 */
static void make_float(RecipeContext *context, const Node *number, const Node *other)
{
    if (is_short(number) && constant_of(number, 0) >= 0x1p64 && surely(value_of(number), K_INT) &&
        may_reach_target(context, other))
        wrap_in_call(propose(context, number, "make `%s` a float, since it is beyond 64 bits",
                             brief_text(number)),
                     number, "float");
}

/* CuPy has no `in` of its own, so Python would go through the rows. cuPyNumeric's casts the item.
 */
static void test_all_elements(RecipeContext *context, const Node *node)
{
    const Node *item = node->kids[0], *array = node->kids[1];

    if (!(may_be_array(context, array) ||
          (likely_has_dtype(item, DT_FLOAT | DT_WEAK_FLOAT) && may_reach_target(context, array))) ||
        item->kind == N_STRING || (effects_of(item) && effects_of(array)))
        return;
    Rewrite *rw = propose(context, node, "look for `%s` in all elements at once", brief_text(item));
    Library library = {.rw = rw, .where = node};
    replace(rw, node, "%s%s(%s, %s)", node->op == OP_IN ? "" : "not ",
            library_helper(&library, "_contains"), text_as(array, BINDS_ARGUMENT),
            text_as(item, BINDS_ARGUMENT));
    library_close(&library);
}

void mend_operator(RecipeContext *context, const Node *node)
{
    Target target = context->options->target;
    FunctionId id = node->op == OP_MODULO         ? NP_REMAINDER
                    : node->op == OP_FLOOR_DIVIDE ? NP_FLOOR_DIVIDE
                    : node->op == OP_POWER        ? NP_POWER
                                                  : NO_FUNCTION;

    if (node->count != 2 || !step_of(node))
        return;
    if (quirks_of(target, id) &
            (QUIRK_ROUNDS_QUOTIENT | QUIRK_ROUNDS_INTEGERS | QUIRK_TRAPS_ON_ZERO) &&
        node->kids[0]->kind != N_STRING)
        work_out_exactly(context, node, id);
    if (node->op == OP_IN || node->op == OP_NOT_IN)
        test_all_elements(context, node);
    if (node->op > OP_DIVIDE)
        return;
    make_float(context, node->kids[0], node->kind == N_UPDATE ? node : node->kids[1]);
    if (node->kind != N_UPDATE)
        make_float(context, node->kids[1], node->kids[0]);
}
