/* Notices when a program looks for something that the user has and the copy lacks, such as
 * `../data`. It might otherwise go on without. NUMLIFT_MIRROR is the folder that stands for `/`. */
#include "verify/preload/lookups.h"

#include "verify/preload/notices.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool exists(const char *path)
{
    return syscall(SYS_faccessat, AT_FDCWD, path, F_OK) == 0;
}

static void check(char *path, size_t top)
{
    char *slash = strrchr(path, '/');

    if (!exists(path + top)) {
        /* A file that is yet to be written needs its folder. */
        *slash = '\0';
        if (slash <= path + top || exists(path) || !exists(path + top))
            return;
    }
    notice(NOTICE_MISSING, path, path + top);
}

/* The size of the mirror tree's own part of the absolute `path`; 0 if it lies elsewhere. */
static size_t in_mirror(int folder, const char *given, char path[PATH_MAX])
{
    const char *top = given ? getenv("NUMLIFT_MIRROR") : NULL;
    char here[PATH_MAX] = "";
    bool is_inside = top && (*given == '/' || (folder == AT_FDCWD && getcwd(here, sizeof here))) &&
                     snprintf(path, PATH_MAX, "%s%s%s", here, *here ? "/" : "", given) < PATH_MAX &&
                     strncmp(path, top, strlen(top)) == 0;

    return is_inside ? strlen(top) : 0;
}

void lookup_failed(int folder, const char *given)
{
    char path[PATH_MAX];

    if (errno != ENOENT)
        return;
    size_t top = in_mirror(folder, given, path);
    if (top)
        check(path, top);
    errno = ENOENT;
}

/* As a glob in `..` does, and an import through a `..` on sys.path. */
DIR *opendir(const char *given) /* NOLINT(readability-inconsistent-*) */
{
    DIR *listing = ((__typeof__(&opendir))dlsym(RTLD_NEXT, "opendir"))(given);
    char path[PATH_MAX];
    size_t top = listing ? in_mirror(AT_FDCWD, given, path) : 0;

    if (top)
        notice(NOTICE_LISTED, path, path + top);
    if (!listing)
        lookup_failed(AT_FDCWD, given);
    return listing;
}

/* By their symbols, since the C library's headers differ in which of them are declared or inline.
 * Programs that were built for an older one call the __xstat family.
 * NOLINTBEGIN(bugprone-macro-parentheses) */
#define WATCH(symbol, parameters, arguments, folder)                                               \
    int watch_##symbol parameters __asm__(#symbol);                                                \
    int watch_##symbol parameters                                                                  \
    {                                                                                              \
        static __typeof__(&watch_##symbol) next;                                                   \
        next = next ? next : dlsym(RTLD_NEXT, #symbol);                                            \
        int result = next arguments;                                                               \
        if (result < 0)                                                                            \
            lookup_failed(folder, p);                                                              \
        return result;                                                                             \
    }

/* clang-format off */
#define HERE AT_FDCWD
typedef const char *Path;

WATCH(stat, (Path p, void *out), (p, out), HERE)
WATCH(stat64, (Path p, void *out), (p, out), HERE)
WATCH(lstat, (Path p, void *out), (p, out), HERE)
WATCH(lstat64, (Path p, void *out), (p, out), HERE)
WATCH(__xstat, (int form, Path p, void *out), (form, p, out), HERE)
WATCH(__xstat64, (int form, Path p, void *out), (form, p, out), HERE)
WATCH(__lxstat, (int form, Path p, void *out), (form, p, out), HERE)
WATCH(__lxstat64, (int form, Path p, void *out), (form, p, out), HERE)
WATCH(fstatat, (int at, Path p, void *out, int flags), (at, p, out, flags), at)
WATCH(fstatat64, (int at, Path p, void *out, int flags), (at, p, out, flags), at)
WATCH(statx, (int at, Path p, int flags, unsigned mask, void *out),
      (at, p, flags, mask, out), at)
WATCH(access, (Path p, int mode), (p, mode), HERE)
WATCH(faccessat, (int at, Path p, int mode, int flags), (at, p, mode, flags), at)
WATCH(chdir, (Path p), (p), HERE)
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */
