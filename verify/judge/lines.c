#include "verify/judge/lines.h"

#include "verify/judge/spread.h"
#include "verify/judge/wording.h"

#include <math.h>

enum { QUOTED_WHOLE = 100 };

static bool are_numbers(const char *old, const char *new)
{
    return token_is_number(old) && token_is_number(new);
}

static bool are_floats(const char *old, const char *new)
{
    return are_numbers(old, new) && (token_is_float(old) || token_is_float(new));
}

static bool varies_beyond_rounding(const Comparer *self, const char *usual, const char *repeated)
{
    if (text_equal(usual, repeated))
        return false;
    if (!comparer_uses_spread(self) || !are_floats(usual, repeated))
        return true;
    double value = token_value(usual);
    return distance_between(value, token_value(repeated)) >
           scale_small_error(self->scale, fabs(value),
                             dtype_epsilon(scale_dtype_of_tokens(self->scale, usual, repeated)));
}

Mask mask_between(const Comparer *comparer, const char *line, const char *repeated)
{
    Mask self = {0};

    if (text_equal(line, repeated))
        return self;
    StringList a = line_tokens(comparer->arena, line), b = line_tokens(comparer->arena, repeated);
    size_t shared = a.count < b.count ? a.count : b.count;
    bool *varies = arena_array(comparer->arena, bool, shared);
    self.first = shared;
    for (size_t i = shared; i-- > 0;) {
        varies[i] = varies_beyond_rounding(comparer, a.items[i], b.items[i]);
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

/* The steady tokens of each version. */
typedef struct {
    const Comparer *comparer;
    StringList old, new;
    StringList twins[TWINS]; /* none unless they can be paired with the original's */
} Tokens;

static double printed_value(const char *token, const char *dtype)
{
    return is_single_precision(dtype) ? (float)token_value(token) : token_value(token);
}

static Mismatch compare_tokens(const Comparer *self, const char *old, const char *new)
{
    if (text_equal(old, new))
        return (Mismatch){0};
    if (!are_floats(old, new))
        return (Mismatch){.match = MATCH_DIFFERENT, .before = old, .after = new};
    const char *dtype = scale_dtype_of_tokens(self->scale, old, new);
    Limits limits = tolerance_limits(&self->tolerance, dtype, 1);
    double place = fmin(token_last_place(old), token_last_place(new));
    /* A change within tolerance can tip the last digit, but hardly that of a short number. */
    if (place <= fmin(1e5 * limits.rtol, 1e-3) * fabs(token_value(old)))
        limits.atol += 1.01 * place;
    Mismatch found = compare_floats(printed_value(old, dtype), printed_value(new, dtype), dtype,
                                    self->tolerance.exact, limits);
    found.before = old;
    found.after = new;
    return found;
}

static Mismatch merge(Mismatch first, Mismatch second)
{
    if (!first.match || !second.match)
        return first.match ? first : second;
    Mismatch merged = second.match > first.match ? second : first;
    merged.is_numeric = first.is_numeric && second.is_numeric;
    merged.errors = errors_largest(first.errors, second.errors);
    return merged;
}

static double distance_of_tokens(const char *a, const char *b)
{
    if (text_equal(a, b))
        return 0;
    /* Integers may differ beyond a double's digits. */
    double distance =
        are_numbers(a, b) ? distance_between(token_value(a), token_value(b)) : INFINITY;
    return distance > 0 || are_floats(a, b) ? distance : 1;
}

static Movement movement_at(const Tokens *self, size_t place)
{
    const char *old = self->old.items[place], *new = self->new.items[place];
    Movement movement = {.size = fabs(token_value(old))};

    if (compare_tokens(self->comparer, old, new).match == MATCH_DIFFERENT)
        movement.error = distance_of_tokens(old, new);
    if (are_floats(old, new))
        movement.epsilon = dtype_epsilon(scale_dtype_of_tokens(self->comparer->scale, old, new));
    for (size_t i = 0; i < TWINS; i++)
        if (self->twins[i].count)
            movement.spreads[i] = distance_of_tokens(old, self->twins[i].items[place]);
    return movement;
}

/* The numbers of a line may have nothing to do with one another, so each stands alone. */
static void weigh(const Tokens *self, Mismatch *mismatch)
{
    Spread spread = {.scale = self->comparer->scale};

    for (size_t i = 0; i < self->old.count; i++) {
        Movement movement = movement_at(self, i);
        spread_add(&spread, &movement, 1);
    }
    spread_apply(&spread, &self->comparer->tolerance, mismatch);
}

/* Leaves `before` and `after` NULL if the tokens cannot be paired. */
static Mismatch compare_by_tokens(Arena *arena, const Comparer *comparer, const LineVersions *lines)
{
    StringList old = line_tokens(arena, lines->old), new = line_tokens(arena, lines->new);
    Mask mask = lines->mask;
    Mismatch found = {0};

    mask.takes_rest |= mask.varies && old.count != new.count;
    Tokens self = {.comparer = comparer,
                   .old = mask_steady_tokens(arena, mask, old),
                   .new = mask_steady_tokens(arena, mask, new)};
    for (size_t i = 0; self.old.count == self.new.count &&i < self.old.count; i++)
        found = merge(found, compare_tokens(comparer, self.old.items[i], self.new.items[i]));
    if (self.old.count != self.new.count)
        found.match = MATCH_DIFFERENT;
    if (found.match != MATCH_DIFFERENT || !comparer_uses_spread(comparer))
        return found;
    for (size_t i = 0; i < TWINS; i++) {
        StringList twin = lines->twins[i] ? line_tokens(arena, lines->twins[i]) : (StringList){0};
        if (twin.count == old.count)
            self.twins[i] = mask_steady_tokens(arena, mask, twin);
    }
    /* NumPy lays an array out according to its values. */
    if (lines->twins[TWIN_ROUNDED] && !self.twins[TWIN_ROUNDED].count && !lines->mask.takes_rest)
        mismatch_put_down_to(&found, CAUSE_FLIP);
    else if (self.old.count == self.new.count)
        weigh(&self, &found);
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

Mismatch line_compare(const Comparer *self, const LineVersions *lines)
{
    if (text_equal(lines->old, lines->new))
        return (Mismatch){0};
    Arena *arena = arena_new();
    Mismatch found = compare_by_tokens(arena, self, lines);
    if (found.match > MATCH_CLOSE)
        put_in_words(self->arena, &found, lines->old, lines->new);
    else
        found.before = found.after = NULL;
    arena_free(arena);
    return found;
}
