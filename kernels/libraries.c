#include "kernels/libraries.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *soname;
    void *handle;
    char
        refusal[1024]; /* of a file that is there and does not load, which says more than absence */
} Search;

static void try_folders(Search *self, const char *folders, const char *under)
{
    for (const char *at = folders; !self->handle && at && *at; at += *at == ':') {
        char path[PATH_MAX];
        int length = (int)strcspn(at, ":");
        int needed = snprintf(path, sizeof path, "%.*s%s/%s", length, at, under, self->soname);
        at += length;
        if (!length || needed < 0 || (size_t)needed >= sizeof path || access(path, F_OK) != 0)
            continue;
        self->handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        if (!self->handle)
            (void)snprintf(self->refusal, sizeof self->refusal, "%s", dlerror());
    }
}

void *library_open(const char *soname, const char *folders, char *why, size_t size)
{
    Search search = {.soname = soname};

    try_folders(&search, getenv("NUMLIFT_CUDA_LIBRARIES"), "");
    try_folders(&search, folders, "");
    if (!search.handle)
        search.handle = dlopen(soname, RTLD_NOW | RTLD_LOCAL);
    try_folders(&search, getenv("CUDA_HOME"), "/lib64");
    try_folders(&search, "/usr/local/cuda", "/lib64");
    if (search.handle)
        return search.handle;
    if (*search.refusal)
        (void)snprintf(why, size, "%s", search.refusal);
    else
        (void)snprintf(why, size,
                       "%s was not found: install it, or name its folder in NUMLIFT_CUDA_LIBRARIES",
                       soname);
    return NULL;
}
