#include "verify/run/isolation.h"

#include "base/files.h"
#include "rewrite/git/repository.h"
#include "verify/interpreter.h"
#include "verify/preload/notices.h"
#include "verify/run/changed_files.h"
#include "verify/run/landlock.h"
#include "verify/run/temporary_files.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/statvfs.h>

static const char *const LEVEL_NAMES[] = {"auto", "overlay", "landlock", "copy"};

/* No namespace and no Landlock rule follows a process that a daemon starts. The preloaded library
 * notices a launcher that is not the command itself. */
static bool starts_ranks_elsewhere(const Isolation *self)
{
    StringList command = self->options->command;

    for (size_t i = 0; i < command.count; i++) {
        const char *name = path_name(command.items[i]);
        if (text_among(name, REMOTE_LAUNCHERS) && (i == 0 || isolation_preload_obstacle(self)))
            return true;
        /* Under PBS, mpirun asks the daemons itself. */
        if (text_among(name, "mpirun mpiexec") && getenv("PBS_NODEFILE"))
            return true;
    }
    return self->options->launcher != NULL;
}

const char *isolation_preload_obstacle(const Isolation *self)
{
    const char *scratch = self->space.scratch;
    struct statvfs disk;

    if (strpbrk(scratch, " :"))
        return "TMPDIR has a space or a colon in its path";
    if (statvfs(scratch, &disk) == 0 && (disk.f_flag & ST_NOEXEC))
        return "TMPDIR is on a disk that is mounted noexec";
    return NULL;
}

static const char *obstacle_to(const Isolation *self, IsolationLevel level)
{
    const Workspace *space = &self->space;
    const char *common = folder_holding(space->sharing.paths, space->root);

    if (level == ISOLATION_COPY)
        return NULL;
    if (starts_ranks_elsewhere(self))
        return "the RUN's launcher starts processes that it would not hold";
    if (level == ISOLATION_OVERLAY)
        return overlays_obstacle(space);
    if (common)
        return text_format(space->arena, "the project lies in %s, which runs must write to",
                           common);
    return landlock_is_available() ? NULL
                                   : "this kernel has no Landlock, or only its first version";
}

static bool fail_forced(const Isolation *self, const char *cause, Error *error)
{
    return fail(error, "--isolation %s cannot be used here: %s. Without it, numlift chooses",
                LEVEL_NAMES[self->options->isolation], cause);
}

static void clear_mirror(Isolation *self)
{
    MirrorTree *mirror = &self->space.mirror;

    tree_remove(mirror->top);
    tree_remove(text_format(mirror->arena, "%s-work", mirror->top));
    arena_free(mirror->arena);
    *mirror = (MirrorTree){.arena = arena_new(), .top = mirror->top};
    self->copy.folder = NULL;
}

static bool choose_level(Isolation *self, IsolationLevel highest, Error *error)
{
    for (self->level = highest; obstacle_to(self, self->level);)
        self->level++;
    const char *unfenced = self->level == ISOLATION_COPY ? isolation_preload_obstacle(self) : NULL;
    return !unfenced ||
           fail(error,
                "nothing here would keep the RUN from writing to your files by their absolute "
                "paths, since %s. Set TMPDIR to another folder, or accept the risk with "
                "--isolation copy",
                unfenced);
}

bool isolation_step_down(Isolation *self, IsolationLevel highest, const char *cause, Error *error)
{
    if (self->options->isolation != ISOLATION_AUTO)
        return fail_forced(self, cause, error);
    if (self->is_settled || highest > ISOLATION_COPY)
        return fail(error, "a run could not be isolated as the earlier ones were: %s", cause);
    clear_mirror(self);
    return choose_level(self, highest, error);
}

/* A version such as 1.2-dirty must be the same on both sides, so git is told that no file has
 * changed. */
static void find_git(Isolation *self)
{
    Workspace *space = &self->space;
    Repository *repository = repository_open(space->arena, space->root);

    if (repository && !repository_problem(repository)) {
        const char *index = path_join(space->arena, space->scratch, "index");
        space->git_top = repository_root(repository);
        space->git_folder = repository_folder(repository, false);
        space->git_common = repository_folder(repository, true);
        self->git_index = repository_write_trusting_index(repository, index) ? index : NULL;
    }
    repository_close(repository);
}

static bool start(Isolation *self, Error *error)
{
    Workspace *space = &self->space;
    const RunOptions *options = self->options;

    if (text_equal(space->root, "/"))
        return fail(error, "the project would be the whole file system: run numlift in a folder");
    if (!shared_paths_find(space->arena, space->root, space->scratch, options->command,
                           options->shared, &space->sharing, error))
        return false;
    find_git(self);
    if (options->isolation == ISOLATION_AUTO)
        return choose_level(self, ISOLATION_OVERLAY, error);
    self->level = options->isolation;
    const char *obstacle = obstacle_to(self, self->level);
    return !obstacle || fail_forced(self, obstacle, error);
}

Isolation *isolation_open(Arena *arena, const RunOptions *options, const char *root,
                          const char *cwd, const char *scratch, Error *error)
{
    Isolation *self = arena_one(arena, Isolation);

    self->options = options;
    self->space =
        (Workspace){.arena = arena,
                    .scratch = scratch,
                    .root = root,
                    .cwd = cwd,
                    .mirror = {.arena = arena_new(), .top = path_join(arena, scratch, "mirror")}};
    if (start(self, error))
        return self;
    isolation_close(self);
    return NULL;
}

Isolation *isolation_beside(const Isolation *self, size_t number)
{
    Arena *arena = self->space.arena;
    Isolation *twin = arena_copy(arena, self, sizeof *self);

    twin->space.mirror = (MirrorTree){
        .arena = arena_new(), .top = text_format(arena, "%s-%zu", self->space.mirror.top, number)};
    /* The list is another's, so an addition must copy it. */
    twin->space.wanted.capacity = twin->space.wanted.count;
    return twin;
}

bool isolation_allows_overlap(const Isolation *self)
{
    return self->level == ISOLATION_OVERLAY && self->is_settled && !self->options->shared.count &&
           self->temporary && !path_contains(self->space.scratch, self->temporary);
}

void isolation_close(Isolation *self)
{
    if (self)
        arena_free(self->space.mirror.arena);
}

static bool restore_copy(Isolation *self, Error *error)
{
    ProjectCopy *copy = &self->copy;

    if (!text_equal(copy->folder, self->version->folder)) {
        clear_mirror(self);
        *copy =
            (ProjectCopy){.folder = self->version->folder,
                          .may_link = self->level == ISOLATION_LANDLOCK,
                          .needs_environments = !interpreter_of(self->space.arena, self->options)};
        if (!project_copy_plan(copy, &self->space, error))
            return false;
    }
    return project_copy_restore(copy, &self->space, error) &&
           mirror_tree_add_folder(&self->space.mirror, self->space.cwd, error);
}

/* Under the project's own overlay if it can be, since no file can be renamed into another. */
static bool make_temporary(Isolation *self, Error *error)
{
    Workspace *space = &self->space;
    const char *layer = self->level == ISOLATION_OVERLAY
                            ? overlays_folder_above(self->mounts, self->version->folder)
                            : NULL;

    self->temporary = layer ? path_join(space->arena, layer, ".numlift-tmp")
                            : path_join(space->arena, space->scratch, "tmp");
    return layer ? mirror_tree_add_folder(&space->mirror, self->temporary, error)
                 : folder_create(space->arena, self->temporary, error);
}

bool isolation_begin(Isolation *self, const Version *version, const char *run_folder, Error *error)
{
    Workspace *space = &self->space;
    bool is_layered = self->level == ISOLATION_OVERLAY;

    self->version = version;
    self->run_folder = run_folder;
    self->temporary = NULL;
    if (!is_layered && !restore_copy(self, error))
        return false;
    if (!changed_files_place(space, version, is_layered, error))
        return false;
    if (self->git_index && text_equal(version->folder, space->root) &&
        !mirror_tree_add_copy(&space->mirror,
                              path_join(space->mirror.arena, space->git_folder, "index"),
                              self->git_index, error))
        return false;
    if (is_layered && !overlays_plan(space, version, &self->mounts, error))
        return false;
    return make_temporary(self, error);
}

StringList isolation_writable(const Isolation *self, Arena *arena)
{
    StringList paths = {0};

    vec_push(arena, &paths, self->space.scratch);
    vec_each(path, self->space.sharing.paths)
        vec_push(arena, &paths, *path);
    return paths;
}

bool isolation_enter(const Isolation *self, Error *error)
{
    Arena *arena = self->space.mirror.arena;

    if (self->level == ISOLATION_OVERLAY)
        return overlays_enter(&self->space, self->mounts, error);
    StringList writable = isolation_writable(self, arena);
    vec_each(path, self->space.sharing.endpoints)
        vec_push(arena, &writable, *path);
    return self->level == ISOLATION_COPY || landlock_enter(writable, error);
}

bool isolation_end(Isolation *self, Error *error)
{
    Workspace *space = &self->space;
    bool is_layered = self->level == ISOLATION_OVERLAY;
    SweepTarget target = {.into = path_join(space->arena, self->run_folder, "files"),
                          .root = space->root,
                          .home = is_layered ? self->version->folder : space->root,
                          .left_out = space->sharing.caches};

    /* The list is another's, so the addition must copy it. */
    target.left_out.capacity = target.left_out.count;
    if (self->temporary) {
        const char *upper = mirror_tree_path(&space->mirror, space->arena, self->temporary);
        bool is_direct = path_contains(space->scratch, self->temporary);
        temporary_files_gather(space->arena, is_direct ? self->temporary : upper, self->run_folder);
        vec_push(space->arena, &target.left_out, self->temporary);
    }
    tree_remove(path_join(space->arena, space->scratch, "tmp"));
    bool swept = mirror_tree_sweep(&space->mirror, &target, error);
    if (is_layered)
        clear_mirror(self);
    return swept;
}

const char *isolation_path(const Isolation *self, Arena *arena, const char *real)
{
    return self->level == ISOLATION_OVERLAY ? real
                                            : mirror_tree_path(&self->space.mirror, arena, real);
}

static bool is_part_of_name(char character)
{
    return isalnum((unsigned char)character) || (character & 0x80) ||
           (character && strchr("._-+~", character));
}

/* An environment may have been left out of the copy, and the scratch folder is. */
static bool is_in_copy(const Isolation *self, Arena *arena, const char *path)
{
    size_t size = strlen(self->space.root);

    if (path_contains(self->space.scratch, path))
        return false;
    if (path[size] == '/')
        for (size++; is_part_of_name(path[size]);)
            size++;
    const char *entry = text_slice(arena, path, size);
    return mirror_tree_has(&self->space.mirror, entry) || !path_real(arena, entry);
}

/* The size of the start of `text` that leads into the project, by links too; or 0. */
static size_t way_in(const Isolation *self, Arena *arena, const char *text, const char **real)
{
    for (size_t size = 1; text[size - 1]; size++) {
        if (is_part_of_name(text[size]))
            continue;
        *real = path_real(arena, text_slice(arena, text, size));
        if (*real && path_contains(self->space.root, *real))
            return size;
        if (!*real && text[size] == '/')
            break;
    }
    return 0;
}

const char *isolation_relocate(const Isolation *self, Arena *arena, const char *text)
{
    Buffer out = {.arena = arena};
    const char *real = NULL;

    if (self->level == ISOLATION_OVERLAY)
        return text;
    for (const char *at = text; *at;) {
        bool starts = *at == '/' && (at == text || !is_part_of_name(at[-1]));
        size_t size = starts ? way_in(self, arena, at, &real) : 0;
        if (size && is_in_copy(self, arena, text_format(arena, "%s%s", real, at + size))) {
            buffer_puts(&out, mirror_tree_path(&self->space.mirror, arena, real));
            at += size;
        } else {
            buffer_add(&out, at++, 1);
        }
    }
    return buffer_text(&out);
}
