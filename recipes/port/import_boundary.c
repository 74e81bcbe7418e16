/* RR-import: conversions where arrays enter a host library, and where they come back. */
#include "recipes/port/borrowed.h"
#include "recipes/port/import.h"

#include <string.h>

static const char *short_text(const Node *node)
{
    const Node *named = node->kind == N_CALL ? node->kids[0] : NULL;

    if (named && (named->kind == N_NAME || named->kind == N_ATTRIBUTE))
        return text_format(arena_of(node), "%s()", brief_text(named));
    return brief_text(node);
}

static bool may_be_on_target(const Porter *self, const Node *node)
{
    return location_has(location_at(self->locations, node), H_DEVICE | H_UNKNOWN) &&
           !is_converter_call(node, TO_HOST) && node->kind != N_LAMBDA;
}

/* The one entry of a display that needs converting, or NULL if there are more. */
static const Node *only_entry(const Porter *self, const Node *display)
{
    const Node *found = NULL;

    each_child(entry, display, 0) {
        bool is_pair = entry->kind == N_MAPPING && *text_of(entry) != '{';
        const Node *value = is_pair ? entry->kids[1] : entry;
        if (!may_be_on_target(self, value))
            continue;
        if (found)
            return NULL;
        found = value;
    }
    return found;
}

/* Converts the parts of what to_host() cannot look into, or has only one thing to do in. */
static bool send_parts(Porter *self, const Node *node, const char *deed)
{
    const char *builtin =
        node->kind == N_CALL
            ? location_name(location_at(self->locations, node->kids[0]), NAMES_BUILTIN)
            : NULL;
    bool is_display = node->kind == N_LIST || node->kind == N_TUPLE || node->kind == N_MAPPING;
    const Node *entry = is_display ? only_entry(self, node) : NULL;

    if (entry) {
        send_to_host(self, entry, deed);
    } else if (node->kind == N_KEYWORD || node->kind == N_STARRED ||
               (node->kind == N_COMPREHENSION && node->flags & IS_LAZY)) {
        send_to_host(self, node->kids[0], deed);
    } else if (api_in("builtins", builtin)->traits & FN_PAIRS) {
        each_child(argument, node, 1)
            send_to_host(self, argument, deed);
    } else {
        return false;
    }
    return true;
}

static bool is_bare_tuple(const Node *node)
{
    return node->kind == N_TUPLE && node->count && node->kids[0]->outer.start == node->span.start;
}

/* An array that is made from numbers only to be sent there. */
static bool make_on_host(Porter *self, const Node *call)
{
    const char *dotted =
        call->kind == N_CALL ? target_name_at(self->locations, call->kids[0]) : NULL;
    const Api *row = api_function(dotted);

    if (!dotted || (!(row->traits & FN_SPACED) && row->result != AS_FILLED))
        return false;
    each_child(argument, call, 1)
        if (location_has(location_at(self->locations, argument), H_DEVICE | H_UNKNOWN))
            return false;
    replace(site_for(self, call, "make %s on the host, where it is needed", short_text(call)),
            call->kids[0], "%s%s", use_host_alias(self, call), strchr(dotted, '.'));
    return self->converted[call->id] = true;
}

void send_to_host(Porter *self, const Node *node, const char *deed)
{
    if (!may_be_on_target(self, node) || self->converted[node->id] ||
        send_parts(self, node, deed) || make_on_host(self, node))
        return;
    bool is_lazy = location_only(location_at(self->locations, node), H_ITERABLE);
    const char *inner = is_lazy ? "list(" : is_bare_tuple(node) ? "(" : "";
    self->converted[node->id] = true;
    wrap(site_for(self, node, deed, short_text(node)), node,
         text_format(self->arena, "%s(%s", use_converter(self, node, TO_HOST), inner),
         *inner ? "))" : ")");
}

static const Node *value_in(const Node *argument)
{
    return argument->kind == N_KEYWORD ? argument->kids[0] : argument;
}

static bool has_callback(const Porter *self, const Node *call)
{
    each_child(argument, call, 1)
        if (residency_of(self->locations, value_in(argument))->calls_back ||
            is_converter_call(value_in(argument), HOST_CALLBACK))
            return true;
    return false;
}

static bool is_data(const Porter *self, const Node *call, const Node *argument)
{
    const char *keyword = argument->kind == N_KEYWORD ? argument->name : NULL;
    Location value = location_at(self->locations, argument);

    /* These only pass through the library, on their way back to the user's function. */
    if (text_equal(keyword, "fargs") || (text_equal(keyword, "args") && has_callback(self, call)))
        return false;
    if (location_has(value, H_DEVICE))
        return true;
    return !(value.kinds & H_FOREIGN) &&
           !takes_no_data(call->kids[0]->name ? call->kids[0]->name : "", keyword,
                          (int)node_index(argument) - 1);
}

static void mend_call(Porter *self, const Node *call, const char *library, const char *deed)
{
    each_child(argument, call, 1) {
        const Node *value = value_in(argument);
        if (residency_of(self->locations, value)->calls_back)
            wrap(site_for(self, value, text_format(self->arena, "let %s call %%s", library),
                          short_text(value)),
                 value, text_format(self->arena, "%s(", use_converter(self, value, HOST_CALLBACK)),
                 ")");
        else if (is_data(self, call, argument))
            send_to_host(self, argument, deed);
    }
}

static void send_if_array(Porter *self, const Node *node, const char *deed)
{
    Location value = location_at(self->locations, node);

    if (location_has(value, H_DEVICE) || !(value.kinds & H_FOREIGN))
        send_to_host(self, node, deed);
}

/* In a file that has nothing to do with NumPy, what is unknown is hardly an array. */
static bool may_get_arrays(const Porter *self, const Node *node, const char *library)
{
    if (self->names_numpy || text_among(library, "matplotlib pandas h5py SciPy"))
        return true;
    each_node(part, self->module->tree, node_statement((Node *)node))
        if (location_has(location_at(self->locations, part), H_DEVICE))
            return true;
    return false;
}

static void mend_operands(Porter *self, const Node *node, const char *library)
{
    const char *deed = text_format(self->arena, "convert %%s for %s", library);
    const Node *statement = node->parent;

    if (node->kind == N_CALL) {
        mend_call(self, node, library, deed);
    } else if (node->kind == N_SUBSCRIPT) {
        each_child(index, node, 1)
            if (location_has(location_at(self->locations, index), H_DEVICE))
                send_to_host(self, index, deed);
    } else if (node->kind != N_ATTRIBUTE) {
        each_child(operand, node, 0)
            if (!(operand->flags & IS_STORE))
                send_if_array(self, operand, deed);
    }
    while (node->flags & IS_STORE && statement->flags & IS_STORE)
        statement = statement->parent;
    if (node->flags & IS_STORE && (statement->kind == N_ASSIGN || statement->kind == N_UPDATE))
        send_if_array(self, statement->kids[0], deed);
}

/* `d = matrix.data; d *= 2` would change a copy. */
static void check_part_of_object(Porter *self, const Node *part, const Node *arrival)
{
    const Node *lender = lender_of(part);
    Location held = location_at(self->locations, lender);

    /* A file's items are new arrays, and a table's are none. */
    if (lender &&
        (part->kind != N_SUBSCRIPT ||
         (held.kinds == H_RESULT && !text_equal(held.library, NUMPYS_FILES))) &&
        is_written_part(part, arrival))
        leave(self, part, text_format(self->arena, "write to `%s` itself", brief_text(part)),
              text_format(self->arena, "the store reaches `%s`", brief_text(lender)),
              "the device has a copy");
}

/* The target's `asarray` copies what is the host's. */
static bool converts_part(const Porter *self, const Node *call)
{
    const Node *lender = target_name_at(self->locations, call->kids[0]) ? lender_of(call) : NULL;
    Location held = location_at(self->locations, lender);

    return lender && (text_equal(call->kids[0]->name, api_name(NP_NDARRAY)) ||
                      (held.kinds & (H_RESULT | H_TABLE) && !(held.kinds & (H_DEVICE | H_STORE)) &&
                       (lender->kind != N_NAME || held.kinds & H_TABLE)));
}

static void check_kept_argument(Porter *self, const Node *call)
{
    const Node *kept = kept_and_written(call);

    if (kept && location_at(self->locations, kept).kinds & H_DEVICE)
        leave(
            self, call,
            text_format(self->arena, "call `%s` again after each store to `%s`",
                        brief_text(call->kids[0]), brief_text(kept)),
            text_format(self->arena, "stores to `%s` reach the library's object", brief_text(kept)),
            "the library has a copy");
}

/* Some give a named tuple, which to_device() leaves whole for its fields' sake. */
static bool is_unpacked_record(const Node *node)
{
    const char *dotted = node->kind == N_CALL ? qualified_name(node->kids[0]) : NULL;

    return dotted && node_is(assignment_target(node->parent), N_TUPLE) &&
           may_give_named_tuple(dotted);
}

void mend_boundary(Porter *self, const Node *node)
{
    const Residency *known = residency_of(self->locations, node);

    if (is_converter_call(node, TO_DEVICE))
        check_part_of_object(self, node->kids[1], node);
    else if (node->kind == N_CALL && known->library)
        check_kept_argument(self, node);
    else if (node->kind == N_CALL && converts_part(self, node))
        check_part_of_object(self, node, node);
    if (known->library && !may_get_arrays(self, node, known->library))
        return;
    bool is_record = known->arrives && is_unpacked_record(node);
    if (known->arrives && !self->converted[node->id])
        wrap(site_for(self, node,
                      text_format(self->arena, "bring %%s to %s", runtime_name(self->target)),
                      short_text(node)),
             node,
             text_format(self->arena, is_record ? "%s([*" : "%s(",
                         use_converter(self, node, TO_DEVICE)),
             is_record ? "])" : ")");
    if (known->library)
        mend_operands(self, node, known->library);
}
