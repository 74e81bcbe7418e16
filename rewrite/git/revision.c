#include "rewrite/git/revision.h"

#include "base/files.h"
#include "base/shell.h"
#include "rewrite/git/internal.h"

#include <unistd.h>

/* The caller frees it. */
static git_object *object_of(const Repository *repository, const char *name, git_object_t type)
{
    git_object *found = NULL, *peeled = NULL;

    if (repository->git && git_revparse_single(&found, repository->git, name) == 0)
        (void)git_object_peel(&peeled, found, type);
    git_object_free(found);
    return peeled;
}

const char *revision_find(const Repository *repository, const char *name)
{
    git_object *commit = object_of(repository, name, GIT_OBJECT_COMMIT);

    if (!commit)
        return NULL;
    const char *id =
        text_format(repository->arena, "%.12s", git_oid_tostr_s(git_object_id(commit)));
    git_object_free(commit);
    return id;
}

static bool read_blob(Repository *repository, const git_diff_file *file, Bytes *out)
{
    git_blob *blob = NULL;
    git_buf content = {0};
    bool done = git_blob_lookup(&blob, repository->git, &file->id) == 0 &&
                git_blob_filter(&content, blob, file->path, NULL) == 0;

    *out = libgit2_take(repository->arena, &content);
    git_blob_free(blob);
    return done;
}

static bool is_as_in_head(const Repository *repository, const git_diff_file *file)
{
    git_oid id;

    return repository_committed_entry(repository, file->path, &id) != GIT_FILEMODE_UNREADABLE &&
           git_oid_equal(&id, &file->id);
}

/* A partial clone lacks what was never checked out. If that has not changed, no side needs it. */
static bool check_never_fetched(const Repository *repository, const char *name,
                                const git_diff_file *file, Error *error)
{
    const char *cause = text_copy(repository->arena, libgit2_failure());

    if (is_as_in_head(repository, file) &&
        access(path_join(repository->arena, repository->root, file->path), F_OK) != 0)
        return true;
    return fail(error,
                "cannot read %s from %s: %s. In a partial clone, `git diff --stat %s HEAD` fetches "
                "what is missing",
                file->path, name, cause, shell_quote(repository->arena, name));
}

/* Submodules and LFS files are not in the object store, so only the checked-out ones can be had. */
static bool check_same_as_head(const Repository *repository, const char *name,
                               const git_diff_file *file, Error *error)
{
    return is_as_in_head(repository, file) ||
           fail(error,
                "%s has another version of %s, which is a submodule or is stored through a filter "
                "such as LFS: check it out with `git worktree add`, and compare the folders",
                name, file->path);
}

static bool add_file(Repository *repository, const char *name, const git_diff_delta *delta,
                     RevisionFileList *out, Error *error)
{
    const git_diff_file *file = &delta->old_file;
    RevisionFile entry = {.path = text_copy(repository->arena, file->path),
                          .executable = file->mode == GIT_FILEMODE_BLOB_EXECUTABLE,
                          .link = file->mode == GIT_FILEMODE_LINK,
                          .untracked = delta->status == GIT_DELTA_UNTRACKED};

    if (file->flags & GIT_DIFF_FLAG_EXISTS) {
        if (file->mode == GIT_FILEMODE_COMMIT || repository_filters(repository, file->path))
            return check_same_as_head(repository, name, file, error);
        if (!read_blob(repository, file, &entry.content))
            return check_never_fetched(repository, name, file, error);
    }
    vec_push(repository->arena, out, entry);
    return true;
}

bool revision_differences(Repository *repository, const char *name, RevisionFileList *out,
                          Error *error)
{
    git_tree *tree = (git_tree *)object_of(repository, name, GIT_OBJECT_TREE);
    git_diff_options options;
    git_diff *diff = NULL;

    (void)git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags =
        GIT_DIFF_INCLUDE_TYPECHANGE | GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS;
    options.ignore_submodules = GIT_SUBMODULE_IGNORE_DIRTY;
    *out = (RevisionFileList){0};
    bool done = (tree && git_diff_tree_to_workdir_with_index(&diff, repository->git, tree,
                                                             &options) == 0) ||
                fail(error, "cannot read the revision %s: %s", name, libgit2_failure());
    for (size_t i = 0; done && i < git_diff_num_deltas(diff); i++)
        done = add_file(repository, name, git_diff_get_delta(diff, i), out, error);
    git_diff_free(diff);
    git_tree_free(tree);
    return done;
}
