#include "verify/changes/signatures.h"

typedef struct {
    const char *name;
    bool is_required, takes_keyword;
} Parameter;

typedef struct {
    Vec(Parameter) named; /* the positional ones come first */
    size_t positional;
    bool takes_more, takes_more_keywords;
    bool is_property, is_known;
} Signature;

static bool has_decorator(const Node *definition, const char *names)
{
    if (definition->kids[DECORATORS])
        each_child(decorator, definition->kids[DECORATORS], 0)
            if (text_among(last_name(decorator), names))
                return true;
    return false;
}

static Signature function_signature(const Node *function, bool is_bound)
{
    const char *text = tree_of(function)->text.data;
    Signature self = {.is_known = true,
                      .is_property = has_decorator(function, "property cached_property setter")};
    bool has_receiver = function->scope->node->kind == N_CLASS &&
                        (is_bound ? !has_decorator(function, "staticmethod")
                                  : has_decorator(function, "classmethod"));

    each_child(parameter, function->kids[HEAD], 0) {
        const char *next = past_layout(text + parameter->outer.end);
        if (parameter->flags & IS_VARIADIC) {
            bool is_mapping = text_starts_with(text + parameter->span.start, "**");
            *(is_mapping ? &self.takes_more_keywords : &self.takes_more) = true;
        } else if (!has_receiver || node_index(parameter) > 0) {
            vec_push(arena_of(function), &self.named,
                     (Parameter){last_name(parameter->kids[0]), !parameter->kids[1], true});
            self.positional += !(parameter->flags & IS_KEYWORD_ONLY);
        }
        if (*next == ',' && *past_layout(next + 1) == '/')
            vec_each(earlier, self.named)
                earlier->takes_keyword = false;
    }
    return self;
}

/* A dataclass's or a named tuple's. */
static Signature fields_signature(const Node *class)
{
    Signature self = {.is_known = true};

    vec_each(name, scope_inside(class)->declarations) {
        const Node *statement = (*name)->parent;
        if (statement->kind == N_DECLARE || (statement->flags & IS_ANNOTATED))
            vec_push(arena_of(class), &self.named,
                     (Parameter){last_name(*name), statement->kind == N_DECLARE, true});
    }
    self.positional = self.named.count;
    return self;
}

static Signature signature_of(Resolver resolver, Referent callee)
{
    if (callee.kind == REFERS_TO_FUNCTION)
        return function_signature(callee.definition, callee.is_bound);
    if (callee.kind != REFERS_TO_CLASS && callee.kind != REFERS_TO_INSTANCE)
        return (Signature){0};
    bool is_class = callee.kind == REFERS_TO_CLASS;
    Referent method = member_named(resolver, callee, is_class ? "__init__" : "__call__");
    if (method.kind == REFERS_TO_FUNCTION)
        return function_signature(method.definition, true);
    return is_class ? fields_signature(callee.definition) : (Signature){0};
}

static const Parameter *named(const Signature *self, const char *name)
{
    vec_each(parameter, self->named)
        if (text_equal(parameter->name, name))
            return parameter;
    return NULL;
}

/* A parameter that only has a new name is the same one. */
static CallFit fit_by_place(const Signature *old, const Signature *new, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i >= old->positional || i >= new->positional) {
            bool is_surplus = i >= old->positional && i >= new->positional;
            return is_surplus && old->takes_more == new->takes_more ? CALL_FITS : CALL_MAY_FAIL;
        }
        const char *before = old->named.items[i].name, *after = new->named.items[i].name;
        if (!text_equal(before, after) && (named(old, after) || named(new, before)))
            return CALL_MISPLACES;
    }
    return CALL_FITS;
}

static bool takes_keyword(const Signature *self, const char *name)
{
    const Parameter *parameter = named(self, name);

    return parameter && parameter->takes_keyword;
}

static bool keeps_keyword(const Signature *old, const Signature *new, const char *name)
{
    if (takes_keyword(old, name) || takes_keyword(new, name))
        return takes_keyword(old, name) == takes_keyword(new, name);
    return old->takes_more_keywords == new->takes_more_keywords;
}

static bool lacks_argument(const Signature *self, const Node *call)
{
    size_t given = (size_t)call_positional_count(call);

    for (size_t i = 0; i < self->named.count; i++)
        if (self->named.items[i].is_required && (i >= given || i >= self->positional) &&
            !call_argument(call, -1, self->named.items[i].name))
            return true;
    return false;
}

static size_t count_required(const Signature *self)
{
    size_t count = 0;

    vec_each(parameter, self->named)
        count += parameter->is_required;
    return count;
}

static bool keeps_keywords(const Signature *old, const Signature *new, const Node *call)
{
    each_child(argument, call, 1) {
        if (argument->kind != N_KEYWORD)
            continue;
        if (argument->name && !keeps_keyword(old, new, argument->name))
            return false;
        vec_each(parameter, old->named)
            if (!argument->name && !keeps_keyword(old, new, parameter->name))
                return false;
    }
    return true;
}

CallFit call_fit(const Resolver resolvers[2], const Referent callees[2], const Node *call)
{
    const Signature old = signature_of(resolvers[SIDE_OLD], callees[SIDE_OLD]);
    const Signature new = signature_of(resolvers[SIDE_NEW], callees[SIDE_NEW]);
    bool is_plain = call && !call_has_splat(call);

    if (!old.is_known || !new.is_known)
        return CALL_FITS;
    if (old.is_property || new.is_property)
        return old.is_property == new.is_property ? CALL_FITS : CALL_MAY_FAIL;
    bool has_star = !call;
    for (uint32_t i = 1; call && i < call->count; i++)
        has_star |= call->kids[i]->kind == N_STARRED;
    CallFit fit =
        fit_by_place(&old, &new, has_star ? old.positional : (size_t)call_positional_count(call));
    bool lacks = is_plain ? lacks_argument(&new, call) && !lacks_argument(&old, call)
                          : count_required(&new) > count_required(&old);
    return !fit && (lacks || (call && !keeps_keywords(&old, &new, call))) ? CALL_MAY_FAIL : fit;
}
