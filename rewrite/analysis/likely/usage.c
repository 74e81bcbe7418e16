/* What annotations say, and what only an array could be used for. */
#include "rewrite/analysis/likely/policy.h"

#include "rewrite/analysis/flow.h"
#include "rewrite/syntax/names.h"

#include <string.h>

/* With more, telling which uses belong to which costs too much. */
enum { MAX_BINDINGS = 8, MAX_ALIASES = 4 };

typedef struct {
    bool as_array;
    bool by_numpy; /* given to NumPy, which takes a list as well */
    bool as_list, as_object, as_generator, grows;
    bool looks_back, looks_ahead; /* arithmetic on `u[i - 1]`, and on `u[i + 1]` */
    bool is_computed, has_items;  /* as for guess_with_items */
    bool is_passed_on;            /* these are the uses within a function that it is given to */
    int rank;
    unsigned short_axes;
} Uses;

static const char *skip_prefix(const char *text, const char *prefix)
{
    return text_starts_with(text, prefix) ? text + strlen(prefix) : text;
}

static Guess of_type(const Node *where, const char *text, int depth);

static Guess of_alias(const Node *where, const char *name, int depth)
{
    const Symbol *symbol = scope_lookup(where->scope, name);

    if (!symbol || !symbol->bindings.count || depth >= MAX_ALIASES)
        return guess_form(FORM_UNKNOWN);
    const Node *owner = symbol->bindings.items[0]->parent;
    return node_is(owner, N_ASSIGN) ? of_type(owner, text_of(owner->kids[0]), depth + 1)
                                    : guess_form(FORM_UNKNOWN);
}

/* As text, since it may be quoted, and the tree keeps none for an assignment. */
static Guess of_type(const Node *where, const char *text, int depth)
{
    Arena *arena = arena_of(where);
    size_t size = 0;

    text += strspn(text, ": \t\"'");
    text = skip_prefix(skip_prefix(skip_prefix(text, "typing."), "Optional["), "None | ");
    while (is_word_byte(text[size]) || text[size] == '.')
        size++;
    const char *root =
        text_slice(arena, text, strcspn(text, ".") < size ? strcspn(text, ".") : size);
    const char *source = qualified_name_in(where->scope, root), *rest = text + size;
    if (!source)
        return of_alias(where, root, depth);
    const char *name =
        text_format(arena, "%s%.*s", source, (int)(size - strlen(root)), text + strlen(root));
    const char *union_with = strchr(rest, '|');
    if (union_with && !strstr(union_with, "None") && !strchr(union_with, ']'))
        return guess_form(FORM_UNKNOWN);
    if (text_among(name, "numpy.ndarray numpy.typing.NDArray"))
        return guess_array(0, 0, strstr(rest, "float64") ? DT_FLOAT64 : 0);
    if (api_function(name)->traits & FN_MAKES_STREAM)
        return guess_form(FORM_GENERATOR);
    if (api_function(name)->traits & FN_TO_PYTHON)
        return guess_form(FORM_NUMBER);
    if (text_among(name, "builtins.list builtins.tuple typing.List typing.Tuple typing.Sequence "
                         "collections.abc.Sequence builtins.dict typing.Dict builtins.str"))
        return (Guess){.form = *rest == '[' && !strstr(name, "ict") &&
                                       of_type(where, rest + 1, depth + 1).form == FORM_ARRAY
                                   ? FORM_ARRAYS
                                   : FORM_PYTHON,
                       .few = strstr(name, "uple") != NULL};
    const char *package = text_slice(arena, name, strcspn(name, "."));
    return guess_form(text_among(package, "torch jax pandas xarray scipy tensorflow")
                          ? FORM_FOREIGN
                          : FORM_UNKNOWN);
}

Guess guess_annotated(const Node *target)
{
    const Node *owner = target->parent;
    Span span = {target->outer.end, owner->span.end};

    if (owner->kind == N_PARAMETER && !owner->kids[2])
        return guess_form(FORM_UNKNOWN);
    if (owner->kind == N_PARAMETER)
        span = owner->kids[2]->span;
    else if (owner->kind == N_ASSIGN)
        span.end = owner->kids[0]->outer.start;
    return span.start < span.end && span.end - span.start < 200
               ? of_type(owner, tree_text(tree_of(target), span), 0)
               : guess_form(FORM_UNKNOWN);
}

Guess guess_promised(const Node *function)
{
    Span span = {function->kids[HEAD]->span.end, function->kids[BODY]->span.start};
    const char *arrow = function->kind == N_FUNCTION && span.start < span.end
                            ? strstr(tree_text(tree_of(function), span), "->")
                            : NULL;

    return arrow ? of_type(function, arrow + 2, 0) : guess_form(FORM_UNKNOWN);
}

static void add_uses(Uses *self, const Node *reference);
static void note_use(Uses *self, const Node *use);

/* A copy is of the same kind as its original. */
static void note_copy(Uses *self, const Node *call)
{
    const Node *copy = call->parent->kind == N_ASSIGN ? assignment_target(call->parent) : NULL;
    Uses inner = {.is_passed_on = true};

    if (self->is_passed_on || !copy || copy->kind != N_NAME || !copy->symbol)
        return;
    add_uses(&inner, copy);
    self->as_array |= inner.as_array && !inner.as_list && !inner.as_object;
    self->looks_back |= inner.looks_back;
    self->looks_ahead |= inner.looks_ahead;
}

static bool names_short_length(const Node *name)
{
    for (size_t i = 0; name->symbol && i < name->symbol->mentions.count; i++)
        if (is_held_short(name->symbol->mentions.items[i]))
            return true;
    return name->name && is_named_few(name->name);
}

/* `n, ndim = points.shape` */
static void note_lengths(Uses *self, const Node *names)
{
    self->rank = (int)names->count;
    for (uint32_t i = 0; i < names->count && i < MAX_AXES; i++)
        if (names_short_length(names->kids[i]))
            self->short_axes |= 1U << i;
}

/* `xp.zeros(n)` */
static bool is_of_namespace(const Node *attribute)
{
    const Api *row = api_function(text_format(arena_of(attribute), "numpy.%s", attribute->name));

    return row->id == NP_ARANGE || row->id == NP_WHERE || row->id == NP_ABS ||
           (row->traits & FN_BUILDS) || (row->result == AS_FILLED && (row->traits & FN_BLANK));
}

static bool marks_array(const Node *attribute, const Api *method)
{
    const Node *user = attribute->parent;

    if (text_equal(attribute->name, "T"))
        return user->kind != N_ASSIGN && user->kind != N_UPDATE &&
               (user->kind != N_BINARY || user->op == OP_MATMUL);
    /* `limits.min` is a number, and `grid.shape` may be all that a grid has of an array. */
    if (method->traits & FN_MARKS_RECEIVER)
        return method->result != AS_REDUCTION ||
               (user->kind == N_CALL && user->kids[0] == attribute);
    return member_traits(attribute->name) & MEMBER_MARKS_ARRAY;
}

static void note_attribute(Uses *self, const Node *attribute)
{
    const char *name = attribute->name;
    const Api *method = api_method(name, NULL);
    const Node *user = attribute->parent;
    int64_t axis;

    if (text_among(name, "append extend insert pop remove")) {
        self->as_list = self->grows = true;
    } else if (text_among(name, "keys items index count add update startswith join")) {
        self->as_list = true;
    } else if (method->result == AS_DRAW && (method->traits & FN_MARKS_RECEIVER)) {
        self->as_generator |= user->kind == N_CALL;
    } else if (marks_array(attribute, method)) {
        self->as_array = true;
    } else if (text_among(name, "tocsr tocsc tocoo toarray todense nnz indptr iloc loc columns "
                                "values groupby detach cuda matvec format pdf logpdf pmf cdf sf "
                                "ppf rvs entropy") ||
               is_of_namespace(attribute)) {
        self->as_object = true;
    }
    if (method->id == NP_COPY && user->kind == N_CALL && user->count == 1)
        note_copy(self, user);
    self->is_computed |= text_equal(name, "size") && user->kind != N_ATTRIBUTE &&
                         !(user->kind == N_CALL && user->kids[0] == attribute);
    if (member_traits(name) & MEMBER_LENGTHS && is_held_short(attribute))
        self->short_axes = ALL_AXES;
    if (!text_equal(name, "shape"))
        return;
    if (user->kind == N_ASSIGN && user->count == 2 && user->kids[1]->kind == N_TUPLE)
        note_lengths(self, user->kids[1]);
    else if (user->kind == N_SUBSCRIPT && user->count == 2 &&
             node_integer(tree_of(user), user->kids[1], &axis) && axis >= self->rank && axis > 0 &&
             axis < MAX_AXES)
        self->rank = (int)axis + 1;
}

/* Lists can be added and repeated, but not subtracted, scaled or compared with a number. */
static bool is_arithmetic_on(const Node *operand)
{
    const Node *user = operand->parent;

    if (user->kind == N_UNARY)
        return true;
    if (user->kind != N_BINARY && user->kind != N_UPDATE && user->kind != N_COMPARE)
        return false;
    const Node *other = user->kids[user->kids[0] == operand];
    if (other->kind == N_FLOAT || (other->kind == N_INT && user->op != OP_MULTIPLY))
        return true;
    if (user->op == OP_ADD)
        return user->kind == N_BINARY && is_arithmetic_on(user);
    return user->op == OP_MULTIPLY ? other->kind != N_INT
                                   : user->op < OP_BIT_AND && other->kind != N_STRING;
}

static void note_subscript(Uses *self, const Node *subscript)
{
    const Node *user = subscript->parent;
    bool sliced = false, open_ended = false;
    int rank = 0;

    each_child(index, subscript, 1) {
        self->as_object |= index->kind == N_STRING;
        sliced |= index->kind == N_SLICE;
        open_ended |= index->kind == N_ELLIPSIS;
        rank += !is_new_axis(index);
        self->as_array |= index->kind == N_COMPARE && index->op < OP_EQUAL &&
                          subscript->count == 2 && mentions_reference(index, subscript->kids[0]);
    }
    const Node *first = subscript->kids[subscript->count - 1];
    if (first->kind == N_BINARY && first->kids[1]->kind == N_INT && user->kind == N_BINARY) {
        self->looks_back |= first->op == OP_SUBTRACT;
        self->looks_ahead |= first->op == OP_ADD;
    }
    if (subscript->count > 2 || open_ended)
        self->as_array = true;
    else if (sliced)
        self->as_array |= is_arithmetic_on(subscript) ||
                          (user->kind == N_ASSIGN && user->kids[0] != subscript &&
                           (user->kids[0]->kind == N_INT || user->kids[0]->kind == N_FLOAT));
    if (sliced && (user->kind == N_ATTRIBUTE || user->kind == N_CALL))
        note_use(self, subscript);
    if (user->kind == N_SUBSCRIPT && user->kids[0] == subscript && !sliced)
        rank += (int)user->count - 1;
    if (!open_ended && rank > 1 && rank > self->rank && rank <= MAX_AXES)
        self->rank = rank;
}

static void note_passing(Uses *self, const Node *call, const Node *argument)
{
    const Node *function = callee_of(call)->function;
    Uses inner = {.is_passed_on = true};

    for (uint32_t i = 0; !self->is_passed_on && i < function->kids[HEAD]->count; i++)
        if (argument_for(call, function, i) == argument)
            add_uses(&inner, function->kids[HEAD]->kids[i]->kids[0]);
    self->as_array |= inner.as_array && !inner.as_list && !inner.as_object;
}

static void note_argument(Uses *self, const Node *call, const Node *argument)
{
    const Callee *callee = callee_of(call);

    if (call->kids[0] == argument || text_among(callee->name, "issparse isspmatrix"))
        self->as_object = true;
    else if (callee->function)
        note_passing(self, call, argument);
    else if (call->kids[1] == argument && !callee->receiver)
        self->by_numpy |=
            (callee->row->traits & FN_MARKS_INPUT) ||
            (callee->row->inputs && text_among(callee->owner, "numpy.fft numpy.linalg"));
}

static void note_use(Uses *self, const Node *use)
{
    const Node *user = use->parent;

    self->has_items |= is_taken_apart(use);
    self->is_computed |= (user->kind == N_BINARY || is_ufunc_call(user)) && is_numerical(user) &&
                         !is_taken_apart(use);
    if (user->kind == N_ATTRIBUTE)
        note_attribute(self, user);
    else if (user->kind == N_SUBSCRIPT && user->kids[0] == use)
        note_subscript(self, user);
    else if (user->kind == N_CALL)
        note_argument(self, user, use);
    else if (user->kind == N_BINARY && user->op == OP_MATMUL)
        self->by_numpy = true;
    else if (user->kind == N_KEYWORD && text_equal(user->name, "out"))
        self->by_numpy |= text_equal(callee_of(user->parent)->owner, "numpy");
}

static bool reaches(const Node *binding, const Node *use)
{
    NodeList bindings = bindings_of(use);

    vec_each(other, bindings)
        if (*other == binding)
            return true;
    return false;
}

static void add_uses(Uses *self, const Node *reference)
{
    if (reference->kind == N_ATTRIBUTE) {
        NodeList same = attributes_named(reference->scope->module, reference->name);
        vec_each(use, same)
            if (node_equal(tree_of(reference), (*use)->kids[0], reference->kids[0]))
                note_use(self, *use);
        return;
    }
    const Symbol *symbol = reference->symbol;
    if (symbol->bindings.count > MAX_BINDINGS)
        return;
    vec_each(use, symbol->mentions) {
        NodeKind user = (*use)->parent->kind;
        if (!((*use)->flags & IS_STORE) &&
            (user == N_ATTRIBUTE || user == N_SUBSCRIPT || user == N_CALL || user == N_BINARY ||
             user == N_KEYWORD || user == N_FOR || user == N_CLAUSE) &&
            reaches(reference, *use))
            note_use(self, *use);
    }
}

Guess guess_with_uses(Guess known, const Node *reference)
{
    bool open = known.form == FORM_UNKNOWN || (known.form == FORM_SCALAR && known.presumed) ||
                (known.form == FORM_NOTHING && reference->parent->kind == N_PARAMETER);

    if (!open &&
        !(known.form == FORM_ARRAY && (!known.rank || reference->parent->kind == N_PARAMETER)) &&
        !(known.form > FORM_ARRAY && known.few))
        return known;
    /* `xp` is by custom a namespace with NumPy's functions. */
    if (text_among(reference->name, "self cls xp") || reference->parent->kind == N_IMPORTED)
        return known;
    const Guesses *file = guesses_of(reference->scope->module);
    Uses uses = {0};
    add_uses(&uses, reference);
    /* A list could take a stencil too, but seldom does next to NumPy. */
    uses.as_array |= uses.looks_back && uses.looks_ahead && file->has_numpy;
    const Node *owner = reference->parent;
    uses.is_computed |= assignment_target(owner) == reference && is_numerical(owner->kids[0]);
    uses.as_array |= uses.is_computed && uses.has_items && file->has_numpy && !file->has_frames;
    if (known.form == FORM_ARRAY)
        return guess_reshaped(known, known.rank ? known.rank : uses.rank,
                              known.short_axes | uses.short_axes);
    if (!open) {
        known.few &= !uses.grows;
        known.detail = uses.grows ? NULL : known.detail;
        return known;
    }
    if (uses.as_object || uses.as_list)
        return guess_form(uses.as_object ? FORM_FOREIGN : FORM_PYTHON);
    if (uses.by_numpy || (uses.as_array && !file->has_tensors))
        return guess_array(uses.rank, uses.short_axes, 0);
    return uses.as_generator && known.form != FORM_SCALAR ? guess_form(FORM_GENERATOR) : known;
}

bool mentions_reference(const Node *root, const Node *reference)
{
    each_node(node, tree_of(root), root)
        if (node->kind == reference->kind && node_equal(tree_of(root), node, reference))
            return true;
    return false;
}
