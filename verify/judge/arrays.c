#include "verify/judge/arrays.h"

#include "verify/judge/stored_array.h"
#include "verify/judge/wording.h"

#include <math.h>
#include <stdlib.h>

enum { WINDOW_BYTES = 64 << 20 };

static Limits limits_for(const Comparer *self, const StoredArray *old)
{
    const char *precision = old->leaf->listed_as ? old->leaf->listed_as : old->leaf->dtype;
    Arena *arena = arena_new();
    double typical = old->is_float ? typical_size(stored_sample(arena, old)) : 0;

    arena_free(arena);
    return (Limits){tolerance_relative(&self->tolerance, precision, old->count),
                    tolerance_absolute(&self->tolerance, precision, old->count, typical)};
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
    Limits limits = limits_for(self, old);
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
    found.rtol_needed = errors.rtol_needed;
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
