#include "verify/changes/anchors.h"

#include "verify/changes/matching.h"
#include "verify/changes/uses.h"
#include "verify/messages.h"

typedef struct {
    Arena *arena;
    const Lineage *lineage;
    StringSet changed;   /* the last names of the changed functions */
    StringSet reordered; /* likewise, of those whose parameters have changed places */
    json_t *anchors[2], *cuts[2];
} Planner;

static bool is_reordered(const Statement *old, const Statement *new)
{
    StringList before = parameter_names(old->node), after = parameter_names(new->node);
    size_t next = 0;

    vec_each(name, before) {
        if (!list_contains(after, *name))
            continue;
        while (next < after.count && !list_contains(before, after.items[next]))
            next++;
        if (next == after.count || !text_equal(*name, after.items[next++]))
            return true;
    }
    return false;
}

static bool names_any(const Node *root, const StringSet *names, bool as_callee)
{
    each_node(node, tree_of(root), root)
        if (set_has(names, last_name(node)) &&
            (!as_callee || (node->parent->kind == N_CALL && node == node->parent->kids[0])))
            return true;
    return false;
}

static json_t *anchor_of(Arena *arena, const Block *block, Side side, NoisyVariableList variables)
{
    StatementList outermost = block->outermost[side];
    bool is_after = block->start[side] == outermost.count;
    const Node *node = outermost.items[block->start[side] - is_after]->node;
    json_t *names = json_object(), *divisors = json_array();
    StringList grids = {0}, counts = {0}, fields = {0};

    vec_each(variable, variables) {
        Uses uses = uses_in(block, variable->word);
        if (uses.is_grid)
            vec_push(arena, &grids, variable->label);
        if (uses.is_count)
            vec_push(arena, &counts, variable->label);
        if (uses.is_field)
            vec_push(arena, &fields, variable->label);
        (void)json_object_set_new(names, variable->label, json_of_text(variable->names[side]));
        if (variable->is_divisor)
            (void)json_array_append_new(divisors, json_of_text(variable->label));
    }
    return json_pack("{s:o, s:b, s:o, s:o, s:o, s:o, s:o}", "mark",
                     json_of_path(mark_name(arena, node)), "after", is_after, "variables", names,
                     "divisors", divisors, "grids", json_of_list(grids), "counts",
                     json_of_list(counts), "fields", json_of_list(fields));
}

static void add_anchor(const Planner *self, const Block *block)
{
    Arena *scratch = arena_new();
    NoisyVariableList variables = noisy_variables(scratch, block, self->lineage);

    if (variables.count)
        each_side(side)
            (void)json_array_append_new(self->anchors[side],
                                        anchor_of(scratch, block, side, variables));
    arena_free(scratch);
}

static void add_anchors(const Planner *self, Block block)
{
    Arena *arena = self->arena;
    StringList keys[2] = {0};

    each_side(side) {
        /* A call differs too when the function that it names has another signature. */
        vec_each(statement, block.outermost[side])
            vec_push(arena, &keys[side],
                     text_format(arena, "%s%d", statement_whole_form(*statement),
                                 side && names_any((*statement)->node, &self->reordered, true)));
        if (!keys[side].count)
            return;
    }
    StretchList stretches = unmatched_stretches(arena, keys);
    vec_each(stretch, stretches) {
        memcpy(block.start, stretch->start, sizeof block.start);
        memcpy(block.end, stretch->end, sizeof block.end);
        add_anchor(self, &block);
        each_side(side) {
            StatementList within = statements_within(arena, block_body(&block, side));
            vec_each(statement, within)
                vec_push(arena, &block.earlier[side], *statement);
        }
    }
}

static void add_outermost_loops(Arena *arena, StatementList *loops, StatementList statements)
{
    vec_each(statement, statements) {
        const Node *node = (*statement)->node;
        if (node_is_loop(node) && !node->kids[ELSE])
            vec_push(arena, loops, *statement);
        else if (!node_is_loop(node) && !is_definition(node))
            add_outermost_loops(arena, loops, (*statement)->children);
    }
}

/* The loops that both versions have, and that hold or call changed code. */
static void add_cuts(const Planner *self, const StatementList outermost[2])
{
    StatementList loops[2] = {0};

    each_side(side)
        add_outermost_loops(self->arena, &loops[side], outermost[side]);
    if (loops[SIDE_OLD].count != loops[SIDE_NEW].count)
        return;
    for (size_t i = 0; i < loops->count; i++)
        if (!text_equal(loops[SIDE_OLD].items[i]->form, loops[SIDE_NEW].items[i]->form))
            return;
    for (size_t i = 0; i < loops->count; i++) {
        const Statement *old = loops[SIDE_OLD].items[i], *new = loops[SIDE_NEW].items[i];
        if (text_equal(statement_whole_form(old), statement_whole_form(new)) &&
            !names_any(old->node, &self->changed, false))
            continue;
        each_side(side)
            (void)json_array_append_new(
                self->cuts[side], json_of_path(mark_name(self->arena, loops[side].items[i]->node)));
    }
}

static void plan_scope(const Planner *self, const FilePair *pair, const char *scope)
{
    Block block = {.pair = pair, .scope = scope};

    each_side(side) {
        const StatementOutline *outline = &pair->sides[side].outline;
        block.functions[side] = outline_function(outline, scope);
        StatementList body = block.functions[side] ? block.functions[side]->children : outline->top;
        vec_each(statement, body)
            if (!(*statement)->defined)
                vec_push(self->arena, &block.outermost[side], *statement);
    }
    add_anchors(self, block);
    add_cuts(self, block.outermost);
}

/* The names of the functions that both sides have with parameters that correspond. */
static StringList corresponding_functions(Planner *self, const FilePair *pair)
{
    StringSet names = {0};

    vec_each(function, pair->sides[SIDE_NEW].outline.functions) {
        const char *name = (*function)->defined;
        const Statement *old = outline_function(&pair->sides[SIDE_OLD].outline, name);
        const Statement *new = outline_function(&pair->sides[SIDE_NEW].outline, name);
        if (!old || !new)
            continue;
        if (is_reordered(old, new))
            set_borrow(self->arena, &self->reordered, label_last_name(name));
        else if (old->node->kids[HEAD]->count == new->node->kids[HEAD]->count)
            set_borrow(self->arena, &names, name);
    }
    return set_sorted(self->arena, &names);
}

bool anchors_add(const Survey *survey, StringList called_alike, json_t *const probes[2])
{
    Arena *arena = survey->trees;
    Planner self = {.arena = arena};
    const Lineage *whole = lineage_of(arena, survey, NULL, NULL);
    StringSet scripts = lone_scripts(survey);
    StringList *functions = arena_array(arena, StringList, survey->files.count);

    each_side(side) {
        (void)json_object_set_new(probes[side], "anchors", self.anchors[side] = json_array());
        (void)json_object_set_new(probes[side], "cuts", self.cuts[side] = json_array());
    }
    vec_each(label, survey->functions)
        set_borrow(arena, &self.changed, label_last_name(*label));
    for (size_t i = 0; i < survey->files.count; i++)
        functions[i] = corresponding_functions(&self, &survey->files.items[i]);
    for (size_t i = 0; i < survey->files.count; i++) {
        const FilePair *pair = &survey->files.items[i];
        Arena *scratch = arena_new();
        self.lineage =
            set_has(&scripts, pair->path) ? lineage_of(scratch, survey, &scripts, pair) : whole;
        plan_scope(&self, pair, "");
        vec_each(name, functions[i]) {
            const char *label = function_label(arena, pair->path, *name);
            if (!list_contains(survey->functions, label) || list_contains(called_alike, label))
                plan_scope(&self, pair, *name);
        }
        arena_free(scratch);
    }
    return json_array_size(self.anchors[SIDE_OLD]) > 0;
}

bool anchors_add_steps(const Survey *survey, json_t *const probes[2])
{
    json_t *const planned[] = {json_object(), json_object()};

    (void)anchors_add(survey, survey->functions, planned);
    each_side(side) {
        (void)json_object_set(probes[side], "steps", json_object_get(planned[side], "cuts"));
        json_decref(planned[side]);
    }
    return json_array_size(json_object_get(probes[SIDE_OLD], "steps")) > 0;
}
