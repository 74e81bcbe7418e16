#include "verify/judge/leaves.h"

#include "verify/judge/arrays.h"
#include "verify/judge/lines.h"
#include "verify/judge/wording.h"

static Mismatch compare_descriptions(Arena *arena, const Leaf *old, const Leaf *new)
{
    const char *before = leaf_describe(arena, old), *after = leaf_describe(arena, new);

    if (!text_equal(before, after))
        return mismatch_of(arena, before, after);
    return (Mismatch){.match = MATCH_DIFFERENT,
                      .detail = text_format(arena, "is still %s, but with other contents", before)};
}

static Mismatch compare_scalars(const Comparer *self, const Leaf *old, const Leaf *new)
{
    const Tolerance *tolerance = &self->tolerance;

    if (!text_equal(old->number, new->number))
        return compare_descriptions(self->arena, old, new);
    if (text_equal(old->text, new->text))
        return (Mismatch){0};
    Mismatch worded = mismatch_of(self->arena, old->text, new->text);
    if (!leaf_has_floats(old))
        return worded;
    const char *dtype = text_equal(old->dtype, "float64")
                            ? scale_dtype_of_numbers(self->scale, old->real, new->real)
                            : old->dtype;
    Mismatch found = compare_floats(__builtin_complex(old->real, old->imaginary),
                                    __builtin_complex(new->real, new->imaginary), dtype,
                                    tolerance->exact, tolerance_limits(tolerance, dtype, 1));
    /* Long doubles, which differ beyond a double's digits or range. */
    if (!found.match && text_equal(old->dtype, new->dtype))
        found.match = tolerance->exact || !old->finite ? MATCH_DIFFERENT : MATCH_CLOSE;
    found.detail = worded.detail;
    found.before = worded.before;
    found.after = worded.after;
    return found;
}

static Mismatch compare_trait(Arena *arena, const char *trait, const char *old, const char *new)
{
    if (text_equal(old, new))
        return (Mismatch){0};
    return (Mismatch){.match = MATCH_DIFFERENT,
                      .detail = text_format(arena, "had %s %s, now has %s", trait, old, new),
                      .before = text_format(arena, "%s %s", trait, old),
                      .after = text_format(arena, "%s %s", trait, new)};
}

static Mismatch compare_array_leaves(const Comparer *self, const Leaf *old, const Leaf *new)
{
    Arena *arena = self->arena;
    Mismatch found = compare_trait(arena, "shape", leaf_shape(arena, old), leaf_shape(arena, new));

    if (!found.match)
        found = compare_trait(arena, "dtype", old->dtype, new->dtype);
    return found.match ? found : arrays_compare(self, old, new);
}

static const char *without_spacing(Arena *arena, const char *text)
{
    StringList words = {0};

    text_split(arena, text, " \t\n\r\f\v", &words);
    return text_join(arena, words, " ");
}

static Mismatch compare_strings(const Comparer *self, const LineVersions *versions)
{
    const char *old = versions->old, *new = versions->new;
    Arena *arena = self->arena;
    size_t start = 0;

    while (old[start] && old[start] == new[start])
        start++;
    start = start > 30 ? start - 30 : 0;
    while (start && (old[start] & 0xc0) == 0x80)
        start--;
    Mismatch worded =
        mismatch_of(arena, say_string(arena, old + start), say_string(arena, new + start));
    /* Unlike in what is printed, spaces are part of a string's value. */
    if (text_equal(without_spacing(arena, old), without_spacing(arena, new)))
        return worded;
    Mismatch found = line_compare(self, versions);
    found.detail = worded.detail;
    return found;
}

/* A function is looked into only if it holds data. */
static bool is_object(const Leaf *leaf)
{
    return leaf->kind == LEAF_OPAQUE ||
           (leaf->kind == LEAF_FORM && text_equal(leaf->text, "an object"));
}

Mismatch leaf_compare(const Comparer *self, const Leaf *old, const Leaf *new)
{
    if (leaf_equal(old, new) || (is_object(old) && is_object(new)))
        return (Mismatch){0};
    if (old->kind != new->kind)
        return compare_descriptions(self->arena, old, new);
    switch (old->kind) {
    case LEAF_SCALAR:
        return compare_scalars(self, old, new);
    case LEAF_ARRAY:
        return compare_array_leaves(self, old, new);
    case LEAF_TEXT:
        return compare_strings(self, &(LineVersions){.old = old->text, .new = new->text});
    default:
        return compare_descriptions(self->arena, old, new);
    }
}

bool comparer_uses_spread(const Comparer *self)
{
    const Tolerance *tolerance = &self->tolerance;
    bool is_strict =
        tolerance->rtol >= 0 && tolerance->rtol < tolerance_rounding(tolerance, "float64", 1);

    return !tolerance->exact && tolerance->atol < 0 && !is_strict;
}

static Mismatch weigh_strings(const Comparer *self, const Leaf *old, const Leaf *new,
                              const Twins *twins)
{
    LineVersions versions = {.old = old->text, .new = new->text};

    for (size_t i = 0; i < TWINS; i++)
        if (twins->leaves[i] && twins->leaves[i]->kind == LEAF_TEXT)
            versions.twins[i] = twins->leaves[i]->text;
    return compare_strings(self, &versions);
}

static bool has_same_form(Arena *arena, const Leaf *old, const Leaf *other)
{
    if (old->kind != other->kind || old->kind > LEAF_ARRAY)
        return leaf_equal(old, other);
    if (old->kind == LEAF_SCALAR)
        return text_equal(old->number, other->number);
    return text_equal(leaf_describe(arena, old), leaf_describe(arena, other));
}

Mismatch leaf_weigh(const Comparer *self, const Leaf *old, const Leaf *new, const Twins *twins)
{
    Mismatch found = leaf_compare(self, old, new);
    const Leaf *rounded = twins->leaves[TWIN_ROUNDED];
    Twins alike = {0};

    if (found.match != MATCH_DIFFERENT || !comparer_uses_spread(self))
        return found;
    if (old->kind == LEAF_TEXT && new->kind == LEAF_TEXT)
        return weigh_strings(self, old, new, twins);
    if (!has_same_form(self->arena, old, new)) {
        if (rounded && !has_same_form(self->arena, old, rounded))
            mismatch_put_down_to(&found, CAUSE_FLIP);
        return found;
    }
    for (size_t i = 0; i < TWINS; i++)
        if (twins->leaves[i] && has_same_form(self->arena, old, twins->leaves[i]))
            alike.leaves[i] = twins->leaves[i];
    arrays_weigh(self, old, new, &alike, &found);
    return found;
}
