#include "rewrite/git/branch.h"

#include "base/files.h"
#include "base/shell.h"
#include "rewrite/git/internal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ALTERNATIVES "use --in-place, or `numlift diff` for a patch"

bool branch_check_start(const Repository *repository, Error *error)
{
    if (!repository)
        return fail(error, "this folder is not in a git repository, so there is nowhere to put a "
                           "branch: " ALTERNATIVES);
    if (repository->problem)
        return fail(error, "cannot commit to the repository at %s: %s. Instead, " ALTERNATIVES,
                    repository->root, repository->problem);
    return repository->head || fail(error, "the repository has no commits yet, so a branch has "
                                           "nothing to start from: commit first, " ALTERNATIVES);
}

const char *branch_start_name(const Repository *repository)
{
    enum { SHORT_ID = 10 };

    if (repository->branch)
        return repository->branch;
    return text_slice(repository->arena, git_oid_tostr_s(git_commit_id(repository->head)),
                      SHORT_ID);
}

static bool lies_under(const char *inner, const char *outer)
{
    return text_starts_with(inner, outer) && inner[strlen(outer)] == '/';
}

static bool check_against(Arena *arena, const char *name, const char *existing, Error *error)
{
    if (text_equal(name, existing))
        return fail(error,
                    "the branch %s already exists, and numlift never overwrites one: name another "
                    "with --branch NAME, or delete it with `git branch -D %s`",
                    name, shell_quote(arena, name));
    if (lies_under(name, existing) || lies_under(existing, name))
        return fail(error,
                    "git cannot hold a branch %s beside the branch %s: name another with "
                    "--branch NAME",
                    name, existing);
    return true;
}

static bool check_name(const Repository *repository, const char *name, Error *error)
{
    static const char HEADS[] = "refs/heads/";
    git_strarray references = {0};
    int valid = 0;
    bool unused = true;

    if (git_branch_name_is_valid(&valid, name) != 0 || !valid || text_among(name, "HEAD @"))
        return fail(error, "`%s` is not a valid branch name: see `git help check-ref-format`",
                    name);
    if (git_reference_list(&references, repository->git) != 0)
        return fail(error, "cannot list the repository's branches: %s", libgit2_failure());
    for (size_t i = 0; unused && i < references.count; i++)
        if (text_starts_with(references.strings[i], HEADS))
            unused = check_against(repository->arena, name, references.strings[i] + strlen(HEADS),
                                   error);
    git_strarray_dispose(&references);
    return unused;
}

static bool fail_to_write(const Repository *repository, const char *cause, Error *error)
{
    const char *folder = repository_folder(repository, true);

    return fail(error,
                "%s. Work in a `git clone` of your own, or use `numlift diff` for a patch. Or the "
                "owner lets their group commit, with:\n"
                "  git config core.sharedRepository group\n"
                "  chmod -R g+rwX '%s'",
                cause, folder);
}

static bool check_folder(const Repository *repository, const char *folder, Error *error)
{
    Arena *arena = repository->arena;

    while (access(folder, F_OK) != 0 && errno == ENOENT)
        folder = path_folder(arena, folder);
    if (access(folder, W_OK) == 0)
        return true;
    bool is_forbidden = errno == EACCES;
    const char *cause = text_format(arena, "cannot write to %s: %s", folder, strerror(errno));
    return is_forbidden ? fail_to_write(repository, cause, error)
                        : fail(error, "%s. Use `numlift diff` for a patch", cause);
}

static bool check_storage(const Repository *repository, const char *name, Error *error)
{
    Arena *arena = repository->arena;
    const char *common = git_repository_commondir(repository->git);
    const char *reference = text_format(arena, "refs/heads/%s", name);
    const char *lock = text_format(arena, "%s%s.lock", common, reference);
    const char *const folders[] = {
        path_join(arena, common, "objects"), path_folder(arena, lock),
        path_folder(arena, text_format(arena, "%slogs/%s", common, reference))};

    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (!check_folder(repository, folders[i], error))
            return false;
    return access(lock, F_OK) != 0 ||
           fail(error, "another git process holds %s: wait for it, or remove the file if none runs",
                lock);
}

static bool check_identity(const Repository *repository, Role role, Error *error)
{
    git_signature *signature = NULL;
    bool found = identity_find(repository, role, &signature, error);

    git_signature_free(signature);
    return found;
}

bool branch_check(const Repository *repository, const char *name, Error *error)
{
    return check_name(repository, name, error) && check_storage(repository, name, error) &&
           check_identity(repository, ROLE_AUTHOR, error) &&
           check_identity(repository, ROLE_COMMITTER, error);
}

static const char *hooks_folder(const Repository *repository)
{
    Arena *arena = repository->arena;
    git_buf setting = {0};

    if (git_config_get_path(&setting, repository->config, "core.hookspath") != 0)
        return path_join(arena, git_repository_commondir(repository->git), "hooks");
    const char *folder = path_join(arena, repository->root, setting.ptr);
    git_buf_dispose(&setting);
    return folder;
}

StringList branch_caveats(const Repository *repository)
{
    static const char *const HOOKS[] = {"pre-commit", "prepare-commit-msg", "commit-msg",
                                        "post-commit"};
    Arena *arena = repository->arena;
    const char *folder = hooks_folder(repository);
    StringList caveats = {0};

    for (size_t i = 0; i < COUNT_OF(HOOKS); i++)
        if (access(path_join(arena, folder, HOOKS[i]), X_OK) == 0)
            vec_push(arena, &caveats,
                     text_format(arena, "the repository's %s hook was not run", HOOKS[i]));
    if (repository_is_on(repository, "commit.gpgsign"))
        vec_push(arena, &caveats,
                 text_format(arena,
                             "commit.gpgsign is set, but these commits are not signed: on the new "
                             "branch, `git rebase --force-rebase --gpg-sign %s` signs them",
                             shell_quote(arena, branch_start_name(repository))));
    return caveats;
}

static bool store_file(Repository *repository, const CommitFile *file, git_tree_update *out)
{
    git_tree_entry *entry = NULL;
    Bytes stored = file->content;
    bool is_new = git_tree_entry_bypath(&entry, repository->tree, file->path) != 0;
    *out =
        (git_tree_update){.action = GIT_TREE_UPDATE_UPSERT,
                          .filemode = is_new ? GIT_FILEMODE_BLOB : git_tree_entry_filemode(entry),
                          .path = file->path};
    git_tree_entry_free(entry);
    return (is_new || repository_stored_form(repository, file->path, file->content, &stored)) &&
           git_blob_create_from_buffer(&out->id, repository->git, stored.data, stored.size) == 0;
}

static bool store_tree(Repository *repository, const git_commit *parent, const Commit *commit,
                       git_tree **out)
{
    size_t count = commit->files.count;
    git_tree_update *updates = arena_array(repository->arena, git_tree_update, count);
    git_tree *before = NULL;
    git_oid id;

    for (size_t i = 0; i < count; i++)
        if (!store_file(repository, &commit->files.items[i], &updates[i]))
            return false;
    bool stored = git_commit_tree(&before, parent) == 0 &&
                  git_tree_create_updated(&id, repository->git, before, count, updates) == 0 &&
                  git_tree_lookup(out, repository->git, &id) == 0;
    git_tree_free(before);
    return stored;
}

/* Moves `tip` on to the new commit. */
static bool store_commit(Repository *repository, const git_signature *author,
                         const git_signature *committer, Commit *commit, git_oid *tip)
{
    git_commit *parent = NULL;
    git_tree *tree = NULL;
    bool stored = git_commit_lookup(&parent, repository->git, tip) == 0 &&
                  store_tree(repository, parent, commit, &tree) &&
                  git_commit_create_v(tip, repository->git, NULL, author, committer, NULL,
                                      commit->message, tree, 1, parent) == 0;

    commit->id = text_copy(repository->arena, git_oid_tostr_s(tip));
    git_tree_free(tree);
    git_commit_free(parent);
    return stored;
}

static bool fail_to_store(const Repository *repository, Error *error)
{
    const char *cause =
        text_format(repository->arena, "cannot store a commit: %s", libgit2_failure());

    return strstr(cause, strerror(EACCES)) ? fail_to_write(repository, cause, error)
                                           : fail(error, "%s", cause);
}

static bool store_commits(Repository *repository, CommitList commits, git_oid *tip, Error *error)
{
    git_signature *author = NULL, *committer = NULL;
    bool stored = identity_find(repository, ROLE_AUTHOR, &author, error) &&
                  identity_find(repository, ROLE_COMMITTER, &committer, error);

    for (size_t i = 0; stored && i < commits.count; i++)
        stored = store_commit(repository, author, committer, &commits.items[i], tip) ||
                 fail_to_store(repository, error);
    git_signature_free(author);
    git_signature_free(committer);
    return stored;
}

static bool create(Repository *repository, const char *name, CommitList commits, Error *error)
{
    git_oid tip = *git_commit_id(repository->head);
    git_reference *reference = NULL;

    if (!store_commits(repository, commits, &tip, error))
        return false;
    const char *full_name = text_format(repository->arena, "refs/heads/%s", name);
    if (git_reference_create(&reference, repository->git, full_name, &tip, false, "numlift fix"))
        return fail(error,
                    "cannot create the branch %s: %s. The commits are stored, and "
                    "`git branch NAME %s` gives them a branch",
                    name, libgit2_failure(), git_oid_tostr_s(&tip));
    git_reference_free(reference);
    return true;
}

/* libgit2 does not know core.sharedRepository, and leaves the modes of its files to the umask. */
bool branch_create(Repository *repository, const char *name, CommitList commits, Error *error)
{
    mode_t own = umask(S_IRWXG | S_IRWXO);

    (void)umask(repository_umask(repository, own));
    bool created = create(repository, name, commits, error);
    (void)umask(own);
    return created;
}
