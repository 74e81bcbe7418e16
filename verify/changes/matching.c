#include "verify/changes/matching.h"

#include "base/map.h"

typedef Vec(size_t) Places;

/* The common run that ends at one place of the second list, and the row that found it. */
typedef struct {
    size_t length, row;
} RunEnd;

typedef struct {
    const Places **partners; /* for each item of the first list: where the second has it */
    RunEnd *ends;
    size_t row;
} Matcher;

/* Of several, the earliest. */
static Stretch longest_run(Matcher *self, Stretch within)
{
    Stretch best = {0};

    self->row++;
    for (size_t i = within.start[0]; i < within.end[0]; i++) {
        const Places *places = self->partners[i];
        self->row++;
        /* Backwards, so that the previous row's ends are read before they are replaced. */
        for (size_t k = places ? places->count : 0; k-- > 0;) {
            size_t j = places->items[k];
            if (j < within.start[1] || j >= within.end[1])
                continue;
            RunEnd before = self->ends[j];
            size_t length = 1 + (before.row == self->row - 1 ? before.length : 0);
            size_t longest = best.end[0] - best.start[0];
            self->ends[j + 1] = (RunEnd){length, self->row};
            if (length > longest || (length == longest && best.end[0] == i + 1))
                best = (Stretch){{i + 1 - length, j + 1 - length}, {i + 1, j + 1}};
        }
    }
    return best;
}

StretchList unmatched_stretches(Arena *arena, const StringList lists[2])
{
    Matcher self = {.partners = arena_array(arena, const Places *, lists[0].count),
                    .ends = arena_array(arena, RunEnd, lists[1].count + 1)};
    StretchList found = {0}, pending = {0};
    Map places_of = {0};

    for (size_t j = 0; j < lists[1].count; j++) {
        Places *places = map_get(&places_of, lists[1].items[j]);
        if (!places) {
            places = arena_one(arena, Places);
            map_put(arena, &places_of, lists[1].items[j], places);
        }
        vec_push(arena, places, j);
    }
    for (size_t i = 0; i < lists[0].count; i++)
        self.partners[i] = map_get(&places_of, lists[0].items[i]);
    vec_push(arena, &pending, (Stretch){.end = {lists[0].count, lists[1].count}});
    while (pending.count) {
        Stretch rest = pending.items[--pending.count], run = longest_run(&self, rest);
        if (run.end[0] > run.start[0]) {
            vec_push(arena, &pending,
                     (Stretch){{run.end[0], run.end[1]}, {rest.end[0], rest.end[1]}});
            vec_push(arena, &pending,
                     (Stretch){{rest.start[0], rest.start[1]}, {run.start[0], run.start[1]}});
        } else if (rest.end[0] > rest.start[0] || rest.end[1] > rest.start[1]) {
            vec_push(arena, &found, rest);
        }
    }
    return found;
}
