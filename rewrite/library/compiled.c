#include "rewrite/library/compiled.h"

#include "base/text.h"

const Api *compiled_function(const char *dotted)
{
    return api_function(text_among(dotted, "numpy.matrix.transpose numpy.ndarray.transpose")
                            ? "numpy.transpose"
                            : dotted);
}

bool is_compilable(FunctionId id)
{
    /* Numba lacks these, or differs at a NaN, a zero or a negative number. */
    return !text_among(api_name(id),
                       "float_power heaviside nextafter spacing left_shift right_shift gcd lcm "
                       "reciprocal fmax fmin logaddexp logaddexp2 positive cbrt");
}

StreamKind stream_named(const char *name)
{
    return text_equal(name, "RandomState") ? STREAM_LEGACY
           : text_equal(name, "Generator") ? STREAM_GENERATOR
           : text_equal(name, "Random")    ? STREAM_PYTHON
                                           : NO_STREAM;
}

static const CompiledDraw COMPILED_DRAWS[] = {
    {STREAM_LEGACY, "rand", "", "&random({s})", .gives = DT_WEAK_FLOAT, .takes_axes = true},
    {STREAM_LEGACY, "randn", "", "&normal({s}, 0.0, 1.0)", .gives = DT_WEAK_FLOAT,
     .takes_axes = true},
    {STREAM_LEGACY, "random random_sample ranf sample", "size", "&random({s})",
     .gives = DT_WEAK_FLOAT},
    {STREAM_LEGACY, "standard_normal", "size", "&normal({s}, 0.0, 1.0)", .gives = DT_WEAK_FLOAT},
    {STREAM_LEGACY, "normal", "loc=0.0 scale=1.0 size", "&normal({s}, {0}, {1})",
     .gives = DT_WEAK_FLOAT},
    {STREAM_LEGACY, "lognormal", "mean=0.0 sigma=1.0 size", "$exp(&normal({s}, {0}, {1}))",
     .gives = DT_WEAK_FLOAT},
    {STREAM_LEGACY, "uniform", "low=0.0 high=1.0 size", "&uniform({s}, {0}, {1})",
     .gives = DT_WEAK_FLOAT},
    {STREAM_LEGACY, "exponential", "scale=1.0 size", "&exponential({s}, {0})",
     .gives = DT_WEAK_FLOAT},
    {STREAM_LEGACY, "randint", "low high size", "&integer({s}, {0}, {1})", .gives = DT_WEAK_INT,
     true},
    {STREAM_LEGACY, "poisson", "lam=1.0 size", "&poisson({s}, {0})", .gives = DT_WEAK_INT},
    {STREAM_LEGACY, "gamma", "shape scale=1.0 size", "&scaled_gamma({s}, {0}, {1})",
     .gives = DT_WEAK_FLOAT},
    {STREAM_LEGACY, "beta", "a b size", "&beta({s}, {0}, {1})", .gives = DT_WEAK_FLOAT},
    {STREAM_LEGACY, "binomial", "n p size", "&binomial({s}, {0}, {1})", .gives = DT_WEAK_INT},

    {STREAM_GENERATOR, "random", "size", "{s}.random()", .gives = DT_WEAK_FLOAT},
    {STREAM_GENERATOR, "standard_normal", "size", "{s}.standard_normal()", .gives = DT_WEAK_FLOAT},
    {STREAM_GENERATOR, "normal", "loc=0.0 scale=1.0 size", "{s}.normal({0}, &scale({1}))",
     .gives = DT_WEAK_FLOAT},
    {STREAM_GENERATOR, "lognormal", "mean=0.0 sigma=1.0 size", "{s}.lognormal({0}, &scale({1}))",
     .gives = DT_WEAK_FLOAT},
    {STREAM_GENERATOR, "uniform", "low=0.0 high=1.0 size", "&uniform_of({s}, {0}, {1})",
     .gives = DT_WEAK_FLOAT},
    {STREAM_GENERATOR, "exponential", "scale=1.0 size", "{s}.exponential(&scale({0}))",
     .gives = DT_WEAK_FLOAT},
    {STREAM_GENERATOR, "gamma", "shape scale=1.0 size", "{s}.gamma(&scale({0}), &scale({1}))",
     .gives = DT_WEAK_FLOAT},
    {STREAM_GENERATOR, "integers", "low high size", "&integer_of({s}, {0}, {1})", .gives = DT_INT64,
     true},
    {STREAM_GENERATOR, "poisson", "lam=1.0 size", "{s}.poisson(&ranged({0}, 0, 1e12))",
     .gives = DT_WEAK_INT},

    {STREAM_PYTHON, "random", "", "&random({s})", .gives = DT_WEAK_FLOAT},
    {STREAM_PYTHON, "uniform", "a b", "&uniform({s}, {0}, {1})", .gives = DT_WEAK_FLOAT},
    {STREAM_PYTHON, "gauss", "mu=0.0 sigma=1.0", "&python_gauss({s}, {0}, {1})",
     .gives = DT_WEAK_FLOAT},
    {STREAM_PYTHON, "normalvariate", "mu=0.0 sigma=1.0", "&python_normal({s}, {0}, {1})",
     .gives = DT_WEAK_FLOAT},
    {STREAM_PYTHON, "expovariate", "lambd", "(&exponential({s}, 1.0) / ({0}))",
     .gives = DT_WEAK_FLOAT},
    {STREAM_PYTHON, "randint", "a b", "&python_integer({s}, {0}, ({1}) + 1)", .gives = DT_WEAK_INT,
     true},
    {STREAM_PYTHON, "randrange", "start stop", "&python_integer({s}, {0}, {1})",
     .gives = DT_WEAK_INT, true},
};

const CompiledDraw *compiled_draw(StreamKind stream, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(COMPILED_DRAWS); i++)
        if (COMPILED_DRAWS[i].streams & stream && text_among(name, COMPILED_DRAWS[i].names))
            return &COMPILED_DRAWS[i];
    return NULL;
}
