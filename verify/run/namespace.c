/* The system calls behind overlays.h. They run in a forked process, which ends if they fail. */
#include "verify/run/overlays.h"

#include "base/files.h"
#include "verify/run/mount.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
    const Workspace *space;
    Arena *arena;
    const char *root; /* where the namespace's `/` is put together */
    int overlays;
} Builder;

/* Who may mount needs no user namespace, and so keeps the right to other users' files. */
static bool separate(Arena *arena, Error *error)
{
    const char *user = text_format(arena, "%u %u 1", geteuid(), geteuid());
    const char *group = text_format(arena, "%u %u 1", getegid(), getegid());

    if (unshare(CLONE_NEWNS) == 0)
        return true;
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0)
        return fail(error, "user namespaces are turned off");
    return file_write("/proc/self/setgroups", bytes_of("deny"), error) &&
           file_write("/proc/self/uid_map", bytes_of(user), error) &&
           file_write("/proc/self/gid_map", bytes_of(group), error);
}

static bool bind_read_only(const char *source, const char *target)
{
    struct statvfs disk;

    if (statvfs(source, &disk) != 0 || mount(source, target, NULL, MS_BIND, NULL) != 0)
        return false;
    /* A remount must repeat these, whose bits are the same in both sets. */
    unsigned long kept = disk.f_flag & (ST_NOSUID | ST_NODEV | ST_NOEXEC);
    return mount(NULL, target, NULL, MS_BIND | MS_REMOUNT | MS_RDONLY | kept, NULL) == 0;
}

/* By descriptors, since a comma or a colon in a path would end the option. Unless it is volatile,
 * an overlay waits for the whole disk when it goes. */
static bool mount_overlay(Builder *self, const char *real, const char *target)
{
    Arena *arena = self->arena;
    const char *work = text_format(arena, "%s-work/%d", self->space->mirror.top, self->overlays++);
    const char *const paths[] = {real, mirror_tree_path(&self->space->mirror, arena, real), work};
    int folders[COUNT_OF(paths)];
    Error ignored;

    (void)folder_create(arena, work, &ignored);
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        folders[i] = open(paths[i], O_PATH | O_DIRECTORY | O_CLOEXEC);
    const char *options = text_format(arena,
                                      "lowerdir=/proc/self/fd/%d,upperdir=/proc/self/fd/%d,"
                                      "workdir=/proc/self/fd/%d,userxattr,volatile,index=off",
                                      folders[0], folders[1], folders[2]);
    bool mounted = mount("overlay", target, "overlay", 0, options) == 0;
    int cause = errno;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        stream_close(&folders[i]);
    errno = cause;
    return mounted;
}

static const char *inside(const Builder *self, const char *path)
{
    return text_format(self->arena, "%s%s", self->root, path);
}

static bool take_step(Builder *self, const Mount *step)
{
    const char *target = inside(self, step->path);

    if (step->kind == MOUNT_SHARED || step->kind == MOUNT_ALIAS) {
        const char *source = step->kind == MOUNT_ALIAS ? inside(self, step->source) : step->source;
        return mount(source, target, NULL, MS_BIND | MS_REC, NULL) == 0 || !step->required;
    }
    if (step->kind == MOUNT_OVERLAY && mount_overlay(self, step->source, target))
        return true;
    if (step->required)
        return false;
    /* A bind that stayed writable must not stay at all. EINVAL says that there is none. */
    return bind_read_only(step->source, target) || umount2(target, MNT_DETACH) == 0 ||
           errno == EINVAL;
}

bool overlays_enter(const Workspace *space, MountList mounts, Error *error)
{
    Arena *arena = space->mirror.arena;
    Builder self = {space, arena, path_join(arena, space->scratch, "root"), 0};
    const char *scratch = inside(&self, space->scratch);

    if (!folder_create(arena, self.root, error) || !separate(arena, error))
        return false;
    if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount(space->mirror.top, self.root, NULL, MS_BIND, NULL) != 0)
        return fail(error, "mounts are not allowed (%s)", strerror(errno));
    vec_each(step, mounts)
        if (!take_step(&self, step))
            return fail(error, "%s cannot be mounted (%s)", step->path, strerror(errno));
    if (!folder_create(arena, scratch, error))
        return false;
    return (mount(space->scratch, scratch, NULL, MS_BIND, NULL) == 0 && chdir(self.root) == 0 &&
            syscall(SYS_pivot_root, ".", ".") == 0 && umount2(".", MNT_DETACH) == 0) ||
           fail(error, "the root cannot be changed (%s)", strerror(errno));
}
