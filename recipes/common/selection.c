#include "recipes/common/selection.h"

#include "recipes/common/operation.h"
#include "rewrite/analysis/flow.h"

/* Past these, the length counts as in doubt. */
enum { MOST_FOLLOWED = 1000, MOST_CALLS = 8 };

/* An expression is followed either for its length, or for a number that becomes one. */
typedef enum { LENGTH, NUMBER, ASPECT_COUNT } Aspect;

/* A call of one of the file's functions, which the search has entered. */
typedef struct Entered {
    const Node *call;
    struct Entered *outer;
    int depth;
    NodeList followed[ASPECT_COUNT]; /* bindings, which each call gives other values */
} Entered;

typedef struct {
    Rewrite *rewrite;
    const Node *loop;
    const char *sentence;
    Entered *entered;                /* or NULL */
    NodeList followed[ASPECT_COUNT]; /* bindings in the loop */
    int steps;                       /* bindings and calls followed in all */
} Search;

static void search(Search *self, const Node *node, Aspect aspect);

static void doubt(Search *self, const Node *culprit, const char *what)
{
    doubt_unless_none(self->rewrite, culprit, what, "%s", self->sentence);
}

static bool may_go_on(Search *self, const Node *node, int depth)
{
    if (++self->steps <= MOST_FOLLOWED && depth <= MOST_CALLS)
        return true;
    if (self->steps <= MOST_FOLLOWED + 1)
        doubt(self, node, "leads too far to follow");
    self->steps = MOST_FOLLOWED + 1;
    return false;
}

static Truth test_no_mask(const OperandValues *self)
{
    Value index = self->values[0];
    Truth is_mask = truth_and(value_is_array(index), value_has_dtype(index, DT_BOOL));

    return is_mask == MAYBE ? MAYBE : truth_of(is_mask == NO);
}

/* np.nonzero gives a tuple, and a list may become an array. */
static bool may_have_length(const Node *node)
{
    return value_is(value_of(node), K_ARRAY | K_TUPLE | K_LIST) != NO;
}

static const Node *argument_for(const Entered *entered, const Node *binding)
{
    const Node *parameter = binding->parent;

    if (!entered || parameter->kind != N_PARAMETER)
        return NULL;
    const Callee *callee = callee_of(entered->call);
    Node **given = match_arguments(entered->call, callee->receiver, callee->function);
    return parameter->parent->parent == callee->function ? given[node_index(parameter)] : NULL;
}

static bool varies_in(const Node *loop, const Entered *entered, const Node *node)
{
    if (!entered)
        return first_to_change(steps_of_loop(loop), node) != NULL;
    const Symbol *symbol = local_symbol(node);
    const Node *argument = symbol && symbol->bindings.count == 1
                               ? argument_for(entered, symbol->bindings.items[0])
                               : NULL;
    return varies_in(loop, entered->outer, argument ? argument : entered->call);
}

static bool varies(const Search *self, const Node *node)
{
    return varies_in(self->loop, self->entered, node);
}

/* Even a window of fixed width is cut short at the array's end. */
static void search_index(Search *self, const Node *index)
{
    if (index->kind == N_SLICE) {
        each_child(bound, index, 0)
            search(self, bound, NUMBER);
    } else if (may_have_length(index) && varies(self, index)) {
        require_fact(self->rewrite,
                     (Predicate){node_statement((Node *)index), OPERANDS(IN_PLACE(index)),
                                 .test = test_no_mask, .role = FACT_VETO},
                     "%s", self->sentence);
        search(self, index, LENGTH);
    }
}

/* An imported array has no receiver: its methods look like the functions of an unknown module. */
static bool calls_numpys(const Callee *callee, const char *names)
{
    return (!callee->api || callee->receiver || text_equal(callee->owner, "numpy")) &&
           text_among(callee->name, names);
}

static bool selects(const Search *self, const Node *call)
{
    const Callee *callee = callee_of(call);
    bool array_comes_first = callee->receiver || text_equal(callee->owner, "numpy");
    const Node *counts = api_argument(call, array_comes_first ? 1 : 0, "repeats");

    if (calls_numpys(callee, "repeat"))
        return counts && may_have_length(counts) && varies(self, counts);
    const Api *row = callee->row->id ? callee->row : api_method(callee->name, NULL);
    return ((row->traits & FN_SIZED_BY_VALUES) ||
            (calls_numpys(callee, "where") && callee->arguments.count == 1)) &&
           varies(self, call);
}

static void search_returns(Search *self, const Node *call, Aspect aspect)
{
    Entered entered = {.call = call,
                       .outer = self->entered,
                       .depth = self->entered ? self->entered->depth + 1 : 1};

    if (!may_go_on(self, call, entered.depth))
        return;
    self->entered = &entered;
    vec_each(statement, scope_inside(callee_of(call)->function)->returns)
        each_child(value, *statement, 0)
            search(self, value, aspect);
    self->entered = entered.outer;
}

/* The argument, if any, that is a shape or a count. */
static const Node *size_in(const Node *call)
{
    const Callee *callee = callee_of(call);

    if (callee->api && callee->api->result == AS_FILLED)
        return api_argument(call, 0, "shape");
    if (calls_numpys(callee, "linspace"))
        return api_argument(call, 2, "num");
    if (calls_numpys(callee, "repeat tile"))
        return api_argument(call, 1, NULL);
    if (callee->api && (callee->effects & DRAWS) &&
        text_among(callee->name, "rand randn random random_sample standard_normal"))
        return call_argument(call, 0, "size");
    if (callee->api && callee->api->result == AS_DRAW)
        return call_argument(call, 2, "size");
    return call_argument(call, -1, "size");
}

static void search_arguments(Search *self, const Node *call, Aspect aspect)
{
    const Callee *callee = callee_of(call);

    vec_each(argument, callee->arguments)
        search(self, *argument, aspect);
    each_child(argument, call, 1)
        if (argument->kind == N_KEYWORD && !text_equal(argument->name, "out"))
            search(self, argument->kids[0], aspect);
}

static bool reduces_whole(const Node *call)
{
    const Callee *callee = callee_of(call);

    return callee->api && callee->api->result == AS_REDUCTION && callee->arguments.count == 1 &&
           !call_argument(call, -1, "axis");
}

/* One of this file's functions, whose parameters `*` or `**` hides from the search. */
static bool is_unfollowed(const Node *call)
{
    return call_has_splat(call) && function_named_by(call->kids[0]);
}

static void search_call(Search *self, const Node *call)
{
    const Callee *callee = callee_of(call);

    if (selects(self, call))
        doubt(self, call, "selects by value");
    else if (size_in(call))
        search(self, size_in(call), NUMBER);
    if (calls_numpys(callee, "arange"))
        search_arguments(self, call, NUMBER);
    else if (is_call_to(call, "numpy", "interp") && callee->arguments.count)
        search(self, callee->arguments.items[0], LENGTH);
    else if (!reduces_whole(call) && !is_call_to(call, "numpy", "histogram"))
        search_arguments(self, call, LENGTH);
}

/* `if x > 0: found.append(x)` */
static const Node *change_by_test(const Search *self, const Node *name)
{
    NodeList mentions =
        nodes_within(name->symbol->mentions, self->entered ? frame_of(name)->node : self->loop);

    vec_each(mention, mentions) {
        const Node *method = (*mention)->parent, *owner = node_statement(*mention)->parent->parent;
        if (method->kind == N_ATTRIBUTE && text_among(method->name, "append extend pop remove") &&
            owner->kind == N_IF && (self->entered || node_contains(self->loop, owner)))
            return method;
    }
    return NULL;
}

static bool is_new(Search *self, Node *binding, Aspect aspect)
{
    NodeList *followed = &(self->entered ? self->entered->followed : self->followed)[aspect];

    vec_each(known, *followed)
        if (*known == binding)
            return false;
    vec_push(arena_of(binding), followed, binding);
    return may_go_on(self, binding, 0);
}

static void search_binding(Search *self, Node *binding, Aspect aspect)
{
    Entered *entered = self->entered;
    const Node *statement = node_statement(binding), *argument = argument_for(entered, binding);
    const Node *assignment =
        statement->kind == N_ASSIGN || statement->kind == N_UPDATE ? statement : NULL;

    if (binding->parent->kind == N_WALRUS)
        assignment = binding->parent;
    if (argument) {
        self->entered = entered->outer;
        search(self, argument, aspect);
        self->entered = entered;
    } else if (assignment && (entered || node_contains(self->loop, statement)) &&
               is_new(self, binding, aspect)) {
        search(self, assignment->kids[0], aspect);
    }
}

static void search_name(Search *self, const Node *name, Aspect aspect)
{
    if (!name->symbol || (self->entered && !local_symbol(name)))
        return;
    NodeList bindings = bindings_of(name);
    vec_each(binding, bindings)
        search_binding(self, *binding, aspect);
    if (aspect == LENGTH && change_by_test(self, name))
        doubt(self, change_by_test(self, name), "selects by value");
}

static bool counts_values(const Search *self, const Node *call)
{
    const Callee *callee = callee_of(call);
    bool reduces =
        (callee->api && callee->api->result == AS_REDUCTION) || is_call_to(call, "builtins", "sum");

    return (callee->api && (callee->effects & DRAWS)) ||
           ((reduces || calls_numpys(callee, "searchsorted")) && varies(self, call));
}

static bool is_made_of_parts(const Node *node)
{
    NodeKind kind = node->kind;

    return kind == N_BINARY || kind == N_UNARY || kind == N_LOGICAL || kind == N_TUPLE ||
           kind == N_LIST || kind == N_STARRED || kind == N_WALRUS || kind == N_MAPPING;
}

static void search_number(Search *self, const Node *node)
{
    if (node->kind == N_ATTRIBUTE && text_among(node->name, "shape size"))
        search(self, node->kids[0], LENGTH);
    else if (is_call_to(node, "builtins numpy", "len shape size"))
        search_arguments(self, node, LENGTH);
    else if (node->kind == N_CALL && counts_values(self, node))
        doubt(self, node, "takes a length from the values");
    else if (node->kind == N_CALL)
        search_arguments(self, node, NUMBER);
    else if (node->kind == N_SUBSCRIPT)
        search(self, node->kids[0], NUMBER);
    else if (is_made_of_parts(node) || node->kind == N_CHOICE)
        each_child(part, node, 0)
            search(self, part, NUMBER);
}

static void search_length(Search *self, const Node *node)
{
    Operation operation;

    if (match_operation(node, &operation)) {
        for (size_t i = 0; i < operation.count; i++)
            search(self, operation.operands[i], LENGTH);
    } else if (node->kind == N_CALL) {
        search_call(self, node);
    } else if (node->kind == N_SUBSCRIPT) {
        search(self, node->kids[0], LENGTH);
        each_child(index, node, 1)
            search_index(self, index);
    } else if (node->kind == N_COMPREHENSION) {
        each_child(part, node, 1)
            if (part->kind != N_CLAUSE && varies(self, node))
                doubt(self, part, "selects by value");
        each_child(part, node, 1)
            if (part->kind == N_CLAUSE)
                search(self, part->kids[0], LENGTH);
    } else if (node->kind == N_ATTRIBUTE && text_among(node->name, "T real imag")) {
        search(self, node->kids[0], LENGTH);
    } else if (is_made_of_parts(node) || node->kind == N_COMPARE || node->kind == N_CHOICE) {
        each_child(part, node, 0)
            if (node->kind != N_CHOICE || part != node->kids[1])
                search(self, part, LENGTH);
    }
}

static void search(Search *self, const Node *node, Aspect aspect)
{
    if (is_refuted(self->rewrite) || !step_of(node) || (aspect == LENGTH && !may_have_length(node)))
        return;
    if (node->kind == N_NAME && !(node->flags & IS_STORE))
        search_name(self, node, aspect);
    else if (node->kind == N_CALL && callee_of(node)->function)
        search_returns(self, node, aspect);
    else if (node->kind == N_CALL && is_unfollowed(node) && varies(self, node))
        doubt(self, node, "cannot be followed");
    else if (aspect == NUMBER)
        search_number(self, node);
    else
        search_length(self, node);
}

void require_no_selection(Rewrite *self, const Node *loop, const Node *array)
{
    const char *sentence = text_format(
        arena_of(array), "the length of `%s` does not depend on the data", brief_text(array));

    if (loop)
        search(&(Search){.rewrite = self, .loop = loop, .sentence = sentence}, array, LENGTH);
}
