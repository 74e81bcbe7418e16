#include "recipes/port/api_imports.h"

#include "base/files.h"
#include "rewrite/analysis/digest.h"
#include "rewrite/analysis/project.h"
#include "rewrite/engine/rewrite.h"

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

Module *project_module(const Module *module, const SourceText *file)
{
    Error ignored;
    Tree *tree =
        file ? pieces_tree(module->arena, digest_pieces(digest_find(module->project, file->path)),
                           NULL, &ignored)
             : NULL;

    return tree ? module_of_tree(tree, file->path, NULL) : NULL;
}

bool is_librarys(const Node *name)
{
    const Module *module = name->scope->module;
    const char *dotted = qualified_name(name);

    if (!dotted || *dotted == '.' || text_within(dotted, "numpy builtins"))
        return false;
    const char *package = text_slice(module->arena, dotted, strcspn(dotted, "."));
    const char *folder = text_format(module->arena, "%s/", package);
    if (module->project)
        vec_each(file, module->project->files)
            if (strstr(file->path, package) &&
                (strstr(file->path, folder) ||
                 text_equal(module_name(module->arena, file->path), package)))
                return false;
    return true;
}

/* An array is not called, so `np.zeros(3)` says nothing of an attribute of that name. */
static bool may_read_attribute(Bytes text, const char *name)
{
    for (const char *at = text.data; (at = bytes_find(text, at, name)); at++) {
        const char *before = at, *end = at + strlen(name);
        while (before > text.data && strchr(" \t\r\n\\", before[-1]))
            before--;
        if (before > text.data && before[-1] == '.' && !is_word_byte(*end) && *end != '(')
            return true;
    }
    return false;
}

/* Attributes go by name. Where other files bind that name too, only those count that speak of the
 * holder's class or module. */
SourceTexts files_reaching(const Node *holder)
{
    const Module *module = holder->scope->module;
    const Node *top = top_statement(holder);
    const char *binding = text_format(module->arena, ".%s =", holder->name);
    Word word = word_of(holder->name);
    Word owner = word_of(top->kind == N_CLASS ? top->kids[TARGET]->name
                                              : module_name(module->arena, module->path));
    SourceTexts all = {0}, near = {0};
    bool is_unique = holder->kind == N_ATTRIBUTE;

    for (size_t i = 0; module->project && i < module->project->files.count; i++) {
        const SourceText *file = &module->project->files.items[i];
        Digest *digest = digest_at(module->project, i);
        if (!digest_uses(digest, word) || text_equal(file->path, module->path) ||
            is_test_file(file->path) ||
            (holder->kind == N_ATTRIBUTE && !may_read_attribute(file->text, holder->name)))
            continue;
        is_unique = is_unique && !strstr(file->text.data, binding);
        vec_push(module->arena, &all, file);
        if (digest_uses(digest, owner))
            vec_push(module->arena, &near, file);
    }
    return is_unique ? all : near;
}

const Node *imported_function(const Node *call)
{
    const Module *module = call->scope->module;
    const char *dotted = qualified_name(call->kids[0]), *dot = dotted ? strrchr(dotted, '.') : NULL;

    if (!dot || !module->project)
        return NULL;
    const char *owner = text_slice(module->arena, dotted, (size_t)(dot - dotted));
    Module *other = project_module(
        module, file_named(module, strrchr(owner, '.') ? strrchr(owner, '.') + 1 : owner));
    const Symbol *symbol = other ? scope_lookup(other->scope, dot + 1) : NULL;
    const Node *function =
        symbol && symbol->bindings.count == 1 ? symbol->bindings.items[0]->parent : NULL;

    return node_is(function, N_FUNCTION) && !function->kids[DECORATORS] &&
                   !scope_inside(function)->suspends
               ? function
               : NULL;
}
