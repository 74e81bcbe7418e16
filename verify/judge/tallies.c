#include "verify/judge/tallies.h"

#include "base/files.h"
#include "verify/tally/entry.h"

#include <math.h>
#include <stdlib.h>

enum {
    RECENT = 8, /* saved calls, whose errors show what the judge accepts */
    MARGIN = 8,
    MOST_WANTED = 200,
};

/* What `relative` may move by, in float64 and in float32. A value that cancels to near zero loses
 * many digits, and among a million calls some do. */
static const double LOOSE[] = {0x1p-20, 0x1p-4};

typedef struct {
    TallyEntry *items;
    size_t count;
} Entries;

/* How far two tallies of one block lie apart, for each call in it. */
typedef struct {
    double exact, bits; /* 1 where they differ */
    double absolute, scaled, relative;
} Gap;

typedef struct {
    const TallyEntry *entry;
    double score;
} Suspect;

enum { FIRST, LARGEST, LARGEST_BY_SCALE, LARGEST_RELATIVE, LAST_INEXACT, SUSPECTS };

/* The comparison of one part of one series, block by block. */
typedef struct {
    Gap recent[RECENT];
    size_t saved;
    Suspect suspects[SUSPECTS];
} Review;

typedef struct {
    Judge *judge;
    Entries new, repeat;
    Map owners; /* by series */
    json_t *wanted;
    /* Where the runs are known to differ: of the series at hand, the first block that does, and
     * the worst of the same part. */
    const TallyEntry *earliest, *worst;
} TallyComparison;

static int order_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int order_parts(const TallyEntry *a, const TallyEntry *b)
{
    return a->series != b->series ? order_numbers(a->series, b->series)
                                  : order_numbers(a->part, b->part);
}

static int order_entries(const void *first, const void *second)
{
    const TallyEntry *a = first, *b = second;

    return order_parts(a, b) ? order_parts(a, b) : order_numbers(a->block, b->block);
}

/* A pool's calls with like inputs are one block, whichever workers made them. */
static Entries merged(TallyEntry *items, size_t count)
{
    Entries entries = {items, 0};

    if (count)
        qsort(items, count, sizeof *items, order_entries);
    for (const TallyEntry *next = items; count--; next++) {
        TallyEntry *last = entries.count ? &items[entries.count - 1] : NULL;
        if (!last || order_entries(last, next)) {
            items[entries.count++] = *next;
            continue;
        }
        last->exact += next->exact;
        last->bits += next->bits;
        last->sum += next->sum;
        last->squares += next->squares;
        last->relative += next->relative;
        last->calls += next->calls;
        last->saved += next->saved;
        last->is_single |= next->is_single;
        last->is_skipped |= next->is_skipped;
    }
    return entries;
}

static Entries read_entries(Judge *judge, const SavedRun *run)
{
    StringList names = folder_names(judge->arena, run->run->folder);
    Vec(TallyEntry) all = {0};

    vec_each(name, names) {
        if (!text_starts_with(*name, "tallies-"))
            continue;
        Arena *arena = arena_new();
        TallyEntry entry = {.series = 1};
        Bytes content = {0};
        Error unread;
        (void)file_read(arena, path_join(arena, run->run->folder, *name), &content, &unread);
        for (size_t at = 0; entry.series && at + sizeof entry <= content.size; at += sizeof entry) {
            memcpy(&entry, content.data + at, sizeof entry);
            entry.argument[sizeof entry.argument - 1] = 0;
            if (entry.series)
                vec_push(judge->arena, &all, entry);
        }
        if (entry.series)
            findings_note(&judge->findings, "there was no room to compare every call");
        arena_free(arena);
    }
    return merged(all.items, all.count);
}

static const TallyEntry *counterpart(Entries entries, const TallyEntry *entry)
{
    return entries.count
               ? bsearch(entry, entries.items, entries.count, sizeof *entry, order_entries)
               : NULL;
}

/* Where the squares are beyond a double's range, only `relative` can speak. */
static Gap gap_between(const TallyEntry *old, const TallyEntry *new)
{
    double error = fabs(new->sum - old->sum), root = sqrt(old->calls);
    double scale = sqrt(fmax(old->squares, new->squares));

    return (Gap){.exact = old->exact != new->exact,
                 .bits = old->bits != new->bits,
                 .absolute = error / root,
                 .scaled = scale > 0x1p-500 && isfinite(scale) ? error / scale : 0,
                 .relative = fabs(new->relative - old->relative) / root};
}

static Gap accepted_lately(const Review *review)
{
    Gap most = {0};

    for (const Gap *gap = review->recent; gap < review->recent + RECENT; gap++)
        most = (Gap){fmax(most.exact, gap->exact), fmax(most.bits, gap->bits),
                     fmax(most.absolute, MARGIN * gap->absolute),
                     fmax(most.scaled, MARGIN * gap->scaled),
                     fmax(most.relative, MARGIN * gap->relative)};
    return most;
}

/* What is left of a gap after all that rounding explains, or that saved calls have shown too. */
static Gap unexplained(const Judge *judge, const Review *review, const TallyEntry *old, Gap gap)
{
    const Tolerance *tolerance = &judge->comparer.tolerance;
    double rtol = tolerance_relative(tolerance, old->is_single ? "float32" : "float64", 1);
    const Findings *findings = &judge->findings;
    Gap seen = accepted_lately(review);

    /* Until a value has been seen to be merely close, the verdict would be "identical". */
    gap.bits = gap.bits > seen.bits &&
               (tolerance->exact || (!findings->is_close && !findings->differences));
    gap.exact = gap.exact > seen.exact;
    if (gap.scaled <= rtol || gap.absolute <= tolerance->atol ||
        (gap.scaled <= seen.scaled && gap.absolute <= seen.absolute))
        gap.scaled = gap.absolute = 0;
    if (gap.relative <= fmax(fmax(LOOSE[old->is_single], MARGIN * rtol), seen.relative))
        gap.relative = 0;
    return gap;
}

static bool is_open(Gap gap)
{
    return gap.exact > 0 || gap.bits > 0 || gap.scaled > 0 || gap.relative > 0;
}

static bool is_saved(const TallyEntry *entry)
{
    return entry->saved == entry->calls;
}

static void nominate(Suspect *suspect, const TallyEntry *entry, double score)
{
    if (score > suspect->score)
        *suspect = (Suspect){entry, score};
}

/* If the worst blocks prove right once they are saved, the others are taken to be. */
static void review_block(const TallyComparison *self, Review *review, const TallyEntry *old,
                         const TallyEntry *new)
{
    const TallyEntry *repeat = counterpart(self->repeat, old);
    Gap gap = gap_between(old, new);
    Gap left = unexplained(self->judge, review, old, gap);

    if (is_saved(old) && is_saved(new)) {
        if (self->judge->findings.differences && is_open(left))
            nominate(&review->suspects[FIRST], old, 1);
        review->recent[review->saved++ % RECENT] = gap;
        return;
    }
    if (!is_open(left) ||
        (repeat && !repeat->is_skipped &&
         is_open(unexplained(self->judge, review, old, gap_between(old, repeat)))))
        return;
    nominate(&review->suspects[FIRST], old, 1);
    nominate(&review->suspects[LARGEST], old, left.absolute);
    nominate(&review->suspects[LARGEST_BY_SCALE], old, left.scaled);
    nominate(&review->suspects[LARGEST_RELATIVE], old, left.relative);
    nominate(&review->suspects[LAST_INEXACT], old, left.exact * (double)old->block);
}

static const json_t *event_of(const TallyComparison *self, const TallyEntry *entry)
{
    return map_get(&self->owners, text_format(self->judge->arena, "%ju", (uintmax_t)entry->series));
}

static void want(const TallyComparison *self, const TallyEntry *entry, bool is_pooled)
{
    if (!entry || json_array_size(self->wanted) == MOST_WANTED)
        return;
    uint64_t size = is_pooled ? 1 : tally_block_size(entry->block);
    (void)json_array_append_new(self->wanted, json_pack("{s:I, s:I, s:I, s:o}", "series",
                                                        (json_int_t)entry->series, "first",
                                                        (json_int_t)entry->block, "last",
                                                        (json_int_t)(entry->block + size - 1),
                                                        "argument", json_of_text(entry->argument)));
}

/* As for saved records, inner calls decide only where every bit must be kept. */
static bool decides(const Judge *judge, const char *owner)
{
    if (set_has(&judge->diverted, owner) || list_contains(judge->survey->unpaired, owner))
        return false;
    return !set_has(&judge->called_by_changed_script, owner) ||
           (judge->comparer.tolerance.exact && list_contains(judge->called_alike, owner));
}

static void note_skipped(Judge *judge, const char *owner, const TallyEntry *entry)
{
    const char *colon = strrchr(owner, ':');

    if (!colon)
        findings_note(&judge->findings, "only some of the later plots were compared, to save time");
    else
        findings_note(&judge->findings,
                      "all or part of %s was compared after only some calls of %s(), to save time",
                      *entry->argument ? entry->argument : "the result", colon + 1);
}

static void review_part(TallyComparison *self, Entries part)
{
    Judge *judge = self->judge;
    const json_t *event = event_of(self, part.items);
    const char *owner = field_text(judge->arena, event, "owner");
    Review review = {0};
    bool is_pooled = field_is_true(event, "pooled"), is_skipped = false;

    if (!owner || !decides(judge, owner))
        return;
    vec_each(old, part) {
        const TallyEntry *new = counterpart(self->new, old);
        is_skipped |= old->is_skipped || (new &&new->is_skipped);
        /* A pool's sides may differ in how often they repeat a call. */
        if (!new || old->is_skipped || new->is_skipped || (old->calls != new->calls &&is_pooled))
            continue;
        review_block(self, &review, old, new);
        if (old->part == TALLY_RESULT)
            set_tally(judge->findings.arena, &judge->findings.compared,
                      strchr(owner, ':') ? "call" : "plot",
                      is_pooled ? old->saved == 0 || new->saved == 0 : old->calls - old->saved);
    }
    if (is_skipped)
        note_skipped(judge, owner, part.items);
    const TallyEntry *first = review.suspects[FIRST].entry;
    if (!judge->findings.differences) {
        for (size_t i = 0; i < SUSPECTS; i++)
            want(self, review.suspects[i].entry, is_pooled);
    } else if (first && !is_pooled && (!self->earliest || first->block < self->earliest->block)) {
        self->earliest = first;
        self->worst = review.suspects[LARGEST].entry;
    }
}

/* A difference that has been found may only be inherited from a call that was not saved. */
static void end_series(TallyComparison *self)
{
    if (self->earliest && !is_saved(self->earliest)) {
        want(self, self->earliest, false);
        want(self, self->worst, false);
    }
    self->earliest = NULL;
}

json_t *tallies_compare(Judge *judge)
{
    Entries old = read_entries(judge, judge->old);
    TallyComparison self = {.judge = judge,
                            .new = read_entries(judge, judge->new),
                            .wanted = json_pooled(judge->request.verifier->pool, json_array())};
    EventList events = saved_events(judge->old, "tally");
    EventList failures = saved_events(judge->new, "untallied");

    if (judge->repeat != judge->old)
        self.repeat = read_entries(judge, judge->repeat);
    vec_each(event, events) {
        json_int_t series = json_integer_value(json_object_get(*event, "series"));
        map_put(judge->arena, &self.owners, text_format(judge->arena, "%jd", (intmax_t)series),
                (void *)*event);
    }
    if (failures.count)
        findings_note(&judge->findings, "only the first calls and ever fewer were compared, as %s",
                      field_text(judge->arena, failures.items[0], "reason"));
    for (size_t first = 0, end = 0; first < old.count; first = end) {
        while (end < old.count && !order_parts(&old.items[first], &old.items[end]))
            end++;
        review_part(&self, (Entries){old.items + first, end - first});
        if (end == old.count || old.items[end].series != old.items[first].series)
            end_series(&self);
    }
    return json_array_size(self.wanted) ? self.wanted : NULL;
}
