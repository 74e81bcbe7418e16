/* RR-api: an equivalent for each name and form that the target lacks.
 *
 *     spread = a[::2].std()    ->   spread = _std(_stepped(a)[::2])
 *
 * It runs before the import is swapped, so all that it writes works on NumPy too. */
#include "recipes/port/api.h"

#include "recipes/port/api_forms.h"
#include "recipes/port/locations.h"
#include "recipes/recipes.h"
#include "rewrite/engine/proposal.h"

/* What the target has, but with another result. */
static void mend_difference(RecipeContext *context, const Node *node)
{
    if (node->kind == N_SUBSCRIPT)
        mend_grid(context, node);
    /* A port's conversions hide what is known of values, so a ported file is not gone over. */
    if (imports_runtime(context->module, context->options->target))
        return;
    if (node->kind == N_CALL)
        mend_call_difference(context, node);
    else if (node->kind == N_ATTRIBUTE && context->options->target == TARGET_CUPYNUMERIC)
        watch_attribute(context, node);
    if (context->options->only_weighs || is_compiled(node))
        return;
    if (node->kind == N_NAME || node->kind == N_ATTRIBUTE)
        mend_reference(context, node);
    if (node->kind == N_ATTRIBUTE)
        mend_field(context, node);
    if (node->kind == N_BINARY || node->kind == N_COMPARE || node->kind == N_UPDATE)
        mend_operator(context, node);
    else if (node->kind == N_SUBSCRIPT && node->flags & IS_STORE)
        order_stores(context, node);
    if (node->kind == N_SUBSCRIPT && context->options->target == TARGET_CUPYNUMERIC)
        mend_cut(context, node);
    if (context->options->target == TARGET_CUPY && !(node->flags & IS_STORE))
        copy_elements(context, node);
    if (context->options->target == TARGET_CUPY)
        heed_singular_matrix(context, node);
    if (node->kind == N_UPDATE)
        unshare_total(context, node);
}

static void mend(RecipeContext *context, const Node *node)
{
    Gap gap = gap_at(context->options->target, node);

    if (gap.name && context->options->on_host.count &&
        is_asked_on_host(port_locations(context, node), gap.name))
        return;
    if (node->kind == N_CALL && step_of(node) && mend_layout(context, node))
        return;
    if (gap.kind == GAP_STEP)
        mend_step(context, node, gap);
    else if (gap.kind == GAP_NAME)
        mend_missing(context, node, gap);
    else if (gap.kind == GAP_KEYWORD)
        mend_keyword(context, node, gap);
    else
        mend_difference(context, node);
}

static void visit(RecipeContext *context, Node *statement)
{
    NodeList nodes = nodes_evaluated_by(statement);
    size_t proposed = context->rewrites.count;
    bool spells_out = false;

    if (context->options->target == TARGET_NUMPY)
        return;
    vec_each(node, nodes)
        spells_out |= (*node)->parent->kind == N_STRING && spell_out_field(context, *node);
    if (spells_out)
        return;
    if (statement->kind == N_UPDATE)
        mend_difference(context, statement);
    vec_each(node, nodes)
        mend(context, *node);
    /* These go last, since they hide the array from the other mends. */
    if (context->options->only_weighs || imports_runtime(context->module, context->options->target))
        return;
    if (context->rewrites.count > proposed)
        return;
    part_operands(context, statement);
    vec_each(node, nodes) {
        part_operands(context, *node);
        settle_scalar(context, *node);
    }
    if (context->rewrites.count == proposed && context->options->target == TARGET_CUPY)
        vec_each(node, nodes)
            if ((*node)->kind == N_SUBSCRIPT)
                check_bounds(context, *node);
}

const char *recipe_for_gap(Target target, const Node *node)
{
    Module *module = node->scope->module;
    Gap gap = gap_at(target, node);
    /* The module's cached residence goes on pointing to these. */
    PlanOptions *options = arena_one(module->arena, PlanOptions);
    RecipeContext context = {
        module->arena, module, options, &(History){.original = *module->tree}, {0}};

    *options = (PlanOptions){.target = target, .assume = true};
    if (text_starts_with(gap.name, "numpy.random."))
        return "RR-rng";
    mend(&context, node);
    if (gap.kind == GAP_NAME && node_is(node->parent, N_CALL) && node->parent->kids[0] == node)
        mend_layout(&context, node->parent);
    vec_each(rewrite, context.rewrites)
        if ((*rewrite)->evidence == PROVED)
            return "RR-api";
    return NULL;
}

const Recipe RR_API = {
    {.name = "RR-api",
     .phase = PHASE_MEND,
     .rules = "R106 R109 N001",
     .title = "Replace what the target lacks",
     .needs_port = true,
     .why = "A name or form that the runtime lacks is an error there: nothing falls back to "
            "NumPy. Each gets an equivalent with the same values and dtypes, written out or as a "
            "small function at the top of the file.",
     .before = "a = np.linspace(0.0, 1.0, 8)\n"
               "grid = np.zeros((8, 8), order=\"F\")\n"
               "spread = np.std(a - a[::-1])\n",
     .after = "a = np.linspace(0.0, 1.0, 8)\n"
              "grid = np.zeros((8, 8))\n"
              "spread = np.sqrt(np.var(a - np.flip(a, 0)))\n",
     .needs = "--port\n"
              "the operands are plain arrays, and the equivalent takes the call's arguments\n"
              "where a copy stands for a view, neither array changes while the other is in use\n"
              "where an order is dropped, nothing depends on the order of elements in memory"},
    visit,
};
