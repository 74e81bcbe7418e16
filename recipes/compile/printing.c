/* Calls of print(). The kernel notes the values, and the text is made when it has finished, so that
 * nothing is printed twice if it stops. */
#include "recipes/compile/kernel.h"

static bool is_text(const Node *node)
{
    if (node->kind == N_BINARY &&
        (node->op == OP_ADD || node->op == OP_MODULO || node->op == OP_MULTIPLY))
        return is_text(node->kids[0]) || (node->op == OP_ADD && is_text(node->kids[1]));
    if (node->kind == N_CALL && row_of(node)->id == TEXT_FORMAT)
        return is_text(node->kids[0]->kids[0]);
    return node->kind == N_STRING ||
           (function_row_of(node)->traits & FN_FORMATS && api_of(node)->id);
}

/* The text is made at the top level of the kernel's file. */
static void require_in_sight(Kernel *self, const Node *called)
{
    while (called->kind == N_ATTRIBUTE)
        called = called->kids[0];
    if (!text_equal(qualified_name(called),
                    qualified_name_in(self->first->scope->module->scope, called->name)))
        reject(self, called, "prints by `%s`, which means something else beside the loop",
               called->name);
}

/* The largest parts that are computed, and not made into text. */
static void find_operands(Kernel *self, const Node *node, NodeList *operands)
{
    bool is_rounded = row_of(node)->id == PY_ROUND || row_of(node)->id == NP_ROUND;

    if (node->kind >= N_INT && node->kind <= N_NONE && node->kind != N_STRING)
        return;
    if (node->kind == N_CALL && !callee_of(node)->receiver && (is_text(node) || is_rounded))
        require_in_sight(self, node->kids[0]);
    if (is_text(node) || node->kind == N_KEYWORD || node->kind == N_TUPLE ||
        (is_rounded && !callee_of(node)->receiver)) {
        if (node->kind == N_CALL && callee_of(node)->receiver)
            find_operands(self, callee_of(node)->receiver, operands);
        each_child(part, node, node->kind == N_CALL)
            find_operands(self, part, operands);
        return;
    }
    Type type = deduce_expression(self, node);
    const char *after = tree_of(node)->text.data + node->outer.end;
    bool shows_text = node->parent->kind == N_STRING && after[strspn(after, " ")] == '=';
    if (type.form == T_ARRAY && !type.is_turned)
        wrap_node(self, node, "({}).copy()");
    else if (type.form != T_NUMBER && type.form != T_TEXT)
        reject_operand(self, node, node);
    if (shows_text && node->kind != N_NAME)
        reject(self, node, "prints the text of `%s`", brief_text(node));
    vec_push(self->arena, operands, (Node *)node);
}

static Place *use_log(Kernel *self, const Node *statement, const char *name, Type item)
{
    Place *log = place_at(self, AT_LOG, name, name, statement);

    read_place(self, NULL, log);
    list_of(log->entry)->is_appended = true;
    put_in_list(self, list_of(log->entry), item, NULL);
    return log;
}

void deduce_printing(Kernel *self, const Node *statement)
{
    const Node *call = statement->kids[0];
    Printing printing = {.statement = statement, self->current->notes};
    size_t place = 0;

    if (!call_keywords_among(call, "sep end flush")) {
        reject_call(self, call);
        return;
    }
    each_child(argument, call, 1)
        find_operands(self, argument, &printing.operands);
    while (place < self->printings.count &&
           (self->printings.items[place].statement != statement ||
            self->printings.items[place].notes != self->current->notes))
        place++;
    /* A tuple of nothing would be of no type. */
    Type *parts = arena_array(self->arena, Type, printing.operands.count + 1);
    parts[0] = number_type(DT_WEAK_INT, 0);
    for (size_t i = 0; i < printing.operands.count; i++) {
        parts[i + 1] = type_at(self, printing.operands.items[i]);
        parts[i + 1].is_strided = false;
    }
    printing.order = use_log(self, statement, "printed", number_type(DT_WEAK_INT, SMALL_SIZE));
    printing.values = use_log(self, statement, text_format(self->arena, "printed_%zu", place + 1),
                              tuple_type(self->arena, parts, printing.operands.count + 1));
    if (place == self->printings.count)
        vec_push(self->arena, &self->printings, printing);
    self->printings.items[place] = printing;
    self->effects++;
}
