#include "rewrite/conditions/predicate.h"

#include "rewrite/analysis/value_analysis.h"
#include "rewrite/edit/layout.h"

Truth given_term(const OperandValues *self, Term term)
{
    if (!self->terms)
        return MAYBE;
    terms_add(self->arena, self->terms, term);
    return YES;
}

Truth given_access(const OperandValues *self, const Node *reference)
{
    if (reference->kind == N_NAME || !(value_of(reference).kinds & K_UNKNOWN))
        return YES;
    const Node *owner = reference->kids[0];
    Truth truth = given_access(self, owner);
    Term term = {TERM_STORED, text_as(owner, BINDS_ATOM), .other = reference->name};
    if (reference->kind == N_SUBSCRIPT)
        term = (Term){TERM_ITEM, term.subject, .other = text_of(reference->kids[1])};
    return truth_and(truth, given_term(self, term));
}
