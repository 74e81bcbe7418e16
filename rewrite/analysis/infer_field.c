/* The values of the fields of closed classes.
 *
 * Each field's value is first guessed from `__init__`, and then widened until it covers every store
 * that is worked out on that assumption. Its atoms are those of `__init__`, which runs once for
 * each object, so they are told apart by the object's identity wherever else they appear. */
#include "rewrite/analysis/infer.h"

/* A guess goes one step further along `self.b = f(self.a)` in each round. */
enum { MAX_GUESSES = 8, MAX_ROUNDS = 10 };

typedef struct {
    const Node *class;
    const char *name;
    Value value;
} Field;

typedef struct Fields {
    Vec(Field) all;
} Fields;

static Field *field_named(const Node *class, const char *name)
{
    vec_each(field, class->scope->module->fields->all)
        if (field->class == class && text_equal(field->name, name))
            return field;
    return NULL;
}

static Atom identity_in_constructor(const Node *class)
{
    return atom_of((uintptr_t) class, 3);
}

Value infer_instance(const Node *class, const Node *method)
{
    Value value = value_of_kind(K_OTHER);

    value.class = class;
    if (method && method == method_named(class, "__init__"))
        value.memory = identity_in_constructor(class);
    return value;
}

static Atom flip_atom(void *key, Atom atom)
{
    return atom ^ (*(Atom *)key & ~(Atom)1);
}

/* It is its own inverse. */
static Value as_field_of(Arena *arena, Value value, Value object)
{
    if (!object.class || !object.memory)
        return value_rename(arena, value, 0);
    if (object.memory == identity_in_constructor(object.class))
        return value;
    return value_with_atoms(arena, value, flip_atom, &object.memory);
}

/* One that the class's body gives, and that no instance overrides. */
static Value class_constant(const Node *class, const Node *attribute)
{
    const Symbol *member = map_get(&scope_inside(class)->symbols, attribute->name);

    if (!member || member->bindings.count != 1 || !is_closed_class(class) ||
        is_ever_stored(attribute))
        return value_unknown();
    ValueAnalysis *body = general_values(scope_inside(class));
    Value value = body->solved ? inferred_value(body, member->bindings.items[0]) : value_unknown();
    return surely(value, K_SCALAR) ? value_rename(arena_of(class), value, 0) : value_unknown();
}

Value infer_field(const Inference *self, Value object, const Node *attribute)
{
    const Field *field = field_named(object.class, attribute->name);

    if (!field)
        return class_constant(object.class, attribute);
    if (!field->value.kinds)
        return value_unknown();
    return value_when_read(attribute, NULL, as_field_of(self->arena, field->value, object));
}

static bool is_member(const Node *class, const char *name)
{
    return map_get(&scope_inside(class)->symbols, name);
}

bool is_plain_field(const Node *attribute)
{
    const Node *class = value_of(attribute->kids[0]).class;

    return class && is_closed_class(class) && !is_member(class, attribute->name);
}

static bool is_initial(const Node *store, const Node *class)
{
    const Node *constructor = method_named(class, "__init__");

    return frame_of(store)->node == constructor && store->parent->kind != N_UPDATE &&
           store->kids[0]->symbol == constructor->kids[HEAD]->kids[0]->kids[0]->symbol &&
           class_of(store->kids[0]);
}

/* Joins what the store may put in the field to `into`. */
static Value with_store(Value into, const Node *class, const Node *store)
{
    Inference inference = {arena_of(store), general_values(frame_of(store)), NULL};
    Value object = infer(&inference, store->kids[0]);

    if ((object.class && object.class != class) || !(object.kinds & (K_OTHER | K_UNKNOWN)))
        return into;
    Value value = value_when_stored(infer_target(&inference, store));
    if (is_initial(store, class) && !node_loop(store) && store->scope == frame_of(store) &&
        value.kinds)
        value = value_rename(inference.arena, value, atom_of((uintptr_t)store, 0));
    return value_join(inference.arena, into, as_field_of(inference.arena, value, object));
}

/* From the stores of `__init__`, or else from the first. */
static Value guessed_value(const Field *field)
{
    NodeList same = attributes_named(field->class->scope->module, field->name);
    const Node *first = NULL;
    Value value = {0};

    vec_each(store, same) {
        if (!((*store)->flags & IS_STORE))
            continue;
        first = first ? first : *store;
        if (is_initial(*store, field->class))
            return with_store(value, field->class, *store);
    }
    return first ? value_rename(arena_of(first), with_store(value, field->class, first), 0) : value;
}

static Value widened_value(const Field *field)
{
    NodeList same = attributes_named(field->class->scope->module, field->name);
    Value value = field->value.kinds ? field->value : value_unknown();

    vec_each(store, same)
        if ((*store)->flags & IS_STORE)
            value = with_store(value, field->class, *store);
    return value;
}

static void forget_analyses(Module *module)
{
    vec_each(frame, module->frames) {
        (*frame)->analysis = NULL;
        (*frame)->contexts = NULL;
    }
    module->bounds = (Map){0};
}

/* Returns whether any value changed. */
static bool run_round(Module *module, Value (*next_value)(const Field *))
{
    Fields *self = module->fields;
    Value *values = arena_array(module->arena, Value, self->all.count);
    bool changed = false;

    for (size_t i = 0; i < self->all.count; i++)
        values[i] = next_value(&self->all.items[i]);
    for (size_t i = 0; i < self->all.count; i++) {
        changed |= !value_identical(values[i], self->all.items[i].value);
        self->all.items[i].value = values[i];
    }
    if (changed)
        forget_analyses(module);
    return changed;
}

static void add_fields(Module *module, const Node *class)
{
    vec_each(store, module->attribute_stores)
        if (class_of((*store)->kids[0]) == class && !is_member(class, (*store)->name) &&
            !field_named(class, (*store)->name))
            vec_push(module->arena, &module->fields->all, (Field){class, (*store)->name, {0}});
}

void solve_fields(Module *module)
{
    module->fields = arena_one(module->arena, Fields);
    vec_each(frame, module->frames)
        if ((*frame)->node->kind == N_CLASS && is_closed_class((*frame)->node))
            add_fields(module, (*frame)->node);
    for (int round = 0; round < MAX_GUESSES && run_round(module, guessed_value);)
        round++;
    for (int round = 0; round < MAX_ROUNDS; round++)
        if (!run_round(module, widened_value))
            return;
    module->fields->all.count = 0;
}
