/* Python's builtins, `math`, and the methods of lists. */
#include "recipes/compile/kernel.h"

#include <math.h>
#include <strings.h>

enum { REAL = DT_WHOLE | DT_FRACTIONAL | DT_TRUTH, MAX_ZIPPED = 8 };

static const Type NOTHING = {.form = T_NOTHING};

/* Infers arguments that are all given by place, and makes them the note's. */
static bool deduce_positional(Kernel *self, const Node *call, uint32_t least, uint32_t most)
{
    bool is_typed = true;

    if (!call_keywords_among(call, "") || call->count - 1 < least || call->count - 1 > most) {
        reject_call(self, call);
        return false;
    }
    each_child(argument, call, 1) {
        is_typed &= deduce_expression(self, argument).form != T_NOTHING;
        add_argument(self, call, argument);
    }
    return is_typed;
}

static bool deduce_numbers(Kernel *self, const Node *call, uint32_t least, uint32_t most,
                           Dtypes kinds)
{
    if (!deduce_positional(self, call, least, most))
        return false;
    each_child(argument, call, 1)
        if (!is_number_of(type_at(self, argument), kinds)) {
            reject_operand(self, call, argument);
            return false;
        }
    return true;
}

static double size_of(Type integer)
{
    return integer.dtypes & DT_INT64     ? SAFE_SIZE
           : integer.dtypes & DT_INTEGER ? 0x1p32
                                         : integer.size;
}

static Type deduce_range(Kernel *self, const Node *call)
{
    double size = 0;

    if (!deduce_numbers(self, call, 1, 3, DT_WHOLE & ~DT_UINT64))
        return NOTHING;
    each_child(argument, call, 1) {
        size = fmax(size, size_of(type_at(self, argument)));
        if (type_at(self, argument).dtypes & DT_NARROW)
            wrap_node(self, argument, "$int64({})");
    }
    if (call->count < 4)
        size = fmin(size,
                    fmax(EXACT_SIZE, call->count == 3 ? size_of(type_at(self, call->kids[1])) : 0));
    set_form(self, call, "@range({+})");
    return iterator_type(self->arena, number_type(DT_WEAK_INT, size));
}

static Type deduce_pairs(Kernel *self, const Node *call, bool is_numbered)
{
    Type parts[MAX_ZIPPED] = {number_type(DT_WEAK_INT, LENGTH_SIZE)};
    size_t count = is_numbered;

    if (!call_keywords_among(call, "") || call->count < 2 ||
        call->count > (is_numbered ? 3 : MAX_ZIPPED))
        return reject_call(self, call);
    each_child(argument, call, 1) {
        add_argument(self, call, argument);
        if (is_numbered && count == 2 &&
            is_number_of(deduce_expression(self, argument), DT_WEAK_INT))
            parts[0].size = fmax(EXACT_SIZE, type_at(self, argument).size);
        else if (is_numbered && count == 2)
            return reject_operand(self, call, argument);
        else
            parts[count++] = deduce_items(self, argument);
    }
    set_form(self, call, is_numbered ? "@enumerate({+})" : "@zip({+})");
    return iterator_type(self->arena, tuple_type(self->arena, parts, count));
}

/* itertools.product, which also takes in all of its inputs first. */
Type deduce_combinations(Kernel *self, const Node *call)
{
    Type parts[3];
    size_t count = 0;

    if (!call_keywords_among(call, "") || call->count < 3 || call->count > 1 + COUNT_OF(parts))
        return reject_call(self, call);
    each_child(argument, call, 1) {
        add_argument(self, call, argument);
        parts[count++] = deduce_items(self, argument);
        if (type_at(self, argument).form == T_ITERATOR && !calls(argument, PY_RANGE))
            return reject_operand(self, call, argument);
    }
    set_form(self, call, "&%s({+})", count == 2 ? "pairs" : "triples");
    return iterator_type(self->arena, tuple_type(self->arena, parts, count));
}

static Type deduce_reversed(Kernel *self, const Node *call)
{
    if (!deduce_positional(self, call, 1, 1))
        return NOTHING;
    const Node *source = call->kids[1];
    Type type = type_at(self, source);
    if (type.form == T_ARRAY) {
        set_form(self, call, "{0}[::-1]");
        type.is_strided = true;
        type.rank--;
        return iterator_type(self->arena, type.rank ? type : array_type(type.dtypes, 0));
    }
    if (!calls(source, PY_RANGE) || source->count > 3 || !note_of(self, source)->is_pure)
        return reject_operand(self, call, source);
    set_form(self, source,
             source->count == 2 ? "@range(({0}) - 1, -1, -1)" : "@range(({1}) - 1, ({0}) - 1, -1)");
    set_form(self, call, "{0}");
    type.parts =
        iterator_type(
            self->arena,
            number_type(DT_WEAK_INT, fmax(type.parts[0].size,
                                          size_of(type_at(self, source->kids[source->count - 1])))))
            .parts;
    return type;
}

/* `value` has been inferred, and `rounding` is NumPy's function for it or NULL. */
static Type to_integer(Kernel *self, const Node *call, Type value, const char *rounding)
{
    if (is_number_of(value, DT_WEAK_INT)) {
        set_form(self, call, "({0})");
        return value;
    }
    if (value.dtypes & DT_FRACTIONAL && rounding)
        set_form(self, call, "&whole($%s({0}))", rounding);
    else
        set_form(self, call,
                 value.dtypes & ~(DT_TRUTH | (DT_NARROW & DT_INTEGER & ~DT_UINT64))
                     ? "&whole({0})"
                     : "$int64({0})");
    return number_type(DT_WEAK_INT, value.dtypes & ~DT_TRUTH ? EXACT_SIZE : 1);
}

/* `float("inf")` and the like, as a form; else NULL. */
static const char *named_float(const Node *call)
{
    const char *text =
        call->count == 2 && call->kids[1]->kind == N_STRING ? text_of(call->kids[1]) : "";
    const char *name =
        strlen(text) > 2 ? text_slice(arena_of(call), text + 1, strlen(text) - 2) : "";

    return !strcasecmp(name, "inf")    ? "$inf"
           : !strcasecmp(name, "-inf") ? "(-$inf)"
           : !strcasecmp(name, "nan")  ? "$nan"
                                       : NULL;
}

static Type deduce_conversion(Kernel *self, const Node *call, FunctionId id)
{
    if (id == PY_FLOAT && named_float(call)) {
        set_form(self, call, "%s", named_float(call));
        return number_type(DT_WEAK_FLOAT, 0);
    }
    if (id == PY_ROUND && call->count == 3)
        return deduce_numbers(self, call, 2, 2, REAL)
                   ? deduce_decimals(self, call, call->kids[2], false)
                   : NOTHING;
    if (!deduce_numbers(self, call, 1, id == PY_COMPLEX ? 2 : 1,
                        id == PY_ROUND ? REAL & ~DT_TRUTH : REAL))
        return NOTHING;
    if (id == PY_INT || id == PY_ROUND)
        return to_integer(self, call, type_at(self, call->kids[1]),
                          id == PY_ROUND ? api_name(NP_RINT) : NULL);
    each_child(argument, call, 1)
        if (type_at(self, argument).dtypes & (DT_NARROW | DT_TRUTH) && id != PY_BOOL)
            wrap_node(self, argument, "$float64({})");
    set_form(self, call, "@%s({+})", api_name(id));
    return number_type(id == PY_BOOL    ? DT_PYTHON_BOOL
                       : id == PY_FLOAT ? DT_WEAK_FLOAT
                                        : DT_WEAK_COMPLEX,
                       1);
}

static Type deduce_abs(Kernel *self, const Node *call)
{
    if (!deduce_positional(self, call, 1, 1))
        return NOTHING;
    Type type = type_at(self, call->kids[1]);
    if (type.form == T_ARRAY) {
        set_form(self, call, "$abs({0})");
        return elementwise_type(self, call, note_of(self, call)->arguments,
                                dtype_real(type.dtypes));
    }
    if (type.form != T_NUMBER || type.dtypes & (DT_TRUTH | (DT_NARROW & DT_SIGNED)) ||
        (type.dtypes & DT_IMAGINARY && type.dtypes & ~DT_IMAGINARY))
        return reject_operand(self, call, call->kids[1]);
    set_form(self, call, type.dtypes & DT_WEAK_COMPLEX ? "&finite(@abs({0}))" : "@abs({0})");
    self->rounds_differently |= type.dtypes & DT_IMAGINARY;
    return number_type(dtype_real(type.dtypes), type.size);
}

static Type deduce_extreme(Kernel *self, const Node *call, bool is_max)
{
    const char *helper = is_max ? "largest" : "smallest";
    Type item = NOTHING;

    if (call->count == 3 && call->kids[2]->kind == N_KEYWORD)
        return deduce_best(self, call, is_max);
    if (call->count == 2 && call->kids[1]->kind != N_KEYWORD) {
        item = deduce_items(self, call->kids[1]);
        add_argument(self, call, call->kids[1]);
        if (type_at(self, call->kids[1]).form == T_ITERATOR)
            return reject_operand(self, call, call->kids[1]);
        set_form(self, call, "&%s({0})", helper);
    } else if (deduce_numbers(self, call, 2, UINT32_MAX, REAL)) {
        each_child(argument, call, 1)
            item = join_types(&self->lattice, item, type_at(self, argument));
        each_child(argument, call, 1)
            convert_node(self, argument, item);
        if (is_number_of(item, DT_WEAK_INT | DT_INT64))
            set_form(self, call, is_max ? "@max({+})" : "@min({+})");
        else
            set_form(self, call, "&%s(({+}))", helper);
    }
    bool is_rounded = item.dtypes & DT_FLOAT32 && item.dtypes != DT_FLOAT32;
    return item.form == T_NOTHING || (is_number_of(item, REAL) && !is_rounded)
               ? item
               : reject_call(self, call);
}

static Type deduce_sum(Kernel *self, const Node *call)
{
    if (call->count != 2 || call->kids[1]->kind == N_KEYWORD)
        return reject_call(self, call);
    Type item = deduce_items(self, call->kids[1]);
    add_argument(self, call, call->kids[1]);
    Dtypes kinds = promoted_kinds(DT_WEAK_INT, item.dtypes);
    if (item.form == T_NOTHING)
        return item;
    if (item.form == T_ARRAY && !item.is_matrix && !(item.dtypes & (DT_NARROW | DT_BOOL)) &&
        type_at(self, call->kids[1]).form != T_ITERATOR) {
        Type total = array_type(item.dtypes, item.rank);
        set_form(self, call, "&array_total({0})");
        total.is_strided = total.is_turned = item.is_turned;
        return total;
    }
    if (item.form != T_NUMBER || kinds & DT_NARROW || !dtype_is_single(kinds))
        return reject(self, call, "adds up values of a type that Numba would not keep");
    /* With no items, the sum is the integer 0. */
    if (kinds == DT_WEAK_INT)
        set_form(self, call, "&whole_total({0})");
    else if (type_at(self, call->kids[1]).form == T_ITERATOR)
        return reject_operand(self, call, call->kids[1]);
    else
        set_form(self, call, "&total(&some({0}), 0)");
    self->rounds_differently |= kinds & (DT_WEAK_FLOAT | DT_WEAK_COMPLEX);
    return number_type(kinds, SAFE_SIZE);
}

static Type deduce_quantifier(Kernel *self, const Node *call, FunctionId id)
{
    if (call->count != 2 || call->kids[1]->kind == N_KEYWORD)
        return reject_call(self, call);
    if (deduce_items(self, call->kids[1]).form != T_NUMBER)
        return reject_operand(self, call, call->kids[1]);
    /* It is made in full, which only data that exist keep within bounds. */
    if (call->kids[1]->flags & IS_LAZY)
        each_child(clause, call->kids[1], 1)
            if (clause->kind == N_CLAUSE &&
                (calls(clause->kids[0], PY_RANGE) || node_index(clause) > 1))
                return reject(self, call, "may stop a generator early");
    add_argument(self, call, call->kids[1]);
    set_form(self, call, "&%s_true({0})", api_name(id));
    return number_type(DT_PYTHON_BOOL, 1);
}

static Type deduce_list(Kernel *self, const Node *call)
{
    if (call->count == 1) {
        set_form(self, call, "{e}");
        return list_type(list_made_at(self, call));
    }
    if (call->count != 2 || call->kids[1]->kind == N_KEYWORD)
        return reject_call(self, call);
    const Node *source = call->kids[1];
    Type item = deduce_items(self, source);
    add_argument(self, call, source);
    set_form(self, call, "@list({0})");
    if (type_at(self, source).form == T_LIST)
        return copy_of_list(self, call, type_at(self, source));
    return new_list_of(self, call, item);
}

static Type deduce_length(Kernel *self, const Node *call)
{
    if (!deduce_positional(self, call, 1, 1))
        return NOTHING;
    Type type =
        is_dict(self, call->kids[1]) ? as_keys(self, call->kids[1]) : type_at(self, call->kids[1]);
    if (type.form < T_ARRAY || type.form > T_TEXT)
        return reject_operand(self, call, call->kids[1]);
    if (type.form == T_LIST)
        note_list_read(self, type);
    set_form(self, call, "@len({0})");
    return number_type(DT_WEAK_INT, LENGTH_SIZE);
}

Type deduce_builtin(Kernel *self, const Node *call)
{
    FunctionId id = row_of(call)->id;

    switch (id) {
    case PY_RANGE:
        return api_is_complete(row_of(call)) ? deduce_range(self, call) : reject_call(self, call);
    case PY_ENUMERATE:
    case PY_ZIP:
        return deduce_pairs(self, call, id == PY_ENUMERATE);
    case PY_REVERSED:
        return deduce_reversed(self, call);
    case PY_LEN:
        return deduce_length(self, call);
    case PY_INT:
    case PY_ROUND:
    case PY_FLOAT:
    case PY_COMPLEX:
    case PY_BOOL:
        return deduce_conversion(self, call, id);
    case PY_ABS:
        return deduce_abs(self, call);
    case PY_MAX:
    case PY_MIN:
        return deduce_extreme(self, call, id == PY_MAX);
    case PY_SUM:
        return deduce_sum(self, call);
    case PY_ANY:
    case PY_ALL:
        return deduce_quantifier(self, call, id);
    case PY_POW:
        if (!deduce_numbers(self, call, 2, 2, ~0U))
            return NOTHING;
        note_of(self, call)->arguments.count = 0;
        note_of(self, call)->is_operator = true;
        return deduce_operation(self, call, OP_POWER, call->kids[1], call->kids[2]);
    case PY_MAP:
        return deduce_map(self, call);
    case PY_LIST:
        return deduce_list(self, call);
    default:
        return reject(self, call, "calls `%s`, which compiled code cannot",
                      brief_text(call->kids[0]));
    }
}

/* Numba has the same code behind a function of `math` and its twin, and raises for neither. */
Type deduce_math(Kernel *self, const Node *call)
{
    const Api *row = row_of(call);
    bool is_error_function = row->id == MATH_ERF || row->id == MATH_ERFC;

    if (row->id == MATH_FACTORIAL) {
        set_form(self, call, "&factorial({0})");
        return deduce_numbers(self, call, 1, 1, DT_WEAK_INT | DT_INT64)
                   ? number_type(DT_WEAK_INT, SAFE_SIZE)
                   : NOTHING;
    }
    if (!is_error_function && (!row->twin || !is_compilable(row->twin)))
        return reject(self, call, "calls `%s`, which compiled code cannot",
                      brief_text(call->kids[0]));
    if (!deduce_numbers(self, call, (uint32_t)row->inputs, (uint32_t)row->inputs, REAL))
        return NOTHING;
    if (row->kinds == K_INT)
        return to_integer(self, call, type_at(self, call->kids[1]), api_name(row->twin));
    each_child(argument, call, 1)
        if (storage_of(type_at(self, argument).dtypes) != DT_FLOAT64 && argument->kind != N_INT)
            wrap_node(self, argument, "$float64({})");
        else
            convert_node(self, argument, number_type(DT_WEAK_FLOAT, 0));
    if (is_error_function)
        set_form(self, call, "{m}.%s({+})", api_name(row->id));
    else
        set_form(self, call, row->domain == DOMAIN_ALL ? "$%s({+})" : "&finite($%s({+}))",
                 api_name(row->twin));
    self->rounds_differently |= !(row->traits & FN_EXACT);
    return number_type(row->kinds == K_BOOL ? DT_PYTHON_BOOL : DT_WEAK_FLOAT, 1);
}

Type deduce_extension(Kernel *self, const Node *node, const Node *list, const Node *items)
{
    Type own = type_at(self, list), added = type_at(self, items);

    if (added.form != T_LIST)
        return reject_operand(self, node, items);
    note_list_read(self, added);
    if (items->kind == N_LIST && list_of(added)->item.form != T_LIST)
        add_list_item(&self->lattice, list_of(own), list_of(added)->item);
    else
        put_in_list(self, list_of(own), list_of(added)->item, NULL);
    add_list_item(&self->lattice, list_of(added), list_of(own)->item);
    raise_flag(&self->lattice, &list_of(own)->is_appended);
    self->effects++;
    note_of(self, node)->arguments.count = 0;
    add_argument(self, node, list);
    add_argument(self, node, items);
    set_form(self, node, "{0}.extend({1})");
    return note_of(self, node)->type = (Type){.form = T_NONE};
}

Type deduce_list_method(Kernel *self, const Node *call, const Node *receiver)
{
    Type list = type_at(self, receiver);
    const char *name = call->kids[0]->name;
    bool is_append = text_equal(name, api_name(LIST_APPEND)), is_pop = text_equal(name, "pop");
    bool is_search = text_equal(name, "index"), takes_one = is_append || is_search;

    if (row_of(call)->id == LIST_EXTEND && deduce_positional(self, call, 1, 1))
        return deduce_extension(self, call, receiver, call->kids[1]);
    if (!takes_one && !is_pop && row_of(call)->id != NP_COPY)
        return reject_call(self, call);
    add_argument(self, call, receiver);
    if (!deduce_positional(self, call, takes_one, takes_one || is_pop))
        return NOTHING;
    set_form(self, call, "{0}.%s(%s)", name, call->count > 1 ? "{1}" : "");
    Type given = call->count > 1 ? type_at(self, call->kids[1]) : NOTHING;
    self->effects += is_append || is_pop;
    if (is_append) {
        raise_flag(&self->lattice, &list_of(list)->is_appended);
        put_in_list(self, list_of(list), given, call->kids[1]);
        return (Type){.form = T_NONE};
    }
    note_list_read(self, list);
    Type item = list_of(list)->item;
    if (!is_pop && !is_search)
        return copy_of_list(self, call, list);
    if (item.form != T_NOTHING && call->count > 1 &&
        (is_pop ? !is_number_of(given, DT_WHOLE)
                : item.form != T_NUMBER || !is_stored_alike(item, given)))
        return reject_operand(self, call, call->kids[1]);
    if (is_search)
        return number_type(DT_WEAK_INT, LENGTH_SIZE);
    /* A shadow would have to lose the same item. */
    if (is_ambiguous(list))
        return reject(self, call, "takes from a list whose items are of several kinds");
    raise_flag(&self->lattice, &list_of(list)->is_changed);
    return item;
}
