/* What Python's own functions and containers do with the values that they are given. */
#include "rewrite/analysis/location/parts.h"

static Location zipped(LocationAnalysis *self, const Node *call, bool counts)
{
    Arena *arena = self->arena;
    Vec(Location) parts = {0};

    if (counts)
        vec_push(arena, &parts, location_kind(H_NUMBER));
    each_child(argument, call, 1) {
        Location item = location_item(arena, location_at(self, argument));
        if (argument->kind == N_STARRED)
            return location_container(
                arena, H_ITERABLE, location_container(arena, H_TUPLE, location_item(arena, item)));
        if (argument->kind != N_KEYWORD && !(counts && parts.count == 2))
            vec_push(arena, &parts, item);
    }
    return location_container(arena, H_ITERABLE, location_tuple(arena, parts.items, parts.count));
}

static Location joined_arguments(const LocationAnalysis *self, const Node *call, bool keywords)
{
    Location all = {0};

    each_child(argument, call, 1)
        if ((argument->kind == N_KEYWORD) == keywords)
            all = location_join(self->arena, all, location_at(self, argument));
    return all;
}

static Location dict_values(Arena *arena, Location source)
{
    if (source.kinds & H_DICT)
        return source.item ? *source.item : (Location){0};
    return location_item(arena, location_item(arena, source));
}

Location call_builtin(LocationAnalysis *self, Node *call, const char *name)
{
    Arena *arena = self->arena;
    Location first = argument_value(self, call, 0, NULL), item = location_item(arena, first);

    each_child(argument, call, 1)
        let_escape(self, location_at(self, argument));
    if (text_among(name, "len int float complex bool round isinstance hasattr any all hash"))
        return location_kind(H_NUMBER);
    if (text_among(name, "str repr format input chr"))
        return location_kind(H_TEXT);
    if (text_equal(name, "range"))
        return location_container(arena, H_ITERABLE, location_kind(H_NUMBER));
    if (text_among(name, "list sorted tuple"))
        return location_container(arena, *name == 't' ? H_TUPLE : H_LIST, item);
    if (text_among(name, "set frozenset reversed iter"))
        return location_container(arena, H_ITERABLE, item);
    if (text_among(name, "zip enumerate"))
        return zipped(self, call, *name == 'e');
    if (text_equal(name, "dict"))
        return location_container(
            arena, H_DICT,
            location_join(arena, dict_values(arena, first), joined_arguments(self, call, true)));
    if (text_among(name, "min max") && call_positional_count(call) > 1)
        return joined_arguments(self, call, false);
    if (text_among(name, "min max sum next"))
        return item;
    if (text_among(name, "abs pow"))
        return joined_arguments(self, call, false);
    if (text_equal(name, "open"))
        return location_foreign(H_SINK, "a file");
    if (text_equal(name, "super"))
        return location_kind(H_INSTANCE);
    if (text_among(name, "map filter"))
        return location_container(arena, H_ITERABLE, location_kind(H_UNKNOWN));
    return location_kind(text_among(name, "getattr eval vars locals globals divmod") ? H_UNKNOWN
                                                                                     : H_INERT);
}

Location call_container_method(LocationAnalysis *self, Node *call, Location receiver)
{
    Arena *arena = self->arena;
    const char *name = call->kids[0]->name;
    Node *container = call->kids[0]->kids[0];
    Location first = argument_value(self, call, 0, NULL),
             second = argument_value(self, call, 1, NULL);
    Location item = receiver.item ? *receiver.item : (Location){0};

    if (text_among(name, "append appendleft add"))
        add_item(self, container, first);
    else if (text_among(name, "insert setdefault"))
        add_item(self, container, second);
    else if (text_equal(name, "extend"))
        add_item(self, container, location_item(arena, first));
    else if (text_equal(name, "update"))
        add_item(
            self, container,
            location_join(arena, dict_values(arena, first), joined_arguments(self, call, true)));
    if (text_among(name, "get pop popleft setdefault"))
        return location_join(arena, item, second);
    if (text_equal(name, "copy"))
        return (Location){.kinds = receiver.kinds & H_CONTAINER, .item = receiver.item};
    if (text_equal(name, "values"))
        return location_container(arena, H_ITERABLE, item);
    if (text_equal(name, "items"))
        return location_container(
            arena, H_ITERABLE,
            location_tuple(arena, (const Location[]){location_kind(H_INERT), item}, 2));
    return location_kind(H_INERT);
}
