/* numlift fix: the rewrites as commits on a new branch, or written to the files. */
#include "cli/commands.h"
#include "cli/commits.h"
#include "cli/report_json.h"
#include "cli/summary.h"
#include "cli/terminal.h"
#include "rewrite/source/store.h"

static const char *branch_name(const Job *job)
{
    if (job->options->branch)
        return job->options->branch;
    return text_format(job->arena, "numlift/%s", branch_start_name(job->project.repository));
}

/* Before the RUN, which may take hours. With nothing to rewrite, the branch of an earlier `fix`
 * is in nobody's way. */
static bool check_destination(const Job *job, const Session *session, Error *error)
{
    if (!job_commits(job) || (!job->options->branch && !session_may_rewrite(session)))
        return true;
    return branch_check(job->project.repository, branch_name(job), error);
}

static bool commit(Job *job, Report *report, Error *error)
{
    Repository *repository = job->project.repository;
    const char *branch = branch_name(job);

    commits_prepare(report);
    if (!branch_create(repository, branch, report->commits, error))
        return false;
    report->branch = branch;
    StringList caveats = branch_caveats(repository);
    vec_each(caveat, caveats)
        job_note(job, "%s", *caveat);
    return true;
}

static bool write_in_place(const Job *job, const Draft *draft, Error *error)
{
    UpdateList updates = {0};

    vec_each(plan, draft->plans)
        if (plan->plan.stages.count)
            vec_push(job->arena, &updates,
                     (Update){plan->file, plan_bytes(job->arena, plan, plan->plan.text)});
    return store_all(job->arena, updates, error);
}

static bool fix(Job *job, Session *session, Error *error)
{
    if (!session_open(job, session, error) || !check_destination(job, session, error) ||
        !session_settle(session, error))
        return false;
    Report report = report_of(session);
    if (report.rewritten.count && !(job_commits(job) ? commit(job, &report, error)
                                                     : write_in_place(job, report.draft, error)))
        return false;
    summary_print_messages(&report);
    if (job->options->format == FORMAT_JSON)
        report_print_json(&report);
    else
        summary_print(&report, stdout);
    return true;
}

int command_fix(Arena *arena, const Options *options)
{
    Job job;
    Session session = {0};
    Error error;
    bool done = job_open(arena, options, &job, &error) && fix(&job, &session, &error);

    session_close(&session);
    job_close(&job);
    return done ? STATUS_DONE : terminal_fail(&error);
}
