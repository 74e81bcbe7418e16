/* Calls that the target has, but that give another result than NumPy's, most of them in silence.
 * Each is left as it is where the source rules the difference out. */
#include "recipes/common/conditions.h"
#include "recipes/port/api_forms.h"
#include "recipes/port/api_views.h"
#include "recipes/port/index_ranges.h"
#include "recipes/port/locations.h"
#include "recipes/port/operands.h"
#include "recipes/port/unseen.h"
#include "rewrite/analysis/likely/guess.h"
#include "rewrite/library/quirks.h"

#include <string.h>

/* A function and its method are taken alike: `array` is the first argument, or the receiver. */
typedef struct {
    const Node *node, *array;
    bool is_method;
    FunctionId id;
    Target target;
} Call;

static const Node *argument(Call call, int place, const char *keyword)
{
    return call_argument(call.node, place - call.is_method, keyword);
}

static bool always(Call call)
{
    return call.node;
}

/* It is wrong for integers, for complex numbers and along several axes. */
static bool is_awkward_variance(Call call)
{
    const Node *axis = argument(call, 1, "axis");

    return !has_dtype(call.array, DT_FLOAT) || (axis && value_is_integer(value_of(axis)) != YES);
}

/* It has one mode, and keeps the dtype of the first operand. */
static bool is_awkward_convolution(Call call)
{
    return !is_text(argument(call, 2, "mode"), "same") || !has_dtype(call.array, DT_FLOAT64) ||
           !has_dtype(argument(call, 1, "v"), DT_FLOAT64);
}

/* A running total stays in the operand's dtype, even that of a mask. */
static bool may_be_narrow(Call call)
{
    return !is_inexact(call.array) && !has_dtype(call.array, DT_INT64 | DT_UINT64);
}

/* Bounds are cast to the array's dtype, and arrays of them are handed to NumPy. */
static bool has_awkward_bound(Call call)
{
    for (int place = 1; place <= 2; place++) {
        const Node *bound = argument(call, place, place == 1 ? "a_min" : "a_max");
        Value value = bound ? value_of(bound) : value_of_kind(K_INERT);
        if (!surely(value, K_INERT | K_INT) && !(surely(value, K_FLOAT) && is_inexact(call.array)))
            return true;
    }
    return false;
}

/* Integers are cut off at the tens, not rounded to them. */
static bool rounds_to_tens(Call call)
{
    const Node *decimals = argument(call, 1, "decimals");
    int64_t count;

    return decimals && node_integer(tree_of(decimals), decimals, &count) && count < 0 &&
           !is_inexact(call.array);
}

static bool may_be_single(const Node *node)
{
    return node && !surely(value_of(node), K_NUMBER) &&
           !has_dtype(node, DT_FLOAT64 | DT_COMPLEX128 | DT_INT64 | DT_UINT64 | DT_INT32);
}

static bool may_be_narrow_float(Call call)
{
    return may_be_single(call.array);
}

static bool may_be_widened(const Node *array, const Node *number)
{
    return value_is(value_of(number), K_INT | K_FLOAT) != NO && !likely_has_axes(number) &&
           !surely(value_of(array), K_NUMBER) &&
           !has_dtype(array, DT_FLOAT64 | DT_INT64 | DT_COMPLEX128);
}

/* A Python number counts as 64 bits. */
static bool may_widen(Call call)
{
    const Node *x = argument(call, 1, NULL), *y = argument(call, 2, NULL);

    return x && y && (may_be_widened(x, y) || may_be_widened(y, x));
}

static bool is_literal(const Node *node)
{
    return node->kind == N_INT || node->kind == N_FLOAT;
}

static bool may_hide_nan(Call call)
{
    return may_have_nan(call.array);
}

static bool may_hide_second_nan(Call call)
{
    const Node *second = argument(call, 1, NULL);

    /* put_number_last() has a plainer mend. */
    return second && may_have_nan(second) &&
           !(call.target == TARGET_CUPYNUMERIC && call.id != NP_SEARCHSORTED &&
             is_literal(call.array));
}

static bool may_order_nan(Call call)
{
    return may_hide_nan(call) || (call.id == NP_SEARCHSORTED && may_hide_second_nan(call));
}

static bool may_round(Call call)
{
    const Node *divisor = argument(call, 1, NULL);

    return divisor && may_round_quotient(call.array, divisor);
}

static bool may_trap(Call call)
{
    const Node *divisor = argument(call, 1, NULL);

    return divisor && may_divide_by_zero(call.array, divisor);
}

/* CuPy then cuts the mean of integers off. */
static bool is_given_dtype(Call call)
{
    return argument(call, 2, "dtype") && !is_inexact(call.array);
}

/* They take one axis or all, and look at only a part of a complex number. */
static bool is_awkward_test(Call call)
{
    return node_is(argument(call, 1, "axis"), N_TUPLE) || likely_has_dtype(call.array, DT_COMPLEX);
}

static bool fills_with_array(Call call)
{
    const Node *value = argument(call, 1, "fill_value");

    return value && likely_has_axes(value);
}

static bool may_have_one_pair(Call call)
{
    const Node *widths = argument(call, 1, "pad_width");

    return widths && value_is_integer(value_of(widths)) != YES &&
           !(widths->kind == N_TUPLE && widths->count && widths->kids[0]->kind == N_TUPLE);
}

/* CuPy stays in the dtype of the values, even for `left` and `right`. */
static bool may_interpolate_narrowly(Call call)
{
    const Node *values = argument(call, 2, "fp");

    return values && (likely_has_dtype(values, DT_BOOL | DT_FLOAT32) ||
                      (!is_inexact(values) && call.node->count > 4));
}

static bool may_repeat_places(Call call)
{
    const Node *places = argument(call, 1, "ind");

    return call.id == NP_PUT_ALONG_AXIS || (places && value_is_integer(value_of(places)) != YES);
}

static bool has_whole_operands(Call call)
{
    const Node *second = argument(call, 1, NULL);

    return second && may_be_integer_power(call.array, second);
}

static bool may_be_no_array(Call call)
{
    return !surely(value_of(call.array), K_ARRAY);
}

/* CuPy's atomic operations are on real numbers of 32 bits or more. */
static bool lacks_atomics(Call call)
{
    return text_equal(qualified_name(call.node->kids[0]), "numpy.add.at") &&
           likely_has_dtype(call.array,
                            DT_COMPLEX | DT_BOOL | DT_INT8 | DT_INT16 | DT_UINT8 | DT_UINT16);
}

/* For one function of one target, or for all that have a quirk. The helper is the function's
 * namesake, unless one is given. */
static const struct {
    FunctionId id;
    unsigned quirk;
    bool (*differs)(Call);
    const char *helper;
    Target target;
    bool is_partial; /* the helper takes only the calls that differ */
} DIFFERENCES[] = {
    {NP_VAR, .differs = is_awkward_variance},
    {NP_CONVOLVE, .differs = is_awkward_convolution},
    {NP_CLIP, .differs = has_awkward_bound},
    {NP_ROUND, .differs = rounds_to_tens, .is_partial = true},
    {NP_WHERE, .differs = may_widen, "_either", .is_partial = true},
    {NP_ANY, .differs = is_awkward_test},
    {NP_ALL, .differs = is_awkward_test},
    {NP_FULL, .differs = fills_with_array},
    {NP_PAD, .differs = may_have_one_pair},
    {NP_SORT, .differs = may_order_nan, "_sorted"},
    {UFUNC_AT, .differs = lacks_atomics, "_add_at", TARGET_CUPY, true},
    {NP_VAR, .differs = is_given_dtype, .target = TARGET_CUPY, true},
    {NP_STD, .differs = is_given_dtype, .target = TARGET_CUPY, true},
    {NP_INTERP, .differs = may_interpolate_narrowly, .target = TARGET_CUPY},
    {NP_SIZE, .differs = may_be_no_array, .target = TARGET_CUPY},
    {NP_POLY1D, .differs = always, .target = TARGET_CUPY, true},
    {.quirk = QUIRK_RACES, may_repeat_places},
    {.quirk = QUIRK_MISPLACES_NAN, may_order_nan},
    {.quirk = QUIRK_ROUNDS_QUOTIENT, may_round},
    {.quirk = QUIRK_TRAPS_ON_ZERO, may_trap},
    {.quirk = QUIRK_STAYS_NARROW, may_be_narrow},
    {.quirk = QUIRK_ALWAYS_DIFFERS | QUIRK_BREAKS_TIES, always},
    {.quirk = QUIRK_WIDENS, may_be_narrow_float},
    {.quirk = QUIRK_ROUNDS_INTEGERS, has_whole_operands},
    {.quirk = QUIRK_HIDES_NAN | QUIRK_SPREADS_NAN, may_hide_nan},
    {.quirk = QUIRK_HIDES_SECOND_NAN, may_hide_second_nan},
};

static bool has_quirk(Call call, unsigned quirk)
{
    return quirks_of(call.target, call.id) & quirk;
}

static bool concerns(size_t difference, Target target, FunctionId id)
{
    return (DIFFERENCES[difference].id == id && DIFFERENCES[difference].target == target) ||
           quirks_of(target, id) & DIFFERENCES[difference].quirk;
}

static const char *helper_for(Arena *arena, size_t difference, FunctionId id)
{
    return DIFFERENCES[difference].helper ? DIFFERENCES[difference].helper
                                          : text_format(arena, "_%s", api_name(id));
}

/* As `frame.max(skipna=True)` is. */
static bool is_anothers_method(const RecipeContext *context, Call call, const char *helper)
{
    const Node *refused = helper_refuses(helper, call.node, call.is_method);

    if (!refused || !call.is_method)
        return false;
    return refused->kind == N_KEYWORD
               ? api_place(api_row(call.id), refused->name) == NO_SUCH_PARAMETER ||
                     (!context->options->only_weighs && !may_reach_target(context, call.array))
               : !may_be_array(context, call.array);
}

static bool use_helper(RecipeContext *context, Call call, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(DIFFERENCES); i++) {
        if (!concerns(i, call.target, call.id) || !DIFFERENCES[i].differs(call))
            continue;
        const char *helper = helper_for(context->arena, i, call.id);
        if (is_anothers_method(context, call, helper) || stays_on_host(context, call.array) ||
            is_left_to_numpy(context, call.node))
            return false;
        if (has_quirk(call, QUIRK_TAKES_NO_MASK) && call_argument(call.node, -1, "initial"))
            return write_helper_call(context, call.node, name, "_extreme", api_name(call.id));
        return write_helper_call(context, call.node, name, helper, NULL);
    }
    return false;
}

/* Of some ufunc that it does not name. */
static bool uses_ufunc_methods(const Node *where)
{
    vec_each(node, tree_of(where)->nodes)
        if ((*node)->kind == N_ATTRIBUTE &&
            text_among((*node)->name, "reduce accumulate reduceat outer at") &&
            !qualified_name((*node)->kids[0]))
            return true;
    return false;
}

/* Whether whoever gets it may do more with it than to call it with the target's arrays. */
static bool must_stay_numpys(const RecipeContext *context, const Node *function, const Api *row)
{
    const Node *user = function->parent;

    while (user->kind == N_KEYWORD || user->kind == N_LIST || user->kind == N_TUPLE ||
           user->kind == N_MAPPING)
        user = user->parent;
    if (user->kind == N_CALL && helper_named_by(user->kids[0]))
        return text_among(helper_named_by(user->kids[0]), "helper._accumulate helper._running");
    if (user->kind == N_CALL && residency_of(port_locations(context, user), user)->library)
        return true;
    return user->kind == N_ATTRIBUTE || user->kind == N_COMPARE ||
           (api_is_ufunc(row) && user->kids[0] != function && uses_ufunc_methods(function));
}

void mend_reference(RecipeContext *context, const Node *node)
{
    const Node *doubt, *parent = node->parent;
    Target target = context->options->target;

    if ((parent->kind == N_CALL && parent->kids[0] == node && !call_has_splat(parent)) ||
        !text_starts_with(qualified_name(node), "numpy.") || is_host_name(target, node))
        return;
    const char *name = table_name(node, &doubt);
    const Api *row = api_function(name);
    for (size_t i = 0; row->id && i < COUNT_OF(DIFFERENCES); i++) {
        if (!concerns(i, target, row->id) || DIFFERENCES[i].is_partial)
            continue;
        if (!is_among_on_host(context->options->on_host, name) &&
            !must_stay_numpys(context, node, row))
            name_helper(context, node, helper_for(context->arena, i, row->id));
        return;
    }
}

/* `astype` gives the array itself when that has the dtype already. */
static void keep_copy(RecipeContext *context, Call call)
{
    Dtypes from = value_of(call.array).dtypes, to = value_of(call.node).dtypes;

    if (!call_keywords_among(call.node, "dtype") || (from && to && !(from & to)) ||
        !hazard_of_view(call.node, call.array).culprit)
        return;
    Rewrite *rw = propose(context, call.node, "keep `%s` a copy where the dtype stays the same",
                          brief_text(call.node));
    insert_at(rw, call.node, call.node->span.end, ".copy()");
}

static bool may_hold_one_number(const Node *node)
{
    if (node->kind != N_LIST && node->kind != N_TUPLE)
        return node->kind != N_STRING;
    return node->count == 1 && may_hold_one_number(node->kids[0]);
}

/* After `x = np.array(3.0); x += 1`, every `3.0` in the program's array arithmetic is 4. */
static void unshare_number(RecipeContext *context, Call call)
{
    /* The others give an array itself back, which a copy would part from it. */
    bool is_new = call.id == NP_ARRAY ? !is_plain_array(context, call.array)
                                      : value_is_array(value_of(call.array)) == NO;

    if (!is_new || call_argument(call.node, -1, "copy") || !may_hold_one_number(call.array) ||
        (call.id != NP_ARRAY && call.node->count > 2) || stays_on_host(context, call.array) ||
        !hazard_of_constant(call.node).culprit)
        return;
    Rewrite *rw = propose(context, call.node, "give `%s` its own memory, in case it is one number",
                          brief_text(call.node));
    insert_at(rw, call.node, call.node->span.end, ".copy()");
}

/* `maximum` and `minimum` pass on a NaN only from their first operand. */
static void put_number_last(RecipeContext *context, Call call)
{
    const Node *number = call.array, *other = argument(call, 1, NULL);

    if (!other || !is_literal(number) || surely(value_of(other), K_NUMBER) ||
        has_dtype(other, DT_BOOL | DT_INTEGER) || stays_on_host(context, other))
        return;
    Rewrite *rw = propose(context, call.node, "put `%s` first, so that its NaNs are passed on",
                          brief_text(other));
    replace_span(rw, node_statement((Node *)number),
                 (Span){number->outer.start, other->outer.start}, "%s", "");
    insert_at(rw, other, other->outer.end, text_format(context->arena, ", %s", text_of(number)));
}

static void bracket_axes(RecipeContext *context, Call call)
{
    const Node *first = argument(call, 1, NULL), *node = call.node;

    /* PyTorch's takes two axes to exchange, and xarray's their names. */
    if (!argument(call, 2, NULL) || !call_keywords_among(node, "") || first->kind == N_STRING ||
        stays_on_host(context, call.array) ||
        (file_has(node, "torch") && !is_plain_array(context, call.array)))
        return;
    Rewrite *rw = propose(context, node, "give `transpose` its axes as one tuple");
    insert_at(rw, node, first->outer.start, "(");
    insert_at(rw, node, node->kids[node->count - 1]->outer.end, ")");
}

static bool may_be_slice(const Node *node)
{
    if (node->kind == N_SUBSCRIPT)
        each_child(index, node, 1)
            if (index->kind == N_SLICE && index->kids[1] && !slice_has_step(index))
                return true;
    if (!is_reference(node) || value_is_array(value_of(node)) == NO)
        return false;
    if (!local_symbol(node))
        return true;
    NodeList bindings = bindings_of(node);
    vec_each(binding, bindings) {
        const Node *statement = (*binding)->parent;
        if (statement->kind != N_UPDATE &&
            !(assignment_target(statement) && is_computed(statement->kids[0])))
            return true;
    }
    return false;
}

/* On several processors, to sort the start of `a[mask]` or of a sorted array sorts all of it. */
static void sort_a_copy(RecipeContext *context, Call call)
{
    if (!may_be_slice(call.array) || stays_on_host(context, call.array) ||
        (call.is_method && !is_plain_array(context, call.array)))
        return;
    Rewrite *rw = propose(context, call.node, "sort a copy of `%s`, in case it is a slice",
                          brief_text(call.array));
    Library library = {.rw = rw, .where = call.node};
    wrap_in_call(rw, call.array, library_array_name(&library, call.node, "copy"));
}

static bool is_zero(const Node *start)
{
    return !start || text_among(text_of(start), "0 0. 0.0");
}

bool may_move_points(const Node *start, const Node *step)
{
    return !is_zero(start) && step && !likely_has_dtype(step, DT_INTEGER | DT_WEAK_INT);
}

void take_from_host(RecipeContext *context, const Node *node, const char *name)
{
    Rewrite *rw =
        propose(context, node, "take the values of `%s` from NumPy, which rounds them otherwise",
                brief_text(node));
    Library library = {.rw = rw, .where = node};

    wrap_in_call(rw, node, library_array_name(&library, node, "asarray"));
    replace(rw, node->kids[0], "%s", library_host_name(&library, name));
}

static bool is_narrow_end(const RecipeContext *context, const Node *end)
{
    return may_be_single(end) && !context->options->only_weighs && may_be_array(context, end);
}

static void mend_points(RecipeContext *context, Call call)
{
    bool differs = has_quirk(call, QUIRK_MOVES_POINTS)
                       ? !is_zero(call.array)
                       : is_narrow_end(context, call.array) ||
                             is_narrow_end(context, argument(call, 1, "stop"));

    if (call.id == NP_ARANGE) {
        if (argument(call, 1, "stop") && may_move_points(call.array, argument(call, 2, "step")))
            take_from_host(context, call.node, "arange");
    } else if (!differs) {
        return;
    } else if (argument(call, 4, "retstep")) {
        write_helper_call(context, call.node, "numpy.linspace", "_points_and_step", NULL);
    } else {
        take_from_host(context, call.node, "linspace");
    }
}

static void mend_take(RecipeContext *context, Call call, const char *name)
{
    const char *helper = text_format(context->arena, "_%s", api_name(call.id));
    const Node *indices = argument(call, 1, "indices");
    const Node *axis = argument(call, 2, "axis");
    int64_t along = 0;
    Dim length = {0};

    if (axis && node_integer(tree_of(axis), axis, &along))
        length = axis_length(call.array, along);
    else if (!axis && call.id == NP_TAKE)
        length = shape_size(value_of(call.array).shape);
    if (!indices || context->options->only_weighs ||
        !may_be_out_of_range(context, indices, length) || argument(call, 4, "mode") ||
        is_anothers_method(context, call, helper) || stays_on_host(context, call.array))
        return;
    Rewrite *rw = write_helper_call(context, call.node, name, helper, NULL);
    const char *span = range_of_index(indices).text;
    if (span && !helper_refuses(helper, call.node, call.is_method) &&
        (!call.is_method || is_plain_array(context, call.array)))
        insert_at(rw, call.node, call.node->kids[call.node->count - 1]->outer.end,
                  text_format(context->arena, ", span=%s", span));
}

static void mend_cupy_call(RecipeContext *context, Call call, const char *name)
{
    const Node *kind = argument(call, 2, "kind");

    if (has_quirk(call, QUIRK_WRAPS_INDICES))
        mend_take(context, call, name);
    else if (has_quirk(call, QUIRK_LOSES_SMALL_TERMS))
        take_from_host(context, call.node, api_name(call.id));
    else if (call.id == UFUNC_AT && text_equal(name, "numpy.subtract.at"))
        write_helper_call(context, call.node, name, "_subtract_at", NULL);
    else if (call.id == UFUNC_AT && !text_equal(name, "numpy.add.at") &&
             !likely_has_dtype(call.array, DT_COMPLEX))
        write_helper_call(context, call.node, name, "_extreme_at",
                          api_name(text_starts_with(name, "numpy.max") ? NP_MAXIMUM : NP_MINIMUM));
    else if (has_quirk(call, QUIRK_ONLY_STABLE) && node_is(kind, N_STRING) &&
             !is_text(kind, "stable") && !stays_on_host(context, call.array))
        ask_for_stable_sort(context, call.node, kind);
}

static void mend_cupynumeric_call(RecipeContext *context, Call call, const char *name)
{
    if (has_quirk(call, QUIRK_NEEDS_GPU))
        write_helper_call(context, call.node, name, "_transform", name + strlen("numpy."));
    else if (call.is_method && call.id == NP_ASTYPE)
        keep_copy(context, call);
    else if (has_quirk(call, QUIRK_SHARES_NUMBERS))
        unshare_number(context, call);
    else if (call.is_method && call.id == NP_TRANSPOSE)
        bracket_axes(context, call);
    /* In place, it gives the array new memory, which its views and its base do not share. */
    else if (call.id == ARRAY_SORT) {
        if (!helper_refuses("_sort", call.node, 1) &&
            (may_be_array(context, call.array) ||
             (!context->options->only_weighs && may_reach_target(context, call.array))))
            write_helper_call(context, call.node, name, "_sort", NULL);
    } else if (has_quirk(call, QUIRK_HIDES_SECOND_NAN))
        put_number_last(context, call);
    else if (api_row(call.id)->traits & FN_SORTS && call.id != ARRAY_PARTITION)
        sort_a_copy(context, call);
    else if (has_quirk(call, QUIRK_COPIES))
        watch_copy(context, call.node, call.array, call.id);
}

static void mend_divmod(RecipeContext *context, const Node *call)
{
    if (call->count == 3 && call_positional_count(call) == 2 && step_of(call) &&
        (is_likely_on_target(context, call->kids[1]) ||
         is_likely_on_target(context, call->kids[2]) ||
         (!context->options->only_weighs &&
          may_be_unseen_values(port_locations(context, call), call->kids[1]))))
        write_helper_call(context, call, "divmod", "_divmod", NULL);
}

/* `np.maximum.reduce` is as good as `np.max`. */
static void mend_ufunc_reduction(RecipeContext *context, const Node *call)
{
    const Node *function = call->kids[0], *array = call_argument(call, 0, NULL);
    const char *name = text_equal(function->name, "reduce") ? qualified_name(function) : NULL;
    Target target = context->options->target;

    if (!text_starts_with(name, "numpy.") || !array || !step_of(call) || is_compiled(call))
        return;
    Substitute substitute = substitute_for(context->arena, name + strlen("numpy."));
    if (quirks_of(target, api_in("numpy", substitute.leading)->id) & QUIRK_HIDES_NAN &&
        may_have_nan(array) && !stays_on_host(context, array) && !is_host_name(target, function))
        write_helper_call(context, call, name, substitute.helper, substitute.leading);
}

void mend_call_difference(RecipeContext *context, const Node *node)
{
    const Node *doubt, *receiver = method_receiver(node);
    const char *name = table_name(node->kids[0], &doubt);
    const Api *row = receiver ? api_method(node->kids[0]->name, NULL) : api_function(name);
    Target target = context->options->target;
    const Node *first =
        receiver ? receiver
                 : call_argument(node, 0, row->id ? api_parameter(context->arena, row, 0) : NULL);
    Call call = {node, first, receiver != NULL, row->id, target};

    if (row_of(node)->id == PY_DIVMOD || text_equal(name, "numpy.divmod"))
        mend_divmod(context, node);
    if (row_of(node)->id == PY_POW)
        mend_pow(context, node);
    mend_ufunc_reduction(context, node);
    if (!row->id || !text_starts_with(name, receiver ? "numpy.ndarray." : "numpy.") || !first ||
        call_has_splat(node) || !step_of(node) || is_host_name(target, node->kids[0]) ||
        is_compiled(node) ||
        (target == TARGET_CUPY && row->id == UFUNC_AT && check_scatter(context, node)) ||
        use_helper(context, call, name))
        return;
    if (has_quirk(call, QUIRK_MOVES_POINTS | QUIRK_WIDENS_POINTS))
        mend_points(context, call);
    else if (target == TARGET_CUPY)
        mend_cupy_call(context, call, name);
    else
        mend_cupynumeric_call(context, call, name);
}
