/* RR-scipy: a sparse matrix is put together on the host. If it then only multiplies, CuPy gets a
 * copy, so that the vectors can stay on the device.
 *
 *     A = sp.diags(bands, offsets)      ->    A = _Sparse(sp.diags(bands, offsets))
 *     u = A @ u
 */
#include "recipes/port/scipy_sparse.h"

#include "recipes/port/api_library.h"
#include "rewrite/analysis/likely/guess.h"
#include "rewrite/analysis/location/analysis.h"

enum { MAX_DEPTH = 4 };

static bool is_sparse(const Node *value, int depth);

static bool returns_sparse(const Node *function, int depth)
{
    NodeList returns = scope_inside(function)->returns;

    return returns.count == 1 && returns.items[0]->count && returns.items[0]->kids[0] &&
           is_sparse(returns.items[0]->kids[0], depth + 1);
}

/* A wrong guess only wraps something that then does its own products. */
static bool is_sparse(const Node *value, int depth)
{
    const Node *called = value->kind == N_CALL ? value->kids[0] : NULL;
    const char *dotted = called ? qualified_name(called) : NULL;

    if (depth > MAX_DEPTH || (called && helper_named_by(called)))
        return false;
    if (dotted)
        return text_within(dotted, "scipy.sparse") &&
               !text_within(dotted, "scipy.sparse.linalg scipy.sparse.csgraph");
    if (called && callee_of(value)->function)
        return returns_sparse(callee_of(value)->function, depth);
    if (called)
        return text_among(called->name, "tocsr tocsc tocoo todia");
    if (value->kind == N_NAME)
        return sole_value(value) && is_sparse(sole_value(value), depth + 1);
    if (value->kind == N_UNARY)
        return is_sparse(value->kids[0], depth);
    if (value->kind != N_BINARY)
        return false;
    bool left = is_sparse(value->kids[0], depth), right = is_sparse(value->kids[1], depth);
    return (left && right) || (left && guess_of(value->kids[1]).form == FORM_NUMBER) ||
           (right && guess_of(value->kids[0]).form == FORM_NUMBER);
}

bool is_sparse_matrix(const Node *value)
{
    return is_sparse(value, 0);
}

typedef struct {
    bool has_other_use, is_hot;
} Uses;

static void note_uses(Uses *self, const Symbol *symbol, int depth);

static void note_argument(Uses *self, const Node *mention, const Node *call, int depth)
{
    Invocation invocation = invocation_of(call, NULL);
    const Node *function = invocation.function;

    for (uint32_t i = 0; function && i < function->kids[HEAD]->count; i++)
        if (invocation.given[i] == mention && depth < MAX_DEPTH &&
            tree_of(function) == tree_of(call)) {
            note_uses(self, function->kids[HEAD]->kids[i]->kids[0]->symbol, depth + 1);
            return;
        }
    self->has_other_use = true;
}

static const Node *other_factor(const Node *mention)
{
    const Node *user = mention->parent;

    if (user->kind == N_BINARY && user->kids[0] == mention &&
        (user->op == OP_MATMUL || user->op == OP_MULTIPLY))
        return user->kids[1];
    return user->kind == N_ATTRIBUTE && text_equal(user->name, "dot") &&
                   user->parent->kind == N_CALL && user->parent->count == 2
               ? user->parent->kids[1]
               : NULL;
}

static void note_uses(Uses *self, const Symbol *symbol, int depth)
{
    self->has_other_use |= symbol->bindings.count != 1;
    vec_each(at, symbol->mentions) {
        const Node *mention = *at, *user = mention->parent, *factor = other_factor(mention);
        if ((mention->flags & IS_STORE) ||
            (user->kind == N_ATTRIBUTE && text_equal(user->name, "shape")))
            continue;
        if (factor && step_of(factor) && !is_sparse(factor, 0) &&
            guess_of(factor).form != FORM_NUMBER && guess_of(factor).form != FORM_SCALAR)
            self->is_hot |= is_hot(mention);
        else if (user->kind == N_CALL && text_equal(helper_named_by(user->kids[0]), "helper._cg"))
            self->is_hot = true;
        else if (user->kind == N_CALL || user->kind == N_KEYWORD)
            note_argument(self, mention, user->kind == N_CALL ? user : user->parent, depth);
        else
            self->has_other_use = true;
    }
}

void move_sparse_matrix(RecipeContext *context, const Node *assignment)
{
    const Node *target = assignment_target(assignment), *value = assignment->kids[0];
    Symbol *symbol = target ? target->symbol : NULL;
    Uses uses = {0};

    if (!symbol || value->kind == N_NAME || !is_sparse(value, 0) ||
        is_among_on_host(context->options->on_host, "scipy.sparse") ||
        (!symbol->scope->parent && is_read_by_others(symbol) &&
         is_loaded_by_others(context->module)))
        return;
    note_uses(&uses, symbol, 0);
    if (uses.has_other_use || !uses.is_hot)
        return;
    Rewrite *rw = propose(context, value, "multiply by `%s` on the device", symbol->name);
    Library library = {.rw = rw, .where = value};
    mark(rw, ROUNDS_DIFFERENTLY);
    wrap_in_call(rw, value, library_helper(&library, "_Sparse"));
    library_close(&library);
}
