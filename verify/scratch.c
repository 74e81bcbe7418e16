#include "verify/scratch.h"

#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { LEAST_ROOM = 64 * 1024 };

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

double scratch_free_bytes(const char *scratch)
{
    struct statvfs disk;

    if (statvfs(scratch, &disk) != 0 || disk.f_blocks == 0)
        return INFINITY;
    return (double)disk.f_bavail * (double)disk.f_frsize;
}

bool scratch_fail_full(const char *scratch, Error *error)
{
    return fail(error,
                "the disk that holds %.*s is full, so nothing was verified: make room, or set "
                "TMPDIR to a folder on another disk",
                (int)(path_name(scratch) - scratch), scratch);
}

bool scratch_check_room(const char *scratch, Error *error)
{
    return scratch_free_bytes(scratch) >= LEAST_ROOM || scratch_fail_full(scratch, error);
}

static bool unpack_probe(Arena *arena, const char *scratch, Error *error)
{
    for (const ProbeFile *file = PROBE_FILES; file->path; file++)
        if (!file_write_under(arena, text_format(arena, "%s/probe/%s", scratch, file->path),
                              bytes_of(file->text), error))
            return false;
    return true;
}

const char *scratch_create(Arena *arena, Error *error)
{
    const char *chosen = getenv("TMPDIR");
    const char *parent = chosen && *chosen ? chosen : "/tmp";
    const char *real = path_real(arena, parent);
    char *scratch = real ? text_copy(arena, path_join(arena, real, "numlift-XXXXXX")) : NULL;

    if (!scratch || !mkdtemp(scratch)) {
        error_set(error, "cannot make a scratch folder in %s: %s. Set TMPDIR to another folder",
                  parent, strerror(errno));
        return NULL;
    }
    if (unpack_probe(arena, scratch, error))
        return scratch;
    (void)scratch_check_room(scratch, error);
    tree_remove(scratch);
    return NULL;
}
