/* RR-import: where the target's values are not stand-ins for NumPy's.
 *
 * Both runtimes give an array with no axes where NumPy gives a scalar. It is mutable, it has no
 * hash, and it prints otherwise inside a list. */
#include "recipes/port/api_views.h"
#include "recipes/port/import.h"
#include "recipes/port/index_ranges.h"
#include "recipes/port/operands.h"
#include "recipes/port/unseen.h"
#include "rewrite/library/quirks.h"

#include <string.h>

const char AS_NUMBER[] = "use %s as a number";

void make_number(Porter *self, const Node *node)
{
    if (node && (may_be_scalar(location_at(self->locations, node)) ||
                 is_unseen_total(self->locations, node)))
        send_to_host(self, node, AS_NUMBER);
}

static Precedence right_operand_needs(Operator op)
{
    if (op == OP_ADD || op == OP_SUBTRACT)
        return BINDS_PRODUCT;
    return op == OP_POWER || op > OP_MATMUL ? BINDS_POWER : BINDS_UNARY;
}

static bool has_call(const Node *root)
{
    each_node(node, tree_of(root), root)
        if (node->kind == N_CALL)
            return true;
    return false;
}

/* NumPy works `counts[0] /= 2` out as a number, and cuts that off as it is stored. */
static bool may_be_cast_back(const Node *update)
{
    const Node *array = update->kids[1]->kids[0];

    if (update->op == OP_DIVIDE)
        return !likely_has_dtype(array, DT_FLOAT | DT_COMPLEX);
    return likely_has_dtype(array, DT_INTEGER) &&
           !likely_has_dtype(update->kids[0], DT_BOOL | DT_INTEGER | DT_WEAK_INT);
}

/* `t += dt` would change every earlier `t` that was kept, and could not widen its dtype. */
static void rebind_scalar(Porter *self, const Node *update)
{
    const Node *value = update->kids[0], *target = update->kids[1];
    Location old = location_at(self->locations, update);

    if (has_call(target) || !(is_scalar(old) || is_shared_total(target, old)) ||
        (target->kind == N_SUBSCRIPT && !may_be_cast_back(update) &&
         !location_only(location_at(self->locations, target->kids[0]), H_CONTAINER)))
        return;
    bool enclose = value->outer.start == value->span.start &&
                   precedence_of(value) < right_operand_needs(update->op);
    Rewrite *rewrite = site_for(self, update, "rebind %s, which is no longer an immutable number",
                                brief_text(target));
    replace_span(rewrite, update, (Span){target->outer.end, value->outer.start}, " = %s %s %s",
                 text_of(target), operator_text(update->op), enclose ? "(" : "");
    if (enclose)
        wrap(rewrite, value, "", ")");
}

static bool shows_arrays(const Porter *self, const Node *node)
{
    if (node->kind == N_LIST || node->kind == N_TUPLE)
        each_child(item, node, 0)
            if (is_unseen_total(self->locations, item))
                return true;
    return location_has(location_at(self->locations, node), H_DEVICE) ||
           is_unseen_total(self->locations, node);
}

static void print_as_numpy(Porter *self, const Node *node)
{
    Location value = location_at(self->locations, node);
    const char *after = tree_of(node)->text.data + node->outer.end;

    after += strspn(after, " ");
    /* In f"{x=}" the text of the expression is printed too. */
    if (*after != '=' && shows_arrays(self, node) &&
        (value.kinds & (H_LIST | H_TUPLE | H_DICT) || text_starts_with(after, "!r")))
        send_to_host(self, node, "print %s as NumPy does");
}

static void give_keys(Porter *self, const Node *keys)
{
    if (keys->kind != N_STARRED && location_has(location_at(self->locations, keys), H_DEVICE))
        send_to_host(self, keys, "give %s to Python as NumPy's");
}

static void mend_builtin(Porter *self, const Node *call, const char *name)
{
    const Node *first = call_argument(call, 0, NULL);
    const Api *row = api_in("builtins", name);

    if (!first)
        return;
    if (row->traits & FN_ASKS_TYPE)
        make_number(self, is_scalar(location_at(self->locations, first)) ? first : NULL);
    else if (row->id == PY_DICT && calls(first, PY_ZIP) && first->count > 1)
        give_keys(self, first->kids[1]);
    else if ((row->id == PY_REPR || row->traits & FN_HASHES) && shows_arrays(self, first))
        send_to_host(self, first, "give %s to Python as NumPy's");
    each_child(argument, call, 1) {
        if ((row->id == PY_PRINT || row->id == PY_STR) && argument->kind != N_STARRED)
            print_as_numpy(self, argument);
        else if (row->id == PY_DIVMOD || quirks_of(self->target, row->id) & QUIRK_WANTS_NUMBERS)
            make_number(self, argument);
    }
}

static void mend_method(Porter *self, const Node *call)
{
    const Node *method = call->kids[0];
    Location receiver = location_at(self->locations, method->kids[0]);

    if (text_among(method->name, "is_integer as_integer_ratio hex"))
        make_number(self, method->kids[0]);
    else if ((receiver.kinds & H_DICT && text_among(method->name, "get setdefault pop")) ||
             (receiver.kinds & H_LIST && self->target == TARGET_CUPY &&
              text_among(method->name, "insert pop")) ||
             (receiver.kinds & H_ITERABLE && text_among(method->name, "add discard")))
        make_number(self, call_argument(call, 0, NULL));
    else if (receiver.kinds & H_TEXT && text_equal(method->name, "format"))
        each_child(argument, call, 1)
            if (argument->kind != N_STARRED && (argument->kind != N_KEYWORD || argument->name))
                print_as_numpy(self, argument);
}

static void mend_call(Porter *self, const Node *call)
{
    Location function = location_at(self->locations, call->kids[0]);
    const char *builtin = location_name(function, NAMES_BUILTIN);

    if (self->target == TARGET_CUPY && wants_integers(qualified_name(call->kids[0])))
        each_child(argument, call, 1)
            make_number(self, argument);
    else if (builtin)
        mend_builtin(self, call, builtin);
    else if (call->count > 1 &&
             (text_equal(location_name(function, NAMES_LIBRARY), "collections.Counter") ||
              text_equal(text_of(call->kids[0]), "dict.fromkeys")))
        give_keys(self, call->kids[1]);
    else if (call->kids[0]->kind == N_ATTRIBUTE)
        mend_method(self, call);
}

/* An index of no axes picks a copy of a row, where NumPy's integer gives a view. */
static bool must_give_view(const Porter *self, const Node *subscript, const Node *index)
{
    Location number = location_at(self->locations, index);

    if (subscript->flags & IS_STORE || !may_be_scalar(number) ||
        is_scalar(location_at(self->locations, subscript)))
        return false;
    Hazard hazard = hazard_of_view(subscript, subscript->kids[0]);
    return hazard.certain || (hazard.culprit && is_scalar(number));
}

static void mend_subscript(Porter *self, const Node *node)
{
    Location owner = location_at(self->locations, node->kids[0]);
    bool on_cupy = self->target == TARGET_CUPY;
    bool is_flat = node->kids[0]->kind == N_ATTRIBUTE && text_equal(node->kids[0]->name, "flat");

    each_child(index, node, 1) {
        if (index->kind == N_SLICE) {
            each_child(bound, index, 0)
                make_number(self, on_cupy && owner.kinds & (H_CONTAINER | H_TEXT) ? bound : NULL);
        } else if (index->kind == N_LIST && owner.kinds & (H_DEVICE | H_UNKNOWN)) {
            each_child(item, index, 0)
                make_number(self, item);
        } else if (location_only(owner, H_DICT) || is_flat ||
                   (owner.kinds & H_DEVICE && must_give_view(self, node, index)) ||
                   (on_cupy && owner.kinds & H_DEVICE &&
                    is_scalar(location_at(self->locations, index)) &&
                    !calls(node->kids[0], HELPER_STEPPED) &&
                    may_wrap_around(index, indexed_length(index))) ||
                   (on_cupy && location_only(owner, H_LIST | H_TUPLE | H_TEXT))) {
            make_number(self, index);
        } else if (on_cupy && owner.kinds & H_DEVICE &&
                   location_only(location_at(self->locations, index), H_LIST) &&
                   location_has(location_at(self->locations, index), H_DEVICE)) {
            send_to_host(self, index, AS_NUMBER);
        }
    }
}

static void mend_format(Porter *self, const Node *node)
{
    const Node *values = node->kids[1];

    if (strstr(text_of(node->kids[0]), "%r")) {
        if (location_has(location_at(self->locations, values), H_DEVICE))
            send_to_host(self, values, "print %s as NumPy does");
    } else if (values->kind == N_TUPLE) {
        each_child(value, values, 0)
            if (value->kind != N_STARRED)
                print_as_numpy(self, value);
    } else if (location_only(location_at(self->locations, values), H_LIST)) {
        print_as_numpy(self, values);
    }
}

static void mend_operation(Porter *self, const Node *node)
{
    for (int side = 0; side < 2; side++) {
        const Node *operand = node->kids[side];
        Location own = location_at(self->locations, operand);
        Location other = location_at(self->locations, node->kids[1 - side]);
        bool repeats = node->op == OP_MULTIPLY && location_only(other, H_LIST | H_TUPLE | H_TEXT);
        bool looks_up = node->op >= OP_IN && !side && location_only(other, H_DICT | H_ITERABLE);
        if ((repeats && is_scalar(own)) || looks_up)
            make_number(self, operand);
    }
}

void mend_scalars(Porter *self, const Node *node)
{
    if (node_is(node->parent, N_STRING))
        print_as_numpy(self, node);
    if (residency_of(self->locations, node)->library)
        return;
    if (node->kind == N_UPDATE)
        rebind_scalar(self, node);
    else if (node->kind == N_CALL)
        mend_call(self, node);
    else if (node->kind == N_SUBSCRIPT)
        mend_subscript(self, node);
    else if (node->kind == N_BINARY && node->op == OP_MODULO && node->kids[0]->kind == N_STRING)
        mend_format(self, node);
    else if ((node->kind == N_BINARY || node->kind == N_COMPARE) && node->count == 2)
        mend_operation(self, node);
    else if (node->kind == N_MAPPING && node->count == 2 && *text_of(node) != '{')
        make_number(self, node->kids[0]);
}
