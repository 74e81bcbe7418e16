/* Follows a script's imports through the project, to see whether all the code that it can run is
 * the project's own or a library's whose ways are known. */
#include "rewrite/analysis/project.h"

#include "base/files.h"
#include "rewrite/analysis/backend_imports.h"
#include "rewrite/analysis/digest.h"
#include "rewrite/library/host_libraries.h"

/* A larger program is not read for this, and gets guards instead. */
enum { MAX_FILES_FOLLOWED = 48 };

typedef struct {
    const Module *script;
    Vec(const Module *) reached;
    Map packages; /* those that have been met */
} Reach;

static bool take_in(Reach *self, SourceText source)
{
    const Module *script = self->script;
    Error ignored;

    if (self->reached.count >= MAX_FILES_FOLLOWED)
        return false;
    const Module *module = module_parse(script->arena, source, script->project, &ignored);
    if (module)
        vec_push(script->arena, &self->reached, module);
    return module;
}

/* Python looks beside the script first. A package of the project is taken whole. */
static bool follow(Reach *self, const char *package)
{
    const Module *script = self->script;
    const char *stem =
        text_format(script->arena, "%.*s%s", (int)(path_name(script->path) - script->path),
                    script->path, package);
    bool is_own = false;

    if (!*package || map_get(&self->packages, package))
        return true;
    map_put(script->arena, &self->packages, package, self);
    vec_each(file, script->project->files) {
        const char *rest = text_starts_with(file->path, stem) ? file->path + strlen(stem) : "";
        if (*rest != '/' && !text_equal(rest, ".py"))
            continue;
        if (!take_in(self, *file))
            return false;
        is_own = true;
    }
    return is_own || text_among(package, "numpy " HELPER_PACKAGE) || is_known_library(package);
}

/* A pickle may hold an object of any class. */
static bool loads_other_code(const Module *module)
{
    Bytes text = module->tree->text;

    vec_each(import, module->imports)
        if (text_within((*import)->name, "pickle shelve joblib dill") &&
            (bytes_find(text, text.data, "load") || bytes_find(text, text.data, "shelve")))
            return true;
    return text_traits(text, LOADS_ANY_FILE | LOADS_BY_NAME | DIVERTS_IMPORTS) ||
           bytes_find(text, text.data, "allow_pickle");
}

static bool test_strangers(const Module *script)
{
    Reach self = {.script = script};

    vec_push(script->arena, &self.reached, script);
    for (size_t i = 0; i < self.reached.count; i++) {
        const Module *module = self.reached.items[i];
        if (loads_other_code(module))
            return true;
        vec_each(import, module->imports) {
            const char *name = (*import)->name;
            if (!follow(&self, text_slice(script->arena, name, strcspn(name, "."))))
                return true;
        }
    }
    return false;
}

bool may_run_strange_code(Module *module)
{
    Module *root = module->root ? module->root : module;

    return !root->project || !is_script(root) || module_test(root, test_strangers);
}
