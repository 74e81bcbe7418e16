#include "verify/run/temporary_files.h"

#include "base/files.h"
#include "rewrite/source/walk.h"

#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>

/* The first is how inside/temporary.py marks what a library or a pool asked `tempfile` for. Under
 * xdist, which test gets which folder differs from run to run. */
static const char *const MACHINERY[] = {
    "*_nl_??????*", "popen-gw*", "ompi.*",          "openmpi-sessions*", "prte*",  "pmix*",
    "spmix_*",      "hydra*",    "torchinductor_*", "__pycache__",       "*.lock", "hsperfdata_*",
    "legate*",      "uv-*",      "joblib_*",        "__autograph*",      "ray",    "dask-*",
    "tmpxft_*",     "cuda-*"};

static bool is_machinery(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(MACHINERY); i++)
        if (fnmatch(MACHINERY[i], name, 0) == 0)
            return true;
    return false;
}

static void gather(Arena *arena, const char *from, const char *to)
{
    struct stat status;
    Error unmade;

    if (lstat(from, &status) != 0)
        return;
    if (S_ISREG(status.st_mode) && folder_create(arena, path_folder(arena, to), &unmade)) {
        (void)chmod(from, 0600);
        (void)rename(from, to);
    }
    if (!S_ISDIR(status.st_mode) || chmod(from, 0700) != 0)
        return;
    StringList names = folder_names(arena, from);
    vec_each(name, names)
        if (!is_machinery(*name) && !walk_passes_over(arena, path_join(arena, from, *name)))
            gather(arena, path_join(arena, from, *name), path_join(arena, to, *name));
}

void temporary_files_gather(Arena *arena, const char *folder, const char *run_folder)
{
    gather(arena, folder, path_join(arena, run_folder, TEMPORARY_FILES));
}
