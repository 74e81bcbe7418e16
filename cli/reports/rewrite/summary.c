#include "cli/reports/rewrite/summary.h"

#include "cli/options/retype.h"
#include "cli/reports/rewrite/advice.h"
#include "cli/reports/rewrite/port.h"
#include "cli/reports/rewrite/sites.h"
#include "cli/reports/rewrite/time.h"
#include "cli/reports/verify/document.h"
#include "rewrite/library/target.h"

enum { MOST_MESSAGES = 5 };

typedef struct {
    const Report *report;
    SiteLists lists;
    AdviceList advice;
} Summary;

static const char *headline(const Report *report)
{
    const Job *job = report->job;
    size_t read = job->files.count, unparsable = 0;
    Buffer out = {.arena = report->arena};

    vec_each(skip, job->skips) {
        unparsable += skip->kind == SKIP_UNPARSABLE;
        vec_each(file, job->files)
            read -= *file == skip->file;
    }
    if (!job->files.count && !job->skips.count)
        return job->project.excluded ? "Every Python file there is excluded."
                                     : "Found no Python files.";
    buffer_printf(&out, "Analysed %s for %s", counted(report->arena, read, "file"),
                  runtime_name(job->settings->defaults.target));
    if (unparsable)
        buffer_printf(&out, "; %zu could not be parsed", unparsable);
    if (job->skips.count > unparsable)
        buffer_printf(&out, "; %zu left out", job->skips.count - unparsable);
    buffer_puts(&out, ".");
    return buffer_text(&out);
}

static Block *add_paragraph(Document *document, Style style, const char *text)
{
    return document_add(document, BLOCK_PARAGRAPH, style, text);
}

/* Of the rewrites before any port. */
static bool is_all_verified(const Report *report)
{
    vec_each(entry, report->rewritten)
        if (!entry_is_verified(entry) && !(report->port && is_port_site(entry->site)))
            return false;
    return true;
}

static StyledText verdict_of(const Report *report)
{
    static const StyledText PORTS[] = {
        [PORT_NOT_NEEDED] = {"nothing to port", STYLE_WARNING},
        [PORT_VERIFIED] = {"port verified", STYLE_GOOD},
        [PORT_PARTLY_VERIFIED] = {"port partly verified", STYLE_WARNING},
        [PORT_UNVERIFIED] = {"port unverified", STYLE_WARNING},
        [PORT_UNFINISHED] = {"port unfinished", STYLE_WARNING},
        [PORT_FAILED] = {"port failed", STYLE_BAD},
    };

    if (report->port)
        return PORTS[report->port->status];
    if (!report->rewritten.count)
        return (StyledText){"nothing rewritten", STYLE_BOLD};
    if (is_all_verified(report))
        return (StyledText){"verified", STYLE_GOOD};
    return (StyledText){report->verified ? "partly verified" : "unverified", STYLE_WARNING};
}

/* The verdict itself is outermost: a terminal's last words, and a page's first. */
static void add_verdict(Document *document, Extent extent, const Report *report)
{
    const char *time = report->time ? time_sentence(report) : NULL;
    const char *sentence = "Nothing was rewritten.";

    if (report->port)
        sentence = port_sentence(report);
    else if (report->rewritten.count)
        sentence = report_verification(report);
    if (time && extent.format == FORMAT_TEXT)
        add_paragraph(document, STYLE_BOLD, time)->stands_apart = true;
    add_paragraph(document, document->verdict.style, sentence)->stands_apart = !time;
    if (time && extent.format != FORMAT_TEXT)
        add_paragraph(document, STYLE_PLAIN, time);
}

static void add_comparison(Document *document, Extent extent, const Report *report)
{
    const char *sentence = report->rewritten.count ? report_verification(report) : NULL;
    Passages passages = {0};

    if (!sentence || (report->port ? report->job->run.kind == RUN_NONE : !report->verdict))
        return;
    document_add_heading(document, extent,
                         report->port ? "Before the port" : "What the RUN showed");
    if (report->port)
        add_paragraph(document, is_all_verified(report) ? STYLE_GOOD : STYLE_WARNING,
                      text_format(report->arena, "  %s", sentence));
    /* The port's own runs say more. */
    if (!report->verdict || (report->port && extent.most != SIZE_MAX))
        return;
    passages_add_evidence(report->arena, &passages, report->verdict);
    passages_add_costs(report->arena, &passages, report->verdict);
    document_add_passages(document, extent, passages, report->verdict);
}

static void add_port_runs(Document *document, Extent extent, const Report *report)
{
    Passages passages = report->port ? port_passages(report) : (Passages){0};

    if (!passages.count)
        return;
    const Verdict *verdict = port_verdict(report->port);
    document_add_heading(document, extent, "What the port's RUN showed");
    document_add_passages(document, extent, passages, verdict);
    if (verdict)
        document_add_difference(document, extent, verdict);
}

static bool has_said(const Document *document, const char *words)
{
    vec_each(block, document->blocks)
        for (size_t i = 0; block->listing && i < block->listing->details.count; i++)
            if (text_starts_with(block->listing->details.items[i].text, words))
                return true;
    return false;
}

static void add_hottest_loop(Document *document, const Report *report)
{
    Buffer out = {.arena = report->arena};

    if (!report->time || !report->time->left.file)
        return;
    const char *obstacle = hottest_loop_obstacle(report, true);
    buffer_puts(&out, hottest_loop_sentence(report));
    if (!has_said(document, obstacle))
        buffer_printf(&out, " It stays because %.*s.", (int)strcspn(obstacle, "\n"), obstacle);
    if (might_compile(report))
        buffer_puts(&out, " `--compile` would try Numba on it.");
    add_paragraph(document, STYLE_PLAIN, buffer_text(&out))->stands_apart = true;
}

static void add_commits(Document *document, Extent extent, const Report *report)
{
    StringList lines = {0};

    if (!report->branch)
        return;
    document_add_heading(
        document, extent,
        text_format(report->arena, "Committed to the new branch %s", report->branch));
    vec_each(commit, report->series.commits)
        vec_push(report->arena, &lines,
                 text_format(report->arena, "%.7s %.*s", commit->id,
                             (int)strcspn(commit->message, "\n"), commit->message));
    if (lines.count > extent.most) {
        lines.items[extent.most - 1] =
            text_format(report->arena, "%s%s", extent.most > 1 ? "and " : "",
                        counted(report->arena, lines.count - extent.most + 1,
                                extent.most > 1 ? "more commit" : "commit"));
        lines.count = extent.most;
    }
    document_add_lines(document, lines, SIZE_MAX, false);
}

static void add_ending(Document *document, Extent extent, const Summary *self)
{
    const Report *report = self->report;
    Advice next = advice_foremost(report, self->advice);

    if (extent.most == SIZE_MAX && self->advice.count > 1) {
        document_add_heading(document, extent, "You might also want");
        vec_each(advice, self->advice)
            if (advice->command != next.command)
                document_add_step(document, advice->purpose, advice->command);
    }
    add_verdict(document, extent, report);
    if (report->job->run.kind == RUN_NONE && report->rewritten.count && !next.has_run)
        add_paragraph(document, STYLE_PLAIN,
                      "numlift verifies when you add `--` and the command that runs your code.");
    document_add_next(document, next.purpose, next.command);
}

static void add_notes(Document *document, Extent extent, const Report *report)
{
    const StringList lists[] = {report->job->notes, report->notes};
    StringList lines = {0};

    vec_each(skip, report->job->skips)
        vec_push(report->arena, &lines, text_format(report->arena, "left out: %s", skip->message));
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        vec_each(note, lists[i])
            vec_push(report->arena, &lines, *note);
    if (lines.count)
        document_add_heading(document, extent, "Notes");
    document_add_lines(document, lines, extent.most, false);
}

/* A reviewer wants the verdict first, and has no use for the author's next steps. */
static void add_for_reviewers(Document *document, Extent extent, const Summary *self)
{
    const Report *report = self->report;

    add_verdict(document, extent, report);
    add_hottest_loop(document, report);
    sites_add_left(document, extent, &self->lists);
    add_commits(document, extent, report);
    sites_add_rewritten(document, extent, &self->lists);
    add_comparison(document, extent, report);
    add_port_runs(document, extent, report);
    sites_add_dropped(document, extent, &self->lists);
    sites_add_declined(document, extent, &self->lists);
    add_notes(document, extent, report);
    document_add_heading(document, extent, "How this was made");
    document_add_step(document, text_format(report->arena, "%s The command", headline(report)),
                      retype(report->arena, report->options, (Retyping){.without = OUTPUT_FLAGS}));
    const char *check = verifying_command(report);
    if (check)
        document_add_step(document, "To verify the branch yourself", check);
    document_add_patch(document, extent, extent.format == FORMAT_HTML ? report->patch : (Bytes){0},
                       report->port ? port_verdict(report->port) : report->verdict);
}

static Document start_document(const Report *report)
{
    return (Document){.arena = report->arena,
                      .command = command_name(report->options->command),
                      .verdict = verdict_of(report)};
}

static Document compose(const void *subject, Extent extent)
{
    const Summary *self = subject;
    const Report *report = self->report;
    Document document = start_document(report);

    if (extent.format != FORMAT_TEXT) {
        add_for_reviewers(&document, extent, self);
        return document;
    }
    add_paragraph(&document, STYLE_PLAIN, headline(report));
    sites_add_rewritten(&document, extent, &self->lists);
    sites_add_dropped(&document, extent, &self->lists);
    /* What a port still lacks comes before what would only make it faster. */
    bool is_eclipsed = report->port && report->port->left.count && extent.most != SIZE_MAX;
    sites_add_declined(&document, is_eclipsed ? (Extent){FORMAT_TEXT, 1} : extent, &self->lists);
    add_hottest_loop(&document, report);
    add_comparison(&document, extent, report);
    add_port_runs(&document, extent, report);
    sites_add_left(&document, extent, &self->lists);
    add_commits(&document, extent, report);
    add_ending(&document, extent, self);
    return document;
}

static size_t print_some(void (*print)(const char *, ...), StringList messages, size_t most)
{
    size_t shown = messages.count > most && messages.count - most > 1 ? most : messages.count;

    for (size_t i = 0; i < shown; i++)
        print("%s", messages.items[i]);
    if (shown < messages.count)
        print("and %zu more like these; --verbose lists them", messages.count - shown);
    return shown + (shown < messages.count);
}

size_t summary_print_messages(const Report *report, size_t most)
{
    StringList skips = {0};

    vec_each(skip, report->job->skips)
        vec_push(report->arena, &skips, text_format(report->arena, "left out: %s", skip->message));
    size_t count = print_some(terminal_warning, skips, most);
    count += print_some(terminal_note, report->job->notes, most);
    return count + print_some(terminal_note, report->notes, most);
}

void summary_print(const Report *report, FILE *stream)
{
    bool verbose = report->options->verbose;
    Summary self = {report, site_lists_of(report), advice_for(report)};

    fit_print(compose, &self, verbose, stream,
              summary_print_messages(report, verbose ? SIZE_MAX : MOST_MESSAGES));
}

void summary_print_verdict(const Report *report, bool is_page_seen, FILE *stream)
{
    Summary self = {.report = report, .advice = advice_for(report)};
    Document document = start_document(report);
    Extent extent = {FORMAT_TEXT, MOST_MESSAGES};

    if (is_page_seen)
        terminal_print(stream, STYLE_PLAIN, "\n");
    else
        add_commits(&document, extent, report);
    add_ending(&document, extent, &self);
    document_print_blocks(&document, stream);
}

const char *summary_markdown(const Report *report)
{
    Summary self = {.report = report, .lists = site_lists_of(report)};

    return fit_markdown(compose, &self, report->options->verbose);
}

const char *summary_html(const Report *report)
{
    Summary self = {.report = report, .lists = site_lists_of(report)};

    return fit_html(compose, &self);
}
