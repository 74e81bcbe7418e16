/* Fourier-Motzkin elimination, with each constraint tightened to the integers as it appears. */
#include "recipes/loops/linear.h"

#include <stdlib.h>
#include <string.h>

/* Leaves room to negate any number. */
static const int64_t LARGEST = (int64_t)1 << 61;

Linear linear_constant(int64_t value)
{
    return (Linear){.constant = value};
}

Linear linear_variable(int variable)
{
    return (Linear){.count = 1, .terms = {{variable, 1}}};
}

static bool accumulate(int64_t *total, int64_t a, int64_t b)
{
    int64_t product;

    if (__builtin_mul_overflow(a, b, &product) || __builtin_add_overflow(*total, product, total))
        return false;
    return -LARGEST < *total && *total < LARGEST;
}

static bool add_term(Linear *self, LinearTerm term, int64_t factor)
{
    int at = 0;

    while (at < self->count && self->terms[at].variable != term.variable)
        at++;
    if (at == MAX_TERMS)
        return false;
    if (at == self->count)
        self->terms[self->count++] = (LinearTerm){term.variable, 0};
    if (!accumulate(&self->terms[at].factor, term.factor, factor))
        return false;
    if (!self->terms[at].factor)
        memmove(&self->terms[at], &self->terms[at + 1],
                sizeof(LinearTerm) * (size_t)(--self->count - at));
    return true;
}

Linear linear_add(Linear a, Linear b, int64_t factor)
{
    bool fits = !a.broken && !b.broken && accumulate(&a.constant, b.constant, factor);

    for (int i = 0; fits && i < b.count; i++)
        fits = add_term(&a, b.terms[i], factor);
    return fits ? a : (Linear){.broken = true};
}

Linear linear_shift(Linear self, int64_t offset)
{
    return linear_add(self, linear_constant(offset), 1);
}

int64_t linear_factor(Linear self, int variable)
{
    for (int i = 0; i < self.count; i++)
        if (self.terms[i].variable == variable)
            return self.terms[i].factor;
    return 0;
}

Linear linear_substitute(Linear self, int variable, Linear value)
{
    Linear result = {.constant = self.constant, .broken = self.broken};

    for (int i = 0; i < self.count; i++) {
        LinearTerm term = self.terms[i];
        result =
            linear_add(result, term.variable == variable ? value : linear_variable(term.variable),
                       term.factor);
    }
    return result;
}

bool linear_is_constant(Linear self)
{
    return !self.broken && !self.count;
}

bool linear_distance(Linear a, Linear b, int64_t *out)
{
    Linear difference = linear_add(a, b, -1);

    *out = difference.constant;
    return linear_is_constant(difference);
}

static void constrain(System *self, Linear form, bool is_equality)
{
    if (!form.broken && self->count < MAX_CONSTRAINTS)
        self->constraints[self->count++] = (Constraint){form, is_equality};
}

void system_at_most(System *self, Linear a, Linear b)
{
    constrain(self, linear_add(b, a, -1), false);
}

void system_below(System *self, Linear a, Linear b)
{
    system_at_most(self, linear_shift(a, 1), b);
}

void system_equate(System *self, Linear a, Linear b)
{
    constrain(self, linear_add(b, a, -1), true);
}

static int64_t common_divisor(Linear form)
{
    int64_t divisor = 0;

    for (int i = 0; i < form.count; i++)
        for (int64_t other = llabs(form.terms[i].factor); other;) {
            int64_t rest = divisor % other;
            divisor = other;
            other = rest;
        }
    return divisor;
}

/* Returns false if the constraint cannot hold. */
static bool add_tightened(System *self, Linear form, bool is_equality)
{
    int64_t divisor = common_divisor(form), distance;

    if (!divisor)
        return form.broken || (is_equality ? form.constant == 0 : form.constant >= 0);
    if (is_equality && form.constant % divisor)
        return false;
    form.constant = form.constant / divisor - (form.constant % divisor < 0);
    for (int i = 0; i < form.count; i++)
        form.terms[i].factor /= divisor;
    for (int i = 0; !is_equality && i < self->count; i++) {
        Constraint *known = &self->constraints[i];
        if (known->is_equality || known->form.count != form.count ||
            linear_factor(known->form, form.terms[0].variable) != form.terms[0].factor ||
            !linear_distance(form, known->form, &distance))
            continue;
        known->form.constant += distance < 0 ? distance : 0;
        return true;
    }
    constrain(self, form, is_equality);
    return true;
}

/* A multiple of `form`, with the same sign, plus one of `pivot`, that lacks the variable. */
static Linear cancel(Linear form, Linear pivot, int variable)
{
    int64_t mine = linear_factor(form, variable), theirs = linear_factor(pivot, variable);

    if (!mine)
        return form;
    return linear_add(linear_add(linear_constant(0), form, llabs(theirs)), pivot,
                      theirs > 0 ? -mine : mine);
}

/* The equality with the smallest factor, since one of 1 loses nothing of the integers. */
static const Constraint *best_equality(const System *self, int *variable)
{
    const Constraint *best = NULL;
    int64_t smallest = INT64_MAX;

    for (const Constraint *at = self->constraints; at < self->constraints + self->count; at++)
        for (int i = 0; at->is_equality && i < at->form.count; i++)
            if (llabs(at->form.terms[i].factor) < smallest) {
                smallest = llabs(at->form.terms[i].factor);
                *variable = at->form.terms[i].variable;
                best = at;
            }
    return best;
}

static int cheapest_variable(const System *self)
{
    int best = 0, least = INT32_MAX;

    for (int row = 0; least && row < self->count; row++) {
        const Linear *form = &self->constraints[row].form;
        for (int i = 0; i < form->count; i++) {
            int lower = 0, upper = 0;
            for (int other = 0; other < self->count; other++) {
                int64_t factor =
                    linear_factor(self->constraints[other].form, form->terms[i].variable);
                lower += factor > 0;
                upper += factor < 0;
            }
            if (lower * upper < least) {
                least = lower * upper;
                best = form->terms[i].variable;
            }
        }
    }
    return best;
}

/* Removes one variable. Returns false on meeting a contradiction. */
static bool eliminate(const System *from, System *to)
{
    const Constraint *end = from->constraints + from->count;
    int variable = 0;
    const Constraint *equality = best_equality(from, &variable);
    bool holds = true;

    to->count = 0;
    if (!equality)
        variable = cheapest_variable(from);
    for (const Constraint *at = from->constraints; holds && at < end; at++) {
        int64_t factor = linear_factor(at->form, variable);
        if (!factor)
            holds = add_tightened(to, at->form, at->is_equality);
        else if (equality)
            holds = add_tightened(to, cancel(at->form, equality->form, variable), at->is_equality);
        else if (factor > 0)
            for (const Constraint *upper = from->constraints; holds && upper < end; upper++)
                if (linear_factor(upper->form, variable) < 0)
                    holds = add_tightened(to, cancel(at->form, upper->form, variable), false);
    }
    return holds;
}

bool system_may_hold(const System *self)
{
    System stages[2];
    int now = 0;

    stages[0].count = stages[1].count = 0;
    for (int i = 0; i < self->count; i++)
        if (!add_tightened(&stages[0], self->constraints[i].form, self->constraints[i].is_equality))
            return false;
    for (; stages[now].count; now = !now)
        if (!eliminate(&stages[now], &stages[!now]))
            return false;
    return true;
}

bool system_allows_below(System *self, Linear a, Linear b)
{
    int count = self->count;

    system_below(self, a, b);
    bool allowed = system_may_hold(self);
    self->count = count;
    return allowed;
}
