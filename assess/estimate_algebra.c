/* Makes estimates, and combines them as NumPy would the arrays. */
#include "assess/estimator.h"

#include <string.h>

double estimate_elements(Estimate self)
{
    double elements = self.kind == EST_ARRAY ? 1 : NAN;

    for (int i = 0; self.kind == EST_ARRAY && i < self.count; i++)
        elements *= self.lengths[i];
    return isfinite(elements) ? elements : NAN;
}

int item_bytes_of(Dtypes dtype)
{
    if (dtype & (DT_BOOL | DT_INT8 | DT_UINT8))
        return 1;
    if (dtype & (DT_INT16 | DT_UINT16 | DT_FLOAT16))
        return 2;
    if (dtype & (DT_INT32 | DT_UINT32 | DT_FLOAT32))
        return 4;
    return dtype & DT_COMPLEX128 ? 2 * DOUBLE_BYTES : DOUBLE_BYTES;
}

Estimate estimate_scalar(double number, bool is_example)
{
    return (Estimate){
        .kind = EST_SCALAR, .number = isfinite(number) ? number : NAN, .is_example = is_example};
}

Estimate estimate_array(Estimator *self, int rank, const double *lengths, Estimate like)
{
    if (rank <= 0 || rank > MOST_AXES)
        return estimate_kind(rank ? EST_UNKNOWN : EST_SCALAR);
    double *own = arena_array(self->arena, double, (size_t)rank);
    for (int i = 0; i < rank; i++)
        own[i] = lengths[i] >= 0 ? floor(lengths[i]) : NAN;
    return (Estimate){.kind = EST_ARRAY,
                      .is_example = like.is_example,
                      .count = rank,
                      .item_bytes = like.item_bytes ? like.item_bytes : DOUBLE_BYTES,
                      .number = NAN,
                      .lengths = own};
}

Estimate estimate_sequence(Estimator *self, int count, const Estimate *items)
{
    Estimate sequence = estimate_kind(EST_SEQUENCE);

    sequence.count = count;
    sequence.items = arena_copy(self->arena, items, sizeof *items * (size_t)count);
    for (int i = 0; i < count; i++)
        sequence.is_example |= items[i].is_example;
    return sequence;
}

Estimate estimate_join(Estimator *self, Estimate a, Estimate b)
{
    if (a.kind == EST_INERT || b.kind == EST_INERT)
        return a.kind == EST_INERT ? b : a;
    if (a.kind == EST_SEQUENCE && b.kind == EST_SEQUENCE && a.count == b.count &&
        a.count <= MOST_AXES) {
        Estimate items[MOST_AXES];
        for (int i = 0; i < a.count; i++)
            items[i] = a.items[i].kind == EST_SEQUENCE
                           ? a.items[i]
                           : estimate_join(self, a.items[i], b.items[i]);
        return estimate_sequence(self, a.count, items);
    }
    if (a.kind != b.kind && a.kind != EST_ARRAY && b.kind != EST_ARRAY)
        return estimate_kind(EST_UNKNOWN);
    bool arrays = a.kind == EST_ARRAY || b.kind == EST_ARRAY;
    double x = arrays ? estimate_elements(a) : a.number;
    double y = arrays ? estimate_elements(b) : b.number;
    bool takes_b = y > x || (isnan(x) && (!isnan(y) || b.kind == EST_ARRAY));
    Estimate larger = takes_b ? b : a, other = takes_b ? a : b;
    larger.is_example |=
        other.is_example || (isnan(takes_b ? x : y) && !(arrays && other.kind == EST_SCALAR));
    return larger;
}

Estimate estimate_as_array(Estimator *self, Estimate value)
{
    if (value.kind != EST_SEQUENCE)
        return value;
    /* An empty list is there to be appended to. */
    Estimate item =
        value.count ? estimate_as_array(self, value.items[0]) : estimate_kind(EST_INERT);
    double lengths[MOST_AXES + 1] = {value.count};
    if (item.kind != EST_ARRAY && item.kind != EST_SCALAR)
        return estimate_kind(EST_UNKNOWN);
    if (item.kind == EST_ARRAY)
        memcpy(lengths + 1, item.lengths, sizeof(double) * (size_t)item.count);
    return estimate_array(self, 1 + item.count, lengths, item);
}

static double length_from_end(Estimate array, int place)
{
    return place < array.count ? array.lengths[array.count - 1 - place] : 1;
}

Estimate estimate_broadcast(Estimator *self, Estimate a, Estimate b)
{
    if (a.kind != EST_ARRAY && b.kind != EST_ARRAY)
        return estimate_kind(a.kind == EST_SCALAR && b.kind == EST_SCALAR ? EST_SCALAR
                                                                          : EST_UNKNOWN);
    if (a.kind != EST_ARRAY || b.kind != EST_ARRAY) {
        Estimate array = a.kind == EST_ARRAY ? a : b;
        /* The other operand is most likely a number, but it could be a far larger array. */
        array.is_example |= a.kind == EST_UNKNOWN || b.kind == EST_UNKNOWN;
        array.item_bytes = array.item_bytes == 1 ? DOUBLE_BYTES : array.item_bytes;
        return array;
    }
    int rank = a.count > b.count ? a.count : b.count;
    double lengths[MOST_AXES];
    for (int i = 0; i < rank; i++) {
        double x = length_from_end(a, i), y = length_from_end(b, i);
        lengths[rank - 1 - i] = x == 1 ? y : y == 1 ? x : fmax(x, y);
    }
    a.is_example |= b.is_example;
    a.item_bytes = a.item_bytes > b.item_bytes ? a.item_bytes : b.item_bytes;
    return estimate_array(self, rank, lengths, a);
}

Estimate estimate_product(Estimator *self, Estimate a, Estimate b)
{
    double lengths[MOST_AXES];

    if (a.kind != EST_ARRAY || b.kind != EST_ARRAY)
        return estimate_kind(EST_UNKNOWN);
    Estimate stack = b.count > a.count && b.count > 2 ? b : a;
    memcpy(lengths, stack.lengths, sizeof(double) * (size_t)stack.count);
    lengths[stack.count - 1] = b.lengths[b.count - 1];
    stack.is_example = a.is_example || b.is_example;
    return estimate_array(self, stack.count - (b.count == 1), lengths, stack);
}

Estimate estimate_transposed(Estimator *self, Estimate array)
{
    double lengths[MOST_AXES];

    for (int i = 0; i < array.count; i++)
        lengths[i] = length_from_end(array, i);
    return estimate_array(self, array.count, lengths, array);
}
