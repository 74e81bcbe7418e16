/* RR-builtin: Python's builtins and `for` take an array one element at a time. Reduce it instead.
 *
 *     sum(points)                 ->    np.sum(points, axis=0)
 *
 *     for row in table:           ->    total += np.sum(table**2)
 *         total += np.sum(row**2)
 */
#include "recipes/common/conditions.h"
#include "recipes/common/guards.h"
#include "recipes/common/totals.h"
#include "recipes/recipes.h"

static Truth test_vector(const OperandValues *self)
{
    return truth_and(value_has_dtype(self->values[0], *(const Dtypes *)self->data),
                     shape_rank_is(self->values[0].shape, 1));
}

/* With more axes than two, the sum of the items may be laid out in another way. */
static Truth test_summable(const OperandValues *self)
{
    return truth_and(value_has_dtype(self->values[0], WIDE | DT_BOOL),
                     sums_in_order(self->values[0]));
}

static Rewrite *begin(RecipeContext *context, const Node *call, const char *replacement)
{
    Rewrite *rw = propose(context, call, "use %s for `%s`", replacement, brief_text(call));

    allow_guard_on(rw, call);
    require_array(rw, node_statement((Node *)call), IN_PLACE(call->kids[1]), FACT_GATE);
    return rw;
}

static void require_vector(Rewrite *rw, const Node *call, const Dtypes *dtypes, const char *what)
{
    require_fact(rw,
                 (Predicate){node_statement((Node *)call), OPERANDS(IN_PLACE(call->kids[1])),
                             .test = test_vector, .data = dtypes},
                 "`%s` is an array of %s with one axis", brief_text(call->kids[1]), what);
}

static Rewrite *begin_sum(RecipeContext *context, const Node *call, const char *replacement,
                          bool has_rows)
{
    static const Dtypes any = DT_NUMERIC;
    const Node *array = call->kids[1], *statement = node_statement((Node *)call);
    Rewrite *rw = begin(context, call, replacement);

    mark(rw, IS_LONG_SHOT | ROUNDS_DIFFERENTLY);
    if (!has_rows)
        require_vector(rw, call, &any, "numbers");
    require_fact(rw, (Predicate){statement, OPERANDS(IN_PLACE(array)), .test = test_summable},
                 "`%s` is a 64-bit or boolean array", brief_text(array));
    if (value_has_dtype(value_of(array), DT_BOOL) != YES)
        require_lenient(rw, statement);
    return rw;
}

/* The builtin gives the integer 0 for no items, whatever their dtype and shape. */
static void rewrite_sum(RecipeContext *context, const Node *call)
{
    const Node *array = call->kids[1], *statement = node_statement((Node *)call);

    for (int rows = 0; rows < 2; rows++) {
        Rewrite *rw =
            begin_sum(context, call, rows ? "a sum over the first axis" : "NumPy's sum", rows);
        require_items(rw, statement, IN_PLACE(array));
        replace(rw, call->kids[0], "%s", numpy_name(rw, call, "sum"));
        if (rows)
            replace_span(rw, statement, (Span){array->outer.end, array->outer.end}, ", axis=0");
    }
    if (!is_reference(array) || !surely(value_of(array), K_ARRAY) ||
        has_items(context->module, value_of(array)) != MAYBE)
        return;
    Rewrite *rw = begin_sum(context, call, "NumPy's sum, unless it is empty,", false);
    const char *text = text_as(array, BINDS_ATOM);
    forbid_guard(rw);
    replace(rw, call,
            call->parent == statement ? "%s(%s) if %s.size else 0" : "(%s(%s) if %s.size else 0)",
            numpy_name(rw, call, "sum"), text, text);
}

static void rewrite_any_or_all(RecipeContext *context, const Node *call)
{
    static const Dtypes any = DT_NUMERIC;
    Rewrite *rw = begin(context, call, "NumPy's reduction");

    require_vector(rw, call, &any, "numbers");
    require_truth(rw, call);
    replace_span(rw, node_statement((Node *)call), call->kids[0]->outer,
                 only_truth_matters(call) ? "%s" : "bool(%s",
                 numpy_name(rw, call, callee_of(call)->name));
    if (!only_truth_matters(call))
        replace_span(rw, node_statement((Node *)call), (Span){call->span.end - 1, call->span.end},
                     "))");
}

/* Whether a simple statement does nothing before it that could raise, or see the difference. */
static bool is_evaluated_first(const Node *call)
{
    const Node *statement = node_statement((Node *)call);

    if (statement->kind > N_RETURN || !is_always_evaluated(call) || effects_of(call->kids[1]) ||
        (statement->kind == N_UPDATE && statement->kids[1]->kind != N_NAME))
        return false;
    each_node(node, tree_of(call), statement->kids[0])
        if (node->last_id < call->id && !qualified_name(node) &&
            (node->kind < N_NAME || node->kind > N_NONE || node->count))
            return false;
    return node_contains(statement->kids[0], call);
}

/* How to write the argument where it is first needed, and after that. */
static void name_argument(Rewrite *rw, const Node *call, const char **first, const char **again)
{
    const Node *array = call->kids[1], *statement = node_statement((Node *)call);

    *first = *again = text_as(array, BINDS_ATOM);
    if (is_reference(array))
        return;
    *first = *again = fresh_name(rw, call, "values");
    if (is_evaluated_first(call)) {
        allow_guard(rw, statement, statement);
        insert_before(rw, statement, "%s = %s", *again, text_as(array, BINDS_ARGUMENT));
        return;
    }
    bool may_assign = call->scope == statement->scope && call->scope->node->kind != N_CLASS;
    for (const Node *at = call; at != statement; at = at->parent)
        may_assign &= at->kind != N_COMPREHENSION;
    require(rw, may_assign, "`%s` can be given a name", brief_text(array));
    *first = text_format(arena_of(call), "(%s := %s)", *again, text_as(array, BINDS_OR));
}

/* The builtins pass over a NaN unless it comes first. */
static void rewrite_extreme(RecipeContext *context, const Node *call)
{
    static const Dtypes whole = DT_INTEGER | DT_BOOL, real = DT_FLOAT;
    const char *name = callee_of(call)->name, *first, *again;
    bool is_max = calls(call, PY_MAX);
    Rewrite *rw = begin(context, call, "NumPy's reduction");

    mark(rw, IS_LONG_SHOT);
    require_vector(rw, call, &whole, "integers");
    replace(rw, call->kids[0], "%s", numpy_name(rw, call, name));

    rw = begin(context, call, "a reduction that treats NaN alike");
    require_vector(rw, call, &real, "floats");
    name_argument(rw, call, &first, &again);
    /* For no items, the reduction of a slice raises the builtin's ValueError. */
    first = has_items(context->module, value_of(call->kids[1])) == YES
                ? text_format(context->arena, "%s[0]", first)
                : text_format(context->arena, "%s[:1].%s()", first, name);
    /* cuPyNumeric's maximum passes a NaN on only from its first operand. */
    const char *pairwise = numpy_name(rw, call, api_name(is_max ? NP_MAXIMUM : NP_MINIMUM));
    replace(rw, call, "%s(%s, %s(%s))", pairwise, first,
            numpy_name(rw, call, api_name(is_max ? NP_NANMAX : NP_NANMIN)), again);
}

static void visit_call(RecipeContext *context, const Node *call)
{
    if (call->count != 2 || call->kids[0]->kind != N_NAME || !calls_any_that(call, FN_FOLDS) ||
        !call_keywords_among(call, ""))
        return;
    bool is_extreme = calls_any_that(call, FN_EXTREME);
    if (call->kids[1]->kind == N_COMPREHENSION && !is_extreme)
        total_over_generator(context, call);
    if (value_is_array(value_of(call->kids[1])) == NO)
        return;
    if (calls(call, PY_SUM))
        rewrite_sum(context, call);
    else if (is_extreme)
        rewrite_extreme(context, call);
    else
        rewrite_any_or_all(context, call);
}

static void visit(RecipeContext *context, Node *statement)
{
    NodeList nodes = expressions_in(statement);

    if (statement->kind == N_FOR)
        total_over_loop(context, statement);
    vec_each(node, nodes)
        if ((*node)->kind == N_CALL)
            visit_call(context, *node);
}

const Recipe RR_BUILTIN = {
    {.name = "RR-builtin",
     .rules = "R103 R110",
     .title = "Reduce arrays with NumPy, not with builtins",
     .why = "Python's builtins and `for` take an array one item at a time. NumPy's reductions take "
            "all of it.",
     .before = "import numpy as np\n"
               "x = np.linspace(0.0, 1.0, 100)\n"
               "print(sum(x))\n",
     .after = "import numpy as np\n"
              "x = np.linspace(0.0, 1.0, 100)\n"
              "print(np.sum(x))\n",
     .needs = "The name is the builtin, and its argument is a plain array.\n"
              "A sum is over 64-bit or boolean items, with floating-point errors not set to raise. "
              "Its last digits may change.\n"
              "The sum of no items stays the integer 0.\n"
              "any, all, min and max get an array with one axis. NaN is treated as the builtin "
              "treats it.\n"},
    visit};
