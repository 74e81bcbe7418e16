#include "rewrite/facts/project.h"

#include "base/files.h"

#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

typedef struct {
    SourceText source;
    Module *parsed;
    bool tried;
    const void *listed_in; /* the list that is being made, once it is in there */
} Importer;

typedef Vec(Importer *) ImporterList;

typedef struct Importers {
    const char *name; /* of the module */
    ImporterList files;
    ImporterList distant; /* those, and the ones that import them */
    Importer **by_file;   /* so that none is parsed twice */
} Importers;

/* Calls beyond these are not looked at. A method named `fit` may seem to have hundreds. */
enum { MAX_CALLING_FILES = 16 };

enum { USES_KNOWN = 1, READ = 2, SET = 4 };

/* A pattern that cannot be run counts as found. */
static bool search(const char *pattern, Bytes text)
{
    int code;
    PCRE2_SIZE offset;
    pcre2_code *compiled = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                                         PCRE2_MULTILINE, &code, &offset, NULL);
    if (!compiled)
        return true;
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    code = pcre2_match(compiled, (PCRE2_SPTR)text.data, text.size, 0, 0, match, NULL);
    pcre2_match_data_free(match);
    pcre2_code_free(compiled);
    return code != PCRE2_ERROR_NOMATCH;
}

/* Each ~ in the pattern stands for the whole word. */
static bool search_word(Arena *arena, const char *pattern, const char *word, Bytes text)
{
    Buffer full = {.arena = arena};

    if (!memmem(text.data, text.size, word, strlen(word)))
        return false;
    for (; *pattern; pattern++) {
        if (*pattern == '~')
            buffer_printf(&full, "(?<!\\w)\\Q%s\\E(?!\\w)", word);
        else
            buffer_add(&full, pattern, 1);
    }
    return search(buffer_text(&full), text);
}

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
    }
    Importer *importer = self->by_file[file];
    if (importer->listed_in != list && !text_equal(importer->source.path, module->path))
        vec_push(module->arena, list, importer);
    importer->listed_in = list;
}

static void add_importers_of(Module *module, ImporterList *list, const char *path)
{
    const SourceList *project = module->project;
    const char *name = module_name(module->arena, path);
    /* A name such as `run-2` can only be imported as a string, of which `run` is a word. */
    const FileNumbers *files =
        map_get(&project->importers, text_slice(module->arena, name, strcspn(name, "- .")));

    for (size_t i = 0; files && i < files->count; i++)
        add_importer(module, list, files->items[i]);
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

static bool some_file_matches(Module *module, ImporterList files, const char *pattern,
                              const char *word)
{
    vec_each(file, files)
        if (search_word(module->arena, pattern, word, (*file)->source.text))
            return true;
    return false;
}

/* For a function, the file that passes it on must itself name it, or import with a star. */
static bool is_definition(const Symbol *symbol)
{
    NodeKind kind = symbol->bindings.count ? symbol->bindings.items[0]->parent->kind : N_PASS;

    return kind == N_FUNCTION || kind == N_CLASS || kind == N_IMPORTED;
}

static unsigned outside_uses(Symbol *symbol)
{
    Module *module = symbol->scope->module;

    if (symbol->scope != module->scope)
        return symbol->scope->node->kind == N_CLASS ? READ | SET : 0;
    if (symbol->outside_uses)
        return symbol->outside_uses;
    /* A star import passes every name on to files that never mention this module. */
    bool read = !is_definition(symbol) &&
                some_file_matches(module, distant_importers(module), "~", symbol->name);
    read = read || some_file_matches(module, importers_of(module)->files, "~", symbol->name) ||
           some_file_matches(module, importers_of(module)->files,
                             "~\\s+import\\s+\\*|(?:getattr|vars)\\(\\s*~|~\\.__dict__",
                             importers_of(module)->name) ||
           map_get(&module->scope->symbols, "__all__");
    bool set = some_file_matches(module, importers_of(module)->files,
                                 "\\.~\\s*[-+*/]?=(?!=)|setattr\\([^)]*~", symbol->name);
    symbol->outside_uses = USES_KNOWN | (read ? READ : 0) | (set ? SET : 0);
    return symbol->outside_uses;
}

bool is_read_by_others(Symbol *symbol)
{
    return outside_uses(symbol) & READ;
}

bool is_read_meanwhile(Symbol *symbol)
{
    Module *module = symbol->scope->module;

    if (symbol->scope != module->scope || is_definition(symbol) || !is_read_by_others(symbol))
        return false;
    vec_each(file, importers_of(module)->files)
        if (search_word(module->arena, "\\b(?:import|from)\\b.*~",
                        module_name(module->arena, (*file)->source.path), module->tree->text))
            return true;
    return false;
}

bool is_set_by_others(Symbol *symbol)
{
    return outside_uses(symbol) & SET;
}

bool is_redefined_by_others(Module *module, const char *name)
{
    return some_file_matches(module, distant_importers(module),
                             "\\bdef\\s+~|~\\s*[-+*/]?=(?!=)|setattr\\([^)]*~", name);
}

bool is_property_elsewhere(Module *module, const char *name)
{
    for (size_t i = 0; module->project && i < module->project->files.count; i++)
        if (search_word(module->arena, "property\\s+def\\s+~", name,
                        module->project->files.items[i].text))
            return true;
    return false;
}

ModuleList importers_calling(Module *module, const char *name)
{
    ImporterList direct = importers_of(module)->files,
                 *all = arena_one(module->arena, ImporterList);
    ModuleList found = {0};

    copy_list(module, direct, all);
    vec_each(file, direct)
        if (is_package((*file)->source.path) &&
            search_word(module->arena, "~", name, (*file)->source.text))
            add_importers_of(module, all, (*file)->source.path);
    vec_each(at, *all) {
        Importer *file = *at;
        if (found.count == MAX_CALLING_FILES ||
            !search_word(module->arena, "~(?:\\s*\\(|\\s+as\\b)", name, file->source.text))
            continue;
        if (!file->tried) {
            Error ignored;
            file->parsed = module_parse(module->arena, file->source, NULL, &ignored);
            file->tried = true;
        }
        if (file->parsed)
            vec_push(module->arena, &found, file->parsed);
    }
    return found;
}
