#include "rewrite/conditions/hypothesis.h"

#include "rewrite/edit/layout.h"

static const struct {
    unsigned kind;
    Dtypes dtype;
    const char *name;
} PYTHON_TYPES[] = {
    {K_FLOAT, DT_WEAK_FLOAT, "float"},
    {K_INT, DT_WEAK_INT, "int"},
    {K_COMPLEX, DT_WEAK_COMPLEX, "complex"},
    {K_BOOL, DT_BOOL, "bool"},
};

/* The commonest of several. */
static Dtypes one_of(Dtypes set, Dtypes preferred)
{
    static const Dtypes common[] = {DT_WEAK_FLOAT, DT_FLOAT64, DT_WEAK_INT, DT_INT64};

    set = set & preferred ? set & preferred : set;
    for (size_t i = 0; i < COUNT_OF(common); i++)
        if (set & common[i])
            return common[i];
    return set & -set;
}

static unsigned scalar_kind(Value example, Dtypes dtype)
{
    for (size_t i = 0; i < COUNT_OF(PYTHON_TYPES); i++)
        if (dtype == PYTHON_TYPES[i].dtype && (example.kinds & PYTHON_TYPES[i].kind))
            return PYTHON_TYPES[i].kind;
    return K_NUMPY_SCALAR;
}

Hypothesis hypothesis_from(const Node *reference, Value known, Value example, Value likely)
{
    Hypothesis self = {reference, known, example, .kinds = 0};

    if (!surely(example, K_NUMERIC))
        self.like = example = surely(known, K_NUMERIC) ? known : likely;
    if (!surely(example, K_NUMERIC) || example.dtypes == DT_OTHER)
        return self;
    self.dtypes = one_of(example.dtypes, likely.dtypes);
    bool is_array = value_is_array(example) == YES ||
                    (value_is_array(example) == MAYBE && value_is_array(likely) == YES);
    if (!is_array) {
        self.kinds = example.kinds == K_ARRAY ? 0 : scalar_kind(example, self.dtypes);
        return self;
    }
    self.kinds = K_ARRAY;
    self.dtypes = dtype_strong(self.dtypes);
    self.rank = example.shape.ranked ? example.shape.rank : likely.shape.rank;
    self.is_writable = example.writable != NO;
    self.is_c_order = example.contiguous != NO;
    return self;
}

static Hypothesis as_tested(Hypothesis self, Dtypes class)
{
    if (self.kinds != K_ARRAY && !(self.dtypes & ~class)) {
        self.dtypes = class;
        self.kinds = tested_number(class).kinds;
    }
    return self;
}

Hypothesis hypothesis_bounded(Hypothesis self)
{
    return self.kinds ? as_tested(as_tested(self, TESTED_INT), TESTED_FLOAT) : self;
}

bool hypothesis_weaken(Hypothesis self, int step, Hypothesis *out)
{
    enum { NOTHING, LAYOUT, SHAPE, WRITABLE, DTYPE, RANK, INTEGERS, FLOATS, REALS, STEP_COUNT };

    if (!self.kinds || step == STEP_COUNT)
        return false;
    self.kinds = step == NOTHING ? 0 : self.kinds;
    self.is_c_order &= step != LAYOUT;
    self.shaped_as = step == SHAPE ? NULL : self.shaped_as;
    self.is_writable &= step != WRITABLE;
    self.dtypes = step == DTYPE && self.kinds == K_ARRAY ? DT_ANY : self.dtypes;
    self.rank = step == RANK ? 0 : self.rank;
    if (step >= INTEGERS)
        self = as_tested(self, step == INTEGERS ? TESTED_INT
                               : step == FLOATS ? TESTED_FLOAT
                                                : TESTED_REAL);
    *out = self;
    return true;
}

bool hypothesis_equal(Hypothesis a, Hypothesis b)
{
    return a.kinds == b.kinds && a.dtypes == b.dtypes && a.rank == b.rank &&
           a.is_writable == b.is_writable && a.is_c_order == b.is_c_order &&
           a.shaped_as == b.shaped_as;
}

bool hypothesis_bounds_number(Hypothesis self)
{
    return self.kinds && self.kinds != K_ARRAY && !dtype_is_single(self.dtypes);
}

Assumption hypothesis_assumption(Arena *arena, Hypothesis self)
{
    Value value = value_of_kind(self.kinds);

    if (self.kinds == K_ARRAY) {
        value = tested_array(arena, self.rank, self.dtypes);
        value.writable = self.is_writable ? YES : MAYBE;
        value.row_order = value.contiguous = self.is_c_order ? YES : MAYBE;
    }
    value.dtypes = self.dtypes;
    return (Assumption){self.reference, value, self.shaped_as};
}

static void array_terms(Hypothesis self, const char *subject, const OperandValues *guard)
{
    Value known = self.known;
    bool tests_order = self.is_c_order && truth_and(known.row_order, known.contiguous) != YES;

    if (value_is_array(known) != YES || (tests_order && self.rank != 1) ||
        (known.dtypes & ~self.dtypes) || (self.rank && !shape_has_rank(known.shape, self.rank)))
        given_term(guard, (Term){TERM_ARRAY, subject, .rank = self.rank, .dtypes = self.dtypes});
    if (self.shaped_as)
        given_term(guard,
                   (Term){TERM_SAME_SHAPE, subject, .other = text_as(self.shaped_as, BINDS_ATOM)});
    if (tests_order)
        given_term(guard, (Term){TERM_C_ORDER, .subject = subject});
    if (self.is_writable && known.writable != YES)
        given_term(guard, (Term){TERM_WRITABLE, .subject = subject});
}

void hypothesis_terms(Hypothesis self, const OperandValues *guard)
{
    if (!self.kinds)
        return;
    const char *subject = text_as(self.reference, BINDS_ATOM);
    given_access(guard, self.reference);
    if (self.kinds == K_ARRAY) {
        array_terms(self, subject, guard);
        return;
    }
    Term term = {hypothesis_bounds_number(self) ? TERM_NUMBER : TERM_TYPE, subject,
                 .dtypes = self.dtypes};
    for (size_t i = 0; i < COUNT_OF(PYTHON_TYPES); i++)
        term.other = self.kinds == PYTHON_TYPES[i].kind ? PYTHON_TYPES[i].name : term.other;
    given_term(guard, term);
}
