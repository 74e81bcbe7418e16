/* RR-builtin: Python's builtins and `for` take an array one element at a time. Reduce it instead.
 *
 *     sum(points)                 ->    np.sum(points, axis=0)
 *
 *     for row in table:           ->    total += np.sum(table**2)
 *         total += np.sum(row**2)
 */
#include "recipes/common/conditions.h"
#include "recipes/common/operation.h"
#include "recipes/recipes.h"

/* Narrower numbers wrap or round in a way that depends on how they are added up. */
static const Dtypes WIDE = DT_INT64 | DT_FLOAT64 | DT_COMPLEX128;

static Truth has_items(Value array)
{
    if (!array.shape.ranked || !array.shape.rank || !dim_is_constant(array.shape.dims[0]))
        return MAYBE;
    return truth_of(array.shape.dims[0].offset > 0);
}

static Truth test_vector(const Case *self)
{
    return truth_and(value_has_dtype(self->values[0], *(const Dtypes *)self->data),
                     shape_rank_is(self->values[0].shape, 1));
}

/* The builtin gives the integer 0 for no items, whatever their dtype and shape. */
static Truth test_summable(const Case *self)
{
    return truth_and(value_has_dtype(self->values[0], WIDE | DT_BOOL), has_items(self->values[0]));
}

static Rewrite *begin(Finder *finder, const Node *call, const char *replacement)
{
    Rewrite *rw = propose(finder, call, "use %s for `%s`", replacement, brief_text(call));

    require_array(rw, node_statement((Node *)call), IN_PLACE(call->kids[1]), FACT_QUIET_GATE);
    return rw;
}

static void require_vector(Rewrite *rw, const Node *call, const Dtypes *dtypes, const char *what)
{
    require_fact(rw,
                 (Fact){node_statement((Node *)call), OPERANDS(IN_PLACE(call->kids[1])),
                        .test = test_vector, .data = dtypes},
                 "`%s` is an array of %s with one axis", brief_text(call->kids[1]), what);
}

static void rewrite_sum(Finder *finder, const Node *call)
{
    static const Dtypes any = DT_NUMERIC;
    const Node *array = call->kids[1];

    for (int rows = 0; rows < 2; rows++) {
        Rewrite *rw = begin(finder, call, rows ? "a sum over the first axis" : "NumPy's sum");
        mark(rw, IS_LONG_SHOT);
        if (!rows)
            require_vector(rw, call, &any, "numbers");
        require_fact(
            rw,
            (Fact){node_statement((Node *)call), OPERANDS(IN_PLACE(array)), .test = test_summable},
            "`%s` is a 64-bit or boolean array, and not empty", brief_text(array));
        mark(rw, ROUNDS_DIFFERENTLY);
        replace(rw, call->kids[0], "%s", numpy_name(rw, call, "sum"));
        if (rows)
            replace_span(rw, node_statement((Node *)call),
                         (Span){array->outer.end, array->outer.end}, ", axis=0");
    }
}

static bool only_truth_matters(const Node *node)
{
    const Node *parent = node->parent;

    if (parent->kind == N_LOGICAL)
        return only_truth_matters(parent);
    if (parent->kind == N_CHOICE)
        return node == parent->kids[1];
    return parent->kind == N_NOT || parent->kind == N_IF || parent->kind == N_WHILE ||
           (parent->kind == N_ASSERT && node == parent->kids[0]);
}

static void rewrite_any_or_all(Finder *finder, const Node *call, const char *name)
{
    static const Dtypes any = DT_NUMERIC;
    Rewrite *rw = begin(finder, call, "NumPy's reduction");

    require_vector(rw, call, &any, "numbers");
    replace_span(rw, node_statement((Node *)call), call->kids[0]->outer,
                 only_truth_matters(call) ? "%s" : "bool(%s", numpy_name(rw, call, name));
    if (!only_truth_matters(call))
        replace_span(rw, node_statement((Node *)call), (Span){call->span.end - 1, call->span.end},
                     "))");
}

/* The builtins pass over a NaN unless it comes first. */
static void rewrite_extreme(Finder *finder, const Node *call, const char *name)
{
    static const Dtypes whole = DT_INTEGER | DT_BOOL, real = DT_FLOAT;
    const Node *array = call->kids[1], *statement = node_statement((Node *)call);
    Rewrite *rw = begin(finder, call, "NumPy's reduction");

    mark(rw, IS_LONG_SHOT);
    require_vector(rw, call, &whole, "integers");
    replace(rw, call->kids[0], "%s", numpy_name(rw, call, name));

    rw = begin(finder, call, "a reduction that treats NaN alike");
    require_vector(rw, call, &real, "floats");
    require_no_handler(rw, statement);
    const char *values = text_of(array);
    if (!is_reference(array)) {
        require(rw,
                statement->kind < N_IF && is_always_evaluated(call) &&
                    !(effects_of_step(step_of(statement)) & ~(unsigned)(EMITS | WRITES)) &&
                    !(statement->count && effects_of(statement->kids[0]) & WRITES),
                "`%s` can be given a name first", brief_text(array));
        values = fresh_name(rw, call, "values");
        insert_before(rw, statement, "%s = %s", values, text_as(array, BINDS_ARGUMENT));
    }
    /* In this order, no items raise what the builtin does. */
    const char *pairwise = numpy_name(rw, call, text_format(finder->arena, "%simum", name));
    replace(rw, call, "%s(%s(%s), %s[0])", pairwise,
            numpy_name(rw, call, text_format(finder->arena, "nan%s", name)), values, values);
}

static Truth test_factor(const Case *self)
{
    return truth_and(value_is(self->values[0], K_SCALAR),
                     value_has_dtype(self->values[0], WIDE | DT_WEAK_INT | DT_WEAK_FLOAT));
}

/* The term with the whole array in place of the loop's variable; NULL unless it is elementwise. */
static const char *whole_term(Rewrite *rw, const Node *loop, const Node *term, const Node *total)
{
    const Tree *tree = tree_of(term);
    Buffer out = {.arena = tree->arena};
    uint32_t copied = term->span.start;

    each_node(node, tree, term) {
        Operation operation;
        bool is_function =
            node != term && (node->parent->kind == N_ATTRIBUTE ||
                             (node->parent->kind == N_CALL && node == node->parent->kids[0]));
        if (node->symbol && node->symbol == loop->kids[TARGET]->symbol && !is_function) {
            buffer_printf(&out, "%s%s", tree_text(tree, (Span){copied, node->span.start}),
                          text_of(loop->kids[HEAD]));
            copied = node->span.end;
        } else if (is_reference(node)) {
            if (mentions_symbol(node, loop->kids[TARGET]->symbol) ||
                mentions_symbol(node, total->symbol))
                return NULL;
            if (!is_function)
                require_fact(rw, (Fact){loop, OPERANDS(ON_ENTRY(node)), .test = test_factor},
                             "`%s` is a number", brief_text(node));
        } else if (node->kind != N_INT && node->kind != N_FLOAT &&
                   !is_call_to(node, "builtins", "abs") &&
                   (node->kind == N_COMPARE || !match_operation(node, &operation) ||
                    !operation.elementwise ||
                    (node->kind == N_CALL && callee_of(node)->api->dtype == TO_BOOL))) {
            return NULL;
        }
    }
    buffer_puts(&out, tree_text(tree, (Span){copied, term->span.end}));
    return copied == term->span.start ? NULL : buffer_text(&out);
}

/* With no rows the total must come out as it was, which a float does. */
static Truth test_rows(const Case *self)
{
    Value table = self->values[0], total = self->values[1];
    bool converted = *(const bool *)self->data;
    Truth real = value_has_dtype(table, DT_FLOAT64),
          keeps = truth_and(real, value_has_dtype(total, DT_FLOAT64 | DT_WEAK_FLOAT));
    Value number[] = {total};

    return truth_and(truth_and(converted ? real : value_has_dtype(table, WIDE),
                               test_factor(&(Case){.values = number})),
                     truth_or(has_items(table), converted || table.shape.rank == 1
                                                    ? keeps
                                                    : truth_and(keeps, MAYBE)));
}

static void rewrite_total(Finder *finder, const Node *loop, const Node *update)
{
    const Node *table = loop->kids[HEAD], *item = loop->kids[TARGET], *total = update->kids[1],
               *term = update->kids[0];
    bool *converted = arena_one(finder->arena, bool);

    *converted = is_call_to(term, "builtins", "float") && term->count == 2;
    term = *converted ? term->kids[1] : term;
    bool summed = is_call_to(term, "numpy array", "sum") && callee_of(term)->arguments.count == 1 &&
                  call_keywords_among(term, "");
    Rewrite *rw = propose(finder, loop, "add up all of `%s` at once", brief_text(table));
    require_array(rw, loop, ON_ENTRY(table), FACT_QUIET_GATE);
    const char *whole =
        whole_term(rw, loop, summed ? callee_of(term)->arguments.items[0] : term, total);
    if (!require(rw, whole != NULL, "the term is elementwise in `%s`", item->name))
        return;
    require(rw, !is_live_before(step_of(loop)->after, item->symbol),
            "`%s` is not read after the loop", item->name);
    require_no_handler(rw, loop);
    require_fact(rw,
                 (Fact){loop, OPERANDS(ON_ENTRY(table), ON_ENTRY(total)), .test = test_rows,
                        .data = converted},
                 "`%s` is a 64-bit array, and `%s` a number as wide", brief_text(table),
                 total->name);
    mark(rw, ROUNDS_DIFFERENTLY);
    mark_dead(rw, item->symbol);
    const char *sum = text_format(finder->arena, summed || *converted ? "%s(%s)" : "%s(%s, axis=0)",
                                  numpy_name(rw, loop, "sum"), whole);
    replace(rw, loop, *converted ? "%s %s= float(%s)" : "%s %s= %s", total->name,
            operator_text(update->op), sum);
}

static void visit_loop(Finder *finder, const Node *loop)
{
    const Node *body = loop->kids[BODY], *update = body->kids[0];

    if (body->count == 1 && !loop->kids[ELSE] && !(loop->flags & IS_LAZY) &&
        is_reference(loop->kids[HEAD]) && local_symbol(loop->kids[TARGET]) &&
        update->kind == N_UPDATE && !(update->flags & IS_MISREAD) &&
        (update->op == OP_ADD || update->op == OP_SUBTRACT) && local_symbol(update->kids[1]) &&
        update->kids[1]->symbol != loop->kids[TARGET]->symbol &&
        value_is_array(value_of(loop->kids[HEAD])) != NO)
        rewrite_total(finder, loop, update);
}

static void visit_call(Finder *finder, const Node *call)
{
    if (call->count != 2 || !text_among(call->kids[0]->name, "sum min max any all") ||
        !is_call_to(call, "builtins", "sum min max any all") || !call_keywords_among(call, "") ||
        value_is_array(value_of(call->kids[1])) == NO)
        return;
    const char *name = callee_of(call)->name;
    if (text_equal(name, "sum"))
        rewrite_sum(finder, call);
    else if (text_among(name, "min max"))
        rewrite_extreme(finder, call, name);
    else
        rewrite_any_or_all(finder, call, name);
}

static void visit(Finder *finder, Node *statement)
{
    NodeList nodes = expressions_in(statement);

    if (statement->kind == N_FOR)
        visit_loop(finder, statement);
    vec_each(node, nodes)
        if ((*node)->kind == N_CALL)
            visit_call(finder, *node);
}

const Recipe RR_BUILTIN = {
    {"RR-builtin", "R103 R110", "Reduce arrays with NumPy, not with builtins", false}, visit};
