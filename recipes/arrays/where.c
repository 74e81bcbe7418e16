/* RR-where: np.vectorize calls Python once for each element. Select with np.where instead.
 *
 *     @np.vectorize
 *     def ramp(x):                    def ramp(x):
 *         if x < 0.0:           ->        return np.where(x < 0.0, 0.0, 2.0 * x)
 *             return 0.0
 *         return 2.0 * x
 */
#include "recipes/common/conditions.h"
#include "recipes/common/formula.h"
#include "recipes/common/guards.h"
#include "recipes/recipes.h"
#include "rewrite/analysis/project.h"

enum { MAX_INLINED_LOCALS = 4 };

/* `skipped` is the mention that np.vectorize itself takes. */
static void require_only_calls(Rewrite *rw, const Formula *formula, const Node *name,
                               const Node *skipped)
{
    Symbol *symbol = name->symbol;
    size_t calls = 0;

    require(rw, !is_read_by_others(symbol) && !frame_of(name)->dynamic,
            "every call of `%s` is in this file", name->name);
    vec_each(at, symbol->mentions) {
        const Node *mention = *at;
        if (mention == name || mention == skipped || mention->parent == formula->function)
            continue;
        bool called = mention->parent->kind == N_CALL && mention->parent->kids[0] == mention;
        if (require_none(rw, called ? NULL : mention, "does something else with it",
                         "`%s` is only called", name->name))
            require_same_call(rw, formula, mention->parent);
        calls++;
    }
    require(rw, calls > 0, "`%s` is called", name->name);
}

static bool is_vectorize(const Node *node)
{
    return qualified_name(node) && api_function(qualified_name(node))->id == NP_VECTORIZE;
}

static const Node *function_given(const Node *argument)
{
    if (!argument->symbol)
        return argument->kind == N_LAMBDA ? argument : NULL;
    NodeList bindings = bindings_of(argument);
    const Node *function = bindings.count == 1 ? bindings.items[0]->parent : NULL;
    return node_is(function, N_FUNCTION) && !function->kids[DECORATORS] &&
                   !is_set_by_others(argument->symbol) && !may_be_undefined(argument, argument)
               ? function
               : NULL;
}

static bool is_list_of_float(const Node *types)
{
    bool is_single = (types->kind == N_LIST || types->kind == N_TUPLE) && types->count == 1;
    const char *name = is_single ? qualified_name(types->kids[0]) : NULL;

    return (text_starts_with(name, "builtins.") || text_starts_with(name, "numpy.")) &&
           dtype_named(strchr(name, '.') + 1) == DT_FLOAT64;
}

/* cuPyNumeric has no `vectorize`, so an import of it fails even when nothing uses it. */
static void drop_import(Rewrite *rw, const Node *use)
{
    Symbol *symbol = use->kind == N_NAME ? scope_lookup(use->scope, use->name) : NULL;

    if (!symbol || symbol->bindings.count != 1 || is_read_by_others(symbol))
        return;
    claim(rw, symbol);
    const Node *imported = symbol->bindings.items[0]->parent, *statement = imported->parent;
    if (symbol->mentions.count != 2 || imported->kind != N_IMPORTED)
        return;
    uint32_t at = 0;
    while (statement->kids[at] != imported)
        at++;
    if (statement->count == 1)
        delete_statement(rw, statement);
    else
        replace_span(rw, statement,
                     at ? (Span){statement->kids[at - 1]->span.end, imported->span.end}
                        : (Span){imported->span.start, statement->kids[1]->span.start},
                     "%s", "");
}

/* `maker` is the call of np.vectorize, or NULL for a decorator. */
static Formula *read_formula(Rewrite *rw, const Node *function, const Node *maker,
                             const Node *where)
{
    Formula *formula = arena_one(arena_of(where), Formula);
    const Node *types = maker ? call_argument(maker, -1, "otypes") : NULL;

    require(rw, function != NULL, "the function is defined in this file");
    if (!function || !require(rw,
                              !maker || (call_positional_count(maker) <= 1 &&
                                         call_keywords_among(maker, "pyfunc otypes") &&
                                         (!types || is_list_of_float(types))),
                              "np.vectorize has no options but `otypes=[float]`"))
        return NULL;
    claim(rw, function);
    const Node *name = maker ? call_argument(maker, 0, "pyfunc") : NULL;
    if (name && may_be_patched(name))
        require_own_function(rw, node_statement((Node *)where), name->symbol, name->name);
    if (!formula_read(rw, function, where, formula))
        return NULL;
    formula->is_converted = types != NULL;
    return formula;
}

static const char *parameter_list(const Formula *formula)
{
    StringList names = {0};

    each_child(parameter, formula->parameters, 0)
        vec_push(arena_of(parameter), &names, parameter->kids[0]->name);
    return text_join(arena_of(formula->function), names, ", ");
}

static void define_function(Rewrite *rw, const Formula *formula, const Node *statement)
{
    const char *step = indent_step(formula->function);

    require(rw, starts_line(statement) && ends_line(statement),
            "the statement has its line to itself");
    insert_before(rw, statement, "def %s(%s):", statement->kids[1]->name, parameter_list(formula));
    vec_each(local, formula->locals)
        insert_before(rw, statement, "%s%s = %s", step, (*local)->kids[1]->name,
                      formula_part(rw, formula, (*local)->kids[0]));
    replace(rw, statement, "%sreturn %s", step, formula_result(rw, formula));
}

static void call_directly(Rewrite *rw, Formula *formula, const Node *call)
{
    bool simple = true;

    require_same_call(rw, formula, call);
    if (!require(rw, formula->locals.count <= MAX_INLINED_LOCALS,
                 "the function has at most %d assignments", MAX_INLINED_LOCALS) ||
        is_refuted(rw))
        return;
    each_child(argument, call, 1)
        simple &= is_reference(argument) || argument->kind == N_INT || argument->kind == N_FLOAT;
    formula->arguments = simple ? call->kids + 1 : NULL;
    formula->inlines_locals = true;
    if (simple)
        replace(rw, call, "%s", formula_atom(rw, formula));
    else
        replace(rw, call->kids[0], "(lambda %s: %s)", parameter_list(formula),
                formula_result(rw, formula));
}

static const Node *function_made_by(const Node *maker)
{
    const Node *argument = call_argument(maker, 0, "pyfunc");

    return argument ? function_given(argument) : NULL;
}

static Rewrite *propose_for(RecipeContext *context, const Node *maker, const char *ending)
{
    const Node *argument = call_argument(maker, 0, "pyfunc");

    return propose(context, maker, "select with `where`, instead of vectorising `%s`%s",
                   argument ? brief_text(argument) : "", ending);
}

/* A guard's fallback needs the import that would otherwise go. */
static void rewrite_at_once(RecipeContext *context, const Node *maker)
{
    bool is_imported = maker->kids[0]->kind == N_NAME;

    for (int keeps = !is_imported; keeps < 2; keeps++) {
        Rewrite *rw = propose_for(context, maker, keeps && is_imported ? " for all inputs" : "");
        Formula *formula = read_formula(rw, function_made_by(maker), maker, maker);
        if (!formula)
            return;
        if (keeps)
            allow_guard_on(rw, maker->parent);
        else
            drop_import(rw, maker->kids[0]);
        call_directly(rw, formula, maker->parent);
    }
}

static void rewrite_named(RecipeContext *context, const Node *statement, const Node *maker)
{
    const Node *name = statement->kids[0] == maker ? assignment_target(statement) : NULL;
    Rewrite *rw = propose_for(context, maker, "");
    const Formula *formula = read_formula(rw, function_made_by(maker), maker, maker);

    if (!formula || !require(rw, local_symbol(name), "it is called at once, or given a name") ||
        !name)
        return;
    drop_import(rw, maker->kids[0]);
    require_only_calls(rw, formula, name, call_argument(maker, 0, "pyfunc"));
    if (formula->function->kind == N_LAMBDA)
        replace(rw, maker, "lambda %s: %s", parameter_list(formula), formula_result(rw, formula));
    else
        define_function(rw, formula, statement);
}

static void rewrite_decorated(RecipeContext *context, const Node *function, const Node *decorator)
{
    const Tree *tree = tree_of(function);
    const Node *body = function->kids[BODY];
    Rewrite *rw = propose(context, function, "select with `where`, instead of vectorising `%s`",
                          function->kids[TARGET]->name);
    const Formula *formula = read_formula(rw, function, NULL, body->kids[0]);

    if (!formula)
        return;
    require_only_calls(rw, formula, function->kids[TARGET], NULL);
    drop_import(rw, decorator);
    replace_span(rw, function,
                 (Span){tree_line_start(tree, decorator->outer.start),
                        next_line_start(tree, decorator->outer.end)},
                 "%s", "");
    vec_each(local, formula->locals)
        replace(rw, (*local)->kids[0], "%s", formula_part(rw, formula, (*local)->kids[0]));
    replace_span(rw, formula->first, (Span){formula->first->span.start, statement_end(function)},
                 "return %s", formula_result(rw, formula));
}

static const Node *decorator_of(const Node *statement)
{
    const Node *decorators = statement->kind == N_FUNCTION ? statement->kids[DECORATORS] : NULL;

    return decorators && decorators->count == 1 && is_vectorize(decorators->kids[0])
               ? decorators->kids[0]
               : NULL;
}

/* Where the definition has to stay, each call can still have the formula, behind a guard of its
 * own. A rewrite of the definition claims the function first. */
static void rewrite_use(RecipeContext *context, const Node *call)
{
    const Node *name = call->kids[0];
    Symbol *symbol = name->symbol;

    if (!symbol || symbol->bindings.count != 1)
        return;
    const Node *definition = symbol->bindings.items[0]->parent,
               *maker = assignment_target(definition) ? definition->kids[0] : NULL;
    if (maker ? row_of(maker)->id != NP_VECTORIZE : !decorator_of(definition))
        return;
    Rewrite *rw =
        propose(context, call, "select with `where`, instead of calling `%s`", name->name);
    Formula *formula = read_formula(rw, maker ? function_made_by(maker) : definition, maker, call);
    /* The definition's own site tells why. */
    if (!formula) {
        context->rewrites.count--;
        return;
    }
    require(rw,
            !is_set_by_others(symbol) && !symbol->scope->dynamic && !may_be_undefined(name, call),
            "`%s` is always this function", name->name);
    /* As in `f.excluded.add(0)` or `f.otypes = "f"`. */
    vec_each(mention, symbol->mentions)
        require_none(rw, (*mention)->parent->kind == N_ATTRIBUTE ? *mention : NULL,
                     "may change its options", "`%s` is always this function", name->name);
    if (may_be_patched(name))
        require_own_function(
            rw, node_statement((Node *)call), symbol,
            text_format(context->arena, "getattr(%s, \"pyfunc\", None)", name->name));
    allow_guard_on(rw, call);
    call_directly(rw, formula, call);
}

static void visit(RecipeContext *context, Node *statement)
{
    NodeList nodes = expressions_in(statement);

    if (decorator_of(statement))
        rewrite_decorated(context, statement, decorator_of(statement));
    vec_each(at, nodes) {
        const Node *call = *at;
        if (call->kind != N_CALL || call->scope != statement->scope)
            continue;
        if (statement->kind >= N_IF || !is_vectorize(call->kids[0]))
            rewrite_use(context, call);
        else if (call->parent->kind == N_CALL && call->parent->kids[0] == call)
            rewrite_at_once(context, call);
        else
            rewrite_named(context, statement, call);
    }
}

const Recipe RR_WHERE = {
    {.name = "RR-where",
     .rules = "R102",
     .title = "Select with where, instead of np.vectorize",
     .why =
         "np.vectorize calls Python for every element. np.where chooses for all of them at once.",
     .before = "import numpy as np\n"
               "ramp = np.vectorize(lambda v: 2.0 * v if v > 0 else 0.0)\n"
               "print(ramp(np.linspace(-1.0, 1.0, 100)).sum())\n",
     .after = "import numpy as np\n"
              "ramp = lambda v: np.where(v > 0, 2.0 * v, 0.0)\n"
              "print(ramp(np.linspace(-1.0, 1.0, 100)).sum())\n",
     .needs =
         "The function has only assignments and up to six branches of arithmetic.\n"
         "Its arguments are float64 arrays in C order, not empty, or numbers.\n"
         "No element makes Python raise: a division by zero, an overflow, an error of `math`.\n"
         "The definition changes if that is proved of every call. Otherwise each call does.\n"
         "All branches give one type.\n"
         "No branch guards a division, root, logarithm or exponential, since both sides are "
         "evaluated.\n"},
    visit};
