/* Numba's CUDA host code, and the one thing in its kernels that stops them from compiling. */
#include "recipes/port/numba.h"

#include "assess/rules/rules.h"

#define HALVE                                                                                      \
    "import numpy as np\n"                                                                         \
    "from numba import cuda\n"                                                                     \
    "@cuda.jit\n"                                                                                  \
    "def halve(old, new):\n"                                                                       \
    "    new[cuda.grid(1)] = old[cuda.grid(1)] / 2\n"

enum { MAX_DEFINITIONS = 8 };

/* A loop that feeds the device new data on each pass has to transfer it. */
static bool is_new_each_pass(const Node *host)
{
    const Node *loop = node_loop(host);

    if (host->kind != N_NAME || !host->symbol)
        return host->kind != N_ATTRIBUTE;
    NodeList bindings = nodes_within(host->symbol->bindings, loop);
    vec_each(binding, bindings) {
        const Node *statement = (*binding)->parent;
        if (statement->kind != N_UPDATE &&
            !(statement->kind == N_ASSIGN && downloaded_array(statement->kids[0])))
            return true;
    }
    return false;
}

static void check_transfer(Assessor *self, const Node *call)
{
    if (!uses_numba(self->module))
        return;
    const Node *up = is_cuda_call(call, "to_device") ? call_argument(call, 0, "obj") : NULL;
    const Node *down = downloaded_array(call);
    if ((!up && !down && !is_launch(call)) || !is_repeated(call))
        return;
    if (up && !is_new_each_pass(up) && !blank_shipped_by(call))
        report(self, call, "`%s` is copied to the device %s", brief_text(up), how_often(call));
    if (down)
        report(self, call, "`%s` is copied to the host %s", brief_text(down), how_often(call));
    if (up || down)
        return;
    each_child(argument, call, 1)
        if (!is_device_array(argument) && !is_new_each_pass(argument) && holds_array(argument))
            report(self, argument, "`%s` is a host array, so it is copied there and back %s",
                   brief_text(argument), how_often(call))
                ->cause = call->id;
}

const Rule RULE_NUMBA_TRANSFER = {
    {"N201", "numba-transfer", RULE_REFACTOR, FOR_ALL, "Numba transfer in a hot loop",
     .why = "Each transfer crosses the bus and waits for the GPU. A kernel that is given a host "
            "array makes two, unasked.",
     .advice = "Copy to the device before the loop, and back after it.",
     .fine = "Uploading new data on each pass, and downloading now and then.",
     .recipes = "RR-transfer",
     .before = HALVE "u = np.ones(4)\nfor step in range(20):\n    halve[1, 4](u, u)\nprint(u)\n",
     .after = HALVE "d_u = cuda.to_device(np.ones(4))\nfor step in range(20):\n    halve[1, "
                    "4](d_u, d_u)\nprint(d_u.copy_to_host())\n"},
    ON(N_CALL),
    check_transfer,
    false};

static void check_allocation(Assessor *self, const Node *call)
{
    if (uses_numba(self->module) && is_device_allocation(call) && is_repeated(call))
        report(self, call, "a device array is allocated %s", how_often(call));
}

const Rule RULE_NUMBA_ALLOCATION = {
    {"N202", "numba-allocation", RULE_REFACTOR, FOR_ALL, "Numba device allocation in a hot loop",
     .why = "Numba has no memory pool by default, so each array is a call to the driver, and "
            "freeing it waits for the GPU.",
     .advice = "Allocate once, before the loop.", .recipes = "RR-transfer",
     .before = HALVE "d_u = cuda.to_device(np.ones(4))\nfor step in range(20):\n    d_half = "
                     "cuda.device_array(4)\n    halve[1, 4](d_u, d_half)\n    halve[1, 4](d_half, "
                     "d_u)\nprint(d_u.copy_to_host())\n",
     .after = HALVE
     "d_u = cuda.to_device(np.ones(4))\nd_half = cuda.device_array(4)\nfor step in range(20):\n    "
     "halve[1, 4](d_u, d_half)\n    halve[1, 4](d_half, d_u)\nprint(d_u.copy_to_host())\n"},
    ON(N_CALL),
    check_allocation,
    false};

static void check_scratch(Assessor *self, const Node *call)
{
    const Node *blank = uses_numba(self->module) ? blank_shipped_by(call) : NULL;

    if (blank)
        report(self, call, "`%s` is made on the host, only to be copied to the device",
               brief_text(blank));
}

const Rule RULE_NUMBA_SCRATCH = {
    {"N203", "numba-scratch", RULE_REFACTOR, FOR_ALL, "Blank array copied to the device",
     .why =
         "It sends every byte of an array over the bus that the device could have made by itself.",
     .advice = "Use `cuda.device_array`, and clear it with `d[:] = 0` if the kernel needs zeros.",
     .fine = "An array that the host has written to since it was made.", .recipes = "RR-transfer",
     .before = HALVE "d_half = cuda.to_device(np.zeros(4))\nhalve[1, 4](np.ones(4), "
                     "d_half)\nprint(d_half.copy_to_host())\n",
     .after = HALVE "d_half = cuda.device_array(4)\nhalve[1, 4](np.ones(4), "
                    "d_half)\nprint(d_half.copy_to_host())\n"},
    ON(N_CALL),
    check_scratch,
    false};

/* Globals and the variables of an enclosing function are frozen when the kernel is compiled. */
static const Node *run_time_part(const Node *shape, int depth)
{
    each_node(node, tree_of(shape), shape) {
        const Symbol *symbol = local_symbol(node);
        if (node->kind == N_ATTRIBUTE &&
            text_among(node->name, "blockDim gridDim threadIdx blockIdx grid gridsize"))
            return node;
        if (!symbol)
            continue;
        const Node *binding = symbol->bindings.count == 1 ? symbol->bindings.items[0] : NULL;
        if (!binding || binding->parent->kind == N_PARAMETER || binding->parent->kind == N_FOR)
            return node;
        const Node *statement = node_statement((Node *)binding);
        if (statement->kind == N_ASSIGN && depth < MAX_DEFINITIONS &&
            run_time_part(statement->kids[0], depth + 1))
            return node;
    }
    return NULL;
}

static void check_local_array(Assessor *self, const Node *call)
{
    if (!uses_numba(self->module) ||
        !(is_cuda_call(call, "local.array") || is_cuda_call(call, "shared.array")) ||
        !kernel_around(call))
        return;
    const Node *shape = call_argument(call, 0, "shape");
    const Node *culprit = shape ? run_time_part(shape, 0) : NULL;
    if (culprit)
        report(self, shape,
               "the shape depends on `%s`, which is not known when the kernel is compiled",
               brief_text(culprit));
}

#define WINDOW(shape)                                                                              \
    "import numpy as np\n"                                                                         \
    "from numba import cuda, float64\n"                                                            \
    "WIDTH = 3\n"                                                                                  \
    "@cuda.jit\n"                                                                                  \
    "def reverse(rows):\n"                                                                         \
    "    copy = cuda.local.array(" shape ", float64)\n"                                            \
    "    for k in range(WIDTH):\n"                                                                 \
    "        copy[k] = rows[cuda.grid(1), k]\n"                                                    \
    "    for k in range(WIDTH):\n"                                                                 \
    "        rows[cuda.grid(1), k] = copy[WIDTH - 1 - k]\n"                                        \
    "rows = np.eye(WIDTH)\n"                                                                       \
    "reverse[1, WIDTH](rows)\n"                                                                    \
    "print(rows)\n"

const Rule RULE_NUMBA_LOCAL_ARRAY = {
    {"N204", "numba-local-shape", RULE_BLOCKS, FOR_ALL, "Local array whose shape is no constant",
     .why = "`cuda.local.array` and `cuda.shared.array` are reserved when the kernel is compiled, "
            "so this fails on a GPU. The simulator accepts it.",
     .advice = "Use a module-level constant, or pass in scratch from `cuda.device_array`. Which is "
               "faster depends on the kernel: time both with `numlift verify`.",
     .fine = "Literals, globals, and the variables of a function that builds the kernel.",
     .before = WINDOW("rows.shape[1]"), .after = WINDOW("WIDTH")},
    ON(N_CALL),
    check_local_array,
    true};
