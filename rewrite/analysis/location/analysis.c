/* Runs the analysis to its fixed point, over a project or over one version of a file. */
#include "rewrite/analysis/location/parts.h"

#include "rewrite/library/target.h"
#include "rewrite/syntax/names.h"

#include <string.h>

/* Each round carries a value at least one call further. */
enum { MAX_ROUNDS = 64, MAX_KEY = 1024 };

typedef struct {
    Location value;
    Vec(LocationAnalysis *) readers; /* those to follow again when it changes */
} CellState;

/* Keys that are cut short merge their cells, which is safe. */
static MapKey write_key(char *key, Cell cell, const char *owner, const char *name)
{
    size_t first = strnlen(owner, MAX_KEY / 2 - 2), second = strnlen(name, MAX_KEY / 2 - 2);

    *key = (char)cell;
    char *end = mempcpy(key + 1, owner, first);
    *end = ' ';
    *(char *)mempcpy(end + 1, name, second) = '\0';
    return map_key(key);
}

static CellState *cell_at(ProjectLocations *survey, Cell cell, const char *owner, const char *name)
{
    char text[MAX_KEY];
    MapKey key = write_key(text, cell, owner, name);
    CellState *state = map_find(&survey->cells, key);

    if (state)
        return state;
    const CellState *inherited = survey->base ? map_find(&survey->base->cells, key) : NULL;
    state = arena_one(survey->arena, CellState);
    state->value = inherited ? inherited->value : (Location){0};
    key.text = text_copy(survey->arena, text);
    map_set(survey->arena, &survey->cells, key, state);
    return state;
}

Location cell_get(const LocationAnalysis *self, Cell cell, const char *owner, const char *name)
{
    CellState *state = cell_at(self->survey, cell, owner, name);
    size_t count = state->readers.count;

    /* A file is listed again only when others have read the cell in between. */
    if (!count || state->readers.items[count - 1] != self)
        vec_push(self->survey->arena, &state->readers, (LocationAnalysis *)self);
    return state->value;
}

void cell_add(LocationAnalysis *self, Cell cell, const char *owner, const char *name,
              Location value)
{
    CellState *state = cell_at(self->survey, cell, owner, name);
    Location joined = location_join(self->arena, state->value, value);

    if (location_equal(state->value, joined))
        return;
    state->value = location_copy(self->survey->arena, joined);
    vec_each(reader, state->readers)
        (*reader)->is_stale = true;
    state->readers.count = 0;
}

const char *target_package(Target target)
{
    return target == TARGET_CUPY ? "cupy" : target == TARGET_NUMPY ? "numpy" : "cupynumeric";
}

bool text_imports(Arena *arena, Bytes text, const char *package)
{
    static const char *const LEADS[] = {"import", "from"};

    for (size_t i = 0; i < COUNT_OF(LEADS); i++) {
        const char *words = text_format(arena, "%s %s", LEADS[i], package);
        for (const char *at = text.data; at && (at = strstr(at, words)); at++)
            if (!is_word_byte(at[strlen(words)]))
                return true;
    }
    return false;
}

static LocationAnalysis *new_analysis(ProjectLocations *survey, Module *module,
                                      const LocationOptions *options)
{
    LocationAnalysis *self = arena_one(module->arena, LocationAnalysis);

    *self = (LocationAnalysis){
        .arena = module->arena,
        .module = module,
        .survey = survey,
        .target = options->target,
        .on_host = options->on_host,
        .stem = module_stem(survey->arena, module->path),
        .imports_target = imports_package(module, target_package(options->target)),
        .nodes = arena_array(module->arena, Residency, module->tree->nodes.count),
    };
    return self;
}

/* What a pass works out on its way is many times what it keeps, so only that is carried over. */
static void follow_afresh(LocationAnalysis *self)
{
    Arena *before = self->kept;

    self->arena = arena_new();
    follow_statement(self, self->module->tree->root);
    self->kept = arena_new();
    for (size_t i = 0; i < self->module->tree->nodes.count; i++) {
        Residency *known = &self->nodes[i];
        known->value = location_copy(self->kept, known->value);
        known->library = known->library ? name_kept(known->library) : NULL;
    }
    arena_free(self->arena);
    arena_free(before);
}

static bool follow_stale(LocationAnalysis **files, size_t count)
{
    bool followed = false;

    for (size_t i = 0; i < count; i++) {
        if (!files[i]->is_stale)
            continue;
        files[i]->is_stale = false;
        followed = true;
        if (count > 1)
            follow_afresh(files[i]);
        else
            follow_statement(files[i], files[i]->module->tree->root);
    }
    return followed;
}

static void settle(ProjectLocations *survey, LocationAnalysis **files, size_t count)
{
    for (Guessing phase = FOLLOW_CALLS; phase <= GUESS_THE_REST; phase++) {
        survey->phase = phase;
        for (size_t i = 0; i < count; i++)
            files[i]->is_stale = true;
        for (int round = 0; round < MAX_ROUNDS && follow_stale(files, count); round++)
            continue;
    }
}

static void add_module(ProjectLocations *self, const char *stem, ModuleState state)
{
    ModuleState *known = map_get(&self->modules, stem);

    if (known) {
        *known = state < *known ? state : *known;
        return;
    }
    map_put(self->arena, &self->modules, stem, arena_copy(self->arena, &state, sizeof state));
    vec_push(self->arena, &self->stems, stem);
}

static void list_module(ProjectLocations *self, SourceText file, bool ported, Target target)
{
    const char *stem = module_stem(self->arena, file.path);
    ModuleState state = MODULE_ON_HOST;

    if (text_imports(self->arena, file.text, target_package(target)))
        state = MODULE_ON_TARGET;
    else if (text_imports(self->arena, file.text, "numpy"))
        state = MODULE_ON_NUMPY;
    for (;;) {
        add_module(self, stem, ported ? MODULE_PORTED : state);
        const char *slash = strrchr(stem, '/');
        if (!slash)
            return;
        stem = text_slice(self->arena, stem, (size_t)(slash - stem));
    }
}

const ProjectLocations *survey_project(Arena *arena, StringList ported,
                                       const LocationOptions *options)
{
    const SourceList *project = options->project;
    ProjectLocations *self = arena_one(arena, ProjectLocations);
    Arena *trees = arena_new();
    Vec(LocationAnalysis *) files = {0};
    Map chosen = {0};
    Error unparsable;

    self->arena = arena;
    vec_each(path, ported)
        map_put(trees, &chosen, *path, self);
    vec_each(file, project->files) {
        Module *module =
            map_get(&chosen, file->path) ? module_parse(trees, *file, project, &unparsable) : NULL;
        list_module(self, *file, module != NULL, options->target);
        if (module)
            vec_push(trees, &files, new_analysis(self, module, options));
    }
    settle(self, files.items, files.count);
    vec_each(file, files)
        arena_free((*file)->kept);
    arena_free(trees);
    return self;
}

LocationAnalysis *locations_of(Module *module, const LocationOptions *options)
{
    if (module->locations)
        return module->locations;
    ProjectLocations *own = arena_one(module->arena, ProjectLocations);
    const ProjectLocations *base = options->project ? options->project->survey : NULL;

    *own = (ProjectLocations){.arena = module->arena, .base = base};
    if (base) {
        own->modules = base->modules;
        own->stems = base->stems;
    }
    LocationAnalysis *self = new_analysis(own, module, options);
    settle(own, &self, 1);
    return module->locations = self;
}

const Residency *residency_of(const LocationAnalysis *self, const Node *node)
{
    return &self->nodes[node->id];
}

Location location_at(const LocationAnalysis *self, const Node *node)
{
    return node ? self->nodes[node->id].value : (Location){0};
}

bool is_asked_on_host(const LocationAnalysis *self, const char *dotted)
{
    const char *rest = dotted + strlen("numpy.");

    vec_each(name, self->on_host) {
        const char *wanted = *name;
        if (text_starts_with(wanted, "np.") || text_starts_with(wanted, "numpy."))
            wanted = strchr(wanted, '.') + 1;
        if (text_starts_with(rest, wanted) && strchr(".", rest[strlen(wanted)]))
            return true;
    }
    return false;
}

bool is_numpys_name(const LocationAnalysis *self, const char *dotted)
{
    if (!text_starts_with(dotted, "numpy."))
        return false;
    NumpyRole role = numpy_role(dotted);
    Support support = target_support(self->target, dotted);
    if (role == ROLE_SETTING)
        return support == SUPPORT_MISSING || support == SUPPORT_UNLISTED;
    return role != ROLE_ARRAY_WORK || is_asked_on_host(self, dotted) ||
           (support == SUPPORT_MISSING && list_contains(self->on_host, "ALL") &&
            !text_starts_with(dotted, "numpy.random."));
}

bool is_compiled_for_host(const Node *node)
{
    if (!is_compiled(node))
        return false;
    for (; node; node = node->parent)
        if (node->kind == N_FUNCTION && node->kids[DECORATORS] &&
            strstr(text_of(node->kids[DECORATORS]), "fuse"))
            return false;
    return true;
}

static const char *const CONVERTERS[] = {"to_host", "to_device", "host_callback"};

bool is_added_definition(const Node *statement)
{
    const char *line = tree_of(statement)->text.data + statement->span.start;

    return node_is_statement(statement) && statement->parent->parent->kind == N_MODULE &&
           memmem(line, strcspn(line, "\n"), HELPER_MARK, strlen(HELPER_MARK));
}

static bool is_taken(const Module *module, const char *name)
{
    vec_each(frame, module->frames) {
        const Symbol *symbol = map_get(&(*frame)->symbols, name);
        if (symbol && (*frame)->node->kind != N_CLASS &&
            !(symbol->bindings.count && is_added_definition(symbol->bindings.items[0]->parent)))
            return true;
    }
    return false;
}

const char *converter_name(Module *module, Converter converter)
{
    if (!module->converters)
        module->converters = arena_array(module->arena, const char *, CONVERTER_COUNT);
    const char **name = &module->converters[converter];
    if (*name)
        return *name;
    *name = CONVERTERS[converter];
    for (int suffix = 2; is_taken(module, *name); suffix++)
        *name = text_format(module->arena, "%s_%d", CONVERTERS[converter], suffix);
    return *name;
}

bool is_converter_call(const Node *node, Converter converter)
{
    const Node *function = node_is(node, N_CALL) && node->count == 2 ? node->kids[0] : NULL;

    return node_is(function, N_NAME) && text_starts_with(function->name, CONVERTERS[converter]) &&
           text_equal(function->name, converter_name(node->scope->module, converter));
}
