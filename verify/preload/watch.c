/* Preloaded into every process of a run. It is linked to no C library, and takes the program's. */
#include "verify/preload/launchers.h"

#include <fcntl.h>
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

/* What it would start would see the user's own files. numlift finds the mark, and runs the command
 * again in a copy. */
static void stop_launcher(void)
{
    const char *mark = getenv("NUMLIFT_LAUNCHER_MARK");
    char name[20] = " ";

    if (!mark || prctl(PR_GET_NAME, name + 1) != 0)
        return;
    name[strlen(name)] = ' ';
    if (!strstr(" " REMOTE_LAUNCHERS " ", name))
        return;
    (void)close(creat(mark, 0600));
    _exit(EXIT_FAILURE);
}

__attribute__((constructor)) static void start(void)
{
    stop_launcher();
    restore_probe();
}
