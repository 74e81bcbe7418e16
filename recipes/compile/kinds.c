/* From the kinds that runtime/kinds.py.in names to types. A RUN gives the kinds, or else they are
 * guessed from the source. Either way the kernel tests them, so a wrong guess only costs time. */
#include "recipes/compile/kernel.h"

#include <stdlib.h>

static const Type MIXED = {.form = T_MIXED};

static const char *qualified_name_of(const Node *function)
{
    const char *name = function->kind == N_LAMBDA ? "<lambda>" : function->kids[TARGET]->name;

    for (const Scope *scope = function->scope; scope->parent; scope = scope->parent) {
        const Node *owner = scope->node;
        if (scope != scope->frame)
            continue;
        if (owner->kind != N_CLASS && owner->kind != N_FUNCTION)
            return NULL;
        name = text_format(arena_of(function), "%s%s.%s", owner->kids[TARGET]->name,
                           owner->kind == N_FUNCTION ? ".<locals>" : "", name);
    }
    return name;
}

static const Node *function_bound_to(const Symbol *symbol)
{
    if (!symbol || symbol->bindings.count != 1 || symbol->may_be_replaced)
        return NULL;
    const Node *binding = symbol->bindings.items[0], *statement = binding->parent;
    if (assignment_target(statement) == binding && statement->kids[0]->kind == N_LAMBDA)
        return statement->kids[0];
    return statement->kind == N_FUNCTION ? statement : NULL;
}

static const Node *function_called(Module *module, const char *name)
{
    const char *holder = text_starts_with(name, "<lambda>") ? name + strlen("<lambda>") : "";
    const Node *found = NULL;

    /* Two lambdas differ only in the names that hold them, which others could exchange. */
    if (*holder) {
        found = function_bound_to(scope_lookup(module->scope, holder));
        return node_is(found, N_LAMBDA) && is_script(module) ? found : NULL;
    }
    vec_each(frame, module->frames) {
        const Node *function = (*frame)->node;
        if ((function->kind != N_FUNCTION && function->kind != N_LAMBDA) ||
            !text_equal(qualified_name_of(function), name))
            continue;
        if (found)
            return NULL;
        found = function;
    }
    return found;
}

const Node *sure_function(const Kernel *self, const Node *name)
{
    Module *module = name->scope->module;
    const Node *function = function_bound_to(name->symbol);

    if (!function || module != self->first->scope->module || module->has_cells ||
        name->symbol->scope->frame->dynamic || may_be_undefined(name, self->first))
        return NULL;
    if (name->symbol->scope->parent)
        return !self->current->source &&
                       scope_lookup(self->first->scope, name->name) == name->symbol
                   ? function
                   : NULL;
    return is_script(module) ? function : NULL;
}

/* "{module:Class.method}" */
static Type function_type(Kernel *self, Place *place, const char *braced)
{
    Module *module = self->first->scope->module;
    const char *name = text_slice(self->arena, braced + 1, strcspn(braced + 1, "}"));
    const char *colon = strchr(name, ':');

    if (colon) {
        const Symbol *symbol =
            symbol_imported_as(module, text_format(self->arena, "%.*s.%.*s", (int)(colon - name),
                                                   name, (int)strcspn(colon + 1, "."), colon + 1));
        module = symbol ? symbol->scope->module : NULL;
    }
    const Node *function = module ? function_called(module, colon ? colon + 1 : name) : NULL;
    return function ? (Type){.form = T_FUNCTION, .place = place, .function = function} : MIXED;
}

static Type named_type(Kernel *self, Place *place, const char *word, const char **at)
{
    static const struct {
        const char *word;
        Type type;
    } PLAIN[] = {
        {"bool", {.form = T_NUMBER, DT_PYTHON_BOOL, 1}},
        {"int", {.form = T_NUMBER, DT_WEAK_INT, SMALL_SIZE}},
        {"long", {.form = T_NUMBER, DT_WEAK_INT, SAFE_SIZE}},
        {"float", {.form = T_NUMBER, DT_WEAK_FLOAT}},
        {"complex", {.form = T_NUMBER, DT_WEAK_COMPLEX}},
        {"str", {.form = T_TEXT}},
        {"NoneType", {.form = T_NONE}},
    };
    const char *rest = *at;

    if (*rest == '{') {
        *at = strchr(rest, '}') + 1;
        return function_type(self, place, rest);
    }
    if (*rest == '[') {
        char *end;
        int rank = (int)strtol(rest + 1, &end, 10);
        bool is_matrix = text_starts_with(word, "matrix.");
        word += is_matrix ? strlen("matrix.") : 0;
        Type array = rank && dtype_named(word) ? array_type(dtype_named(word), rank) : MIXED;
        array.is_matrix = is_matrix;
        array.is_strided = end[1] == '~';
        *at = end + 1 + array.is_strided;
        array.is_turned = array.is_strided && rank > 1;
        array.origins = place->bit;
        return as_foreign(self->arena, array);
    }
    for (size_t i = 0; i < COUNT_OF(PLAIN); i++)
        if (text_equal(word, PLAIN[i].word))
            return PLAIN[i].type;
    if (text_starts_with(word, "np.") && dtype_named(word + 3))
        return number_type(dtype_named(word + 3), 0);
    if (stream_named(word))
        return (Type){.form = T_STREAM, .place = place};
    return text_among(word, "object dict module type") ? (Type){.form = T_OBJECT, .place = place}
                                                       : MIXED;
}

static Type parse_kind(Kernel *self, Place *place, const char **at);

static Type parse_tuple(Kernel *self, Place *place, const char **at)
{
    Vec(Type) parts = {0};

    for (bool is_another = false; *(*at)++ != ')' && **at != ')'; is_another = **at == '|') {
        Type part = parse_kind(self, place, at);
        /* Those would have to be converted on the way in. */
        if (is_another || part.form == T_LIST || is_static_type(part) || part.is_matrix)
            part = MIXED;
        vec_push(self->arena, &parts, part);
    }
    *at += !parts.count;
    return tuple_type(self->arena, parts.items, parts.count);
}

static Type parse_kind(Kernel *self, Place *place, const char **at)
{
    if (**at == '(')
        return parse_tuple(self, place, at);
    if (**at == '[') {
        List *list = arena_one(self->arena, List);
        list->origins = place->bit;
        if (*++*at != ']')
            list->item = parse_kind(self, place, at);
        ++*at;
        return list->item.is_matrix ? MIXED : list_type(list);
    }
    size_t size = strcspn(*at, "[]{(),|");
    const char *word = text_slice(self->arena, *at, size);
    *at += size;
    return named_type(self, place, word, at);
}

/* Of the kinds that start so, with that left off. */
static Type join_kinds(Kernel *self, Place *place, const char *prefix)
{
    Lattice lattice = {.arena = self->arena};
    Type type = {.form = T_NOTHING};

    vec_each(kind, place->kinds) {
        const char *at = *kind + strlen(prefix);
        if (text_starts_with(*kind, prefix) && *at != ']' && !text_equal(*kind, "unset"))
            type = join_types(&lattice, type, parse_kind(self, place, &at));
    }
    return type;
}

Type entry_items(Kernel *self, Place *place)
{
    Type item = join_kinds(self, place, "[");

    if (item.form == T_OBJECT)
        item.form = T_MEMBER;
    return item;
}

static const char *kind_of_value(Arena *arena, Value value)
{
    const char *dtype = dtype_name(value.dtypes);

    switch (value.kinds) {
    case K_BOOL:
        return "bool";
    case K_INT:
        return "int";
    case K_FLOAT:
        return "float";
    case K_COMPLEX:
        return "complex";
    case K_GENERATOR:
        return "Generator";
    case K_NUMPY_SCALAR:
        return dtype ? text_format(arena, "np.%s", dtype) : NULL;
    case K_ARRAY:
        return dtype && value.shape.ranked ? text_format(arena, "%s[%d]%s", dtype, value.shape.rank,
                                                         value.contiguous == YES ? "" : "~")
                                           : NULL;
    default:
        return NULL;
    }
}

static void guess_kinds_by(Kernel *self, Place *place, Value value)
{
    if (value.kinds == K_LIST)
        vec_push(self->arena, &place->kinds, "[]");
    for (unsigned kinds = value.kinds & ~K_LIST; kinds; kinds &= kinds - 1) {
        Value one = value;
        one.kinds = kinds & -kinds;
        one.dtypes &= DT_ANY;
        const char *kind = kind_of_value(self->arena, one);
        if (!kind) {
            place->kinds.count = 0;
            return;
        }
        vec_push(self->arena, &place->kinds, kind);
    }
}

static void guess_kinds(Kernel *self, Place *place)
{
    Scope *frame = frame_of(self->first);
    const Node *mention = place->mention, *function = function_bound_to(place->symbol);
    Sample sample;

    if (node_is(function, N_FUNCTION) && qualified_name_of(function)) {
        vec_push(self->arena, &place->kinds,
                 text_format(self->arena, "def{%s}", qualified_name_of(function)));
        return;
    }
    if (frame_of(mention) != frame) {
        guess_kinds_by(self, place, value_of(mention));
        return;
    }
    guess_kinds_by(self, place,
                   inferred_before(general_values(frame), mention, step_of(self->first)));
    for (size_t i = 1; !place->kinds.count && (sample = sample_at(frame, i)).analysis; i++)
        guess_kinds_by(self, place,
                       inferred_before(sample.analysis, mention, step_of(self->first)));
}

static void look_up_kinds(Kernel *self, Place *place)
{
    const Map *seen = &self->observed->kinds;
    const StringList *kinds = map_get(seen, place->path);

    /* Only a function that the loop calls may mention one of the file's variables. */
    if (place->at == AT_VARIABLE && !frame_of(self->first)->parent && !kinds)
        kinds = map_get(seen, text_format(self->arena, "^%s", place->path));
    for (size_t i = 0; kinds && i < kinds->count; i++)
        vec_push(self->arena, &place->kinds, kinds->items[i]);
    list_sort(place->kinds);
}

void describe_place(Kernel *self, Place *place)
{
    if (place->at == AT_STREAM) {
        place->entry = (Type){.form = T_STREAM, .place = place};
        return;
    }
    if (place->at == AT_LOG)
        vec_push(self->arena, &place->kinds, "[]");
    else if (text_ends_with(place->path, CODES))
        vec_push(self->arena, &place->kinds, "int32[1]");
    else if (self->observed)
        look_up_kinds(self, place);
    else
        guess_kinds(self, place);
    place->entry = join_kinds(self, place, "");
    if (place->entry.form == T_TEXT)
        place->entry.place = place;
    if (place->entry.form != T_LIST)
        return;
    /* Its items count only once something reads them. */
    list_of(place->entry)->item =
        place->is_field ? entry_items(self, place) : (Type){.form = T_NOTHING};
    place->is_filled = place->is_field;
}

void expect_result(Kernel *self, Place *place)
{
    const Dtypes floats = DT_WEAK_FLOAT | DT_FLOAT64;

    if (place->at != AT_PATH || !is_number_of(place->entry, floats) ||
        !may_be_number_of(place->result, floats & ~place->entry.dtypes))
        return;
    vec_push(self->arena, &place->kinds, place->entry.dtypes & DT_FLOAT64 ? "float" : "np.float64");
    place->entry.dtypes = floats;
    self->lattice.has_grown = true;
}
