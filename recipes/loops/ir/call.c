/* Calls of library functions, and what does the same for a whole array. */
#include "recipes/loops/records/records.h"

#include <string.h>

/* Whether the row's function takes one number from each argument, and how its dtype follows. */
static bool kind_of_function(const Api *row, FunctionKind *out)
{
    static const struct {
        DtypeRule rule;
        FunctionKind kind;
    } BY_DTYPE[] = {{TO_PROMOTED, F_PROMOTED}, {TO_DOUBLE, F_OF_FLOAT}, {TO_QUOTIENT, F_OF_FLOAT},
                    {TO_INEXACT, F_INEXACT},   {TO_REAL, F_REAL},       {TO_BOOL, F_BOOL}};

    if (row->id == PY_FLOAT || row->id == PY_ABS) {
        *out = row->id == PY_ABS ? F_ABS : F_FLOAT;
    } else if (row->id == PY_INT || (row->twin && row->domain == DOMAIN_FINITE)) {
        *out = F_WHOLE;
    } else if (row->twin && row->kinds == K_BOOL) {
        *out = F_TEST;
    } else if (row->twin && row->kinds == K_FLOAT) {
        *out = api_row(row->twin)->dtype == TO_INEXACT ? F_DOUBLE : F_OF_DOUBLE;
    } else {
        for (size_t i = 0; i < COUNT_OF(BY_DTYPE); i++)
            if (row->dtype == BY_DTYPE[i].rule && row->domain) {
                *out = BY_DTYPE[i].kind;
                return api_is_ufunc(row) || row->id == NP_CLIP || row->id == NP_SINC;
            }
        return false;
    }
    return true;
}

static bool reaches_subscript(const Node *root, const Node *node, int depth)
{
    for (; !node_is_statement(node->parent); node = node->parent)
        if (node->parent->kind == N_SUBSCRIPT && node != node->parent->kids[0])
            return true;
    const Symbol *symbol = local_symbol(assignment_target(node->parent));
    for (size_t i = 0; symbol && depth && i < symbol->mentions.count; i++) {
        const Node *read = symbol->mentions.items[i];
        if (read->id > node->last_id && node_contains(root, read) && !(read->flags & IS_STORE) &&
            reaches_subscript(root, read, depth - 1))
            return true;
    }
    return false;
}

/* An int64 cannot hold every whole float, so it is used only where nothing else will do. */
static FunctionKind whole_kind(const Lowering *self, const Node *call, const Expr *result)
{
    if (reaches_subscript(self->helper_depth ? frame_of(call)->node : self->nest->root, call, 2))
        return F_SUBSCRIPT;
    bool widens = calls(call, PY_INT) && result->kids.items[0]->kind == E_ACCESS;
    return widens ? F_INTEGER : F_WHOLE;
}

static Expr *lower_function(Lowering *self, const Node *call, FunctionKind kind)
{
    Expr *result = like_source(self, E_CALL, call);
    const Api *row = result->row = api_of(call);

    each_child(argument, call, 1)
        add_operand(self, result, argument,
                    kind < F_PART   ? lower_scalar(self, argument)
                    : kind == F_ABS ? lower_expression(self, argument)
                                    : lower_as_array(self, argument));
    result->function = kind == F_WHOLE ? whole_kind(self, call, result) : kind;
    result->is_boolean = kind == F_TEST || kind == F_BOOL;
    if (kind != F_FLOAT && kind != F_ABS && !domain_has_every_finite(row->domain))
        note_partial(self, result);
    result->may_warn |= kind == F_WHOLE && varies(result) && self->speculation;
    if (varies(result)) {
        bool has_twin = row->twin && row->id != PY_INT && row->id != PY_ABS;
        result->name = has_twin                      ? api_name(row->twin)
                       : result->function == F_WHOLE ? "trunc"
                                                     : NULL;
        /* A float has two zeros. */
        self->nest->rounds_differently |=
            (kind != F_FLOAT && kind != F_ABS && kind != F_WHOLE && !(row->traits & FN_EXACT)) ||
            (row->traits & FN_EXTREME) || row->id == NP_CLIP || result->function == F_WHOLE;
    }
    if (!result->name)
        is_in_sight(self, call->kids[0]);
    return result;
}

static bool is_never_nan(const Expr *value)
{
    if (value->kind == E_LITERAL)
        return !value->source || !strstr(text_of(value->source), "nan");
    if (value->kind == E_BINARY && value->op <= OP_MULTIPLY) {
        vec_each(kid, value->kids)
            if (!is_never_nan(*kid) || ((*kid)->source && strstr(text_of((*kid)->source), "inf")))
                return false;
        return true;
    }
    return value->kind == E_INDEX || value->kind == E_POSITION;
}

/* Python keeps the first unless the second beats it, so a NaN wins only if it comes first. */
Expr *extreme_of(Lowering *self, bool is_max, Expr *first, Expr *second)
{
    Operator beats = is_max ? OP_GREATER : OP_LESS;

    if ((varies(first) || varies(second)) && !is_never_nan(first) && !is_never_nan(second)) {
        first = name_value(self, first, "first");
        second = name_value(self, second, "second");
        return select_between(self, expr_pair(self->nest, E_COMPARE, beats, second, first), second,
                              first);
    }
    Expr *result = expr_pair(self->nest, E_EXTREME, beats, first, second);
    if (is_never_nan(second))
        result->name = is_max ? "maximum" : "minimum";
    else
        result->name = is_max ? "fmax" : "fmin";
    /* They may pick the other of two zeros. */
    self->nest->rounds_differently |= varies(result);
    return result;
}

/* What all passes share stays as the author wrote it. */
static Expr *as_written(Lowering *self, const Node *node, NodeList slots, ExprList kids,
                        Expr *meaning)
{
    bool has_display = false;

    vec_each(slot, slots)
        has_display |= display_length(self, *slot) > 0;
    if (varies(meaning) || has_display)
        return meaning;
    Expr *kept = like_source(self, E_HELPER, node);
    for (size_t i = 0; i < kids.count && i < slots.count; i++)
        add_operand(self, kept, slots.items[i], kids.items[i]);
    if (node->kind == N_CALL && !callee_of(node)->receiver)
        is_in_sight(self, node->kids[0]);
    kept->definition = meaning;
    kept->axes = meaning->axes;
    kept->firm = meaning->firm;
    return kept;
}

static Expr *lower_extreme(Lowering *self, const Node *call)
{
    ExprList kids = {0};
    Expr *result = NULL;

    each_child(argument, call, 1) {
        Expr *next = lower_scalar(self, argument);
        vec_push(self->arena, &kids, next);
        result = result ? extreme_of(self, calls(call, PY_MAX), result, next) : next;
    }
    return result ? as_written(self, call, callee_of(call)->arguments, kids, result)
                  : unsupported(self, call);
}

Expr *lower_factor(Lowering *self, const Node *node)
{
    return is_input(self, node) ? whole_input(self, node, 1) : lower_as_array(self, node);
}

/* One matrix times the vector of each pass. */
static Expr *matvec(Lowering *self, const Node *node, Expr *first, Expr *second)
{
    bool matrix_leads = inner_rank(first->firm) == 2;
    Expr *matrix = matrix_leads ? first : second, *vector = matrix_leads ? second : first;
    Expr *product =
        expr_pair(self->nest, E_MATVEC, matrix_leads ? OP_MATMUL : OP_NONE, vector, matrix);

    if (matrix->axes != inner_axes(2) || vector->firm != vector->axes || calls(node, NP_INNER))
        return unsupported(self, node);
    product->axes = product->firm = vector->axes;
    demand_a_pass(self);
    product->row = api_row(NP_SUM);
    product->keeps_dtype = true;
    self->nest->rounds_differently |= varies(product);
    return product;
}

Expr *lower_product(Lowering *self, const Node *node, const Node *left, const Node *right)
{
    Expr *first = lower_factor(self, left), *second = lower_factor(self, right);
    int ranks[] = {inner_rank(first->axes), inner_rank(second->axes)};
    Expr *term = expr_pair(self->nest, E_BINARY, OP_MULTIPLY, first, second);
    Node *slots[] = {(Node *)left, (Node *)right};

    /* Only a list on one side of `@` is made an array. */
    if (node->kind == N_BINARY && display_length(self, left) && display_length(self, right))
        return unsupported(self, node);
    if (ranks[0] && ranks[1] && ranks[0] <= 2 && ranks[1] <= 2 && !calls(node, NP_INNER) &&
        (ranks[0] + ranks[1] == 4 ||
         (ranks[0] != ranks[1] && varies(ranks[0] == 2 ? first : second))))
        return matrix_product(self, first, second);
    if (inner_rank(first->firm) + inner_rank(second->firm) == 3)
        return as_written(self, node, (NodeList){.items = slots, .count = 2}, term->kids,
                          matvec(self, node, first, second));
    if (inner_rank(first->firm) != 1 || inner_rank(second->firm) != 1 ||
        inner_rank(term->axes) != 1)
        return unsupported(self, node);
    term->keeps_dtype = true;
    Expr *total = reduce(self, NP_SUM, term, inner_axes(1));
    total->keeps_dtype = true;
    return as_written(self, node, (NodeList){.items = slots, .count = 2}, term->kids, total);
}

static bool is_reduction(const Api *row)
{
    switch (row->id) {
    case PY_SUM:
    case NP_SUM:
    case NP_PROD:
    case NP_MEAN:
    case NP_MEDIAN:
    case NP_STD:
    case NP_VAR:
    case NP_MAX:
    case NP_MIN:
    case NP_ARGMAX:
    case NP_ARGMIN:
    case NP_ANY:
    case NP_ALL:
        return true;
    default:
        return row == api_row(LINALG_NORM);
    }
}

/* `a.flatten()`, where the order of the elements does not matter, is `a`. */
static const Node *unflattened(const Node *node, const Api *reduction)
{
    bool flattens = api_of(node)->result == AS_FLAT && callee_of(node)->arguments.count == 1 &&
                    call_keywords_among(node, "");

    return flattens && reduction->dtype != TO_INDEX && reduction->id != LINALG_NORM
               ? callee_of(node)->arguments.items[0]
               : node;
}

/* Over all that one pass had of it, or over one of its two axes. */
static Expr *lower_reduction(Lowering *self, const Node *call)
{
    const Callee *callee = callee_of(call);
    const Api *row = api_row(calls(call, PY_SUM) ? NP_SUM : callee->api->id);
    const Node *along = call_argument(call, -1, "axis"), *whole = callee->arguments.items[0];
    const Node *source = along || calls(call, PY_SUM) ? whole : unflattened(whole, row);
    Expr *operand = callee->receiver || source != whole ? lower_expression(self, source)
                                                        : lower_as_array(self, source);
    int rank = inner_rank(operand->axes);
    int64_t axis = 0;

    if (!rank || (along ? !node_integer(tree_of(call), along, &axis) || axis < -rank ||
                              axis >= rank || rank > 2 || callee->api != row
                        : rank > 1 && (calls(call, PY_SUM) || row->id == LINALG_NORM ||
                                       row->dtype == TO_INDEX)))
        return unsupported(self, call);
    bool keeps_axis = along && rank == 2;
    /* The axis that is left has to be the last. */
    Expr *turned = keeps_axis && axis % 2 ? transposed(self, operand) : operand;
    Expr *result =
        reduce(self, row->id, turned, turned->axes & INNER_AXES & ~inner_axes(keeps_axis));
    result->keeps_dtype = calls(call, PY_SUM);
    result->is_boolean = row->dtype == TO_BOOL;
    if (keeps_axis || source != whole)
        return result;
    return as_written(self, call, callee->arguments, (ExprList){.items = &operand, .count = 1},
                      result);
}

static Expr *lower_where(Lowering *self, const Node *call)
{
    Expr *choice = expr_new(self->nest, E_SELECT, NULL);

    each_child(argument, call, 1)
        expr_add(self->nest, choice, lower_expression(self, argument));
    choice->name = "where";
    return choice;
}

/* np.array() of a display, or a copy of a row. */
static Expr *lower_copy(Lowering *self, const Node *call, const Node *source)
{
    Expr *array =
        callee_of(call)->receiver ? lower_expression(self, source) : lower_as_array(self, source);

    if (!inner_rank(array->axes) || array->firm != array->axes)
        return unsupported(self, call);
    return may_alias(array) ? copy_of(self, array) : array;
}

static Expr *lower_length(Lowering *self, const Node *call)
{
    if (call->kids[1]->kind == N_NAME && display_length(self, call->kids[1]))
        return position_at(
            self->nest, linear_constant((int64_t)lower_display(self, call->kids[1])->kids.count));
    Expr *row = lower_factor(self, call->kids[1]);

    if (row->kind != E_ACCESS || has_array_index(row))
        return unsupported(self, call);
    vec_each(subscript, row->subscripts) {
        if (subscript->index)
            continue;
        if (!is_whole_slice(subscript))
            break;
        Expr *length = expr_add(self->nest, expr_new(self->nest, E_POSITION, NULL), row);
        length->form = length_of(self->nest, row->input, subscript->axis);
        length->axes = length->firm = 0;
        return length;
    }
    return unsupported(self, call);
}

bool is_fill(const Node *node)
{
    return api_of(node)->result == AS_FILLED && !calls(node, NP_FULL);
}

Expr *lower_filled(Lowering *self, const Node *call)
{
    if (!is_fill(call) || call->count != 2 || !call_keywords_among(call, "") || self->helper_depth)
        return NULL;
    Expr *filled = expr_new(self->nest, E_FILLED, NULL);
    const Node *shape = call->kids[1];
    bool is_tuple = shape->kind == N_TUPLE || shape->kind == N_LIST;
    for (uint32_t i = 0; i < (is_tuple ? shape->count : 1); i++)
        expr_add(self->nest, filled, lower_scalar(self, is_tuple ? shape->kids[i] : shape));
    if (filled->axes || !filled->kids.count || filled->kids.count > 2 || self->scalar_guards)
        return unsupported(self, call);
    vec_each(extent, filled->kids) {
        Subscript whole = {SUB_SLICE, .is_affine = true};
        if (!affine_form(self, *extent, &whole.form))
            return unsupported(self, call);
        vec_push(self->arena, &filled->subscripts, whole);
    }
    filled->name = callee_of(call)->name;
    filled->axes = filled->firm = axes_around(self->loop) | inner_axes((int)filled->kids.count);
    /* A range may have a negative length, which an array may not. */
    demand_a_pass(self);
    return filled;
}

static Expr *lower_library_call(Lowering *self, const Node *call)
{
    size_t count = callee_of(call)->arguments.count;
    Node **arguments = callee_of(call)->arguments.items;

    if (count > 1 && (calls(call, PY_MAX) || calls(call, PY_MIN)))
        return lower_extreme(self, call);
    /* Of numbers it makes an array with no axes, which a field would go on holding. */
    if (count == 3 && calls(call, NP_WHERE) && !self->nest->records)
        return lower_where(self, call);
    if (count == 2 && (api_of(call)->result == AS_PRODUCT || calls(call, NP_INNER)))
        return lower_product(self, call, arguments[0], arguments[1]);
    Expr *of_matrices = lower_matrix_call(self, call);
    if (of_matrices)
        return of_matrices;
    int64_t decimals;
    if (calls(call, NP_ROUND) && !callee_of(call)->receiver &&
        (count == 1 || (count == 2 && node_integer(tree_of(call), arguments[1], &decimals))))
        return lower_function(self, call, F_OF_FLOAT);
    if (count != 1)
        return unsupported(self, call);

    if (calls(call, NP_TRANSPOSE))
        return lower_transposed(self, call, arguments[0]);

    if (calls(call, NP_ARRAY) || calls(call, NP_COPY))
        return lower_copy(self, call, arguments[0]);
    if (calls(call, PY_LEN))
        return lower_length(self, call);
    Expr *filled = lower_filled(self, call);
    return filled ? filled : unsupported(self, call);
}

static bool is_power(const Node *call)
{
    return row_of(call)->id == PY_POW && call->count == 3 && call_keywords_among(call, "");
}

bool may_be_lowered(const Node *call)
{
    return callee_of(call)->api || callee_of(call)->function || row_of(call)->id == NP_NDINDEX ||
           is_power(call) || helper_called(call);
}

static Expr *lower_power(Lowering *self, const Node *call)
{
    Expr *base = lower_scalar(self, call->kids[1]);
    Expr *power =
        expr_pair(self->nest, E_BINARY, OP_POWER, base, lower_scalar(self, call->kids[2]));

    self->nest->rounds_differently |= varies(power);
    note_partial(self, power);
    return power;
}

Expr *lower_call(Lowering *self, const Node *call)
{
    int64_t axis;

    if (function_called(self, call))
        return lower_helper(self, call, 0);
    if (is_power(call))
        return lower_power(self, call);
    if (calls(call, NP_TAKE) && call->count + (callee_of(call)->receiver != NULL) == 4 &&
        named_argument(call, "axis") && named_argument(call, "a") &&
        named_argument(call, "indices") &&
        node_integer(tree_of(call), named_argument(call, "axis"), &axis) && !axis)
        return take_rows(self, call, named_argument(call, "a"), named_argument(call, "indices"));
    Expr *idiom = is_known_draw(call) ? lower_draw(self, call) : lower_special(self, call);
    if (idiom)
        return idiom;
    if ((calls(call, PY_SUM) || calls(call, PY_MAX) || calls(call, PY_MIN)) && call->count == 2 &&
        display_length(self, call->kids[1]))
        return fold_display(self, call);
    if (is_summation(call))
        return lower_summation(self, call);
    if (is_reduction(api_of(call)) && callee_of(call)->arguments.count == 1 &&
        call_keywords_among(call, "axis"))
        return lower_reduction(self, call);
    if (!call_keywords_among(call, ""))
        return unsupported(self, call);
    const Api *row = api_of(call);
    FunctionKind kind;
    if (!callee_of(call)->receiver && (int)call->count - 1 == row->inputs &&
        kind_of_function(row, &kind))
        return lower_function(self, call, kind);
    return lower_library_call(self, call);
}
