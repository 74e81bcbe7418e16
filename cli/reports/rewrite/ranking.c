#include "cli/reports/rewrite/ranking.h"

#include "base/string_set.h"
#include "cli/reports/rewrite/advice.h"
#include "cli/reports/rewrite/obstacle.h"
#include "recipes/registry.h"
#include "rewrite/analysis/project.h"

#include <stdlib.h>

/* Where the RUN was too short to tell what it reached, a list as short as this is shown whole. */
enum { FEW = 3 };

typedef enum {
    TIER_ALARMING, /* it was assumed, or gave other results, or would not compile */
    TIER_TIMED,
    TIER_REACHED,
    TIER_UNTOLD, /* nothing shows whether a RUN got there */
    TIER_IDLE,   /* the RUN did not, or spent no time there; or it may not work on arrays at all */
} Tier;

typedef struct {
    Entry entry;
    Tier tier;
    double sampled; /* seconds, however few */
    int promise;    /* by the source alone */
    size_t place;
} Candidate;

static bool has_detail(const Site *site, const char *words)
{
    vec_each(condition, site->conditions)
        if (condition->detail && strstr(condition->detail, words))
            return true;
    return false;
}

/* `n = n + 1` and `max(n)` look like array work, until something shows what `n` is. */
static bool may_work_on_numbers(const Site *site)
{
    vec_each(condition, site->conditions)
        if (condition->is_gate && condition->evidence == UNKNOWN &&
            !text_starts_with(condition->detail, "it held"))
            return !site_replaces_loop(site) ||
                   text_equal(recipe_info(site->recipe)->name, "RR-builtin");
    return false;
}

static bool is_unreached(const Site *site)
{
    vec_each(condition, site->conditions)
        if (condition->evidence == REFUTED && text_equal(condition->sentence, "the RUN reaches it"))
            return true;
    return has_detail(site, "the RUN never got there");
}

static Tier tier_of(const Report *report, const Candidate *self)
{
    const Entry *entry = &self->entry;
    const Site *site = entry->site;

    if (entry->drop ? entry->drop->cause == DROP_DIFFERENT || entry->drop->cause == DROP_INVALID
                    : site->applied && site->evidence == UNKNOWN)
        return TIER_ALARMING;
    if (!site->applied && !entry->drop && !is_needed_by_port(site) && may_work_on_numbers(site) &&
        !(site_replaces_loop(site) && entry->seconds > 0))
        return TIER_IDLE;
    if (entry->seconds > 0)
        return TIER_TIMED;
    /* What a port has left unverified is for the user to review. */
    if (self->sampled == 0 && !is_needed_by_port(site) && entry_is_unreached(report, entry))
        return TIER_IDLE;
    if (entry->drop)
        return entry->drop->cause == DROP_INCONCLUSIVE &&
                       strstr(entry->drop->reason, "never ran") && self->sampled == 0
                   ? TIER_IDLE
                   : TIER_REACHED;
    if (site->applied || is_needed_by_port(site))
        return entry_is_verified(entry) || self->sampled > 0 ? TIER_REACHED : TIER_UNTOLD;
    if (report->time || is_unreached(site))
        return TIER_IDLE;
    return self->sampled > 0 || has_detail(site, "in the RUN") ? TIER_REACHED : TIER_UNTOLD;
}

/* Deep loops first, and the project's own code before its tests. */
static int promise_of(const Entry *entry)
{
    enum { PER_LOOP = 2, OUTSIDE_TESTS = 100 };
    const Site *site = entry->site;
    int promise = is_test_file(entry->file->path) ? 0 : OUTSIDE_TESTS;

    if (entry->file->is_new)
        return 0;
    if (site_replaces_loop(site))
        promise += PER_LOOP * site->loop_depth;
    return promise + (site->needs_flag ? 2 * PER_LOOP : 0) + site_awaits_run(site);
}

static int compare_candidates(const void *first, const void *second)
{
    const Candidate *a = first, *b = second;
    int order = (int)a->tier - (int)b->tier;

    if (order == 0)
        order = (a->entry.seconds < b->entry.seconds) - (a->entry.seconds > b->entry.seconds);
    if (order == 0)
        order = b->promise - a->promise;
    return order ? order : (a->place > b->place) - (a->place < b->place);
}

static Candidate candidate_of(const Report *report, Entry entry, size_t place)
{
    Candidate self = {.entry = entry, .promise = promise_of(&entry), .place = place};

    if (report->profile->stacks.count)
        self.sampled = seconds_within(
            report->profile, region_of_site(report->originals, (FileSite){entry.file, entry.site}));
    self.entry.seconds = seconds_beyond_chance(report->profile, self.sampled);
    self.tier = tier_of(report, &self);
    return self;
}

/* The loops of a nest often have one obstacle, which would fill a short list by itself. */
static void put_repeats_last(Arena *arena, Ranking *self)
{
    enum { MOST_SORTED = 64 };
    size_t count = self->notable < MOST_SORTED ? self->notable : MOST_SORTED, kept = 0;
    EntryList repeats = {0};
    StringSet seen = {0};

    for (size_t i = 0; i < count; i++) {
        Entry entry = self->entries.items[i];
        StringList obstacles = site_obstacles(arena, entry.site, false);
        const char *key =
            obstacles.count && !entry.site->applied && strstr(obstacles.items[0], "line ")
                ? text_format(arena, "%s %s", entry.file->path, obstacles.items[0])
                : entry.site->id;
        if (set_has(&seen, key))
            vec_push(arena, &repeats, entry);
        else
            self->entries.items[kept++] = entry;
        set_add(arena, &seen, key);
    }
    self->distinct = self->notable - repeats.count;
    vec_each(entry, repeats)
        self->entries.items[kept++] = *entry;
}

Ranking ranking_of(const Report *report, EntryList entries)
{
    Candidate *candidates = arena_array(report->arena, Candidate, entries.count + 1);
    size_t untold = 0;
    Ranking self = {0};

    for (size_t i = 0; i < entries.count; i++) {
        candidates[i] = candidate_of(report, entries.items[i], i);
        untold += candidates[i].tier == TIER_UNTOLD;
    }
    qsort(candidates, entries.count, sizeof *candidates, compare_candidates);
    for (const Candidate *one = candidates; one < candidates + entries.count; one++) {
        bool may_be_untold = report->job->run.kind == RUN_NONE || untold <= FEW ||
                             one->entry.site->applied || is_needed_by_port(one->entry.site);
        vec_push(report->arena, &self.entries, one->entry);
        self.notable += one->tier < TIER_UNTOLD || (one->tier == TIER_UNTOLD && may_be_untold);
    }
    put_repeats_last(report->arena, &self);
    return self;
}
