#include "verify/changes/survey.h"

#include "base/files.h"
#include "rewrite/analysis/backend_imports.h"
#include "rewrite/analysis/project.h"
#include "verify/changes/canonical.h"
#include "verify/changes/data_files.h"
#include "verify/changes/dead_names.h"
#include "verify/changes/dependencies.h"
#include "verify/changes/dependents.h"
#include "verify/changes/kernels.h"
#include "verify/changes/marks.h"
#include "verify/messages.h"
#include "verify/runtime.h"

typedef struct {
    Survey *out;
    StringSet functions;
    StringSet handed_on; /* names in changed code that is in no call of its own */
    Map scopes;          /* a path to the StringSet of its changed scopes */
} Surveyor;

static bool suspends(const Statement *function)
{
    return scope_inside(function->node)->suspends;
}

/* A script's or a generator's code may wrap a function, as with `np.vectorize(f)`, and so change
 * how that is called. */
static void note_statement(Surveyor *self, const FileVersion *version, const Statement *statement)
{
    Survey *out = self->out;
    const char *path = version->module->path;
    const Statement *function = outline_function(&version->outline, statement->function);

    /* Its calls are not seen, and its caller's are compared. */
    if (is_in_kernel(statement->node))
        return;
    set_borrow(out->trees, set_under(out->trees, &self->scopes, path), statement->scope);
    if (*statement->function)
        set_borrow(out->trees, &self->functions,
                   function_label(out->arena, path, statement->function));
    if (!statement->defined && (!function || suspends(function)))
        vec_each(part, statement->parts)
            set_borrow(out->trees, &self->handed_on, last_name(*part));
}

static void add_change(Surveyor *self, const Marker *marker, Hunk hunk, SurveyedChange change)
{
    Arena *arena = self->out->arena;

    hunk = marker_widen(marker, hunk);
    change.path = marker->pair->path;
    change.function = "";
    each_side(side) {
        change.marks[side] = marker_marks(marker, hunk, side);
        vec_each(statement, hunk.sides[side]) {
            note_statement(self, &marker->pair->sides[side], *statement);
            change.is_compiled |= (*statement)->is_compiled;
        }
        if (hunk.sides[side].count) {
            change.line = start_line(hunk.sides[side].items[0]->node);
            change.function = text_copy(arena, hunk.sides[side].items[0]->function);
        }
    }
    vec_push(arena, &self->out->changes, change);
}

/* Why no statement of the file can be seen to run, or NULL. */
static const char *why_unreadable(Arena *arena, const FilePair *pair)
{
    if (!pair->is_python)
        return "it is not Python, so numlift can neither build it nor see it run";
    each_side(side)
        if (pair->sides[side].problem)
            return text_format(arena, "numlift cannot read it (%s)", pair->sides[side].problem);
    return NULL;
}

/* It holds a port's helpers, which are judged through the code that calls them. */
static bool adds_backend_module(const FilePair *pair)
{
    const Module *module = pair->sides[SIDE_NEW].module;

    return module && !pair->sides[SIDE_OLD].outline.all.count &&
           backend_target((SourceText){.path = pair->path, .text = module->tree->text}) !=
               TARGET_NUMPY;
}

static void add_found_changes(Surveyor *self, const FilePair *pair)
{
    Survey *out = self->out;
    const char *obstacle = why_unreadable(out->arena, pair);

    if (obstacle) {
        vec_push(out->arena, &out->changes,
                 (SurveyedChange){
                     .path = pair->path, .function = "", .obstacle = obstacle, .is_foreign = true});
        return;
    }
    if (adds_backend_module(pair))
        return;
    Marker marker = marker_of(out, pair);
    HunkList hunks = find_hunks(out->trees, pair);
    StringList dead_names = find_dead_names(out->arena, &pair->sides[SIDE_OLD], hunks);
    vec_each(hunk, hunks)
        add_change(self, &marker, *hunk, (SurveyedChange){.dead_names = dead_names});
}

static void find_changes(Surveyor *self)
{
    vec_each(pair, self->out->files)
        add_found_changes(self, pair);
    find_dependents(self->out);
    find_data_dependencies(self->out);
}

static bool is_on_lines(const Statement *statement, const Change *change)
{
    for (size_t i = 0; i < change->line_count; i++)
        if (statement->lines.first <= change->lines[i].last &&
            change->lines[i].first <= statement->lines.last)
            return true;
    return false;
}

static void add_listed_changes(Surveyor *self, ChangeList changes)
{
    Survey *out = self->out;
    Marker marker = {0};

    vec_each(change, changes) {
        const FilePair *pair = changed_pair(out, change->path);
        Hunk hunk = {0};
        if (!marker.pair || marker.pair != pair)
            marker = marker_of(out, pair);
        vec_each(statement, pair->sides[SIDE_NEW].outline.all)
            if (is_on_lines(*statement, change)) {
                const Statement *twin = fast_twin(&pair->sides[SIDE_NEW], *statement);
                vec_push(out->trees, &hunk.sides[SIDE_NEW], twin ? twin : *statement);
            }
        add_change(self, &marker, hunk,
                   (SurveyedChange){.same_bits = change->same_bits,
                                    .adds_passes = change->adds_passes,
                                    .thins_output = change->thins_output,
                                    .dead_names = change->dead_names});
    }
}

/* Ports */

/* With `always`, not under `try` or `if`. */
static bool imports(const FileVersion *version, Target backend, bool always)
{
    const Module *module = version->module;
    Target chosen = backend_target((SourceText){module->path, module->tree->text});

    /* A backend module can import any, and does import its target unless it is told otherwise. */
    if (chosen != TARGET_NUMPY || module->backend)
        return !always || chosen == backend;
    vec_each(item, version->module->imports)
        if (text_within((*item)->name, backend_package(backend)) &&
            (!always || (*item)->parent->parent->parent->kind == N_MODULE))
            return true;
    return false;
}

static void note_backends(Survey *self)
{
    const RunOptions *options = self->request.options;
    StringSet required = {0};

    self->is_port = options->port;
    vec_each(pair, self->files) {
        const FileVersion *old = &pair->sides[SIDE_OLD], *new = &pair->sides[SIDE_NEW];
        if (options->backend != TARGET_NUMPY && imports(new, options->backend, false)) {
            self->is_ported = true;
            self->is_port |= !imports(old, options->backend, false);
        }
        for (Target backend = 0; backend < TARGET_NUMPY; backend++)
            if (imports(new, backend, true) && !imports(old, backend, true))
                set_borrow(self->arena, &required, backend_package(backend));
    }
    self->new_backends = required.list;
}

/* One that takes and gives nothing, such as `main`, has no results of its own, and would make the
 * calls that have some into inner ones. */
static bool passes_data(const Statement *function)
{
    bool found = function->node->kids[HEAD]->count > 0;

    vec_each(exit, scope_inside(function->node)->returns)
        found |= statement_value(*exit) != NULL;
    return found && !text_equal(function->defined, "main");
}

/* Functions */

/* A port's adapter changes no call, as seen from within. */
static const char *decorators_of(const Statement *function)
{
    Buffer forms = {.arena = arena_of(function->node)};

    if (function->node->kids[DECORATORS])
        each_child(decorator, function->node->kids[DECORATORS], 0)
            if (!imported_helper(decorator->symbol))
                buffer_printf(&forms, "@%s", canonical_form(decorator));
    return buffer_text(&forms);
}

static bool are_called_alike(const Statement *old, const Statement *new)
{
    return old && new &&suspends(old) == suspends(new) &&
           text_equal(decorators_of(old), decorators_of(new));
}

static void note_functions(Surveyor *self, const FilePair *pair)
{
    Survey *out = self->out;
    const StatementOutline *old = &pair->sides[SIDE_OLD].outline;
    const StatementOutline *new = &pair->sides[SIDE_NEW].outline;
    const Module *module = pair->sides[SIDE_NEW].module;
    StringSet seen = {0};

    if (backend_target((SourceText){module->path, module->tree->text}) != TARGET_NUMPY)
        return;
    each_side(side) {
        vec_each(function, pair->sides[side].outline.functions) {
            const char *name = (*function)->defined;
            const char *label = function_label(out->arena, pair->path, name);
            if (set_borrow(out->trees, &seen, name) &&
                !are_called_alike(outline_function(old, name), outline_function(new, name)))
                vec_push(out->arena, &out->unpaired, label);
            /* A new import changes every function. */
            if (out->is_port && side == SIDE_NEW && passes_data(*function))
                set_borrow(out->trees, &self->functions, label);
        }
    }
}

static void settle_functions(Surveyor *self)
{
    Survey *out = self->out;
    StringSet known = {0};

    set_borrow_all(out->trees, &known, out->request.known_functions);
    const StringSet *chosen = &known;
    vec_each(label, self->functions.list)
        if (!set_has(&known, *label))
            chosen = &self->functions;
    out->functions = set_sorted(out->arena, chosen);
    vec_each(label, out->functions)
        if (set_has(&self->handed_on, label_last_name(*label)))
            vec_push(out->arena, &out->rewired, *label);
}

/* Loops */

static bool ends_on_test(const Node *loop)
{
    each_node(node, tree_of(loop), loop)
        if ((node->kind == N_BREAK || node->kind == N_RETURN) && node->scope == loop->scope)
            return true;
    return loop->kind == N_WHILE;
}

static int count_remainders(const Node *loop)
{
    int count = 0;

    each_node(node, tree_of(loop), loop)
        count += node->op == OP_MODULO;
    return count;
}

/* Only where the two versions have as many. */
static void add_counted_loops(Survey *self, const FilePair *pair, const char *scope)
{
    StatementList loops[2] = {0};

    each_side(side)
        vec_each(statement, pair->sides[side].outline.all)
            if (node_is_loop((*statement)->node) && text_equal((*statement)->scope, scope) &&
                ends_on_test((*statement)->node))
                vec_push(self->trees, &loops[side], *statement);
    for (size_t i = 0; loops[SIDE_OLD].count == loops[SIDE_NEW].count && i < loops->count; i++) {
        const Statement *old = loops[SIDE_OLD].items[i], *new = loops[SIDE_NEW].items[i];
        if (text_equal(statement_whole_form(old), statement_whole_form(new)))
            continue;
        vec_push(
            self->arena, &self->loops,
            (CountedLoop){{mark_name(self->arena, old->node), mark_name(self->arena, new->node)},
                          text_format(self->arena, "%s:%d", pair->path, start_line(new->node)),
                          count_remainders(new->node) > count_remainders(old->node)});
    }
}

static void note_loops(Surveyor *self, const FilePair *pair)
{
    Survey *out = self->out;
    StringList scopes = set_sorted(out->trees, set_under(out->trees, &self->scopes, pair->path));
    bool counted = !out->is_listed;

    vec_each(change, out->changes)
        counted |= change->adds_passes;
    for (size_t i = 0; counted && i < scopes.count; i++)
        add_counted_loops(out, pair, scopes.items[i]);
}

static void note_top_level(Survey *self, const FilePair *pair, Side side)
{
    StringSet kept = {0};

    vec_each(statement, pair->sides[!side].outline.top)
        set_borrow(self->trees, &kept, statement_whole_form(*statement));
    vec_each(statement, pair->sides[side].outline.top)
        if (!(*statement)->defined && !set_has(&kept, statement_whole_form(*statement)))
            vec_push(self->arena, &self->top_level[side],
                     (FileLines){pair->path, lines_of((*statement)->node)});
}

Survey *survey_changes(Arena *arena, const SurveyRequest *request, Error *error)
{
    Survey *out = arena_one(arena, Survey);
    Surveyor self = {.out = out};

    *out = (Survey){.arena = arena,
                    .request = *request,
                    .trees = arena_new(),
                    .is_listed = request->listed != NULL};
    if (!versions_read(out, error)) {
        survey_close(out);
        return NULL;
    }
    if (request->listed)
        add_listed_changes(&self, *request->listed);
    else
        find_changes(&self);
    note_backends(out);
    vec_each(pair, out->files) {
        note_functions(&self, pair);
        note_loops(&self, pair);
        each_side(side)
            note_top_level(out, pair, side);
    }
    settle_functions(&self);
    return out;
}

void survey_close(const Survey *self)
{
    if (self)
        arena_free(self->trees);
}

json_t *survey_probes(const Survey *self, Side side)
{
    Arena *arena = self->trees;
    StringSet paths = {0}, marks = {0};
    StringList tests = {0}, loops = {0};

    vec_each(pair, self->files)
        set_borrow(arena, &paths, pair->path);
    vec_each(label, self->functions)
        set_borrow(arena, &paths,
                   text_slice(arena, *label, (size_t)(strrchr(*label, ':') - *label)));
    StringList sorted_paths = set_sorted(arena, &paths);
    vec_each(path, sorted_paths)
        if (belongs_to_tests(*path))
            vec_push(arena, &tests, *path);
    vec_each(change, self->changes) {
        vec_each(mark, change->marks[side])
            set_borrow(arena, &marks, mark->name);
    }
    vec_each(loop, self->loops)
        vec_push(arena, &loops, loop->marks[side]);
    json_t *probes =
        json_pack("{s:o, s:o, s:o, s:o, s:o}", "paths", json_of_paths(sorted_paths), "functions",
                  json_of_paths(self->functions), "test_files", json_of_paths(tests), "marks",
                  json_of_paths(set_sorted(arena, &marks)), "loops", json_of_paths(loops));
    if (side == SIDE_NEW)
        dependencies_add_probes(self, probes);
    return probes;
}

Bytes survey_text(const Survey *self, Side side, const char *path)
{
    const FilePair *pair = changed_pair(self, path);

    return pair ? pair->sides[side].module->tree->text : bytes_of("");
}

bool belongs_to_tests(const char *path)
{
    return is_test_file(path) || text_equal(path_name(path), "conftest.py");
}
