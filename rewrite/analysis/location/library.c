/* What Python's own functions and containers do with the values that they are given. */
#include "rewrite/analysis/location/parts.h"
#include "rewrite/library/python_names.h"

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

static Location builtin_by_traits(LocationAnalysis *self, const Node *call, const Api *row,
                                  Location item)
{
    if (row->kinds & K_NUMBER)
        return location_kind(H_NUMBER);
    if (row->traits & FN_FORMATS && row->id != PY_PRINT)
        return location_kind(H_TEXT);
    if (row->traits & FN_PAIRS)
        return zipped(self, call, row->id == PY_ENUMERATE);
    if (row->traits & (FN_GATHERS | FN_ITERATES))
        return location_container(self->arena,
                                  row->kinds == K_LIST    ? H_LIST
                                  : row->kinds == K_TUPLE ? H_TUPLE
                                                          : H_ITERABLE,
                                  item);
    if (row->traits & FN_EXTREME)
        return call_positional_count(call) > 1 ? joined_arguments(self, call, false) : item;
    return location_kind(row->id && !api_is_complete(row) ? H_UNKNOWN : H_INERT);
}

Location call_builtin(LocationAnalysis *self, Node *call, const char *name)
{
    Arena *arena = self->arena;
    Location first = argument_value(self, call, 0, NULL), item = location_item(arena, first);
    const Api *row = api_in("builtins", name);

    each_child(argument, call, 1)
        let_escape(self, location_at(self, argument));
    switch (row->id) {
    case PY_LEN:
    case PY_ROUND:
    case PY_HASH:
        return location_kind(H_NUMBER);
    case PY_RANGE:
        return location_container(arena, H_ITERABLE, location_kind(H_NUMBER));
    case PY_DICT:
        return location_container(
            arena, H_DICT,
            location_join(arena, dict_values(arena, first), joined_arguments(self, call, true)));
    case PY_SUM:
    case PY_NEXT:
        return item;
    case PY_ABS:
    case PY_POW:
        return joined_arguments(self, call, false);
    case PY_OPEN:
        return location_foreign(H_SINK, "a file");
    case PY_SUPER:
        return location_kind(H_INSTANCE);
    case PY_MAP:
    case PY_FILTER:
        return location_container(arena, H_ITERABLE, location_kind(H_UNKNOWN));
    default:
        return builtin_by_traits(self, call, row, item);
    }
}

Location call_container_method(LocationAnalysis *self, Node *call, Location receiver)
{
    Arena *arena = self->arena;
    const char *name = call->kids[0]->name;
    Node *container = call->kids[0]->kids[0];
    Location first = argument_value(self, call, 0, NULL),
             second = argument_value(self, call, 1, NULL);
    Location item = receiver.item ? *receiver.item : (Location){0};
    ContainerMethod method = container_method(name);

    if (method.adds == ADDS_FIRST)
        add_item(self, container, first);
    else if (method.adds == ADDS_SECOND)
        add_item(self, container, second);
    else if (method.adds == ADDS_ITEMS)
        add_item(self, container, location_item(arena, first));
    else if (method.adds == ADDS_VALUES)
        add_item(
            self, container,
            location_join(arena, dict_values(arena, first), joined_arguments(self, call, true)));
    if (method.gives == GIVES_ITEM)
        return location_join(arena, item, second);
    if (method.gives == GIVES_COPY)
        return (Location){.kinds = receiver.kinds & H_CONTAINER, .item = receiver.item};
    if (method.gives == GIVES_VALUES)
        return location_container(arena, H_ITERABLE, item);
    if (method.gives == GIVES_PAIRS)
        return location_container(
            arena, H_ITERABLE,
            location_tuple(arena, (const Location[]){location_kind(H_INERT), item}, 2));
    return location_kind(H_INERT);
}
