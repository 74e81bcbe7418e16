#include "rewrite/library/distributions.h"

/* Those that tests/cupynumeric/test_api.py finds true to NumPy. Left to the host are `zipf`, which
 * overflows cuPyNumeric's 32 bits, and `negative_binomial`, whose `n` it takes as an integer. */
static const Distribution DISTRIBUTIONS[] = {
    {"random", {0}, HAS_METHOD | TAKES_DTYPE | IS_EVERYDAY, NULL},
    {"random_sample", {0}, HAS_METHOD, "random"},
    {"ranf", {0}, 0, "random"},
    {"sample", {0}, 0, "random"},
    {"rand", {0}, HAS_METHOD | TAKES_AXES, "random"},
    {"standard_normal", {0}, HAS_METHOD | TAKES_DTYPE | IS_EVERYDAY, NULL},
    {"randn", {0}, HAS_METHOD | TAKES_AXES, "standard_normal"},
    {"normal", {"loc=0.0", "scale=1.0"}, HAS_METHOD | IS_EVERYDAY, NULL},
    {"integers", {"low", "high=None"}, HAS_METHOD | IS_EVERYDAY, NULL},
    {"randint", {"low", "high=None"}, HAS_METHOD, "integers"},
    {"uniform", {"low=0.0", "high=1.0"}, IS_EVERYDAY, NULL},
    {"beta", {"a", "b"}, 0, NULL},
    {"binomial", {"n", "p"}, COUNTS, NULL},
    {"chisquare", {"df"}, 0, NULL},
    {"exponential", {"scale=1.0"}, 0, NULL},
    {"f", {"dfnum", "dfden"}, 0, NULL},
    {"gamma", {"shape", "scale=1.0"}, 0, NULL},
    {"geometric", {"p"}, COUNTS, NULL},
    {"gumbel", {"loc=0.0", "scale=1.0"}, 0, NULL},
    {"hypergeometric", {"ngood", "nbad", "nsample"}, COUNTS, NULL},
    {"laplace", {"loc=0.0", "scale=1.0"}, 0, NULL},
    {"logistic", {"loc=0.0", "scale=1.0"}, 0, NULL},
    {"lognormal", {"mean=0.0", "sigma=1.0"}, 0, NULL},
    {"logseries", {"p"}, COUNTS, NULL},
    {"noncentral_chisquare", {"df", "nonc"}, 0, NULL},
    {"noncentral_f", {"dfnum", "dfden", "nonc"}, 0, NULL},
    {"pareto", {"a"}, 0, NULL},
    {"poisson", {"lam=1.0"}, COUNTS, NULL},
    {"power", {"a"}, 0, NULL},
    {"rayleigh", {"scale=1.0"}, 0, NULL},
    {"standard_cauchy", {0}, 0, NULL},
    {"standard_exponential", {0}, TAKES_DTYPE, NULL},
    {"standard_gamma", {"shape"}, TAKES_DTYPE, NULL},
    {"standard_t", {"df"}, 0, NULL},
    {"triangular", {"left", "mode", "right"}, 0, NULL},
    {"vonmises", {"mu", "kappa"}, 0, NULL},
    {"wald", {"mean", "scale"}, 0, NULL},
    {"weibull", {"a"}, 0, NULL},
};

const char *const SHUFFLES[SHUFFLE_COUNT] = {"choice", "permutation", "shuffle"};

const Distribution *distribution_at(size_t place)
{
    return place < COUNT_OF(DISTRIBUTIONS) ? &DISTRIBUTIONS[place] : NULL;
}

const Distribution *distribution_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(DISTRIBUTIONS); i++)
        if (text_equal(name, DISTRIBUTIONS[i].name))
            return &DISTRIBUTIONS[i];
    return NULL;
}
