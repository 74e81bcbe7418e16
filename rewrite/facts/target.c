/* Which of the calls that recipes emit each runtime has. */
#include "rewrite/facts/api.h"

/* From cuPyNumeric 26.06 and CuPy 14.2. Both have every other ufunc and reduction that recipes
 * give an `out=`. */
static const struct {
    const char *name, *lacks;
} TARGETS[] = {
    [TARGET_CUPYNUMERIC] =
        {"cuPyNumeric", "std heaviside Generator.standard_normal Generator.standard_exponential"},
    [TARGET_CUPY] = {"CuPy", ""},
    [TARGET_NUMPY] = {"NumPy", ""},
};

bool target_takes_out(Target target, const char *name)
{
    return !text_among(name, TARGETS[target].lacks);
}

const char *runtime_name(Target target)
{
    return TARGETS[target].name;
}
