/* Ways to reach elements that cost more than they need to, or that miss the array. */
#include "assess/rules/rules.h"
#include "recipes/common/conditions.h"
#include "recipes/common/coordinates.h"
#include "recipes/port/api_views.h"
#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/project.h"
#include "rewrite/library/quirks.h"

static bool indexes_array(const Node *use)
{
    const Node *user = use->parent;

    return user->kind == N_SUBSCRIPT && user->kids[0] != use &&
           guess_of(user->kids[0]).form <= FORM_ARRAY;
}

static bool only_indexes(const Node *target)
{
    if (target->kind == N_TUPLE) {
        each_child(part, target, 0)
            if (!only_indexes(part))
                return false;
        return true;
    }
    NodeList reads = local_symbol(target) ? reads_of(target) : (NodeList){0};
    vec_each(read, reads)
        if (!indexes_array(*read))
            return false;
    return reads.count > 0;
}

/* `a[rows, cols]` can take the mask, and `x[rows]` with `y[cols]` cannot. */
static bool stay_together(const Node *targets)
{
    NodeList reads = targets->kind == N_TUPLE ? reads_of(targets->kids[0]) : (NodeList){0};

    vec_each(read, reads)
        for (uint32_t i = 1; i < targets->count; i++)
            if (!mentions_symbol((*read)->parent, targets->kids[i]->symbol))
                return false;
    return true;
}

static void check_coordinates(Assessor *self, const Node *node)
{
    Coordinates found;

    if (!match_coordinates(node, &found))
        return;
    Guess mask = guess_of(found.mask);
    if (mask.form > FORM_ARRAY || (mask.form == FORM_ARRAY && !is_data(mask)))
        return;
    const Node *target = node->parent->kids[0] == node ? assignment_target(node->parent) : NULL;
    if (target ? only_indexes(target) && stay_together(target) : indexes_array(node))
        report(self, node, "the coordinates from `%s` are only used as an index", brief_text(node));
}

const Rule RULE_COORDINATES = {
    {"R204", "index-by-coordinates", RULE_REFACTOR, FOR_ALL, "Indexing by way of nonzero",
     .why = "The coordinates must be counted and written out, and then drive a gather or scatter. "
            "With the mask itself, a store is one elementwise pass.",
     .advice = "Index with the mask.",
     .fine = "Three-argument `where`, and coordinates that are also used as numbers.",
     .recipes = "RR-mask",
     .before = "import numpy as np\n"
               "a = np.linspace(-1.0, 1.0, 1000)\n"
               "low = np.nonzero(a < 0.0)\n"
               "a[low] = 0.0\n"
               "print(a.sum())\n",
     .after = "import numpy as np\n"
              "a = np.linspace(-1.0, 1.0, 1000)\n"
              "a[a < 0.0] = 0.0\n"
              "print(a.sum())\n"},
    ON(N_CALL) | ON(N_SUBSCRIPT),
    check_coordinates,
    false};

static bool is_written(const Node *use)
{
    const Node *user = use->parent;

    if (user->kind == N_SUBSCRIPT && user->kids[0] == use)
        return (user->flags & IS_STORE) || (holds_array(user) && is_written(user));
    if (user->kind == N_ATTRIBUTE)
        return (api_method(user->name, NULL)->effects & (WRITES | COLLECTS | DRAWS)) == WRITES &&
               user->parent->kind == N_CALL;
    if (user->kind == N_CALL)
        return (function_row_of(user)->effects & (WRITES | ANYTHING | DRAWS)) == WRITES &&
               user->kids[1] == use;
    return (user->kind == N_UPDATE && user->kids[1] == use) ||
           (user->kind == N_KEYWORD && text_equal(user->name, "out"));
}

static bool is_returned(const Symbol *symbol)
{
    vec_each(mention, symbol->mentions)
        if (node_statement(*mention)->kind == N_RETURN)
            return true;
    return false;
}

/* Whether the program goes on to expect the write in the original. */
static bool is_needed_after(const Node *source, const Node *write, const Node *view)
{
    Symbol *symbol = local_symbol(source);

    if (symbol) {
        NodeList bindings = bindings_of(source);
        vec_each(read, symbol->mentions) {
            const Node *user = (*read)->parent;
            bool asks_shape = member_traits(user->name) & MEMBER_DESCRIBES;
            if (*read != source && !((*read)->flags & IS_STORE) && !asks_shape &&
                ((*read)->id > write->id || node_contains(node_loop(write), *read)) &&
                bindings.count && bindings_of(*read).count &&
                bindings_of(*read).items[0] == bindings.items[0])
                return true;
        }
        if (!bindings.count || bindings.items[0]->parent->kind != N_PARAMETER)
            return false;
    }
    return !view || !is_returned(view->symbol);
}

static const Node *write_through(const Node *call, const Node *source)
{
    const Node *view = call->parent->kids[0] == call ? assignment_target(call->parent) : NULL;

    if (is_written(call))
        return call;
    NodeList reads = local_symbol(view) ? reads_of(view) : (NodeList){0};
    vec_each(read, reads)
        if (is_written(*read) && is_needed_after(source, *read, view))
            return *read;
    return NULL;
}

/* Of a vector, diag builds a new matrix. Where the rank is unknown, the result is taken for a
 * diagonal if it is only ever written, or is written by one index and never given two. */
static bool gives_diagonal(const Node *call, const Node *source, const Node *write)
{
    if (guess_of(source).rank || write == call)
        return guess_of(source).rank != 1;
    NodeList reads = reads_of(assignment_target(call->parent));
    bool is_read = false;
    vec_each(read, reads) {
        const Node *user = (*read)->parent;
        if (user->op == OP_MATMUL ||
            (user->kind == N_SUBSCRIPT && user->kids[0] == *read && user->count > 2))
            return false;
        is_read |= !is_written(*read);
    }
    return !is_read || (write->parent->kind == N_SUBSCRIPT && (write->parent->flags & IS_STORE));
}

static void check_write_through(Assessor *self, const Node *call)
{
    const Api *row = numpy_row_of(call);

    if (!(quirks_of(TARGET_CUPYNUMERIC, row->id) & QUIRK_COPIES) || row->traits & FN_ELEMENTWISE ||
        (row->id == NP_EINSUM && !only_picks_elements(call)))
        return;
    const Node *source = api_argument(call, row->id == NP_EINSUM, NULL), *root = source;
    while (node_is(root, N_SUBSCRIPT))
        root = root->kids[0];
    if (!root || guess_of(source).form > FORM_ARRAY || guess_of(call).home == HOME_HOST)
        return;
    const Node *write = is_reference(root) ? write_through(call, root) : NULL;
    if (!write && row->id != NP_DIAG && is_handed_out(call, source) &&
        !(row->id == NP_RESHAPE && may_only_add_axes(call, source)))
        report(self, call,
               "callers get the result of `%s`, a copy on cuPyNumeric, as a view of `%s`",
               callee_of(call)->name, brief_text(source));
    if (!write || (row->id == NP_DIAG && !gives_diagonal(call, source, write)))
        return;
    report(self, write->parent->kind == N_SUBSCRIPT ? write->parent : write,
           "this writes to the result of `%s`, a copy on cuPyNumeric, so `%s` stays as it was",
           callee_of(call)->name, brief_text(source));
}

const Rule RULE_WRITE_THROUGH = {
    {"R205", "write-through-copy", RULE_REFACTOR, FOR_CUPYNUMERIC, "Write through a reshaped view",
     .why = "diag, flip, ravel and reshape give a view in NumPy and a copy on cuPyNumeric. A write "
            "to the result is lost without an error, and the answer changes.",
     .advice = "Write to the array itself, by slices or with np.fill_diagonal, or assign the "
               "result back.",
     .fine = "Reading through them, and writing when the original is not used again.",
     .before = "import numpy as np\n"
               "grid = np.zeros((30, 30))\n"
               "flat = grid.ravel()\n"
               "flat[:30] = 1.0\n"
               "print(grid.sum())\n",
     .after = "import numpy as np\n"
              "grid = np.zeros((30, 30))\n"
              "grid[0, :] = 1.0\n"
              "print(grid.sum())\n"},
    ON(N_CALL),
    check_write_through,
    false};

static void check_own_transpose(Assessor *self, const Node *statement)
{
    const Node *value = statement->kids[0], *target = statement->kids[1];
    const Node *array = target->kind == N_SUBSCRIPT ? target->kids[0] : target;

    if (value->kind != N_ATTRIBUTE || !text_equal(value->name, "T") ||
        (statement->kind == N_ASSIGN && array == target) ||
        !node_equal(self->module->tree, value->kids[0], array) || !holds_array(array) ||
        guess_of(array).home == HOME_HOST || guess_of(array).rank == 1)
        return;
    report(self, statement, "`%s` is written while its transpose is read", brief_text(array))->fix =
        (Fix){FIX_NOW, "RR-import", "--port", "copy the transpose first"};
}

const Rule RULE_OWN_TRANSPOSE = {{"N006", "own-transpose", RULE_REFACTOR, FOR_CUPYNUMERIC,
                                  "Array updated from its own transpose",
                                  .why = "NumPy notices the overlap and copies. On cuPyNumeric `a "
                                         "+= a.T` ends the process, and `a[:] = a.T` does nothing.",
                                  .advice = "Copy the transpose first.",
                                  .fine = "`a = a + a.T`, which makes a new array.",
                                  .recipes = "RR-import",
                                  .before = "import numpy as np\n"
                                            "a = np.triu(np.ones((100, 100)))\n"
                                            "a += a.T\n"
                                            "print(a.sum())\n",
                                  .after = "import numpy as np\n"
                                           "a = np.triu(np.ones((100, 100)))\n"
                                           "a += a.T.copy()\n"
                                           "print(a.sum())\n"},
                                 ON(N_ASSIGN) | ON(N_UPDATE),
                                 check_own_transpose,
                                 false};
