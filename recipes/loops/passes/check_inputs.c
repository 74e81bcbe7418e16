/* The conditions on what a nest takes from outside. */
#include "recipes/common/conditions.h"
#include "recipes/common/guards.h"
#include "recipes/loops/records/records.h"
#include "rewrite/analysis/bounds.h"
#include "rewrite/analysis/refinement.h"

static Truth test_input(const OperandValues *values)
{
    const Input *input = values->data;
    Value value = values->values[0];
    Truth truth = value_has_dtype(value, ~(Dtypes)DT_OTHER);

    if (!input->rank)
        return truth_and(truth, value_is(value, K_SCALAR));
    truth = truth_and(truth,
                      truth_and(value_is(value, K_ARRAY), shape_rank_is(value.shape, input->rank)));
    return input->is_written ? truth_and(truth, value.writable) : truth;
}

static const char *describe_inputs(const Nest *self)
{
    StringList ranks = {0};
    bool has_numbers = false;

    vec_each(input, self->inputs) {
        if ((*input)->field)
            continue;
        const char *rank = text_format(self->arena, "%d-D", (*input)->rank);
        has_numbers |= (*input)->is_used && !(*input)->rank;
        if ((*input)->is_used && (*input)->rank && !list_contains(ranks, rank))
            vec_push(self->arena, &ranks, rank);
    }
    if (!ranks.count)
        return "operands are numbers";
    list_sort(ranks);
    const char *last = ranks.items[--ranks.count];
    return text_format(self->arena, "operands are %splain %s%s%s arrays",
                       has_numbers ? "numbers and " : "", text_join(self->arena, ranks, ", "),
                       ranks.count ? " and " : "", last);
}

static void require_ranks(Nest *self, Rewrite *rewrite)
{
    const char *sentence = describe_inputs(self);
    const Input *local = NULL;

    vec_each(touch, self->touches)
        if (touch->writes && touch->statement->kind != S_KEPT)
            local = touch->access->input;
    vec_each(input, self->inputs)
        if (!local && (*input)->is_used && frame_of((*input)->node) == frame_of(self->root))
            local = *input;
    if (local && local->rank && !self->records)
        require_array(rewrite, self->root, ON_ENTRY(local->node), FACT_GATE);
    vec_each(input, self->inputs) {
        if ((*input)->is_used && !(*input)->field)
            require_fact(rewrite,
                         (Predicate){self->root, OPERANDS(ON_ENTRY((*input)->node)),
                                     .test = test_input, .data = *input},
                         "%s", sentence);
    }
}

static Truth test_list(const OperandValues *values)
{
    return value_is(values->values[0], K_LIST | K_TUPLE);
}

/* The new code reads it even if the loop makes no pass. */
static Truth test_item(const OperandValues *values)
{
    const Node *item = values->data;

    return given_term(values, (Term){TERM_ITEM, text_as(item->kids[0], BINDS_ATOM),
                                     .other = text_of(item->kids[1])});
}

static void require_item(const Nest *self, Rewrite *rewrite, const Node *item)
{
    const Node *list = item->kids[0], *header = header_of(self);
    bool is_read_anyway = item->kids[1]->kind != N_NAME;

    require_fact(
        rewrite,
        (Predicate){self->root, OPERANDS(ON_ENTRY(list)), .test = test_list, .role = FACT_VETO},
        "`%s` is a list or tuple", brief_text(list));
    each_node(node, tree_of(header), header)
        is_read_anyway |= node_equal(tree_of(node), node, item);
    if (!is_read_anyway)
        require_fact(
            rewrite,
            (Predicate){self->root, OPERANDS(ON_ENTRY(list)), .test = test_item, .data = item},
            "`%s` exists", brief_text(item));
}

static bool may_be_array(const Input *input)
{
    return input->is_mentioned && !input->field && (input->rank || input->may_be_array);
}

/* What stays behind in a split loop keeps its own order, whatever it shares. */
static bool is_moved(const Nest *self, const Input *input)
{
    vec_each(touch, self->touches)
        if (touch->access->input == input && touch->statement->kind != S_KEPT)
            return true;
    return false;
}

static void require_no_overlap(Nest *self, Rewrite *rewrite)
{
    Input **inputs = self->inputs.items;

    for (size_t i = 0; i < self->inputs.count; i++)
        for (size_t j = 0; j < i; j++)
            if (!is_line_of_reals(inputs[i]->node) && !is_line_of_reals(inputs[j]->node) &&
                may_be_array(inputs[i]) && may_be_array(inputs[j]) &&
                (inputs[i]->is_written || inputs[j]->is_written) &&
                (is_moved(self, inputs[i]) || is_moved(self, inputs[j])))
                require_apart(rewrite, self->root,
                              ON_ENTRY(inputs[inputs[j]->is_written ? j : i]->node),
                              ON_ENTRY(inputs[inputs[j]->is_written ? i : j]->node), NO_SHARING,
                              "the arrays do not overlap");
}

static const Node *without_indices(const Node *node)
{
    while (node->kind == N_SUBSCRIPT && node->kids[1]->kind != N_STRING &&
           node->kids[1]->kind != N_NAME)
        node = node->kids[0];
    return node;
}

/* The new code may take a size that the loop never asked for. */
static Truth test_measurable(const OperandValues *values)
{
    const Node *size = values->data, *measured = measured_by(size);
    Value whole = values->values[0];
    int64_t axis = 0, place = 0;

    if (size->kind == N_CALL && measured == without_indices(measured) &&
        surely(whole, K_LIST | K_TUPLE))
        return YES;
    if (size->kind == N_SUBSCRIPT)
        node_integer(tree_of(size), size->kids[1], &axis);
    bool is_of_row = measured != without_indices(measured);
    if (!surely(whole, K_ARRAY) || !whole.shape.ranked ||
        whole.shape.rank - is_of_row <= (axis < 0 ? -axis - 1 : axis) ||
        (is_of_row && (measured->kids[0] != without_indices(measured) || measured->count != 2 ||
                       !node_integer(tree_of(size), measured->kids[1], &place) || place < 0)))
        return MAYBE;
    if (!is_of_row || length_bounds(size->scope->module, whole.shape.dims[0]).least > place)
        return YES;
    return given_term(values, (Term){TERM_LENGTH, text_of(measured->kids[0]),
                                     .other = text_of(measured->kids[1])});
}

static Truth test_stored(const OperandValues *values)
{
    return given_access(values, values->data);
}

/* What stays as it is may be anything, if reading it runs no code: it is now read less often. */
static void require_readable(Nest *self, Rewrite *rewrite, const Input *input)
{
    const Node *node = input->node;

    if (is_size(node)) {
        const Node *measured = measured_by(node);
        if (measured->kind != N_NAME || !node_contains(header_of(self), node))
            require_fact(rewrite,
                         (Predicate){self->root, OPERANDS(ON_ENTRY(without_indices(measured))),
                                     .test = test_measurable, .data = node},
                         "sizes are those of plain arrays");
    } else if (!input->is_used && node->kind != N_NAME) {
        require_fact(
            rewrite,
            (Predicate){self->root, OPERANDS(ON_ENTRY(node)), .test = test_stored, .data = node},
            "reading `%s` runs no code", brief_text(node));
    }
}

/* Whoever imports a library may put another function in the place of one of its own. */
static void require_own_helpers(const Nest *self, Rewrite *rewrite)
{
    vec_each(name, self->helpers) {
        const Symbol *symbol = (*name)->symbol;
        if (!symbol || symbol->scope->parent || !function_named_by(*name) ||
            is_script(symbol->scope->module))
            continue;
        require_own_function(rewrite, self->root, symbol, symbol->name);
    }
}

static bool is_gathered_by(const Nest *self, const Input *input)
{
    vec_each(touch, self->touches)
        vec_each(subscript, touch->access->subscripts)
            if (subscript->index && subscript->index->input == input)
                return true;
    return false;
}

static void expect_within(Rewrite *rewrite, const Node *line)
{
    NodeList references = references_in(line);

    vec_each(reference, references)
        expect(rewrite, *reference, value_unknown());
}

static void expect_inputs(Nest *self, Rewrite *rewrite)
{
    vec_each(input, self->inputs) {
        const Node *node = (*input)->node;
        bool is_whole = (*input)->is_index || is_gathered_by(self, *input);
        Value likely = (*input)->rank ? tested_array(self->arena, (*input)->rank,
                                                     is_whole ? DT_INT64 : DT_FLOAT64)
                                      : value_of_kind(is_whole ? K_INT : K_FLOAT);
        if (node->kind == N_SUBSCRIPT && node->kids[1]->kind == N_SLICE)
            node = node->kids[0];
        if (is_line_of_reals(node))
            expect_within(rewrite, node);
        else if ((*input)->is_mentioned && !is_size(node) && !(*input)->field)
            expect(rewrite, node,
                   (*input)->is_used || (*input)->is_index || (*input)->rank ? likely
                                                                             : value_unknown());
    }
    vec_each(input, self->inputs)
        if ((*input)->is_mentioned && is_size((*input)->node))
            expect(rewrite, without_indices(measured_by((*input)->node)), value_unknown());
    const Loop *root = self->top->loop;
    Linear span = linear_shift(trip_span(root), -1);
    if (span.count && !self->is_peeled && !self->is_narrowed && !self->comprehension &&
        !self->records) {
        Term test = comparison_term(self, span, false);
        guard_entered_if(rewrite, text_format(self->arena, "%s %s %s", test.subject,
                                              operator_text(test.op), test.other));
    }
}

static void find_exposure(Nest *self)
{
    /* A random stream outlives any error but the one that ends a script. */
    self->is_exposed = self->draws && is_named_after_error(self->root, self->drawn->call);
    /* Anything may hold a record. */
    self->is_exposed |= self->records != NULL;
    vec_each(collector, self->collectors)
        self->is_exposed |=
            (*collector)->list && is_seen_after_error(self->root, (*collector)->list, false);
    vec_each(touch, self->touches)
        self->is_exposed |=
            touch->writes && touch->statement->kind != S_KEPT &&
            is_seen_after_error(self->root, touch->access->input->node, touch->statement->rebinds);
}

void require_values(Nest *self, Rewrite *rewrite)
{
    require_no_handler(rewrite, self->root);
    find_exposure(self);
    if (self->kept.count)
        require(rewrite, !self->is_exposed,
                "nothing sees its arrays if the part that stays raises");
    expect_inputs(self, rewrite);
    require_records(self, rewrite);
    require_ranks(self, rewrite);
    vec_each(item, self->items)
        require_item(self, rewrite, *item);
    require_short_rows(self, rewrite);
    require_streams(self, rewrite);
    require_lists(self, rewrite);
    vec_each(input, self->inputs)
        if ((*input)->is_mentioned)
            require_readable(self, rewrite, *input);
    require_own_helpers(self, rewrite);
    require_same_dtypes(self, rewrite);
    require_no_overlap(self, rewrite);
    require_in_bounds(self, rewrite);
    require_same_errors(self, rewrite);
}
