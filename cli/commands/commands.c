#include "cli/commands/commands.h"

#include "base/files.h"
#include "cli/options/job_settings.h"
#include "cli/reports/terminal.h"

#include <unistd.h>

bool command_open_job(Arena *arena, const Options *options, Job *out, Error *error)
{
    JobSettings *settings = job_settings_of(arena, options);

    *out = (Job){0};
    settings->progress = (Progress){terminal_progress, terminal_note};
    if (options->command == COMMAND_CHECK && list_contains(options->paths, "-") &&
        !stream_read(arena, STDIN_FILENO, "standard input", &settings->input, error))
        return false;
    return job_open(arena, settings, out, error);
}

int command_status_after(const Port *port)
{
    if (port->status == PORT_FAILED)
        return STATUS_PORT_FAILED;
    return port->status == PORT_UNFINISHED ? STATUS_PORT_UNFINISHED : STATUS_DONE;
}
