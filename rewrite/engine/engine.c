/* Runs the recipes to a fixed point. Each pass analyses the text afresh, and makes all the rewrites
 * of one recipe that hold and do not touch one another. */
#include "rewrite/analysis/digest.h"
#include "rewrite/engine/rewrite_limits.h"
#include "rewrite/engine/suppress.h"

#include <stdlib.h>
#include <string.h>

/* Far beyond what a file needs: a recipe that undid another's work would otherwise never stop. */
enum { MAX_PASSES = 20000 };

typedef Vec(Span) SpanList;
typedef Vec(Site) SiteList;

typedef struct {
    Arena *arena;   /* of the plan */
    Arena *lasting; /* of what the passes hand on to one another */
    const PlanOptions *options;
    Plan *plan;
    SourceText source; /* the present text */
    History history;
    Arena *version; /* of the present text and its pieces, once it has been edited */
    Pieces *pieces;
    Arena *scratch; /* of its analysis, and what was found in it */
    Module *module;
    NodeList statements; /* those that may be edited */
    const Suppressions *suppressions;
    SiteList declined;
    WatchList watches;
    struct Faults *faults;
    size_t suspects;       /* how many sites the last pass rewrote */
    Vec(SpanList) written; /* for each of the plan's sites so far, in the present text */
} Engine;

/* An edit that breaks the syntax is numlift's fault, and should cost the user only that site. */
typedef struct Faults {
    bool one_at_a_time;
    Map sites;
} Faults;

/* The rewrites that one pass will make. */
typedef struct {
    EditList edits;
    EditList guarded; /* only the spans of the code that gets a guard, which no other may edit */
    Vec(const void *) claims;
    size_t first_site;
    uint32_t end; /* of the last text that they edit */
} Batch;

uint32_t registry_phase(const Registry *self, Phase phase)
{
    uint32_t recipes = 0;

    for (size_t i = 0; i < self->count; i++)
        recipes |= self->items[i]->info.phase == phase ? 1U << i : 0;
    return recipes;
}

static const Recipe *recipe_in(const Engine *self, size_t index)
{
    return self->options->registry->items[index];
}

static void list_statements(Engine *self)
{
    NodeList nodes = self->module->tree->nodes;

    for (size_t id = 0; id < nodes.count; id++) {
        Node *node = nodes.items[id];
        bool is_function = node->kind == N_FUNCTION;
        if ((node_is_statement(node) && (node->flags & IS_MISREAD)) ||
            (is_function && is_compiled(node)))
            id = node->last_id;
        else if (node_is_statement(node) && frame_of(node)->node->kind != N_CLASS &&
                 !is_too_large(frame_of(node)))
            vec_push(self->scratch, &self->statements, node);
    }
}

static bool analyse(Engine *self, Error *error)
{
    const SourceList *project = self->options->project;
    Error cause;

    arena_free(self->scratch);
    Arena *scratch = self->scratch = arena_new();
    self->declined = (SiteList){0};
    self->watches = (WatchList){0};
    Tree *tree = self->version ? pieces_tree(scratch, self->pieces, NULL, &cause)
                               : source_tree(scratch, project, self->source, &cause);
    self->module = tree ? module_of_tree(tree, self->source.path, project) : NULL;
    self->statements = (NodeList){0};
    if (self->module) {
        list_statements(self);
        self->suppressions = suppressions_of(scratch, self->module->tree, self->options->registry);
        return true;
    }
    return fail(error, "%s:%s", self->source.path, cause.message);
}

static const char *keep_text(Engine *self, const char *text)
{
    return text ? text_copy(self->arena, text) : NULL;
}

static Site site_of(const Engine *self, const Rewrite *rewrite, size_t recipe)
{
    Origin origin = history_origin(&self->history, rewrite->node->span.start);
    uint64_t hash = atom_of(origin.identity, bytes_hash(bytes_of(rewrite->summary)));
    Site site = {
        .id = text_format(self->scratch, "%s:%d:%s:%08x", self->source.path, origin.line,
                          recipe_in(self, recipe)->info.name, (unsigned)(hash >> 32)),
        .recipe = recipe,
        .line = origin.line,
        .summary = rewrite->summary,
        .kind = rewrite->kind,
        .evidence = rewrite->evidence,
        .guard = rewrite->guard.text,
        .guard_is_from_run = rewrite->guard.text && rewrite->guard.is_from_run,
        .same_bits = !(rewrite->traits & (ROUNDS_DIFFERENTLY | ADDS_PASSES)),
        .adds_passes = rewrite->traits & ADDS_PASSES,
        .thins_output = rewrite->traits & THINS_OUTPUT,
        .dead_names = rewrite->dead_names,
        .backend = rewrite->backend,
        .shared = rewrite->shared,
    };

    site.loop_depth = node_is_loop(rewrite->node);
    for (const Node *loop = node_loop(rewrite->node); loop; loop = node_loop(loop))
        site.loop_depth++;
    site.conditions.items = rewrite->conditions.items;
    site.conditions.count = rewrite->conditions.count;
    if (!frame_of(rewrite->node)->parent)
        vec_each(name, rewrite->fresh_names)
            vec_push(self->scratch, &site.dead_names, *name);
    return site;
}

static void keep_site(Engine *self, Site site)
{
    Site copy = site;

    copy.id = keep_text(self, site.id);
    copy.summary = keep_text(self, site.summary);
    copy.guard = keep_text(self, site.guard);
    memset(&copy.conditions, 0, sizeof copy.conditions);
    copy.backend = keep_text(self, site.backend);
    copy.dead_names = copy.shared = (StringList){0};
    vec_each(paragraph, site.shared)
        vec_push(self->arena, &copy.shared, keep_text(self, *paragraph));
    vec_each(condition, site.conditions)
        vec_push(self->arena, &copy.conditions,
                 (Condition){keep_text(self, condition->sentence), condition->evidence,
                             keep_text(self, condition->detail), condition->observable,
                             condition->is_gate, condition->is_guarded});
    vec_each(name, site.dead_names)
        vec_push(self->arena, &copy.dead_names, keep_text(self, *name));
    vec_push(self->lasting, &self->plan->sites, copy);
}

static Edit guarded_span(const Rewrite *rewrite)
{
    const Guard *guard = &rewrite->guard;
    uint32_t start = paragraph_start(node_statement((Node *)guard->first));

    return (Edit){.span = {start - (start > 0), guard->last->span.end + 1}};
}

static bool fits_in(const Batch *batch, const Rewrite *rewrite)
{
    vec_each(mine, rewrite->claims)
        vec_each(taken, batch->claims)
            if (*mine == *taken)
                return false;
    if (rewrite->guard.text) {
        Edit whole = guarded_span(rewrite);
        if (whole.span.start <= batch->end &&
            edits_conflict(batch->edits, (EditList){.items = &whole, .count = 1}))
            return false;
    }
    vec_each(edit, rewrite->edits)
        if (edit->span.start <= batch->end)
            return !edits_conflict(batch->edits, rewrite->edits) &&
                   !edits_conflict(batch->guarded, rewrite->edits);
    return true;
}

/* A rewrite that only deletes is tested by the statement next to the gap. */
static SpanList neighbour_of(Engine *self, const Rewrite *rewrite)
{
    const Node *statement = node_statement((Node *)rewrite->node);
    const Node *neighbour = node_sibling(statement, node_sibling(statement, 1) ? 1 : -1);
    SpanList spans = {0};

    vec_each(edit, rewrite->edits)
        if (edit->is_code)
            return spans;
    if (neighbour)
        vec_push(self->lasting, &spans, (Span){neighbour->span.start, neighbour->span.start + 1});
    return spans;
}

static bool is_made_already(const Batch *batch, const Edit *edit)
{
    vec_each(other, batch->edits)
        if (other->tier == edit->tier && other->span.start == edit->span.start &&
            text_equal(other->text, edit->text))
            return true;
    return false;
}

static void admit(Engine *self, Batch *batch, Rewrite *rewrite, Site site)
{
    if (!fits_in(batch, rewrite) || (self->faults->one_at_a_time && batch->edits.count))
        return;
    vec_each(edit, rewrite->edits) {
        if (edit->tier && is_made_already(batch, edit))
            continue;
        edit->site = self->plan->sites.count;
        edit->text = text_copy(self->lasting, edit->text);
        vec_push(self->lasting, &batch->edits, *edit);
        batch->end = edit->span.end > batch->end ? edit->span.end : batch->end;
    }
    vec_each(thing, rewrite->claims)
        vec_push(self->scratch, &batch->claims, *thing);
    if (rewrite->guard.text)
        vec_push(self->scratch, &batch->guarded, guarded_span(rewrite));
    site.applied = true;
    keep_site(self, site);
    vec_push(self->lasting, &self->written, neighbour_of(self, rewrite));
}

/* Lower is nearer to being made. */
static int distance(const Rewrite *rewrite)
{
    int blind = 0, refuted = 0;

    vec_each(condition, rewrite->conditions) {
        blind |= condition->evidence == UNKNOWN && !condition->observable;
        refuted |= condition->evidence == REFUTED;
    }
    return 2 * refuted + (blind && !refuted);
}

static void decline(Engine *self, const Rewrite *rewrite, size_t recipe)
{
    Site site = site_of(self, rewrite, recipe);

    site.needs_flag =
        (rewrite->traits & NEEDS_CHECK_EVERY) && !self->options->check_every && !distance(rewrite);
    vec_push(self->scratch, &self->declined, site);
}

static bool holds(const Engine *self, const Rewrite *rewrite)
{
    const PlanOptions *options = self->options;

    if ((rewrite->traits & NEEDS_CHECK_EVERY) && !options->check_every)
        return false;
    return rewrite->evidence <= (options->assume ? UNKNOWN : OBSERVED);
}

static bool is_held_back_by(const Engine *self, const Rewrite *rewrite, const char *code)
{
    vec_each(edit, rewrite->edits)
        if (edit->span.end > edit->span.start &&
            is_span_suppressed(self->suppressions, edit->span, code))
            return true;
    return is_suppressed(self->suppressions, rewrite->node, code);
}

/* By a comment that names the recipe or one of its rules, at the site or on text that it edits. */
static bool is_held_back(const Engine *self, const Rewrite *rewrite, const RecipeInfo *recipe)
{
    enum { CODE_SIZE = 4 };

    if (!self->suppressions->all.count)
        return false;
    for (size_t at = 0; recipe->rules && at < strlen(recipe->rules); at += CODE_SIZE + 1)
        if (is_held_back_by(self, rewrite,
                            text_slice(self->scratch, recipe->rules + at, CODE_SIZE)))
            return true;
    return is_held_back_by(self, rewrite, recipe->name);
}

/* Whether it is a site at all. */
static bool weigh_site(Engine *self, Rewrite *rewrite, size_t recipe)
{
    const RecipeInfo *info = &recipe_in(self, recipe)->info;

    /* Half a port would not run, so a comment on one line does not veto a whole file's edit. */
    if ((!info->whole_file && is_held_back(self, rewrite, info)) ||
        (!info->needs_port && is_fallback(rewrite->node)))
        return false;
    if (edits_overlap(rewrite->edits))
        require(rewrite, false, "no part of the rewrite lies within another");
    if (self->faults->sites.count &&
        map_get(&self->faults->sites, site_of(self, rewrite, recipe).id))
        require(rewrite, false, "numlift can write it as valid Python here");
    weigh(rewrite);
    if (rewrite->is_no_site)
        return false;
    vec_each(watch, rewrite->watches)
        vec_push(self->scratch, &self->watches, *watch);
    return true;
}

/* Returns false if the options exclude it. */
static bool make(Engine *self, Batch *batch, Rewrite *rewrite, size_t recipe)
{
    const PlanOptions *options = self->options;
    Site site = site_of(self, rewrite, recipe);

    site.excluded = options->allows && !options->allows(site.id, options->allows_data);
    if (site.excluded)
        vec_push(self->scratch, &self->declined, site);
    else
        admit(self, batch, rewrite, site);
    return !site.excluded;
}

static const Rewrite *nearer_of(const Rewrite *nearest, const Rewrite *rewrite)
{
    if (nearest && nearest->guard.first && !rewrite->guard.first && !is_refuted(nearest))
        return nearest;
    return !nearest ||
                   distance(rewrite) < distance(nearest) + ((nearest->traits & IS_LONG_SHOT) != 0)
               ? rewrite
               : nearest;
}

/* Among alternatives, the first that holds wins, and else the first that holds behind a guard. With
 * a RUN, each waits for those before it. */
static void choose(Engine *self, Batch *batch, Rewrite **rewrites, size_t count, size_t recipe)
{
    const PlanOptions *options = self->options;
    Vec(Rewrite *) open = {0};
    const Rewrite *nearest = NULL;
    bool waiting = false, excluded = false;

    for (size_t i = 0; i < count; i++) {
        Rewrite *rewrite = rewrites[i];
        if (!weigh_site(self, rewrite, recipe))
            continue;
        waiting |= options->observations && rewrite->watches.count;
        if (!holds(self, rewrite) || waiting)
            vec_push(self->scratch, &open, rewrite);
        else if (make(self, batch, rewrite, recipe))
            return;
        else
            excluded = true;
    }
    vec_each(rewrite, open) {
        bool lacks_flag = ((*rewrite)->traits & NEEDS_CHECK_EVERY) && !options->check_every;
        if (waiting || lacks_flag || !find_guard(*rewrite))
            nearest = nearer_of(nearest, *rewrite);
        else if (make(self, batch, *rewrite, recipe))
            return;
        else
            excluded = true;
    }
    if (nearest && !excluded)
        decline(self, nearest, recipe);
}

static Batch find_batch(Engine *self, size_t recipe)
{
    RecipeContext context = {self->scratch, self->module, self->options, &self->history, {0}};
    Batch batch = {.first_site = self->plan->sites.count};

    if (recipe_in(self, recipe)->info.whole_file)
        recipe_in(self, recipe)->visit(&context, self->module->tree->root);
    else
        vec_each(statement, self->statements)
            if (recipe_in(self, recipe)->info.needs_port || !is_fallback(*statement))
                recipe_in(self, recipe)->visit(&context, *statement);
    decline_beyond_limits(&context);
    Rewrite **all = context.rewrites.items;
    for (size_t first = 0, end = 0; first < context.rewrites.count; first = end) {
        while (end < context.rewrites.count && all[end]->node == all[first]->node)
            end++;
        choose(self, &batch, all + first, end - first, recipe);
    }
    return batch;
}

static Span without_blanks(Bytes text, Span span)
{
    while (span.start < span.end && strchr(" \t\r\n", text.data[span.start]))
        span.start++;
    while (span.start < span.end && strchr(" \t\r\n", text.data[span.end - 1]))
        span.end--;
    return span;
}

static bool apply(Engine *self, Batch batch, Error *error)
{
    Arena *version = arena_new();
    Bytes text = edits_apply(version, self->source.text, batch.edits);

    self->suspects = self->plan->sites.count - batch.first_site;

    vec_each(spans, self->written)
        vec_each(span, *spans)
            *span = edits_forward(batch.edits, *span);
    vec_each(edit, batch.edits)
        if (edit->is_code)
            vec_push(self->lasting, &self->written.items[edit->site],
                     without_blanks(text, edit->new_span));
    vec_push(self->lasting, &self->history.passes, batch.edits);
    self->source.text = text;
    self->pieces = pieces_edited(version, self->pieces, text);
    arena_free(self->version);
    self->version = version;
    return analyse(self, error);
}

/* What an earlier recipe does on a later round joins the last stage, which made it possible. */
static void add_to_stage(Engine *self, size_t recipe, size_t first_site)
{
    Plan *plan = self->plan;

    if (!plan->stages.count || plan->stages.items[plan->stages.count - 1].recipe < recipe)
        vec_push(self->arena, &plan->stages, (Stage){.recipe = recipe});
    Stage *stage = &plan->stages.items[plan->stages.count - 1];
    Bytes text = self->source.text;
    plan->text = stage->text = (Bytes){text_slice(self->lasting, text.data, text.size), text.size};
    for (size_t site = first_site; site < plan->sites.count; site++)
        vec_push(self->arena, &stage->sites, site);
}

/* Ends when each of the recipes has looked at the present text and left it alone. */
static bool reach_fixed_point(Engine *self, uint32_t recipes, Error *error)
{
    for (size_t recipe = 0, idle = 0; idle < self->options->registry->count;
         recipe = (recipe + 1) % self->options->registry->count) {
        size_t first_site = self->plan->sites.count;
        for (Batch batch;
             (recipes >> recipe & 1) && (batch = find_batch(self, recipe)).edits.count;) {
            if (self->history.passes.count == MAX_PASSES)
                return fail(error, "%s:1: the rewrites never settle, which is a fault in numlift",
                            self->source.path);
            if (!apply(self, batch, error))
                return false;
        }
        idle++;
        if (self->plan->sites.count > first_site) {
            add_to_stage(self, recipe, first_site);
            idle = 1;
        }
    }
    return true;
}

static void keep_watches(Engine *self)
{
    Map kept = {0};

    vec_each(watch, self->watches) {
        if (map_get(&kept, watch->key))
            continue;
        map_put(self->scratch, &kept, watch->key, watch);
        Watch copy = {keep_text(self, watch->key), self->source.path, watch->anchor,
                      .tools = keep_text(self, watch->tools)};
        vec_each(word, watch->words)
            vec_push(self->arena, &copy.words, keep_text(self, *word));
        vec_each(operand, watch->operands) {
            WatchOperand own = *operand;
            own.key = keep_text(self, own.key);
            own.entry = keep_text(self, own.entry);
            vec_push(self->arena, &copy.operands, own);
        }
        vec_push(self->arena, &self->plan->watches, copy);
    }
}

static int by_line(const void *left, const void *right)
{
    const Site *a = *(const Site *const *)left, *b = *(const Site *const *)right;

    return a->line != b->line ? a->line - b->line : (a > b) - (a < b);
}

static void sort_sites(Engine *self)
{
    Plan *plan = self->plan;
    size_t count = plan->sites.count, *places = arena_array(self->scratch, size_t, count);
    const Site **order = arena_array(self->scratch, const Site *, count);
    Site *sorted = arena_array(self->arena, Site, count);

    for (size_t i = 0; i < count; i++)
        order[i] = &plan->sites.items[i];
    qsort((void *)order, count, sizeof(const Site *), by_line);
    for (size_t i = 0; i < count; i++) {
        sorted[i] = *order[i];
        places[order[i] - plan->sites.items] = i;
    }
    vec_each(stage, plan->stages)
        vec_each(site, stage->sites)
            *site = places[*site];
    plan->sites.items = sorted;
    plan->sites.capacity = count;
}

static void finish(Engine *self)
{
    const Tree *tree = self->module->tree;

    for (size_t i = 0; i < self->written.count; i++)
        vec_each(span, self->written.items[i])
            if (span->end > span->start)
                vec_push(self->arena, &self->plan->sites.items[i].changed,
                         (LineRange){tree_line(tree, span->start), tree_line(tree, span->end - 1)});
    vec_each(stage, self->plan->stages) {
        stage->text.data = text_slice(self->arena, stage->text.data, stage->text.size);
        self->plan->text = stage->text;
    }
    keep_watches(self);
    sort_sites(self);
    vec_each(frame, self->module->frames)
        if (is_too_large(*frame))
            vec_push(
                self->arena, &self->plan->notes,
                text_format(
                    self->arena,
                    "%s:%d: too many statements and variables to analyse: split it into functions",
                    self->source.path,
                    history_origin(&self->history, (*frame)->node->span.start).line));
}

/* Its declined sites are kept as they stand at its end. A later phase that changes nothing leaves
 * its watches standing too. */
static bool run_phase(Engine *self, uint32_t recipes, Error *error)
{
    if (recipes && !reach_fixed_point(self, recipes, error))
        return false;
    vec_each(site, self->declined) {
        keep_site(self, *site);
        vec_push(self->lasting, &self->written, (SpanList){0});
    }
    self->declined = (SiteList){0};
    return true;
}

static bool plan_once(Engine *self, Error *error)
{
    if (!analyse(self, error))
        return false;
    vec_each(start, self->module->tree->line_starts)
        vec_push(self->lasting, &self->history.original.line_starts, *start);
    note_misspelt(self->arena, self->suppressions, self->module->tree, self->source.path,
                  &self->plan->notes);
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        if (!run_phase(self,
                       self->options->recipes & registry_phase(self->options->registry, phase),
                       error))
            return false;
    finish(self);
    return true;
}

bool plan_file(Arena *arena, SourceText source, const PlanOptions *options, Plan *out, Error *error)
{
    Faults faults = {0};

    for (;;) {
        Engine self = {.arena = arena,
                       .lasting = arena_new(),
                       .options = options,
                       .plan = out,
                       .source = source,
                       .pieces = digest_pieces(digest_find(options->project, source.path)),
                       .faults = &faults};
        *out = (Plan){.text = source.text};
        bool worked = plan_once(&self, error), broke_syntax = !self.module && self.suspects;
        faults.one_at_a_time = self.suspects > 1;
        if (broke_syntax && self.suspects == 1)
            map_put(arena, &faults.sites, out->sites.items[out->sites.count - 1].id, &faults);
        if (!worked)
            *out = (Plan){.text = source.text};
        arena_free(self.scratch);
        arena_free(self.version);
        arena_free(self.lasting);
        if (!broke_syntax)
            return worked;
    }
}
