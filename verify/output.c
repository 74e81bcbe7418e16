#include "verify/output.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TAIL_BYTES = 256 * 1024, MOST_LINES = 14, LONGEST_LINE = 200 };

static const char LEGATE_CAUSE[] = "LEGATE ERROR: #0 ";

static const char *tail_of(Arena *arena, const char *path)
{
    char *text = arena_alloc(arena, TAIL_BYTES + 1);
    int file = open(path, O_RDONLY | O_CLOEXEC);

    if (file < 0)
        return text;
    off_t size = lseek(file, 0, SEEK_END);
    ssize_t got = pread(file, text, TAIL_BYTES, size > TAIL_BYTES ? size - TAIL_BYTES : 0);
    close(file);
    for (ssize_t i = 0; i < got; i++)
        if (!text[i])
            text[i] = ' ';
    return text;
}

static const char *without(Arena *arena, const char *text, const char *part)
{
    Buffer out = {.arena = arena};

    for (const char *at = strstr(text, part); at; at = strstr(text, part)) {
        buffer_add(&out, text, (size_t)(at - text));
        text = at + strlen(part);
    }
    buffer_puts(&out, text);
    return buffer_text(&out);
}

static bool is_own_frame(const char *line)
{
    return text_starts_with(line, "  File \"") &&
           (strstr(line, "/numlift_probe/") || strstr(line, "\"<frozen ") ||
            strstr(line, "/runpy.py\"") || strstr(line, "\"<numlift>\"") ||
            strstr(line, "\"<string>\", line 1, in <module>"));
}

/* "LEGATE ERROR: #0 Task ... has interfering store arguments", and not a frame of its stack. */
static bool is_legates_cause(const char *line)
{
    return text_starts_with(line, LEGATE_CAUSE) && line[strlen(LEGATE_CAUSE)] != ' ';
}

/* What Legate says at each start on a machine with no GPU or few cores, and its native stacks. */
static bool is_chatter(const char *line)
{
    if (text_starts_with(line, "LEGATE ERROR:"))
        return !is_legates_cause(line);
    if (strstr(line, "\033[0m at \033[32m"))
        return true;
    return line[0] == '[' && (strstr(line, "{4}{threads}: ") || strstr(line, "{gpu}: cuInit(0)") ||
                              strstr(line, "{gpu}: We are not able to discover"));
}

static const char *shown_line(Arena *arena, const char *start, size_t size)
{
    char *line = text_slice(arena, start, size);

    for (char *at = line; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = ' ';
    return text_format(arena, "  %.*s%s", LONGEST_LINE, line, size > LONGEST_LINE ? "..." : "");
}

static const char *last_lines(Arena *arena, const char *text, bool hides_probe)
{
    StringList lines = {0};
    bool hiding = false;

    while (*text) {
        size_t size = strcspn(text, "\n");
        const char *line = text_slice(arena, text, size);
        hiding = hides_probe && (is_own_frame(line) || (hiding && text_starts_with(line, "    ")));
        if (size && !hiding && !is_chatter(line))
            vec_push(arena, &lines, shown_line(arena, text, size));
        text += size + (text[size] == '\n');
    }
    if (lines.count > MOST_LINES)
        lines = (StringList){.items = lines.items + lines.count - MOST_LINES, .count = MOST_LINES};
    return text_join(arena, lines, "\n");
}

const char *output_last_lines(Arena *arena, const char *text)
{
    return last_lines(arena, text, false);
}

const char *output_tail(Arena *arena, const char *run_folder)
{
    const char *text = tail_of(arena, path_join(arena, run_folder, "stderr"));

    return *text ? text : tail_of(arena, path_join(arena, run_folder, "stdout"));
}

const char *output_ending(Arena *arena, const char *tail, const char *project, const char *mirror)
{
    Arena *scratch = arena_new();
    const char *text = without(scratch, tail, text_format(scratch, "%s/", project));

    text = last_lines(arena, without(scratch, text, mirror), true);
    arena_free(scratch);
    if (strstr(text, "CudaSupportError"))
        return text_format(
            arena, "%s\nWith no GPU, set NUMBA_ENABLE_CUDASIM=1 to run on Numba's simulator", text);
    return text;
}

static const char *crash_cause(Arena *arena, const char *errors, const char *dump)
{
    const char *cause = dump + strlen("Fatal Python error: ");

    for (const char *at = strstr(errors, LEGATE_CAUSE); at; at = strstr(at + 1, LEGATE_CAUSE))
        if (is_legates_cause(at))
            cause = at + strlen(LEGATE_CAUSE);
    return text_format(arena, "the backend crashed: %.*s", (int)strcspn(cause, "\n"), cause);
}

Remark output_crash(Arena *arena, Arena *scratch, const char *run_folder, const char *project)
{
    const char *dump = tail_of(scratch, path_join(scratch, run_folder, "crash"));
    const char *start = text_format(scratch, "  File \"%s/", project);

    if (!text_starts_with(dump, "Fatal Python error: "))
        return (Remark){0};
    for (const char *at = strstr(dump, start); at; at = strstr(at, start)) {
        at += strlen(start);
        const char *path = text_slice(arena, at, strcspn(at, "\"")), *line = strstr(at, ", line ");
        if (line && !strstr(path, "-packages/"))
            return (Remark){path, (int)strtol(line + strlen(", line "), NULL, 10),
                            crash_cause(arena,
                                        tail_of(scratch, path_join(scratch, run_folder, "stderr")),
                                        dump)};
    }
    return (Remark){0};
}

bool output_tells_of_full_disk(const char *text)
{
    return strstr(text, strerror(ENOSPC)) || strstr(text, strerror(EDQUOT));
}
