/* Runs the analysis to its fixed point over a project.
 *
 * A survey keeps nothing but the cells: a file's tree is rebuilt for each visit, with only the
 * functions that need following, since all the trees of a large project would fill the memory.
 * What the cells come to depends on the order of the visits, so one thread makes them all, while
 * another builds the trees that it is likely to want next. */
#include "rewrite/analysis/location/fixed_point.h"

#include "base/parallel.h"
#include "rewrite/analysis/backend_imports.h"
#include "rewrite/analysis/digest.h"
#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/sharing.h"

#include <string.h>

/* The further ahead a tree is built, the more often it lacks a function that has fallen due. */
enum { STRETCH_VISITS = 12 };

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

static void list_module(ProjectLocations *self, SourceText file, bool ported, bool is_kept,
                        Target target)
{
    const char *stem = module_stem(self->arena, file.path);
    ModuleState state = MODULE_ON_HOST;

    if (text_imports(self->arena, file.text, target_package(target)) ||
        bytes_find(file.text, file.text.data, "\n" DEVICE_FLAG " = "))
        state = MODULE_ON_TARGET;
    else if (!is_kept && text_imports(self->arena, file.text, "numpy"))
        state = MODULE_ON_NUMPY;
    self->has_arrays |= ported && state != MODULE_ON_HOST;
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
    Digest *digest;
    Arena *arena; /* of its parts */
    FileParts *parts;
    bool imports_target;
    bool is_whole;
} SurveyedFile;

typedef struct {
    const SurveyedFile *file;
    Slice slice;
    Arena *arena;
    LocationAnalysis *analysis;
} FileVisit;

/* Some files in a row, with the visits to those that were due when it was drawn up. */
typedef struct {
    size_t start, end;
    FileVisit visits[STRETCH_VISITS];
    size_t count;
} Stretch;

typedef struct {
    ProjectLocations *locations;
    const LocationOptions *options;
    Vec(SurveyedFile) files;
    bool with_functions; /* or only the rest of each file */
    /* Of the round under way. */
    bool has_followed;
    Stretch present, coming;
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
        file->parts = file_parts_new(file->arena, module);
        file->imports_target = imports_package(module, target_package(self->options->target));
        /* A converter's name depends on every other in the file. */
        file->is_whole =
            module->backend || bytes_find(file->source.text, file->source.text.data, HELPER_MARK);
        vec_each(symbol, module->scope->variables)
            map_put(file->arena, &file->parts->globals, (*symbol)->name, file);
    }
    arena_free(scratch);
}

static bool needs_visit(const ProjectSurvey *self, const SurveyedFile *file)
{
    const FileParts *parts = file->parts;
    Guessing phase = self->locations->phase;

    if (!parts || !self->with_functions)
        return parts && parts->rest.is_stale;
    for (size_t i = 0; i < parts->count; i++)
        if (part_is_due(&parts->functions[i], phase))
            return true;
    return part_is_due(&parts->rest, phase);
}

/* As things stand. Its analysis is yet to be made. */
static FileVisit visit_to(const ProjectSurvey *self, const SurveyedFile *file)
{
    const FileParts *parts = file->parts;
    const Outline *outline = digest_outline(file->digest);
    FileVisit visit = {.file = file, .arena = arena_new(), .slice.count = outline->units.count};

    if (file->is_whole || !parts->has_been_visited)
        return visit;
    bool *wanted = arena_array(visit.arena, bool, outline->units.count);
    for (size_t i = 0; self->with_functions && i < parts->count; i++) {
        uint32_t start = parts->functions[i].start;
        if (!part_is_due(&parts->functions[i], self->locations->phase))
            continue;
        for (size_t unit = 0; unit < outline->units.count; unit++)
            wanted[unit] |= outline->units.items[unit].span.start <= start &&
                            start < outline->units.items[unit].span.end;
    }
    visit.slice.wanted = wanted;
    return visit;
}

/* Any thread may do this while another follows. */
static void prepare(const ProjectSurvey *self, FileVisit *visit)
{
    const SurveyedFile *file = visit->file;
    Tree *tree = digest_slice_tree(visit->arena, file->digest, visit->slice);
    Module *module = module_of_part(tree, file->source.path, self->options->project);

    visit->analysis = location_analysis_new(self->locations, module, file->parts, self->options);
    visit->analysis->imports_target = file->imports_target;
    visit->analysis->is_partial = visit->slice.wanted != NULL;
}

/* What following would otherwise work out on first need. */
static void prepare_ahead(const ProjectSurvey *self, FileVisit *visit)
{
    prepare(self, visit);
    Module *module = visit->analysis->module;
    vec_each(frame, module->frames) {
        if ((*frame)->parent)
            (void)definition_id(visit->analysis, (*frame)->node);
        if (self->with_functions && !is_too_large(*frame))
            (void)flow_of(*frame);
    }
}

/* `foreseen` may be NULL. It is used if no other function has fallen due since. */
static void visit_file(const ProjectSurvey *self, const SurveyedFile *file,
                       const FileVisit *foreseen)
{
    FileVisit own = visit_to(self, file);
    bool is_ready = foreseen && slice_covers(foreseen->slice, own.slice);

    if (!is_ready)
        prepare(self, &own);
    LocationAnalysis *analysis = is_ready ? foreseen->analysis : own.analysis;
    follow_part(analysis, &file->parts->rest, NULL);
    if (self->with_functions)
        follow_functions(analysis, (Span){0, UINT32_MAX});
    file->parts->has_been_visited = true;
    arena_free(own.arena);
}

static void follow_stretch(ProjectSurvey *self, const Stretch *stretch)
{
    const FileVisit *next = stretch->visits, *last = next + stretch->count;

    for (size_t i = stretch->start; i < stretch->end; i++) {
        const SurveyedFile *file = &self->files.items[i];
        const FileVisit *foreseen = next < last && next->file == file ? next++ : NULL;
        if (needs_visit(self, file)) {
            visit_file(self, file, foreseen);
            self->has_followed = true;
        }
        arena_free(foreseen ? foreseen->arena : NULL);
    }
}

static Stretch stretch_from(const ProjectSurvey *self, size_t start)
{
    Stretch stretch = {.start = start, .end = start};

    for (; stretch.end < self->files.count && stretch.count < STRETCH_VISITS; stretch.end++)
        if (needs_visit(self, &self->files.items[stretch.end]))
            stretch.visits[stretch.count++] = visit_to(self, &self->files.items[stretch.end]);
    return stretch;
}

static void work_on_stretches(size_t index, void *data)
{
    ProjectSurvey *self = data;

    if (index)
        prepare_ahead(self, &self->coming.visits[index - 1]);
    else
        follow_stretch(self, &self->present);
}

static void visit_all(ProjectSurvey *self)
{
    size_t threads = self->options->threads;

    if (parallel_width(threads) == 1) {
        follow_stretch(self, &(Stretch){.end = self->files.count});
        return;
    }
    for (self->present = (Stretch){0}; self->present.start < self->files.count;
         self->present = self->coming) {
        self->coming = stretch_from(self, self->present.end);
        parallel_for(1 + self->coming.count, 2, work_on_stretches, self);
    }
}

static void settle_project(ProjectSurvey *self)
{
    self->has_followed = true;
    for (int round = 0; round < MAX_ROUNDS && self->has_followed; round++) {
        self->has_followed = false;
        visit_all(self);
    }
}

const ProjectLocations *survey_project(Arena *arena, StringList ported,
                                       const LocationOptions *options)
{
    ProjectSurvey self = {.locations = arena_one(arena, ProjectLocations), .options = options};
    Arena *scratch = arena_new();
    Map chosen = {0}, kept = {0};

    self.locations->arena = arena;
    vec_each(path, options->kept)
        map_put(scratch, &kept, *path, &self);
    vec_each(path, ported)
        map_put(scratch, &chosen, *path, &self);
    vec_each(file, options->project->files)
        if (map_get(&chosen, file->path))
            vec_push(scratch, &self.files,
                     (SurveyedFile){.source = *file,
                                    .digest = digest_find(options->project, file->path)});
    parallel_for(self.files.count, options->threads, read_file, &self);
    vec_each(file, self.files)
        map_put(scratch, &chosen, file->source.path, file->parts);
    vec_each(file, options->project->files)
        list_module(self.locations, *file, map_get(&chosen, file->path), map_get(&kept, file->path),
                    options->target);
    /* Other threads may be adding parsed functions to the caller's arena. */
    self.locations->arena = scratch;
    /* Imports first, or every function would be followed once for nothing. */
    settle_project(&self);
    self.with_functions = true;
    for (Guessing phase = FOLLOW_CALLS; phase <= GUESS_THE_REST; phase++) {
        self.locations->phase = phase;
        settle_project(&self);
    }
    cells_move(self.locations, arena);
    vec_each(file, self.files)
        arena_free(file->arena);
    arena_free(scratch);
    return self.locations;
}
