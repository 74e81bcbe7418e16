/* The parts of a guard that speak of the nest: tests on its bounds, and on its data. */
#include "recipes/loops/emit/print.h"

const char *print_on_entry(Nest *self, Rewrite *rewrite, const Expr *value, Precedence needed)
{
    Printer printer = printer_for(self, rewrite);
    Refusal before = self->refusal;

    choose_order(&printer);
    printer.is_on_entry = true;
    const char *text = at_least(&printer, print_expression(&printer, value, (Layout){0}), needed);
    bool is_written = self->refusal.sentence == before.sentence;
    self->refusal = before;
    return is_written ? text : NULL;
}

static Linear terms_with_sign(Linear form, int sign)
{
    Linear part = {0};

    for (int i = 0; i < form.count; i++)
        if (form.terms[i].factor * sign > 0)
            part = linear_add(part, linear_variable(form.terms[i].variable),
                              form.terms[i].factor * sign);
    return part;
}

static bool is_length(const Nest *nest, Linear form)
{
    return form.count == 1 && nest->variables.items[form.terms[0].variable].kind == V_LENGTH;
}

Term comparison_term(Nest *self, Linear form, bool is_equality)
{
    Printer printer = printer_for(self, NULL);
    Linear large = terms_with_sign(form, 1), small = terms_with_sign(form, -1);
    int64_t slack = form.constant;
    Term term = {TERM_COMPARE, .op = is_equality ? OP_EQUAL : OP_LESS_EQUAL};

    /* Several lengths can then share one subject. */
    if (is_equality &&
        (!small.count || (is_length(self, small) && large.count && !is_length(self, large))))
        return comparison_term(self, linear_add(linear_constant(0), form, -1), true);
    if (!is_equality && slack == -1) {
        term.op = OP_LESS;
        slack = 0;
    }
    if (!small.count) {
        term.op = term.op == OP_LESS ? OP_GREATER : OP_GREATER_EQUAL;
        term.subject = print_linear(&printer, large);
        term.other = print_linear(&printer, linear_constant(-slack));
        return term;
    }
    term.subject = print_linear(&printer, linear_shift(small, large.count ? -slack : 0));
    term.other = print_linear(&printer, linear_shift(large, large.count ? 0 : slack));
    return term;
}
