/* numlift check: findings, six gates and one verdict. */
#include "base/files.h"
#include "cli/commands/commands.h"
#include "cli/reports/check/document.h"
#include "cli/reports/check/machine.h"

/* The warnings and notes above a report that fits a screen. */
enum { MOST_REMARKS = 3 };

static Premises premises_of(const Options *options)
{
    IntegerList counts = options->run.counts;

    return (Premises){.target = options->target,
                      .counts = {counts.items, counts.count, counts.capacity},
                      .on_cpus = counts.count && !options->run.on_gpus,
                      .nodes = options->nodes,
                      .size = options->size,
                      .compute_capability = options->compute_capability,
                      .gpu_memory = options->gpu_memory,
                      .cuda_version = options->cuda_version,
                      .os = options->os,
                      .have = options->have,
                      .needs_same_bits = options->needs_same_bits};
}

static const char *page_of(const Inspection *inspection, const Options *options)
{
    return fit_html(check_document, &(CheckReport){inspection, options});
}

/* What scales is no place, so one who has selected only that gets the whole report. */
static bool is_brief(const Inspection *inspection, const Options *options)
{
    bool only_scales = inspection->items.count &&
                       inspection->items.items[0].finding->class == RULE_SCALES &&
                       !list_contains(options->selected_rules, "ALL");

    return options->format == FORMAT_TEXT && !options->verbose && !only_scales;
}

static void print_for_people(const Inspection *inspection, const Options *options)
{
    CheckReport report = {inspection, options};
    size_t remarks = inspection->job->skips.count + inspection->job->notes.count;

    if (is_brief(inspection, options))
        check_print_brief(report, remarks > MOST_REMARKS ? MOST_REMARKS + 1 : remarks);
    else if (options->format == FORMAT_TEXT)
        fit_print(check_document, &report, options->verbose, stdout, 0);
    else
        terminal_write(stdout, STYLE_PLAIN,
                       bytes_of(fit_markdown(check_document, &report, options->verbose)));
}

static void print_result(const Inspection *inspection, const Options *options)
{
    Format format = options->format;

    if (format == FORMAT_JSON)
        inspection_print_json(inspection, options);
    else if (format == FORMAT_SARIF)
        inspection_print_sarif(inspection);
    else if (format == FORMAT_GITHUB)
        inspection_print_github(inspection);
    else if (format == FORMAT_HTML)
        terminal_write(stdout, STYLE_PLAIN, bytes_of(page_of(inspection, options)));
    else
        print_for_people(inspection, options);
    /* These two list only findings, and a failed gate has none to explain the exit status. */
    if (format == FORMAT_SARIF || format == FORMAT_GITHUB)
        terminal_print(stderr, STYLE_PLAIN, "Verdict: %s. %s\n",
                       readiness_name(inspection->judgement.verdict),
                       inspection->judgement.verdict_reason);
}

static bool has_problems(const Inspection *inspection)
{
    vec_each(item, inspection->items)
        if (item->finding->class <= RULE_REFACTOR)
            return true;
    return false;
}

static void print_remarks(const Job *job, size_t most)
{
    size_t warnings = job->skips.count < most ? job->skips.count : most;
    size_t notes = job->notes.count < most - warnings ? job->notes.count : most - warnings;
    size_t left = job->skips.count - warnings + job->notes.count - notes;

    for (size_t i = 0; i < warnings; i++)
        terminal_warning("%s", job->skips.items[i].message);
    for (size_t i = 0; i < notes; i++)
        terminal_note("%s", job->notes.items[i]);
    if (left)
        terminal_note("and %zu more, which --verbose lists", left);
}

static bool check(const Options *options, Job *job, Inspection *inspection, Error *error)
{
    const char *report = options->report;
    /* A hook is handed whichever files changed. */
    InspectionSettings settings = {premises_of(options), options->fails_on_findings};

    if (!inspect(job, settings, inspection, error) ||
        (report && !file_write(report, bytes_of(page_of(inspection, options)), error)))
        return false;
    print_remarks(job, is_brief(inspection, options) ? MOST_REMARKS : SIZE_MAX);
    if (inspection->modules.count || options->format != FORMAT_TEXT)
        print_result(inspection, options);
    return true;
}

int command_check(Arena *arena, const Options *options)
{
    Job job;
    Inspection inspection = {0};
    Error error;
    bool done =
        command_open_job(arena, options, &job, &error) && check(options, &job, &inspection, &error);
    bool passes = options->fails_on_findings ? !has_problems(&inspection)
                                             : inspection.judgement.verdict == READY;

    inspection_close(&inspection);
    job_close(&job);
    if (!done)
        return terminal_fail(&error);
    return passes ? STATUS_DONE : STATUS_NOT_READY;
}
