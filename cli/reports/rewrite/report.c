#include "cli/reports/rewrite/report.h"

#include "rewrite/git/patch.h"

#include <stdlib.h>
#include <string.h>

const char *counted(Arena *arena, size_t count, const char *noun)
{
    return text_format(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

bool entry_is_verified(const Entry *self)
{
    return self->result && (self->result->outcome == IDENTICAL || self->result->outcome == CLOSE);
}

const char *evidence_name(Evidence evidence, bool applied)
{
    static const char *const NAMES[] = {"proved", "observed", "unknown", "refuted"};

    return evidence == UNKNOWN && applied ? "assumed" : NAMES[evidence];
}

const char *entry_label(Arena *arena, const Entry *self)
{
    const char *evidence = evidence_name(self->site->evidence, true);

    if (entry_is_verified(self))
        return text_format(arena, "%s, verified %s%s", evidence,
                           outcome_name(self->result->outcome), self->on_numpy ? " on NumPy" : "");
    return text_format(arena, "%s, unverified", evidence);
}

bool entry_is_unreached(const Report *report, const Entry *self)
{
    const ChangeResult *result = self->result;

    if (entry_is_verified(self))
        return false;
    if (report->loaded.list.count && !self->file->is_new &&
        !set_has(&report->loaded, self->file->path))
        return true;
    /* Where a guard turned every input away, the RUN did get there. */
    return result && !self->site->guard && !site_is_compiled(self->site) && result->missed.count &&
           !result->ran.count;
}

const char *report_on_the_rest(const Report *self, bool of_port)
{
    size_t unreached = 0, others = 0;

    vec_each(entry, self->rewritten)
        if (!entry_is_verified(entry) && (self->port && is_port_site(entry->site)) == of_port)
            ++*(entry_is_unreached(self, entry) ? &unreached : &others);
    if (unreached && others)
        return text_format(self->arena, "The RUN did not reach %zu, and could not confirm %zu.",
                           unreached, others);
    return unreached ? "The RUN did not reach the rest." : "The RUN could not confirm the rest.";
}

const char *report_verification(const Report *self)
{
    Arena *arena = self->arena;
    size_t total = 0, verified = 0;
    Outcome worst = IDENTICAL;

    vec_each(entry, self->rewritten) {
        if (self->port && is_port_site(entry->site))
            continue;
        total++;
        verified += entry_is_verified(entry);
        if (entry_is_verified(entry) && entry->result->outcome == CLOSE)
            worst = CLOSE;
    }
    if (self->port && !total)
        return NULL;
    if (self->job->run.kind == RUN_NONE)
        return "Unverified: nothing was run.";
    const char *run = run_with_settings(arena, &self->job->run);
    if (!self->verdict)
        return text_format(arena, "Unverified: %s was recorded, and verification was skipped.",
                           run);
    const char *backend = self->verdict->backend ? self->verdict->backend : "NumPy";
    if (verified == total)
        return text_format(arena, "Verified on %s with %s: %s.", backend, run, outcome_name(worst));
    if (verified)
        return text_format(arena, "Verified %zu of %s on %s with %s: %s. %s", verified,
                           counted(arena, total, "site"), backend, run, outcome_name(worst),
                           report_on_the_rest(self, false));
    return text_format(arena, "Unverified: %s on %s was inconclusive.", run, backend);
}

static int compare_entries(const void *first, const void *second)
{
    const Entry *a = first, *b = second;
    int order = (a->seconds < b->seconds) - (a->seconds > b->seconds);

    if (order == 0)
        order = strcmp(a->file->path, b->file->path);
    if (order == 0)
        order = a->site->line - b->site->line;
    if (order == 0)
        order = (int)a->site->recipe - (int)b->site->recipe;
    return order ? order : strverscmp(a->site->id, b->site->id);
}

double seconds_beyond_chance(const Profile *profile, double seconds)
{
    return seconds >= 0.05 && seconds >= 0.01 * profile->seconds ? seconds : 0;
}

static void time_entry(Session *session, const Profile *profile, Entry *entry)
{
    entry->region = region_of_site(&session->originals, (FileSite){entry->file, entry->site});
    entry->seconds = seconds_beyond_chance(profile, seconds_within(profile, entry->region));
}

static void sort_entries(Session *session, const TimeSpent *time, EntryList entries)
{
    for (size_t i = 0; time && i < entries.count; i++)
        time_entry(session, &time->before, &entries.items[i]);
    if (entries.count)
        qsort(entries.items, entries.count, sizeof(Entry), compare_entries);
}

static void add_rewritten(Report *self)
{
    for (size_t i = 0; i < self->draft->applied.count; i++) {
        FileSite placed = self->draft->applied.items[i];
        Entry entry = {.file = placed.file, .site = placed.site};
        if (self->port) {
            entry.result = map_get(&self->port->results, placed.site->id);
            entry.on_numpy = !is_port_site(placed.site);
        } else if (self->verdict) {
            entry.result = &self->verdict->changes.items[i];
        }
        if (entry.result && entry.result->outcome > self->outcome)
            self->outcome = entry.result->outcome;
        self->verified += entry_is_verified(&entry);
        vec_push(self->arena, &self->rewritten, entry);
    }
}

/* With the condition that the RUN's timing has refuted, if there is one. */
static const Site *as_declined(const Session *session, const Site *site)
{
    const Condition *failed = map_get(&session->kernels.withheld, site->id);

    if (!failed)
        return site;
    Site *copy = arena_copy(session->arena, site, sizeof *site);
    copy->conditions.capacity = copy->conditions.count;
    vec_push(session->arena, &copy->conditions, *failed);
    copy->evidence = REFUTED;
    return copy;
}

static void add_file(Report *self, const FilePlan *file, const Session *session)
{
    const char *path = file->file->path;

    vec_each(site, file->plan.sites)
        if (!site->applied && !map_get(&session->dropped, site->id))
            vec_push(self->arena, &self->declined,
                     (Entry){.file = file->file, .site = as_declined(session, site)});
    /* The engine names files from the root, and the user is in the current folder. */
    vec_each(note, file->plan.notes)
        vec_push(self->arena, &self->notes,
                 text_starts_with(*note, path)
                     ? text_format(self->arena, "%s%s", file->file->shown, *note + strlen(path))
                     : *note);
}

Report report_of(Session *session, const Options *options)
{
    Report self = {.arena = session->arena,
                   .options = options,
                   .job = session->job,
                   .draft = session->draft,
                   .originals = &session->originals,
                   .verdict = session->compared ? &session->verdict : NULL};

    if (session->port.started) {
        self.port = &session->port;
        self.verdict = session->port.on_numpy;
    }
    self.profile = self.verdict && self.verdict->profile_before.samples
                       ? &self.verdict->profile_before
                       : &session->original_profile;
    set_borrow_all(self.arena, &self.loaded, session->loaded_files);
    add_rewritten(&self);
    vec_each(drop, session->drops)
        vec_push(self.arena, &self.dropped,
                 (Entry){.file = drop->placed.file, .site = drop->placed.site, .drop = drop});
    vec_each(file, self.draft->plans)
        add_file(&self, file, session);
    /* A port's text is not the one that was timed. */
    self.time = self.port ? NULL : time_spent(session, self.verdict);
    sort_entries(session, self.time, self.rewritten);
    sort_entries(session, self.time, self.dropped);
    sort_entries(session, self.time, self.declined);
    return self;
}

bool report_make_patch(Report *self, Error *error)
{
    PatchFileList files = {0};

    vec_each(plan, self->draft->plans)
        if (plan->plan.stages.count)
            vec_push(self->arena, &files,
                     (PatchFile){plan->file->path,
                                 plan->file->is_new ? (Bytes){0} : plan->file->raw,
                                 plan_bytes(self->arena, plan, plan->plan.text)});
    return patch_make(self->arena, files, &self->patch, error);
}
