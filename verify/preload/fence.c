/* Preloaded where a run has only a copy. It refuses the C library's calls that would change a file
 * elsewhere, as Landlock does, and tells of them so that numlift can name the file or copy it.
 *
 * NUMLIFT_FENCE has a rule after each newline: "+PATH" or "-PATH", of which the longest that
 * holds a file decides. A PATH may end in "*". "!PATH" refuses reading too, where the running side
 * has another file. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include "verify/preload/lookups.h"
#include "verify/preload/notices.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>
#include <utime.h>

/* The first three follow a final link. An update neither empties a file nor appends to it. */
typedef enum { READING, UPDATE, CONTENT, NAME, OLD_NAME, NEW_NAME } Change;

static const char *rules;
static bool fences_reads;

/* Kept, since a program may clear its environment. */
__attribute__((constructor)) static void start(void)
{
    const char *given = getenv("NUMLIFT_FENCE");

    notices_start();
    rules = given ? strdup(given) : NULL;
    fences_reads = rules && strstr(rules, "\n!");
}

static bool is_allowed(const char *real, Change change)
{
    size_t longest = 0;
    char verdict = '-';

    for (const char *line = strchr(rules, '\n'); line; line = strchr(line + 1, '\n')) {
        size_t size = strcspn(line + 2, "\n");
        bool is_prefix = line[size + 1] == '*';
        if (size > longest && strncmp(real, line + 2, size - is_prefix) == 0 &&
            (is_prefix || real[size] == '/' || !real[size])) {
            longest = size;
            verdict = line[1];
        }
    }
    return change == READING ? verdict != '!' : verdict == '+';
}

/* False if its folder is missing, so that the call will fail by itself. It changes `path`. */
static bool resolve_name(char *path, char real[PATH_MAX])
{
    for (size_t size = strlen(path); size > 1 && path[size - 1] == '/';)
        path[--size] = '\0';
    char *slash = strrchr(path, '/');
    if (!slash)
        return false;
    *slash = '\0';
    if (!realpath(slash == path ? "/" : path, real))
        return false;
    size_t size = real[1] ? strlen(real) : 0;
    return snprintf(real + size, PATH_MAX - size, "/%s", slash + 1) < (int)(PATH_MAX - size);
}

/* Writing through a link to nothing makes the file that it names. */
static bool resolve(char path[PATH_MAX], Change change, char real[PATH_MAX])
{
    char target[PATH_MAX];

    if (change <= CONTENT && realpath(path, real))
        return true;
    for (int links = 0; links < 40 && resolve_name(path, real); links++) {
        ssize_t size = change <= CONTENT ? readlink(real, target, sizeof target) : -1;
        if (size < 0)
            return true;
        int kept = *target == '/' ? 0 : (int)(strrchr(real, '/') - real) + 1;
        if (snprintf(path, PATH_MAX, "%.*s%.*s", kept, real, (int)size, target) >= PATH_MAX)
            return false;
    }
    return false;
}

static bool refuses(int folder, const char *given, Change change)
{
    char path[PATH_MAX], real[PATH_MAX];
    struct stat status;
    int cause = errno;

    if (!rules || !given || !*given || (change == READING && !fences_reads))
        return false;
    if (*given == '/')
        (void)snprintf(path, sizeof path, "%s", given);
    else if (folder == AT_FDCWD)
        (void)snprintf(path, sizeof path, "./%s", given);
    else
        (void)snprintf(path, sizeof path, "/proc/self/fd/%d/%s", folder, given);
    bool refused = resolve(path, change, real) && !is_allowed(real, change);
    bool exists = refused && lstat(real, &status) == 0;
    /* These hold no data, or will fail with the error that the caller expects. */
    if (change == (exists ? NEW_NAME : OLD_NAME) ||
        (exists && change <= CONTENT && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode))))
        refused = false;
    if (refused)
        notice(exists && change == UPDATE ? NOTICE_READ_ONLY : NOTICE_REFUSED, given, real);
    errno = refused ? EACCES : cause;
    return refused;
}

static bool refuses_open(int folder, const char *path, int flags)
{
    if ((flags & (O_RDWR | O_TRUNC | O_APPEND)) == O_RDWR)
        return refuses(folder, path, UPDATE);
    return refuses(folder, path, flags & (O_ACCMODE | O_CREAT | O_TRUNC) ? CONTENT : READING);
}

static bool refuses_stream(const char *path, const char *mode)
{
    Change reading = strchr(mode, '+') ? UPDATE : READING;

    return refuses(AT_FDCWD, path, *mode == 'r' ? reading : CONTENT);
}

static int opened(int result, int folder, const char *path)
{
    if (result < 0)
        lookup_failed(folder, path);
    return result;
}

static Change by_flags(int flags)
{
    return flags & AT_SYMLINK_NOFOLLOW ? NAME : CONTENT;
}

/* The C library's headers name these parameters in their own way, and reserve some of the names.
 * NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
 * NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

#define FENCE(name, parameters, arguments, refused)                                                \
    int name parameters                                                                            \
    {                                                                                              \
        return (refused) ? -1 : NEXT(name) arguments;                                              \
    }

#define FENCE_OPEN(name, parameters, folder, ...)                                                  \
    int name parameters                                                                            \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        mode_t mode =                                                                              \
            (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;      \
        va_end(rest);                                                                              \
        return refuses_open(folder, path, flags)                                                   \
                   ? -1                                                                            \
                   : opened(NEXT(name)(__VA_ARGS__, flags, mode), folder, path);                   \
    }

#define FENCE_STREAM(name, parameters, arguments)                                                  \
    FILE *name parameters                                                                          \
    {                                                                                              \
        FILE *stream = refuses_stream(path, mode) ? NULL : NEXT(name) arguments;                   \
        (void)opened(stream ? 0 : -1, AT_FDCWD, path);                                             \
        return stream;                                                                             \
    }

/* What _FORTIFY_SOURCE makes of an open with no mode. */
int __open_2(const char *path, int flags);
int __open64_2(const char *path, int flags);
int __openat_2(int at, const char *path, int flags);
int __openat64_2(int at, const char *path, int flags);

/* clang-format off */
#define HERE AT_FDCWD
typedef const char *Path;

FENCE_OPEN(open, (Path path, int flags, ...), HERE, path)
FENCE_OPEN(open64, (Path path, int flags, ...), HERE, path)
FENCE_OPEN(openat, (int at, Path path, int flags, ...), at, at, path)
FENCE_OPEN(openat64, (int at, Path path, int flags, ...), at, at, path)
FENCE(__open_2, (Path p, int flags), (p, flags), refuses_open(HERE, p, flags))
FENCE(__open64_2, (Path p, int flags), (p, flags), refuses_open(HERE, p, flags))
FENCE(__openat_2, (int at, Path p, int flags), (at, p, flags), refuses_open(at, p, flags))
FENCE(__openat64_2, (int at, Path p, int flags), (at, p, flags), refuses_open(at, p, flags))
FENCE_STREAM(fopen, (Path path, const char *mode), (path, mode))
FENCE_STREAM(fopen64, (Path path, const char *mode), (path, mode))
FENCE_STREAM(freopen, (Path path, const char *mode, FILE *file), (path, mode, file))
FENCE_STREAM(freopen64, (Path path, const char *mode, FILE *file), (path, mode, file))
FENCE(creat, (Path p, mode_t mode), (p, mode), refuses(HERE, p, CONTENT))
FENCE(creat64, (Path p, mode_t mode), (p, mode), refuses(HERE, p, CONTENT))
FENCE(mkstemp, (char *p), (p), refuses(HERE, p, NAME))
FENCE(mkstemp64, (char *p), (p), refuses(HERE, p, NAME))
FENCE(mkostemp, (char *p, int flags), (p, flags), refuses(HERE, p, NAME))
FENCE(mkostemp64, (char *p, int flags), (p, flags), refuses(HERE, p, NAME))
FENCE(truncate, (Path p, off_t size), (p, size), refuses(HERE, p, CONTENT))
FENCE(truncate64, (Path p, off64_t size), (p, size), refuses(HERE, p, CONTENT))

FENCE(remove, (Path p), (p), refuses(HERE, p, OLD_NAME))
FENCE(unlink, (Path p), (p), refuses(HERE, p, OLD_NAME))
FENCE(rmdir, (Path p), (p), refuses(HERE, p, OLD_NAME))
FENCE(unlinkat, (int at, Path p, int flags), (at, p, flags), refuses(at, p, OLD_NAME))
FENCE(mkdir, (Path p, mode_t mode), (p, mode), refuses(HERE, p, NEW_NAME))
FENCE(mkdirat, (int at, Path p, mode_t mode), (at, p, mode), refuses(at, p, NEW_NAME))
FENCE(mkfifo, (Path p, mode_t mode), (p, mode), refuses(HERE, p, NEW_NAME))
FENCE(symlink, (Path to, Path p), (to, p), refuses(HERE, p, NEW_NAME))
FENCE(symlinkat, (Path to, int at, Path p), (to, at, p), refuses(at, p, NEW_NAME))
FENCE(rename, (Path p, Path q), (p, q), refuses(HERE, p, NAME) || refuses(HERE, q, NAME))
FENCE(renameat, (int a, Path p, int b, Path q), (a, p, b, q),
      refuses(a, p, NAME) || refuses(b, q, NAME))
FENCE(renameat2, (int a, Path p, int b, Path q, unsigned flags), (a, p, b, q, flags),
      refuses(a, p, NAME) || refuses(b, q, NAME))
/* A hard link to a file is a way to write to it. */
FENCE(link, (Path p, Path q), (p, q), refuses(HERE, p, NAME) || refuses(HERE, q, NEW_NAME))
FENCE(linkat, (int a, Path p, int b, Path q, int flags), (a, p, b, q, flags),
      refuses(a, p, flags & AT_SYMLINK_FOLLOW ? CONTENT : NAME) || refuses(b, q, NEW_NAME))

FENCE(chmod, (Path p, mode_t mode), (p, mode), refuses(HERE, p, CONTENT))
FENCE(fchmodat, (int at, Path p, mode_t mode, int flags), (at, p, mode, flags),
      refuses(at, p, by_flags(flags)))
FENCE(chown, (Path p, uid_t user, gid_t group), (p, user, group), refuses(HERE, p, CONTENT))
FENCE(fchownat, (int at, Path p, uid_t user, gid_t group, int flags), (at, p, user, group, flags),
      refuses(at, p, by_flags(flags)))
FENCE(utime, (Path p, const struct utimbuf *times), (p, times), refuses(HERE, p, CONTENT))
FENCE(utimes, (Path p, const struct timeval times[2]), (p, times), refuses(HERE, p, CONTENT))
FENCE(utimensat, (int at, Path p, const struct timespec times[2], int flags),
      (at, p, times, flags), refuses(at, p, by_flags(flags)))
/* clang-format on */
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)
 * NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses) */
