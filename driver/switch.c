#include "driver/switch.h"

#include "base/files.h"
#include "rewrite/analysis/backend_imports.h"
#include "rewrite/analysis/digest.h"
#include "rewrite/analysis/location/analysis.h"
#include "rewrite/analysis/project.h"

/* The package that a binding gives its variable, by an import or by way of one. */
static const char *package_bound_by(const Node *binding)
{
    const Node *source = binding->parent;
    const Symbol *other = assignment_target(source) ? source->kids[0]->symbol : NULL;

    for (size_t i = 0; other && i < other->bindings.count; i++)
        if (other->bindings.items[i]->parent->kind == N_IMPORTED)
            source = other->bindings.items[i]->parent;
    return source->kind == N_IMPORTED ? source->name : NULL;
}

static bool is_switch(const Symbol *symbol, const char *target)
{
    bool has_numpy = false, has_target = false;

    vec_each(binding, symbol->bindings) {
        has_numpy |= text_equal(package_bound_by(*binding), "numpy");
        has_target |= text_equal(package_bound_by(*binding), target);
    }
    return has_numpy && has_target;
}

static const char *obstacle_in(const Job *job, const Module *module, const Symbol *symbol)
{
    if (symbol->rebound_elsewhere)
        return "a function changes it while the program runs, which an import cannot follow";
    vec_each(imported, module->imports) {
        const char *name = (*imported)->name;
        const char *stem = text_slice(module->arena, name, strcspn(name, "."));
        bool is_own = *name == '.';
        vec_each(file, job->context.files)
            is_own |=
                text_equal(path_name(file->path), text_format(module->arena, "%s.py", stem)) ||
                text_ends_with(file->path, text_format(module->arena, "%s/__init__.py", stem));
        if (is_own)
            return "its module imports others of the project, which would import it back";
    }
    return works_when_run((Module *)module) ? "its module is a script" : NULL;
}

static void consider(Job *job, const Module *module)
{
    const char *target = target_package(job->settings->defaults.target);

    vec_each(symbol, module->scope->variables) {
        if (!is_switch(*symbol, target))
            continue;
        const char *obstacle =
            job->own_switch.path ? "another is in use" : obstacle_in(job, module, *symbol);
        if (!obstacle)
            job->own_switch = (Switch){module->path, text_copy(job->arena, (*symbol)->name)};
        else if (job->files.count > 1)
            job_note(job, "%s chooses an array package as `%s`, but the port does not go by it: %s",
                     module->path, (*symbol)->name, obstacle);
    }
}

void switch_find(Job *job)
{
    Error unparsable;

    vec_each(file, job->context.files) {
        if (!text_imports(job->arena, file->text, target_package(job->settings->defaults.target)) ||
            backend_target(*file) != TARGET_NUMPY || is_test_file(file->path))
            continue;
        Arena *scratch = arena_new();
        const Module *module = module_parse(scratch, *file, &job->context, &unparsable);
        if (module && !module->is_notebook)
            consider(job, module);
        arena_free(scratch);
    }
}

const char *switch_import(Arena *arena, const Job *job, const char *backend)
{
    Switch own = job->own_switch;
    int folder = (int)(path_name(backend) - backend);

    if (!own.path || strncmp(own.path, backend, (size_t)folder) != 0)
        return NULL;
    bool is_package =
        digest_find(&job->context, text_format(arena, "%.*s__init__.py", folder, backend));
    char *module = text_copy(arena, own.path + folder);
    module[strlen(module) - strlen(text_ends_with(module, "__init__.py") ? "__init__.py" : ".py")] =
        '\0';
    if (text_ends_with(module, "/"))
        module[strlen(module) - 1] = '\0';
    for (char *at = module; (at = strchr(at, '/'));)
        *at = '.';
    return text_format(arena, "from %s%s import %s%s", is_package ? "." : "", module, own.name,
                       text_equal(own.name, "np") ? "" : " as np");
}
