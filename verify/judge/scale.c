#include "verify/judge/scale.h"

#include "verify/judge/stored_array.h"

#include <float.h>
#include <math.h>

enum { MOST_SAMPLED = 1 << 18, SINGLE_DIGITS = 9 };

/* Returns the largest of them that is finite. */
static double add_magnitudes(Scale *self, const Leaf *leaf)
{
    bool is_single = dtype_epsilon(leaf->listed_as ? leaf->listed_as : leaf->dtype) > DBL_EPSILON;
    DoubleList *known = is_single ? &self->singles : &self->doubles;
    StoredArray array = stored_open(self->stores, leaf);
    Arena *arena = arena_new();
    DoubleList sizes = stored_sample(arena, &array);
    double largest = 0;

    vec_each(size, sizes) {
        if (isfinite(*size) && known->count < MOST_SAMPLED)
            vec_push(self->original->arena, known, *size);
        largest = isfinite(*size) ? fmax(largest, *size) : largest;
    }
    self->has_singles |= is_single;
    self->has_double_arrays |= !is_single && leaf->kind == LEAF_ARRAY;
    stored_close(&array);
    arena_free(arena);
    return largest;
}

static double median_of(DoubleList values)
{
    doubles_sort(values);
    return values.count ? values.items[values.count / 2] : 0;
}

/* The latest value of each variable counts, and their median is the size: a mass in kilograms must
 * not make every position look small. */
static void measure_records(Scale *self)
{
    const SavedRun *run = self->original;
    DoubleList sizes[2] = {0}; /* of numbers, and of arrays */
    StringSet seen = {0};

    for (size_t i = run->records.count; i-- > 0;) {
        const Record *record = run->records.items[i];
        const char *name = text_format(run->arena, "%s\n%s", record->owner, record->name);
        bool is_latest = set_add(run->arena, &seen, name) == 1;
        vec_each(leaf, record->leaves.list) {
            if (!leaf_has_floats(leaf) || (!is_latest && leaf->kind == LEAF_ARRAY))
                continue;
            double size = add_magnitudes(self, leaf);
            if (size > 0 && is_latest)
                vec_push(run->arena, &sizes[leaf->kind == LEAF_ARRAY], size);
        }
    }
    self->size = median_of(sizes[sizes[1].count > 0]);
}

static bool measure(Scale *self)
{
    if (!self || self->is_known)
        return self != NULL;
    self->is_known = true;
    measure_records(self);
    doubles_sort(self->singles);
    doubles_sort(self->doubles);
    /* The probe has seen the changed code's locals too. */
    EventList reports = self->rounded ? saved_events(self->rounded, "rounded") : (EventList){0};
    vec_each(report, reports)
        self->has_singles |= field_is_true(*report, "has_singles");
    if (reports.count)
        self->size = fmax(self->size, field_number(reports.items[reports.count - 1], "size"));
    return true;
}

double scale_small_error(Scale *self, double size, double epsilon)
{
    double share = sqrt(epsilon);

    if (!measure(self))
        return share * size;
    /* A double may have been worked out from singles. */
    return fmax(share * self->size,
                fmax(share, self->has_singles ? sqrt((double)FLT_EPSILON) : 0) * size);
}

/* Whole numbers and short fractions are singles by chance. */
static bool is_widened_single(double value)
{
    return fabs(value) <= FLT_MAX && (float)value == value && value * 16 != floor(value * 16);
}

const char *scale_dtype_of_numbers(Scale *self, double old, double new)
{
    bool are_singles = (is_widened_single(old) && (float)new == new) ||
                       (is_widened_single(new) && (float)old == old);

    return are_singles && measure(self) && self->has_singles ? "float32" : "float64";
}

static bool has_near(DoubleList sorted, double value, double distance)
{
    size_t low = 0, high = sorted.count;

    while (low < high) {
        size_t middle = (low + high) / 2;
        if (sorted.items[middle] < value - distance)
            low = middle + 1;
        else
            high = middle;
    }
    return low < sorted.count && sorted.items[low] <= value + distance;
}

const char *scale_dtype_of_tokens(Scale *self, const char *old, const char *new)
{
    double size = fabs(token_value(old)), place = token_last_place(old);

    if (!measure(self) || !self->has_singles)
        return "float64";
    double distance = fmax(0.51 * place, size * DBL_EPSILON);
    bool is_short = size / place < pow(10, SINGLE_DIGITS);
    if (has_near(self->singles, size, distance) ||
        (is_short && !self->has_double_arrays && !has_near(self->doubles, size, distance)))
        return "float32";
    return scale_dtype_of_numbers(self, token_value(old), token_value(new));
}
