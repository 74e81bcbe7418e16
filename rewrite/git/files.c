/* How the files of the work tree stand against HEAD. Contents are compared, not timestamps, so
 * the answers hold where libgit2 cannot read the index. */
#include "base/files.h"
#include "rewrite/git/internal.h"

git_filemode_t repository_committed_entry(const Repository *self, const char *path, git_oid *id)
{
    git_tree_entry *entry = NULL;

    if (!self->tree || git_tree_entry_bypath(&entry, self->tree, path) != 0)
        return GIT_FILEMODE_UNREADABLE;
    git_filemode_t mode = git_tree_entry_filemode(entry);
    *id = *git_tree_entry_id(entry);
    git_tree_entry_free(entry);
    return mode;
}

static bool is_regular(git_filemode_t mode)
{
    return mode == GIT_FILEMODE_BLOB || mode == GIT_FILEMODE_BLOB_EXECUTABLE;
}

static bool is_indexed(const Repository *self, const char *path)
{
    return self->index && git_index_find(NULL, self->index, path) == 0;
}

bool repository_ignores(Repository *self, const char *path, bool is_folder)
{
    const char *pattern = is_folder ? text_format(self->arena, "%s/", path) : path;
    int ignored = 0;
    git_oid id;

    /* The index comes first, since libgit2 looks for ignore files anew at each question. */
    if (!self->git || is_indexed(self, path) ||
        (is_folder && self->index && git_index_find_prefix(NULL, self->index, pattern) == 0))
        return false;
    return git_ignore_path_is_ignored(&ignored, self->git, pattern) == 0 && ignored &&
           repository_committed_entry(self, path, &id) == GIT_FILEMODE_UNREADABLE;
}

static bool is_in_submodule(Repository *self, const char *path)
{
    git_oid id;

    while (!text_equal(path = path_folder(self->arena, path), "."))
        if (repository_committed_entry(self, path, &id) == GIT_FILEMODE_COMMIT)
            return true;
    return false;
}

static bool has_attribute(const Repository *self, const char *path, const char *name)
{
    const char *value = NULL;

    return git_attr_get(&value, self->git, 0, path, name) == 0 && GIT_ATTR_HAS_VALUE(value);
}

bool repository_filters(const Repository *self, const char *path)
{
    return has_attribute(self, path, "filter") ||
           has_attribute(self, path, "working-tree-encoding");
}

static bool hashes_to(Bytes content, const git_oid *id)
{
    git_oid found;

    return git_odb_hash(&found, content.data, content.size, GIT_OBJECT_BLOB) == 0 &&
           git_oid_equal(&found, id);
}

Bytes libgit2_take(Arena *arena, git_buf *buffer)
{
    Bytes bytes = {text_slice(arena, buffer->ptr, buffer->size), buffer->size};

    git_buf_dispose(buffer);
    return bytes;
}

/* Line endings and $Id$, which are the filters that libgit2 has. */
static bool filter_for_storage(Repository *self, const char *path, Bytes content, Bytes *out)
{
    git_filter_list *filters = NULL;
    git_buf filtered = {0};

    *out = content;
    if (git_filter_list_load(&filters, self->git, NULL, path, GIT_FILTER_TO_ODB,
                             GIT_FILTER_ALLOW_UNSAFE) != 0)
        return false;
    if (!filters)
        return true;
    int status = git_filter_list_apply_to_buffer(&filtered, filters, content.data, content.size);
    git_filter_list_free(filters);
    *out = libgit2_take(self->arena, &filtered);
    return status == 0;
}

static bool is_staged(const Repository *self, const char *path, git_filemode_t mode,
                      const git_oid *id)
{
    if (!self->index)
        return false;
    const git_index_entry *entry = git_index_get_bypath(self->index, path, 0);
    return !entry || entry->mode != (uint32_t)mode || !git_oid_equal(&entry->id, id);
}

FileState repository_file_state(Repository *self, const char *path, Bytes content)
{
    git_oid id;
    git_filemode_t mode = repository_committed_entry(self, path, &id);
    Bytes stored;

    if (!is_regular(mode)) {
        if (is_in_submodule(self, path))
            return FILE_IN_SUBMODULE;
        return is_indexed(self, path) ? FILE_STAGED : FILE_UNTRACKED;
    }
    if (hashes_to(content, &id) ||
        (filter_for_storage(self, path, content, &stored) && hashes_to(stored, &id)))
        return is_staged(self, path, mode, &id) ? FILE_STAGED : FILE_COMMITTED;
    return repository_filters(self, path) ? FILE_FILTERED : FILE_MODIFIED;
}

static bool committed_blob(const Repository *self, const char *path, git_blob **out)
{
    git_oid id;

    return is_regular(repository_committed_entry(self, path, &id)) &&
           git_blob_lookup(out, self->git, &id) == 0;
}

bool repository_stored_form(Repository *self, const char *path, Bytes content, Bytes *out)
{
    git_blob *blob = NULL;
    Bytes refiltered;

    if (!committed_blob(self, path, &blob))
        return false;
    Bytes stored = {git_blob_rawcontent(blob), (size_t)git_blob_rawsize(blob)};
    bool done = filter_for_storage(self, path, stored, &refiltered);
    /* A file committed with CRLF before the repository began to convert it keeps its endings:
     * converting them now would touch every line. */
    *out = content;
    if (done && bytes_equal(stored, refiltered))
        done = filter_for_storage(self, path, content, out);
    git_blob_free(blob);
    return done;
}

bool repository_committed_content(Repository *self, const char *path, Bytes *out, Error *error)
{
    git_blob *blob = NULL;
    git_buf content = {0};
    bool done =
        committed_blob(self, path, &blob) && git_blob_filter(&content, blob, path, NULL) == 0;

    if (!done)
        error_set(error, "cannot read %s from HEAD: %s", path, libgit2_failure());
    *out = libgit2_take(self->arena, &content);
    git_blob_free(blob);
    return done;
}

typedef struct {
    Arena *arena;
    const char *suffix;
    StringList paths;
} Listing;

static int list_entry(const char *folder, const git_tree_entry *entry, void *data)
{
    Listing *listing = data;
    const char *name = git_tree_entry_name(entry);

    if (is_regular(git_tree_entry_filemode(entry)) && text_ends_with(name, listing->suffix))
        vec_push(listing->arena, &listing->paths, path_join(listing->arena, folder, name));
    return 0;
}

StringList repository_committed_paths(Repository *self, const char *suffix)
{
    Listing listing = {.arena = self->arena, .suffix = suffix};

    /* A partial clone may lack some trees; their files are not in the work tree either. */
    if (self->tree)
        (void)git_tree_walk(self->tree, GIT_TREEWALK_PRE, list_entry, &listing);
    return listing.paths;
}
