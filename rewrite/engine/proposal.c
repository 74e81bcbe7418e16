/* Collects what a recipe says about a rewrite. */
#include "rewrite/engine/proposal.h"

Origin history_origin(const History *self, uint32_t offset)
{
    uint64_t salt = 0;

    for (size_t pass = self->passes.count; pass-- > 0;)
        offset = edits_backward(self->passes.items[pass], offset, &salt);
    return (Origin){tree_line(&self->original, offset), atom_of(salt, offset)};
}

int line_of(const Rewrite *self, const Node *node)
{
    return history_origin(self->context->history, node->span.start).line;
}

Rewrite *propose(RecipeContext *context, const Node *node, const char *format, ...)
{
    Rewrite *self = arena_one(context->arena, Rewrite);

    *self = (Rewrite){.context = context, .node = node};
    FORMAT_ARGUMENTS(context->arena, format, self->summary);
    vec_push(context->arena, &context->rewrites, self);
    return self;
}

void claim(Rewrite *self, const void *thing)
{
    vec_push(self->context->arena, &self->claims, thing);
}

void mark(Rewrite *self, unsigned traits)
{
    self->traits |= traits;
}

void mark_dead(Rewrite *self, const Symbol *symbol)
{
    if (!symbol->scope->parent)
        vec_push(self->context->arena, &self->dead_names, symbol->name);
}

/* A sentence that is required twice is listed once, with the worse evidence. */
void add_condition(Rewrite *self, Condition condition)
{
    if (condition.evidence > self->evidence)
        self->evidence = condition.evidence;
    vec_each(known, self->conditions) {
        if (!text_equal(known->sentence, condition.sentence))
            continue;
        if (condition.evidence > known->evidence)
            *known = condition;
        return;
    }
    vec_push(self->context->arena, &self->conditions, condition);
}

bool is_refuted(const Rewrite *self)
{
    return self->evidence == REFUTED;
}

bool require(Rewrite *self, bool holds, const char *format, ...)
{
    Condition condition = {.evidence = holds ? PROVED : REFUTED};

    FORMAT_ARGUMENTS(self->context->arena, format, condition.sentence);
    add_condition(self, condition);
    return holds;
}

static bool blame(Rewrite *self, const char *sentence, Evidence evidence, const Node *culprit,
                  const char *does)
{
    Condition condition = {.sentence = sentence};

    if (culprit) {
        condition.evidence = evidence;
        self->has_doubt = true;
        condition.detail =
            text_format(self->context->arena, "line %d %s", line_of(self, culprit), does);
    }
    add_condition(self, condition);
    return !culprit;
}

bool require_none(Rewrite *self, const Node *culprit, const char *does, const char *format, ...)
{
    const char *sentence;

    FORMAT_ARGUMENTS(self->context->arena, format, sentence);
    return blame(self, sentence, REFUTED, culprit, does);
}

bool doubt_unless_none(Rewrite *self, const Node *culprit, const char *does, const char *format,
                       ...)
{
    const char *sentence;

    FORMAT_ARGUMENTS(self->context->arena, format, sentence);
    return blame(self, sentence, UNKNOWN, culprit, does);
}

void allow_guard(Rewrite *self, const Node *first, const Node *last)
{
    self->guard.first = first;
    self->guard.last = last;
}

void forbid_guard(Rewrite *self)
{
    allow_guard(self, NULL, NULL);
}

void allow_guard_on(Rewrite *self, const Node *expression)
{
    allow_guard(self, expression, expression);
}

void guard_entered_if(Rewrite *self, const char *test)
{
    self->guard.entered = test;
}

void expect(Rewrite *self, const Node *reference, Value likely)
{
    vec_each(known, self->guard.inputs)
        if (node_equal(tree_of(reference), known->reference, reference))
            return;
    vec_push(self->context->arena, &self->guard.inputs, (Expectation){reference, likely});
}

static void ask(Rewrite *self, Question question)
{
    Arena *arena = self->context->arena;

    if (question.fact.count)
        question.fact.operands =
            arena_copy(arena, question.fact.operands, sizeof(Operand) * question.fact.count);
    vec_push(arena, &self->questions, question);
}

void require_fact(Rewrite *self, Predicate fact, const char *format, ...)
{
    Question question = {.fact = fact};

    FORMAT_ARGUMENTS(self->context->arena, format, question.sentence);
    ask(self, question);
}

static Truth test_known_type(const OperandValues *self)
{
    return self->values[0].kinds & (K_UNKNOWN | K_OTHER) ? MAYBE : YES;
}

void require_known_operands(Rewrite *self, const Step *step, const Node *expression)
{
    NodeList operands = unknown_operands(step, expression);

    vec_each(operand, operands)
        require_fact(self,
                     (Predicate){node_statement(*operand), OPERANDS(IN_PLACE(*operand)),
                                 .test = test_known_type},
                     "using `%s` runs no code that may change `%s`", brief_text(*operand),
                     brief_text(expression));
}

void require_apart(Rewrite *self, const Node *anchor, Operand a, Operand b, Overlap allowed,
                   const char *format, ...)
{
    Question question = {
        .fact = {.anchor = anchor, OPERANDS(a, b)}, .about_overlap = true, .allowed = allowed};

    FORMAT_ARGUMENTS(self->context->arena, format, question.sentence);
    ask(self, question);
}
