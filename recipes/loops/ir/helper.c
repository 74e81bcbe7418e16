/* Calls of a small pure function in the same file. One that would work on arrays as it stands is
 * still called. Any other is written out, with its branches as selections. */
#include "recipes/loops/records/records.h"

enum { MAX_DEPTH = 3, MAX_STATEMENTS = 24, MAX_BRANCHES = 6 };

/* The statements still to run: the rest of a block, and then the rest of those around it. */
typedef struct Rest {
    NodeList statements;
    size_t next;
    const struct Rest *outer;
} Rest;

typedef struct {
    const Node *function;
    uint32_t results; /* in a tuple; 0 for a single one */
    const Node *memo; /* its test for a result that it remembers, which is taken to find none */
} Helper;

static bool is_small(const Node *function)
{
    int statements = 0, branches = 0;

    each_node(node, tree_of(function), function->kids[BODY]) {
        statements += node_is_statement(node);
        branches += node->kind == N_IF;
    }
    return statements <= MAX_STATEMENTS && branches <= MAX_BRANCHES;
}

/* Whether it is nothing but arithmetic and ufuncs. */
static bool works_on_arrays(const Node *function, int depth)
{
    if (function->kind == N_FUNCTION && function->kids[DECORATORS] && !function->scope->parent)
        return false;
    each_node(node, tree_of(function), function->kids[BODY]) {
        NodeKind kind = node->kind;
        if (kind == N_LIST || (kind == N_TUPLE && node->parent->kind != N_ASSIGN) ||
            kind == N_COMPREHENSION || (kind == N_FOR && depth < MAX_DEPTH))
            return false;
        if (calls(node, PY_RANGE) && node->parent->kind == N_FOR)
            continue;
        if (kind == N_IF || kind == N_UPDATE || kind == N_SUBSCRIPT || kind == N_NOT ||
            kind == N_LOGICAL || kind == N_CHOICE || node->op == OP_MATMUL ||
            (kind == N_COMPARE && node->count > 2))
            return false;
        if (kind != N_CALL || calls(node, PY_ABS))
            continue;
        const Callee *callee = callee_of(node);
        if (helper_called(node)
                ? !depth || !works_on_arrays(helper_called(node), depth - 1)
                : !callee->api || callee->api->result != AS_ELEMENTS || callee->receiver)
            return false;
    }
    return true;
}

static void bind(Lowering *self, const Node *name, Expr *value)
{
    size_t reads = 0;

    if (value->kind == E_TUPLE || value->kind == E_RECORD) {
        define(self, (Meaning){name->symbol, .value = held(self, value, name->name)});
        return;
    }
    vec_each(mention, name->symbol->mentions)
        reads += !((*mention)->flags & IS_STORE) && (*mention)->id > name->id;
    /* Writing the function out would leave it out, and with it whatever it raises. */
    if (!reads && (value->kind > E_TEMP || (value->kind == E_ACCESS && value->input->rank)))
        refuse(self->nest, HAS_ARRAY_FORM, name, "computes `%s`, which nothing reads", name->name);
    define(self, (Meaning){name->symbol,
                           .value = reads > 1 ? name_value(self, value, name->name) : value});
}

/* `x, y, z = position[i]` */
Expr *unpack_row(Lowering *self, const Node *node, const Expr *row, uint32_t count)
{
    Expr *tuple = expr_new(self->nest, E_TUPLE, NULL);
    const Subscript *axis = NULL;

    vec_each(subscript, row->subscripts)
        axis = is_whole_slice(subscript) ? subscript : axis;
    if (row->kind != E_ACCESS || inner_rank(row->axes) != 1 || !axis || has_array_index(row))
        return unsupported(self, node);
    vec_push(self->arena, &self->nest->equalities,
             (Equality){length_of(self->nest, row->input, axis->axis), linear_constant(count)});
    for (uint32_t i = 0; i < count; i++) {
        Expr *place = expr_new(self->nest, E_POSITION, NULL);
        place->form = linear_constant(i);
        expr_add(self->nest, tuple, element_of(self, row, place));
    }
    return tuple;
}

Expr *lower_tuple(Lowering *self, const Node *node, uint32_t count)
{
    if (node->kind == N_CALL && function_called(self, node))
        return lower_helper(self, node, count);
    if (display_length(self, node) == count)
        return lower_display(self, node);
    return node->kind == N_SUBSCRIPT || node->kind == N_NAME
               ? unpack_row(self, node, lower_expression(self, node), count)
               : unsupported(self, node);
}

static void run_assignment(Lowering *self, const Node *node)
{
    const Node *target = sole_target(node), *targets = assignment_target(node);

    if (local_symbol(target)) {
        Expr *value = node->kind == N_ASSIGN && node->kids[0]->kind != N_NAME &&
                              display_length(self, node->kids[0])
                          ? lower_display(self, node->kids[0])
                          : assigned_value(self, node);
        /* That would change the caller's array. */
        if (node->kind == N_UPDATE && inner_rank(value->axes))
            unsupported(self, node);
        bind(self, target, value);
        return;
    }
    if (!node_is(targets, N_TUPLE) || !targets->count) {
        unsupported(self, node);
        return;
    }
    Expr *values = lower_tuple(self, node->kids[0], targets->count);
    for (uint32_t i = 0; i < targets->count && !is_refused(self->nest); i++) {
        if (local_symbol(targets->kids[i]))
            bind(self, targets->kids[i], values->kids.items[i]);
        else
            unsupported(self, node);
    }
}

static Expr *result_of(Lowering *self, Rest rest, Helper helper);

static Expr *result_of_branches(Lowering *self, const Node *node, const Rest *rest, Helper helper)
{
    Expr *test = helper.memo && node->kids[HEAD] == helper.memo
                     ? truth_literal(self, helper.memo->op == OP_NOT_IN)
                     : lower_test(self, node->kids[HEAD]);
    MeaningList before = copy_meanings(self);

    if (settled(test) != MAYBE)
        return result_of(
            self, (Rest){statements_of(node->kids[settled(test) == YES ? BODY : ELSE]), 0, rest},
            helper);
    enter_side(self, test, true, false);
    Expr *value = result_of(self, (Rest){statements_of(node->kids[BODY]), 0, rest}, helper);
    leave_side(self);
    self->meanings = before;
    enter_side(self, test, false, false);
    Expr *alternative = result_of(self, (Rest){statements_of(node->kids[ELSE]), 0, rest}, helper);
    leave_side(self);
    if (!helper.results || is_refused(self->nest))
        return select_between(self, test, value, alternative);
    Expr *tuple = expr_new(self->nest, E_TUPLE, NULL);
    test = name_value(self, test, "mask");
    tuple->is_list = value->is_list || alternative->is_list;
    for (uint32_t i = 0; i < helper.results; i++)
        if (value->kids.items[i]->kind == E_TUPLE || alternative->kids.items[i]->kind == E_TUPLE)
            return unsupported(self, node);
    for (uint32_t i = 0; i < helper.results; i++)
        expr_add(self->nest, tuple,
                 select_between(self, test, value->kids.items[i], alternative->kids.items[i]));
    return tuple;
}

static Expr *result_of(Lowering *self, Rest rest, Helper helper)
{
    while (!is_refused(self->nest) && (rest.next < rest.statements.count || rest.outer)) {
        if (rest.next == rest.statements.count) {
            rest = *rest.outer;
            continue;
        }
        const Node *node = rest.statements.items[rest.next++];
        const Node *target = helper.memo ? assignment_target(node) : NULL;
        if (node_is(target, N_SUBSCRIPT) && target->kids[0]->symbol == helper.memo->kids[1]->symbol)
            return lower_scalar(self, node->kids[0]);
        if (helper.memo &&
            (node->kind == N_GLOBAL ||
             (target && target->symbol && target->symbol == helper.memo->kids[0]->symbol &&
              node->kids[0]->kind == N_TUPLE)))
            continue;
        if (node->kind == N_RETURN && node->count && node->kids[0])
            return helper.results ? lower_tuple(self, node->kids[0], helper.results)
                                  : lower_expression(self, node->kids[0]);
        if (node->kind == N_IF)
            return result_of_branches(self, node, &rest, helper);
        if (node->kind == N_PASS || (node->kind == N_EXPRESSION && node->kids[0]->kind == N_STRING))
            continue;
        run_assignment(self, node);
    }
    refuse(self->nest, HAS_ARRAY_FORM, helper.function,
           "starts a function that may return nothing");
    return expr_literal(self->nest, "0");
}

static const Node *passed_variable(Lowering *self, const Node *argument)
{
    const Meaning *meaning = argument->kind == N_NAME ? meaning_of(self, argument->symbol) : NULL;

    if (meaning)
        return meaning->argument;
    return is_input(self, argument) && !qualified_name(argument) &&
                   !renamed_object(self, argument) && is_in_sight(self, argument)
               ? argument
               : NULL;
}

/* All the arguments are evaluated before any parameter is bound. */
static MeaningList lower_arguments(Lowering *self, const Node *call, Expr *kept)
{
    const Callee *callee = callee_of(call);
    const Node *function = function_called(self, call);
    Node **given = match_arguments(call, callee->receiver, function);
    MeaningList meanings = {0};
    bool was_out_of_order = self->is_out_of_order;

    if (!is_imported(self->nest, call))
        vec_push(self->arena, &self->nest->helpers, call->kids[0]);
    if (!given || self->helper_depth == MAX_DEPTH || !is_small(function) ||
        (!is_imported(self->nest, function) && node_contains(function, self->nest->root))) {
        unsupported(self, call);
        return meanings;
    }
    self->is_out_of_order |= !call_keywords_among(call, "");
    each_child(parameter, function->kids[HEAD], 0) {
        const Node *argument = given[meanings.count], *fallback = parameter->kids[1];
        Meaning meaning = {parameter->kids[0]->symbol, .value = NULL};
        bool gives_record = argument && is_record(self, argument);
        if (argument && !gives_record)
            meaning.argument = passed_variable(self, argument);
        if (gives_record) {
            meaning.value = lower_record(self, argument);
            kept->is_list = true;
        } else if (argument && !meaning.argument && argument->kind != N_LIST &&
                   display_length(self, argument)) {
            add_operand(self, kept, argument, meaning.value = lower_display(self, argument));
            kept->is_list = true;
        } else if (argument && !meaning.argument)
            add_operand(self, kept, argument, meaning.value = lower_expression(self, argument));
        else if (argument && self->helper_depth && argument != callee->receiver)
            add_operand(self, kept, argument, whole_input(self, argument, 0));
        if (!argument && fallback && !(parameter->flags & IS_VARIADIC))
            meaning.value = lower_expression(self, fallback);
        if (!argument && (!meaning.value || meaning.value->kind != E_LITERAL))
            unsupported(self, call);
        vec_push(self->arena, &meanings, meaning);
    }
    self->is_out_of_order = was_out_of_order;
    return meanings;
}

static Expr *run_helper(Lowering *self, Helper helper, MeaningList arguments)
{
    const Node *function = helper.function;
    MeaningList before = copy_meanings(self);

    self->helper_depth++;
    for (size_t i = 0; i < arguments.count; i++) {
        if (arguments.items[i].value)
            bind(self, function->kids[HEAD]->kids[i]->kids[0], arguments.items[i].value);
        else
            define(self, arguments.items[i]);
    }
    Expr *result =
        function->kind == N_FUNCTION
            ? result_of(self, (Rest){statements_of(function->kids[BODY]), 0, NULL}, helper)
        : helper.results ? lower_tuple(self, function->kids[BODY], helper.results)
                         : lower_expression(self, function->kids[BODY]);
    self->helper_depth--;
    self->meanings = before;
    return result;
}

/* Whether the new axes line up with all that the function combines its arguments with. */
static bool lines_up(const Expr *call, const Expr *result)
{
    return call->axes == result->axes && !inner_rank(result->axes);
}

void lower_procedure(Lowering *self, const Node *call)
{
    MeaningList arguments = lower_arguments(self, call, like_source(self, E_HELPER, call));

    if (!is_refused(self->nest))
        run_statements(self, call, arguments, -1);
}

static bool draws(const Node *function, int depth)
{
    each_node(node, tree_of(function), function)
        if (node->kind == N_CALL &&
            (helper_called(node) ? depth && draws(helper_called(node), depth - 1)
                                 : is_known_draw(node)))
            return true;
    return false;
}

Expr *lower_helper(Lowering *self, const Node *call, uint32_t count)
{
    const Node *function = function_called(self, call);
    Expr *kept = like_source(self, E_HELPER, call), *result;
    MeaningList arguments = lower_arguments(self, call, kept);

    if (is_refused(self->nest))
        return expr_literal(self->nest, "0");
    bool kept_text = self->keeps_text, hid = self->hides;
    bool stays =
        !count && !kept->is_list && !renamed_object(self, call->kids[0]) &&
        !is_imported(self->nest, call) &&
        ((!varies(kept) && !draws(function, MAX_DEPTH)) || works_on_arrays(function, MAX_DEPTH));
    if (has_statements(function)) {
        self->hides |= stays;
        result = run_statements(self, call, arguments, (int)count);
        if (stays && varies(kept) && !lines_up(kept, result))
            unsupported(self, call);
    } else {
        self->keeps_text |= stays;
        result = run_helper(
            self,
            (Helper){function, count, function->kind == N_FUNCTION ? memo_test_of(function) : NULL},
            arguments);
    }
    self->keeps_text = kept_text;
    self->hides = hid;
    /* Every call would have given the same array. */
    if (inner_rank(result->axes) && cached_function(call))
        return unsupported(self, call);
    if (!stays || (varies(kept) && !lines_up(kept, result))) {
        if (!self->helper_depth)
            self->remark = call->kids[0]->name;
        return result;
    }
    is_in_sight(self, call->kids[0]);
    kept->definition = result;
    kept->axes = result->axes;
    kept->firm = result->firm;
    kept->size += result->size;
    kept->may_warn |= result->may_warn;
    kept->is_boolean = result->is_boolean;
    return kept;
}
