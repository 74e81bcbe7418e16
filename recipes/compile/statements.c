/* Follows the statements of one function, and each loop to a fixed point. */
#include "recipes/compile/kernel.h"
#include "rewrite/analysis/guard_text.h"
#include "rewrite/library/members.h"

enum { MAX_PASSES = 24 };

static const State DEAD = {.is_dead = true};

static void unpack(Kernel *self, const Node *target, Type value, const Node *source)
{
    bool is_display = source && source->kind == N_TUPLE && source->count == target->count;

    if (value.form == T_LIST)
        note_list_read(self, value);
    for (uint32_t i = 0; i < target->count; i++) {
        Type part = {.form = T_NOTHING};
        if (value.form == T_TUPLE && value.count == target->count) {
            part = value.parts[i];
        } else if (value.form == T_LIST) {
            part = list_of(value)->item;
        } else if (value.form == T_ARRAY && !value.is_matrix) {
            part = value.rank > 1 ? value : array_type(value.dtypes, 0);
            part.rank = value.rank - 1;
        } else if (value.form != T_NOTHING) {
            reject(self, target, "unpacks %s", type_phrase(self->arena, value));
        }
        if (is_static_type(part))
            reject(self, target, "unpacks %s", type_phrase(self->arena, part));
        deduce_store(self, target->kids[i], part, is_display ? source->kids[i] : NULL);
    }
}

void deduce_store(Kernel *self, const Node *target, Type value, const Node *source)
{
    if (target->parent->kind != N_UPDATE)
        *note_of(self, target) = (Note){.type = value, .is_reached = true};
    if (target->kind == N_NAME)
        write_variable(self, target, variable_for(self, target->symbol, place_named(self, target)),
                       value);
    else if (target->kind == N_TUPLE || target->kind == N_LIST)
        unpack(self, target, value, source);
    else if (target->kind == N_SUBSCRIPT || target->kind == N_ATTRIBUTE)
        deduce_part_store(self, target, value, source);
    else
        reject(self, target, "assigns to `%s`", brief_text(target));
}

static void deduce_assignment(Kernel *self, const Node *statement)
{
    const Node *source = statement->kids[0];
    Type value = deduce_expression(self, source);

    if (value.form == T_ITERATOR && !calls(source, PY_RANGE))
        reject_operand(self, source, source);
    if (is_static_type(value) && !can_drop(self->current, source))
        reject_operand(self, source, source);
    each_child(target, statement, 1) {
        if (is_static_type(value) && target->kind != N_NAME)
            reject_operand(self, source, source);
        deduce_store(self, target, value, statement->count == 2 ? source : NULL);
    }
}

static bool has_pure_parts(const Kernel *self, const Node *target)
{
    each_child(part, target, 0)
        if (note_of(self, part)->is_reached && !note_of(self, part)->is_pure)
            return false;
    return true;
}

/* Numba neither checks the shapes of an update in place, nor allows for overlap. */
static void update_array(Kernel *self, const Node *statement, Type array, Type result)
{
    bool is_widened = (array.dtypes & DT_INTEGER) && !(result.dtypes & (DT_INTEGER | DT_BOOL));

    if (result.form == T_NOTHING)
        return;
    if (result.rank != array.rank || is_widened ||
        (result.dtypes != array.dtypes && (array.dtypes | result.dtypes) & ~DT_FLOAT))
        reject(self, statement, "updates %s with %s", type_phrase(self->arena, array),
               type_phrase(self->arena, result));
    note_write(self, array);
}

static void deduce_update(Kernel *self, const Node *statement)
{
    const Node *source = statement->kids[0], *target = statement->kids[1];
    Type old = deduce_expression(self, target);
    unsigned writes = self->writes;

    deduce_expression(self, source);
    bool is_disturbed = old.form == T_ARRAY && writes != self->writes;
    if (old.form == T_LIST && statement->op == OP_ADD) {
        deduce_extension(self, statement, target, source);
        return;
    }
    Type result = keep_matrix(self, statement,
                              deduce_operation(self, statement, statement->op, target, source));
    Note *note = note_of(self, statement), read = *note_of(self, target);
    note->type = result;
    note->is_pure = read.is_pure && note_of(self, source)->is_pure;
    if (old.form == T_ARRAY) {
        update_array(self, statement, old, result);
        if (target->kind == N_SUBSCRIPT)
            note_write(self, type_at(self, target->kids[0]));
    } else {
        deduce_store(self, target, result, statement);
        *note_of(self, target) = read;
    }
    bool is_spelled_out =
        old.form == T_ARRAY || result.form == T_ARRAY || note->form || note->wrap || read.wrap;
    if (old.form == T_LIST || old.is_boxed || (is_spelled_out && !has_pure_parts(self, target)) ||
        is_disturbed)
        reject(self, statement, "updates `%s` in a way that would have to read it twice",
               brief_text(target));
}

static void deduce_if(Kernel *self, const Node *statement)
{
    Instance *instance = self->current;
    Truth truth = deduce_test(self, statement->kids[HEAD]);
    State before = copy_state(self, instance->state);

    if (truth != NO)
        deduce_block(self, statement->kids[BODY]);
    State taken = truth == NO ? DEAD : instance->state;
    instance->state = truth == YES ? DEAD : before;
    if (truth != YES && statement->kids[ELSE])
        deduce_block(self, statement->kids[ELSE]);
    join_states(self, &instance->state, taken, false);
}

Type deduce_items(Kernel *self, const Node *iterable)
{
    Type type = deduce_expression(self, iterable);

    if (is_dict(self, iterable))
        type = as_keys(self, iterable);
    if (iterable->kind == N_LIST || iterable->kind == N_TUPLE)
        return as_uniform_tuple(self, iterable);
    switch (type.form) {
    case T_ITERATOR:
        return type.parts[0];
    case T_TEXT:
        return (Type){.form = T_TEXT};
    case T_LIST:
        note_list_read(self, type);
        return list_of(type)->item;
    case T_TUPLE:
        return as_uniform_tuple(self, iterable);
    case T_ARRAY:
        if (type.is_matrix)
            return reject_operand(self, iterable, iterable);
        type.rank--;
        return type.rank ? type : array_type(type.dtypes, 0);
    default:
        return reject_operand(self, iterable, iterable);
    }
}

static Notes *notes_of_first_pass(Kernel *self, const Node *loop)
{
    Notes *outer = self->current->notes;

    vec_each(known, outer->first_passes)
        if ((*known)->loop == loop)
            return *known;
    vec_each(peeling, self->peelings)
        if (peeling->loop == loop && peeling->outer == outer->loop) {
            Notes *notes = new_notes(self, self->current);
            notes->loop = loop;
            vec_push(self->arena, &outer->first_passes, notes);
            return notes;
        }
    return NULL;
}

/* The kernel stops if there is none, or if it ends the loop. */
static void deduce_first_pass(Kernel *self, const Node *loop, Type item)
{
    Instance *instance = self->current;
    Notes *outer = instance->notes;
    Exits exits = {DEAD, DEAD, instance->exits};

    instance->notes = note_of(self, loop)->first_pass;
    instance->exits = &exits;
    clear_notes(instance);
    if (loop->kind == N_FOR)
        deduce_store(self, loop->kids[TARGET], item, NULL);
    else
        deduce_test(self, loop->kids[HEAD]);
    deduce_block(self, loop->kids[BODY]);
    join_states(self, &instance->state, exits.continued, false);
    instance->notes = outer;
    instance->exits = exits.outer;
    if (instance->state.is_dead)
        reject(self, loop, "starts a loop that ends in its first pass");
}

static void deduce_loop(Kernel *self, const Node *loop)
{
    Instance *instance = self->current;
    Type item =
        loop->kind == N_FOR ? deduce_items(self, loop->kids[HEAD]) : (Type){.form = T_NOTHING};

    if ((note_of(self, loop)->first_pass = notes_of_first_pass(self, loop)))
        deduce_first_pass(self, loop, item);
    Exits exits = {DEAD, DEAD, instance->exits};
    State head = copy_state(self, instance->state), done = DEAD;
    int passes = 0;

    instance->exits = &exits;
    do {
        instance->state = copy_state(self, head);
        Truth truth = loop->kind == N_FOR ? MAYBE : deduce_test(self, loop->kids[HEAD]);
        done = truth == YES ? DEAD : copy_state(self, instance->state);
        if (loop->kind == N_FOR)
            deduce_store(self, loop->kids[TARGET], item, NULL);
        deduce_block(self, loop->kids[BODY]);
        join_states(self, &instance->state, exits.continued, false);
        note_retyping(self, loop, head);
    } while (join_states(self, &head, instance->state, true) && ++passes < MAX_PASSES);
    if (passes == MAX_PASSES)
        reject(self, loop, "starts a loop whose types never settle");
    instance->exits = exits.outer;
    instance->state = done;
    if (loop->kids[ELSE] && !done.is_dead)
        deduce_block(self, loop->kids[ELSE]);
    join_states(self, &instance->state, exits.broken, false);
}

static void deduce_jump(Kernel *self, const Node *statement)
{
    Instance *instance = self->current;

    if (!instance->exits)
        reject(self, statement, "leaves a loop further out");
    else
        join_states(self,
                    statement->kind == N_BREAK ? &instance->exits->broken
                                               : &instance->exits->continued,
                    instance->state, false);
    instance->state = DEAD;
}

static void deduce_return(Kernel *self, const Node *statement)
{
    Instance *instance = self->current;
    const Node *value = statement->count ? statement->kids[0] : NULL;
    Type type = value ? deduce_expression(self, value) : (Type){.form = T_NONE};

    instance->result = join_types(&self->lattice, instance->result, type);
    if (instance->result.form == T_MIXED)
        reject(self, statement, "returns %s, where another line returns something else",
               type_phrase(self->arena, type));
    if (!instance->function)
        deduce_results(self, statement);
    instance->state = DEAD;
}

/* Any error stops the kernel, so it has no use for handlers. Behind a guard, the original is
 * plainer than what stands in for it. */
const Node *essence_of(const Node *statement)
{
    if (statement->kind == N_TRY && !statement->kids[HEAD] && !statement->kids[ELSE])
        return statement->kids[BODY];
    if (statement->kind == N_WITH) {
        each_child(item, statement->kids[HEAD], 0) {
            if (!calls(item->kids[0], NP_ERRSTATE) || (item->count > 1 && item->kids[1]))
                return NULL;
            each_child(setting, item->kids[0], 1)
                if (setting->kind != N_KEYWORD || !strstr(text_of(setting->kids[0]), "ignore"))
                    return NULL;
        }
        return statement->kids[BODY];
    }
    return statement->kind == N_IF && is_guard(statement) ? statement->kids[ELSE] : NULL;
}

/* Such imports cannot fail, and have run before anything in the function uses their names. */
static bool opens_with_plain_imports(const Node *statement)
{
    if (statement->parent->parent->kind != N_FUNCTION)
        return false;
    for (const Node *at = statement; (at = node_sibling(at, -1));)
        if (at->kind != N_IMPORT && (at->kind != N_EXPRESSION || at->kids[0]->kind != N_STRING))
            return false;
    each_child(imported, statement, 0)
        if (!imported->count || imported->kids[0]->symbol->scope != statement->scope ||
            !is_library_name(qualified_name(imported->kids[0])) ||
            !(text_among(imported->name, "numpy numpy.random numpy.linalg math random") ||
              (text_within(imported->name, "numpy math") &&
               (api_function(imported->name)->id || constant_named(imported->name)))))
            return false;
    return true;
}

static void deduce_statement(Kernel *self, const Node *statement)
{
    *note_of(self, statement) = (Note){.is_reached = true};
    if (statement->flags & (IS_MISREAD | IS_LAZY)) {
        reject(self, statement, "is a statement that cannot be compiled");
        return;
    }
    if (essence_of(statement)) {
        deduce_block(self, essence_of(statement));
        return;
    }
    switch (statement->kind) {
    case N_EXPRESSION:
        if (function_row_of(statement->kids[0])->id == PY_PRINT)
            deduce_printing(self, statement);
        else if (statement->kids[0]->kind != N_STRING || statement->kids[0]->count)
            deduce_expression(self, statement->kids[0]);
        break;
    case N_ASSIGN:
        deduce_assignment(self, statement);
        break;
    case N_UPDATE:
        deduce_update(self, statement);
        break;
    case N_IF:
        deduce_if(self, statement);
        break;
    case N_FOR:
    case N_WHILE:
        deduce_loop(self, statement);
        break;
    case N_BREAK:
    case N_CONTINUE:
        deduce_jump(self, statement);
        break;
    case N_RETURN:
        deduce_return(self, statement);
        break;
    case N_ASSERT:
        deduce_test(self, statement->kids[0]);
        break;
    case N_RAISE:
        self->current->state = DEAD;
        break;
    case N_GLOBAL:
    case N_NONLOCAL:
        /* The original must keep its meaning behind the guard. */
        if (!self->current->function)
            reject(self, statement, "declares a variable within the loop");
        break;
    case N_IMPORT:
        if (!self->current->function || !opens_with_plain_imports(statement))
            reject(self, statement, "imports within the loop");
        break;
    case N_PASS:
    case N_DECLARE:
        break;
    default:
        reject(self, statement, "is a statement that cannot be compiled");
    }
}

void deduce_statements(Kernel *self, const Node *first, const Node *last)
{
    for (const Node *at = first; at && !self->current->state.is_dead;
         at = at == last ? NULL : node_sibling(at, 1))
        deduce_statement(self, at);
}

static bool leads_to_error(const Node *block)
{
    const Node *last = block->kids[block->count - 1];

    if (!node_is(block->parent, N_IF) &&
        !(node_is_loop(block->parent) && block == block->parent->kids[ELSE]))
        return false;
    each_node(node, tree_of(block), block)
        if (node->kind == N_RETURN || node->kind == N_BREAK || node->kind == N_CONTINUE)
            return false;
    return last->kind == N_RAISE || (last->kind == N_EXPRESSION && last->kids[0]->kind == N_CALL &&
                                     text_among(qualified_name(last->kids[0]->kids[0]),
                                                "sys.exit builtins.exit builtins.quit"));
}

void deduce_block(Kernel *self, const Node *block)
{
    if (block->kind != N_BLOCK) {
        deduce_statement(self, block);
        return;
    }
    note_of(self, block)->is_reached = true;
    if ((note_of(self, block)->stops = leads_to_error(block)))
        self->current->state = DEAD;
    else
        deduce_statements(self, block->kids[0], NULL);
}
