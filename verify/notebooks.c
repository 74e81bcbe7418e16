#include "verify/notebooks.h"

#include "base/files.h"
#include "rewrite/source/notebook.h"
#include "verify/messages.h"

#include <string.h>

bool notebook_as_script(Arena *arena, const RunOptions *options, const char *path, Bytes *content,
                        Error *error)
{
    if (!content->data || !path_is_notebook(path))
        return true;
    Notebook *notebook = notebook_read(arena, path, *content, error);
    if (!notebook || !notebooks_vet(arena, options->python, (NotebookList){&notebook, 1, 1}, error))
        return false;
    *content = notebook_script(arena, notebook);
    return true;
}

/* `name` as seen from the folder of `path`. */
static const char *path_beside(Arena *arena, const char *path, const char *name)
{
    const char *folder = path_folder(arena, path);

    for (; text_starts_with(name, "./") || text_starts_with(name, "../");
         name = strchr(name, '/') + 1) {
        if (name[1] == '.' && text_equal(folder, "."))
            return NULL;
        folder = name[1] == '.' ? path_folder(arena, folder) : folder;
    }
    if (*name == '/' || strstr(name, "/../"))
        return NULL;
    return text_equal(folder, ".") ? name : path_join(arena, folder, name);
}

static void add_notebooks_run(Arena *arena, const char *path, Bytes script, StringList *paths)
{
    static const char RUN[] = MAGIC_FUNCTION "(\"%run ";

    for (const char *at = script.data; (at = strstr(at, RUN));) {
        at += strlen(RUN);
        at += text_starts_with(at, "-i ") ? 3 : 0;
        at += strspn(at, " '\\\"");
        const char *end = strstr(at, ".ipynb");
        if (!end || end > strchrnul(at, '\n'))
            continue;
        const char *name = text_slice(arena, at, (size_t)(end - at) + strlen(".ipynb"));
        const char *other = path_beside(arena, path, name);
        if (other && !list_contains(*paths, other))
            vec_push(arena, paths, other);
    }
}

bool notebooks_make_runnable(Arena *arena, const RunOptions *options, Version *version,
                             Error *error)
{
    StringList paths = {0};

    /* The overlay is another's, so the first addition must copy it. */
    version->overlay.capacity = version->overlay.count;
    if (path_is_notebook(options->module))
        vec_push(arena, &paths, options->module);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        Bytes content = version_read(arena, version, path);
        if (!content.data)
            continue;
        if (!notebook_as_script(arena, options, path, &content, error))
            return false;
        vec_push(arena, &version->overlay, (Replacement){.path = path, .content = content});
        add_notebooks_run(arena, path, content, &paths);
    }
    return true;
}

const char *notebooks_relabel_traceback(Arena *arena, const Version *runnable, const char *text)
{
    Buffer out = {.arena = arena};

    while (*text) {
        size_t size = strcspn(text, "\n");
        const char *line = text_slice(arena, text, size + (text[size] == '\n'));
        text += strlen(line);
        /* A later entry replaces an earlier one. */
        for (size_t i = runnable->overlay.count; i--;) {
            Replacement file = runnable->overlay.items[i];
            if (path_is_notebook(file.path) && file.content.data &&
                strstr(line, text_format(arena, "File \"%s\", line ", file.path))) {
                line = script_relabel(arena, file.content, "line ", line);
                break;
            }
        }
        buffer_puts(&out, line);
    }
    return buffer_text(&out);
}

bool notebooks_run_alike(const ChangedFile *file)
{
    if (!path_is_notebook(file->path) || !file->before.data || !file->after.data)
        return false;
    Arena *arena = arena_new();
    Error ignored;
    const Notebook *before = notebook_read(arena, file->path, file->before, &ignored);
    const Notebook *after = notebook_read(arena, file->path, file->after, &ignored);
    bool alike = before && after &&
                 bytes_equal(notebook_script(arena, before), notebook_script(arena, after));
    arena_free(arena);
    return alike;
}

static void relabel_line(Bytes script, int64_t *line)
{
    *line = script_place(script, (int)*line).line;
}

static void relabel_change(Arena *arena, Bytes script, ChangeResult *change)
{
    Place place = script_place(script, change->line);

    change->cell = place.cell;
    change->line = change->line ? place.line : 0;
    if (change->reason)
        change->reason = script_relabel(arena, script, "line ", change->reason);
    vec_each(line, change->ran)
        relabel_line(script, line);
    vec_each(line, change->missed)
        relabel_line(script, line);
}

static void relabel_places(Arena *arena, Bytes script, const char *lead, Verdict *verdict)
{
    Vec(const char **) texts = {0};

    vec_push(arena, &texts, &verdict->explanation);
    vec_push(arena, &texts, &verdict->noise_text);
    vec_push(arena, &texts, &verdict->difference.place);
    vec_push(arena, &texts, &verdict->difference.growth.subject);
    vec_each(change, verdict->changes)
        vec_push(arena, &texts, &change->reason);
    vec_each(loop, verdict->passes)
        vec_push(arena, &texts, &loop->place);
    vec_each(text, texts)
        if (**text)
            **text = script_relabel(arena, script, lead, **text);
}

void notebooks_relabel(Arena *arena, const Survey *survey, Verdict *verdict)
{
    vec_each(file, survey->request.files) {
        if (!path_is_notebook(file->path))
            continue;
        Bytes before = survey_text(survey, SIDE_OLD, file->path);
        Bytes after = survey_text(survey, SIDE_NEW, file->path);
        relabel_places(arena, after, text_format(arena, "%s:", file->path), verdict);
        vec_each(change, verdict->changes)
            if (text_equal(change->path, file->path))
                relabel_change(arena, change->removal ? before : after, change);
    }
}
