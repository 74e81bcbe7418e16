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

/* Inside a class, Python stores `__name` as `_Class__name`. */
static const char *stored_name(Arena *arena, const Node *attribute)
{
    const Node *class = attribute;

    while (class && class->kind != N_CLASS)
        class = class->parent;
    if (!class || !text_starts_with(attribute->name, "__") || text_ends_with(attribute->name, "__"))
        return attribute->name;
    const char *prefix = class->kids[TARGET]->name;
    return text_format(arena, "_%s%s", prefix + strspn(prefix, "_"), attribute->name);
}

Truth given_access(const OperandValues *self, const Node *reference)
{
    if (reference->kind == N_NAME || !(value_of(reference).kinds & K_UNKNOWN))
        return YES;
    const Node *owner = reference->kids[0];
    Truth truth = given_access(self, owner);
    Term term = {TERM_STORED, .subject = text_as(owner, BINDS_ATOM)};
    if (reference->kind == N_SUBSCRIPT)
        term = (Term){TERM_ITEM, term.subject, .other = text_of(reference->kids[1])};
    else
        term.other = stored_name(self->arena, reference);
    return truth_and(truth, given_term(self, term));
}
