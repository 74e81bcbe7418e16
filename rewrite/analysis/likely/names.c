/* Guesses for variables, parameters and attributes, from what is assigned or passed to them. */
#include "rewrite/analysis/likely/policy.h"

#include "rewrite/analysis/flow.h"

/* More of either say no more, and cost a search each. */
enum { MOST_JOINED = 100 };
enum { MAX_BINDINGS = 64, MAX_CALLS = 8 };

static bool names_a_variable(const Node *expression)
{
    each_node(node, tree_of(expression), expression)
        if (node->kind == N_NAME && node->symbol && !qualified_name(node))
            return true;
    return false;
}

static Guess passed(NodeList calls, const Node *parameter)
{
    const Node *function = parameter->parent->parent;
    Guess result = guess_form(FORM_NOTHING);
    bool is_example = calls.count > MAX_CALLS;

    for (size_t i = 0; i < calls.count && i < MAX_CALLS; i++) {
        const Node *given = argument_for(calls.items[i], function, node_index(parameter));
        Guess guess = given ? guess_of(given) : guess_form(FORM_NOTHING);
        bool is_near = given && given->scope->module == function->scope->module;
        guess.origin = is_near ? guess.origin : NULL;
        /* `solve(64)` shows one use of a function. `N = 64` is a statement about the program. */
        is_example = is_example || !is_near || !names_a_variable(given);
        result = guess_join(result, guess);
    }
    result.is_example |= is_example;
    return result;
}

/* Whether it may go into the length of a new array, here or in another method. */
static bool may_be_size(const Symbol *symbol)
{
    vec_each(mention, symbol->mentions) {
        const Node *user = (*mention)->parent;
        while (user->kind == N_BINARY || user->kind == N_TUPLE || user->kind == N_KEYWORD)
            user = user->parent;
        if (!row_of(user)->inputs &&
            ((row_of(user)->traits & FN_CREATES) || row_of(user)->result == AS_DRAW))
            return true;
        if (user->kind == N_ASSIGN && !is_in_package(symbol->scope->module) &&
            !((*mention)->flags & IS_STORE))
            return true;
    }
    return false;
}

/* Reading other files costs too much for a parameter that no loop works on. */
static bool is_looped_over(const Symbol *symbol)
{
    vec_each(mention, symbol->mentions) {
        const Node *parent = (*mention)->parent;
        if (node_loop(*mention) ? parent->kind == N_SUBSCRIPT || parent->kind == N_BINARY
                                : parent->kind == N_FOR)
            return true;
    }
    return false;
}

static Guess parameter_guess(const Node *parameter)
{
    const Node *name = parameter->kids[0], *function = parameter->parent->parent;

    if (parameter->flags & IS_VARIADIC)
        return (Guess){.form = FORM_PYTHON, .few = true};
    if (function->kind == N_FUNCTION && text_among(name->name, "self cls"))
        return guess_form(FORM_UNKNOWN);
    Guess declared = guess_annotated(name), given = guess_form(FORM_NOTHING);
    if (function->kind == N_FUNCTION)
        given = passed(near_calls_of(function), parameter);
    bool looks_far = given.form <= FORM_UNKNOWN && function->kind == N_FUNCTION;
    if (looks_far && declared.form == FORM_UNKNOWN && is_looped_over(name->symbol))
        given = passed(far_calls_of(function, MAX_CALLS), parameter);
    else if (looks_far && declared.form <= FORM_NUMBER && may_be_size(name->symbol))
        given = guess_setting(passed(far_calls_of(function, MAX_CALLS), parameter));
    if (declared.form == FORM_NUMBER && given.form <= FORM_UNKNOWN && parameter->kids[1]) {
        given = guess_setting(guess_of(parameter->kids[1]));
        given.is_example = true;
    }
    if (declared.form != FORM_UNKNOWN)
        return given.form == declared.form ? given : declared;
    if (given.form <= FORM_UNKNOWN && parameter->kids[1]) {
        Guess fallback = guess_of(parameter->kids[1]);
        /* A count that only defaults to a handful is often much more. */
        fallback.is_example = true;
        fallback.few &= fallback.form != FORM_NUMBER;
        given = fallback.form == FORM_NUMBER ? guess_with_uses(given, name) : given;
        given = given.form <= FORM_UNKNOWN ? fallback : given;
    }
    return given.form == FORM_NOTHING ? guess_form(FORM_UNKNOWN) : given;
}

static bool wraps_iterable(const Node *call)
{
    const Api *row = row_of(call);

    return call->count > 1 && (row->id == TQDM || row->id == PY_REVERSED || row->id == PY_ITER ||
                               ((row->traits & FN_GATHERS) && (row->kinds & (K_LIST | K_TUPLE))));
}

Guess guess_item(const Node *iterable)
{
    const Api *row = row_of(iterable);

    if (row->traits & FN_COUNTS)
        return (Guess){.form = FORM_NUMBER, .few = has_few_items(iterable)};
    if (row->id == NP_NDINDEX || row->id == NP_ARANGE)
        return guess_form(FORM_NUMBER);
    if (iterable->kind == N_CALL && wraps_iterable(iterable))
        return guess_item(iterable->kids[1]);
    if (row->id == NP_NDITER && holds_array(api_argument(iterable, 0, NULL)))
        return guess_scalar(guess_argument(iterable, 0, NULL), iterable);
    if (iterable->kind == N_LIST || iterable->kind == N_TUPLE) {
        Guess any = guess_form(iterable->count ? FORM_NOTHING : FORM_UNKNOWN);
        for (uint32_t i = 0; i < iterable->count && i < TABLE_LENGTH; i++)
            any = guess_join(any, guess_of(iterable->kids[i]));
        return any;
    }
    Guess whole = guess_of(iterable);
    if (whole.form == FORM_ARRAYS)
        return guess_with_part(guess_array(0, 0, 0), whole, -1, iterable);
    if (whole.form == FORM_ARRAY && whole.rank > 1)
        return guess_with_part(guess_any_shape(whole), whole, -1, iterable);
    if (whole.form == FORM_ARRAY) {
        Guess item = guess_scalar(whole, iterable);
        item.presumed = !whole.rank;
        return item;
    }
    if (whole.form == FORM_NOTHING)
        return whole;
    return guess_with_part(
        guess_form(text_equal(iterable->name, "shape") ? FORM_NUMBER : FORM_UNKNOWN), whole, -1,
        iterable);
}

Guess guess_part(const Node *whole, uint32_t place)
{
    if ((whole->kind == N_TUPLE || whole->kind == N_LIST) && place < whole->count)
        return guess_of(whole->kids[place]);
    if (whole->kind == N_CALL && callee_of(whole)->function)
        return guess_result(callee_of(whole)->function, (int)place);
    Guess guess = guess_of(whole);
    if (guess.form == FORM_PYTHON && text_equal(whole->name, "shape"))
        return guess_with_part(
            (Guess){.form = FORM_NUMBER, .few = place < MAX_AXES && guess.short_axes >> place & 1},
            guess, (int)place, whole);
    if (row_of(whole)->id == NP_MESHGRID) {
        Inference inference = likely_inference(whole);
        int rank = call_has_splat(whole) ? 0 : call_positional_count(whole);
        Guess grid =
            guess_refined(guess_array(rank, 0, 0), infer_grid(&inference, whole, place), whole);
        /* Several short axes make no short grid. */
        return guess_reshaped(grid, rank, 0);
    }
    if ((row_of(whole)->id == NP_NONZERO || row_of(whole)->id == NP_WHERE) &&
        guess.form == FORM_ARRAYS)
        return guess_array(1, 0, DT_INT64);
    if (guess.form == FORM_PYTHON && guess.detail)
        return guess_with_part(guess_form(FORM_UNKNOWN), guess, (int)place, whole);
    /* Only a handful can be unpacked, so these are rows, or the parts of a small vector. */
    if (guess.form == FORM_ARRAY && guess.rank < 2)
        return guess_form(guess.rank ? FORM_NUMBER : FORM_UNKNOWN);
    return guess_item(whole);
}

Guess guess_result(const Node *function, int place)
{
    Guess result = guess_form(FORM_NOTHING);

    vec_each(at, scope_inside(function)->returns)
        if ((*at)->count && (*at)->kids[0]) {
            const Node *value = (*at)->kids[0];
            /* A part is not remembered, so following calls could go round for ever. */
            if (place >= 0 && value->kind != N_TUPLE && guess_of(value).form != FORM_ARRAYS)
                return guess_form(FORM_UNKNOWN);
            result =
                guess_join(result, place < 0                ? guess_of(value)
                                   : value->kind == N_TUPLE ? guess_part(value, (uint32_t)place)
                                                            : guess_array(0, 0, 0));
        }
    return result;
}

/* One of the names in `for i, (a, b) in enumerate(zip(x, y))`. */
static Guess looped(const Node *target, const Node *pattern, const Node *iterable)
{
    if (pattern == target)
        return guess_item(iterable);
    while (iterable->kind == N_CALL && wraps_iterable(iterable))
        iterable = iterable->kids[1];
    uint32_t place = 0;
    while (!node_contains(pattern->kids[place], target))
        place++;
    const Node *part = pattern->kids[place];
    FunctionId id = row_of(iterable)->id;
    if ((id == PY_ENUMERATE || id == NP_NDENUMERATE) && iterable->count > 1)
        return place ? looped(target, part, iterable->kids[1]) : guess_form(FORM_NUMBER);
    if ((id == PY_ZIP || id == ITERTOOLS_PRODUCT) && !call_has_splat(iterable))
        return looped(target, part,
                      call_argument(iterable, (int)place, NULL)
                          ? call_argument(iterable, (int)place, NULL)
                          : iterable);
    return guess_form(id == NP_NDINDEX ? FORM_NUMBER : FORM_UNKNOWN);
}

static Guess assigned(const Node *target)
{
    const Node *pattern = target;

    while (pattern->parent->kind == N_TUPLE || pattern->parent->kind == N_LIST)
        pattern = pattern->parent;
    const Node *owner = pattern->parent;
    switch (owner->kind) {
    case N_PARAMETER:
        return parameter_guess(owner);
    case N_FOR:
    case N_CLAUSE:
        return looped(target, pattern, owner->kids[0]);
    case N_IMPORTED:
        return guess_imported(owner->scope->module, owner->name);
    case N_DECLARE:
        return guess_annotated(target);
    case N_ASSIGN:
    case N_WALRUS:
        if (pattern != target)
            return target->parent == pattern ? guess_part(owner->kids[0], node_index(target))
                                             : guess_form(FORM_UNKNOWN);
        return guess_of(owner->kids[0]).form <= FORM_UNKNOWN && (owner->flags & IS_ANNOTATED)
                   ? guess_annotated(target)
                   : guess_of(owner->kids[0]);
    case N_FUNCTION:
    case N_CLASS:
        return guess_form(FORM_FOREIGN);
    default:
        return guess_form(FORM_UNKNOWN);
    }
}

static Guess of_bindings(const Node *name)
{
    const Symbol *symbol = name->symbol;
    Guess result = guess_form(FORM_NOTHING);

    if (symbol->bindings.count > MAX_BINDINGS && !local_symbol(name))
        return guess_form(FORM_UNKNOWN);
    NodeList bindings = bindings_of(name);
    /* A guess needs no more, and a function may have thousands. */
    for (size_t i = 0; i < bindings.count && i < MOST_JOINED; i++)
        result = guess_join(result, guess_of(bindings.items[i]));
    return bindings.count ? result : guess_form(FORM_UNKNOWN);
}

static bool is_set_large(Guess number)
{
    Magnitude size = guess_magnitude(number);

    return size.is_known && !size.is_example && size.about > TABLE_LENGTH;
}

static Guess with_name(Guess guess, const char *name)
{
    /* `order = 500` is no handful, whatever it is called. */
    if (guess.form <= FORM_NUMBER && is_named_few(name) && !is_set_large(guess))
        return (Guess){.form = FORM_NUMBER,
                       .few = true,
                       .detail = guess.detail,
                       .is_example = guess.is_example};
    bool is_axis = guess.form == FORM_ARRAY && text_equal(name, "axis");
    if (guess.form == FORM_FOREIGN || guess.form == FORM_NUMBER ||
        !(is_axis || is_named_short(name)))
        return guess;
    if (guess.form == FORM_ARRAY)
        return guess_reshaped(guess, guess.rank, ALL_AXES);
    return guess.form == FORM_PYTHON && guess.few ? guess
                                                  : (Guess){.form = FORM_PYTHON, .few = true};
}

Guess guess_binding(const Node *target)
{
    const Node *owner = target->parent;

    if (!target->symbol)
        return guess_form(FORM_UNKNOWN);
    if (owner->kind != N_UPDATE)
        return with_name(guess_with_uses(assigned(target), target), target->name);
    Guess old = of_bindings(target);
    Guess result = old.form >= FORM_ARRAY ? old : guess_combine(old, guess_of(owner->kids[0]));
    result.few = false;
    result.detail = result.form == FORM_ARRAY ? result.detail : NULL;
    return result;
}

static Guess with_run(Guess guess, const Node *reference)
{
    if (guess.form == FORM_FOREIGN || guess.form == FORM_NUMBER ||
        (guess.form == FORM_SCALAR && !guess.presumed))
        return guess;
    Guess seen = guess_seen(reference);
    if (seen.form == FORM_UNKNOWN || (seen.form == FORM_NUMBER && guess.form == FORM_SCALAR) ||
        (seen.form == FORM_PYTHON && guess.form > FORM_ARRAY))
        return guess;
    seen.observed = guess.form != seen.form || guess.observed;
    seen.home = guess.home;
    seen.detail = seen.form == guess.form ? guess.detail : NULL;
    seen.is_example = guess.is_example;
    if (guess.form == FORM_ARRAY && seen.form == FORM_ARRAY && !is_data(guess))
        seen.short_axes = ALL_AXES;
    return seen;
}

static Guess constant(const Node *reference, const char *dotted)
{
    return constant_named(dotted)
               ? guess_refined(guess_form(FORM_NUMBER), interpreted(reference), reference)
               : guess_form(FORM_UNKNOWN);
}

static Guess star_imported(const Node *name)
{
    Module *module = name->scope->module;
    Guess result = guess_form(FORM_UNKNOWN);

    vec_each(source, module->scope->star_imports)
        if (result.form == FORM_UNKNOWN)
            result =
                guess_imported(module, text_format(module->arena, "%s.%s", *source, name->name));
    if (result.form != FORM_UNKNOWN || !module->scope->star_imports.count)
        return result;
    const double *real = constant_named(text_format(module->arena, "numpy.%s", name->name));
    return real ? guess_refined(guess_form(FORM_NUMBER), interpreted(name), name) : result;
}

Guess guess_name(const Node *name)
{
    if (!name->symbol)
        return star_imported(name);
    return with_run(guess_with_tests(of_bindings(name), name), name);
}

static const Node *class_around(const Node *node)
{
    while (node && node->kind != N_CLASS)
        node = node->parent;
    return node;
}

/* `state.u`, where a class of the file declares `u: np.ndarray`. */
static Guess declared_field(const Node *attribute)
{
    Guess result = guess_form(FORM_NOTHING);

    each_child(class, tree_of(attribute)->root->kids[0], 0) {
        const Symbol *field =
            class->kind == N_CLASS ? map_get(&scope_inside(class)->symbols, attribute->name) : NULL;
        if (field && field->mentions.count && field->mentions.items[0]->parent->kind == N_DECLARE)
            result = guess_join(result, guess_annotated(field->mentions.items[0]));
    }
    return result.form == FORM_ARRAY ? result : guess_form(FORM_UNKNOWN);
}

/* What the file stores under this name: in the same class, if that stores anything. */
static Guess stored(const Node *attribute)
{
    const Node *class =
        text_equal(attribute->kids[0]->name, "self") ? class_around(attribute) : NULL;
    NodeList same = attributes_named(attribute->scope->module, attribute->name);
    Guess own = guess_form(FORM_NOTHING), any = own;
    bool has_own = false, has_any = false, changes = false;

    vec_each(at, same) {
        const Node *store = *at;
        changes |= (store->flags & IS_STORE) && store->parent->kind == N_UPDATE;
        if (!(store->flags & IS_STORE) || store->parent->kind == N_UPDATE)
            continue;
        /* `self.x = 2 * self.x` does not say that it is a number. */
        if (store->parent->kind == N_ASSIGN && mentions_reference(store->parent->kids[0], store) &&
            !holds_array(store))
            continue;
        if (node_contains(class, store)) {
            own = guess_join(own, guess_of(store));
            has_own = true;
        } else if (!has_own) {
            any = guess_join(any, guess_of(store));
            has_any = true;
        }
    }
    const Symbol *field = class ? map_get(&scope_inside(class)->symbols, attribute->name) : NULL;
    if (field && field->mentions.count && own.form <= FORM_UNKNOWN) {
        const Node *first = field->mentions.items[0];
        return first->parent->kind == N_FUNCTION ? guess_form(FORM_UNKNOWN) : assigned(first);
    }
    Guess result = has_own ? own : has_any ? any : declared_field(attribute);
    result.is_example |= changes && result.form == FORM_NUMBER;
    return has_own || has_any || result.form != FORM_UNKNOWN ? result : guess_default(attribute);
}

/* It stands for all the reads of its class, so that the stores are gone through once. */
static const Node *first_read_like(const Node *attribute)
{
    NodeList same = attributes_named(attribute->scope->module, attribute->name);
    const Node *class = class_around(attribute);

    vec_each(other, same)
        if (!((*other)->flags & IS_STORE) &&
            (class ? node_contains(class, *other) : !class_around(*other)) &&
            node_equal(tree_of(attribute), *other, attribute))
            return *other;
    return attribute;
}

static Guess member(Guess base, const Node *attribute)
{
    unsigned traits = member_traits(attribute->name);
    Value value = base.form == FORM_ARRAY ? interpreted(attribute) : value_unknown();

    if (traits & MEMBER_COUNTS)
        return guess_refined((Guess){.form = FORM_NUMBER,
                                     .few = text_equal(attribute->name, "ndim") ||
                                            (base.form == FORM_ARRAY && !is_data(base))},
                             value, attribute);
    if (traits & MEMBER_LENGTHS)
        return guess_refined((Guess){.form = FORM_PYTHON,
                                     .few = true,
                                     .short_axes = base.form == FORM_ARRAY ? base.short_axes : 0},
                             value, attribute);
    if (traits & MEMBER_PART) {
        base.dtype &= ~(Dtypes)DT_COMPLEX;
        base.detail = NULL;
        return base;
    }
    if (base.form != FORM_ARRAY || !(traits & MEMBER_VIEWS))
        return guess_form(base.form == FORM_NOTHING ? FORM_NOTHING : FORM_UNKNOWN);
    return traits & MEMBER_TRANSPOSES ? guess_refined(guess_any_shape(base), value, attribute)
                                      : guess_reshaped(base, 1, !is_data(base));
}

Guess guess_attribute(const Node *attribute)
{
    const Node *owner = attribute->kids[0];
    const char *name = attribute->name;

    if ((attribute->flags & IS_STORE) && attribute->parent->kind != N_UPDATE)
        return assigned(attribute);
    if (!text_equal(owner->name, "self") &&
        (member_traits(name) & (MEMBER_DESCRIBES | MEMBER_VIEWS)) &&
        (!(member_traits(name) & MEMBER_TRANSPOSES) || guess_of(owner).form != FORM_UNKNOWN))
        return member(guess_of(owner), attribute);
    const char *dotted = qualified_name(attribute);
    if (text_starts_with(dotted, "numpy.") || text_starts_with(dotted, "math."))
        return constant(attribute, dotted);
    if (owner->kind != N_NAME && guess_of(owner).form == FORM_FOREIGN)
        return guess_form(FORM_UNKNOWN);
    const Node *first = first_read_like(attribute);
    if (first != attribute)
        return with_run(guess_of(first), attribute);
    Guess guess = dotted ? guess_imported(attribute->scope->module, dotted) : stored(attribute);
    /* Whichever pass stored it, the host has long had it. */
    guess.origin = NULL;
    guess.form = guess.form == FORM_SCALAR ? FORM_UNKNOWN : guess.form;
    return with_run(with_name(guess_with_uses(guess, attribute), name), attribute);
}

const Node *sole_value(const Node *name)
{
    NodeList bindings = name->symbol ? bindings_of(name) : (NodeList){0};

    return bindings.count == 1 && assignment_target(bindings.items[0]->parent)
               ? bindings.items[0]->parent->kids[0]
               : NULL;
}
