/* What outlives a kernel. Lists are copied on the way in and out, so one that has two names there
 * would come apart. */
#include "recipes/compile/kernel.h"
#include "rewrite/analysis/guard_text.h"

static bool outlives(const Kernel *self, const Place *place)
{
    Symbol *symbol = place->symbol;

    if (!place->is_assigned || place->is_field)
        return false;
    if (place->at != AT_VARIABLE || symbol->scope != frame_of(self->first))
        return true;
    return self->returns ? symbol->captured : is_live_before(step_of(self->first)->after, symbol);
}

void deduce_results(Kernel *self, const Node *where)
{
    for (size_t i = 0; i < self->places.count; i++) {
        Place *place = self->places.items[i];
        if (!outlives(self, place))
            continue;
        Type type = read_variable(self, NULL, variable_for(self, NULL, place));
        place->is_result = true;
        place->result = join_types(&self->lattice, place->result, type);
        expect_result(self, place);
        if (self->returns && place->at == AT_VARIABLE)
            reject(self, where, "returns while `%s` is still needed", place->name);
    }
}

static void check_value(Kernel *self, const Node *where, const char *name, Type type, int depth)
{
    const List *list = type.form == T_LIST ? list_of(type) : NULL;

    /* A read-only array comes in as a copy, of which no view may go out. */
    self->written |= type.origins;
    if (type.form > T_TEXT || type.is_boxed || type.is_fixed)
        reject(self, where, "leaves %s in `%s`", type_phrase(self->arena, type), name);
    if (type.form == T_ARRAY && type.is_turned && !type.origins)
        reject(self, where, "leaves an array in `%s` whose layout Numba may choose otherwise",
               name);
    if (list && depth && (list->is_shared || list->origins))
        reject(self, where, "leaves lists in `%s` that may have other names", name);
    /* Rows that came in are in no list but their own, unless they count as shared. */
    if (list && list->item.form == T_LIST && !depth && list_of(list->item)->origins &&
        !list_of(list->item)->is_shared)
        list = list_of(list->item), depth++;
    if (list)
        check_value(self, where, name, list->item, depth + 1);
    for (size_t i = 0; type.form == T_TUPLE && i < type.count; i++)
        check_value(self, where, name, type.parts[i], depth + 1);
}

static bool holds_list(Type type, const List *list)
{
    for (size_t i = 0; i < type.count; i++)
        if (holds_list(type.parts[i], list))
            return true;
    return type.form == T_LIST && (list_of(type) == list || holds_list(list_of(type)->item, list));
}

/* Rows come in and go out as part of their list, and in no other way. */
static void check_given_list(Kernel *self, Place *place)
{
    const List *list = list_of(place->entry);
    Type item = list->item, given = entry_items(self, place);

    if (starts_empty(place)) {
        if (is_changed_list(list))
            check_value(self, place->mention, place->name, place->entry, 0);
        return;
    }
    if (item.form == T_LIST) {
        const List *rows = list_of(item);
        /* Another list under its name may be the one that changes, which the kernel tests. */
        bool is_replaced = place->is_assigned && !rows->is_shared;
        if ((is_changed_list(list) && !is_replaced) || rows->item.form == T_LIST ||
            is_ambiguous(given))
            reject(self, place->mention,
                   "uses `%s`, a list of lists that cannot be passed in and out",
                   brief_text(place->mention));
        item = rows->item;
        given = given.form == T_LIST ? list_of(given)->item : given;
        list = rows;
    }
    bool is_kept = item.form == T_NUMBER || item.form == T_NOTHING || is_stored_alike(item, given);
    if (item.form > T_MEMBER || !is_kept || (item.form != T_NUMBER && is_ambiguous(given)))
        reject(self, place->mention, "uses `%s`, whose items Numba cannot take: it is %s",
               brief_text(place->mention), text_join(self->arena, place->kinds, " or "));
    if (is_changed_list(list))
        check_value(self, place->mention, place->name, item, 1);
}

static void check_lone_list(Kernel *self, const Node *where, const char *name, Type type)
{
    if (type.form != T_LIST)
        return;
    vec_each(other, self->places) {
        Type holder = (*other)->is_result ? (*other)->result : (*other)->entry;
        bool is_seen = (*other)->is_result || (*other)->is_given;
        if (is_seen && holder.form == T_LIST && holds_list(list_of(holder)->item, list_of(type)))
            reject(self, where, "leaves a list in `%s` that may be in `%s` too", name,
                   (*other)->name);
    }
}

void check_results(Kernel *self)
{
    vec_each(at, self->places) {
        Place *place = *at;
        if (place->is_given && place->entry.form == T_LIST)
            check_given_list(self, place);
        vec_each(other, self->places)
            if (place->enclosed && (*other)->symbol == place->enclosed && (*other)->is_assigned)
                reject(self, place->mention, "reads `%s`, which the loop may assign", place->name);
        if (!place->is_result)
            continue;
        check_value(self, place->mention, place->name, place->result, 0);
        check_lone_list(self, place->mention, place->name, place->result);
    }
    Type result = self->top->result;
    if (!self->returns || result.form == T_NONE)
        return;
    for (size_t i = 0; i < (result.form == T_TUPLE ? result.count : 1); i++) {
        Type part = result.form == T_TUPLE ? result.parts[i] : result;
        check_value(self, self->last, "its result", part, part.form == T_LIST);
        bool is_repeated = false;
        for (size_t j = 0; part.form == T_LIST && j < i; j++)
            is_repeated |= holds_list(result.parts[j], list_of(part));
        vec_each(place, self->places)
            is_repeated |= part.form == T_LIST && holds_list((*place)->result, list_of(part));
        if (is_repeated)
            reject(self, self->last, "returns a list that may have other names");
    }
}
