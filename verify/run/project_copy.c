#include "verify/run/project_copy.h"

#include "base/files.h"
#include "base/process.h"
#include "rewrite/source/walk.h"
#include "verify/scratch.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

static const double MOST_BYTES = 8e9, COST_OF_AN_ENTRY = 4096;
/* Beyond these, links are used where they may be. */
static const double LARGEST_COPY = 16e6, COPY_BUDGET = 256e6;
enum { MOST_NEIGHBOURS = 100 };

typedef enum { ENTRY_FOLDER, ENTRY_COPY, ENTRY_LINK, ENTRY_TEXT } EntryKind;

typedef struct ProjectCopyEntry {
    EntryKind kind;
    const char *path;
    const char *source; /* the file to copy, the link's target, or the text */
} Entry;

/* One of the project's top entries, or something outside it: what --share would name. */
typedef struct {
    const char *path;
    double bytes;
} Branch;

typedef struct {
    const char *path, *source;
    Branch *branch; /* NULL for the project itself */
    bool in_environment;
} Item;

typedef struct {
    ProjectCopy *copy;
    const Workspace *space;
    Arena *arena;
    Vec(Item) pending;
    Map planned;        /* by path */
    StringList parents; /* folders that are there only for the sake of something in them */
    double bytes, limit;
    const Branch *largest;
} Planner;

static void add(Planner *self, EntryKind kind, const char *path, const char *source)
{
    map_put(self->arena, &self->planned, path, self);
    vec_push(self->arena, &self->copy->entries, (Entry){kind, path, source});
}

static const char *in_mirror(const Planner *self, const char *real)
{
    return mirror_tree_path(&self->space->mirror, self->arena, real);
}

static void add_parent(Planner *self, const char *folder)
{
    if (list_contains(self->parents, folder) || path_contains(self->space->root, folder))
        return;
    vec_push(self->arena, &self->parents, folder);
    add_parent(self, path_folder(self->arena, folder));
}

/* For a real path outside the project. What holds the project is never copied whole. */
static void want(Planner *self, const char *real)
{
    const Workspace *space = self->space;

    if (path_contains(space->root, real) || path_contains(real, space->root))
        return;
    add_parent(self, path_folder(self->arena, real));
    vec_push(
        self->arena, &self->pending,
        (Item){real, real, arena_copy(self->arena, &(Branch){real, 0}, sizeof(Branch)), false});
}

static bool holds_wanted(const Planner *self, const char *folder)
{
    vec_each(path, self->space->wanted)
        if (path_contains(folder, *path))
            return true;
    return false;
}

/* A program that needs step_001.nc will need step_002.nc. */
static bool is_like_wanted(const Planner *self, const char *file)
{
    vec_each(path, self->space->wanted)
        if (text_equal(path_folder(self->arena, *path), path_folder(self->arena, file)) &&
            text_equal(strrchr(path_name(*path), '.'), strrchr(path_name(file), '.')))
            return true;
    return false;
}

static void count(Planner *self, const Item *item, double bytes)
{
    self->bytes += bytes;
    if (!item->branch)
        return;
    item->branch->bytes += bytes;
    if (!self->largest || item->branch->bytes > self->largest->bytes)
        self->largest = item->branch;
}

static void plan_file(Planner *self, const Item *item, const struct stat *status)
{
    double bytes = (double)status->st_blocks * 512 + COST_OF_AN_ENTRY;
    bool fits = bytes <= LARGEST_COPY && self->bytes + bytes <= fmin(COPY_BUDGET, self->limit);
    bool is_needed = text_ends_with(item->path, ".py") || holds_wanted(self, item->source) ||
                     (is_like_wanted(self, item->source) && self->bytes + bytes < self->limit / 2);

    if (self->copy->may_link && !fits && !is_needed) {
        add(self, ENTRY_LINK, item->path, item->source);
        return;
    }
    count(self, item, bytes);
    add(self, ENTRY_COPY, item->path, item->source);
}

/* It leads to the private form of what it led to. */
static void plan_link(Planner *self, const Item *item)
{
    Arena *arena = self->arena;
    const char *folder = self->copy->folder, *text = link_target(arena, item->source);
    const char *target = path_real(arena, item->source);

    if (!target) {
        add(self, ENTRY_LINK, item->path, *text == '/' ? in_mirror(self, text) : text);
    } else if (path_contains(folder, target)) {
        add(self, ENTRY_LINK, item->path,
            text_format(arena, "%s%s", in_mirror(self, self->space->root),
                        target + strlen(folder)));
    } else if (item->in_environment && text_starts_with(path_name(target), "python")) {
        /* An interpreter finds its library from where it really is. */
        add(self, ENTRY_LINK, item->path, target);
    } else {
        add(self, ENTRY_LINK, item->path, in_mirror(self, target));
        want(self, target);
    }
}

static bool is_in_git_folder(const Planner *self, const Item *item, const char *names)
{
    const char *parent = path_folder(self->arena, item->source);

    return text_among(path_name(item->source), names) &&
           access(path_join(self->arena, parent, "HEAD"), F_OK) == 0 &&
           access(path_join(self->arena, parent, "refs"), F_OK) == 0;
}

static void plan_contents(Planner *self, const Item *item, bool in_environment)
{
    Arena *arena = self->arena;
    StringList names = folder_names(arena, item->source);

    count(self, item, COST_OF_AN_ENTRY);
    add(self, ENTRY_FOLDER, item->path, NULL);
    vec_each(name, names) {
        const char *source = path_join(arena, item->source, *name);
        Branch *branch =
            item->branch ? item->branch : arena_copy(arena, &(Branch){source, 0}, sizeof(Branch));
        vec_push(arena, &self->pending,
                 (Item){path_join(arena, item->path, *name), source, branch, in_environment});
    }
}

static void plan_folder(Planner *self, const Item *item)
{
    const ProjectCopy *copy = self->copy;
    bool is_environment = item->branch && folder_is_environment(self->arena, item->source);
    bool is_needed = !item->branch || holds_wanted(self, item->source);

    if (text_equal(item->source, self->space->scratch) || is_in_git_folder(self, item, "lfs") ||
        (text_equal(path_name(item->source), "__pycache__") && !item->in_environment))
        return;
    /* Git reads the objects where they are, and writes new ones here. */
    if (is_in_git_folder(self, item, "objects"))
        add(self, ENTRY_TEXT, path_join(self->arena, item->path, "info/alternates"), item->source);
    else if (copy->may_link && !is_needed && (is_environment || self->bytes > COPY_BUDGET))
        add(self, ENTRY_LINK, item->path, item->source);
    else if (!is_environment || is_needed || copy->needs_environments)
        plan_contents(self, item, item->in_environment || is_environment);
}

static void plan_item(Planner *self, Item item)
{
    const Workspace *space = self->space;
    bool is_shared = !path_contains(self->copy->folder, item.source)
                         ? folder_holding(space->sharing.paths, item.source) != NULL
                         : list_contains(space->sharing.paths, item.source);
    struct stat status;

    if (map_get(&self->planned, item.path) || lstat(item.source, &status) != 0)
        return;
    if (S_ISLNK(status.st_mode))
        plan_link(self, &item);
    else if (is_shared || (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode)))
        add(self, ENTRY_LINK, item.path, item.source);
    else if (S_ISDIR(status.st_mode))
        plan_folder(self, &item);
    else
        plan_file(self, &item, &status);
}

/* The git folder may be elsewhere, as that of a linked work tree is. */
static void plan_git(Planner *self)
{
    const Workspace *space = self->space;

    if (!space->git_top || !text_equal(self->copy->folder, space->root))
        return;
    const char *usual = path_join(self->arena, space->git_top, ".git");
    if (!text_equal(usual, space->git_folder))
        add(self, ENTRY_TEXT, usual,
            text_format(self->arena, "gitdir: %s\n", in_mirror(self, space->git_folder)));
    want(self, space->git_common);
    want(self, space->git_folder);
}

static void plan_wanted(Planner *self, const char *path)
{
    const char *folder = path_folder(self->arena, path);
    StringList names = folder_names(self->arena, folder);

    add_parent(self, folder);
    want(self, path);
    for (size_t i = 0; i < names.count && i < 1000; i++) {
        const char *other = path_join(self->arena, folder, names.items[i]);
        struct stat status;
        if (is_like_wanted(self, other) && stat(other, &status) == 0 && S_ISREG(status.st_mode) &&
            (double)status.st_size <= LARGEST_COPY)
            want(self, other);
    }
}

/* `shutil.rmtree("../out")` refuses a link, so the project's neighbours are folders of links. */
static void add_neighbours(Planner *self)
{
    const char *parent = path_folder(self->arena, self->space->root);
    StringList names = folder_names(self->arena, parent);
    struct stat status;

    for (size_t i = 0; names.count <= MOST_NEIGHBOURS && i < names.count; i++) {
        const char *path = path_join(self->arena, parent, names.items[i]);
        if (!map_get(&self->planned, path) && lstat(path, &status) == 0 &&
            S_ISDIR(status.st_mode) && status.st_uid == geteuid() && status.st_size < 32 << 10 &&
            !path_contains(path, self->space->scratch) &&
            !folder_is_environment(self->arena, path) &&
            !folder_holding(self->space->sharing.paths, path))
            add_parent(self, path);
    }
}

/* So that relative paths which lead out of the project still work. */
static void plan_surroundings(Planner *self)
{
    if (self->copy->may_link)
        add_neighbours(self);
    vec_each(folder, self->parents)
        if (!map_get(&self->planned, *folder))
            add(self, ENTRY_FOLDER, *folder, NULL);
    vec_each(folder, self->parents) {
        StringList names =
            self->copy->may_link ? folder_names(self->arena, *folder) : (StringList){0};
        vec_each(name, names) {
            const char *path = path_join(self->arena, *folder, *name);
            if (!map_get(&self->planned, path))
                add(self, ENTRY_LINK, path, path);
        }
    }
}

static bool fail_too_large(const Planner *self, Error *error)
{
    const char *path = self->largest ? self->largest->path : self->copy->folder;

    return fail(error,
                "%s is too large to copy: a run's copy may take %.3g GB, or half of what is free "
                "under TMPDIR. Nothing was run, since here only a copy keeps the RUN from your "
                "files. `--share %s` accepts the risk: the RUN then uses it in place, and what it "
                "writes there is real",
                path, MOST_BYTES / 1e9, path);
}

bool project_copy_plan(ProjectCopy *self, const Workspace *space, Error *error)
{
    Arena *arena = space->mirror.arena;
    Planner planner = {.copy = self,
                       .space = space,
                       .arena = arena,
                       .limit = fmin(MOST_BYTES, scratch_free_bytes(space->scratch) / 2)};

    vec_push(arena, &planner.pending, (Item){space->root, self->folder, NULL, false});
    add_parent(&planner, path_folder(arena, space->root));
    add_parent(&planner, space->cwd);
    add_parent(&planner, space->sharing.cache_home);
    plan_git(&planner);
    vec_each(path, space->sharing.paths)
        if (!self->may_link)
            want(&planner, *path);
    vec_each(path, space->wanted)
        plan_wanted(&planner, *path);
    /* Breadth first, so that the budget goes to what is near the top. */
    for (size_t i = 0; i < planner.pending.count && !interrupt_pending(); i++) {
        plan_item(&planner, planner.pending.items[i]);
        if (planner.bytes > planner.limit)
            return fail_too_large(&planner, error);
    }
    plan_surroundings(&planner);
    return true;
}

static bool restore_entry(MirrorTree *mirror, const Entry *entry, Error *error)
{
    if (entry->kind == ENTRY_FOLDER)
        return mirror_tree_add_folder(mirror, entry->path, error);
    if (mirror_tree_has(mirror, entry->path))
        return true;
    if (entry->kind == ENTRY_TEXT)
        return mirror_tree_add_file(mirror, entry->path, bytes_of(entry->source), false, error);
    return entry->kind == ENTRY_COPY
               ? mirror_tree_add_copy(mirror, entry->path, entry->source, error)
               : mirror_tree_add_link(mirror, entry->path, entry->source, error);
}

bool project_copy_restore(const ProjectCopy *self, Workspace *space, Error *error)
{
    bool restored = true;

    space->mirror.lasting = true;
    vec_each(entry, self->entries)
        restored = restored && restore_entry(&space->mirror, entry, error);
    space->mirror.lasting = false;
    return restored;
}
