/* What several idioms are built from. */
#include "recipes/loops/idioms/idiom.h"

const Idiom WITHIN = {0};

Expr *idiom_new(Lowering *self, const Idiom *idiom)
{
    Expr *expr = expr_new(self->nest, E_IDIOM, NULL);

    expr->idiom = idiom;
    return expr;
}

Expr *kept_within(Lowering *self, Expr *value, Interval domain)
{
    Expr *checked = expr_add(self->nest, idiom_new(self, &WITHIN), value);

    checked->domain = domain;
    return checked;
}

static Type repeated_type(const Expr *self, const Type *operands)
{
    (void)self;
    return type_of_selection(operands[0], operands[0], 0);
}

static PrintedExpression print_repeated(Printer *printer, const Expr *self, Layout wanted)
{
    Arena *arena = printer->arena;
    Layout layout = layout_within(wanted.count ? wanted : printer->order, self->axes);
    const char *value = kid_text(printer, self, 0, layout, BINDS_ARGUMENT);
    StringList lengths = {0};

    for (int i = 0; i < layout.count; i++)
        vec_push(arena, &lengths,
                 trip_count(printer, printer->nest->loops.items[__builtin_ctz(layout.axes[i])]));
    const char *shape =
        text_format(arena, lengths.count > 1 ? "(%s)" : "%s", text_join(arena, lengths, ", "));
    return fit(printer, print_numpy(printer, "full", text_format(arena, "%s, %s", shape, value)),
               self, layout, wanted);
}

Expr *repeated(Lowering *self, Expr *value, Axes loops)
{
    static const Idiom REPEATED = {repeated_type, .print = print_repeated};
    Expr *all = expr_add(self->nest, idiom_new(self, &REPEATED), value);

    if (!(loops & ~value->firm))
        return value;
    if (inner_rank(value->axes))
        return unsupported(self, self->statement);
    all->axes = all->firm = loops | value->axes;
    demand_a_pass(self);
    return all;
}

bool runs_in_order(const Lowering *self)
{
    const Scheme *scheme = &self->nest->scheme;

    for (const Loop *loop = self->loop; loop; loop = loop->parent)
        if (!loop->is_vector || loop->descends)
            return false;
    return !scheme->peels && !scheme->left && !self->unrollings && !self->helper_depth;
}

Expr *mask_of_branches(Lowering *self)
{
    Expr *mask = branches_taken(self);

    if (!is_truth_value(mask))
        mask = expr_pair(self->nest, E_COMPARE, OP_NOT_EQUAL, mask, expr_literal(self->nest, "0"));
    return name_value(self, repeated(self, mask, axes_around(self->loop)), "mask");
}

bool note_view(Lowering *self, const Node *node, Expr *array)
{
    if (array->kind == E_ACCESS)
        vec_push(self->arena, &self->nest->viewed, array);
    if (array->kind == E_TEMP)
        return node->kind == N_NAME && is_only_read(self, node->symbol);
    return array->kind == E_ACCESS || array->kind == E_IDIOM || !may_alias(array);
}

bool target_has(const Nest *nest, const char *name)
{
    return target_support(nest->target, text_format(nest->arena, "numpy.%s", name)) !=
           SUPPORT_MISSING;
}

void require_numpy_itself(Lowering *self, const char *needed)
{
    const Module *module = self->nest->root->scope->module;

    vec_each(imported, module->imports)
        if (module->backend || text_within((*imported)->name, "cupy cupynumeric cunumeric"))
            refuse(self->nest, HAS_ARRAY_FORM, self->statement,
                   "needs %s, and the file may run on a GPU runtime", needed);
}

Loop *swept_by(const Nest *nest, Linear form)
{
    Loop *found = NULL;

    for (int i = 0; i < form.count; i++) {
        Loop *loop = nest->variables.items[form.terms[i].variable].loop;
        if (loop && loop->is_vector && found)
            return NULL;
        found = loop && loop->is_vector ? loop : found;
    }
    return found;
}

Expr *position_at(Nest *nest, Linear form)
{
    Expr *position = expr_new(nest, E_POSITION, NULL);

    position->form = form;
    return position;
}

Expr *lower_on_trial(Lowering *self, const Node *node, Expr *(*lower)(Lowering *, const Node *))
{
    Nest *nest = self->nest, before = *nest;
    Lowering trial = *self;
    StatementList unused = {0};
    bool must_run[MAX_LOOPS];

    for (size_t i = 0; i < before.loops.count; i++)
        must_run[i] = nest->loops.items[i]->must_run;
    nest->refusal = (Refusal){0};
    trial.keeps_text = true;
    trial.out = &unused;
    trial.meanings = copy_meanings(self);
    Expr *value = lower(&trial, node);
    value = is_refused(nest) ? NULL : value;
    for (size_t i = 0; i < before.loops.count; i++)
        nest->loops.items[i]->must_run = must_run[i];
    nest->refusal = before.refusal;
    nest->speculates = before.speculates;
    nest->inequalities.count = before.inequalities.count;
    nest->allowances.count = before.allowances.count;
    nest->viewed.count = before.viewed.count;
    return value;
}

Layout loops_first(const Printer *printer, Axes axes)
{
    Layout layout = layout_within(printer->order, axes & LOOP_AXES);

    for (Axes axis = 1U << (MAX_AXES - 1); axis & INNER_AXES; axis >>= 1)
        if (axes & axis)
            layout.axes[layout.count++] = axis;
    return layout;
}

Layout in_pass_order(Axes axes)
{
    Layout layout = {0};

    for (int place = 0; place < MAX_AXES; place++) {
        Axes axis = 1U << (place < MAX_LOOPS ? place : MAX_AXES - 1 - (place - MAX_LOOPS));
        if (axes & axis)
            layout.axes[layout.count++] = axis;
    }
    return layout;
}
