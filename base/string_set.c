#include "base/string_set.h"

static int64_t *counter(Arena *arena, StringSet *self, const char *text, bool copies)
{
    int64_t *count = map_get(&self->counts, text);

    if (!count) {
        text = copies ? text_copy(arena, text) : text;
        count = arena_one(arena, int64_t);
        vec_push(arena, &self->list, text);
        map_put(arena, &self->counts, text, count);
    }
    return count;
}

int64_t set_tally(Arena *arena, StringSet *self, const char *text, int64_t amount)
{
    return *counter(arena, self, text, true) += amount;
}

bool set_borrow(Arena *arena, StringSet *self, const char *text)
{
    return ++*counter(arena, self, text, false) == 1;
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

void set_borrow_all(Arena *arena, StringSet *self, StringList texts)
{
    vec_each(text, texts)
        set_borrow(arena, self, *text);
}

bool set_has_any(const StringSet *self, StringList texts)
{
    vec_each(text, texts)
        if (set_has(self, *text))
            return true;
    return false;
}

StringList set_sorted(Arena *arena, const StringSet *self)
{
    StringList sorted = {0};

    vec_each(text, self->list)
        vec_push(arena, &sorted, *text);
    list_sort(sorted);
    return sorted;
}

StringSet *set_under(Arena *arena, Map *map, const char *key)
{
    StringSet *set = map_get(map, key);

    if (!set) {
        set = arena_one(arena, StringSet);
        map_put(arena, map, key, set);
    }
    return set;
}
