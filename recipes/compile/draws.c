/* Random draws, each of which takes from its stream just what the library's would. */
#include "recipes/compile/kernel.h"

enum { INDEX = DT_WEAK_INT | DT_INT64, REAL = INDEX | DT_WEAK_FLOAT | DT_FLOAT64 };

static const Type NOTHING = {.form = T_NOTHING};

StreamKind stream_kind(const Place *stream)
{
    if (stream->at == AT_STREAM)
        return text_within(stream->path, "numpy") ? STREAM_LEGACY : STREAM_PYTHON;
    return stream_named(stream->kinds.items[0]);
}

static const char *substituted(Arena *arena, const char *form, size_t place, const char *text)
{
    const char *hole = strstr(form, text_format(arena, "{%zu}", place));

    return hole ? text_format(arena, "%.*s%s%s", (int)(hole - form), form, text, hole + 3) : form;
}

/* An array of draws, one after another. */
static Type repeat_draw(Kernel *self, const Node *call, const char *form, const char *shape,
                        int rank, Dtypes dtype)
{
    NodeList arguments = note_of(self, call)->arguments;

    vec_each(argument, arguments)
        if (*argument && !note_of(self, *argument)->is_pure)
            return reject_call(self, call);
    if (rank == 1)
        set_form(self, call, "$array([%s for {i} in @range(&count(%s))])", form, shape);
    else
        set_form(self, call, "$array([%s for {i} in @range(&count(%s))]).reshape(%s)", form, shape,
                 shape);
    return rank ? array_type(dtype_strong(dtype), rank) : NOTHING;
}

static Type with_size(Kernel *self, const Node *call, const char *form, size_t place, Type one)
{
    const Node *size = argument_at(self, call, place);

    set_form(self, call, "%s", form);
    if (!size)
        return one;
    int rank = deduce_shape(self, size);
    bool is_one = size->kind != N_LIST && type_at(self, size).form != T_TUPLE;
    return repeat_draw(self, call, form,
                       text_format(self->arena, is_one ? "({%zu},)" : "{%zu}", place), rank,
                       one.dtypes);
}

static Type draw_by_axes(Kernel *self, const Node *call, const CompiledDraw *draw)
{
    each_child(length, call, 1) {
        if (length->kind == N_KEYWORD || !is_number_of(deduce_expression(self, length), INDEX))
            return length->kind == N_KEYWORD ? reject_call(self, call)
                                             : reject_operand(self, call, length);
        add_argument(self, call, length);
    }
    return repeat_draw(self, call, draw->form, "({+},)", (int)call->count - 1, draw->gives);
}

static Type draw_numbers(Kernel *self, const Node *call, const CompiledDraw *draw,
                         StreamKind stream)
{
    StringList parameters = {0}, names = {0};
    const char *form = draw->form;
    Dtypes gives = draw->gives;

    text_split(self->arena, draw->parameters, " ", &parameters);
    vec_each(parameter, parameters)
        vec_push(self->arena, &names,
                 text_slice(self->arena, *parameter, strcspn(*parameter, "=")));
    if (!bind_arguments(self, call, NULL, text_join(self->arena, names, " ")))
        return NOTHING;
    size_t count = parameters.count - (list_contains(names, "size") ? 1 : 0);
    for (size_t i = 0; i < count && parameters.items && names.items; i++) {
        const Node *argument = argument_at(self, call, i);
        const char *otherwise = strchr(parameters.items[i], '=');
        /* randint(n) is randint(0, n). */
        if (!argument && i == 1 && draw->takes_integers && !text_equal(names.items[i], "b"))
            form = substituted(self->arena, substituted(self->arena, form, 0, "0"), 1, "{0}");
        else if (!argument && !otherwise)
            return reject_call(self, call);
        else if (!argument)
            form = substituted(self->arena, form, i, otherwise + 1);
        else if (!is_number_of(deduce_expression(self, argument),
                               draw->takes_integers || text_equal(names.items[i], "n") ? INDEX
                                                                                       : REAL))
            return reject_operand(self, call, argument);
        /* Python's own functions are plain arithmetic on what they are given. */
        else if (stream == STREAM_PYTHON && !draw->takes_integers)
            gives = dtype_promote(gives, type_at(self, argument).dtypes);
    }
    return with_size(self, call, form, count, number_type(gives, EXACT_SIZE));
}

static const char *drawn_place(Kernel *self, StreamKind stream, const char *count, bool is_weighted)
{
    if (is_weighted)
        return text_format(self->arena, "&weighted(%s, {3}, %s)",
                           stream == STREAM_LEGACY ? "&random({s})" : "{s}.random()", count);
    if (stream == STREAM_GENERATOR)
        return text_format(self->arena, "&integer_of({s}, 0, %s)", count);
    return text_format(self->arena, "&%sinteger({s}, 0, %s)",
                       stream == STREAM_PYTHON ? "python_" : "", count);
}

/* Of np.random.choice, whose pool has been inferred. */
static Type draw_distinct(Kernel *self, const Node *call)
{
    const Node *size = argument_at(self, call, 1);
    Type pool = type_at(self, argument_at(self, call, 0));

    if (!size || argument_at(self, call, 3) ||
        !is_number_of(deduce_expression(self, size), INDEX) || !note_of(self, size)->is_pure)
        return reject_call(self, call);
    set_form(self, call,
             pool.rank ? "({0})[&distinct_places({s}, @len({0}), {1})]"
                       : "&distinct_places({s}, {0}, {1})");
    return array_type(pool.rank ? pool.dtypes : DT_INT64, 1);
}

static Type draw_sample(Kernel *self, const Node *call)
{
    if (!bind_arguments(self, call, NULL, "population k") || !argument_at(self, call, 0) ||
        !argument_at(self, call, 1))
        return reject_call(self, call);
    const Node *pool = argument_at(self, call, 0), *count = argument_at(self, call, 1);
    Type item = deduce_items(self, pool);
    bool is_range = calls(pool, PY_RANGE) && pool->count == 2;
    if (!is_number_of(deduce_expression(self, count), INDEX))
        return reject_operand(self, call, count);
    if (!note_of(self, pool)->is_pure || !note_of(self, count)->is_pure ||
        !(is_range || type_at(self, pool).form == T_LIST))
        return reject_operand(self, call, pool);
    set_form(self, call,
             is_range ? "&python_sample({s}, @len({0}), {1})"
                      : "[({0})[{i}] for {i} in &python_sample({s}, @len({0}), {1})]");
    return new_list_of(self, call, item);
}

static Type draw_choice(Kernel *self, const Node *call, StreamKind stream)
{
    if (!bind_arguments(self, call, NULL, stream == STREAM_PYTHON ? "seq" : "a size replace p"))
        return NOTHING;
    const Node *pool = argument_at(self, call, 0), *weights = argument_at(self, call, 3);
    const Node *replace = argument_at(self, call, 2);
    if (!pool || (replace && replace->kind != N_TRUE &&
                  (replace->kind != N_FALSE || stream != STREAM_LEGACY)))
        return reject_call(self, call);
    Type item = stream == STREAM_PYTHON ? deduce_items(self, pool) : deduce_operand(self, call, 0);
    Type whole = type_at(self, pool);
    if (weights && deduce_expression(self, weights).form &&
        as_array_of(self, weights, DT_FLOAT64).rank != 1)
        return reject_operand(self, call, weights);
    if (weights && type_at(self, weights).dtypes != DT_FLOAT64)
        return reject_operand(self, call, weights);
    if (item.form == T_NOTHING)
        return item;
    if (!note_of(self, pool)->is_pure || whole.form == T_ITERATOR ||
        (stream != STREAM_PYTHON && whole.rank > 1) ||
        (whole.form == T_NUMBER && !is_number_of(whole, INDEX)))
        return reject_operand(self, call, pool);
    if (node_is(replace, N_FALSE))
        return draw_distinct(self, call);
    if (whole.form == T_NUMBER)
        return with_size(self, call, drawn_place(self, stream, "{0}", weights), 1,
                         number_type(DT_WEAK_INT, EXACT_SIZE));
    const char *form =
        text_format(self->arena, "({0})[%s]", drawn_place(self, stream, "@len({0})", weights));
    return with_size(self, call, form, 1,
                     stream == STREAM_PYTHON ? item : array_type(whole.dtypes, 0));
}

static Type draw_order(Kernel *self, const Node *call, StreamKind stream, bool is_in_place)
{
    const char *shuffled = stream == STREAM_PYTHON ? "python_shuffled" : "shuffled";

    if (stream == STREAM_GENERATOR || !bind_arguments(self, call, NULL, "x") ||
        !argument_at(self, call, 0))
        return reject_call(self, call);
    const Node *items = argument_at(self, call, 0);
    Type type = is_in_place ? deduce_expression(self, items) : deduce_operand(self, call, 0);
    if (type.form == T_LIST && !is_ambiguous(type)) {
        note_list_read(self, type);
        raise_flag(&self->lattice, &list_of(type)->is_changed);
    } else if (type.rank != 1 && (is_in_place || !is_number_of(type, INDEX))) {
        return reject_operand(self, call, items);
    }
    if (is_in_place)
        note_write(self, type);
    set_form(self, call, "&%s({s}, %s)", shuffled,
             is_in_place ? "{0}"
             : type.rank ? "({0}).copy()"
                         : "$arange({0})");
    if (is_in_place && call->parent->kind != N_EXPRESSION)
        return reject_call(self, call);
    return is_in_place ? (Type){.form = T_NONE} : array_type(dtype_strong(type.dtypes), 1);
}

Type deduce_draw(Kernel *self, const Node *call, Place *stream)
{
    const char *dotted = qualified_name(call->kids[0]);
    const char *name = stream->at == AT_STREAM ? strrchr(dotted, '.') + 1 : call->kids[0]->name;
    StreamKind kind = stream_kind(stream);
    const CompiledDraw *draw = compiled_draw(kind, name);
    FunctionId id = api_in("numpy.random", name)->id;
    Type type;

    read_place(self, call, stream);
    if (draw && draw->takes_axes && call->count > 1)
        type = draw_by_axes(self, call, draw);
    else if (draw)
        type = draw_numbers(self, call, draw, kind);
    else if (kind == STREAM_PYTHON && text_equal(name, "sample"))
        type = draw_sample(self, call);
    else if (id == RANDOM_CHOICE)
        type = draw_choice(self, call, kind);
    else if (id == RANDOM_SHUFFLE || (id == RANDOM_PERMUTATION && kind == STREAM_LEGACY))
        type = draw_order(self, call, kind, id == RANDOM_SHUFFLE);
    else
        type = reject(self, call, "calls `%s`, whose stream compiled code cannot keep",
                      brief_text(call->kids[0]));
    self->effects++;
    return type;
}
