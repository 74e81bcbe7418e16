/* The bodies of loops, and what becomes of their variables afterwards. */
#include "recipes/common/conditions.h"
#include "recipes/loops/idioms/idiom.h"

/* Each restart widens a variable, so only a long chain of them needs as many. */
enum { MAX_RESTARTS = 8 };

void demand_a_pass(Lowering *self)
{
    for (Loop *loop = self->loop; loop; loop = loop->parent)
        loop->must_run |= loop->is_vector;
}

static bool stays_a_loop(const Nest *nest, const Node *node)
{
    uint32_t place = 0;

    each_node(other, tree_of(node), nest->root)
        place += other->kind == N_FOR && other->id < node->id;
    return place >= MAX_LOOPS || (nest->scheme.kept_loops >> place & 1);
}

static bool is_moved(const Nest *nest, const Node *node)
{
    const Node *body = nest->root->kids[BODY];

    while (node && node->parent != body)
        node = node->parent;
    return !nest->scheme.left || (node && !(nest->scheme.left >> node_index(node) & 1));
}

/* Whether the variable is an index whose last value the new code can set. */
static bool keeps_last_index(Lowering *self, const Node *name)
{
    Nest *nest = self->nest;
    const Node *node = name->parent;

    if (!local_symbol(name) || name->symbol->captured || is_named_after_error(nest->root, name) ||
        nest->scheme.left || nest->scheme.peels || nest->scheme.bounding ||
        nest->scheme.is_guarded || !nest->top->loop->is_vector ||
        nodes_within(name->symbol->bindings, nest->root).count != 1)
        return false;
    NodeList mentions = nodes_within(name->symbol->mentions, nest->root);
    vec_each(mention, mentions)
        if (!node_contains(node, *mention))
            return false;
    for (const Node *at = node; at != nest->root; at = at->parent->parent)
        if (at->parent->parent->kind != N_FOR || jump_in(at->parent, at->parent->parent))
            return false;
    vec_each(own, nest->loops) {
        Loop *loop = *own;
        if (loop->node != node || !loop->range || loop->is_numpy_range || loop->step != 1)
            continue;
        for (loop->is_needed = true; loop; loop = loop->parent) {
            loop->must_run = true;
            if (has_index(nest, loop->start) || has_index(nest, loop->stop))
                return false;
        }
        return true;
    }
    return false;
}

static bool is_result(const Nest *nest, const Symbol *symbol)
{
    vec_each(result, nest->results)
        if (*result == symbol)
            return true;
    return false;
}

/* After a vector loop, its variables hold all passes' values, and not the last one's. */
static void retire_variables(Lowering *self, const Node *node)
{
    Nest *nest = self->nest;

    /* The body may then hold functions, whose variables are of another frame. */
    if (is_refused(nest))
        return;
    each_node(name, tree_of(node), node) {
        if (name->kind != N_NAME || !(name->flags & IS_STORE) || !name->symbol ||
            name->parent->kind == N_UPDATE || is_total_of(node, name->symbol) ||
            is_result(nest, name->symbol))
            continue;
        bool is_index = node_contains(nest->root->kids[TARGET], name);
        if (is_index ? !nest->top->loop->is_vector : !is_moved(nest, name))
            continue;
        bool is_live = !local_symbol(name) || is_live_before(step_of(node)->after, name->symbol);
        if (is_live && name->parent->kind == N_FOR && keeps_last_index(self, name)) {
            define(self, (Meaning){name->symbol, .value = NULL});
            continue;
        }
        if (is_live)
            refuse(nest, text_format(self->arena, "`%s` is not read after the loop", name->name),
                   name, "sets it, and its last value is needed");
        define(self, (Meaning){name->symbol, .value = NULL});
        vec_push(self->arena, &nest->dead, name->symbol);
    }
}

static void lower_split_body(Lowering *self, const Node *body)
{
    Nest *nest = self->nest;
    StatementList *out = self->out;

    each_child(node, body, 0) {
        if (is_moved(nest, node)) {
            lower_statement(self, node);
            continue;
        }
        self->statement = node;
        self->out = &nest->kept;
        Statement *kept = emit(self, S_KEPT, NULL, NULL);
        kept->value = lower_opaque(self, node, &kept->stores);
        self->out = out;
    }
}

static void lower_body(Iteration *iteration)
{
    Lowering *self = iteration->lowering;
    const Node *body = iteration->node->kids[BODY];

    /* What it is about to set has no value yet in a pass of its own. */
    vec_each(meaning, self->meanings)
        if (iteration->is_vector && binds_symbol(body, meaning->symbol) &&
            !is_total_of(iteration->node, meaning->symbol))
            meaning->value = NULL;
    name_elements(iteration);
    open_counters(self, iteration->node);
    if (iteration->node == self->nest->root && self->nest->scheme.left)
        lower_split_body(self, body);
    else
        lower_block(self, statements_of(body), true);
}

/* The loop has been entered already, as the last statement of `out`. */
static void lower_peeled(Iteration *iteration, Ends ends, StatementList *out)
{
    Lowering *self = iteration->lowering;
    Statement *statement = out->items[--out->count];
    Loop *loop = statement->loop;
    Meaning index = *meaning_of(self, iteration->node->kids[TARGET]->symbol);

    loop->start = linear_shift(loop->start, ends & FIRST_PASS ? 1 : 0);
    loop->stop = linear_shift(loop->stop, ends & LAST_PASS ? -1 : 0);
    loop->must_run = self->nest->is_peeled = true;
    vec_push(self->arena, &self->interiors, trip_span(loop));
    self->loop = loop->parent;
    self->out = out;
    if (ends & FIRST_PASS)
        lower_one_pass(self, iteration->node, linear_shift(loop->start, -1));
    vec_push(self->arena, out, statement);
    self->loop = loop;
    self->out = &statement->body;
    define(self, index);
    lower_body(iteration);
    retire_variables(self, iteration->node);
    self->loop = loop->parent;
    self->out = out;
    if (ends & LAST_PASS)
        lower_one_pass(self, iteration->node, loop->stop);
    self->interiors.count--;
}

static void allow_for_no_pass(Lowering *self, const Node *node, MeaningList before)
{
    MeaningList after = copy_meanings(self);

    join_meanings(self, before);
    for (size_t i = 0; i < after.count && (self->helper_depth || is_always_entered(node)); i++) {
        Expr *value = self->meanings.items[i].value;
        if (value && value != after.items[i].value)
            value->firm = after.items[i].value->firm;
    }
}

void lower_loop(Lowering *self, const Node *node)
{
    Iteration iteration = {self, node,
                           .is_vector = !self->helper_depth && !stays_a_loop(self->nest, node)};
    Loop *outer = self->loop;
    StatementList *out = self->out;

    if (node->kids[ELSE] || (node->flags & IS_LAZY)) {
        refuse(self->nest, HAS_ARRAY_FORM, node, "is a loop with `else` or `async`");
        return;
    }
    if (node != self->nest->root && (iteration.is_vector || self->helper_depth) &&
        unroll(self, node))
        return;
    if (!iteration.is_vector)
        blur_meanings(self, node->kids[BODY]);
    MeaningList before = copy_meanings(self);
    open_iteration(&iteration);
    /* Otherwise its result may lack the loops' axes. */
    if (self->helper_depth && !is_refused(self->nest))
        self->loop->must_run = is_in_sight(self, self->loop->range->kids[0]);
    Ends ends = is_refused(self->nest) ? 0 : ends_to_peel(self);
    if (ends)
        lower_peeled(&iteration, ends, out);
    else if (!is_refused(self->nest))
        lower_body(&iteration);
    self->loop = outer;
    self->out = out;
    if (iteration.is_vector || node == self->nest->root)
        retire_variables(self, node);
    if (!iteration.is_vector || self->nest->scheme.is_guarded)
        allow_for_no_pass(self, node, before);
}

Nest *lower_nest(const RecipeContext *context, const Node *root, Scheme scheme, LoopSurvey *survey)
{
    Arena *arena = context->arena;
    Nest *nest = arena_one(arena, Nest);
    WideningList widenings = {0};

    for (int attempt = 0; attempt < MAX_RESTARTS; attempt++) {
        *nest = (Nest){.arena = arena,
                       .root = root,
                       .comprehension = survey->comprehension,
                       .scheme = scheme,
                       .survey = survey,
                       .target = context->options->target};
        if (scheme.fields) {
            nest->records = arena_one(arena, Records);
            nest->records->list = (Input){survey->records, .rank = 1};
        }
        Lowering self = {nest, arena, .statement = root, .out = &nest->statements,
                         .widenings = &widenings};
        if (nest->comprehension)
            lower_comprehension(&self);
        else
            lower_loop(&self, root);
        finish_draws(&self);
        if (!self.must_restart)
            return nest;
    }
    refuse(nest, HAS_ARRAY_FORM, root, "has variables whose shapes never settle");
    return nest;
}
