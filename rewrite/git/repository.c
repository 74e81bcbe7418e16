#include "base/files.h"
#include "base/shell.h"
#include "rewrite/git/internal.h"

#include <git2/sys/repository.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *libgit2_failure(void)
{
    const git_error *last = git_error_last();

    return last && last->message ? last->message : "libgit2 gave no reason";
}

/* None of these changes how objects and branches are stored, but older releases refuse them. */
static void allow_harmless_extensions(void)
{
    static const char *names[] = {"worktreeconfig", "partialclone", "preciousobjects",
                                  "relativeworktrees"};

    (void)git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, names, COUNT_OF(names));
}

static bool load_head(Repository *self)
{
    git_reference *head = NULL;
    int status = git_repository_head(&head, self->git);

    if (status != 0)
        return status == GIT_EUNBORNBRANCH;
    if (git_reference_is_branch(head))
        self->branch = text_copy(self->arena, git_reference_shorthand(head));
    bool loaded = git_commit_lookup(&self->head, self->git, git_reference_target(head)) == 0 &&
                  git_commit_tree(&self->tree, self->head) == 0;
    git_reference_free(head);
    return loaded;
}

/* libgit2 consults the index for attributes and line endings, so where it cannot read the real
 * one, it gets HEAD's tree in memory instead. */
static bool load_index(Repository *self)
{
    git_index *substitute = NULL;

    if (git_repository_index(&self->index, self->git) == 0)
        return true;
    self->index = NULL;
    bool loaded = git_index_new(&substitute) == 0 &&
                  (!self->tree || git_index_read_tree(substitute, self->tree) == 0) &&
                  git_repository_set_index(self->git, substitute) == 0;
    git_index_free(substitute);
    return loaded;
}

static void release(Repository *self)
{
    git_index_free(self->index);
    git_tree_free(self->tree);
    git_commit_free(self->head);
    git_config_free(self->config);
    git_repository_free(self->git);
    *self = (Repository){.arena = self->arena, .root = self->root, .problem = self->problem};
}

/* Git's words as a clause: without "fatal: ", and on one line. */
static const char *as_clause(Arena *arena, const char *said)
{
    const char *fatal = strstr(said, "fatal: ");
    StringList words = {0};

    text_split(arena, fatal ? fatal + strlen("fatal: ") : said, " \t\n", &words);
    return text_join(arena, words, " ");
}

static const char *explain_refusal(const Repository *self, const char *cause)
{
    Arena *arena = self->arena;
    const char *mend = strstr(cause, "git config --global --add safe.directory");

    if (mend)
        return text_format(
            arena, "it belongs to another user, so git refuses it. If you trust them, run `%.*s`",
            (int)strcspn(mend, "\n"), mend);
    if (strstr(cause, "not owned by") || strstr(cause, "'safe.directory'"))
        return text_format(arena,
                           "it belongs to another user. If you trust them, install git and run "
                           "`git config --global --add safe.directory %s`",
                           shell_quote(arena, self->root));
    if (strstr(cause, "unknown repository extension") && !strstr(cause, "refstorage"))
        return text_format(arena, "it needs a newer git than the one on PATH (%s)",
                           as_clause(arena, cause));
    if (strstr(cause, "refstorage"))
        return "it keeps its branches in the reftable format, which libgit2 cannot read";
    if (strstr(cause, "objectformat") || strstr(cause, "sha256"))
        return "it names its objects by SHA-256, which libgit2 cannot read";
    return as_clause(arena, cause);
}

const char *repository_find_top(Arena *arena, const char *folder)
{
    while (access(path_join(arena, folder, ".git"), F_OK) != 0) {
        if (text_equal(folder, "/"))
            return NULL;
        folder = path_folder(arena, folder);
    }
    return folder;
}

Repository *repository_open(Arena *arena, const char *folder)
{
    Repository *self = arena_one(arena, Repository);

    self->arena = arena;
    /* Starting libgit2 reads all of the system's TLS certificates. */
    if (!getenv("GIT_DIR") && !repository_find_top(arena, folder))
        return NULL;
    const char *start = getenv("GIT_DIR") ? NULL : folder;
    GitAnswer git = settings_ask_git(arena, start);
    git_libgit2_init();
    allow_harmless_extensions();
    (void)git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, !git.accepts && !git.refusal);
    int status = git_repository_open_ext(&self->git, start, GIT_REPOSITORY_OPEN_FROM_ENV, NULL);
    if (status == 0 && git_repository_workdir(self->git))
        self->root = path_real(arena, git_repository_workdir(self->git));
    else if (status != 0 &&
             (status != GIT_ENOTFOUND || strstr(libgit2_failure(), "'safe.directory'")))
        self->root = repository_find_top(arena, folder);
    if (!self->root) {
        repository_close(self);
        return NULL;
    }
    if (status != 0 || git.refusal || !repository_load_settings(self, &git) || !load_head(self) ||
        !load_index(self)) {
        self->problem = explain_refusal(self, git.refusal ? git.refusal : libgit2_failure());
        release(self);
    }
    return self;
}

void repository_close(Repository *self)
{
    if (!self)
        return;
    release(self);
    git_libgit2_shutdown();
}

const char *repository_root(const Repository *self)
{
    return self->root;
}

const char *repository_problem(const Repository *self)
{
    return self->problem;
}

const char *repository_folder(const Repository *self, bool common)
{
    const char *folder = (common ? git_repository_commondir : git_repository_path)(self->git);
    const char *real = path_real(self->arena, folder);

    return real ? real : text_copy(self->arena, folder);
}

bool repository_write_trusting_index(const Repository *self, const char *path)
{
    git_index *source = NULL, *copy = NULL;
    /* For a split or sparse index this gives load_index's substitute. */
    bool written =
        git_repository_index(&source, self->git) == 0 && git_index_open(&copy, path) == 0;

    for (size_t i = 0; written && i < git_index_entrycount(source); i++) {
        git_index_entry entry = *git_index_get_byindex(source, i);
        entry.flags |= GIT_INDEX_ENTRY_VALID;
        written = git_index_add(copy, &entry) == 0;
    }
    written = written && git_index_write(copy) == 0;
    git_index_free(copy);
    git_index_free(source);
    return written;
}
