/* NumPy's functions that make, convert and rearrange arrays. */
#include "recipes/compile/kernel.h"

enum { INDEX = DT_WEAK_INT | DT_INT64 };

static const Type NOTHING = {.form = T_NOTHING};

int deduce_shape(Kernel *self, const Node *shape)
{
    Type type = deduce_expression(self, shape);
    size_t rank = shape->kind == N_LIST ? shape->count : type.form == T_TUPLE ? type.count : 1;

    if (rank && (shape->kind == N_LIST || type.form == T_TUPLE))
        type = as_uniform_tuple(self, shape);
    if (!is_number_of(type, INDEX)) {
        reject_operand(self, shape, shape);
        return 0;
    }
    return (int)rank;
}

/* 0 after rejecting it. */
static Dtypes dtype_given_by(Kernel *self, const Node *node, Dtypes otherwise)
{
    if (!node)
        return otherwise;
    const char *dotted = qualified_name(node), *text = text_of(node);
    Dtypes dtype = 0;
    if (dotted && text_within(dotted, "numpy builtins"))
        dtype = dtype_named(strrchr(dotted, '.') + 1);
    else if (node->kind == N_STRING && strlen(text) > 2)
        dtype = dtype_named(text_slice(self->arena, text + 1, strlen(text) - 2));
    else if (node->kind == N_ATTRIBUTE && text_equal(node->name, "dtype") &&
             deduce_expression(self, node->kids[0]).form == T_ARRAY &&
             can_drop(self->current, node->kids[0]))
        dtype = type_at(self, node->kids[0]).dtypes;
    return dtype && !(dtype & DT_UNSUPPORTED)
               ? dtype
               : reject(self, node, "has the dtype `%s`", brief_text(node)).dtypes;
}

static const char *dtype_text(Kernel *self, Dtypes dtype)
{
    return text_format(self->arena, "$%s", dtype == DT_BOOL ? "bool_" : dtype_name(dtype));
}

static Type deduce_filled(Kernel *self, const Node *call, const Api *row)
{
    bool is_like = row->result == AS_LIKE,
         has_value = row->id == NP_FULL || row->id == NP_FULL_LIKE;
    const char *parameters = text_format(self->arena, "%s %s dtype", is_like ? "a" : "shape",
                                         has_value ? "fill_value" : "");

    if (!bind_arguments(self, call, NULL, parameters) || !argument_at(self, call, 0))
        return reject_call(self, call);
    Type like = is_like ? deduce_operand(self, call, 0) : NOTHING;
    int rank = is_like ? like.rank : deduce_shape(self, argument_at(self, call, 0));
    Type value = has_value ? deduce_operand(self, call, 1) : number_type(DT_WEAK_FLOAT, 0);
    Dtypes usual = is_like                          ? like.dtypes
                   : value.dtypes == DT_PYTHON_BOOL ? DT_BOOL
                                                    : dtype_strong(value.dtypes);
    Dtypes dtype = dtype_given_by(self, argument_at(self, call, 1 + has_value), usual);
    if (!rank || value.form != T_NUMBER || !dtype_is_single(dtype))
        return (is_like && !like.form) || !value.form ? NOTHING : reject_call(self, call);
    if (has_value)
        require_storable(self, call, argument_at(self, call, 1), value, dtype);
    const char *name = api_name(row->id);
    set_form(self, call, "$%.*s(%s%s%s%s)", (int)strcspn(name, "_"), name,
             is_like ? "({0}).shape" : "{0}", has_value ? ", {1}" : "",
             dtype == DT_FLOAT64 && !has_value ? "" : ", ",
             dtype == DT_FLOAT64 && !has_value ? "" : dtype_text(self, dtype));
    Type result = array_type(dtype, rank);
    result.is_turned = like.is_turned;
    return result;
}

static bool deduce_scalars(Kernel *self, const Node *call, Dtypes *kinds)
{
    NodeList arguments = note_of(self, call)->arguments;

    *kinds = 0;
    vec_each(argument, arguments) {
        if (!*argument)
            continue;
        Type type = deduce_expression(self, *argument);
        if (!is_number_of(type, INDEX | DT_WEAK_FLOAT | DT_FLOAT64)) {
            reject_operand(self, call, *argument);
            return false;
        }
        *kinds = *kinds ? dtype_promote(*kinds, type.dtypes) : type.dtypes;
    }
    *kinds = dtype_strong(*kinds);
    return true;
}

static Type deduce_spaced(Kernel *self, const Node *call, FunctionId id)
{
    Dtypes dtype;

    if (!bind_arguments(self, call, NULL, id == NP_ARANGE ? "start stop step" : "start stop num") ||
        !deduce_scalars(self, call, &dtype))
        return NOTHING;
    const Node *stop = argument_at(self, call, 1), *third = argument_at(self, call, 2);
    if (!argument_at(self, call, 0) || (!stop && (third || id == NP_LINSPACE)))
        return reject_call(self, call);
    if (id == NP_LINSPACE) {
        set_form(self, call, "&spaced(@float({0}), @float({1}), %s)", third ? "{2}" : "50");
        return !third || is_number_of(type_at(self, third), INDEX) ? array_type(DT_FLOAT64, 1)
                                                                   : reject_call(self, call);
    }
    if (dtype == DT_FLOAT64)
        set_form(self, call, "&steps(%s, %s)", stop ? "@float({0}), {1}" : "0.0, {0}",
                 third ? "{2}" : "1.0");
    else
        set_form(self, call, third ? "$arange({0}, {1}, &nonzero_step({2}))" : "$arange({+})");
    return array_type(dtype, 1);
}

static Type deduce_identity(Kernel *self, const Node *call)
{
    Dtypes dtype;

    if (!bind_arguments(self, call, NULL, "N") || !deduce_scalars(self, call, &dtype))
        return NOTHING;
    set_form(self, call, "$eye({0})");
    return dtype == DT_INT64 ? array_type(DT_FLOAT64, 2) : reject_call(self, call);
}

static Type deduce_conversion(Kernel *self, const Node *call, const Node *receiver, FunctionId id)
{
    if (!bind_arguments(self, call, receiver, id == NP_COPY ? "a" : "object dtype"))
        return NOTHING;
    const Node *source = argument_at(self, call, 0);
    if (source && !receiver)
        deduce_expression(self, source);
    bool is_new = source && type_at(self, source).form != T_ARRAY;
    Dtypes asked = dtype_given_by(self, argument_at(self, call, 1), 0);
    Type array = source ? as_array_of(self, source, asked == DT_FLOAT64 ? asked : 0) : NOTHING;
    if (array.form != T_ARRAY)
        return source ? reject_operand(self, call, source) : reject_call(self, call);
    Dtypes dtype = asked ? asked : array.dtypes;
    bool is_cut = dtype & DT_INTEGER && array.dtypes & DT_FLOAT;
    if ((array.dtypes & DT_COMPLEX && dtype != array.dtypes) ||
        (dtype & DT_NARROW & DT_INTEGER && (is_cut || (is_new && asked))))
        return reject_call(self, call);
    if (dtype == array.dtypes && (is_new || id == NP_ASARRAY)) {
        set_form(self, call, "{0}");
        return array;
    }
    if (is_cut)
        wrap_node(self, source, "&all_ranged({}, -(2**52), 2**52)");
    set_form(self, call, dtype == array.dtypes ? "({0}).copy()" : "({0}).astype(%s)",
             dtype_text(self, dtype));
    Type copy = array_type(dtype, array.rank);
    copy.is_turned = array.is_turned && !(receiver && id == NP_COPY);
    copy.is_strided = copy.is_turned;
    return copy;
}

Type deduce_copy(Kernel *self, const Node *call)
{
    if (!bind_arguments(self, call, NULL, "x") || !argument_at(self, call, 0))
        return reject_call(self, call);
    Type type = deduce_expression(self, argument_at(self, call, 0));
    set_form(self, call, "({0}).copy()");
    if (type.form == T_ARRAY) {
        Type copy = array_type(type.dtypes, type.rank);
        copy.is_strided = copy.is_turned = type.is_turned;
        return copy;
    }
    if (type.form == T_LIST)
        note_list_read(self, type);
    return type.form == T_LIST && list_of(type)->item.form <= T_NUMBER
               ? copy_of_list(self, call, type)
               : reject_operand(self, call, argument_at(self, call, 0));
}

static Type deduce_cast(Kernel *self, const Node *call)
{
    Dtypes dtype = dtype_named(strrchr(qualified_name(call->kids[0]), '.') + 1);

    if (!bind_arguments(self, call, NULL, "value"))
        return NOTHING;
    Type value = deduce_operand(self, call, 0);
    if (value.form != T_NUMBER || !dtype || dtype & DT_UNSUPPORTED)
        return value.form ? reject_call(self, call) : value;
    require_storable(self, call, argument_at(self, call, 0), value, dtype);
    set_form(self, call, "%s({0})", dtype_text(self, dtype));
    return number_type(dtype, 0);
}

/* Whether the result is a view depends on the layout, so Numba must know that. */
static Type deduce_reshape(Kernel *self, const Node *call, const Node *receiver, FunctionId id)
{
    bool is_spread = id == NP_RESHAPE && receiver && call->count > 2;
    const char *parameters = is_spread ? "a n m l k" : id == NP_RESHAPE ? "a shape" : "a";

    if (!bind_arguments(self, call, receiver, parameters))
        return NOTHING;
    Type array = deduce_operand(self, call, 0);
    if (array.form != T_ARRAY || (array.is_turned && id != ARRAY_FLATTEN && id != NP_TRANSPOSE))
        return argument_at(self, call, 0) ? reject_operand(self, call, argument_at(self, call, 0))
                                          : NOTHING;
    if (id == NP_TRANSPOSE && !receiver && row_of(call)->id != id &&
        (call->kids[1]->kind == N_KEYWORD || note_of(self, call->kids[1])->wrap))
        return reject_call(self, call);
    if (id == NP_TRANSPOSE) {
        set_form(self, call, "({0}).T");
        array.is_turned = array.rank > 1;
        array.is_strided |= array.is_turned;
        return array;
    }
    if (id == ARRAY_FLATTEN) {
        set_form(self, call, "({0}).flatten()");
        return array_type(array.dtypes, 1);
    }
    array.rank = id == NP_RAVEL ? 1 : is_spread ? (int)call->count - 1 : 0;
    for (uint32_t i = 1; is_spread && i < call->count; i++)
        array.rank *= is_number_of(deduce_expression(self, call->kids[i]), INDEX);
    if (id == NP_RESHAPE && !is_spread && argument_at(self, call, 1))
        array.rank = deduce_shape(self, argument_at(self, call, 1));
    if (!array.rank || array.is_strided)
        return reject_call(self, call);
    set_form(self, call,
             id == NP_RAVEL ? "({0}).ravel()"
             : is_spread    ? "({0}).reshape({-})"
                            : "({0}).reshape({1})");
    return array;
}

static Type deduce_shift(Kernel *self, const Node *call, FunctionId id)
{
    if (!bind_arguments(self, call, NULL, id == NP_ROLL ? "a shift" : "a"))
        return NOTHING;
    const Node *shift = argument_at(self, call, 1);
    Type array = deduce_operand(self, call, 0);
    if (array.rank != 1 || array.dtypes & (DT_NARROW | DT_BOOL) ||
        (id == NP_ROLL && (!shift || !is_number_of(deduce_expression(self, shift), INDEX))))
        return array.form ? reject_call(self, call) : array;
    if (id == NP_FLIP) {
        set_form(self, call, "({0})[::-1]");
        array.is_strided = true;
        return array;
    }
    set_form(self, call, id == NP_ROLL ? "$roll({0}, {1})" : "&differences({0})");
    return array_type(array.dtypes, 1);
}

/* An array's method, or np.fill_diagonal. */
static Type deduce_fill(Kernel *self, const Node *call, const Node *receiver)
{
    if (!bind_arguments(self, call, receiver, receiver ? "a value" : "a val"))
        return NOTHING;
    Type array = receiver                     ? type_at(self, receiver)
                 : argument_at(self, call, 0) ? deduce_expression(self, argument_at(self, call, 0))
                                              : NOTHING;
    Type value = deduce_operand(self, call, 1);
    if (value.form != T_NUMBER || (!receiver && array.rank != 2))
        return value.form && array.form ? reject_call(self, call) : NOTHING;
    require_storable(self, call, argument_at(self, call, 1), value, array.dtypes);
    note_write(self, array);
    set_form(self, call, receiver ? "({0}).fill({1})" : "&diagonal({0}).fill({1})");
    return (Type){.form = T_NONE};
}

static Type deduce_diagonal(Kernel *self, const Node *call, const Node *receiver, FunctionId id)
{
    if (!bind_arguments(self, call, receiver, id == NP_DIAG ? "v" : "a"))
        return NOTHING;
    Type array = deduce_operand(self, call, 0);
    if (array.rank == 1 && id == NP_DIAG) {
        set_form(self, call, "$diag({0})");
        return array_type(array.dtypes, 2);
    }
    if (array.rank != 2)
        return array.form ? reject_call(self, call) : array;
    set_form(self, call, "&diagonal({0})");
    array.rank = 1;
    array.is_turned = false;
    array.is_strided = array.is_fixed = true;
    return array;
}

static Type deduce_extent(Kernel *self, const Node *call, FunctionId id)
{
    if (!bind_arguments(self, call, NULL, "a"))
        return NOTHING;
    Type array = deduce_operand(self, call, 0);
    if (array.form != T_ARRAY)
        return array.form ? reject_call(self, call) : array;
    set_form(self, call, "({0}).%s", api_name(id));
    return id == NP_SIZE ? number_type(DT_WEAK_INT, LENGTH_SIZE) : shape_type(self->arena, array);
}

static Type deduce_listing(Kernel *self, const Node *call, const Node *receiver)
{
    Type array = type_at(self, receiver);
    Type item = number_type(array.dtypes == DT_INT64 ? DT_WEAK_INT : DT_WEAK_FLOAT, EXACT_SIZE);

    if (!bind_arguments(self, call, receiver, "a") || array.rank != 1 ||
        !(array.dtypes & (DT_INT64 | DT_FLOAT64)))
        return reject_call(self, call);
    set_form(self, call,
             array.dtypes == DT_INT64 ? "@list(&all_ranged({0}, -(2**52), 2**52))" : "@list({0})");
    return new_list_of(self, call, item);
}

static Type deduce_indices(Kernel *self, const Node *call)
{
    Type parts[] = {number_type(DT_WEAK_INT, LENGTH_SIZE), number_type(DT_WEAK_INT, LENGTH_SIZE),
                    number_type(DT_WEAK_INT, LENGTH_SIZE)};
    size_t rank = 0;

    each_child(argument, call, 1) {
        rank += argument->kind == N_KEYWORD ? COUNT_OF(parts) + 1
                                            : (size_t)deduce_shape(self, argument);
        add_argument(self, call, argument);
    }
    if (!rank || rank > COUNT_OF(parts) || (call->count > 2 && rank != call->count - 1))
        return reject_call(self, call);
    set_form(self, call, "$ndindex({+})");
    return iterator_type(self->arena, tuple_type(self->arena, parts, rank));
}

Type deduce_arrangement(Kernel *self, const Node *call, const Node *receiver, const Api *row)
{
    if (row->traits & FN_CASTS)
        return deduce_cast(self, call);
    switch (row->id) {
    case NP_ZEROS:
    case NP_ONES:
    case NP_EMPTY:
    case NP_FULL:
    case NP_ZEROS_LIKE:
    case NP_ONES_LIKE:
    case NP_EMPTY_LIKE:
    case NP_FULL_LIKE:
        return deduce_filled(self, call, row);
    case NP_ARANGE:
    case NP_LINSPACE:
        return deduce_spaced(self, call, row->id);
    case NP_EYE:
    case NP_IDENTITY:
        return deduce_identity(self, call);
    case NP_ARRAY:
    case NP_ASARRAY:
    case NP_COPY:
    case NP_ASTYPE:
        return deduce_conversion(self, call, receiver, row->id);
    case NP_RESHAPE:
    case NP_RAVEL:
    case NP_TRANSPOSE:
    case ARRAY_FLATTEN:
        return deduce_reshape(self, call, receiver, row->id);
    case NP_CONCATENATE:
    case NP_HSTACK:
    case NP_VSTACK:
    case NP_COLUMN_STACK:
    case NP_STACK:
    case NP_APPEND:
        return deduce_join(self, call, row->id);
    case NP_DIAG:
    case NP_DIAGONAL:
        return deduce_diagonal(self, call, receiver, row->id);
    case NP_FILL_DIAGONAL:
    case ARRAY_FILL:
        return deduce_fill(self, call, receiver);
    case NP_SHAPE:
    case NP_SIZE:
        return deduce_extent(self, call, row->id);
    case ARRAY_TOLIST:
        return deduce_listing(self, call, receiver);
    case NP_FLIP:
    case NP_ROLL:
    case NP_DIFF:
        return deduce_shift(self, call, row->id);
    case NP_NDINDEX:
        return deduce_indices(self, call);
    default:
        return reject(self, call, "calls `%s`, which compiled code cannot",
                      brief_text(call->kids[0]));
    }
}
