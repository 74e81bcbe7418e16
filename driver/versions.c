#include "driver/versions.h"

#include "base/files.h"
#include "rewrite/git/revision.h"
#include "rewrite/source/project.h"

#include <string.h>
#include <sys/stat.h>

typedef enum { SIDE_FILE, SIDE_FOLDER, SIDE_REVISION } SideKind;

typedef struct {
    const char *typed;
    SideKind kind;
    const char *real;   /* of a file or folder */
    const char *commit; /* if git takes it for one, whatever its kind */
} Side;

typedef struct {
    Arena *arena;
    VersionRequest request;
    Repository *repository; /* or NULL */
    const char *cwd, *root;
    Side before, after;
    ResolvedVersions *out;
    Error *error;
} Resolver;

static bool classify(const Resolver *self, const char *typed, Side *out)
{
    const char *problem = self->repository ? repository_problem(self->repository) : NULL;
    struct stat status;

    *out = (Side){.typed = typed,
                  .kind = SIDE_REVISION,
                  .real = path_real(self->arena, typed),
                  .commit = self->repository ? revision_find(self->repository, typed) : NULL};
    if (out->real && stat(out->real, &status) == 0) {
        out->kind = S_ISDIR(status.st_mode) ? SIDE_FOLDER : SIDE_FILE;
        return true;
    }
    if (problem)
        return fail(self->error, "%s is no file or folder, and the repository cannot be read: %s",
                    typed, problem);
    return out->commit || fail(self->error, "%s: no such file, folder or git revision%s", typed,
                               self->repository ? "" : " (this folder is in no repository)");
}

static bool is_work_tree(const Resolver *self, const Side *side)
{
    return side->kind == SIDE_FOLDER &&
           (text_equal(side->typed, ".") || text_equal(side->real, self->root));
}

/* In `verify main solver`, a branch is meant, even if a folder has the same name. */
static void prefer_revision(const Resolver *self, Side *side, const Side *other)
{
    if (side->commit && (other->commit || is_work_tree(self, other)))
        side->kind = SIDE_REVISION;
}

/* Whether a line that starts an import names the module at `path`. */
static bool imports(Arena *arena, Bytes text, const char *path)
{
    const char *name = path_name(path);
    const char *stem = text_slice(arena, name, strcspn(name, "."));

    for (const char *line = text.data; line && *line; line += strcspn(line, "\n")) {
        line += strspn(line, " \t\r\n");
        if (!text_starts_with(line, "import ") && !text_starts_with(line, "from ") &&
            !text_starts_with(line, "lazy "))
            continue;
        char *words = text_slice(arena, line, strcspn(line, "\r\n#"));
        for (char *at = strpbrk(words, ".,()"); at; at = strpbrk(at, ".,()"))
            *at = ' ';
        if (text_among(stem, words))
            return true;
    }
    return false;
}

static bool version_of(const Resolver *self, const Side *side, Version *out, StringList *untracked)
{
    RevisionFileList files = {0};

    *out = (Version){.folder = self->root};
    if (side->kind != SIDE_REVISION)
        return is_work_tree(self, side) ||
               fail(self->error,
                    "a revision is compared with another, or with `.` for the work tree, not with "
                    "%s",
                    side->typed);
    if (!revision_differences(self->repository, side->typed, &files, self->error))
        return false;
    vec_each(file, files) {
        if (!file->untracked)
            vec_push(self->arena, &out->overlay,
                     (Replacement){file->path, file->content, file->executable, file->link});
        else if (text_ends_with(file->path, ".py"))
            vec_push(self->arena, untracked, file->path);
    }
    return true;
}

/* An untracked file is on both sides, as a driver or data would be, unless only the new code
 * imports it: then it is part of the change. */
static bool resolve_revisions(const Resolver *self)
{
    VersionPair *pair = &self->out->pair;
    StringList untracked = {0}, unused = {0};

    if (!version_of(self, &self->before, &pair->before, &untracked) ||
        !version_of(self, &self->after, &pair->after, &unused))
        return false;
    ChangedFileList files = version_changed_files(self->arena, &pair->before, &pair->after);
    vec_each(path, untracked) {
        bool before = false, after = false;
        vec_each(file, files) {
            before |= imports(self->arena, file->before, *path);
            after |= imports(self->arena, file->after, *path);
        }
        if (after && !before)
            vec_push(self->arena, &pair->before.overlay, (Replacement){.path = *path});
    }
    return true;
}

static void resolve_folders(const Resolver *self)
{
    VersionPair *pair = &self->out->pair;

    pair->before.folder = self->before.real;
    pair->after.folder = self->after.real;
    if (!path_contains(pair->after.folder, self->cwd))
        pair->cwd = pair->after.folder;
}

/* Each side's text stands under both names, so the RUN may use either. */
static bool resolve_files(const Resolver *self)
{
    Arena *arena = self->arena;
    VersionPair *pair = &self->out->pair;
    const char *home = self->after.real, *other = self->before.real, *root = self->root;
    ChangedFile file;

    if (!file_read(arena, self->before.typed, &file.before, self->error) ||
        !file_read(arena, self->after.typed, &file.after, self->error))
        return false;
    if (path_is_notebook(home) != path_is_notebook(other))
        return fail(self->error, "only one of %s and %s is a notebook: give two alike",
                    self->before.typed, self->after.typed);
    if (!path_contains(root, home) && path_contains(root, other)) {
        home = self->before.real;
        other = self->after.real;
    } else if (!path_contains(root, home)) {
        root = path_folder(arena, home);
    }
    file.path = self->out->module = path_relative(arena, root, home);
    vec_push(arena, &pair->files, file);
    if (!text_equal(home, other) && !imports(arena, file.before, other) &&
        !imports(arena, file.after, other))
        pair->alias = other;
    pair->before.folder = pair->after.folder = root;
    const char *paths[] = {file.path, pair->alias && path_contains(root, other)
                                          ? path_relative(arena, root, other)
                                          : NULL};
    for (size_t i = 0; i < COUNT_OF(paths) && paths[i]; i++) {
        vec_push(arena, &pair->before.overlay,
                 (Replacement){.path = paths[i], .content = file.before});
        vec_push(arena, &pair->after.overlay,
                 (Replacement){.path = paths[i], .content = file.after});
    }
    if (!text_equal(path_folder(arena, home), path_folder(arena, other)))
        vec_push(arena, &self->out->notes,
                 "only the two files are compared, and both use the same modules and data: to "
                 "compare those too, name the two folders");
    return true;
}

static bool check_module(const Resolver *self, const char *path)
{
    const VersionPair *pair = &self->out->pair;

    self->out->module = path;
    return (version_read(self->arena, &pair->before, path).data &&
            version_read(self->arena, &pair->after, path).data) ||
           fail(self->error, "the module %s must be in both %s and %s", path, self->before.typed,
                self->after.typed);
}

static bool find_module(const Resolver *self)
{
    const VersionPair *pair = &self->out->pair;
    const char *typed = self->request.module, *only = NULL;
    size_t count = 0;

    if (self->request.run == RUN_COMMAND || (self->out->module && !typed))
        return true;
    if (typed) {
        const char *path = path_join(self->arena, pair->cwd, typed);
        const char *real = path_real(self->arena, path);
        return check_module(self,
                            path_relative(self->arena, pair->after.folder, real ? real : path));
    }
    vec_each(file, pair->files) {
        bool runs = text_ends_with(file->path, ".py") || path_is_notebook(file->path);
        if (runs && file->before.data && file->after.data) {
            only = file->path;
            count++;
        }
    }
    self->out->module = only;
    return count == 1 ||
           fail(self->error, "%zu Python files changed, so say which one %s is for: --module FILE",
                count, self->request.run == RUN_SCRIPT ? "--run" : "--call");
}

static bool resolve(Resolver *self)
{
    Side *before = &self->before, *after = &self->after;
    VersionPair *pair = &self->out->pair;

    if (!classify(self, self->request.before, before) ||
        !classify(self, self->request.after, after))
        return false;
    prefer_revision(self, before, after);
    prefer_revision(self, after, before);
    self->out->pinned[0] = before->kind == SIDE_REVISION ? before->commit : before->typed;
    self->out->pinned[1] = after->kind == SIDE_REVISION ? after->commit : after->typed;
    if (before->kind == SIDE_FILE && after->kind == SIDE_FILE)
        return resolve_files(self) && find_module(self);
    if (before->kind == SIDE_FOLDER && after->kind == SIDE_FOLDER)
        resolve_folders(self);
    else if (before->kind != SIDE_REVISION && after->kind != SIDE_REVISION)
        return fail(self->error,
                    "one of %s and %s is a file and the other a folder: give two alike",
                    before->typed, after->typed);
    else if (!resolve_revisions(self))
        return false;
    pair->files = version_changed_files(self->arena, &pair->before, &pair->after);
    return find_module(self);
}

bool versions_resolve(Arena *arena, VersionRequest request, ResolvedVersions *out, Error *error)
{
    Resolver self = {.arena = arena,
                     .request = request,
                     .cwd = path_real(arena, "."),
                     .out = out,
                     .error = error};

    if (!self.cwd)
        return fail(error, "cannot find the current folder");
    *out = (ResolvedVersions){.pair.cwd = self.cwd};
    self.repository = repository_open(arena, self.cwd);
    self.root = self.repository ? repository_root(self.repository) : self.cwd;
    bool resolved = resolve(&self);
    repository_close(self.repository);
    return resolved;
}
