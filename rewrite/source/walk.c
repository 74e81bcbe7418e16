#include "rewrite/source/walk.h"

#include "base/files.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char NEVER_SOURCE[] =
    ". .. .git .hg .svn __pycache__ .ipynb_checkpoints .mypy_cache .pytest_cache .ruff_cache "
    ".eggs site-packages dist-packages __pypackages__";

bool folder_is_environment(Arena *arena, const char *folder)
{
    return text_among(path_name(folder), ".tox .nox .pixi node_modules") ||
           access(path_join(arena, folder, "pyvenv.cfg"), F_OK) == 0 ||
           access(path_join(arena, folder, "conda-meta"), F_OK) == 0;
}

bool walk_passes_over(Arena *arena, const char *folder)
{
    return text_among(path_name(folder), NEVER_SOURCE) || folder_is_environment(arena, folder);
}

static bool is_ignored(const Walk *walk, const char *path, bool is_folder)
{
    if (!walk->ignoring)
        return false;
    const char *inside = path + strlen(repository_root(walk->ignoring));
    return repository_ignores(walk->ignoring, inside + (*inside == '/'), is_folder);
}

static void visit_entry(Arena *arena, const char *folder, const struct dirent *entry,
                        const Walk *walk, StringList *pending)
{
    const char *name = entry->d_name;
    bool is_source = text_ends_with(name, ".py") || text_ends_with(name, ".ipynb");
    bool may_be_folder = entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN;
    struct stat status;

    if (!is_source && !may_be_folder)
        return;
    const char *path = path_join(arena, folder, name);
    if (entry->d_type == DT_REG) {
        if (!is_ignored(walk, path, false))
            walk->visit(path, FOUND_FILE, walk->data);
        return;
    }
    if (lstat(path, &status) != 0)
        return;
    if (S_ISDIR(status.st_mode)) {
        if (!walk->shallow && !walk_passes_over(arena, path) && !is_ignored(walk, path, true))
            vec_push(arena, pending, path);
        return;
    }
    Found found = S_ISLNK(status.st_mode) ? FOUND_LINK : FOUND_FILE;
    if (is_source && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        !is_ignored(walk, path, false))
        walk->visit(path, found, walk->data);
}

void walk_folder(Arena *arena, const char *folder, const Walk *walk)
{
    StringList pending = {0};

    vec_push(arena, &pending, folder);
    while (pending.count && !(walk->enough && *walk->enough)) {
        const char *current = pending.items[--pending.count];
        DIR *listing = opendir(current);
        if (!listing) {
            walk->visit(current, FOUND_UNREADABLE_FOLDER, walk->data);
            continue;
        }
        for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
            visit_entry(arena, current, entry, walk, &pending);
        (void)closedir(listing);
    }
}

typedef struct {
    size_t left;
    bool exceeded;
} Countdown;

static void count_down(const char *path, Found found, void *data)
{
    Countdown *self = data;

    (void)path;
    (void)found;
    self->exceeded |= self->left-- == 0;
}

bool walk_finds_more_than(Arena *arena, const char *folder, size_t files)
{
    Countdown count = {files, false};

    walk_folder(arena, folder,
                &(Walk){.visit = count_down, .data = &count, .enough = &count.exceeded});
    return count.exceeded;
}
