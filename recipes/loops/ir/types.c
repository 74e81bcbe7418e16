#include "recipes/loops/ir/types.h"

#include <math.h>

enum {
    WHOLE = DT_BOOL | DT_INTEGER | DT_WEAK_INT,
    COMPLEX = DT_COMPLEX | DT_WEAK_COMPLEX,
};

static const double LARGEST_INT64 = 0x1p63, LARGEST_EXACT = 0x1p53;

void type_add(Type *self, Dtypes was, Dtypes now)
{
    vec_each(known, *self)
        if (known->was == was && known->now == now)
            return;
    if (self->count == MAX_PAIRS)
        self->is_unknown = true;
    else
        self->items[self->count++] = (DtypePair){was, now};
}

Type type_single(Dtypes was, Dtypes now)
{
    return (Type){1, {{was, now}}, .size = 0, .range = ANY_NUMBER};
}

bool type_was(Type self, Dtypes dtypes)
{
    vec_each(pair, self)
        if (pair->was & dtypes)
            return true;
    return false;
}

static bool was_python_integer(Type self)
{
    return type_was(self, DT_WEAK_INT);
}

static double size_of(Type self)
{
    return was_python_integer(self) ? self.size : 0;
}

static double larger(double a, double b)
{
    return isnan(a) || a > b ? a : b;
}

static Type derived(Type a, Type b)
{
    return (Type){.is_vague = a.is_vague || b.is_vague,
                  .is_unknown = a.is_unknown || b.is_unknown,
                  .may_be_complex = a.may_be_complex || b.may_be_complex,
                  .size = larger(size_of(a), size_of(b)),
                  .range = !a.count   ? b.range
                           : !b.count ? a.range
                                      : interval_join(a.range, b.range)};
}

static bool is_small(Type self)
{
    return self.is_small || !was_python_integer(self);
}

Type type_union(Type a, Type b)
{
    Type both = derived(a, b);

    both.is_small = is_small(a) && is_small(b);
    vec_each(pair, a)
        type_add(&both, pair->was, pair->now);
    vec_each(pair, b)
        type_add(&both, pair->was, pair->now);
    return both;
}

bool type_may_be(Type self, Dtypes dtypes)
{
    vec_each(pair, self)
        if (pair->now & dtypes)
            return true;
    return false;
}

bool type_is_within(Type self, Dtypes dtypes)
{
    return !type_may_be(self, ~dtypes);
}

bool type_is_exactly(Type value, Type target)
{
    vec_each(pair, value)
        vec_each(other, target)
            if (dtype_strong(pair->now) != dtype_strong(other->now))
                return false;
    return true;
}

/* np.where(test, single, 0.1) has rounded the 0.1, which only `dtype` itself would have done. */
static bool survives_in(DtypePair pair, Dtypes dtype)
{
    bool is_rounded = (pair.was & (DT_WEAK_FLOAT | DT_WEAK_COMPLEX)) && !(pair.now & WIDE);

    return !is_rounded || dtype == pair.now;
}

static Dtypes computed_in(Operator op, Dtypes a, Dtypes b)
{
    Dtypes both = dtype_promote(a, b);

    return op == OP_DIVIDE ? dtype_quotient(both) : both;
}

static double size_after(Operator op, double left, double right)
{
    switch (op) {
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_BIT_OR:
    case OP_BIT_XOR:
    case OP_BIT_AND:
        return left + right;
    case OP_MULTIPLY:
        return left * right;
    case OP_POWER:
        return pow(left, right);
    case OP_LEFT_SHIFT:
        return left * exp2(right);
    case OP_MODULO:
        return right;
    default:
        return left;
    }
}

static void bound_size(Type *self, DtypePair pair)
{
    double limit = pair.now == DT_INT64 ? LARGEST_INT64 : LARGEST_EXACT;

    if (pair.was != DT_WEAK_INT || (pair.now & (WEAK | DT_BOOL)))
        return;
    self->is_wrong |= !(self->size < limit);
}

static void add_result(Type *self, Operator op, DtypePair a, DtypePair b)
{
    Dtypes was = computed_in(op, a.was, b.was), now = computed_in(op, a.now, b.now);
    bool is_bitwise = op >= OP_BIT_AND && op <= OP_BIT_XOR;
    bool agrees = dtype_strong(was) == dtype_strong(now);

    self->is_wrong |= !survives_in(a, now) || !survives_in(b, now);
    /* The loop would raise too, but only if it made a pass. */
    self->is_wrong |= (now & COMPLEX) && (op == OP_FLOOR_DIVIDE || op == OP_MODULO);
    if (op >= OP_LESS) {
        self->is_wrong |= !agrees && !((was & WHOLE) && ((now & WHOLE) || now == DT_FLOAT64));
        self->is_wrong |= (now & COMPLEX) && op < OP_EQUAL;
        type_add(self, was & WEAK ? DT_WEAK_INT : DT_BOOL, DT_BOOL);
    } else if (now == DT_BOOL) {
        self->is_wrong |= !is_bitwise && (was != DT_BOOL || (op != OP_ADD && op != OP_MULTIPLY));
        type_add(self, was == DT_WEAK_INT ? was : DT_BOOL, now);
    } else {
        /* The 0 of `x if ... else 0` adds and multiplies as well when it is 0.0. */
        bool is_exact = was == DT_WEAK_INT && now == DT_FLOAT64 && op <= OP_POWER;
        self->is_wrong |= !agrees && !is_exact;
        bound_size(self, (DtypePair){was, now});
        self->may_be_complex |=
            op == OP_POWER && (a.was & WEAK) && b.was == DT_WEAK_FLOAT && !(now & WEAK);
        type_add(self, was, now);
        /* A float64 is also one of Python's floats, which Python's complex number takes itself. */
        if (a.was == DT_WEAK_COMPLEX && b.was == DT_FLOAT64)
            type_add(self, DT_WEAK_COMPLEX, now);
    }
}

static bool has_overflowed(Type self)
{
    vec_each(pair, self)
        if (pair->was == DT_WEAK_INT && pair->now == DT_INT64 && self.size >= LARGEST_INT64)
            return true;
    return false;
}

Type type_of_operation(Operator op, Type left, Type right)
{
    Type result = derived(left, right);

    result.size = op >= OP_LESS ? 1 : size_after(op, size_of(left), size_of(right));
    vec_each(a, left)
        vec_each(b, right)
            add_result(&result, op, *a, *b);
    /* Python compares and divides its integers exactly, where NumPy first rounds them. */
    bool meets_float =
        op >= OP_LESS && type_may_be(type_union(left, right), DT_FLOAT64 | DT_WEAK_FLOAT);
    bool is_array_work = type_may_be(left, ~WEAK) || type_may_be(right, ~WEAK);
    if ((meets_float || op == OP_DIVIDE) && is_array_work && type_was(left, WEAK) &&
        type_was(right, WEAK))
        result.is_wrong |= !(larger(size_of(left), size_of(right)) <= LARGEST_EXACT);
    /* An int() that may not have fitted. */
    result.is_wrong |= has_overflowed(left) || has_overflowed(right);
    result.is_wrong |= result.may_be_complex && type_may_be(result, COMPLEX);
    return result;
}

Type type_of_sign(Type operand)
{
    Type result = operand;

    result.is_small = false;
    result.size += 1;
    vec_each(pair, operand)
        result.is_wrong |=
            (pair->now & (DT_BOOL | DT_UNSIGNED) || pair->was & (DT_BOOL | DT_UNSIGNED)) &&
            pair->was != pair->now;
    return result;
}

/* `a and b` was whichever of the two decided it. */
Type type_of_truth(Type left, Type right)
{
    Type both = type_union(left, right), result = derived(left, right);

    result.size = 1;
    vec_each(pair, both)
        type_add(&result, pair->was & WEAK ? DT_WEAK_INT : DT_BOOL, DT_BOOL);
    return result;
}

static void add_side(Type *self, Type side, DtypePair pair, Dtypes now)
{
    bool is_narrow = (now & DT_INTEGER) && now != DT_INT64;

    self->is_wrong |=
        !survives_in(pair, now) || (pair.now == DT_WEAK_INT && is_narrow && !side.is_small);
    if (pair.was == DT_WEAK_INT && now == DT_INT64 && side.size >= LARGEST_INT64)
        self->is_wrong = true;
    type_add(self, pair.was, now);
}

Type type_of_selection(Type first, Type second, Dtypes filler)
{
    Type result = derived(first, second);

    result.is_small = is_small(first) && is_small(second);
    vec_each(a, first) {
        if (filler)
            add_side(&result, first, *a, dtype_strong(dtype_promote(a->now, filler)));
        vec_each(b, second) {
            Dtypes now = dtype_strong(dtype_promote(a->now, b->now));
            add_side(&result, first, *a, now);
            add_side(&result, second, *b, now);
        }
    }
    return result;
}

static Dtypes weakened(Dtypes dtype)
{
    if (dtype & WHOLE)
        return DT_WEAK_INT;
    return dtype & COMPLEX ? DT_WEAK_COMPLEX : DT_WEAK_FLOAT;
}

/* Of int(x). A condition keeps a float within this. */
static double largest_of(DtypePair pair)
{
    if (pair.was == DT_WEAK_INT)
        return 1;
    if (pair.was & (DT_BOOL | DT_INT8 | DT_UINT8 | DT_INT16 | DT_UINT16))
        return UINT16_MAX;
    if (pair.was & (DT_INT32 | DT_UINT32))
        return pair.was == DT_INT32 ? -(double)INT32_MIN : UINT32_MAX;
    if (pair.was & (DT_INT64 | DT_UINT64))
        return pair.was == DT_INT64 ? nextafter(LARGEST_INT64, 0) : INFINITY;
    return LARGEST_EXACT;
}

/* Of `math` and of Python's conversions, which take one real number and give another. */
static void add_python_result(Type *self, FunctionKind kind, DtypePair argument, bool on_arrays)
{
    bool is_whole = kind >= F_WHOLE && kind <= F_SUBSCRIPT;
    Dtypes was = is_whole || kind == F_TEST ? DT_WEAK_INT : DT_WEAK_FLOAT;
    Dtypes now = kind == F_TEST ? DT_BOOL : was;

    if (on_arrays) {
        now = kind == F_WHOLE ? argument.now : dtype_strong(now);
        self->is_wrong |= kind == F_WHOLE && !(now & (DT_FLOAT32 | DT_FLOAT64));
        self->is_wrong |= is_whole && argument.now == DT_UINT64;
        self->is_wrong |= (argument.now & COMPLEX) || !survives_in(argument, DT_FLOAT64);
        if (kind == F_DOUBLE || kind == F_OF_DOUBLE)
            self->is_wrong |= dtype_inexact(argument.now) != DT_FLOAT64 ||
                              (kind == F_OF_DOUBLE && (argument.now & WHOLE));
    }
    if (is_whole)
        self->size = larger(self->size, kind == F_INTEGER ? largest_of(argument) : LARGE_COUNT);
    else
        self->size = 1;
    type_add(self, was, now);
}

static Dtypes numpy_result(FunctionKind kind, Dtypes promoted)
{
    switch (kind) {
    case F_INEXACT:
        return dtype_inexact(promoted);
    case F_BOOL:
        return DT_BOOL;
    case F_REAL:
        return dtype_real(dtype_strong(promoted));
    case F_ABS:
    case F_PART:
        return dtype_real(promoted);
    default:
        return dtype_strong(promoted);
    }
}

static Type promoted_arguments(const Type *arguments, size_t count)
{
    Type all = arguments[0];

    for (size_t i = 1; i < count; i++) {
        Type both = derived(all, arguments[i]);
        both.is_wrong = all.is_wrong;
        vec_each(a, all)
            vec_each(b, arguments[i]) {
                Dtypes now = dtype_promote(a->now, b->now);
                both.is_wrong |= !survives_in(*a, now) || !survives_in(*b, now);
                type_add(&both,
                         a->now == DT_BOOL && b->now == DT_BOOL ? DT_BOOL
                                                                : dtype_promote(a->was, b->was),
                         now);
            }
        all = both;
    }
    return all;
}

Type type_of_function(FunctionKind kind, const Type *arguments, size_t count, bool on_arrays)
{
    Type all = promoted_arguments(arguments, count), result = derived(all, all);

    result.is_wrong = all.is_wrong || has_overflowed(all) || (all.may_be_complex && kind >= F_PART);
    vec_each(pair, all) {
        if (kind < F_PART) {
            add_python_result(&result, kind, *pair, on_arrays);
            continue;
        }
        Dtypes was = numpy_result(kind, pair->was), now = numpy_result(kind, pair->now);
        /* These change no value, so a side of a branch may stay narrower than the whole. */
        bool is_exact = (kind == F_ABS || kind == F_PART) &&
                        !(pair->was & (DT_SIGNED | DT_COMPLEX)) && pair->now != DT_BOOL;
        bool is_zero = pair->was == DT_WEAK_INT && pair->now == DT_FLOAT64 && kind != F_OF_FLOAT;
        result.is_wrong |= dtype_strong(was) != dtype_strong(now) && !is_exact && !is_zero;
        result.is_wrong |= kind == F_OF_FLOAT && (now & WHOLE);
        result.is_wrong |=
            kind == F_BOOL && count > 1 && (pair->now & DT_FLOAT) && pair->was != pair->now;
        type_add(&result, was, now);
    }
    return result;
}

static Dtypes reduced(const Api *row, Dtypes dtype)
{
    return dtype_by_rule(row->dtype, dtype_strong(dtype));
}

Type type_of_reduction(Reduction reduction, Type term)
{
    Type result = derived(term, term);
    bool rounds = !(reduction.row->traits & FN_EXACT);

    result.size *= rounds ? reduction.passes : 1;
    vec_each(pair, term) {
        Dtypes now = reduced(reduction.row, pair->now);
        Dtypes was = reduction.is_fold || reduction.keeps_dtype ? pair->was
                                                                : reduced(reduction.row, pair->was);
        if (reduction.is_shared) {
            type_add(&result, was, was);
            continue;
        }
        result.is_wrong |= rounds && !(now & WIDE);
        result.is_wrong |= reduction.keeps_dtype && now != pair->now;
        result.is_wrong |= reduction.is_fold && !rounds && (now & COMPLEX);
        result.is_wrong |= !reduction.is_fold && dtype_strong(was) != now;
        bound_size(&result, (DtypePair){was, now});
        type_add(&result, was, reduction.to_python ? weakened(now) : now);
    }
    return result;
}

static int kind_rank(Dtypes dtype)
{
    if (dtype & WHOLE)
        return dtype == DT_BOOL ? 0 : 1 + !(dtype & DT_UNSIGNED);
    return dtype & COMPLEX ? 4 : 3;
}

static bool can_store(DtypePair value, Dtypes target, bool in_place)
{
    if (!survives_in(value, target) || ((value.now & COMPLEX) && !(target & DT_COMPLEX)))
        return false;
    /* Unlike `a[i] *= 0.5`, `a[:] *= 0.5` will not truncate. */
    if (in_place)
        return kind_rank(value.now) <= kind_rank(target);
    /* A NaN or a number out of range raised, where an array of them is cast in silence. A condition
     * keeps Python's integers and doubles in range. */
    return !(target & DT_INTEGER) || value.was == DT_WEAK_INT ||
           (value.now == DT_FLOAT64 && !(value.was & (DT_INT64 | DT_UINT64))) ||
           dtype_promote(value.now, target) == target;
}

bool type_can_be_stored(Type value, Type target, bool in_place)
{
    vec_each(pair, value)
        vec_each(place, target)
            if (!can_store(*pair, place->now, in_place) ||
                (value.may_be_complex && (place->now & COMPLEX)) || has_overflowed(value))
                return false;
    return true;
}

bool type_keeps_its_kind(Type self)
{
    vec_each(pair, self)
        if (pair->was != pair->now)
            return false;
    return true;
}
