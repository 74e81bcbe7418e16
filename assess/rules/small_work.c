/* Loops that call on NumPy again and again, and never for more than a few numbers. */
#include "assess/cost.h"
#include "assess/rules/rules.h"

enum { MAX_CALL_DEPTH = 5, MOST_NODES = 4000, FEWEST_PASSES = 20, SMALLS_FOR_A_DOUBT = 2 };

/* Of a value, or of an operation by its largest. An open one is an array of unknown size. */
typedef enum { SIZE_NO_ARRAY, SIZE_SMALL, SIZE_UNKNOWN, SIZE_OPEN, SIZE_LARGE } Size;

typedef struct {
    const Node *small;  /* the first operation on a few numbers */
    int smalls, doubts; /* such operations, and those on what may be any size */
    int budget;
    bool is_script; /* elsewhere, what cannot be seen is as likely a large array as not */
} Search;

static Size size_of(const Node *node)
{
    Guess guess = guess_of(node);
    Magnitude elements = guess_magnitude(guess);

    if (is_data(guess) && elements.is_known && elements.about > SHORT_LENGTH)
        return SIZE_LARGE;
    if (is_data(guess))
        return elements.is_known && !elements.is_example ? SIZE_SMALL : SIZE_OPEN;
    if (guess.form == FORM_SCALAR || guess.form == FORM_ARRAY)
        return SIZE_SMALL;
    return guess.form == FORM_NUMBER || guess.form == FORM_PYTHON || guess.form == FORM_GENERATOR
               ? SIZE_NO_ARRAY
               : SIZE_UNKNOWN;
}

static Size larger(Size a, Size b)
{
    return a > b ? a : b;
}

static Size size_of_arguments(const Node *call)
{
    Size size = SIZE_NO_ARRAY;

    vec_each(argument, callee_of(call)->arguments)
        size = larger(size, size_of(*argument));
    return size;
}

static bool is_numpy_work(const Node *call)
{
    const Api *row = numpy_row_of(call);

    /* A join only keeps the results, and has a rule of its own. */
    return is_draw(call) ||
           (row->id && !(row->traits & (FN_MEASURES | FN_JOINS)) && !(row->effects & EMITS));
}

/* Also a constructor, or the file's only method of that name. */
static const Node *function_run_by(const Node *call)
{
    const Node *called = call->kids[0];
    const NodeList *named = called->name
                                ? map_get(&call->scope->module->functions,
                                          called->kind == N_NAME ? "__init__" : called->name)
                                : NULL;
    Node *receiver;

    if (callee_of(call)->function || callee_of(call)->row->id || !named)
        return callee_of(call)->function;
    vec_each(function, *named)
        if ((called->kind == N_NAME || named->count == 1) && may_call(call, *function, &receiver))
            return *function;
    return NULL;
}

/* In a script, plain Python that is given something unknown is no sign of an array. */
static Size believed(const Search *self, Size size)
{
    return size == SIZE_UNKNOWN && self->is_script ? SIZE_NO_ARRAY : size;
}

static Size size_of_operation(const Search *self, const Node *node)
{
    if (node->kind == N_CALL && is_numpy_work(node))
        return larger(larger(SIZE_SMALL, size_of(node)),
                      is_draw(node) ? SIZE_SMALL : size_of_arguments(node));
    if (node->kind == N_SUBSCRIPT && holds_array(node->kids[0]))
        return node->parent->kind == N_SUBSCRIPT && node->parent->kids[0] == node ? SIZE_NO_ARRAY
               : guess_of(node).presumed && !self->is_script                      ? SIZE_UNKNOWN
                                                                                  : size_of(node);
    if (node->kind == N_CALL && !callee_of(node)->row->id)
        return size_of_arguments(node) > SIZE_SMALL ? believed(self, size_of_arguments(node))
                                                    : SIZE_NO_ARRAY;
    if (node->kind == N_BINARY || node->kind == N_UPDATE)
        return larger(believed(self, size_of(node->kids[0])),
                      believed(self, size_of(node->kids[1])));
    return SIZE_NO_ARRAY;
}

static bool is_all_small(Search *self, const Node *root, int depth);

/* False if the node works on a whole array, at once or in a loop. */
static bool note_operation(Search *self, const Node *node, int depth)
{
    const Node *function = node->kind == N_CALL ? function_run_by(node) : NULL;

    if (node_is_loop(node) && passes_of(node)->over >= OVER_CELLS)
        return false;
    if (function)
        return depth && is_all_small(self, function->kids[BODY], depth - 1);
    Size size = size_of_operation(self, node);
    self->smalls += size == SIZE_SMALL;
    self->doubts += size > SIZE_SMALL;
    if (size == SIZE_SMALL && !self->small)
        self->small = node;
    return size <= (self->is_script ? SIZE_OPEN : SIZE_SMALL);
}

static bool is_all_small(Search *self, const Node *root, int depth)
{
    Node **nodes = tree_of(root)->nodes.items;

    for (uint32_t id = root->id; id <= root->last_id; id++) {
        const Node *node = nodes[id];
        if (node->kind == N_FUNCTION || node->kind == N_RAISE ||
            (node->kind == N_BLOCK && node != root && is_cold_part(node)))
            id = node->last_id;
        else if (--self->budget < 0 || !note_operation(self, node, depth))
            return false;
    }
    return true;
}

static const Node *small_work_in(const Node *loop)
{
    const Node *body = loop->kids[loop->kind == N_COMPREHENSION ? 0 : BODY];
    Search search = {.budget = MOST_NODES,
                     .is_script = !is_in_package(loop->scope->module) &&
                                  works_when_run(loop->scope->module)};

    if (passes_of(loop)->over == OVER_FEW || passes_of(loop)->over >= OVER_CELLS ||
        !is_surely_long(loop) || nearby_heat_of(body).loop != loop ||
        likely_passes(loop) < FEWEST_PASSES)
        return NULL;
    return is_all_small(&search, loop->kind == N_WHILE ? loop : body, MAX_CALL_DEPTH) &&
                   search.smalls >= SMALLS_FOR_A_DOUBT * search.doubts
               ? search.small
               : NULL;
}

static void check_small_work(Assessor *self, const Node *loop)
{
    /* A port has chosen already which small work stays on the host. */
    if (is_test(self->module->path) || is_ported(self->module) || piecemeal_loop_around(loop))
        return;
    const Node *small = small_work_in(loop);
    for (const Node *outer = loop; small && (outer = loop_around(outer));)
        if (small_work_in(outer))
            return;
    if (!small || is_diagnostic(loop))
        return;
    Finding *finding =
        report(self, loop, "this loop works on only a few numbers at a time, as in `%s`",
               brief_text(small));
    finding->lines.last = tree_line(
        self->module->tree, loop->kind == N_COMPREHENSION ? loop->span.end : statement_end(loop));
}

const Rule RULE_SMALL_WORK = {
    {"N104", "small-work-loop", RULE_INFO, FOR_GPUS, "Loop of operations on a few numbers",
     .why = "A GPU runtime takes microseconds to start each operation, however small. On single "
            "numbers and short vectors that is all the time there is, so the loop gets slower.",
     .advice = "Leave the loop on NumPy, or run many cases at once, as one more axis.",
     .fine = "Loops that also work on whole arrays, short loops, and loops of plain Python. A loop "
             "over an array's elements is R101 or R103 instead.",
     .before = "import numpy as np\n"
               "x, v = np.array([1.0, 0.0]), np.array([0.0, 1.0])\n"
               "for step in range(1000):\n"
               "    v -= 0.01 * x / np.linalg.norm(x) ** 3\n"
               "    x += 0.01 * v\n"
               "print(x)\n"},
    ON_LOOPS,
    check_small_work,
    false};
