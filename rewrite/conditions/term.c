#include "rewrite/conditions/term.h"

#include "rewrite/analysis/refinement.h"

#include <stdlib.h>

typedef struct {
    const Spelling *spelling;
    Arena *arena;
    TermList terms;
    bool *is_written; /* by term */
    bool is_possible;
} TermPrinter;

static bool same_text(const char *a, const char *b)
{
    return a == b || text_equal(a, b);
}

void terms_add(Arena *arena, TermList *self, Term term)
{
    vec_each(known, *self)
        if (known->kind == term.kind && known->op == term.op && known->dtypes == term.dtypes &&
            same_text(known->subject, term.subject) && same_text(known->other, term.other)) {
            known->stage = term.stage < known->stage ? term.stage : known->stage;
            return;
        }
    vec_push(arena, self, term);
}

static const char *builtin(TermPrinter *self, const char *name)
{
    self->is_possible &= self->spelling->builtin(self->spelling->data, name) != NULL;
    return name;
}

static const char *helper(const TermPrinter *self, GuardHelper which)
{
    return self->spelling->helper(self->spelling->data, which);
}

static const char *numpy(const TermPrinter *self, const char *name)
{
    return self->spelling->numpy(self->spelling->data, name);
}

/* Whether one call or comparison can test both. */
static bool go_together(const Term *a, const Term *b)
{
    if (a->kind != b->kind || a->stage != b->stage)
        return false;
    if (a->kind == TERM_ARRAY || a->kind == TERM_NUMBER)
        return a->rank == b->rank && a->dtypes == b->dtypes;
    if (a->kind == TERM_COMPARE && a->op != b->op)
        return false;
    return text_equal(a->subject, b->subject);
}

/* The subjects, or else the others, of all that go with `first`, which are then written. */
static StringList gather(TermPrinter *self, const Term *first, bool subjects)
{
    StringList parts = {0};

    for (size_t i = 0; i < self->terms.count; i++) {
        const Term *term = &self->terms.items[i];
        if (term != first && (self->is_written[i] || !go_together(first, term)))
            continue;
        self->is_written[i] = true;
        if (subjects || term->other)
            vec_push(self->arena, &parts, subjects ? term->subject : term->other);
    }
    return parts;
}

static const char *listed(const TermPrinter *self, StringList parts)
{
    return text_join(self->arena, parts, ", ");
}

static const char *dtype_text(TermPrinter *self, Dtypes dtype)
{
    const char *python = dtype == DT_FLOAT64      ? "float"
                         : dtype == DT_COMPLEX128 ? "complex"
                         : dtype == DT_BOOL       ? "bool"
                                                  : NULL;

    if (python && self->spelling->builtin(self->spelling->data, python))
        return python;
    return numpy(self, dtype == DT_BOOL ? "bool_" : dtype_name(dtype));
}

static const char *array_text(TermPrinter *self, const Term *term)
{
    Buffer out = {.arena = self->arena};

    buffer_printf(&out, "%s(%s", helper(self, GUARD_PLAIN), listed(self, gather(self, term, true)));
    if (term->rank)
        buffer_printf(&out, ", ndim=%d", term->rank);
    if (dtype_is_single(term->dtypes))
        buffer_printf(&out, ", dtype=%s", dtype_text(self, term->dtypes));
    buffer_puts(&out, ")");
    return buffer_text(&out);
}

static const char *number_text(TermPrinter *self, const Term *term)
{
    const char *values = listed(self, gather(self, term, true));

    if (term->dtypes == TESTED_REAL)
        return text_format(self->arena, "%s(%s)", helper(self, GUARD_NUMBER), values);
    return text_format(self->arena, "%s(%s, kind=%s)", helper(self, GUARD_NUMBER), values,
                       builtin(self, term->dtypes == TESTED_INT ? "int" : "float"));
}

static const char *item_text(TermPrinter *self, const Term *term)
{
    const char *type = text_format(self->arena, "%s(%s)", builtin(self, "type"), term->subject);

    if (strchr("\"'", term->other[strlen(term->other) - 1]))
        return text_format(self->arena, "%s is %s and %s in %s", type, builtin(self, "dict"),
                           term->other, term->subject);
    if (!strchr("-0123456789", *term->other))
        return text_format(self->arena, "%s in (%s, %s) and type(%s) is %s and 0 <= %s < %s(%s)",
                           type, builtin(self, "list"), builtin(self, "tuple"), term->other,
                           builtin(self, "int"), term->other, builtin(self, "len"), term->subject);
    long place = strtol(term->other, NULL, 0);
    return text_format(self->arena, "%s in (%s, %s) and %s(%s) > %ld", type, builtin(self, "list"),
                       builtin(self, "tuple"), builtin(self, "len"), term->subject,
                       place < 0 ? -place - 1 : place);
}

/* `0 <= n`, to go in front of `n <= ...`. */
static const Term *lower_bound_of(const TermPrinter *self, const Term *upper)
{
    vec_each(term, self->terms)
        if (!self->is_written[term - self->terms.items] && term->kind == TERM_COMPARE &&
            term->stage == upper->stage && term->op >= OP_GREATER && term->op <= OP_GREATER_EQUAL &&
            text_equal(term->subject, upper->subject))
            return term;
    return NULL;
}

static const char *comparison_text(TermPrinter *self, const Term *term)
{
    const char *op = operator_text(term->op), *right = term->other, *left = "";
    bool is_upper = term->op <= OP_LESS_EQUAL;

    if (term->op == OP_EQUAL) {
        right = text_join(self->arena, gather(self, term, false), " == ");
    } else if (is_upper && self->spelling->builtin(self->spelling->data, "min")) {
        StringList bounds = gather(self, term, false);
        if (bounds.count > 1)
            right = text_format(self->arena, "min(%s)", listed(self, bounds));
    }
    const Term *lower = is_upper ? lower_bound_of(self, term) : NULL;
    if (lower) {
        self->is_written[lower - self->terms.items] = true;
        left =
            text_format(self->arena, "%s %s ", lower->other, lower->op == OP_GREATER ? "<" : "<=");
    }
    return text_format(self->arena, "%s%s %s %s", left, term->subject, op, right);
}

static const char *writable_text(TermPrinter *self, const Term *term)
{
    StringList others = gather(self, term, false);

    return text_format(self->arena, "%s(%s%s%s%s)", helper(self, GUARD_WRITABLE), term->subject,
                       others.count ? ", apart_from=[" : "", listed(self, others),
                       others.count ? "]" : "");
}

static const char *term_text(TermPrinter *self, const Term *term)
{
    Arena *arena = self->arena;

    switch (term->kind) {
    case TERM_STORED:
        return text_format(arena, "%s(%s, \"%s\")", helper(self, GUARD_STORED), term->subject,
                           text_join(arena, gather(self, term, false), "\", \""));
    case TERM_ITEM:
        return item_text(self, term);
    case TERM_ARRAY:
        return array_text(self, term);
    case TERM_NUMBER:
        return number_text(self, term);
    case TERM_TYPE:
        return text_format(
            arena, "%s(%s) is %s", builtin(self, "type"), term->subject,
            term->other
                ? builtin(self, term->other)
                : numpy(self, term->dtypes == DT_BOOL ? "bool_" : dtype_name(term->dtypes)));
    case TERM_DEFINED:
        return text_format(arena, "%s(%s, \"%s\")", helper(self, GUARD_DEFINED), term->subject,
                           term->other);
    case TERM_RECORDS:
    case TERM_VECTORS:
        return text_format(arena, "%s(%s, %s)",
                           helper(self, term->kind == TERM_RECORDS ? GUARD_RECORDS : GUARD_VECTORS),
                           term->subject, term->other);
    case TERM_LENIENT:
        return text_format(arena, "%s()", helper(self, GUARD_LENIENT));
    case TERM_NUMPY_2:
        return text_format(arena, "not %s.startswith(\"1.\")", numpy(self, "__version__"));
    case TERM_LENGTH:
        return text_format(arena, "%s.shape[0] > %s", term->subject, term->other);
    case TERM_SAME_SHAPE:
        return text_format(arena, "%s.shape == %s.shape", term->subject, term->other);
    case TERM_C_ORDER:
        return text_format(arena, "%s.flags.c_contiguous", term->subject);
    case TERM_COMPARE:
        return comparison_text(self, term);
    case TERM_WRITABLE:
        return writable_text(self, term);
    default:
        return term->subject;
    }
}

/* An attribute may belong to an item, and an item to an attribute, so those keep their order. An
 * upper bound comes before the lower one that it takes along. */
static int turn_of(const Term *term)
{
    bool is_lower = term->op == OP_GREATER || term->op == OP_GREATER_EQUAL;

    return term->kind == TERM_ITEM ? 2 * TERM_STORED : 2 * (int)term->kind + is_lower;
}

static bool tests_an_array(TermList terms)
{
    vec_each(term, terms)
        if (term->kind == TERM_ARRAY)
            return true;
    return false;
}

bool terms_print(TermList terms, const Spelling *spelling, StringList *out)
{
    Arena *arena = spelling->arena;
    TermPrinter self = {spelling, arena, terms, arena_array(arena, bool, terms.count), true};

    for (int stage = STAGE_HEADER; stage <= STAGE_BODY; stage++)
        for (int turn = 0; turn <= 2 * TERM_DOMAIN; turn++)
            for (size_t i = 0; i < terms.count; i++) {
                const Term *term = &terms.items[i];
                if (self.is_written[i] || (int)term->stage != stage || turn_of(term) != turn)
                    continue;
                self.is_written[i] = true;
                /* The test of an array includes it. */
                if (term->kind != TERM_LENIENT || !tests_an_array(terms))
                    vec_push(arena, out, term_text(&self, term));
            }
    return self.is_possible;
}
