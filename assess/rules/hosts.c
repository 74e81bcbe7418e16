/* Data that leaves the runtime: for MPI, for a host library, or for another runtime. */
#include "assess/rules/rules.h"
#include "assess/rules/tracing.h"

#include <string.h>

static const char MESSAGES[] =
    "send recv isend ssend bsend sendrecv bcast scatter gather allgather alltoall reduce allreduce "
    "Send Recv Isend Irecv Ssend Bsend Sendrecv Sendrecv_replace Bcast Ibcast Scatter Scatterv "
    "Gather Gatherv Allgather Allgatherv Alltoall Alltoallv Alltoallw Reduce Allreduce Iallreduce "
    "Reduce_scatter Send_init Recv_init Neighbor_alltoall";

static bool imports_mpi(const Module *module)
{
    vec_each(node, module->tree->nodes)
        if ((*node)->kind == N_IMPORTED && text_starts_with((*node)->name, "mpi4py"))
            return true;
    return false;
}

/* The methods with a capital take only buffers, so what is not known to be small is an array. */
static const Node *message_of(const Node *call, bool takes_buffers)
{
    each_child(argument, call, 1) {
        const Node *value = argument->kind == N_KEYWORD ? argument->kids[0] : argument;
        bool is_buffer =
            argument ==
                call->kids[text_equal(call->kids[1]->name, "IN_PLACE") && call->count > 2 ? 2
                                                                                          : 1] ||
            text_among(argument->name, "buf sendbuf recvbuf");
        if ((value->kind == N_LIST || value->kind == N_TUPLE) && value->count)
            value = value->kids[0];
        Guess guess = guess_of(value);
        if (is_data(guess) || guess.form == FORM_ARRAYS ||
            (takes_buffers && is_buffer && guess.form == FORM_UNKNOWN && !qualified_name(value)))
            return value;
    }
    return NULL;
}

static void check_mpi(Assessor *self, const Node *call)
{
    const Node *method = call->kids[0];

    if (method->kind != N_ATTRIBUTE || !text_among(method->name, MESSAGES) ||
        callee_of(call)->function)
        return;
    const char *dotted = qualified_name(method);
    bool takes_buffers = *method->name < 'a';
    if (dotted ? !text_starts_with(dotted, "mpi4py.")
               : !module_test(self->module, imports_mpi) &&
                     !(takes_buffers && strstr(text_of(method), "comm")))
        return;
    const Node *message = message_of(call, takes_buffers);
    if (!message)
        return;
    const Node *first = first_of(self, call, "%s", "");
    report(self, call, "`%s` moves `%s` between processes", method->name, brief_text(message))
        ->cause = first->id;
}

const Rule RULE_MPI = {
    {"R108", "mpi", RULE_BLOCKS, FOR_CUPYNUMERIC, "mpi4py moving array data",
     .why = "cuPyNumeric spreads one program's arrays over all the GPUs and nodes itself. Ranks "
            "that each own a piece and exchange its edges work against that, and every message "
            "goes by way of the host.",
     .advice = "Write the program for one global array, and remove the ranks and their messages.",
     .fine = "Messages that hold only numbers or settings, and barriers.",
     .before = "import numpy as np\n"
               "from mpi4py import MPI\n"
               "part, total = np.ones(1000), np.empty(1000)\n"
               "MPI.COMM_WORLD.Allreduce(part, total)\n"
               "print(total.sum())\n",
     .after = "import numpy as np\n"
              "parts = np.ones((4, 1000))\n"
              "print(parts.sum(axis=0).sum())\n"},
    ON(N_CALL),
    check_mpi,
    false};

static void check_mixing(Assessor *self, const Node *loop)
{
    const Node *of_home[HOME_CUPYNUMERIC + 1] = {0};

    if (!is_ported(self->module) || !is_repeated(loop->kids[BODY]) ||
        (loop_around(loop) && is_repeated(loop) && !heat_of(loop).call))
        return;
    each_node(node, self->module->tree, loop->kids[BODY])
        if (holds_array(node) && is_repeated(node) && !of_home[guess_of(node).home])
            of_home[guess_of(node).home] = node;
    if (of_home[HOME_CUPY] && of_home[HOME_CUPYNUMERIC])
        report(self, loop, "this loop works on both CuPy's `%s` and cuPyNumeric's `%s`",
               brief_text(of_home[HOME_CUPY]), brief_text(of_home[HOME_CUPYNUMERIC]));
}

const Rule RULE_MIXING = {
    {"R111", "mixed-runtimes", RULE_BLOCKS, FOR_GPUS, "CuPy and cuPyNumeric in one loop",
     .why = "The two do not share device memory or a queue of work. An array that passes from one "
            "to the other goes through the host, and each waits for the other.",
     .advice = "Keep the loop in one runtime, and convert before and after it.",
     .fine =
         "A file that uses each in a loop of its own, or imports one as a fall-back for the other.",
     .before = "import cupy as cp\n"
               "import cupynumeric as np\n"
               "u = np.ones(1000)\n"
               "for step in range(100):\n"
               "    u += np.asarray(cp.sin(cp.asarray(u)).get())\n"
               "print(u.sum())\n",
     .after = "import cupynumeric as np\n"
              "u = np.ones(1000)\n"
              "for step in range(100):\n"
              "    u += np.sin(u)\n"
              "print(u.sum())\n"},
    ON(N_FOR) | ON(N_WHILE),
    check_mixing,
    false};

static const Node *array_given(const Node *call)
{
    each_child(argument, call, 1) {
        const Node *value = argument->kind == N_KEYWORD ? argument->kids[0] : argument;
        if (holds_device_data(value))
            return value;
    }
    return NULL;
}

/* The library's own call: this one, or the one that made an interpolator or a distribution that
 * this one gives an array. */
static const Node *library_call_of(const Node *call)
{
    const Node *object =
        call->kids[0]->kind == N_ATTRIBUTE ? call->kids[0]->kids[0] : call->kids[0];

    if (host_library(call))
        return call;
    if (call->count < 2 || callee_of(call)->function)
        return NULL;
    const Node *maker =
        object->kind == N_NAME && object->symbol && object->symbol->bindings.count == 1
            ? object->symbol->bindings.items[0]->parent
            : object;
    maker = maker->kind == N_ASSIGN ? maker->kids[0] : maker;
    return maker->kind == N_CALL && text_starts_with(callee_of(maker)->owner, "scipy") &&
                   host_library(maker) && !holds_array(object) && array_given(call)
               ? maker
               : NULL;
}

static const char *api_called(const Node *call)
{
    return qualified_name(library_call_of(call)->kids[0]);
}

static Finding *report_host_call(Assessor *self, const Node *call, const char *consequence)
{
    const char *name = api_called(call),
               *shown = host_library(call) ? name : brief_text(call->kids[0]);
    const Node *first = first_of(self, call, "%s", name), *array = array_given(call);
    Finding *finding = array ? report(self, call, "`%s` needs `%s` on the host%s", shown,
                                      brief_text(array), consequence)
                             : report(self, call, "`%s` works on the host%s", shown, consequence);

    finding->api = name;
    finding->cause = finding->hot ? finding->cause : first->id;
    return finding;
}

/* To a library's own files, the rest of it is no boundary. */
static const char *outside_library(const Assessor *self, const Node *call)
{
    const char *package = host_library(call), *path = self->module->path;

    for (const char *at = package ? strstr(path, package) : NULL; at; at = strstr(at + 1, package))
        if ((at == path || at[-1] == '/') && at[strlen(package)] == '/')
            return NULL;
    return package;
}

/* SciPy is for arrays, so what it is given is taken for one unless it is known to be something
 * else. */
static bool may_give_array(const Node *call)
{
    each_child(argument, call, 1) {
        Guess guess = guess_of(argument->kind == N_KEYWORD ? argument->kids[0] : argument);
        if (guess.home != HOME_HOST && (guess.form != FORM_UNKNOWN || !is_traced_small(argument)) &&
            (guess.form == FORM_ARRAY || guess.form == FORM_ARRAYS ||
             (guess.form == FORM_UNKNOWN && argument->kind != N_KEYWORD)))
            return true;
    }
    return false;
}

/* The function that an integrator or an optimiser is to call, or NULL. */
static const Node *callback_of(const Node *call)
{
    const Node *first = call->count > 1 ? call->kids[1] : NULL;

    first = node_is(first, N_KEYWORD) ? first->kids[0] : first;
    return first && text_among(callee_of(call)->owner, "scipy.integrate scipy.optimize") &&
                   (first->kind == N_LAMBDA || function_named_by(first))
               ? first
               : NULL;
}

static void report_unconverted(Assessor *self, const Node *call)
{
    if (!filled_on_host(self, call))
        report_host_call(self, call, ", and CuPy will not send it there unasked")->fix =
            (Fix){FIX_NOW, "RR-import", "--port", "convert it at the call"};
}

static void check_host_library(Assessor *self, const Node *call)
{
    const Node *own = library_call_of(call);
    const char *package = own ? outside_library(self, own) : NULL;

    if (!package)
        return;
    const Node *array = array_given(call);
    bool is_scipy = text_equal(package, "scipy") && !is_test(self->module->path);
    const Node *callback = is_scipy && !is_ported(self->module) ? callback_of(call) : NULL;
    if (!array && !callback && !(is_scipy && may_give_array(call)))
        return;
    if (callback) {
        Finding *finding =
            report(self, call, "`%s` works on the host, and calls `%s` from there many times",
                   api_called(call), brief_text(callback));
        finding->api = api_called(call);
        finding->hot = true;
    } else if (is_repeated(call)) {
        Finding *finding =
            report_host_call(self, call, text_format(self->arena, " %s", how_often(call)));
        finding->class = array && guess_of(array).home >= HOME_CUPY ? RULE_REFACTOR : RULE_INFO;
    } else if (self->options->target == TARGET_CUPY && array && own == call) {
        if (text_equal(package, "scipy") && !is_suppressed(self->suppressions, call, "N005"))
            report_unconverted(self, call);
    } else if (!text_among(package, "matplotlib seaborn") &&
               first_of(self, call, "cold %s", api_called(call)) == call) {
        report_host_call(self, call, ", which is cheap if it happens seldom");
    }
}

const Rule RULE_HOST_LIBRARY = {
    {"R301", "host-library", RULE_INFO, FOR_GPUS, "SciPy or another host library",
     .why = "The array is gathered from every GPU, worked on by the CPU and sent back. That is "
            "fine at the start or the end, and costly in a loop. In a loop of ported code it "
            "counts as a refactor finding.",
     .advice = "In a loop, use array operations instead, or keep the array on the host throughout. "
               "Import h5py before cupynumeric, since the other order fails.",
     .fine = "Calls that get only numbers, and plots outside of loops.",
     .recipes = "RR-host-fallback",
     .before = "import numpy as np\n"
               "from scipy import ndimage\n"
               "u = np.linspace(0.0, 1.0, 1000) ** 2\n"
               "for step in range(10):\n"
               "    u = ndimage.uniform_filter1d(u, 3, mode=\"wrap\")\n"
               "print(u.max())\n",
     .after = "import numpy as np\n"
              "u = np.linspace(0.0, 1.0, 1000) ** 2\n"
              "for step in range(10):\n"
              "    u[:] = (np.roll(u, 1) + u + np.roll(u, -1)) / 3\n"
              "print(u.max())\n"},
    ON(N_CALL),
    check_host_library,
    false};

static void check_boundary(Assessor *self, const Node *call)
{
    const char *package = outside_library(self, call);

    if (package && !text_equal(package, "scipy") && array_given(call) && !is_repeated(call))
        report_unconverted(self, call);
}

const Rule RULE_BOUNDARY = {
    {"N005", "unconverted-array", RULE_INFO, FOR_CUPY, "CuPy array given to a host library",
     .why = "np.asarray of a CuPy array raises a TypeError, so Matplotlib, SciPy and pandas stop "
            "when they are given one.",
     .advice = "Convert it at the call, with cupy.asnumpy. `fix --port` does so.",
     .fine =
         "Arrays that are already converted. For SciPy, and in a loop, R301 is reported instead.",
     .recipes = "RR-import",
     .before = "import cupy as np\n"
               "import matplotlib.pyplot as plt\n"
               "x = np.linspace(0.0, 1.0, 1000) ** 2\n"
               "plt.plot(x)\n",
     .after = "import cupy as np\n"
              "import matplotlib.pyplot as plt\n"
              "x = np.linspace(0.0, 1.0, 1000) ** 2\n"
              "plt.plot(np.asnumpy(x))\n"},
    ON(N_CALL),
    check_boundary,
    false};
