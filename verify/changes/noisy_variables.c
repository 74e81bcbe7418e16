#include "verify/changes/noisy_variables.h"

#include "verify/changes/variables.h"

enum { MAX_VARIABLES = 64 };

typedef struct {
    Arena *arena;
    const Block *block;
    StringSet frozen;   /* words that must go without noise */
    StringSet touched;  /* those of the earlier blocks */
    Map new_names;      /* of renamed parameters, by their old ones */
    StringSet renamed;  /* their new names */
    StringSet divisors; /* words */
    StringSet labels;
    NoisyVariableList out;
} Chooser;

StatementList block_body(const Block *self, Side side)
{
    return statements_between(self->outermost[side], self->start[side], self->end[side]);
}

static bool is_constant(const Node *value)
{
    return is_literal(value) || is_filler_call(value) || value->kind == N_UNARY ||
           value->kind == N_NOT || value->kind == N_TUPLE;
}

static StringSet constant_starts(const Chooser *self)
{
    Arena *arena = self->arena;
    StringSet starts = {0};

    each_side(side) {
        BindingList bindings =
            bindings_in(arena, statements_within(arena, self->block->outermost[side]));
        vec_each(binding, bindings) {
            const Node *node = binding->statement->node;
            if (node->kind == N_ASSIGN && is_constant(node->kids[0]) &&
                (binding->target->parent == node || node->kids[0]->kind == N_TUPLE))
                set_borrow(arena, &starts, binding->word);
        }
    }
    return starts;
}

/* Variables that start as a constant, such as a sum, which one side is free to count on. */
static void freeze_known_starts(Chooser *self)
{
    Arena *arena = self->arena;
    StringSet starts = constant_starts(self);

    each_side(side) {
        StatementList changed =
            only_in(arena, statements_within(arena, block_body(self->block, side)),
                    statements_within(arena, block_body(self->block, !side)));
        StringSet read = {0};
        vec_each(statement, changed) {
            const Node *node = (*statement)->node, *value = statement_value(node);
            BindingList bindings = bindings_in(arena, (StatementList){statement, 1, 1});
            bool overwrites = value && bindings.count && node->kind != N_UPDATE;
            set_borrow_all(arena, &read, words_read(overwrites ? value : node));
            vec_each(binding, bindings)
                if (!set_has(&read, binding->word) && set_has(&starts, binding->word))
                    set_borrow(arena, &self->frozen, binding->word);
        }
    }
}

static void note_earlier_blocks(Chooser *self)
{
    each_side(side) {
        BindingList bindings = bindings_in(self->arena, self->block->earlier[side]);
        vec_each(statement, self->block->earlier[side])
            set_borrow_all(self->arena, &self->touched, words_read((*statement)->node));
        vec_each(binding, bindings)
            set_borrow(self->arena, &self->touched, binding->word);
    }
}

static void note_renamed_parameters(Chooser *self)
{
    const Statement *const *functions = self->block->functions;

    if (!functions[SIDE_OLD])
        return;
    StringList old = parameter_names(functions[SIDE_OLD]->node);
    StringList new = parameter_names(functions[SIDE_NEW]->node);
    for (size_t i = 0; i < old.count && i < new.count; i++) {
        if (!list_contains(new, old.items[i]) && !list_contains(old, new.items[i])) {
            map_put(self->arena, &self->new_names, old.items[i], (void *)new.items[i]);
            set_borrow(self->arena, &self->renamed, new.items[i]);
        }
    }
}

static bool takes_counts(const Node *node)
{
    const char *name = node->kind == N_CALL ? last_name(node->kids[0]) : "";

    return is_filler_call(node) || text_starts_with(name, "range") ||
           text_starts_with(name, "linspace") || text_starts_with(name, "reshape");
}

static void note_divisors(Chooser *self)
{
    Arena *arena = self->arena;
    StringSet below = {0}, counts = {0};

    each_side(side) {
        StatementList body = block_body(self->block, side);
        vec_each(statement, body)
            each_node(node, tree_of((*statement)->node), (*statement)->node)
                if (node->kind == N_BINARY && node->op == OP_DIVIDE)
                    set_borrow_all(arena, &below, words_read(node->kids[1]));
    }
    if (!below.list.count)
        return;
    vec_each(node, self->block->pair->sides[SIDE_OLD].module->tree->nodes) {
        if (takes_counts(*node))
            set_borrow_all(arena, &counts, words_read(*node));
        else if ((*node)->kind == N_SUBSCRIPT)
            each_child(index, *node, 1)
                set_borrow_all(arena, &counts, words_read(index));
    }
    vec_each(word, below.list)
        if (!set_has(&counts, *word))
            set_borrow(arena, &self->divisors, *word);
}

static void choose(Chooser *self, const char *label, const char *old, const char *word)
{
    const char *new = map_get(&self->new_names, old);

    if (self->out.count < MAX_VARIABLES && set_borrow(self->arena, &self->labels, label))
        vec_push(
            self->arena, &self->out,
            (NoisyVariable){label, word, {old, new ? new : old}, set_has(&self->divisors, word)});
}

static bool is_held_back(const Chooser *self, const char *word)
{
    return set_has(&self->frozen, word) || set_has(&self->touched, word);
}

/* The variables that the block reads, and the old scope's copies of them, as `self.dx = dx`.
 * `nodes` gets one for each text. */
static StringList candidates(const Chooser *self, Map *nodes)
{
    Arena *arena = self->arena;
    NodeList found = {0};
    StringSet words = {0}, texts = {0};

    each_side(side) {
        StatementList body = block_body(self->block, side);
        vec_each(statement, body) {
            NodeList reads = reads_in((*statement)->node, true);
            vec_each(read, reads) {
                if (is_variable(*read)) {
                    vec_push(arena, &found, *read);
                    set_borrow(arena, &words, variable_word(*read));
                }
            }
        }
    }
    BindingList bindings =
        bindings_in(arena, statements_within(arena, self->block->outermost[SIDE_OLD]));
    vec_each(binding, bindings)
        if (is_variable(binding->target) && set_has(&words, binding->word) &&
            binding->read.list.count == 1 && set_has(&binding->read, binding->word))
            vec_push(arena, &found, (Node *)binding->target);
    vec_each(node, found) {
        const char *text = variable_text(*node);
        set_borrow(arena, &texts, text);
        map_put(arena, nodes, text, *node);
    }
    return set_sorted(arena, &texts);
}

/* A named tuple can only be replaced as a whole. */
static void choose_owners(Chooser *self, StringList texts, const Map *nodes)
{
    Arena *arena = self->arena;
    StringSet owners = {0}, barred = {0};
    Map words = {0};

    vec_each(text, texts) {
        const Node *field = map_get(nodes, *text);
        if (field->kind != N_ATTRIBUTE)
            continue;
        const char *owner = variable_text(field->kids[0]), *word = variable_word(field->kids[0]);
        bool is_barred = is_held_back(self, last_name(field)) || set_has(&self->frozen, word);
        set_borrow(arena, is_barred ? &barred : &owners, owner);
        map_put(arena, &words, owner, (void *)word);
    }
    StringList sorted = set_sorted(arena, &owners);
    vec_each(owner, sorted)
        if (!set_has(&barred, *owner) && !set_has(&self->renamed, *owner) &&
            !map_get(&self->new_names, *owner) && !text_equal(*owner, "np"))
            choose(self, text_format(arena, "%s.", *owner), *owner, map_get(&words, *owner));
}

static bool is_local_of_block(const Block *block, const char *name)
{
    each_side(side) {
        Scope *scope = block->functions[side] ? scope_inside(block->functions[side]->node) : NULL;
        const Symbol *symbol = scope ? scope_lookup(scope, name) : NULL;
        if (symbol && symbol->scope == scope)
            return true;
    }
    return false;
}

static void choose_globals_of(Chooser *self, const Statement *function)
{
    StringSet names = {0};

    vec_each(statement, function->children) {
        NodeList reads = reads_in((*statement)->node, true);
        vec_each(read, reads)
            if ((*read)->kind == N_NAME && !((*read)->symbol && (*read)->symbol->scope->parent))
                set_borrow(self->arena, &names, last_name(*read));
    }
    StringList sorted = set_sorted(self->arena, &names);
    vec_each(name, sorted)
        if (!is_local_of_block(self->block, *name) && !set_has(&self->frozen, *name))
            choose(self, *name, *name, *name);
}

/* The globals of the functions that it calls, as in a script's `step()`. */
static void choose_called_globals(Chooser *self)
{
    StringSet called = {0};

    each_side(side) {
        StatementList body = block_body(self->block, side);
        vec_each(statement, body)
            each_node(node, tree_of((*statement)->node), (*statement)->node)
                if (node->kind == N_CALL && node->kids[0]->kind == N_NAME)
                    set_borrow(self->arena, &called, last_name(node->kids[0]));
    }
    StringList sorted = set_sorted(self->arena, &called);
    vec_each(name, sorted) {
        const Statement *function =
            outline_function(&self->block->pair->sides[SIDE_OLD].outline, *name);
        if (function)
            choose_globals_of(self, function);
    }
}

NoisyVariableList noisy_variables(Arena *arena, const Block *block, const Lineage *lineage)
{
    Chooser self = {.arena = arena, .block = block};
    StatementList onwards[2];
    Map nodes = {0};

    each_side(side)
        onwards[side] = statements_between(block->outermost[side], block->start[side],
                                           block->outermost[side].count);
    lineage_add_frozen(lineage, arena, block->scope, onwards, &self.frozen);
    freeze_known_starts(&self);
    note_earlier_blocks(&self);
    note_renamed_parameters(&self);
    note_divisors(&self);
    StringList texts = candidates(&self, &nodes);
    vec_each(text, texts) {
        const char *word = variable_word(map_get(&nodes, *text));
        if (!set_has(&self.renamed, *text) && !is_held_back(&self, word))
            choose(&self, *text, *text, word);
    }
    choose_owners(&self, texts, &nodes);
    if (!block->earlier[SIDE_OLD].count && !block->earlier[SIDE_NEW].count)
        choose_called_globals(&self);
    return self.out;
}
