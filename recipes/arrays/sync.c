/* RR-sync: bring a number from the device to the host less often.
 *
 *     for k in range(n):                  for k in range(n):
 *         u *= 0.9                   ->       u *= 0.9
 *         left = float(u.sum())           if n > 0:
 *                                             left = float(u.sum())
 *
 * With --check-every, a progress line and a convergence test run only every N passes.
 */
#include "recipes/common/conditions.h"
#include "recipes/common/convergence.h"
#include "recipes/common/guards.h"
#include "recipes/common/raising.h"
#include "recipes/loops/ir/header.h"
#include "recipes/recipes.h"

/* A loop this short prints a table of results, and no progress. */
enum { FEW_PASSES = 20 };
enum { MAX_GUARDED_LINES = 8 };

static StepList steps_until_exit(const Node *statement, const Node *loop)
{
    StepList steps = steps_of_loop(loop), later = {0};

    vec_each(step, steps)
        if ((*step)->id > step_of(statement)->id || *step == step_of(loop)->head)
            vec_push(arena_of(loop), &later, *step);
    return later;
}

/* "n > 0", if the loop is over a range whose bounds can be read again. A bound that may be no
 * integer need not compare, nor stay as it is, so then the range itself is kept. */
static const char *test_of_entry(Rewrite *rw, const Node *loop)
{
    if (!pass_number(loop) || !has_steady_bound(loop))
        return NULL;
    Range range = python_range(loop);
    if (value_is_integer(value_of(range.stop)) == YES)
        return text_format(arena_of(loop), "%s > %s", text_as(range.stop, BINDS_BIT_OR),
                           range.start ? text_of(range.start) : "0");
    const char *name = fresh_name(rw, loop, "passes");
    insert_above(rw, loop, "%s = %s", name, text_of(range.call));
    return name;
}

static void convert_after_loop(RecipeContext *context, const Node *statement, const Node *loop,
                               const Node *array)
{
    const Node *name = statement->kids[1], *value = statement->kids[0];
    Rewrite *rw = propose(context, statement, "work `%s` out once, after the loop", name->name);
    const char *guard = is_always_entered(loop) ? NULL : test_of_entry(rw, loop);

    claim(rw, loop);
    allow_short_guard(rw, loop, loop, MAX_GUARDED_LINES);
    require_array(rw, statement, IN_PLACE(array), FACT_GATE);
    require(rw, !name->symbol->captured && !frame_of(name)->dynamic, "no other code reads `%s`",
            name->name);
    require_none(rw, loop->kids[ELSE] ? loop->kids[ELSE] : jump_in(loop->kids[BODY], loop),
                 "leaves it another way", "every pass runs to its end");
    require(rw, !effects_of(value), "working out `%s` has no side effects", name->name);
    require_never_raises(rw, statement, value);
    require_unseen_after_error(rw, statement, name);
    require_unchanged(rw, steps_until_exit(statement, loop), value, "in the rest of the pass");
    if (guard)
        insert_after(rw, loop, "if %s:", guard);
    else
        require_entered(rw, loop, value);
    const char *indent = guard ? indent_step(loop) : "";
    int column = column_of(tree_of(loop), loop->span.start) + (int)bytes_of(indent).size;
    insert_after(rw, loop, "%s%s%s", indent, moved_text(statement, column),
                 trailing_comment(statement));
    delete_statement(rw, statement);
}

static bool is_read_only_after(const Node *name, const Node *loop)
{
    NodeList mentions = nodes_within(name->symbol->mentions, loop);

    vec_each(mention, mentions)
        if (*mention != name)
            return false;
    return is_live_before(step_of(loop)->after, name->symbol);
}

static bool match_conversion(const Node *statement, const Node *loop, Measure *out)
{
    const Node *name = assignment_target(statement);
    bool converts = false;

    if (!local_symbol(name) || loop->kids[BODY]->count == 1)
        return false;
    each_node(node, tree_of(name), statement->kids[0])
        converts |= calls(node, PY_FLOAT) || calls(node, ARRAY_ITEM);
    return converts && match_measure(loop, statement->kids[0], out) && out->is_inline &&
           is_read_only_after(name, loop);
}

static const Node *capture_of_output(const Module *module)
{
    vec_each(node, module->tree->nodes)
        if (text_among((*node)->name, "redirect_stdout capsys capfd") ||
            (text_equal((*node)->name, "stdout") && ((*node)->flags & IS_STORE)))
            return *node;
    return NULL;
}

static bool is_short(const Node *loop)
{
    Dim stop = value_of(python_range(loop).stop).number;

    return dim_is_constant(stop) && stop.offset <= FEW_PASSES;
}

static void print_less_often(RecipeContext *context, const Node *statement, const Measure *measure)
{
    const Node *loop = measure->loop, *call = statement->kids[0];
    int period = context->options->check_every ? context->options->check_every : 2;
    Rewrite *rw = propose(context, measure->feeders.count ? measure->feeders.items[0] : statement,
                          "print the progress less often");

    mark(rw, THINS_OUTPUT | NEEDS_CHECK_EVERY);
    claim(rw, frame_of(loop));
    require_private_measure(rw, measure);
    require(rw, call_keywords_among(call, "sep end flush"), "the lines go to the terminal");
    require_none(rw, module_search(context->module, capture_of_output), "captures them",
                 "the lines go to the terminal");
    each_child(argument, call, 1)
        require(rw, !effects_of(argument), "working out what is printed has no side effects");
    const char *due = periodic_test(loop, period, has_steady_bound(loop));
    if (!guard_feeders(rw, measure, statement, due))
        wrap_in_if(rw, statement, statement, due);
}

static bool match_progress(const Node *statement, const Node *loop, Measure *out)
{
    const Node *number = pass_number(loop);

    return statement->kind == N_EXPRESSION && calls(statement->kids[0], PY_PRINT) && number &&
           mentions_symbol(statement, number->symbol) && !is_short(loop) &&
           match_measure(loop, statement->kids[0], out) &&
           loop->kids[BODY]->count > out->feeders.count + 1;
}

static void visit(RecipeContext *context, Node *statement)
{
    const Node *loop = node_loop(statement);
    Convergence found;
    Measure measure;

    if (match_convergence(statement, &found) && found.measure.converts)
        test_less_often(context, &found);
    else if (!loop || statement->parent != loop->kids[BODY])
        return;
    else if (match_conversion(statement, loop, &measure))
        convert_after_loop(context, statement, loop, measure.array);
    else if (context->options->check_every != 1 && match_progress(statement, loop, &measure))
        print_less_often(context, statement, &measure);
}

const Recipe RR_SYNC = {{.name = "RR-sync",
                         .rules = "R104",
                         .title = "Wait for the device less often",
                         .why = "float(), .item() and print make the host wait for the device. "
                                "Doing that once, or every N passes, lets the work queue up.",
                         .before = "import numpy as np\n"
                                   "u = np.ones(100)\n"
                                   "for step in range(50):\n"
                                   "    u *= 0.9\n"
                                   "    left = float(u.sum())\n"
                                   "print(left)\n",
                         .after = "import numpy as np\n"
                                  "u = np.ones(100)\n"
                                  "for step in range(50):\n"
                                  "    u *= 0.9\n"
                                  "left = float(u.sum())\n"
                                  "print(left)\n",
                         .needs =
                             "A value moves after the loop if only later code reads it, and "
                             "nothing that it reads changes later in the pass.\n"
                             "Working it out cannot raise, and nothing sees it if the loop does.\n"
                             "Progress lines and convergence tests need --check-every N, and "
                             "RR-converge's conditions.\n"
                             "The value feeds no arithmetic in the loop.\n"},
                        visit};
