#include "verify/version.h"

#include "base/files.h"
#include "rewrite/source/walk.h"
#include "verify/notebooks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_DATA_COMPARED = 256 << 20 };

static const char COMPILED_SUFFIXES[] =
    ".pyx .pxd .c .h .cc .cpp .cxx .hpp .cu .cuh .f .f90 .f95 .F .F90 .rs";

static const Replacement *replacement_of(const Version *self, const char *path)
{
    for (size_t i = self->overlay.count; i-- > 0;)
        if (text_equal(self->overlay.items[i].path, path))
            return &self->overlay.items[i];
    return NULL;
}

Bytes version_read(Arena *arena, const Version *self, const char *path)
{
    const Replacement *replacement = replacement_of(self, path);
    Bytes content;
    Error unreadable;

    if (replacement)
        return replacement->link ? (Bytes){0} : replacement->content;
    if (!file_read(arena, path_join(arena, self->folder, path), &content, &unreadable))
        return (Bytes){0};
    return content;
}

int64_t version_file_size(Arena *arena, const Version *self, const char *path)
{
    const Replacement *replacement = replacement_of(self, path);
    struct stat status;

    if (replacement)
        return replacement->content.data ? (int64_t)replacement->content.size : -1;
    return lstat(path_join(arena, self->folder, path), &status) == 0 ? status.st_size : -1;
}

bool version_has_folder(Arena *arena, const Version *self, const char *path)
{
    struct stat status;

    vec_each(file, self->overlay)
        if (file->content.data && path_contains(path, path_folder(arena, file->path)))
            return true;
    return stat(path_join(arena, self->folder, path), &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_is_compiled_source(const char *path)
{
    return text_among(strrchr(path_name(path), '.'), COMPILED_SUFFIXES);
}

typedef bool PathTest(const char *path);

static bool is_python(const char *path)
{
    return text_among(strrchr(path_name(path), '.'), ".py .ipynb");
}

static bool is_source(const char *path)
{
    return is_python(path) || path_is_compiled_source(path);
}

static bool is_data(const char *path)
{
    return !is_source(path);
}

/* One folder may lie inside the other, and is then no part of it. */
static void add_stored(Arena *arena, const char *top, const char *other, PathTest *is_wanted,
                       StringList *paths)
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
            else if (S_ISREG(status.st_mode) && is_wanted(path))
                vec_push(arena, paths, path);
        }
    }
}

static void add_replaced(Arena *arena, const Version *version, PathTest *is_wanted,
                         StringList *paths)
{
    vec_each(file, version->overlay)
        if (is_wanted(file->path))
            vec_push(arena, paths, file->path);
}

static StringList sorted_once(Arena *arena, StringList paths)
{
    StringList distinct = {0};

    list_sort(paths);
    for (size_t i = 0; i < paths.count; i++)
        if (i == 0 || !text_equal(paths.items[i], paths.items[i - 1]))
            vec_push(arena, &distinct, paths.items[i]);
    return distinct;
}

StringList version_python_files(Arena *arena, const Version *self, const Version *other)
{
    StringList paths = {0};

    add_replaced(arena, self, is_python, &paths);
    add_stored(arena, self->folder, other->folder, is_python, &paths);
    return sorted_once(arena, paths);
}

static StringList paths_that_may_differ(Arena *arena, const Version *before, const Version *after,
                                        PathTest *is_wanted)
{
    StringList paths = {0};

    add_replaced(arena, before, is_wanted, &paths);
    add_replaced(arena, after, is_wanted, &paths);
    if (!text_equal(before->folder, after->folder)) {
        add_stored(arena, before->folder, after->folder, is_wanted, &paths);
        add_stored(arena, after->folder, before->folder, is_wanted, &paths);
    }
    return sorted_once(arena, paths);
}

StringList version_changed_data(Arena *arena, const Version *before, const Version *after)
{
    StringList paths = paths_that_may_differ(arena, before, after, is_data), changed = {0};

    vec_each(path, paths) {
        Arena *scratch = arena_new();
        int64_t size = version_file_size(scratch, before, *path);
        if (size >= 0 &&
            (size != version_file_size(scratch, after, *path) ||
             (size <= MOST_DATA_COMPARED && !bytes_equal(version_read(scratch, before, *path),
                                                         version_read(scratch, after, *path)))))
            vec_push(arena, &changed, *path);
        arena_free(scratch);
    }
    return changed;
}

ChangedFileList version_changed_files(Arena *arena, const Version *before, const Version *after)
{
    StringList paths = paths_that_may_differ(arena, before, after, is_source);
    ChangedFileList files = {0};

    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        ChangedFile file = {path, version_read(arena, before, path),
                            version_read(arena, after, path)};
        if (notebooks_run_alike(&file))
            continue;
        if (!file.before.data != !file.after.data || !bytes_equal(file.before, file.after))
            vec_push(arena, &files, file);
    }
    return files;
}
