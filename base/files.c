#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool stream_read(Arena *arena, int descriptor, const char *name, Bytes *out, Error *error)
{
    struct stat status;
    bool has_size = fstat(descriptor, &status) == 0 && status.st_size > 0;
    /* One byte for the NUL, and one to find the end with. */
    size_t capacity = has_size ? (size_t)status.st_size + 2 : 4096, size = 0;
    char *data = arena_alloc(arena, capacity);

    for (ssize_t got; (got = read(descriptor, data + size, capacity - size - 1)) != 0;) {
        if (got < 0 && errno != EINTR)
            return fail(error, "cannot read %s: %s", name, strerror(errno));
        size += got > 0 ? (size_t)got : 0;
        if (size + 1 == capacity) {
            capacity *= 2;
            data = memcpy(arena_alloc(arena, capacity), data, size);
        }
    }
    *out = (Bytes){data, size};
    return true;
}

bool stream_write(int descriptor, Bytes content)
{
    for (size_t done = 0; done < content.size;) {
        ssize_t written = write(descriptor, content.data + done, content.size - done);
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

void stream_close(int *descriptor)
{
    if (*descriptor >= 0)
        (void)close(*descriptor);
    *descriptor = -1;
}

bool file_read(Arena *arena, const char *path, Bytes *out, Error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);

    if (descriptor < 0)
        return fail(error, "cannot read %s: %s", path, strerror(errno));
    bool done = stream_read(arena, descriptor, path, out, error);
    (void)close(descriptor);
    return done;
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

bool folder_create(Arena *arena, const char *path, Error *error)
{
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return true;
    if (errno == ENOENT && folder_create(arena, path_folder(arena, path), error) &&
        mkdir(path, 0777) == 0)
        return true;
    return fail(error, "cannot make the folder %s: %s", path, strerror(errno));
}

bool file_write_under(Arena *arena, const char *path, Bytes content, Error *error)
{
    return folder_create(arena, path_folder(arena, path), error) &&
           file_write(path, content, error);
}

StringList folder_names(Arena *arena, const char *path)
{
    StringList names = {0};
    DIR *listing = opendir(path);

    if (!listing)
        return names;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            vec_push(arena, &names, text_copy(arena, entry->d_name));
    (void)closedir(listing);
    list_sort(names);
    return names;
}

void tree_remove(const char *path)
{
    struct stat status;

    if (unlink(path) == 0 || lstat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return;
    /* A program may leave folders that it cannot write to. */
    (void)chmod(path, 0700);
    Arena *arena = arena_new();
    StringList names = folder_names(arena, path);
    vec_each(name, names)
        tree_remove(path_join(arena, path, *name));
    arena_free(arena);
    (void)rmdir(path);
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

const char *link_target(Arena *arena, const char *path)
{
    char text[PATH_MAX];
    ssize_t size = readlink(path, text, sizeof text);

    return text_slice(arena, text, size > 0 ? (size_t)size : 0);
}

bool path_contains(const char *folder, const char *path)
{
    size_t size = strlen(folder);

    return text_starts_with(path, folder) && (size == 1 || path[size] == '/' || !path[size]);
}
