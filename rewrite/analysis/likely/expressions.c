/* The forms of operators, subscripts and displays. */
#include "rewrite/analysis/likely/policy.h"

/* A longer display is a table of data, whose items are not worth going through. */
enum { MOST_ITEMS = 64 };

bool is_single_index(const Node *index)
{
    if (index->kind == N_SLICE || index->kind == N_ELLIPSIS || is_new_axis(index))
        return false;
    Form form = guess_of(index).form;
    /* A lone name may as well be a mask. */
    bool likely = (index->kind == N_BINARY && index->op <= OP_MODULO) || index->parent->count > 2;
    return form == FORM_NUMBER || form == FORM_SCALAR || (form <= FORM_UNKNOWN && likely);
}

/* Indexing with arrays or lists, or with what might be either. */
static Guess gathered(Guess base, const Node *subscript)
{
    bool known = false, small = true;

    each_child(index, subscript, 1) {
        Guess guess = guess_of(index);
        if (is_single_index(index))
            continue;
        known |= guess.form > FORM_UNKNOWN || subscript->count > 2;
        small &= guess.few || (guess.form == FORM_ARRAY && !is_data(guess));
    }
    /* `a[tuple(index)]` may be one element. */
    if (!known || (subscript->count == 2 && subscript->kids[1]->kind != N_LIST &&
                   guess_of(subscript->kids[1]).form == FORM_PYTHON))
        return guess_form(FORM_UNKNOWN);
    small &= base.rank == (int)subscript->count - 1 || !base.rank;
    return guess_refined(guess_reshaped(base, 0, small || !is_data(base) ? ALL_AXES : 0),
                         interpreted(subscript), subscript);
}

static Guess indexed(Guess base, const Node *subscript)
{
    each_child(index, subscript, 1)
        if (index->kind != N_SLICE && index->kind != N_ELLIPSIS && !is_new_axis(index) &&
            !is_single_index(index))
            return gathered(base, subscript);
    Value value = interpreted(subscript);
    if (!shape_has_rank(value.shape, 0))
        return guess_refined(guess_any_shape(base), value, subscript);
    Guess element = guess_scalar(base, subscript);
    element.presumed = !base.rank;
    return element;
}

/* `np.mgrid[0:n, 0:1:50j]`. */
static Guess grid(const Node *node)
{
    Dim dims[MAX_AXES + 1] = {dim_constant(node->count - 1)};
    int rank = node->count > 2;

    each_child(slice, node, 1) {
        if (slice->kind != N_SLICE || !slice->kids[1] || rank >= MAX_AXES)
            return guess_array(0, 0, 0);
        const Node *start = slice->kids[0], *step = slice->kids[2];
        dims[rank++] = (Dim){
            .size = node_is(step, N_IMAGINARY)
                        ? magnitude_of_literal(text_of(step))
                        : magnitude_span(start ? guess_magnitude(guess_of(start)) : magnitude_of(0),
                                         guess_magnitude(guess_of(slice->kids[1])),
                                         step ? guess_magnitude(guess_of(step)) : magnitude_of(1))};
    }
    return guess_refined(guess_array(0, 0, 0),
                         value_array(DT_NUMERIC, shape_make(arena_of(node), rank, dims)), node);
}

static Guess subscript_guess(const Node *node)
{
    Guess base = guess_of(node->kids[0]);
    const Node *index = node->count > 1 ? node->kids[1] : NULL;
    const char *dotted = base.form == FORM_UNKNOWN ? qualified_name(node->kids[0]) : NULL;
    int64_t place;

    if (!index)
        return guess_form(FORM_UNKNOWN);
    if (text_equal(dotted, "numpy.mgrid"))
        return grid(node);
    if (text_equal(dotted, "numpy.c_"))
        return guess_array(0, 0, 0);
    /* A field of a record is an array. */
    if (base.form == FORM_ARRAY)
        return index->kind == N_STRING ? guess_form(FORM_UNKNOWN) : indexed(base, node);
    if (base.form == FORM_SCALAR)
        return index->kind == N_SLICE ? guess_array(0, 0, 0) : base;
    if (base.form == FORM_FOREIGN || base.form == FORM_NOTHING)
        return base;
    if (index->kind == N_SLICE && base.form > FORM_ARRAY)
        return (Guess){.form = base.form, .few = base.few};
    if (node_integer(tree_of(node), index, &place) && place >= 0 && place < MAX_AXES)
        return guess_part(node->kids[0], (uint32_t)place);
    return base.form == FORM_ARRAYS || base.few ? guess_item(node->kids[0])
                                                : guess_form(FORM_UNKNOWN);
}

static Guess display_guess(const Node *node)
{
    Guess result = {.form = node->count ? FORM_ARRAYS : FORM_PYTHON,
                    .few = node->count && node->count <= TABLE_LENGTH};
    Dim lengths[TABLE_LENGTH];
    bool is_shape = result.few;

    for (uint32_t i = 0; i < node->count && i < TABLE_LENGTH; i++) {
        result.form = holds_data(node->kids[i]) ? result.form : FORM_PYTHON;
        is_shape &= node->kids[i]->kind != N_STARRED;
        lengths[i] = likely_value(node->kids[i]).number;
    }
    /* An empty list is there to be appended to. */
    Value value = node->count && node->count <= MOST_ITEMS ? interpreted(node) : value_unknown();
    /* Whatever its items are, it may be given as a shape. */
    if (is_shape)
        value.items = shape_make(arena_of(node), (int)node->count, lengths);
    return guess_refined(result, value, node);
}

static Guess binary_guess(const Node *node)
{
    Guess left = guess_of(node->kids[0]), right = guess_of(node->kids[1]);
    bool listed = left.form == FORM_PYTHON || right.form == FORM_PYTHON;

    /* A sparse matrix times an array is an array. */
    if (node->op == OP_MATMUL)
        return left.form == FORM_FOREIGN && right.form == FORM_ARRAY
                   ? right
                   : guess_product(node->kids[0], node->kids[1], node);
    if (node->op == OP_MODULO && node->kids[0]->kind == N_STRING)
        return left;
    Guess result = guess_combine(left, right);
    if (listed && left.form != FORM_ARRAY && right.form != FORM_ARRAY &&
        (node->op == OP_ADD || node->op == OP_MULTIPLY))
        result = (Guess){.form = FORM_PYTHON, .few = left.few && right.few};
    /* A handful is still one with another added, but not when it is a power. */
    result.few &= node->op != OP_POWER && node->op != OP_LEFT_SHIFT;
    return result.form > FORM_UNKNOWN ? guess_refined(result, interpreted(node), node) : result;
}

static Guess comparison_guess(const Node *node)
{
    Guess result = guess_form(FORM_NOTHING);

    if (node->op >= OP_IN)
        return guess_form(FORM_NUMBER);
    each_child(operand, node, 0) {
        Guess guess = guess_of(operand);
        if (guess.form == FORM_PYTHON)
            return guess_form(FORM_NUMBER);
        result = guess_combine(result, guess);
    }
    result = guess_refined(result, result.form == FORM_ARRAY ? interpreted(node) : value_unknown(),
                           node);
    result.dtype = DT_BOOL;
    result.few = result.presumed = false;
    return result;
}

static Guess number_guess(const Node *literal)
{
    Value value = interpreted(literal);

    return guess_refined((Guess){.form = FORM_NUMBER, .few = value.number.size.is_few}, value,
                         literal);
}

static Guess unary_guess(const Node *node)
{
    Guess operand = guess_of(node->kids[0]);

    return operand.form == FORM_NUMBER ? guess_refined(operand, interpreted(node), node) : operand;
}

Guess guess_expression(const Node *node)
{
    switch (node->kind) {
    case N_INT:
    case N_FLOAT:
    case N_IMAGINARY:
    case N_TRUE:
    case N_FALSE:
        return number_guess(node);
    case N_NONE:
        return guess_form(FORM_NOTHING);
    case N_STRING:
    case N_MAPPING:
        return (Guess){.form = FORM_PYTHON, .few = node->kind == N_STRING || node->count};
    case N_COMPREHENSION:
        return (Guess){.form = holds_data(node->kids[0]) ? FORM_ARRAYS : FORM_PYTHON,
                       .few = has_few_items(node->kids[1]->kids[0])};
    case N_TUPLE:
    case N_LIST:
        return node->flags & IS_STORE ? guess_form(FORM_UNKNOWN) : display_guess(node);
    case N_NAME:
        return node->flags & IS_STORE ? guess_binding(node) : guess_name(node);
    case N_ATTRIBUTE:
        return guess_attribute(node);
    case N_SUBSCRIPT:
        return subscript_guess(node);
    case N_CALL:
        return guess_with_items(guess_call(node), node);
    case N_BINARY:
        return guess_with_items(binary_guess(node), node);
    case N_COMPARE:
        return guess_with_items(comparison_guess(node), node);
    case N_UNARY:
        return unary_guess(node);
    case N_WALRUS:
        return guess_of(node->kids[0]);
    case N_NOT:
        return (Guess){.form = FORM_NUMBER, .origin = guess_of(node->kids[0]).origin};
    case N_LOGICAL:
    case N_CHOICE:
        return guess_join(guess_of(node->kids[0]), guess_of(node->kids[node->count - 1]));
    default:
        return guess_form(FORM_UNKNOWN);
    }
}
