#include "rewrite/source/project.h"

#include "base/files.h"
#include "base/map.h"
#include "rewrite/source/walk.h"
#include "rewrite/syntax/limits.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_FILES_READ_FOR_ONE = 200 };

typedef struct {
    Project *project;
    const ProjectRequest *request;
    Map by_absolute;
    Map surveyed;            /* the folders read for a foreign path's sake */
    bool requesting, inside; /* what the walk under way is for */
} Search;

static const char *skip_slash(const char *path)
{
    return path + (*path == '/');
}

const char *path_relative(Arena *arena, const char *from, const char *to)
{
    Buffer out = {.arena = arena};

    for (; !path_contains(from, to); from = path_folder(arena, from))
        buffer_puts(&out, "../");
    buffer_puts(&out, skip_slash(to + strlen(from)));
    return out.size ? buffer_text(&out) : ".";
}

bool source_is_outside(const SourceFile *self)
{
    return text_starts_with(self->path, "../");
}

bool source_encode(Arena *arena, const SourceFile *self, Bytes text, Bytes *raw)
{
    return self->notebook ? notebook_write(arena, self->notebook, text, raw)
                          : encoding_encode(arena, self->encoding, text, raw);
}

static SourceFile *new_file(const Project *project, const char *absolute)
{
    SourceFile *file = arena_one(project->arena, SourceFile);

    file->absolute = absolute;
    file->path = path_relative(project->arena, project->root, absolute);
    file->shown = path_relative(project->arena, project->cwd, absolute);
    if (source_is_outside(file) && strlen(absolute) < strlen(file->shown))
        file->shown = absolute;
    file->raw = file->text = bytes_of("");
    return file;
}

static void decode(Arena *arena, SourceFile *file)
{
    const char *suffix = strrchr(file->path, '.');
    Error error;

    file->text = file->raw;
    /* Its JSON would pass for a Python dict, with nothing to rewrite. */
    if (suffix && !path_is_notebook(suffix) && strcasecmp(suffix, ".ipynb") == 0) {
        error_set(
            &error,
            "%s:1: Jupyter wants a notebook's name to end in .ipynb, in lower case: rename it",
            file->shown);
    } else if (!path_is_notebook(file->path)) {
        if (encoding_decode(arena, file->shown, file->raw, &file->encoding, &file->text, &error))
            return;
    } else if ((file->notebook = notebook_read(arena, file->shown, file->raw, &error))) {
        file->text = notebook_script(arena, file->notebook);
        return;
    }
    file->problem = text_copy(arena, error.message);
    file->text = file->raw;
}

static void load(Arena *arena, SourceFile *file)
{
    Error error;
    struct stat status;
    off_t most = path_is_notebook(file->path) ? MAX_NOTEBOOK_MEGABYTES : MAX_CONTEXT_MEGABYTES;

    if (stat(file->absolute, &status) == 0 && status.st_size > most << 20)
        file->problem = text_format(
            arena, "%s:1: the file is too large to read (over %d MB): split it, or exclude it",
            file->shown, (int)most);
    else if (file_read(arena, file->shown, &file->raw, &error))
        decode(arena, file);
    else
        file->problem = text_copy(arena, error.message);
}

SourceFile *project_other_version(const Project *self, const char *path, Bytes raw)
{
    SourceFile *file = new_file(self, path_join(self->arena, self->root, path));

    file->raw = raw;
    decode(self->arena, file);
    return file;
}

static SourceFile *add_file(Search *search, const char *absolute)
{
    Project *project = search->project;
    SourceFile *file = map_get(&search->by_absolute, absolute);

    if (file)
        return file;
    file = new_file(project, absolute);
    file->foreign = !search->inside;
    load(project->arena, file);
    map_put(project->arena, &search->by_absolute, absolute, file);
    vec_push(project->arena, &project->files, file);
    return file;
}

static void add_note(Search *search, const char *absolute, const char *cause)
{
    Project *project = search->project;
    const char *shown = path_relative(project->arena, project->cwd, absolute);
    const char *note = text_format(project->arena, "%s: %s", shown, cause);

    if (!list_contains(project->notes, note))
        vec_push(project->arena, &project->notes, note);
}

static bool is_passed_over(const Search *search, const SourceFile *file)
{
    const ProjectRequest *request = search->request;
    bool excluded = request->excludes && request->excludes(file, request->excludes_data);

    search->project->excluded += excluded;
    return excluded;
}

static void request_named(const Search *search, SourceFile *file)
{
    file->named = true;
    file->requested = !search->request->excludes_named || !is_passed_over(search, file);
}

static void visit(const char *path, Found found, void *data)
{
    Search *search = data;

    if (found == FOUND_UNREADABLE_FOLDER) {
        add_note(search, path, "this folder cannot be read, so its files were not considered");
        return;
    }
    SourceFile *file = add_file(search, path);
    if (!search->requesting || is_passed_over(search, file))
        return;
    if (found == FOUND_LINK)
        add_note(search, path, "a symbolic link is followed only when it is given as a PATH");
    else
        file->requested = true;
}

static void search_folder(Search *search, const char *folder, bool shallow)
{
    Project *project = search->project;
    Repository *repository = project->repository;
    Walk walk = {.shallow = shallow, .visit = visit, .data = search};

    /* Inside an ignored folder everything is ignored, and yet the user asked for it. */
    if (repository && path_contains(project->root, folder) &&
        (text_equal(folder, project->root) ||
         !repository_ignores(repository, path_relative(project->arena, project->root, folder),
                             true)))
        walk.ignoring = repository;
    walk_folder(project->arena, folder, &walk);
}

static bool is_package(Arena *arena, const char *folder)
{
    return !text_equal(folder, "/") && access(path_join(arena, folder, "__init__.py"), F_OK) == 0;
}

/* Code from elsewhere is used by its own package, or by the scripts beside it. */
static void survey_neighbours(Search *search, const char *folder)
{
    Arena *arena = search->project->arena;
    bool in_package = is_package(arena, folder);

    while (in_package && is_package(arena, path_folder(arena, folder)))
        folder = path_folder(arena, folder);
    if (map_get(&search->surveyed, folder))
        return;
    map_put(arena, &search->surveyed, folder, search);
    search->requesting = false;
    search_folder(search, folder, !in_package);
}

static bool check_path(const char *typed, Error *error)
{
    struct stat status;

    if (stat(typed, &status) != 0)
        return fail(error, "%s: %s", typed,
                    errno == ENOENT ? "no such file or folder" : strerror(errno));
    if (S_ISDIR(status.st_mode))
        return true;
    return S_ISREG(status.st_mode) || fail(error, "%s: this is neither a file nor a folder", typed);
}

static bool is_input(const Search *search, const char *typed)
{
    return search->request->input_path && strcmp(typed, "-") == 0;
}

/* It takes the place of the file of that name, if there is one. */
static void add_input(Search *search)
{
    Project *project = search->project;
    const char *typed = search->request->input_path, *absolute = path_real(project->arena, typed);
    SourceFile *file =
        add_file(search, absolute ? absolute : path_join(project->arena, project->cwd, typed));

    *file = (SourceFile){.absolute = file->absolute,
                         .path = file->path,
                         .shown = file->shown,
                         .raw = search->request->input};
    request_named(search, file);
    decode(project->arena, file);
}

static bool request(Search *search, const char *typed, Error *error)
{
    Project *project = search->project;
    const char *absolute = path_real(project->arena, typed);
    size_t known = project->files.count;
    struct stat status;

    if (!absolute || stat(absolute, &status) != 0)
        return fail(error, "%s: %s", typed, strerror(errno));
    bool is_folder = S_ISDIR(status.st_mode);
    if (is_folder) {
        search->requesting = true;
        search_folder(search, absolute, false);
    } else {
        request_named(search, add_file(search, absolute));
    }
    if (project->files.count > known)
        survey_neighbours(search, is_folder ? absolute : path_folder(project->arena, absolute));
    return true;
}

static int compare_files(const void *a, const void *b)
{
    return strcmp((*(SourceFile *const *)a)->path, (*(SourceFile *const *)b)->path);
}

/* A folder's entries come in no set order. */
static void finish(Search *search)
{
    Project *project = search->project;

    if (project->files.count)
        qsort(project->files.items, project->files.count, sizeof(SourceFile *), compare_files);
    list_sort(project->notes);
}

static bool names_only_files(const Search *search, StringList paths)
{
    struct stat status;

    vec_each(path, paths)
        if (!is_input(search, *path) && (stat(*path, &status) != 0 || S_ISDIR(status.st_mode)))
            return false;
    return true;
}

/* It opens no repository, since that alone takes as long as checking one file. */
static void search_nearby(Search *search, StringList paths)
{
    Project *project = search->project;
    Arena *arena = project->arena;
    const char *top = repository_find_top(arena, project->cwd);

    project->root = top ? top : project->cwd;
    if (!walk_finds_more_than(arena, project->root, MOST_FILES_READ_FOR_ONE)) {
        search_folder(search, project->root, false);
        return;
    }
    vec_each(path, paths) {
        const char *real =
            path_real(arena, is_input(search, *path) ? search->request->input_path : *path);
        const char *folder = real ? path_folder(arena, real) : NULL;
        if (!folder || map_get(&search->surveyed, folder))
            continue;
        map_put(arena, &search->surveyed, folder, search);
        search->inside = path_contains(project->root, folder);
        search_folder(search, folder, true);
    }
}

static void note_repository_problem(Project *self)
{
    const char *problem = self->repository ? repository_problem(self->repository) : NULL;

    if (problem)
        vec_push(self->arena, &self->notes,
                 text_format(self->arena, "the repository's ignore rules are not followed: %s",
                             problem));
}

bool project_open(Arena *arena, StringList paths, Project *out, Error *error)
{
    return project_open_with(arena, &(ProjectRequest){.paths = paths}, out, error);
}

bool project_open_with(Arena *arena, const ProjectRequest *wanted, Project *out, Error *error)
{
    Search search = {.project = out, .request = wanted, .inside = true};
    StringList paths = wanted->paths;

    *out = (Project){.arena = arena, .cwd = path_real(arena, ".")};
    if (!out->cwd)
        return fail(error, "cannot find the current folder: %s", strerror(errno));
    if (!paths.count)
        vec_push(arena, &paths, ".");
    vec_each(path, paths)
        if (!is_input(&search, *path) && !check_path(*path, error))
            return false;
    if (wanted->nearby_is_enough && names_only_files(&search, paths)) {
        search_nearby(&search, paths);
    } else {
        out->repository = repository_open(arena, out->cwd);
        out->root = out->repository ? repository_root(out->repository) : out->cwd;
        note_repository_problem(out);
        search_folder(&search, out->root, false);
    }
    search.inside = false;
    vec_each(path, paths) {
        if (is_input(&search, *path))
            add_input(&search);
        else if (!request(&search, *path, error))
            return false;
    }
    finish(&search);
    return true;
}

void project_close(Project *self)
{
    repository_close(self->repository);
    self->repository = NULL;
}
