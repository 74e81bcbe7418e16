#include "verify/preload/notices.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static const char *path;

/* Kept, since a program may clear its environment. */
void notices_start(void)
{
    const char *given = getenv("NUMLIFT_NOTICES");

    path = given ? strdup(given) : NULL;
}

void notice(NoticeKind kind, const char *given, const char *real)
{
    char mark = (char)kind;
    const struct iovec parts[] = {
        {&mark, 1}, {(char *)given, strlen(given) + 1}, {(char *)real, strlen(real) + 1}};
    int cause = errno;
    long file =
        path ? syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_APPEND | O_CREAT, 0600) : -1;

    if (file >= 0) {
        (void)syscall(SYS_writev, file, parts, 3);
        (void)close((int)file);
    }
    errno = cause;
}
