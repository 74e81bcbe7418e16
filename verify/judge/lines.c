#include "verify/judge/lines.h"

#include "verify/judge/wording.h"

#include <math.h>

enum { QUOTED_WHOLE = 100 };

Mask mask_between(Arena *arena, const char *line, const char *repeated)
{
    Mask self = {0};

    if (text_equal(line, repeated))
        return self;
    StringList a = line_tokens(arena, line), b = line_tokens(arena, repeated);
    size_t shared = a.count < b.count ? a.count : b.count;
    bool *varies = arena_array(arena, bool, shared);
    self.first = shared;
    for (size_t i = shared; i-- > 0;) {
        varies[i] = !text_equal(a.items[i], b.items[i]);
        self.first = varies[i] ? i : self.first;
    }
    self.takes_rest = a.count != b.count;
    self.varies = self.takes_rest || self.first == shared ? NULL : varies;
    return self;
}

bool mask_is_empty(Mask self)
{
    return !self.varies && !self.takes_rest;
}

StringList mask_steady_tokens(Arena *arena, Mask self, StringList tokens)
{
    StringList steady = {0};

    if (mask_is_empty(self))
        return tokens;
    for (size_t i = 0; i < tokens.count; i++)
        if (self.takes_rest ? i < self.first : !self.varies[i])
            vec_push(arena, &steady, tokens.items[i]);
    return steady;
}

static Mismatch compare_tokens(const char *old, const char *new, bool exact, Limits limits)
{
    if (!token_is_number(old) || !token_is_number(new) ||
        (!token_is_float(old) && !token_is_float(new)))
        return (Mismatch){.match = MATCH_DIFFERENT};
    double place = fmin(token_last_place(old), token_last_place(new)), value = token_value(old);
    /* A change within tolerance can tip the last digit, but hardly that of a short number. */
    if (place <= fmin(1e5 * limits.rtol, 1e-3) * fabs(value))
        limits.atol += 1.01 * place;
    return compare_floats(value, token_value(new), "float64", exact, limits);
}

static Mismatch merge(Mismatch first, Mismatch second)
{
    if (!first.match || !second.match)
        return first.match ? first : second;
    Mismatch merged = second.match > first.match ? second : first;
    merged.is_numeric = first.is_numeric && second.is_numeric;
    merged.errors = errors_largest(first.errors, second.errors);
    if (first.match == second.match)
        merged.rtol_needed = fmax(first.rtol_needed, second.rtol_needed);
    return merged;
}

static Limits limits_for(Arena *arena, const Tolerance *tolerance, StringList tokens,
                         double least_rtol)
{
    DoubleList sizes = {0};

    vec_each(token, tokens)
        if (token_is_float(*token))
            vec_push(arena, &sizes, fabs(token_value(*token)));
    return (Limits){fmax(tolerance_relative(tolerance, "float64", 1), least_rtol),
                    tolerance_absolute(tolerance, "float64", tokens.count, typical_size(sizes))};
}

/* Leaves `before` and `after` NULL if the tokens cannot be paired. */
static Mismatch compare_by_tokens(Arena *arena, const Tolerance *tolerance, const char *old,
                                  const char *new, double least_rtol, Mask mask)
{
    StringList a = line_tokens(arena, old), b = line_tokens(arena, new);
    Mismatch found = {0};

    mask.takes_rest |= mask.varies && a.count != b.count;
    a = mask_steady_tokens(arena, mask, a);
    b = mask_steady_tokens(arena, mask, b);
    if (a.count != b.count)
        return (Mismatch){.match = MATCH_DIFFERENT};
    Limits limits = limits_for(arena, tolerance, a, least_rtol);
    for (size_t i = 0; i < a.count; i++) {
        if (text_equal(a.items[i], b.items[i]))
            continue;
        Mismatch next = compare_tokens(a.items[i], b.items[i], tolerance->exact, limits);
        next.before = a.items[i];
        next.after = b.items[i];
        found = merge(found, next);
    }
    return found;
}

static void put_in_words(Arena *arena, Mismatch *self, const char *old, const char *new)
{
    Mismatch whole = mismatch_of(arena, say_line(arena, old), say_line(arena, new));
    bool is_long =
        old[characters_size(old, QUOTED_WHOLE)] || new[characters_size(new, QUOTED_WHOLE)];

    self->detail = is_long && self->before
                       ? text_format(arena, "had %s where it now has %s", self->before, self->after)
                       : whole.detail;
    self->before = self->before ? text_copy(arena, self->before) : whole.before;
    self->after = self->after ? text_copy(arena, self->after) : whole.after;
}

Mismatch line_compare(const Comparer *self, const char *old, const char *new, double least_rtol,
                      Mask mask)
{
    if (text_equal(old, new))
        return (Mismatch){0};
    Arena *arena = arena_new();
    Mismatch found = compare_by_tokens(arena, &self->tolerance, old, new, least_rtol, mask);
    if (found.match == MATCH_DIFFERENT)
        put_in_words(self->arena, &found, old, new);
    else
        found.before = found.after = NULL;
    arena_free(arena);
    return found;
}
