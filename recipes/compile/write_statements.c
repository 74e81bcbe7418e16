/* The statements of a kernel and of the functions that it calls, with the author's comments. */
#include "recipes/compile/writer.h"
#include "rewrite/analysis/guard_text.h"
#include "rewrite/engine/proposal.h"

void write_line(Writer *self, const char *format, ...)
{
    const char *line;

    FORMAT_ARGUMENTS(self->arena, format, line);
    for (int level = 0; level < self->page->depth; level++)
        buffer_puts(&self->page->text, "\t");
    buffer_printf(&self->page->text, "%s\n", line);
}

void forget_names(Arena *arena, Instance *instance)
{
    instance->names.count = 0;
    instance->spare = NULL;
    vec_each(variable, instance->variables) {
        (*variable)->flag = (*variable)->shadow = NULL;
        (*variable)->first = (*variable)->first_shadow = (*variable)->first_rows = NULL;
        vec_push(arena, &instance->names, (*variable)->name);
    }
}

void write_unset(Writer *self, Variable *variable)
{
    write_line(self, "%s, %s = %s, False", variable->name, flag_name(self, variable),
               sample_of(self, variable->start));
    if (is_tracked(variable))
        write_line(self, "%s = %s", shadow_name(self, variable),
                   sample_kind(self, variable->start));
}

Variable *variable_of(const Writer *self, const Place *place)
{
    vec_each(variable, self->page->instance->variables)
        if ((*variable)->place == place)
            return *variable;
    return NULL;
}

void list_with_companions(Writer *self, Variable *variable, StringList *names)
{
    vec_push(self->arena, names, variable->name);
    if (has_flag(variable))
        vec_push(self->arena, names, flag_name(self, variable));
    if (is_tracked(variable))
        vec_push(self->arena, names, shadow_name(self, variable));
}

/* Those on lines of their own above the statement, and the one after its first line. */
static void write_comments(Writer *self, const Node *statement)
{
    const Tree *tree = tree_of(statement);
    uint32_t start = starts_line(statement) ? paragraph_start(statement) : statement->span.start;

    for (size_t i = tree_comment_from(tree, start);
         i < tree_comment_from(tree, line_end(tree, statement->span.start)); i++) {
        uint32_t at = tree->comments.items[i].start;
        char *text = text_copy(self->arena, tree_text(tree, (Span){at, line_end(tree, at)}));
        for (char *tab = text; (tab = strchr(tab, '\t'));)
            *tab = ' ';
        if (i >= self->page->next_comment && !strstr(text, "numlift:"))
            write_line(self, "%s", text);
        self->page->next_comment =
            i + 1 > self->page->next_comment ? i + 1 : self->page->next_comment;
    }
}

static void raise_flags(Writer *self, const Node *target)
{
    Variable *variable = note_here(self, target)->variable;

    if (target->kind == N_TUPLE || target->kind == N_LIST) {
        each_child(part, target, 0)
            raise_flags(self, part);
    } else if (variable && has_flag(variable)) {
        write_line(self, "%s = True", flag_text(self, variable));
    }
}

static void write_assignment(Writer *self, const Node *statement)
{
    const Node *source = statement->kids[0];
    Buffer targets = {.arena = self->arena};

    if (is_static_type(note_here(self, source)->type)) {
        each_child(target, statement, 1)
            if (has_flag(note_here(self, target)->variable))
                reject_operand(self->kernel, statement, source);
        return;
    }
    each_child(target, statement, 1)
        shadow_assignment(self, target, source);
    each_child(target, statement, 1)
        buffer_printf(&targets, "%s = ", write_target(self, target));
    write_line(self, "%s%s", buffer_text(&targets), write_whole(self, source));
    each_child(target, statement, 1)
        raise_flags(self, target);
}

static void write_update(Writer *self, const Node *statement)
{
    const Node *target = statement->kids[1];
    const Note *note = note_here(self, statement), *read = note_here(self, target);
    bool is_array = read->type.form == T_ARRAY;

    if (read->type.form == T_LIST) {
        shadow_mutation(self, statement);
        write_line(self, "%s", write_expression(self, statement));
        return;
    }
    if (!is_array)
        shadow_assignment(self, target, statement);
    if (is_array &&
        (target->kind != N_SUBSCRIPT || note_here(self, target->kids[0])->type.form != T_ARRAY))
        write_line(self, "%s[:] = %s", write_expression(self, target),
                   write_expression(self, statement));
    else if (is_array || note->form || note->wrap || read->wrap || read->is_flagged ||
             note->type.form != T_NUMBER)
        write_line(self, "%s = %s", write_target(self, target), write_expression(self, statement));
    else
        write_line(self, "%s %s= %s", write_target(self, target), operator_text(statement->op),
                   write_whole(self, statement->kids[0]));
}

static void write_stop(Writer *self)
{
    write_line(self, "raise %s(\"the original raises here\")", builtin_name(self, "ValueError"));
}

static void write_statement(Writer *self, const Node *statement);

static void write_contents(Writer *self, const Node *block)
{
    if (block->kind != N_BLOCK)
        write_statement(self, block);
    else if (note_here(self, block)->stops)
        write_stop(self);
    else
        write_statements(self, block->kids[0], NULL);
}

/* `loop` is the `for` whose body it is, or NULL. */
static void write_block(Writer *self, const Node *block, const Node *loop)
{
    size_t size = self->page->text.size;

    self->page->depth++;
    if (loop) {
        shadow_targets(self, loop->kids[TARGET]);
        raise_flags(self, loop->kids[TARGET]);
    }
    write_contents(self, block);
    const char *added = buffer_text(&self->page->text) + size, *last = added;
    for (const char *at = added; *at; at++)
        last = at > added && at[-1] == '\n' ? at : last;
    if (!*added || last[strspn(last, "\t")] == '#')
        write_line(self, "pass");
    self->page->depth--;
}

static void write_if(Writer *self, const Node *statement, const char *keyword)
{
    Truth truth = note_here(self, statement->kids[HEAD])->settled;
    const Node *rest = statement->kids[ELSE];

    if (truth != MAYBE) {
        if (truth == YES || rest)
            write_contents(self, truth == YES ? statement->kids[BODY] : rest);
        return;
    }
    write_line(self, "%s %s:", keyword, write_whole(self, statement->kids[HEAD]));
    write_block(self, statement->kids[BODY], NULL);
    const Node *chained = node_is(rest, N_BLOCK) && rest->count == 1 ? rest->kids[0] : rest;
    if (node_is(chained, N_IF) && chained->flags & IS_ELIF &&
        note_here(self, chained->kids[HEAD])->settled == MAYBE) {
        self->page->statement = chained;
        write_if(self, chained, "elif");
    } else if (rest) {
        write_line(self, "else:");
        write_block(self, rest, NULL);
    }
}

static void write_passes(Writer *self, const Node *loop, const char *items, bool is_first)
{
    bool was_first = self->page->is_first_pass;

    if (loop->kind == N_FOR)
        write_line(self, "for %s in %s:", shadowed_target(self, loop->kids[TARGET]), items);
    else
        write_line(self, "while %s:", write_whole(self, loop->kids[HEAD]));
    self->page->is_first_pass = is_first;
    write_block(self, loop->kids[BODY], loop->kind == N_FOR ? loop : NULL);
    self->page->is_first_pass = was_first;
}

static void write_first_pass(Writer *self, const Node *loop, const char *items)
{
    Instance *instance = self->page->instance;
    Notes *outer = instance->notes;

    instance->notes = note_here(self, loop)->first_pass;
    write_passes(self, loop, items, true);
    write_line(self, "\tbreak  # That pass has changed a variable's type.");
    write_line(self, "else:");
    write_line(self, "\traise %s(" NO_PASSES ")", builtin_name(self, "ValueError"));
    instance->notes = outer;
    self->page->statement = loop;
    self->page->hoisted.count = 0;
}

static void write_loop(Writer *self, const Node *loop)
{
    const char *items =
        loop->kind == N_FOR ? shadowed_items(self, loop->kids[TARGET], loop->kids[HEAD]) : NULL;

    if (note_here(self, loop)->first_pass && items) {
        const char *name = unique_name(self->kernel, self->page->instance, "passes");
        write_line(self, "%s = %s(%s)", name, builtin_name(self, "iter"), items);
        items = name;
    }
    if (note_here(self, loop)->first_pass)
        write_first_pass(self, loop, items);
    write_passes(self, loop, items, false);
    if (loop->kids[ELSE] && note_here(self, loop->kids[ELSE])->is_reached) {
        write_line(self, "else:");
        write_block(self, loop->kids[ELSE], NULL);
    }
}

static void write_return(Writer *self, const Node *value)
{
    Instance *instance = self->page->instance;

    if (value && note_here(self, value)->type.form == T_NONE) {
        shadow_mutation(self, value);
        if (!can_drop(instance, value))
            write_line(self, "%s", write_whole(self, value));
        value = NULL;
    }
    if (!instance->function) {
        write_results(self, value);
    } else if (value && instance->gives_kind) {
        const char *name = unique_name(self->kernel, instance, "kind");
        write_line(self, "%s = %s", name, kind_of(self, value));
        write_line(self, "return %s, %s", write_expression(self, value), name);
    } else {
        write_line(self, "return%s%s", value ? " " : "", value ? write_whole(self, value) : "");
    }
}

static void write_printing(Writer *self, const Node *statement)
{
    const Kernel *kernel = self->kernel;

    vec_each(printing, kernel->printings) {
        if (printing->statement != statement || printing->notes != self->page->instance->notes)
            continue;
        Variable *log = variable_of(self, printing->values);
        Buffer values = {.arena = self->arena}, kinds = {.arena = self->arena};
        bool is_shadowed = is_ambiguous(printing->values->entry);
        for (size_t i = 0; is_shadowed && i < printing->operands.count; i++)
            buffer_printf(&kinds, " %s,", kind_of(self, printing->operands.items[i]));
        if (is_shadowed)
            write_line(self, "%s.append((2,%s))",
                       kind_of_variable(self, log, printing->values->entry), buffer_text(&kinds));
        vec_each(operand, printing->operands)
            buffer_printf(&values, " %s,", write_expression(self, *operand));
        write_line(self, "%s.append((0,%s))", log->name, buffer_text(&values));
        write_line(self, "%s.append(%td)", variable_of(self, printing->order)->name,
                   printing - kernel->printings.items);
    }
}

static void write_simple(Writer *self, const Node *statement)
{
    const Node *value = statement->count ? statement->kids[0] : statement;

    switch (statement->kind) {
    case N_EXPRESSION:
        if (function_row_of(value)->id == PY_PRINT) {
            write_printing(self, statement);
        } else if (note_here(self, value)->is_reached && value->kind != N_NONE) {
            shadow_mutation(self, value);
            write_line(self, "%s", write_whole(self, value));
        }
        break;
    case N_ASSIGN:
        write_assignment(self, statement);
        break;
    case N_UPDATE:
        write_update(self, statement);
        break;
    case N_RETURN:
        write_return(self, statement->count ? value : NULL);
        break;
    case N_ASSERT:
        write_line(self, "assert %s", write_whole(self, value));
        break;
    case N_RAISE:
        write_stop(self);
        break;
    case N_BREAK:
    case N_CONTINUE:
        if (self->page->is_first_pass && statement->kind == N_BREAK)
            write_line(self, "raise %s(\"a loop ends in its first pass\")",
                       builtin_name(self, "ValueError"));
        else
            write_line(self, statement->kind == N_BREAK || self->page->is_first_pass ? "break"
                                                                                     : "continue");
        break;
    default:
        break;
    }
}

static void write_statement(Writer *self, const Node *statement)
{
    self->page->statement = statement;
    self->page->hoisted.count = 0;
    if (statement != self->kernel->first)
        write_comments(self, statement);
    if (essence_of(statement))
        write_contents(self, essence_of(statement));
    else if (statement->kind == N_IF)
        write_if(self, statement, "if");
    else if (node_is_loop(statement))
        write_loop(self, statement);
    else
        write_simple(self, statement);
    vec_each(line, self->page->pending)
        write_line(self, "%s", *line);
    self->page->pending.count = 0;
}

void write_statements(Writer *self, const Node *first, const Node *last)
{
    for (const Node *at = first; at && note_here(self, at)->is_reached;
         at = at == last ? NULL : node_sibling(at, 1))
        write_statement(self, at);
}

static const char *write_parameters(Writer *self)
{
    Instance *instance = self->page->instance;
    StringList names = {0};

    each_child(parameter, instance->function->kids[HEAD], 0) {
        Variable *variable = note_here(self, parameter->kids[0])->variable;
        Type type = instance->arguments[node_index(parameter)];
        if (is_static_type(type))
            continue;
        vec_push(self->arena, &names, variable->name);
        if (is_tracked(variable) && is_ambiguous(type))
            vec_push(self->arena, &names, shadow_name(self, variable));
        else if (is_tracked(variable))
            write_line(self, "%s = %s", shadow_name(self, variable), sample_kind(self, type));
    }
    vec_each(place, instance->places)
        list_with_companions(self, variable_of(self, *place), &names);
    vec_each(variable, instance->variables)
        if (!(*variable)->place && has_flag(*variable))
            write_unset(self, *variable);
    return text_join(self->arena, names, ", ");
}

/* Instances whose text is the same share one copy. */
static const char *name_of_copy(Writer *self, const Node *function, const char *text)
{
    const Node *target =
        function->kind == N_FUNCTION ? function->kids[TARGET] : assignment_target(function->parent);
    const char *own = node_is(target, N_NAME) ? target->name : "function";

    vec_each(copy, self->copies)
        if (text_equal(copy->text, text) && text_equal(copy->original, own))
            return copy->name;
    const char *name =
        global_name(self, text_format(self->arena, "_%s_compiled", own + strspn(own, "_")));
    vec_push(self->arena, &self->copies, (Copy){name, text, own});
    return name;
}

const char *write_instance(Writer *self, Instance *instance)
{
    const Node *function = instance->function, *body = function->kids[BODY];
    Page page = {instance, {.arena = self->arena}, .depth = 1, .statement = body},
         *outer = self->page;
    Instance *current = self->kernel->current;

    if (instance->pass == self->pass)
        return instance->name;
    self->page = &page;
    self->kernel->current = instance;
    forget_names(self->arena, instance);
    const char *parameters = write_parameters(self);
    if (function->kind == N_LAMBDA) {
        write_return(self, body);
    } else {
        page.depth = 0;
        write_block(self, body, NULL);
        page.depth = 1;
        if (!instance->state.is_dead && instance->result.form != T_NONE)
            write_stop(self);
    }
    self->page = outer;
    self->kernel->current = current;
    instance->pass = self->pass;
    return instance->name = name_of_copy(
               self, function,
               text_format(self->arena, "(%s):\n%s", parameters, buffer_text(&page.text)));
}
