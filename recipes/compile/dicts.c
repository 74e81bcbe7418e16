/* A dict with computed keys is held as a list of its values, and one of its keys in order, with
 * their places. The kernel stops at a key that the dict lacks, so it never adds one. */
#include "recipes/compile/kernel.h"

bool is_dict(const Kernel *self, const Node *node)
{
    Type type = type_at(self, node);

    return type.form == T_OBJECT && !type.place->is_field && type.place->kinds.count == 1 &&
           text_equal(type.place->kinds.items[0], "dict") && can_drop(self->current, node);
}

/* Has `node` stand for that list. */
static Type read_list(Kernel *self, const Node *node, const Place *dict, const char *part)
{
    Place *place = place_at(self, AT_PATH, text_format(self->arena, "%s.#%s", dict->path, part),
                            text_format(self->arena, "%s_%s", dict->name, part), node);

    if (place->entry.form != T_LIST || place->kinds.count < 2 ||
        holds_form(entry_items(self, place), T_MEMBER))
        return reject(self, node, "uses `%s`, a dict that is empty or that Numba cannot take",
                      dict->name);
    Type list = read_place(self, node, place);
    note_list_read(self, list);
    return note_of(self, node)->type = list;
}

/* Has the dict stand for its index, if keys of that type can be found in it. */
static bool read_index(Kernel *self, const Node *user, const Node *dict, Type key)
{
    Type index = read_list(self, dict, type_at(self, dict).place, "index");

    if (index.form != T_LIST || key.form == T_NOTHING)
        return false;
    Type pair = list_of(index)->item;
    if (pair.form == T_TUPLE && is_compared_plainly(key) && is_stored_alike(key, pair.parts[0]))
        return true;
    reject(self, user, "has `%s`, whose key is not of the type of all in the dict",
           brief_text(user));
    return false;
}

Type deduce_lookup(Kernel *self, const Node *subscript)
{
    const Node *dict = subscript->kids[0];
    const Place *place = type_at(self, dict).place;
    Type *parts = arena_array(self->arena, Type, subscript->count);
    bool is_tuple = subscript->flags & IS_TUPLE_INDEX;

    note_of(self, subscript)->arguments.count = 0;
    add_argument(self, subscript, dict);
    each_child(part, subscript, 1) {
        parts[node_index(part) - 1] = deduce_expression(self, part);
        add_argument(self, subscript, part);
    }
    if (!read_index(self, subscript, dict,
                    is_tuple ? tuple_type(self->arena, parts, subscript->count - 1) : parts[0]))
        return (Type){.form = T_NOTHING};
    set_form(self, subscript, is_tuple ? "{s}[&slot({0}, ({-},))]" : "{s}[&slot({0}, {1})]");
    return read_list(self, subscript, place, "values");
}

Type deduce_key_test(Kernel *self, const Node *comparison)
{
    read_index(self, comparison, comparison->kids[1], type_at(self, comparison->kids[0]));
    set_form(self, comparison, "(&position({1}, {0}) %s 0)", comparison->op == OP_IN ? ">=" : "<");
    return number_type(DT_PYTHON_BOOL, 1);
}

static bool is_only_iterated(const Node *node)
{
    const Node *user = node->parent;
    FunctionId id = function_row_of(user)->id;

    return user->kind == N_FOR || user->kind == N_CLAUSE || id == PY_LEN || id == PY_LIST ||
           id == PY_SUM || id == PY_ZIP || id == PY_ENUMERATE ||
           ((id == PY_MAX || id == PY_MIN) && user->kids[1] == node);
}

Type as_keys(Kernel *self, const Node *dict)
{
    return is_only_iterated(dict) ? read_list(self, dict, type_at(self, dict).place, "keys")
                                  : reject_operand(self, dict, dict);
}

static Type deduce_default(Kernel *self, const Node *call, const Node *dict)
{
    const Place *place = type_at(self, dict).place;
    const Node *key = call->kids[1], *otherwise = call->kids[2];
    unsigned effects = self->effects;
    Type wanted = deduce_expression(self, key), given = deduce_expression(self, otherwise);

    if (!read_index(self, call, dict, wanted))
        return (Type){.form = T_NOTHING};
    Type values = read_list(self, call, place, "values");
    if (values.form != T_LIST || given.form == T_NOTHING)
        return (Type){.form = T_NOTHING};
    if (given.form != T_NUMBER || list_of(values)->item.form != T_NUMBER ||
        effects != self->effects)
        return reject_call(self, call);
    add_argument(self, call, dict);
    add_argument(self, call, key);
    add_argument(self, call, otherwise);
    set_form(self, call, "&item_or({s}, &position({0}, {1}), {2})");
    return join_types(&self->lattice, list_of(values)->item, given);
}

Type deduce_dict_method(Kernel *self, const Node *call)
{
    const Node *dict = call->kids[0]->kids[0];
    const Place *place = type_at(self, dict).place;
    const char *name = call->kids[0]->name;

    if (text_equal(name, "get") && call->count == 3 && call_keywords_among(call, ""))
        return deduce_default(self, call, dict);
    if (call->count > 1 || !text_among(name, "keys values items") || !is_only_iterated(call))
        return reject_call(self, call);
    if (!text_equal(name, "items"))
        return read_list(self, call, place, name);
    Type lists[] = {read_list(self, dict, place, "keys"), read_list(self, call, place, "values")};
    if (lists[0].form != T_LIST || lists[1].form != T_LIST)
        return (Type){.form = T_NOTHING};
    Type pair[] = {list_of(lists[0])->item, list_of(lists[1])->item};
    add_argument(self, call, dict);
    set_form(self, call, "@zip({0}, {s})");
    return iterator_type(self->arena, tuple_type(self->arena, pair, COUNT_OF(pair)));
}
