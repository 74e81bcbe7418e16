/* NumPy's functions that compute: on elements, over arrays, and products. */
#include "recipes/compile/kernel.h"

enum { MAX_DECIMALS = 15 };

static const Type NOTHING = {.form = T_NOTHING};

Type deduce_operand(Kernel *self, const Node *call, size_t place)
{
    const Node *argument = argument_at(self, call, place);

    if (!argument)
        return reject_call(self, call);
    if (place || !note_of(self, call)->has_receiver)
        deduce_expression(self, argument);
    Type type =
        as_array_of(self, argument, row_of(call)->dtype == TO_QUOTIENT && !place ? DT_FLOAT64 : 0);
    return type.form == T_NUMBER || type.form == T_ARRAY ? type
                                                         : reject_operand(self, call, argument);
}

/* Infers the first `count` arguments, and gives the dtype that they promote to; or 0. */
static Dtypes deduce_operands(Kernel *self, const Node *call, size_t first, size_t count)
{
    Dtypes dtypes = 0;

    for (size_t i = first; i < count; i++) {
        Type type = deduce_operand(self, call, i);
        if (type.form == T_NOTHING)
            return 0;
        dtypes = i == first ? type.dtypes : promoted_kinds(dtypes, type.dtypes);
    }
    return dtype_strong(dtypes & DT_PYTHON_BOOL ? (dtypes & ~DT_PYTHON_BOOL) | DT_BOOL : dtypes);
}

static Operator operator_of(FunctionId id)
{
    static const FunctionId UFUNCS[OP_COUNT] = {
        [OP_ADD] = NP_ADD,       [OP_SUBTRACT] = NP_SUBTRACT,         [OP_MULTIPLY] = NP_MULTIPLY,
        [OP_DIVIDE] = NP_DIVIDE, [OP_FLOOR_DIVIDE] = NP_FLOOR_DIVIDE, [OP_MODULO] = NP_REMAINDER,
        [OP_POWER] = NP_POWER,
    };

    for (Operator op = OP_ADD; op < OP_COUNT; op++)
        if (UFUNCS[op] == id)
            return op;
    return OP_NONE;
}

static Type deduce_ufunc(Kernel *self, const Node *call, const Api *row)
{
    int64_t exponent;

    if (!bind_arguments(self, call, NULL, row->inputs == 1 ? "x" : "x1 x2"))
        return NOTHING;
    Dtypes common = deduce_operands(self, call, 0, (size_t)row->inputs);
    if (!common)
        return NOTHING;
    /* NumPy 2.1 changed what the roundings give for integers. */
    bool is_whole = common & (DT_INTEGER | DT_BOOL),
         keeps_integers = operator_of(row->id) || row->id == NP_SQUARE;
    Dtypes dtypes = row->dtype == TO_DOUBLE && keeps_integers ? common
                    : row->dtype == TO_DOUBLE && (row->inputs == 2 && row->id != NP_FMOD)
                        ? dtype_inexact(common)
                    : row->dtype == TO_DOUBLE ? (is_whole ? 0 : common)
                                              : dtype_by_rule(row->dtype, common);
    bool takes_complex = keeps_integers || row->dtype != TO_PROMOTED;
    if (!dtypes || (common & DT_BOOL && row->dtype != TO_BOOL) ||
        (common & DT_COMPLEX && !takes_complex) ||
        (row->id == NP_POWER && dtypes & DT_INTEGER &&
         !(node_integer(tree_of(call), argument_at(self, call, 1), &exponent) && exponent >= 0)))
        return reject_call(self, call);
    /* Numba would take a small integer through single precision. */
    if (common & DT_NARROW & DT_INTEGER && dtypes & DT_FLOAT)
        return reject_call(self, call);
    set_form(self, call, "$%s({+})", api_name(row->id));
    self->rounds_differently |= !(row->traits & FN_EXACT) || common & DT_COMPLEX;
    return elementwise_type(self, call, note_of(self, call)->arguments, dtypes);
}

static Type deduce_clip(Kernel *self, const Node *call, const Node *receiver, const Api *row)
{
    if (!bind_arguments(self, call, receiver,
                        text_slice(self->arena, row->parameters, strcspn(row->parameters, "|"))))
        return NOTHING;
    Dtypes dtypes = deduce_operands(self, call, 0, 3);
    if (dtypes & (DT_COMPLEX | DT_BOOL))
        return reject_call(self, call);
    set_form(self, call, "$minimum($maximum({0}, {1}), {2})");
    return dtypes ? elementwise_type(self, call, note_of(self, call)->arguments, dtypes) : NOTHING;
}

static Type select_number(Kernel *self, const Node *call)
{
    Dtypes dtype = deduce_operands(self, call, 1, 3);
    Type result = number_type(dtype, 0);

    if (!dtype)
        return NOTHING;
    if ((dtype != DT_INT64 && dtype != DT_FLOAT64) ||
        type_at(self, argument_at(self, call, 1)).rank ||
        type_at(self, argument_at(self, call, 2)).rank)
        return reject_call(self, call);
    convert_node(self, argument_at(self, call, 1), result);
    convert_node(self, argument_at(self, call, 2), result);
    set_form(self, call, "&either({+})");
    result.is_boxed = true;
    return result;
}

static Type deduce_where(Kernel *self, const Node *call, const Node *receiver, FunctionId id)
{
    bool selects = id == NP_WHERE && call->count == 4;

    if (!bind_arguments(self, call, receiver, selects ? "condition x y" : "a"))
        return NOTHING;
    Type test = deduce_operand(self, call, 0),
         places[] = {array_type(DT_INT64, 1), array_type(DT_INT64, 1)};
    if (selects && test.form == T_NUMBER)
        return select_number(self, call);
    if (test.form != T_ARRAY || (!selects && test.rank > 2))
        return reject_operand(self, call, argument_at(self, call, 0));
    set_form(self, call, "$%s({+})", api_name(id));
    if (!selects)
        return tuple_type(self->arena, places, (size_t)test.rank);
    Dtypes dtypes = deduce_operands(self, call, 1, 3);
    return dtypes ? elementwise_type(self, call, note_of(self, call)->arguments, dtypes) : NOTHING;
}

Type deduce_decimals(Kernel *self, const Node *call, const Node *digits, bool is_numpys)
{
    Type type = type_at(self, argument_at(self, call, 0));
    int64_t places;

    if (!node_integer(tree_of(call), digits, &places) || places < 0 || places > MAX_DECIMALS ||
        type.dtypes & ~(DT_WEAK_FLOAT | DT_FLOAT64) || type.is_boxed ||
        (!is_numpys && is_ambiguous(type)))
        return reject_call(self, call);
    if (!is_numpys && type.dtypes == DT_WEAK_FLOAT) {
        set_form(self, call, "&rounded({0}, 1e%d)", (int)places);
        return type;
    }
    set_form(self, call, "($rint(&%s(({0}) * 1e%d, -1e300, 1e300)) / 1e%d)",
             type.rank ? "all_ranged" : "ranged", (int)places, (int)places);
    note_of(self, call)->arguments.count = 1;
    return elementwise_type(self, call, note_of(self, call)->arguments, DT_FLOAT64);
}

static Type deduce_rounding(Kernel *self, const Node *call, const Node *receiver)
{
    if (!bind_arguments(self, call, receiver, "a decimals"))
        return NOTHING;
    Type type = deduce_operand(self, call, 0);
    if (type.form == T_NOTHING || type.dtypes & ~DT_FRACTIONAL)
        return type.form ? reject_operand(self, call, argument_at(self, call, 0)) : type;
    if (argument_at(self, call, 1))
        return deduce_decimals(self, call, argument_at(self, call, 1), true);
    set_form(self, call, "$rint({0})");
    note_of(self, call)->arguments.count = 1;
    return elementwise_type(self, call, note_of(self, call)->arguments, dtype_strong(type.dtypes));
}

static Type deduce_closeness(Kernel *self, const Node *call, FunctionId id)
{
    const Dtypes real = DT_WEAK_INT | DT_INT64 | DT_WEAK_FLOAT | DT_FLOAT64;
    const char *tolerances[] = {"1e-05", "1e-08"};
    Type operands[4] = {NOTHING, NOTHING, NOTHING, NOTHING};

    if (!bind_arguments(self, call, NULL, id == NP_ARRAY_EQUAL ? "a1 a2" : "a b rtol atol"))
        return NOTHING;
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        if (i >= 2 && !argument_at(self, call, i))
            continue;
        if (!(operands[i] = deduce_operand(self, call, i)).form)
            return NOTHING;
        if (operands[i].dtypes & ~real || (i >= 2 && operands[i].rank))
            return reject_operand(self, call, argument_at(self, call, i));
        if (i >= 2)
            tolerances[i - 2] = i == 2 ? "{2}" : "{3}";
    }
    int rank = operands[0].rank > operands[1].rank ? operands[0].rank : operands[1].rank;
    if (id == NP_ARRAY_EQUAL && (!rank || operands[0].rank != operands[1].rank))
        return reject_call(self, call);
    if (id == NP_ARRAY_EQUAL)
        set_form(self, call, "&same_arrays({0}, {1})");
    else
        set_form(self, call, "&close({0}, ({1}) * 1.0, %s, %s)%s", tolerances[0], tolerances[1],
                 id == NP_ALLCLOSE && rank ? ".all()" : "");
    if (id != NP_ISCLOSE)
        return number_type(DT_PYTHON_BOOL, 1);
    Type result = array_type(DT_BOOL, rank);
    result.is_strided = result.is_turned = operands[0].is_turned || operands[1].is_turned;
    return result;
}

static Type deduce_search(Kernel *self, const Node *call, const Node *receiver, FunctionId id)
{
    if (!bind_arguments(self, call, receiver, id == NP_ARGSORT ? "a" : "a v side"))
        return NOTHING;
    Dtypes dtype = deduce_operands(self, call, 0, id == NP_ARGSORT ? 1 : 2);
    if (!dtype)
        return NOTHING;
    const Node *value = argument_at(self, call, 1), *side = argument_at(self, call, 2);
    Type array = type_at(self, argument_at(self, call, 0));
    if (array.rank != 1 || array.dtypes & ~(DT_INT64 | DT_FLOAT64) || dtype & DT_COMPLEX ||
        (value && (type_at(self, value).rank || type_at(self, value).dtypes & DT_NARROW)) ||
        (side && !text_among(text_of(side), "'right' \"right\"")))
        return reject_call(self, call);
    set_form(self, call,
             id == NP_ARGSORT ? "&order({0})"
             : side           ? "&place_in({0}, {1}, True)"
                              : "&place_in({0}, {1}, False)");
    return array_type(DT_INT64, id == NP_ARGSORT);
}

static Type deduce_part_of_complex(Kernel *self, const Node *call, FunctionId id)
{
    if (!bind_arguments(self, call, NULL, "val"))
        return NOTHING;
    Type type = deduce_operand(self, call, 0);
    if (!is_number_of(type, DT_IMAGINARY))
        return reject_operand(self, call, argument_at(self, call, 0));
    set_form(self, call, "({0}).%s", api_name(id));
    return number_type(dtype_real(type.dtypes), 0);
}

static Dtypes reduced_dtype(FunctionId id, Dtypes dtype)
{
    bool is_ordered = !(dtype & (DT_COMPLEX | DT_BOOL)), is_wide = !(dtype & DT_FLOAT32);

    switch (id) {
    case NP_SUM:
    case NP_CUMSUM:
        return is_wide ? dtype_total(dtype) : 0;
    case NP_TRACE:
    case NP_PROD:
        return dtype & (DT_INT64 | DT_FLOAT64) ? dtype : 0;
    case NP_MEAN:
        return is_wide && dtype != DT_UINT64 ? dtype_quotient(dtype) : 0;
    case NP_STD:
    case NP_VAR:
    case NP_MEDIAN:
        return is_wide && is_ordered && (id != NP_MEDIAN || !(dtype & DT_NARROW)) ? DT_FLOAT64 : 0;
    case NP_MAX:
    case NP_MIN:
    case NP_SORT:
        return is_ordered ? dtype : 0;
    case NP_ARGMAX:
    case NP_ARGMIN:
        return is_ordered ? DT_INT64 : 0;
    case LINALG_NORM:
        return dtype & (DT_INT64 | DT_FLOAT64) ? DT_FLOAT64 : 0;
    default:
        return DT_BOOL;
    }
}

static Type reduce_along(Kernel *self, const Node *call, FunctionId id, Type array, Dtypes dtype)
{
    int64_t axis;

    if (!node_integer(tree_of(call), argument_at(self, call, 1), &axis) || axis < -array.rank ||
        axis >= array.rank)
        return reject_call(self, call);
    axis = (axis + array.rank) % array.rank;
    if ((id != NP_SUM && id != NP_MEAN && id != LINALG_NORM) ||
        !(array.dtypes & (DT_FLOAT64 | (id == NP_SUM ? DT_INT64 : 0)))) {
        if (array.rank != 2 || id == LINALG_NORM || id == NP_MEDIAN || dtype & DT_NARROW)
            return reject_call(self, call);
        set_form(self, call, "$array(&some([$%s({i}) for {i} in ({0})%s]))", api_name(id),
                 axis ? "" : ".T");
        return array_type(dtype, 1);
    }
    set_form(self, call,
             id == NP_SUM    ? "$sum({0}, %d)"
             : id == NP_MEAN ? "&mean_along({0}, %d)"
                             : "$sqrt($sum($square({0}), %d))",
             (int)axis);
    Type result = array_type(dtype, array.rank - 1);
    result.is_turned = array.is_turned && result.rank > 1;
    return result;
}

/* Of a vector, by an `ord` other than none. */
static Type deduce_norm(Kernel *self, const Node *call, const Node *order)
{
    Type array = deduce_operand(self, call, 0);
    bool is_largest = text_among(qualified_name(order), "numpy.inf math.inf");
    int64_t power = 0;

    if (!is_largest && !node_integer(tree_of(call), order, &power))
        return reject_call(self, call);
    if (array.rank != 1 || array.dtypes != DT_FLOAT64 || argument_at(self, call, 2) ||
        !(is_largest || power == 1 || power == 2))
        return array.form ? reject_call(self, call) : array;
    set_form(self, call,
             is_largest   ? "$abs({0}).max()"
             : power == 1 ? "$abs({0}).sum()"
                          : "&norm({0})");
    self->rounds_differently |= !is_largest;
    return number_type(DT_FLOAT64, 0);
}

static Type deduce_reduction(Kernel *self, const Node *call, const Node *receiver, FunctionId id)
{
    if (!bind_arguments(self, call, receiver, id == LINALG_NORM ? "x ord axis" : "a axis"))
        return NOTHING;
    Note *note = note_of(self, call);
    if (id == LINALG_NORM && note->arguments.items[1])
        return deduce_norm(self, call, note->arguments.items[1]);
    note->arguments.items[1] = note->arguments.items[note->arguments.count - 1];
    const Node *operand = argument_at(self, call, 0), *axis = argument_at(self, call, 1);
    Type array = deduce_operand(self, call, 0);
    Dtypes dtype = array.form == T_ARRAY ? reduced_dtype(id, array.dtypes) : 0;
    bool keeps_axis = id == NP_CUMSUM || id == NP_SORT;
    if (!dtype || (id == NP_TRACE && (axis || array.rank != 2)) ||
        (keeps_axis && (axis || array.rank > 1)))
        return operand ? reject_operand(self, call, operand) : NOTHING;
    self->rounds_differently |=
        dtype & (DT_FLOAT | DT_COMPLEX) && !keeps_axis && id != NP_MAX && id != NP_MIN;
    if (axis)
        return reduce_along(self, call, id, array, dtype);
    if (array.dtypes & DT_FLOAT && id == NP_MEDIAN)
        wrap_node(self, operand, "&no_nan({})");
    set_form(self, call, id == LINALG_NORM ? "&%s({0})" : "$%s({0})", api_name(id));
    return array_type(dtype, keeps_axis);
}

static Type multiply_arrays(Kernel *self, const Node *node, Type a, Type b)
{
    static const char *const HELPERS[2][2] = {{"vector_dot", "vector_matrix"},
                                              {"matrix_vector", "matrix_matrix"}};
    Dtypes dtype = dtype_promote(a.dtypes, b.dtypes);

    if (a.rank > 2 || b.rank > 2 || ((a.is_matrix || b.is_matrix) && a.rank != b.rank) ||
        !(dtype & (DT_INT64 | DT_FLOAT64 | DT_COMPLEX128)) || (a.dtypes | b.dtypes) & DT_NARROW)
        return reject(self, node, "multiplies %s by %s", type_phrase(self->arena, a),
                      type_phrase(self->arena, b));
    set_form(self, node, "&%s({0}, {1})", HELPERS[a.rank - 1][b.rank - 1]);
    self->rounds_differently = true;
    return array_type(dtype, a.rank + b.rank - 2);
}

Type deduce_product(Kernel *self, const Node *node, const Node *left, const Node *right)
{
    Type a = as_array(self, left), b = as_array(self, right);

    add_argument(self, node, left);
    add_argument(self, node, right);
    if (a.form != T_ARRAY || b.form != T_ARRAY || node->kind == N_UPDATE)
        return reject_operand(self, node, a.form == T_ARRAY ? right : left);
    return multiply_arrays(self, node, a, b);
}

static Type deduce_dot(Kernel *self, const Node *call, const Node *receiver, FunctionId id)
{
    if (!bind_arguments(self, call, receiver, "a b") || !deduce_operands(self, call, 0, 2))
        return NOTHING;
    Type a = type_at(self, argument_at(self, call, 0)),
         b = type_at(self, argument_at(self, call, 1));
    /* Here a number of Python's counts as one of 64 bits. */
    Dtypes dtypes = dtype_promote(dtype_strong(a.dtypes), dtype_strong(b.dtypes));
    if ((a.dtypes | b.dtypes) & (DT_NARROW | DT_TRUTH))
        return reject_call(self, call);
    if (id == NP_DOT && (!a.rank || !b.rank)) {
        /* BLAS may take 0 times anything for 0. */
        set_form(self, call,
                 a.rank || b.rank ? "&no_nan($multiply({0}, {1}))" : "$multiply({0}, {1})");
        return elementwise_type(self, call, note_of(self, call)->arguments, dtypes);
    }
    if (id == NP_OUTER && a.rank == 1 && b.rank == 1) {
        set_form(self, call, "$outer({0}, {1})");
        return array_type(dtypes, 2);
    }
    if (id == NP_CROSS && a.rank == 1 && b.rank == 1) {
        set_form(self, call, "$cross(&covering({0}, 3), &covering({1}, 3))");
        return array_type(dtypes, 1);
    }
    bool is_product = id == NP_DOT || id == NP_MATMUL || (id == NP_INNER && a.rank + b.rank == 2);
    return is_product && a.rank && b.rank ? multiply_arrays(self, call, a, b)
                                          : reject_call(self, call);
}

/* Numba leaves these to SciPy's LAPACK, and raises at a singular matrix or a NaN. */
static Type deduce_linear_algebra(Kernel *self, const Node *call, FunctionId id)
{
    size_t count = id == LINALG_SOLVE ? 2 : 1;

    if (!bind_arguments(self, call, NULL, count == 2 ? "a b" : "a") ||
        !deduce_operands(self, call, 0, count))
        return NOTHING;
    Type matrix = type_at(self, argument_at(self, call, 0)),
         last = type_at(self, argument_at(self, call, count - 1));
    if (matrix.rank != 2 || !last.rank || last.rank > 2 ||
        (matrix.dtypes | last.dtypes) != DT_FLOAT64)
        return reject_call(self, call);
    set_form(self, call,
             id == LINALG_DET ? "$linalg.%s({+})" : "$ascontiguousarray($linalg.%s({+}))",
             api_name(id));
    self->rounds_differently = true;
    return array_type(DT_FLOAT64, id == LINALG_DET ? 0 : last.rank);
}

Type deduce_numpy(Kernel *self, const Node *call, const Node *receiver, const Api *row)
{
    if (api_is_ufunc(row) && is_compilable(row->id) && !receiver)
        return deduce_ufunc(self, call, row);
    switch (row->id) {
    case NP_CLIP:
        return deduce_clip(self, call, receiver, row);
    case NP_WHERE:
    case NP_NONZERO:
        return deduce_where(self, call, receiver, row->id);
    case NP_ROUND:
        return deduce_rounding(self, call, receiver);
    case NP_ISCLOSE:
    case NP_ALLCLOSE:
    case NP_ARRAY_EQUAL:
        return deduce_closeness(self, call, row->id);
    case NP_ARGSORT:
    case NP_SEARCHSORTED:
        return deduce_search(self, call, receiver, row->id);
    case NP_MATRIX:
        return deduce_matrix(self, call);
    case NP_REAL:
    case NP_IMAG:
        return deduce_part_of_complex(self, call, row->id);
    case NP_SUM:
    case NP_CUMSUM:
    case NP_PROD:
    case NP_MEAN:
    case NP_STD:
    case NP_VAR:
    case NP_MEDIAN:
    case NP_MAX:
    case NP_MIN:
    case NP_SORT:
    case NP_ARGMAX:
    case NP_ARGMIN:
    case NP_ANY:
    case NP_ALL:
    case NP_TRACE:
    case LINALG_NORM:
        return deduce_reduction(self, call, receiver, row->id);
    case NP_AVERAGE:
        return deduce_reduction(self, call, receiver, NP_MEAN);
    case NP_DOT:
    case NP_MATMUL:
    case NP_INNER:
    case NP_OUTER:
    case NP_CROSS:
        return deduce_dot(self, call, receiver, row->id);
    case LINALG_SOLVE:
    case LINALG_INV:
    case LINALG_DET:
        return deduce_linear_algebra(self, call, row->id);
    default:
        return deduce_arrangement(self, call, receiver, row);
    }
}
