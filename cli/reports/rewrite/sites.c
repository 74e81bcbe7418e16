#include "cli/reports/rewrite/sites.h"

#include "cli/reports/rewrite/obstacle.h"
#include "cli/reports/rewrite/time.h"
#include "cli/reports/verify/document.h"
#include "recipes/registry.h"

#include <stdlib.h>

/* On a page, a longer list is folded away: of what was not done, and of what was. */
enum { LONGEST_UNFOLDED = 5, LONGEST_UNFOLDED_GAINS = 15 };

typedef struct {
    Arena *arena;
    Document *document;
    Extent extent;
    const Report *report;
    bool is_whole;
    Listing *last;
} Lister;

static const char *const DROP_HEADINGS[] = {
    [DROP_DIFFERENT] = "the results differ",
    [DROP_TOO_COSTLY] = "it costs too much",
    [DROP_INCONCLUSIVE] = "the RUN could not confirm it",
    [DROP_INVALID] = "it is invalid",
    [DROP_SLOWER] = "it is slower",
};

SiteLists site_lists_of(const Report *report)
{
    EntryList declined = {0}, needed = {0};

    vec_each(entry, report->declined) {
        EntryList *list = is_needed_by_port(entry->site) ? &needed : &declined;
        vec_push(report->arena, list, *entry);
    }
    return (SiteLists){report, ranking_of(report, report->rewritten),
                       ranking_of(report, report->dropped), ranking_of(report, declined),
                       ranking_of(report, needed)};
}

static Lister lister_of(Document *document, Extent extent, const SiteLists *lists)
{
    return (Lister){document->arena,         document, extent, lists->report,
                    extent.most == SIZE_MAX, NULL};
}

static void add_heading(const Lister *self, const char *format, size_t count, bool may_fold)
{
    document_add_heading(
        self->document, self->extent,
        text_format(self->arena, "%s %s", format, counted(self->arena, count, "site")));
    document_last(self->document)->is_folded =
        may_fold && self->extent.format != FORMAT_TEXT && count > LONGEST_UNFOLDED;
}

static void add_aside(const Lister *self, const char *text)
{
    document_add(self->document, BLOCK_PARAGRAPH, STYLE_DIM,
                 text_format(self->arena, "  %s", text));
}

static void add_place(Lister *self, const SourceFile *file, int line, const char *message,
                      double seconds)
{
    /* A page is read elsewhere than in the user's folder. */
    const char *name = self->extent.format == FORMAT_TEXT ? file->shown : file->path;

    self->last = arena_one(self->arena, Listing);
    self->last->place = source_label(self->arena, file, name, line);
    self->last->message =
        seconds > 0 ? text_format(self->arena, "%s (%s of the RUN)", message,
                                  percent(self->arena, seconds / self->report->profile->seconds))
                    : message;
    document_add(self->document, BLOCK_LISTING, STYLE_PLAIN, NULL)->listing = self->last;
}

static void add_site(Lister *self, const Entry *entry)
{
    add_place(self, entry->file, entry->site->line, entry->site->summary, entry->seconds);
    self->last->code = recipe_info(entry->site->recipe)->name;
}

/* A short list has room for the first line of a traceback, and the last. */
static void add_detail(const Lister *self, Style style, const char *text)
{
    const char *first_end = strchr(text, '\n'), *last_start = strrchr(text, '\n');

    if (!self->is_whole && first_end != last_start)
        text = text_format(self->arena, "%.*s ...%s", (int)(first_end - text), text, last_start);
    vec_push(self->arena, &self->last->details, (StyledText){text, style});
}

static void add_details(const Lister *self, Style style, StringList details)
{
    for (size_t i = 0; i < details.count && (self->is_whole || !i); i++)
        add_detail(self, style,
                   self->is_whole || details.count == 1
                       ? details.items[i]
                       : text_format(self->arena, "%s (and %zu more)", details.items[i],
                                     details.count - 1));
}

static size_t shown_of(const Lister *self, const Ranking *ranking)
{
    size_t wanted = self->is_whole || self->extent.format != FORMAT_TEXT ? ranking->entries.count
                                                                         : ranking->distinct;

    return wanted < self->extent.most ? wanted : self->extent.most;
}

/* "69 RR-loop, 40 RR-broadcast, 92 others" */
static const char *recipe_tally(Arena *arena, EntryList entries, size_t from)
{
    enum { MOST_NAMED = 3 };
    size_t *counts = arena_array(arena, size_t, recipe_count()), rest = entries.count - from;
    StringList parts = {0};

    for (size_t i = from; i < entries.count; i++)
        counts[entries.items[i].site->recipe]++;
    while (rest && parts.count < MOST_NAMED) {
        size_t most = 0;
        for (size_t recipe = 0; recipe < recipe_count(); recipe++)
            most = counts[recipe] > counts[most] ? recipe : most;
        vec_push(arena, &parts,
                 text_format(arena, "%zu %s", counts[most], recipe_info(most)->name));
        rest -= counts[most];
        counts[most] = 0;
    }
    if (rest)
        vec_push(arena, &parts, counted(arena, rest, "other"));
    return text_join(arena, parts, ", ");
}

/* `idle` says why a site is of no note. */
static void add_remainder(const Lister *self, const Ranking *ranking, const char *idle)
{
    size_t shown = shown_of(self, ranking), rest = ranking->entries.count - shown;

    if (rest)
        add_aside(self, text_format(self->arena, "%s%zu%s%s (%s); --verbose lists %s",
                                    shown ? "and " : "", rest, shown ? " more" : "",
                                    shown >= ranking->notable ? idle : "",
                                    recipe_tally(self->arena, ranking->entries, shown),
                                    rest == 1 ? "it" : "them"));
}

static void add_rewritten_site(Lister *self, const Entry *entry)
{
    const Site *site = entry->site;
    StringList assumed = {0};

    add_site(self, entry);
    self->last->tag = (StyledText){entry_label(self->arena, entry),
                                   entry_is_verified(entry) ? STYLE_GOOD : STYLE_WARNING};
    vec_each(condition, site->conditions)
        if (condition->evidence == UNKNOWN)
            vec_push(
                self->arena, &assumed,
                text_format(self->arena, "assumed: %s", condition_text(self->arena, condition)));
    /* The user answers for what was assumed, and so sees all of it while there is room. */
    if (self->extent.most > 1)
        vec_each(text, assumed)
            add_detail(self, STYLE_WARNING, *text);
    else
        add_details(self, STYLE_WARNING, assumed);
    /* A reviewer has it in the diff. */
    if (site->guard && self->report->options->verbose)
        add_detail(self, STYLE_DIM, text_format(self->arena, "guard: `%s`", site->guard));
    if (entry->result && !entry_is_verified(entry))
        add_detail(self, STYLE_WARNING,
                   text_format(self->arena, "inconclusive: %s", entry->result->reason));
}

void sites_add_rewritten(Document *document, Extent extent, const SiteLists *lists)
{
    Lister self = lister_of(document, extent, lists);
    EntryList entries = lists->rewritten.entries;
    size_t guarded = 0, assumed = 0;

    if (!entries.count)
        return;
    vec_each(entry, entries) {
        guarded += entry->site->guard != NULL;
        assumed += entry->site->evidence == UNKNOWN;
    }
    document_add_heading(
        document, extent,
        text_format(self.arena, "%s %s in %s%s",
                    self.report->options->command == COMMAND_DIFF ? "Would rewrite" : "Rewrote",
                    counted(self.arena, entries.count, "site"),
                    counted(self.arena, self.report->draft->overlay.count, "file"),
                    assumed ? text_format(self.arena, ", %zu on assumptions", assumed) : ""));
    document_last(document)->is_folded =
        extent.format != FORMAT_TEXT && entries.count > LONGEST_UNFOLDED_GAINS;
    for (size_t i = 0; i < shown_of(&self, &lists->rewritten); i++)
        add_rewritten_site(&self, &entries.items[i]);
    add_remainder(&self, &lists->rewritten, " that the RUN did not reach");
    if (guarded)
        add_aside(&self, text_format(self.arena,
                                     "At %s a test comes first, and inputs that fail it take the "
                                     "original code.",
                                     counted(self.arena, guarded, "site")));
}

void sites_add_dropped(Document *document, Extent extent, const SiteLists *lists)
{
    Lister self = lister_of(document, extent, lists);
    EntryList entries = lists->dropped.entries;

    if (entries.count)
        add_heading(&self, "Tried and dropped", entries.count, true);
    for (size_t i = 0; i < shown_of(&self, &lists->dropped); i++) {
        const Drop *drop = entries.items[i].drop;
        add_site(&self, &entries.items[i]);
        add_detail(&self, STYLE_PLAIN,
                   text_format(self.arena, "%s: %s", DROP_HEADINGS[drop->cause], drop->reason));
    }
    add_remainder(&self, &lists->dropped, " that the RUN did not wholly reach");
}

void sites_add_declined(Document *document, Extent extent, const SiteLists *lists)
{
    Lister self = lister_of(document, extent, lists);
    EntryList entries = lists->declined.entries;

    if (entries.count)
        add_heading(&self, "Not rewritten,", entries.count, true);
    for (size_t i = 0; i < shown_of(&self, &lists->declined); i++) {
        const Site *site = entries.items[i].site;
        add_site(&self, &entries.items[i]);
        add_details(&self, STYLE_PLAIN, site_obstacles(self.arena, site, self.is_whole));
        if (site->needs_flag)
            add_detail(
                &self, STYLE_WARNING,
                "it changes how often the loop tests or prints, so it needs `--check-every N`");
    }
    add_remainder(&self, &lists->declined,
                  self.report->job->run.kind == RUN_NONE ? " that may work on numbers, not arrays"
                                                         : " with no array work seen to take time");
}

/* The places of a port that are left for one and the same reason. */
typedef struct {
    const ManualTask *first;
    StringList reasons;
    size_t count, place;
    double seconds;
} Chore;

typedef Vec(Chore *) ChoreList;

static const char *reason_as_fact(const Lister *self, const Entry *entry, const ManualTask *task,
                                  const char *reason)
{
    for (size_t i = 0; entry && i < entry->site->conditions.count; i++) {
        const Condition *condition = &entry->site->conditions.items[i];
        if (text_equal(condition_text(self->arena, condition), reason))
            return obstacle_text(self->arena, condition);
    }
    vec_each(skip, self->report->job->skips)
        if (skip->file == task->file)
            return skip->message;
    return reason;
}

static Chore chore_of(const Lister *self, EntryList needed, const ManualTask *task)
{
    const Entry *own = NULL;
    Chore chore = {.first = task, .count = 1};

    vec_each(entry, needed)
        if (entry->file == task->file && entry->site->line == task->line &&
            text_equal(entry->site->summary, task->task))
            own = entry;
    vec_each(reason, task->reasons)
        vec_push(self->arena, &chore.reasons, reason_as_fact(self, own, task, *reason));
    chore.seconds = own ? own->seconds : 0;
    return chore;
}

static int compare_chores(const void *first, const void *second)
{
    const Chore *a = *(Chore *const *)first, *b = *(Chore *const *)second;
    int order = (a->seconds < b->seconds) - (a->seconds > b->seconds);

    if (order == 0)
        order = (a->count < b->count) - (a->count > b->count);
    return order ? order : (a->place > b->place) - (a->place < b->place);
}

/* In full, each place is a chore of its own. */
static ChoreList chores_of(const Lister *self, EntryList needed)
{
    Arena *arena = self->arena;
    ChoreList chores = {0};
    Map by_text = {0};

    vec_each(task, self->report->port->left) {
        Chore chore = chore_of(self, needed, task);
        const char *text =
            text_format(arena, "%s\n%s", task->task, text_join(arena, chore.reasons, "\n"));
        Chore *known = self->is_whole ? NULL : map_get(&by_text, text);
        if (!known) {
            chore.place = chores.count;
            vec_push(arena, &chores, (Chore *)arena_copy(arena, &chore, sizeof chore));
            map_put(arena, &by_text, text, chores.items[chore.place]);
            continue;
        }
        known->count++;
        if (chore.seconds > known->seconds) {
            known->first = task;
            known->seconds = chore.seconds;
        }
    }
    if (chores.count)
        qsort((void *)chores.items, chores.count, sizeof(Chore *), compare_chores);
    return chores;
}

void sites_add_left(Document *document, Extent extent, const SiteLists *lists)
{
    Lister self = lister_of(document, extent, lists);
    size_t rest = self.report->port ? self.report->port->left.count : 0;

    if (!rest)
        return;
    ChoreList chores = chores_of(&self, lists->needed.entries);
    add_heading(&self, "Left for a person,", rest, false);
    for (size_t i = 0; i < chores.count && i < extent.most; i++) {
        const Chore *chore = chores.items[i];
        const char *task = chore->first->task;
        if (chore->count > 1)
            task = text_format(self.arena, "%s, here and at %s", task,
                               counted(self.arena, chore->count - 1, "other site"));
        add_place(&self, chore->first->file, chore->first->line, task, chore->seconds);
        add_details(&self, STYLE_PLAIN, chore->reasons);
        rest -= chore->count;
    }
    if (rest)
        add_aside(&self, text_format(self.arena, "and %zu more; --verbose lists %s", rest,
                                     rest == 1 ? "it" : "them"));
}
