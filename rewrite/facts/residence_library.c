/* What Python's own functions and containers do with the values that they are given. */
#include "rewrite/facts/residence_parts.h"

static Held zipped(Residence *self, const Node *call, bool counts)
{
    Arena *arena = self->arena;
    Vec(Held) parts = {0};

    if (counts)
        vec_push(arena, &parts, held_kind(H_NUMBER));
    each_child(argument, call, 1) {
        Held item = held_item(arena, held_at(self, argument));
        if (argument->kind == N_STARRED)
            return held_container(arena, H_ITERABLE,
                                  held_container(arena, H_TUPLE, held_item(arena, item)));
        if (argument->kind != N_KEYWORD && !(counts && parts.count == 2))
            vec_push(arena, &parts, item);
    }
    return held_container(arena, H_ITERABLE, held_tuple(arena, parts.items, parts.count));
}

static Held joined_arguments(const Residence *self, const Node *call, bool keywords)
{
    Held all = {0};

    each_child(argument, call, 1)
        if ((argument->kind == N_KEYWORD) == keywords)
            all = held_join(self->arena, all, held_at(self, argument));
    return all;
}

static Held dict_values(Arena *arena, Held source)
{
    if (source.kinds & H_DICT)
        return source.item ? *source.item : (Held){0};
    return held_item(arena, held_item(arena, source));
}

Held call_builtin(Residence *self, Node *call, const char *name)
{
    Arena *arena = self->arena;
    Held first = argument_value(self, call, 0, NULL), item = held_item(arena, first);

    each_child(argument, call, 1)
        let_escape(self, held_at(self, argument));
    if (text_among(name, "len int float complex bool round isinstance hasattr any all hash"))
        return held_kind(H_NUMBER);
    if (text_among(name, "str repr format input chr"))
        return held_kind(H_TEXT);
    if (text_equal(name, "range"))
        return held_container(arena, H_ITERABLE, held_kind(H_NUMBER));
    if (text_among(name, "list sorted tuple"))
        return held_container(arena, *name == 't' ? H_TUPLE : H_LIST, item);
    if (text_among(name, "set frozenset reversed iter"))
        return held_container(arena, H_ITERABLE, item);
    if (text_among(name, "zip enumerate"))
        return zipped(self, call, *name == 'e');
    if (text_equal(name, "dict"))
        return held_container(
            arena, H_DICT,
            held_join(arena, dict_values(arena, first), joined_arguments(self, call, true)));
    if (text_among(name, "min max") && call_positional_count(call) > 1)
        return joined_arguments(self, call, false);
    if (text_among(name, "min max sum next"))
        return item;
    if (text_among(name, "abs pow"))
        return joined_arguments(self, call, false);
    if (text_equal(name, "open"))
        return held_foreign(H_SINK, "a file");
    if (text_equal(name, "super"))
        return held_kind(H_INSTANCE);
    if (text_among(name, "map filter"))
        return held_container(arena, H_ITERABLE, held_kind(H_UNKNOWN));
    return held_kind(text_among(name, "getattr eval vars locals globals divmod") ? H_UNKNOWN
                                                                                 : H_INERT);
}

Held call_container_method(Residence *self, Node *call, Held receiver)
{
    Arena *arena = self->arena;
    const char *name = call->kids[0]->name;
    Node *container = call->kids[0]->kids[0];
    Held first = argument_value(self, call, 0, NULL), second = argument_value(self, call, 1, NULL);
    Held item = receiver.item ? *receiver.item : (Held){0};

    if (text_among(name, "append appendleft add"))
        add_item(self, container, first);
    else if (text_among(name, "insert setdefault"))
        add_item(self, container, second);
    else if (text_equal(name, "extend"))
        add_item(self, container, held_item(arena, first));
    else if (text_equal(name, "update"))
        add_item(self, container,
                 held_join(arena, dict_values(arena, first), joined_arguments(self, call, true)));
    if (text_among(name, "get pop popleft setdefault"))
        return held_join(arena, item, second);
    if (text_equal(name, "copy"))
        return (Held){.kinds = receiver.kinds & H_CONTAINER, .item = receiver.item};
    if (text_equal(name, "values"))
        return held_container(arena, H_ITERABLE, item);
    if (text_equal(name, "items"))
        return held_container(arena, H_ITERABLE,
                              held_tuple(arena, (const Held[]){held_kind(H_INERT), item}, 2));
    return held_kind(H_INERT);
}
