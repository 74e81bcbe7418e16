/* Follows imports: to NumPy, to libraries, and through the project's own modules. */
#include "rewrite/analysis/location/parts.h"

#include "rewrite/analysis/flow.h"
#include "rewrite/library/api.h"
#include "rewrite/library/python_names.h"
#include "rewrite/library/target.h"
#include "rewrite/syntax/names.h"

#include <string.h>

enum { MAX_STAR_DEPTH = 6 };

const char *module_stem(Arena *arena, const char *path)
{
    const char *dot = strrchr(path, '.');
    size_t size = dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path);
    const char *stem = text_slice(arena, path, size);

    if (text_equal(stem, "__init__"))
        return "";
    return text_ends_with(stem, "/__init__") ? text_slice(arena, stem, size - strlen("/__init__"))
                                             : stem;
}

static bool is_from(const char *dotted, const char *package)
{
    return text_starts_with(dotted, package) && strchr(".", dotted[strlen(package)]);
}

bool imports_package(const Module *module, const char *package)
{
    vec_each(node, module->imports)
        if (is_from((*node)->name, package))
            return true;
    return module->backend && !text_equal(package, "numpy");
}

bool is_swapped_import(const LocationAnalysis *self, const Node *imported)
{
    return !self->imports_target && is_from(imported->name, "numpy") &&
           !(imported->count && text_starts_with(imported->kids[0]->name, HOST_ALIAS));
}

static const char *parent_of(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');

    return text_slice(arena, path, slash ? (size_t)(slash - path) : 0);
}

static const char *within(Arena *arena, const char *folder, const char *name)
{
    return *folder ? text_format(arena, "%s/%s", folder, name) : name;
}

static Location project_module(LocationAnalysis *self, const char *stem)
{
    const ModuleState *state = map_get(&self->survey->modules, stem);

    if (!state)
        return (Location){0};
    stem = kept_id(self->arena, NAMES_MODULE, stem);
    cell_add(self, CELL_H5PY, self->stem, NULL, cell_get(self, CELL_H5PY, stem, NULL));
    if (stem != self->stem)
        cell_add(self, CELL_IMPORTED, stem, NULL, location_kind(H_NONE));
    if (*state == MODULE_ON_TARGET)
        return location_kind(H_UNKNOWN);
    return *state == MODULE_PORTED ? location_of_id(self->arena, stem)
                                   : location_named(self->arena, NAMES_LIBRARY, stem);
}

/* The search path is not known, so the nearest file of that name is taken. */
static Location top_module(LocationAnalysis *self, const char *name)
{
    Arena *arena = self->arena;
    const char *folder = self->module->path;
    Location found = {0};

    if (text_equal(name, target_package(self->target)))
        return location_named(arena, NAMES_TARGET, "numpy");
    if (text_equal(name, "numpy"))
        return location_named(arena, self->imports_target ? NAMES_NUMPY : NAMES_TARGET, name);
    if (is_known_library(name))
        return location_named(arena, NAMES_LIBRARY, name);
    while (*folder && !found.kinds) {
        folder = parent_of(arena, folder);
        found = project_module(self, within(arena, folder, name));
    }
    if (found.kinds)
        return found;
    const char *stem = map_get(&self->survey->stems, name);
    return stem ? project_module(self, stem) : location_named(arena, NAMES_LIBRARY, name);
}

const char *ported_stem(const LocationAnalysis *self, const char *name)
{
    return location_name(top_module((LocationAnalysis *)self, name), NAMES_MODULE);
}

const char *own_stem(const LocationAnalysis *self)
{
    return self->stem;
}

bool survey_has_arrays(const LocationAnalysis *self)
{
    return self->survey->base && self->survey->base->has_arrays;
}

static Location member_of_each(LocationAnalysis *self, Location owners, const char *name)
{
    Location all = location_kind(owners.kinds & H_UNKNOWN);

    vec_each(owner, owners.names)
        all = location_join(self->arena, all, member_of(self, *owner, name_kept(name)));
    return all;
}

static Location dotted_module(LocationAnalysis *self, const char *dotted)
{
    Arena *arena = self->arena;
    size_t dots = strspn(dotted, ".");
    const char *folder = self->module->path;
    Location value = {0};

    for (size_t i = 0; i < dots; i++)
        folder = parent_of(arena, folder);
    if (dots)
        value = location_named(arena, NAMES_MODULE, folder);
    for (const char *at = dotted + dots; *at; at += *at == '.') {
        const char *name = text_slice(arena, at, strcspn(at, "."));
        const char *package = location_name(value, NAMES_MODULE);
        /* A package may well have a function that is named after its module. */
        Location inner =
            package ? project_module(self, within(arena, package, name)) : (Location){0};
        value = at == dotted  ? top_module(self, name)
                : inner.kinds ? inner
                              : member_of_each(self, value, name);
        at += strlen(name);
    }
    return value;
}

Location imported_value(LocationAnalysis *self, const Node *imported)
{
    const char *dotted = imported->name, *dot = strrchr(dotted, '.');

    if (self->module->backend && text_starts_with(dotted, "helper."))
        return location_kind(H_INERT);
    if (is_from(dotted, "numpy") && !is_swapped_import(self, imported))
        return location_named(self->arena, NAMES_NUMPY, dotted);
    if (is_from(dotted, "h5py") && !handler_around(imported))
        cell_add(self, CELL_H5PY, self->stem, NULL, location_kind(H_NONE));
    if (!dot || !imported->count)
        return dotted_module(self, dotted);
    const char *owner = text_slice(self->arena, dotted, (size_t)(dot - dotted));
    return member_of_each(self, dotted_module(self, owner), dot + 1);
}

bool starts_program_with_h5py(const LocationAnalysis *self)
{
    return cell_get(self, CELL_H5PY, self->stem, NULL).kinds &&
           (!cell_get(self, CELL_IMPORTED, self->stem, NULL).kinds ||
            strstr(self->module->tree->text.data, "__main__"));
}

const char *unported_source(const LocationAnalysis *self, const Node *imported)
{
    const char *dotted = location_name(location_at(self, imported), NAMES_LIBRARY);
    const char *stem = dotted ? text_slice(self->arena, dotted, strcspn(dotted, ".")) : NULL;
    const ModuleState *state = stem ? map_get(&self->survey->modules, stem) : NULL;

    return state && *state == MODULE_ON_NUMPY && !is_known_library(stem) ? stem : NULL;
}

static Location global_of(LocationAnalysis *self, const char *stem, const char *name, int depth);

static bool numpy_has(const LocationAnalysis *self, const char *module, const char *name)
{
    const char *dotted = text_format(self->arena, "%s.%s", module, name);

    return *name != '_' && !is_sometimes_numpys(name) &&
           (target_support(self->target, dotted) != SUPPORT_UNLISTED || api_exports(dotted));
}

static bool is_pylab(const char *source)
{
    return *source == NAMES_LIBRARY && text_among(source + 1, "pylab matplotlib.pylab");
}

static Location pylab_value(const LocationAnalysis *self, const char *name)
{
    static const char *const MODULES[] = {"numpy.linalg", "numpy.random", "numpy.fft", "numpy"};
    Naming naming = self->imports_target ? NAMES_NUMPY : NAMES_TARGET;

    if (text_equal(name, "np"))
        return location_named(self->arena, naming, "numpy");
    for (size_t i = 0; i < COUNT_OF(MODULES); i++)
        if (numpy_has(self, MODULES[i], name))
            return location_named(self->arena, naming,
                                  text_format(self->arena, "%s.%s", MODULES[i], name));
    return (Location){0};
}

/* Only from a module that is known to have the name. */
static Location starred_value(LocationAnalysis *self, const char *source, const char *name,
                              int depth)
{
    if (*source == NAMES_MODULE)
        return global_of(self, source + 1, name, depth + 1);
    if (is_pylab(source))
        return pylab_value(self, name);
    bool has = *source == NAMES_LIBRARY
                   ? api_exports(text_format(self->arena, "%s.%s", source + 1, name))
                   : numpy_has(self, source + 1, name);
    return has ? member_of(self, source, name) : (Location){0};
}

static Location global_of(LocationAnalysis *self, const char *stem, const char *name, int depth)
{
    Location value = cell_get(self, CELL_GLOBAL, stem, name);
    StringList stars = cell_get(self, CELL_STARS, stem, NULL).names;

    for (size_t i = stars.count; i-- > 0 && !value.kinds && depth < MAX_STAR_DEPTH;)
        value = starred_value(self, stars.items[i], name, depth);
    return value;
}

Location member_of(LocationAnalysis *self, const char *owner, const char *name)
{
    Arena *arena = self->arena;

    if (*owner == NAMES_MODULE)
        return location_join(arena, global_of(self, owner + 1, name, 0),
                             project_module(self, within(arena, owner + 1, name)));
    if (*owner == NAMES_CLASS)
        return cell_get(self, CELL_ATTRIBUTE, NULL, name);
    if (*owner == NAMES_FUNCTION || *owner == NAMES_BUILTIN)
        return location_kind(H_UNKNOWN);
    return location_member(arena, owner, name);
}

Location unbound_value(LocationAnalysis *self, Node *name)
{
    StringList stars = self->module->scope->star_imports;
    const char *library = NULL;

    for (size_t i = stars.count; i-- > 0;) {
        StringList sources = dotted_module(self, stars.items[i]).names;
        vec_each(source, sources) {
            Location value = starred_value(self, *source, name->name, 0);
            self->nodes[name->id].from_pylab =
                is_pylab(*source) && location_name(value, NAMES_TARGET);
            if (value.kinds)
                return value;
            if (!library && **source == NAMES_LIBRARY &&
                library_call(self->arena, *source + 1).title)
                library = *source;
        }
    }
    if (is_builtin_name(name->name))
        return location_named(self->arena, NAMES_BUILTIN, name->name);
    /* One of the project's modules may yet turn out to have it. */
    return library && may_guess(self, GUESS_PARAMETERS) ? member_of(self, library, name->name)
                                                        : (Location){0};
}

static bool is_imported(const Node *name)
{
    if (name->symbol)
        vec_each(binding, name->symbol->bindings)
            if ((*binding)->parent->kind == N_IMPORTED)
                return true;
    return !name->symbol;
}

/* Attributes are followed by their names alone, so a value that may be `np.inf` is not that. */
static bool stands_for_module(const LocationAnalysis *self, const Node *owner)
{
    Location value = location_at(self, owner);

    return location_only(value, H_NAMED) ||
           text_equal(location_name(value, NAMES_TARGET), "numpy") || target_name_at(self, owner);
}

const char *target_name_at(const LocationAnalysis *self, const Node *node)
{
    Location value = location_at(self, node);
    const char *dotted = location_name(value, NAMES_TARGET);

    if (!dotted || node->flags & IS_STORE)
        return NULL;
    vec_each(name, value.names)
        if (!text_equal(*name + 1, dotted))
            return NULL;
    if (node->kind == N_ATTRIBUTE)
        return stands_for_module(self, node->kids[0]) ? dotted : NULL;
    return node->kind == N_NAME && is_imported(node) ? dotted : NULL;
}
