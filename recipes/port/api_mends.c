#include "recipes/port/api.h"

const char *recipe_for_gap(Target target, const Node *node)
{
    Gap gap = gap_at(target, node);

    if (gap.name && text_starts_with(gap.name, "numpy.random."))
        return "RR-rng";
    return gap.kind == GAP_STEP || (gap.name && text_ends_with(gap.name, ".std")) ? "RR-api" : NULL;
}
