#include "verify/judge/arrays.h"

#include "verify/judge/spread.h"
#include "verify/judge/stored_array.h"
#include "verify/judge/wording.h"

#include <math.h>
#include <stdlib.h>

enum { WINDOW_BYTES = 64 << 20 };

static const char *precision_of(const Leaf *leaf)
{
    return leaf->listed_as ? leaf->listed_as : leaf->dtype;
}

static ArrayErrors measure(const StoredArray *old, const StoredArray *new, Limits limits)
{
    size_t size = element_size(old->type), total = old->count * old->parts, count = 0;
    ArrayPair pair = {
        .type = old->type, .rank = 1, .shape = &count, .rtol = limits.rtol, .atol = limits.atol};
    ArrayErrors errors = {0};

    for (size_t start = 0; start < total; start += count) {
        count = total - start < WINDOW_BYTES / size ? total - start : WINDOW_BYTES / size;
        pair.expected.data = old->data + start * size;
        pair.actual.data = new->data + start *size;
        ArrayErrors next = compare_arrays(&pair);
        errors_append(&errors, &next);
        stored_release(old);
        stored_release(new);
    }
    return errors;
}

/* The probe's device.py gives them as strings, since they may be infinite. */
static double measured(const json_t *measures, const char *name)
{
    const char *text = json_string_value(json_object_get(measures, name));

    return text ? strtod(text, NULL) : NAN;
}

/* The GPU knew no tolerance, but its largest errors can show every element to be within. */
static bool is_close_on_gpu(const Comparer *self, const Leaf *old, const Leaf *new, Mismatch *out)
{
    vec_each(store, self->stores) {
        const char *path = text_format(self->arena, "%s/measured-%s-%s-%s", *store, old->dtype,
                                       old->digest, new->digest);
        json_t *found = json_load_file(path, 0, NULL);
        out->errors = (Errors){measured(found, "absolute"), measured(found, "relative"),
                               measured(found, "ulps"), measured(found, "normwise")};
        bool is_within = measured(found, "misplaced") == 0 &&
                         (measured(found, "rtol_needed") < out->limits.rtol * (1 - 1e-9) ||
                          out->errors.absolute <= out->limits.atol);
        json_decref(found);
        if (is_within)
            return true;
    }
    return false;
}

static Mismatch over_the_cap(const Comparer *self, const StoredArray *old)
{
    const char *size =
        say_integer(self->arena, llround((double)(old->count * old->item_size) / 1e6));

    return (Mismatch){
        .match = self->tolerance.exact ? MATCH_DIFFERENT : MATCH_UNKNOWN,
        .detail = text_format(self->arena,
                              "has other bits, and%s it was over the cap on snapshots: raise "
                              "--max-snapshots, or shorten the RUN with --set",
                              old->item_size ? text_format(self->arena, " at %s MB", size) : "")};
}

static Mismatch mismatch_at(Arena *arena, const StoredArray *old, const StoredArray *new,
                            size_t first, size_t count)
{
    Mismatch found =
        mismatch_of(arena, stored_text(arena, old, first), stored_text(arena, new, first));

    found.position = old->leaf->shape.count ? stored_position(arena, old, first) : NULL;
    found.differing = old->parts == 1 ? (int64_t)count : 0;
    found.elements = old->parts == 1 ? (int64_t)old->count : 0;
    found.arrays[0] = old->leaf;
    found.arrays[1] = new->leaf;
    found.first = first;
    return found;
}

static Mismatch compare_stored(const Comparer *self, const StoredArray *old, const StoredArray *new)
{
    bool exact = self->tolerance.exact, may_round = old->is_float && !exact;
    Limits limits = tolerance_limits(&self->tolerance, precision_of(old->leaf), old->count);
    Mismatch found = {.match = MATCH_CLOSE, .is_numeric = true, .limits = limits};

    if (may_round && is_close_on_gpu(self, old->leaf, new->leaf, &found))
        return found;
    if (!old->data || !new->data || old->item_size != new->item_size)
        return over_the_cap(self, old);
    ArrayErrors errors = measure(old, new, limits);
    size_t count = exact ? errors.unequal : errors.mismatches;
    if (!errors.unequal)
        return (Mismatch){0};
    if (count) {
        size_t first = (exact ? errors.first_unequal : errors.first_mismatch) / old->parts;
        found = mismatch_at(self->arena, old, new, first, count);
        found.is_numeric = old->is_float && !errors.misplaced;
        found.limits = may_round ? limits : (Limits){0};
    }
    found.errors =
        (Errors){errors.absolute, errors.relative, errors.ulps, errors_normwise(&errors)};
    return found;
}

Mismatch arrays_compare(const Comparer *self, const Leaf *old, const Leaf *new)
{
    StoredArray before = stored_open(self->stores, old), after = stored_open(self->stores, new);
    Mismatch found = compare_stored(self, &before, &after);

    stored_close(&before);
    stored_close(&after);
    return found;
}

/* The twins, and then the two sides. */
enum { ARRAY_OLD = TWINS, ARRAY_NEW, ARRAYS };

static Movement movement_at(const StoredArray arrays[ARRAYS], size_t place, Limits limits,
                            double epsilon)
{
    double complex old = stored_number(&arrays[ARRAY_OLD], place);
    Movement self = {.size = distance_between(old, 0),
                     .error = distance_between(old, stored_number(&arrays[ARRAY_NEW], place)),
                     .epsilon = epsilon};

    self.size = isfinite(self.size) ? self.size : 0;
    if (epsilon > 0 && self.error <= limits.atol + limits.rtol * self.size)
        self.error = 0;
    for (size_t i = 0; i < TWINS; i++)
        if (arrays[i].data)
            self.spreads[i] = distance_between(old, stored_number(&arrays[i], place));
    return self;
}

static void add_elements(Spread *spread, const StoredArray arrays[ARRAYS], Limits limits)
{
    const StoredArray *old = &arrays[ARRAY_OLD];
    double epsilon = old->is_float ? dtype_epsilon(precision_of(old->leaf)) : 0;
    Movement block[SPREAD_BLOCK];

    for (size_t start = 0, count; start < old->count; start += count) {
        count = old->count - start < SPREAD_BLOCK ? old->count - start : SPREAD_BLOCK;
        for (size_t i = 0; i < count; i++)
            block[i] = movement_at(arrays, start + i, limits, epsilon);
        spread_add(spread, block, count);
        for (size_t i = 0; start && start * old->item_size % (WINDOW_BYTES / 4) == 0 && i < ARRAYS;
             i++)
            stored_release(&arrays[i]);
    }
}

static void weigh_stored(const Comparer *self, const StoredArray arrays[ARRAYS], Mismatch *mismatch)
{
    const StoredArray *old = &arrays[ARRAY_OLD];
    Spread spread = {.scale = self->scale};

    add_elements(&spread, arrays, mismatch->limits);
    /* Integers may differ beyond a double's digits. */
    if (!spread.rounded && !spread.sensitive && !spread.flipped && !spread.unexplained)
        return;
    /* The element to name is the first that rounding does not explain. */
    if (spread.unexplained && !spread.sensitive && old->leaf->kind == LEAF_ARRAY) {
        Mismatch named = mismatch_at(self->arena, old, &arrays[ARRAY_NEW], spread.first_unexplained,
                                     spread.unexplained);
        named.is_numeric = mismatch->is_numeric;
        named.errors = mismatch->errors;
        named.limits = mismatch->limits;
        *mismatch = named;
    }
    spread_apply(&spread, &self->tolerance, mismatch);
}

void arrays_weigh(const Comparer *self, const Leaf *old, const Leaf *new, const Twins *twins,
                  Mismatch *mismatch)
{
    StoredArray arrays[ARRAYS] = {
        [ARRAY_OLD] = stored_open(self->stores, old), [ARRAY_NEW] = stored_open(self->stores, new)};
    bool has_twins = false, lacks_rounded = false;

    for (size_t i = 0; i < TWINS; i++)
        if (twins->leaves[i]) {
            arrays[i] = stored_open(self->stores, twins->leaves[i]);
            has_twins = true;
            lacks_rounded |= i == TWIN_ROUNDED && !arrays[i].data;
        }
    if (lacks_rounded && mismatch_is_close_in_norm(mismatch))
        *mismatch = over_the_cap(self, &arrays[ARRAY_OLD]);
    else if (has_twins && arrays[ARRAY_OLD].is_numeric)
        weigh_stored(self, arrays, mismatch);
    for (size_t i = 0; i < ARRAYS; i++)
        stored_close(&arrays[i]);
}

bool arrays_hold_durations(const Comparer *self, const Leaf *usual, const Leaf *wild)
{
    StoredArray before = stored_open(self->stores, usual), after = stored_open(self->stores, wild);
    bool holds = before.data && after.data && before.count == after.count && before.is_float &&
                 !before.is_complex && after.is_numeric;

    for (size_t i = 0; holds && i < before.count; i++) {
        double a = creal(stored_number(&before, i)), b = creal(stored_number(&after, i));
        holds = b == a || (a >= 0 && b > a + 1e-3 && b > 5 * a);
    }
    stored_close(&before);
    stored_close(&after);
    return holds;
}
