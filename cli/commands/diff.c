/* numlift diff: the rewrites as a patch on stdout, and the summary on stderr. */
#include "cli/commands/commands.h"
#include "cli/reports/json.h"
#include "cli/reports/rewrite/summary.h"
#include "cli/reports/terminal.h"

#include <string.h>

static Style style_of_line(const char *line, bool in_header)
{
    if (in_header)
        return STYLE_BOLD;
    if (*line == '@')
        return STYLE_PLACE;
    if (*line == '+')
        return STYLE_GOOD;
    return *line == '-' ? STYLE_BAD : STYLE_PLAIN;
}

static void print_patch(Bytes patch)
{
    bool in_header = false;

    for (const char *line = patch.data; *line;) {
        size_t size = strcspn(line, "\n");
        in_header = text_starts_with(line, "diff ") || (in_header && *line != '@');
        terminal_write(stdout, style_of_line(line, in_header), (Bytes){line, size});
        terminal_write(stdout, STYLE_PLAIN, bytes_of("\n"));
        line += size + (line[size] == '\n');
    }
}

/* Git passes over the first kind in silence, and refuses the second. */
static void note_how_to_apply(Job *job, const SourceFile *file)
{
    if (source_is_outside(file))
        job_note(job,
                 "some files are outside %s: apply the patch there, with "
                 "`git apply --unsafe-paths`",
                 job->project.root);
    else if (text_starts_with(file->shown, "../"))
        job_note(job, "some files are outside the current folder: apply the patch from %s",
                 job->project.root);
}

static bool diff(const Options *options, Job *job, Session *session, Error *error)
{
    if (!session_open(job, session, error) || !session_settle(session, error))
        return false;
    Report report = report_of(session, options);
    vec_each(plan, report.draft->plans)
        if (plan->plan.stages.count)
            note_how_to_apply(job, plan->file);
    if (!report_make_patch(&report, error))
        return false;
    if (options->format == FORMAT_JSON) {
        summary_print_messages(&report, SIZE_MAX);
        report_print_json(&report);
        return true;
    }
    print_patch(report.patch);
    if (report.patch.size)
        terminal_print(stderr, STYLE_PLAIN, "\n");
    summary_print(&report, stderr);
    return true;
}

int command_diff(Arena *arena, const Options *options)
{
    Job job;
    Session session = {0};
    Error error;
    bool done =
        command_open_job(arena, options, &job, &error) && diff(options, &job, &session, &error);

    int status = command_status_after(&session.port);
    session_close(&session);
    job_close(&job);
    return done ? status : terminal_fail(&error);
}
