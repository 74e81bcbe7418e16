/* What already scales. Each is told once for a statement, and not within a loop that takes arrays
 * apart. */
#include "assess/rules/rules.h"

static void commend(Assessor *self, const Node *node, const char *what)
{
    if (!piecemeal_loop_around(node) && is_first_in_statement(self, node))
        report(self, node, "`%s` %s", brief_text(node), what);
}

static void check_elementwise(Assessor *self, const Node *node)
{
    bool operates =
        node->kind == N_CALL ? api_is_ufunc(callee_of(node)->api) : node->op != OP_MATMUL;

    if (operates && holds_data(node->kind == N_UPDATE ? node->kids[1] : node))
        commend(self, node, "works on whole arrays");
}

const Rule RULE_ELEMENTWISE = {
    {"R001", "elementwise", RULE_SCALES, FOR_ALL, "Whole-array expression",
     .why = "Every element is independent, so each GPU works on its own part and sends nothing.",
     .before = "import numpy as np\n"
               "x = np.linspace(0.0, 1.0, 1000)\n"
               "print((np.exp(-x) * x + 1.0)[-1])\n"},
    ON(N_BINARY) | ON(N_COMPARE) | ON(N_UPDATE) | ON(N_CALL),
    check_elementwise,
    false};

static void check_reduction(Assessor *self, const Node *call)
{
    const Api *api = callee_of(call)->api;

    if (api && api->result == AS_REDUCTION && holds_data(api_argument(call, 0, NULL)))
        commend(self, call, "is a reduction");
}

const Rule RULE_REDUCTION = {
    {"R002", "reduction", RULE_SCALES, FOR_ALL, "Reduction",
     .why = "Each GPU reduces its own part, and only the partial results are exchanged. The result "
            "stays on the device until Python asks for it.",
     .before = "import numpy as np\n"
               "print(np.ones((100, 100)).sum(axis=0).max())\n"},
    ON(N_CALL),
    check_reduction,
    false};

static void check_product(Assessor *self, const Node *node)
{
    if (node->kind == N_BINARY ? node->op != OP_MATMUL : !calls_numpy_that(node, FN_PRODUCT))
        return;
    bool has_data = node->kind == N_CALL && holds_data(callee_of(node)->receiver);
    each_child(operand, node, node->kind == N_CALL) {
        if (guess_of(operand).form == FORM_FOREIGN)
            return;
        has_data |= holds_data(operand);
    }
    if (has_data)
        commend(self, node, "is dense algebra");
}

const Rule RULE_PRODUCT = {{"R003", "product", RULE_SCALES, FOR_ALL,
                            "Matrix product or contraction",
                            .why = "matmul, dot, einsum and tensordot do much arithmetic for each "
                                   "byte, in the GPU's own libraries.",
                            .before = "import numpy as np\n"
                                      "a = np.ones((100, 100), dtype=np.float32)\n"
                                      "print((a @ a).max())\n"},
                           ON(N_BINARY) | ON(N_CALL),
                           check_product,
                           false};

static void check_selection(Assessor *self, const Node *call)
{
    if (calls_numpy_that(call, FN_SELECTS) && call->count > 2 &&
        (holds_data(call) || holds_data(call->kids[1])))
        commend(self, call, "selects without a branch");
}

const Rule RULE_SELECTION = {{"R004", "selection", RULE_SCALES, FOR_ALL, "Selection",
                              .why = "where, choose, select and putmask decide for every element "
                                     "on the device, so the host does not wait.",
                              .before = "import numpy as np\n"
                                        "x = np.linspace(-1.0, 1.0, 1000)\n"
                                        "print(np.where(x > 0.0, x, 0.0).sum())\n"},
                             ON(N_CALL),
                             check_selection,
                             false};

static bool is_shift(const Node *a, const Node *b)
{
    return a && b ? is_short_span(a, b) || is_short_span(b, a) : guess_of(a ? a : b).few;
}

/* Whether two slices of one array differ, and only by small offsets. */
static bool are_neighbours(const Node *a, const Node *b)
{
    const Tree *tree = tree_of(a);
    bool differ = false;

    if (a->count != b->count || !node_equal(tree, a->kids[0], b->kids[0]))
        return false;
    for (uint32_t i = 1; i < a->count; i++) {
        const Node *left = a->kids[i], *right = b->kids[i];
        if (node_equal(tree, left, right))
            continue;
        if (left->kind != N_SLICE || right->kind != N_SLICE || left->kids[2] || right->kids[2] ||
            node_equal(tree, left->kids[0], right->kids[0]) ||
            !is_shift(left->kids[0], right->kids[0]))
            return false;
        differ = true;
    }
    return differ;
}

static bool is_small_roll(const Node *node)
{
    const Node *shift = row_of(node)->id == NP_ROLL ? api_argument(node, 1, "shift") : NULL;

    return shift && guess_of(shift).few && holds_data(node) && node->parent->kind == N_BINARY;
}

static void check_stencil(Assessor *self, const Node *node)
{
    enum { MAX_SLICES = 32 };
    const Node *slices[MAX_SLICES];
    size_t count = 0;
    bool found = false;

    if (node->parent->kind == N_BINARY || !holds_data(node) ||
        (node->kind == N_CALL && !api_is_ufunc(callee_of(node)->api)))
        return;
    each_node(part, self->module->tree, node) {
        found |= is_small_roll(part);
        if (part->kind != N_SUBSCRIPT || count == MAX_SLICES || !holds_data(part))
            continue;
        for (size_t i = 0; i < count; i++)
            found |= are_neighbours(slices[i], part);
        slices[count++] = part;
    }
    if (found)
        commend(self, node, "is a stencil");
}

const Rule RULE_STENCIL = {{"R005", "stencil", RULE_SCALES, FOR_ALL, "Stencil of shifted slices",
                            .why = "Neighbouring GPUs exchange only the edges of their parts. That "
                                   "pays from about a million elements for each GPU.",
                            .before = "import numpy as np\n"
                                      "u = np.linspace(0.0, 1.0, 1000) ** 2\n"
                                      "print((u[2:] - 2.0 * u[1:-1] + u[:-2]).max())\n"},
                           ON(N_BINARY) | ON(N_CALL),
                           check_stencil,
                           false};

static bool is_swap(const Node *statement)
{
    const Node *targets = assignment_target(statement), *values = statement->kids[0];

    if (!node_is(targets, N_TUPLE) || values->kind != N_TUPLE || targets->count < 2 ||
        targets->count != values->count || node_equal(tree_of(values), targets, values))
        return false;
    each_child(value, values, 0)
        if (value->kind == N_SUBSCRIPT || !mentions_reference(targets, value) || !holds_data(value))
            return false;
    return true;
}

static void check_reuse(Assessor *self, const Node *node)
{
    if (node->kind == N_CALL ? callee_of(node)->out && holds_data(callee_of(node)->out)
                             : is_swap(node))
        commend(self, node, "reuses an array");
}

const Rule RULE_REUSE = {
    {"R006", "buffer-reuse", RULE_SCALES, FOR_ALL, "`out=` or a buffer swap",
     .why = "Nothing is allocated or copied, so memory stays level however long the loop runs.",
     .before = "import numpy as np\n"
               "u, new = np.ones(1000), np.empty(1000)\n"
               "for step in range(10):\n"
               "    np.multiply(u, 0.5, out=new)\n"
               "    u, new = new, u\n"
               "print(u.sum())\n"},
    ON(N_CALL) | ON(N_ASSIGN),
    check_reuse,
    false};

static void check_mask(Assessor *self, const Node *subscript)
{
    if (mask_in(subscript) && holds_data(subscript->kids[0]))
        commend(self, subscript, "indexes with a mask");
}

const Rule RULE_MASK = {{"R007", "boolean-mask", RULE_SCALES, FOR_ALL,
                         "Indexing with a boolean mask",
                         .why = "Each GPU applies its own part of the mask. Storing a number "
                                "through one is a single elementwise pass.",
                         .before = "import numpy as np\n"
                                   "x = np.linspace(-1.0, 1.0, 1000)\n"
                                   "x[x < 0.0] = 0.0\n"
                                   "print(x.sum())\n"},
                        ON(N_SUBSCRIPT),
                        check_mask,
                        false};
