#include "verify/judge/advice.h"

#include "verify/changes/lone_parts.h"
#include "verify/changes/nodes.h"
#include "verify/judge/wording.h"

enum { LONGEST_QUOTE = 60 };

/* On one line. */
static const char *spelled(Arena *arena, const Node *node)
{
    StringList words = {0};

    text_split(arena, text_of(node), " \t\r\n\\", &words);
    const char *text = text_join(arena, words, " ");
    size_t size = characters_size(text, LONGEST_QUOTE);
    return text[size] ? text_format(arena, "%.*s...", (int)size, text) : text;
}

static Operator opposite(Operator op)
{
    static const Operator OPPOSITES[OP_COUNT] = {
        [OP_LESS] = OP_GREATER_EQUAL, [OP_LESS_EQUAL] = OP_GREATER, [OP_GREATER] = OP_LESS_EQUAL,
        [OP_GREATER_EQUAL] = OP_LESS, [OP_EQUAL] = OP_NOT_EQUAL,    [OP_NOT_EQUAL] = OP_EQUAL};

    return OPPOSITES[op];
}

static const char *no_element_has(Arena *arena, const Node *comparison, Operator op)
{
    return text_format(arena, "no element has %s %s %s", spelled(arena, comparison->kids[0]),
                       operator_text(op), spelled(arena, comparison->kids[1]));
}

static const char *never(Arena *arena, const Node *test, bool truth)
{
    if (test->kind == N_COMPARE && test->count == 2 && opposite(test->op))
        return no_element_has(arena, test, truth ? test->op : opposite(test->op));
    return text_format(arena, "`%s` is never %s", spelled(arena, test), truth ? "true" : "false");
}

/* A disturbance of `inner` is lost, and one of `outer` is not. */
static const char *lost_between(Arena *arena, const Node *inner, const Node *outer)
{
    if (!node_contains(outer, inner))
        return never(arena, outer, true);
    if (is_choice(inner) && called_row(outer)->id == NP_WHERE)
        return never(arena, outer->kids[1], inner == outer->kids[2]);
    if (is_choice(inner))
        return text_format(arena, "no element reaches the bound `%s`", spelled(arena, inner));
    if (outer->kind == N_COMPARE)
        return text_format(arena, "no element comes near the threshold of `%s`",
                           spelled(arena, outer));
    return text_format(arena, "on these inputs, `%s` does not depend on it", spelled(arena, outer));
}

static const char *why_unmoved(const Sensitivity *self, const Specimen *specimen)
{
    Arena *arena = self->arena;
    const Node *inner = specimen->parts.items[0];

    for (const Specimen *at = specimen; at; at = at->outer) {
        Response response = sensitivity_progress(self, at)->response;
        const Node *node = at->parts.items[0];
        if (response == RESPONSE_BLANK)
            return text_format(arena, "%s is zero, NaN or empty every time",
                               at == specimen ? "it"
                                              : text_format(arena, "`%s`", spelled(arena, node)));
        if (response == RESPONSE_SHOWN)
            return lost_between(arena, inner, node);
        if (response == RESPONSE_UNMOVED)
            inner = node;
    }
    return "nothing that is compared depends on it; give inputs on which it matters, or "
           "return, print or save its result";
}

static const char *cause(const Sensitivity *self, const Specimen *specimen)
{
    const Progress *progress = sensitivity_progress(self, specimen);
    const Node *node = specimen->parts.items[0];

    switch (specimen->kind) {
    case SPECIMEN_COMPARISON:
        return never(self->arena, node, !progress->held);
    case SPECIMEN_TIE:
        return no_element_has(self->arena, node->parent, OP_EQUAL);
    default:
        return why_unmoved(self, specimen);
    }
}

const char *advice_on(const Sensitivity *self, const Specimen *specimen)
{
    Arena *arena = self->arena;
    const Node *node = specimen->parts.items[0];
    const char *side = specimen->side == SIDE_OLD ? " of the original"
                       : self->survey->is_listed  ? " of the new code"
                                                  : "";
    const char *what =
        text_format(arena, "`%s` on line %d%s",
                    spelled(arena, specimen->kind == SPECIMEN_TIE ? node->parent : node),
                    start_line(node), side);

    if (specimen->kind == SPECIMEN_REMOVED_CALL)
        return text_format(arena, "on these inputs, %s does nothing that is compared", what);
    if (specimen->kind == SPECIMEN_EXPRESSION && self->ruling->rounded_away)
        return self->ruling->rounded_away;
    if (sensitivity_progress(self, specimen)->response == RESPONSE_OPEN)
        return text_format(arena,
                           "trying whether a mistake in %s would show takes too many runs; "
                           "shorten the RUN with --set, or verify fewer changes at once",
                           what);
    return text_format(arena, "a mistake in %s would not have shown: %s", what,
                       cause(self, specimen));
}
