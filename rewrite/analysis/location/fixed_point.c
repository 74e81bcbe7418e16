/* Runs the analysis to its fixed point over one version of a file. Each outermost function is
 * followed by itself, and again only when a cell that it read changes. */
#include "rewrite/analysis/location/fixed_point.h"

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

FileParts *file_parts_new(Arena *arena, const Module *module)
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

LocationAnalysis *location_analysis_new(ProjectLocations *survey, Module *module, FileParts *file,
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

void follow_part(LocationAnalysis *self, Part *part, Node *function)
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

bool part_is_due(const Part *part, Guessing phase)
{
    return part->is_stale || (part->awaits && part->awaits <= phase);
}

void follow_functions(LocationAnalysis *self, Span span)
{
    FileParts *file = self->file;

    for (size_t i = 0; i < file->count; i++) {
        Node *function = self->functions[i];
        if (function && function->span.start < span.end && span.start < function->span.end &&
            part_is_due(&file->functions[i], self->survey->phase))
            follow_part(self, &file->functions[i], function);
    }
}

static void settle_file(LocationAnalysis *self, Span span)
{
    FileParts *file = self->file;

    for (int round = 0; round < MAX_ROUNDS; round++) {
        unsigned before = self->pass;

        if (part_is_due(&file->rest, self->survey->phase))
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
        location_analysis_new(own, module, file_parts_new(module->arena, module), options);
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
