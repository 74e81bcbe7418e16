/* Which of the calls that recipes emit each runtime has. */
#include "rewrite/facts/api.h"

/* From cuPyNumeric 26.06 and CuPy 14.2. Both have every other call that recipes give an `out=` or
 * a stack of matrices, if they have it at all. */
static const struct {
    const char *name, *lacks_out, *lacks_stacks;
} TARGETS[] = {
    [TARGET_CUPYNUMERIC] =
        {"cuPyNumeric", "std heaviside Generator.standard_normal Generator.standard_exponential",
         "pinv qr svd"},
    [TARGET_CUPY] = {"CuPy", "", ""},
    [TARGET_NUMPY] = {"NumPy", "", ""},
};

bool target_takes_out(Target target, const char *name)
{
    return !text_among(name, TARGETS[target].lacks_out);
}

bool target_takes_stack(Target target, const char *name)
{
    return !text_among(name, TARGETS[target].lacks_stacks);
}

const char *runtime_name(Target target)
{
    return TARGETS[target].name;
}
