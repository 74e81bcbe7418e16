#include "verify/judge/string_set.h"

int64_t set_tally(Arena *arena, StringSet *self, const char *text, int64_t amount)
{
    int64_t *count = map_get(&self->counts, text);

    if (!count) {
        text = text_copy(arena, text);
        count = arena_one(arena, int64_t);
        vec_push(arena, &self->list, text);
        map_put(arena, &self->counts, text, count);
    }
    return *count += amount;
}

int64_t set_add(Arena *arena, StringSet *self, const char *text)
{
    return set_tally(arena, self, text, 1);
}

bool set_has(const StringSet *self, const char *text)
{
    return map_get(&self->counts, text) != NULL;
}

int64_t set_count(const StringSet *self, const char *text)
{
    const int64_t *count = map_get(&self->counts, text);

    return count ? *count : 0;
}

static bool counts_recur(const StringSet *self, const StringSet *other)
{
    vec_each(text, self->list)
        if (set_count(self, *text) != set_count(other, *text))
            return false;
    return true;
}

bool set_counts_equal(const StringSet *a, const StringSet *b)
{
    return counts_recur(a, b) && counts_recur(b, a);
}
