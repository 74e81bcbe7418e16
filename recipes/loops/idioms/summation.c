/* Python's sum of a generator or comprehension, within a pass: one more vector loop, and a total.
 *
 *     for i in range(n):
 *         r[i] = sqrt(sum(v * v for v in p[i]))      ->      total = np.sum(p * p, axis=1)
 *                                                            r[:] = np.sqrt(total)
 */
#include "recipes/loops/idioms/idiom.h"

bool is_summation(const Node *call)
{
    const Node *items = calls(call, PY_SUM) && call->count == 2 ? call->kids[1] : NULL;

    return node_is(items, N_COMPREHENSION) && items->count == 2 &&
           !(items->kids[1]->flags & IS_LAZY) &&
           ((items->flags & IS_LAZY) || is_list_display(items));
}

Expr *lower_summation(Lowering *self, const Node *call)
{
    Nest *nest = self->nest;
    const Node *items = call->kids[1];
    Loop *outer = self->loop;
    StatementList *out = self->out;
    bool was_out_of_order = self->is_out_of_order;

    /* It is worked out ahead of its statement, for all passes. */
    if (self->keeps_text || self->hides || self->target || self->shared_tests || self->unrollings ||
        nest->scheme.is_wavefront || nest->scheme.peels || nest->scheme.bounding ||
        nest->scheme.is_guarded || !axes_around(outer) || !is_in_sight(self, call->kids[0]))
        return unsupported(self, call);
    self->is_out_of_order = true;
    enter_clause(self, items->kids[1]);
    Expr *term = lower_scalar(self, items->kids[0]);
    Axes over = axes_around(self->loop) & ~axes_around(outer);
    Expr *total = total_of_terms(self, term, over);
    if (!varies(total))
        unsupported(self, call);
    total = snapshot(self, total, "total");
    total->setter->folds = over;
    /* With no terms, it was the integer 0. */
    demand_a_pass(self);
    self->is_out_of_order = was_out_of_order;
    self->loop = outer;
    self->out = out;
    return total;
}
