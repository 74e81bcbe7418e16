/* A search for the best pass, which keeps more of it than its score. The first of equals wins, and
 * a NaN never does.
 *
 *     for i in range(n):                  better = score > best
 *         if score[i] > best:       ->    if np.any(better):
 *             best = score[i]                 winner = np.argmax(np.where(better, score, best))
 *             place = x[i]                    best = score[winner]
 *                                             place = x[winner]
 */
#include "recipes/common/conditions.h"
#include "recipes/loops/idioms/idiom.h"

static Type winner_type(const Expr *self, const Type *operands)
{
    Type type = type_single(DT_INT64, DT_INT64);

    (void)self;
    /* Two scores that differed must not have been rounded to one. */
    vec_each(pair, operands[0])
        type.is_wrong |= !(pair->now & WIDE) ||
                         ((pair->was & (DT_INT64 | DT_UINT64)) && pair->now != pair->was) ||
                         (pair->was == DT_WEAK_INT && !(operands[0].size <= 0x1p53));
    type.is_vague = operands[0].is_vague;
    return type;
}

static PrintedExpression print_winner(Printer *printer, const Expr *self, Layout wanted)
{
    (void)wanted;
    return print_numpy(printer, api_name(self->row->id),
                       all_kids(printer, self, in_pass_order(self->over)));
}

/* The operands are a value for each pass, and the winner. */
static Type pick_type(const Expr *self, const Type *operands)
{
    Type type = operands[0];

    vec_each(pair, type)
        type.is_wrong |=
            dtype_strong(pair->was) != pair->now || self->to_python != ((pair->was & WEAK) != 0);
    type.is_wrong |= type.may_be_complex;
    return type;
}

static PrintedExpression print_pick(Printer *printer, const Expr *self, Layout wanted)
{
    const char *all = kid_text(printer, self, 0, in_pass_order(self->over), BINDS_ATOM);
    const char *form = self->to_python              ? "%s.item(%s)"
                       : axis_count(self->over) > 1 ? "%s.ravel()[%s]"
                                                    : "%s[%s]";
    const char *winner = kid_text(printer, self, 1, wanted, BINDS_ARGUMENT);

    if (self->to_python && printer->nest->target != TARGET_NUMPY)
        form = "%s.ravel()[%s].item()";
    return atom(text_format(printer->arena, form, all, winner));
}

/* Whether only this statement has to do with the variable, which the test may read as `old`. */
static bool is_result(const Lowering *self, const Node *name, const Node *old)
{
    const Node *root = self->nest->root;

    if (!local_symbol(name) || is_named_after_error(root, name))
        return false;
    NodeList mentions = nodes_within(name->symbol->mentions, root);
    vec_each(mention, mentions)
        if (*mention != name && *mention != old)
            return false;
    return true;
}

/* Which side of the test is the best so far, or -1. */
static int match_search(const Lowering *self, const Node *statement)
{
    const Node *test = statement->kids[HEAD], *body = statement->kids[BODY];
    int side = -1;

    if (statement->kids[ELSE] || body->count < 2 || test->kind != N_COMPARE || test->count != 2 ||
        (test->op != OP_LESS && test->op != OP_GREATER))
        return -1;
    each_child(line, body, 0)
        for (int i = 0; i < 2 && assignment_target(line); i++)
            if (node_equal(tree_of(test), line->kids[1], test->kids[i]) &&
                node_equal(tree_of(test), line->kids[0], test->kids[!i]))
                side = i;
    each_child(line, body, 0)
        if (side < 0 || !is_result(self, assignment_target(line), test->kids[side]))
            return -1;
    return side;
}

bool lower_search(Lowering *self, const Node *statement)
{
    static const Idiom WINNER = {winner_type, .print = print_winner},
                       PICK = {pick_type, .print = print_pick};
    Nest *nest = self->nest;
    int side = statement->kind == N_IF && runs_in_order(self) ? match_search(self, statement) : -1;

    if (side < 0)
        return false;
    const Node *test = statement->kids[HEAD];
    Axes around = axes_around(self->loop);
    bool is_max = (test->op == OP_GREATER) == (side == 1);
    self->is_out_of_order = true;
    Expr *old = whole_input(self, test->kids[side], 0);
    Expr *score =
        name_value(self, repeated(self, lower_scalar(self, test->kids[!side]), around), "score");
    Expr *better = expr_pair(nest, E_COMPARE, is_max ? OP_GREATER : OP_LESS, score, old);
    self->is_out_of_order = false;
    if (self->branch)
        better = expr_pair(nest, E_LOGICAL, OP_AND, branches_taken(self), better);
    if (old->axes)
        unsupported(self, statement);
    better = snapshot(self, better, "better");
    StatementList *out = self->out;
    self->out = &emit(self, S_IF, NULL, reduce(self, NP_ANY, better, around))->body;
    Expr *winner =
        expr_add(nest, idiom_new(self, &WINNER), select_between(self, better, score, old));
    winner->row = api_row(is_max ? NP_ARGMAX : NP_ARGMIN);
    winner->over = around;
    winner->axes = winner->firm = 0;
    winner = snapshot(self, winner, "winner");
    enter_side(self, better, true, false);
    self->may_overreach = true;
    each_child(line, statement->kids[BODY], 0) {
        self->statement = line;
        bool is_score = line->kids[1]->symbol == test->kids[side]->symbol;
        Expr *value = is_score ? score : repeated(self, lower_scalar(self, line->kids[0]), around);
        Expr *pick = expr_add(nest, expr_add(nest, idiom_new(self, &PICK), value), winner);
        pick->over = around;
        pick->axes = pick->firm = 0;
        pick->to_python = !comes_from_arrays(value);
        set_variable(self, line->kids[1], pick)->target->temp->is_read = true;
        vec_push(self->arena, &nest->results, line->kids[1]->symbol);
    }
    self->may_overreach = false;
    leave_side(self);
    self->out = out;
    return true;
}
