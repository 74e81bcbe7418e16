#include "recipes/compile/types.h"

#include <math.h>

enum { MAX_NESTING = 6 };

Type number_type(Dtypes dtypes, double size)
{
    if (dtypes & DT_UNSUPPORTED)
        return (Type){.form = T_MIXED};
    size = dtypes & DT_WEAK_INT ? fmin(size, FULL_SIZE) : (dtypes & DT_PYTHON_BOOL) != 0;
    return (Type){.form = dtypes ? T_NUMBER : T_NOTHING, dtypes, size};
}

Type array_type(Dtypes dtype, int rank)
{
    if (!dtype_is_single(dtype) || (dtype & (DT_UNSUPPORTED | DT_PYTHON)))
        return (Type){.form = T_MIXED};
    return (Type){rank ? T_ARRAY : T_NUMBER, dtype, .rank = rank};
}

Type tuple_type(Arena *arena, const Type *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (parts[i].form == T_NOTHING || parts[i].form == T_MIXED)
            return parts[i];
    return (Type){.form = T_TUPLE,
                  .parts = count ? arena_copy(arena, parts, count * sizeof(Type)) : NULL,
                  .count = count};
}

Type shape_type(Arena *arena, Type array)
{
    Type *lengths = arena_array(arena, Type, (size_t)array.rank);

    for (int axis = 0; axis < array.rank; axis++)
        lengths[axis] = number_type(DT_WEAK_INT, LENGTH_SIZE);
    return tuple_type(arena, lengths, (size_t)array.rank);
}

Type iterator_type(Arena *arena, Type item)
{
    return (Type){.form = T_ITERATOR, .parts = arena_copy(arena, &item, sizeof item), .count = 1};
}

Type list_type(List *list)
{
    return (Type){.form = T_LIST, .list = list};
}

List *list_of(Type self)
{
    List *list = self.list;

    while (list->parent)
        list = list->parent;
    return list;
}

bool is_changed_list(const List *list)
{
    return list->is_changed || list->is_appended;
}

bool is_static_type(Type self)
{
    return self.form >= T_NONE && self.form <= T_STREAM;
}

bool is_number_of(Type self, Dtypes dtypes)
{
    return self.form == T_NUMBER && !(self.dtypes & ~dtypes);
}

bool may_be_number_of(Type self, Dtypes dtypes)
{
    return self.form == T_NUMBER && (self.dtypes & dtypes);
}

bool is_ambiguous(Type self)
{
    if (self.form == T_LIST)
        return is_ambiguous(list_of(self)->item);
    for (size_t i = 0; self.form != T_FUNCTION && i < self.count; i++)
        if (is_ambiguous(self.parts[i]))
            return true;
    return self.form == T_NUMBER && !dtype_is_single(self.dtypes);
}

bool holds_form(Type self, Form form)
{
    for (size_t i = 0; i < self.count; i++)
        if (holds_form(self.parts[i], form))
            return true;
    return self.form == form || (self.form == T_LIST && holds_form(list_of(self)->item, form));
}

uint64_t origins_of(Type self)
{
    uint64_t origins = self.form == T_LIST ? origins_of(list_of(self)->item) : self.origins;

    for (size_t i = 0; i < self.count; i++)
        origins |= origins_of(self.parts[i]);
    return origins;
}

Type as_foreign(Arena *arena, Type self)
{
    self.is_foreign = self.form == T_ARRAY;
    if (self.form != T_TUPLE)
        return self;
    Type *parts = arena_array(arena, Type, self.count);
    for (size_t i = 0; i < self.count; i++)
        parts[i] = as_foreign(arena, self.parts[i]);
    self.parts = parts;
    return self;
}

Dtypes storage_of(Dtypes dtypes)
{
    if (dtype_is_single(dtypes) && (dtypes & DT_NARROW))
        return dtypes;
    if (dtypes & DT_IMAGINARY)
        return DT_COMPLEX128;
    return dtypes & DT_FRACTIONAL ? DT_FLOAT64 : dtypes & DT_WHOLE ? DT_INT64 : DT_BOOL;
}

bool is_stored_alike(Type a, Type b)
{
    if (a.form != b.form || a.count != b.count || a.rank != b.rank)
        return false;
    for (size_t i = 0; i < a.count; i++)
        if (!is_stored_alike(a.parts[i], b.parts[i]))
            return false;
    return storage_of(a.dtypes) == storage_of(b.dtypes);
}

bool is_always_stored_as(Type self, Type wanted)
{
    bool holds = is_stored_alike(self, wanted);

    for (size_t i = 0; holds && i < self.count; i++)
        holds = is_always_stored_as(self.parts[i], wanted.parts[i]);
    for (Dtypes kinds = self.dtypes; kinds; kinds &= kinds - 1)
        holds &= storage_of(kinds & -kinds) == storage_of(wanted.dtypes);
    return holds;
}

bool types_equal(Type a, Type b)
{
    if (a.form != b.form || a.dtypes != b.dtypes || a.size != b.size || a.rank != b.rank ||
        a.is_strided != b.is_strided || a.is_turned != b.is_turned ||
        a.is_foreign != b.is_foreign || a.is_boxed != b.is_boxed || a.is_fixed != b.is_fixed ||
        a.is_matrix != b.is_matrix || a.is_letter != b.is_letter || a.origins != b.origins ||
        a.count != b.count || a.place != b.place || a.function != b.function)
        return false;
    for (size_t i = 0; i < a.count; i++)
        if (!types_equal(a.parts[i], b.parts[i]))
            return false;
    return a.form != T_LIST || list_of(a) == list_of(b);
}

void raise_flag(Lattice *lattice, bool *flag)
{
    lattice->has_grown |= !*flag;
    *flag = true;
}

static bool reaches(Type self, const List *list, int depth)
{
    for (size_t i = 0; i < self.count; i++)
        if (reaches(self.parts[i], list, depth + 1))
            return true;
    return depth > MAX_NESTING ||
           (self.form == T_LIST &&
            (list_of(self) == list || reaches(list_of(self)->item, list, depth + 1)));
}

void add_list_item(Lattice *lattice, List *list, Type item)
{
    Type old = list->item;

    if (is_static_type(item) || item.form == T_ITERATOR || reaches(item, list, 0))
        item = (Type){.form = T_MIXED};
    item = widen_type(lattice, old, as_foreign(lattice->arena, item));
    lattice->has_grown |= !types_equal(old, item);
    list_of(list_type(list))->item = item;
}

static Type join_lists(Lattice *lattice, List *a, List *b)
{
    if (a == b)
        return list_type(a);
    if (reaches(a->item, b, 0) || reaches(b->item, a, 0))
        return (Type){.form = T_MIXED};
    b->parent = a;
    a->origins |= b->origins;
    a->is_read |= b->is_read;
    a->is_appended |= b->is_appended;
    a->is_changed |= b->is_changed;
    a->is_shared |= b->is_shared;
    lattice->has_grown = true;
    add_list_item(lattice, a, b->item);
    return list_type(a);
}

static double next_bound(double size)
{
    const double bounds[] = {SMALL_SIZE, EXACT_SIZE, SAFE_SIZE};

    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        if (size <= bounds[i])
            return bounds[i];
    return FULL_SIZE;
}

bool can_join(Type a, Type b)
{
    if (a.form == T_NOTHING || b.form == T_NOTHING)
        return true;
    if (a.form != b.form || a.rank != b.rank || a.count != b.count ||
        (a.place != b.place && a.form != T_TEXT) || a.is_matrix != b.is_matrix ||
        a.is_letter != b.is_letter || a.function != b.function ||
        (a.form == T_ARRAY && a.dtypes != b.dtypes))
        return false;
    for (size_t i = 0; i < a.count; i++)
        if (!can_join(a.parts[i], b.parts[i]))
            return false;
    /* Numba holds a signed and an unsigned integer of 64 bits as a float. */
    return a.dtypes == b.dtypes || !((a.dtypes | b.dtypes) & DT_UINT64);
}

static Type join(Lattice *lattice, Type a, Type b, bool widens)
{
    if (a.form == T_NOTHING || b.form == T_NOTHING)
        return a.form == T_NOTHING ? b : a;
    if (!can_join(a, b))
        return (Type){.form = T_MIXED};
    if (a.form == T_LIST)
        return join_lists(lattice, list_of(a), list_of(b));
    a.place = a.place == b.place ? a.place : NULL;
    a.dtypes |= b.dtypes;
    a.size = b.size <= a.size ? a.size : widens ? next_bound(b.size) : b.size;
    a.is_strided |= b.is_strided;
    a.is_turned |= b.is_turned;
    a.is_foreign |= b.is_foreign;
    a.is_boxed |= b.is_boxed;
    a.is_fixed |= b.is_fixed;
    a.origins |= b.origins;
    Type *parts = a.count ? arena_array(lattice->arena, Type, a.count) : NULL;
    for (size_t i = 0; i < a.count; i++)
        if ((parts[i] = join(lattice, a.parts[i], b.parts[i], widens)).form == T_MIXED)
            return parts[i];
    a.parts = parts;
    return a;
}

Type join_types(Lattice *lattice, Type a, Type b)
{
    return join(lattice, a, b, false);
}

Type widen_type(Lattice *lattice, Type old, Type added)
{
    return join(lattice, old, added, true);
}

const char *type_phrase(Arena *arena, Type self)
{
    static const char *const PHRASES[] = {
        [T_NOTHING] = "of no known type",
        [T_TUPLE] = "a tuple",
        [T_LIST] = "a list",
        [T_TEXT] = "text",
        [T_ITERATOR] = "an iterator",
        [T_MEMBER] = "an object",
        [T_NONE] = "None",
        [T_OBJECT] = "an object",
        [T_FUNCTION] = "a function",
        [T_STREAM] = "a random generator",
        [T_MIXED] = "of more than one type",
    };
    const char *dtype = dtype_name(storage_of(self.dtypes));

    if (self.is_matrix)
        return "an np.matrix";
    if (self.form == T_ARRAY || self.is_boxed)
        return text_format(arena, "a %d-D array of %s", self.rank, dtype);
    return self.form == T_NUMBER ? text_format(arena, "a number of type %s", dtype)
                                 : PHRASES[self.form];
}
