/* RR-reshape: reshape once, before the loop. On cuPyNumeric every reshape is a copy.
 *
 *     for ...:                                column = light.reshape(-1, 1)
 *         column = light.reshape(-1, 1)  ->   for ...:
 */
#include "recipes/common/buffers.h"
#include "recipes/common/conditions.h"
#include "recipes/recipes.h"

typedef struct {
    const Node *statement, *loop, *call, *source;
    const Node *name; /* if the statement is just `name = call` */
} Reshape;

static void require_only_read(Rewrite *rw, const Reshape *self)
{
    NodeList uses = {0};

    if (self->name)
        uses = reads_of(self->name);
    else
        vec_push(arena_of(self->call), &uses, (Node *)self->call);
    vec_each(use, uses)
        if (node_contains(self->loop, *use))
            require_none(rw, use_of(*use) == USE_READS ? NULL : *use, "changes or keeps it",
                         "the reshaped array is only read");
    require_unchanged(rw, steps_of_loop(self->loop), self->source, "in the loop");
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
    insert_above(rw, self->loop, "%s%s",
                 moved_text(statement, column_of(tree_of(name), self->loop->span.start)),
                 trailing_comment(statement));
    delete_statement(rw, statement);
}

static void move_expression(Rewrite *rw, const Reshape *self)
{
    const char *suffix = text_equal(callee_of(self->call)->name, "reshape") ? "reshaped" : "flat";
    const char *name = fresh_name(
        rw, self->call, text_format(arena_of(self->call), "%s_%s", self->source->name, suffix));

    insert_above(rw, self->loop, "%s = %s", name, text_as(self->call, BINDS_ARGUMENT));
    replace(rw, self->call, "%s", name);
}

/* Whether it only flattens, or only adds axes of length one. */
static bool cannot_fail(const Reshape *self)
{
    NodeList lengths = callee_of(self->call)->arguments;
    Shape source = value_of(self->source).shape;
    size_t first = 1, others = 0;
    bool fits = true;

    if (lengths.count == 2 && lengths.items[1]->kind == N_TUPLE) {
        lengths = (NodeList){lengths.items[1]->kids, lengths.items[1]->count, 0};
        first = 0;
    }
    for (size_t i = first; i < lengths.count; i++) {
        Dim length = value_of(lengths.items[i]).number;
        if (dim_equal(length, dim_constant(1)) == YES)
            continue;
        others++;
        fits &=
            dim_equal(length, dim_constant(-1)) == YES ||
            (shape_has_rank(source, 1) && dim_equal(length, dim_as_number(source.dims[0])) == YES);
    }
    return !text_equal(callee_of(self->call)->name, "reshape") || (others == 1 && fits);
}

static void hoist(RecipeContext *context, const Reshape *self, bool as_view)
{
    const Node *loop = self->loop;
    Rewrite *rw = propose(context, self->call,
                          as_view ? "take the view `%s` once, before the loop"
                                  : "work `%s` out once, before the loop",
                          brief_text(self->call));
    NodeList arguments = callee_of(self->call)->arguments;

    claim(rw, frame_of(loop));
    require_array(rw, self->statement, IN_PLACE(self->source), FACT_GATE);
    require(rw, runs_on_every_pass(self->statement, loop) && is_always_evaluated(self->call),
            "it runs on every pass");
    if (cannot_fail(self) && !(self->name && is_live_before(step_of(loop), self->name->symbol)))
        require_array(rw, loop, ON_ENTRY(self->source), FACT_NEEDED);
    else
        require_entered(rw, loop, self->call);
    require_no_handler(rw, self->statement);
    require_none(rw, context->module->alters_arrays, "may do so",
                 "no array in the file has its shape or flags set");
    require_evaluable(rw, loop, self->source);
    for (size_t i = 1; i < arguments.count; i++)
        require_steady(rw, loop, arguments.items[i]);
    if (!as_view && !is_refuted(rw))
        require_only_read(rw, self);
    (self->name ? move_statement : move_expression)(rw, self);
}

static void visit_call(RecipeContext *context, const Node *statement, const Node *call)
{
    const Node *target = assignment_target(statement);
    Reshape found = {statement, node_loop(statement), call, api_argument(call, 0, NULL), NULL};

    size_t most = text_equal(callee_of(call)->name, "reshape") ? 2 : 1;
    bool has_order =
        callee_of(call)->arguments.count > most && (most == 1 || !callee_of(call)->receiver);

    if (!found.source || has_order || !is_reference(found.source) ||
        !call_keywords_among(call, "") || value_is_array(value_of(found.source)) == NO)
        return;
    /* What the loop makes afresh is no candidate. */
    if (rebinding_in(found.loop, found.source))
        return;
    found.name = local_symbol(target) && statement->kids[0] == call ? target : NULL;
    Value source = value_of(found.source);
    if (context->options->target != TARGET_CUPYNUMERIC && source.kinds == K_ARRAY &&
        source.contiguous == YES && !text_equal(callee_of(call)->name, "flatten"))
        hoist(context, &found, true);
    hoist(context, &found, false);
}

static void visit(RecipeContext *context, Node *statement)
{
    NodeList nodes = node_loop(statement) ? expressions_in(statement) : (NodeList){0};

    vec_each(node, nodes)
        if (is_call_to(*node, "numpy array", "reshape ravel flatten"))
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
              "A reshape that could fail is in a loop with at least one pass.\n"},
    visit};
