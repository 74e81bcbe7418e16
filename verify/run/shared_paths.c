#include "verify/run/shared_paths.h"

#include "base/files.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const DEVICES[] = {"/dev", "/proc", "/sys"};
/* From the home folder. */
static const char *const BY_PRODUCTS[] = {".config",      ".local/bin",      ".local/lib",
                                          ".local/state", ".local/share/uv", ".fontconfig",
                                          ".ipython",     ".conda",          "/var/cache"};

/* These go by the content that they were made from, so no run can spoil them for another. A cache
 * of a program's own results must not be shared: it would carry them from one side to the other,
 * and noise to the user's next run. */
static const struct {
    const char *variable;
    const char *usual; /* from the home folder if it starts with a dot, else from ~/.cache */
} CACHES[] = {
    {"CUPY_CACHE_DIR", ".cupy/kernel_cache"},
    {"CUDA_CACHE_PATH", ".nv/ComputeCache"},
    {"TRITON_CACHE_DIR", ".triton/cache"},
    {"NUMBA_CACHE_DIR", NULL}, /* which is otherwise beside the code */
    {"POCL_CACHE_DIR", "pocl"},
    {"CCACHE_DIR", "ccache"},
    {"MPLCONFIGDIR", "matplotlib"},
    {"UV_CACHE_DIR", "uv"},
    {"PIP_CACHE_DIR", "pip"},
};

typedef struct {
    Arena *arena;
    const char *root, *scratch;
    SharedPaths *out;
} Search;

const char *folder_holding(StringList folders, const char *path)
{
    vec_each(folder, folders)
        if (path_contains(*folder, path))
            return *folder;
    return NULL;
}

static const char *setting(const char *name, const char *otherwise)
{
    const char *value = getenv(name);

    return value && *value ? value : otherwise;
}

static void add_once(const Search *self, StringList *list, const char *path)
{
    if (path && !list_contains(*list, path))
        vec_push(self->arena, list, path);
}

static StringList words_in_name(Arena *arena, const char *path)
{
    char *name = text_copy(arena, path_name(path));
    StringList words = {0};

    for (char *at = name; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    text_split(arena, name, "._-", &words);
    return words;
}

/* Whether it is named for a tool and for nothing else, as `cupy_cache` and `.triton/cache` are.
 * `$SCRATCH` and `$SCRATCH/cache` may hold results too. */
static bool is_dedicated(const Search *self, const char *folder)
{
    static const char TOOLS[] =
        "ccache cuda cupy matplotlib mpl mplconfig mplconfigdir numba nv pip pocl triton uv";
    static const char OTHERS[] = "cache caches compute computecache config dir kernel";
    StringList own = words_in_name(self->arena, folder);
    StringList above = words_in_name(self->arena, path_folder(self->arena, folder));
    bool names_tool = above.count == 1 && text_among(above.items[0], TOOLS);

    vec_each(word, own) {
        names_tool |= text_among(*word, TOOLS);
        if (!text_among(*word, TOOLS) && !text_among(*word, OTHERS))
            return false;
    }
    return names_tool && !path_contains(folder, self->root) &&
           !path_contains(folder, self->scratch);
}

/* MPLCONFIGDIR also says where these are, so it is changed only where there are none. */
static bool has_plot_settings(const Search *self, const char *chosen)
{
    const char *folder =
        chosen ? chosen : path_join(self->arena, self->out->home, ".config/matplotlib");

    return access(path_join(self->arena, folder, "matplotlibrc"), F_OK) == 0 ||
           access(path_join(self->arena, folder, "stylelib"), F_OK) == 0;
}

/* One that cannot be shared is made in the scratch folder, where it serves the later runs. */
static void add_cache(const Search *self, const char *variable, const char *usual)
{
    Arena *arena = self->arena;
    SharedPaths *out = self->out;
    const char *chosen = setting(variable, NULL);
    bool is_matplotlib = text_equal(variable, "MPLCONFIGDIR");
    Error unwritable;

    if (!chosen && !usual)
        return;
    if (chosen && *chosen == '/' && is_dedicated(self, chosen) &&
        !path_contains(self->root, chosen))
        (void)folder_create(arena, chosen, &unwritable);
    const char *real = path_real(
        arena,
        chosen ? chosen : path_join(arena, *usual == '.' ? out->home : out->cache_home, usual));
    if (!real || (chosen && !is_dedicated(self, real))) {
        if (is_matplotlib && has_plot_settings(self, chosen))
            return;
        real = text_format(arena, "%s/caches/%s", self->scratch, variable);
        (void)folder_create(arena, real, &unwritable);
    } else if (path_contains(self->root, real)) {
        add_once(self, &out->caches, real);
        return;
    } else {
        add_once(self, &out->paths, real);
        if (is_matplotlib)
            return;
    }
    vec_push(arena, &out->settings, text_format(arena, "%s=%s", variable, real));
}

static void add_if_endpoint(const Search *self, const char *real)
{
    struct stat status;

    if (real && stat(real, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
        add_once(self, &self->out->endpoints, real);
}

/* Such as those of Slurm's munge and the name service. */
static void add_listening_sockets(const Search *self)
{
    Bytes table;
    Error unavailable;

    if (!file_read(self->arena, "/proc/net/unix", &table, &unavailable))
        return;
    for (const char *at = table.data; (at = strstr(at, " /"));) {
        const char *path = text_slice(self->arena, at + 1, strcspn(at + 1, "\n"));
        add_if_endpoint(self, path_real(self->arena, path));
        at += 1 + strlen(path);
    }
}

static void add_mps_pipes(const Search *self)
{
    const char *folder = setting("CUDA_MPS_PIPE_DIRECTORY", "/tmp/nvidia-mps");
    StringList names = folder_names(self->arena, folder);

    vec_each(name, names)
        add_if_endpoint(self, path_real(self->arena, path_join(self->arena, folder, *name)));
}

/* From `--out=/data/run` or `PATH=/a:/b`. Of a file that is yet to be written, its folder. */
static void add_named(const Search *self, const char *text)
{
    for (; *text; text += strspn(text, ":= ")) {
        const char *word = text_slice(self->arena, text, strcspn(text, ":="));
        text += strlen(word);
        if (*word != '/' && !text_starts_with(word, "../"))
            continue;
        const char *real = path_real(self->arena, word);
        add_if_endpoint(self, real);
        add_once(self, &self->out->named,
                 real ? real : path_real(self->arena, path_folder(self->arena, word)));
    }
}

static bool add_shared(const Search *self, const char *typed, Error *error)
{
    const char *real = path_real(self->arena, typed);

    if (!real)
        return fail(error, "--share %s: %s", typed, strerror(errno));
    if (path_contains(real, self->root))
        return fail(error, "--share %s holds the project itself: name the data or the output",
                    typed);
    add_once(self, &self->out->paths, real);
    return true;
}

bool shared_paths_find(Arena *arena, const char *root, const char *scratch, StringList command,
                       StringList shared, SharedPaths *out, Error *error)
{
    const char *home = path_real(arena, setting("HOME", "/"));
    Search self = {arena, root, scratch, out};

    home = home ? home : "/";
    const char *caches = path_join(arena, home, setting("XDG_CACHE_HOME", ".cache"));
    const char *real = path_real(arena, caches);

    *out = (SharedPaths){.home = home, .cache_home = real ? real : caches};
    vec_push(arena, &out->caches, out->cache_home);
    for (size_t i = 0; i < COUNT_OF(BY_PRODUCTS); i++)
        vec_push(arena, &out->caches, path_join(arena, home, BY_PRODUCTS[i]));
    for (size_t i = 0; i < COUNT_OF(DEVICES); i++)
        add_once(&self, &out->paths, path_real(arena, DEVICES[i]));
    add_once(&self, &out->paths, path_real(arena, "/dev/shm"));
    add_mps_pipes(&self);
    for (size_t i = 0; i < COUNT_OF(CACHES); i++)
        add_cache(&self, CACHES[i].variable, CACHES[i].usual);
    add_listening_sockets(&self);
    for (char **entry = environ; *entry; entry++)
        add_named(&self, *entry);
    vec_each(word, command)
        add_named(&self, *word);
    vec_each(typed, shared)
        if (!add_shared(&self, *typed, error))
            return false;
    return true;
}
