#include "verify/judge/across.h"

#include "verify/judge/stored_array.h"

#include <math.h>

static double size_of(const Judge *self, const Leaf *leaf)
{
    double largest = 0;

    if (leaf->kind == LEAF_SCALAR)
        return hypot(leaf->real, leaf->imaginary);
    StoredArray array = stored_open(self->comparer.stores, leaf);
    DoubleList sizes = stored_sample(self->arena, &array);
    stored_close(&array);
    vec_each(size, sizes)
        largest = fmax(largest, *size);
    return largest;
}

/* Below this, an error is small beside the data that it can have come from. */
static double residue_of(const Judge *self)
{
    const Tolerance *tolerance = &self->comparer.tolerance;
    double residue = tolerance_rounding(tolerance, "float64", 1);

    vec_each(record, self->old->records)
        vec_each(leaf, (*record)->leaves.list) {
            double size = leaf_has_floats(leaf) ? size_of(self, leaf) : 0;
            if (isfinite(size))
                residue = fmax(residue, size * tolerance_rounding(tolerance, leaf->dtype, 1));
        }
    return residue;
}

bool across_find_leeway(Judge *self, const Run *unrounded)
{
    JudgeRequest request = self->request;

    if (!request.rounded || request.rounded->failure)
        return true;
    request.repeat = unrounded == request.old ? request.repeat : NULL;
    request.old = unrounded;
    request.new = request.rounded;
    Judge *other = judge_open(&request);
    Leeway *leeway = arena_one(self->arena, Leeway);
    leeway->residue = residue_of(other);
    other->comparer.tolerance.rtol = other->comparer.tolerance.atol = 0;
    bool compared = judge_compare(other);
    leeway->moved = other->findings.moved;
    self->findings.leeway = leeway;
    judge_close(other);
    return compared;
}
