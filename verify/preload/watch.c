/* Preloaded into every process of a run. It is linked to no C library, and takes the program's. */
#include "verify/preload/notices.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

extern const char *Py_GetVersion(void) __attribute__((weak));

/* The probe starts from PYTHONPATH, which a command may have set anew. */
static void restore_probe(void)
{
    const char *probe = getenv("NUMLIFT_PROBE"), *path = getenv("PYTHONPATH");

    if (!probe || !Py_GetVersion || (path && strstr(path, probe) == path))
        return;
    char *joined = malloc(strlen(probe) + (path ? strlen(path) : 0) + 2);
    if (!joined)
        return;
    char *end = stpcpy(joined, probe);
    if (path && *path)
        (void)stpcpy(stpcpy(end, ":"), path);
    (void)setenv("PYTHONPATH", joined, 1);
    free(joined);
}

/* What it would start could reach the user's own files. numlift runs the command again in a copy.
 */
static void stop_launcher(void)
{
    char name[20] = " ";

    if (!getenv("NUMLIFT_LOCAL") || prctl(PR_GET_NAME, name + 1) != 0)
        return;
    name[strlen(name)] = ' ';
    if (!strstr(" " REMOTE_LAUNCHERS " ", name))
        return;
    notice(NOTICE_LAUNCHER, name, "");
    _exit(EXIT_FAILURE);
}

__attribute__((constructor)) static void start(void)
{
    notices_start();
    stop_launcher();
    restore_probe();
}

/* The program may catch the error, and fail later in a way that does not show it. */
int rename(const char *old, const char *new) /* NOLINT(readability-inconsistent-*) */
{
    int result = ((__typeof__(&rename))dlsym(RTLD_NEXT, "rename"))(old, new);

    if (result != 0 && errno == EXDEV)
        notice(NOTICE_CROSS_DEVICE, old, "");
    return result;
}
