#include "recipes/port/backend_place.h"

#include "base/files.h"
#include "recipes/port/api_imports.h"
#include "rewrite/analysis/backend_imports.h"
#include "rewrite/analysis/digest.h"
#include "rewrite/analysis/project.h"
#include "rewrite/library/host_libraries.h"

/* Folders here are "" or end in a slash. */

static const char *folder_of(Arena *arena, const char *path)
{
    size_t size = strlen(path) - text_ends_with(path, "/");

    while (size && path[size - 1] != '/')
        size--;
    return text_slice(arena, path, size);
}

static const char *name_of(Arena *arena, const char *folder)
{
    const char *name = folder + strlen(folder_of(arena, folder));

    return text_slice(arena, name, strcspn(name, "/"));
}

static bool has_file(const Module *module, const char *folder, const char *name)
{
    return digest_find(module->project, text_format(module->arena, "%s%s", folder, name));
}

static BackendPlace place_in(const Module *module, const char *folder, const char *prefix)
{
    const char *name = backend_name(module->project);

    return (BackendPlace){.path = text_format(module->arena, "%s%s.py", folder, name),
                          .module = text_format(module->arena, "%s%s", prefix, name)};
}

static BackendPlace place_above(const Module *module, const char *folder)
{
    Buffer dots = {.arena = module->arena};

    buffer_puts(&dots, ".");
    for (const char *at = module->path + strlen(folder); (at = strchr(at, '/')); at++)
        buffer_puts(&dots, ".");
    return place_in(module, folder, buffer_text(&dots));
}

static BackendPlace place_by_name(const Module *module, const char *package)
{
    return place_in(module, package,
                    text_format(module->arena, "%s.", name_of(module->arena, package)));
}

/* The outermost package around the file, or NULL. The root is none by its name. */
static const char *top_package(const Module *module)
{
    const char *top = NULL, *folder = folder_of(module->arena, module->path);

    for (; *folder && has_file(module, folder, "__init__.py");
         folder = folder_of(module->arena, folder))
        top = folder;
    return top;
}

static const char *first_word(const Node *imported)
{
    return text_slice(arena_of(imported), imported->name, strcspn(imported->name, "."));
}

static bool imports_relatively(const Module *module)
{
    vec_each(imported, module->imports)
        if (*(*imported)->name == '.')
            return true;
    return false;
}

static bool imports_by_name(const Module *module, const char *package)
{
    vec_each(imported, module->imports)
        if (text_equal(first_word(*imported), name_of(module->arena, package)))
            return true;
    return false;
}

static bool imports_sibling(const Module *module)
{
    const char *folder = folder_of(module->arena, module->path);

    vec_each(imported, module->imports) {
        const char *name = text_format(module->arena, "%s.py", first_word(*imported));
        if (has_file(module, folder, name) && !text_equal(name, path_name(module->path)) &&
            !is_known_library(first_word(*imported)))
            return true;
    }
    return false;
}

/* Whether a file that mentions this one in an import has `words` in one. With a folder, a file
 * there. */
static bool is_imported_as(const Module *module, const char *words, const char *folder)
{
    const char *name = path_name(module->path);
    const FileNumbers *files =
        map_get(&module->project->importers, text_slice(module->arena, name, strcspn(name, ".")));

    for (size_t i = 0; files && i < files->count; i++) {
        SourceText file = module->project->files.items[files->items[i]];
        if (!text_equal(file.path, module->path) && text_imports(module->arena, file.text, words) &&
            (!folder || text_equal(folder_of(module->arena, file.path), folder)))
            return true;
    }
    return false;
}

static bool is_imported_by_sibling(const Module *module)
{
    Arena *arena = module->arena;
    const char *name = path_name(module->path);
    const char *stem = text_slice(arena, name, strcspn(name, "."));

    return is_imported_as(module, stem, folder_of(arena, module->path)) &&
           !is_imported_as(module, text_format(arena, ". import %s", stem), NULL) &&
           !is_imported_as(module, text_format(arena, ".%s", stem), NULL) &&
           !is_imported_as(module, name_of(arena, top_package(module)), NULL);
}

/* A folder without an `__init__.py` may be imported by its name all the same. */
static const char *folder_on_path(const Module *module)
{
    Arena *arena = module->arena;
    const char *own = folder_of(arena, module->path), *dotted = NULL;

    for (const char *folder = own; *folder;) {
        const char *name = name_of(arena, folder);
        dotted = dotted ? text_format(arena, "%s.%s", name, dotted) : name;
        folder = folder_of(arena, folder);
        if (is_imported_as(module, dotted, NULL))
            return folder;
    }
    return own;
}

/* A package of the port that is sure to be found wherever the file imports the target. */
static const char *imported_package(const Module *module, const LocationAnalysis *locations)
{
    bool has_target = false;

    each_child(statement, module->tree->root->kids[0], 0) {
        /* It may be what puts the package on the path. */
        if (has_target && statement->kind != N_IMPORT)
            return NULL;
        for (uint32_t i = 0; statement->kind == N_IMPORT && i < statement->count; i++) {
            const char *word = first_word(statement->kids[i]);
            const char *stem = ported_stem(locations, word);
            const char *folder = stem ? text_format(module->arena, "%s/", stem) : NULL;
            if (folder && has_file(module, folder, "__init__.py") &&
                !has_file(module, folder_of(module->arena, folder), "__init__.py"))
                return folder;
            has_target |= text_among(word, "cupy cupyx cupynumeric");
        }
    }
    return NULL;
}

static BackendPlace place_in_package(Module *module, const char *top)
{
    const char *own = folder_of(module->arena, module->path);
    BackendPlace place = place_above(module, top);

    if (imports_relatively(module) || text_equal(path_name(module->path), "__init__.py"))
        return place;
    if (imports_by_name(module, top))
        return place_by_name(module, top);
    if (imports_sibling(module) || is_imported_by_sibling(module))
        return place_in(module, own, "");
    if (!works_when_run(module))
        return place;
    if (!has_company(module))
        return (BackendPlace){0};
    if (!strstr(module->tree->text.data, "__main__"))
        return place;
    place.is_also_run = true;
    return text_equal(own, top) ? place : place_by_name(module, top);
}

/* The one that the file has already. */
static BackendPlace place_in_use(const Module *module)
{
    Arena *arena = module->arena;
    const char *folder = folder_of(arena, module->path), *spelled = module->backend;
    const char *name = text_format(arena, "%s.py", backend_name(module->project));
    const char *package = *spelled != '.' && strchr(spelled, '.')
                              ? text_slice(arena, spelled, strcspn(spelled, "."))
                              : NULL;

    while (!package && *folder && !has_file(module, folder, name))
        folder = folder_of(arena, folder);
    vec_each(file, module->project->files)
        if (package && text_equal(path_name(file->path), name) &&
            text_equal(name_of(arena, folder_of(arena, file->path)), package))
            folder = folder_of(arena, file->path);
    return (BackendPlace){.path = text_format(arena, "%s%s", folder, name), .module = spelled};
}

bool is_lone_script(Module *module)
{
    return !has_company(module) && (works_when_run(module) || !module->functions.count);
}

BackendPlace backend_place(Module *module, const LocationAnalysis *locations)
{
    const char *top = top_package(module);

    if (module->backend)
        return place_in_use(module);
    if (top)
        return place_in_package(module, top);
    const char *package = imported_package(module, locations);
    if (package)
        return place_by_name(module, package);
    if (is_lone_script(module))
        return (BackendPlace){0};
    const char *folder = folder_on_path(module);
    if (imports_relatively(module) && text_equal(folder, folder_of(module->arena, module->path)))
        return place_above(module, folder);
    return place_in(module, folder, "");
}
