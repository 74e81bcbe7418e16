#include "verify/version.h"

#include "base/files.h"
#include "rewrite/source/walk.h"
#include "verify/notebooks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char COMPILED_SUFFIXES[] =
    ".pyx .pxd .c .h .cc .cpp .cxx .hpp .cu .cuh .f .f90 .f95 .F .F90 .rs";

Bytes version_read(Arena *arena, const Version *self, const char *path)
{
    Bytes content;
    Error unreadable;

    for (size_t i = self->overlay.count; i-- > 0;)
        if (text_equal(self->overlay.items[i].path, path))
            return self->overlay.items[i].link ? (Bytes){0} : self->overlay.items[i].content;
    if (!file_read(arena, path_join(arena, self->folder, path), &content, &unreadable))
        return (Bytes){0};
    return content;
}

bool path_is_compiled_source(const char *path)
{
    return text_among(strrchr(path_name(path), '.'), COMPILED_SUFFIXES);
}

static bool is_source(const char *path)
{
    return text_among(strrchr(path_name(path), '.'), ".py .ipynb") || path_is_compiled_source(path);
}

/* One folder may lie inside the other, and is then no part of it. */
static void add_sources(Arena *arena, const char *top, const char *other, StringList *paths)
{
    StringList pending = {0};
    struct stat status;

    vec_push(arena, &pending, "");
    while (pending.count) {
        const char *below = pending.items[--pending.count];
        StringList names = folder_names(arena, path_join(arena, top, below));
        vec_each(name, names) {
            const char *path = path_join(arena, below, *name);
            const char *absolute = path_join(arena, top, path);
            if (lstat(absolute, &status) != 0 || text_equal(absolute, other))
                continue;
            if (S_ISDIR(status.st_mode) && !walk_passes_over(arena, absolute))
                vec_push(arena, &pending, path);
            else if (S_ISREG(status.st_mode) && is_source(path))
                vec_push(arena, paths, path);
        }
    }
}

static void add_replaced(Arena *arena, const Version *version, StringList *paths)
{
    vec_each(file, version->overlay)
        if (is_source(file->path))
            vec_push(arena, paths, file->path);
}

ChangedFileList version_changed_files(Arena *arena, const Version *before, const Version *after)
{
    ChangedFileList files = {0};
    StringList paths = {0};

    add_replaced(arena, before, &paths);
    add_replaced(arena, after, &paths);
    if (!text_equal(before->folder, after->folder)) {
        add_sources(arena, before->folder, after->folder, &paths);
        add_sources(arena, after->folder, before->folder, &paths);
    }
    list_sort(paths);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        if (i > 0 && text_equal(path, paths.items[i - 1]))
            continue;
        ChangedFile file = {path, version_read(arena, before, path),
                            version_read(arena, after, path)};
        if (notebooks_run_alike(&file))
            continue;
        if (!file.before.data != !file.after.data || !bytes_equal(file.before, file.after))
            vec_push(arena, &files, file);
    }
    return files;
}
