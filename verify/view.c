#include "verify/view.h"

#include "base/files.h"
#include "base/process.h"
#include "rewrite/source/walk.h"
#include "verify/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

/* Beyond these, files and then whole folders are reached by links. Python files are always copied
 * where their folder is. */
enum { LARGEST_COPY = 1 << 20, COPY_BUDGET = 64 << 20, COST_OF_A_COPY = 16 << 10 };
enum { ENTRY_BUDGET = 20000 };

/* A run makes its own caches: a stale one could hold code without the probes. */
static const char LEFT_OUT[] = ".git .hg .svn __pycache__ .pytest_cache";

struct Linked {
    const char *path, *stamp;
};

typedef struct {
    View *view;
    const char *folder; /* the version's */
    StringList pending; /* from the project's root */
    off_t bytes;
    size_t entries;
    Error *error;
} Mirror;

const char *view_path(const View *self, const char *real)
{
    return text_format(self->arena, "%s%s", self->top, text_equal(real, "/") ? "" : real);
}

static bool fail_to_make(Error *error, const char *path)
{
    return fail(error, "cannot make the scratch copy %s: %s", path, strerror(errno));
}

/* Changes when the file is written to or replaced. */
static const char *stamp_of(Arena *arena, const char *path)
{
    struct stat status;

    if (lstat(path, &status) != 0)
        return "";
    return text_format(arena, "%ju %jd %jd.%ld", (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                       (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

static bool make_link(const char *target, const char *path, Error *error)
{
    return symlink(target, path) == 0 || fail_to_make(error, path);
}

static bool link_contents(Arena *arena, const char *real, const char *folder, Error *error)
{
    StringList names = folder_names(arena, real);

    vec_each(name, names)
        if (!make_link(path_join(arena, real, *name), path_join(arena, folder, *name), error))
            return false;
    return true;
}

/* Makes the path a folder of the view's own, with no link above it. */
static bool own_folder(const View *self, const char *path, Error *error)
{
    struct stat status;

    if (text_equal(path, self->top))
        return true;
    if (!own_folder(self, path_folder(self->arena, path), error))
        return false;
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return true;
    const char *real = path_real(self->arena, path);
    (void)unlink(path);
    if (mkdir(path, 0777) != 0)
        return fail_to_make(error, path);
    return !real || link_contents(self->arena, real, path, error);
}

static bool copy_file(int source, const struct stat *status, const char *path)
{
    const struct timespec times[] = {status->st_atim, status->st_mtim};
    int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (status->st_mode & 0777) | 0400);
    ssize_t sent = 1;

    if (copy < 0)
        return false;
    while (sent > 0 && !interrupt_pending())
        sent = sendfile(copy, source, NULL, COPY_BUDGET);
    bool whole = sent == 0 && futimens(copy, times) == 0;
    return close(copy) == 0 && whole;
}

static bool mirror_file(Mirror *self, const char *real, const struct stat *status, const char *path)
{
    View *view = self->view;
    bool wanted = text_ends_with(real, ".py") || list_contains(view->must_copy, real);
    bool fits = status->st_size <= LARGEST_COPY && self->bytes < COPY_BUDGET;
    int source = wanted || fits ? open(real, O_RDONLY | O_CLOEXEC) : -1;

    if (source < 0) {
        vec_push(view->arena, &view->linked, (struct Linked){real, stamp_of(view->arena, real)});
        return make_link(real, path, self->error);
    }
    bool copied = copy_file(source, status, path) || fail_to_make(self->error, path);
    close(source);
    self->bytes += wanted ? 0 : status->st_size + COST_OF_A_COPY;
    map_put(view->arena, &view->stamps, path, (void *)stamp_of(view->arena, path));
    return copied;
}

/* A link to somewhere in the project leads to the copy. */
static bool mirror_link(const Mirror *self, const char *real, const char *path)
{
    const View *view = self->view;
    const char *target = path_real(view->arena, real);

    if (target && path_contains(self->folder, target))
        return make_link(text_format(view->arena, "%s%s", view_path(view, view->root),
                                     target + strlen(self->folder)),
                         path, self->error);
    return make_link(real, path, self->error);
}

static bool mirror_entry(Mirror *self, const char *relative)
{
    View *view = self->view;
    const char *real = path_join(view->arena, self->folder, relative);
    const char *path = view_path(view, path_join(view->arena, view->root, relative));
    struct stat status;

    if (text_among(path_name(relative), LEFT_OUT) || lstat(real, &status) != 0)
        return true;
    self->entries++;
    if (S_ISREG(status.st_mode))
        return mirror_file(self, real, &status, path);
    if (S_ISLNK(status.st_mode))
        return mirror_link(self, real, path);
    if (!S_ISDIR(status.st_mode) || walk_passes_over(view->arena, real) ||
        text_equal(real, view->scratch))
        return make_link(real, path, self->error);
    vec_push(view->arena, &self->pending, relative);
    return true;
}

/* Breadth first, so that the budgets go to what is near the root. */
static bool mirror_project(View *view, const char *folder, Error *error)
{
    Mirror self = {.view = view, .folder = folder, .error = error};
    Arena *arena = view->arena;

    vec_push(arena, &self.pending, "");
    for (size_t i = 0; i < self.pending.count; i++) {
        const char *relative = self.pending.items[i], *real = path_join(arena, folder, relative);
        const char *path = view_path(view, path_join(arena, view->root, relative));
        if (self.entries > ENTRY_BUDGET) {
            if (!make_link(real, path, error))
                return false;
            continue;
        }
        if (mkdir(path, 0777) != 0)
            return fail_to_make(error, path);
        StringList names = folder_names(arena, real);
        vec_each(name, names)
            if (!mirror_entry(&self, path_join(arena, relative, *name)))
                return false;
    }
    return true;
}

static bool replace(View *self, const Replacement *file, Error *error)
{
    /* Long ago, so that a write during the run cannot leave the time as it was. */
    static const struct timespec TIMES[] = {{.tv_sec = 1000000000}, {.tv_sec = 1000000000}};
    const char *path = view_path(self, path_join(self->arena, self->root, file->path));
    bool executable = file->executable || access(path, X_OK) == 0;

    if (!own_folder(self, path_folder(self->arena, path), error))
        return false;
    tree_remove(path);
    /* An emptied folder would still be importable, as a namespace package. */
    if (!file->content.data) {
        if (strchr(file->path, '/'))
            (void)rmdir(path_folder(self->arena, path));
        return true;
    }
    if (file->link)
        return make_link(file->content.data, path, error);
    if (!file_write(path, file->content, error))
        return false;
    if ((executable && chmod(path, 0755) != 0) || utimensat(AT_FDCWD, path, TIMES, 0) != 0)
        return fail_to_make(error, path);
    map_put(self->arena, &self->stamps, path, (void *)stamp_of(self->arena, path));
    return true;
}

bool view_build(View *self, const Version *version, const char *cwd, Error *error)
{
    const char *project = view_path(self, self->root);

    if (text_equal(self->root, "/"))
        return fail(error, "the project would be the whole file system: run numlift in a folder");
    if (!folder_create(self->arena, self->top, error) ||
        !link_contents(self->arena, "/", self->top, error) ||
        !own_folder(self, path_folder(self->arena, project), error))
        return false;
    (void)unlink(project);
    if (!mirror_project(self, version->folder, error))
        return false;
    vec_each(file, version->overlay)
        if (!replace(self, file, error))
            return false;
    return own_folder(self, view_path(self, cwd), error);
}

static bool collect(const View *self, const char *path, const char *into, Error *error)
{
    Arena *arena = self->arena;
    struct stat status;

    if (lstat(path, &status) != 0)
        return true;
    if (S_ISDIR(status.st_mode)) {
        (void)chmod(path, 0700);
        StringList names = folder_names(arena, path);
        vec_each(name, names)
            if (!text_among(*name, LEFT_OUT) &&
                !collect(self, path_join(arena, path, *name), into, error))
                return false;
        return true;
    }
    if (!S_ISREG(status.st_mode) || text_equal(map_get(&self->stamps, path), stamp_of(arena, path)))
        return true;
    const char *kept = text_format(arena, "%s%s", into, path + strlen(self->top));
    return folder_create(arena, path_folder(arena, kept), error) &&
           (rename(path, kept) == 0 || fail_to_make(error, kept));
}

bool view_collect(const View *self, const char *folder, Error *error)
{
    return collect(self, self->top, folder, error);
}

StringList view_breaches(const View *self)
{
    StringList paths = {0};

    vec_each(file, self->linked)
        if (!text_equal(file->stamp, stamp_of(self->arena, file->path)))
            vec_push(self->arena, &paths, file->path);
    return paths;
}
