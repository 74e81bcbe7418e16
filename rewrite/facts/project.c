#include "rewrite/facts/project.h"

#include "base/files.h"

#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

typedef struct {
    SourceText source;
    Module *parsed;
    bool tried;
} Importer;

typedef struct Importers {
    const char *name; /* of the module */
    Vec(Importer) files;
} Importers;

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

static const char *module_name(const Module *module)
{
    const char *name = path_name(module->path);

    if (text_equal(name, "__init__.py"))
        return path_name(path_folder(module->arena, module->path));
    return text_slice(module->arena, name, strcspn(name, "."));
}

static Importers *importers_of(Module *module)
{
    static const char imports[] = "\\b(?:import\\b|from\\b|import_module|__import__|run_path|"
                                  "run_module|spec_from_file_location|run\\b)"
                                  "(?:[^\\n]*|\\s*\\([^)]*)~";

    if (module->importers)
        return module->importers;
    Importers *self = module->importers = arena_one(module->arena, Importers);
    self->name = module_name(module);
    if (!module->project)
        return self;
    /* Files of a package reach its __init__ as `from . import x`, without naming it. */
    bool package = text_equal(path_name(module->path), "__init__.py");
    vec_each(file, *module->project)
        if (!text_equal(file->path, module->path) &&
            (package || search_word(module->arena, imports, self->name, file->text)))
            vec_push(module->arena, &self->files, (Importer){.source = *file});
    return self;
}

static bool importer_matches(Module *module, const char *pattern, const char *word)
{
    vec_each(file, importers_of(module)->files)
        if (search_word(module->arena, pattern, word, file->source.text))
            return true;
    return false;
}

static unsigned outside_uses(Symbol *symbol)
{
    Module *module = symbol->scope->module;

    if (symbol->scope != module->scope)
        return symbol->scope->node->kind == N_CLASS ? READ | SET : 0;
    if (symbol->outside_uses)
        return symbol->outside_uses;
    /* A star import passes every name on to files that never mention this module. */
    bool read = importer_matches(module, "~", symbol->name) ||
                importer_matches(module, "~\\s+import\\s+\\*|(?:getattr|vars)\\(\\s*~|~\\.__dict__",
                                 importers_of(module)->name) ||
                map_get(&module->scope->symbols, "__all__");
    bool set = importer_matches(module, "\\.~\\s*[-+*/]?=(?!=)|setattr\\([^)]*~", symbol->name);
    symbol->outside_uses = USES_KNOWN | (read ? READ : 0) | (set ? SET : 0);
    return symbol->outside_uses;
}

bool is_read_by_others(Symbol *symbol)
{
    return outside_uses(symbol) & READ;
}

bool is_set_by_others(Symbol *symbol)
{
    return outside_uses(symbol) & SET;
}

bool is_redefined_by_others(Module *module, const char *name)
{
    return importer_matches(module, "\\bdef\\s+~|~\\s*[-+*/]?=(?!=)|setattr\\([^)]*~", name);
}

ModuleList importers_mentioning(Module *module, const char *word)
{
    ModuleList found = {0};

    vec_each(file, importers_of(module)->files) {
        if (!search_word(module->arena, "~", word, file->source.text))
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
