#include "verify/changes/variables.h"

#include "verify/changes/canonical.h"

bool is_variable(const Node *node)
{
    if (node->kind == N_SUBSCRIPT) {
        const Node *key = node->kids[1];
        return !(node->flags & IS_TUPLE_INDEX) && key->kind == N_STRING && is_literal(key) &&
               !is_bytes(key) && is_variable(node->kids[0]);
    }
    return node->kind == N_ATTRIBUTE ? is_variable(node->kids[0]) : node->kind == N_NAME;
}

const char *variable_text(const Node *node)
{
    if (!is_variable(node))
        return text_of(node);
    if (node->kind == N_NAME)
        return last_name(node);
    const char *owner = variable_text(node->kids[0]), *word = variable_word(node);
    if (node->kind == N_ATTRIBUTE)
        return text_format(arena_of(node), "%s.%s", owner, word);
    for (const char *at = word; *at; at++)
        if ((unsigned char)*at < ' ' || strchr("'\\{}", *at))
            return text_format(arena_of(node), "%s[%s]", owner, text_of(node->kids[1]));
    return text_format(arena_of(node), "%s['%s']", owner, word);
}

const char *variable_word(const Node *node)
{
    if (node->kind == N_SUBSCRIPT && node->kids[1]->kind == N_STRING)
        return canonical_string(node->kids[1]);
    return last_name(node);
}

static bool is_number(const Node *node)
{
    return node->kind == N_INT || node->kind == N_FLOAT;
}

static void add_reads(NodeList *reads, const Node *node, const Node *root, bool nested)
{
    Arena *arena = arena_of(node);

    if (node->kind == N_CALL) {
        if (node->kids[0]->kind == N_ATTRIBUTE)
            add_reads(reads, node->kids[0]->kids[0], root, nested);
        each_child(argument, node, 1)
            add_reads(reads, argument, root, nested);
    } else if (node->kind == N_ATTRIBUTE && text_among(node->name, "T real imag flat")) {
        add_reads(reads, node->kids[0], root, nested);
    } else if (is_variable(node) || is_number(node)) {
        /* A loop counts as reading its index, which may differ after it. */
        if (is_loaded(node) || (root->kind == N_FOR && node == root->kids[TARGET]))
            vec_push(arena, reads, (Node *)node);
    } else if (node == root || !node_is_statement(node) || (nested && !is_definition(node))) {
        each_child(child, node, 0)
            add_reads(reads, child, root, nested);
    }
}

NodeList reads_in(const Node *root, bool nested)
{
    NodeList reads = {0};

    add_reads(&reads, root, root, nested);
    return reads;
}

StringList words_read(const Node *root)
{
    Arena *arena = arena_of(root);
    NodeList reads = reads_in(root, false);
    StringList words = {0};

    vec_each(read, reads)
        vec_push(arena, &words,
                 is_number(*read) ? text_format(arena, "#%a", number_value(*read))
                                  : variable_word(*read));
    return words;
}

/* It is worked out from `source`. */
static Binding binding_of(const Statement *statement, const Node *target, const char *word,
                          const Node *source)
{
    Binding binding = {.statement = statement, .target = target, .word = word};

    set_borrow_all(arena_of(target), &binding.read, words_read(source));
    return binding;
}

static void add_stores(Arena *arena, BindingList *bindings, const Statement *statement)
{
    const Node *value = statement_value(statement->node);
    NodeList stores = statement_stores(statement->node);

    for (uint32_t i = 0; value && i < stores.count; i++) {
        Node *target = stores.items[i];
        const Node *own =
            value->kind == N_TUPLE && value->count == stores.count ? value->kids[i] : value;
        target = is_variable(target) ? target : whole_target(target);
        Binding binding = binding_of(statement, target, variable_word(target), own);
        binding.value = own;
        vec_push(arena, bindings, binding);
    }
}

static void add_imports(Arena *arena, BindingList *bindings, const Statement *statement)
{
    each_child(item, statement->node, 0) {
        const char *dot = strrchr(item->name, '.');
        Binding binding =
            binding_of(statement, item, item->count ? last_name(item->kids[0]) : "*", item);
        set_borrow(arena, &binding.read, dot ? dot + 1 : item->name);
        vec_push(arena, bindings, binding);
    }
}

static void add_defaults(Arena *arena, BindingList *bindings, const Statement *function)
{
    each_child(parameter, function->node->kids[HEAD], 0)
        if (parameter->kids[1] && !is_literal(parameter->kids[1]))
            vec_push(
                arena, bindings,
                binding_of(function, parameter, last_name(parameter->kids[0]), parameter->kids[1]));
}

BindingList bindings_in(Arena *arena, StatementList statements)
{
    BindingList bindings = {0};

    vec_each(statement, statements) {
        if ((*statement)->node->kind == N_IMPORT)
            add_imports(arena, &bindings, *statement);
        else if ((*statement)->node->kind == N_FUNCTION)
            add_defaults(arena, &bindings, *statement);
        else
            add_stores(arena, &bindings, *statement);
    }
    return bindings;
}

StatementList only_in(Arena *arena, StatementList statements, StatementList others)
{
    StringSet spare = {0}, taken = {0};
    StatementList found = {0};

    vec_each(other, others)
        set_borrow(arena, &spare, (*other)->form);
    vec_each(statement, statements) {
        const char *form = (*statement)->form;
        set_borrow(arena, &taken, form);
        if (set_count(&taken, form) > set_count(&spare, form))
            vec_push(arena, &found, *statement);
    }
    return found;
}
