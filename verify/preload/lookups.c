/* Notices when a program looks for something that the user has and the copy lacks, such as
 * `../data`. It might otherwise go on without. NUMLIFT_VIEW is the folder that stands for `/`. */
#include "verify/preload/lookups.h"

#include "verify/preload/notices.h"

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

void lookup_failed(int folder, const char *given)
{
    const char *top = errno == ENOENT && given ? getenv("NUMLIFT_VIEW") : NULL;
    char here[PATH_MAX] = "", path[PATH_MAX];

    if (!top)
        return;
    if ((*given == '/' || (folder == AT_FDCWD && getcwd(here, sizeof here))) &&
        snprintf(path, sizeof path, "%s%s%s", here, *here ? "/" : "", given) < PATH_MAX &&
        strncmp(path, top, strlen(top)) == 0)
        check(path, strlen(top));
    errno = ENOENT;
}

/* By their symbols, since the C library's headers differ in which of them are declared or inline.
 * Programs that were built for an older one call the __xstat family.
 * NOLINTBEGIN(bugprone-macro-parentheses) */
#define WATCH(Type, failure, symbol, parameters, arguments, folder)                                \
    Type watch_##symbol parameters __asm__(#symbol);                                               \
    Type watch_##symbol parameters                                                                 \
    {                                                                                              \
        static __typeof__(&watch_##symbol) next;                                                   \
        next = next ? next : dlsym(RTLD_NEXT, #symbol);                                            \
        Type result = next arguments;                                                              \
        if (result == failure)                                                                     \
            lookup_failed(folder, p);                                                              \
        return result;                                                                             \
    }

/* clang-format off */
#define HERE AT_FDCWD
typedef const char *Path;

WATCH(int, -1, stat, (Path p, void *out), (p, out), HERE)
WATCH(int, -1, stat64, (Path p, void *out), (p, out), HERE)
WATCH(int, -1, lstat, (Path p, void *out), (p, out), HERE)
WATCH(int, -1, lstat64, (Path p, void *out), (p, out), HERE)
WATCH(int, -1, __xstat, (int form, Path p, void *out), (form, p, out), HERE)
WATCH(int, -1, __xstat64, (int form, Path p, void *out), (form, p, out), HERE)
WATCH(int, -1, __lxstat, (int form, Path p, void *out), (form, p, out), HERE)
WATCH(int, -1, __lxstat64, (int form, Path p, void *out), (form, p, out), HERE)
WATCH(int, -1, fstatat, (int at, Path p, void *out, int flags), (at, p, out, flags), at)
WATCH(int, -1, fstatat64, (int at, Path p, void *out, int flags), (at, p, out, flags), at)
WATCH(int, -1, statx, (int at, Path p, int flags, unsigned mask, void *out),
      (at, p, flags, mask, out), at)
WATCH(int, -1, access, (Path p, int mode), (p, mode), HERE)
WATCH(int, -1, faccessat, (int at, Path p, int mode, int flags), (at, p, mode, flags), at)
WATCH(int, -1, chdir, (Path p), (p), HERE)
WATCH(void *, NULL, opendir, (Path p), (p), HERE)
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */
