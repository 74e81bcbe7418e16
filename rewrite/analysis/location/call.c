/* Follows values into calls and out again: the project's functions, and host libraries. */
#include "rewrite/analysis/location/parts.h"
#include "rewrite/library/python_names.h"
#include "rewrite/library/scipy_twins.h"
#include "rewrite/syntax/names.h"

#include <string.h>

enum { MAX_BASES = 8 };

Location argument_value(const LocationAnalysis *self, const Node *call, int place,
                        const char *keyword)
{
    return location_at(self, call_argument(call, place, keyword));
}

void let_escape(LocationAnalysis *self, Location value)
{
    vec_each(name, value.names)
        if (**name == NAMES_FUNCTION)
            cell_add(self, CELL_ARGUMENT, *name + 1, NULL, location_kind(H_UNKNOWN));
}

/* In `Base.__init__(self, x)` the first argument is the receiver. */
static bool passes_receiver(const LocationAnalysis *self, const Node *call)
{
    const Node *function = call->kids[0];

    return function->kind == N_ATTRIBUTE && call->count > 1 &&
           location_name(location_at(self, function->kids[0]), NAMES_CLASS) &&
           text_equal(call->kids[1]->name, "self");
}

static Location call_function(LocationAnalysis *self, Node *call, const char *id)
{
    Arena *arena = self->arena;
    int place = 0;

    cell_add(self, CELL_CALLED, id, NULL, location_kind(H_NONE));
    each_child(argument, call, 1 + passes_receiver(self, call)) {
        Location value = location_at(self, argument);
        bool is_keyword = argument->kind == N_KEYWORD;
        const char *key = is_keyword ? argument->name : place_name(arena, place++);
        if (argument->kind == N_STARRED || !key) {
            cell_add(self, CELL_ARGUMENT, id, NULL,
                     value.item ? *value.item : location_item(arena, value));
        } else {
            cell_add(self, CELL_ARGUMENT, id, key, value);
            if (value.kinds & H_CONTAINER)
                add_item(self, is_keyword ? argument->kids[0] : argument,
                         cell_get(self, CELL_FILLED, id, key));
        }
    }
    return cell_get(self, CELL_RESULT, id, NULL);
}

static void call_class(LocationAnalysis *self, Node *call, const char *id, int depth)
{
    StringList bases = cell_get(self, CELL_BASES, id, NULL).names;

    call_function(self, call, initialiser_id(self->arena, id));
    vec_each(base, bases)
        if (**base == NAMES_CLASS && depth < MAX_BASES)
            call_class(self, call, *base + 1, depth + 1);
}

/* Gives the function what the library will, and returns whether it does array work. */
static bool follow_callback(LocationAnalysis *self, const Node *call, const char *id,
                            LibraryCall library)
{
    Location given = location_kind(H_UNKNOWN);

    if (library.scalar_callback) {
        const Node *extra = call_argument(call, -1, "args");
        given = location_join(self->arena, location_kind(H_NUMBER),
                              location_item(self->arena, location_at(self, extra)));
    } else if (library.gives & H_TABLE) {
        given = location_foreign(H_TABLE, library.title);
    }
    cell_add(self, CELL_CALLED, id, NULL, location_kind(H_NONE));
    cell_add(self, CELL_ARGUMENT, id, NULL, given);
    if (library.gives & H_SINK)
        return false;
    return given.kinds == H_UNKNOWN ||
           location_has(cell_get(self, CELL_RESULT, id, NULL), H_DEVICE | H_UNKNOWN);
}

static const char *called_name(const LocationAnalysis *self, const Node *call)
{
    Location function = location_at(self, call->kids[0]);
    const char *dot = function.names.count ? strrchr(function.names.items[0], '.') : NULL;

    return dot ? dot + 1 : call->kids[0]->name;
}

Location call_on_host(LocationAnalysis *self, Node *call, LibraryCall library)
{
    Residency *known = &self->nodes[call->id];

    known->library = library.title;
    known->fills = fills_its_argument(called_name(self, call));
    each_child(argument, call, 1) {
        const Node *given = argument->kind == N_KEYWORD ? argument->kids[0] : argument;
        bool is_wrapped = is_converter_call(given, HOST_CALLBACK);
        StringList names = location_at(self, is_wrapped ? given->kids[1] : given).names;
        vec_each(name, names)
            if (**name == NAMES_FUNCTION && follow_callback(self, call, *name + 1, library))
                self->nodes[given->id].calls_back =
                    !is_wrapped &&
                    (given->kind != N_CALL || location_only(location_at(self, given), H_NAMED));
    }
    return location_foreign(library.gives, library.gives & H_FOREIGN ? library.title : NULL);
}

static bool has_only_numbers(const LocationAnalysis *self, const Node *call)
{
    each_child(argument, call, 1)
        if (!location_is_number(location_at(self, argument)) && location_at(self, argument).kinds)
            return false;
    return call->count > 1;
}

/* The standard library's containers and copies, which hand on what they are given. */
static Location call_transparent(LocationAnalysis *self, Node *call, const char *dotted,
                                 unsigned gives)
{
    Location first = argument_value(self, call, 0, NULL);
    HandsOn hands_on = library_hands_on(dotted);

    if (hands_on == HANDS_ON_ARGUMENT && first.kinds)
        return first;
    if (hands_on == HANDS_ON_NUMBERS)
        return location_container(self->arena, H_ITERABLE, location_kind(H_NUMBER));
    if (hands_on == HANDS_ON_MAPPING)
        return location_container(self->arena, H_DICT, location_kind(H_UNKNOWN));
    if (hands_on == HANDS_ON_ITEMS)
        return location_container(self->arena, H_ITERABLE, location_item(self->arena, first));
    each_child(argument, call, 1)
        let_escape(self, location_at(self, argument));
    if (hands_on == HANDS_ON_FUNCTION &&
        (location_name(first, NAMES_FUNCTION) || location_name(first, NAMES_LIBRARY)))
        return first;
    return location_kind(gives);
}

bool goes_to_cupyx(const LocationAnalysis *self, const Node *call, const char *dotted)
{
    const char *spelled = self->target == TARGET_CUPY ? qualified_name(call->kids[0]) : NULL;

    if (text_starts_with(spelled, "cupyx."))
        return has_cupyx_twin(spelled, call);
    return text_equal(spelled, dotted) && has_cupyx_twin(dotted, call) && !self->imports_target &&
           !is_asked_on_host(self, dotted);
}

static Location call_cupyx(LocationAnalysis *self, Node *call, const char *dotted)
{
    Location all = location_kind(H_NUMBER);

    self->nodes[call->id].cupyx = dotted;
    if (!cupyx_is_elementwise(dotted))
        return location_device(strstr(dotted, "special") ? &ANY_SHAPE : &SOME_AXES);
    each_child(argument, call, 1) {
        if (!location_at(self, argument).kinds)
            return (Location){0};
        all =
            location_device(operation_shape(self->arena, OP_ADD, all, location_at(self, argument)));
    }
    return all;
}

/* A data frame goes to SciPy, which hands it on to its own methods. */
static bool has_table(const LocationAnalysis *self, const Node *call)
{
    each_child(argument, call, 1)
        if (location_at(self, argument).kinds & (H_TABLE | H_SPARSE | H_HOST))
            return true;
    return false;
}

static Location call_library(LocationAnalysis *self, Node *call, const char *dotted)
{
    LibraryCall library = library_call(self->arena, dotted);

    if (goes_to_cupyx(self, call, dotted) &&
        (self->imports_target || !(has_only_numbers(self, call) || has_table(self, call))))
        return call_cupyx(self, call, qualified_name(call->kids[0]));
    if (!library.title)
        return call_transparent(self, call, dotted, library.gives);
    if (has_only_numbers(self, call) && keeps_numbers(dotted, called_name(self, call)))
        library.gives = H_NUMBER;
    return call_on_host(self, call, library);
}

static Location call_named(LocationAnalysis *self, Node *call, const char *name)
{
    switch ((Naming)*name) {
    case NAMES_TARGET:
    case NAMES_NUMPY:
        return call_numpy(self, call, name + 1, *name == NAMES_TARGET);
    case NAMES_LIBRARY:
        return call_library(self, call, name + 1);
    case NAMES_BUILTIN:
        return call_builtin(self, call, name + 1);
    case NAMES_HELPER:
        return call_helper(self, call, name + 1);
    case NAMES_FUNCTION:
        return call_function(self, call, name + 1);
    case NAMES_CLASS:
        call_class(self, call, name + 1, 0);
        return location_kind(H_INSTANCE);
    default:
        return (Location){0};
    }
}

static Location call_each(LocationAnalysis *self, Node *call, Location function)
{
    Location value = {0};

    /* With NumPy as the author's fall-back for the target, it is the target that will be there. */
    vec_each(name, function.names)
        if (**name != NAMES_NUMPY || !location_name(function, NAMES_TARGET))
            value = location_join(self->arena, value, call_named(self, call, *name));
    return value;
}

static Location call_foreign_method(LocationAnalysis *self, Node *call, Location receiver)
{
    const Node *method = call->kids[0], *owner = method->kids[0];
    unsigned gives = foreign_method(receiver.kinds, method->name);

    /* One column comes to one number. */
    if (receiver.kinds & H_TABLE && call->count == 1 && owner->kind == N_SUBSCRIPT &&
        owner->count == 2 && owner->kids[1]->kind == N_STRING && reduces_column(method->name))
        gives = H_NUMBER;
    return call_on_host(self, call, (LibraryCall){receiver.library, gives, false});
}

static Location call_method(LocationAnalysis *self, Node *call, Location receiver)
{
    Arena *arena = self->arena;
    const char *name = call->kids[0]->name;
    bool of_array = is_array_member(name);
    Location value = location_kind(receiver.kinds & (H_TEXT | H_INERT));

    if (receiver.kinds & H_TEXT && takes_text_apart(name))
        value = location_kind(H_INERT);
    if (receiver.kinds & H_INERT && text_equal(name, "open"))
        return location_foreign(H_SINK, "a file");
    if (receiver.kinds & H_CONTAINER)
        value = location_join(arena, value, call_container_method(self, call, receiver));
    if (receiver.kinds & H_FOREIGN && !(of_array && receiver.kinds & H_DEVICE))
        return location_join(arena, value, call_foreign_method(self, call, receiver));
    if (receiver.kinds & (H_DEVICE | H_GENERATOR) || (of_array && receiver.kinds & H_UNKNOWN))
        value = location_join(arena, value, call_array_method(self, call, receiver));
    if (receiver.kinds & (H_HOST | H_HOST_GENERATOR))
        value.kinds |= api_method(name, NULL)->traits & FN_TO_PYTHON ? H_INERT : H_HOST;
    value.kinds |= receiver.kinds & H_NUMBER;
    if (receiver.kinds & H_UNKNOWN && library_of_method(name) &&
        !cell_get(self, CELL_ATTRIBUTE, NULL, name).names.count)
        return call_on_host(self, call, (LibraryCall){library_of_method(name), H_SINK, false});
    return value;
}

/* What to_host() makes of it. */
static Location on_the_host(Arena *arena, Location value)
{
    if (value.item)
        value = location_container(arena, value.kinds, on_the_host(arena, *value.item));
    if (value.kinds & (H_DEVICE | H_UNKNOWN))
        value.kinds |=
            location_has_rank(value, 0) && !(value.kinds & H_UNKNOWN) ? H_NUMBER : H_HOST;
    value.kinds &= ~(unsigned)(H_DEVICE | H_UNKNOWN);
    value.shape = NULL;
    return value;
}

static Location call_object(LocationAnalysis *self, Node *call, Location function)
{
    Location value = {0};

    if (function.kinds & H_INSTANCE)
        value = call_each(self, call, cell_get(self, CELL_ATTRIBUTE, NULL, name_kept("__call__")));
    /* An interpolator, a factorisation or a colour map. */
    if (function.kinds & H_FOREIGN)
        return call_on_host(self, call,
                            (LibraryCall){function.library, function.kinds & H_FOREIGN, false});
    return location_join(self->arena, value, location_kind(function.kinds & H_INERT));
}

Location follow_call(LocationAnalysis *self, Node *call)
{
    Arena *arena = self->arena;
    Node *callee = call->kids[0];

    each_child(argument, call, 1)
        follow_expression(self, argument);
    if (is_converter_call(call, TO_HOST))
        return on_the_host(arena, location_at(self, call->kids[1]));
    if (is_converter_call(call, TO_DEVICE))
        return once_converted(arena, location_at(self, call->kids[1]));
    if (is_converter_call(call, HOST_CALLBACK))
        return location_kind(H_INERT);
    Location function = follow_expression(self, callee);
    Location receiver =
        callee->kind == N_ATTRIBUTE ? location_at(self, callee->kids[0]) : (Location){0};
    Location value = call_each(self, call, function);
    if (receiver.kinds & ~(unsigned)(H_NAMED | H_INSTANCE | H_NONE))
        value = location_join(arena, value, call_method(self, call, receiver));
    else
        value = location_join(arena, value, call_object(self, call, function));
    if (receiver.kinds & H_TEXT)
        self->nodes[callee->id].value = location_kind(H_TEXT);
    else if (receiver.kinds & (H_CONTAINER | H_DEVICE))
        self->nodes[callee->id].value.kinds |= H_UNKNOWN;
    if (function.kinds & H_UNKNOWN && !self->nodes[call->id].library &&
        (!receiver.kinds || receiver.kinds & (H_UNKNOWN | H_INSTANCE | H_NAMED)) &&
        !(receiver.kinds && is_array_member(callee->name))) {
        each_child(argument, call, 1)
            let_escape(self, location_at(self, argument));
        value.kinds |= text_equal(callee->name, "format") ? H_TEXT : H_UNKNOWN;
    }
    return value;
}
