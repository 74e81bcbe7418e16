/* RR-alloc: make an array once, instead of on every pass.
 *
 *     for ...:                        force = np.zeros(n)
 *         force = np.zeros(n)    ->   for ...:
 *                                         force.fill(0)
 *
 * A copy goes into an array that is already there, or is left out if nothing needs it. A buffer
 * that becomes the state is swapped with it, and a Generator draws into the buffer.
 */
#include "recipes/common/allocation.h"
#include "recipes/common/buffers.h"
#include "recipes/common/conditions.h"
#include "recipes/common/invariants.h"
#include "recipes/recipes.h"
#include "rewrite/analysis/project.h"

/* What `source.copy()`, `np.copy(source)` or `np.array(source)` copies; else NULL. */
static const Node *copied_by(const Node *call)
{
    if ((!calls(call, NP_COPY) && !calls(call, NP_ARRAY)) || !call_keywords_among(call, ""))
        return NULL;
    NodeList arguments = callee_of(call)->arguments;
    return arguments.count == 1 && !is_computed(arguments.items[0]) &&
                   arguments.items[0]->kind != N_LIST && arguments.items[0]->kind != N_TUPLE &&
                   arguments.items[0]->kind != N_COMPREHENSION
               ? arguments.items[0]
               : NULL;
}

/* `u[1:-1] = f(copy)` may change the original, since the right side is complete by then. */
static bool is_read_before_the_store(const Node *read)
{
    const Node *statement = node_statement((Node *)read);

    if (statement->kind != N_ASSIGN && statement->kind != N_UPDATE)
        return false;
    const Node *value = statement->kids[0];
    return node_contains(value, read) && is_computed(value) &&
           !(effects_of(value) & (WRITES | REBINDS));
}

static bool is_in_string(const Node *node)
{
    for (; !node_is_statement(node); node = node->parent)
        if (node->kind == N_STRING)
            return true;
    return false;
}

static void read_original(Rewrite *rw, const Node *statement, const Node *source, const Node *read)
{
    const char *name = read->name;
    const Node *root = source;
    StepList steps = steps_between(step_of(statement), step_of(read));

    while (root->kind == N_ATTRIBUTE)
        root = root->kids[0];
    require_none(rw, use_of(read) == USE_READS ? NULL : read, "changes or keeps it",
                 "the copy `%s` is only read", name);
    require_none(rw, bindings_of(read).count == 1 ? NULL : read, "may read another",
                 "`%s` is always this copy", name);
    require(rw, scope_lookup(read->scope, root->name) == root->symbol && !is_in_string(read),
            "`%s` can stand in for `%s`", brief_text(source), name);
    if (!is_read_before_the_store(read))
        vec_push(arena_of(read), &steps, step_of(read));
    require_unchanged(rw, steps, source, text_format(arena_of(read), "while `%s` is in use", name));
    replace(rw, read, "%s", text_of(source));
}

static void drop_copy(RecipeContext *context, const Node *statement, const Node *source)
{
    const Node *name = statement->kids[1];
    Symbol *symbol = name->symbol;
    Rewrite *rw = propose(context, statement, "read `%s` itself, instead of its copy `%s`",
                          brief_text(source), name->name);
    NodeList reads = reads_of(name);
    const Node *loop = node_loop(statement);

    vec_each(read, reads)
        loop = loop && node_contains(loop, *read) ? loop : NULL;
    allow_loop_guard(rw, loop);
    claim(rw, frame_of(statement));
    mark(rw, IS_LONG_SHOT);
    require_array(rw, statement, ON_ENTRY(source), FACT_GATE);
    require_row_order(rw, statement, ON_ENTRY(source));
    require(rw, !local_symbol(source) || is_bound_before(step_of(statement), source->symbol),
            "`%s` has a value", brief_text(source));
    if (!require(rw, !symbol->captured && !frame_of(name)->dynamic && !is_read_by_others(symbol),
                 "no other code reads `%s`", name->name))
        return;
    for (size_t i = 0; i < reads.count && !is_refuted(rw); i++)
        read_original(rw, statement, source, reads.items[i]);
    mark_dead(rw, symbol);
    delete_statement(rw, statement);
}

static void avoid_copy(RecipeContext *context, const Node *statement, const Node *source)
{
    const Node *name = statement->kids[1];
    HoistList hoists = hoists_of(statement);

    if (mentions_symbol(source, name->symbol) || value_is_array(value_of(source)) == NO)
        return;
    if (is_reference(source))
        drop_copy(context, statement, source);
    if (hoists.count && is_bound_before(step_of(statement), name->symbol)) {
        Rewrite *rw =
            propose(context, statement, "copy into the array that `%s` already has", name->name);
        require_array(rw, statement, IN_PLACE(source), FACT_GATE);
        reuse_buffer(rw, statement);
        replace(rw, statement, "%s[...] = %s", name->name, text_as(source, BINDS_ARGUMENT));
    }
    vec_each(hoist, hoists) {
        Rewrite *rw =
            propose(context, statement, "make `%s` once, %s", name->name, hoist_phrase(*hoist));
        require_array(rw, statement, IN_PLACE(source), FACT_GATE);
        keep_buffer(rw, *hoist);
        require_steady_copy(rw, hoist->loop, statement->kids[0], source);
        insert_above(rw, hoist->loop, "%s", text_of(statement));
        replace(rw, statement, "%s[...] = %s", name->name, text_as(source, BINDS_ARGUMENT));
    }
}

static bool is_whole_array(const Node *target, const Symbol *symbol)
{
    if (!node_is(target, N_SUBSCRIPT) || target->kids[0]->symbol != symbol)
        return false;
    each_child(index, target, 1)
        if (index->kind != N_ELLIPSIS && (index->kind != N_SLICE || index->last_id != index->id))
            return false;
    return true;
}

/* A later cell, or whoever imports the file, may read what a failed pass has left. */
static bool is_looked_at_after_error(const Node *statement)
{
    const Node *name = statement->kids[1];

    return is_named_after_error(statement, name) &&
           (name->scope->module->has_cells || is_read_by_others(name->symbol) ||
            handler_around(statement));
}

/* Whether the next thing that is done with the array is to overwrite all of it. */
static bool is_overwritten(const Node *statement)
{
    const Symbol *symbol = statement->kids[1]->symbol;

    for (const Node *next = node_sibling(statement, 1); next; next = node_sibling(next, 1)) {
        if (mentions_symbol(next, symbol))
            return is_whole_array(assignment_target(next), symbol) &&
                   !mentions_symbol(next->kids[0], symbol) && !symbol->captured &&
                   !handler_around(next) && !is_looked_at_after_error(statement);
        if (jump_in(next, node_loop(statement)))
            break;
    }
    return false;
}

static bool is_ever_written(Hoist hoist)
{
    StepList steps = steps_of_loop(hoist.loop);

    vec_each(step, steps)
        if ((*step)->owner != hoist.statement && may_write(*step, hoist.statement->kids[1]))
            return true;
    return hoist.handover != NULL;
}

static Truth test_new_array(const OperandValues *self)
{
    return value_is(self->values[0], K_ARRAY);
}

/* A number does not reset text or objects. np.full forces any number into integers, and `fill` does
 * not. */
static Truth test_numbers(const OperandValues *self)
{
    const Node *fill = self->data;
    Value number = self->values[self->count - 1];
    bool is_whole = !fill || (number.kinds == K_INT && dim_is_constant(number.number)) ||
                    surely(number, K_BOOL);
    Dtypes inexact = DT_COMPLEX | (number.dtypes & (DT_COMPLEX | DT_WEAK_COMPLEX) ? 0 : DT_FLOAT);
    bool is_own = dtype_is_single(self->values[0].dtypes) &&
                  self->values[0].dtypes == dtype_strong(number.dtypes);

    return truth_and(fill ? value_is(number, K_SCALAR) : YES,
                     value_has_dtype(self->values[0], is_whole || is_own ? DT_NUMERIC : inexact));
}

static void refill(Rewrite *rw, const Node *statement, const Node *fill)
{
    const Node *call = statement->kids[0];
    const char *name = statement->kids[1]->name;

    require_fact(rw,
                 (Predicate){statement, OPERANDS(IN_PLACE(call), IN_PLACE(fill ? fill : call)),
                             .test = test_numbers, .data = fill},
                 "`%s` holds numbers like its fill", name);
    if (fill)
        replace(rw, statement, "%s.fill(%s)", name, text_as(fill, BINDS_ARGUMENT));
    else
        replace(rw, statement, "%s.fill(%d)", name, !calls_any_that(call, FN_BLANK));
}

static bool needs_refill(Hoist hoist, const Node *fill)
{
    const Node *call = hoist.statement->kids[0];

    if (fill && !surely(value_of(fill), K_SCALAR))
        return true;
    return !calls(call, NP_EMPTY) && !calls(call, NP_EMPTY_LIKE) &&
           !is_overwritten(hoist.statement) && is_ever_written(hoist);
}

static void hoist_allocation(RecipeContext *context, Hoist hoist)
{
    const Node *statement = hoist.statement, *call = statement->kids[0];
    const Api *api = api_of(call);
    bool like = api->result == AS_LIKE;
    const Node *first = api_argument(call, 0, like ? "a" : "shape");
    const Node *fill = named_argument(call, "fill_value");

    if (!first || (!fill && api_place(api, "fill_value") != NO_SUCH_PARAMETER) ||
        !call_keywords_among(call,
                             like ? "a fill_value dtype order" : "shape fill_value dtype order"))
        return;
    Rewrite *rw = propose(context, statement, "make `%s` once, %s", statement->kids[1]->name,
                          hoist_phrase(hoist));
    require_fact(
        rw,
        (Predicate){statement, OPERANDS(IN_PLACE(call)), .test = test_new_array, .role = FACT_GATE},
        "`%s` is a plain array", statement->kids[1]->name);
    keep_buffer(rw, hoist);
    each_child(argument, call, 1) {
        const Node *value = argument->kind == N_KEYWORD ? argument->kids[0] : argument;
        if (like && value == first)
            require_steady_copy(rw, hoist.loop, call, value);
        else
            require_steady(rw, hoist.loop, value);
    }
    if (is_refuted(rw))
        return;
    require_safe_allocation(rw, hoist.loop, call, like ? NULL : first);
    const char *moved = moved_text(statement, column_of(tree_of(call), hoist.loop->span.start));
    if (needs_refill(hoist, fill)) {
        insert_above(rw, hoist.loop, "%s", moved);
        refill(rw, statement, fill);
    } else {
        insert_above(rw, hoist.loop, "%s%s", moved, trailing_comment(statement));
        delete_statement(rw, statement);
    }
}

static Truth test_generator(const OperandValues *self)
{
    return value_is(self->values[0], K_GENERATOR);
}

/* Only `out=` saves the array: `buffer[:] = rng.random(n)` makes one all the same. */
static bool require_draw_with_out(Rewrite *rw, RecipeContext *context, const Node *call)
{
    const Callee *callee = callee_of(call);
    const Node *statement = node_statement((Node *)call);
    Target target = context->options->target;
    const char *name = text_format(context->arena, "Generator.%s", callee->name);

    allow_loop_guard(rw, node_loop(statement));
    require_array(rw, statement, IN_PLACE(call), FACT_GATE);
    if (!callee->receiver || api_place(callee->api, "out") == NO_SUCH_PARAMETER)
        return require_none(rw, call,
                            "makes a draw that always allocates: only a Generator's random, "
                            "standard_normal and standard_exponential can reuse an array",
                            "the draw takes `out=`");
    require_fact(
        rw, (Predicate){statement, OPERANDS(IN_PLACE(callee->receiver)), .test = test_generator},
        "`%s` is a NumPy Generator", brief_text(callee->receiver));
    return require(rw, target_takes_out(target, name), "%s has `%s` with `out=`",
                   runtime_name(target), name);
}

/* Makes the buffer before the loop, and gives the call that fills it. */
static const char *draw_into(Rewrite *rw, Hoist hoist, const Node *call, const char *buffer)
{
    const Node *size = named_argument(call, "size"), *dtype = named_argument(call, "dtype");
    const char *typed = dtype ? text_format(arena_of(call), "dtype=%s", text_of(dtype)) : "";

    require(rw, call_keywords_among(call, "size dtype") && callee_of(call)->arguments.count <= 3,
            "the draw has only a size and a dtype");
    require_steady(rw, hoist.loop, size);
    if (dtype)
        require_steady(rw, hoist.loop, dtype);
    require(rw, is_always_evaluated(call), "the statement always makes the draw");
    require_safe_allocation(rw, hoist.loop, call, size);
    insert_above(rw, hoist.loop, "%s = %s(%s%s%s)", buffer, numpy_name(rw, hoist.loop, "empty"),
                 text_as(size, BINDS_ARGUMENT), dtype ? ", " : "", typed);
    return text_format(arena_of(call), "%s(%s%sout=%s)", text_of(call->kids[0]), typed,
                       dtype ? ", " : "", buffer);
}

static void reuse_draw(RecipeContext *context, const Node *statement, const Node *call)
{
    HoistList hoists = statement->kids[0] == call ? hoists_of(statement) : (HoistList){0};

    vec_each(hoist, hoists) {
        const char *name = statement->kids[1]->name;
        Rewrite *rw =
            propose(context, call, "draw into `%s`, made once %s", name, hoist_phrase(*hoist));
        if (!require_draw_with_out(rw, context, call))
            return;
        keep_buffer(rw, *hoist);
        replace(rw, statement, "%s", draw_into(rw, *hoist, call, name));
    }
    if (hoists.count)
        return;
    Rewrite *rw =
        propose(context, call, "draw `%s` into an array that is made once", brief_text(call));
    if (!require_draw_with_out(rw, context, call))
        return;
    require_none(rw, use_of(call) == USE_READS ? NULL : call, "changes or keeps it",
                 "the draw is only read");
    const char *name = fresh_name(rw, call, "noise");
    replace(rw, call, "%s",
            draw_into(rw, (Hoist){statement, node_loop(statement), NULL}, call, name));
}

static void visit_draws(RecipeContext *context, const Node *statement)
{
    const Node *value = statement->kids[0];

    each_node(node, tree_of(value), value) {
        const Callee *callee =
            node->kind == N_CALL && node->scope == statement->scope ? callee_of(node) : NULL;
        if (callee && callee->api && callee->api->result == AS_DRAW && !callee->out &&
            named_argument(node, "size"))
            reuse_draw(context, statement, node);
    }
}

static void visit(RecipeContext *context, Node *statement)
{
    const Node *target = assignment_target(statement);

    if ((target || statement->kind == N_UPDATE) && node_loop(statement))
        visit_draws(context, statement);
    if (!local_symbol(target) || statement->kids[0]->kind != N_CALL)
        return;
    const Node *call = statement->kids[0], *source = copied_by(call);
    if (source && is_hot(statement)) {
        avoid_copy(context, statement, source);
    } else if (api_of(call)->result == AS_FILLED || api_of(call)->result == AS_LIKE) {
        HoistList hoists = hoists_of(statement);
        vec_each(hoist, hoists)
            hoist_allocation(context, *hoist);
    }
}

const Recipe RR_ALLOC = {
    {.name = "RR-alloc",
     .rules = "R201",
     .title = "Allocate arrays outside of loops",
     .why = "An array that is made on every pass costs an allocation each time, and raises the "
            "peak of memory.",
     .before = "import numpy as np\n"
               "x = np.linspace(0.0, 1.0, 100)\n"
               "for step in range(50):\n"
               "    force = np.zeros(100)\n"
               "    force[1:] -= x[:-1]\n"
               "    x += 0.001 * force\n"
               "print(x.sum())\n",
     .after = "import numpy as np\n"
              "x = np.linspace(0.0, 1.0, 100)\n"
              "force = np.zeros(100)\n"
              "for step in range(50):\n"
              "    force.fill(0)\n"
              "    force[1:] -= x[:-1]\n"
              "    x += 0.001 * force\n"
              "print(x.sum())\n",
     .needs = "Shape, dtype and memory layout are the same on every pass.\n"
              "Nothing keeps the array or a view of it.\n"
              "Making it cannot fail, or is the first thing that the loop does.\n"
              "A random draw is one that takes `out=` on the target.\n"},
    visit};
