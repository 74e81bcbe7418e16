#include "verify/reproducibility/rules.h"

const char *reproducibility_name(ReproducibilityRule rule)
{
    static const char *const NAMES[] = {[RULE_SAME_SEED] = "same seed",
                                        [RULE_DEVICE_DRAWS] = "device draws",
                                        [RULE_HOST_DRAWS] = "host draws",
                                        [RULE_REDUCTIONS] = "reductions"};

    return NAMES[rule];
}

const char *reproducibility_title(Arena *arena, ReproducibilityRule rule)
{
    return text_format(arena, "rule %d, %s", (int)rule + 1, reproducibility_name(rule));
}
