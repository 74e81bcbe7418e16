/* Takes stock of a lowered nest: what it reads and writes, which of its variables are still needed,
 * and which values would outgrow the arrays that they come from. */
#include "recipes/loops/idioms/idiom.h"

typedef enum {
    AS_VALUE,
    AS_POSITION, /* within a subscript or bound that is written anew from its affine form */
    AS_IT_IS,    /* within code that stays */
} Role;

typedef struct {
    Nest *nest;
    const Statement *statement;
    bool in_index;
    int position;
} Walk;

static void walk(Walk *self, Expr *value, Role role);

static void walk_index(Walk *self, Expr *index, Role role)
{
    bool was_in_index = self->in_index;

    if (!index)
        return;
    self->in_index |= role == AS_POSITION;
    walk(self, index, role);
    self->in_index = was_in_index;
}

static void touch(Walk *self, Expr *access, Role role, bool writes)
{
    Input *input = access->input;

    input->is_mentioned = true;
    input->is_used |= role == AS_VALUE || (role == AS_POSITION && input->rank);
    input->is_written |= writes;
    input->is_index |= self->in_index;
    vec_push(self->nest->arena, &self->nest->touches, (Touch){access, self->statement, writes});
    vec_each(subscript, access->subscripts) {
        if (role == AS_IT_IS && self->statement->kind == S_KEPT && !subscript->is_affine)
            continue;
        if (subscript->is_affine)
            walk_index(self, subscript->index, AS_POSITION);
        if (subscript->kind != SUB_SWEEP && self->statement->kind != S_KEPT)
            walk_index(self, subscript->index, role);
        for (size_t i = 0; i < COUNT_OF(subscript->limits); i++)
            walk_index(self, subscript->limits[i], subscript->is_window ? AS_POSITION : role);
    }
}

static void walk(Walk *self, Expr *value, Role role)
{
    if (value->kind == E_ACCESS)
        touch(self, value, role, false);
    else if (value->kind == E_INDEX && role != AS_POSITION)
        value->loop->index_is_value = true;
    else if (value->kind == E_TEMP && role != AS_POSITION)
        value->temp->is_read = true;
    else if (value->kind == E_TEMP && value->definition)
        walk(self, value->definition, role);
    if (value->kind == E_HELPER)
        walk(self, value->definition, role);
    if (value->kind == E_POSITION && value->kids.count) {
        Input *array = value->kids.items[0]->input;
        array->is_mentioned = array->is_used = true;
        return;
    }
    vec_each(kid, value->kids)
        walk(self, *kid, value->kind == E_OPAQUE ? AS_IT_IS : role);
}

static void walk_bounds(Walk *self, const Loop *loop)
{
    vec_each(bound, loop->bounds) {
        /* An array to iterate over is read by whatever uses its elements. */
        if ((*bound)->kind == E_ACCESS && varies(*bound))
            (*bound)->input->is_mentioned = (*bound)->input->is_used = true;
        else
            walk_index(self, *bound, AS_POSITION);
        if (!loop->is_vector)
            walk_index(self, *bound, AS_VALUE);
    }
}

static void walk_statement(Statement *statement, void *data)
{
    Walk *self = data;

    if (statement->kind == S_SET && !statement->target->temp->is_read)
        return;
    self->statement = statement;
    statement->position = self->position++;
    if (statement->kind == S_LOOP)
        walk_bounds(self, statement->loop);
    else
        walk(self, statement->value, AS_VALUE);
    if (statement->mask)
        walk(self, statement->mask, AS_VALUE);
    vec_each(store, statement->stores)
        touch(self, *store, AS_IT_IS, true);
    if (statement->kind != S_STORE)
        return;
    if (statement->target->kind == E_ACCESS)
        touch(self, statement->target, AS_VALUE, true);
    else
        walk(self, statement->target, AS_VALUE);
}

static size_t count_read(const Nest *self)
{
    size_t count = 0;

    vec_each(temp, self->temps)
        count += (*temp)->is_read;
    return count;
}

/* A variable that only served as a subscript is not needed, nor what only it needed. */
static void collect_touches(Nest *self)
{
    for (size_t known = SIZE_MAX; known != count_read(self);) {
        Walk whole = {.nest = self};
        known = count_read(self);
        self->touches.count = 0;
        each_statement(self->statements, walk_statement, &whole);
        each_statement(self->kept, walk_statement, &whole);
    }
}

/* A test that has become a bound is gone from the statements, but what it read is still read. */
static void mention_numbers(Nest *self)
{
    vec_each(variable, self->variables)
        vec_each(input, self->inputs)
            if (variable->node && !(*input)->rank && !(*input)->is_mentioned)
                each_node(node, tree_of(self->root), variable->node)
                    if (node_equal(tree_of(node), node, (*input)->node))
                        (*input)->is_mentioned = (*input)->is_index = true;
}

typedef bool ViewTest(const Expr *viewed, const Expr *other);

/* Whether the test holds of anything that the value may be, or be a view of. */
static bool may_view(const Expr *value, ViewTest *test, const Expr *other)
{
    if (value->kind == E_HELPER)
        return may_view(value->definition, test, other);
    if (value->kind == E_SELECT && !value->kids.items[0]->axes && !value->name)
        return may_view(value->kids.items[1], test, other) ||
               may_view(value->kids.items[2], test, other);
    if (value->kind == E_IDIOM && (value->idiom->is_view || !value->idiom->print))
        return may_view(value->kids.items[value->idiom->is_view ? 0 : value->kids.count - 1], test,
                        other);
    if (value->kind == E_CALL && value->function == F_PART)
        return may_view(value->kids.items[0], test, other);
    return test(value, other);
}

static bool is_same_array(const Expr *viewed, const Expr *target)
{
    if (viewed->kind != target->kind)
        return false;
    if (viewed->kind == E_PART)
        return viewed->kids.items[0]->temp == target->kids.items[0]->temp;
    return viewed->kind == E_ACCESS && viewed->input == target->input && viewed->axes;
}

static bool is_same_variable(const Expr *viewed, const Expr *variable)
{
    return viewed->kind == E_TEMP && viewed->temp == variable->temp;
}

static bool steps_alike(const Subscript *a, const Subscript *b)
{
    if (a->kind != b->kind)
        return false;
    if (a->kind == SUB_SWEEP && a->loop != b->loop && (a->loop->named_step || b->loop->named_step))
        return false;
    if (a->kind == SUB_SWEEP)
        return linear_factor(a->form, a->loop->variable) * a->loop->step ==
               linear_factor(b->form, b->loop->variable) * b->loop->step;
    return a->kind != SUB_SLICE || (!a->limits[2] && !b->limits[2]);
}

/* NumPy copies between overlapping 1-D views in place, which is right only for equal strides.
 * Before 2.0.1 it did so for an array of indices too. */
static bool may_overtake(const Expr *viewed, const Expr *target)
{
    if (viewed->kind != E_ACCESS || !is_same_array(viewed, target) || is_gathered(viewed) ||
        axis_count(target->axes) != 1)
        return false;
    bool are_alike = viewed->subscripts.count == target->subscripts.count;
    for (size_t i = 0; are_alike && i < viewed->subscripts.count; i++)
        are_alike = steps_alike(&viewed->subscripts.items[i], &target->subscripts.items[i]);
    return !are_alike;
}

typedef struct {
    Statement *set;
    bool is_stale;
    bool is_handed_on; /* another variable may be the same view, and outlast this one */
} View;

static void follow_view(Statement *statement, void *data)
{
    View *self = data;
    Statement *set = self->set;
    const Temp *temp = set->target->temp;
    bool repeats = false, is_store = statement->kind == S_STORE;

    if (statement->position <= set->position)
        return;
    for (const Loop *loop = statement->loop; loop; loop = loop->parent)
        repeats |= !loop->is_vector;
    bool takes_view =
        statement->kind <= S_STORE && may_view(statement->value, is_same_variable, set->target);
    self->is_handed_on |= takes_view && !is_store;
    if (self->is_stale &&
        (reads_temp(statement->value, temp) || reads_temp(statement->mask, temp) ||
         (is_store && reads_temp(statement->target, temp))))
        set->needs_copy = true;
    if (is_store && may_view(set->value, is_same_array, statement->target)) {
        self->is_stale = true;
        set->needs_copy |= repeats || self->is_handed_on ||
                           (takes_view && may_view(set->value, may_overtake, statement->target));
    }
}

/* `t = a[i]` was a copy of one element, but `t = a[:]` is a view. */
static void decide_copy(Statement *statement, void *data)
{
    Nest *self = data;
    View view = {statement, false, false};

    if (statement->kind == S_STORE && !statement->is_update)
        statement->needs_copy = may_view(statement->value, may_overtake, statement->target);
    else if (statement->kind == S_SET && statement->target->temp->is_read)
        each_statement(self->statements, follow_view, &view);
    if (statement->needs_copy &&
        (statement->is_hidden || statement->value->firm != statement->value->axes))
        refuse(self, HAS_ARRAY_FORM, statement->source, "may or may not make a view");
}

static bool is_covered_by_input(const Nest *self, Axes axes)
{
    vec_each(known, self->touches) {
        const Expr *access = known->access;
        /* What a scatter adds to may be far smaller than what it adds. */
        bool is_scattered =
            access->input->is_written && is_gathered(access) && axis_count(axes & LOOP_AXES) > 1;
        if (!(axes & ~access->axes) && axis_count(access->axes) <= access->input->rank &&
            !is_scattered)
            return true;
    }
    return false;
}

/* Axes do not tell one window from another, so each that it may come from is bounded. */
static bool is_covered(Nest *self, Axes axes)
{
    bool is_allowed = false;

    if (is_covered_by_input(self, axes))
        return true;
    vec_each(allowance, self->allowances)
        if (!(axes & ~allowance->axes)) {
            if (!allowance->is_free)
                vec_push(self->arena, &self->tables, allowance->lengths);
            is_allowed = allowance->is_free = true;
        }
    return is_allowed;
}

/* A row that all passes share meets a number of each, as in `y - x[i]`. No allowance has its
 * length. */
static bool spreads_a_row(const Expr *value)
{
    bool has_row = false;

    vec_each(kid, value->kids) {
        if (varies(*kid) && inner_rank((*kid)->axes))
            return false;
        has_row |= inner_rank((*kid)->axes) > 0;
    }
    return has_row && inner_rank(value->axes) && !value->idiom;
}

/* The rest make a copy of their operand. */
static bool reads_in_place(const Api *reduction)
{
    return reduction->id == NP_SUM || reduction->id == NP_MEAN || reduction->id == NP_MAX ||
           reduction->id == NP_MIN;
}

static void find_oversized(Nest *self, const Statement *statement, Expr *value, bool is_collected)
{
    if (is_windows(value))
        return;
    if (value->kind == E_REDUCE && is_windows(value->kids.items[0]) && !reads_in_place(value->row))
        is_covered(self, value->kids.items[0]->axes);
    if (value->kind == E_HELPER)
        find_oversized(self, statement, value->definition, is_collected);
    vec_each(kid, value->kids)
        find_oversized(self, statement, *kid, is_collected && (*kid)->axes == value->axes);
    /* A stack is as large as its items together. */
    if (!varies(value) || value->kind == E_STACK ||
        (spreads_a_row(value) && !is_collected ? is_covered_by_input(self, value->axes)
                                               : is_covered(self, value->axes)))
        return;
    if (fits_in_blocks(self, statement, value))
        return;
    Axes loops = value->axes & LOOP_AXES;
    self->survey->has_tables |= axis_count(value->axes) > 1;
    if (axis_count(loops) > 1 && !is_covered(self, loops))
        refuse(self, STAYS_SMALL, statement->source,
               "would make a table with an axis for each loop");
    else if (inner_rank(value->axes) && (statement->folds & loops))
        refuse(self, STAYS_SMALL, statement->source,
               "already does an array's worth of work on each pass");
    else if (inner_rank(value->axes) || !is_covered(self, loops))
        vec_push(self->arena, &self->oversized, value);
}

static void check_size(Statement *statement, void *data)
{
    if (statement->kind == S_STORE || statement->kind == S_COLLECT ||
        (statement->kind == S_SET && statement->target->temp->is_read))
        find_oversized(data, statement, statement->value, statement->kind == S_COLLECT);
}

static bool is_shared_total(const Touch *total, const Touch *other)
{
    const Node *mine = total->access->input->node, *theirs = other->access->input->node;

    if (total->access->input != other->access->input)
        return mine->kind == N_ATTRIBUTE && theirs->kind == N_ATTRIBUTE &&
               text_equal(mine->name, theirs->name);
    if (other->statement->kind != S_STORE ||
        other->statement->target->input != total->access->input)
        return true;
    const Expr *value = other->statement->value, *first = total->statement->value;
    if (value->kind != first->kind || (value->op == OP_MULTIPLY) != (first->op == OP_MULTIPLY) ||
        (value->kind == E_EXTREME && value->op != first->op))
        return true;
    return !other->writes && other->access != other->statement->total;
}

/* What stays behind may make a list or dict grow, where an array keeps its length. */
static bool is_measured(const Nest *self, const Input *container)
{
    vec_each(input, self->inputs)
        each_node(node, tree_of(self->root), (*input)->node)
            if (*input != container && node_equal(tree_of(node), node, container->node))
                return true;
    return false;
}

/* A running sum no longer reads the previous element, so nothing else may change that. */
static bool disturbs_sums(const Touch *sums, const Touch *other)
{
    const Expr *value = sums->statement->value;

    return other->writes && other->statement != sums->statement &&
           other->access->input == sums->access->input &&
           (is_running_sum(value) || value->kind == E_SCAN);
}

static void check_inputs(Nest *self)
{
    bool stores = false;

    vec_each(total, self->touches) {
        const Input *input = total->access->input;
        stores |= total->writes && total->statement->kind != S_KEPT;
        if (!total->writes)
            continue;
        if (frame_of(input->node) != frame_of(self->root))
            refuse(self, HAS_ARRAY_FORM, total->statement->source, "changes a helper's `%s`",
                   brief_text(input->node));
        if (input->is_index || (!input->is_used && is_measured(self, input)))
            refuse(self, INDEPENDENT, total->statement->source,
                   "changes `%s`, which a bound or subscript reads", brief_text(input->node));
        vec_each(other, self->touches)
            if (total->statement->rebinds ? is_shared_total(total, other)
                                          : disturbs_sums(total, other))
                refuse(self, INDEPENDENT, other->statement->source,
                       "reads the `%s` of earlier passes", brief_text(input->node));
    }
    /* The block of draws is made before any store. */
    vec_each(read, self->touches)
        if (self->draws && read->statement->value == self->drawn && read->access->input->is_written)
            refuse(self, INDEPENDENT, read->access->source, "draws from what an earlier pass set");
    vec_each(input, self->inputs)
        if ((*input)->is_written && is_line_of_reals((*input)->node))
            refuse(self, HAS_ARRAY_FORM, (*input)->node, "stores into what the header computes");
    vec_each(access, self->viewed)
        if ((*access)->input->is_written)
            refuse(self, INDEPENDENT, (*access)->source, "views `%s`, which the loop changes",
                   brief_text((*access)->input->node));
    if (!stores && !self->running.count && !self->collectors.count && !self->results.count)
        refuse(self, HAS_ARRAY_FORM, self->root, "starts a loop that stores nothing");
}

void collect_accesses(Nest *self)
{
    vec_each(temp, self->running)
        (*temp)->is_read = true;
    collect_touches(self);
    mention_numbers(self);
    check_inputs(self);
    each_statement(self->statements, decide_copy, self);
    each_statement(self->statements, check_size, self);
}
