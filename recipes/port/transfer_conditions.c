/* The general analysis takes each of Numba's calls for unknown code, so these conditions go through
 * the loop's mentions themselves. */
#include "recipes/common/conditions.h"
#include "recipes/common/guards.h"
#include "recipes/port/numba.h"
#include "recipes/port/transfer.h"
#include "rewrite/analysis/refinement.h"

static bool is_replaced(Trip trip, const Node *node)
{
    return node_contains(trip.upload, node) || node_contains(trip.download, node);
}

static bool is_understood(const Node *call)
{
    return is_launch(call) || is_launch(call->parent) || downloaded_array(call) ||
           is_device_allocation(call) || is_cuda_call(call, "to_device synchronize") ||
           (callee_of(call)->api && !(callee_of(call)->effects & ANYTHING));
}

void allow_transfer_guard(Rewrite *self, const Node *loop)
{
    enum { MOST_LINES = 15 };

    if (!is_behind_guard(loop))
        allow_short_guard(self, loop, loop, MOST_LINES);
}

void require_plain_loop(Rewrite *self, Trip trip)
{
    const Node *loop = trip.loop, *unseen = NULL, *leaves = loop->kids[ELSE];

    claim(self, frame_of(loop));
    allow_transfer_guard(self, loop);
    each_node(node, tree_of(loop), loop) {
        bool repeats = loop->kind == N_WHILE || !node_contains(loop->kids[HEAD], node);
        if (repeats && node->kind == N_CALL && !is_understood(node) && !calls(node, PY_PRINT))
            unseen = unseen ? unseen : node;
        if (node->kind == N_RETURN || node->kind == N_YIELD || node->kind == N_LAMBDA ||
            node->kind == N_FUNCTION)
            leaves = node;
    }
    doubt_unless_none(self, unseen, "runs code that may use the arrays",
                      "the loop calls only kernels, Numba and NumPy");
    doubt_unless_none(self, loop->kind == N_FOR && may_run_code(loop->kids[HEAD]) ? loop : NULL,
                      "may run a generator", "the loop's items are plain");
    require_none(self, leaves, "does not", "the loop ends in one place");
    require(self, !frame_of(loop)->dynamic, "no variable is reached by a computed name");
    require_no_handler(self, loop);
    if (trip.download)
        require_no_handler(self, trip.download);
}

static bool is_download_target(const Node *reference)
{
    const Node *call =
        reference->parent->kind == N_KEYWORD ? reference->parent->parent : reference->parent;

    return downloaded_array(call) && call_argument(call, 0, "ary") == reference;
}

static bool may_be_changed_at(const Node *reference)
{
    DeviceUse use = device_use_of(reference);

    if (use != OTHER_USE)
        return use == KERNEL_WRITES;
    if (is_cuda_call(reference->parent, "to_device") ||
        downloaded_array(reference->parent->parent) == reference)
        return false;
    return is_download_target(reference) || use_of(reference) != USE_READS;
}

static bool is_bound_in(const Node *loop, const Node *reference)
{
    each_node(node, tree_of(loop), loop)
        if ((node->flags & IS_STORE) && (node->kind == N_NAME || node->kind == N_ATTRIBUTE) &&
            node->parent->kind != N_UPDATE)
            for (const Node *part = reference; part;
                 part = part->kind == N_ATTRIBUTE ? part->kids[0] : NULL)
                if (node_equal(tree_of(loop), node, part))
                    return true;
    return false;
}

/* Whether it cannot still hold what it held before the loop. */
static bool is_made_in(const Node *loop, const Node *reference)
{
    while (reference->kind == N_ATTRIBUTE)
        reference = reference->kids[0];
    if (!is_bound_in(loop, reference))
        return false;
    if ((reference->flags & IS_STORE) && reference->parent->kind != N_UPDATE)
        return true;
    NodeList bindings = local_symbol(reference) ? bindings_of(reference) : (NodeList){0};
    vec_each(binding, bindings)
        if (!node_contains(loop, *binding))
            return false;
    return bindings.count > 0;
}

/* A view that the loop takes of an older array is judged where it is taken. */
static bool may_be_older_array(Trip trip, const Node *reference)
{
    if (!is_reference(reference) || reference->parent->kind == N_ATTRIBUTE ||
        qualified_name(reference) || is_device_array(reference) ||
        surely(value_of(reference), K_SCALAR | K_INERT | K_RANGE))
        return false;
    for (const Node *at = reference; at->parent->kind != N_EXPRESSION && !node_is_statement(at);
         at = at->parent)
        if (at->parent->kind == N_CALL && at->parent->kids[0] == at)
            return false;
    return !is_made_in(trip.loop, reference);
}

/* The array in `a.T`, `a.sum` or `self.a.shape`. */
static const Node *array_at(const Node *node)
{
    bool is_method =
        node->kind == N_ATTRIBUTE && node->parent->kind == N_CALL && node->parent->kids[0] == node;

    if (is_method && is_launch(node->parent->parent))
        return NULL;
    return is_method || (node->kind == N_ATTRIBUTE && is_array_attribute(node)) ? node->kids[0]
                                                                                : NULL;
}

static void require_no_other_name(Rewrite *self, Trip trip, const Node *host, HostRole role)
{
    each_node(node, tree_of(host), trip.loop) {
        const Node *other = array_at(node);
        if (other ? !is_reference(other) || qualified_name(other) || is_device_array(other) ||
                        is_made_in(trip.loop, other)
                  : !may_be_older_array(trip, node))
            continue;
        other = other ? other : node;
        if (is_replaced(trip, other) || node_equal(tree_of(host), other, host) ||
            device_use_of(other) == ASKS_SHAPE ||
            (role != HOST_IS_FILLED && !may_be_changed_at(other)))
            continue;
        require_apart(self, trip.loop, ON_ENTRY(host), ON_ENTRY(other), NO_SHARING,
                      "`%s` and `%s` do not overlap", brief_text(host), brief_text(other));
    }
}

/* `other.u`, or `self` as a whole, where the host's array is `self.u`. */
static bool may_reach_attribute(const Node *node, const Node *host)
{
    const Node *owner = host;

    while (owner->kind == N_ATTRIBUTE)
        owner = owner->kids[0];
    if (owner == host || node_equal(tree_of(host), node, host))
        return false;
    return node->kind == N_ATTRIBUTE
               ? text_equal(node->name, host->name)
               : node->symbol == owner->symbol && node->parent->kind != N_ATTRIBUTE;
}

void require_host_idle(Rewrite *self, Trip trip, const Node *host, HostRole role, bool launched)
{
    const Node *culprit = NULL;

    each_node(node, tree_of(host), trip.loop) {
        if (is_replaced(trip, node) || !is_reference(node))
            continue;
        if (host->kind == N_ATTRIBUTE && (node->flags & IS_STORE) && is_bound_in(node, host))
            culprit = node;
        if (role == HOST_IS_RENEWED && may_reach_attribute(node, host))
            culprit = node;
        if (!node_equal(tree_of(host), node, host))
            continue;
        DeviceUse use = device_use_of(node);
        /* A download of another array may bring another shape. */
        bool is_harmless = use == ASKS_SHAPE ? trip.upload || role != HOST_IS_RENEWED
                                             : launched && use != OTHER_USE;
        if (!is_harmless && (role != HOST_MAY_READ || may_be_changed_at(node)))
            culprit = culprit ? culprit : node;
    }
    require(self,
            role == HOST_MAY_READ ||
                !(role == HOST_IS_RENEWED ? is_named_after_error(trip.loop, host)
                                          : is_seen_after_error(trip.loop, host, false)),
            "nothing sees `%s` if the loop raises", brief_text(host));
    if (require_none(self, culprit, "does",
                     role == HOST_MAY_READ ? "the loop does not change `%s`"
                                           : "the host does not use `%s` in the loop",
                     brief_text(host)) &&
        (trip.upload || role != HOST_IS_RENEWED))
        require_no_other_name(self, trip, host, role);
}

/* `d[:] = 0` */
static bool is_filled_at(const Node *mention)
{
    const Node *target = mention->parent;

    return target->kind == N_SUBSCRIPT && target->kids[0] == mention &&
           assignment_target(target->parent) == target;
}

const Node *require_device_only(Rewrite *self, Trip trip, const Node *binding, const Node *swap)
{
    const Symbol *symbol = binding->symbol;
    const Node *block = node_statement((Node *)binding)->parent, *culprit = NULL, *change = NULL;

    vec_each(at, symbol->mentions) {
        const Node *mention = *at;
        if (mention == binding || !node_contains(trip.loop, mention) ||
            node_contains(swap, mention))
            continue;
        DeviceUse use = device_use_of(mention);
        bool is_known = use != OTHER_USE || is_filled_at(mention) ||
                        downloaded_array(mention->parent->parent) == mention;
        if (!is_known || mention->id < binding->id || !node_contains(block, mention))
            culprit = culprit ? culprit : mention;
        change = use == KERNEL_WRITES || is_filled_at(mention) ? mention : change;
    }
    require_none(self, culprit, "does more with it", "`%s` only goes to kernels and back",
                 binding->name);
    require(self, !symbol->captured, "no other code reads `%s`", binding->name);
    return change;
}

static const char *text_beside(const Node *statement, const Node *loop)
{
    return text_format(arena_of(loop), "%s%s",
                       moved_text(statement, column_of(tree_of(loop), loop->span.start)),
                       trailing_comment(statement));
}

void move_above(Rewrite *self, const Node *statement, const Node *loop)
{
    insert_above(self, loop, "%s", text_beside(statement, loop));
    delete_statement(self, statement);
}

void move_below(Rewrite *self, const Node *statement, const Node *loop)
{
    insert_after(self, loop, "%s", text_beside(statement, loop));
    delete_statement(self, statement);
}
