/* RR-transfer: keep Numba's arrays on the device from one pass of a loop to the next.
 *
 *     for ...:                                d_u = cuda.to_device(u)
 *         d_u = cuda.to_device(u)             for ...:
 *         relax[blocks, threads](d_u)    ->       relax[blocks, threads](d_u)
 *         u = d_u.copy_to_host()              u = d_u.copy_to_host()
 */
#include "recipes/port/transfer.h"

#include "recipes/common/conditions.h"
#include "recipes/common/invariants.h"
#include "recipes/port/numba.h"
#include "recipes/recipes.h"

/* `host = device.copy_to_host()`, the same into `host[:]`, or `device.copy_to_host(host)`. */
typedef struct {
    const Node *statement, *device, *host;
    HostRole role;
} Download;

static bool is_whole_array(const Node *target)
{
    if (!node_is(target, N_SUBSCRIPT))
        return false;
    each_child(index, target, 1)
        if (!text_among(text_of(index), ": ..."))
            return false;
    return true;
}

static bool match_download(const Node *statement, Download *out)
{
    const Node *target = assignment_target(statement);
    const Node *call = target || statement->kind == N_EXPRESSION ? statement->kids[0] : NULL;
    const Node *device = downloaded_array(call);

    if (!call || !device || !local_symbol(device) || call->count != (target ? 1U : 2U))
        return false;
    *out = (Download){statement, device, target ? target : call_argument(call, 0, "ary"),
                      target ? HOST_IS_RENEWED : HOST_IS_FILLED};
    if (target && is_whole_array(target))
        *out = (Download){statement, device, target->kids[0], HOST_IS_FILLED};
    return out->host && is_reference(out->host) &&
           (out->role == HOST_IS_FILLED || target->kind != N_NAME || local_symbol(target));
}

static void require_every_pass(Rewrite *rw, const Node *statement, const Node *loop)
{
    require(rw, runs_on_every_pass(statement, loop), "line %d runs on every pass",
            line_of(rw, statement));
    require_entered(rw, loop, statement->kids[0]);
}

/* Any device array may be a view of another, so all that kernels write counts. */
static void require_final(Rewrite *rw, const Download *download, const Node *loop)
{
    const Node *culprit = NULL;

    each_node(node, tree_of(loop), loop) {
        if (node->id <= download->statement->last_id)
            continue;
        bool is_stored = (node->flags & IS_STORE) &&
                         (node->kind == N_NAME ? node->symbol == download->device->symbol : true);
        if (is_stored || (is_reference(node) && device_use_of(node) == KERNEL_WRITES))
            culprit = node;
    }
    require_none(rw, culprit, "may change it", "`%s` stays as it is for the rest of the pass",
                 download->device->name);
}

static void sink_download(RecipeContext *context, const Download *download, const Node *loop)
{
    Rewrite *rw = propose(context, download->statement,
                          "copy `%s` to the host once, after the loop", download->device->name);
    Trip trip = {loop, NULL, download->statement};

    require_plain_loop(rw, trip);
    if (is_whole_array(assignment_target(download->statement)))
        require_array(rw, loop, ON_ENTRY(download->host), FACT_NEEDED);
    require_host_idle(rw, trip, download->host, download->role, false);
    require_final(rw, download, loop);
    require_every_pass(rw, download->statement, loop);
    move_below(rw, download->statement, loop);
}

/* `name = cuda.device_array_like(...)` of the array that went up, earlier in the same body. */
static const Node *twin_of(const Node *upload, const Download *download)
{
    const Node *host = call_argument(upload->kids[0], 0, NULL), *device = assignment_target(upload);
    NodeList bindings = bindings_of(download->device);
    const Node *twin = bindings.count == 1 ? bindings.items[0]->parent : NULL;

    if (!twin || twin->parent != upload->parent || !assignment_target(twin) ||
        !is_cuda_call(twin->kids[0], "device_array_like") || twin->kids[0]->count != 2)
        return NULL;
    const Node *pattern = twin->kids[0]->kids[1];
    return node_equal(tree_of(twin), pattern, host) || pattern->symbol == device->symbol ? twin
                                                                                         : NULL;
}

static void swap_buffers(Rewrite *rw, Trip trip, const Node *twin, const Download *download)
{
    const Node *old = assignment_target(trip.upload), *fresh = assignment_target(twin);

    require_device_only(rw, trip, fresh, NULL);
    vec_each(mention, old->symbol->mentions)
        require_none(rw,
                     (*mention)->id > trip.download->id && node_contains(trip.loop, *mention)
                         ? *mention
                         : NULL,
                     "uses it", "`%s` is not needed after the download", old->name);
    vec_each(mention, fresh->symbol->mentions)
        require_none(rw,
                     (*mention)->id > trip.download->last_id && node_contains(trip.loop, *mention)
                         ? *mention
                         : NULL,
                     "uses it", "`%s` is not needed after the download", fresh->name);
    const Step *after = step_of(trip.loop)->after;
    require(rw, !is_live_before(after, old->symbol) && !is_live_before(after, fresh->symbol),
            "`%s` and `%s` are not used after the loop", old->name, fresh->name);
    mark_dead(rw, old->symbol);
    mark_dead(rw, fresh->symbol);
    move_above(rw, twin, trip.loop);
    replace(rw, trip.download, "%s, %s = %s, %s", old->name, fresh->name, fresh->name, old->name);
    insert_after(rw, trip.loop,
                 download->role == HOST_IS_FILLED ? "%2$s.copy_to_host(%1$s)"
                                                  : "%1$s = %2$s.copy_to_host()",
                 text_of(download->host), old->name);
}

static void keep_on_device(RecipeContext *context, const Node *upload, const Download *download)
{
    const Node *device = assignment_target(upload), *twin = twin_of(upload, download);
    Trip trip = {node_loop(upload), upload, download->statement};
    Rewrite *rw = propose(context, upload, "keep `%s` on the device throughout the loop",
                          brief_text(download->host));

    require_plain_loop(rw, trip);
    require_array(rw, trip.loop, ON_ENTRY(call_argument(upload->kids[0], 0, NULL)), FACT_NEEDED);
    require_host_idle(rw, trip, download->host, download->role, false);
    require_device_only(rw, trip, device, NULL);
    require_final(rw, download, trip.loop);
    require_every_pass(rw, download->statement, trip.loop);
    move_above(rw, upload, trip.loop);
    if (twin)
        swap_buffers(rw, trip, twin, download);
    else if (require(rw, download->device->symbol == device->symbol,
                     "what comes back is `%s`, or made like it", device->name))
        move_below(rw, download->statement, trip.loop);
}

static void hoist_upload(RecipeContext *context, const Node *upload, const Node *host)
{
    const Node *device = assignment_target(upload);
    Trip trip = {node_loop(upload), upload, NULL};
    Rewrite *rw =
        propose(context, upload, "copy `%s` to the device once, before the loop", brief_text(host));

    require_plain_loop(rw, trip);
    require_array(rw, trip.loop, ON_ENTRY(host), FACT_NEEDED);
    require_host_idle(rw, trip, host, HOST_MAY_READ, false);
    require_none(rw, require_device_only(rw, trip, device, NULL), "may", "no kernel writes to `%s`",
                 device->name);
    require_every_pass(rw, upload, trip.loop);
    move_above(rw, upload, trip.loop);
}

static void visit_upload(RecipeContext *context, const Node *upload)
{
    const Node *call = upload->kids[0], *host = call_argument(call, 0, NULL);
    Download download;

    if (call->count != 2 || !host || !is_reference(host))
        return;
    for (const Node *later = upload; (later = node_sibling(later, 1));)
        if (match_download(later, &download) && node_equal(tree_of(host), download.host, host)) {
            keep_on_device(context, upload, &download);
            return;
        }
    hoist_upload(context, upload, host);
}

/* A new device array holds anything, so last pass's contents are as good as any. */
static void hoist_allocation(RecipeContext *context, const Node *statement, const Node *loop)
{
    const Node *device = assignment_target(statement), *call = statement->kids[0];
    Rewrite *rw = propose(context, statement, "allocate `%s` once, before the loop", device->name);
    Trip trip = {loop, statement, NULL};

    claim(rw, frame_of(loop));
    allow_transfer_guard(rw, loop);
    require(rw, !frame_of(loop)->dynamic, "no variable is reached by a computed name");
    require_device_only(rw, trip, device, NULL);
    require(rw, !call_has_splat(call), "the arguments can be evaluated before the loop");
    each_child(argument, call, 1)
        require_steady(rw, loop, argument->kind == N_KEYWORD ? argument->kids[0] : argument);
    require_every_pass(rw, statement, loop);
    move_above(rw, statement, loop);
}

static Truth test_numeric(const OperandValues *self)
{
    return truth_and(value_is_array(self->values[0]), value_has_dtype(self->values[0], DT_NUMERIC));
}

/* `device_array` takes no NumPy integer for a shape, though the simulator's does. */
static Truth test_python_shape(const OperandValues *self)
{
    return value_is(self->values[0], ~(unsigned)(K_NUMPY_SCALAR | K_ARRAY));
}

static void allocate_by_shape(Rewrite *rw, const Node *statement, const Node *blank,
                              const char *cuda)
{
    const Node *shape = call_argument(blank, 0, "shape");

    if (!require(rw, shape && call_keywords_among(blank, "shape dtype") && blank->count <= 3,
                 "`%s` is given only a shape and a dtype", callee_of(blank)->name))
        return;
    require_fact(rw, (Predicate){statement, OPERANDS(IN_PLACE(shape)), .test = test_python_shape},
                 "the shape `%s` is a Python integer or a tuple", brief_text(shape));
    replace(rw, statement->kids[0], "%s.device_array%s", cuda,
            tree_text(tree_of(blank), (Span){blank->kids[0]->outer.end, blank->span.end}));
}

/* `cuda.` as this call spells it. */
static const char *prefix_of(const Node *call)
{
    return call->kids[0]->kind == N_ATTRIBUTE ? text_of(call->kids[0]->kids[0]) : NULL;
}

static void allocate_on_device(RecipeContext *context, const Node *statement, const Node *blank)
{
    const Node *device = assignment_target(statement), *call = statement->kids[0],
               *host = call->kids[1];
    const char *made_by = callee_of(blank)->name;
    Rewrite *rw =
        propose(context, statement, "make `%s` on the device, with no transfer", device->name);

    allow_guard(rw, statement, statement);
    require_fact(rw, (Predicate){statement, OPERANDS(IN_PLACE(host)), .test = test_numeric},
                 "`%s` is an array of numbers", brief_text(host));
    if (!require(rw, prefix_of(call), "`cuda` is imported as a module"))
        return;
    if (host != blank)
        replace(rw, call, "%s.device_array_like(%s)", prefix_of(call), text_of(host));
    else if (text_ends_with(made_by, "_like") &&
             require(rw, blank->count == 2, "`%s` is given only an array", made_by)) {
        require_array(rw, statement, IN_PLACE(blank->kids[1]), FACT_NEEDED);
        replace(rw, call, "%s.device_array_like(%s)", prefix_of(call), text_of(blank->kids[1]));
    } else if (!text_ends_with(made_by, "_like"))
        allocate_by_shape(rw, statement, blank, prefix_of(call));
    if (text_starts_with(made_by, "zeros"))
        insert_after(rw, statement, "%s[:] = 0", device->name);
}

/* A kernel that is given a host array copies it there and back at every launch. */
static void upload_argument(RecipeContext *context, const Node *statement, const Node *host,
                            const char *cuda)
{
    Trip trip = {node_loop(statement), NULL, NULL};
    NodeList launches = {0};
    bool is_written = false;

    each_node(node, tree_of(host), trip.loop)
        if (node_equal(tree_of(host), node, host) && is_launch(node->parent)) {
            vec_push(context->arena, &launches, node);
            is_written |= device_use_of(node) == KERNEL_WRITES;
        }
    if (!launches.count || launches.items[0] != host)
        return;
    Rewrite *rw = propose(context, host, "copy `%s` to the device once, not at every launch",
                          brief_text(host));
    const char *name = fresh_name(rw, host, text_format(context->arena, "d_%s", host->name));
    require_array(rw, statement, IN_PLACE(host), FACT_GATE);
    require_plain_loop(rw, trip);
    require_no_handler(rw, statement);
    require_host_idle(rw, trip, host, is_written ? HOST_IS_FILLED : HOST_MAY_READ, true);
    require_every_pass(rw, statement, trip.loop);
    insert_above(rw, trip.loop, "%s = %s.to_device(%s)", name, cuda, text_of(host));
    vec_each(launch, launches)
        replace(rw, *launch, "%s", name);
    if (is_written)
        insert_after(rw, trip.loop, "%s.copy_to_host(%s)", name, text_of(host));
}

static void visit_launch(RecipeContext *context, const Node *statement)
{
    if (!text_equal(qualified_name_in(statement->scope, "cuda"), "numba.cuda"))
        return;
    each_child(argument, statement->kids[0], 1)
        if (is_reference(argument) && !is_device_array(argument) &&
            value_is_array(value_of(argument)) != NO)
            upload_argument(context, statement, argument, "cuda");
}

static void visit(RecipeContext *context, Node *statement)
{
    if ((statement->kind != N_ASSIGN && statement->kind != N_EXPRESSION) ||
        statement->kids[0]->kind != N_CALL || !uses_numba(context->module))
        return;
    const Node *target = assignment_target(statement), *value = statement->kids[0],
               *loop = node_loop(statement);
    bool binds = target && local_symbol(target);
    const Node *blank = binds && value->count == 2 && call_positional_count(value) == 1
                            ? blank_shipped_by(value)
                            : NULL;
    Download download;

    if (blank)
        allocate_on_device(context, statement, blank);
    if (!loop)
        return;
    if (binds && is_cuda_call(value, "to_device"))
        visit_upload(context, statement);
    else if (binds && is_device_allocation(value))
        hoist_allocation(context, statement, loop);
    else if (match_download(statement, &download))
        sink_download(context, &download, loop);
    else if (is_launch(value))
        visit_launch(context, statement);
}

const Recipe RR_TRANSFER = {
    {
        .name = "RR-transfer",
        .rules = "N201 N202 N203",
        .title = "Keep Numba's arrays on the device",
        .why = "Each transfer crosses the bus and waits for the GPU, which often takes longer than "
               "the kernel. "
               "Arrays go up once, scratch is made where it is used, and results come back after "
               "the loop.",
        .before = "import numpy as np\nfrom numba import cuda\n\n"
                  "@cuda.jit\ndef halve(u):\n    u[cuda.grid(1)] /= 2\n\n"
                  "u = np.ones(4)\nfor _ in range(3):\n    halve[1, 4](u)\nprint(u)\n",
        .after = "import numpy as np\nfrom numba import cuda\n\n"
                 "@cuda.jit\ndef halve(u):\n    u[cuda.grid(1)] /= 2\n\n"
                 "u = np.ones(4)\nd_u = cuda.to_device(u)\nfor _ in range(3):\n    halve[1, "
                 "4](d_u)\nd_u.copy_to_host(u)\nprint(u)\n",
        .needs = "The loop calls only kernels, Numba and NumPy, and makes at least one pass.\n"
                 "The host does not touch the data in between, under any name.\n"
                 "An array that only goes up is written by no kernel.\n"
                 "The transfer is not on a stream.\n",
    },
    visit,
};
