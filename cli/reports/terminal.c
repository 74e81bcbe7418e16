#include "cli/reports/terminal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const STYLE_CODES[] = {
    [STYLE_PLAIN] = "",         [STYLE_BOLD] = "\033[1m",     [STYLE_DIM] = "\033[2m",
    [STYLE_GOOD] = "\033[32m",  [STYLE_WARNING] = "\033[33m", [STYLE_BAD] = "\033[31m",
    [STYLE_PLACE] = "\033[36m",
};

static struct {
    Command command;
    Format format;
    bool stdout_color, stderr_color;
    bool redraws;        /* stderr is a terminal that can take back a line */
    bool progress_shown; /* and one is there now */
} terminal;

static bool is_capable_terminal(FILE *stream)
{
    return isatty(fileno(stream)) && !text_equal(getenv("TERM"), "dumb");
}

static bool wants_color(FILE *stream, ColorChoice choice)
{
    const char *no_color = getenv("NO_COLOR");

    if (choice != COLOR_AUTO)
        return choice == COLOR_ALWAYS;
    return !(no_color && *no_color) && is_capable_terminal(stream);
}

bool terminal_joins_streams(void)
{
    struct stat out, err;

    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
           out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

void terminal_start(const Options *options)
{
    terminal.command = options->command;
    terminal.format = options->format;
    terminal.stdout_color = options->format == FORMAT_TEXT && wants_color(stdout, options->color);
    terminal.stderr_color = wants_color(stderr, options->color);
    terminal.redraws = is_capable_terminal(stderr);
}

static void clear_progress(void)
{
    if (terminal.progress_shown)
        (void)fputs("\r\033[K", stderr);
    terminal.progress_shown = false;
}

int terminal_finish(int status)
{
    clear_progress();
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    if (errno != EPIPE)
        (void)fprintf(stderr, "numlift: error: cannot write the result: %s\n", strerror(errno));
    return STATUS_BAD_INPUT;
}

bool terminal_has_color(FILE *stream)
{
    return stream == stdout ? terminal.stdout_color : terminal.stderr_color;
}

Style outcome_style(Outcome outcome)
{
    if (outcome == DIFFERENT)
        return STYLE_BAD;
    return outcome == INCONCLUSIVE ? STYLE_WARNING : STYLE_GOOD;
}

static void begin_style(FILE *stream, Style style)
{
    clear_progress();
    /* Keeps the two streams in order when they share a destination. */
    if (stream == stderr)
        (void)fflush(stdout);
    if (terminal_has_color(stream))
        (void)fputs(STYLE_CODES[style], stream);
}

static void end_style(FILE *stream, Style style)
{
    if (style != STYLE_PLAIN && terminal_has_color(stream))
        (void)fputs("\033[0m", stream);
}

void terminal_print(FILE *stream, Style style, const char *format, ...)
{
    va_list arguments;

    begin_style(stream, style);
    va_start(arguments, format);
    (void)vfprintf(stream, format, arguments);
    va_end(arguments);
    end_style(stream, style);
}

void terminal_write(FILE *stream, Style style, Bytes bytes)
{
    begin_style(stream, style);
    if (bytes.size)
        (void)fwrite(bytes.data, 1, bytes.size, stream);
    end_style(stream, style);
}

static void print_message(Style style, const char *heading, const char *format, va_list arguments)
{
    terminal_print(stderr, style, "%s: ", heading);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
}

void terminal_note(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_message(STYLE_BOLD, "note", format, arguments);
    va_end(arguments);
}

void terminal_warning(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_message(STYLE_WARNING, "warning", format, arguments);
    va_end(arguments);
}

int terminal_fail(const Error *error)
{
    terminal_print(stderr, STYLE_BAD, "numlift: error: ");
    terminal_print(stderr, STYLE_PLAIN, "%s%s", error->message,
                   text_ends_with(error->message, "\n") ? "" : "\n");
    if (terminal.format == FORMAT_JSON) {
        json_t *result = terminal_json_result();
        json_object_set_new(result, "error", json_of_text(error->message));
        terminal_print_json(result);
    }
    return STATUS_BAD_INPUT;
}

/* A line that wrapped could not be taken back. */
static int room_for_activity(void)
{
    enum { DECORATION = 46, USUAL_COLUMNS = 80 };
    struct winsize size = {0};

    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0)
        size.ws_col = USUAL_COLUMNS;
    return size.ws_col > DECORATION ? size.ws_col - DECORATION : 0;
}

/* " (run 3 of about 5, 2 min left)". What the last expected run shows often calls for more, so it
 * promises no end: " (run 5, about 20 s)". */
static const char *outlook_text(Arena *arena, const RunProgress *progress)
{
    double left = progress->seconds_left;
    const char *time =
        left < 100 ? text_format(arena, "%.0f s", left) : text_format(arena, "%.0f min", left / 60);

    if (!progress->run)
        return "";
    if (progress->run >= progress->runs)
        return text_format(arena, " (run %d%s)", progress->run,
                           left < 1 ? "" : text_format(arena, ", about %s", time));
    return text_format(arena, " (run %d of about %d%s)", progress->run, progress->runs,
                       left < 1 ? "" : text_format(arena, ", %s left", time));
}

void terminal_progress(const RunProgress *progress)
{
    Arena *arena = arena_new();

    if (!progress) {
        clear_progress();
    } else if (terminal.redraws) {
        terminal_print(stderr, STYLE_DIM, "%c %.*s  %.1f s%s",
                       "|/-\\"[(size_t)(progress->seconds * 5) % 4], room_for_activity(),
                       progress -> activity, progress -> seconds, outlook_text(arena, progress));
        terminal.progress_shown = true;
    } else if (progress->seconds == 0) {
        terminal_print(stderr, STYLE_DIM, "%s%s...\n", progress->activity,
                       outlook_text(arena, progress));
    }
    arena_free(arena);
}

json_t *terminal_json_result(void)
{
    return json_pack("{s:i, s:s?}", "schema", JSON_SCHEMA, "command",
                     command_name(terminal.command));
}

void terminal_print_json(json_t *result)
{
    clear_progress();
    (void)json_dumpf(result, stdout, JSON_INDENT(2));
    (void)fputc('\n', stdout);
    json_decref(result);
}
