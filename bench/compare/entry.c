/* The compare kernel behind a signature that ctypes can call. */
#include "kernels/compare.h"

uint64_t count_mismatches(const char *dtype, const void *expected, const void *actual, size_t count,
                          double rtol, size_t threads, bool baseline);

uint64_t count_mismatches(const char *dtype, const void *expected, const void *actual, size_t count,
                          double rtol, size_t threads, bool baseline)
{
    ArrayPair pair = {.type = element_named(dtype),
                      .rank = 1,
                      .shape = &count,
                      .expected = {.data = expected},
                      .actual = {.data = actual},
                      .rtol = rtol,
                      .threads = threads,
                      .baseline = baseline};

    return compare_arrays(&pair).mismatches;
}
