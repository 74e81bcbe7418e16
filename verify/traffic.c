#include "verify/traffic.h"

#include <stdlib.h>
#include <string.h>

/* The axes, the stages of a step or the directions of a lattice. */
enum { HANDFUL = 9 };

static Quote place_of(Arena *arena, const json_t *object)
{
    return (Quote){.path = field_text(arena, object, "path"),
                   .line = (int)field_number(object, "line")};
}

static Traffic traffic_of(const json_t *charge)
{
    return (Traffic){.operations = (int64_t)field_number(charge, "operations"),
                     .to_host = (int64_t)field_number(charge, "to_host"),
                     .to_host_bytes = (int64_t)field_number(charge, "to_host_bytes"),
                     .to_device = (int64_t)field_number(charge, "to_device"),
                     .to_device_bytes = (int64_t)field_number(charge, "to_device_bytes"),
                     .waits = (int64_t)field_number(charge, "syncs")};
}

static int64_t add_loop(Arena *arena, Ledger *self, const json_t *loop)
{
    Quote header = place_of(arena, loop);
    size_t number = 0;

    while (number < self->loops.count && !quote_is_of(self->loops.items[number].header, header))
        number++;
    if (number == self->loops.count)
        vec_push(arena, &self->loops, (LedgerLoop){.header = header});
    self->loops.items[number].passes += (int64_t)field_number(loop, "passes");
    self->loops.items[number].passes_with_arrays +=
        (int64_t)field_number(loop, "passes_with_arrays");
    return (int64_t)number;
}

void ledger_add(Arena *arena, Ledger *self, const json_t *event)
{
    const json_t *loops = json_object_get(event, "loops");
    const json_t *charges = json_object_get(event, "charges");
    IntegerList numbers = {0};

    for (size_t i = 0; i < json_array_size(loops); i++)
        vec_push(arena, &numbers, add_loop(arena, self, json_array_get(loops, i)));
    for (size_t i = 0; i < json_array_size(charges); i++) {
        const json_t *given = json_array_get(charges, i);
        IntegerList around = field_integers(arena, given, "loops");
        Charge charge = {.line = {place_of(arena, given), traffic_of(given)}};
        vec_each(loop, around)
            if ((size_t)*loop < numbers.count)
                vec_push(arena, &charge.loops, numbers.items[*loop]);
        if (charge.line.quote.path)
            vec_push(arena, &self->charges, charge);
    }
}

static int64_t load_of(Traffic traffic)
{
    return traffic.operations + traffic.to_device + traffic.waits;
}

/* Every charge is within NULL. */
static bool is_within(const Ledger *self, const Charge *charge, const LedgerLoop *loop)
{
    vec_each(number, charge->loops)
        if (&self->loops.items[*number] == loop)
            return true;
    return !loop;
}

/* The load of each loop, counting only what is also within `outer`. */
static int64_t *loads_within(Arena *arena, const Ledger *self, const LedgerLoop *outer)
{
    int64_t *loads = arena_array(arena, int64_t, self->loops.count);

    vec_each(charge, self->charges)
        if (is_within(self, charge, outer))
            vec_each(number, charge->loops)
                loads[*number] += load_of(charge->line.traffic);
    return loads;
}

/* NULL if most of the work is in no loop, since a loop over a few plots is then the busiest. */
static const LedgerLoop *busiest_loop(Arena *arena, const Ledger *self)
{
    const int64_t *loads = loads_within(arena, self, NULL);
    const LedgerLoop *busiest = NULL;
    int64_t most = 0, total = 0;

    for (size_t i = 0; i < self->loops.count; i++) {
        const LedgerLoop *loop = &self->loops.items[i];
        bool is_outer = busiest && loads[i] == most && loop->passes < busiest->passes;
        if (loop->passes > 1 && (loads[i] > most || is_outer)) {
            busiest = loop;
            most = loads[i];
        }
    }
    vec_each(charge, self->charges)
        total += load_of(charge->line.traffic);
    return 4 * most >= total ? busiest : NULL;
}

/* A few passes within each of many are parts of one step. */
static bool makes_steps(const LedgerLoop *inner, const LedgerLoop *outer)
{
    int64_t each = inner->passes / outer->passes;

    return inner->passes > outer->passes && (each > HANDFUL || each >= outer->passes);
}

static const LedgerLoop *hot_loop_within(Arena *arena, const Ledger *self, const LedgerLoop *outer)
{
    const int64_t *loads = loads_within(arena, self, outer);
    int64_t whole = loads[outer - self->loops.items];
    const LedgerLoop *next = NULL;

    for (size_t i = 0; i < self->loops.count; i++) {
        const LedgerLoop *loop = &self->loops.items[i];
        if (5 * loads[i] >= 4 * whole && makes_steps(loop, outer) &&
            (!next || loop->passes < next->passes))
            next = loop;
    }
    return next ? hot_loop_within(arena, self, next) : outer;
}

static void add_traffic(Traffic *self, Traffic more)
{
    self->operations += more.operations;
    self->to_host += more.to_host;
    self->to_host_bytes += more.to_host_bytes;
    self->to_device += more.to_device;
    self->to_device_bytes += more.to_device_bytes;
    self->waits += more.waits;
}

static void add_line(Arena *arena, HotLoop *self, const LineTraffic *line)
{
    add_traffic(&self->traffic, line->traffic);
    vec_each(known, self->lines) {
        if (quote_is_of(known->quote, line->quote)) {
            add_traffic(&known->traffic, line->traffic);
            return;
        }
    }
    vec_push(arena, &self->lines, *line);
}

static int worst_first(const void *left, const void *right)
{
    const LineTraffic *a = left, *b = right;
    int64_t bytes = b->traffic.to_host_bytes + b->traffic.to_device_bytes -
                    a->traffic.to_host_bytes - a->traffic.to_device_bytes;
    int64_t order = bytes ? bytes : b->traffic.waits - a->traffic.waits;

    order = order ? order : strcmp(a->quote.path, b->quote.path);
    order = order ? order : a->quote.line - b->quote.line;
    return (order > 0) - (order < 0);
}

HotLoop ledger_hot_loop(Arena *arena, const Ledger *self)
{
    const LedgerLoop *loop = busiest_loop(arena, self);

    if (!loop)
        return (HotLoop){0};
    loop = hot_loop_within(arena, self, loop);
    HotLoop hot = {.header = loop->header,
                   .steps = loop->passes,
                   .steps_with_arrays = loop->passes_with_arrays,
                   .goes_through_host = 2 * loop->passes_with_arrays > loop->passes};
    vec_each(charge, self->charges)
        if (is_within(self, charge, loop))
            add_line(arena, &hot, &charge->line);
    if (hot.lines.count)
        qsort(hot.lines.items, hot.lines.count, sizeof *hot.lines.items, worst_first);
    /* Those that only compute have come last. */
    while (hot.lines.count && !traffic_involves_host(hot.lines.items[hot.lines.count - 1].traffic))
        hot.lines.count--;
    return hot;
}
