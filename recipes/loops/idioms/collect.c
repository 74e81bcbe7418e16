/* Lists that get an item from each pass, by `append` or as a comprehension. One that only NumPy
 * goes on to read becomes the array itself. Any other gets the same numbers, of the same types.
 *
 *     gains = []
 *     for k in range(n):                  ->      gains = price[:n] - cost[:n]
 *         gains.append(price[k] - cost[k])        best = np.max(gains)
 *     best = np.max(gains)
 */
#include "recipes/common/conditions.h"
#include "recipes/loops/idioms/idiom.h"
#include "rewrite/analysis/project.h"

/* Its arguments become arrays before it looks at them. */
static bool makes_array_of(const Node *call, const Node *argument)
{
    const Api *row = function_row_of(call);
    bool is_numpy = text_starts_with(qualified_name(call->kids[0]), "numpy.");

    if (!is_numpy || !callee_of(call)->api || callee_of(call)->out)
        return false;
    if (api_is_ufunc(row) || row->result == AS_PRODUCT)
        return true;
    return argument == call->kids[1] &&
           (row->result == AS_REDUCTION || row->result == AS_SCAN || row->id == NP_ARRAY ||
            row->id == NP_ASARRAY) &&
           call_keywords_among(call, "axis ddof keepdims");
}

Reading reading_by(const Node *list)
{
    const Node *call = list->parent;

    if (call->kind != N_CALL || call->kids[0] == list)
        return READ_AS_LIST;
    if (calls(call, PY_LEN) && !(list->flags & IS_LAZY))
        return READ_AS_REALS;
    if (call->count == 2 && (calls(call, PY_SUM) || calls(call, PY_MAX) || calls(call, PY_MIN)))
        return READ_BY_ITEMS;
    if ((list->flags & IS_LAZY) || !makes_array_of(call, list) ||
        (call->count > 2 && call->kids[2]->kind != N_KEYWORD && api_of(call)->inputs == 1))
        return READ_AS_LIST;
    DtypeRule rule = api_of(call)->dtype;
    return api_of(call)->result == AS_REDUCTION && (rule == TO_QUOTIENT || rule == TO_NORM)
               ? READ_AS_REALS
               : READ_AS_ARRAY;
}

/* Whether one value of the binding may be read there more than once. */
static bool may_repeat(const Node *read, const Node *binding)
{
    const Node *made = node_statement((Node *)binding);

    return read->scope != binding->scope || node_loop(read) != node_loop(binding) ||
           read->id < made->id || !node_contains(made->parent, read);
}

Reading reading_of_variable(const Node *binding, const Node *filler)
{
    const Symbol *symbol = local_symbol(binding);
    Reading most = READ_AS_REALS;
    size_t count = 0, shared = 0;

    if (!symbol || symbol->captured || symbol->scope->dynamic ||
        (!symbol->scope->parent &&
         (!is_script(symbol->scope->module) || symbol->scope->module->has_cells)) ||
        symbol->scope->node->kind == N_CLASS)
        return READ_AS_LIST;
    NodeList reads = reads_of(binding);
    vec_each(read, reads) {
        if (node_contains(filler, *read))
            continue;
        Reading reading = reading_by(*read);
        most = reading > most ? reading : most;
        shared += calls((*read)->parent, NP_ASARRAY) ? 1 + may_repeat(*read, binding) : 0;
        count++;
    }
    /* Each call of asarray() made an array of its own. */
    return !count || (shared && count + shared > 2) ? READ_AS_LIST : most;
}

const Node *appended_to(const Node *statement)
{
    const Node *call = statement->kind == N_EXPRESSION ? statement->kids[0] : NULL;

    return call && calls(call, LIST_APPEND) && call->count == 2 && call_keywords_among(call, "") &&
                   text_equal(call->kids[0]->name, "append")
               ? call->kids[0]
               : NULL;
}

/* `list = []`, with nothing between it and the loop that could see the list. */
static const Node *emptied_by(const Node *root, const Node *list)
{
    const Symbol *symbol = local_symbol(list);

    for (const Node *at = node_sibling(root, -1); symbol && at; at = node_sibling(at, -1)) {
        const Node *target = assignment_target(at);
        if (target && target->symbol == symbol)
            return at->kids[0]->kind == N_LIST && !at->kids[0]->count ? at : NULL;
        if (mentions_symbol(at, symbol) || (at->kind != N_ASSIGN && at->kind != N_EXPRESSION))
            break;
    }
    return NULL;
}

Statement *collect(Lowering *self, Expr *value, Reading reading, const Node *culprit)
{
    Nest *nest = self->nest;
    Axes around = axes_around(self->loop);
    bool has_rows = inner_rank(value->axes);

    if (!runs_in_order(self) || (value->firm & INNER_AXES) != (value->axes & INNER_AXES) ||
        (has_rows && (reading >= READ_BY_ITEMS || self->branch || may_alias(value) ||
                      (axis_count(around) > 1 && !nest->is_table))))
        unsupported(self, culprit);
    Expr *mask = self->branch ? mask_of_branches(self) : NULL;
    Statement *statement = emit(self, S_COLLECT, NULL, repeated(self, value, around));
    statement->mask = mask;
    statement->reading = reading;
    statement->as_python =
        reading >= READ_BY_ITEMS && comes_from_arrays(value) == nest->scheme.doubts_items;
    nest->has_items |= reading >= READ_BY_ITEMS;
    /* A table of results is as large as the list was. */
    Allowance allowance = {
        statement->value->axes,
        .is_free = !mask && !(nest->comprehension && (nest->comprehension->flags & IS_LAZY))};
    for (const Loop *loop = self->loop; loop; loop = loop->parent)
        vec_push(self->arena, &allowance.lengths, trip_span(loop));
    vec_push(self->arena, &nest->allowances, allowance);
    vec_push(self->arena, &nest->collectors, statement);
    if (reading < READ_BY_ITEMS || nest->is_table)
        demand_a_pass(self);
    return statement;
}

Statement *lower_append(Lowering *self, const Node *method, Expr *value)
{
    Nest *nest = self->nest;
    const Node *list = method->kids[0], *start = emptied_by(nest->root, list);
    bool is_alone =
        is_reference(list) && is_input(self, list) && !may_be_undefined(list, nest->root);

    each_node(node, tree_of(list), nest->root)
        if (node->kind == list->kind && node_equal(tree_of(list), node, list))
            is_alone &= node_is(node->parent, N_ATTRIBUTE) &&
                        appended_to(node_statement(node)) == node->parent;
    vec_each(other, nest->collectors)
        is_alone &= !node_equal(tree_of(list), (*other)->list, list);
    if (!is_alone)
        unsupported(self, method->parent);
    Reading reading =
        start && !self->kept_ifs ? reading_of_variable(start->kids[1], nest->root) : READ_AS_LIST;
    Statement *statement = collect(self, value, reading, method->parent);
    statement->list = list;
    statement->emptied_by = reading == READ_AS_LIST ? NULL : start;
    return statement;
}

bool collects_the_same(const Statement *statement, Type value)
{
    if (value.may_be_complex || (type_was(value, DT_WEAK_INT) && !(value.size < 0x1p63)))
        return false;
    vec_each(pair, value) {
        Dtypes was =
            pair->was == DT_WEAK_INT && pair->now == DT_BOOL ? DT_BOOL : dtype_strong(pair->was);
        bool is_exact = statement->reading == READ_AS_REALS && pair->was == DT_WEAK_INT &&
                        pair->now == DT_FLOAT64 && value.size <= 0x1p53;
        if (was != dtype_strong(pair->now) && !is_exact)
            return false;
        if (statement->reading >= READ_BY_ITEMS ? statement->as_python != ((pair->was & WEAK) != 0)
                                                /* An empty list makes an array of floats. */
                                                : statement->mask && pair->now != DT_FLOAT64)
            return false;
    }
    return true;
}

static bool is_new_array(const Expr *value)
{
    return value->kind == E_BINARY || value->kind == E_COMPARE || value->kind == E_REDUCE ||
           value->kind == E_DOT || value->kind == E_UNARY || value->kind == E_EXTREME ||
           (value->kind == E_SELECT && value->kids.items[0]->axes) ||
           (value->kind == E_CALL && value->function != F_PART);
}

const char *print_items(Printer *printer, const Statement *statement, bool is_iterated)
{
    Arena *arena = printer->arena;
    const Expr *value = statement->value;
    Layout layout = in_pass_order(value->axes);
    PrintedExpression items = print_expression(printer, value, layout);
    const char *suffix = "";
    bool is_flat = printer->nest->is_table || axis_count(value->axes & LOOP_AXES) == 1;
    bool is_kept = !is_iterated && statement->reading < READ_AS_LIST && !statement->as_python;

    if (statement->mask)
        suffix =
            text_format(arena, "[%s]", print_expression(printer, statement->mask, layout).text);
    else if (!is_flat)
        suffix = is_kept ? ".flatten()" : ".ravel()";
    else if (is_kept && (layout.count > 1 || !is_new_array(value) || value->starts_afresh))
        suffix = ".copy()";
    if (statement->as_python)
        suffix = text_format(arena, "%s.tolist()", suffix);
    const char *text = text_format(
        arena, "%s%s", at_least(printer, items, *suffix ? BINDS_ATOM : BINDS_ARGUMENT), suffix);
    if (statement->reading == READ_AS_LIST && !statement->as_python && !is_iterated)
        return text_format(arena, "%s(%s)", print_builtin(printer, "list"), text);
    return text;
}

const char *print_append(Printer *printer, const Statement *statement, const char **head)
{
    const char *list = unbroken(printer->arena, text_of(statement->list));

    *head = statement->emptied_by ? text_format(printer->arena, "%s = ", list) : "";
    if (statement->emptied_by)
        return print_items(printer, statement, false);
    return text_format(printer->arena, "%s.extend(%s)", list,
                       print_items(printer, statement, true));
}

static Truth test_list(const OperandValues *values)
{
    const Node *list = values->data;
    Truth truth = value_is(values->values[0], K_LIST);

    if (truth != MAYBE)
        return truth;
    return truth_and(given_access(values, list),
                     given_term(values, (Term){TERM_TYPE, text_of(list), .other = "list"}));
}

static Truth test_given(const OperandValues *values)
{
    return given_term(values, (Term){TERM_DOMAIN, .subject = values->data});
}

static void require_other_list(const Nest *self, Rewrite *rewrite, const Node *list,
                               const Node *other)
{
    Value value = inferred_before(general_values(frame_of(self->root)), other, step_of(self->root));

    if (value_is(value, K_LIST) != NO && may_share_memory(step_of(self->root), list, other))
        require_fact(rewrite,
                     (Predicate){self->root, OPERANDS(ON_ENTRY(list)), .test = test_given,
                                 .data = text_format(self->arena, "%s is not %s", text_of(list),
                                                     text_of(other))},
                     "nothing else in the loop is `%s`", brief_text(list));
}

void require_lists(Nest *self, Rewrite *rewrite)
{
    vec_each(collector, self->collectors) {
        const Node *list = (*collector)->list;
        if (!list || (*collector)->emptied_by)
            continue;
        require_fact(
            rewrite,
            (Predicate){self->root, OPERANDS(ON_ENTRY(list)), .test = test_list, .data = list},
            "`%s` is a list", brief_text(list));
        for (Statement **other = self->collectors.items; other < collector; other++)
            require_other_list(self, rewrite, list, (*other)->list);
        vec_each(item, self->items)
            require_other_list(self, rewrite, list, (*item)->kids[0]);
        vec_each(input, self->inputs)
            if ((*input)->is_mentioned &&
                (is_size((*input)->node) ? calls((*input)->node, PY_LEN)
                                         : !(*input)->is_used && !(*input)->is_index))
                require_other_list(self, rewrite, list,
                                   is_size((*input)->node) ? measured_by((*input)->node)
                                                           : (*input)->node);
    }
}
