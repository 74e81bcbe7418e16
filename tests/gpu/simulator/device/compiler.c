#include "tests/gpu/simulator/device/compiler.h"

#include <dlfcn.h>
#include <limits.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const COMPILERS[] = {[TIER_QUICK] = "tcc", [TIER_OPTIMISED] = "cc"};

static void library_path(char path[PATH_MAX], const char *source, Tier tier)
{
    (void)snprintf(path, PATH_MAX, "%s.%s.so", source, COMPILERS[tier]);
}

void *compiler_find(const char *source, Tier tier)
{
    char path[PATH_MAX];

    library_path(path, source, tier);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

/* It gets none of the program's environment, which may preload libraries. */
static bool succeeds(const char *const *command)
{
    char *environment[] = {"PATH=/usr/local/bin:/usr/bin:/bin", NULL};
    pid_t child;
    int status;

    return !posix_spawnp(&child, command[0], NULL, NULL, (char *const *)command, environment) &&
           waitpid(child, &status, 0) == child && status == 0;
}

void *compiler_build(const char *source, Tier tier)
{
    char path[PATH_MAX], draft[PATH_MAX + 32];
    void *found = compiler_find(source, tier);

    if (found)
        return found;
    library_path(path, source, tier);
    (void)snprintf(draft, sizeof draft, "%s.%lx", path, (long)getpid() << 32 ^ (long)&found);
    /* TinyCC passes over the options that it does not know. */
    const char *command[] = {COMPILERS[tier],
                             "-w",
                             "-O1",
                             "-fwrapv",
                             "-fno-strict-aliasing",
                             "-ffp-contract=off",
                             "-shared",
                             "-fPIC",
                             source,
                             "-o",
                             draft,
                             NULL};
    return succeeds(command) && rename(draft, path) == 0 ? compiler_find(source, tier) : NULL;
}
