#include "rewrite/analysis/backend_imports.h"

#include "base/files.h"
#include "rewrite/analysis/digest.h"
#include "rewrite/syntax/names.h"

#define USUAL_NAME "array_backend"
#define OTHER_NAME "numlift_backend"

Target backend_target(SourceText source)
{
    Bytes text = source.text;

    if (!text_among(path_name(source.path), USUAL_NAME ".py " OTHER_NAME ".py") ||
        !bytes_find(text, text.data, "ARRAY_BACKEND"))
        return TARGET_NUMPY;
    const char *mark = bytes_find(text, text.data, "\n" BACKEND_MARK);
    if (!mark)
        return TARGET_NUMPY;
    /* A formatter may have changed the quotes. */
    return text_starts_with(mark + strlen("\n" BACKEND_MARK "'"), "cupynumeric")
               ? TARGET_CUPYNUMERIC
               : TARGET_CUPY;
}

typedef struct {
    bool is_name_taken;
    Target target; /* TARGET_NUMPY while there is no such module */
} BackendFacts;

static BackendFacts facts_about(const SourceList *project)
{
    const BackendFacts *known = source_list_recall(project, USUAL_NAME);
    BackendFacts facts = {false, project ? TARGET_NUMPY : TARGET_CUPY};

    if (known || !project)
        return known ? *known : facts;
    vec_each(file, project->files) {
        Target target = backend_target(*file);
        if (target != TARGET_NUMPY)
            facts.target = target;
        else if (text_equal(path_name(file->path), USUAL_NAME ".py") ||
                 text_ends_with(file->path, USUAL_NAME "/__init__.py"))
            facts.is_name_taken = true;
    }
    source_list_remember(project, USUAL_NAME, &facts, sizeof facts);
    return facts;
}

const char *backend_name(const SourceList *project)
{
    return facts_about(project).is_name_taken ? OTHER_NAME : USUAL_NAME;
}

/* What follows the module in a dotted name: "", or from the dot on. NULL if it is not there. */
static const char *rest_after(const char *dotted, const char *name)
{
    const char *at = strstr(dotted, name);

    if (!at || (at > dotted && at[-1] != '.') || is_word_byte(at[strlen(name)]))
        return NULL;
    return at + strlen(name);
}

static const char *renamed(Arena *arena, const char *rest, Target target)
{
    const char *package = target == TARGET_CUPY ? "cupy" : "cupynumeric";

    if (!*rest || text_equal(rest, ".np"))
        return package;
    if (rest[1] == '_' || text_among(rest + 1, "to_host to_device host_callback fuse " ADAPTER))
        return text_format(arena, HELPER_PACKAGE "%s", rest);
    return text_format(arena, "%s%s", text_within(rest + 1, "scipy") ? "cupyx" : package, rest);
}

void resolve_backend_imports(Module *module)
{
    Bytes text = module->tree->text;

    if (!bytes_find(text, text.data, "_backend"))
        return;
    /* A port that is under way imports a module that is not there yet. */
    Target target = facts_about(module->project).target;
    if (target == TARGET_NUMPY && module->project->survey)
        target = module->project->survey_target;
    vec_each(at, module->tree->nodes) {
        Node *node = *at;
        const char *rest = node->kind == N_IMPORTED && target != TARGET_NUMPY
                               ? rest_after(node->name, backend_name(module->project))
                               : NULL;
        if (!rest || (!*rest && node->count))
            continue;
        if (!module->backend)
            module->backend = text_slice(module->arena, node->name, (size_t)(rest - node->name));
        node->name = name_kept(renamed(module->arena, rest, target));
    }
}

const char *imported_helper(const Symbol *symbol)
{
    const char *name = NULL;

    for (size_t i = 0; symbol && symbol->scope->module->backend && i < symbol->bindings.count;
         i++) {
        const Node *source = symbol->bindings.items[i]->parent;
        if (source->kind != N_IMPORTED || !text_starts_with(source->name, HELPER_PACKAGE "."))
            return NULL;
        name = source->name + strlen(HELPER_PACKAGE ".");
    }
    return name;
}
