/* Runs the analysis to its fixed point, over a project or over one version of a file.
 *
 * Each outermost function is followed by itself, and again only when a cell that it read changes.
 * A survey keeps nothing but the cells: a file's tree is rebuilt for each visit, with only the
 * functions that need following, since all the trees of a large project would fill the memory. */
#include "rewrite/analysis/location/parts.h"

#include "base/parallel.h"
#include "rewrite/analysis/digest.h"

#include <string.h>

/* Each round carries a value at least one call further, or once more round a loop. */
enum { MAX_ROUNDS = 64 };

static NodeList outermost_functions(const Module *module)
{
    NodeList functions = {0};

    vec_each(frame, module->frames) {
        const Scope *outer = (*frame)->parent;
        while (outer && outer->node->kind == N_CLASS)
            outer = outer->parent;
        if (outer && !outer->parent && (*frame)->node->kind == N_FUNCTION &&
            !is_added_definition((*frame)->node))
            vec_push(module->arena, &functions, (*frame)->node);
    }
    return functions;
}

static FileParts *parts_of(Arena *arena, const Module *module)
{
    NodeList functions = outermost_functions(module);
    FileParts *self = arena_one(arena, FileParts);

    self->rest.is_stale = true;
    self->count = functions.count;
    self->functions = arena_array(arena, Part, functions.count);
    for (size_t i = 0; i < functions.count; i++)
        self->functions[i] = (Part){.start = functions.items[i]->span.start, .is_stale = true};
    return self;
}

static LocationAnalysis *new_analysis(ProjectLocations *survey, Module *module, FileParts *file,
                                      const LocationOptions *options)
{
    LocationAnalysis *self = arena_one(module->arena, LocationAnalysis);
    size_t count = module->tree->nodes.count;

    *self = (LocationAnalysis){
        .arena = module->arena,
        .module = module,
        .survey = survey,
        .file = file,
        .functions = arena_array(module->arena, Node *, file->count),
        .target = options->target,
        .on_host = options->on_host,
        .stem = kept_id(module->arena, NAMES_MODULE, module_stem(module->arena, module->path)),
        .imports_target = imports_package(module, target_package(options->target)),
        .nodes = arena_array(module->arena, Residency, count),
    };
    module->locations = self;
    NodeList present = outermost_functions(module);
    for (size_t i = 0, next = 0; i < file->count && next < present.count; i++)
        if (file->functions[i].start == present.items[next]->span.start)
            self->functions[i] = present.items[next++];
    return self;
}

/* `function` is NULL for the rest of the file. */
static void follow_until_steady(LocationAnalysis *self, Node *function)
{
    for (int round = 0; round < MAX_ROUNDS; round++) {
        self->part->is_stale = false;
        self->part->awaits = FOLLOW_CALLS;
        self->sources.count = self->globals_read.count = 0;
        self->pass++;
        if (function)
            follow_apart(self, function);
        else
            follow_statement(self, self->module->tree->root);
        if (!self->part->is_stale && is_demand_met(self))
            return;
    }
    self->part->is_stale = false;
}

static void follow_part(LocationAnalysis *self, Part *part, Node *function)
{
    self->part = part;
    self->phase = self->survey->phase;
    self->is_first_stage = true;
    follow_until_steady(self, function);
    if (part->awaits && part->awaits <= self->survey->phase) {
        self->phase = self->survey->phase;
        self->is_first_stage = false;
        follow_until_steady(self, function);
    }
    publish_demand(self);
    self->part = NULL;
}

static bool is_due(const Part *part, Guessing phase)
{
    return part->is_stale || (part->awaits && part->awaits <= phase);
}

static bool is_any_due(const FileParts *file, Guessing phase)
{
    for (size_t i = 0; i < file->count; i++)
        if (is_due(&file->functions[i], phase))
            return true;
    return is_due(&file->rest, phase);
}

/* The functions in the tree that are due, and that overlap the span. */
static void follow_functions(LocationAnalysis *self, Span span)
{
    FileParts *file = self->file;

    for (size_t i = 0; i < file->count; i++) {
        Node *function = self->functions[i];
        if (function && function->span.start < span.end && span.start < function->span.end &&
            is_due(&file->functions[i], self->survey->phase))
            follow_part(self, &file->functions[i], function);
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
    const char *slash = strrchr(stem, '/');
    if (slash && !map_get(&self->stems, slash + 1))
        map_put(self->arena, &self->stems, slash + 1, (void *)stem);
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

typedef struct {
    SourceText source;

    Arena *arena; /* of its parts */
    FileParts *parts;
    bool imports_target;
    bool is_whole;
} SurveyedFile;

typedef struct {
    ProjectLocations *locations;
    const LocationOptions *options;
    Vec(SurveyedFile) files;
} ProjectSurvey;

static void read_file(size_t index, void *data)
{
    ProjectSurvey *self = data;
    SurveyedFile *file = &self->files.items[index];
    Arena *scratch = arena_new();
    Error unparsable;
    Module *module = module_parse(scratch, file->source, self->options->project, &unparsable);

    if (module) {
        file->arena = arena_new();
        file->parts = parts_of(file->arena, module);
        file->imports_target = imports_package(module, target_package(self->options->target));
        /* A converter's name depends on every other in the file. */
        file->is_whole = bytes_find(file->source.text, file->source.text.data, HELPER_MARK);
        vec_each(symbol, module->scope->variables)
            map_put(file->arena, &file->parts->globals, (*symbol)->name, file);
    }
    arena_free(scratch);
}

static Module *module_to_visit(Arena *arena, const ProjectSurvey *self, const SurveyedFile *file,
                               bool with_functions)
{
    const SourceList *project = self->options->project;
    const FileParts *parts = file->parts;
    Digest *digest = digest_find(project, file->source.path);
    const Outline *outline = digest_outline(digest);
    bool *wanted = arena_array(arena, bool, outline->units.count);

    for (size_t i = 0; with_functions && i < parts->count; i++)
        if (is_due(&parts->functions[i], self->locations->phase))
            for (size_t unit = 0; unit < outline->units.count; unit++)
                wanted[unit] |=
                    outline->units.items[unit].span.start <= parts->functions[i].start &&
                    parts->functions[i].start < outline->units.items[unit].span.end;
    bool is_whole = file->is_whole || !parts->has_been_visited;
    Tree *tree =
        digest_slice_tree(arena, digest, (Slice){is_whole ? NULL : wanted, outline->units.count});
    /* Given the project, it would search that for floating-point traps on every visit. */
    Module *module = module_of_tree(tree, file->source.path, NULL);
    module->project = project;
    return module;
}

static void visit_file(const ProjectSurvey *self, const SurveyedFile *file, bool with_functions)
{
    Arena *arena = arena_new();
    LocationAnalysis *analysis =
        new_analysis(self->locations, module_to_visit(arena, self, file, with_functions),
                     file->parts, self->options);

    analysis->imports_target = file->imports_target;
    analysis->is_partial = file->parts->has_been_visited && !file->is_whole;
    follow_part(analysis, &file->parts->rest, NULL);
    if (with_functions)
        follow_functions(analysis, (Span){0, UINT32_MAX});
    file->parts->has_been_visited = true;

    arena_free(arena);
}

static void settle_project(const ProjectSurvey *self, bool with_functions)
{
    Guessing phase = self->locations->phase;
    bool followed = true;

    for (int round = 0; round < MAX_ROUNDS && followed; round++) {
        followed = false;
        vec_each(file, self->files)
            if (file->parts &&
                (with_functions ? is_any_due(file->parts, phase) : file->parts->rest.is_stale)) {
                visit_file(self, file, with_functions);
                followed = true;
            }
    }
}

const ProjectLocations *survey_project(Arena *arena, StringList ported,
                                       const LocationOptions *options)
{
    ProjectSurvey self = {.locations = arena_one(arena, ProjectLocations), .options = options};
    Arena *scratch = arena_new();
    Map chosen = {0};

    self.locations->arena = arena;
    vec_each(path, ported)
        map_put(scratch, &chosen, *path, &self);
    vec_each(file, options->project->files)
        if (map_get(&chosen, file->path))
            vec_push(scratch, &self.files, (SurveyedFile){.source = *file});
    parallel_for(self.files.count, options->threads, read_file, &self);
    vec_each(file, self.files)
        map_put(scratch, &chosen, file->source.path, file->parts);
    vec_each(file, options->project->files)
        list_module(self.locations, *file, map_get(&chosen, file->path), options->target);
    /* Imports first, or every function would be followed once for nothing. */
    settle_project(&self, false);
    for (Guessing phase = FOLLOW_CALLS; phase <= GUESS_THE_REST; phase++) {
        self.locations->phase = phase;
        settle_project(&self, true);
    }
    vec_each(file, self.files)
        arena_free(file->arena);
    arena_free(scratch);
    return self.locations;
}

static void settle_file(LocationAnalysis *self, Span span)
{
    FileParts *file = self->file;

    for (int round = 0; round < MAX_ROUNDS; round++) {
        unsigned before = self->pass;

        if (is_due(&file->rest, self->survey->phase))
            follow_part(self, &file->rest, NULL);
        follow_functions(self, span);

        if (self->pass == before)
            return;
    }
}

LocationAnalysis *locations_within(Module *module, const LocationOptions *options, Span span)
{
    const ProjectLocations *base = options->project ? options->project->survey : NULL;

    if (!module->locations) {
        ProjectLocations *own = arena_one(module->arena, ProjectLocations);
        *own = (ProjectLocations){.arena = module->arena, .base = base};
        new_analysis(own, module, parts_of(module->arena, module), options);
        if (base) {
            own->modules = base->modules;
            own->stems = base->stems;
            own->phase = GUESS_THE_REST;
        }
        for (; own->phase < GUESS_THE_REST; own->phase++)
            settle_file(module->locations, module->tree->root->span);
    }
    /* Without a survey, only the other functions can say what this one is given. */
    settle_file(module->locations,
                module->locations->survey->base ? span : module->tree->root->span);
    return module->locations;
}

bool may_guess(LocationAnalysis *self, Guessing phase)
{
    if (self->phase < phase && (!self->part->awaits || phase < self->part->awaits))
        self->part->awaits = phase;
    return self->phase >= phase;
}

void hold_back_guesses(LocationAnalysis *self)
{
    if (self->is_first_stage && self->phase == GUESS_THE_REST)
        self->phase = GUESS_PARAMETERS;
}
