/* Runs the analysis to its fixed point, over a project or over one version of a file. */
#include "rewrite/facts/residence_parts.h"

#include "rewrite/facts/target.h"

#include <stdio.h>
#include <string.h>

/* Each round carries a value at least one call further. */
enum { MAX_ROUNDS = 64, MAX_KEY = 1024 };

static Held *find_cell(const Survey *survey, const char *key)
{
    Held *cell = map_get(&survey->cells, key);

    return cell || !survey->base ? cell : find_cell(survey->base, key);
}

/* Keys that are cut short merge their cells, which is safe. */
static void write_key(char *key, Cell cell, const char *owner, const char *name)
{
    (void)snprintf(key, MAX_KEY, "%c%s %s", (char)cell, owner, name);
}

Held cell_get(const Residence *self, Cell cell, const char *owner, const char *name)
{
    char key[MAX_KEY];

    write_key(key, cell, owner, name);
    const Held *found = find_cell(self->survey, key);
    return found ? *found : (Held){0};
}

void cell_add(Residence *self, Cell cell, const char *owner, const char *name, Held value)
{
    Survey *survey = self->survey;
    Held old = cell_get(self, cell, owner, name), joined = held_join(self->arena, old, value);
    char key[MAX_KEY];

    if (held_equal(old, joined))
        return;
    write_key(key, cell, owner, name);
    map_put(self->arena, &survey->cells, text_copy(self->arena, key),
            arena_copy(self->arena, &joined, sizeof joined));
    survey->changed = true;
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

static Residence *new_residence(Survey *survey, Module *module, const PlanOptions *options)
{
    Residence *self = arena_one(module->arena, Residence);

    *self = (Residence){
        .arena = survey->arena,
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

static void settle(Survey *survey, Residence **files, size_t count)
{
    for (Guessing phase = FOLLOW_CALLS; phase <= GUESS_THE_REST; phase++) {
        survey->phase = phase;
        survey->changed = true;
        for (int round = 0; survey->changed && round < MAX_ROUNDS; round++) {
            survey->changed = false;
            for (size_t i = 0; i < count; i++)
                follow_statement(files[i], files[i]->module->tree->root);
        }
    }
}

static void add_module(Survey *self, const char *stem, ModuleState state)
{
    ModuleState *known = map_get(&self->modules, stem);

    if (known) {
        *known = state < *known ? state : *known;
        return;
    }
    map_put(self->arena, &self->modules, stem, arena_copy(self->arena, &state, sizeof state));
    vec_push(self->arena, &self->stems, stem);
}

static void list_module(Survey *self, SourceText file, bool ported, Target target)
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

const Survey *survey_project(Arena *arena, const SourceList *project, StringList ported,
                             const PlanOptions *options)
{
    Survey *self = arena_one(arena, Survey);
    Arena *trees = arena_new();
    Vec(Residence *) files = {0};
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
            vec_push(trees, &files, new_residence(self, module, options));
    }
    settle(self, files.items, files.count);
    arena_free(trees);
    return self;
}

Residence *residence_of(Module *module, const PlanOptions *options)
{
    Survey *own = arena_one(module->arena, Survey);
    const Survey *base = options->project ? options->project->survey : NULL;

    *own = (Survey){.arena = module->arena, .base = base};
    if (base) {
        own->modules = base->modules;
        own->stems = base->stems;
    }
    Residence *self = new_residence(own, module, options);
    settle(own, &self, 1);
    return self;
}

const Residency *residency_of(const Residence *self, const Node *node)
{
    return &self->nodes[node->id];
}

Held held_at(const Residence *self, const Node *node)
{
    return node ? self->nodes[node->id].value : (Held){0};
}

bool is_asked_on_host(const Residence *self, const char *dotted)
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

bool is_numpys_name(const Residence *self, const char *dotted)
{
    if (!text_starts_with(dotted, "numpy."))
        return false;
    NumpyRole role = numpy_role(self->arena, dotted);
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
