/* Totals, products, extremes and running sums: the recurrences that have a whole-array form. */
#include "recipes/common/conditions.h"
#include "recipes/loops/records/records.h"

typedef enum { FOLD_NONE, FOLD_SUM, FOLD_PRODUCT, FOLD_MAX, FOLD_MIN } FoldKind;

typedef struct {
    FoldKind kind;
    const Node *target;
    const Node *old;  /* where the statement reads the target; for an update, the target itself */
    const Node *term; /* NULL when it is spread over `target + a - b` */
    Operator op;
} Fold;

static FoldKind kind_of(Operator op)
{
    if (op == OP_ADD || op == OP_SUBTRACT)
        return FOLD_SUM;
    return op == OP_MULTIPLY ? FOLD_PRODUCT : FOLD_NONE;
}

/* `if x > best: best = x` */
static Fold match_comparison(const Node *statement)
{
    const Node *test = statement->kids[HEAD], *body = statement->kids[BODY];
    const Node *target = body->count == 1 ? assignment_target(body->kids[0]) : NULL;
    const Tree *tree = tree_of(statement);

    if (!target || statement->kids[ELSE] || test->kind != N_COMPARE || test->count != 2 ||
        test->op < OP_LESS || test->op > OP_GREATER_EQUAL)
        return (Fold){0};
    /* On a tie, `>=` takes the new number, which may be of another type than a variable's. */
    if (target->kind != N_SUBSCRIPT && (test->op == OP_LESS_EQUAL || test->op == OP_GREATER_EQUAL))
        return (Fold){0};
    for (int side = 0; side < 2; side++)
        if (node_equal(tree, test->kids[side], body->kids[0]->kids[0]) &&
            node_equal(tree, test->kids[!side], target))
            return (Fold){(test->op >= OP_GREATER) == !side ? FOLD_MAX : FOLD_MIN, target,
                          test->kids[!side], test->kids[side], OP_NONE};
    return (Fold){0};
}

static Fold match_fold(const Node *statement)
{
    const Node *target = sole_target(statement);
    const Tree *tree = tree_of(statement);

    if (statement->kind == N_IF)
        return match_comparison(statement);
    if (!target)
        return (Fold){0};
    const Node *value = statement->kids[0], *first = value;
    if (statement->kind == N_UPDATE)
        return (Fold){kind_of(statement->op), target, target, value, statement->op};
    /* With the arguments the other way round, a NaN starts the search afresh. */
    if ((calls(value, PY_MAX) || calls(value, PY_MIN)) && value->count == 3 &&
        call_keywords_among(value, "") && node_equal(tree, value->kids[1], target))
        return (Fold){calls(value, PY_MAX) ? FOLD_MAX : FOLD_MIN, target, value->kids[1],
                      value->kids[2], OP_NONE};
    if (value->kind != N_BINARY || !kind_of(value->op))
        return (Fold){0};
    for (int side = 0; side < (value->op == OP_SUBTRACT ? 1 : 2); side++)
        if (node_equal(tree, value->kids[side], target))
            return (Fold){kind_of(value->op), target, value->kids[side], value->kids[!side],
                          value->op};
    while (first->kind == N_BINARY && kind_of(first->op) == kind_of(value->op))
        first = first->kids[0];
    if (node_equal(tree, first, target) && first->parent->op != OP_SUBTRACT)
        return (Fold){kind_of(value->op), target, first, NULL, first->parent->op};
    return (Fold){0};
}

const Node *added_term(const Node *statement, Operator *op)
{
    Fold fold = match_fold(statement);

    *op = fold.op;
    return fold.kind == FOLD_SUM ? fold.term : NULL;
}

/* The fold that a binding is the target of, if any. */
static Fold fold_at(const Node *binding)
{
    const Node *statement = node_statement((Node *)binding), *outer = statement->parent->parent;
    Fold fold = match_fold(statement);

    if (!fold.kind && outer->kind == N_IF)
        fold = match_fold(outer);
    return fold.target == binding ? fold : (Fold){0};
}

bool is_total_of(const Node *loop, const Symbol *symbol)
{
    NodeList bindings = nodes_within(symbol->bindings, loop);
    FoldKind kind = FOLD_NONE;

    vec_each(binding, bindings) {
        Fold fold = fold_at(*binding);
        if (!fold.kind || (kind && fold.kind != kind))
            return false;
        kind = fold.kind;
    }
    return kind != FOLD_NONE;
}

/* The vector loops whose passes all have this target. */
static Axes shared_axes(Lowering *self, const Node *target)
{
    Axes axes = 0;

    if (target->kind == N_NAME && !row_named(self, target)) {
        for (Loop *loop = self->loop; loop && is_total_of(loop->node, target->symbol);
             loop = loop->parent)
            axes |= axis_of(loop);
        return axes;
    }
    each_node(node, tree_of(target), target) {
        const Meaning *meaning = node->kind == N_NAME ? meaning_of(self, node->symbol) : NULL;
        axes |= meaning && meaning->value ? meaning->value->axes : 0;
    }
    return axes_around(self->loop) & ~axes;
}

bool is_fold(Lowering *self, const Node *statement)
{
    const Node *target = match_fold(statement).kind ? match_fold(statement).target : NULL;

    return target && (statement->kind == N_UPDATE || !row_named(self, target)) &&
           shared_axes(self, target);
}

bool comes_from_arrays(const Expr *value)
{
    bool found = false;

    if (value->kind == E_IDIOM && value->call && is_reference(value->call))
        return value_of(value->call).kinds & K_NUMPY_SCALAR;
    if (value->kind == E_IDIOM && node_is(value->call, N_CALL))
        return inner_rank(value->axes) || calls(value->call, RANDOM_INTEGERS) ||
               calls(value->call, RANDOM_CHOICE);
    if (value->kind == E_IDIOM && value->source)
        return true;
    if (value->kind == E_TEMP || value->kind == E_HELPER)
        return !value->definition || comes_from_arrays(value->definition);
    if (value->kind == E_CALL && value->function != F_ABS && value->function != F_PART)
        return value->function > F_ABS;
    if (value->kind == E_INDEX)
        return value->loop->is_numpy_range;
    if (value->kind == E_REDUCE || value->kind == E_DOT)
        return !value->to_python;
    for (size_t i = value->kind == E_SELECT && !value->name; i < value->kids.count; i++)
        found |= comes_from_arrays(value->kids.items[i]);
    return found || (value->kind == E_ACCESS && value->input->rank && !value->input->was_python);
}

/* Whether `@` contracts the axis without ever forming the product. */
static bool is_matrix_product(const Expr *term, Axes over)
{
    if (term->kind != E_BINARY || term->op != OP_MULTIPLY || axis_count(over) != 1)
        return false;
    const Expr *left = term->kids.items[0], *right = term->kids.items[1];
    return (left->axes & right->axes) == over && left->firm == left->axes &&
           right->firm == right->axes && axis_count(left->axes) <= 2 &&
           axis_count(right->axes) <= 2 &&
           /* `*` broadcasts an inner axis of length one, where `@` and dot() refuse it. */
           ((over & LOOP_AXES) || term->keeps_dtype);
}

/* Likewise for einsum(), where the product would be many times the array's size. */
static bool weighs_windows(const Expr *term, Axes over)
{
    if (term->kind != E_BINARY || term->op != OP_MULTIPLY || (over & LOOP_AXES) ||
        term->keeps_dtype)
        return false;
    const Expr *left = term->kids.items[0], *right = term->kids.items[1];
    return (is_windows(left) || is_windows(right)) && left->firm == left->axes &&
           right->firm == right->axes && !(over & ~(left->axes & right->axes));
}

Expr *reduce(Lowering *self, FunctionId function, Expr *operand, Axes over)
{
    Nest *nest = self->nest;
    Expr *result;

    if (operand->firm != operand->axes || (over & ~operand->firm))
        refuse(nest, INDEPENDENT, self->statement, "repeats the same update on every pass");
    bool is_total = function == NP_SUM && (over & LOOP_AXES);
    nest->has_total |= is_total;
    if (function == NP_SUM && !(is_total && nest->scheme.summation) &&
        (is_matrix_product(operand, over) || weighs_windows(operand, over)))
        result =
            expr_pair(nest, E_DOT, OP_MULTIPLY, operand->kids.items[0], operand->kids.items[1]);
    else
        result = expr_add(nest, expr_new(nest, E_REDUCE, NULL), operand);
    result->name = result->kind == E_DOT && !is_matrix_product(operand, over) ? "einsum" : NULL;
    result->row = api_row(function);
    result->is_chained = function == NP_SUM && operand->kind == E_STACK && over == inner_axes(1) &&
                         inner_rank(operand->axes) == 1 && varies(operand) &&
                         operand->kids.count > 1 && !nest->scheme.summation;
    nest->has_total |= result->is_chained;
    nest->survey->has_summed_items |= result->is_chained;
    result->over = over;
    result->is_as_float = is_total && nest->scheme.summation == SUM_AS_FLOAT;
    result->axes &= ~over;
    result->firm &= ~over;
    nest->rounds_differently |= varies(operand);
    return result;
}

static Expr *scan(Lowering *self, FoldKind kind, Expr *term, const Loop *loop)
{
    Expr *result = expr_add(self->nest, expr_new(self->nest, E_SCAN, NULL), term);

    static const FunctionId functions[] = {NO_FUNCTION, NP_CUMSUM, NP_CUMPROD, NP_MAX, NP_MIN};

    if (term->firm != term->axes || loop->descends)
        refuse(self->nest, INDEPENDENT, self->statement, "builds on the previous pass's result");
    result->row = api_row(functions[kind]);
    if (kind >= FOLD_MAX) {
        require_numpy_itself(self, "`accumulate`");
        result->name = kind == FOLD_MAX ? "maximum.accumulate" : "minimum.accumulate";
    }
    result->axes = result->firm = term->axes | axis_of(loop);
    result->over = axis_of(loop);
    result->is_fold = self->nest->rounds_differently = true;
    return result;
}

static Expr *combine(Lowering *self, Operator op, Expr *old, Expr *total)
{
    Expr *result = expr_pair(self->nest, E_BINARY, op, old, total);

    result->is_fold = true;
    return result;
}

/* The `a - b` of `total + a - b`. */
static Expr *spread_term(Lowering *self, const Node *old, const Node *statement)
{
    Expr *term = lower_expression(self, old->parent->kids[1]);

    for (const Node *sum = old->parent->parent; sum != statement; sum = sum->parent) {
        term = expr_pair(self->nest, E_BINARY, sum->op, term, lower_expression(self, sum->kids[1]));
        term->is_fold = true;
    }
    return term;
}

static Expr *lower_term(Lowering *self, const Node *statement, Fold fold, Expr *old)
{
    self->is_out_of_order = statement->kind == N_IF;
    Expr *term =
        fold.term ? lower_expression(self, fold.term) : spread_term(self, fold.old, statement);
    self->is_out_of_order = false;
    if (fold.kind >= FOLD_MAX && inner_rank(term->axes | old->axes))
        return unsupported(self, statement);
    if (fold.kind >= FOLD_MAX)
        return blend(self, term, old, false);
    return blend(self, term, expr_literal(self->nest, fold.kind == FOLD_SUM ? "0" : "1"), true);
}

static Expr *folded_value(Lowering *self, Fold fold, Expr *old, Expr *term, Axes over)
{
    static const FunctionId functions[] = {NO_FUNCTION, NP_SUM, NP_PROD, NP_NANMAX, NP_NANMIN};
    Expr *total = reduce(self, functions[fold.kind], term, over);

    total->is_fold = true;
    total->to_python = !total->axes && !comes_from_arrays(term);
    if (fold.kind < FOLD_MAX)
        return combine(self, fold.op, old, total);
    demand_a_pass(self);
    return extreme_of(self, fold.kind == FOLD_MAX, old, total);
}

Expr *total_of_terms(Lowering *self, Expr *term, Axes over)
{
    Expr *total = folded_value(self, (Fold){FOLD_SUM, .op = OP_ADD}, expr_literal(self->nest, "0"),
                               term, over);

    total->starts_afresh = true;
    return total;
}

static Loop *outermost_of(Loop *loop, Axes axes)
{
    while (axes_around(loop->parent) & axes)
        loop = loop->parent;
    return loop;
}

/* A mention of the variable in the loop, other than to add to it. */
static const Node *other_read(const Node *loop, const Symbol *symbol)
{
    NodeList mentions = nodes_within(symbol->mentions, loop);

    vec_each(mention, mentions) {
        if ((*mention)->flags & IS_STORE)
            continue;
        if (match_fold(node_statement(*mention)).old != *mention)
            return *mention;
    }
    return NULL;
}

static bool is_zero(const Lowering *self, const Expr *value)
{
    while (value->kind == E_TEMP && value->definition)
        value = value->definition;
    if (!value->source || value->axes || (value->kind != E_LITERAL && value->kind != E_ACCESS))
        return false;
    return interval_equal(interval_before(value->source, self->nest->root), interval_between(0, 0));
}

/* `s += x[i]` and then a use of `s`. From here on the variable holds every partial sum. */
static void lower_running(Lowering *self, const Node *statement, Fold fold, Expr *old, Axes over)
{
    Symbol *symbol = fold.target->symbol;
    const Node *loop = self->loop->node,
               *read = other_read(outermost_of(self->loop, over)->node, symbol);
    size_t bindings = nodes_within(symbol->bindings, loop).count;
    Expr *term = lower_term(self, statement, fold, old);
    if (!term->axes)
        term = repeated(self, term, over);
    if (!(term->firm & over) || over != axis_of(self->loop) || bindings != 1 ||
        read->id <= statement->last_id || statement->parent != loop->kids[BODY] ||
        inner_rank(old->axes | term->axes) || self->nest->scheme.left || self->nest->scheme.peels)
        refuse(self->nest, INDEPENDENT, read, "reads the `%s` of earlier passes", symbol->name);
    /* With the start in the place of each term that does not beat it, no NaN gets in. */
    Expr *sums =
        fold.kind >= FOLD_MAX
            ? scan(self, fold.kind, extreme_of(self, fold.kind == FOLD_MAX, old, term), self->loop)
            : combine(self, fold.op, old, scan(self, fold.kind, term, self->loop));
    /* Any other start has to go inside the sum, since it changes how each step rounds. */
    sums->starts_afresh = fold.op == OP_ADD && is_zero(self, old);
    if (fold.kind < FOLD_MAX && !sums->starts_afresh && axis_count(sums->axes) > 1)
        refuse(self->nest, INDEPENDENT, read, "reads the `%s` of earlier passes", symbol->name);
    set_variable(self, fold.target, sums);
    meaning_of(self, symbol)->is_current = true;
    if (!is_live_before(step_of(loop)->after, symbol)) {
        vec_push(self->arena, &self->nest->dead, symbol);
    } else if (self->loop->parent || self->kept_ifs || !comes_from_arrays(term)) {
        refuse(self->nest, INDEPENDENT, read, "reads the `%s` of earlier passes", symbol->name);
    } else {
        demand_a_pass(self);
        vec_push(self->arena, &self->nest->running, meaning_of(self, symbol)->value->temp);
    }
}

/* The variable before the loops that add to it, which is an input unless the nest has set it. */
static Expr *starting_value(Lowering *self, const Node *target, Axes over)
{
    if (target->kind == N_ATTRIBUTE && !is_field(self, target) && is_input(self, target))
        return whole_input(self, target, 0);
    if (target->kind != N_NAME || row_named(self, target))
        return lower_expression(self, target);
    if (!self->helper_depth && is_total_of(self->nest->root, target->symbol))
        return whole_input(self, target, 0);
    const Meaning *meaning = meaning_of(self, target->symbol);
    if (meaning && meaning->value && meaning->value->kind == E_TEMP &&
        !(meaning->value->axes & over)) {
        /* It has to be set on this pass of the loops further out. */
        Loop *loop = self->loop;
        self->loop = outermost_of(loop, over)->parent;
        Expr *value = lower_name(self, target);
        self->loop = loop;
        return value;
    }
    refuse(self->nest, INDEPENDENT, target, "may read the `%s` of an earlier pass", target->name);
    return expr_literal(self->nest, "0");
}

static Value value_before_nest(const Lowering *self, const Node *target)
{
    return inferred_before(general_values(frame_of(target)), target, step_of(self->nest->root));
}

static bool starts_as_numpy_float(const Lowering *self, const Node *target)
{
    return value_has_dtype(value_before_nest(self, target), DT_FLOAT64) == YES;
}

bool needs_mask_twice(Lowering *self, const Node *statement)
{
    Fold fold = match_fold(statement);

    return fold.kind && fold.kind <= FOLD_PRODUCT && fold.target->kind != N_SUBSCRIPT &&
           is_fold(self, statement) && !node_is(fold.term, N_INT);
}

static Expr *leads_into(Nest *nest, const Branch *branch)
{
    Expr *test = branch->is_taken ? branch->test : expr_not(nest, branch->test);

    return branch->outer ? expr_pair(nest, E_LOGICAL, OP_AND, leads_into(nest, branch->outer), test)
                         : test;
}

Expr *branches_taken(Lowering *self)
{
    return leads_into(self->nest, self->branch);
}

/* With no pass that adds to it, a total stays the kind of number that it was. */
static Statement *emit_if_any(Lowering *self, Expr *target, Expr *value)
{
    Nest *nest = self->nest;
    StatementList *out = self->out;
    Expr *taken = leads_into(nest, self->branch);

    /* The test does not show that a loop is empty if it is the same on all of that loop's passes.
     */
    for (Loop *loop = self->loop; loop; loop = loop->parent)
        loop->must_run |= loop->is_vector && !(taken->firm & axis_of(loop));
    bool rounded = nest->rounds_differently;
    self->out = &emit(self, S_IF, NULL, reduce(self, NP_ANY, taken, taken->axes))->body;
    nest->rounds_differently = rounded;
    Statement *store = emit(self, S_STORE, target, value);
    self->out = out;
    return store;
}

/* `s = 0.0` just before the loop is not worth keeping as `s = s + ...`. */
static void drop_zero(Lowering *self, const Node *statement, Expr *sum, Axes over)
{
    const Node *loop = outermost_of(self->loop, over)->node, *at = statement;
    const Expr *old = sum->kids.items[0];

    if (self->kept_ifs || self->nest->scheme.is_guarded || self->nest->scheme.peels)
        return;
    if (sum->kind != E_BINARY || sum->op != OP_ADD || !old->setter || !old->definition ||
        old->definition->kind != E_LITERAL || !old->definition->source ||
        !text_among(text_of(old->definition->source), "0 0. 0.0") ||
        old->setter->source != node_sibling(loop, -1))
        return;
    while (at != loop && at->parent->parent->kind == N_FOR)
        at = at->parent->parent;
    sum->starts_afresh = old->setter->is_dropped = at == loop;
}

void lower_fold(Lowering *self, const Node *statement)
{
    Fold fold = match_fold(statement);

    if (!fold.target)
        return;
    Axes over = shared_axes(self, fold.target);
    if (self->nest->scheme.is_wavefront &&
        (fold.kind == FOLD_PRODUCT || fold.target->kind != N_NAME ||
         other_read(self->nest->root, fold.target->symbol)))
        refuse(self->nest, INDEPENDENT, statement, "builds on the previous pass's result");
    /* A copy, to tell it from any other use of the same row. */
    Expr *old = expr_copy(self->nest, starting_value(self, fold.target, over));
    bool is_variable = fold.target->kind == N_NAME && !row_named(self, fold.target);

    if (old->kind != E_TEMP && (old->kind != E_ACCESS || is_gathered(old) || is_rolled(old) ||
                                (axes_around(self->loop) & ~old->axes) != over)) {
        refuse(self->nest, INDEPENDENT, fold.target, "may update `%s` on several passes",
               brief_text(fold.target));
        return;
    }
    if (is_variable && other_read(outermost_of(self->loop, over)->node, fold.target->symbol)) {
        lower_running(self, statement, fold, old, over);
        return;
    }
    Expr *term = lower_term(self, statement, fold, old);
    Expr *value = folded_value(self, fold, old, term, over);
    /* Only one line of factors, with the start among them, is multiplied in the same order. */
    if (fold.kind == FOLD_PRODUCT &&
        (value->axes || !fold.term || over != axis_of(self->loop) || self->loop->descends ||
         !is_variable || self->unrollings ||
         nodes_within(fold.target->symbol->bindings, self->nest->root).count != 1))
        refuse(self->nest, INDEPENDENT, statement,
               "builds a product, which may overflow in another order");
    if (old->kind == E_TEMP) {
        Statement *set = set_variable(self, fold.target, value);
        set->is_in_place = statement->kind == N_UPDATE && inner_rank(value->axes);
        set->folds = over;
        set->is_masked = self->branch != NULL;
        drop_zero(self, statement, value, over);
        /* With no pass, it would stay one of Python's numbers. */
        demand_a_pass(self);
        return;
    }
    bool rebinds = is_variable || (fold.target->kind == N_ATTRIBUTE && !old->input->field);
    /* With no term, `a = a + x` leaves an array the same object. */
    bool would_copy = statement->kind != N_UPDATE && !(value->axes & LOOP_AXES);
    bool counts = rebinds && node_is(fold.term, N_INT) && value->kids.count == 2 &&
                  value->kids.items[1]->to_python &&
                  (!would_copy || surely(value_before_nest(self, fold.target), K_SCALAR));
    bool is_tested = self->branch && rebinds && fold.kind <= FOLD_PRODUCT &&
                     (!value->axes || would_copy) && !counts;
    Statement *store = is_tested ? emit_if_any(self, expr_copy(self->nest, old), value)
                                 : emit(self, S_STORE, expr_copy(self->nest, old), value);
    store->folds = over;
    store->total = old;
    store->is_update = statement->kind == N_UPDATE && fold.kind != FOLD_PRODUCT;
    store->rebinds = rebinds;
    store->is_masked = self->branch != NULL;
    store->is_tested = is_tested;
    if ((old->input->rank || self->branch) && (value->axes & ~old->axes))
        unsupported(self, statement);
    /* With no pass, the total keeps the type and shape that it started with. */
    if (store->rebinds && !old->input->rank &&
        (value->axes || (!self->branch && !starts_as_numpy_float(self, fold.target))))
        demand_a_pass(self);
}

/* The loop along which `earlier` is one step behind `target`, if they differ in nothing else. */
static const Loop *lag_of(const Expr *target, const Expr *earlier, size_t *place)
{
    const Loop *loop = NULL;

    if (target->kind != E_ACCESS || earlier->kind != E_ACCESS || earlier->input != target->input ||
        earlier->subscripts.count != target->subscripts.count)
        return NULL;
    for (size_t i = 0; i < target->subscripts.count; i++) {
        const Subscript *mine = &target->subscripts.items[i],
                        *theirs = &earlier->subscripts.items[i];
        int64_t lag;
        if (is_whole_slice(mine) && is_whole_slice(theirs))
            continue;
        if (!mine->is_affine || !theirs->is_affine ||
            !linear_distance(mine->form, theirs->form, &lag))
            return NULL;
        if (lag && (loop || mine->kind != SUB_SWEEP || lag != 1 || mine->loop->step != 1 ||
                    linear_factor(mine->form, mine->loop->variable) != 1))
            return NULL;
        if (lag) {
            loop = mine->loop;
            *place = i;
        }
    }
    return loop;
}

/* The element before the first that the statement stores, if `earlier` is always the one before
 * `target`; else NULL. */
static Expr *start_of_run(Lowering *self, const Expr *target, const Expr *earlier,
                          const Loop **along)
{
    size_t place = 0;
    const Loop *loop = *along = is_gathered(target) ? NULL : lag_of(target, earlier, &place),
               *at = self->loop;

    while (loop && at != loop && at->is_vector)
        at = at->parent;
    if (!loop || at != loop || self->statement->parent != self->loop->node->kids[BODY])
        return NULL;
    Expr *first = expr_copy(self->nest, target);
    Subscript *subscript = &first->subscripts.items[place];
    subscript->kind = SUB_FIXED;
    subscript->index = NULL;
    subscript->form =
        linear_shift(linear_substitute(subscript->form, loop->variable, loop->start), -1);
    first->axes = first->firm = first->axes & ~axis_of(loop);
    first->source = NULL;
    return linear_is_constant(subscript->form) && subscript->form.constant < 0 ? NULL : first;
}

Expr *as_running_total(Lowering *self, Expr *target, Expr *value)
{
    if (value->kind != E_BINARY || !kind_of(value->op))
        return value;
    for (int side = 0; side < (value->op == OP_SUBTRACT ? 1 : 2); side++) {
        const Loop *loop;
        Expr *first = start_of_run(self, target, value->kids.items[side], &loop);
        if (first)
            return combine(self, value->op, first,
                           scan(self, kind_of(value->op), value->kids.items[!side], loop));
    }
    return value;
}

Expr *running_extreme(Lowering *self, const Node *statement)
{
    const Node *call = statement->kids[0], *target = assignment_target(statement);
    const Loop *loop;

    if (!node_is(target, N_SUBSCRIPT) || !(calls(call, PY_MAX) || calls(call, PY_MIN)) ||
        call->count != 3 || call->kids[1]->kind != N_SUBSCRIPT || !call_keywords_among(call, "") ||
        self->nest->path)
        return NULL;
    const Expr *stored = lower_on_trial(self, target, lower_target);
    const Expr *earlier = stored ? lower_on_trial(self, call->kids[1], lower_target) : NULL;
    Expr *first =
        earlier && !inner_rank(stored->axes) ? start_of_run(self, stored, earlier, &loop) : NULL;
    if (!first)
        return NULL;
    Expr *terms = extreme_of(self, calls(call, PY_MAX), first, lower_scalar(self, call->kids[2]));
    if (!(terms->firm & axis_of(loop)))
        return unsupported(self, statement);
    return scan(self, calls(call, PY_MAX) ? FOLD_MAX : FOLD_MIN, terms, loop);
}
