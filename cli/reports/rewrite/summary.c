#include "cli/reports/rewrite/summary.h"

#include "cli/reports/rewrite/advice.h"
#include "cli/reports/rewrite/port.h"
#include "cli/reports/rewrite/time.h"
#include "cli/reports/terminal.h"
#include "cli/reports/verify/review.h"
#include "recipes/registry.h"

#include <string.h>

/* Without --verbose, a list stops here. */
enum { MOST_LISTED = 10, MOST_CONDITIONS = 2 };

typedef struct {
    const Report *report;
    Arena *arena;
    FILE *stream;
    bool verbose;
} Printer;

static const char *const DROP_HEADINGS[] = {
    [DROP_DIFFERENT] = "the results differ",
    [DROP_TOO_COSTLY] = "it costs too much",
    [DROP_INCONCLUSIVE] = "the RUN could not confirm it",
    [DROP_INVALID] = "it is invalid",
    [DROP_SLOWER] = "it is slower",
};

static void print_line(const Printer *self, Style style, const char *text)
{
    terminal_print(self->stream, style, "%s", text);
    terminal_print(self->stream, STYLE_PLAIN, "\n");
}

static void print_heading(const Printer *self, const char *heading)
{
    terminal_print(self->stream, STYLE_PLAIN, "\n");
    print_line(self, STYLE_BOLD, heading);
}

static void print_site(const Printer *self, const Entry *entry)
{
    terminal_print(self->stream, STYLE_PLACE, "  %s",
                   source_label(self->arena, entry->file, entry->file->shown, entry->site->line));
    terminal_print(self->stream, STYLE_PLAIN, "  %s  %s", recipe_info(entry->site->recipe)->name,
                   entry->site->summary);
    if (self->report->time && entry->seconds > 0)
        terminal_print(self->stream, STYLE_DIM, "  (%s of the RUN)",
                       percent(self->arena, entry->seconds / self->report->time->before.seconds));
}

static void print_reason(const Printer *self, Style style, const char *label, const char *text)
{
    const char *lines = indented(self->arena, "        ", text);

    terminal_print(self->stream, style, "      %s:", label);
    terminal_print(self->stream, STYLE_PLAIN, " %s", *lines ? lines + strspn(lines, " ") : "\n");
}

/* Returns how many conditions are in that state, though it prints no more than `most`. */
static size_t print_conditions(const Printer *self, const Site *site, Evidence evidence,
                               size_t most)
{
    static const Style STYLES[] = {STYLE_GOOD, STYLE_DIM, STYLE_WARNING, STYLE_BAD};
    StringList seen = {0};

    vec_each(condition, site->conditions) {
        const char *text = condition_text(self->arena, condition);
        if (condition->evidence != evidence || list_contains(seen, text))
            continue;
        if (seen.count < most)
            print_reason(self, STYLES[evidence], evidence_name(evidence, site->applied), text);
        vec_push(self->arena, &seen, text);
    }
    return seen.count;
}

static void print_remainder(const Printer *self, EntryList hidden)
{
    StringList parts = {0};

    for (size_t recipe = 0; recipe < recipe_count(); recipe++) {
        size_t count = 0;
        vec_each(entry, hidden)
            count += entry->site->recipe == recipe;
        if (count)
            vec_push(self->arena, &parts,
                     text_format(self->arena, "%zu %s", count, recipe_info(recipe)->name));
    }
    if (hidden.count)
        print_line(self, STYLE_DIM,
                   text_format(self->arena, "  and %zu more (%s); --verbose lists them all",
                               hidden.count, text_join(self->arena, parts, ", ")));
}

/* `last_reason` is the one printed last, which is not said again. */
static void print_rewritten_site(const Printer *self, const Entry *entry, const char **last_reason)
{
    print_site(self, entry);
    print_line(self, entry_is_verified(entry) ? STYLE_GOOD : STYLE_WARNING,
               text_format(self->arena, "  [%s]", entry_label(self->arena, entry)));
    print_conditions(self, entry->site, UNKNOWN, SIZE_MAX);
    if (entry->site->guard)
        print_reason(self, STYLE_DIM, "guard",
                     self->verbose ? entry->site->guard : "other inputs take the original code");
    if (!entry->result || entry_is_verified(entry))
        return;
    const char *reason = entry->result->reason;
    print_reason(self, STYLE_WARNING, "inconclusive",
                 text_equal(reason, *last_reason) && !self->verbose ? "as above" : reason);
    *last_reason = reason;
}

static const char *evidence_tally(const Printer *self)
{
    size_t counts[REFUTED + 1] = {0}, guarded = 0;
    StringList parts = {0};

    vec_each(entry, self->report->rewritten)
        ++*(entry->site->guard ? &guarded : &counts[entry->site->evidence]);
    for (int evidence = PROVED; evidence <= UNKNOWN; evidence++)
        if (counts[evidence])
            vec_push(self->arena, &parts,
                     text_format(self->arena, "%zu %s", counts[evidence],
                                 evidence_name((Evidence)evidence, true)));
    if (guarded)
        vec_push(self->arena, &parts, text_format(self->arena, "%zu guarded", guarded));
    return text_join(self->arena, parts, ", ");
}

static void print_rewritten(const Printer *self)
{
    const Report *report = self->report;
    bool dry = report->options->command == COMMAND_DIFF;
    EntryList hidden = {0};
    size_t listed = 0;

    print_heading(self,
                  text_format(self->arena, "%s %s in %s (%s):", dry ? "Would rewrite" : "Rewrote",
                              counted(self->arena, report->rewritten.count, "site"),
                              counted(self->arena, report->draft->overlay.count, "file"),
                              evidence_tally(self)));
    const char *last_reason = NULL;
    vec_each(entry, report->rewritten) {
        /* The user answers for what was assumed, and so sees all of it. */
        if (self->verbose || listed++ < (size_t)2 * MOST_LISTED || entry->site->evidence == UNKNOWN)
            print_rewritten_site(self, entry, &last_reason);
        else
            vec_push(self->arena, &hidden, *entry);
    }
    print_remainder(self, hidden);
}

static void print_evidence(const Printer *self, const Verdict *verdict)
{
    if (!verdict)
        return;
    StringList lines = verdict_evidence(self->arena, verdict),
               costs = verdict_costs(self->arena, verdict);
    vec_each(cost, costs)
        vec_push(self->arena, &lines, *cost);
    terminal_print(self->stream, STYLE_PLAIN, "%s",
                   indented(self->arena, "  ", text_join(self->arena, lines, "\n")));
}

static void print_verification(const Printer *self)
{
    const Report *report = self->report;
    const char *sentence = report_verification(report);
    bool is_whole = true;

    if (!sentence || (report->port && report->job->run.kind == RUN_NONE))
        return;
    vec_each(entry, report->rewritten)
        is_whole &= entry_is_verified(entry) || (report->port && is_port_site(entry->site));
    terminal_print(self->stream, STYLE_PLAIN, "\n%s", report->port ? "Before the port: " : "");
    print_line(self, is_whole ? STYLE_GOOD : STYLE_WARNING, sentence);
    print_evidence(self, report->verdict);
}

/* It comes after the other lists, since it is what the user is waiting for. */
static void print_port(const Printer *self)
{
    const Port *port = self->report->port;
    Style style = port->status == PORT_FAILED ? STYLE_BAD : STYLE_WARNING;

    terminal_print(self->stream, STYLE_PLAIN, "\n");
    print_line(self, port->status == PORT_VERIFIED ? STYLE_GOOD : style,
               port_sentence(self->report));
    StringList details = port_details(self->report);
    vec_each(detail, details)
        terminal_print(self->stream, STYLE_PLAIN, "%s", indented(self->arena, "  ", *detail));
    if (port->left.count)
        print_heading(self, text_format(self->arena, "Left for a person, %s:",
                                        counted(self->arena, port->left.count, "site")));
    vec_each(left, port->left) {
        terminal_print(self->stream, STYLE_PLACE, "  %s",
                       source_label(self->arena, left->file, left->file->shown, left->line));
        terminal_print(self->stream, STYLE_PLAIN, "  %s\n", left->task);
        vec_each(reason, left->reasons)
            print_reason(self, STYLE_BAD, "needs", *reason);
    }
}

static void print_dropped(const Printer *self)
{
    EntryList hidden = {0};
    size_t listed = 0;

    print_heading(self, text_format(self->arena, "Tried and dropped %s:",
                                    counted(self->arena, self->report->dropped.count, "site")));
    vec_each(entry, self->report->dropped) {
        if (!self->verbose && entry->drop->cause == DROP_INCONCLUSIVE && listed++ >= MOST_LISTED) {
            vec_push(self->arena, &hidden, *entry);
            continue;
        }
        print_site(self, entry);
        terminal_print(self->stream, STYLE_PLAIN, "\n");
        print_reason(self, STYLE_BAD, DROP_HEADINGS[entry->drop->cause], entry->drop->reason);
    }
    print_remainder(self, hidden);
}

static void print_declined_site(const Printer *self, const Entry *entry)
{
    const Site *site = entry->site;
    size_t most = self->verbose ? SIZE_MAX : MOST_CONDITIONS;

    print_site(self, entry);
    terminal_print(self->stream, STYLE_PLAIN, "\n");
    size_t found = print_conditions(self, site, REFUTED, most);
    /* Beside a refuted condition, the unknown ones decide nothing. */
    if (!found || self->verbose)
        found += print_conditions(self, site, UNKNOWN, most);
    if (found > most)
        print_line(self, STYLE_DIM,
                   text_format(self->arena, "      and %s",
                               counted(self->arena, found - most, "other condition")));
    if (site->needs_flag)
        print_reason(self, STYLE_WARNING, "needs", "--check-every N");
}

/* Lower for the sites that take time, or that the user can do most about. */
static int urgency(const Entry *entry)
{
    const Site *site = entry->site;

    if (entry->seconds > 0 || site->needs_flag)
        return 0;
    if (site_awaits_run(site))
        return 1;
    return site->evidence == REFUTED ? 3 : 2;
}

static void print_declined(const Printer *self)
{
    enum { URGENCIES = 4 };
    EntryList declined = {0}, hidden = {0};

    vec_each(entry, self->report->declined)
        if (!is_needed_by_port(entry->site))
            vec_push(self->arena, &declined, *entry);
    if (!declined.count)
        return;
    bool *listed = arena_array(self->arena, bool, declined.count);
    size_t room = self->verbose ? declined.count : MOST_LISTED;

    for (int level = 0; level < URGENCIES; level++) {
        for (size_t i = 0; room && i < declined.count; i++) {
            if (urgency(&declined.items[i]) == level) {
                listed[i] = true;
                room--;
            }
        }
    }
    print_heading(self, text_format(self->arena, "Not rewritten, %s:",
                                    counted(self->arena, declined.count, "site")));
    for (size_t i = 0; i < declined.count; i++) {
        if (listed[i])
            print_declined_site(self, &declined.items[i]);
        else
            vec_push(self->arena, &hidden, declined.items[i]);
    }
    print_remainder(self, hidden);
}

static const char *headline(const Printer *self)
{
    const Job *job = self->report->job;
    size_t read = job->files.count, unparsable = 0;
    Buffer out = {.arena = self->arena};

    vec_each(skip, job->skips) {
        unparsable += skip->kind == SKIP_UNPARSABLE;
        vec_each(file, job->files)
            read -= *file == skip->file;
    }
    if (!job->files.count && !job->skips.count)
        return job->project.excluded ? "Every Python file there is excluded."
                                     : "Found no Python files.";
    buffer_printf(&out, "Analysed %s for %s", counted(self->arena, read, "file"),
                  target_name(job->settings->defaults.target));
    if (unparsable)
        buffer_printf(&out, "; %zu could not be parsed", unparsable);
    if (job->skips.count > unparsable)
        buffer_printf(&out, "; %zu left out", job->skips.count - unparsable);
    buffer_puts(&out, self->report->rewritten.count ? "." : ". Nothing was rewritten.");
    return buffer_text(&out);
}

static void print_time(const Printer *self)
{
    const Report *report = self->report;
    const char *sentence = time_sentence(report);

    if (sentence)
        print_line(self, STYLE_BOLD, sentence);
    if (!report->time->left.file)
        return;
    print_line(self, STYLE_PLAIN, hottest_loop_sentence(report));
    print_reason(self, STYLE_WARNING, "in the way", hottest_loop_obstacle(report));
}

static void print_destination(const Printer *self)
{
    const Report *report = self->report;

    if (!report->branch)
        return;
    print_heading(self,
                  text_format(self->arena, "Committed to the new branch %s:", report->branch));
    vec_each(commit, report->series.commits)
        terminal_print(self->stream, STYLE_PLAIN, "  %.7s %.*s\n", commit->id,
                       (int)strcspn(commit->message, "\n"), commit->message);
}

static void print_advice(const Printer *self)
{
    AdviceList list = advice_for(self->report);

    if (list.count)
        print_heading(self, "Next:");
    vec_each(advice, list) {
        terminal_print(self->stream, STYLE_PLAIN, "  %s:\n", advice->purpose);
        print_line(self, STYLE_PLACE, text_format(self->arena, "    %s", advice->command));
    }
}

void summary_print(const Report *report, FILE *stream)
{
    Printer self = {report, report->arena, stream, report->options->verbose};

    print_line(&self, STYLE_PLAIN, headline(&self));
    if (report->time)
        print_time(&self);
    if (report->rewritten.count) {
        print_rewritten(&self);
        print_verification(&self);
    }
    if (report->dropped.count)
        print_dropped(&self);
    print_declined(&self);
    if (report->port)
        print_port(&self);
    print_destination(&self);
    print_advice(&self);
}

void summary_print_messages(const Report *report)
{
    const Job *job = report->job;
    size_t most = report->options->verbose ? SIZE_MAX : MOST_LISTED;

    vec_each(skip, job->skips)
        terminal_warning("left out: %s", skip->message);
    vec_each(note, job->notes)
        terminal_note("%s", *note);
    for (size_t i = 0; i < report->notes.count && i < most; i++)
        terminal_note("%s", report->notes.items[i]);
    if (report->notes.count > most)
        terminal_note("and %zu more like these; --verbose lists them all",
                      report->notes.count - most);
}
