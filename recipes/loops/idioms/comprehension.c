/* A comprehension is a nest that collects one value. Its statement is written anew, with the array
 * in its place, after whatever the array needs.
 *
 *     y = np.array([f(v) * v for v in x])      ->      y = f(x) * x
 */
#include "recipes/common/conditions.h"
#include "recipes/loops/idioms/idiom.h"

bool is_list_display(const Node *comprehension)
{
    return !(comprehension->flags & IS_LAZY) &&
           tree_of(comprehension)->text.data[comprehension->span.start] == '[';
}

static Reading reading_of(const Node *comprehension)
{
    const Node *target = assignment_target(comprehension->parent);

    return target && target->kind == N_NAME ? reading_of_variable(target, NULL)
                                            : reading_by(comprehension);
}

static bool is_inert(const Node *node)
{
    if (node->kind == N_ATTRIBUTE)
        return qualified_name(node) ||
               (node->parent->kind == N_CALL && calls(node->parent, LIST_APPEND) &&
                node->kids[0]->kind == N_NAME && is_inert(node->kids[0]));
    if (node->kind == N_NAME)
        return qualified_name(node) || !may_be_undefined(node, node);
    return node->kind >= N_INT && node->kind <= N_NONE && !node->count;
}

/* Whether it can be computed ahead of its statement, since nothing happens there before it. */
static bool comes_first(const Node *comprehension)
{
    const Node *at = comprehension;

    for (; !node_is_statement(at->parent); at = at->parent) {
        NodeKind kind = at->parent->kind;
        if (kind != N_CALL && kind != N_BINARY && kind != N_UNARY && kind != N_ATTRIBUTE)
            return false;
        each_child(earlier, at->parent, 0)
            if (earlier->id < at->id && !is_inert(earlier))
                return false;
    }
    const Node *statement = at->parent;
    return at == statement->kids[0] &&
           (statement->kind != N_UPDATE || is_inert(statement->kids[1]));
}

static bool does_arithmetic(const Node *element)
{
    bool found = false;

    each_node(node, tree_of(element), element) {
        if (node->kind == N_STRING || node->kind == N_MAPPING || node->kind == N_WALRUS ||
            node->kind == N_LAMBDA || node->kind == N_YIELD ||
            (node->kind == N_CALL && !may_be_lowered(node)))
            return false;
        found |= node->kind == N_BINARY || node->kind == N_CALL;
    }
    while (element->kind == N_COMPREHENSION)
        element = element->kids[0];
    /* That is all that could be made of it. */
    return found && !is_drawn_one_by_one(element);
}

/* As opposed to a conversion, or a function of `math`. */
static bool calls_something(const Node *element)
{
    each_node(node, tree_of(element), element)
        if (node->kind == N_CALL &&
            (helper_called(node) || calls_any_that(node, FN_OF_DOUBLES | FN_UFUNC)))
            return true;
    return false;
}

const Node *comprehension_in(const Node *statement)
{
    if (statement->kind != N_ASSIGN && statement->kind != N_UPDATE && statement->kind != N_RETURN &&
        statement->kind != N_EXPRESSION)
        return NULL;
    each_node(node, tree_of(statement), statement) {
        if (node->kind != N_COMPREHENSION)
            continue;
        if (!(is_list_display(node) ||
              ((node->flags & IS_LAZY) && reading_by(node) == READ_BY_ITEMS)) ||
            node->kids[1]->kind != N_CLAUSE || frame_of(node)->node->kind == N_CLASS ||
            !starts_line(statement) || !ends_line(statement) || !does_arithmetic(node->kids[0]) ||
            !comes_first(node))
            return NULL;
        /* A list that stays one gains less, and most are short. */
        return reading_of(node) < READ_AS_LIST || calls_something(node->kids[0]) ||
                       is_hot(statement)
                   ? node
                   : NULL;
    }
    return NULL;
}

static bool is_plain_line(const Node *node)
{
    return node->kind == N_COMPREHENSION && node->count == 2 && is_list_display(node);
}

static void lower_clauses(Lowering *self, const Node *node, uint32_t place, Reading reading)
{
    Nest *nest = self->nest;
    const Node *element = node->kids[0];

    if (is_refused(nest))
        return;
    if (place == node->count && is_plain_line(node) && is_plain_line(element) &&
        !display_length(self, element)) {
        nest->is_table = true;
        lower_clauses(self, element, 1, reading);
    } else if (place == node->count) {
        Expr *value = reading < READ_BY_ITEMS ? lower_as_array(self, element)
                                              : lower_expression(self, element);
        const Statement *statement = collect(self, value, reading, element);
        /* Its rows would be arrays, where they were lists. */
        if (nest->is_table && reading >= READ_BY_ITEMS && !statement->as_python)
            unsupported(self, node);
    } else if (node->kids[place]->kind == N_CLAUSE) {
        if (self->branch || (node->kids[place]->flags & IS_LAZY))
            unsupported(self, node);
        enter_clause(self, node->kids[place]);
        lower_clauses(self, node, place + 1, reading);
    } else {
        Branch branch = {lower_test(self, node->kids[place]), true, .outer = self->branch};
        if (!varies(branch.test))
            unsupported(self, node->kids[place]);
        branch.test = snapshot(self, branch.test, "mask");
        self->branch = &branch;
        enter_side(self, branch.test, true, false);
        lower_clauses(self, node, place + 1, reading);
        leave_side(self);
        self->branch = branch.outer;
    }
}

void lower_comprehension(Lowering *self)
{
    const Node *node = self->nest->comprehension;

    lower_clauses(self, node, 1, reading_of(node));
}

const char *print_comprehension(Printer *printer, const Statement *statement, const char **head)
{
    const Node *root = printer->nest->root, *node = printer->nest->comprehension,
               *call = node->parent;
    const Tree *tree = tree_of(root);
    bool converts = (calls(call, NP_ARRAY) || calls(call, NP_ASARRAY)) && call->count == 2;
    bool is_consumed = call->kind == N_CALL && !converts && statement->reading < READ_AS_LIST &&
                       axis_count(statement->value->axes) == 1;
    const char *items = print_items(printer, statement, is_consumed);
    Span span = (converts ? call : node)->span, value = root->kids[0]->span;
    const Node *outer = (converts ? call : node)->parent;

    /* A generator's brackets may be those of its call. */
    if (outer->kind == N_CALL ? span.end == outer->span.end : !node_is_statement(outer))
        items = text_format(printer->arena, "(%s)", items);
    *head = unbroken(printer->arena,
                     tree_text(tree, (Span){root->span.start, root->kids[0]->outer.start}));
    return text_format(printer->arena, "%s%s%s",
                       unbroken(printer->arena, tree_text(tree, (Span){value.start, span.start})),
                       items,
                       unbroken(printer->arena, tree_text(tree, (Span){span.end, value.end})));
}
