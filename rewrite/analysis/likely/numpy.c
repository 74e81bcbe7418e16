/* The forms of what NumPy's functions give, by the columns of their rows. */
#include "rewrite/analysis/likely/policy.h"

#include <string.h>

Guess guess_argument(const Node *call, int place, const char *keyword)
{
    const Node *node = api_argument(call, place, keyword);

    return node ? guess_of(node) : guess_form(FORM_UNKNOWN);
}

static Guess by_rule_of(Guess lead, const Node *call, const Api *row)
{
    return guess_refined(lead, interpreted_as(call, row), call);
}

static Guess by_own_rule(Guess lead, const Node *call)
{
    return by_rule_of(lead, call, row_of(call));
}

static bool is_display(const Node *node)
{
    return node_is(node, N_LIST) || node_is(node, N_TUPLE);
}

static Guess stacked(const Node *node, Guess source)
{
    if (source.few && is_display(node)) {
        Guess row = guess_form(FORM_NUMBER);
        each_child(item, node, 0)
            row = guess_join(row, is_display(item) ? guess_converted(item) : guess_of(item));
        return is_data(row) ? guess_array(row.rank ? row.rank + 1 : 0, row.short_axes << 1 | 1, 0)
                            : guess_array(row.form == FORM_ARRAY ? 0 : 1, ALL_AXES, 0);
    }
    if (source.form == FORM_ARRAYS)
        return guess_array(0, source.few, 0);
    return guess_array(0, source.few ? ALL_AXES : 0, 0);
}

Guess guess_converted(const Node *node)
{
    Guess source = node ? guess_of(node) : guess_form(FORM_UNKNOWN);

    if (source.form == FORM_ARRAY || source.form == FORM_NOTHING)
        return source;
    if (source.form == FORM_NUMBER || (source.form == FORM_SCALAR && !source.presumed))
        return guess_array(0, ALL_AXES, 0);
    Guess lead = stacked(node, source);
    if (!source.detail || !source.detail->shape.rank)
        return lead;
    Guess array =
        guess_refined(lead, value_array(source.detail->dtypes, source.detail->shape), node);
    array.is_example = source.is_example;
    return guess_reshaped(array, array.rank, array.short_axes | lead.short_axes);
}

static Guess joined(const Node *call)
{
    const Node *pieces = api_argument(call, 0, NULL);
    bool small = true;

    if (!is_display(pieces)) {
        Guess whole = guess_any_shape(guess_converted(pieces));
        whole.detail = NULL;
        return whole;
    }
    each_child(piece, pieces, 0)
        small &= !is_data(guess_converted(piece));
    Guess result = by_own_rule(guess_array(0, small ? ALL_AXES : 0, 0), call);
    /* A loop may be growing it. */
    result.detail = node_loop(call) ? NULL : result.detail;
    return small || is_data(result) ? result : guess_reshaped(result, result.rank, 0);
}

Guess guess_reduced(const Node *call)
{
    const Node *source = api_argument(call, 0, NULL), *axis = named_argument(call, "axis");
    Guess array = guess_converted(source);

    /* np.prod(size) counts elements. */
    if (array.form != FORM_ARRAY || (row_of(call)->id == NP_PROD && !holds_array(source)))
        return guess_form(array.form == FORM_ARRAY ? FORM_NUMBER : array.form);
    if (source && guess_of(source).form == FORM_FOREIGN)
        return guess_form(FORM_UNKNOWN);
    if ((!axis || axis->kind == N_NONE) && !named_argument(call, "keepdims"))
        return text_equal(callee_of(call)->owner, "numpy.linalg") && array.rank > 2 &&
                       row_of(call)->extent == EXTENT_NUMBER
                   ? guess_any_shape(array)
                   : guess_scalar(array, call);
    Value value = interpreted_as(call, row_of(call)->result == AS_REDUCTION ? row_of(call)
                                                                            : api_row(NP_MEAN));
    if (shape_has_rank(value.shape, 0))
        return guess_scalar(array, call);
    int64_t number;
    if (axis && !named_argument(call, "keepdims") && axis->kind != N_TUPLE &&
        !node_integer(tree_of(call), axis, &number))
        return guess_form(FORM_UNKNOWN);
    return guess_refined(guess_any_shape(array), value, call);
}

Guess guess_elementwise(const Node *call)
{
    Guess result = guess_form(FORM_NOTHING);

    vec_each(operand, callee_of(call)->arguments) {
        Guess guess = guess_of(*operand);
        bool listed = guess.form == FORM_PYTHON || guess.form == FORM_ARRAYS;
        result = guess_combine(result, listed ? guess_converted(*operand) : guess);
    }
    /* Some functions make real numbers of complex ones, which only their own rule can tell. */
    result.dtype = result.dtype & (DT_BOOL | DT_COMPLEX) ? 0 : result.dtype;
    result = by_own_rule(result, call);
    if (row_of(call)->dtype == TO_BOOL)
        result.dtype = DT_BOOL;
    return result;
}

static Guess line(const Node *call)
{
    NodeList ends = callee_of(call)->arguments;

    if (row_of(call)->id != NP_ARANGE) {
        Guess result = by_rule_of(guess_array(1, 0, DT_FLOAT64), call, api_row(NP_LINSPACE));
        result.dtype = result.dtype || named_argument(call, "dtype") ? result.dtype : DT_FLOAT64;
        return result;
    }
    bool few = ends.count && ends.count <= 2 &&
               is_short_span(ends.count == 2 ? ends.items[0] : NULL, ends.items[ends.count - 1]);
    return by_own_rule(guess_array(1, few, 0), call);
}

Guess guess_drawn(const Node *call)
{
    Api row = *row_of(call);
    Guess first = guess_argument(call, callee_of(call)->receiver != NULL, NULL);
    const Node *size = named_argument(call, "size");

    if (row.id == RANDOM_PERMUTATION)
        return guess_array(0, first.few ? ALL_AXES : 0, 0);
    if (call->count == 1)
        return guess_form(FORM_NUMBER);
    bool takes_lengths = row.result == AS_DRAW && api_place(&row, "size") == NO_SUCH_PARAMETER;
    if (takes_lengths || (size && size->kind != N_NONE)) {
        Guess lead = guess_array(0, 0, row.dtype == TO_FLOAT64 ? DT_FLOAT64 : 0);
        row.result = AS_DRAW;
        return row.id ? by_rule_of(lead, call, &row) : lead;
    }
    return is_data(first) && !(row.effects & SHARES) && row.id != RANDOM_MULTIVARIATE_NORMAL
               ? first
               : guess_form(FORM_UNKNOWN);
}

static bool is_short_vector(const Node *call)
{
    const Node *length = named_argument(call, "shape");
    int64_t number;

    return row_of(call)->id != NP_FULL && node_is(length, N_INT) &&
           node_integer(tree_of(call), length, &number) &&
           number <= (node_is(named_argument(call, "dtype"), N_LIST) ? TABLE_LENGTH : SHORT_LENGTH);
}

static Guess derived(const Node *call, const Api *row)
{
    const Node *source = api_argument(call, 0, NULL);
    Guess array = guess_converted(source);

    if (array.form != FORM_ARRAY)
        return array;
    /* These give a number for a number. */
    if (source && guess_of(source).form < FORM_ARRAY &&
        ((row->traits & FN_ELEMENTWISE) || row->id == NP_ASTYPE || row->id == ARRAY_VIEW))
        return guess_of(source);
    bool may_grow = row->id == NP_APPEND || row->id == NP_OUTER || row->id == NP_KRON;
    /* What grows in a loop does not stay small. */
    if (may_grow &&
        (holds_data(api_argument(call, 1, NULL)) || (row->id == NP_APPEND && node_loop(call))))
        array = guess_array(0, 0, 0);
    if (row->result == AS_FLAT)
        array = guess_reshaped(array, 1, !is_data(array));
    else if (row->extent != EXTENT_FIRST &&
             (row->extent || row->result == AS_RESHAPE || row->result == AS_SOME_AXES))
        array = guess_any_shape(array);
    if (may_grow)
        array.detail = NULL;
    if (row->dtype == TO_INDEX || row->dtype == TO_BOOL || (row->traits & FN_TRANSFORMS))
        array.dtype = 0;
    Inference inference = likely_inference(call);
    const Node *dtype = named_argument(call, "dtype");
    Guess result = by_own_rule(array, call);
    /* The rule knows the rank, but not how large the result is. */
    if (!guess_magnitude(result).is_known && result.rank == array.rank)
        result.detail = array.detail;
    result.dtype = dtype ? infer_dtype(&inference, dtype) : result.dtype;
    result.dtype = dtype_is_single(result.dtype) ? result.dtype : 0;
    return result;
}

static Guess contraction(const Node *call)
{
    const char *formula = call->count > 1 ? text_of(call->kids[1]) : "";
    const char *arrow = strstr(formula, "->");

    return arrow && strlen(arrow) > 3 ? guess_array(0, 0, 0) : guess_form(FORM_UNKNOWN);
}

/* Those that no column tells from others. */
static bool is_peculiar(const Node *call, Guess *out)
{
    const Node *first = api_argument(call, 0, NULL);

    switch (row_of(call)->id) {
    case NP_DOT:
    case NP_MATMUL:
    case NP_INNER:
        *out = guess_product(first, api_argument(call, 1, NULL), call);
        return true;
    case NP_EINSUM:
        *out = contraction(call);
        return true;
    case NP_GRADIENT:
        *out = first && guess_of(first).rank == 1 ? guess_of(first) : guess_form(FORM_UNKNOWN);
        return true;
    case LINALG_SOLVE:
        *out = is_data(guess_converted(first)) ? guess_converted(api_argument(call, 1, "b"))
                                               : guess_any_shape(guess_converted(first));
        out->dtype &= ~(DT_INTEGER | DT_BOOL);
        return true;
    case NP_VECTORIZE:
    case NP_POLY1D:
    case NP_DTYPE:
        *out = guess_form(FORM_FOREIGN);
        return true;
    case NP_SHAPE:
    case ARRAY_TOLIST:
        *out = (Guess){.form = FORM_PYTHON, .few = row_of(call)->id == NP_SHAPE};
        return true;
    case ARRAY_ITEM:
        *out = (Guess){.form = FORM_NUMBER, .origin = call};
        return true;
    default:
        return false;
    }
}

static Guess several(const Node *call)
{
    if (row_of(call)->id == NP_MESHGRID || is_data(guess_converted(api_argument(call, 0, NULL))))
        return guess_form(FORM_ARRAYS);
    return guess_form(text_equal(callee_of(call)->owner, "numpy.linalg") ? FORM_UNKNOWN
                                                                         : FORM_PYTHON);
}

Guess guess_array_function(const Node *call)
{
    const Api *row = row_of(call);
    Guess result;

    if (is_peculiar(call, &result))
        return result;
    if (row->result == AS_REDUCTION || row->extent == EXTENT_NUMBER)
        return guess_reduced(call);
    if (((row->traits & FN_SEVERAL) && row->id != LINALG_SLOGDET) ||
        (row->id == NP_WHERE && call->count == 2))
        return several(call);
    if (row->result == AS_ELEMENTS)
        return guess_elementwise(call);
    if (row->traits & FN_CASTS)
        return guess_argument(call, 0, NULL);
    if (row->traits & FN_SPACED)
        return line(call);
    if (row->result == AS_FILLED || row->id == NP_NDARRAY)
        return by_rule_of(guess_array(0, is_short_vector(call) ? ALL_AXES : 0, 0), call,
                          row->result == AS_FILLED ? row : api_row(NP_EMPTY));
    if (row->result == AS_JOIN || row->id == NP_BLOCK)
        return joined(call);
    if (row->result == AS_SQUARE || row->extent == EXTENT_ANY ||
        (row->result == AS_VECTOR && !row->inputs))
        return by_own_rule(guess_array(0, 0, 0), call);
    if (row->extent || row->result == AS_RESHAPE || row->result == AS_FLAT ||
        (row->traits & (FN_CONVERTS | FN_TRANSFORMS)))
        return derived(call, row);
    if ((row->traits & FN_MEASURES) || row->kinds == K_BOOL)
        return (Guess){.form = FORM_NUMBER, .few = row->id == NP_NDIM};
    if (row->traits & FN_SETS_TRAPS)
        return guess_form(FORM_PYTHON);
    return guess_form(row->traits & FN_SUBCLASS ? FORM_FOREIGN : FORM_UNKNOWN);
}

Guess guess_numpy_function(const Node *call)
{
    const Node *dtype = call_argument(call, -1, "dtype");

    if (dtype && text_among(text_of(dtype), "object 'object' \"object\" 'O' \"O\" np.object_"))
        return (Guess){.form = FORM_FOREIGN, .home = home_of_name(call->kids[0])};
    if (is_draw(call))
        return guess_drawn(call);
    if (row_of(call)->traits & FN_MAKES_STREAM)
        return guess_form(FORM_GENERATOR);
    return text_equal(callee_of(call)->owner, "numpy.ma") ? guess_form(FORM_FOREIGN)
                                                          : guess_array_function(call);
}
