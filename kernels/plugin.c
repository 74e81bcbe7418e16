#include "kernels/plugin.h"

#include "base/files.h"
#include "kernels/cuda/api.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

const char *plugin_path(Arena *arena)
{
    /* In a build folder, and installed. */
    static const char *const FOLDERS[] = {".", NUMLIFT_PRIVATE_LIBRARIES};
    const char *named = getenv("NUMLIFT_CUDA_PLUGIN");

    if (named) {
        const char *real = path_real(arena, named);
        return real || !*named ? real : named;
    }
    const char *program = path_real(arena, "/proc/self/exe");
    for (size_t i = 0; program && i < COUNT_OF(FOLDERS); i++) {
        const char *path = path_real(arena, text_format(arena, "%s/%s/libnumlift_cuda.so",
                                                        path_folder(arena, program), FOLDERS[i]));
        if (path)
            return path;
    }
    return NULL;
}

static const char *find_problem(Arena *arena, const char *path, int *gpus)
{
    /* It stays loaded, since the CUDA runtime within it starts threads. */
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    __typeof__(numlift_cuda_version) *version;
    __typeof__(numlift_cuda_count) *count;
    Error error;

    if (!library)
        return text_copy(arena, dlerror());
    *(void **)&version = dlsym(library, "numlift_cuda_version");
    *(void **)&count = dlsym(library, "numlift_cuda_count");
    if (!version || !count || strcmp(version(), NUMLIFT_VERSION) != 0)
        return text_format(arena, "%s is not the plug-in of numlift %s", path, NUMLIFT_VERSION);
    return count(gpus, &error) ? NULL : text_copy(arena, error.message);
}

PluginStatus plugin_status(Arena *arena)
{
    PluginStatus status = {.path = plugin_path(arena)};

    if (status.path)
        status.problem = find_problem(arena, status.path, &status.gpus);
    else if (getenv("NUMLIFT_CUDA_PLUGIN"))
        status.problem = "NUMLIFT_CUDA_PLUGIN is empty, which turns it off";
    else
        status.problem = "this numlift was built without the CUDA toolkit";
    return status;
}
