#include "recipes/port/api_imports.h"

#include "base/files.h"
#include "rewrite/analysis/digest.h"
#include "rewrite/analysis/project.h"

#include <string.h>

static const char *module_name(Arena *arena, const char *path)
{
    const char *name = path_name(path);

    return text_equal(name, "__init__.py") ? path_name(path_folder(arena, path))
                                           : text_slice(arena, name, strcspn(name, "."));
}

/* Whether the word is in an import of this file, or else of any other. */
static bool is_imported(const Module *module, const char *word, bool by_this_file)
{
    const FileNumbers *files = map_get(&module->project->importers, word);

    for (size_t i = 0; files && i < files->count; i++)
        if (text_equal(module->project->files.items[files->items[i]].path, module->path) ==
            by_this_file)
            return true;
    return false;
}

static bool imports_or_is_imported(const Module *module)
{
    if (!module->project)
        return false;
    if (is_imported(module, module_name(module->arena, module->path), false) ||
        text_equal(path_name(module->path), "__init__.py"))
        return true;
    vec_each(file, module->project->files)
        if (!text_equal(file->path, module->path) &&
            is_imported(module, module_name(module->arena, file->path), true))
            return true;
    return false;
}

bool has_company(const Module *module)
{
    return module_test(module, imports_or_is_imported);
}

/* The one file of the project that has this name as a module, or NULL. */
static const SourceText *file_named(const Module *module, const char *name)
{
    const SourceText *found = NULL;

    vec_each(file, module->project->files) {
        if (!strstr(file->path, name) || !text_equal(module_name(module->arena, file->path), name))
            continue;
        if (found)
            return NULL;
        found = file;
    }
    return found;
}

const Node *imported_function(const Node *call)
{
    const Module *module = call->scope->module;
    const char *dotted = qualified_name(call->kids[0]), *dot = dotted ? strrchr(dotted, '.') : NULL;
    Error ignored;

    if (!dot || !module->project)
        return NULL;
    const char *owner = text_slice(module->arena, dotted, (size_t)(dot - dotted));
    const SourceText *file =
        file_named(module, strrchr(owner, '.') ? strrchr(owner, '.') + 1 : owner);
    Tree *tree =
        file ? pieces_tree(module->arena, digest_pieces(digest_find(module->project, file->path)),
                           NULL, &ignored)
             : NULL;
    Module *other = tree ? module_of_tree(tree, file->path, NULL) : NULL;
    const Symbol *symbol = other ? scope_lookup(other->scope, dot + 1) : NULL;
    const Node *function =
        symbol && symbol->bindings.count == 1 ? symbol->bindings.items[0]->parent : NULL;

    return node_is(function, N_FUNCTION) && !function->kids[DECORATORS] &&
                   !scope_inside(function)->suspends
               ? function
               : NULL;
}
