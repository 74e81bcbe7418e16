#include "rewrite/git/patch.h"

#include "rewrite/git/internal.h"

#include <string.h>

/* libgit2's "index" line claims mode 644, which makes git warn about every executable script. */
static void add_without_index_line(Buffer *out, const git_buf *text)
{
    const char *newline = memchr(text->ptr, '\n', text->size);
    const char *rest = text->ptr;

    if (newline && text_starts_with(newline + 1, "new file "))
        newline = strchr(newline + 1, '\n');
    if (newline && text_starts_with(newline + 1, "index ")) {
        buffer_add(out, text->ptr, (size_t)(newline - text->ptr));
        rest = strchrnul(newline + 1, '\n');
    }
    buffer_add(out, rest, text->size - (size_t)(rest - text->ptr));
}

static bool add_file(Buffer *out, const PatchFile *file, Error *error)
{
    git_diff_options options;
    git_patch *patch = NULL;
    git_buf text = {0};

    (void)git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_PATIENCE | GIT_DIFF_INDENT_HEURISTIC;
    bool made =
        git_patch_from_buffers(&patch, file->before.data, file->before.size, file->path,
                               file->after.data, file->after.size, file->path, &options) == 0 &&
        git_patch_to_buf(&text, patch) == 0;
    if (made)
        add_without_index_line(out, &text);
    else
        error_set(error, "%s: cannot make a patch: %s", file->path, libgit2_failure());
    git_buf_dispose(&text);
    git_patch_free(patch);
    return made;
}

bool patch_make(Arena *arena, PatchFileList files, Bytes *out, Error *error)
{
    Buffer patch = {.arena = arena};
    bool made = true;

    *out = buffer_bytes(&patch);
    if (!files.count)
        return true;
    git_libgit2_init();
    vec_each(file, files)
        if (made && (!file->before.data || !bytes_equal(file->before, file->after)))
            made = add_file(&patch, file, error);
    git_libgit2_shutdown();
    *out = buffer_bytes(&patch);
    return made;
}
