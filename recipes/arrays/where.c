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
#include "recipes/recipes.h"
#include "rewrite/analysis/project.h"

typedef struct {
    Formula formula;
    bool forces_float; /* otypes=[float] */
} Vectorised;

/* np.vectorize hands over Python numbers, which only float64 and Python's own numbers behave like.
 */
static Truth test_inputs(const OperandValues *self)
{
    const Vectorised *found = self->data;
    size_t parameters = found->formula.parameters->count;
    bool *is_float = arena_array(self->arena, bool, self->count);
    Truth result = YES, some_array = NO;

    for (size_t i = 0; i < self->count; i++) {
        Value value = self->values[i];
        Truth real = value_has_dtype(value, DT_FLOAT64 | DT_WEAK_FLOAT);
        Truth array = i < parameters ? truth_and(value_is_array(value), real) : NO;
        result =
            truth_and(result, truth_or(array, truth_or(truth_and(value_is(value, K_SCALAR), real),
                                                       value_is(value, K_INT))));
        some_array = truth_or(some_array, array);
        is_float[i] = real == YES;
    }
    result = truth_and(result, some_array);
    return result == YES
               ? truth_of(formula_has_one_type(&found->formula, is_float, found->forces_float))
               : result;
}

static void require_plain_call(Rewrite *rw, const Vectorised *found, const Node *call)
{
    const Formula *formula = &found->formula;
    const Node *statement = node_statement((Node *)call);
    size_t count = formula->parameters->count;
    Operand *operands = arena_array(arena_of(call), Operand, count + formula->outer.count);
    bool simple = call->count == count + 1 && call_keywords_among(call, "") &&
                  frame_of(call) == frame_of(statement);

    if (!require_none(rw, simple ? NULL : call, "is no such call",
                      "each call gives every argument by place"))
        return;
    for (size_t i = 0; i < count; i++)
        operands[i] = IN_PLACE(call->kids[i + 1]);
    vec_each(name, formula->outer) {
        require(rw, scope_lookup(call->scope, (*name)->name) == (*name)->symbol,
                "`%s` is in sight where the function is called", (*name)->name);
        operands[count++] = ON_ENTRY(*name);
    }
    require_no_handler(rw, statement);
    require_fact(rw, (Predicate){statement, operands, count, test_inputs, .data = found},
                 "the arguments are float64 arrays or numbers, and every branch gives one type");
}

/* `skipped` is the mention that np.vectorize itself takes. */
static void require_only_calls(Rewrite *rw, const Vectorised *found, const Node *name,
                               const Node *skipped)
{
    Symbol *symbol = name->symbol;
    size_t calls = 0;

    require(rw, !is_read_by_others(symbol) && !frame_of(name)->dynamic,
            "every call of `%s` is in this file", name->name);
    vec_each(at, symbol->mentions) {
        const Node *mention = *at;
        if (mention == name || mention == skipped || mention->parent == found->formula.function)
            continue;
        bool called = mention->parent->kind == N_CALL && mention->parent->kids[0] == mention;
        if (require_none(rw, called ? NULL : mention, "does something else with it",
                         "`%s` is only called", name->name))
            require_plain_call(rw, found, mention->parent);
        calls++;
    }
    require(rw, calls > 0, "`%s` is called", name->name);
}

static bool is_vectorize(const Node *node)
{
    return text_equal(qualified_name(node), "numpy.vectorize");
}

static const Node *function_given(const Node *argument)
{
    if (!argument->symbol)
        return argument->kind == N_LAMBDA ? argument : NULL;
    NodeList bindings = bindings_of(argument);
    const Node *function = bindings.count == 1 ? bindings.items[0]->parent : NULL;
    return node_is(function, N_FUNCTION) && !function->kids[DECORATORS] &&
                   !is_set_by_others(argument->symbol)
               ? function
               : NULL;
}

static bool is_list_of_float(const Node *types)
{
    return (types->kind == N_LIST || types->kind == N_TUPLE) && types->count == 1 &&
           text_among(qualified_name(types->kids[0]), "builtins.float numpy.float64 numpy.double");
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

static Vectorised *begin(Rewrite *rw, RecipeContext *context, const Node *function,
                         const Node *where)
{
    Vectorised *found = arena_one(context->arena, Vectorised);

    claim(rw, function);
    require(rw, !context->module->traps_floats, "floating-point warnings are not trapped");
    return formula_read(rw, function, where, &found->formula) ? found : NULL;
}

static const char *parameter_list(const Formula *formula)
{
    StringList names = {0};

    each_child(parameter, formula->parameters, 0)
        vec_push(arena_of(parameter), &names, parameter->kids[0]->name);
    return text_join(arena_of(formula->function), names, ", ");
}

static void define_function(Rewrite *rw, const Vectorised *found, const Node *statement)
{
    const Formula *formula = &found->formula;
    const char *step = indent_step(formula->function);

    require(rw, starts_line(statement) && ends_line(statement),
            "the statement has its line to itself");
    insert_before(rw, statement, "def %s(%s):", statement->kids[1]->name, parameter_list(formula));
    vec_each(local, formula->locals)
        insert_before(rw, statement, "%s%s = %s", step, (*local)->kids[1]->name,
                      formula_part(rw, formula, (*local)->kids[0]));
    replace(rw, statement, "%sreturn %s", step, formula_result(rw, formula));
}

static void call_directly(Rewrite *rw, Vectorised *found, const Node *call)
{
    Formula *formula = &found->formula;
    bool simple = true;

    require_plain_call(rw, found, call);
    if (!require(rw, !formula->locals.count, "the function is a single expression") ||
        is_refuted(rw))
        return;
    each_child(argument, call, 1)
        simple &= is_reference(argument) || argument->kind == N_INT || argument->kind == N_FLOAT;
    formula->arguments = simple ? call->kids + 1 : NULL;
    if (simple)
        replace(rw, call, "%s", formula_atom(rw, formula));
    else
        replace(rw, call->kids[0], "(lambda %s: %s)", parameter_list(formula),
                formula_result(rw, formula));
}

static void rewrite_call(RecipeContext *context, const Node *statement, const Node *call)
{
    const Node *argument = call_argument(call, 0, "pyfunc"),
               *types = call_argument(call, -1, "otypes");
    const Node *name =
        statement->count && statement->kids[0] == call ? assignment_target(statement) : NULL;
    const Node *function = argument ? function_given(argument) : NULL;
    Rewrite *rw = propose(context, call, "select with `where`, instead of vectorising `%s`",
                          argument ? brief_text(argument) : "");
    bool at_once = call->parent->kind == N_CALL && call->parent->kids[0] == call;

    require(rw, function != NULL, "the function is defined in this file");
    if (!function ||
        !require(rw,
                 call_positional_count(call) <= 1 && call_keywords_among(call, "pyfunc otypes") &&
                     (!types || is_list_of_float(types)),
                 "np.vectorize has no options but `otypes=[float]`") ||
        !require(rw, at_once || local_symbol(name), "it is called at once, or given a name"))
        return;
    Vectorised *found = begin(rw, context, function, call);
    if (!found)
        return;
    found->forces_float = types != NULL;
    drop_import(rw, call->kids[0]);
    if (at_once || !name) {
        call_directly(rw, found, call->parent);
        return;
    }
    require_only_calls(rw, found, name, argument);
    if (function->kind == N_LAMBDA)
        replace(rw, call, "lambda %s: %s", parameter_list(&found->formula),
                formula_result(rw, &found->formula));
    else
        define_function(rw, found, statement);
}

static void rewrite_decorated(RecipeContext *context, const Node *function, const Node *decorator)
{
    const Tree *tree = tree_of(function);
    const Node *body = function->kids[BODY];
    Rewrite *rw = propose(context, function, "select with `where`, instead of vectorising `%s`",
                          function->kids[TARGET]->name);
    Vectorised *found = begin(rw, context, function, body->kids[0]);

    if (!found)
        return;
    const Formula *formula = &found->formula;
    require_only_calls(rw, found, function->kids[TARGET], NULL);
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

static void visit(RecipeContext *context, Node *statement)
{
    const Node *decorators = statement->kind == N_FUNCTION ? statement->kids[DECORATORS] : NULL;

    if (decorators && decorators->count == 1 && is_vectorize(decorators->kids[0]))
        rewrite_decorated(context, statement, decorators->kids[0]);
    if (statement->kind >= N_IF || !map_get(&context->module->calls, "vectorize"))
        return;
    each_node(node, tree_of(statement), statement)
        if (node->kind == N_CALL && node->scope == statement->scope && is_vectorize(node->kids[0]))
            rewrite_call(context, statement, node);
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
     .needs = "The function has only assignments and up to six branches of arithmetic.\n"
              "Every call is in the same file, and passes float64 arrays or numbers.\n"
              "All branches give one type.\n"
              "No branch guards a division, root, logarithm or exponential, since both sides are "
              "evaluated.\n"},
    visit};
