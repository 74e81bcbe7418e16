/* Without privileges, an overlay cannot have a lower folder with mounts under it. Such a folder,
 * `/` for one, is rebuilt in the mirror tree, and each of its entries is covered by itself. */
#include "verify/run/overlays.h"

#include "base/files.h"
#include "rewrite/source/walk.h"
#include "verify/run/mount.h"

#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* For what must be copied before each run. Beyond these, a file is copied once it is wanted. */
enum { LARGEST_COPY = 1 << 20, COPY_BUDGET = 64 << 20, COST_OF_A_COPY = 16 << 10 };
enum { ENTRY_BUDGET = 20000 };

typedef struct {
    const char *path;
    bool read_only, automatic;
} MountPoint;

typedef struct {
    Workspace *space;
    Arena *arena;
    const Version *version;
    Vec(MountPoint) points;
    StringList known; /* paths that must be reached, even through a folder that cannot be listed */
    off_t bytes;
    MountList *mounts;
    Error *error;
} Planner;

const char *overlays_obstacle(const Workspace *space)
{
    if (setxattr(space->scratch, "user.numlift", "", 0, 0) == 0)
        return NULL;
    return text_format(space->arena, "%s takes no extended attributes",
                       path_folder(space->arena, space->scratch));
}

static bool lies_under(const char *folder, const char *path)
{
    return strlen(path) > strlen(folder) && path_contains(folder, path);
}

static void add_mount(const Planner *self, MountKind kind, const char *path, bool required)
{
    vec_push(self->arena, self->mounts, (Mount){kind, path, path, required});
}

static bool should_copy(Planner *self, const char *path, const struct stat *status)
{
    if (!S_ISREG(status->st_mode) || faccessat(AT_FDCWD, path, R_OK | W_OK, AT_EACCESS) != 0)
        return false;
    if (list_contains(self->space->wanted, path))
        return true;
    if (status->st_size > LARGEST_COPY || self->bytes > COPY_BUDGET)
        return false;
    self->bytes += status->st_size + COST_OF_A_COPY;
    return true;
}

/* Whether the version has something else at this path or above it. */
static bool is_replaced(const Planner *self, const char *path)
{
    struct stat status;

    for (; path[1]; path = path_folder(self->arena, path))
        if (lstat(mirror_tree_path(&self->space->mirror, self->arena, path), &status) == 0)
            return !S_ISDIR(status.st_mode);
    return false;
}

/* A user namespace knows one user and one group, and its overlays refuse to copy up what belongs
 * to another, as all of a lab's shared folder does. So that is done for them beforehand. */
static bool adopt(Planner *self, const char *path, const struct stat *status)
{
    MirrorTree *mirror = &self->space->mirror;

    if ((status->st_uid == geteuid() && status->st_gid == getegid()) || is_replaced(self, path))
        return true;
    if (S_ISDIR(status->st_mode))
        return mirror_tree_add_folder(mirror, path, self->error);
    bool is_code = text_ends_with(path, ".py") && !list_contains(self->space->wanted, path);
    return is_code || !should_copy(self, path, status) ||
           mirror_tree_add_copy(mirror, path, path, self->error);
}

/* Breadth first, so that the budgets go to what is near the top. */
static bool adopt_project(Planner *self)
{
    Arena *arena = self->arena;
    StringList pending = {0};
    size_t entries = 0;
    struct stat status;

    vec_push(arena, &pending, self->version->folder);
    for (size_t i = 0; i < pending.count && entries < ENTRY_BUDGET; i++) {
        StringList names = folder_names(arena, pending.items[i]);
        for (size_t j = 0; j < names.count && entries++ < ENTRY_BUDGET; j++) {
            const char *path = path_join(arena, pending.items[i], names.items[j]);
            if (lstat(path, &status) != 0 || path_contains(self->space->scratch, path))
                continue;
            const char *target =
                S_ISLNK(status.st_mode) ? path_real(arena, path_join(arena, path, ".")) : NULL;
            if (target)
                vec_push(arena, &self->known, target);
            else if (!adopt(self, path, &status))
                return false;
            if (S_ISDIR(status.st_mode) && !walk_passes_over(arena, path))
                vec_push(arena, &pending, path);
        }
    }
    return true;
}

/* Looking into a folder also has an automounter bring it in. */
static bool adopt_known(Planner *self)
{
    struct stat status;

    vec_each(path, self->known) {
        bool is_folder = stat(path_join(self->arena, *path, "."), &status) == 0;
        const char *folder = is_folder ? *path : path_folder(self->arena, *path);
        if (is_replaced(self, *path) || access(folder, F_OK) != 0)
            continue;
        if (!mirror_tree_add_folder(&self->space->mirror, folder, self->error))
            return false;
        if (!is_folder && stat(*path, &status) == 0 && !adopt(self, *path, &status))
            return false;
    }
    return true;
}

static bool read_mount_points(Planner *self)
{
    FILE *table = setmntent("/proc/self/mounts", "re");
    struct mntent entry;
    static char line[1 << 16]; /* an overlay's options are long */

    if (!table)
        return fail(self->error, "cannot read /proc/self/mounts: %s", strerror(errno));
    while (getmntent_r(table, &entry, line, sizeof line)) {
        const char *path = text_copy(self->arena, entry.mnt_dir);
        vec_push(self->arena, &self->points,
                 (MountPoint){path, hasmntopt(&entry, "ro"), text_equal(entry.mnt_type, "autofs")});
        vec_push(self->arena, &self->known, path);
    }
    (void)endmntent(table);
    return true;
}

/* The mount that the path is on: of two at one place, the later. */
static MountPoint point_of(const Planner *self, const char *path)
{
    MountPoint found = {.path = ""};

    vec_each(point, self->points)
        if (path_contains(point->path, path) && strlen(point->path) >= strlen(found.path))
            found = *point;
    return found;
}

static bool has_mounts_under(const Planner *self, const char *folder)
{
    vec_each(point, self->points)
        if (lies_under(folder, point->path))
            return true;
    return false;
}

/* An automounter's folder is not listed, since that would mount all that it offers. */
static StringList entries_of(const Planner *self, const char *folder)
{
    StringList names = {0};

    if (!point_of(self, folder).automatic)
        names = folder_names(self->arena, folder);
    vec_each(path, self->known) {
        if (!lies_under(folder, *path))
            continue;
        const char *rest = *path + strlen(folder) + (folder[1] != '\0');
        const char *name = text_slice(self->arena, rest, strcspn(rest, "/"));
        if (!list_contains(names, name))
            vec_push(self->arena, &names, name);
    }
    return names;
}

static bool holds_code(const Planner *self, const char *folder)
{
    vec_each(file, self->version->overlay)
        if (path_contains(folder, path_join(self->arena, self->version->folder, file->path)))
            return true;
    return path_contains(folder, self->version->folder);
}

static bool add_mount_point(const Planner *self, const char *path, bool is_folder)
{
    MirrorTree *mirror = &self->space->mirror;

    return is_folder ? mirror_tree_add_folder(mirror, path, self->error)
                     : mirror_tree_add_file(mirror, path, bytes_of(""), false, self->error);
}

static bool cover_folder(Planner *self, const char *folder);

static bool cover_entry(Planner *self, const char *path)
{
    MirrorTree *mirror = &self->space->mirror;
    struct stat status, own;

    if (lstat(mirror_tree_path(mirror, self->arena, path), &own) == 0 && !S_ISDIR(own.st_mode))
        return !S_ISCHR(own.st_mode) || mirror_tree_remove(mirror, path, false, self->error);
    if (lstat(path, &status) != 0 || (!S_ISDIR(status.st_mode) && mirror_tree_has(mirror, path)))
        return true;
    if (S_ISLNK(status.st_mode))
        return mirror_tree_add_link(mirror, path, link_target(self->arena, path), self->error);
    if (list_contains(self->space->sharing.paths, path))
        return add_mount_point(self, path, S_ISDIR(status.st_mode));
    if (S_ISDIR(status.st_mode))
        return cover_folder(self, path);
    if (should_copy(self, path, &status))
        return mirror_tree_add_copy(mirror, path, path, self->error);
    add_mount(self, MOUNT_READ_ONLY, path, false);
    return add_mount_point(self, path, false);
}

static bool cover_folder(Planner *self, const char *folder)
{
    MountPoint point = point_of(self, folder);

    if (!mirror_tree_add_folder(&self->space->mirror, folder, self->error))
        return false;
    if (!point.automatic && !has_mounts_under(self, folder)) {
        bool required = holds_code(self, folder);
        add_mount(self, point.read_only && !required ? MOUNT_READ_ONLY : MOUNT_OVERLAY, folder,
                  required);
        return true;
    }
    StringList names = entries_of(self, folder);
    vec_each(name, names)
        if (!cover_entry(self, path_join(self->arena, folder, *name)))
            return false;
    return true;
}

/* The project may lie in /dev/shm, and is not shared for that. */
static bool add_commons(Planner *self)
{
    const SharedPaths *sharing = &self->space->sharing;
    const char *folder = self->version->folder;

    vec_each(path, sharing->paths)
        if (path_contains(*path, folder) || !path_contains(folder, *path))
            add_mount(self, MOUNT_SHARED, *path, true);
    if (folder_holding(sharing->paths, folder) && !cover_folder(self, folder))
        return false;
    vec_each(path, sharing->paths)
        if (path_contains(folder, *path))
            add_mount(self, MOUNT_SHARED, *path, true);
    /* An overlay gives these other inodes, at which nobody listens. */
    vec_each(path, sharing->endpoints)
        add_mount(self, MOUNT_SHARED, *path, false);
    return true;
}

/* Of two folders, the old one stands at the new one's path, but with the new one's environments. */
static bool add_other_folder(const Planner *self)
{
    const Workspace *space = self->space;
    const char *folder = self->version->folder;
    StringList names = folder_names(self->arena, space->root);

    vec_each(name, names) {
        const char *own = path_join(self->arena, space->root, *name);
        const char *other = path_join(self->arena, folder, *name);
        if (!folder_is_environment(self->arena, own))
            continue;
        vec_push(self->arena, self->mounts, (Mount){MOUNT_ALIAS, other, own, true});
        if (!add_mount_point(self, other, true))
            return false;
    }
    vec_push(self->arena, self->mounts, (Mount){MOUNT_ALIAS, space->root, folder, true});
    return !path_contains(space->root, space->cwd) ||
           add_mount_point(
               self, text_format(self->arena, "%s%s", folder, space->cwd + strlen(space->root)),
               true);
}

bool overlays_plan(Workspace *space, const Version *version, MountList *out, Error *error)
{
    Planner self = {.space = space,
                    .arena = space->mirror.arena,
                    .version = version,
                    .mounts = out,
                    .error = error};
    const StringList lists[] = {space->sharing.named, space->sharing.paths, space->wanted};
    const char *const own[] = {version->folder, space->root, space->cwd, space->scratch};

    *out = (MountList){0};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        vec_push(self.arena, &self.known, own[i]);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        vec_each(path, lists[i])
            vec_push(self.arena, &self.known, *path);
    return adopt_project(&self) && adopt_known(&self) && read_mount_points(&self) &&
           cover_folder(&self, "/") && add_commons(&self) &&
           (text_equal(version->folder, space->root) || add_other_folder(&self));
}

const char *overlays_folder_above(MountList mounts, const char *folder)
{
    vec_each(mount, mounts)
        if (mount->kind == MOUNT_OVERLAY && lies_under(mount->path, folder))
            return mount->path;
    return NULL;
}
