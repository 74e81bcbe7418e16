#include "base/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool file_read(Arena *arena, const char *path, Bytes *out, Error *error)
{
    FILE *file = fopen(path, "rbe");
    Buffer content = {.arena = arena};
    char chunk[64 * 1024];

    if (!file)
        return fail(error, "cannot read %s: %s", path, strerror(errno));
    while (!feof(file) && !ferror(file))
        buffer_add(&content, chunk, fread(chunk, 1, sizeof chunk, file));
    int cause = ferror(file) ? errno : 0;
    (void)fclose(file);
    *out = buffer_bytes(&content);
    return !cause || fail(error, "cannot read %s: %s", path, strerror(cause));
}

bool file_write(const char *path, Bytes content, Error *error)
{
    FILE *file = fopen(path, "wbe");

    if (!file)
        return fail(error, "cannot write %s: %s", path, strerror(errno));
    bool written = fwrite(content.data, 1, content.size, file) == content.size;
    written = fclose(file) == 0 && written;
    return written || fail(error, "cannot write %s: %s", path, strerror(errno));
}

const char *path_join(Arena *arena, const char *folder, const char *name)
{
    if (name[0] == '/' || !*folder)
        return text_copy(arena, name);
    return text_format(arena, "%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

const char *path_folder(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');

    if (!slash)
        return ".";
    return slash == path ? "/" : text_slice(arena, path, (size_t)(slash - path));
}

const char *path_real(Arena *arena, const char *path)
{
    char *resolved = realpath(path, NULL);
    const char *copy = resolved ? text_copy(arena, resolved) : NULL;

    free(resolved);
    return copy;
}

bool path_contains(const char *folder, const char *path)
{
    size_t size = strlen(folder);

    return text_starts_with(path, folder) && (size == 1 || path[size] == '/' || !path[size]);
}
