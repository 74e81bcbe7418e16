#include "verify/run/mirror_tree.h"

#include "base/files.h"
#include "base/process.h"
#include "rewrite/source/walk.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COPY_STEP = 64 << 20 };

typedef struct {
    struct stat status;
    bool lasting;
} Stamp;

const char *mirror_tree_path(const MirrorTree *self, Arena *arena, const char *real)
{
    return text_format(arena, "%s%s", self->top, text_equal(real, "/") ? "" : real);
}

const char *mirror_tree_real_path(const MirrorTree *self, const char *path)
{
    if (!path_contains(self->top, path))
        return path;
    return text_equal(path, self->top) ? "/" : path + strlen(self->top);
}

bool mirror_tree_has(const MirrorTree *self, const char *real)
{
    struct stat status;

    return lstat(mirror_tree_path(self, self->arena, real), &status) == 0;
}

static bool fail_to_make(const char *path, Error *error)
{
    return fail(error, "cannot make %s for the run: %s", path, strerror(errno));
}

/* Notes how the entry stands, if it has been `made`. */
static bool stamp(MirrorTree *self, bool made, const char *path, Error *error)
{
    Stamp *stamp = arena_one(self->arena, Stamp);

    if (!made || lstat(path, &stamp->status) != 0)
        return fail_to_make(path, error);
    stamp->lasting = self->lasting;
    map_put(self->arena, &self->stamps, mirror_tree_real_path(self, path), stamp);
    return true;
}

bool mirror_tree_add_folder(MirrorTree *self, const char *real, Error *error)
{
    Arena *arena = self->arena;
    const char *path = mirror_tree_path(self, arena, real);
    struct stat status;

    if (text_equal(path_real(arena, path), path) && stat(path, &status) == 0 &&
        S_ISDIR(status.st_mode))
        return true;
    if (!text_equal(real, "/") && !mirror_tree_add_folder(self, path_folder(arena, real), error))
        return false;
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return true;
    const char *target = path_real(arena, path);
    mode_t mode = stat(real, &status) == 0 && S_ISDIR(status.st_mode) ? status.st_mode : 0755;
    (void)unlink(path);
    if (!stamp(self, mkdir(path, 0700) == 0 && chmod(path, (mode & 01777) | 0700) == 0, path,
               error))
        return false;
    StringList names = target ? folder_names(arena, target) : (StringList){0};
    vec_each(name, names)
        if (!mirror_tree_add_link(self, path_join(arena, real, *name),
                                  path_join(arena, target, *name), error))
            return false;
    return true;
}

/* The path in the mirror tree, with nothing there. NULL on failure. */
static const char *cleared(MirrorTree *self, const char *real, Error *error)
{
    const char *path = mirror_tree_path(self, self->arena, real);

    if (!mirror_tree_add_folder(self, path_folder(self->arena, real), error))
        return NULL;
    tree_remove(path);
    return path;
}

/* Holes stay holes. */
static bool copy_content(int source, int copy, off_t size)
{
    if (ioctl(copy, FICLONE, source) == 0)
        return true;
    for (off_t at = 0; (at = lseek(source, at, SEEK_DATA)) >= 0;) {
        off_t end = lseek(source, at, SEEK_HOLE);
        if (end <= at || lseek(copy, at, SEEK_SET) < 0)
            return false;
        while (at < end) {
            size_t step = end - at < COPY_STEP ? (size_t)(end - at) : COPY_STEP;
            if (interrupt_pending() || sendfile(copy, source, &at, step) <= 0)
                return false;
        }
    }
    return errno == ENXIO && ftruncate(copy, size) == 0;
}

static bool copy_file(int source, const char *path)
{
    struct stat status;
    int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (copy < 0)
        return false;
    bool whole = fstat(source, &status) == 0 && copy_content(source, copy, status.st_size) &&
                 fchmod(copy, (status.st_mode & 0777) | 0400) == 0 &&
                 futimens(copy, (struct timespec[]){status.st_atim, status.st_mtim}) == 0;
    return close(copy) == 0 && whole;
}

bool mirror_tree_add_copy(MirrorTree *self, const char *real, const char *source, Error *error)
{
    const char *path = cleared(self, real, error);
    int file = path ? open(source, O_RDONLY | O_CLOEXEC) : -1;

    /* The program could not have read it either. */
    if (file < 0)
        return path != NULL;
    bool copied = stamp(self, copy_file(file, path), path, error);
    (void)close(file);
    return copied;
}

bool mirror_tree_add_link(MirrorTree *self, const char *real, const char *target, Error *error)
{
    const char *path = cleared(self, real, error);

    return path && stamp(self, symlink(target, path) == 0, path, error);
}

bool mirror_tree_add_file(MirrorTree *self, const char *real, Bytes content, bool executable,
                          Error *error)
{
    /* Long ago, so that a write during the run cannot leave the time as it was. */
    static const struct timespec TIMES[] = {{.tv_sec = 1000000000}, {.tv_sec = 1000000000}};
    const char *path = cleared(self, real, error);

    return path && file_write(path, content, error) &&
           stamp(self,
                 chmod(path, executable ? 0755 : 0644) == 0 &&
                     utimensat(AT_FDCWD, path, TIMES, 0) == 0,
                 path, error);
}

bool mirror_tree_remove(MirrorTree *self, const char *real, bool whiteout, Error *error)
{
    const char *path = cleared(self, real, error);

    return path && (!whiteout || stamp(self, mknod(path, S_IFCHR, 0) == 0, path, error));
}

typedef struct {
    MirrorTree *mirror;
    const SweepTarget *target;
    Arena *arena;
    Error *error;
} Sweep;

static bool has_same_content(const struct stat *a, const struct stat *b)
{
    return a->st_size == b->st_size && a->st_mtim.tv_sec == b->st_mtim.tv_sec &&
           a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* An environment that `uv run` brings up to date is no result, nor is git's index. */
static bool holds_results(const Sweep *self, const char *real, const char *path, bool inherited)
{
    if (text_equal(real, self->target->home))
        return true;
    return inherited && !list_contains(self->target->left_out, real) &&
           !walk_passes_over(self->arena, path) && !walk_passes_over(self->arena, real);
}

static bool keep_result(const Sweep *self, const char *real, const char *path)
{
    const SweepTarget *target = self->target;
    bool is_own = path_contains(target->home, real);
    const char *kept = text_format(self->arena, "%s%s%s", target->into, is_own ? target->root : "",
                                   real + (is_own ? strlen(target->home) : 0));

    if (access(path, R_OK) != 0)
        (void)chmod(path, 0600);
    return folder_create(self->arena, path_folder(self->arena, kept), self->error) &&
           (rename(path, kept) == 0 || fail_to_make(kept, self->error));
}

static bool sweep_folder(const Sweep *self, const char *real, bool are_results);

static bool sweep_entry(const Sweep *self, const char *real, bool is_result)
{
    const char *path = mirror_tree_path(self->mirror, self->arena, real);
    const Stamp *stamp = map_get(&self->mirror->stamps, real);
    struct stat now, below;

    if (lstat(path, &now) != 0)
        return true;
    bool is_ours = stamp && stamp->status.st_ino == now.st_ino;
    bool stays = is_ours && stamp->lasting && stamp->status.st_mode == now.st_mode;
    if (S_ISDIR(now.st_mode)) {
        if (!stays)
            (void)chmod(path, 0700);
        if (!sweep_folder(self, real, holds_results(self, real, path, is_result)))
            return false;
    } else if (!is_ours || !has_same_content(&stamp->status, &now)) {
        stays = false;
        /* An overlay copies a file that is opened for writing, even if nothing is written. */
        if (is_result && S_ISREG(now.st_mode) &&
            (stat(real, &below) != 0 || !has_same_content(&below, &now)))
            return keep_result(self, real, path);
    }
    if (!stays)
        tree_remove(path);
    return true;
}

static bool sweep_folder(const Sweep *self, const char *real, bool are_results)
{
    StringList names = folder_names(self->arena, mirror_tree_path(self->mirror, self->arena, real));

    vec_each(name, names)
        if (!sweep_entry(self, path_join(self->arena, real, *name), are_results))
            return false;
    return true;
}

bool mirror_tree_sweep(MirrorTree *self, const SweepTarget *target, Error *error)
{
    Sweep sweep = {self, target, arena_new(), error};
    bool swept = sweep_folder(&sweep, "/", true);

    arena_free(sweep.arena);
    return swept;
}
