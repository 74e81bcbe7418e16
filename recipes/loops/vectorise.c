/* Searches the schemes for one loop: as many of its inner loops as possible, then as much of its
 * body as possible. An inner loop that no scheme takes gets a search of its own. */
#include "recipes/loops/vectorise.h"

#include "recipes/common/conditions.h"
#include "recipes/loops/records/records.h"

/* The search is exponential in the first two. */
enum { MAX_FREE_LOOPS = 5, MAX_GUESSED = 6, MAX_PROPOSALS = 24, MAX_SPLIT = 24 };

typedef struct {
    RecipeContext *context;
    const Node *root;
    LoopSurvey survey;
    uint32_t handfuls, free_loops; /* bits as in Scheme.kept_loops */
    Refusal refusal;               /* of the first scheme */
    int proposals;
} Search;

bool has_inner_loop(const Node *loop)
{
    each_node(node, tree_of(loop), loop->kids[BODY])
        if (node_is_loop(node))
            return true;
    return false;
}

bool is_row_loop(const Node *loop)
{
    bool has_rows = false;

    each_node(node, tree_of(loop), loop->kids[BODY])
        has_rows |= node->kind == N_SLICE || node->kind == N_ELLIPSIS ||
                    (node->kind == N_SUBSCRIPT && node->scope == loop->scope &&
                     node->parent->kind != N_SUBSCRIPT && value_is_array(value_of(node)) == YES);
    return has_rows && !has_inner_loop(loop);
}

/* `a[i] = a[n + i]`, where `a[i] = a[i + 1]` is a shift and `a[i, j] = a[j, i]` a transpose. */
static bool copies_from_afar(const Statement *statement)
{
    if (statement->kind != S_STORE)
        return false;
    const Expr *target = statement->target, *value = statement->value;
    value = value->kind == E_UNARY ? value->kids.items[0] : value;
    if (target->kind != E_ACCESS || value->kind != E_ACCESS || value->input != target->input)
        return false;
    bool is_far = false;
    vec_each(mine, target->subscripts)
        vec_each(theirs, value->subscripts) {
            int64_t distance;
            if (mine->kind == SUB_SWEEP && theirs->kind == SUB_SWEEP && mine->axis != theirs->axis)
                return false;
            is_far |= mine->axis == theirs->axis && mine->index && varies(mine->index) &&
                      mine->is_affine && theirs->is_affine &&
                      !linear_distance(mine->form, theirs->form, &distance);
        }
    return is_far;
}

static void check_worth(Nest *nest)
{
    bool fills_ghosts = nest->top->body.count > 0, keeps_long_loop = false, stores_along = false;

    vec_each(statement, nest->top->body)
        fills_ghosts &= (*statement)->kind == S_SET ? !(*statement)->target->temp->is_read
                                                    : copies_from_afar(*statement);
    if (fills_ghosts)
        refuse(nest, OVER_ELEMENTS, nest->root, "starts a loop that only fills ghost cells");
    vec_each(loop, nest->loops)
        keeps_long_loop |= !(*loop)->is_vector && !is_handful((*loop)->node);
    vec_each(touch, nest->touches)
        stores_along |= touch->writes && (touch->access->axes & axis_of(nest->top->loop));
    if (keeps_long_loop && !stores_along && nest->top->loop->is_vector && !nest->collectors.count &&
        nest->touches.count)
        refuse(nest, OVER_ELEMENTS, nest->root,
               "starts a loop that only repeats the one inside it");
}

static Nest *analyse(Search *self, Scheme scheme)
{
    Nest *nest = lower_nest(self->context, self->root, scheme, &self->survey);
    void (*const stages[])(Nest *) = {check_wavefront, collect_accesses, check_blocks,
                                      check_records,   check_worth,      check_dependences,
                                      count_from_ends};

    for (size_t i = 0; i < COUNT_OF(stages) && !is_refused(nest); i++)
        stages[i](nest);
    if (!self->refusal.sentence)
        self->refusal = nest->refusal;
    return is_refused(nest) ? NULL : nest;
}

static const char *summary_of_scheme(const Search *self, const Nest *nest)
{
    Arena *arena = nest->arena;
    StringList loops = {0}, rows = {0};
    Buffer out = {.arena = arena};

    vec_each(loop, nest->loops) {
        const char *names = text_format(arena, "`%s`", brief_text((*loop)->node->kids[TARGET]));
        if ((*loop)->is_vector && !list_contains(loops, names))
            vec_push(arena, &loops, names);
    }
    for (size_t i = 0; i < self->survey.open.count; i++)
        if (nest->scheme.rows >> i & 1)
            vec_push(arena, &rows,
                     text_format(arena, "`%s`", brief_text(self->survey.open.items[i])));
    const char *what = nest->comprehension ? "comprehension" : loops.count > 1 ? "loops" : "loop";
    buffer_printf(&out, "vectorise %sthe %s over %s", nest->kept.count ? "part of " : "", what,
                  text_join(arena, loops, " and "));
    if (nest->scheme.is_bare)
        buffer_puts(&out, ", with no list");
    if (nest->scheme.doubts_items)
        buffer_puts(&out, ", with other numbers in the list");
    if (rows.count)
        buffer_printf(&out, ", with rows in %s", text_join(arena, rows, " and "));
    if (nest->scheme.has_lists)
        buffer_puts(&out, ", with items of lists");
    if (nest->scheme.summation)
        buffer_puts(&out,
                    nest->scheme.summation == SUM_AS_FLOAT ? ", adding floats" : ", term by term");
    if (nest->scheme.bounding)
        buffer_puts(&out, nest->is_narrowed ? ", over the passes that the test lets through"
                                            : ", with subscripts clipped");
    if (nest->scheme.is_wavefront)
        buffer_puts(&out, ", a diagonal at a time");
    if (nest->records)
        buffer_printf(&out, ", with %s",
                      nest->scheme.making                    ? "arrays in place of the objects"
                      : nest->scheme.fields == PYTHON_FIELDS ? "the objects' floats gathered"
                                                             : "the objects' fields gathered");
    if (nest->scheme.has_blocks)
        buffer_puts(&out, ", in blocks");
    if (nest->is_peeled)
        buffer_puts(&out, ", with the ends apart");
    if (nest->has_guessed_lengths)
        buffer_puts(&out, ", on whole arrays");
    if (nest->scheme.is_guarded)
        buffer_puts(&out, ", if the range is not empty");
    return buffer_text(&out);
}

static void state_refusal(Rewrite *rewrite, Refusal refusal)
{
    require_none(rewrite, refusal.culprit, refusal.does, "%s", refusal.sentence);
}

static Rewrite *propose_nest(Search *self, Nest *nest)
{
    const Node *root = self->root;
    Rewrite *rewrite = propose(self->context, root, "%s", summary_of_scheme(self, nest));
    const char *text = print_nest(nest, rewrite);

    self->proposals++;
    if (is_refused(nest)) {
        state_refusal(rewrite, nest->refusal);
        return rewrite;
    }
    require(rewrite, true, "%s", INDEPENDENT);
    /* A guard would turn away the longer arrays that the plain form takes. */
    if (!nest->has_guessed_lengths && !nest->scheme.is_guarded && !nest->scheme.is_bare &&
        !nest->scheme.making)
        allow_guard(rewrite, root, root);
    vec_each(collector, nest->collectors)
        if ((*collector)->emptied_by && (nest->scheme.is_bare || nest->has_guessed_lengths))
            delete_statement(rewrite, (*collector)->emptied_by);
    if (nest->scheme.rows || nest->scheme.has_lists)
        mark(rewrite, IS_GUESS);
    require_values(nest, rewrite);
    if (nest->rounds_differently || self->survey.has_complex)
        mark(rewrite, ROUNDS_DIFFERENTLY);
    vec_each(symbol, nest->dead)
        mark_dead(rewrite, *symbol);
    replace_span(rewrite, root,
                 (Span){root->span.start, line_end(tree_of(root), statement_end(root))}, "%s",
                 text);
    return rewrite;
}

static bool has_open_lengths(const Nest *nest)
{
    vec_each(input, nest->inputs) {
        Value value = inferred_before(general_values(frame_of(nest->root)), (*input)->node,
                                      step_of(nest->root));
        bool is_known = surely(value, K_NUMERIC) && value.shape.ranked;
        for (int axis = 0; is_known && axis < value.shape.rank; axis++)
            is_known = dim_is_constant(value.shape.dims[axis]);
        if ((*input)->is_used && !is_known)
            return true;
    }
    return false;
}

/* `c[:] = a + b` reads better than `c[:len(a)] = a + b[:len(a)]`, but is not worth losing a proof.
 */
static void try_equal_lengths(Search *self, Scheme scheme)
{
    scheme.guesses_lengths = true;
    Nest *nest = analyse(self, scheme);
    if (nest && nest->has_guessed_lengths)
        mark(propose_nest(self, nest), IS_LONG_SHOT);
}

static void try_without_lists(Search *self, const Nest *nest)
{
    Scheme scheme = nest->scheme;

    vec_each(collector, nest->collectors)
        scheme.is_bare |= (*collector)->emptied_by != NULL;
    Nest *bare = scheme.is_bare ? analyse(self, scheme) : NULL;
    if (bare)
        mark(propose_nest(self, bare), IS_LONG_SHOT);
}

static void try_other_sums(Search *self, Scheme scheme)
{
    const bool is_likely[] = {[SUM_BY_TERMS] =
                                  self->survey.has_complex || self->survey.has_summed_items,
                              [SUM_AS_FLOAT] = self->survey.has_integers};

    for (scheme.summation = SUM_BY_TERMS; scheme.summation <= SUM_AS_FLOAT; scheme.summation++) {
        Nest *nest = is_likely[scheme.summation] || self->context->options->observations
                         ? analyse(self, scheme)
                         : NULL;
        if (nest)
            propose_nest(self, nest);
    }
}

/* First as it stands, and then behind a test, for when an empty range would go wrong. */
static bool try_scheme(Search *self, Scheme scheme)
{
    Nest *nest = self->proposals < MAX_PROPOSALS ? analyse(self, scheme) : NULL;
    bool must_run = false;

    if (!nest || scheme.peels != nest->is_peeled ||
        (scheme.bounding && !nest->is_narrowed && !nest->is_clipped))
        return false;
    if (!scheme.rows && !scheme.fields && has_open_lengths(nest))
        try_equal_lengths(self, scheme);
    if (!scheme.fields)
        try_without_lists(self, nest);
    propose_nest(self, nest);
    if (nest->has_items && !scheme.doubts_items) {
        Scheme other = scheme;
        other.doubts_items = true;
        try_scheme(self, other);
    }
    if (nest->has_total && !scheme.rows)
        try_other_sums(self, scheme);
    vec_each(loop, nest->loops)
        must_run |= (*loop)->must_run;
    scheme.is_guarded = true;
    Nest *guarded = !is_refused(nest) && !scheme.peels && !nest->comprehension && !scheme.fields &&
                            (must_run || !scheme.rows)
                        ? analyse(self, scheme)
                        : NULL;
    if (guarded)
        propose_nest(self, guarded);
    return !is_refused(nest);
}

/* With no long inner loop kept. Blocks are for a table that would be too large. */
static bool try_all_loops(Search *self, Scheme scheme)
{
    scheme.kept_loops = self->handfuls;
    self->survey.has_tables = false;
    bool found = try_scheme(self, scheme);
    scheme.has_blocks = self->survey.has_tables && !self->survey.comprehension && !scheme.peels &&
                        !scheme.left && scheme.bounding != BY_NARROWING;
    if (scheme.has_blocks)
        try_scheme(self, scheme);
    return found;
}

/* Keeping every inner loop also keeps the order of each sum, which single precision needs. */
static bool try_loops(Search *self, Scheme scheme)
{
    uint32_t all = self->free_loops;
    int count = __builtin_popcount(all);
    bool found = try_all_loops(self, scheme);

    for (int kept = 1; !found && kept < count && count <= MAX_FREE_LOOPS; kept++)
        for (uint32_t some = all; !found; some = (some - 1) & all) {
            scheme.kept_loops = self->handfuls | some;
            found = __builtin_popcount(some) == kept && try_scheme(self, scheme);
            if (!some)
                break;
        }
    scheme.kept_loops = self->handfuls | all;
    return (count && try_scheme(self, scheme)) || found;
}

static bool compares(const Node *root)
{
    each_node(node, tree_of(root), root)
        if (node->kind == N_COMPARE)
            return true;
    return false;
}

/* Whether it has a `<` or `>` that may be between positions. */
static bool orders_positions(const Node *root)
{
    each_node(node, tree_of(root), root)
        if (node->kind == N_COMPARE && node->op < OP_EQUAL && is_about_positions(node))
            return true;
    return false;
}

/* Peeling repeats whatever no test covers, so it comes first only where that is nothing. */
static void try_whole(Search *self)
{
    const Node *statement = self->root;

    while (statement->kind == N_FOR && statement->kids[BODY]->count == 1)
        statement = statement->kids[BODY]->kids[0];
    if (statement->kind == N_IF)
        try_loops(self, (Scheme){.peels = true});
    bool orders = orders_positions(self->root);
    if (orders)
        try_loops(self, (Scheme){.bounding = BY_NARROWING});
    self->refusal = (Refusal){0};
    try_loops(self, (Scheme){0});
    if (self->survey.has_unlike_draws)
        try_loops(self, (Scheme){.scales_draws = true});
    if (statement->kind != N_IF && compares(self->root))
        try_loops(self, (Scheme){.peels = true});
    if (orders)
        try_loops(self, (Scheme){.bounding = BY_CLIPPING});
}

/* `out[i] = a[i] * w[i]` reads the same whether `a[i]` is a number or a row, but its array form
 * does not. Where the source is silent, each likely answer is an alternative. */
static void try_rows(Search *self)
{
    const LoopSurvey *survey = &self->survey;

    if (self->free_loops) {
        for (size_t i = 0; i < survey->open.count && i < MAX_GUESSED && !self->proposals; i++)
            try_loops(self, (Scheme){.rows = 1U << i});
        return;
    }
    if (survey->subscripted)
        try_loops(self, (Scheme){.rows = survey->subscripted});
    for (int bare = 0; bare <= 2; bare++)
        for (uint32_t rows = 1; rows < 1U << MAX_GUESSED && rows >> survey->open.count == 0; rows++)
            if (__builtin_popcount(rows & ~survey->subscripted) == bare &&
                rows != survey->subscripted)
                try_loops(self, (Scheme){.rows = rows});
}

/* Whether the mention belongs to a `for` inside the root that sets the variable itself. */
static bool is_own_index(const Node *mention, const Node *root)
{
    for (const Node *at = mention->parent; at != root; at = at->parent)
        if (at->kind == N_FOR && at->kids[TARGET]->symbol == mention->symbol &&
            !node_contains(at->kids[HEAD], mention))
            return true;
    return false;
}

static bool is_left(const Node *body, const Node *node, uint64_t left)
{
    while (node->parent != body)
        node = node->parent;
    return left >> node_index(node) & 1;
}

/* The two parts share no variable, and what moves is not dwarfed by a loop that stays. */
static bool can_split(const Node *root, uint64_t left)
{
    const Node *body = root->kids[BODY];
    bool loops[2] = {false, false};

    each_node(node, tree_of(root), body) {
        if (node_is_loop(node))
            loops[is_left(body, node, left)] = true;
        if (node->kind != N_NAME || !(node->flags & IS_STORE) || !node->symbol)
            continue;
        NodeList mentions = nodes_within(node->symbol->mentions, body);
        vec_each(mention, mentions)
            if (!is_own_index(*mention, root) &&
                is_left(body, *mention, left) != is_left(body, node, left))
                return false;
    }
    return loops[0] || !loops[1];
}

static bool try_split(Search *self, uint64_t moved, bool moves_after)
{
    uint64_t left = (((uint64_t)1 << self->root->kids[BODY]->count) - 1) & ~moved;

    return can_split(self->root, left) &&
           try_loops(self, (Scheme){.left = left, .moves_after = moves_after});
}

/* The longest run of statements that can go before or after the loop. The rest get their turn
 * when the loop that is left is looked at again. */
static void try_splits(Search *self)
{
    const Node *body = self->root->kids[BODY];

    if (!plain_range(self->root).call || body->count > MAX_SPLIT || jump_in(body, self->root))
        return;
    each_child(statement, body, 0)
        if (!starts_line(statement) || !ends_line(statement))
            return;
    for (uint32_t length = body->count - 1; length > 0; length--)
        for (uint32_t first = 0; first + length <= body->count; first++) {
            uint64_t moved = (((uint64_t)1 << length) - 1) << first;
            bool is_last = first + length == body->count;
            if (try_split(self, moved, is_last) || try_split(self, moved, !is_last))
                return;
        }
}

/* Only where the rows are recurrences too, since a whole row at once is faster. */
static void try_wavefront(Search *self)
{
    Search rows = {self->context, .root = inner_loop_of_table(self->root)};

    if (!rows.root || self->refusal.sentence != INDEPENDENT || has_inner_loop(rows.root))
        return;
    Nest *nest = analyse(self, (Scheme){.is_wavefront = true});
    if (nest && !analyse(&rows, (Scheme){0}))
        propose_nest(self, nest);
}

/* The first array that the loop's own variables subscript. */
static const Node *indexed_array(const Node *root)
{
    each_node(node, tree_of(root), root->kids[BODY]) {
        if (node->kind != N_SUBSCRIPT || !is_reference(node->kids[0]) || node->scope != root->scope)
            continue;
        each_node(name, tree_of(root), root->kids[TARGET])
            if (name->symbol && mentions_symbol(node, name->symbol) &&
                !mentions_symbol(node->kids[0], name->symbol))
                return node->kids[0];
    }
    return NULL;
}

static bool counts(const Node *root)
{
    Header header = read_header(root);

    return header.kind != OVER_ITEMS || header.index || calls(header.source, PY_REVERSED);
}

static bool imports_numpy(const Node *root)
{
    for (const Scope *scope = root->scope; scope; scope = scope->parent) {
        vec_each(imported, scope->module->imports) {
            const Symbol *symbol = (*imported)->count ? (*imported)->kids[0]->symbol : NULL;
            if (symbol && symbol->scope == scope &&
                text_starts_with(qualified_name_in(root->scope, symbol->name), "numpy"))
                return true;
        }
        if (list_contains(scope->star_imports, "numpy"))
            return true;
    }
    return false;
}

/* Neither the part that moves nor one that stays may run unknown code or leave the loop. */
static bool is_hopeless(const Node *loop)
{
    each_node(node, tree_of(loop), loop->kids[BODY])
        if (node->kind == N_RETURN || node->kind == N_RAISE || node->kind == N_YIELD ||
            node->kind == N_ASSERT || node->kind == N_TRY || node->kind == N_WITH ||
            (node->kind == N_CALL && !may_be_lowered(node)))
            return true;
    return false;
}

static bool is_candidate(const Node *root)
{
    bool has_subscript = false, has_arithmetic = false, stores = false;

    each_node(node, tree_of(root), root->kids[BODY]) {
        has_subscript |= node->kind == N_SUBSCRIPT;
        has_arithmetic |= node->kind == N_BINARY;
        stores |= calls(node, LIST_APPEND) && is_reference(root->kids[HEAD]) && imports_numpy(root);
        stores |= (node->flags & IS_STORE) &&
                  (node->kind == N_SUBSCRIPT ||
                   (node->symbol && node->symbol == root->kids[TARGET]->symbol));
    }
    /* A mere total over `for x in array` is RR-builtin's. */
    if (!counts(root))
        return stores || calls(root->kids[HEAD], PY_ZIP) || is_line_of_reals(root->kids[HEAD]) ||
               (root->kids[BODY]->count > 1 && has_arithmetic && is_reference(root->kids[HEAD]) &&
                imports_numpy(root) && !is_hopeless(root));
    return has_subscript || imports_numpy(root);
}

/* All that one rewrite writes comes from one line of the user's text. */
static bool was_kept_by_rewrite(const Rewrite *rewrite, const Node *loop)
{
    const Node *first = loop->kids[BODY]->kids[0];

    return starts_line(first) && line_of(rewrite, first) == line_of(rewrite, loop);
}

/* Returns false for a loop that a rewrite chose to keep, which needs no more thought. */
static bool explain(const Search *self)
{
    const Node *array = counts(self->root) ? indexed_array(self->root) : NULL;

    if (!array || !self->refusal.sentence)
        return true;
    Rewrite *rewrite = propose(self->context, self->root, "vectorise the loop over `%s`",
                               brief_text(self->root->kids[TARGET]));
    if (self->refusal.sentence != INDEPENDENT && was_kept_by_rewrite(rewrite, self->root)) {
        self->context->rewrites.count--;
        return false;
    }
    require_array(rewrite, self->root, ON_ENTRY(array), FACT_GATE);
    state_refusal(rewrite, self->refusal);
    return true;
}

/* A root that only repeats the loops over the records stays, so that they are gathered once. */
static void try_records(Search *self)
{
    const Node *root = self->root, *list = self->survey.records;

    if (value_is(value_of(list), K_LIST | K_TUPLE) == NO)
        return;
    Scheme scheme = {.fields = NUMPY_FIELDS, .kept_loops = self->handfuls};
    const Nest *nest = analyse(self, scheme);
    if (!nest && self->free_loops && python_range(root).call) {
        scheme.kept_loops |= 1;
        nest = analyse(self, scheme);
        self->handfuls |= nest != NULL;
    }
    if (!nest && !self->survey.has_tables)
        return;
    scheme.making = making_of(root, list);
    if (scheme.making)
        try_all_loops(self, scheme);
    bool is_numpy = self->survey.has_element_fields;
    try_all_loops(self, (Scheme){.fields = is_numpy ? NUMPY_FIELDS : PYTHON_FIELDS});
    try_all_loops(self, (Scheme){.fields = is_numpy ? PYTHON_FIELDS : NUMPY_FIELDS});
}

void vectorise_comprehension(RecipeContext *context, const Node *statement)
{
    Search search = {context, statement, .survey.comprehension = comprehension_in(statement)};

    if (!search.survey.comprehension || (statement->flags & IS_MISREAD) ||
        !imports_numpy(statement))
        return;
    try_loops(&search, (Scheme){0});
    if (search.survey.has_unlike_draws)
        try_loops(&search, (Scheme){.scales_draws = true});
    if (context->options->observations)
        try_rows(&search);
}

void vectorise(RecipeContext *context, const Node *loop)
{
    Search search = {.context = context, .root = loop};
    uint32_t place = 0;

    if (loop->kind != N_FOR)
        return;
    const Node *records = records_in(loop);
    search.survey.records = records && imports_numpy(loop) && !is_handful(loop) ? records : NULL;
    if (!search.survey.records && !is_candidate(loop))
        return;
    each_node(node, tree_of(loop), loop)
        if (node->flags & IS_MISREAD)
            return;
    each_node(node, tree_of(loop), loop->kids[BODY])
        if (node->kind == N_FOR && ++place < MAX_LOOPS)
            *(is_handful(node) ? &search.handfuls : &search.free_loops) |= 1U << place;
    if (search.survey.records) {
        Search own = search;
        try_records(&own);
        if (own.proposals || !is_candidate(loop))
            return;
    }
    if (is_handful(loop)) {
        search.refusal = (Refusal){OVER_ELEMENTS, "makes only a handful of passes", loop};
        explain(&search);
        return;
    }
    search.survey.is_hopeless = is_hopeless(loop);
    try_whole(&search);
    /* The plainest reading comes first, since its reason is the one to tell. */
    bool is_stuck = !search.proposals;
    if (is_stuck && !explain(&search))
        return;
    if (search.survey.is_hopeless)
        return;
    if (search.survey.has_literal_items)
        try_loops(&search, (Scheme){.has_lists = true});
    /* With nothing to tell them apart, --assume would take the first guess that can be written. */
    if (!context->options->assume || context->options->observations)
        try_rows(&search);
    if (is_stuck) {
        try_wavefront(&search);
        try_splits(&search);
    }
}
