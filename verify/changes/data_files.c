#include "verify/changes/data_files.h"

#include "base/files.h"
#include "verify/changes/canonical.h"
#include "verify/changes/dependencies.h"
#include "verify/changes/versions.h"

#include <fnmatch.h>

static const char PROSE_SUFFIXES[] = ".md .rst .tex .html .pdf";
/* C libraries open these, which the probe does not see. */
static const char OPAQUE_SUFFIXES[] = ".h5 .hdf5 .hdf .nc .nc4 .db .sqlite .parquet .so .py";

/* A string's last word as a shell pattern, in which each value that goes into it is a `*`. */
static const char *name_pattern(const Node *string)
{
    Buffer out = {.arena = arena_of(string)};

    for (const char *at = canonical_string(string); *at; at++) {
        if (*at == '{' || *at == '%') {
            at += strcspn(at, *at == '{' ? "}" : "sdifg");
            at -= !*at;
            buffer_puts(&out, "*");
        } else if (*at == '/' || *at == '\\') {
            out = (Buffer){.arena = out.arena};
        } else {
            buffer_add(&out, at, 1);
        }
    }
    return buffer_text(&out);
}

static bool names_file(const Node *string, const char *name)
{
    const char *pattern = name_pattern(string), *suffix = strrchr(name, '.');

    if (text_equal(pattern, name))
        return true;
    if (suffix && !text_equal(suffix, ".py") && text_ends_with(pattern, suffix) &&
        fnmatch(pattern, name, 0) == 0)
        return true;
    /* As in a command line. */
    return suffix && text_among(name, pattern);
}

static bool is_written_to(const Node *string)
{
    for (const Node *node = string; !node_is_statement(node); node = node->parent) {
        const char *callee = node->kind == N_CALL ? last_name(node->kids[0]) : "";
        const Node *mode =
            text_among(callee, "open File Dataset") ? call_argument(node, 1, "mode") : NULL;
        if (strstr(callee, "save") || text_starts_with(callee, "write") ||
            text_among(callee, "tofile to_csv to_netcdf to_pickle to_hdf to_json print") ||
            (node_is(mode, N_STRING) && *canonical_string(mode) == 'w'))
            return true;
    }
    return false;
}

static void add_dependency(Survey *survey, const char *path, bool is_gone)
{
    Arena *arena = survey->trees;
    const char *name = path_name(path), *suffix = strrchr(name, '.');
    const char *word = suffix && !text_equal(suffix, ".py") ? suffix + 1 : name;
    bool is_opaque = text_among(suffix, OPAQUE_SUFFIXES);
    const char *complaint = text_format(arena, "it names %s, which %s and which the RUN never read",
                                        path, is_gone ? "is gone" : "has changed");
    FileVersionList files = files_with_words(survey, (StringList){&word, 1, 1});

    vec_each(file, files) {
        /* What that reads describes the package. */
        if (text_equal(path_name((*file)->module->path), "setup.py"))
            continue;
        vec_each(at, (*file)->module->tree->nodes) {
            const Node *node = *at;
            if (node->kind != N_STRING || node->parent->kind == N_EXPRESSION ||
                !names_file(node, name) || is_written_to(node))
                continue;
            Dependency *dependency = dependency_for(survey, complaint);
            dependency->data_file = is_opaque ? NULL : text_copy(survey->arena, path);
            dependency_add_use(survey, dependency, node, place_of(node));
        }
    }
}

/* Code that names a file which has moved may well name its new place. */
static bool has_moved(const Survey *survey, const char *path)
{
    vec_each(pair, survey->files)
        if (!pair->sides[SIDE_OLD].exists && text_equal(path_name(pair->path), path_name(path)))
            return true;
    return false;
}

void find_data_dependencies(Survey *survey)
{
    const Version *after = survey->request.after;
    StringList paths = version_changed_data(survey->trees, survey->request.before, after);

    vec_each(path, paths)
        if (!changed_pair(survey, *path) &&
            !text_among(strrchr(path_name(*path), '.'), PROSE_SUFFIXES))
            add_dependency(survey, *path, version_file_size(survey->trees, after, *path) < 0);
    vec_each(pair, survey->files)
        if (pair->is_python && !pair->sides[SIDE_NEW].exists && !has_moved(survey, pair->path) &&
            !text_starts_with(path_name(pair->path), "__"))
            add_dependency(survey, pair->path, true);
}
