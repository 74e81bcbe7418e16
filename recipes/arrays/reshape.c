/* RR-reshape: reshape once, before the loop. On cuPyNumeric every reshape is a copy.
 *
 *     for ...:                                column = light.reshape(-1, 1)
 *         column = light.reshape(-1, 1)  ->   for ...:
 */
#include "recipes/common/buffers.h"
#include "recipes/common/conditions.h"
#include "recipes/common/failure.h"
#include "recipes/common/invariants.h"
#include "recipes/recipes.h"
#include "rewrite/analysis/bounds.h"

typedef struct {
    const Node *statement, *loop, *call, *source;
    const Node *name; /* if the statement is just `name = call` */
} Reshape;

static bool takes_shape(const Node *call)
{
    return callee_of(call)->api->result == AS_RESHAPE;
}

/* Each pass had an array object of its own, so none may be kept. */
static void require_uses(Rewrite *rw, const Reshape *self, Use worst)
{
    NodeList uses = {0};

    if (self->name)
        uses = reads_of(self->name);
    else
        vec_push(arena_of(self->call), &uses, (Node *)self->call);
    vec_each(use, uses)
        if (node_contains(self->loop, *use))
            require_none(rw, use_of(*use) <= worst ? NULL : *use, "changes or keeps it",
                         "the reshaped array is %s", worst == USE_READS ? "only read" : "not kept");
}

static void move_statement(Rewrite *rw, const Reshape *self)
{
    const Node *statement = self->statement, *name = self->name;
    NodeList mentions = nodes_within(name->symbol->mentions, self->loop);

    vec_each(mention, mentions) {
        bool rebinds = ((*mention)->flags & IS_STORE) && (*mention)->parent->kind != N_UPDATE;
        if (*mention != name)
            require_none(rw, rebinds || (*mention)->id < name->id ? *mention : NULL, "has another",
                         "`%s` is this array throughout the loop", name->name);
    }
    require(rw, !name->symbol->captured && !frame_of(name)->dynamic, "no other code reads `%s`",
            name->name);
    require_old_value_unused(rw, statement, self->loop);
    insert_above(rw, self->loop, "%s%s",
                 moved_text(statement, column_of(tree_of(name), self->loop->span.start)),
                 trailing_comment(statement));
    delete_statement(rw, statement);
}

static void move_expression(Rewrite *rw, const Reshape *self)
{
    const char *suffix = takes_shape(self->call) ? "reshaped" : "flat";
    const char *name = fresh_name(
        rw, self->call, text_format(arena_of(self->call), "%s_%s", self->source->name, suffix));

    insert_above(rw, self->loop, "%s = %s", name, text_as(self->call, BINDS_ARGUMENT));
    replace(rw, self->call, "%s", name);
}

static NodeList lengths_of(const Node *call)
{
    NodeList given = callee_of(call)->arguments;

    if (given.count == 2 && given.items[1]->kind == N_TUPLE)
        return (NodeList){given.items[1]->kids, given.items[1]->count, 0};
    return (NodeList){given.items + 1, given.count - 1, 0};
}

static bool is_length_of(Shape shape, Dim length)
{
    for (int i = 0; i < shape.rank; i++)
        if (dim_equal(dim_as_number(shape.dims[i]), length) == YES)
            return true;
    return false;
}

/* The operands are the source and then the lengths. */
static Truth test_fits(const OperandValues *self)
{
    Shape source = self->values[0].shape;
    Dim size = {0}, whole = shape_size(source);
    size_t open = 0;

    for (size_t i = 1; i < self->count; i++) {
        Dim length = self->values[i].number;
        if (value_is_integer(self->values[i]) != YES)
            return MAYBE;
        if (dim_equal(length, dim_constant(-1)) == YES)
            open++;
        else if (dim_bounds(self->data, length).least < 0 && !is_length_of(source, length))
            return MAYBE;
        else if (dim_equal(length, dim_constant(1)) != YES)
            size = size.known ? dim_arithmetic(OP_MULTIPLY, size, length) : length;
        if (!length.known)
            return MAYBE;
    }
    size = size.known ? size : dim_constant(1);
    if (!open)
        return dim_equal(size, whole) == YES ? YES : MAYBE;
    bool divides =
        dim_is_constant(size) && size.offset > 0 &&
        (size.offset == 1 || (dim_is_constant(whole) && whole.offset % size.offset == 0));
    return open == 1 && divides ? YES : MAYBE;
}

static void require_no_failure(Rewrite *rw, const Reshape *self)
{
    const char *sentence =
        text_format(arena_of(self->loop), "`%s` cannot fail", brief_text(self->call));
    NodeList lengths = lengths_of(self->call);
    Operand *operands = arena_array(arena_of(self->loop), Operand, lengths.count + 1);

    operands[0] = ON_ENTRY(self->source);
    for (size_t i = 0; i < lengths.count; i++) {
        operands[i + 1] = NUMBER_ON_ENTRY(lengths.items[i]);
        require_infallible(rw, self->loop, ON_ENTRY(lengths.items[i]), sentence);
    }
    if (takes_shape(self->call))
        require_fact(rw,
                     (Predicate){self->loop, operands, lengths.count + 1, test_fits,
                                 .data = self->call->scope->module},
                     "%s", sentence);
}

enum { AS_VIEW = 1, AS_FIRST_ACT = 2, WAY_COUNT = 4 };

static void hoist(RecipeContext *context, const Reshape *self, unsigned way)
{
    const Node *loop = self->loop;
    Rewrite *rw = propose(context, self->call,
                          way & AS_VIEW ? "take the view `%s` once, before the loop"
                                        : "work `%s` out once, before the loop",
                          brief_text(self->call));
    NodeList lengths = lengths_of(self->call);

    claim(rw, frame_of(loop));
    allow_loop_guard(rw, loop);
    require_array(rw, self->statement, IN_PLACE(self->source), FACT_GATE);
    require_array(rw, loop, ON_ENTRY(self->source), FACT_NEEDED);
    require(rw, runs_on_every_pass(self->statement, loop) && is_always_evaluated(self->call),
            "it runs on every pass");
    require_no_handler(rw, self->statement);
    require_none(rw, context->module->alters_arrays, "may do so",
                 "no array in the file has its shape or flags set");
    require_evaluable(rw, loop, self->source);
    vec_each(length, lengths) {
        require_steady(rw, loop, *length);
        require_plain_attributes(rw, loop, *length);
    }
    if (way & AS_FIRST_ACT)
        require_first_act(rw, loop, self->call);
    else
        require_no_failure(rw, self);
    require_uses(rw, self, way & AS_VIEW ? USE_WRITES : USE_READS);
    if (way & AS_VIEW)
        require_row_order(rw, loop, ON_ENTRY(self->source));
    else if (!is_refuted(rw))
        require_unchanged(rw, steps_of_loop(loop), self->source, "in the loop");
    (self->name ? move_statement : move_expression)(rw, self);
}

static void visit_call(RecipeContext *context, const Node *statement, const Node *call)
{
    const Node *target = assignment_target(statement);
    Reshape found = {statement, node_loop(statement), call, api_argument(call, 0, NULL), NULL};

    size_t most = takes_shape(call) ? 2 : 1;
    bool has_order =
        callee_of(call)->arguments.count > most && (most == 1 || !callee_of(call)->receiver);

    if (!found.source || has_order || !is_reference(found.source) ||
        callee_of(call)->arguments.count < most || !call_keywords_among(call, "") ||
        value_is_array(value_of(found.source)) == NO)
        return;
    /* What the loop makes afresh is no candidate. */
    if (rebinding_in(found.loop, found.source))
        return;
    found.name = local_symbol(target) && statement->kids[0] == call ? target : NULL;
    bool may_be_view = context->options->target != TARGET_CUPYNUMERIC &&
                       api_of(call)->layout == LAYOUT_VIEW_OR_COPY;
    bool may_be_first = takes_shape(call) && is_evaluated_first(call, found.loop);
    for (unsigned way = 0; way < WAY_COUNT; way++)
        if ((may_be_view || !(way & AS_VIEW)) && (may_be_first || !(way & AS_FIRST_ACT)))
            hoist(context, &found, way);
}

static void visit(RecipeContext *context, Node *statement)
{
    NodeList nodes = node_loop(statement) ? expressions_in(statement) : (NodeList){0};

    vec_each(node, nodes)
        if ((*node)->kind == N_CALL &&
            (api_of(*node)->result == AS_RESHAPE || api_of(*node)->result == AS_FLAT))
            visit_call(context, statement, *node);
}

const Recipe RR_RESHAPE = {
    {.name = "RR-reshape",
     .rules = "R206",
     .title = "Reshape outside of loops",
     .why = "On cuPyNumeric a reshape is a copy, so one whose result never changes belongs before "
            "the loop.",
     .before = "import numpy as np\n"
               "light, field = np.linspace(0.0, 1.0, 200), np.zeros((10, 20))\n"
               "for step in range(50):\n"
               "    field += light.reshape(10, 20)\n"
               "print(field.sum())\n",
     .after = "import numpy as np\n"
              "light, field = np.linspace(0.0, 1.0, 200), np.zeros((10, 20))\n"
              "light_reshaped = light.reshape(10, 20)\n"
              "for step in range(50):\n"
              "    field += light_reshaped\n"
              "print(field.sum())\n",
     .needs = "The source and the shape are the same on every pass.\n"
              "Neither side is written, or else the result is a view on the target too.\n"
              "It cannot fail, or is the first thing that the loop does.\n"},
    visit};
