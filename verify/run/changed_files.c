#include "verify/run/changed_files.h"

#include "base/files.h"

#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Workspace *space;
    Arena *arena;
    const Version *version;
    bool is_layered;
    Map latest; /* of the replacements, by path */
    Error *error;
} Placer;

static const char *on_disk(const Placer *self, const char *path)
{
    return path_join(self->arena, self->version->folder, path);
}

static const char *home_of(const Placer *self, const char *path)
{
    return self->is_layered ? on_disk(self, path) : path_join(self->arena, self->space->root, path);
}

static bool is_gone(const Placer *self, const char *path)
{
    const Replacement *own = map_get(&self->latest, path);

    if (own)
        return !own->content.data;
    vec_each(file, self->version->overlay)
        if (file->content.data && path_contains(path, file->path))
            return false;
    StringList names = folder_names(self->arena, on_disk(self, path));
    vec_each(name, names)
        if (!text_equal(*name, "__pycache__") &&
            !is_gone(self, path_join(self->arena, path, *name)))
            return false;
    return names.count > 0;
}

/* An emptied folder goes too, since it could still be imported as a namespace package. */
static bool remove_file(const Placer *self, const char *path)
{
    struct stat status;

    if (lstat(on_disk(self, path), &status) != 0)
        return true;
    while (strchr(path, '/') && is_gone(self, path_folder(self->arena, path)))
        path = path_folder(self->arena, path);
    return mirror_tree_remove(&self->space->mirror, home_of(self, path), self->is_layered,
                              self->error);
}

static bool add_file(const Placer *self, const Replacement *file)
{
    MirrorTree *mirror = &self->space->mirror;
    const char *path = home_of(self, file->path);

    if (file->link)
        return mirror_tree_add_link(mirror, path, file->content.data, self->error);
    bool executable = file->executable || access(on_disk(self, file->path), X_OK) == 0;
    return mirror_tree_add_file(mirror, path, file->content, executable, self->error);
}

bool changed_files_place(Workspace *space, const Version *version, bool is_layered, Error *error)
{
    Placer self = {space, space->mirror.arena, version, is_layered, {0}, error};

    vec_each(file, version->overlay) {
        map_put(self.arena, &self.latest, file->path, file);
        vec_each(shared, space->sharing.paths)
            if (path_contains(version->folder, *shared) &&
                path_contains(*shared, on_disk(&self, file->path)))
                return fail(error, "--share %s holds %s, of which each side needs its own", *shared,
                            file->path);
    }
    /* Removals come first, since a file may take the place of a folder. */
    vec_each(file, version->overlay)
        if (map_get(&self.latest, file->path) == file && !file->content.data &&
            !remove_file(&self, file->path))
            return false;
    vec_each(file, version->overlay)
        if (map_get(&self.latest, file->path) == file && file->content.data &&
            !add_file(&self, file))
            return false;
    return true;
}
