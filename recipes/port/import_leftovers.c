/* RR-import: what no edit can port, and is left for a person. */
#include "recipes/port/api_views.h"
#include "recipes/port/import.h"
#include "recipes/port/operands.h"
#include "recipes/port/unseen.h"
#include "rewrite/library/quirks.h"

#include <string.h>

static void leave_lacking(Porter *self, const Node *node, const char *what, const char *dotted)
{
    Arena *arena = self->arena;
    bool can_move = dotted && !text_starts_with(dotted, "numpy.random.") &&
                    !fills_its_argument(strrchr(dotted, '.') + 1);

    leave_gap(self, node, what, text_format(arena, "%s has %s", runtime_name(self->target), what),
              can_move
                  ? text_format(arena, "`--on-host %s` runs it on NumPy, with a transfer each way",
                                dotted + strlen("numpy."))
                  : NULL);
}

static void check_name(Porter *self, const Node *node, const char *dotted)
{
    const Node *parent = node->parent;

    if ((parent->kind == N_ATTRIBUTE && target_name_at(self->locations, parent)) ||
        is_numpys_at(self->locations, node, dotted) ||
        residency_of(self->locations, parent)->library)
        return;
    if (target_support(self->target, dotted) == SUPPORT_MISSING)
        leave_lacking(self, node, text_format(self->arena, "`%s`", dotted), dotted);
    else if (text_equal(dotted, "numpy.ndarray") && node_is(parent->parent, N_CLASS) &&
             parent == parent->parent->kids[HEAD])
        leave(self, node, "hold an array in this class, and do not derive from one",
              "no class derives from `ndarray`", NULL);
}

static bool is_on_target(const Porter *self, const Node *node)
{
    Location value = location_at(self->locations, node);

    return value.kinds & H_DEVICE && !(value.kinds & (H_CONTAINER | H_TEXT | H_TABLE));
}

/* Keywords, methods and steps. Names are looked at apart, since they can be followed further. */
static bool check_gap(Porter *self, const Node *node)
{
    const Node *subject = node->kind == N_CALL ? node->kids[0] : node;
    const char *dotted = node->kind == N_CALL ? target_name_at(self->locations, subject) : NULL;
    bool has_owner = subject->kind == N_ATTRIBUTE || subject->kind == N_SUBSCRIPT;

    if (!dotted && !(has_owner && is_on_target(self, subject->kids[0])))
        return false;
    Gap gap = gap_at(self->target, node);
    if (gap.kind != GAP_NONE)
        leave_lacking(self, node, gap_describe(self->arena, gap), dotted);
    return gap.kind != GAP_NONE;
}

static void check_dtype(Porter *self, const Node *call)
{
    const Node *dtype = call_argument(call, -1, "dtype");

    if (dtype && target_name_at(self->locations, call->kids[0]) &&
        (dtype->kind == N_LIST ||
         text_among(text_of(dtype), "object 'O' \"O\" 'object' \"object\"") ||
         (dtype->kind == N_ATTRIBUTE && dtype_named(dtype->name) == DT_OTHER)))
        leave(self, call, "keep these values in plain numeric arrays, or in a list",
              text_format(self->arena, "%s has the dtype `%s`", runtime_name(self->target),
                          brief_text(dtype)),
              NULL);
}

static bool computes_with_mask(const Porter *self, const Node *node)
{
    const char *name = node->kind == N_CALL ? node->kids[0]->name : NULL;

    if (is_asked_on_host(self->locations, MASKED_ARRAYS) ||
        list_contains(self->context->options->on_host, "ALL"))
        return false;
    if (!name)
        return node->kind != N_SUBSCRIPT && node->kind != N_ATTRIBUTE;
    return !only_moves_mask(name);
}

static const Node *filled_array(const Porter *self, const Node *call)
{
    const Node *out = call_argument(call, -1, "out");

    out = out ? out : call_argument(call, -1, "output");
    if (out && location_at(self->locations, out).kinds & H_DEVICE)
        return out;
    if (residency_of(self->locations, call)->fills)
        each_child(argument, call, 1)
            if (location_has(location_at(self->locations, argument), H_DEVICE))
                return argument;
    return NULL;
}

static void check_host_work(Porter *self, const Node *node, const char *library)
{
    Arena *arena = self->arena;
    const Node *filled = node->kind == N_CALL ? filled_array(self, node) : NULL;

    if (filled) {
        /* It would write to a copy, so the call is left to fail or to be mended. */
        each_child(argument, node, 1)
            self->converted[argument->id] = true;
        leave(self, node,
              text_format(arena, "give `%s` a host array, and copy the result back",
                          brief_text(node->kids[0])),
              text_format(arena, "%s writes to none of the target's arrays", library),
              text_format(arena, "it may write to `%s`", brief_text(filled)));
    } else if (text_equal(library, MASKED_ARRAYS) && computes_with_mask(self, node)) {
        leave_lacking(self, node, "arithmetic on masked arrays", MASKED_ARRAYS);
    }
}

static void check_traps(Porter *self, const Node *call)
{
    if (asks_for_float_errors(call))
        leave(
            self, call, "test for infinities and NaNs with `isfinite`",
            text_format(self->arena, "%s raises floating-point errors", runtime_name(self->target)),
            "this setting reaches only the host's NumPy");
}

/* As in `xp = numpy`, beside `xp = cupy`. */
static bool is_one_choice(const Symbol *symbol)
{
    vec_each(mention, symbol->mentions)
        if (assignment_target((*mention)->parent) && (*mention)->parent->kids[0] == *mention)
            return true;
    return false;
}

static void check_import(Porter *self, const Node *imported)
{
    Arena *arena = self->arena;
    const char *package = text_slice(arena, imported->name, strcspn(imported->name, "."));
    const char *unported = unported_source(self->locations, imported);
    Location bound = location_at(self->locations, imported->count ? imported->kids[0] : NULL);

    if (unported && !node_index(imported))
        leave(self, imported, text_format(arena, "port `%s` too", unported),
              "the modules that do its array work are ported with it",
              "give that one, or its folder, as a PATH");
    else if (text_among(package, "cupy cupynumeric cunumeric") &&
             !text_equal(package, target_package(self->target)))
        leave_gap(self, imported, text_format(arena, "`%s`", package),
                  "the file uses one GPU runtime", NULL);
    else if (text_equal(imported->name, "numpy") && location_name(bound, NAMES_NUMPY) &&
             !text_starts_with(imported->kids[0]->name, HOST_ALIAS) &&
             imported->kids[0]->symbol->bindings.count == 1 &&
             !is_one_choice(imported->kids[0]->symbol))
        leave(self, imported,
              text_format(arena, "choose what `%s` is for", imported->kids[0]->name),
              text_format(arena, "the file does not import %s already", runtime_name(self->target)),
              "import NumPy as `" HOST_ALIAS "` for what is meant to stay on the host");
}

static void check_dynamic_import(Porter *self, const Node *call)
{
    if (imports_numpy_by_name(call))
        leave(self, call, "import NumPy with a statement", "every import of NumPy can be followed",
              NULL);
    else if (calls_numpy_by_name(call))
        leave(self, call, "name each function, as in a dict of them",
              "every call of NumPy can be followed",
              "the target's function of that name may give another result");
}

/* The array that NumPy would give a view of, and cuPyNumeric copies; or NULL. */
static const Node *copied_source(const Porter *self, const Node *call)
{
    const Node *function = node_is(call, N_CALL) ? call->kids[0] : NULL;

    if (!function ||
        !(quirks_of(TARGET_CUPYNUMERIC, api_namesake(function->name)->id) & QUIRK_COPIES) ||
        member_traits(function->name))
        return NULL;
    bool is_einsum = api_namesake(function->name)->id == NP_EINSUM;
    if (is_einsum && !only_picks_elements(call))
        return NULL;
    const Node *source = target_name_at(self->locations, function)
                             ? call_argument(call, is_einsum, NULL)
                         : function->kind == N_ATTRIBUTE ? function->kids[0]
                                                         : NULL;
    bool is_named = node_is(source, N_NAME) || node_is(source, N_ATTRIBUTE);
    return is_named &&
                   (is_on_target(self, source) || may_be_unseen_array(self->locations, source)) &&
                   (!text_starts_with(function->name, "diag") ||
                    location_has_rank(location_at(self->locations, source), 2))
               ? source
               : NULL;
}

static const Node *source_behind(const Porter *self, const Node *view)
{
    if (view->kind != N_NAME || !view->symbol || is_too_large(frame_of(view)))
        return copied_source(self, view);
    NodeList bindings = bindings_of(view);
    vec_each(binding, bindings) {
        const Node *statement = (*binding)->parent;
        const Node *source =
            assignment_target(statement) ? copied_source(self, statement->kids[0]) : NULL;
        if (source && source->symbol != view->symbol &&
            (!local_symbol(source) || frame_of(source) != frame_of(view) ||
             source->symbol->bindings.items[0]->parent->kind == N_PARAMETER ||
             is_live_after(step_of(view), source->symbol)))
            return source;
    }
    return NULL;
}

static void check_store(Porter *self, const Node *target)
{
    const Node *source =
        source_behind(self, target->kind == N_SUBSCRIPT ? target->kids[0] : target);

    if (source)
        leave(self, target, text_format(self->arena, "write to `%s` itself", brief_text(source)),
              text_format(self->arena, "the store reaches `%s`", brief_text(source)),
              "cuPyNumeric makes a copy where NumPy gives a view");
}

void find_leftover(Porter *self, const Node *node)
{
    const char *dotted = target_name_at(self->locations, node);
    const char *library = residency_of(self->locations, node)->library;

    if (node->kind == N_CALL) {
        check_traps(self, node);
        check_dynamic_import(self, node);
    }
    if (dotted)
        check_name(self, node, dotted);
    else if (library)
        check_host_work(self, node, library);
    else if (node->kind == N_IMPORTED)
        check_import(self, node);
    else if (check_gap(self, node))
        return;
    else if (node->kind == N_CALL)
        check_dtype(self, node);
    else if (self->target == TARGET_CUPYNUMERIC && node->flags & IS_STORE &&
             (node->kind == N_SUBSCRIPT || node->parent->kind == N_UPDATE))
        check_store(self, node);
}
