/* Memory order, which the target chooses for itself.
 *
 *     np.zeros(shape, order="F")    ->   np.zeros(shape)
 *     np.ascontiguousarray(a.T)     ->   np.asarray(a.T), or np.array(a.T) where a copy matters
 *     a.reshape(n, m, order="F")    ->   a.T.reshape(m, n).T
 */
#include "recipes/common/conditions.h"
#include "recipes/port/api_forms.h"
#include "recipes/port/api_views.h"

#include <string.h>

static const Node *order_of(const Node *call)
{
    int place = api_place(api_namesake(call->kids[0]->name), "order");

    /* Only right after the array is it often given by place. */
    return call_argument(call, place == 1 ? !method_receiver(call) : -1, "order");
}

/* Whether its `order` says in which order the elements are read. */
static bool reads_in_order(const Node *call)
{
    const Api *row = api_namesake(call->kids[0]->name);

    return row->result == AS_FLAT || row->result == AS_RESHAPE || row->id == ARRAY_TOBYTES;
}

static const Node *reader_of_layout(const Module *module)
{
    vec_each(at, module->tree->nodes) {
        const Node *node = *at;
        if (node->kind == N_ATTRIBUTE &&
            (member_traits(node->name) & MEMBER_LAYOUT ||
             api_namesake(node->name)->traits & FN_SHOWS_LAYOUT ||
             api_in("numpy.lib.stride_tricks", node->name)->traits & FN_SHOWS_LAYOUT))
            return node;
        if (node->kind == N_CALL && reads_in_order(node) && order_of(node) &&
            !is_text(order_of(node), "C F"))
            return node;
    }
    return NULL;
}

static void require_layout_unread(Rewrite *rw, const RecipeContext *context)
{
    mark(rw, ROUNDS_DIFFERENTLY);
    doubt_unless_none(rw, module_search(context->module, reader_of_layout), "may look at it",
                      "nothing in the file depends on the order of elements in memory");
}

static bool is_two_way(Shape shape)
{
    int long_axes = 0;

    for (int i = 0; shape.ranked && i < shape.rank; i++)
        long_axes += dim_is_constant(shape.dims[i]) && shape.dims[i].offset > 1;
    return long_axes > 1;
}

static Truth test_has_layout(const OperandValues *self)
{
    Value value = self->values[0];

    if (value_is_array(value) != YES)
        return value_is_array(value);
    if (!*(const bool *)self->data || shape_has_rank(value.shape, 1))
        return value.contiguous;
    return value.contiguous == YES && is_two_way(value.shape) ? NO : MAYBE;
}

static Truth test_lacks_layout(const OperandValues *self)
{
    Truth has = test_has_layout(self);

    return has == MAYBE ? MAYBE : truth_of(has == NO);
}

typedef enum { EITHER_WILL_DO, AS_ALIAS, AS_COPY } Outcome;

/* The call gives its argument itself if that has the layout, and otherwise a copy. */
static void convert(RecipeContext *context, const Node *call, const Node *order, Outcome outcome)
{
    static const bool IS_FORTRAN[] = {false, true};
    const Node *source = call_argument(call, 0, "a");
    bool fortran = order ? is_text(order, "F") : !strstr(qualified_name(call->kids[0]), "contig");
    Rewrite *rw = propose(context, call,
                          outcome == AS_COPY    ? "copy `%s` in the target's own layout"
                          : outcome == AS_ALIAS ? "take `%s` as it is"
                                                : "leave the layout of `%s` to the target",
                          brief_text(source));
    Library library = {.rw = rw, .where = call};

    require_layout_unread(rw, context);
    if (outcome == EITHER_WILL_DO)
        require_no_hazard(rw, hazard_of_view(call, source), call, source);
    else
        require_fact(rw,
                     (Predicate){node_statement((Node *)call), OPERANDS(IN_PLACE(source)),
                                 .test = outcome == AS_COPY ? test_lacks_layout : test_has_layout,
                                 .data = &IS_FORTRAN[fortran]},
                     "`%s` is %s%s-contiguous", brief_text(source),
                     outcome == AS_COPY ? "not " : "", fortran ? "F" : "C");
    if (order)
        remove_argument(rw, order);
    else if (outcome != AS_ALIAS && value_is_array(value_of(source)) != YES)
        wrap_in_call(rw, call, library_array_name(&library, call, "atleast_1d"));
    replace(rw, call->kids[0], "%s",
            library_array_name(&library, call, outcome == AS_COPY ? "array" : "asarray"));
}

static void mend_conversion(RecipeContext *context, const Node *call, const Node *order)
{
    const Node *source = call_argument(call, 0, "a");
    bool is_free = surely(value_of(source), K_LIST | K_TUPLE | K_RANGE | K_SCALAR);

    if (is_free || hazard_of_view(call, source).culprit) {
        convert(context, call, order, AS_ALIAS);
        convert(context, call, order, AS_COPY);
    }
    if (!is_free)
        convert(context, call, order, EITHER_WILL_DO);
}

static void drop_order(RecipeContext *context, const Node *call, const Node *order)
{
    Rewrite *rw =
        propose(context, call, "leave the layout of `%s` to the target", brief_text(call));

    require(rw, order->kind == N_STRING || order->kind == N_NONE || is_reference(order),
            "working out the order has no effect");
    if (!is_text(order, "C") || !(api_of(call)->traits & FN_CREATES) ||
        api_of(call)->layout != LAYOUT_C)
        require_layout_unread(rw, context);
    remove_argument(rw, order);
}

/* The lengths in the other order, or NULL if they are not written out. */
static const char *reversed_shape(const Node *call, bool is_method)
{
    NodeList lengths = {call->kids + 2 - is_method,
                        (size_t)(call_positional_count(call) - !is_method), 0};
    StringList texts = {0};

    if (lengths.count == 1 && lengths.items[0]->kind == N_TUPLE)
        lengths = (NodeList){lengths.items[0]->kids, lengths.items[0]->count, 0};
    for (size_t i = lengths.count; i-- > 0;) {
        const Node *length = lengths.items[i];
        if (length->kind == N_STARRED || effects_of(length) ||
            (lengths.count == 1 && value_is_integer(value_of(length)) != YES))
            return NULL;
        vec_push(arena_of(call), &texts, text_as(length, BINDS_ARGUMENT));
    }
    return texts.count ? text_join(arena_of(call), texts, ", ") : NULL;
}

/* cuPyNumeric honours this order, but by way of the host. */
static bool transpose_instead(RecipeContext *context, const Node *call)
{
    const Node *receiver = method_receiver(call);
    const Node *array = receiver ? receiver : call_argument(call, 0, NULL);
    const char *name = call->kids[0]->name;
    bool reshapes = text_equal(name, "reshape");

    if (!array || call_has_splat(call) || !call_keywords_among(call, "order") ||
        value_is(value_of(array), K_ARRAY) != YES)
        return false;
    const char *shape = reshapes ? reversed_shape(call, receiver != NULL) : "";
    if (!shape)
        return false;
    Rewrite *rw =
        propose(context, call, "%s `%s` in F order by transposing it", name, brief_text(array));
    replace(rw, call, "%s.T.%s(%s)%s", text_as(array, BINDS_ATOM), name, shape,
            reshapes ? ".T" : "");
    return true;
}

bool mend_layout(RecipeContext *context, const Node *call)
{
    Target target = context->options->target;
    const Node *doubt, *order = NULL;
    const char *name = table_name(call->kids[0], &doubt);

    if (!name || is_host_name(target, call->kids[0]))
        return false;
    if (target == TARGET_CUPYNUMERIC && reads_in_order(call) && row_of(call)->id != ARRAY_TOBYTES)
        return is_text(order_of(call), "F") && transpose_instead(context, call);
    each_child(argument, call, 1)
        if (text_equal(lacking_parameter(target, call, name, argument), "order"))
            order = argument->kind == N_KEYWORD ? argument->kids[0] : argument;
    bool is_chooser = target_support(target, name) == SUPPORT_MISSING &&
                      api_function(name)->traits & FN_CHOOSES_LAYOUT;
    if (is_chooser || (order && text_equal(name, "numpy.asarray") && !is_text(order, "K A"))) {
        if (!call_argument(call, 0, "a") || call_has_splat(call) ||
            (order && !is_text(order, "C F")))
            return false;
        mend_conversion(context, call, order);
        return true;
    }
    /* For these it names fields, and a later argument would move up into its place. */
    if (!order || strstr(name, "sort") || strstr(name, "partition") ||
        (order->parent == call && (int)node_index(order) < call_positional_count(call)))
        return false;
    drop_order(context, call, order);
    return true;
}
