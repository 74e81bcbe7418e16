#include "assess/ranking.h"

#include "assess/cost.h"

#include <stdlib.h>
#include <string.h>

/* What would break a port takes no time, and still belongs among the first places. */
enum { KEPT_FOR_FAULTS = 3 };

typedef struct {
    TimedFinding *timed;
    size_t file;
    bool in_test;
    double seconds;
} Place;

typedef Vec(Place) PlaceList;

static int compare(double a, double b)
{
    return (a > b) - (a < b);
}

static int by_weight(const void *left, const void *right)
{
    const Place *a = left, *b = right;
    int orders[] = {
        compare(b->seconds, a->seconds),           a->in_test - b->in_test,
        compare(b->timed->cost, a->timed->cost),   compare(a->timed->standing, b->timed->standing),
        compare((double)a->file, (double)b->file), (a->timed > b->timed) - (a->timed < b->timed)};

    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

/* The weightiest finding of each cause stands for it. */
static void keep_one_of_each_cause(Arena *arena, PlaceList *places)
{
    Map seen = {0};
    size_t kept = 0;

    vec_each(place, *places) {
        const TimedFinding *timed = place->timed;
        const char *key =
            text_format(arena, "%zu %u %d", place->file, timed->finding.cause, timed->standing);
        if (timed->standing == STANDING_GAP || !map_get(&seen, key))
            places->items[kept++] = *place;
        map_put(arena, &seen, key, places);
    }
    places->count = kept;
}

static bool is_fault_of_program(const Place *place)
{
    return place->timed->cost > 0 && is_fault(&place->timed->finding);
}

static void bring_faults_forward(PlaceList places)
{
    Place *items = places.items;
    size_t faults = 0;

    for (size_t i = 0; i < places.count && faults < KEPT_FOR_FAULTS; i++) {
        Place place = items[i];
        if (!is_fault_of_program(&place))
            continue;
        faults++;
        if (i < FIRST_PLACES)
            continue;
        /* The last of the first places that is no fault makes way. */
        size_t last = FIRST_PLACES - 1;
        while (is_fault_of_program(&items[last]))
            last--;
        Place displaced = items[last];
        memmove(&items[FIRST_PLACES + 1], &items[FIRST_PLACES], (i - FIRST_PLACES) * sizeof place);
        memmove(&items[last], &items[last + 1], (FIRST_PLACES - 1 - last) * sizeof place);
        items[FIRST_PLACES - 1] = place;
        items[FIRST_PLACES] = displaced;
    }
}

void rank_places(Arena *arena, SurveyList surveys, bool by_time)
{
    PlaceList places = {0};

    for (size_t file = 0; file < surveys.count; file++)
        vec_each(timed, surveys.items[file]->findings)
            if (timed->standing != STANDING_NONE)
                vec_push(arena, &places,
                         (Place){timed, file, surveys.items[file]->is_test,
                                 by_time ? timed->seconds * blame_of(&timed->finding) : 0});
    if (!places.count)
        return;
    qsort(places.items, places.count, sizeof(Place), by_weight);
    keep_one_of_each_cause(arena, &places);
    bring_faults_forward(places);
    for (size_t i = 0; i < places.count; i++)
        places.items[i].timed->rank = i + 1;
}
