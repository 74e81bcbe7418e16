#include "verify/scratch.h"

#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { LEAST_ROOM = 64 * 1024 };

static const char PATTERN[] = "numlift-XXXXXX";
/* Its name sorts last, so it outlives all else when the folder is removed. */
static const char OWNER[] = "~owner";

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
                              file->content, error))
            return false;
    return true;
}

static const char *parent_folder(void)
{
    const char *chosen = getenv("TMPDIR");

    return chosen && *chosen ? chosen : "/tmp";
}

/* A shared disk may not show one machine's locks to another, so each clears only its own. */
static const char *owner_text(Arena *arena)
{
    struct utsname machine = {0};

    (void)uname(&machine);
    return text_format(arena, "numlift's scratch folder on %s\n", machine.nodename);
}

/* The text comes after the lock, so that a folder in the making is never taken for stale. */
static int claim(Arena *arena, const char *scratch)
{
    int lock = open(path_join(arena, scratch, OWNER), O_RDWR | O_CREAT | O_CLOEXEC, 0600);

    if (lock >= 0 && flock(lock, LOCK_EX) == 0)
        (void)stream_write(lock, bytes_of(owner_text(arena)));
    return lock;
}

const char *scratch_create(Arena *arena, int *lock, Error *error)
{
    const char *real = path_real(arena, parent_folder());
    char *scratch = real ? text_copy(arena, path_join(arena, real, PATTERN)) : NULL;

    *lock = -1;
    if (!scratch || !mkdtemp(scratch)) {
        error_set(error, "cannot make a scratch folder in %s: %s. Set TMPDIR to another folder",
                  parent_folder(), strerror(errno));
        return NULL;
    }
    *lock = claim(arena, scratch);
    if (unpack_probe(arena, scratch, error))
        return scratch;
    (void)scratch_check_room(scratch, error);
    tree_remove(scratch);
    return NULL;
}

static void remove_if_stale(Arena *arena, const char *folder)
{
    struct stat status;
    Bytes owner;
    Error unreadable;

    if (lstat(folder, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return;
    int lock = open(path_join(arena, folder, OWNER), O_RDWR | O_CLOEXEC);
    if (lock >= 0 && stream_read(arena, lock, OWNER, &owner, &unreadable) &&
        text_equal(owner.data, owner_text(arena)) && flock(lock, LOCK_EX | LOCK_NB) == 0)
        tree_remove(folder);
    stream_close(&lock);
}

void scratch_remove_stale(Arena *arena)
{
    DIR *listing = opendir(parent_folder());

    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (text_starts_with(entry->d_name, "numlift-") && strlen(entry->d_name) == strlen(PATTERN))
            remove_if_stale(arena, path_join(arena, parent_folder(), entry->d_name));
    if (listing)
        (void)closedir(listing);
}
