#include "cli/reports/rewrite/likely_run.h"

#include "base/files.h"
#include "base/string_set.h"
#include "rewrite/analysis/project.h"

#include <stdlib.h>
#include <unistd.h>

/* Each costs a parse, or a search of the project. */
enum { MOST_TRIED = 24 };

static bool needs_more_than_its_name(const SourceFile *file)
{
    static const char *const SIGNS[] = {"argv",        "argparse",     "optparse", "import click",
                                        "import fire", "import typer", "input(",   "stdin",
                                        "setuptools",  "distutils",    "from ."};

    for (size_t i = 0; i < COUNT_OF(SIGNS); i++)
        if (bytes_find(file->text, file->text.data, SIGNS[i]))
            return true;
    return false;
}

static bool is_program(const Job *job, const SourceFile *file)
{
    Error unparsable;

    if (file->problem || file->foreign || file->is_new || is_test_file(file->path) ||
        needs_more_than_its_name(file) || !job_starts_from(job, file))
        return false;
    if (file->notebook)
        return file->requested;
    Arena *arena = arena_new();
    Module *module =
        module_parse(arena, (SourceText){file->path, file->text}, &job->context, &unparsable);
    bool works = module && works_when_run(module) && !is_in_package(module);
    arena_free(arena);
    return works;
}

/* Python looks for imports beside the script, so only there is the file sure to be found. */
static bool imports(Arena *arena, const SourceFile *script, const SourceFile *file)
{
    static const char *const FORMS[] = {"import", "from"};
    size_t folder = (size_t)(path_name(script->path) - script->path);

    if (script == file || script->problem || strncmp(script->path, file->path, folder) != 0)
        return false;
    const char *name = file->path + folder;
    int size = (int)strcspn(name, "/.");
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        const char *words = text_format(arena, "%s %.*s", FORMS[i], size, name);
        for (const char *at = script->text.data; (at = bytes_find(script->text, at, words)); at++)
            if (strchr(" .,\r\n", at[strlen(words)]))
                return true;
    }
    return false;
}

const SourceFile *program_for(const Job *job, SourceFileList files)
{
    size_t tried = 0;

    vec_each(file, files)
        if (is_program(job, *file))
            return *file;
    vec_each(file, files)
        vec_each(script, job->project.files)
            if (tried < MOST_TRIED && imports(job->arena, *script, *file)) {
                tried++;
                if (is_program(job, *script))
                    return *script;
            }
    return NULL;
}

const SourceFile *likely_program(const Report *report)
{
    const EntryList lists[] = {report->rewritten, report->declined};
    SourceFileList files = {0};
    StringSet seen = {0};

    for (size_t i = 0; i < COUNT_OF(lists) && !files.count; i++)
        vec_each(entry, lists[i])
            if (files.count < MOST_TRIED && !set_has(&seen, entry->file->path)) {
                set_add(report->arena, &seen, entry->file->path);
                vec_push(report->arena, &files, entry->file);
            }
    return program_for(report->job, files);
}

const char *likely_python(Arena *arena, const Options *options)
{
    const char *path = getenv("PATH");
    StringList folders = {0};

    if (!text_equal(options->run.python, "python3"))
        return shell_quote(arena, options->run.python);
    text_split(arena, path ? path : "", ":", &folders);
    vec_each(folder, folders)
        if (access(path_join(arena, *folder, "python"), X_OK) == 0)
            return "python";
    return "python3";
}
