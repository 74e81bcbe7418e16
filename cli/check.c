/* numlift check: findings, six gates and one verdict. */
#include "base/files.h"
#include "cli/check/document.h"
#include "cli/check/machine.h"
#include "cli/commands.h"

/* For each section. GitHub refuses a comment of more than 65,536 characters. */
enum { MOST_IN_TEXT = 40, MOST_IN_MARKDOWN = 20, MOST_IN_HTML = 500 };

static const char *page_of(const Inspection *inspection)
{
    Document document = document_of(inspection, MOST_IN_HTML);

    return document_html(&document);
}

static void print_for_people(const Inspection *inspection, Format format)
{
    Document document =
        document_of(inspection, format == FORMAT_TEXT ? MOST_IN_TEXT : MOST_IN_MARKDOWN);

    if (format == FORMAT_TEXT)
        document_print(&document);
    else
        terminal_write(stdout, STYLE_PLAIN, bytes_of(document_markdown(&document)));
}

static void print_result(const Inspection *inspection)
{
    Format format = inspection->options->format;

    if (format == FORMAT_JSON)
        inspection_print_json(inspection);
    else if (format == FORMAT_SARIF)
        inspection_print_sarif(inspection);
    else if (format == FORMAT_GITHUB)
        inspection_print_github(inspection);
    else if (format == FORMAT_HTML)
        terminal_write(stdout, STYLE_PLAIN, bytes_of(page_of(inspection)));
    else
        print_for_people(inspection, format);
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

static bool check(Job *job, Inspection *inspection, Error *error)
{
    const char *report = job->options->report;

    if (!inspect(job, inspection, error) ||
        (report && !file_write(report, bytes_of(page_of(inspection)), error)))
        return false;
    vec_each(skip, job->skips)
        terminal_warning("%s", skip->message);
    vec_each(note, job->notes)
        terminal_note("%s", *note);
    if (inspection->modules.count || job->options->format != FORMAT_TEXT)
        print_result(inspection);
    return true;
}

int command_check(Arena *arena, const Options *options)
{
    Job job;
    Inspection inspection = {0};
    Error error;
    bool done = job_open(arena, options, &job, &error) && check(&job, &inspection, &error);
    bool passes = options->fails_on_findings ? !has_problems(&inspection)
                                             : inspection.judgement.verdict == READY;

    inspection_close(&inspection);
    job_close(&job);
    if (!done)
        return terminal_fail(&error);
    return passes ? STATUS_DONE : STATUS_NOT_READY;
}
