#include "driver/time_spent.h"

#include <string.h>

static const double LEAST_RUN_SECONDS = 0.25, LEAST_LOOP_SECONDS = 0.1, LEAST_LOOP_SHARE = 0.05;

typedef Vec(SlowestLoop) LoopList;

static RegionList rewritten_regions(Session *session, bool only_loops)
{
    RegionList regions = {0};

    vec_each(placed, session->draft->applied)
        if (only_loops ? site_replaces_loop(placed->site) : !is_port_site(placed->site))
            vec_push(session->arena, &regions, region_of_site(&session->originals, *placed));
    return regions;
}

static void charge(Session *session, LoopList *loops, const Stack *stack)
{
    vec_each(place, stack->lines) {
        const SourceFile *file = originals_file(&session->originals, place->path);
        const Node *loop = file ? originals_loop_at(&session->originals, file, place->line) : NULL;
        if (!loop)
            continue;
        vec_each(known, *loops) {
            if (known->loop == loop) {
                known->seconds += stack->seconds;
                return;
            }
        }
        vec_push(session->arena, loops,
                 (SlowestLoop){.file = file, .loop = loop, .seconds = stack->seconds});
        return;
    }
}

static const char *main_library(Arena *arena, const Profile *profile, Region region, double seconds)
{
    Map totals = {0};

    vec_each(stack, profile->stacks) {
        if (!*stack->library || text_within(stack->library, "numpy random") ||
            !stack_passes_through(stack, region.path, region.lines))
            continue;
        const char *package = text_slice(arena, stack->library, strcspn(stack->library, "."));
        double *total = map_get(&totals, package);
        if (!total) {
            total = arena_one(arena, double);
            map_put(arena, &totals, package, total);
        }
        *total += stack->seconds;
        if (*total > seconds / 2)
            return package;
    }
    return NULL;
}

static SlowestLoop slowest_loop(Session *session, const Profile *profile)
{
    RegionList gone = rewritten_regions(session, true);
    LoopList loops = {0};
    SlowestLoop slowest = {0};

    vec_each(stack, profile->stacks)
        if (!stack_enters(stack, gone))
            charge(session, &loops, stack);
    vec_each(loop, loops)
        if (loop->seconds > slowest.seconds)
            slowest = *loop;
    if (slowest.seconds < LEAST_LOOP_SECONDS ||
        slowest.seconds < LEAST_LOOP_SHARE * profile->seconds)
        return (SlowestLoop){0};
    Region region = region_of_node(&session->originals, slowest.file, slowest.loop);
    Region nest = region_widened(&session->originals, slowest.file, region);
    slowest.line = region.lines.first;
    slowest.seconds = seconds_within(profile, region);
    slowest.share = slowest.seconds / profile->seconds;
    slowest.library = main_library(session->arena, profile, region, slowest.seconds);
    slowest.repays_numba = !slowest.library && repays_numba(profile, (RegionList){&nest, 1, 1});
    return slowest;
}

const TimeSpent *time_spent(Session *session, const Verdict *verdict)
{
    Profile before = verdict ? verdict->profile_before : session->original_profile;

    if (before.seconds < LEAST_RUN_SECONDS || (!verdict && session->draft->applied.count))
        return NULL;
    TimeSpent *self = arena_one(session->arena, TimeSpent);
    self->before = self->after = before;
    if (verdict)
        self->after =
            profile_by_original_lines(session->arena, session->draft, &verdict->profile_after);
    RegionList rewritten = rewritten_regions(session, false);
    self->rewritten_share = seconds_within_any(&before, rewritten) / before.seconds;
    self->saved_share =
        self->rewritten_share - seconds_within_any(&self->after, rewritten) / before.seconds;
    self->left = slowest_loop(session, &self->after);
    return self;
}
