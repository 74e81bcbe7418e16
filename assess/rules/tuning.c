/* Code that scales, and could still be much faster on a GPU. */
#include "assess/rules/rules.h"
#include "recipes/port/fuse.h"

static bool is_large_matrix(Guess guess)
{
    return is_data(guess) && guess.rank >= 2 && !(guess.short_axes >> (guess.rank - 2)) &&
           guess.home != HOME_HOST;
}

static void check_precision(Assessor *self, const Node *node)
{
    const Node *left = NULL, *right = NULL;

    if (node->kind == N_BINARY && node->op == OP_MATMUL) {
        left = node->kids[0];
        right = node->kids[1];
    } else if (numpy_row_of(node)->result == AS_PRODUCT) {
        left = api_argument(node, 0, NULL);
        right = api_argument(node, 1, NULL);
    }
    if (!left || !right || !is_large_matrix(guess_of(left)) || !is_large_matrix(guess_of(right)))
        return;
    if ((guess_of(left).dtype == DT_FLOAT64 || guess_of(right).dtype == DT_FLOAT64) &&
        is_first_in_statement(self, node))
        report(self, node, "`%s` multiplies matrices in float64", brief_text(node));
}

const Rule RULE_PRECISION = {
    {"N004", "float64-matmul", RULE_INFO, FOR_GPUS, "Matrix product in float64",
     .why = "Most GPUs other than the data-centre models run float64 at 1/32 or 1/64 of their "
            "float32 rate. From compute capability 8.0, float32 products can also use TF32 "
            "(CUPYNUMERIC_FAST_MATH=1, CUPY_TF32=1), which keeps 10 bits of mantissa.",
     .advice =
         "Use float32 if the result can bear it, and check that with `numlift verify --rtol`.",
     .fine = "Products with a vector, which memory bounds, and small matrices.",
     .before = "import numpy as np\n"
               "a = np.ones((200, 200))\n"
               "print((a @ a).max())\n",
     .after = "import numpy as np\n"
              "a = np.ones((200, 200), dtype=np.float32)\n"
              "print((a @ a).max())\n"},
    ON(N_BINARY) | ON(N_CALL),
    check_precision,
    false};

static void check_chain(Assessor *self, const Node *node)
{
    size_t count = 0;

    if (node->parent->kind == N_BINARY || !holds_device_data(node) || !is_repeated(node))
        return;
    NodeList operations = chain_at(node).operations;
    vec_each(operation, operations)
        count += holds_data(*operation);
    if (count < WORTH_FUSING)
        return;
    Finding *finding =
        report(self, node, "this expression launches %zu kernels %s", count, how_often(node));
    /* The recipe looks only at a file that imports CuPy. */
    if (!is_ported(self->module))
        finding->fix = (Fix){FIX_WITH_RUN, "RR-fuse", "--port", "needs: every array is float64"};
}

const Rule RULE_CHAIN = {
    {"N103", "unfused-chain", RULE_INFO, FOR_CUPY, "Chain of elementwise operations in a loop",
     .why = "CuPy runs each operator as a kernel of its own, which reads and writes whole arrays. "
            "One fused kernel reads each input once.",
     .advice = "Put the expression in a function under @cupy.fuse().",
     .fine = "One or two operations, and arithmetic on numbers.", .recipes = "RR-fuse",
     .before = "import cupy as np\n"
               "u = np.linspace(0.0, 1.0, 1000)\n"
               "for step in range(100):\n"
               "    u += 0.1 * u * (1.0 - u) * (u - 0.3)\n"
               "print(u.sum())\n",
     .after = "import cupy as np\n"
              "@np.fuse()\n"
              "def growth(u):\n"
              "    return 0.1 * u * (1.0 - u) * (u - 0.3)\n"
              "u = np.linspace(0.0, 1.0, 1000)\n"
              "for step in range(100):\n"
              "    u += growth(u)\n"
              "print(u.sum())\n"},
    ON(N_BINARY) | ON(N_CALL),
    check_chain,
    false};
