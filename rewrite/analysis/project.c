#include "rewrite/analysis/project.h"

#include "base/files.h"
#include "rewrite/analysis/digest.h"

#include <string.h>

typedef struct {
    Slice slice;
    Module *module; /* NULL if it cannot be parsed */
} Parsed;

typedef struct {
    SourceText source;
    Digest *digest;
    Vec(Parsed) parsed;
    const void *listed_in; /* the list that is being made, once it is in there */
} Importer;

typedef Vec(Importer *) ImporterList;

typedef struct Importers {
    const char *name; /* of the module */
    ImporterList files;
    ImporterList distant; /* those, and the ones that import them */
    ImporterList users;   /* `files`, and those that may reach it as `package.name` */
    FileNumbers loaders;  /* those that may load it by name */
    bool has_users, has_loaders;
    Importer **by_file;
    Map redefined;  /* a name to a bool * */
    Map calling[2]; /* a name to its ImporterList *, without tests and with them */
} Importers;

/* Calls beyond these are not looked at. A method named `fit` may seem to have hundreds. */
enum { MAX_CALLING_FILES = 16 };

/* What other files may do with a module-level name. Symbol.outside_uses has those that were found,
 * and shifted by USES_SOUGHT those that were looked for. */
typedef enum { READ = 1, SET = 2 } OutsideUse;
enum { USES_SOUGHT = 2 };

static bool is_package(const char *path)
{
    return text_equal(path_name(path), "__init__.py");
}

static const char *module_name(Arena *arena, const char *path)
{
    const char *name = path_name(path);

    if (is_package(path))
        return path_name(path_folder(arena, path));
    return text_slice(arena, name, strcspn(name, "."));
}

static void add_importer(Module *module, ImporterList *list, size_t file)
{
    Importers *self = module->importers;

    if (!self->by_file[file]) {
        self->by_file[file] = arena_one(module->arena, Importer);
        self->by_file[file]->source = module->project->files.items[file];
        self->by_file[file]->digest = digest_at(module->project, file);
    }
    Importer *importer = self->by_file[file];
    if (importer->listed_in != list && !text_equal(importer->source.path, module->path))
        vec_push(module->arena, list, importer);
    importer->listed_in = list;
}

static FileNumbers files_importing(const Module *module, const char *path)
{
    const char *name = module_name(module->arena, path);
    /* A name such as `run-2` can only be imported as a string, of which `run` is a word. */
    const FileNumbers *files =
        map_get(&module->project->importers, text_slice(module->arena, name, strcspn(name, "- .")));

    return files ? *files : (FileNumbers){0};
}

static void add_importers_of(Module *module, ImporterList *list, const char *path)
{
    FileNumbers files = files_importing(module, path);

    vec_each(file, files)
        add_importer(module, list, *file);
}

static Importers *importers_of(Module *module)
{
    const SourceList *project = module->project;

    if (module->importers)
        return module->importers;
    Importers *self = module->importers = arena_one(module->arena, Importers);
    self->name = module_name(module->arena, module->path);
    if (!project)
        return self;
    self->by_file = arena_array(module->arena, Importer *, project->files.count);
    add_importers_of(module, &self->files, module->path);
    /* Files of a package reach its __init__ as `from . import x`, without naming it. */
    size_t folder = strlen(module->path) - strlen(path_name(module->path));
    for (size_t i = 0; is_package(module->path) && i < project->files.count; i++)
        if (strncmp(project->files.items[i].path, module->path, folder) == 0)
            add_importer(module, &self->files, i);
    return self;
}

static void copy_list(Module *module, ImporterList from, ImporterList *into)
{
    vec_each(file, from) {
        vec_push(module->arena, into, *file);
        (*file)->listed_in = into;
    }
}

static ImporterList distant_importers(Module *module)
{
    Importers *self = importers_of(module);

    if (self->distant.count)
        return self->distant;
    copy_list(module, self->files, &self->distant);
    vec_each(file, self->files)
        add_importers_of(module, &self->distant, (*file)->source.path);
    return self->distant;
}

static ImporterList users_of(Module *module)
{
    Importers *self = importers_of(module);
    Word word = word_of(self->name);

    if (self->has_users)
        return self->users;
    self->has_users = true;
    copy_list(module, self->files, &self->users);
    for (const char *at = module->path; module->project && (at = strchr(at, '/')); at++) {
        const char *package =
            text_format(module->arena, "%.*s/__init__.py", (int)(at - module->path), module->path);
        FileNumbers files = files_importing(module, package);
        vec_each(file, files)
            if (digest_uses(digest_at(module->project, *file), word))
                add_importer(module, &self->users, *file);
    }
    return self->users;
}

/* By `import *`, `getattr` or the like, which may be given the module under another name. */
static bool is_laid_open(const Module *module)
{
    const Importers *importers = importers_of((Module *)module);

    vec_each(file, importers->files) {
        unsigned uses = digest_uses((*file)->digest, word_of(importers->name));
        if ((uses & WORD_LAID_OPEN) ||
            ((uses & WORD_RENAMED) && digest_uses((*file)->digest, word_of("getattr"))))
            return true;
    }
    return false;
}

static bool some_file_uses(ImporterList files, unsigned uses, const char *name)
{
    Word word = word_of(name);

    vec_each(file, files)
        if (digest_uses((*file)->digest, word) & uses)
            return true;
    return false;
}

/* For a function, the file that passes it on must itself name it, or import with a star. */
static bool is_definition(const Symbol *symbol)
{
    NodeKind kind = symbol->bindings.count ? symbol->bindings.items[0]->parent->kind : N_PASS;

    return kind == N_FUNCTION || kind == N_CLASS || kind == N_IMPORTED;
}

/* A test's traps are there to find warnings, which a rewrite need not keep. */
static FileNumbers others_with_trait(const Module *module, unsigned trait)
{
    FileNumbers all = files_with_trait(module->project, trait), found = {0};

    vec_each(file, all) {
        const char *path = module->project->files.items[*file].path;
        if (!text_equal(path, module->path) && !(trait == TRAPS_FLOATS && is_test_file(path)))
            vec_push(module->arena, &found, *file);
    }
    return found;
}

static FileNumbers loaders_of(Module *module)
{
    Importers *self = importers_of(module);

    if (self->has_loaders)
        return self->loaders;
    self->has_loaders = true;
    FileNumbers able = others_with_trait(module, LOADS_BY_NAME);
    Word word = word_of(self->name);
    vec_each(file, able)
        if (digest_uses(digest_at(module->project, *file), word))
            vec_push(module->arena, &self->loaders, *file);
    return self->loaders;
}

bool is_loaded_by_others(Module *module)
{
    const FileNumbers *by_role =
        module->project ? map_get(&module->project->importers, "__main__") : NULL;

    for (size_t i = 0; by_role && i < by_role->count; i++)
        if (!text_equal(module->project->files.items[by_role->items[i]].path, module->path))
            return true;
    return importers_of(module)->files.count || loaders_of(module).count ||
           others_with_trait(module, LOADS_ANY_FILE).count;
}

/* `patch("lib.solve")` and `patch.object(lib, "solve")`. */
static bool ends_string(Bytes text, const char *name)
{
    for (const char *at = text.data; (at = bytes_find(text, at, name)); at++)
        if (at > text.data && strchr(".\"'", at[-1]) && strspn(at + strlen(name), "\"'"))
            return true;
    return false;
}

static bool is_used_by_loader(Module *module, const char *name, OutsideUse use)
{
    FileNumbers loaders = loaders_of(module);

    vec_each(file, loaders)
        if (digest_uses(digest_at(module->project, *file), word_of(name)) &&
            (use == READ || ends_string(module->project->files.items[*file].text, name)))
            return true;
    return false;
}

static bool texts_show_use(const Symbol *symbol, OutsideUse use)
{
    Module *module = symbol->scope->module;
    const char *name = symbol->name;

    if (use == SET)
        return some_file_uses(users_of(module), WORD_SET, name) ||
               is_used_by_loader(module, name, SET);
    /* A star import passes every name on to files that never mention this module. */
    return some_file_uses(is_definition(symbol) ? importers_of(module)->files
                                                : distant_importers(module),
                          WORD_PRESENT, name) ||
           (*name == '_' && some_file_uses(users_of(module), WORD_PRESENT, name)) ||
           module_test(module, is_laid_open) || is_used_by_loader(module, name, READ);
}

/* Each version of a file asks again, and a search may take in most of the project. */
static bool project_shows_use(const Symbol *symbol, OutsideUse use)
{
    Module *module = symbol->scope->module;
    const char *question = text_format(module->arena, "%u %d %s %s", use, is_definition(symbol),
                                       symbol->name, module->path);
    const bool *known = source_list_recall(module->project, question);
    bool is_used = known ? *known : texts_show_use(symbol, use);

    if (!known)
        source_list_remember(module->project, question, &is_used, sizeof is_used);
    return is_used;
}

static bool has_outside_use(Symbol *symbol, OutsideUse use)
{
    const Scope *top = symbol->scope->module->scope;

    if (symbol->scope != top)
        return symbol->scope->node->kind == N_CLASS;
    if (!(symbol->outside_uses & use << USES_SOUGHT)) {
        bool is_used =
            (use == READ && map_get(&top->symbols, "__all__")) || project_shows_use(symbol, use);
        symbol->outside_uses |= use << USES_SOUGHT | (is_used ? use : 0);
    }
    return symbol->outside_uses & use;
}

static bool belongs_to_library(const Symbol *symbol)
{
    return !symbol->scope->parent && !is_script(symbol->scope->module);
}

bool is_read_in_project(Symbol *symbol)
{
    return has_outside_use(symbol, READ);
}

bool is_read_by_others(Symbol *symbol)
{
    return (*symbol->name != '_' && belongs_to_library(symbol)) || is_read_in_project(symbol);
}

/* Whether it stands on a line after `import` or `from`. */
static bool imports_word(Bytes text, const char *word)
{
    for (const char *at = text.data; *word && (at = bytes_find(text, at, word)); at++) {
        if ((at > text.data && is_word_byte(at[-1])) || is_word_byte(at[strlen(word)]))
            continue;
        const char *line = memrchr(text.data, '\n', (size_t)(at - text.data));
        size_t size = (size_t)(at - (line ? line : text.data));
        if (memmem(at - size, size, "import", strlen("import")) ||
            memmem(at - size, size, "from", strlen("from")))
            return true;
    }
    return false;
}

bool is_read_meanwhile(Symbol *symbol)
{
    Module *module = symbol->scope->module;

    if (symbol->scope != module->scope || is_definition(symbol) || !is_read_in_project(symbol))
        return false;
    vec_each(file, importers_of(module)->files)
        if (imports_word(module->tree->text, module_name(module->arena, (*file)->source.path)))
            return true;
    return false;
}

/* As in `parser.parse_args(namespace=settings)`. */
static bool is_handed_on_by_root(const Module *module)
{
    const char *name = module_name(module->arena, module->path);

    vec_each(import, module->root->imports) {
        const char *dot = strrchr((*import)->name, '.');
        const Symbol *symbol = (*import)->count ? (*import)->kids[0]->symbol : NULL;
        if (symbol && text_equal(dot ? dot + 1 : (*import)->name, name))
            vec_each(mention, symbol->mentions)
                if (!((*mention)->flags & IS_STORE) && (*mention)->parent->kind != N_ATTRIBUTE)
                    return true;
    }
    return false;
}

static bool may_be_configured(const Module *module)
{
    ImporterList files = distant_importers((Module *)module);

    return some_file_uses(files, WORD_PRESENT, "setattr") ||
           some_file_uses(files, WORD_PRESENT, "vars") ||
           some_file_uses(files, WORD_PRESENT, "__dict__");
}

static bool project_uses(const SourceList *project, unsigned uses, const char *name)
{
    Word word = word_of(name);

    for (size_t i = 0; project && i < project->files.count; i++)
        if (digest_uses(digest_at(project, i), word) & uses)
            return true;
    return false;
}

/* What a script imports is used by the project's files alone, but any of them may be handed it. */
bool is_set_by_others(Symbol *symbol)
{
    const Module *module = symbol->scope->module;

    if (is_set_meanwhile(symbol))
        return true;
    if (!belongs_to_library(symbol))
        return false;
    if (!module->root || !is_script(module->root))
        return !is_definition(symbol);
    return module_test(module, is_handed_on_by_root) ||
           project_uses(module->project, WORD_SET, symbol->name) ||
           (!is_definition(symbol) && module_test(module, may_be_configured));
}

bool is_set_meanwhile(Symbol *symbol)
{
    return has_outside_use(symbol, SET);
}

static bool has_part(const char *dotted, const char *part)
{
    for (const char *at = dotted; *part && (at = strstr(at, part)); at++)
        if ((at == dotted || at[-1] == '.') && !is_word_byte(at[strlen(part)]))
            return true;
    return false;
}

/* The import that leads to one of the files, through however many others; or NULL. */
static const Node *import_leading_to(const Module *module, FileNumbers files)
{
    const SourceList *project = module->project;
    bool *seen = files.count ? arena_array(module->arena, bool, project->files.count) : NULL;

    for (size_t i = 0; i < files.count; i++) {
        const char *path = project->files.items[files.items[i]].path;
        const char *name = module_name(module->arena, path);
        vec_each(import, module->imports)
            if (has_part((*import)->name, name) && !text_within((*import)->name, "numpy"))
                return *import;
        FileNumbers importers = files_importing(module, path);
        vec_each(importer, importers) {
            if (!seen[*importer] && !text_equal(project->files.items[*importer].path, module->path))
                vec_push(module->arena, &files, *importer);
            seen[*importer] = true;
        }
    }
    return NULL;
}

bool is_trapped_by_others(Module *module)
{
    FileNumbers files = others_with_trait(module, TRAPS_FLOATS);

    return files.count && (is_in_package(module) || is_loaded_by_others(module) ||
                           import_leading_to(module, files));
}

const Node *import_that_alters_arrays(Module *module)
{
    if (!module->project || is_in_package(module))
        return NULL;
    return import_leading_to(module, others_with_trait(module, ALTERS_ARRAYS));
}

bool may_import_from_elsewhere(const Module *module)
{
    return text_traits(module->tree->text, DIVERTS_IMPORTS) ||
           import_leading_to(module, others_with_trait(module, DIVERTS_IMPORTS));
}

bool is_redefined_by_others(Module *module, const char *name)
{
    Map *known = &importers_of(module)->redefined;
    bool *answer = map_get(known, name);

    if (!answer) {
        answer = arena_one(module->arena, bool);
        *answer = some_file_uses(distant_importers(module), WORD_DEFINED, name);
        map_put(module->arena, known, text_copy(module->arena, name), answer);
    }
    return *answer;
}

bool is_property_elsewhere(Module *module, const char *name)
{
    return project_uses(module->project, WORD_PROPERTY, name);
}

static Module *part_of(Arena *arena, Importer *file, Slice slice)
{
    vec_each(known, file->parsed)
        if (slice_covers(known->slice, slice))
            return known->module;
    Tree *tree = digest_slice_tree(arena, file->digest, slice);
    Module *module = tree ? module_of_tree(tree, file->source.path, NULL) : NULL;
    vec_push(arena, &file->parsed, (Parsed){slice, module});
    return module;
}

bool is_test_file(const char *path)
{
    return text_starts_with(path_name(path), "test_") || text_ends_with(path, "_test.py");
}

static ImporterList find_calling(Module *module, const char *name, bool in_tests)
{
    ImporterList direct = importers_of(module)->files,
                 *all = arena_one(module->arena, ImporterList);
    ImporterList found = {0};
    Word word = word_of(name);

    copy_list(module, direct, all);
    vec_each(file, direct)
        if (is_package((*file)->source.path) && digest_uses((*file)->digest, word))
            add_importers_of(module, all, (*file)->source.path);
    vec_each(file, *all)
        if (found.count < MAX_CALLING_FILES && (in_tests || !is_test_file((*file)->source.path)) &&
            (digest_uses((*file)->digest, word) & (WORD_CALLED | WORD_RENAMED)))
            vec_push(module->arena, &found, *file);
    return found;
}

static ImporterList callers_named(Module *module, const char *name, bool in_tests)
{
    Map *known = &importers_of(module)->calling[in_tests];
    ImporterList *found = map_get(known, name);

    if (!found) {
        found = arena_one(module->arena, ImporterList);
        *found = find_calling(module, name, in_tests);
        map_put(module->arena, known, text_copy(module->arena, name), found);
    }
    return *found;
}

Module *next_importer_calling(Module *module, const char *name, Among among, size_t *place)
{
    ImporterList callers = callers_named(module, name, !among.is_rough);
    Slice slice;

    while (*place < callers.count) {
        Importer *file = callers.items[(*place)++];
        Module *part = digest_slice_calling(module->arena, file->digest, name, among, &slice)
                           ? part_of(module->arena, file, slice)
                           : NULL;
        if (part)
            return part;
    }
    return NULL;
}
