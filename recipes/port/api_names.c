/* Functions, methods and constants that the target lacks. */
#include "recipes/common/conditions.h"
#include "recipes/port/api_forms.h"
#include "recipes/port/operands.h"
#include "rewrite/engine/proposal.h"
#include "rewrite/library/quirks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const Node *method_receiver(const Node *call)
{
    const Node *function = call->kids[0];

    return function->kind == N_ATTRIBUTE && !text_starts_with(qualified_name(function), "numpy.")
               ? function->kids[0]
               : NULL;
}

static Truth test_not_special(const OperandValues *self)
{
    return value_is(self->values[0], ~(unsigned)K_OTHER);
}

static Truth test_number(const OperandValues *self)
{
    return value_is(self->values[0], K_NUMBER | K_NUMPY_SCALAR);
}

static void veto(Rewrite *rw, const Node *node, Truth (*test)(const OperandValues *),
                 const char *is)
{
    if (node && node->kind != N_STARRED)
        require_fact(rw,
                     (Predicate){node_statement((Node *)node), OPERANDS(IN_PLACE(node)),
                                 .test = test, .role = FACT_VETO},
                     "`%s` is %s", brief_text(node), is);
}

static const Node *maker_of_special_arrays(const Module *module)
{
    vec_each(node, module->tree->nodes) {
        const char *name = (*node)->kind == N_CALL ? qualified_name((*node)->kids[0]) : NULL;
        if (text_starts_with(name, "numpy.ma.") || api_function(name)->traits & FN_SUBCLASS)
            return *node;
    }
    return NULL;
}

/* NumPy hands the call on to a masked array's or a data frame's own method. */
static void require_plain(Rewrite *rw, const Node *node)
{
    static const char IS[] = "no masked array, matrix or data frame";

    if (!node || node->kind == N_STARRED)
        return;
    veto(rw, node, test_not_special, IS);
    if (module_search(node->scope->module, maker_of_special_arrays))
        require_fact(rw,
                     (Predicate){node_statement((Node *)node), OPERANDS(IN_PLACE(node)),
                                 .test = test_not_special},
                     "`%s` is %s", brief_text(node), IS);
}

/* Before Python 3.12, an f-string cannot hold its own kind of quote. */
static const char *quoted(Rewrite *rw, const Node *where, const char *word)
{
    bool has_double = false, has_single = false;

    for (const Node *at = where; !node_is_statement(at); at = at->parent) {
        const char *text = at->kind == N_STRING ? text_of(at) : "";
        has_double |= strchr(text, '"') != NULL;
        has_single |= strchr(text, '\'') != NULL;
    }
    if (has_double && has_single)
        require(rw, false, "the f-string around it leaves one kind of quote free");
    return text_format(arena_of(where), has_double ? "'%s'" : "\"%s\"", word);
}

/* `a.method(b)` to `function(a, b)`. What `a` is may have to be settled at run time. */
static void make_function(Library *library, const Node *call, const char *function,
                          const char *leading)
{
    Rewrite *rw = library->rw;
    Arena *arena = arena_of(call);
    const Node *receiver = call->kids[0]->kids[0];
    const char *opening = text_format(arena, *leading ? "%s(%s, " : "%s(%s", function, leading);
    /* `_method` is taken to write nothing, so `_sort` looks for itself. */
    bool is_sure = text_equal(call->kids[0]->name, "sort") || rw->context->options->only_weighs ||
                   is_plain_array(rw->context, receiver);

    if (!is_sure)
        opening =
            text_format(arena, "%s(%s, %s, ", library_helper(library, "_method"),
                        quoted(rw, call, call->kids[0]->name),
                        *leading ? text_format(arena, "(%s, %s)", function, leading) : function);
    insert_at(rw, call, call->span.start, opening);
    replace_span(rw, node_statement((Node *)call),
                 (Span){receiver->outer.end, arguments_start(call)}, "%s",
                 call->count > 1 ? ", " : "");
}

static void require_helper_fits(Rewrite *rw, const Node *call, const char *helper)
{
    const Node *first = call_argument(call, 0, NULL), *second = call_argument(call, 1, "obj");

    if (text_equal(helper, "_insert") && second)
        require_integer(rw, node_statement((Node *)call), IN_PLACE(second));
    if (text_equal(helper, "_geomspace")) {
        veto(rw, first, test_number, "a number");
        veto(rw, second, test_number, "a number");
    }
    if (!method_receiver(call) && !text_among(helper, "_fromfunction _apply_along_axis"))
        require_plain(rw, first);
}

/* `f(a, out=b)` to `_into(b, f(a))`, whose call the next pass finds again. NULL if that is not what
 * the helper refuses. */
static Rewrite *store_result_instead(RecipeContext *context, const Node *call, const Node *refused)
{
    const Node *out = output_argument(call, row_of(call));

    if (!out || (refused != out && refused != out->parent) || out->kind == N_TUPLE ||
        (refused == out && (int)node_index(out) != call_positional_count(call)))
        return NULL;
    Rewrite *rw = propose(context, call, "store the result of `%s` apart", brief_text(call));
    Library library = {.rw = rw, .where = call};
    remove_argument(rw, out);
    if (out->kind != N_NONE) {
        insert_at(rw, call, call->span.start,
                  text_format(context->arena, "%s(%s, ", library_helper(&library, "_into"),
                              text_as(out, BINDS_ARGUMENT)));
        insert_at(rw, call, call->span.end, ")");
    }
    library_close(&library);
    return rw;
}

Rewrite *write_helper_call(RecipeContext *context, const Node *call, const char *name,
                           const char *helper, const char *leading)
{
    const Node *receiver = method_receiver(call);
    const Node *refused = helper_refuses(helper, call, (receiver != NULL) + (leading != NULL));
    Rewrite *rw = refused ? store_result_instead(context, call, refused) : NULL;

    if (rw)
        return rw;
    rw = propose(context, call, "work out `%s` with what %s has", brief_text(call),
                 runtime_name(context->options->target));
    Library library = {.rw = rw, .where = call};
    const char *function = library_helper(&library, helper);

    mark(rw, ROUNDS_DIFFERENTLY);
    require_none(rw, refused,
                 refused ? text_format(context->arena, "gives `%s`", brief_text(refused)) : "",
                 "the equivalent of `%s` takes these arguments", name);
    require_helper_fits(rw, call, helper);
    leading = leading ? library_array_name(&library, call, leading) : "";
    if (receiver)
        make_function(&library, call, function, leading);
    else
        replace_callee(rw, call, function, leading);
    library_close(&library);
    return rw;
}

/* cuPyNumeric's `var` is right for real floats along one axis or all. */
static bool root_of_variance(RecipeContext *context, const Node *call)
{
    const Node *receiver = method_receiver(call), *function = call->kids[0];
    const Node *array = receiver ? receiver : call_argument(call, 0, NULL);
    const Node *axis = call_argument(call, !receiver, "axis");

    if (!array || call_has_splat(call) || call_positional_count(call) > 2 - (receiver != NULL) ||
        !call_keywords_among(call, "axis ddof keepdims") || !surely(value_of(array), K_ARRAY) ||
        value_has_dtype(value_of(array), DT_FLOAT32 | DT_FLOAT64) != YES ||
        (axis && value_is_integer(value_of(axis)) != YES))
        return false;
    Rewrite *rw = propose(context, call, "take `%s` as the root of the variance", brief_text(call));
    Library library = {.rw = rw, .where = call};
    wrap_in_call(rw, call, library_array_name(&library, call, "sqrt"));
    if (receiver)
        replace_span(rw, node_statement((Node *)call),
                     (Span){function->span.end - (uint32_t)strlen("std"), function->span.end},
                     "var");
    else
        replace(rw, function, "%s", library_array_name(&library, call, "var"));
    return true;
}

static void rename_as(RecipeContext *context, const Node *node, const Node *call,
                      const char *instead)
{
    Rewrite *rw = propose(context, node, "write `%s` as `%s`", brief_text(node), instead);
    Library library = {.rw = rw, .where = node};
    const char *name = library_array_name(&library, node, instead);

    if (call && text_equal(instead, "asarray"))
        require_plain(rw, call_argument(call, 0, "a"));
    if (call && method_receiver(call))
        make_function(&library, call, name, "");
    else
        replace(rw, node, "%s", name);
    library_close(&library);
}

/* The number of points that `5j`, `n * 1j` or `complex(0, n)` asks for; else NULL. */
static const char *count_of_points(const Node *step)
{
    const Node *count = NULL;

    if (node_is(step, N_IMAGINARY) && !strchr(text_of(step), '_'))
        return text_format(arena_of(step), "%.0f", floor(strtod(text_of(step), NULL)));
    if (node_is(step, N_BINARY) && step->op == OP_MULTIPLY)
        for (int side = 0; side < 2; side++)
            count = text_equal(text_of(step->kids[side]), "1j") ? step->kids[1 - side] : count;
    if (calls(step, PY_COMPLEX) && call_positional_count(step) == 2 &&
        text_equal(text_of(step->kids[1]), "0"))
        count = step->kids[2];
    return count ? text_format(arena_of(step), "int(%s)", text_as(count, BINDS_ARGUMENT)) : NULL;
}

static void write_range(Rewrite *rw, Library *library, const Node *slice)
{
    const Node *start = slice->kids[0], *stop = slice->kids[1], *step = slice->kids[2];
    const char *counts = count_of_points(step);
    Truth is_real = step ? value_is(value_of(step), K_INT | K_FLOAT) : YES;

    if (!require(rw, stop && (counts || is_real == YES),
                 "the range `%s` has an end, and a step that is plainly real or imaginary",
                 brief_text(slice)))
        return;
    const char *last = counts ? counts : step ? text_as(step, BINDS_ARGUMENT) : "1";
    replace(rw, slice, "%s(%s, %s, %s)",
            library_array_name(library, slice, counts ? "linspace" : "arange"),
            start ? text_as(start, BINDS_ARGUMENT) : "0", text_as(stop, BINDS_ARGUMENT), last);
}

/* `np.r_[a, 0:3]` to `_r(a, np.arange(0, 3, 1))`. */
static void join_parts(RecipeContext *context, const Node *subscript, const char *helper)
{
    Rewrite *rw = propose(context, subscript, "write `%s` as a call", brief_text(subscript));
    Library library = {.rw = rw, .where = subscript};
    const Node *first = subscript->kids[1], *statement = node_statement((Node *)subscript);
    const char *text = context->module->tree->text.data;
    uint32_t inside = (uint32_t)(strchr(text + subscript->kids[0]->outer.end, '[') + 1 - text);
    bool is_alone = !(subscript->flags & IS_TUPLE_INDEX) && first->kind != N_SLICE;

    mark(rw, ROUNDS_DIFFERENTLY);
    require(rw, !is_alone || value_is(value_of(first), K_TUPLE) != MAYBE,
            "the source shows whether `%s` is a tuple of parts", brief_text(first));
    replace_span(rw, statement, (Span){subscript->span.start, inside}, "%s(%s",
                 library_helper(&library, helper),
                 is_alone && surely(value_of(first), K_TUPLE) ? "*" : "");
    each_child(part, subscript, 1) {
        require(rw, text_ends_with(helper, "grid") ? part->kind == N_SLICE : part->kind != N_STRING,
                "each part is plain data or a range");
        if (part->kind == N_SLICE)
            write_range(rw, &library, part);
    }
    replace_span(rw, statement, (Span){subscript->span.end - 1, subscript->span.end}, ")");
    library_close(&library);
}

void mend_grid(RecipeContext *context, const Node *subscript)
{
    const char *name = qualified_name(subscript->kids[0]);
    Target target = context->options->target;
    bool counts = false, has_range = false, moves = false;

    if (!name || is_host_name(target, subscript->kids[0]))
        return;
    each_child(part, subscript, 1) {
        has_range |= part->kind == N_SLICE;
        moves |= part->kind == N_SLICE && !count_of_points(part->kids[2]) &&
                 may_move_points(part->kids[0], part->kids[2]);
        counts |= part->kind == N_SLICE && count_of_points(part->kids[2]);
    }
    if (moves && text_equal(name, "numpy.mgrid") &&
        (target == TARGET_CUPYNUMERIC || !(subscript->flags & IS_TUPLE_INDEX)))
        take_from_host(context, subscript, "mgrid");
    else if (target == TARGET_CUPYNUMERIC && counts && text_equal(name, "numpy.mgrid"))
        join_parts(context, subscript, subscript->flags & IS_TUPLE_INDEX ? "_mgrid" : "_r");
    else if (target == TARGET_CUPY && has_range && text_equal(name, "numpy.r_"))
        join_parts(context, subscript, "_r");
    else if (target == TARGET_CUPY && has_range && text_equal(name, "numpy.c_"))
        join_parts(context, subscript, "_c");
}

void name_helper(RecipeContext *context, const Node *node, const char *helper)
{
    Rewrite *rw = propose(context, node, "work out `%s` with what %s has", brief_text(node),
                          runtime_name(context->options->target));
    Library library = {.rw = rw, .where = node};
    mark(rw, ROUNDS_DIFFERENTLY);
    replace(rw, node, "%s", library_helper(&library, helper));
    library_close(&library);
}

void mend_field(RecipeContext *context, const Node *attribute)
{
    const Node *owner = attribute->kids[0];
    const Node *call = earlier_value(owner) ? earlier_value(owner) : owner;

    if (call->kind != N_CALL || attribute->flags & IS_STORE)
        return;
    const char *helper = helper_named_by(call->kids[0]);
    const Api *row = helper ? helper_row(helper + strlen("helper._")) : function_row_of(call);
    int place = field_place(row->id, attribute->name);
    if (place >= 0)
        replace_span(propose(context, attribute, "take `%s` by place", attribute->name),
                     node_statement((Node *)attribute),
                     (Span){owner->outer.end, attribute->span.end}, "[%d]", place);
}

void heed_singular_matrix(RecipeContext *context, const Node *node)
{
    const Node *doubt, *parent = node->parent;
    const char *name = table_name(node, &doubt);
    const Node *call = parent->kind == N_CALL && parent->kids[0] == node ? parent : NULL;
    const Node *power = call ? call_argument(call, 1, "n") : NULL;

    if (!needs_regular_matrix(name) || is_host_name(TARGET_CUPY, node) ||
        is_among_on_host(context->options->on_host, name) || is_compiled_for_host(node) ||
        (api_function(name)->id == LINALG_MATRIX_POWER && node_is(power, N_INT)) ||
        (call && stays_on_host(context, call_argument(call, 0, NULL))))
        return;
    name_helper(context, node, text_format(context->arena, "_%s", strrchr(name, '.') + 1));
}

static void mend_call(RecipeContext *context, const Node *call, const char *name)
{
    const char *short_name = name + strlen("numpy."), *last = strrchr(name, '.') + 1;

    if (stays_on_host(context, method_receiver(call) ? method_receiver(call)
                                                     : call_argument(call, 0, NULL)) ||
        (text_equal(last, "std") && root_of_variance(context, call)))
        return;
    Substitute substitute = substitute_for(context->arena, short_name);
    if (substitute.helper)
        write_helper_call(context, call, name, substitute.helper, substitute.leading);
    else if (text_equal(short_name, "ndarray.repeat"))
        rename_as(context, call->kids[0], call, "repeat");
}

void mend_missing(RecipeContext *context, const Node *node, Gap gap)
{
    const char *name = gap.name + strlen("numpy.");
    const Node *parent = node->parent;
    const Node *call = parent->kind == N_CALL && parent->kids[0] == node ? parent : NULL;

    if (plainer_name(name))
        rename_as(context, node, call, plainer_name(name));
    if (parent->kind == N_SUBSCRIPT && parent->kids[0] == node) {
        if (text_equal(name, "r_"))
            join_parts(context, parent, "_r");
        else if (text_equal(name, "c_"))
            join_parts(context, parent, "_c");
        else if (text_equal(name, "ogrid") && (parent->flags & IS_TUPLE_INDEX))
            join_parts(context, parent, "_ogrid");
    }
    /* `freq = np.fft.fftfreq` */
    Substitute substitute = substitute_for(context->arena, name);
    if (!call && !text_starts_with(name, "ndarray.") && parent->kind != N_ATTRIBUTE &&
        substitute.helper && !substitute.leading)
        name_helper(context, node, substitute.helper);
    /* `np.ndarray.std(a)` has no receiver. */
    if (call && text_starts_with(name, "ndarray.") == (method_receiver(call) != NULL))
        mend_call(context, call, gap.name);
}
