/* RR-builtin: Python's builtins and `for` take an array one element at a time. Reduce it instead.
 *
 *     sum(points)                 ->    np.sum(points, axis=0)
 *
 *     for row in table:           ->    total += np.sum(table**2)
 *         total += np.sum(row**2)
 */
#include "recipes/common/conditions.h"
#include "recipes/common/totals.h"
#include "recipes/recipes.h"

static Truth test_vector(const OperandValues *self)
{
    return truth_and(value_has_dtype(self->values[0], *(const Dtypes *)self->data),
                     shape_rank_is(self->values[0].shape, 1));
}

/* The builtin gives the integer 0 for no items, whatever their dtype and shape. */
static Truth test_summable(const OperandValues *self)
{
    return truth_and(value_has_dtype(self->values[0], WIDE | DT_BOOL), has_items(self->values[0]));
}

static Rewrite *begin(RecipeContext *context, const Node *call, const char *replacement)
{
    Rewrite *rw = propose(context, call, "use %s for `%s`", replacement, brief_text(call));

    require_array(rw, node_statement((Node *)call), IN_PLACE(call->kids[1]), FACT_QUIET_GATE);
    return rw;
}

static void require_vector(Rewrite *rw, const Node *call, const Dtypes *dtypes, const char *what)
{
    require_fact(rw,
                 (Predicate){node_statement((Node *)call), OPERANDS(IN_PLACE(call->kids[1])),
                             .test = test_vector, .data = dtypes},
                 "`%s` is an array of %s with one axis", brief_text(call->kids[1]), what);
}

static void rewrite_sum(RecipeContext *context, const Node *call)
{
    static const Dtypes any = DT_NUMERIC;
    const Node *array = call->kids[1];

    for (int rows = 0; rows < 2; rows++) {
        Rewrite *rw = begin(context, call, rows ? "a sum over the first axis" : "NumPy's sum");
        mark(rw, IS_LONG_SHOT);
        if (!rows)
            require_vector(rw, call, &any, "numbers");
        require_fact(rw,
                     (Predicate){node_statement((Node *)call), OPERANDS(IN_PLACE(array)),
                                 .test = test_summable},
                     "`%s` is a 64-bit or boolean array, and not empty", brief_text(array));
        mark(rw, ROUNDS_DIFFERENTLY);
        replace(rw, call->kids[0], "%s", numpy_name(rw, call, "sum"));
        if (rows)
            replace_span(rw, node_statement((Node *)call),
                         (Span){array->outer.end, array->outer.end}, ", axis=0");
    }
}

static void rewrite_any_or_all(RecipeContext *context, const Node *call, const char *name)
{
    static const Dtypes any = DT_NUMERIC;
    Rewrite *rw = begin(context, call, "NumPy's reduction");

    require_vector(rw, call, &any, "numbers");
    replace_span(rw, node_statement((Node *)call), call->kids[0]->outer,
                 only_truth_matters(call) ? "%s" : "bool(%s", numpy_name(rw, call, name));
    if (!only_truth_matters(call))
        replace_span(rw, node_statement((Node *)call), (Span){call->span.end - 1, call->span.end},
                     "))");
}

static Truth test_not_empty(const OperandValues *self)
{
    return has_items(self->values[0]);
}

/* The builtins pass over a NaN unless it comes first. */
static void rewrite_extreme(RecipeContext *context, const Node *call, const char *name)
{
    static const Dtypes whole = DT_INTEGER | DT_BOOL, real = DT_FLOAT;
    const Node *array = call->kids[1], *statement = node_statement((Node *)call);
    Rewrite *rw = begin(context, call, "NumPy's reduction");

    mark(rw, IS_LONG_SHOT);
    require_vector(rw, call, &whole, "integers");
    replace(rw, call->kids[0], "%s", numpy_name(rw, call, name));

    rw = begin(context, call, "a reduction that treats NaN alike");
    require_vector(rw, call, &real, "floats");
    require_fact(rw,
                 (Predicate){statement, OPERANDS(IN_PLACE(array)), .test = test_not_empty,
                             .role = FACT_VETO},
                 "`%s` is not empty", brief_text(array));
    require_no_handler(rw, statement);
    const char *values = text_of(array);
    if (!is_reference(array)) {
        require(rw,
                statement->kind < N_IF && is_always_evaluated(call) &&
                    !calls_unlisted_code(statement) &&
                    !(effects_of(statement->kids[0]) & (WRITES | DRAWS)),
                "`%s` can be given a name first", brief_text(array));
        values = fresh_name(rw, call, "values");
        insert_before(rw, statement, "%s = %s", values, text_as(array, BINDS_ARGUMENT));
    }
    /* cuPyNumeric's maximum passes a NaN on only from its first operand. */
    const char *pairwise = numpy_name(rw, call, text_format(context->arena, "%simum", name));
    replace(rw, call, "%s(%s[0], %s(%s))", pairwise, values,
            numpy_name(rw, call, text_format(context->arena, "nan%s", name)), values);
}

static void visit_call(RecipeContext *context, const Node *call)
{
    if (call->count != 2 || !text_among(call->kids[0]->name, "sum min max any all") ||
        !is_call_to(call, "builtins", "sum min max any all") || !call_keywords_among(call, ""))
        return;
    const char *name = callee_of(call)->name;
    if (call->kids[1]->kind == N_COMPREHENSION && text_among(name, "sum any all"))
        total_over_generator(context, call);
    if (value_is_array(value_of(call->kids[1])) == NO)
        return;
    if (text_equal(name, "sum"))
        rewrite_sum(context, call);
    else if (text_among(name, "min max"))
        rewrite_extreme(context, call, name);
    else
        rewrite_any_or_all(context, call, name);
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
              "A sum is over 64-bit or boolean items, at least one. Its last digits may change.\n"
              "any, all, min and max get an array with one axis. NaN is treated as the builtin "
              "treats it.\n"},
    visit};
