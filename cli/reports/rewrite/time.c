#include "cli/reports/rewrite/time.h"

#include "cli/reports/rewrite/obstacle.h"
#include "recipes/registry.h"

/* Two runs of one program may be this far apart, and on a busy machine this far. The lesser change
 * counts if the rewritten code has itself gained or lost this share of the time. */
static const double USUAL_SCATTER = 1.15, WORST_SCATTER = 1.6, LEAST_SHARE = 0.05;

const char *percent(Arena *arena, double share)
{
    if (share > 0.99)
        return "over 99%";
    return share < 0.01 ? "under 1%" : text_format(arena, "%.0f%%", 100 * share);
}

double time_gain(const Report *report)
{
    const Verdict *verdict = report->verdict;

    return verdict && verdict->after.seconds > 0 ? verdict->before.seconds / verdict->after.seconds
                                                 : 0;
}

const char *time_sentence(const Report *report)
{
    Arena *arena = report->arena;
    double gain = time_gain(report), saved = report->time->saved_share;
    const char *change = "about as fast";

    if (gain <= 0)
        return NULL;
    if (gain > (saved > LEAST_SHARE ? USUAL_SCATTER : WORST_SCATTER))
        change = text_format(arena, "%.*f times as fast", gain < 10, gain);
    else if (1 / gain > (saved < -LEAST_SHARE ? USUAL_SCATTER : WORST_SCATTER))
        change = text_format(arena, "%.1f times as slow", 1 / gain);
    return text_format(
        arena,
        "The rewritten code took %s of the RUN's time, imports aside. The RUN is now %s on this "
        "CPU: %.2f s instead of %.2f s.",
        percent(arena, report->time->rewritten_share), change, report->verdict->after.seconds,
        report->verdict->before.seconds);
}

const char *hottest_loop_sentence(const Report *report)
{
    const SlowestLoop *left = &report->time->left;

    return text_format(report->arena,
                       "The hottest loop left is at %s, with %s of the time%s (%.2f s).",
                       source_label(report->arena, left->file, left->file->shown, left->line),
                       percent(report->arena, left->share),
                       report->rewritten.count ? " that remains" : "", left->seconds);
}

/* A refuted condition decides, whatever is unknown beside it. */
static const Condition *deciding_condition(const Site *site)
{
    const Condition *worst = NULL;

    vec_each(condition, site->conditions)
        if (condition->evidence >= UNKNOWN && (!worst || condition->evidence > worst->evidence))
            worst = condition;
    return worst;
}

/* Of the sites at the loop or around it, the innermost; and of those, the last recipe's. */
static const Entry *nearer(const Report *report, const Entry *nearest, EntryList entries)
{
    const SlowestLoop *left = &report->time->left;
    Region loop = {left->file->path, {left->line, left->line}};

    vec_each(entry, entries) {
        const Site *site = entry->site;
        if (!site_replaces_loop(site) || !region_contains(entry->region, loop) ||
            !(entry->drop || deciding_condition(site)))
            continue;
        if (!nearest || site->line > nearest->site->line ||
            (site->line == nearest->site->line && site->recipe > nearest->site->recipe))
            nearest = entry;
    }
    return nearest;
}

const char *hottest_loop_obstacle(const Report *report, bool as_fact)
{
    Arena *arena = report->arena;
    const char *library = report->time->left.library;
    const Entry *entry = nearer(report, nearer(report, NULL, report->dropped), report->declined);

    if (!entry && library)
        return text_format(arena, "most of its time goes to %s", library);
    if (!entry)
        return as_fact ? "numlift knows no faster form for it"
                       : "no selected recipe has a form for it";
    const char *recipe = recipe_info(entry->site->recipe)->name;
    if (entry->drop)
        return text_format(arena, "%s was dropped: %s", recipe, entry->drop->reason);
    if (as_fact)
        return obstacle_text(arena, deciding_condition(entry->site));
    return text_format(arena, "%s needs that %s", recipe,
                       condition_text(arena, deciding_condition(entry->site)));
}
