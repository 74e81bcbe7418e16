/* numlift check: findings, six gates and one verdict. */
#include "base/files.h"
#include "cli/commands/commands.h"
#include "cli/reports/check/document.h"
#include "cli/reports/check/machine.h"

/* For each section. GitHub refuses a comment of more than 65,536 characters. */
enum { MOST_IN_TEXT = 40, MOST_IN_MARKDOWN = 20, MOST_IN_HTML = 500 };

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
    Document document = document_of(inspection, MOST_IN_HTML, options->verbose);

    return document_html(&document);
}

static void print_for_people(const Inspection *inspection, const Options *options)
{
    Format format = options->format;
    Document document = document_of(
        inspection, format == FORMAT_TEXT ? MOST_IN_TEXT : MOST_IN_MARKDOWN, options->verbose);

    if (format == FORMAT_TEXT)
        document_print(&document);
    else
        terminal_write(stdout, STYLE_PLAIN, bytes_of(document_markdown(&document)));
}

static void print_result(const Inspection *inspection, const Options *options)
{
    Format format = options->format;

    if (format == FORMAT_JSON)
        inspection_print_json(inspection);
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

static bool check(const Options *options, Job *job, Inspection *inspection, Error *error)
{
    const char *report = options->report;
    /* A hook is handed whichever files changed. */
    InspectionSettings settings = {premises_of(options), options->fails_on_findings};

    if (!inspect(job, settings, inspection, error) ||
        (report && !file_write(report, bytes_of(page_of(inspection, options)), error)))
        return false;
    vec_each(skip, job->skips)
        terminal_warning("%s", skip->message);
    vec_each(note, job->notes)
        terminal_note("%s", *note);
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
