/* Rewrites a value of the body in terms of what holds before the nest, so that a guard can test it:
 * variables give way to their definitions, and elements to what was just stored in them. */
#include "recipes/loops/idioms/idiom.h"

/* Beyond this, a guard is neither readable nor much cheaper than the statement. */
enum { MAX_NODES = 60 };

typedef struct {
    Nest *nest;
    int room;
} Unfolding;

static Expr *unfold(Unfolding *self, Expr *value, const Statement *statement);

static bool follows_kept_loop(const Nest *nest, Linear form)
{
    for (int i = 0; i < form.count; i++) {
        Variable variable = nest->variables.items[form.terms[i].variable];
        if (variable.kind == V_INDEX && !variable.loop->is_vector)
            return true;
    }
    return false;
}

static bool is_in_kept_loop(const Statement *statement)
{
    for (const Loop *loop = statement->loop; loop; loop = loop->parent)
        if (!loop->is_vector)
            return true;
    return false;
}

static bool has_fixed_bounds(const Nest *nest, const Loop *loop)
{
    return loop->is_vector && !nest->scheme.is_wavefront && !follows_kept_loop(nest, loop->start) &&
           !follows_kept_loop(nest, loop->stop);
}

bool is_same_element(const Expr *a, const Expr *b)
{
    int64_t distance;

    if (a->input != b->input || a->subscripts.count != b->subscripts.count)
        return false;
    for (size_t i = 0; i < a->subscripts.count; i++) {
        const Subscript *mine = &a->subscripts.items[i], *theirs = &b->subscripts.items[i];
        if (!(is_whole_slice(mine) && is_whole_slice(theirs)) &&
            !(mine->is_affine && theirs->is_affine &&
              linear_distance(mine->form, theirs->form, &distance) && !distance))
            return false;
    }
    return true;
}

/* The last store to the array that may come before the statement, or NULL. */
static const Statement *store_before(const Nest *nest, const Input *array,
                                     const Statement *statement)
{
    const Statement *last = NULL;

    vec_each(touch, nest->touches) {
        const Statement *other = touch->statement;
        bool is_earlier = other->kind == S_KEPT ? nest->scheme.moves_after
                                                : other->position < statement->position ||
                                                      is_in_kept_loop(other) || !array->rank;
        if (touch->writes && touch->access->input == array && is_earlier)
            last = other;
    }
    return last;
}

static Expr *stored_value(Unfolding *self, const Expr *access, const Statement *store)
{
    if (store->kind != S_STORE || !store->keeps_value || store->path || store->folds ||
        store->total || is_in_kept_loop(store) || is_running_sum(store->value) ||
        !is_same_element(store->target, access) || store->value->firm != access->axes)
        return NULL;
    return unfold(self, store->value, store);
}

static Expr *unfold_access(Unfolding *self, Expr *access, const Statement *statement)
{
    const Statement *store = store_before(self->nest, access->input, statement);

    if (self->nest->scheme.is_wavefront && access->input->is_written)
        return NULL;
    if (store)
        return stored_value(self, access, store);
    Expr *copy = expr_copy(self->nest, access);
    vec_each(subscript, copy->subscripts) {
        if ((subscript->is_affine && follows_kept_loop(self->nest, subscript->form)) ||
            (subscript->kind == SUB_SWEEP && !has_fixed_bounds(self->nest, subscript->loop)))
            return NULL;
        if (subscript->index && subscript->kind != SUB_SWEEP &&
            !(subscript->index = unfold(self, subscript->index, statement)))
            return NULL;
        for (size_t i = 0; i < COUNT_OF(subscript->limits); i++)
            if (subscript->limits[i] &&
                !(subscript->limits[i] = unfold(self, subscript->limits[i], statement)))
                return NULL;
    }
    return copy;
}

static Expr *unfold(Unfolding *self, Expr *value, const Statement *statement)
{
    if (--self->room < 0 ||
        (spans_blocks(self->nest, value) && (value->kind != E_ACCESS || is_gathered(value))))
        return NULL;
    switch (value->kind) {
    case E_ACCESS:
        return unfold_access(self, value, statement);
    case E_INDEX:
        return has_fixed_bounds(self->nest, value->loop) ? value : NULL;
    case E_POSITION:
        return follows_kept_loop(self->nest, value->form) ? NULL : value;
    case E_TEMP:
        if (!value->definition || value->temp->is_owned || value->definition->axes != value->axes)
            return NULL;
        return unfold(self, value->definition, value->setter);
    case E_HELPER:
        return unfold(self, value->definition, statement);
    case E_OPAQUE:
        vec_each(read, value->kids)
            if ((*read)->kind != E_ACCESS || (*read)->input->is_written ||
                (*read)->subscripts.count)
                return NULL;
        return value;
    case E_IDIOM:
        if (value->idiom->is_unrepeatable)
            return NULL;
        break;
    case E_PART:
    case E_FILLED:
        return NULL;
    default:
        break;
    }
    Expr *copy = expr_copy(self->nest, value);
    copy->kids = (ExprList){0};
    vec_each(kid, value->kids) {
        Expr *unfolded = unfold(self, *kid, statement);
        if (!unfolded)
            return NULL;
        vec_push(self->nest->arena, &copy->kids, unfolded);
    }
    return copy;
}

Expr *value_on_entry(Nest *self, Expr *value, const Statement *statement)
{
    return unfold(&(Unfolding){self, MAX_NODES}, value, statement);
}
