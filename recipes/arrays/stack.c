/* RR-stack: collect the pieces and join them once, instead of copying all so far on every pass.
 *
 *                                            table_parts = [table]
 *     for ...:                         ->    for ...:
 *         table = np.vstack([table, row])        table_parts.append(row)
 *                                            table = np.vstack(table_parts)
 *
 * Nothing is preallocated: the join is still NumPy's and still starts from the seed, so it decides
 * the dtype and shape. common/joins.c has the conditions under which one join does what many did.
 */
#include "recipes/common/conditions.h"
#include "recipes/common/guards.h"
#include "recipes/common/joins.h"
#include "recipes/recipes.h"

enum { MAX_GUARDED_LINES = 10 };

static bool match_growth(const Node *statement, Growth *out)
{
    const Node *name = assignment_target(statement), *call = name ? statement->kids[0] : NULL,
               *seed;

    if (!local_symbol(name) || !node_is(call, N_CALL) || call_has_splat(call))
        return false;
    FunctionId id = function_row_of(call)->id;
    const Node *first = call_argument(call, 0, NULL);
    bool appends = id == NP_APPEND, takes_axis = appends || id == NP_CONCATENATE;
    int inputs = appends ? 2 : 1;
    *out = (Growth){statement, NULL, name, call, NULL, call_argument(call, inputs, "axis"), false};
    if (!first || call_positional_count(call) > inputs + takes_axis ||
        !call_keywords_among(call, takes_axis ? "axis" : ""))
        return false;
    if (appends) {
        seed = first;
        out->piece = call_argument(call, 1, NULL);
        out->flattens = !out->axis;
    } else if (joins_on_an_axis(id) && (first->kind == N_LIST || first->kind == N_TUPLE) &&
               first->count == 2) {
        seed = first->kids[0];
        out->piece = first->kids[1];
    } else {
        return false;
    }
    return seed->symbol == name->symbol && out->piece && out->piece->kind != N_STARRED;
}

static const Node *other_mention(const Growth *self, const Node *loop)
{
    NodeList mentions = nodes_within(self->name->symbol->mentions, loop);

    vec_each(mention, mentions)
        if (!node_contains(self->statement, *mention) || node_contains(self->piece, *mention))
            return *mention;
    return NULL;
}

/* An append to a list that nothing reads until the loop is over. */
static bool only_collects(const Node *statement, const Node *loop)
{
    const Node *call = statement->kind == N_EXPRESSION ? statement->kids[0] : NULL;
    const Symbol *list = calls(call, LIST_APPEND) && !calls_unlisted_code(call)
                             ? local_symbol(callee_of(call)->receiver)
                             : NULL;

    if (!list || list->captured)
        return false;
    vec_each(at, list->mentions) {
        const Node *parent = (*at)->parent;
        bool starts = assignment_target(parent) == *at && parent->kids[0]->kind == N_LIST;
        if (!starts && (*at)->id <= loop->last_id && !text_equal(parent->name, "append"))
            return false;
    }
    return true;
}

/* Which name an array goes by says little here, since the list outlives every binding. */
static bool writes_arrays(const Node *loop)
{
    StepList steps = steps_of_loop(loop);

    vec_each(step, steps)
        if ((effects_of_step(*step) & (WRITES | ANYTHING)) && !only_collects((*step)->owner, loop))
            return true;
    return false;
}

/* Arithmetic on lists makes a new list of the same arrays. */
static bool is_new(const Node *value)
{
    return is_computed(value) && !(value_of(value).kinds & K_HOLDER);
}

/* A variable that only ever holds new arrays, and does nothing with them but read them. */
static bool is_never_written(const Node *piece)
{
    if (!local_symbol(piece) || piece->symbol->captured)
        return false;
    vec_each(at, piece->symbol->mentions) {
        const Node *mention = *at;
        bool fresh =
            assignment_target(mention->parent) == mention && is_new(mention->parent->kids[0]);
        if (!fresh && use_of(mention) != USE_READS)
            return false;
    }
    return true;
}

static Rewrite *begin(RecipeContext *context, const Growth *self, const char *what)
{
    const Node *loop = self->loop;
    Symbol *symbol = self->name->symbol;
    Rewrite *rw =
        propose(context, self->statement, "collect the %s of `%s`, and join them after the loop",
                what, symbol->name);
    int64_t axis;

    require_none(rw, other_mention(self, loop), "uses it", "nothing else in the loop needs `%s`",
                 symbol->name);
    require(rw, !symbol->captured && !frame_of(loop)->dynamic, "no other code reads `%s`",
            symbol->name);
    require(rw, is_bound_before(step_of(loop), symbol), "`%s` has a value before the loop",
            symbol->name);
    require(rw, !self->axis || node_integer(tree_of(loop), self->axis, &axis),
            "the axis is a literal integer");
    require_none(rw, loop->kids[ELSE], "starts an `else` clause",
                 "the join comes straight after the last pass");
    allow_short_guard(rw, loop, loop, MAX_GUARDED_LINES);
    require_unseen_after_error(rw, self->statement, self->name);
    require(rw, is_unshared(loop, symbol) || !writes_arrays(loop),
            "nothing in the loop writes to what `%s` starts as", symbol->name);
    if (!is_refuted(rw))
        require_one_join(rw, self);
    return rw;
}

static const char *function_after(Rewrite *rw, const Growth *self)
{
    return numpy_name(rw, self->loop, callee_of(self->call)->name);
}

static void join_after(Rewrite *rw, const Growth *self, const char *guard, const char *join)
{
    if (guard)
        insert_after(rw, self->loop, "if %s:", guard);
    insert_after(rw, self->loop, "%s%s = %s", guard ? indent_step(self->loop) : "",
                 self->name->name, join);
}

static Truth test_number(const OperandValues *self)
{
    return truth_and(value_is(self->values[0], K_SCALAR),
                     value_has_dtype(self->values[0], ~(Dtypes)DT_OTHER));
}

static void collect_numbers(RecipeContext *context, const Growth *self)
{
    Rewrite *rw = begin(context, self, "numbers");
    const char *name = self->name->name,
               *list = fresh_name(rw, self->loop, text_format(context->arena, "%s_values", name));

    require_fact(rw,
                 (Predicate){self->statement, OPERANDS(IN_PLACE(self->piece)), .test = test_number},
                 "`%s` is a number", brief_text(self->piece));
    insert_above(rw, self->loop, "%s = []", list);
    replace(rw, self->statement, "%s.append(%s)", list, text_as(self->piece, BINDS_ARGUMENT));
    /* An empty list counts as float64. */
    join_after(rw, self, joins_alone(self, DT_FLOAT64) ? NULL : list,
               text_format(context->arena, "%s(%s, %s)", function_after(rw, self), name, list));
}

/* The original copies at once what a list would only refer to. */
static const char *snapshot(Rewrite *rw, const Growth *self, const Node *node, bool changes)
{
    const char *text = text_as(node, BINDS_ARGUMENT);
    Arena *arena = arena_of(node);

    if (changes)
        text = text_format(arena, "%s(%s)", numpy_name(rw, node, "array"), text);
    return self->flattens ? text_format(arena, "%s(%s)", numpy_name(rw, self->loop, "ravel"), text)
                          : text;
}

static bool may_change_later(const Growth *self)
{
    const Node *piece = self->piece;

    return !is_new(piece) && !surely(value_of(piece), K_SCALAR) && writes_arrays(self->loop) &&
           !is_never_written(piece);
}

static void collect_pieces(RecipeContext *context, const Growth *self)
{
    Rewrite *rw = begin(context, self, "pieces");
    const char *list =
        fresh_name(rw, self->loop, text_format(context->arena, "%s_parts", self->name->name));
    bool appends = row_of(self->call)->id == NP_APPEND;

    insert_above(rw, self->loop, "%s = [%s]", list, snapshot(rw, self, self->name, false));
    replace(rw, self->statement, "%s.append(%s)", list,
            snapshot(rw, self, self->piece, may_change_later(self)));
    join_after(
        rw, self,
        joins_alone(self, DT_ANY) ? NULL : text_format(context->arena, "len(%s) > 1", list),
        text_format(context->arena, "%s(%s%s%s)",
                    appends ? numpy_name(rw, self->loop, "concatenate") : function_after(rw, self),
                    list, self->axis ? ", axis=" : "", self->axis ? text_of(self->axis) : ""));
}

static void visit(RecipeContext *context, Node *statement)
{
    Growth growth;

    if (!node_loop(statement) || !match_growth(statement, &growth))
        return;
    growth.loop = node_loop(statement);
    for (const Node *outer; (outer = node_loop(growth.loop)) && !other_mention(&growth, outer);)
        growth.loop = outer;
    if (growth.flattens && value_is(value_of(growth.piece), K_SCALAR) != NO)
        collect_numbers(context, &growth);
    collect_pieces(context, &growth);
}

const Recipe RR_STACK = {
    {.name = "RR-stack",
     .rules = "R203",
     .title = "Join growing arrays once, after the loop",
     .why = "An array that grows by a join is copied whole on every pass. A "
            "list of pieces is joined once.",
     .before = "import numpy as np\n"
               "table = np.zeros((1, 20))\n"
               "for step in range(50):\n"
               "    table = np.vstack([table, np.full(20, step)])\n"
               "print(table.sum())\n",
     .after = "import numpy as np\n"
              "table = np.zeros((1, 20))\n"
              "table_parts = [table]\n"
              "for step in range(50):\n"
              "    table_parts.append(np.full(20, step))\n"
              "table = np.vstack(table_parts)\n"
              "print(table.sum())\n",
     .needs = "Nothing else in the loop uses the array.\n"
              "It has a value before the loop, and nothing sees it if the loop raises.\n"
              "The seed and the pieces are plain numbers or arrays of them, whose shapes fit.\n"
              "A piece that may be changed later is copied.\n"},
    visit};
