#include "driver/job.h"

#include "base/files.h"
#include "rewrite/analysis/backend_imports.h"
#include "rewrite/git/branch.h"
#include "rewrite/source/store.h"

#include <string.h>
#include <unistd.h>

static const char *const UNCOMMITTED_REASONS[] = {
    [FILE_MODIFIED] = "has uncommitted changes",
    [FILE_STAGED] = "has staged changes",
    [FILE_UNTRACKED] = "is not tracked by git",
    [FILE_IN_SUBMODULE] = "belongs to a submodule, so run numlift there",
    [FILE_FILTERED] = "is stored through a git filter, such as LFS, that numlift cannot run",
};

const FileSettings *job_file_settings(const Job *self, const SourceFile *file)
{
    const FileSettings *own = map_get(&self->file_settings, file->absolute);

    return own ? own : &self->settings->defaults;
}

bool job_commits(const Job *self)
{
    return self->settings->goal == GOAL_BRANCH;
}

bool job_starts_from(const Job *self, const SourceFile *file)
{
    return !job_commits(self) ||
           repository_file_state(self->project.repository, file->path, file->raw) == FILE_COMMITTED;
}

const char *job_relabel(const Job *self, Arena *arena, const SourceFile *file, const char *sentence)
{
    sentence = source_relabel(arena, file, sentence);
    if (sentence && strstr(sentence, ".ipynb:"))
        vec_each(other, self->project.files)
            if ((*other)->notebook)
                sentence = script_relabel(arena, (*other)->text,
                                          text_format(arena, "%s:", (*other)->path), sentence);
    return sentence;
}

void job_note(Job *self, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *note = text_vformat(self->arena, format, arguments);
    va_end(arguments);
    if (!list_contains(self->notes, note))
        vec_push(self->arena, &self->notes, note);
}

void job_note_each(Job *self, StringList notes)
{
    vec_each(note, notes)
        job_note(self, "%s", *note);
}

bool job_skip(Job *self, const SourceFile *file, SkipKind kind, const char *message, Error *error)
{
    if (file->named && kind != SKIP_UNCOMMITTED)
        return fail(error, "%s", message);
    vec_push(self->arena, &self->skips, (Skip){file, kind, text_copy(self->arena, message)});
    return true;
}

void job_forget_skipped(Job *self)
{
    size_t kept = 0;

    vec_each(file, self->files) {
        bool is_skipped = false;
        vec_each(skip, self->skips)
            is_skipped |= skip->file == *file;
        if (!is_skipped)
            self->files.items[kept++] = *file;
    }
    self->files.count = kept;
}

static bool skip_because(Job *self, const SourceFile *file, SkipKind kind, const char *reason,
                         Error *error)
{
    return job_skip(self, file, kind, text_format(self->arena, "%s %s", file->shown, reason),
                    error);
}

static void add_context(Job *self, const SourceFile *file)
{
    source_list_add(self->arena, &self->context, (SourceText){file->path, file->text});
}

/* The analysis gets both versions: the committed one goes on the branch, and the user will merge
 * that into the other. */
static bool restore_committed(Job *self, const char *path, Error *error)
{
    Bytes content;

    if (!repository_committed_content(self->project.repository, path, &content, error))
        return false;
    vec_push(self->arena, &self->base, (Replacement){.path = path, .content = content});
    add_context(self, project_other_version(&self->project, path, content));
    return true;
}

static bool restore_if_changed(Job *self, const char *path, const SourceFile *file, Error *error)
{
    Error unavailable;

    if (file) {
        FileState state = repository_file_state(self->project.repository, path, file->raw);
        return state != FILE_MODIFIED || restore_committed(self, path, error);
    }
    /* Deleted, or outside a sparse checkout, where a partial clone does not even hold it. */
    if (access(path_join(self->arena, self->project.root, path), F_OK) != 0)
        (void)restore_committed(self, path, &unavailable);
    return true;
}

static bool find_base(Job *self, Error *error)
{
    StringList committed = repository_committed_paths(self->project.repository, ".py");
    StringList notebooks = repository_committed_paths(self->project.repository, ".ipynb");
    Map on_disk = {0};

    vec_each(path, notebooks)
        vec_push(self->arena, &committed, *path);
    vec_each(file, self->project.files) {
        map_put(self->arena, &on_disk, (*file)->path, *file);
        if ((*file)->named && !source_is_outside(*file) && !text_ends_with((*file)->path, ".py") &&
            !path_is_notebook((*file)->path))
            vec_push(self->arena, &committed, (*file)->path);
    }
    vec_each(path, committed)
        if (!restore_if_changed(self, *path, map_get(&on_disk, *path), error))
            return false;
    return true;
}

static void note_base(Job *self)
{
    enum { MOST_NAMED = 5 };
    StringList names = {0};

    for (size_t i = 0; i < self->base.count && i < MOST_NAMED; i++)
        vec_push(self->arena, &names, self->base.items[i].path);
    if (self->base.count > MOST_NAMED)
        vec_push(self->arena, &names,
                 text_format(self->arena, "and %zu more", self->base.count - MOST_NAMED));
    if (names.count && self->files.count && self->run.kind != RUN_NONE)
        job_note(self, "the RUN used the committed version, not the work tree's, of %s",
                 text_join(self->arena, names, ", "));
}

static bool admit(Job *self, const SourceFile *file, Error *error)
{
    bool outside = source_is_outside(file);

    if (file->problem)
        return job_skip(self, file, SKIP_UNPARSABLE, file->problem, error);
    if (backend_target((SourceText){file->path, file->text}) != TARGET_NUMPY)
        return true;
    if (outside && job_commits(self))
        return skip_because(self, file, SKIP_OUTSIDE,
                            "is outside this repository: run numlift from its own folder", error);
    if (outside && self->run.kind != RUN_NONE)
        return skip_because(self, file, SKIP_OUTSIDE,
                            "is outside the project that a RUN copies: run numlift from a folder "
                            "that holds it",
                            error);
    if (job_commits(self)) {
        FileState state = repository_file_state(self->project.repository, file->path, file->raw);
        if (state != FILE_COMMITTED)
            return skip_because(self, file, SKIP_UNCOMMITTED, UNCOMMITTED_REASONS[state], error);
    }
    const char *obstacle =
        self->settings->goal == GOAL_IN_PLACE ? store_obstacle(self->arena, file) : NULL;
    if (obstacle)
        return skip_because(self, file, SKIP_UNWRITABLE, obstacle, error);
    vec_push(self->arena, &self->files, file);
    return true;
}

static bool find_module(Job *self, Error *error)
{
    const char *flag = self->run.kind == RUN_SCRIPT ? "--run" : "--call";
    size_t named = 0;

    if (self->run.kind != RUN_SCRIPT && self->run.kind != RUN_CALL)
        return true;
    vec_each(file, self->project.files) {
        if ((*file)->named) {
            self->run.module = (*file)->path;
            named++;
        }
    }
    return named == 1 ||
           fail(error,
                "%s needs exactly one file among the PATHs, as in `numlift %s sim.py "
                "%s%s`; folders may follow it",
                flag, self->settings->command, flag, self->run.kind == RUN_CALL ? " 'f(1)'" : "");
}

/* One cell that does not compile must not cost the others their rewrites. */
static bool compile_notebook_cells(Job *self, Error *error)
{
    NotebookList notebooks = {0};

    vec_each(file, self->project.files)
        if ((*file)->requested && (*file)->notebook)
            vec_push(self->arena, &notebooks, (*file)->notebook);
    /* Without a RUN, `check` needs no Python. */
    if ((self->settings->goal != GOAL_ASSESS || self->run.kind != RUN_NONE) &&
        !notebooks_vet(self->arena, self->run.python, notebooks, error))
        return false;
    vec_each(file, self->project.files) {
        if (!(*file)->requested || !(*file)->notebook)
            continue;
        (*file)->text = notebook_script(self->arena, (*file)->notebook);
        StringList notes = notebook_notes(self->arena, (*file)->notebook, (*file)->shown);
        vec_each(note, notes)
            vec_push(self->arena, &self->notes, *note);
    }
    return true;
}

static bool is_excluded(const SourceFile *file, const void *data)
{
    const FileLookup *lookup = data;

    return lookup->excludes(lookup->data, file->absolute);
}

static bool find_file_settings(Job *self, Error *error)
{
    const FileLookup *lookup = &self->settings->lookup;

    vec_each(file, self->project.files) {
        if (!(*file)->requested)
            continue;
        const FileSettings *own = lookup->settings_for(lookup->data, (*file)->absolute, error);
        if (!own)
            return false;
        map_put(self->arena, &self->file_settings, (*file)->absolute, (void *)own);
    }
    return true;
}

static bool open_project(Job *self, Error *error)
{
    const JobSettings *settings = self->settings;
    ProjectRequest request = {
        .paths = settings->paths,
        .excludes = is_excluded,
        .excludes_data = &settings->lookup,
        .excludes_named = settings->excludes_named,
        .nearby_is_enough = settings->goal == GOAL_ASSESS && self->run.kind == RUN_NONE,
        .input = settings->input,
    };

    if (settings->input.data)
        request.input_path = settings->input_name ? settings->input_name : "<stdin>";
    return project_open_with(self->arena, &request, &self->project, error) &&
           find_file_settings(self, error);
}

bool job_open(Arena *arena, const JobSettings *settings, Job *out, Error *error)
{
    *out = (Job){.arena = arena, .settings = settings, .run = settings->run};
    out->run.progress = settings->progress.running;
    if (!open_project(out, error) || !find_module(out, error))
        return false;
    out->notes = out->project.notes;
    if (!compile_notebook_cells(out, error))
        return false;
    vec_each(file, out->project.files)
        add_context(out, *file);
    if (job_commits(out) &&
        !(branch_check_start(out->project.repository, error) && find_base(out, error)))
        return false;
    vec_each(file, out->project.files)
        if ((*file)->requested && !admit(out, *file, error))
            return false;
    note_base(out);
    return true;
}

void job_close(Job *self)
{
    project_close(&self->project);
}
