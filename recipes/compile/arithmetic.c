/* Operators. Numba has 64-bit integers where Python's have no limit, gives NaN where Python raises,
 * and widens numbers that NumPy keeps narrow. */
#include "recipes/compile/kernel.h"

#include <math.h>

enum { SMALL_STEP = 4 };

typedef struct {
    const Node *node, *left, *right;
    Operator op;
    Type a, b;
} Operation;

static Dtypes as_arithmetic(Dtypes kind, Dtypes other)
{
    return kind != DT_PYTHON_BOOL ? kind : other & DT_PYTHON ? DT_WEAK_INT : DT_BOOL;
}

Dtypes promoted_kinds(Dtypes a, Dtypes b)
{
    Dtypes result = 0;

    for (Dtypes as = a; as; as &= as - 1)
        for (Dtypes bs = b; bs; bs &= bs - 1)
            result |=
                dtype_promote(as_arithmetic(as & -as, bs & -bs), as_arithmetic(bs & -bs, as & -as));
    return result;
}

void require_exact(Kernel *self, const Node *node)
{
    Type type = type_at(self, node);

    if (is_number_of(type, DT_WHOLE | DT_TRUTH) &&
        (type.size > EXACT_SIZE || type.dtypes & DT_INT64))
        wrap_node(self, node, "&exact({})");
}

static bool is_bitwise(Operator op)
{
    return op >= OP_BIT_AND && op <= OP_RIGHT_SHIFT;
}

static Type reject_operation(Kernel *self, const Operation *it)
{
    return reject(self, it->node, "applies `%s` to %s and %s", operator_text(it->op),
                  type_phrase(self->arena, it->a), type_phrase(self->arena, it->b));
}

static bool literal_of(const Node *node, int64_t *value)
{
    return node_integer(tree_of(node), node, value);
}

/* Has a number take the precision of what it meets. */
static void narrow_operand(Kernel *self, const Node *node, Dtypes dtype)
{
    Type type = type_at(self, node);

    if (type.form != T_NUMBER || type.dtypes == dtype)
        return;
    if (type.dtypes & DT_WEAK_INT && dtype & DT_INTEGER)
        require_storable(self, node, node, type, dtype);
    wrap_node(self, node, "$%s({})", dtype_name(dtype));
}

Type elementwise_type(Kernel *self, const Node *node, NodeList operands, Dtypes dtypes)
{
    Type result = {.form = T_NOTHING};
    int rank = 0;
    bool is_turned = false;

    vec_each(operand, operands) {
        Type type = type_at(self, *operand);
        if (type.form != T_NUMBER && type.form != T_ARRAY)
            return reject_operand(self, node, *operand);
        rank = type.rank > rank ? type.rank : rank;
        is_turned |= type.is_turned;
    }
    if ((dtypes & DT_NARROW) && (dtypes != DT_FLOAT32))
        return reject(self, node, "has `%s`, which Numba would compute with more bits",
                      brief_text(node));
    if (rank && !dtype_is_single(dtypes))
        return reject(self, node, "has `%s`, whose dtype may vary", brief_text(node));
    if (dtypes == DT_FLOAT32)
        vec_each(operand, operands)
            narrow_operand(self, *operand, dtypes);
    result = rank ? array_type(dtypes, rank) : number_type(dtypes, 0);
    result.is_strided = result.is_turned = is_turned && rank > 1;
    return result;
}

static double size_of_result(const Operation *it)
{
    double a = it->a.size, b = it->b.size;
    int64_t value;

    switch (it->op) {
    case OP_ADD:
    case OP_SUBTRACT:
        return fmin(a, b) <= SMALL_STEP && fmax(a, b) >= EXACT_SIZE ? fmax(a, b) : a + b;
    case OP_MULTIPLY:
        return a * b;
    case OP_MODULO:
        return b;
    case OP_FLOOR_DIVIDE:
    case OP_RIGHT_SHIFT:
        return a;
    case OP_POWER:
        return literal_of(it->right, &value) && value >= 0 ? pow(a, b) : INFINITY;
    case OP_LEFT_SHIFT:
        return literal_of(it->right, &value) && value >= 0 ? a * exp2(b) : INFINITY;
    case OP_BIT_AND:
        return literal_of(it->right, &value) && value >= 0 ? b : fmin(2 * fmax(a, b), SAFE_SIZE);
    default:
        return fmin(2 * fmax(a, b), SAFE_SIZE);
    }
}

/* For a result that may be one of Python's integers. Gives its bound. */
static double check_size(Kernel *self, const Operation *it, Dtypes dtypes)
{
    static const char *const CHECKED[OP_COUNT] = {
        [OP_ADD] = "&plus({0}, {1})",
        [OP_SUBTRACT] = "&minus({0}, {1})",
        [OP_MULTIPLY] = "&times({0}, {1})",
        [OP_POWER] = "&power({0}, {1})",
        [OP_LEFT_SHIFT] = "&times({0}, &power(2, {1}))",
    };
    double size = size_of_result(it);

    if (dtypes & (DT_FRACTIONAL | DT_IMAGINARY)) {
        if (size > EXACT_SIZE)
            set_form(self, it->node, "&ranged({}, -(2.0**52), 2.0**52)");
        return fmin(size, EXACT_SIZE);
    }
    if (size <= SAFE_SIZE || !CHECKED[it->op])
        return size;
    set_form(self, it->node, "%s", CHECKED[it->op]);
    return SAFE_SIZE;
}

/* Python's integers give a float for a negative exponent, and NumPy's an error. */
static Dtypes check_power(Kernel *self, const Operation *it, Dtypes dtypes)
{
    int64_t exponent;
    bool is_literal = literal_of(it->right, &exponent);

    self->rounds_differently |= dtypes & (DT_FRACTIONAL | DT_IMAGINARY);
    if (is_literal && exponent < 0 && !may_be_number_of(it->a, DT_INTEGER | DT_BOOL)) {
        convert_node(self, it->left, number_type(it->a.dtypes | DT_WEAK_FLOAT, 0));
        dtypes = dtype_quotient(dtypes);
    } else if (dtypes & DT_WHOLE && !(is_literal && exponent >= 0)) {
        if (dtypes & ~(DT_WEAK_INT | DT_INT64))
            return reject_operation(self, it).dtypes;
        set_form(self, it->node, "&power({0}, {1})");
    }
    if (dtypes & (DT_WEAK_FLOAT | DT_WEAK_COMPLEX))
        set_form(self, it->node, "&finite({})");
    return dtypes;
}

static Type narrow_result(Kernel *self, const Operation *it, Dtypes dtypes)
{
    if (!dtype_is_single(dtypes) || it->op == OP_LEFT_SHIFT || it->op == OP_RIGHT_SHIFT ||
        (it->op == OP_POWER && note_of(self, it->node)->form))
        return reject(self, it->node, "has `%s`, whose precision may vary", brief_text(it->node));
    narrow_operand(self, it->left, dtypes);
    narrow_operand(self, it->right, dtypes);
    set_form(self, it->node, "$%s({})", dtype_name(dtypes));
    return number_type(dtypes, 0);
}

static Type operate_on_numbers(Kernel *self, const Operation *it)
{
    Dtypes both = it->a.dtypes | it->b.dtypes, dtypes = promoted_kinds(it->a.dtypes, it->b.dtypes);

    if (is_bitwise(it->op) && both & (DT_FRACTIONAL | DT_IMAGINARY))
        return reject_operation(self, it);
    if (is_bitwise(it->op) && it->op <= OP_BIT_XOR && it->a.dtypes & it->b.dtypes & DT_PYTHON_BOOL)
        return both & ~DT_TRUTH ? reject_operation(self, it)
                                : number_type((dtypes & DT_BOOL) | DT_PYTHON_BOOL, 1);
    if ((dtypes & DT_BOOL && !(it->op >= OP_BIT_AND && it->op <= OP_BIT_XOR)) ||
        (both & DT_IMAGINARY && (it->op == OP_MODULO || it->op == OP_FLOOR_DIVIDE)))
        return reject_operation(self, it);
    if (it->op == OP_DIVIDE && dtypes & DT_WEAK_INT) {
        require_exact(self, it->left);
        require_exact(self, it->right);
    }
    dtypes = it->op == OP_DIVIDE  ? dtype_quotient(dtypes)
             : it->op == OP_POWER ? check_power(self, it, dtypes)
                                  : dtypes;
    self->rounds_differently |= dtypes & DT_IMAGINARY;
    if (dtypes & DT_NARROW)
        return narrow_result(self, it, dtypes);
    /* Beside a wide number, Numba would keep single precision for some of these. */
    each_child(operand, it->node, 0)
        if (may_be_number_of(type_at(self, operand), DT_FLOAT32 | DT_UINT64))
            wrap_node(self, operand, "@float({})");
    if (it->op == OP_LEFT_SHIFT || it->op == OP_RIGHT_SHIFT)
        wrap_node(self, it->right,
                  it->right->kind == N_INT && it->b.size < 63 ? "{}" : "&ranged({}, 0, 62)");
    return number_type(dtypes, dtypes & DT_WEAK_INT ? check_size(self, it, dtypes) : 0);
}

static Type operate_on_arrays(Kernel *self, Operation *it)
{
    int64_t exponent;

    it->a = as_array(self, it->left);
    it->b = as_array(self, it->right);
    Dtypes dtypes = promoted_kinds(it->a.dtypes, it->b.dtypes);
    bool is_whole_power = it->op == OP_POWER && dtypes & DT_INTEGER;
    if ((is_whole_power && !(literal_of(it->right, &exponent) && exponent >= 0)) ||
        (dtypes & DT_BOOL && !is_bitwise(it->op)) || it->op >= OP_LEFT_SHIFT ||
        (is_bitwise(it->op) && dtypes & (DT_FLOAT | DT_COMPLEX)))
        return reject_operation(self, it);
    /* That is np.dot, which may take 0 times anything for 0. */
    if (it->op == OP_MULTIPLY && (it->a.is_matrix || it->b.is_matrix))
        set_form(self, it->node, "&no_nan({})");
    self->rounds_differently |= it->op == OP_POWER || dtypes & DT_COMPLEX;
    return elementwise_type(self, it->node, note_of(self, it->node)->arguments,
                            it->op == OP_DIVIDE ? dtype_quotient(dtypes) : dtypes);
}

static Type operate_on_lists(Kernel *self, const Operation *it)
{
    Type list = it->a.form == T_LIST ? it->a : it->b, other = it->a.form == T_LIST ? it->b : it->a;

    if (it->op == OP_ADD && other.form == T_LIST)
        copy_of_list(self, it->node, other);
    else if (it->op != OP_MULTIPLY || !is_number_of(other, DT_WEAK_INT | DT_INT64))
        return reject_operation(self, it);
    return copy_of_list(self, it->node, list);
}

Type deduce_operation(Kernel *self, const Node *node, Operator op, const Node *left,
                      const Node *right)
{
    Operation it = {node, left, right, op, type_at(self, left), type_at(self, right)};

    if (it.a.form == T_NOTHING || it.b.form == T_NOTHING)
        return (Type){.form = T_NOTHING};
    if (op == OP_MATMUL || (op == OP_MULTIPLY && is_matrix_product(it.a, it.b)))
        return deduce_product(self, node, left, right);
    add_argument(self, node, left);
    add_argument(self, node, right);
    if (it.a.form == T_ARRAY || it.b.form == T_ARRAY)
        return operate_on_arrays(self, &it);
    if (it.a.form == T_LIST || it.b.form == T_LIST)
        return operate_on_lists(self, &it);
    return it.a.form == T_NUMBER && it.b.form == T_NUMBER ? operate_on_numbers(self, &it)
                                                          : reject_operation(self, &it);
}

Type deduce_unary(Kernel *self, const Node *node)
{
    const Node *operand = node->kids[0];
    Type type = deduce_expression(self, operand);
    Dtypes allowed = node->op != OP_INVERT    ? ~(unsigned)DT_TRUTH
                     : type.dtypes == DT_BOOL ? DT_BOOL
                                              : DT_WHOLE;

    add_argument(self, node, operand);
    if ((type.form != T_NUMBER && type.form != T_ARRAY) || type.dtypes & ~allowed)
        return reject_operand(self, node, operand);
    if (type.form == T_ARRAY)
        return elementwise_type(self, node, note_of(self, node)->arguments, type.dtypes);
    if (type.dtypes & DT_NARROW & DT_INTEGER) {
        if (!dtype_is_single(type.dtypes))
            return reject_operand(self, node, operand);
        set_form(self, node, "$%s({})", dtype_name(type.dtypes));
    }
    return number_type(type.dtypes, type.size + (node->op == OP_INVERT));
}

/* A variable that starts as None has no other value until its flag is set. */
static bool test_flag(Kernel *self, const Node *node, const Node *operand, bool is_equal)
{
    Note *note = note_of(self, operand);
    Place *place = note->variable ? note->variable->place : NULL;

    if (!note->is_flagged || !place || place->entry.form != T_NONE)
        return false;
    place->is_checked = true;
    note_of(self, node)->variable = note->variable;
    set_form(self, node, is_equal ? "(not {f})" : "{f}");
    return true;
}

static Type compare_with_none(Kernel *self, const Node *node, const Node *operand)
{
    bool is_equal = node->op == OP_IS || node->op == OP_EQUAL;
    Note *note = note_of(self, operand);
    Form form = note->type.form;

    if (node->op == OP_IN || node->op == OP_NOT_IN || node->op < OP_EQUAL || !note->is_pure ||
        (node->op <= OP_NOT_EQUAL && (form == T_ARRAY || form == T_OBJECT || form == T_MEMBER)))
        return reject_operand(self, node, operand);
    if (!test_flag(self, node, operand, is_equal) && form != T_NOTHING) {
        if (!can_drop(self->current, operand))
            return reject_operand(self, node, operand);
        note_of(self, node)->settled = (form == T_NONE) == is_equal ? YES : NO;
        set_form(self, node, (form == T_NONE) == is_equal ? "True" : "False");
    }
    return number_type(DT_PYTHON_BOOL, 1);
}

/* Python takes a NaN for equal to itself in a list or tuple, if it is the very same object. */
bool is_compared_plainly(Type type)
{
    for (size_t i = 0; i < type.count; i++)
        if (!is_compared_plainly(type.parts[i]))
            return false;
    return type.form == T_TEXT || is_number_of(type, DT_WHOLE & ~DT_UINT64) ||
           (type.form == T_TUPLE && type.count);
}

static Type test_membership(Kernel *self, const Node *node)
{
    const Node *items = node->kids[1];
    Type value = type_at(self, node->kids[0]), item = type_at(self, items);

    if (is_dict(self, items))
        return deduce_key_test(self, node);
    if (item.form == T_TEXT && value.form == T_TEXT)
        return number_type(DT_PYTHON_BOOL, 1);
    if (item.form == T_LIST)
        note_list_read(self, item);
    item = item.form == T_TUPLE || items->kind == N_LIST ? as_uniform_tuple(self, items)
           : item.form == T_LIST                         ? list_of(item)->item
                                                         : reject_operand(self, node, items);
    if (!(is_compared_plainly(value) && is_stored_alike(value, item)) && item.form != T_NOTHING)
        return reject_operand(self, node, node->kids[0]);
    return number_type(DT_PYTHON_BOOL, 1);
}

/* Gives the kinds of the result, or 0. */
static Dtypes compare_numbers(Kernel *self, const Node *node, const Node *left, const Node *right)
{
    Type a = type_at(self, left), b = type_at(self, right);
    Dtypes common = promoted_kinds(a.dtypes, b.dtypes);
    bool is_equality = node->count == 2 && (node->op == OP_EQUAL || node->op == OP_NOT_EQUAL);

    if ((common & DT_IMAGINARY && !is_equality) || (a.dtypes | b.dtypes) & DT_UINT64 ||
        (common & DT_FLOAT32 && (common != DT_FLOAT32 || node->count > 2)))
        return 0;
    if (common == DT_FLOAT32) {
        narrow_operand(self, left, common);
        narrow_operand(self, right, common);
    }
    if (common & DT_WEAK_FLOAT)
        each_child(operand, node, 0)
            if (type_at(self, operand).size > EXACT_SIZE && (operand == left || operand == right))
                require_exact(self, operand);
    return (a.dtypes & DT_PYTHON && b.dtypes & DT_PYTHON ? DT_PYTHON_BOOL : 0) |
           ((a.dtypes | b.dtypes) & ~DT_PYTHON ? DT_BOOL : 0);
}

static bool is_chain_of_orders(const Node *node)
{
    for (uint32_t i = 1; i < node->count; i++) {
        Span gap = {node->kids[i - 1]->outer.end, node->kids[i]->outer.start};
        if (!strpbrk(tree_text(tree_of(node), gap), "<>="))
            return false;
    }
    return true;
}

static Type compare_others(Kernel *self, const Node *node, Type a, Type b)
{
    bool is_identity = node->op == OP_IS || node->op == OP_IS_NOT;
    bool is_equality = node->op == OP_EQUAL || node->op == OP_NOT_EQUAL;

    if (a.form == T_MEMBER && is_identity && types_equal(a, b) && !a.place->is_field) {
        set_form(self, node, node->op == OP_IS ? "({0} == {1})" : "({0} != {1})");
    } else if (is_equality && can_be_letter(self, node->kids[0]) &&
               can_be_letter(self, node->kids[1])) {
        as_letter(self, node->kids[0]);
        as_letter(self, node->kids[1]);
    } else if (a.form == T_LIST && b.form == T_LIST && is_equality) {
        note_list_read(self, a);
        note_list_read(self, b);
        Type left = list_of(a)->item, right = list_of(b)->item;
        if (left.form && right.form && !(is_compared_plainly(left) && is_stored_alike(left, right)))
            return reject_operand(self, node, node->kids[0]);
    } else if (is_identity || a.form == T_NUMBER || !is_compared_plainly(a) ||
               !is_stored_alike(a, b) || (a.form == T_TUPLE && !is_equality)) {
        return reject_operand(self, node, node->kids[a.form == T_NUMBER]);
    }
    return number_type(DT_PYTHON_BOOL, 1);
}

Type deduce_comparison(Kernel *self, const Node *node)
{
    Dtypes dtypes = 0;
    bool has_array = false, has_other = false, has_nothing = false;

    each_child(operand, node, 0) {
        Form form = deduce_expression(self, operand).form;
        add_argument(self, node, operand);
        has_array |= form == T_ARRAY;
        has_other |= form != T_ARRAY && form != T_NUMBER;
        has_nothing |= form == T_NOTHING;
    }
    if (node->count == 2 && node->kids[1]->kind == N_NONE)
        return compare_with_none(self, node, node->kids[0]);
    if (node->count == 2 && type_at(self, node->kids[0]).form == T_NONE &&
        can_drop(self->current, node->kids[0]))
        return compare_with_none(self, node, node->kids[1]);
    if (has_nothing)
        return (Type){.form = T_NOTHING};
    if (node->count == 2 && (node->op == OP_IN || node->op == OP_NOT_IN))
        return test_membership(self, node);
    if (node->count == 2 && has_other)
        return compare_others(self, node, type_at(self, node->kids[0]),
                              type_at(self, node->kids[1]));
    for (uint32_t i = 1; i < node->count; i++) {
        Dtypes own = has_other || !is_chain_of_orders(node) || (has_array && node->count > 2)
                         ? 0
                         : compare_numbers(self, node, node->kids[i - 1], node->kids[i]);
        if (!own)
            return reject(self, node, "has a comparison that Numba may make otherwise");
        dtypes |= own;
    }
    return has_array ? elementwise_type(self, node, note_of(self, node)->arguments, DT_BOOL)
                     : number_type(dtypes, 1);
}
