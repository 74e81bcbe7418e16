/* numlift fix: the rewrites as commits on a new branch, or written to the files. */
#include "base/files.h"
#include "cli/commands/commands.h"
#include "cli/reports/json.h"
#include "cli/reports/rewrite/advice.h"
#include "cli/reports/rewrite/commit_message.h"
#include "cli/reports/rewrite/summary.h"
#include "cli/reports/terminal.h"

/* Before the RUN, which may take hours. With nothing to rewrite, the branch of an earlier `fix`
 * is in nobody's way. */
static bool check_destination(const Options *options, const Session *session, Error *error)
{
    const Job *job = session->job;

    if (!job_commits(job) || (!options->branch && !session_may_rewrite(session)))
        return true;
    return branch_check(job->project.repository, branch_name(options, job), error);
}

static bool commit(Job *job, Report *report, Error *error)
{
    const char *branch = branch_name(report->options, job);
    CommitSeries *series = &report->series;

    *series = commit_series_of(job->arena, report->draft);
    for (size_t i = 0; i < series->commits.count; i++)
        series->commits.items[i].message = commit_message(report, series->recipes.items[i]);
    if (!commit_to_branch(job, series, branch, error))
        return false;
    report->branch = branch;
    return true;
}

static bool write_page(Report *report, Error *error)
{
    Error cause;

    if (report_make_patch(report, &cause) &&
        file_write(report->options->report, bytes_of(summary_html(report)), &cause))
        return true;
    if (report->branch)
        return fail(error, "the rewrites are on the branch %s, but there is no report: %s",
                    report->branch, cause.message);
    return fail(error, "%sthere is no report: %s",
                report->rewritten.count ? "the files are rewritten, but " : "", cause.message);
}

static void print_result(const Report *report)
{
    Format format = report->options->format;

    if (format == FORMAT_TEXT) {
        summary_print(report, stdout);
        return;
    }
    /* The page has the notes and the commits too. */
    bool is_page_seen = format != FORMAT_JSON && terminal_joins_streams();
    if (!is_page_seen)
        summary_print_messages(report, SIZE_MAX);
    if (format == FORMAT_JSON) {
        report_print_json(report);
        return;
    }
    terminal_write(stdout, STYLE_PLAIN, bytes_of(summary_markdown(report)));
    (void)fflush(stdout);
    summary_print_verdict(report, is_page_seen, stderr);
}

static bool fix(const Options *options, Job *job, Session *session, Error *error)
{
    if (!session_open(job, session, error) || !check_destination(options, session, error) ||
        !session_settle(session, error))
        return false;
    Report report = report_of(session, options);
    if (report.rewritten.count && !(job_commits(job) ? commit(job, &report, error)
                                                     : commit_in_place(job, report.draft, error)))
        return false;
    if (options->report && !write_page(&report, error))
        return false;
    print_result(&report);
    return true;
}

int command_fix(Arena *arena, const Options *options)
{
    Job job;
    Session session = {0};
    Error error;
    bool done =
        command_open_job(arena, options, &job, &error) && fix(options, &job, &session, &error);

    int status = command_status_after(&session.port);
    session_close(&session);
    job_close(&job);
    return done ? status : terminal_fail(&error);
}
