#include "cli/commands/commands.h"
#include "cli/commands/help.h"
#include "cli/reports/terminal.h"
#include "verify/reproducibility/draw_service.h"
#include "verify/scratch.h"

static int (*const COMMANDS[])(Arena *, const Options *) = {
    [COMMAND_CHECK] = command_check,     [COMMAND_DIFF] = command_diff,
    [COMMAND_FIX] = command_fix,         [COMMAND_VERIFY] = command_verify,
    [COMMAND_EXPLAIN] = command_explain, [COMMAND_ENV] = command_env,
};

static int run(Arena *arena, const Options *options)
{
    if (options->help) {
        help_print(arena, options->command);
        return STATUS_DONE;
    }
    if (options->version) {
        terminal_print(stdout, STYLE_PLAIN, "numlift %s\n", NUMLIFT_VERSION);
        return STATUS_DONE;
    }
    scratch_remove_stale(arena);
    vec_each(note, options->notes)
        terminal_note("%s", *note);
    return COMMANDS[options->command](arena, options);
}

int main(int count, char **words)
{
    if (count == 2 && text_equal(words[1], DRAW_SERVICE_COMMAND))
        return draw_service_run(stdin, stdout) ? STATUS_DONE : STATUS_BAD_INPUT;
    Arena *arena = arena_new();
    StringList arguments = {0};
    Options options;
    Error error;

    for (int i = 1; i < count; i++)
        vec_push(arena, &arguments, words[i]);
    bool parsed = options_parse(arena, arguments, &options, &error);
    terminal_start(&options);
    int status = parsed ? run(arena, &options) : terminal_fail(&error);
    arena_free(arena);
    return terminal_finish(status);
}
