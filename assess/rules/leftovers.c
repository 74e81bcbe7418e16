/* What means something else on the target, and a port leaves for a person. */
#include "assess/rules/rules.h"
#include "recipes/port/api_imports.h"
#include "recipes/port/borrowed.h"
#include "recipes/port/operands.h"
#include "rewrite/analysis/backend_imports.h"
#include "rewrite/analysis/location/analysis.h"
#include "rewrite/analysis/value_analysis.h"
#include "rewrite/library/host_libraries.h"

#include <string.h>

static const char *runtime_of(const Assessor *self)
{
    return runtime_name(self->options->target);
}

bool is_excused_from_port(const Assessor *self, const Node *node)
{
    return is_suppressed(self->suppressions, node, "RR-import");
}

static void check_subclass(Assessor *self, const Node *class)
{
    if (!class->kids[HEAD])
        return;
    each_child(base, class->kids[HEAD], 0)
        if (text_equal(qualified_name(base), "numpy.ndarray") && home_of_name(base) != HOME_HOST &&
            !is_excused_from_port(self, base))
            report(self, base, "`%s` derives from `ndarray`", class->kids[TARGET]->name);
}

const Rule RULE_SUBCLASS = {
    {"N007", "ndarray-subclass", RULE_BLOCKS, FOR_GPUS, "Subclass of ndarray",
     .why = "The runtimes do not make and hand on subclasses as NumPy does, so views and results "
            "lose the class or fail. `fix --port` leaves it for a person.",
     .advice = "Hold the array in an attribute of a plain class.",
     .fine = "Classes that hold an array, and subclasses of the host's `ndarray` in a ported file.",
     .before = "import numpy as np\n"
               "class Field(np.ndarray):\n"
               "    unit = \"K\"\n"
               "u = np.ones(1000).view(Field)\n"
               "print(float(u.sum()), u.unit)\n",
     .after = "import numpy as np\n"
              "class Field:\n"
              "    unit = \"K\"\n"
              "    def __init__(self, values):\n"
              "        self.values = values\n"
              "u = Field(np.ones(1000))\n"
              "print(float(u.values.sum()), u.unit)\n"},
    ON(N_CLASS),
    check_subclass,
    false};

static void check_trap(Assessor *self, const Node *call)
{
    if (asks_for_float_errors(call) && !is_excused_from_port(self, call))
        report(self, call, "`%s` asks for floating-point errors, which %s never raises",
               brief_text(call->kids[0]), runtime_of(self));
}

const Rule RULE_TRAP = {
    {"N009", "float-trap", RULE_REFACTOR, FOR_GPUS, "Floating-point errors that are to be raised",
     .why = "The setting reaches only the host's NumPy. On the device an overflow or a division "
            "by zero gives infinity or NaN, and the program goes on. `fix --port` leaves it for a "
            "person.",
     .advice = "Test the result with np.isfinite.",
     .fine = "`errstate` and `seterr` that ignore or warn.",
     .before = "import numpy as np\n"
               "x = np.linspace(1.0, 2.0, 1000)\n"
               "with np.errstate(divide=\"raise\"):\n"
               "    y = 1 / x\n"
               "print(y.sum())\n",
     .after = "import numpy as np\n"
              "x = np.linspace(1.0, 2.0, 1000)\n"
              "y = 1 / x\n"
              "if not np.isfinite(y).all():\n"
              "    raise FloatingPointError(\"divide by zero\")\n"
              "print(y.sum())\n"},
    ON(N_CALL),
    check_trap,
    false};

static bool is_on_device(const Node *node)
{
    return node && holds_array(node) && guess_of(node).home != HOME_HOST;
}

static bool is_stored_into(const Symbol *parameter)
{
    vec_each(mention, parameter->mentions) {
        const Node *target = *mention;
        while (target->parent->kind == N_SUBSCRIPT && target->parent->kids[0] == target)
            target = target->parent;
        if (target->flags & IS_STORE && (target != *mention || target->parent->kind == N_UPDATE))
            return true;
    }
    return false;
}

static const Node *compiled_function(const Node *name)
{
    const Symbol *symbol = name->kind == N_NAME ? name->symbol : NULL;
    const Node *function =
        symbol && symbol->bindings.count == 1 ? symbol->bindings.items[0]->parent : NULL;

    return node_is(function, N_FUNCTION) && function->kids[DECORATORS] &&
                   is_compiled_for_host(function)
               ? function
               : NULL;
}

static const Node *filled_by_compiled(const Node *call, const Node *function)
{
    each_child(parameter, function->kids[HEAD], 0) {
        const Node *given = argument_for(call, function, node_index(parameter));
        const Symbol *symbol = parameter->count ? parameter->kids[0]->symbol : NULL;
        if (symbol && is_on_device(given) && is_stored_into(symbol))
            return given;
    }
    return NULL;
}

/* By a name that only a file or a communicator has. R108 tells of MPI for cuPyNumeric. */
static bool is_filling_method(const Assessor *self, const Node *method)
{
    const char *name = method->kind == N_ATTRIBUTE ? method->name : NULL;

    return name && fills_its_argument(name) && !api_namesake(name)->id && !text_equal(name, "at") &&
           (*name >= 'a' || self->options->target == TARGET_CUPY);
}

const Node *filled_on_host(const Assessor *self, const Node *call)
{
    const Callee *callee = callee_of(call);
    const Node *compiled = compiled_function(call->kids[0]);

    if (compiled)
        return filled_by_compiled(call, compiled);
    if (callee->function)
        return NULL;
    if (is_filling_method(self, call->kids[0])) {
        vec_each(argument, callee->arguments)
            if (*argument != callee->receiver && is_on_device(*argument))
                return *argument;
        return NULL;
    }
    const Node *out = call_argument(call, -1, "out");
    out = out ? out : call_argument(call, -1, "output");
    return out && host_library(call) && is_on_device(out) ? out : NULL;
}

/* Or a part of one, or an item of a list that is written out with such things. */
static bool is_library_object(const Node *node)
{
    if (guess_of(node).form == FORM_FOREIGN)
        return true;
    if (node->kind == N_CALL)
        return guess_of(node).form == FORM_UNKNOWN && is_librarys(node->kids[0]) &&
               library_call(arena_of(node), qualified_name(node->kids[0])).gives == H_RESULT &&
               !is_known_library(qualified_name(node->kids[0]));
    if (node->kind == N_NAME)
        return node->symbol && node->symbol->bindings.count == 1 &&
               node_is(source_of_target(node->symbol->bindings.items[0]), N_CALL) &&
               is_library_object(source_of_target(node->symbol->bindings.items[0]));
    if (node->kind == N_ATTRIBUTE) {
        vec_each(store, node->scope->module->attribute_stores) {
            const Node *made = (*store)->parent->kids[0];
            if (text_equal((*store)->name, node->name) && node_is(made, N_CALL) &&
                is_library_object(made))
                return true;
        }
        return is_library_object(node->kids[0]);
    }
    if (node->kind != N_SUBSCRIPT || !local_symbol(node->kids[0]))
        return false;
    NodeList bindings = bindings_of(node->kids[0]);
    vec_each(binding, bindings) {
        const Node *items = source_of_target(*binding);
        if (node_is(items, N_LIST) && items->count && guess_of(items->kids[0]).form == FORM_FOREIGN)
            return true;
    }
    return false;
}

static bool is_buffer_view(const Node *part)
{
    return part->kind == N_CALL &&
           (views_memory(qualified_name(part->kids[0])) || row_of(part)->id == NP_NDARRAY);
}

static void check_written_part(Assessor *self, const Node *part)
{
    const Node *user = part->parent;
    bool is_handed_on = user->kind == N_CALL ? user->kids[0] != part && !row_of(user)->id &&
                                                   !qualified_name(user->kids[0])
                                             : user->kind == N_RETURN || is_kept(part);
    const Node *owner = is_handed_on && !(part->flags & IS_STORE) ? lender_of(part) : NULL;

    if (owner && step_of(part) && !qualified_name(part) &&
        (part->kind != N_ATTRIBUTE || foreign_attribute(H_RESULT, part->name) & H_RESULT) &&
        (is_library_object(owner) || is_buffer_view(part)) && is_written_part(part, part) &&
        !is_excused_from_port(self, part))
        report(self, part, "`%s` stays on the host, and a later store may be meant to reach `%s`",
               brief_text(owner), brief_text(part));
}

static void check_kept_argument(Assessor *self, const Node *call)
{
    const Node *kept = kept_and_written(call);

    if (is_on_device(kept) && !is_excused_from_port(self, call))
        report(self, call, "`%s` would keep a copy of `%s`, which later stores do not reach",
               brief_text(call->kids[0]), brief_text(kept));
}

static void check_host_write(Assessor *self, const Node *call)
{
    check_written_part(self, call);
    if (call->kind == N_ATTRIBUTE)
        return;
    check_kept_argument(self, call);
    const Node *filled = filled_on_host(self, call);

    if (!filled || is_excused_from_port(self, call))
        return;
    const Node *first = first_of(self, call, "%s", text_of(call->kids[0]));
    report(self, call, "`%s` runs on the host, and writes to `%s`", brief_text(call->kids[0]),
           brief_text(filled))
        ->cause = first->id;
}

const Rule RULE_HOST_WRITE = {
    {"N010", "host-write", RULE_REFACTOR, FOR_GPUS, "Host code that writes to its argument",
     .why =
         "A host library or a function that Numba compiles would get a copy of the array, and "
         "the write would be lost. So would a store to a device copy of a sparse matrix's `data`, "
         "a frame's `to_numpy()` or a buffer, and one to an array that a library's object was made "
         "of. `fix --port` leaves it for a person.",
     .advice = "Have it return the result, and assign that; or give it a host array, and copy "
               "that back.",
     .fine = "NumPy's own `out=`, a dtype given as `output=`, and compiled functions that only "
             "read their arguments.",
     .before = "import numpy as np\n"
               "from scipy import ndimage\n"
               "u, v = np.linspace(0.0, 1.0, 1000) ** 2, np.zeros(1000)\n"
               "ndimage.uniform_filter1d(u, 3, output=v)\n"
               "print(v.max())\n",
     .after = "import numpy as np\n"
              "from scipy import ndimage\n"
              "u, v = np.linspace(0.0, 1.0, 1000) ** 2, np.zeros(1000)\n"
              "v[:] = ndimage.uniform_filter1d(u, 3)\n"
              "print(v.max())\n"},
    ON(N_CALL) | ON(N_ATTRIBUTE),
    check_host_write,
    false};

static void check_wrapped_index(Assessor *self, const Node *subscript)
{
    if (!catches_index_errors(subscript) || !is_on_device(subscript->kids[0]))
        return;
    each_child(index, subscript, 1) {
        bool is_list = index->kind == N_LIST || node_is(sole_value(index), N_LIST);
        if ((is_list || (holds_array(index) && guess_of(index).dtype != DT_BOOL)) &&
            !is_excused_from_port(self, subscript) && is_first_in_statement(self, subscript))
            report(self, subscript, "CuPy raises no `IndexError` for the indices in `%s`",
                   brief_text(index));
    }
}

const Rule RULE_WRAPPED_INDEX = {
    {"N011", "wrapped-index", RULE_REFACTOR, FOR_CUPY, "Array of indices under `except IndexError`",
     .why = "CuPy wraps indices that are out of range around, so the handler never runs. `fix "
            "--port` adds a test of the bounds.",
     .advice = "Test the bounds of the indices yourself.",
     .fine = "Single indices, slices and masks, which do raise.",
     .before = "import numpy as np\n"
               "u, places = np.ones(1000), np.arange(0, 2000, 20)\n"
               "try:\n"
               "    print(u[places].sum())\n"
               "except IndexError:\n"
               "    print(\"outside\")\n",
     .after = "import numpy as np\n"
              "u, places = np.ones(1000), np.arange(0, 2000, 20)\n"
              "print(u[places].sum() if places.max() < len(u) else \"outside\")\n"},
    ON(N_SUBSCRIPT),
    check_wrapped_index,
    false};

static void check_import_by_name(Assessor *self, const Node *call)
{
    const Module *module = self->module;

    if (calls_numpy_by_name(call) && !is_excused_from_port(self, call))
        report(self, call, "`%s` chooses a function where a port cannot mend it", brief_text(call));
    if (imports_numpy_by_name(call) && !is_ported(self->module) &&
        backend_target((SourceText){.path = module->path, .text = module->tree->text}) ==
            TARGET_NUMPY &&
        !is_excused_from_port(self, call))
        report(self, call, "`%s` imports NumPy where a port cannot swap it", brief_text(call));
}

const Rule RULE_IMPORT_BY_NAME = {
    {"N012", "import-by-name", RULE_REFACTOR, FOR_GPUS,
     "NumPy reached through importlib, getattr or eval",
     .why = "Its arrays cannot be followed, so they stay on the host, and no rule sees them. Nor "
            "can a function that `getattr`, `eval`, `exec`, `vars` or `globals` chooses be mended "
            "where the target's differs. `fix --port` leaves it for a person.",
     .advice = "Import NumPy with a statement, and choose functions from a dict.",
     .fine = "Other modules, text that cannot name NumPy, and a ported file's import by name.",
     .before = "import importlib\n"
               "np = importlib.import_module(\"numpy\")\n"
               "print(np.ones(1000).sum())\n",
     .after = "import numpy as np\n"
              "print(np.ones(1000).sum())\n"},
    ON(N_CALL),
    check_import_by_name,
    false};
