/* Chooses a rewrite's guard. An example of its inputs, from a RUN, a visible call or the recipe,
 * is supposed to hold on entry. If the sound analysis then proves the open conditions, the
 * supposition is weakened for as long as it still does, and what is left of it is the guard. */
#include "rewrite/analysis/likely/guess.h"
#include "rewrite/engine/proposal.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_INPUTS = 32, MAX_EXAMPLES = 8 };

typedef struct {
    Rewrite *rewrite;
    Arena *arena;
    HypothesisList hypotheses;
    TermList terms;  /* of the last attempt that succeeded */
    size_t residual; /* how many of them the conditions asked for themselves */
    int examples_left;
} Search;

static bool is_variable_or_field(const Node *node)
{
    while (node->kind == N_ATTRIBUTE && !is_array_attribute(node))
        node = node->kids[0];
    return node->kind == N_NAME && node->symbol;
}

static void add_inputs_in(Rewrite *self, const Node *node)
{
    const Node *called = node->kind == N_CALL ? node->kids[0] : NULL;

    if (qualified_name(node) || node->scope != self->guard.first->scope)
        return;
    if (is_variable_or_field(node)) {
        if (!(node->flags & IS_STORE) || node->parent->kind == N_UPDATE)
            expect(self, node, value_unknown());
        return;
    }
    if (called && called->kind == N_ATTRIBUTE && !qualified_name(called))
        add_inputs_in(self, called->kids[0]);
    each_child(child, node, called != NULL)
        add_inputs_in(self, child);
}

static Symbol *root_symbol(const Node *reference)
{
    while (reference->kind != N_NAME)
        reference = reference->kids[0];
    return reference->symbol;
}

static bool is_own_function(const Symbol *symbol)
{
    vec_each(binding, symbol->bindings)
        if ((*binding)->parent->kind == N_FUNCTION || (*binding)->parent->kind == N_CLASS)
            return true;
    return false;
}

/* Whether the function around `where` may be called between its definition and the statement. */
static bool may_run_before(const Node *where, const Node *statement)
{
    const Tree *tree = tree_of(where);

    for (uint32_t id = where->last_id + 1; id <= statement->last_id; id++) {
        const Node *node = tree->nodes.items[id];
        if (node->kind == N_NAME && !(node->flags & IS_STORE) && node->symbol &&
            frame_of(node) == frame_of(statement) && is_own_function(node->symbol))
            return true;
    }
    return false;
}

/* Whether the binding, in a scope around `where`, has been made by the time that `where` runs. */
static bool is_made_by_then(const Node *binding, const Node *where)
{
    const Node *statement = node_statement((Node *)binding);

    if (binding->parent->kind == N_PARAMETER)
        return true;
    return statement->parent->parent == binding->symbol->scope->node &&
           statement->kind != N_DECLARE && statement->kind != N_FOR &&
           !may_run_before(where, statement);
}

bool may_be_undefined(const Node *reference, const Node *where)
{
    const Symbol *symbol = root_symbol(reference);

    if (!symbol)
        return true;
    if (symbol->scope->frame == frame_of(where))
        return !is_bound_before(step_of(where), symbol);
    vec_each(binding, symbol->bindings)
        if ((*binding)->parent->kind == N_DELETE)
            return true;
    vec_each(binding, symbol->bindings)
        if (is_made_by_then(*binding, where))
            return false;
    return true;
}

/* Whether the expression is just before `statement` what it was before the guard's `first`. */
static bool is_as_on_entry(const Node *first, const Node *statement, const Node *expression)
{
    const Tree *tree = tree_of(first);
    uint32_t end = statement->id;
    bool reads_contents = false;

    if (!node_is_statement(first))
        return false;
    for (const Node *loop = node_loop(statement); loop && loop->id >= first->id;
         loop = node_loop(loop))
        end = loop->last_id + 1;
    each_node(node, tree, expression) {
        reads_contents |= node->kind == N_CALL || node->kind == N_SUBSCRIPT;
        if (node->kind == N_NAME && node->symbol && may_be_undefined(node, first))
            return false;
        /* A test on the way may be what rules None out. */
        if (inferred_before(general_values(frame_of(first)), node, step_of(first)).kinds & K_INERT)
            return false;
    }
    vec_each(step, flow_of(frame_of(first))->steps)
        if ((*step)->owner && (*step)->owner->id >= first->id && (*step)->owner->id < end &&
            (may_rebind(*step, expression) || (reads_contents && may_write(*step, expression))))
            return false;
    return true;
}

Truth given_test(const Rewrite *self, const OperandValues *values, const Node *statement,
                 const Node *reads, const char *test)
{
    const Refinement *written = guard_around(statement);

    for (size_t i = 0; written && i < written->tests.count; i++)
        if (text_equal(text_of(written->tests.items[i]), test) &&
            is_as_on_entry(written->first, statement, reads))
            return YES;
    return values->terms && is_as_on_entry(self->guard.first, statement, reads)
               ? given_term(values, (Term){TERM_DOMAIN, .subject = test})
               : MAYBE;
}

/* Whether the original reads it before it can do anything else, or on the loop's first pass. */
static bool is_read_at_once(const Guard *guard, const Node *reference)
{
    if (guard->first->kind != N_FOR || !node_contains(guard->first, reference))
        return false;
    for (const Node *at = reference->parent; at != guard->first; at = at->parent)
        if (at->kind == N_IF || at->kind == N_CHOICE || at->kind == N_LOGICAL ||
            ((at->kind == N_FOR || at->kind == N_WHILE) &&
             !node_contains(at->kids[HEAD], reference)))
            return false;
    each_node(node, tree_of(reference), guard->first)
        if (node->id < reference->id && (node->kind == N_CONTINUE || node->kind == N_BREAK))
            return false;
    return true;
}

static int in_source_order(const void *left, const void *right)
{
    uint32_t a = ((const Expectation *)left)->reference->span.start,
             b = ((const Expectation *)right)->reference->span.start;

    return (a > b) - (a < b);
}

/* What is known of it as the statement starts says nothing of what an expression's guard reads. */
static bool is_assigned_on_the_way(const Guard *guard, const Node *reference)
{
    const Node *statement = node_statement((Node *)guard->first);

    if (statement == guard->first)
        return false;
    vec_each(binding, root_symbol(reference)->bindings)
        if ((*binding)->parent->kind == N_WALRUS && node_statement(*binding) == statement)
            return true;
    return false;
}

void list_guard_inputs(Rewrite *self)
{
    Guard *guard = &self->guard;
    size_t kept = 0;

    if (!guard->inputs.count)
        for (const Node *at = guard->first; at; at = at == guard->last ? NULL : node_sibling(at, 1))
            add_inputs_in(self, at);
    vec_each(input, guard->inputs)
        if (kept < MAX_INPUTS && root_symbol(input->reference) &&
            !is_assigned_on_the_way(guard, input->reference) &&
            (!may_be_undefined(input->reference, guard->first) ||
             (guard->entered && is_read_at_once(guard, input->reference))))
            guard->inputs.items[kept++] = *input;
    guard->inputs.count = kept;
    if (kept)
        qsort(guard->inputs.items, kept, sizeof(Expectation), in_source_order);
}

static bool is_in_header(const Guard *guard, const Node *reference)
{
    const Node *header = guard->first->kids[HEAD];

    each_node(node, tree_of(header), header)
        if (node_equal(tree_of(node), node, reference))
            return true;
    return false;
}

/* What may be undefined waits until the loop is known to make a pass, and so to read it. */
static void add_hypothesis_terms(const Search *self, Arena *arena, TermList *terms)
{
    const Guard *guard = &self->rewrite->guard;
    bool is_staged = false;

    vec_each(hypothesis, self->hypotheses)
        is_staged |= hypothesis->kinds && may_be_undefined(hypothesis->reference, guard->first);
    vec_each(hypothesis, self->hypotheses) {
        TermList own = {0};
        hypothesis_terms(*hypothesis, &(OperandValues){.arena = arena, .terms = &own});
        vec_each(term, own) {
            if (is_staged && term->kind <= TERM_TYPE && is_in_header(guard, hypothesis->reference))
                term->stage = STAGE_HEADER;
            terms_add(arena, terms, *term);
        }
    }
    if (is_staged)
        terms_add(arena, terms, (Term){TERM_DOMAIN, guard->entered, .stage = STAGE_ENTERED});
}

static bool is_all_on_entry(const Guard *guard)
{
    vec_each(question, guard->open)
        for (size_t i = 0; i < (*question)->fact.count; i++)
            if ((*question)->fact.anchor != guard->first || !(*question)->fact.operands[i].on_entry)
                return false;
    return true;
}

/* Tries the present hypotheses, and keeps their terms if they do. Supposing less is no gain if
 * the conditions then ask for more than `most` terms of their own. */
static bool attempt(Search *self, size_t most)
{
    const Guard *guard = &self->rewrite->guard;
    Arena *arena = self->arena;
    Refinement *assumed = arena_one(arena, Refinement);
    TermList terms = {0};

    *assumed = (Refinement){.first = guard->first, .last = guard->last};
    vec_each(hypothesis, self->hypotheses)
        if (hypothesis->kinds)
            vec_push(arena, &assumed->assumptions, hypothesis_assumption(arena, *hypothesis));
    ValueAnalysis *analysis =
        is_all_on_entry(guard) ? assumed_on_entry(assumed) : assumed_values(assumed);
    vec_each(question, guard->open)
        if (!is_proved_behind(self->rewrite, *question, analysis,
                              (OperandValues){.arena = arena, .terms = &terms}, &self->hypotheses))
            return false;
    size_t residual = 0;
    vec_each(term, terms)
        residual += term->kind == TERM_DOMAIN;
    if (residual > most)
        return false;
    self->residual = residual;
    self->terms = (TermList){0};
    add_hypothesis_terms(self, arena, &self->terms);
    vec_each(term, terms)
        terms_add(arena, &self->terms, *term);
    return true;
}

static bool is_shape_of_another(const Search *self, const Hypothesis *pattern)
{
    vec_each(other, self->hypotheses)
        if (other->kinds && other->shaped_as == pattern->reference)
            return true;
    return false;
}

/* Later inputs first, since their shapes are told by those of earlier ones. */
static void weaken(Search *self)
{
    for (size_t i = self->hypotheses.count; i-- > 0;) {
        Hypothesis *at = &self->hypotheses.items[i], weaker;
        for (int step = 0; hypothesis_weaken(*at, step, &weaker); step++) {
            Hypothesis before = *at;
            if (hypothesis_equal(before, weaker) ||
                (!weaker.kinds && is_shape_of_another(self, at)))
                continue;
            *at = weaker;
            if (!attempt(self, self->residual))
                *at = before;
        }
    }
}

static void match_shapes(Search *self)
{
    vec_each(mine, self->hypotheses)
        for (const Hypothesis *other = self->hypotheses.items; other < mine; other++)
            if (mine->kinds == K_ARRAY && other->kinds == K_ARRAY && !mine->shaped_as &&
                !other->shaped_as && mine->rank == other->rank &&
                shape_equal(mine->like.shape, other->like.shape) != NO)
                mine->shaped_as = other->reference;
}

/* Numbers start out bounded, since that may spare a test on the data. */
static void bound_numbers(Search *self)
{
    vec_each(hypothesis, self->hypotheses)
        *hypothesis = hypothesis_bounded(*hypothesis);
}

static bool try_example(Search *self, const Value *example, bool is_seen)
{
    Rewrite *rewrite = self->rewrite;
    const Guard *guard = &rewrite->guard;
    ValueAnalysis *sound = general_values(frame_of(guard->first));
    bool has_array = false, wants_array = false;

    self->hypotheses = (HypothesisList){0};
    for (size_t i = 0; i < guard->inputs.count; i++) {
        Expectation input = guard->inputs.items[i];
        Value known = inferred_before(sound, input.reference, step_of(guard->first));
        if (value_is(example[i], K_NUMERIC) == NO)
            input.likely = value_unknown();
        vec_push(self->arena, &self->hypotheses,
                 hypothesis_from(input.reference, known, example[i], input.likely));
        has_array |= surely(example[i], K_ARRAY) || surely(known, K_ARRAY);
        wants_array |= !surely(input.likely, K_SCALAR) && value_is(known, K_ARRAY) != NO;
    }
    /* Or every loop over a list would get a guard that never holds. */
    if (!is_seen && wants_array && !has_array)
        return false;
    self->examples_left--;
    HypothesisList exact = {0};
    vec_each(hypothesis, self->hypotheses)
        vec_push(self->arena, &exact, *hypothesis);
    bound_numbers(self);
    for (int turn = 0; turn < 4; turn++) {
        if (turn == 2)
            self->hypotheses = exact;
        if (turn % 2)
            match_shapes(self);
        if (attempt(self, SIZE_MAX))
            return true;
    }
    return false;
}

/* What the sample shows of an input, or else what the likely policy takes it for. */
static Value likely_value(ValueAnalysis *sample, const Guard *guard, size_t input)
{
    const Node *reference = guard->inputs.items[input].reference;
    Value value = inferred_before(sample, reference, step_of(guard->first));

    if (!(value.kinds & K_UNKNOWN))
        return value;
    Guess guess = guess_of(reference);
    if (guess.form == FORM_ARRAY && !guess.presumed)
        return tested_array(arena_of(reference), guess.rank,
                            guess.dtype ? dtype_strong(guess.dtype) : DT_NUMERIC);
    return guess.form == FORM_FOREIGN ? value_of_kind(K_OTHER) : value;
}

static bool try_examples(Search *self)
{
    Rewrite *rewrite = self->rewrite;
    Guard *guard = &rewrite->guard;
    Value *example = arena_array(self->arena, Value, guard->inputs.count);
    size_t visits = guard->observed ? guard->observed->visits.count : 0;

    for (size_t visit = 0; visit < visits && self->examples_left; visit++) {
        for (size_t i = 0; i < guard->inputs.count; i++)
            example[i] = seen_on_entry(rewrite, &guard->observed->visits.items[visit],
                                       guard->inputs.items[i].reference);
        if ((guard->is_from_run = try_example(self, example, true)))
            return true;
    }
    if (visits || (rewrite->traits & IS_GUESS))
        return false;
    Scope *frame = frame_of(guard->first);
    for (size_t next = 1; self->examples_left && sample_at(frame, next).analysis; next++) {
        for (size_t i = 0; i < guard->inputs.count; i++)
            example[i] = likely_value(sample_at(frame, next).analysis, guard, i);
        if (try_example(self, example, false))
            return true;
    }
    for (size_t i = 0; i < guard->inputs.count; i++)
        example[i] = likely_value(sample_at(frame, 0).analysis, guard, i);
    return try_example(self, example, false);
}

/* Takes on another rewrite's open conditions, if the same example proves those too. */
static void serve(Search *self, Rewrite *other)
{
    Guard *guard = &self->rewrite->guard;
    size_t own = guard->open.count;
    HypothesisList before = self->hypotheses;

    weigh(other);
    if (is_refuted(other) || other->has_doubt || !other->guard.open.count)
        return;
    vec_each(question, other->guard.open)
        vec_push(self->arena, &guard->open, *question);
    if (attempt(self, SIZE_MAX))
        return;
    if (before.count)
        before.items = arena_copy(self->arena, before.items, before.count * sizeof(Hypothesis));
    match_shapes(self);
    if (attempt(self, SIZE_MAX))
        return;
    self->hypotheses = before;
    guard->open.count = own;
}

/* No site behind the guard gets another, so it also tests what the loop's other sites need. */
static void serve_other_sites(Search *self)
{
    const Rewrite *rewrite = self->rewrite;
    const Node *loop = rewrite->guard.first, *served = NULL;
    RecipeContext context = *rewrite->context;
    const Registry *registry = context.options->registry;

    memset(&context.rewrites, 0, sizeof context.rewrites);
    for (size_t i = 0; i < registry->count; i++) {
        const Recipe *recipe = registry->items[i];
        if (!(context.options->recipes >> i & 1) || recipe->info.whole_file ||
            recipe->info.needs_port)
            continue;
        each_node(node, tree_of(loop), loop->kids[BODY])
            if (node_is_statement(node) && !node_is_loop(node) && !(node->flags & IS_MISREAD))
                recipe->visit(&context, node);
    }
    vec_each(other, context.rewrites) {
        size_t open = rewrite->guard.open.count;
        if (((*other)->traits & SHARES_GUARD) && (*other)->guard.first == loop &&
            (*other)->node != rewrite->node && (*other)->node != served)
            serve(self, *other);
        served = rewrite->guard.open.count > open ? (*other)->node : served;
    }
}

static void settle_open(Rewrite *self)
{
    self->evidence = PROVED;
    vec_each(condition, self->conditions)
        if (condition->evidence != PROVED)
            *condition = (Condition){condition->sentence, PROVED, .is_guarded = true};
}

bool find_guard(Rewrite *self)
{
    Search search = {self, self->context->arena, .examples_left = MAX_EXAMPLES};
    StringList tests = {0};

    if (!self->guard.first || !self->guard.open.count || self->has_doubt || is_refuted(self) ||
        self->context->options->assume || !try_examples(&search))
        return false;
    settle_open(self);
    if (self->context->options->only_weighs)
        return true;
    if (self->traits & SHARES_GUARD)
        serve_other_sites(&search);
    weaken(&search);
    Spelling spelling = guard_spelling(self);
    if (!terms_print(search.terms, &spelling, &tests))
        require(self, false, "the builtins that a guard needs are not hidden");
    else if (tests.count)
        write_guard(self, tests);
    return !is_refuted(self) && !self->has_doubt;
}
