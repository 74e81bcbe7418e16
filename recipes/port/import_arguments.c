/* RR-import: NumPy takes arrays, lists and numbers alike, and the runtimes do not.
 *
 *     np.roll(a, 1, k)             ->   np.roll(a, 1, int(k))
 *     a[0] = [1.0, 2.0]            ->   a[0] = np.asarray([1.0, 2.0])      for CuPy
 */
#include "recipes/port/import.h"
#include "recipes/port/operands.h"
#include "recipes/port/unseen.h"
#include "rewrite/analysis/likely/guess.h"
#include "rewrite/library/quirks.h"

static const unsigned SEQUENCES = H_LIST | H_TUPLE | H_ITERABLE;

static bool may_be(Location value, unsigned kinds)
{
    return value.kinds & kinds && location_only(value, SEQUENCES | H_NUMBER | H_DEVICE);
}

static void gather_mixture(Porter *self, const Node *node)
{
    Location items = location_at(self->locations, node);
    bool is_display = node->kind == N_LIST || node->kind == N_TUPLE;

    /* What cannot be followed may be elements of a caller's array. */
    if (items.item &&
        location_has(items,
                     is_display && self->target == TARGET_CUPY ? H_DEVICE | H_UNKNOWN : H_DEVICE) &&
        location_has(items, H_NUMBER))
        send_to_host(self, node, "gather %s on the host, as it mixes numbers and arrays");
}

static void make_array(Porter *self, const Node *node, unsigned kinds)
{
    if (node->kind == N_STARRED || self->converted[node->id] ||
        !may_be(location_at(self->locations, node), kinds))
        return;
    bool is_bare = node->kind == N_TUPLE && *text_of(node) != '(';
    wrap(site_for(self, node, "give %s as an array", brief_text(node)), node,
         text_format(self->arena, "%s.asarray(%s", use_package(self, node), is_bare ? "(" : ""),
         is_bare ? "))" : ")");
    gather_mixture(self, node);
}

void give_as_array(Porter *self, const Node *value)
{
    make_array(self, value, SEQUENCES);
}

const Api *array_call_row(const Porter *self, const Node *call, const Node **receiver)
{
    const Node *function = call->kids[0];
    const char *dotted = target_name_at(self->locations, function), *owner = NULL;
    const char *helper = location_name(location_at(self->locations, function), NAMES_HELPER);

    *receiver = NULL;
    if (dotted)
        return api_function(dotted);
    if (helper)
        return helper_row(helper);
    if (function->kind != N_ATTRIBUTE ||
        !(location_at(self->locations, function->kids[0]).kinds & H_DEVICE))
        return api_row(NO_FUNCTION);
    const Api *row = api_method(function->name, &owner);
    *receiver = function->kids[0];
    return text_equal(owner, "array") ? row : api_row(NO_FUNCTION);
}

static void give_array(Porter *self, const Node *value, const Api *row, int place)
{
    /* A number beside an array takes on its dtype, which an array of no axes does not. */
    bool takes_number = !(quirks_of(self->target, row->id) & QUIRK_TAKES_NO_NUMBER &&
                          (place < row->inputs || !row->inputs) && place >= 0) &&
                        (place || !row->inputs || api_is_ufunc(row));

    if (row->result != AS_JOIN || place)
        make_array(self, value, takes_number ? SEQUENCES : SEQUENCES | H_NUMBER);
    else if (value->kind == N_LIST || value->kind == N_TUPLE)
        each_child(piece, value, 0)
            make_array(self, piece, SEQUENCES);
    else if (location_only(location_item(self->arena, location_at(self->locations, value)),
                           SEQUENCES))
        wrap(site_for(self, value, "give the items of %s as arrays", brief_text(value)), value,
             text_format(self->arena, "list(map(%s.asarray, ", use_package(self, value)), "))");
}

/* On the target, or by NumPy's own generator. */
static bool calls_generator(const Porter *self, const Node *function)
{
    Location named = location_at(self->locations, function);

    return text_starts_with(location_name(named, NAMES_TARGET), "numpy.random.") ||
           text_starts_with(location_name(named, NAMES_NUMPY), "numpy.random.") ||
           (function->kind == N_ATTRIBUTE && location_at(self->locations, function->kids[0]).kinds &
                                                 (H_GENERATOR | H_HOST_GENERATOR));
}

static void give_numbers(Porter *self, const Node *value, bool may_be_array)
{
    Location held = location_at(self->locations, value);

    if (may_be_array ? is_scalar(held) : location_has(held, H_DEVICE))
        send_to_host(self, value, AS_NUMBER);
}

/* Python's own, since cuPyNumeric refuses NumPy's too. */
static void give_integers(Porter *self, const Node *value, bool may_be_array)
{
    Location held = location_at(self->locations, value);

    if (is_scalar(held) && location_only(held, H_DEVICE | H_NUMBER))
        wrap(site_for(self, value, AS_NUMBER, brief_text(value)), value, "int(", ")");
    else if (is_unseen_total(self->locations, value))
        make_number(self, value);
    else if (!may_be_array && (value->kind == N_TUPLE || value->kind == N_LIST))
        each_child(item, value, 0)
            give_integers(self, item, false);
    else if (!may_be_array && held.kinds == H_DEVICE)
        wrap(site_for(self, value, AS_NUMBER, brief_text(value)), value,
             precedence_of(value) < BINDS_ATOM ? "(" : "",
             precedence_of(value) < BINDS_ATOM ? ").tolist()" : ".tolist()");
    else
        give_numbers(self, value, may_be_array);
}

static bool takes_lists(const Porter *self, const Node *function, const Api *row)
{
    return helper_named_by(function) || (self->target != TARGET_CUPY &&
                                         !(quirks_of(self->target, row->id) & QUIRK_TAKES_NO_LIST));
}

/* For a function that has no row. Most that are given several arrays want them apart. */
static bool takes_data(const Porter *self, const Node *function, const Node *first)
{
    return text_equal(function->name, "lexsort") ||
           (!text_ends_with(function->name, "_shapes") &&
            !location_has(location_at(self->locations, first), H_DEVICE) &&
            !text_equal(function->name, "histogramdd"));
}

static void mend_argument(Porter *self, const Node *argument, const Api *row, bool is_method)
{
    bool by_name = argument->kind == N_KEYWORD;
    const Node *value = by_name ? argument->kids[0] : argument;
    const Node *function = argument->parent->kids[0];
    int place = by_name ? api_place(row, argument->name) : (int)node_index(argument) - !is_method;
    const char *parameter = by_name ? argument->name : api_parameter(self->arena, row, place);
    Want want = wanted_for(self->target, row, parameter, place);
    bool may_be_array = !row->id || text_among(parameter, "bins repeats obj fill_value default");

    if (want == WANTS_INTEGERS)
        give_integers(self, value, may_be_array);
    else if (quirks_of(self->target, row->id) & QUIRK_WANTS_NUMBERS)
        make_number(self, value);
    else if (want == WANTS_NUMBERS || (!row->id && place >= 0))
        give_numbers(self, value, may_be_array);
    if (takes_lists(self, function, row))
        return;
    if (want == WANTS_ARRAY || (!row->id && !place && takes_data(self, function, value)) ||
        text_equal(parameter, "fill_value"))
        give_array(self, value, row, place);
    else if (!place && row->traits & FN_BUILDS)
        gather_mixture(self, value);
}

static void mend_draw(Porter *self, const Node *argument)
{
    const Node *value = argument->kind == N_KEYWORD ? argument->kids[0] : argument;

    if (is_scalar(location_at(self->locations, value)) || value->kind == N_TUPLE ||
        text_equal(argument->name, "size") ||
        (step_of(value) && guess_of(value).form == FORM_SCALAR))
        make_number(self, value);
}

static void mend_call(Porter *self, const Node *call)
{
    const Node *receiver;
    const Api *row = array_call_row(self, call, &receiver);
    const char *dotted = target_name_at(self->locations, call->kids[0]);
    bool draws = calls_generator(self, call->kids[0]);

    each_child(argument, call, 1) {
        if (argument->kind == N_KEYWORD && !argument->name)
            continue;
        if (draws)
            mend_draw(self, argument);
        else if (row->id || (dotted && numpy_role(dotted) == ROLE_ARRAY_WORK))
            mend_argument(self, argument, row, receiver);
    }
}

static bool is_array(const Porter *self, const Node *node)
{
    Location value = location_at(self->locations, node);

    return value.kinds == H_DEVICE && !is_scalar(value);
}

static void mend_store(Porter *self, const Node *target, const Node *value)
{
    if (target->kind == N_SUBSCRIPT && is_array(self, target->kids[0]))
        make_array(self, value, SEQUENCES);
    else if (target->kind == N_TUPLE && value->kind == N_TUPLE && target->count == value->count)
        each_child(part, target, 0)
            mend_store(self, part, value->kids[node_index(part)]);
}

static void mend_operands(Porter *self, const Node *node)
{
    const Node *value = node->kids[0];

    if (node->kind == N_ASSIGN) {
        mend_store(self, node->kids[1], value);
    } else if (node->kind == N_UPDATE) {
        if (is_array(self, node))
            make_array(self, value, SEQUENCES);
    } else if (node->count == 2 && node->op < OP_IN) {
        for (int side = 0; side < 2; side++)
            if (is_array(self, node->kids[1 - side]))
                make_array(self, node->kids[side], SEQUENCES);
    }
}

void mend_arguments(Porter *self, const Node *node)
{
    if (residency_of(self->locations, node)->library)
        return;
    if (node->kind == N_CALL)
        mend_call(self, node);
    else if (self->target == TARGET_CUPY && (node->kind == N_ASSIGN || node->kind == N_UPDATE ||
                                             node->kind == N_BINARY || node->kind == N_COMPARE))
        mend_operands(self, node);
}
