/* Git's settings, and whether it trusts the repository, asked of the user's own git. Even libgit2
 * 1.9 knows neither GIT_CONFIG_COUNT, `includeIf hasconfig:` nor all forms of safe.directory.
 * Where there is no git, as in many containers, libgit2's reading stands. */
#include "base/files.h"
#include "base/process.h"
#include "rewrite/git/internal.h"

#include <git2/sys/repository.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static Process question(Arena *arena, const char *folder, const char *words)
{
    Process process = {.cwd = folder};

    text_split(arena, words, " ", &process.argv);
    vec_push(arena, &process.environment, "LC_ALL=C");
    /* Only `git config` heeds this one. */
    vec_push(arena, &process.environment, "GIT_CONFIG");
    return process;
}

GitAnswer settings_ask_git(Arena *arena, const char *folder)
{
    const Process questions[] = {question(arena, folder, "git rev-parse --git-dir"),
                                 question(arena, folder, "git config --list --null")};
    ProcessResult answers[COUNT_OF(questions)];
    Error error;

    if (!process_run_all(arena, questions, COUNT_OF(questions), answers, &error))
        return (GitAnswer){0};
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        if (answers[i].status != 0)
            return (GitAnswer){.refusal = answers[i].err.size ? answers[i].err.data : "git failed"};
    return (GitAnswer){.accepts = true, .settings = answers[1].out};
}

static void add_quoted(Buffer *out, const char *at, const char *end)
{
    buffer_puts(out, "\"");
    for (; at < end; at++) {
        buffer_add(out, "\\", strchr("\"\\\n", *at) != NULL);
        buffer_add(out, *at == '\n' ? "n" : at, 1);
    }
    buffer_puts(out, "\"");
}

/* From "section.subsection.name\nvalue", in which the subsection and the value are optional. */
static void add_setting(Buffer *out, const char *entry)
{
    const char *end = strchrnul(entry, '\n'), *first = strchr(entry, '.');
    const char *last = memrchr(entry, '.', (size_t)(end - entry));

    if (!last)
        return;
    buffer_printf(out, "[%.*s%s", (int)(first - entry), entry, first < last ? " " : "");
    if (first < last)
        add_quoted(out, first + 1, last);
    buffer_printf(out, "]\n%.*s%s", (int)(end - last - 1), last + 1, *end ? "=" : "");
    if (*end)
        add_quoted(out, end + 1, strchr(end, '\0'));
    buffer_puts(out, "\n");
}

static Bytes as_file(Arena *arena, Bytes settings)
{
    Buffer out = {.arena = arena};

    /* Git has followed the includes already. */
    for (size_t at = 0; at < settings.size; at += strlen(settings.data + at) + 1)
        if (!text_starts_with(settings.data + at, "include"))
            add_setting(&out, settings.data + at);
    return buffer_bytes(&out);
}

bool repository_load_settings(Repository *self, const GitAnswer *answer)
{
    if (!answer->accepts)
        return git_repository_config_snapshot(&self->config, self->git) == 0;
    /* Before 1.8, libgit2 takes settings only from a file. */
    int file = memfd_create("settings", MFD_CLOEXEC);
    git_config *live = NULL;
    bool loaded =
        stream_write(file, as_file(self->arena, answer->settings)) &&
        git_config_open_ondisk(&live, text_format(self->arena, "/proc/self/fd/%d", file)) == 0 &&
        git_config_snapshot(&self->config, live) == 0 &&
        git_repository_set_config(self->git, self->config) == 0;
    git_config_free(live);
    stream_close(&file);
    return loaded;
}

const char *repository_setting(const Repository *self, const char *name)
{
    const char *value = NULL;

    return git_config_get_string(&value, self->config, name) == 0 ? value : NULL;
}

bool repository_is_on(const Repository *self, const char *name)
{
    int is_on = 0;

    return git_config_get_bool(&is_on, self->config, name) == 0 && is_on;
}

mode_t repository_umask(const Repository *self, mode_t own)
{
    static const char NAME[] = "core.sharedrepository";
    const char *value = repository_setting(self, NAME);
    char *end = NULL;

    if (!value)
        return own;
    mode_t mode = (mode_t)strtol(value, &end, 8);
    if (text_among(value, "all world everybody") || (!*end && mode == 2))
        return own & ~(mode_t)0775;
    /* A mode is given for files. Whoever may read those may enter the folders. */
    if (!*end && mode > 2)
        return ~((mode & 0666) | (mode & 0444) >> 2) & 0777;
    return text_equal(value, "group") || repository_is_on(self, NAME) ? own & ~(mode_t)0770 : own;
}
