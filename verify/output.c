#include "verify/output.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { TAIL_BYTES = 16 * 1024, MOST_LINES = 14, LONGEST_LINE = 200 };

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

/* What Legate says at each start on a machine with no GPU, or with few cores. */
static bool is_chatter(const char *line)
{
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

const char *output_ending(Arena *arena, const char *run_folder, const View *view)
{
    Arena *scratch = view->arena;
    const char *text = tail_of(scratch, path_join(scratch, run_folder, "stderr"));

    if (!*text)
        text = tail_of(scratch, path_join(scratch, run_folder, "stdout"));
    text = without(scratch, text, text_format(scratch, "%s/", view_path(view, view->root)));
    return last_lines(arena, without(scratch, text, view->top), true);
}

bool output_tells_of_full_disk(const char *text)
{
    return strstr(text, strerror(ENOSPC)) || strstr(text, strerror(EDQUOT));
}
