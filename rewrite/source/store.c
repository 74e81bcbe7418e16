#include "rewrite/source/store.h"

#include "base/files.h"
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const SourceFile *file;
    const char *spare; /* beside the file: holds the new content, and after an exchange the old */
    bool replaced, exchanged;
} Swap;

const char *store_obstacle(Arena *arena, const SourceFile *file)
{
    if (access(file->absolute, W_OK) != 0)
        return "is read-only";
    return access(path_folder(arena, file->absolute), W_OK) != 0 ? "is in a read-only folder"
                                                                 : NULL;
}

static bool write_all(int descriptor, Bytes content)
{
    for (size_t done = 0; done < content.size;) {
        ssize_t written = write(descriptor, content.data + done, content.size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

static bool copy_permissions(const char *from, int to)
{
    struct stat status;

    if (stat(from, &status) != 0)
        return false;
    /* Only root may give a file away, but any member of its group may keep that. */
    if (fchown(to, status.st_uid, status.st_gid) != 0 &&
        fchown(to, (uid_t)-1, status.st_gid) != 0 && errno != EPERM && errno != EINVAL)
        return false;
    /* A new file is as open as its folder. */
    return fchmod(to, status.st_mode & (S_ISDIR(status.st_mode) ? DEFFILEMODE : ALLPERMS)) == 0;
}

static bool prepare(Arena *arena, const Update *update, Swap *out, Error *error)
{
    const SourceFile *file = update->file;
    char *spare = text_format(arena, "%s/.numlift-XXXXXX", path_folder(arena, file->absolute));
    int descriptor = mkostemp(spare, O_CLOEXEC);

    *out = (Swap){.file = file, .spare = descriptor >= 0 ? spare : NULL};
    bool written =
        descriptor >= 0 && write_all(descriptor, update->content) &&
        copy_permissions(file->is_new ? path_folder(arena, file->absolute) : file->absolute,
                         descriptor) &&
        fsync(descriptor) == 0;
    if (descriptor >= 0 && close(descriptor) != 0)
        written = false;
    return written || fail(error, "cannot write %s: %s", file->shown, strerror(errno));
}

static bool check_unchanged(Arena *arena, const SourceFile *file, const char *path, Error *error)
{
    Bytes now;
    struct stat status;

    if (file->is_new)
        return lstat(path, &status) != 0 ||
               fail(error, "%s is in the way of the file that the port adds: move it", file->shown);
    return (file_read(arena, path, &now, error) && bytes_equal(now, file->raw)) ||
           fail(error, "%s changed while numlift was working: run numlift again", file->shown);
}

static bool exchange(const Swap *swap)
{
    return renameat2(AT_FDCWD, swap->spare, AT_FDCWD, swap->file->absolute, RENAME_EXCHANGE) == 0;
}

/* An exchange shows what was really replaced, so not even a save at the last moment is lost.
 * Network file systems have only rename. */
static bool replace(Arena *arena, Swap *swap, Error *error)
{
    /* A link, unlike a rename, replaces nothing. Some file systems have none. */
    if (swap->file->is_new) {
        swap->replaced = link(swap->spare, swap->file->absolute) == 0 ||
                         (errno != EEXIST && rename(swap->spare, swap->file->absolute) == 0);
        return swap->replaced ||
               fail(error, "cannot create %s: %s", swap->file->shown, strerror(errno));
    }
    swap->exchanged = exchange(swap);
    swap->replaced = swap->exchanged || rename(swap->spare, swap->file->absolute) == 0;
    if (!swap->replaced)
        return fail(error, "cannot replace %s: %s", swap->file->shown, strerror(errno));
    return !swap->exchanged || check_unchanged(arena, swap->file, swap->spare, error);
}

static bool restore(Arena *arena, Swap *swap)
{
    Update original = {swap->file, swap->file->raw};
    Error ignored;

    if (swap->file->is_new)
        return unlink(swap->file->absolute) == 0;
    if (swap->exchanged)
        return exchange(swap);
    return prepare(arena, &original, swap, &ignored) &&
           rename(swap->spare, swap->file->absolute) == 0;
}

static void roll_back(Arena *arena, Swap *swaps, size_t count, Error *error)
{
    bool restored = true;

    for (size_t i = 0; i < count; i++) {
        if (swaps[i].replaced && !restore(arena, &swaps[i])) {
            error_set(error, "%s\n%s was already rewritten, and could not be put back",
                      error->message, swaps[i].file->shown);
            swaps[i].spare = NULL;
            restored = false;
        }
    }
    if (restored)
        error_set(error, "%s. No file was changed", error->message);
}

bool store_all(Arena *arena, UpdateList updates, Error *error)
{
    Swap *swaps = arena_array(arena, Swap, updates.count);
    bool done = true;

    interrupts_defer();
    for (size_t i = 0; done && i < updates.count; i++)
        done = prepare(arena, &updates.items[i], &swaps[i], error);
    for (size_t i = 0; done && i < updates.count; i++)
        done = check_unchanged(arena, swaps[i].file, swaps[i].file->absolute, error);
    for (size_t i = 0; done && i < updates.count; i++)
        done = replace(arena, &swaps[i], error);
    if (!done)
        roll_back(arena, swaps, updates.count, error);
    for (size_t i = 0; i < updates.count; i++)
        if (swaps[i].spare)
            (void)unlink(swaps[i].spare);
    interrupts_resume();
    return done;
}
