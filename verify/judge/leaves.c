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
    Limits limits = {tolerance_relative(tolerance, old->dtype, 1),
                     tolerance_absolute(tolerance, old->dtype, 1, 0)};
    Mismatch found = compare_floats(__builtin_complex(old->real, old->imaginary),
                                    __builtin_complex(new->real, new->imaginary), old->dtype,
                                    tolerance->exact, limits);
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

static Mismatch compare_strings(const Comparer *self, const char *old, const char *new)
{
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
    Mismatch found = line_compare(self, old, new, 0, (Mask){0});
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
        return compare_strings(self, old->text, new->text);
    default:
        return compare_descriptions(self->arena, old, new);
    }
}
