/* Functions that the target has, but not for the operands that the source shows. */
#include "recipes/port/operands.h"
#include "assess/rules/rules.h"
#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/value_analysis.h"
#include "rewrite/library/quirks.h"

/* The guess is cheap, but may keep a dtype through `abs` or `.real`, so it takes a proof too. */
static bool holds(const Node *operand, Dtypes dtypes)
{
    Guess guess = guess_of(operand);

    return guess.form == FORM_ARRAY && guess.dtype && !(guess.dtype & ~dtypes) &&
           step_of(operand) && has_dtype(operand, dtypes);
}

/* A product of integers with floats is one of floats. */
static bool all_hold(const Node *first, const Node *second, Dtypes dtypes)
{
    return holds(first, dtypes) && (!second || holds(second, dtypes));
}

static bool is_wide(const Node *matrix)
{
    Shape shape = value_of(matrix).shape;

    return shape_has_rank(shape, 2) && shape.dims && dim_is_constant(shape.dims[0]) &&
           dim_is_constant(shape.dims[1]) && shape.dims[0].offset < shape.dims[1].offset;
}

static const char *refused_operand(unsigned failures, const Node *first, const Node *second)
{
    if (failures & FAILS_ON_COMPLEX && holds(first, DT_COMPLEX))
        return "complex numbers";
    if (failures & FAILS_ON_INTEGERS && all_hold(first, second, DT_INTEGER) &&
        (!second || guess_of(first).rank > 1 || guess_of(second).rank > 1))
        return "integers";
    if (failures & FAILS_ON_MASK && all_hold(first, second, DT_BOOL))
        return "a mask";
    return failures & FAILS_ON_WIDE && step_of(first) && is_wide(first) ? "a wide matrix" : NULL;
}

static const char *refused_mode(Target target, FunctionId id, const Node *call)
{
    if (id == NP_HISTOGRAM && node_is(call_argument(call, 1, "bins"), N_STRING))
        return "a named rule";
    if (target == TARGET_CUPY)
        return id == ARRAY_ITEM && call->count > 1 ? "an index" : NULL;
    if (id == ARRAY_VIEW && call->count > 1)
        return "another dtype or class";
    const Node *order = id == LINALG_NORM ? call_argument(call, 1, "ord") : NULL;
    const Node *matrix = order ? api_argument(call, 0, NULL) : NULL;
    return matrix && text_among(text_of(order), "2 -2 'nuc' \"nuc\"") &&
                   !call_argument(call, 2, "axis") && guess_of(matrix).rank == 2
               ? "a matrix's singular values"
               : NULL;
}

static void report_refusal(Assessor *self, const Node *node, FunctionId id, const char *what)
{
    Target target = self->options->target;

    if (!what || is_excused_from_port(self, node))
        return;
    Finding *finding = report(self, node, "%s %s has no `%s` of %s", runtime_name(target),
                              runtime_version(target), api_name(id), what);
    finding->is_gap = true;
}

static void check_product(Assessor *self, const Node *product)
{
    unsigned failures = failures_of(self->options->target, NP_MATMUL);

    if (product->op == OP_MATMUL && failures && guess_of(product).home != HOME_HOST)
        report_refusal(self, product, NP_MATMUL,
                       refused_operand(failures, product->kids[0], product->kids[1]));
}

static void check_operands(Assessor *self, const Node *node)
{
    Target target = self->options->target;

    if (node->kind == N_BINARY) {
        check_product(self, node);
        return;
    }
    const Api *row = row_of(node);
    unsigned failures = row->id ? failures_of(target, row->id) : 0;
    const char *what = refused_mode(target, row->id, node);
    if ((!what && !failures) || numpy_row_of(node) != row)
        return;
    int skipped = row->id == NP_EINSUM;
    const Node *first = api_argument(node, skipped, NULL);
    if (!first || home_of_name(node->kids[0]) == HOME_HOST || guess_of(first).home == HOME_HOST)
        return;
    const Node *second = row->traits & FN_PRODUCT ? api_argument(node, skipped + 1, NULL) : NULL;
    report_refusal(self, node, row->id, what ? what : refused_operand(failures, first, second));
}

const Rule RULE_OPERAND = {
    {"N008", "refused-operand", RULE_INFO, FOR_GPUS, "Operand that the target's function refuses",
     .why = "The target has the function, but raises an error or gives a wrong result for this "
            "dtype, shape or mode. It counts as a missing API, and `fix --port` leaves it for a "
            "person.",
     .advice = "Convert the operand, as by taking real and imaginary parts or casting to float, "
               "or do this step on the host with NumPy.",
     .fine = "Operands whose dtype or shape the source does not show.",
     .before = "import numpy as np\n"
               "links = np.ones((100, 100), dtype=int)\n"
               "print((links @ links).sum())\n",
     .after = "import numpy as np\n"
              "links = np.ones((100, 100))\n"
              "print((links @ links).sum())\n"},
    ON(N_CALL) | ON(N_BINARY),
    check_operands,
    false};
