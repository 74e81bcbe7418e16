/* RR-compile: hand a loop that has no array form to Numba.
 *
 *     for i in range(1, n):                  if _loop(n=n, u=u):
 *         u[i] += 0.5 * u[i - 1]      ->         pass
 *                                            else:  # numlift: the original, for other inputs
 *
 * kernel.h says how, and docs/speed-up.md what it takes. */
#include "recipes/compile/candidates.h"
#include "recipes/compile/writer.h"
#include "recipes/recipes.h"

static const char COMPILES[] = "Numba can do all that the loop does";

static bool has_return(const Node *loop)
{
    return nodes_within(frame_of(loop)->returns, loop).count;
}

/* A `return` takes the rest of the function along, if the loop is one of its own statements. */
static const Node *last_compiled(const Node *loop)
{
    const Node *block = loop->parent;

    if (!has_return(loop))
        return loop;
    return block->parent == frame_of(loop)->node ? block->kids[block->count - 1] : NULL;
}

static void add_word(Arena *arena, StringList *words, const char *word)
{
    if (!list_contains(*words, word))
        vec_push(arena, words, word);
}

/* The probe follows these into the functions that they lead to. */
static StringList words_of(const Node *first, const Node *last)
{
    Arena *arena = arena_of(first);
    StringList words = {0};

    for (uint32_t id = first->id; id <= last->last_id; id++) {
        const Node *node = tree_of(first)->nodes.items[id];
        const char *text = node->kind == N_STRING ? text_of(node) : "";
        if (node->kind == N_NAME || node->kind == N_ATTRIBUTE)
            add_word(arena, &words, node->kind == N_NAME ? node->name : mangled_name(node));
        else if (node->parent->kind == N_SUBSCRIPT && strlen(text) > 2)
            add_word(arena, &words, text_slice(arena, text + 1, strlen(text) - 2));
    }
    vec_each(symbol, frame_of(first)->variables)
        if ((*symbol)->captured && frame_of(first)->parent)
            add_word(arena, &words, (*symbol)->name);
    return words;
}

static void state_obstacle(Rewrite *rewrite, const Kernel *kernel)
{
    const Node *culprit = kernel->obstacle.culprit;
    const Module *module = culprit->scope->module;

    if (module == kernel->first->scope->module)
        require_none(rewrite, culprit, kernel->obstacle.does, "%s", COMPILES);
    else
        require_none(rewrite, kernel->first,
                     text_format(kernel->arena, "leads to %s:%d, which %s", module->path,
                                 tree_line(module->tree, culprit->span.start),
                                 kernel->obstacle.does),
                     "%s", COMPILES);
}

static void compile_loop(RecipeContext *context, const Node *loop)
{
    Rewrite *rewrite = loop->kind == N_FOR ? propose(context, loop, "compile the loop over `%s`",
                                                     brief_text(loop->kids[TARGET]))
                                           : propose(context, loop, "compile the `while` loop");
    Kernel kernel = {context->arena, .rewrite = rewrite, .first = loop,
                     .last = last_compiled(loop)};
    Writer writer = {.kernel = &kernel, context->arena, top_statement(loop)};
    KernelText text = {0};

    if (!require(rewrite, !context->options->port, "it is not part of a port") ||
        !require(rewrite, kernel.last,
                 "a `return` in it leaves a function that the loop is directly in") ||
        !kernel.last ||
        !require(rewrite, !frame_of(loop)->dynamic, "no variable is reached by its name as text"))
        return;
    kernel.returns = has_return(loop);
    if (context->options->observations) {
        kernel.observed =
            observed_kinds(rewrite, loop, words_of(loop, kernel.last), kind_tools(context->arena));
        if (!kernel.observed ||
            !require(rewrite, kernel.observed->kinds.count, "the RUN reaches it"))
            return;
    }
    if (!deduce_kernel(&kernel) || !write_kernel(&writer, &text)) {
        state_obstacle(rewrite, &kernel);
        return;
    }
    require(rewrite, true, "%s", COMPILES);
    if (kernel.rounds_differently)
        mark(rewrite, ROUNDS_DIFFERENTLY);
    add_helpers(&writer);
    define_above(rewrite, writer.top, text.definitions);
    guard_by_hand(rewrite, loop, kernel.last, text.test, text.lines);
}

/* All are proposed at the first, in an order of their own. */
static void visit(RecipeContext *context, Node *statement)
{
    if (context->rewrites.count || !is_candidate_loop(statement))
        return;
    NodeList loops = candidate_loops(context->module);
    vec_each(loop, loops)
        compile_loop(context, *loop);
}

const Recipe RR_COMPILE = {
    {.name = "RR-compile",
     .title = "Compile loops with Numba",
     .opt_in = true,
     .why = "A recurrence, a search or a Markov chain has no array form, and spends its time in "
            "Python. Compiled, the same loop runs as fast as C. `--compile` turns this on, since "
            "the program then needs Numba to be fast.",
     .before = "import numpy as np\n"
               "u = np.ones(100)\n"
               "for i in range(1, 100):\n"
               "    u[i] += 0.5 * u[i - 1]\n"
               "print(u.sum())\n",
     .after = "import numpy as np\n"
              "u = np.ones(100)\n"
              "@_kernel(_given(\"u\", \"float64[1]\", written=True))\n"
              "def _loop(u):\n"
              "    for i in range(1, 100):\n"
              "        u[i] += 0.5 * u[i - 1]\n"
              "    return ()\n"
              "if _loop(u=u):\n"
              "    pass\n"
              "else:  # numlift: the original, for other inputs\n"
              "    for i in range(1, 100):\n"
              "        u[i] += 0.5 * u[i - 1]\n"
              "print(u.sum())\n",
     .needs = "The loop, and each function that it calls, uses only what Numba has.\n"
              "Each variable keeps one type after the first pass, or only kinds of number.\n"
              "Other inputs, an error or an integer past 64 bits run the original.\n"},
    visit};
