/* RR-scipy: NumPy's function in place of SciPy's, where the two do the same, so that the port moves
 * it with the rest.
 *
 *     from scipy.fft import fft2
 *     spectrum = fft2(u)            ->    spectrum = np.fft.fft2(u)
 */
#include "recipes/port/api_forms.h"
#include "recipes/port/scipy_sparse.h"
#include "recipes/recipes.h"
#include "rewrite/analysis/digest.h"
#include "rewrite/analysis/flow.h"
#include "rewrite/library/quirks.h"
#include "rewrite/library/scipy_twins.h"

static bool target_can_do(const RecipeContext *context, const char *name)
{
    const char *dotted = text_format(context->arena, "numpy.%s", name);

    return target_support(context->options->target, dotted) != SUPPORT_MISSING ||
           substitute_for(context->arena, name).helper;
}

static Rewrite *propose_twin(RecipeContext *context, const Node *call)
{
    Rewrite *rw = propose(context, call, "have %s work out `%s`",
                          runtime_name(context->options->target), brief_text(call));

    mark(rw, ROUNDS_DIFFERENTLY);
    return rw;
}

static bool names_linalg_error(Bytes text)
{
    return bytes_find(text, text.data, "LinAlgError");
}

static bool catches_singular(const Module *module)
{
    vec_each(node, module->tree->nodes)
        if ((*node)->kind == N_CALL && needs_regular_matrix(qualified_name((*node)->kids[0])) &&
            node_is(handler_around(*node), N_TRY))
            return true;
    return names_linalg_error(module->tree->text) ||
           (module->project &&
            source_list_any(module->project, "names LinAlgError", names_linalg_error));
}

static void write_numpy_twin(RecipeContext *context, const Node *call, const char *dotted,
                             const char *twin)
{
    const Node *check = call_argument(call, -1, "check_finite");
    bool checks = refuses_infinities(dotted) && !(check && text_equal(text_of(check), "False"));

    /* SciPy words its errors otherwise, which a handler may go by. */
    if (!target_can_do(context, twin) || (checks && check && !text_equal(text_of(check), "True")) ||
        (needs_regular_matrix(dotted) && module_test(context->module, catches_singular)))
        return;
    Rewrite *rw = propose_twin(context, call);
    Library library = {.rw = rw, .where = call};
    int arrays = api_function(text_format(context->arena, "numpy.%s", twin))->inputs;
    replace(rw, call->kids[0], "%s", library_array_name(&library, call, twin));
    each_child(argument, call, 1)
        if (argument->kind == N_KEYWORD && is_tuning_keyword(argument->name))
            remove_argument(rw, argument);
        else if (checks && argument->kind != N_KEYWORD && (int)node_index(argument) <= arrays)
            wrap_in_call(rw, argument,
                         library_array_name(&library, call, api_name(NP_ASARRAY_CHKFINITE)));
}

static void write_helper_twin(RecipeContext *context, const Node *call, const char *dotted,
                              const char *helper)
{
    if (context->options->target != TARGET_CUPY || is_compiled(call) ||
        (text_within(dotted, "scipy.sparse") && !is_sparse_matrix(call->kids[1])))
        return;
    Rewrite *rw = propose_twin(context, call);
    Library library = {.rw = rw, .where = call};
    replace(rw, call->kids[0], "%s", library_helper(&library, helper));
    library_close(&library);
}

static void replace_call(RecipeContext *context, const Node *call)
{
    const char *dotted = qualified_name(call->kids[0]);
    const char *twin = numpy_twin(context->arena, dotted, call);
    const char *helper = helper_twin(context->arena, dotted, call);

    if ((!twin && !helper) || is_among_on_host(context->options->on_host, dotted))
        return;
    if (twin)
        write_numpy_twin(context, call, dotted, twin);
    else
        write_helper_twin(context, call, dotted, helper);
}

/* Not one that the author left unused, which may be there for other files. */
static bool has_lost_its_uses(const Node *imported)
{
    const Module *module = imported->scope->module;
    const Digest *original = digest_find(module->project, module->path);
    Symbol *symbol = imported->count ? imported->kids[0]->symbol : NULL;

    if (!original || !symbol || !text_within(imported->name, "scipy") ||
        symbol->mentions.count > symbol->bindings.count || symbol->scope->frame->dynamic ||
        (!symbol->scope->parent && is_read_in_project(symbol)))
        return false;
    Bytes before = digest_text(original), now = module->tree->text;
    const char *owner = text_format(module->arena, "%s.", symbol->name);
    size_t uses = 0;
    for (const char *at = before.data; (at = bytes_find(before, at, owner)); at++)
        uses += (at == before.data || (at[-1] != '.' && !is_word_byte(at[-1]))) &&
                (at < before.data + strlen("import ") ||
                 (!text_starts_with(at - strlen("import "), "import ") &&
                  !text_starts_with(at - strlen("from "), "from ")));
    return !bytes_equal(before, now) && (uses || count_calls_spelled(before, symbol->name));
}

static void trim_import(RecipeContext *context, const Node *statement)
{
    StringList kept = {0};

    each_child(imported, statement, 0)
        if (!has_lost_its_uses(imported))
            vec_push(context->arena, &kept, text_of(imported));
    if (kept.count == statement->count)
        return;
    Rewrite *rw = propose(context, statement, "import no more of SciPy than is still used");
    if (kept.count)
        replace_span(
            rw, statement,
            (Span){statement->kids[0]->span.start, statement->kids[statement->count - 1]->span.end},
            "%s", text_join(context->arena, kept, ", "));
    else
        delete_statement(rw, statement);
}

static void visit(RecipeContext *context, Node *statement)
{
    if (context->options->target == TARGET_NUMPY ||
        imports_runtime(context->module, context->options->target))
        return;
    if (statement->kind == N_IMPORT) {
        trim_import(context, statement);
        return;
    }
    if (statement->kind == N_ASSIGN && context->options->target == TARGET_CUPY)
        move_sparse_matrix(context, statement);
    NodeList nodes = nodes_evaluated_by(statement);
    vec_each(node, nodes)
        if ((*node)->kind == N_CALL)
            replace_call(context, *node);
}

const Recipe RR_SCIPY = {
    {.name = "RR-scipy",
     .phase = PHASE_PLACE,
     .title = "Use the target's transforms and solvers in place of SciPy's",
     .needs_port = true,
     .why =
         "SciPy works on the host, so each call would copy its arrays there and back. Its Fourier "
         "transforms and plain solvers have twins in NumPy, which the target has too. Where SciPy "
         "refuses a NaN, `asarray_chkfinite` does.",
     .needs = "--port is given.\n"
              "The call gives only parameters that the twin has.\n",
     .before = "import numpy as np\n"
               "from scipy.linalg import solve\n"
               "\n"
               "x = solve(2 * np.eye(2), np.ones(2), check_finite=False)\n",
     .after = "import numpy as np\n"
              "\n"
              "x = np.linalg.solve(2 * np.eye(2), np.ones(2))\n"},
    visit,
};
