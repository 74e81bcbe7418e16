/* Branches. One that all passes take alike stays an `if`; one on elements becomes selections. */
#include "recipes/loops/idioms/idiom.h"

Expr *select_between(Lowering *self, Expr *test, Expr *value, Expr *alternative)
{
    Nest *nest = self->nest;
    Expr *choice = expr_add(nest, expr_pair(nest, E_SELECT, OP_NONE, test, value), alternative);

    choice->is_boolean = value->is_boolean && alternative->is_boolean;
    if (!test->axes)
        choice->firm = value->firm & alternative->firm;
    else if (!inner_rank(test->axes) && inner_rank(value->axes) != inner_rank(alternative->axes))
        choice->firm &= LOOP_AXES;
    return choice;
}

Expr *blend(Lowering *self, Expr *value, Expr *old, bool is_neutral)
{
    for (const Branch *branch = self->branch; branch; branch = branch->outer) {
        Expr *sides[] = {old, value};
        value =
            select_between(self, branch->test, sides[branch->is_taken], sides[!branch->is_taken]);
        value->is_neutral = is_neutral;
        value->definition = is_neutral ? value->kids.items[branch->is_taken ? 1 : 2] : NULL;
    }
    return value;
}

static bool has_shared_part(const Expr *test)
{
    if (test->kind == E_TEMP && test->definition)
        return has_shared_part(test->definition);
    if (test->kind != E_LOGICAL && test->kind != E_NOT)
        return !varies(test);
    return has_shared_part(test->kids.items[0]) ||
           has_shared_part(test->kids.items[test->kids.count - 1]);
}

static void count_side(Lowering *self, const Path *side, int change)
{
    self->shared_tests += varies(side->test) ? 0 : change;
    if (!side->is_speculative)
        return;
    self->speculation += change;
    self->scalar_guards += has_shared_part(side->test) ? change : 0;
}

void enter_side(Lowering *self, Expr *test, bool is_taken, bool is_eager)
{
    Nest *nest = self->nest;
    Path *side = arena_one(self->arena, Path);

    *side =
        (Path){test, is_taken, varies(test) || (is_eager && settled(test) == MAYBE), nest->path};
    nest->path = side;
    nest->speculates |= side->is_speculative;
    count_side(self, side, 1);
}

void leave_side(Lowering *self)
{
    count_side(self, self->nest->path, -1);
    self->nest->path = self->nest->path->outer;
}

static bool depends_on_pass(Lowering *self, const Node *test)
{
    each_node(node, tree_of(test), test) {
        const Meaning *meaning = node->kind == N_NAME ? meaning_of(self, node->symbol) : NULL;
        if (meaning && (!meaning->value || varies(meaning->value) ||
                        (meaning->value->kind != E_TEMP && meaning->value->kind != E_INDEX)))
            return true;
        if (node->kind == N_CALL && (!callee_of(node)->api || (callee_of(node)->effects & DRAWS)))
            return true;
    }
    return false;
}

/* Each side starts from the same variables, and only one of them runs. */
static void keep_if(Lowering *self, Expr *test, NodeList taken, NodeList otherwise, bool ends_pass)
{
    StatementList *out = self->out;
    Statement *statement = emit(self, S_IF, NULL, test);
    MeaningList before = copy_meanings(self);

    self->kept_ifs++;
    self->out = &statement->body;
    const Path *outer = self->nest->path;
    Path *sides = arena_array(self->arena, Path, 2);
    sides[0] = sides[1] = (Path){test, .outer = outer};
    sides[0].is_taken = true;
    self->nest->path = &sides[0];
    lower_block(self, taken, false);
    MeaningList after = self->meanings;
    self->meanings = before;
    self->out = &statement->otherwise;
    self->nest->path = &sides[1];
    lower_block(self, otherwise, ends_pass);
    self->nest->path = outer;
    join_meanings(self, after);
    self->kept_ifs--;
    self->out = out;
}

/* The one thing that a statement assigns to on all its paths, if it does nothing else. */
static const Node *common_target(Lowering *self, const Node *statement)
{
    if (is_fold(self, statement) || is_scatter(self, statement))
        return NULL;
    if (statement->kind == N_EXPRESSION)
        return appended_to(statement);
    if (statement->kind != N_IF) {
        const Node *target = sole_target(statement);
        bool is_plain = target && !row_named(self, target) && !is_fill(statement->kids[0]);
        return is_plain ? target : NULL;
    }
    NodeList taken = statements_of(statement->kids[BODY]);
    NodeList otherwise = statements_of(statement->kids[ELSE]);
    if (taken.count != 1 || otherwise.count > 1 || !depends_on_pass(self, statement->kids[HEAD]))
        return NULL;
    const Node *target = common_target(self, taken.items[0]);
    if (otherwise.count
            ? !node_equal(tree_of(statement), target, common_target(self, otherwise.items[0]))
            : target && target->parent->kind == N_CALL)
        return NULL;
    return target;
}

/* What the target holds where no branch assigns to it. NULL for a variable with no value yet. */
static Expr *old_value(Lowering *self, const Node *target)
{
    if (target->kind != N_NAME)
        return lower_expression(self, target);
    const Meaning *meaning = meaning_of(self, target->symbol);
    return meaning ? meaning->value : NULL;
}

static Expr *common_value(Lowering *self, const Node *statement, const Node *target);

static Expr *either_value(Lowering *self, Expr *test, const Node *taken, const Node *otherwise,
                          const Node *target)
{
    if (settled(test) == YES || (settled(test) == NO && otherwise))
        return common_value(self, settled(test) == YES ? taken : otherwise, target);
    enter_side(self, test, true, false);
    Expr *value = common_value(self, taken, target);
    leave_side(self);
    enter_side(self, test, false, false);
    Expr *alternative = otherwise ? common_value(self, otherwise, target) : old_value(self, target);
    leave_side(self);
    /* Nothing can read the variable, but the test may raise. */
    if (!alternative && target->kind == N_NAME)
        snapshot(self, test, "mask")->temp->is_read = true;
    return alternative ? select_between(self, test, value, alternative) : value;
}

static Expr *common_value(Lowering *self, const Node *statement, const Node *target)
{
    if (statement->kind != N_IF) {
        Expr *value = assigned_value(self, statement);
        if (target->kind == N_NAME && statement->kind == N_UPDATE && inner_rank(value->axes))
            return unsupported(self, statement);
        return value;
    }
    NodeList otherwise = statements_of(statement->kids[ELSE]);
    return either_value(self, lower_test(self, statement->kids[HEAD]),
                        statement->kids[BODY]->kids[0], otherwise.count ? otherwise.items[0] : NULL,
                        target);
}

static void assign_choice(Lowering *self, const Node *target, Expr *value)
{
    Statement *statement = assign(self, target, value);

    if (statement)
        statement->is_update = false;
}

static void lower_under(Lowering *self, const Branch *branch, NodeList statements, bool ends_pass)
{
    self->branch = branch;
    enter_side(self, branch->test, branch->is_taken, false);
    lower_block(self, statements, ends_pass);
    leave_side(self);
    self->branch = branch->outer;
}

/* The place in `others`, from `first` on, of a statement with the same target; else their count. */
static size_t partner_of(Lowering *self, const Node *statement, NodeList others, size_t first)
{
    const Node *target = common_target(self, statement);

    while (
        first < others.count &&
        !(target && node_equal(tree_of(target), target, common_target(self, others.items[first]))))
        first++;
    return first;
}

/* No element takes both sides, so their statements may be interleaved, and those with one target
 * made one selection. */
static void lower_sides(Lowering *self, Expr *test, NodeList taken, NodeList otherwise,
                        bool ends_pass)
{
    Branch first = {test, true, taken, self->branch},
           second = {test, false, otherwise, self->branch};
    size_t done = 0;

    vec_each(statement, taken) {
        size_t partner =
            ends_pass ? otherwise.count : partner_of(self, *statement, otherwise, done);
        if (partner == otherwise.count) {
            lower_under(self, &first, (NodeList){.items = statement, .count = 1}, false);
            continue;
        }
        lower_under(self, &second,
                    (NodeList){.items = otherwise.items + done, .count = partner - done}, false);
        const Node *target = common_target(self, *statement);
        if (!target)
            return (void)unsupported(self, *statement);
        self->statement = *statement;
        assign_choice(self, target,
                      either_value(self, test, *statement, otherwise.items[partner], target));
        done = partner + 1;
    }
    if (done < otherwise.count)
        lower_under(self, &second,
                    (NodeList){.items = otherwise.items + done, .count = otherwise.count - done},
                    ends_pass);
}

static bool tests_a_position(Lowering *self, const Node *statement)
{
    each_node(node, tree_of(statement), statement) {
        const Meaning *meaning = node->kind == N_NAME ? meaning_of(self, node->symbol) : NULL;
        if (self->interiors.count && meaning && meaning->value && node->parent->kind == N_COMPARE &&
            (meaning->value->kind == E_INDEX || meaning->value->kind == E_POSITION))
            return true;
    }
    return false;
}

void lower_if(Lowering *self, const Node *node, NodeList taken, NodeList otherwise)
{
    bool ends_pass = taken.count < node->kids[BODY]->count;

    if (ends_pass ? !taken.count : !otherwise.count)
        narrow_loops(self, node, !ends_pass);
    /* Where peeling or narrowing may settle the tests, they are taken one at a time. */
    const Node *target = ends_pass || self->nest->is_narrowed || tests_a_position(self, node)
                             ? NULL
                             : common_target(self, node);
    if (target) {
        assign_choice(self, target, common_value(self, node, target));
        return;
    }
    bool is_shared = !self->helper_depth && !depends_on_pass(self, node->kids[HEAD]);
    Expr *test =
        is_shared ? lower_opaque(self, node->kids[HEAD], NULL) : lower_test(self, node->kids[HEAD]);
    if (settled(test) != MAYBE) {
        lower_block(self, settled(test) == YES ? taken : otherwise,
                    ends_pass && settled(test) == NO);
        return;
    }
    if (!varies(test)) {
        keep_if(self, test, taken, otherwise, ends_pass);
        return;
    }
    const Node *only =
        taken.count + otherwise.count == 1 ? (taken.count ? taken : otherwise).items[0] : NULL;
    if (!only || !sole_target(only) || needs_mask_twice(self, only) || is_scatter(self, only)) {
        test = snapshot(self, test, "mask");
        test->temp->is_read = true;
    }
    lower_sides(self, test, taken, otherwise, ends_pass);
}
