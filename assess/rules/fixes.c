/* Whether numlift can mend a finding. The recipes themselves are asked, and their proposals are
 * weighed as in a plan, but only where there is a finding and with no edit made. */
#include "assess/rules/rules.h"

#include "recipes/port/rng_stream.h"
#include "recipes/registry.h"
#include "rewrite/engine/proposal.h"

typedef Vec(Rewrite *) RewriteList;

typedef struct {
    Assessor *assessor;
    PlanOptions options;
    History history;
    Map visited; /* "recipe statement" to its RewriteList */
    WatchList *watches;
    Plan *port;
    const Node *ported; /* the function that it is a plan of, or the module */
    const Finding *first_draw;
    NodeList streams; /* where each source of random numbers is first named */
    bool has_streams;
} Mender;

static void keep_watches(Mender *self, const Rewrite *rewrite)
{
    Arena *arena = self->assessor->arena;

    vec_each(watch, rewrite->watches) {
        if (!self->options.observations || map_get(&self->visited, watch->key))
            continue;
        map_put(arena, &self->visited, watch->key, self);
        vec_push(arena, self->watches, *watch);
    }
}

static RewriteList proposals_at(Mender *self, size_t recipe, const Node *statement)
{
    Arena *arena = self->assessor->arena;
    const char *key =
        text_format(arena, "%zu %u %d", recipe, statement->id, self->options.host_rng);
    RewriteList *known = map_get(&self->visited, key);

    if (known)
        return *known;
    map_put(arena, &self->visited, key, known = arena_one(arena, RewriteList));
    RecipeContext *context = arena_one(arena, RecipeContext);
    *context = (RecipeContext){.arena = arena,
                               .module = self->assessor->module,
                               .options = &self->options,
                               .history = &self->history};
    if (!(statement->flags & IS_MISREAD) && frame_of(statement)->node->kind != N_CLASS)
        recipe_at(recipe)->visit(context, (Node *)statement);
    vec_each(at, context->rewrites) {
        weigh(*at);
        keep_watches(self, *at);
        find_guard(*at);
        if (!(*at)->is_no_site)
            vec_push(arena, known, *at);
    }
    return *known;
}

typedef struct {
    Fix fix;
    Condition obstacle;
} Offer;

static Offer offer_of(const Rewrite *rewrite, const RecipeInfo *recipe)
{
    Fix fix = {rewrite->evidence <= OBSERVED ? FIX_NOW : FIX_WITH_RUN, recipe->name,
               rewrite->context->options->host_rng   ? "--port --host-rng"
               : recipe->needs_port                  ? "--port"
               : rewrite->traits & NEEDS_CHECK_EVERY ? "--check-every N"
                                                     : NULL,
               rewrite->summary};
    const Condition *worst = NULL;

    vec_each(condition, rewrite->conditions) {
        bool final = condition->evidence == REFUTED ||
                     (condition->evidence == UNKNOWN && !condition->observable);
        if (condition->evidence > OBSERVED && (!worst || (final && fix.how != FIX_NOT)))
            worst = condition;
        fix.how = final ? FIX_NOT : fix.how;
    }
    if (worst)
        fix.note = text_format(rewrite->context->arena, "needs: %s%s%s%s", worst->sentence,
                               worst->detail ? " (" : "", worst->detail ? worst->detail : "",
                               worst->detail ? ")" : "");
    /* `fix` knows only what its own RUN shows. */
    if (rewrite->evidence == OBSERVED || rewrite->guard.is_from_run)
        fix.how = FIX_WITH_RUN;
    return (Offer){fix, worst ? *worst : (Condition){0}};
}

static void take_if_better(Finding *finding, Offer offer)
{
    if (finding->fix.recipe && offer.fix.how >= finding->fix.how)
        return;
    finding->fix = offer.fix;
    finding->obstacle = offer.obstacle;
}

static bool touches(const Rewrite *rewrite, const Node *node)
{
    if (node_contains(rewrite->node, node) || node_contains(node, rewrite->node))
        return true;
    vec_each(edit, rewrite->edits)
        if (edit->span.start < node->span.end && node->span.start < edit->span.end)
            return true;
    return false;
}

static void consider(Mender *self, Finding *finding, size_t recipe, const Node *statement)
{
    RewriteList rewrites = proposals_at(self, recipe, statement);

    vec_each(rewrite, rewrites) {
        bool about_test = (*rewrite)->traits & NEEDS_CHECK_EVERY;
        if (!touches(*rewrite, finding->node) && !about_test)
            continue;
        Offer offer = offer_of(*rewrite, recipe_info(recipe));
        /* The guesses that chose the form and its guard had the RUN to go by. */
        if (offer.fix.how == FIX_NOW && finding->observed && !offer.fix.flag)
            offer.fix.how = FIX_WITH_RUN;
        take_if_better(finding, offer);
    }
}

/* A stream is rewritten whole, from where it starts. */
static void ask_streams(Mender *self, Finding *finding, size_t recipe)
{
    const Module *module = self->assessor->module;
    const Node *draw = finding->node->kind == N_CALL ? finding->node->kids[0] : finding->node;
    bool is_global = is_global_draw(self->options.target, draw);

    vec_each(start, self->streams) {
        if (is_global != is_global_draw(self->options.target, *start))
            continue;
        RewriteList rewrites = proposals_at(self, recipe, node_statement(*start));
        vec_each(rewrite, rewrites)
            take_if_better(finding, offer_of(*rewrite, recipe_info(recipe)));
    }
    if (is_global || finding->fix.recipe || !finding->is_gap)
        return;
    /* The generator is a caller's. Porting that caller mends this too. */
    bool is_in_project = project_calls(module, "default_rng");
    finding->class = RULE_REFACTOR;
    finding->fix = (Fix){is_in_project ? FIX_NOW : FIX_NOT, recipe_info(recipe)->name, "--port",
                         is_in_project ? "wrap the generator in the file that makes it"
                                       : "needs: the code that makes the generator is ported too"};
}

static void find_streams(Mender *self)
{
    Target target = self->options.target;
    bool has_global = false;

    vec_each(node, self->assessor->module->tree->nodes) {
        const char *name = may_be_numpy(*node) ? random_name(target, *node) : NULL;
        bool is_global = name && is_global_draw(target, *node);
        if (is_global ? !has_global : api_in("numpy.random", name)->traits & FN_MAKES_STREAM)
            vec_push(self->assessor->arena, &self->streams, *node);
        has_global |= is_global;
    }
    self->has_streams = true;
}

static void ask_rng(Mender *self, Finding *finding, size_t recipe)
{
    if ((finding->is_gap && !text_starts_with(finding->api, "numpy.random.")) ||
        finding->fix.recipe)
        return;
    if (!self->has_streams)
        find_streams(self);
    ask_streams(self, finding, recipe);
}

/* A recipe may start from the finding's statement, from the definition of a function that it
 * decorates, or from a loop around it. Of a nest, an inner loop may be all that it can take. */
static void ask_recipe(Mender *self, Finding *finding, size_t recipe)
{
    const Node *statement = node_statement((Node *)finding->node);

    if (recipe_info(recipe)->whole_file ||
        is_suppressed(self->assessor->suppressions, finding->node, recipe_info(recipe)->name))
        return;
    /* Only draws that are made on the host are the same on any number of GPUs. */
    self->options.host_rng = text_equal(finding->rule->code, "R304");
    consider(self, finding, recipe, statement);
    if (text_equal(recipe_info(recipe)->name, "RR-rng"))
        ask_rng(self, finding, recipe);
    if (text_among(recipe_info(recipe)->name, "RR-batch RR-transfer RR-builtin") &&
        node_loop(statement))
        consider(self, finding, recipe, node_loop(statement));
    if (finding->node->kind == N_FOR && passes_of(statement)->over >= OVER_CELLS)
        each_node(inner, tree_of(statement), statement->kids[BODY])
            if (inner->kind == N_FOR && finding->fix.how == FIX_NOT)
                consider(self, finding, recipe, inner);
}

static uint32_t recipes_among(const char *names)
{
    uint32_t recipes = 0;

    for (size_t i = 0; i < recipe_count(); i++)
        recipes |= (uint32_t)text_among(recipe_info(i)->name, names) << i;
    return recipes;
}

/* Whether the loop gives the call an array that it otherwise only gives to such calls. */
static bool may_stay_on_host(const Node *call)
{
    each_child(argument, call, 1) {
        bool stays = argument->symbol && holds_data(argument);
        for (size_t i = 0; stays && i < argument->symbol->mentions.count; i++) {
            const Node *mention = argument->symbol->mentions.items[i], *user = mention->parent;
            user = user->kind == N_ASSIGN ? user->kids[0] : user;
            stays = !node_contains(node_loop(call), mention) ||
                    !binds_symbol(node_loop(call), argument->symbol) ||
                    (user->kind == N_CALL && host_library(user));
        }
        if (stays)
            return true;
    }
    return false;
}

static const Node *outermost_function(const Node *node)
{
    const Node *found = tree_of(node)->root;

    for (; node; node = node->parent)
        found = node->kind == N_FUNCTION ? node : found;
    return found;
}

/* The file without the functions that `part` does not name, and with every line in its place. */
static Bytes text_around(const Node *part)
{
    const Tree *tree = tree_of(part);
    Buffer text = {.arena = tree->arena};
    Map named = {0};
    uint32_t done = 0;

    each_node(node, tree, part)
        if (node->name && (part->parent || !frame_of(node)->parent) && !(node->flags & IS_STORE))
            map_put(tree->arena, &named, node->name, node);
    vec_each(frame, part->scope->module->frames) {
        const Node *function = (*frame)->node;
        if (function == part || outermost_function(function) != function || !function->parent ||
            map_get(&named, function->kids[TARGET]->name))
            continue;
        buffer_add(&text, tree->text.data + done, function->span.start - done);
        buffer_puts(&text, "pass");
        done = function->span.end;
        for (int line = tree_line(tree, function->span.start); line < tree_line(tree, done); line++)
            buffer_puts(&text, "\n");
    }
    buffer_add(&text, tree->text.data + done, tree->text.size - done);
    return buffer_bytes(&text);
}

/* RR-host-fallback moves the conversions that RR-import adds, so it takes a whole plan. */
static void ask_port(Mender *self, Finding *finding)
{
    const Module *module = self->assessor->module;
    PlanOptions options = {.registry = &ALL_RECIPES,
                           .target = self->options.target,
                           .recipes = recipes_among("RR-import RR-host-fallback"),
                           .port = true};
    Error ignored;

    if (!finding->hot || !node_loop(finding->node) ||
        text_starts_with(finding->api, "matplotlib") || !may_stay_on_host(finding->node))
        return;
    if (!self->port || self->ported != outermost_function(finding->node)) {
        self->ported = outermost_function(finding->node);
        self->port = arena_one(module->arena, Plan);
        if (!plan_file(module->arena, (SourceText){module->path, text_around(self->ported)},
                       &options, self->port, &ignored))
            *self->port = (Plan){0};
    }
    const Node *loop = node_loop(finding->node);
    vec_each(site, self->port->sites)
        if (site->applied && !recipe_info(site->recipe)->whole_file &&
            site->line >= tree_line(module->tree, loop->span.start) &&
            site->line <= tree_line(module->tree, statement_end(loop)))
            finding->fix = (Fix){FIX_NOW, recipe_info(site->recipe)->name, "--port", site->summary};
}

static bool is_about_gap(const Finding *finding)
{
    return finding->is_gap && finding->class == RULE_INFO;
}

static void mend(Mender *self, Finding *finding)
{
    const char *recipes = finding->rule->recipes;

    /* A file's draws move to the host together. */
    if (text_equal(finding->rule->code, "R304") && self->first_draw) {
        finding->fix = self->first_draw->fix;
        finding->obstacle = self->first_draw->obstacle;
        return;
    }
    self->first_draw = text_equal(finding->rule->code, "R304") ? finding : self->first_draw;
    if (text_equal(recipes, "RR-host-fallback")) {
        ask_port(self, finding);
        return;
    }
    for (size_t i = 0; recipes && i < recipe_count() && finding->fix.how != FIX_NOW; i++)
        if (text_among(recipe_info(i)->name, recipes))
            ask_recipe(self, finding, i);
    if (is_about_gap(finding) && finding->fix.how != FIX_NOT)
        finding->class = RULE_REFACTOR;
}

static bool is_cost_of_its_cause(const Finding *finding)
{
    return finding->class <= RULE_REFACTOR && !finding->is_gap;
}

void find_fixes(Assessor *assessor, WatchList *watches)
{
    const AssessOptions *options = assessor->options;
    Mender self = {.assessor = assessor,
                   .options = {.target = options->target,
                               .recipes = ~0U,
                               .check_every = 2,
                               .port = true,
                               .only_weighs = true,
                               .project = options->project,
                               .observations = options->observations},
                   .history = {.original = *assessor->module->tree},
                   .watches = watches};
    const Finding **best =
        arena_array(assessor->arena, const Finding *,
                    assessor->findings.count ? assessor->module->tree->nodes.count : 0);

    vec_each(finding, assessor->findings) {
        mend(&self, finding);
        bool leads =
            finding->node->id == finding->cause || text_among(finding->rule->code, "R104 R105");
        const Finding *other = best[finding->cause];
        if (leads && is_cost_of_its_cause(finding) &&
            (!other || (other->node->id != other->cause && finding->fix.how < other->fix.how)))
            best[finding->cause] = finding;
    }
    /* Mending a loop, or a convergence test, takes all that it causes along. */
    vec_each(finding, assessor->findings) {
        const Finding *leader = best[finding->cause];
        if (leader && text_among(finding->rule->code, "R104 R105"))
            take_if_better(finding, (Offer){leader->fix, leader->obstacle});
    }
}
