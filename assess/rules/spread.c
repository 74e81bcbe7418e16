/* Calls that work, but not on several GPUs at once, or not as they did in NumPy. */
#include "assess/rules/rules.h"
#include "assess/rules/tracing.h"
#include "rewrite/analysis/gaps.h"

static bool takes_data(const Node *call)
{
    const Node *first = api_argument(call, 0, NULL);

    return first && (holds_data(first) || guess_of(first).form == FORM_UNKNOWN) &&
           home_of_name(call->kids[0]) != HOME_HOST && !is_traced_small(first);
}

static void report_call(Assessor *self, const Node *call, const char *name, const char *does)
{
    const Node *first = first_of(self, call, "%s", name);
    Finding *finding = report(self, call, "`%s` %s", name, does);

    finding->api = name;
    finding->cause = finding->cause == call->id ? first->id : finding->cause;
}

static void check_factors(Assessor *self, const Node *call)
{
    if (calls_numpy_that(call, FN_FACTORISES) && takes_data(call))
        report_call(self, call, qualified_name(call->kids[0]), "factors a matrix on one GPU");
}

const Rule RULE_FACTORISATION = {
    {"R302", "one-gpu-factorisation", RULE_INFO, FOR_CUPYNUMERIC, "QR or SVD",
     .why = "One matrix is factored on one GPU and must fit in its memory, however many there are. "
            "cuPyNumeric 26.06 takes no stack of matrices here either.",
     .advice = "Keep it out of the hot path, or work on a small Gram matrix or a sketch.",
     .fine = "Small literal matrices.", .recipes = "RR-batch",
     .before = "import numpy as np\n"
               "a = np.linspace(0.0, 1.0, 5000).reshape(500, 10) ** 2\n"
               "print(np.linalg.svd(a, full_matrices=False)[1][0])\n",
     .after = "import numpy as np\n"
              "a = np.linspace(0.0, 1.0, 5000).reshape(500, 10) ** 2\n"
              "print(np.sqrt(np.linalg.eigvalsh(a.T @ a)[-1]))\n"},
    ON(N_CALL),
    check_factors,
    false};

static void check_transform(Assessor *self, const Node *call)
{
    if (calls_numpy_that(call, FN_TRANSFORMS) && takes_data(call))
        report_call(self, call, qualified_name(call->kids[0]), "runs each transform on one GPU");
}

const Rule RULE_TRANSFORM = {
    {"R303", "one-gpu-fft", RULE_INFO, FOR_CUPYNUMERIC, "FFT",
     .why = "A transform is not split between GPUs. Only axes that are not transformed can be, so "
            "one large transform gains nothing from a second GPU.",
     .advice = "Give it a stack of signals in one call.", .fine = "`fftfreq` and `fftshift`.",
     .recipes = "RR-batch",
     .before = "import numpy as np\n"
               "signal = np.sin(np.linspace(0.0, 50.0, 1024))\n"
               "print(np.abs(np.fft.rfft(signal)).argmax())\n"},
    ON(N_CALL),
    check_transform,
    false};

static void check_draw(Assessor *self, const Node *call)
{
    if (self->options->gpus < 2 || !is_draw(call) || !holds_device_data(call))
        return;
    const Node *first = first_of(self, call, "%s", "");
    report(self, call, "`%s` gives other numbers at each number of GPUs", brief_text(call))->cause =
        first->id;
}

const Rule RULE_DRAW = {
    {"R304", "draws-on-several-gpus", RULE_INFO, FOR_CUPYNUMERIC, "Random numbers on several GPUs",
     .why = "Each GPU fills its own part from its own stream. A seed repeats the numbers only at "
            "the same number of GPUs, and never gives NumPy's.",
     .advice = "Compare statistics and not values, or draw on the host (`fix --port --host-rng`) "
               "where the values must match.",
     .fine = "`--gpus 1`, and draws of one number.", .recipes = "RR-rng",
     .before = "import numpy as np\n"
               "rng = np.random.default_rng(7)\n"
               "print(rng.random(1000).shape)\n",
     .after = "import cupynumeric as np\n"
              "import numpy as host_np\n"
              "rng = host_np.random.default_rng(7)\n"
              "print(np.asarray(rng.random(1000)).shape)\n"},
    ON(N_CALL),
    check_draw,
    false};

static void check_solve(Assessor *self, const Node *call)
{
    if (calls_numpy_that(call, FN_SOLVES) && takes_data(call))
        report_call(self, call, qualified_name(call->kids[0]),
                    "spreads over GPUs only for a large matrix");
}

const Rule RULE_SOLVE = {{"R305", "one-gpu-solve", RULE_INFO, FOR_CUPYNUMERIC,
                          "Dense solve or Cholesky",
                          .why = "These use several GPUs only for a matrix of thousands of rows. A "
                                 "smaller one is solved on one.",
                          .advice = "Give many small systems as one stack.",
                          .fine = "Small literal matrices.", .recipes = "RR-batch",
                          .before = "import numpy as np\n"
                                    "a = 2.0 * np.eye(100)\n"
                                    "print(np.linalg.solve(a, np.ones(100)).sum())\n"},
                         ON(N_CALL),
                         check_solve,
                         false};

static void check_reach(Assessor *self, const Node *call)
{
    const Node *doubt, *function = call->kids[0];
    const char *name = may_be_numpy(function) ? table_name(function, &doubt) : NULL;
    Support support = name ? target_support(self->options->target, name) : SUPPORT_UNLISTED;

    if (!name ||
        (support != SUPPORT_HOST && (support != SUPPORT_ONE_GPU || self->options->gpus < 2)) ||
        calls_numpy_that(call, FN_TRANSFORMS | FN_FACTORISES | FN_SOLVES))
        return;
    if (holds_device_data(api_argument(call, 0, NULL)) && takes_data(call))
        report_call(self, call, name,
                    support == SUPPORT_HOST ? "runs on the CPU" : "runs on one GPU");
}

const Rule RULE_REACH = {
    {"N002", "one-gpu-api", RULE_INFO, FOR_CUPYNUMERIC, "Function that runs on one GPU",
     .why = "Its input is gathered on one processor, where it must fit, and the others wait.",
     .advice = "Keep it out of the hot path, or reduce the array first.",
     .fine = "`--gpus 1`, and small arrays.",
     .before = "import numpy as np\n"
               "x = np.linspace(0.0, 1.0, 1000)\n"
               "print(np.flip(x)[0])\n"},
    ON(N_CALL),
    check_reach,
    false};

static void check_seed(Assessor *self, const Node *call)
{
    bool is_global = function_row_of(call)->id == RANDOM_SEED;
    const Node *seed = is_global || function_row_of(call)->id == RANDOM_DEFAULT_RNG
                           ? call_argument(call, 0, "seed")
                           : NULL;
    int64_t number;

    if (!seed || seed->kind == N_NONE || home_of_name(call->kids[0]) == HOME_HOST)
        return;
    seed = sole_value(seed) ? sole_value(seed) : seed;
    if (is_global || (node_integer(self->module->tree, seed, &number) && number == 0))
        report(self, call, "cuPyNumeric ignores `%s`, so runs will not repeat", brief_text(call))
            ->api = qualified_name(call->kids[0]);
}

const Rule RULE_SEED = {
    {"N003", "ignored-seed", RULE_INFO, FOR_CUPYNUMERIC, "Seed that the target ignores",
     .why = "On cuPyNumeric, np.random.seed does nothing, and default_rng takes a seed of 0 as "
            "none. The program runs, and gives other numbers each time.",
     .advice = "Draw from np.random.default_rng, with a seed other than 0.",
     .fine = "Other seeds, and Python's `random.seed`.", .recipes = "RR-rng",
     .before = "import numpy as np\n"
               "np.random.seed(42)\n"
               "print(np.random.random(1000).shape)\n",
     .after = "import numpy as np\n"
              "rng = np.random.default_rng(42)\n"
              "print(rng.random(1000).shape)\n"},
    ON(N_CALL),
    check_seed,
    false};
